//! The instances as the host has edited them: their attributes and their models.

use std::borrow::Borrow;

use becalm_instancing::{Handle, Instance, Instances, StaleHandle};

use super::{MeshError, ModelId, models::Models, slot_set::SlotSet};

#[derive(Debug)]
pub(super) struct Population {
    pub(super) instances: Instances,
    model_of_slot: Vec<u16>,
    /// The slots whose occupant or model changed, which no column need show.
    touched: SlotSet,
    limit: usize,
    /// The instances that `sync` leaves alone.
    unkeyed: usize,
    /// The models of the list that is being synced.
    listed: Vec<u16>,
}

impl Population {
    pub(super) fn new(limit: usize) -> Self {
        Self {
            instances: Instances::default(),
            model_of_slot: Vec::new(),
            touched: SlotSet::default(),
            limit,
            unkeyed: 0,
            listed: Vec::new(),
        }
    }

    pub(super) fn insert(&mut self, model: u16, instance: Instance) -> Result<Handle, MeshError> {
        self.check_room(self.instances.len() + 1)?;
        let handle = self.instances.insert(instance);
        super::grow(&mut self.model_of_slot, self.instances.capacity() as usize, 0);
        self.model_of_slot[handle.slot() as usize] = model;
        self.touched.insert(handle.slot());
        self.unkeyed += 1;
        Ok(handle)
    }

    pub(super) fn remove(&mut self, handle: Handle) -> Result<Instance, StaleHandle> {
        let keyed = self.instances.key_of(handle).is_some();
        let instance = self.instances.remove(handle)?;
        self.touched.insert(handle.slot());
        self.unkeyed -= usize::from(!keyed);
        Ok(instance)
    }

    pub(super) fn remove_all_of(&mut self, model: u16) -> Result<(), StaleHandle> {
        let doomed: Vec<_> =
            self.instances.handles().filter(|&handle| self.model(handle) == model).collect();
        doomed.into_iter().try_for_each(|handle| self.remove(handle).map(drop))
    }

    pub(super) fn sync(
        &mut self,
        models: &Models,
        list: impl Iterator<Item = (u64, ModelId, impl Borrow<Instance>)> + Clone,
    ) -> Result<(), MeshError> {
        self.listed.clear();
        for (_, model, _) in list.clone() {
            self.listed.push(models.check(model)?);
            self.check_room(self.unkeyed + self.listed.len())?;
        }
        let list = list.take(self.listed.len()).map(|(key, _, instance)| (key, instance));
        let synced = self.instances.sync(list)?;
        for handle in synced.departed.iter().chain(synced.arrived) {
            self.touched.insert(handle.slot());
        }
        let slots = synced.arrived.iter().map(|handle| handle.slot() as usize + 1).max();
        super::grow(&mut self.model_of_slot, slots.map_or(0, usize::next_power_of_two), 0);
        for (handle, &model) in synced.handles.iter().zip(&self.listed) {
            if std::mem::replace(&mut self.model_of_slot[handle.slot() as usize], model) != model {
                self.touched.insert(handle.slot());
            }
        }
        Ok(())
    }

    fn check_room(&self, count: usize) -> Result<(), MeshError> {
        if count > self.limit {
            return Err(MeshError::TooManyInstances { count, limit: self.limit });
        }
        Ok(())
    }

    /// The model of a living instance.
    pub(super) fn model(&self, handle: Handle) -> u16 {
        self.model_of_slot[handle.slot() as usize]
    }

    pub(super) fn changed(&self) -> bool {
        !self.touched.is_empty() || self.instances.is_dirty()
    }

    /// Adds the slots whose attributes bear on culling or order to the touched ones. An upload
    /// forgets which they are.
    pub(super) fn note_dirty_slots(&mut self) {
        let instances = &self.instances;
        instances
            .dirty_slots(Instance::MATRIX)
            .chain(instances.dirty_slots(Instance::OPACITY))
            .chain(instances.dirty_slots(Instance::TEXTURE))
            .for_each(|slot| self.touched.insert(slot));
    }

    pub(super) fn touched(&self) -> impl Iterator<Item = u32> {
        self.touched.iter()
    }

    pub(super) fn clear_touched(&mut self) {
        self.touched.clear();
    }
}
