//! GPU copies of tracked columns.

mod batch;
mod buffers;
mod error;
mod platform;
mod scatter;
mod slice;
mod uploader;

use std::{fmt, marker::PhantomData};

use becalm_instancing::{Attribute, AttributeSet, Costs, Counters, Instance, Instances, Occupancy};
use bytemuck::Pod;
use wgpu::BufferUsages;

pub use batch::UploadBatch;
use buffers::Buffers;
pub use buffers::Uploaded;
pub use error::MirrorError;
pub use slice::SliceMirror;
pub use uploader::Uploader;

/// One GPU buffer for each column of an [`Instances`], kept equal to it by uploading only what
/// changed.
///
/// Slot `i` of an attribute is at `i * size_of::<T>()` in its buffer, with no padding: a shader
/// reads a three-float attribute as a vertex attribute or as `array<f32>`, not `array<vec3f>`.
/// Only the first [`slot_count`](Self::slot_count) slots hold anything.
///
/// ```
/// use becalm_renderer::instancing::{Instance, Instances};
/// use becalm_renderer::{Mirror, MirrorError, wgpu};
///
/// fn draw(
///     instances: &mut Instances,
///     mirror: &mut Mirror, // Mirror::new(&device, &queue, wgpu::BufferUsages::VERTEX)?
///     pass: &mut wgpu::RenderPass,
/// ) -> Result<(), MirrorError> {
///     mirror.upload(instances)?;
///     pass.set_vertex_buffer(0, mirror.buffer(Instance::MATRIX).slice(..));
///     pass.draw(0..36, 0..mirror.slot_count());
///     Ok(())
/// }
/// ```
pub struct Mirror<S = Instance> {
    /// For the attributes, and then for the generations if they are mirrored.
    buffers: Buffers,
    /// The revision of the instances that the buffers hold.
    holds: Option<u64>,
    occupancy: Occupancy,
    set: PhantomData<fn(S)>,
}

impl<S: AttributeSet> Mirror<S> {
    /// A mirror whose buffers have the given usages, and those that uploads need.
    ///
    /// # Errors
    /// If `usages` has any but `VERTEX`, `STORAGE`, `UNIFORM`, `COPY_SRC` and `COPY_DST`, or
    /// `STORAGE` on a device without storage buffers; or if not even one slot fits the device.
    pub fn new(
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        usages: BufferUsages,
    ) -> Result<Self, MirrorError> {
        let buffers = Buffers::new(device, queue, usages, S::ATTRIBUTES)?;
        Ok(Self { buffers, holds: None, occupancy: Occupancy::default(), set: PhantomData })
    }

    /// Makes a new mirror also keep the buffer of [`generations`](Self::generations), for picking.
    /// Its uploads call [`Instances::track_generations`].
    #[must_use]
    pub fn with_generations(mut self) -> Self {
        self.buffers.start_over(&[S::ATTRIBUTES, &[S::GENERATION_COLUMN]].concat());
        // The next upload must send everything.
        self.holds = None;
        self
    }

    /// Sends what changed, so that every later submission sees it. With no change it issues
    /// nothing and allocates nothing, except once to give back the room of a count that has stopped swinging.
    ///
    /// Call it before recording the draws of a frame. It submits its own scatters and copies, so
    /// abandoning that frame loses nothing. An [`UploadBatch`] lets several mirrors share that submission.
    /// A mirror that is new, has missed an upload, or last followed other instances sends everything.
    ///
    /// The buffers follow [`Instances::capacity`], as far as the device allows. When that rises or falls,
    /// the GPU copies them into new ones, and still only the changes are sent. To keep that work out of
    /// later frames, call [`Instances::reserve`] and upload once while loading. The first upload also
    /// compiles the pipelines for scatters.
    ///
    /// # Errors
    /// If there are more slots than [`max_slots`](Self::max_slots). Nothing changes then.
    pub fn upload(&mut self, instances: &mut Instances<S>) -> Result<Uploaded, MirrorError> {
        let uploaded = self.record(instances)?;
        self.buffers.uploader.submit();
        Ok(uploaded)
    }

    /// The slots that the buffers hold, living and vacant. Draw this many, in frames and in picks.
    /// [`Instances::slot_count`] is ahead of it from an insertion until the next upload.
    pub fn slot_count(&self) -> u32 {
        self.buffers.slot_count()
    }

    /// Stands for the instances that the buffers hold. Keep it with a frame, and
    /// [`Instances::held_since`] later says which of them still live in their slots.
    pub fn occupancy(&self) -> Occupancy {
        self.occupancy
    }

    /// The buffer of an attribute, until an upload reports that the buffers were replaced.
    pub fn buffer<T: Pod>(&self, attribute: Attribute<S, T>) -> &wgpu::Buffer {
        &self.buffers.all()[attribute.info().index()]
    }

    /// The generation of each slot as a `u32`, if the mirror was made
    /// [`with_generations`](Self::with_generations). It is replaced when the other buffers are.
    ///
    /// Let the id shader report the slot as its index and this as its tag. A hit then names
    /// `Handle::from_parts(index, tag)`, which [`Instances::contains`] refuses once that instance
    /// is gone, even if another has taken its slot.
    pub fn generations(&self) -> Option<&wgpu::Buffer> {
        self.buffers.all().get(S::GENERATION_COLUMN.index())
    }

    /// The most slots that fit the device's limits.
    pub fn max_slots(&self) -> u32 {
        self.buffers.max_slots()
    }

    /// A number that changes whenever an upload changes a buffer, or the occupant of a slot.
    pub fn revision(&self) -> u64 {
        self.buffers.revision()
    }

    /// The sum of all uploads.
    pub fn counters(&self) -> Counters {
        self.buffers.total()
    }

    /// Replaces the cost model. It starts as `Costs::default()`, or on a software adapter as one that
    /// was fitted to lavapipe. A device that cannot scatter ignores `Costs::scatter`.
    pub fn set_costs(&mut self, costs: Costs) {
        self.buffers.uploader.set_costs(costs);
    }

    /// Frees the buffers now. In a browser, dropping a mirror frees them only when the garbage
    /// collector runs. Submit all work that uses them first.
    ///
    /// A mirror never destroys a buffer by itself, since the host may still hold it. To free those
    /// that an upload replaces, clone them before it and destroy the clones afterwards.
    pub fn destroy(self) {
        self.buffers.destroy();
    }

    /// An upload, except for its submission.
    fn record(&mut self, instances: &mut Instances<S>) -> Result<Uploaded, MirrorError> {
        let extent = instances.extent_after_upload();
        self.buffers.check(extent.slot_count)?;
        let buffers_replaced = self.buffers.resize(extent);
        if self.generations().is_some() {
            instances.track_generations();
        }
        // The marks tell only what changed since the instances' last upload. Buffers that hold anything
        // else need everything.
        if self.holds != Some(instances.revision()) {
            instances.invalidate();
        }

        // The old buffers have been copied, so a new capacity is no reason to send everything.
        let plans = instances.plan_keeping_contents(&self.buffers.costs());
        let counters = self.buffers.send(plans.iter());
        plans.finish();

        self.holds = Some(instances.revision());
        // A slot can change hands with no change of its bytes. The newcomer is still no hit until a frame
        // has shown it, so the picker must ask for one.
        if self.occupancy != instances.occupancy() {
            self.occupancy = instances.occupancy();
            self.buffers.revise();
        }
        Ok(Uploaded { counters, buffers_replaced })
    }
}

impl<S> fmt::Debug for Mirror<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let slot_count = self.buffers.slot_count();
        f.debug_struct("Mirror").field("slot_count", &slot_count).finish_non_exhaustive()
    }
}
