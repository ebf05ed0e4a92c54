//! The table of a layer's models.

use std::collections::BTreeSet;

use becalm_picking::Source;

use super::{error::MeshError, mesh::Mesh, style::ModelId};

/// A removed model stays until the next frame is prepared, because the last one may draw it.
#[derive(Debug, Default)]
pub(super) struct Models {
    table: Vec<Option<(ModelId, Mesh)>>,
    pub(super) removed: Vec<ModelId>,
    /// Every source that a model has had.
    pub(super) sources: BTreeSet<Source>,
}

impl Models {
    pub(super) fn add(
        &mut self,
        create: impl FnOnce() -> Result<Mesh, MeshError>,
    ) -> Result<ModelId, MeshError> {
        let place = self.table.iter().position(Option::is_none).unwrap_or(self.table.len());
        let index =
            u16::try_from(place).map_err(|_| MeshError::TooManyModels { limit: place as u32 })?;
        let (id, mesh) = (ModelId { index, serial: crate::parts::serial::next() }, create()?);
        self.sources.insert(mesh.source);
        self.table.resize_with(self.table.len().max(place + 1), || None);
        self.table[place] = Some((id, mesh));
        Ok(id)
    }

    /// The index of a model that has not been removed.
    pub(super) fn check(&self, id: ModelId) -> Result<u16, MeshError> {
        match self.table.get(usize::from(id.index)) {
            Some(Some((held, _))) if *held == id => Ok(id.index),
            _ => Err(MeshError::UnknownModel(id)),
        }
    }

    pub(super) fn remove(&mut self, id: ModelId) -> Result<u16, MeshError> {
        let index = self.check(id)?;
        if let Some((held, _)) = &mut self.table[usize::from(index)] {
            // No id has this serial, so `check` refuses the model from now on.
            held.serial = u64::MAX;
        }
        self.removed.push(id);
        Ok(index)
    }

    pub(super) fn free_removed(&mut self) {
        self.removed.drain(..).for_each(|id| self.table[usize::from(id.index)] = None);
    }

    /// `index` is that of a living instance's model, or of one in the last frame.
    pub(super) fn get(&self, index: u16) -> (ModelId, &Mesh) {
        let (id, mesh) =
            self.table[usize::from(index)].as_ref().expect("a model outlives its instances");
        (*id, mesh)
    }

    pub(super) fn mesh(&self, index: u16) -> &Mesh {
        self.get(index).1
    }
}
