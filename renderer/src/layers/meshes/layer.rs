//! The mesh layer's interface.

use std::fmt;

use becalm_instancing::{AttributeSet, Handle, Instance, Instances, TextureLayer};
use becalm_picking::{IdLayout, IntoMat4, Object, Source};
use bytemuck::{Zeroable, bytes_of};

use super::pipelines::{Camera, Pipelines};
use super::style::{ModelId, Phase};
use super::{counters::MeshCounters, error::MeshError, frame::Frame, mesh::Mesh};
use super::{geometry::Geometry, looks::Looks};
use super::{population::Population, resident::Resident, textures::Textures};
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
/// Edits take effect at the next [`prepare`](Self::prepare). Until then, drawing and picking show
/// the last frame, except that a removed instance is no hit.
///
/// | [`Instance`] | Effect |
/// |---|---|
/// | `matrix` | May mirror, shear or flatten. Its bottom row is ignored. If the rest is not finite, or collapses every triangle to a line or a point, the instance is neither drawn nor picked |
/// | `color` | Multiplies the base colour |
/// | `opacity` | Below 1 the instance is translucent. At 0 it is neither drawn nor picked |
/// | `light`, `sky_light` | Scale a key light from (+x, +y, +z) and a sky at +y. Unlit materials ignore both |
/// | `emissive` | Adds `rgb` times `w` |
/// | `texture` | Replaces each material's texture, and is read with its sampler. An index that [`add_texture`](Self::add_texture) has not returned counts as no texture |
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
/// An instance that joins the end of the order of drawing uploads 8 bytes beside its attributes. One that
/// joins or leaves the middle shifts its neighbours in a draw list, which uploads a few KiB, in a layer of
/// any size. That is usual for translucent instances, and where several models are added in turn.
///
/// A [`Handle`] or a [`TextureLayer`] does not know its `MeshLayer`, and in another may name
/// something else. Layers that share a picker need different [`Source`]s.
///
/// The device needs 7 storage buffers in the vertex stage. wgpu's default limits allow 2,097,152
/// instances, and a layer holds up to 65,536 models.
pub struct MeshLayer {
    pub(super) ids: IdLayout,
    pub(super) pipelines: Pipelines,
    pub(super) max_instances: usize,
    pub(super) geometry: Geometry,
    looks: Looks,
    pub(super) textures: Textures,
    pub(super) population: Population,
    pub(super) frame: Frame,
    pub(super) resident: Resident,
    pub(super) log: FrameLog,
    /// The last that was prepared.
    pub(super) camera: Camera,
    total: MeshCounters,
}

impl MeshLayer {
    /// An empty layer that draws into `target`. `ids` must be the picker's.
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
        let resident = Resident::new(gpu, &pipelines.attribute_layout)?;
        Ok(Self {
            ids,
            // A slot must fit both the mirror's buffers and an id.
            max_instances: resident.mirror.max_slots().min(ids.max_index() + 1) as usize,
            geometry: Geometry::new(&resident.gpu),
            looks: Looks::new(&resident.gpu, &pipelines.surface_layout),
            textures: Textures::new(&resident.gpu, &pipelines.bank_layout),
            population: Population::default(),
            frame: Frame::new(target.direction()),
            pipelines,
            resident,
            log: FrameLog::new(device, bytes_of(&Camera::zeroed())),
            camera: Camera::zeroed(),
            total: MeshCounters::default(),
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

    /// Uploads a texture of any size for instances to wear. It lives as long as the layer.
    /// The textures are numbered from 0, and each eight in a row share a draw call. One with alpha
    /// is held twice, since opaque materials need other mipmaps.
    ///
    /// # Errors
    /// If it is too large for the device, or the layer has 2,040 already.
    pub fn add_texture(&mut self, texture: &Texture) -> Result<TextureLayer, MeshError> {
        self.textures.add_custom(texture).map(TextureLayer::new)
    }

    /// The instances as edited so far: their attributes, handles and keys.
    pub fn instances(&self) -> &Instances {
        &self.population.instances
    }

    /// The model of a living instance.
    pub fn model_of(&self, handle: Handle) -> Option<ModelId> {
        Some(self.population.models.id(self.model_index(handle)?))
    }

    /// The instance that a pick found, if it is this layer's and still lives.
    pub fn handle_of(&self, object: &Object) -> Option<Handle> {
        let handle = Handle::from_parts(object.index, object.tag);
        let mesh = self.population.models.mesh(self.model_index(handle)?);
        // Another layer's hit can have the same slot and generation, but not the same source.
        (mesh.source == object.source).then_some(handle)
    }

    fn model_index(&self, handle: Handle) -> Option<u16> {
        self.instances().contains(handle).then(|| self.population.membership.model(handle))
    }

    /// The model that the last frame drew in a slot.
    pub(super) fn drawn_mesh(&self, slot: u32) -> &Mesh {
        self.population.models.mesh(self.frame.styles[slot as usize].model)
    }

    /// Whether an edit waits for [`prepare`](Self::prepare). If none does and the camera is where
    /// it was, the frame can be skipped.
    pub fn changed(&self) -> bool {
        self.is_edited() || self.population.models.has_removed()
    }

    fn is_edited(&self) -> bool {
        let Population { instances, touched, .. } = &self.population;
        // A new texture changes the picture if an instance named its index already.
        !touched.is_empty()
            || instances.is_dirty()
            || self.camera.texture_count != self.textures.custom_count()
    }

    /// Uploads the edits, culls and sorts, and says what that cost. Call it before recording the
    /// frame's draws. With no edit and the same camera, it does nothing and allocates nothing.
    ///
    /// The layer holds one frame. To draw from a second camera, submit the first one's draws
    /// before preparing again. Each picker's `View` must have the very matrix that its frame was prepared
    /// with, and the layer must not be edited between that `prepare` and its `frame_drawn`.
    ///
    /// # Errors
    /// If the matrix is not finite.
    pub fn prepare(&mut self, clip_from_world: impl IntoMat4) -> Result<MeshCounters, MeshError> {
        let clip_from_world = clip_from_world.into_mat4();
        if !clip_from_world.is_finite() {
            return Err(MeshError::Camera(clip_from_world.to_cols_array()));
        }
        // The upload and the frame clear the marks that this reads.
        let edited = self.is_edited();
        let uploaded = self.resident.mirror.upload(&mut self.population.instances)?;
        if uploaded.buffers_replaced {
            self.resident.bind_attributes(&self.pipelines.attribute_layout);
        }
        let mut counters = self.frame.advance(&mut self.population, clip_from_world);
        // Only now does no frame name a removed model. The last frame's draws have been submitted, so what
        // they alone used can be destroyed too.
        self.population.models.free_removed(&mut self.geometry);
        self.resident.gpu.sweep();
        counters.attributes = uploaded.counters;
        let slots = self.instances().slot_count();
        counters.full_upload_bytes =
            Instance::ATTRIBUTES.iter().map(|own| own.buffer_size(slots)).sum();

        self.camera = Camera {
            clip_from_world,
            mirrored: self.frame.is_mirrored().into(),
            texture_count: self.textures.custom_count(),
            within_sorting_budget: self.frame.is_within_sorting_budget().into(),
            _pad: 0,
        };
        self.log.prepared(clip_from_world, None, bytes_of(&self.camera), edited);
        let camera_bytes = self.resident.camera.write(&self.resident.gpu, bytes_of(&self.camera));
        counters.view_bytes_uploaded = camera_bytes;
        counters.view_upload_calls = u64::from(camera_bytes > 0);
        for phase in Phase::BOTH {
            let sent = self.resident.upload_list(phase, &self.frame, &self.population)?;
            counters.view_bytes_uploaded += sent.bytes_uploaded;
            counters.view_upload_calls += sent.upload_calls;
            self.frame.lists[phase as usize].clear_changes();
        }
        self.total += counters;
        Ok(counters)
    }

    /// The sum of all that [`prepare`](Self::prepare) has returned.
    pub fn counters(&self) -> MeshCounters {
        self.total
    }

    /// Frees all its buffers and textures now, so submit its draws first. In a browser, dropping it
    /// frees them only when the garbage collector runs.
    pub fn destroy(self) {
        self.resident.destroy((self.population, self.geometry, self.textures));
    }
}

impl fmt::Debug for MeshLayer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("MeshLayer").field("instances", self.instances()).finish_non_exhaustive()
    }
}
