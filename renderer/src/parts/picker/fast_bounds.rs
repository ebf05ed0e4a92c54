//! The search of an index of bounds for one pick, for a host's own meshes.

use becalm_picking::{Beam, BoundsIndex, Source};

use super::pick::{Pick, Slow};

/// If this many objects may each cover a pixel, one is expected to.
const SURE_CHANCES: usize = 32;

impl Pick<'_> {
    /// The objects of `source` to draw, in ascending order, or `None` if all must be drawn. `index`
    /// must hold them as they were in the frame, which was drawn with the [`view`](Self::view)'s camera.
    ///
    /// It searches from the pointer outwards where it may, passes over what the pick leaves out, and
    /// tells [`Picker::slow_pick`](crate::Picker::slow_pick) why it gave none. Bind what it gives with
    /// [`bind_list`](Self::bind_list); `examples/host_instancing.rs` shows how.
    pub fn search_bounds(&mut self, source: Source, index: &BoundsIndex) -> Option<Vec<u32>> {
        let whole = Beam::new(self.view(), self.reach(), self.config().depth);
        let rings = self.aim(source).into_iter().flat_map(|aim| whole.rings(aim));
        let room = self.candidate_room() / size_of::<u32>();
        let (most, mut found) = (room.min(whole.search_limit()), Vec::new());
        for (radius_px, beam) in rings.chain([(f32::INFINITY, whole)]) {
            found = index.search(&beam.frustum()).take(most + 1).collect();
            if found.len() > most {
                let why = if most == room { Slow::Overflow } else { Slow::GaveUp };
                self.drew_everything(source, why);
                return None;
            }
            let shows =
                |number| index.get(number).is_some_and(|bounds| beam.nearest(&bounds).is_some());
            found.retain(|&number| shows(number) && !self.leaves_out(source, number));
            if found.len() >= SURE_CHANCES {
                self.narrow(source, radius_px);
                break;
            }
        }
        found.sort_unstable();
        Some(found)
    }
}
