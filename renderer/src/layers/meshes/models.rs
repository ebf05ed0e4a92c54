//! The table of a layer's models.

use std::collections::BTreeSet;

use becalm_picking::Source;

use super::{error::MeshError, mesh::Mesh, style::ModelId};

/// A removed model stays until the next frame is prepared, because the last one may draw it.
#[derive(Debug, Default)]
pub(super) struct Models {
    table: Vec<Option<(ModelId, Mesh)>>,
    pub(super) removed: BTreeSet<u16>,
    /// Every source that a model has had.
    pub(super) sources: BTreeSet<Source>,
}

impl Models {
    pub(super) fn free_index(&self) -> Result<u16, MeshError> {
        let place = self.table.iter().position(Option::is_none).unwrap_or(self.table.len());
        u16::try_from(place).map_err(|_| MeshError::TooManyModels { limit: place as u32 })
    }

    pub(super) fn add(&mut self, index: u16, mesh: Mesh) -> ModelId {
        let id = ModelId { index, serial: crate::gpu::serial::next() };
        self.sources.insert(mesh.source);
        self.table.resize_with(self.table.len().max(usize::from(index) + 1), || None);
        self.table[usize::from(index)] = Some((id, mesh));
        id
    }

    /// The index of a model that has not been removed.
    pub(super) fn check(&self, id: ModelId) -> Result<u16, MeshError> {
        let held = self.table.get(usize::from(id.index)).and_then(Option::as_ref);
        let lives = held.is_some_and(|(own, _)| *own == id) && !self.removed.contains(&id.index);
        if lives { Ok(id.index) } else { Err(MeshError::UnknownModel(id)) }
    }

    pub(super) fn remove(&mut self, id: ModelId) -> Result<u16, MeshError> {
        let index = self.check(id)?;
        self.removed.insert(index);
        Ok(index)
    }

    pub(super) fn free_removed(&mut self) {
        while let Some(index) = self.removed.pop_first() {
            self.table[usize::from(index)] = None;
        }
    }

    /// `index` is that of a living instance's model, or of one in the last frame.
    pub(super) fn get(&self, index: u16) -> &(ModelId, Mesh) {
        self.table[usize::from(index)].as_ref().expect("a model outlives its instances")
    }

    pub(super) fn mesh(&self, index: u16) -> &Mesh {
        &self.get(index).1
    }
}
