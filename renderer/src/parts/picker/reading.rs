//! From the texels of a pick to its answer.

use becalm_picking::{Answer, Lasso, LogicalPos, Object, Readback, View, Window};

use super::conduct::Conduct;
use super::pickable::Pickable;
use super::settings::{PickerConfig, Settings};
use super::snapshot::Cast;

/// A submitted pick. It carries its own view, since frames may be drawn before it lands.
#[derive(Debug)]
pub(super) struct Reading {
    pub(super) view: View,
    pub(super) window: Window,
    pub(super) cast: Cast,
    /// Sorted.
    pub(super) except: Vec<Object>,
    pub(super) wanted: Wanted,
}

#[derive(Debug)]
pub(super) enum Wanted {
    /// If the `conduct` has padded parts, an image of them alone with the padding follows the first.
    /// A hit stands only if it is as near, and of as high a priority, as each of `narrowed` expected.
    Nearest {
        pointer: LogicalPos,
        radius_px: u32,
        conduct: Conduct,
        narrowed: Vec<(f32, i32)>,
    },
    Visible(Option<Lasso>),
    /// `cells` are the top left corners of the windows in which one object each is drawn.
    Stack {
        pointer: LogicalPos,
        radius_px: u32,
        cells: Vec<[u32; 2]>,
        more: bool,
    },
}

impl Reading {
    /// The answer in `texels`, which has `stride` to a row, unless the pick needs a second try.
    pub(super) fn answer(
        self,
        (mut texels, stride): (Vec<[u32; 4]>, usize),
        config: &PickerConfig,
        settings: &Settings,
        scene: &[&dyn Pickable],
    ) -> Option<Answer> {
        let Self { view, window, cast, except, wanted } = self;
        // Leaving something undrawn mostly uncovers what is behind it. But what it uncovers may then be
        // blended over a rival, or be a point that beats the rival's padding. So in a narrowed pick, a
        // hit stands only if no higher priority can have been there at all.
        let rival = match &wanted {
            Wanted::Nearest { narrowed, .. } if narrowed.is_empty() => None,
            Wanted::Nearest { conduct, .. } if conduct.drew_blended => {
                Some(settings.top_priority())
            }
            Wanted::Nearest { conduct, .. } => {
                let rows = window.height() as usize * if conduct.padded.is_empty() { 1 } else { 2 };
                let drawn = texels
                    .chunks(stride)
                    .take(rows)
                    .flat_map(|row| &row[..window.width() as usize]);
                drawn
                    .filter_map(|&texel| settings.mode(config.ids.object(texel)?.source).priority())
                    .max()
            }
            _ => None,
        };
        if let Wanted::Nearest { conduct: Conduct { padded, surfaces, .. }, .. } = &wanted
            && !padded.is_empty()
        {
            let farness = |texel: [u32; 4]| f32::from_bits(texel[1]) * config.depth.sign();
            let (picture, with_padding) = texels.split_at_mut(stride * window.height() as usize);
            for (shown, &point) in
                picture.iter_mut().zip(&*with_padding).filter(|(_, point)| point[0] != 0)
            {
                let object = config.ids.object(*shown).filter(|it| !surfaces.contains(&it.source));
                let part = object.and_then(|object| cast.owner(scene, &object));
                // At equal depth, points win if they are drawn first.
                let is_nearer =
                    farness(point) < farness(*shown) || (point[1] == shown[1] && padded[0] == 0);
                if shown[0] == 0 || (is_nearer && !part.is_some_and(|part| padded.contains(&part)))
                {
                    *shown = point;
                }
            }
        }
        let image_at = |[x, y]: [u32; 2]| {
            let texels = &texels[y as usize * stride + x as usize..];
            Readback::new(&view, window, config.ids, texels, stride).expect("every cell was copied")
        };
        let priority = |object: &Object| {
            cast.priority(scene, settings, object).filter(|_| except.binary_search(object).is_err())
        };
        let is_pickable = |object: &Object| priority(object).is_some();
        Some(match wanted {
            Wanted::Nearest { pointer, radius_px, narrowed, .. } => {
                let hit = image_at([0, 0]).hit(pointer, radius_px, priority);
                let is_as_expected = |&(within_px, least): &(f32, i32)| {
                    hit.is_some_and(|hit| {
                        hit.distance_px <= within_px
                            && priority(&hit.object) >= Some(least).max(rival)
                    })
                };
                narrowed.iter().all(is_as_expected).then_some(Answer::Hit(hit))?
            }
            Wanted::Visible(None) => Answer::Area(image_at([0, 0]).objects(is_pickable)),
            Wanted::Visible(Some(lasso)) => {
                let counts = |object: &Object| {
                    let owner = scene.iter().find(|part| part.contains(object));
                    let centre = owner.and_then(|part| part.centre_of(object));
                    is_pickable(object) && centre.is_none_or(|centre| lasso.contains(centre))
                };
                Answer::Area(image_at([0, 0]).objects_in(&lasso, counts))
            }
            Wanted::Stack { pointer, radius_px, cells, more } => {
                let cells: Vec<_> = cells.into_iter().map(image_at).collect();
                Answer::Stack {
                    hits: Readback::stack(&cells, pointer, radius_px, config.depth, is_pickable),
                    more,
                }
            }
        })
    }
}
