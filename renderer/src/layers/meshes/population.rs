//! The instances as the host has edited them: their attributes and their models.

use std::borrow::Borrow;

use becalm_instancing::{Attribute, Changes, Handle, Instance, Instances, StaleHandle};
use bytemuck::Pod;

use super::style::{ModelId, grow};
use super::{error::MeshError, models::Models};

#[derive(Debug, Default)]
pub(super) struct Population {
    pub(super) instances: Instances,
    model_of_slot: Vec<u16>,
    /// The slots whose occupant, model, matrix, opacity or texture changed since the last frame.
    /// Each edit marks its own, so it does not matter when an upload clears the columns' marks.
    pub(super) touched: Changes,
    /// Those of them whose occupant changed.
    pub(super) replaced: Changes,
    limit: usize,
    /// The instances that `sync` leaves alone.
    unkeyed: usize,
    /// The models of the list that is being synced.
    listed: Vec<u16>,
}

impl Population {
    pub(super) fn new(limit: usize) -> Self {
        Self { limit, ..Self::default() }
    }

    pub(super) fn insert(&mut self, model: u16, instance: Instance) -> Result<Handle, MeshError> {
        self.check_room(self.instances.len() + 1)?;
        let handle = self.instances.insert(instance);
        grow(&mut self.model_of_slot, self.instances.capacity());
        self.model_of_slot[handle.slot() as usize] = model;
        self.touched.mark(handle.slot());
        self.replaced.mark(handle.slot());
        self.unkeyed += 1;
        Ok(handle)
    }

    pub(super) fn remove(&mut self, handle: Handle) -> Result<Instance, StaleHandle> {
        let keyed = self.instances.key_of(handle).is_some();
        let instance = self.instances.remove(handle)?;
        self.touched.mark(handle.slot());
        self.replaced.mark(handle.slot());
        self.unkeyed -= usize::from(!keyed);
        Ok(instance)
    }

    #[inline]
    pub(super) fn set<T: Pod>(
        &mut self,
        handle: Handle,
        attribute: Attribute<Instance, T>,
        value: T,
    ) -> Result<(), StaleHandle> {
        let placing = [Instance::MATRIX.info(), Instance::OPACITY.info(), Instance::TEXTURE.info()];
        let differs = |held: &T| bytemuck::bytes_of(held) != bytemuck::bytes_of(&value);
        let touches = placing.map(|info| info.index()).contains(&attribute.info().index())
            && self.instances.column(attribute).get(handle.slot() as usize).is_some_and(differs);
        self.instances.set(handle, attribute, value)?;
        if touches {
            self.touched.mark(handle.slot());
        }
        Ok(())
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
            self.touched.mark(handle.slot());
            self.replaced.mark(handle.slot());
        }
        let slots = synced.arrived.iter().map(|handle| handle.slot() + 1).max();
        grow(&mut self.model_of_slot, slots.map_or(0, u32::next_power_of_two));
        for (handle, &model) in synced.handles.iter().zip(&self.listed) {
            if std::mem::replace(&mut self.model_of_slot[handle.slot() as usize], model) != model {
                self.touched.mark(handle.slot());
            }
        }
        let instances = &self.instances;
        instances
            .dirty_slots(Instance::MATRIX)
            .chain(instances.dirty_slots(Instance::OPACITY))
            .chain(instances.dirty_slots(Instance::TEXTURE))
            .for_each(|slot| self.touched.mark(slot));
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

    /// The instance that the last frame drew in a slot, unless it has been removed since.
    pub(super) fn drawn_at(&self, slot: u32) -> Option<Handle> {
        self.instances.handle_at(slot).filter(|_| !self.replaced.contains(slot))
    }
}
