//! GPU copies of tracked columns.

mod error;
mod scatter;
mod stream;

use std::{fmt, marker::PhantomData};

use becalm_instancing::{
    Attribute, AttributeInfo, AttributeSet, ColumnPlan, Costs, Counters, Instance, Instances, Plan,
};
use bytemuck::Pod;
use wgpu::BufferUsages;

pub use error::MirrorError;
use scatter::Scatterer;
use stream::Stream;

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
    device: wgpu::Device,
    queue: wgpu::Queue,
    usages: BufferUsages,
    costs: Costs,
    buffers: Vec<wgpu::Buffer>,
    capacity: u32,
    max_slots: u32,
    /// `None` on a device without compute shaders.
    scatterer: Option<Scatterer>,
    stream: Stream,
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
    /// Every buffer was replaced by a larger one, so bind groups and render bundles that hold
    /// one must be made again.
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
        let mut supported = BufferUsages::VERTEX
            | BufferUsages::UNIFORM
            | BufferUsages::COPY_SRC
            | BufferUsages::COPY_DST;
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
        let max_slots = slots_within(S::ATTRIBUTES, max_bytes);
        if max_slots == 0 {
            return Err(MirrorError::TooManySlots { slots: 1, max_slots });
        }

        let scatterer = Scatterer::new(&limits, S::ATTRIBUTES.len());
        let mut usages = usages | BufferUsages::COPY_DST;
        if scatterer.is_some() {
            usages |= BufferUsages::STORAGE;
        }
        let mut mirror = Self {
            device: device.clone(),
            queue: queue.clone(),
            usages,
            costs: costs_for(device),
            buffers: Vec::new(),
            capacity: 0,
            max_slots,
            scatterer,
            stream: Stream::new(device),
            holds: None,
            revision: 0,
            total: Counters::default(),
            set: PhantomData,
        };
        mirror.allocate(FIRST_CAPACITY);
        Ok(mirror)
    }

    /// Sends what changed, so that every later submission sees it. With no change it issues
    /// nothing and allocates nothing.
    ///
    /// Call it before recording the draws of a frame. It submits its own scatters and copies, so
    /// abandoning that frame loses nothing. A mirror that is new, has missed an upload, or
    /// last followed other instances sends everything.
    ///
    /// # Errors
    /// If there are more slots than [`max_slots`](Self::max_slots). Nothing changes then.
    pub fn upload(&mut self, instances: &mut Instances<S>) -> Result<Uploaded, MirrorError> {
        let slots = instances.slot_count();
        if slots > self.max_slots {
            return Err(MirrorError::TooManySlots { slots, max_slots: self.max_slots });
        }
        let buffers_replaced = slots > self.capacity;
        if buffers_replaced {
            self.allocate(instances.capacity());
        }
        if self.holds != Some(instances.revision()) {
            instances.invalidate();
        }

        let mut costs = self.costs;
        if !self.scatterer.as_ref().is_some_and(|s| s.reaches(&self.buffers)) {
            costs.scatter = None;
        }
        let plans = instances.plan(&costs);
        let mut counters = Counters::default();
        for column in plans.iter() {
            self.send(column, slots, &mut counters);
        }
        // In this order, since a scatter may read what was streamed.
        self.stream.submit(&self.device, &self.queue);
        if let Some(scatterer) = &mut self.scatterer {
            counters.upload_calls += scatterer.submit(&self.device, &self.queue);
        }
        plans.finish();

        self.holds = Some(instances.revision());
        if counters.attribute_uploads_made > 0 {
            self.revision = crate::parts::serial::next();
        }
        self.total += counters;
        Ok(Uploaded { counters, buffers_replaced })
    }

    /// The buffer of an attribute, until an upload reports that the buffers were replaced.
    pub fn buffer<T: Pod>(&self, attribute: Attribute<S, T>) -> &wgpu::Buffer {
        &self.buffers[attribute.info().index()]
    }

    /// The most slots that fit the device's limits.
    pub fn max_slots(&self) -> u32 {
        self.max_slots
    }

    /// A number that changes whenever an upload changes a buffer.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// The sum of all uploads.
    pub fn counters(&self) -> Counters {
        self.total
    }

    /// Replaces the cost model, which starts as the default one, or one fitted to lavapipe on a
    /// software adapter. A device that cannot scatter never does, whatever it says.
    pub fn set_costs(&mut self, costs: Costs) {
        self.costs = costs;
    }

    fn allocate(&mut self, capacity: u32) {
        self.capacity = capacity.min(self.max_slots);
        let create = |attribute: &AttributeInfo| {
            self.device.create_buffer(&wgpu::BufferDescriptor {
                label: Some(&format!("becalm mirror of {}", attribute.name())),
                size: attribute.buffer_size(self.capacity),
                usage: self.usages,
                mapped_at_creation: false,
            })
        };
        self.buffers = S::ATTRIBUTES.iter().map(create).collect();
        self.holds = None;
        if let Some(scatterer) = &mut self.scatterer {
            scatterer.forget_buffers();
        }
    }

    fn send(&mut self, column: ColumnPlan<'_>, slots: u32, counters: &mut Counters) {
        let ColumnPlan { attribute, bytes, plan, .. } = column;
        let buffer = &self.buffers[attribute.index()];
        let mut write = |buffer: &wgpu::Buffer, offset: usize, bytes: &[u8]| {
            counters.upload_calls +=
                self.stream.write(&self.device, &self.queue, buffer, offset, bytes);
            counters.bytes_uploaded += bytes.len() as u64;
            bytes.len()
        };
        let value_bytes = match (plan, &mut self.scatterer) {
            (Plan::Nothing, _) => {
                counters.attribute_uploads_skipped += 1;
                return;
            }
            (Plan::Ranges(ranges), _) => {
                ranges.map(|range| write(buffer, range.start, &bytes[range])).sum()
            }
            (Plan::Scatter(blocks), Some(scatterer)) if scatterer.fits(&blocks) => {
                let value_bytes = blocks.len() * blocks.block_size();
                let (staging, packet) =
                    scatterer.pack(&self.device, attribute, buffer, bytes, blocks);
                write(staging, 0, packet);
                value_bytes
            }
            (Plan::Whole | Plan::Scatter(_), _) => write(buffer, 0, bytes),
        };
        counters.attribute_uploads_made += 1;
        counters.elements_written += (value_bytes / attribute.size()).min(slots as usize) as u64;
    }
}

/// A software adapter runs the scatter shader on the CPU, at several times a GPU's cost.
fn costs_for(device: &wgpu::Device) -> Costs {
    let mut costs = Costs::default();
    if device.adapter_info().device_type == wgpu::DeviceType::Cpu {
        (costs.write, costs.scatter, costs.scatter_byte) = (20 << 10, Some(704 << 10), 12);
    }
    costs
}

/// The most slots for which no attribute's buffer is larger than `bytes`.
fn slots_within(attributes: &[AttributeInfo], bytes: u64) -> u32 {
    let slots = attributes.iter().map(|attribute| {
        let block = attribute.buffer_size(1);
        bytes / block * block / attribute.size() as u64
    });
    slots.fold(u32::MAX.into(), u64::min) as u32
}

impl<S> fmt::Debug for Mirror<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Mirror")
            .field("usages", &self.usages)
            .field("capacity", &self.capacity)
            .field("revision", &self.revision)
            .finish_non_exhaustive()
    }
}
