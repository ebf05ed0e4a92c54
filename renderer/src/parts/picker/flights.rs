//! Picks from their request to their answer.
//!
//! A pick at a position draws its window as the picture shows it. If any part read the padding, it
//! draws the window again with that, and this second image stands wherever the first shows no point.
//! The second is left out when a point certainly shows under the pointer, and the first when it is empty.
//!
//! With a radius, the first try lets the parts narrow the pick to a smaller circle. A hit of the top
//! priority within that circle is the answer, since nothing outside could beat it. Otherwise a second
//! try draws the whole window, and is final whatever frames came between.
//!
//! To find everything at a position, each candidate is drawn alone into a cell of one target.

use becalm_picking::{
    Answer, Button, Lasso, LogicalPos, Object, Purpose, Question, Readback, Region, Request, View,
    Window,
};

use super::inputs::PassInputs;
use super::pick::Aim;
use super::pickable::Pickable;
use super::recorder::{Draws, Recorder, Turn, picture};
use super::settings::{PickerConfig, Settings};
use super::snapshot::Cast;
use super::target::IdTargets;
use super::transfer::{Transfer, Transfers};

/// The most objects that are drawn to find everything at a position, and the most pixels for them.
const MOST_CELLS: u32 = 2048;
const MOST_CELL_PIXELS: u32 = 1 << 20;

type Failure = Box<dyn std::error::Error>;

/// Whether a pick may be narrowed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Attempt {
    First,
    Second,
}

/// A submitted pick. It carries its own view, since frames may be drawn before it lands.
#[derive(Debug)]
struct Flight {
    request: Request,
    view: View,
    window: Window,
    cast: Cast,
    except: Vec<Object>,
    reading: Reading,
    transfer: Transfer,
}

/// How a flight's texels become its answer.
#[derive(Debug)]
enum Reading {
    /// If there are `padded` parts, the image with padding follows the one without.
    Nearest {
        pointer: LogicalPos,
        radius_px: u32,
        padded: Vec<usize>,
        narrowed: Option<Aim>,
    },
    /// For each part that can tell, `centres` has its objects whose centre is in the lasso, sorted.
    Visible {
        lasso: Option<Lasso>,
        centres: Vec<Option<Vec<Object>>>,
    },
    Stack {
        pointer: LogicalPos,
        radius_px: u32,
        cells: Vec<[u32; 2]>,
        more: bool,
    },
}

/// The state machine bounds how many there are.
#[derive(Debug, Default)]
pub(super) struct Flights {
    flying: Vec<Flight>,
    targets: IdTargets,
    pub(super) transfers: Transfers,
}

impl Flights {
    pub(super) fn is_empty(&self) -> bool {
        self.flying.is_empty()
    }

    /// Submits a pick, or answers it at once where the GPU has nothing to say.
    pub(super) fn launch(
        &mut self,
        (request, attempt): (Request, Attempt),
        question: Option<&Question>,
        recorder: &mut Recorder<'_>,
    ) -> Result<Option<Answer>, Failure> {
        let (view, scene, settings) = (recorder.snapshot.view, recorder.scene, recorder.settings);
        let mut cast = Cast::default();
        cast.note(scene);
        // An object that has gone must not take the one that has its index now with it.
        let except = question.iter().flat_map(|question| &question.except);
        recorder.except =
            except.filter(|object| cast.owner(scene, object).is_some()).copied().collect();
        recorder.except.sort_unstable();
        let through = question.is_some_and(|question| question.through);

        let (window, reading) = match (request.region, question) {
            (Region::Point(pointer), _) => {
                let radius_px = match (question, request.purpose) {
                    (Some(question), _) => question.radius_px,
                    (_, Purpose::Click(Button::Touch, _) | Purpose::Press(Button::Touch, _)) => {
                        settings.touch_radius_px(&view)
                    }
                    _ => settings.radius_px,
                };
                let Some(window) = view.window_at(pointer, radius_px) else {
                    return Ok(Some(Answer::Hit(None)));
                };
                if through {
                    (window, Reading::Stack { pointer, radius_px, cells: Vec::new(), more: false })
                } else {
                    let may_narrow = attempt == Attempt::First;
                    let priority = settings.top_priority();
                    recorder.aim = may_narrow.then_some(Aim {
                        pointer,
                        radius_px: radius_px as f32,
                        priority,
                    });
                    (
                        window,
                        Reading::Nearest { pointer, radius_px, padded: Vec::new(), narrowed: None },
                    )
                }
            }
            (Region::Area(rect), None) => match view.window_in(rect) {
                Some(window) => (window, Reading::Visible { lasso: None, centres: Vec::new() }),
                None => return Ok(Some(Answer::Area(Vec::new()))),
            },
            (Region::Area(_), Some(question)) => {
                let Some(lasso) = Lasso::new(&view, question.corners()) else {
                    return Ok(Some(Answer::Area(Vec::new())));
                };
                let inside = |part: usize| scene[part].objects_in(&recorder.probe(part), &lasso);
                let mut centres: Vec<_> = (0..scene.len()).map(inside).collect();
                if through {
                    let mut objects: Vec<_> = centres.into_iter().flatten().flatten().collect();
                    objects.retain(|object| {
                        priority_of(settings, &cast, scene, &recorder.except, object).is_some()
                    });
                    objects.sort_unstable();
                    objects.dedup();
                    return Ok(Some(Answer::Area(objects)));
                }
                centres.iter_mut().flatten().for_each(|objects| objects.sort_unstable());
                (lasso.window(), Reading::Visible { lasso: Some(lasso), centres })
            }
        };
        let (reading, transfer) = self.submit(window, reading, recorder)?;
        let except = std::mem::take(&mut recorder.except);
        self.flying.push(Flight { request, view, window, cast, except, reading, transfer });
        Ok(None)
    }

    /// Draws what `reading` needs, and fills in what only drawing tells.
    fn submit(
        &mut self,
        window: Window,
        mut reading: Reading,
        recorder: &mut Recorder<'_>,
    ) -> Result<(Reading, Transfer), Failure> {
        let (device, mut encoder) = (recorder.inputs.device.clone(), recorder.inputs.start());
        let [width, height] = [window.width(), window.height()];
        let transfer = match &mut reading {
            Reading::Nearest { radius_px, padded, narrowed, .. } => {
                // A window is smaller at the viewport's edge, but the same resources serve it.
                let side = 2 * *radius_px + 1;
                let target = self.targets.kept(&device, [side; 2]);
                let shown = recorder.scene_pass(&mut encoder, target, window, 0.0)?;
                let padding_px = recorder.settings.padding_px;
                let is_settled = shown.point_covers_pointer && !shown.drew_surfaces;
                let needs_padding = padding_px > 0.0 && !shown.padded.is_empty() && !is_settled;
                if needs_padding && (shown.drew_points || shown.drew_surfaces) {
                    *padded = shown.padded;
                } else if needs_padding {
                    encoder = recorder.inputs.start();
                    recorder.scene_pass(&mut encoder, target, window, padding_px)?;
                }
                let transfer =
                    self.transfers.open(recorder.inputs, &mut encoder, [side, 2 * side])?;
                transfer.copy(&mut encoder, target.ids.texture(), 0, height);
                if !padded.is_empty() {
                    recorder.scene_pass(&mut encoder, target, window, padding_px)?;
                    transfer.copy(&mut encoder, target.ids.texture(), height, height);
                }
                *narrowed = recorder.aim.filter(|aim| aim.radius_px < *radius_px as f32);
                transfer
            }
            Reading::Visible { .. } => {
                let transfer =
                    self.transfers.open(recorder.inputs, &mut encoder, [width, height])?;
                let target = self.targets.passing(&device, [width, height]);
                recorder.scene_pass(&mut encoder, target, window, 0.0)?;
                transfer.copy(&mut encoder, target.ids.texture(), 0, height);
                transfer
            }
            Reading::Stack { cells, more, .. } => {
                let most = MOST_CELLS.min(MOST_CELL_PIXELS / (width * height));
                let candidates;
                (candidates, *more) = stack_candidates(recorder, window, most as usize);
                let count = candidates.len().max(1) as u32;
                let columns = count.isqrt();
                let size = [columns * width, count.div_ceil(columns) * height];
                cells.extend(
                    (0..candidates.len() as u32)
                        .map(|at| [at % columns * width, at / columns * height]),
                );
                let mut turns = Vec::new();
                for ((part, object), &cell) in candidates.iter().zip(&*cells) {
                    match object {
                        Some(object) => turns.push(Turn {
                            part: *part,
                            cell,
                            draws: Draws::Objects(std::slice::from_ref(object)),
                        }),
                        None => turns.extend(picture(*part..*part + 1, cell)),
                    }
                }
                let transfer = self.transfers.open(recorder.inputs, &mut encoder, size)?;
                let target = self.targets.passing(&device, size);
                recorder.pass(&mut encoder, target, window, 0.0, turns.into_iter())?;
                transfer.copy(&mut encoder, target.ids.texture(), 0, size[1]);
                transfer
            }
        };
        recorder.inputs.submit(encoder)?;
        self.targets.release();
        self.transfers.start(&device, &transfer)?;
        Ok((reading, transfer))
    }

    /// A pick whose readback has finished, if there is one, with its answer unless it needs a second try.
    pub(super) fn land(
        &mut self,
        inputs: &PassInputs,
        (config, settings): (&PickerConfig, &Settings),
        scene: &[&dyn Pickable],
    ) -> Option<(Request, Option<Answer>)> {
        let at = match self.flying.iter().position(|flight| flight.transfer.is_finished()) {
            Some(at) => at,
            // A transfer that will never finish is read as one that failed.
            None if !self.is_empty() && self.transfers.nudge(inputs) => 0,
            None => return None,
        };
        let Flight { request, view, window, cast, except, reading, transfer } =
            self.flying.swap_remove(at);
        let stride = transfer.stride();
        let mut texels = match self.transfers.finish(
            inputs,
            transfer,
            matches!(reading, Reading::Nearest { .. }),
        ) {
            Ok(texels) => texels,
            Err(reason) => return Some((request, Some(Answer::Failed(reason)))),
        };
        let owner = |object: &Object| cast.owner(scene, object);
        if let Reading::Nearest { padded, .. } = &reading
            && !padded.is_empty()
        {
            let (shown, with_padding) = texels.split_at_mut(stride * window.height() as usize);
            for (texel, &padded_texel) in shown.iter_mut().zip(&*with_padding) {
                let part = config.ids.object(*texel).and_then(|object| owner(&object));
                if !part.is_some_and(|part| padded.contains(&part)) {
                    *texel = padded_texel;
                }
            }
        }
        let image_at = |[x, y]: [u32; 2]| {
            let texels = &texels[y as usize * stride + x as usize..];
            Readback::new(&view, window, config.ids, texels, stride)
                .expect("the transfer holds every cell")
        };
        let priority = |object: &Object| priority_of(settings, &cast, scene, &except, object);
        let is_pickable = |object: &Object| priority(object).is_some();
        let answer = match reading {
            Reading::Nearest { pointer, radius_px, narrowed, .. } => {
                let hit = image_at([0, 0]).hit(pointer, radius_px, priority);
                let is_settled = |aim: Aim| {
                    hit.is_some_and(|hit| {
                        hit.distance_px <= aim.radius_px
                            && priority(&hit.object) >= Some(settings.top_priority())
                    })
                };
                narrowed.is_none_or(is_settled).then_some(Answer::Hit(hit))
            }
            Reading::Visible { lasso: None, .. } => {
                Some(Answer::Area(image_at([0, 0]).objects(is_pickable)))
            }
            Reading::Visible { lasso: Some(lasso), centres } => {
                let has_centre_inside = |object: &Object| {
                    let inside = owner(object).and_then(|part| centres[part].as_ref());
                    inside.is_none_or(|inside| inside.binary_search(object).is_ok())
                };
                let keep = |object: &Object| is_pickable(object) && has_centre_inside(object);
                Some(Answer::Area(image_at([0, 0]).objects_in(&lasso, keep)))
            }
            Reading::Stack { pointer, radius_px, cells, more } => {
                let cells: Vec<_> = cells.into_iter().map(image_at).collect();
                let hits = Readback::stack(&cells, pointer, radius_px, config.depth, is_pickable);
                Some(Answer::Stack { hits, more })
            }
        };
        Some((request, answer))
    }

    pub(super) fn destroy(self) {
        self.flying.into_iter().for_each(|flight| flight.transfer.destroy());
        self.targets.destroy();
        self.transfers.destroy();
    }
}

/// The priority of an object that can be hit. `except` is sorted.
pub(super) fn priority_of(
    settings: &Settings,
    cast: &Cast,
    scene: &[&dyn Pickable],
    except: &[Object],
    object: &Object,
) -> Option<i32> {
    let priority = settings.mode(object.source).priority();
    priority
        .filter(|_| except.binary_search(object).is_err() && cast.owner(scene, object).is_some())
}

/// The nearest `most` objects that may show in `window`, in the scene's order and each with its part,
/// and whether there were more. A part that cannot list its objects stands for itself.
fn stack_candidates(
    recorder: &Recorder<'_>,
    window: Window,
    most: usize,
) -> (Vec<(usize, Option<Object>)>, bool) {
    let mut found = Vec::new();
    for (part, pickable) in recorder.scene.iter().enumerate() {
        let probe = recorder.probe(part);
        let Some(objects) = pickable.objects_at(&probe, window, most + 1 + recorder.except.len())
        else {
            found.push((f32::NEG_INFINITY, found.len(), part, None));
            continue;
        };
        for (object, depth) in objects {
            if probe.includes(object.source)
                && !probe.leaves_out(object.source, object.index)
                && pickable.contains(&object)
            {
                found.push((depth * recorder.config.depth.sign(), found.len(), part, Some(object)));
            }
        }
    }
    let more = found.len() > most;
    found.sort_by(|a, b| a.0.total_cmp(&b.0));
    found.truncate(most);
    found.sort_unstable_by_key(|&(_, place, ..)| place);
    (found.into_iter().map(|(.., part, object)| (part, object)).collect(), more)
}
