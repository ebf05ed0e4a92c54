//! GPU buffers that are kept equal to arrays on the CPU, by uploading what has changed.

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

/// One GPU buffer for each attribute of an [`Instances`], kept equal to it by uploading only what changed.
///
/// A *slot* is an instance's position in the buffers. Slot `i` of an attribute is at `i * size_of::<T>()` in
/// its buffer, with no padding: a shader reads a three-float attribute as a vertex attribute or as
/// `array<f32>`, not `array<vec3f>`. An interleaved struct can be a single attribute, but a change to one
/// field then sends all its fields.
///
/// - **Draw [`slot_count`](Self::slot_count) instances,** in frames and in picks. The store may have more,
///   which are not uploaded yet.
/// - **Make your bind groups again when an upload reports [`buffers_replaced`](Uploaded::buffers_replaced).**
///   The buffers grow with the instances, and shrink when most are gone. If the remaining ones are scattered,
///   call [`Instances::compact`].
/// - **To pick the instances,** return the mirror's [`revision`](Self::revision) from your
///   [`Pickable`](crate::Pickable), and name the instances in its [`store`](crate::Pickable::store).
///   `examples/host_instancing.rs` does so.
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
///
/// # What is sent
///
/// Each buffer write has an overhead, so changes within 40 KiB of each other are sent as one write, together
/// with the unchanged bytes between them. For 10 changes spread over 200 matrices, that is nearly the whole
/// buffer. Many changes that lie far apart are sent as a *scatter* instead: one packed write, which a compute
/// shader copies into place. WebGL2 and GL on hardware never scatter.
///
/// [`Costs`] decides between these. Its defaults, including the 40 KiB, were measured on an NVIDIA H100;
/// today's code has run on no hardware GPU. A software adapter gets costs that were measured on lavapipe, and
/// merges within 24 KiB.
///
/// # Memory
///
/// wgpu frees staging memory only after a submit, so a mirror submits by itself once 16 MiB of its writes are
/// waiting. Layers do the same, and count instances, points, geometry, materials and textures separately.
/// Their cameras wait for your next submit. If memory runs out for a mirror's or a layer's buffers, that goes
/// to wgpu's error handler.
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

    /// Sends what changed, so that every later submission sees it. With no change it issues nothing and
    /// allocates nothing, except that it may shrink the buffers once, when the number of instances has
    /// stopped rising and falling.
    ///
    /// Call it before recording the draws of a frame. It submits its own scatters and copies, so abandoning
    /// that frame loses nothing. An [`UploadBatch`] lets several mirrors share that submission. Everything is
    /// sent if the mirror is new, was last given other instances, or the instances were uploaded to another
    /// mirror in between.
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

    /// The number of slots in the buffers, both occupied and free. Draw this many, in frames and in picks.
    /// [`Instances::slot_count`] can be higher between an insertion and the next upload.
    pub fn slot_count(&self) -> u32 {
        self.buffers.slot_count()
    }

    /// A token for which instance was in which slot at the last upload. Keep it with a frame, and
    /// [`Instances::held_since`] later says whether a slot still holds the same instance.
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

    /// Replaces the cost model; see [what is sent](Self#what-is-sent). A device that cannot scatter ignores
    /// `Costs::scatter`.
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
        // The dirty bits cover only the changes since the instances' last upload. If that did not go to these
        // buffers, they need everything.
        if self.holds != Some(instances.revision()) {
            instances.invalidate();
        }

        // The old buffers have been copied, so a new capacity is no reason to send everything.
        let plans = instances.plan_keeping_contents(&self.buffers.costs());
        let counters = self.buffers.send(plans.iter());
        plans.finish();

        self.holds = Some(instances.revision());
        // A slot can get a new instance with the same bytes. That instance cannot be picked until a frame has
        // shown it, so the revision changes, which makes the picker ask for a frame.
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
