//! A mirror's buffers, one for each attribute: resizing them, and carrying out upload plans on them.

use becalm_instancing::{AttributeInfo, ColumnPlan, Costs, Counters, Extent};
use wgpu::{Buffer, BufferUsages};

use super::error::MirrorError;
use super::uploader::{Array, Uploader};
use crate::gpu::serial;

/// Buffers cannot be bound empty, so they have room for a few slots at least.
const LEAST_CAPACITY: u32 = 16;

/// What one upload of a mirror did.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Uploaded {
    /// The writes and bytes that were issued to wgpu.
    pub counters: Counters,
    /// Every buffer was replaced by a larger or a smaller one with the same contents, so bind groups
    /// and render bundles that hold one must be made again.
    pub buffers_replaced: bool,
}

#[derive(Debug)]
pub(super) struct Buffers {
    pub(super) uploader: Uploader,
    usages: BufferUsages,
    columns: Vec<AttributeInfo>,
    buffers: Vec<Buffer>,
    capacity: u32,
    /// How many slots have been uploaded.
    slot_count: u32,
    /// The most that one buffer may hold.
    max_bytes: u64,
    revision: u64,
    total: Counters,
}

impl Buffers {
    pub(super) fn new(
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        usages: BufferUsages,
        columns: &[AttributeInfo],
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
        let mut buffers = Self {
            // A buffer that is replaced is copied into the next.
            usages: usages | uploader.usages() | BufferUsages::COPY_SRC,
            uploader,
            columns: columns.to_vec(),
            buffers: Vec::new(),
            capacity: 0,
            slot_count: 0,
            max_bytes,
            revision: 0,
            total: Counters::default(),
        };
        buffers.check(1)?;
        buffers.start_over(columns);
        Ok(buffers)
    }

    /// Makes empty buffers for these columns.
    pub(super) fn start_over(&mut self, columns: &[AttributeInfo]) {
        self.columns = columns.to_vec();
        self.slot_count = 0;
        self.allocate(LEAST_CAPACITY.min(self.max_slots()));
    }

    pub(super) fn all(&self) -> &[Buffer] {
        &self.buffers
    }

    pub(super) fn slot_count(&self) -> u32 {
        self.slot_count
    }

    pub(super) fn revision(&self) -> u64 {
        self.revision
    }

    pub(super) fn total(&self) -> Counters {
        self.total
    }

    pub(super) fn max_slots(&self) -> u32 {
        let slots = self.columns.iter().map(|attribute| {
            // A buffer's size is a multiple of the block that a scatter copies, which holds several small
            // elements.
            let block = attribute.buffer_size(1);
            self.max_bytes / block * block / attribute.size() as u64
        });
        slots.fold(u32::MAX.into(), u64::min) as u32
    }

    pub(super) fn check(&self, slots: u32) -> Result<(), MirrorError> {
        if slots <= self.capacity || slots <= self.max_slots() {
            return Ok(());
        }
        Err(MirrorError::TooManySlots { slots, max_slots: self.max_slots() })
    }

    /// Starts an upload of an extent that has passed [`check`](Self::check), and says whether that
    /// replaced the buffers.
    pub(super) fn resize(&mut self, extent: Extent) -> bool {
        let mut capacity = extent.capacity.max(LEAST_CAPACITY);
        if capacity > self.capacity {
            // At the device's limit the buffers have less room than is asked for.
            capacity = capacity.min(self.max_slots());
        }
        debug_assert!(extent.slot_count <= capacity, "every plan must fit the buffers");
        let is_replaced = capacity != self.capacity;
        if capacity < self.capacity {
            self.uploader.trim();
        }
        if is_replaced {
            self.relocate(capacity, extent.slot_count);
        }
        if is_replaced || self.slot_count != extent.slot_count {
            self.slot_count = extent.slot_count;
            self.revise();
        }
        is_replaced
    }

    /// The costs by which to plan.
    pub(super) fn costs(&self) -> Costs {
        self.uploader.costs_for(&self.buffers)
    }

    /// Carries out a plan for each buffer. The caller submits the uploader afterwards.
    pub(super) fn send<'a>(&mut self, plans: impl IntoIterator<Item = ColumnPlan<'a>>) -> Counters {
        let mut counters = Counters::default();
        for (column, buffer) in plans.into_iter().zip(&self.buffers) {
            let array = Array {
                element_size: column.attribute.size(),
                len: self.slot_count,
                held: Some(column.bytes),
                append: |range, to: &mut Vec<u8>| to.extend_from_slice(&column.bytes[range]),
            };
            self.uploader.expect_blocks_of(column.attribute.buffer_size(1) as usize);
            counters += self.uploader.send(buffer, column.plan, array);
        }
        if counters.attribute_uploads_made > 0 {
            self.revise();
        }
        self.total += counters;
        counters
    }

    pub(super) fn revise(&mut self) {
        self.revision = serial::next();
    }

    pub(super) fn destroy(self) {
        self.buffers.iter().for_each(Buffer::destroy);
        self.uploader.destroy();
    }

    /// Moves the contents to new buffers, whose first `slots` the coming upload will complete.
    fn relocate(&mut self, capacity: u32, slots: u32) {
        let replaced = std::mem::take(&mut self.buffers);
        self.allocate(capacity);
        let gpu = &self.uploader.gpu;
        let mut encoder = gpu.encoder("becalm mirror resizing");
        for ((column, old), new) in self.columns.iter().zip(&replaced).zip(&self.buffers) {
            let used = column.buffer_size(slots);
            encoder.copy_buffer_to_buffer(old, 0, new, 0, used.min(old.size()));
            // wgpu would otherwise zero the spare room in the first frame that binds it, and some
            // drivers find its memory only then.
            encoder.clear_buffer(new, used, None);
        }
        // Queue writes run ahead of the submission that follows them, so the copies go first, alone.
        gpu.queue.submit([encoder.finish()]);
    }

    fn allocate(&mut self, capacity: u32) {
        self.capacity = capacity;
        let create = |attribute: &AttributeInfo| {
            self.uploader.gpu.device.create_buffer(&wgpu::BufferDescriptor {
                label: Some(&format!("becalm mirror of {}", attribute.name())),
                size: attribute.buffer_size(capacity),
                usage: self.usages,
                mapped_at_creation: false,
            })
        };
        self.buffers = self.columns.iter().map(create).collect();
    }
}
