//! The mesh layer's interface.

use std::{borrow::Borrow, fmt};

use becalm_instancing::{Attribute, AttributeSet, Handle, Instance, Instances, TextureLayer};
use becalm_picking::{IdLayout, IntoMat4, Object, Source};
use bytemuck::Pod;

use super::{
    MeshCounters, MeshError, ModelId,
    buffers::Buffers,
    draw::Painter,
    frame::Frame,
    list::{DrawList, Entry},
    models::{Mesh, Models},
    pipelines::{CAMERA_GROUP, Camera, LIST_SLOT, Pipelines, Variants},
    population::Population,
    textures::Textures,
};
use crate::{
    Model, Pick, Pickable, PickerConfig, PickerError, TargetFormat, Texture, parts::serial,
};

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
/// | `matrix` | May mirror, shear or flatten. Its bottom row is ignored. If the rest is not finite, nothing is drawn |
/// | `color` | Multiplies the base colour |
/// | `opacity` | Below 1 the instance is translucent. At 0 it is neither drawn nor picked |
/// | `light`, `sky_light` | Scale a key light from (+x, +y, +z) and a sky at +y. Unlit materials ignore both |
/// | `emissive` | Adds `rgb` times `w` |
/// | `texture` | Replaces each material's texture, and is read with its sampler. One that [`add_texture`](Self::add_texture) has not returned counts as none |
///
/// Opaque surfaces are drawn by [`ModelId`], then material, then slot; at equal depth the first
/// wins. Instances that are translucent, or have a blend material, follow from back to front by
/// their centres. Within one instance nothing is sorted: its primitives keep the model's order.
/// Picks keep that order, and hit what is in front, translucent or not. They draw every instance
/// whose bounds reach the pointer, hidden ones too.
///
/// A [`Handle`] or a [`TextureLayer`] does not know its `MeshLayer`, and in another may name
/// something else. Layers that share a picker need different [`Source`]s.
///
/// The device needs 7 storage buffers in the vertex stage. wgpu's default limits allow 2,097,152
/// instances, and a layer holds up to 65,536 models.
pub struct MeshLayer {
    ids: IdLayout,
    pipelines: Pipelines,
    models: Models,
    textures: Textures,
    population: Population,
    frame: Frame,
    buffers: Buffers,
    revision: u64,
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
        let pipelines = Pipelines::new(device, target, ids)?;
        let buffers = Buffers::new(device, queue, &pipelines.attribute_layout)?;
        Ok(Self {
            ids,
            models: Models::default(),
            textures: Textures::new(device, queue, &pipelines.bank_layout),
            population: Population::new(buffers.max_slots().min(ids.max_index() + 1) as usize),
            frame: Frame::new(target.direction()),
            pipelines,
            buffers,
            revision: serial::next(),
            total: MeshCounters::default(),
        })
    }

    /// Uploads a model. Picks name its instances by `source`, which any number of this layer's
    /// models can share, and by slot.
    ///
    /// # Errors
    /// If the source does not fit in an id, the model or one of its textures is too large for the
    /// device, or the layer is full.
    pub fn add_model(&mut self, model: &Model, source: Source) -> Result<ModelId, MeshError> {
        self.ids.check(source, 0)?;
        let (Buffers { device, queue, .. }, layout) =
            (&self.buffers, &self.pipelines.surface_layout);
        self.models.add(|| Mesh::new(device, queue, layout, &mut self.textures, model, source))
    }

    /// Removes a model and all its instances. Its memory is freed by the next `prepare`.
    ///
    /// # Errors
    /// If it was removed already, or is another layer's.
    pub fn remove_model(&mut self, model: ModelId) -> Result<(), MeshError> {
        Ok(self.population.remove_all_of(self.models.remove(model)?)?)
    }

    /// Uploads a texture of any size for instances to wear. It lives as long as the layer.
    /// The textures are numbered from 0, and each eight in a row share a draw call.
    ///
    /// # Errors
    /// If it is too large for the device, or the layer has 2,040 already.
    pub fn add_texture(&mut self, texture: &Texture) -> Result<TextureLayer, MeshError> {
        self.textures.add_custom(texture).map(TextureLayer::new)
    }

    /// Adds an instance of a model.
    ///
    /// # Errors
    /// If the model was removed or is another layer's, or the layer is full.
    pub fn insert(&mut self, model: ModelId, instance: Instance) -> Result<Handle, MeshError> {
        self.population.insert(self.models.check(model)?, instance)
    }

    /// Removes an instance and returns its attributes.
    ///
    /// # Errors
    /// If it was removed already.
    pub fn remove(&mut self, handle: Handle) -> Result<Instance, MeshError> {
        Ok(self.population.remove(handle)?)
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
        Ok(self.population.instances.set(handle, attribute, value)?)
    }

    /// Makes the keyed instances equal to a whole list, as [`Instances::sync`] does. A key may
    /// change its model. The list is read twice.
    ///
    /// # Errors
    /// If a key is in the list twice, a model is not in this layer, or the list is too long.
    pub fn sync(
        &mut self,
        list: impl IntoIterator<Item = (u64, ModelId, impl Borrow<Instance>), IntoIter: Clone>,
    ) -> Result<(), MeshError> {
        self.population.sync(&self.models, list.into_iter())
    }

    /// The instances as edited so far: their attributes, handles and keys.
    pub fn instances(&self) -> &Instances {
        &self.population.instances
    }

    /// The model of a living instance.
    pub fn model_of(&self, handle: Handle) -> Option<ModelId> {
        self.mesh_of(handle).map(|(model, _)| model)
    }

    /// The instance that a pick found, if it is this layer's and still lives.
    pub fn handle_of(&self, object: &Object) -> Option<Handle> {
        let handle = Handle::from_parts(object.index, object.tag);
        let (_, mesh) = self.mesh_of(handle)?;
        (mesh.source == object.source).then_some(handle)
    }

    fn mesh_of(&self, handle: Handle) -> Option<(ModelId, &Mesh)> {
        let lives = self.instances().contains(handle);
        lives.then(|| self.models.get(self.population.model(handle)))
    }

    /// Whether an edit waits for [`prepare`](Self::prepare). If none does and the camera is where
    /// it was, the frame can be skipped.
    pub fn changed(&self) -> bool {
        self.population.changed()
            || self.models.any_removed()
            || self.buffers.camera().texture_count != self.textures.custom_count()
    }

    /// Uploads the edits, culls and sorts, and says what that cost. Call it before recording the
    /// frame's draws. With no edit and the same camera, it does nothing and allocates nothing.
    ///
    /// The layer holds one frame. To draw from a second camera, submit the first one's draws
    /// before preparing again.
    ///
    /// # Errors
    /// If the matrix is not finite.
    pub fn prepare(&mut self, clip_from_world: impl IntoMat4) -> Result<MeshCounters, MeshError> {
        let clip_from_world = clip_from_world.into_mat4();
        if !clip_from_world.is_finite() {
            return Err(MeshError::Camera(clip_from_world.to_cols_array()));
        }
        let slots = self.instances().slot_count();
        self.population.note_dirty_slots();
        let mut counters = MeshCounters {
            attributes: self.buffers.upload_attributes(&mut self.population.instances)?,
            full_upload_bytes: Instance::ATTRIBUTES
                .iter()
                .map(|column| column.buffer_size(slots))
                .sum(),
            ..MeshCounters::default()
        };
        let differences =
            self.frame.advance(&self.population, &self.models, clip_from_world, &mut counters);
        self.population.clear_touched();
        self.models.free_removed();

        let relisted = differences.is_some();
        if let Some(differences) = differences {
            let (list, records) = (self.frame.list(), self.frame.records());
            self.buffers.upload_list(list, records, differences, &mut counters);
        }
        let camera = Camera {
            clip_from_world,
            mirrored: self.frame.is_mirrored().into(),
            texture_count: self.textures.custom_count(),
            _pad: [0; 2],
        };
        self.buffers.upload_camera(camera, &mut counters);
        let uploaded = counters.attributes.upload_calls + counters.view_upload_calls > 0;
        if relisted || uploaded {
            self.revision = serial::next();
        }
        self.total += counters;
        Ok(counters)
    }

    /// Draws the opaque surfaces of the last prepared frame.
    pub fn render_opaque(&self, pass: &mut wgpu::RenderPass<'_>) {
        self.bind_frame(pass);
        self.painter(pass, &self.pipelines.opaque).opaque(self.frame.list());
    }

    /// Blends its translucent surfaces over what is drawn so far, and writes no depth. Points and
    /// the host's opaque geometry go before this.
    pub fn render_translucent(&self, pass: &mut wgpu::RenderPass<'_>) {
        self.bind_frame(pass);
        self.painter(pass, &self.pipelines.translucent)
            .translucent(self.frame.list(), self.frame.records());
    }

    /// The sum of all that [`prepare`](Self::prepare) has returned.
    pub fn counters(&self) -> MeshCounters {
        self.total
    }

    fn bind_frame(&self, pass: &mut wgpu::RenderPass<'_>) {
        self.buffers.bind_camera(pass);
        self.buffers.bind_instances(pass);
    }

    fn painter<'a, 'pass>(
        &'a self,
        pass: &'a mut wgpu::RenderPass<'pass>,
        variants: &'a Variants,
    ) -> Painter<'a, 'pass> {
        Painter {
            pass,
            variants,
            models: &self.models,
            textures: &self.textures,
            camera_mirrored: self.buffers.camera().mirrored != 0,
            included: None,
        }
    }
}

impl fmt::Debug for MeshLayer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("MeshLayer")
            .field("instances", self.instances())
            .field("revision", &self.revision)
            .finish_non_exhaustive()
    }
}

impl Pickable for MeshLayer {
    fn uniforms(&self) -> &[u8] {
        bytemuck::bytes_of(self.buffers.camera())
    }

    fn revision(&self) -> u64 {
        self.revision
    }

    fn suits(&self, config: &PickerConfig) -> bool {
        (self.ids, self.frame.direction()) == (config.ids, config.depth)
    }

    fn draw_ids(&self, pick: &mut Pick<'_>) -> Result<(), PickerError> {
        let includes = |source: Option<_>| source.is_some_and(|source| pick.includes(source));
        let included: Vec<_> = self.models.sources().map(includes).collect();
        let room = pick.candidate_room() / size_of::<Entry>();
        let candidates =
            self.frame.candidates(&self.models, &included, pick.view(), pick.window(), room);
        if candidates.as_ref().is_some_and(|list| list.len() == 0) {
            return Ok(());
        }
        pick.bind_uniforms(CAMERA_GROUP, pick.snapshot())?;
        self.buffers.bind_instances(pick.pass());
        let bind = |list: &&DrawList| {
            let entries = list.entries(0..list.len(), self.frame.records());
            pick.bind_candidates(LIST_SLOT, bytemuck::cast_slice(&entries)).is_ok()
        };
        let list = candidates.as_ref().filter(bind).unwrap_or(self.frame.list());
        let mut painter = self.painter(pick.pass(), &self.pipelines.ids);
        painter.included = Some(&included);
        painter.opaque(list);
        painter.translucent(list, self.frame.records());
        Ok(())
    }

    fn contains(&self, object: &Object) -> bool {
        self.handle_of(object).is_some()
    }
}
