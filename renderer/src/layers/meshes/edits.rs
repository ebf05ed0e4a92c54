//! The host's edits of instances. Each notes the slots that the next frame must look at again.

use std::borrow::Borrow;

use becalm_instancing::{Attribute, Handle, Instance, Moved};
use bytemuck::{Pod, bytes_of};

use super::style::ModelId;
use super::{error::MeshError, layer::MeshLayer, population::Population};

impl MeshLayer {
    /// Makes room for `additional` more instances, so that no frame that adds them stalls on a larger
    /// buffer. The GPU gives most of that room in the next [`prepare`](Self::prepare), so call both
    /// while loading. A draw list may still be copied to a larger buffer if instances of several models, or
    /// translucent ones, come in mixed order, since that leaves gaps in it. The layer keeps the room until
    /// [`unreserve`](Self::unreserve).
    ///
    /// # Errors
    /// If the layer could not hold so many, or memory is refused.
    pub fn reserve(&mut self, additional: usize) -> Result<(), MeshError> {
        let count = self.instances().len().saturating_add(additional);
        check_room(count, self.max_instances)?;
        self.population.instances.reserve(additional)?;
        let capacity = self.instances().capacity();
        self.population.membership.make_room(capacity);
        self.list_sender.reserved = self.list_sender.reserved.max(count as u32);
        Ok(())
    }

    /// Lets the next [`prepare`](Self::prepare) give back room that was [reserved](Self::reserve) and is
    /// not in use.
    pub fn unreserve(&mut self) {
        self.population.instances.unreserve();
        self.list_sender.reserved = 0;
    }

    /// Adds an instance of a model. Besides its attributes, this uploads a change to the list of instances to
    /// draw: 8 bytes if it is drawn last, and a few KiB otherwise.
    ///
    /// # Errors
    /// If the model was removed or is another layer's, or the layer is full.
    pub fn insert(&mut self, model: ModelId, instance: Instance) -> Result<Handle, MeshError> {
        let Population { instances, models, membership, .. } = &mut self.population;
        let model = models.check(model)?;
        check_room(instances.len() + 1, self.max_instances)?;
        let handle = instances.insert(instance);
        membership.make_room(instances.capacity());
        membership.join(handle, model);
        self.population.touched.mark(handle.slot());
        self.population.unkeyed += 1;
        Ok(handle)
    }

    /// Removes an instance and returns its attributes.
    ///
    /// # Errors
    /// If it was removed already.
    pub fn remove(&mut self, handle: Handle) -> Result<Instance, MeshError> {
        // Removing it forgets its key, so this is asked first.
        let is_keyed = self.instances().key_of(handle).is_some();
        let instance = self.population.instances.remove(handle)?;
        self.population.membership.leave(handle);
        self.population.touched.mark(handle.slot());
        self.population.unkeyed -= usize::from(!is_keyed);
        Ok(instance)
    }

    /// Removes every instance. The models and the textures stay.
    pub fn clear(&mut self) {
        let Population { instances, membership, touched, unkeyed, .. } = &mut self.population;
        for handle in instances.handles() {
            membership.leave(handle);
            touched.mark(handle.slot());
        }
        instances.clear();
        *unkeyed = 0;
    }

    /// Moves the instances in the highest slots into the free slots below them, as
    /// [`Instances::compact`](becalm_instancing::Instances::compact) does, and returns those that have new
    /// handles. After the next [`prepare`](Self::prepare), the layer's work is in proportion to the instances
    /// that are left. Memory is given back too if they fill at most a quarter of the capacity, except for
    /// what is [reserved](Self::reserve).
    ///
    /// An instance that was moved cannot be picked until that frame is drawn. Where it has the same depth as
    /// another, a different one may then be in front, since such ties go by slot.
    pub fn compact(&mut self) -> Vec<Moved> {
        let Population { instances, membership, touched, .. } = &mut self.population;
        let moves = instances.compact();
        for &Moved { from, to } in &moves {
            membership.join(to, membership.model(from));
            membership.leave(from);
            touched.mark(from.slot());
            touched.mark(to.slot());
        }
        moves
    }

    /// Removes a model and all its instances. Its buffer space can be reused after the next `prepare`, and a
    /// buffer that models share is freed with the last of them.
    ///
    /// To find the instances, it scans the layer's slots up to the model's last instance. A model with no
    /// instances needs no scan. So to remove many models from a large layer, first [`remove`](Self::remove)
    /// their instances, or [`sync`](Self::sync) a list without them.
    ///
    /// # Errors
    /// If it was removed already, or is another layer's.
    pub fn remove_model(&mut self, model: ModelId) -> Result<(), MeshError> {
        let model = self.population.models.remove(model)?;
        for handle in self.population.membership.members(model, self.instances().handles()) {
            self.remove(handle)?;
        }
        Ok(())
    }

    /// Sets one attribute of one instance, in constant time. The same value again changes nothing.
    ///
    /// # Errors
    /// If the instance was removed.
    #[inline]
    pub fn set<T: Pod>(
        &mut self,
        handle: Handle,
        attribute: Attribute<Instance, T>,
        value: T,
    ) -> Result<(), MeshError> {
        // The other attributes go only to the shader, and need no culling or ordering.
        let culled_by =
            [Instance::MATRIX.info(), Instance::OPACITY.info(), Instance::TEXTURE.info()];
        let affects_lists = culled_by.map(|info| info.index()).contains(&attribute.info().index());
        // `Instances::set` compares too, but does not say what it found.
        let differs = |held: &T| bytes_of(held) != bytes_of(&value);
        let touches = affects_lists
            && self.instances().column(attribute).get(handle.slot() as usize).is_some_and(differs);
        self.population.instances.set(handle, attribute, value)?;
        if touches {
            self.population.touched.mark(handle.slot());
        }
        Ok(())
    }

    /// Makes the keyed instances equal to a whole list, as
    /// [`Instances::sync`](becalm_instancing::Instances::sync) does. A key may change its model. The
    /// list is read twice.
    ///
    /// # Errors
    /// If a key is in the list twice, a model is not in this layer, or the list is too long.
    pub fn sync(
        &mut self,
        list: impl IntoIterator<Item = (u64, ModelId, impl Borrow<Instance>), IntoIter: Clone>,
    ) -> Result<(), MeshError> {
        let Population { instances, models, membership, touched, unkeyed, listed } =
            &mut self.population;
        let list = list.into_iter();
        // The first reading only checks, so that a list that is refused changes nothing.
        listed.clear();
        for (_, model, _) in list.clone() {
            listed.push(models.check(model)?);
            check_room(*unkeyed + listed.len(), self.max_instances)?;
        }
        // `take` keeps a host's iterator from giving more entries than were checked.
        let synced = instances.sync(list.take(listed.len()).map(|(key, _, value)| (key, value)))?;
        // Departures go first, since an arrival may have the same slot.
        for &handle in synced.departed {
            membership.leave(handle);
        }
        // `synced` borrows the instances, so their capacity cannot be asked here.
        let slots = synced.arrived.iter().map(|handle| handle.slot() + 1).max();
        membership.make_room(slots.map_or(0, u32::next_power_of_two));
        // The arrivals are in the order of the list, so one pass tells them from those that stay.
        let mut arrivals = synced.arrived;
        for (&handle, &model) in synced.handles.iter().zip(&*listed) {
            if arrivals.first() == Some(&handle) {
                arrivals = &arrivals[1..];
                membership.join(handle, model);
            } else if membership.model(handle) != model {
                membership.leave(handle);
                membership.join(handle, model);
                touched.mark(handle.slot());
            }
        }
        // `synced` does not say which values changed, but the dirty slots do. They include added and removed
        // instances too.
        instances.dirty_slots(Instance::MATRIX).for_each(|slot| touched.mark(slot));
        instances.dirty_slots(Instance::OPACITY).for_each(|slot| touched.mark(slot));
        instances.dirty_slots(Instance::TEXTURE).for_each(|slot| touched.mark(slot));
        Ok(())
    }
}

fn check_room(count: usize, limit: usize) -> Result<(), MeshError> {
    if count > limit { Err(MeshError::TooManyInstances { count, limit }) } else { Ok(()) }
}
