//! The mesh layer's interface.

use std::{collections::BTreeMap, fmt};

use becalm_instancing::{Handle, Instances, TextureLayer};
use becalm_picking::{IdLayout, Object, Source};
use bytemuck::{Zeroable, bytes_of};

use super::pipelines::{Camera, Pipelines};
use super::view::{ListSender, MeshView, View};
use super::{attributes::Attributes, banks::Banks, geometry::Geometry, looks::Looks};
use super::{counters::MeshCounters, error::MeshError, frame::Frame, mesh::Mesh};
use super::{population::Population, style::ModelId, textures::Textures};
use crate::{FrameLog, Model, TargetFormat, Texture, gpu::Gpu};

/// Draws and picks instances of models, and uploads only what changed.
///
/// ```
/// use becalm_renderer::glam::{Mat4, Vec3};
/// use becalm_renderer::{MeshError, MeshLayer, Model, wgpu};
/// use becalm_renderer::{instancing::Instance, picking::Source};
///
/// fn show(
///     meshes: &mut MeshLayer,
///     model: &Model,
///     clip_from_world: Mat4,
///     pass: &mut wgpu::RenderPass,
/// ) -> Result<(), MeshError> {
///     let model = meshes.add_model(model, Source::new(0))?;
///     let prop = meshes.insert(model, Instance::default())?;
///     meshes.set(prop, Instance::MATRIX, Mat4::from_translation(Vec3::X))?;
///
///     meshes.prepare(clip_from_world)?;
///     meshes.render_opaque(pass);
///     meshes.render_translucent(pass);
///     Ok(())
/// }
/// ```
///
/// Edits take effect at the next [`prepare`](Self::prepare). Until then, drawing and picking show the last
/// frame, except that a removed instance can no longer be picked.
///
/// The layer's pass needs a depth attachment. [`PointLayer`](crate::PointLayer) shows a frame with both
/// layers. To unload a level, use [`clear`](Self::clear), [`remove_model`](Self::remove_model),
/// [`remove_texture`](Self::remove_texture) and [`compact`](Self::compact).
///
/// | [`Instance`](becalm_instancing::Instance) | Effect |
/// |---|---|
/// | `matrix` | May mirror, shear or flatten. Its bottom row is ignored. If the rest is not finite, or collapses every triangle to a line or a point, the instance is neither drawn nor picked |
/// | `color` | Multiplies the base colour |
/// | `opacity` | Below 1 the instance is translucent. At 0 it is neither drawn nor picked |
/// | `light`, `sky_light` | Scale a key light from (+x, +y, +z) and a sky at +y. Unlit materials ignore both |
/// | `emissive` | Adds `rgb` times `w` |
/// | `texture` | Replaces each material's texture, and is read with its sampler. One that was removed, or that [`add_texture`](Self::add_texture) has not returned, counts as no texture |
///
/// Opaque surfaces are drawn by [`ModelId`], then material, then slot; at equal depth the first
/// wins. Instances that are translucent, or have a blend material, follow from back to front by
/// the centres of their bounding boxes: by distance from the eye under a perspective camera, and by
/// depth under an orthographic one. Within an instance, blended primitives go back to front in
/// the same way, which takes a draw call for each. A model with up to 16 of them is always sorted.
/// Models with more are sorted while their instances in view have at most 8,192 blended primitives in
/// all. Beyond that, and in a model that has more by itself, the primitives keep the model's order.
///
/// Picks keep that order. They name the opaque surface in front, or the blended one that is drawn
/// on top, and a hit's `detail` is the index in [`Model::primitives`]. A lasso takes an instance by
/// the centre of its bounding box. A model keeps an index of its triangles, under 32 bytes each, so
/// that a pick draws only what can show at the pointer.
///
/// Models share a few large buffers, and materials that differ only in their base colour share a
/// bind group. So thousands of models slow down nothing else on the device, unless each has a texture.
///
/// Attributes are uploaded by a [`Mirror`](crate::Mirror#what-is-sent), so changes within 40 KiB of each
/// other are sent as one write. Adding an instance at the end of the drawing order uploads 8 bytes besides
/// its attributes. Adding or removing one in the middle shifts its neighbours in the list of instances to
/// draw, which uploads a few KiB in a layer of any size. That is usual for translucent instances, and where
/// instances of several models are added alternately.
///
/// Memory follows [`Instances::capacity`], so it is given back when the instances in the highest slots are
/// removed. If the survivors are scattered, call [`compact`](Self::compact).
///
/// A [`TextureLayer`] does not know its `MeshLayer`, and in another may name something
/// else. Layers that share a picker need different [`Source`]s.
///
/// The device needs 7 storage buffers in the vertex stage. wgpu's default limits allow 2,097,152
/// instances, and a layer holds up to 65,536 models.
pub struct MeshLayer {
    pub(super) gpu: Gpu,
    pub(super) ids: IdLayout,
    pub(super) pipelines: Pipelines,
    pub(super) max_instances: usize,
    pub(super) geometry: Geometry,
    looks: Looks,
    pub(super) textures: Textures,
    pub(super) banks: Banks,
    pub(super) population: Population,
    pub(super) frame: Frame,
    pub(super) attributes: Attributes,
    pub(super) list_sender: ListSender,
    pub(super) views: BTreeMap<MeshView, View>,
    /// The last that was prepared.
    pub(super) current: MeshView,
    /// Counts frames. A new one begins with an edit, or when a view is prepared a second time.
    pub(super) round: u64,
    pub(super) log: FrameLog,
    pub(super) total: MeshCounters,
}

impl MeshLayer {
    /// An empty layer that draws into `target`. `ids` is that of the picker's
    /// [`PickerConfig`](crate::PickerConfig); a picker with another refuses the layer, as does one in
    /// painter's order.
    ///
    /// # Errors
    /// If the device cannot draw into `target`, or has too few storage buffers.
    pub fn new(
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        target: TargetFormat,
        ids: IdLayout,
    ) -> Result<Self, MeshError> {
        let gpu = Gpu::new(device, queue);
        let pipelines = Pipelines::new(&gpu, target, ids)?;
        let attributes = Attributes::new(&gpu, &pipelines.attribute_layout)?;
        let textures = Textures::new(&gpu);
        Ok(Self {
            ids,
            // A slot must fit both the mirror's buffers and an id.
            max_instances: attributes.mirror.max_slots().min(ids.max_index() + 1) as usize,
            geometry: Geometry::new(&gpu),
            looks: Looks::new(&gpu, &pipelines.surface_layout),
            banks: Banks::new(&gpu, &pipelines.bank_layout, &textures),
            textures,
            population: Population::new(),
            frame: Frame::new(target.direction()),
            pipelines,
            attributes,
            list_sender: ListSender::new(&gpu),
            views: BTreeMap::new(),
            current: MeshView::MAIN,
            round: 0,
            log: FrameLog::new(device, bytes_of(&Camera::zeroed())),
            total: MeshCounters::default(),
            gpu,
        })
    }

    /// Uploads a model. Picks name its instances by `source`, which any number of this layer's
    /// models can share, and by slot.
    ///
    /// wgpu frees staging memory only after a submit. So the layer submits by itself once 16 MiB of
    /// geometry, of materials or of textures are waiting, here and in [`add_texture`](Self::add_texture).
    ///
    /// # Errors
    /// If the source does not fit in an id, the model or one of its textures is too large for the
    /// device, or the layer is full.
    pub fn add_model(&mut self, model: &Model, source: Source) -> Result<ModelId, MeshError> {
        self.ids.check(source, 0)?;
        let index = self.population.models.free_index()?;
        let mesh =
            Mesh::new(model, source, &mut self.geometry, &mut self.looks, &mut self.textures)?;
        Ok(self.population.models.add(index, mesh))
    }

    /// Uploads a texture of any size, which an instance can then use through its `texture` attribute. Until
    /// one is removed, the textures are numbered from 0, and instances can share a draw call if their
    /// textures are in the same group of eight. A texture with alpha is stored twice, since opaque materials
    /// need different mipmaps.
    ///
    /// # Errors
    /// If it is too large for the device, or the layer holds 2,040 already.
    pub fn add_texture(&mut self, texture: &Texture) -> Result<TextureLayer, MeshError> {
        self.banks.add(&mut self.textures, texture)
    }

    /// Removes a texture that [`add_texture`](Self::add_texture) returned, which makes room for another.
    /// The next [`prepare`](Self::prepare) frees it. Instances that still name it show their materials'
    /// own textures from then on, and its number is never given out again.
    ///
    /// # Errors
    /// If it was removed already, or was never added.
    pub fn remove_texture(&mut self, texture: TextureLayer) -> Result<(), MeshError> {
        self.banks.remove(texture)
    }

    /// The instances as edited so far: their attributes, handles and keys.
    pub fn instances(&self) -> &Instances {
        &self.population.instances
    }

    /// The model of an instance, unless that has been removed.
    pub fn model_of(&self, handle: Handle) -> Option<ModelId> {
        let Population { instances, models, membership, .. } = &self.population;
        instances.contains(handle).then(|| models.id(membership.model(handle)))
    }

    /// The instance that a pick found, if it is this layer's and has not been removed.
    pub fn handle_of(&self, object: &Object) -> Option<Handle> {
        let handle = self.instances().handle_at(object.index)?;
        let mesh = self.population.models.mesh(self.population.membership.model(handle));
        // Another layer's hit can have the same slot and generation, but not the same source.
        (handle.generation() == object.tag && mesh.source == object.source).then_some(handle)
    }

    /// The model that the last frame drew in a slot.
    pub(super) fn drawn_mesh(&self, slot: u32) -> &Mesh {
        self.population.models.mesh(self.frame.styles[slot as usize].model)
    }

    /// The sum of all that [`prepare`](Self::prepare) has returned, for all views.
    pub fn counters(&self) -> MeshCounters {
        self.total
    }

    /// Frees all its buffers and textures now, so submit its draws first. In a browser, dropping it
    /// frees them only when the garbage collector runs.
    pub fn destroy(self) {
        self.attributes.mirror.destroy();
        self.list_sender.uploader.destroy();
        self.gpu.destroy((self.population, self.geometry, self.textures, self.banks, self.views));
    }
}

impl fmt::Debug for MeshLayer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("MeshLayer").field("instances", self.instances()).finish_non_exhaustive()
    }
}
