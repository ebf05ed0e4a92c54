//! Which model each instance is of, and how many instances each model has.

use becalm_instancing::Handle;

use super::style::{grow, shrink};

#[derive(Debug, Default)]
pub(super) struct Membership {
    /// The entry of a vacant slot is meaningless.
    model_of_slot: Vec<u16>,
    /// It ends at the highest model that has had an instance.
    count_of_model: Vec<usize>,
}

impl Membership {
    pub(super) fn make_room(&mut self, slots: u32) {
        grow(&mut self.model_of_slot, slots);
    }

    pub(super) fn shrink_to(&mut self, slots: u32) {
        shrink(&mut self.model_of_slot, slots);
    }

    /// The model of an instance that has joined one.
    #[inline]
    pub(super) fn model(&self, handle: Handle) -> u16 {
        self.model_of_slot[handle.slot() as usize]
    }

    /// There must be room for the instance's slot.
    pub(super) fn join(&mut self, handle: Handle, model: u16) {
        self.model_of_slot[handle.slot() as usize] = model;
        let model = usize::from(model);
        if model >= self.count_of_model.len() {
            self.count_of_model.resize(model + 1, 0);
        }
        self.count_of_model[model] += 1;
    }

    pub(super) fn leave(&mut self, handle: Handle) {
        let model = usize::from(self.model(handle));
        self.count_of_model[model] -= 1;
    }

    /// Those of `handles` that are of a model. It reads no further than the last of them.
    pub(super) fn members(&self, model: u16, handles: impl Iterator<Item = Handle>) -> Vec<Handle> {
        let count = self.count_of_model.get(usize::from(model)).copied().unwrap_or(0);
        let members: Vec<_> = handles.filter(|&own| self.model(own) == model).take(count).collect();
        debug_assert_eq!(members.len(), count, "too high a count would make this read every slot");
        members
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finding_a_models_instances_reads_no_handle_after_its_last() {
        let handles: Vec<_> = (0..100).map(|slot| Handle::from_parts(slot, 1)).collect();
        let mut membership = Membership::default();
        membership.make_room(100);
        for &handle in &handles {
            membership.join(handle, u16::from(handle == handles[9]));
        }
        let mut unread = handles.iter().copied();
        assert_eq!(membership.members(1, &mut unread), [handles[9]]);
        assert_eq!(unread.len(), 90);

        membership.leave(handles[9]);
        assert_eq!(membership.members(1, &mut unread), []);
        assert_eq!(unread.len(), 90);
    }
}
