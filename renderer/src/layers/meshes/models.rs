//! The table of a layer's models.

use std::collections::{BTreeMap, BTreeSet};

use becalm_picking::Source;

use super::{error::MeshError, geometry::Geometry, mesh::Mesh, style::ModelId};

/// A removed model stays until the next frame is prepared, because the last one may draw it.
#[derive(Debug, Default)]
pub(super) struct Models {
    table: Vec<Option<Entry>>,
    /// The indices of the table that hold nothing.
    vacant: BTreeSet<u16>,
    removed: BTreeSet<u16>,
    /// How many models of the table have each source.
    sources: BTreeMap<Source, u32>,
    /// The triangle count of the largest model in the table.
    most_triangles: usize,
}

#[derive(Debug)]
struct Entry {
    id: ModelId,
    mesh: Mesh,
}

impl Models {
    /// The lowest index that no model has.
    pub(super) fn free_index(&self) -> Result<u16, MeshError> {
        let len = self.table.len();
        match self.vacant.first() {
            Some(&index) => Ok(index),
            None => u16::try_from(len).map_err(|_| MeshError::TooManyModels { limit: len as u32 }),
        }
    }

    /// `index` is what [`free_index`](Self::free_index) gave.
    pub(super) fn add(&mut self, index: u16, mesh: Mesh) -> ModelId {
        if !self.vacant.remove(&index) {
            debug_assert_eq!(usize::from(index), self.table.len(), "no model is overwritten");
            self.table.push(None);
        }
        // An index is used again and in other layers, so a serial tells its models apart.
        let id = ModelId { index, serial: crate::gpu::serial::next() };
        *self.sources.entry(mesh.source).or_default() += 1;
        self.most_triangles = self.most_triangles.max(mesh.triangle_count());
        self.table[usize::from(index)] = Some(Entry { id, mesh });
        id
    }

    /// The index of a model that has not been removed.
    pub(super) fn check(&self, id: ModelId) -> Result<u16, MeshError> {
        match self.table.get(usize::from(id.index)) {
            Some(Some(entry)) if entry.id == id && !self.removed.contains(&id.index) => {
                Ok(id.index)
            }
            _ => Err(MeshError::UnknownModel(id)),
        }
    }

    pub(super) fn remove(&mut self, id: ModelId) -> Result<u16, MeshError> {
        let index = self.check(id)?;
        self.removed.insert(index);
        Ok(index)
    }

    /// Whether a removed model waits to be freed.
    pub(super) fn has_removed(&self) -> bool {
        !self.removed.is_empty()
    }

    pub(super) fn free_removed(&mut self, geometry: &mut Geometry) {
        if self.removed.is_empty() {
            return;
        }
        while let Some(index) = self.removed.pop_first() {
            let entry = self.table[usize::from(index)].take().expect("a model is freed once");
            let source = entry.mesh.source;
            match self.sources.get_mut(&source) {
                Some(count @ 2..) => *count -= 1,
                _ => _ = self.sources.remove(&source),
            }
            geometry.remove(entry.mesh.placement);
            self.vacant.insert(index);
        }
        let counts = self.table.iter().flatten().map(|entry| entry.mesh.triangle_count());
        self.most_triangles = counts.max().unwrap_or(0);
    }

    pub(super) fn most_triangles(&self) -> usize {
        self.most_triangles
    }

    /// The sources of the models, among which are all that the last frame drew.
    pub(super) fn sources(&self) -> impl Iterator<Item = Source> {
        self.sources.keys().copied()
    }

    pub(super) fn id(&self, index: u16) -> ModelId {
        self.entry(index).id
    }

    pub(super) fn mesh(&self, index: u16) -> &Mesh {
        &self.entry(index).mesh
    }

    /// `index` is that of a living instance's model, or of one in the last frame.
    fn entry(&self, index: u16) -> &Entry {
        self.table[usize::from(index)].as_ref().expect("a model outlives its instances")
    }
}
