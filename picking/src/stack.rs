//! Every hit at a position, from images that each show one object alone.

use alloc::collections::BTreeMap;
use alloc::{vec, vec::Vec};

use crate::readback::{Sample, Texel};
use crate::{DepthDirection, Hit, LogicalPos, Object, Readback};

/// How far back a texel lies. A smaller layer is in front of a larger one.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
struct Layer {
    tier: usize,
    farness: f32,
    cell: usize,
}

impl Readback<'_> {
    /// The hits in `cells`, from front to back. Each cell is an image of the same window with one object
    /// drawn alone. An object that is not `pickable` is an occluder: it is not reported, and hides what is
    /// behind it. At equal depth, the earlier cell comes first.
    ///
    /// If the scene has no depth buffer, pass `None` for `depth`, and list the cells from the topmost down.
    pub fn stack(
        cells: &[Self],
        pointer: LogicalPos,
        radius_px: u32,
        depth: impl Into<Option<DepthDirection>>,
        pickable: impl FnMut(&Object) -> bool,
    ) -> Vec<Hit> {
        let tiers = vec![0; cells.len()];
        Self::stack_in_tiers(cells, &tiers, (pointer, radius_px), depth.into(), pickable)
    }

    /// Like `stack`, but a cell of a lower tier is in front whatever its depth.
    pub(crate) fn stack_in_tiers(
        cells: &[Self],
        tiers: &[usize],
        (pointer, radius_px): (LogicalPos, u32),
        depth: Option<DepthDirection>,
        pickable: impl FnMut(&Object) -> bool,
    ) -> Vec<Hit> {
        let layer = |value: f32, cell: usize| {
            let farness = depth.map_or(0.0, |direction| value * direction.sign());
            Layer { tier: tiers[cell], farness, cell }
        };
        let mut hits = unhidden_hits(cells, pointer, radius_px, layer, pickable);
        hits.sort_by(|(a, _), (b, _)| a.tier.cmp(&b.tier).then(a.farness.total_cmp(&b.farness)));
        hits.into_iter().map(|(_, hit)| hit).collect()
    }

    /// The texel nearest the pointer in which anything was drawn.
    pub(crate) fn nearest_drawn(&self, pointer: LogicalPos, radius_px: u32) -> Option<Texel> {
        let centre = self.view.pixel_at(pointer)?;
        let drawn = self.around(centre, radius_px).filter(|sample| !sample.texel.is_empty());
        Some(drawn.min_by_key(|sample| sample.pixel.squared_distance(centre))?.texel)
    }
}

/// For each cell in turn, its nearest pixel that no occluder hides.
fn unhidden_hits(
    cells: &[Readback<'_>],
    pointer: LogicalPos,
    radius_px: u32,
    layer: impl Fn(f32, usize) -> Layer,
    mut pickable: impl FnMut(&Object) -> bool,
) -> Vec<(Layer, Hit)> {
    let Some(centre) = cells.first().and_then(|cell| cell.view.pixel_at(pointer)) else {
        return Vec::new();
    };

    // For each pixel that has one, the front-most occluder.
    let mut walls: BTreeMap<[u32; 2], Layer> = BTreeMap::new();
    for (number, cell) in cells.iter().enumerate() {
        for Sample { pixel, texel } in cell.around(centre, radius_px) {
            if texel.is_empty() || cell.object(texel).is_some_and(|object| pickable(&object)) {
                continue;
            }
            let own = layer(texel.depth(), number);
            let wall = walls.entry(pixel.0.into()).or_insert(own);
            if own < *wall {
                *wall = own;
            }
        }
    }

    let mut hits = Vec::new();
    for (number, cell) in cells.iter().enumerate() {
        // An occluder is not in front of itself, so this drops the occluders too.
        let in_front = cell.around(centre, radius_px).filter(|sample| {
            let wall = walls.get(&sample.pixel.0.to_array());
            wall.is_none_or(|&wall| layer(sample.texel.depth(), number) < wall)
        });
        let hit = cell.best_hit(in_front, centre, |_| Some(0));
        hits.extend(hit.map(|hit| (layer(hit.depth, number), hit)));
    }
    hits
}
