//! Everything at a position, in one submission.
//!
//! Each candidate is drawn alone into a cell of one target, so that none hides another. A part that
//! cannot list its objects draws its whole picture instead. That counts on the window being at the top
//! left, so it gets a pass of its own, which is copied to the rows below the cells.

use becalm_picking::{Answer, LogicalPos, Object, Readback};

use super::landing::{Landing, Recorded};
use super::recorder::{Recorder, Turn};
use super::{settings::Result, target::IdTarget, transfer::Transfer};

/// The most objects that are drawn, and the most pixels for them.
const MOST_CELLS: u32 = 2048;
const MOST_PIXELS: u32 = 1 << 20;

impl Recorder<'_> {
    pub(super) fn stack(&mut self, pointer: LogicalPos, radius_px: u32) -> Result<Recorded> {
        let (width, height) = (self.scope.window.width(), self.scope.window.height());
        let most = MOST_CELLS.min(MOST_PIXELS / (width * height));
        let (candidates, more) = nearest_candidates(self, most as usize);
        let count = candidates.len().max(1) as u32;
        let columns = (count * height / width).isqrt().clamp(1, count);
        let size = [columns * width, count.div_ceil(columns) * height];

        let (mut cells, mut turns, mut wholes, mut rows) = (vec![], vec![], vec![], size[1]);
        for (at, (part, object)) in (0..).zip(&candidates) {
            if object.is_some() {
                let cell = [at % columns * width, at / columns * height];
                turns.push((*part, Turn::Objects(object.as_slice(), cell)));
                cells.push(cell);
            } else {
                wholes.push((*part, rows..rows + height));
                cells.push([0, rows]);
                rows += height;
            }
        }
        let transfer = Transfer::open(self.inputs, [size[0], rows])?;
        let target = IdTarget::new(&self.inputs.gpu, size);
        self.pass(&target, 0.0, turns.into_iter())?;
        transfer.copy(&mut self.encoder, &target, 0..size[1]);
        for (part, rows) in wholes {
            self.picture(&target, 0.0, part..part + 1)?;
            transfer.copy(&mut self.encoder, &target, rows);
        }
        let read = move |landing: Landing<'_>| {
            let cells: Vec<_> = cells.into_iter().map(|cell| landing.image_at(cell)).collect();
            let can_be_hit = |object: &Object| landing.priority(object).is_some();
            let depth = landing.settings.config.depth;
            let hits = Readback::stack(&cells, pointer, radius_px, depth, can_be_hit);
            Some(Answer::Stack { hits, more })
        };
        Ok(Recorded::Drawn(transfer, Box::new(read)))
    }
}

/// The nearest `most` objects that may show in the window, in the scene's order and each with its
/// part, and whether there were more. A part that cannot list its objects stands for itself.
fn nearest_candidates(recorder: &Recorder, most: usize) -> (Vec<(usize, Option<Object>)>, bool) {
    let (scope, sign) = (&recorder.scope, recorder.settings.config.depth.sign());
    let left_out: usize = scope.left_out.values().map(|indices| indices.len()).sum();
    let mut found = Vec::new();
    for (part, pickable) in recorder.scene.iter().enumerate() {
        let probe = recorder.probe(part);
        let Some(objects) = pickable.objects_at(&probe, most + 1 + left_out) else {
            found.push((f32::NEG_INFINITY, found.len(), (part, None)));
            continue;
        };
        for (object, depth) in objects {
            let is_wanted = probe.includes(object.source) && !scope.leaves_out(&object);
            if is_wanted && pickable.contains(&object) {
                found.push((depth * sign, found.len(), (part, Some(object))));
            }
        }
    }
    let more = found.len() > most;
    found.sort_by(|a, b| a.0.total_cmp(&b.0));
    found.truncate(most);
    found.sort_unstable_by_key(|&(_, place, _)| place);
    (found.into_iter().map(|(.., candidate)| candidate).collect(), more)
}
