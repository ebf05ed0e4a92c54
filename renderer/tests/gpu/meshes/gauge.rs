//! A part that draws nothing, and notes what the parts before it made of a pick.

use std::cell::Cell;

use becalm_renderer::picking::Object;
use becalm_renderer::{Pick, Pickable, PickerError};

use super::ENTRY;

#[derive(Default)]
pub(super) struct Gauge {
    /// How many they bound as candidates, in both phases.
    pub(super) instances: Cell<u64>,
    /// How wide they left the pick.
    pub(super) reach_px: Cell<u32>,
}

impl Pickable for Gauge {
    fn draw_ids(&self, pick: &mut Pick<'_>) -> Result<(), PickerError> {
        if pick.is_blended_phase() {
            let bytes = pick.config().candidate_bytes - pick.candidate_room() as u64;
            self.instances.set(bytes / ENTRY);
            self.reach_px.set(pick.reach().width());
        }
        Ok(())
    }

    fn contains(&self, _: &Object) -> bool {
        false
    }
}
