//! Carrying the host's edits into the frame, and the frame into a view.

use becalm_instancing::{AttributeSet, Counters, Instance};
use becalm_picking::IntoMat4;
use bytemuck::bytes_of;

use super::view::{MeshView, View};
use super::{counters::MeshCounters, error::MeshError, layer::MeshLayer};
use super::{handedness::is_mirrored, pipelines::Camera};

impl MeshLayer {
    /// Whether an edit waits for [`prepare`](Self::prepare). If none does and the camera is where
    /// it was, the frame can be skipped. With several views, ask before you prepare the first.
    pub fn changed(&self) -> bool {
        self.is_edited() || self.population.models.has_removed()
    }

    /// Uploads the edits, culls and sorts, and returns what that cost. Call it before recording the frame's
    /// draws. With no edit and the same camera it does nothing and allocates nothing, except that it may
    /// shrink the buffers once, when the number of instances has stopped rising and falling.
    ///
    /// Submit those draws before you call it again, since it overwrites buffers that they read. For a second
    /// camera in every frame, use [`prepare_view`](Self::prepare_view). Call
    /// [`Picker::frame_drawn`](crate::Picker::frame_drawn) with exactly this matrix, and before you prepare
    /// any later edit; it returns an error otherwise.
    ///
    /// # Errors
    /// If the matrix is not finite.
    pub fn prepare(&mut self, clip_from_world: impl IntoMat4) -> Result<MeshCounters, MeshError> {
        self.prepare_view(MeshView::MAIN, clip_from_world)
    }

    /// As [`prepare`](Self::prepare), for one of several views. The `render_` methods then draw this view.
    ///
    /// Each view keeps its own camera and draw lists, so it pays only for the edits since it was last
    /// prepared, and for its own camera's moves. It holds a byte for each slot, and about 16 for each
    /// instance that it shows.
    ///
    /// Different views can be prepared and recorded in turn, and then submitted together. Submit them
    /// before you prepare one of them again, and before you prepare any after an edit.
    ///
    /// ```
    /// use becalm_renderer::{MeshError, MeshLayer, MeshView, glam::Mat4, wgpu};
    ///
    /// const MINIMAP: MeshView = MeshView::new(1);
    ///
    /// fn draw_minimap(
    ///     meshes: &mut MeshLayer,
    ///     from_above: Mat4,
    ///     pass: &mut wgpu::RenderPass,
    /// ) -> Result<(), MeshError> {
    ///     meshes.prepare_view(MINIMAP, from_above)?;
    ///     meshes.render_opaque(pass);
    ///     meshes.render_translucent(pass);
    ///     Ok(())
    /// }
    /// ```
    ///
    /// # Errors
    /// If the matrix is not finite.
    pub fn prepare_view(
        &mut self,
        name: MeshView,
        clip_from_world: impl IntoMat4,
    ) -> Result<MeshCounters, MeshError> {
        let clip_from_world = clip_from_world.into_mat4();
        if !clip_from_world.is_finite() {
            return Err(MeshError::Camera(clip_from_world.to_cols_array()));
        }
        // Taking in the edits clears the marks that these read.
        let is_edited = self.is_edited();
        let all_is_submitted = self.changed() || self.current == name;
        let repeats = self.views.get(&name).is_some_and(|view| view.round == self.round);
        if repeats {
            // This view's last draws have been submitted, but another view's may not. So destroy only what
            // was retired before this call.
            self.gpu.sweep();
        }
        // The store counts uploads to tell when the number of instances has settled, so all views of a frame
        // share one upload.
        let mut attributes = Counters::default();
        if self.changed() || repeats || self.views.is_empty() {
            self.round += 1;
            attributes = self.take_in_edits()?;
        }

        self.current = name;
        let view = self.views.entry(name).or_insert_with(|| View::new(name, &self.list_sender));
        view.round = self.round;
        let mut counters = view.sight.update(&self.frame, &self.population, clip_from_world);
        let camera = Camera {
            clip_from_world,
            mirrored: is_mirrored(&clip_from_world, self.frame.direction).into(),
            within_sorting_budget: view.sight.is_within_sorting_budget().into(),
            _pad: [0; 2],
        };
        let sent = view.upload(&mut self.list_sender, camera, &self.frame, &self.population)?;
        self.log.prepared(clip_from_world, None, bytes_of(&camera), is_edited);
        if all_is_submitted {
            self.gpu.sweep();
        }

        let slots = self.instances().slot_count();
        counters.attributes = attributes;
        counters.full_upload_bytes =
            Instance::ATTRIBUTES.iter().map(|own| own.buffer_size(slots)).sum();
        counters.view_bytes_uploaded = sent.bytes_uploaded;
        counters.view_upload_calls = sent.upload_calls;
        self.total += counters;
        Ok(counters)
    }

    /// Frees what the layer keeps for a view, if anything. Submit its draws first. If it was the last view to
    /// be prepared, nothing is drawn until another is.
    pub fn remove_view(&mut self, name: MeshView) {
        self.views.remove(&name);
    }

    fn is_edited(&self) -> bool {
        !self.population.touched.is_empty() || self.instances().is_dirty() || self.banks.is_edited()
    }

    /// Does what all views share, and gives the counters of the attributes' upload.
    fn take_in_edits(&mut self) -> Result<Counters, MeshError> {
        let revisions = self.frame.advance(&mut self.population);
        for view in self.views.values_mut() {
            view.sight.note(&revisions);
        }
        // Only now does the frame name no removed model.
        self.population.models.free_removed(&mut self.geometry);
        self.banks.rebind(&self.textures);

        let old_capacity = self.instances().capacity();
        let sent = self.attributes.upload(&mut self.population.instances)?;
        let capacity = self.instances().capacity();
        if capacity < old_capacity {
            self.population.shrink_to(capacity);
            self.frame.shrink_to(capacity);
            // Each is made anew when it is next prepared, for the few instances that are left.
            self.views.clear();
            self.list_sender.uploader.trim();
        }
        Ok(sent)
    }
}
