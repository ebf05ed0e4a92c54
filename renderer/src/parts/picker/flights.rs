//! Picks from their request to their answer.
//!
//! A pick at a position draws its window as the picture shows it. The parts that read the padding
//! then draw again with it, and such a point stands wherever it is nearer than the picture and that
//! shows no point. The second pass is left out when a point certainly shows under the pointer, and the
//! first when it is empty.
//!
//! With a radius, the first try lets the parts narrow the pick to a smaller circle. A hit within that
//! circle, of the priority that they expected, is the answer: what was left undrawn could not beat it.
//! Otherwise a second
//! try draws the whole window, and is final whatever frames came between.
//!
//! To find everything at a position, each candidate is drawn alone into a cell of one target.

use becalm_picking::{Answer, Button, Lasso, Object, Purpose, Question, Region, Request, Window};

use super::conduct::Aim;
use super::inputs::PassInputs;
use super::pickable::Pickable;
use super::reading::{Reading, Wanted};
use super::recorder::{Recorder, Turn, picture};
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

/// The state machine bounds how many there are.
#[derive(Debug, Default)]
pub(super) struct Flights {
    flying: Vec<(Request, Reading, Transfer)>,
    targets: IdTargets,
    /// The parts that read the padding in the last pick.
    padded: Vec<usize>,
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

        let (window, wanted) = match (request.region, question) {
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
                    (window, Wanted::Stack { pointer, radius_px, cells: Vec::new(), more: false })
                } else {
                    let aim = Aim { pointer, radius_px: radius_px as f32, narrowed: Vec::new() };
                    recorder.aim = (attempt == Attempt::First).then_some(aim);
                    let (conduct, narrowed) = Default::default();
                    (window, Wanted::Nearest { pointer, radius_px, conduct, narrowed })
                }
            }
            (Region::Area(rect), None) => match view.window_in(rect) {
                Some(window) => (window, Wanted::Visible(None)),
                None => return Ok(Some(Answer::Area(Vec::new()))),
            },
            (Region::Area(_), Some(question)) => {
                let Some(lasso) = Lasso::new(&view, question.corners()) else {
                    return Ok(Some(Answer::Area(Vec::new())));
                };
                if through {
                    let inside =
                        |part: usize| scene[part].objects_in(&recorder.probe(part), &lasso);
                    let mut objects: Vec<_> =
                        (0..scene.len()).filter_map(inside).flatten().collect();
                    objects.retain(|object| {
                        cast.priority(scene, settings, object).is_some()
                            && recorder.except.binary_search(object).is_err()
                    });
                    objects.sort_unstable();
                    objects.dedup();
                    return Ok(Some(Answer::Area(objects)));
                }
                (lasso.window(), Wanted::Visible(Some(lasso)))
            }
        };
        let (wanted, transfer) = self.submit(window, wanted, recorder)?;
        let except = std::mem::take(&mut recorder.except);
        self.flying.push((request, Reading { view, window, cast, except, wanted }, transfer));
        Ok(None)
    }

    /// Draws what is `wanted`, and fills in what only drawing tells.
    fn submit(
        &mut self,
        window: Window,
        mut wanted: Wanted,
        recorder: &mut Recorder<'_>,
    ) -> Result<(Wanted, Transfer), Failure> {
        let (device, mut encoder) = (recorder.inputs.device.clone(), recorder.inputs.start());
        let [width, height] = [window.width(), window.height()];
        let transfer = match &mut wanted {
            Wanted::Nearest { radius_px, conduct, narrowed, .. } => {
                // A window is smaller at the viewport's edge, but the same resources serve it.
                let side = 2 * *radius_px + 1;
                let target = self.targets.kept(&device, [side; 2]);
                let transfer = self.transfers.open(recorder.inputs, [side, 2 * side])?;
                let (ids, padding_px) = (target.ids.texture(), recorder.settings.padding_px);
                let padded_pass =
                    |recorder: &mut Recorder<'_>, encoder: &mut _, parts: &[usize]| {
                        recorder.pass(
                            encoder,
                            target,
                            window,
                            padding_px,
                            picture(parts.iter().copied()),
                        )?;
                        transfer.copy(encoder, ids, height, height);
                        Ok::<_, Failure>(())
                    };
                // Padded points are nearer the pointer, so with a radius they narrow the pick most.
                self.padded.retain(|&part| {
                    part < recorder.scene.len() && *radius_px > 0 && padding_px > 0.0
                });
                if !self.padded.is_empty() {
                    padded_pass(recorder, &mut encoder, &self.padded)?;
                }
                let shown = recorder.scene_pass(&mut encoder, target, window, 0.0)?;
                conduct.drew_blended = shown.drew_blended;
                let is_drawn =
                    std::mem::replace(&mut self.padded, shown.padded.clone()) == shown.padded;
                let is_settled = shown.point_covers_pointer && !shown.drew_surfaces;
                let needs_padding = padding_px > 0.0 && !shown.padded.is_empty() && !is_settled;
                if needs_padding && !(is_drawn || shown.drew_points || shown.drew_surfaces) {
                    encoder = recorder.inputs.start();
                    recorder.scene_pass(&mut encoder, target, window, padding_px)?;
                } else if needs_padding {
                    *conduct = shown;
                }
                transfer.copy(&mut encoder, ids, 0, height);
                if !(is_drawn || conduct.padded.is_empty()) {
                    padded_pass(recorder, &mut encoder, &conduct.padded)?;
                }
                *narrowed = recorder.aim.take().map(|aim| aim.narrowed).unwrap_or_default();
                transfer
            }
            Wanted::Visible(_) => {
                let transfer = self.transfers.open(recorder.inputs, [width, height])?;
                let target = self.targets.passing(&device, [width, height]);
                recorder.scene_pass(&mut encoder, target, window, 0.0)?;
                transfer.copy(&mut encoder, target.ids.texture(), 0, height);
                transfer
            }
            Wanted::Stack { cells, more, .. } => {
                let most = MOST_CELLS.min(MOST_CELL_PIXELS / (width * height));
                let candidates;
                (candidates, *more) = stack_candidates(recorder, window, most as usize);
                let count = candidates.len().max(1) as u32;
                let columns = (count * height / width).isqrt().clamp(1, count);
                let size = [columns * width, count.div_ceil(columns) * height];
                let (mut turns, mut wholes) = (Vec::new(), Vec::new());
                for ((part, object), at) in candidates.iter().zip(0..) {
                    let mut cell = [at % columns * width, at / columns * height];
                    match object {
                        Some(object) => {
                            turns.push((*part, Turn::Objects(std::slice::from_ref(object), cell)))
                        }
                        // `draw_ids` counts on the window being at the top left, so it gets a pass
                        // of its own, which is copied to the rows below the grid.
                        None => {
                            cell = [0, size[1] + wholes.len() as u32 * height];
                            wholes.push((*part, cell[1]));
                        }
                    }
                    cells.push(cell);
                }
                let rows = size[1] + wholes.len() as u32 * height;
                let transfer = self.transfers.open(recorder.inputs, [size[0], rows])?;
                let target = self.targets.passing(&device, size);
                recorder.pass(&mut encoder, target, window, 0.0, turns.into_iter())?;
                transfer.copy(&mut encoder, target.ids.texture(), 0, size[1]);
                for (part, row) in wholes {
                    recorder.pass(&mut encoder, target, window, 0.0, picture(part..part + 1))?;
                    transfer.copy(&mut encoder, target.ids.texture(), row, height);
                }
                transfer
            }
        };
        self.transfers.seal(recorder.inputs, &mut encoder, &transfer);
        recorder.inputs.submit(encoder)?;
        self.targets.release();
        self.transfers.start(&device, &transfer)?;
        Ok((wanted, transfer))
    }

    /// A pick whose readback has finished, if there is one, with its answer unless it needs a second try.
    pub(super) fn land(
        &mut self,
        inputs: &PassInputs,
        (config, settings): (&PickerConfig, &Settings),
        scene: &[&dyn Pickable],
    ) -> Option<(Request, Option<Answer>)> {
        let at = self.flying.iter().position(|(.., transfer)| transfer.is_finished())?;
        let (request, reading, transfer) = self.flying.swap_remove(at);
        let (stride, keep) = (transfer.stride(), matches!(reading.wanted, Wanted::Nearest { .. }));
        let answer = match self.transfers.finish(inputs, transfer, keep) {
            Ok(texels) => reading.answer((texels, stride), config, settings, scene),
            Err(reason) => Some(Answer::Failed(reason)),
        };
        Some((request, answer))
    }

    pub(super) fn destroy(self) {
        self.flying.into_iter().for_each(|(.., transfer)| transfer.destroy());
        self.targets.destroy();
        self.transfers.destroy();
    }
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
