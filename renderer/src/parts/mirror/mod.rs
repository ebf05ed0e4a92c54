//! GPU copies of tracked columns.

mod error;
mod platform;
mod scatter;
mod uploader;

use std::{fmt, marker::PhantomData};

use becalm_instancing::{Attribute, AttributeInfo, AttributeSet, Costs, Counters};
use becalm_instancing::{Instance, Instances};
use bytemuck::Pod;
use wgpu::BufferUsages;

use crate::gpu::serial;
pub use error::MirrorError;
use uploader::Array;
pub use uploader::Uploader;

/// Buffers cannot be bound empty, so a new mirror has room for a few slots.
const FIRST_CAPACITY: u32 = 16;

/// One GPU buffer for each column of an [`Instances`], kept equal to it by uploading only what
/// changed.
///
/// Slot `i` of an attribute is at `i * size_of::<T>()` in its buffer, with no padding: a shader
/// reads a three-float attribute as a vertex attribute or as `array<f32>`, not `array<vec3f>`.
/// Only the first [`Instances::slot_count`] slots hold anything.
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
///     pass.draw(0..36, 0..instances.slot_count());
///     Ok(())
/// }
/// ```
pub struct Mirror<S = Instance> {
    uploader: Uploader,
    usages: BufferUsages,
    /// The attributes, and then the generations if they are mirrored.
    columns: Vec<AttributeInfo>,
    buffers: Vec<wgpu::Buffer>,
    capacity: u32,
    /// The most that one buffer may hold.
    max_bytes: u64,
    /// The revision of the instances that the buffers hold.
    holds: Option<u64>,
    revision: u64,
    total: Counters,
    set: PhantomData<fn(S)>,
}

/// What one [`Mirror::upload`] did.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Uploaded {
    /// What was issued to wgpu.
    pub counters: Counters,
    /// Every buffer was replaced by a larger one with the same contents, so bind groups and
    /// render bundles that hold one must be made again.
    pub buffers_replaced: bool,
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
        let limits = device.limits();
        let copies = BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        let mut supported = BufferUsages::VERTEX | BufferUsages::UNIFORM | copies;
        if limits.max_storage_buffers_per_shader_stage > 0 {
            supported |= BufferUsages::STORAGE;
        }
        if !supported.contains(usages) {
            return Err(MirrorError::Usages { unsupported: usages - supported });
        }

        let mut max_bytes = limits.max_buffer_size;
        if usages.contains(BufferUsages::STORAGE) {
            max_bytes = max_bytes.min(limits.max_storage_buffer_binding_size);
        }
        let uploader = Uploader::new(device, queue);
        let mut mirror = Self {
            // A buffer that is outgrown is copied into the next.
            usages: usages | uploader.usages() | BufferUsages::COPY_SRC,
            uploader,
            columns: S::ATTRIBUTES.to_vec(),
            buffers: Vec::new(),
            capacity: 0,
            max_bytes,
            holds: None,
            revision: 0,
            total: Counters::default(),
            set: PhantomData,
        };
        if mirror.max_slots() == 0 {
            return Err(MirrorError::TooManySlots { slots: 1, max_slots: 0 });
        }
        mirror.allocate(FIRST_CAPACITY);
        Ok(mirror)
    }

    /// Makes a new mirror also keep the buffer of [`generations`](Self::generations), for picking.
    /// Its uploads call [`Instances::track_generations`].
    #[must_use]
    pub fn with_generations(mut self) -> Self {
        self.columns = [S::ATTRIBUTES, &[S::GENERATION_COLUMN]].concat();
        // The buffers start afresh, so the next upload must send everything.
        self.allocate(FIRST_CAPACITY);
        self.holds = None;
        self
    }

    /// Sends what changed, so that every later submission sees it. With no change it issues
    /// nothing and allocates nothing.
    ///
    /// Call it before recording the draws of a frame. It submits its own scatters and copies, so
    /// abandoning that frame loses nothing. A mirror that is new, has missed an upload, or
    /// last followed other instances sends everything.
    ///
    /// The buffers follow [`Instances::capacity`], as far as the device allows. When that has risen,
    /// the GPU copies them into larger ones, and still only the changes are sent. To keep that work
    /// out of later frames, call [`Instances::reserve`] and upload once while loading.
    ///
    /// # Errors
    /// If there are more slots than [`max_slots`](Self::max_slots). Nothing changes then.
    pub fn upload(&mut self, instances: &mut Instances<S>) -> Result<Uploaded, MirrorError> {
        let slots = instances.slot_count();
        let mut buffers_replaced = false;
        if instances.capacity() > self.capacity {
            let max_slots = self.max_slots();
            if slots > max_slots {
                return Err(MirrorError::TooManySlots { slots, max_slots });
            }
            // At the device's limit the buffers stay as they are, with less room than the instances have.
            if self.capacity < max_slots {
                self.grow(instances.capacity(), slots);
                buffers_replaced = true;
            }
        }
        debug_assert!(slots <= self.capacity, "every plan must fit the buffers");
        if self.generations().is_some() {
            instances.track_generations();
        }
        // The marks tell only what changed since the instances' last upload. Buffers that hold anything
        // else need everything.
        if self.holds != Some(instances.revision()) {
            instances.invalidate();
        }

        // `grow` has copied the old buffers, so a larger capacity is no reason to send everything.
        let plans = instances.plan_keeping_contents(&self.uploader.costs_for(&self.buffers));
        let mut counters = Counters::default();
        for (column, buffer) in plans.iter().zip(&self.buffers) {
            let array = Array {
                element_size: column.attribute.size(),
                len: slots,
                held: Some(column.bytes),
                append: |range, to: &mut Vec<u8>| to.extend_from_slice(&column.bytes[range]),
            };
            counters += self.uploader.send(buffer, column.plan, array);
        }
        self.uploader.submit();
        plans.finish();

        self.holds = Some(instances.revision());
        if buffers_replaced || counters.attribute_uploads_made > 0 {
            self.revision = serial::next();
        }
        self.total += counters;
        Ok(Uploaded { counters, buffers_replaced })
    }

    /// The buffer of an attribute, until an upload reports that the buffers were replaced.
    pub fn buffer<T: Pod>(&self, attribute: Attribute<S, T>) -> &wgpu::Buffer {
        &self.buffers[attribute.info().index()]
    }

    /// The generation of each slot as a `u32`, if the mirror was made
    /// [`with_generations`](Self::with_generations). It is replaced when the other buffers are.
    ///
    /// Let the id shader report the slot as its index and this as its tag. A hit then names
    /// `Handle::from_parts(index, tag)`, which [`Instances::contains`] refuses once that instance
    /// is gone, even if another has taken its slot.
    pub fn generations(&self) -> Option<&wgpu::Buffer> {
        self.buffers.get(S::GENERATION_COLUMN.index())
    }

    /// The most slots that fit the device's limits.
    pub fn max_slots(&self) -> u32 {
        let slots = self.columns.iter().map(|attribute| {
            // A buffer holds whole blocks, and a block of small elements has several.
            let block = attribute.buffer_size(1);
            self.max_bytes / block * block / attribute.size() as u64
        });
        slots.fold(u32::MAX.into(), u64::min) as u32
    }

    /// A number that changes whenever an upload changes a buffer.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// The sum of all uploads.
    pub fn counters(&self) -> Counters {
        self.total
    }

    /// Replaces the cost model. It starts as `Costs::default()`, or on a software adapter as one that
    /// was fitted to lavapipe. A device that cannot scatter ignores `Costs::scatter`.
    pub fn set_costs(&mut self, costs: Costs) {
        self.uploader.set_costs(costs);
    }

    /// Frees the buffers now. In a browser, dropping a mirror frees them only when the garbage
    /// collector runs. Submit all work that uses them first.
    ///
    /// A mirror never destroys a buffer by itself, since the host may still hold it. To free those
    /// that an upload replaces, clone them before it and destroy the clones afterwards. Together
    /// they are smaller than the buffers in use.
    pub fn destroy(self) {
        self.buffers.iter().for_each(wgpu::Buffer::destroy);
        self.uploader.destroy();
    }

    /// Moves the contents to larger buffers, whose first `slots` the coming upload will complete.
    fn grow(&mut self, capacity: u32, slots: u32) {
        let outgrown = std::mem::take(&mut self.buffers);
        self.allocate(capacity);
        let gpu = &self.uploader.gpu;
        let mut encoder = gpu.encoder("becalm mirror growth");
        for ((column, old), new) in self.columns.iter().zip(&outgrown).zip(&self.buffers) {
            let used = column.buffer_size(slots);
            encoder.copy_buffer_to_buffer(old, 0, new, 0, used.min(old.size()));
            // wgpu would otherwise zero the spare room in the first frame that binds it, and some
            // drivers find its memory only then.
            encoder.clear_buffer(new, used, None);
        }
        // Queue writes run ahead of the submission that follows them, so the copies go first, alone.
        gpu.queue.submit([encoder.finish()]);
    }

    /// Makes empty buffers, for as much of `capacity` as the device allows.
    fn allocate(&mut self, capacity: u32) {
        self.capacity = capacity.min(self.max_slots());
        let create = |attribute: &AttributeInfo| {
            self.uploader.gpu.device.create_buffer(&wgpu::BufferDescriptor {
                label: Some(&format!("becalm mirror of {}", attribute.name())),
                size: attribute.buffer_size(self.capacity),
                usage: self.usages,
                mapped_at_creation: false,
            })
        };
        self.buffers = self.columns.iter().map(create).collect();
    }
}

impl<S> fmt::Debug for Mirror<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Mirror").field("capacity", &self.capacity).finish_non_exhaustive()
    }
}
