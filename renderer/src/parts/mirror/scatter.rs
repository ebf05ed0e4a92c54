//! Scatters: the changed blocks of an array are sent in one write, as a *packet*, and a compute pass copies
//! each to its place.
//!
//! A packet holds the blocks, then the index of each, and as its last word their number. The shader
//! copies in *units* of 16 bytes if the block size allows, and of 4 otherwise. It reads a small packet's
//! blocks through a uniform binding, which halves the pass's time on a software adapter.

use std::collections::BTreeMap;
use std::ops::Range;

use becalm_instancing::Scatter;
use wgpu::{BindingResource, Buffer, BufferSize, BufferUsages};

use super::platform::Platform;
use crate::gpu::create::{Shader, bind_group};
use crate::gpu::{Gpu, Owned};

const WORKGROUP_SIZE: u32 = 64;
/// The bytes of a `u32`, and of a `vec4u`.
const WORD: usize = 4;
const WIDE_UNIT: usize = 16;
/// The most that is read as a uniform, whatever the device allows.
const MAX_UNIFORM: u64 = 64 << 10;
/// The packet's values, the target, and the packet again for its indices.
const STORAGE_BINDINGS: u32 = 3;
const LABEL: &str = "becalm scatter";
const PACKET_USAGES: BufferUsages = BufferUsages::STORAGE.union(BufferUsages::UNIFORM);

#[derive(Debug, Default)]
pub(super) struct Scatterer {
    /// The largest storage binding in bytes, or 0 if the device cannot scatter.
    max_binding: u64,
    uniform_size: u64,
    max_groups: u32,
    /// A pipeline is `None` if the driver refused it.
    pipelines: BTreeMap<Kernel, Option<wgpu::ComputePipeline>>,
    /// A buffer for each scatter of a submission. They cannot share one, since all queue writes run before
    /// the submission's passes.
    packets: Vec<Owned<Buffer>>,
    /// How many of those the coming submission uses.
    used: usize,
}

/// One version of the shader.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Kernel {
    block_size: usize,
    unit_size: usize,
    /// The units that one invocation copies.
    share: usize,
    /// The size of the binding, if it reads the blocks as a uniform.
    uniform_size: Option<u64>,
}

impl Scatterer {
    pub(super) fn new(limits: &wgpu::Limits, platform: Platform) -> Self {
        let able = platform.orders_scatters()
            && limits.max_compute_workgroup_size_x >= WORKGROUP_SIZE
            && limits.max_compute_invocations_per_workgroup >= WORKGROUP_SIZE
            && limits.max_compute_workgroup_size_y.min(limits.max_compute_workgroup_size_z) > 0
            && limits.max_compute_workgroups_per_dimension > 0
            && limits.max_uniform_buffers_per_shader_stage > 0
            && limits.max_storage_buffers_per_shader_stage >= STORAGE_BINDINGS;
        if !able {
            return Self::default();
        }
        let largest = limits.max_storage_buffer_binding_size.min(limits.max_buffer_size);
        // The shader counts in `u32`, and binds whole units.
        let max_binding = largest.min(u32::MAX.into()) / WIDE_UNIT as u64 * WIDE_UNIT as u64;
        let uniform_size = limits.max_uniform_buffer_binding_size.min(max_binding).min(MAX_UNIFORM);
        let max_groups = limits.max_compute_workgroups_per_dimension;
        Self { max_binding, uniform_size, max_groups, ..Self::default() }
    }

    pub(super) fn is_able(&self) -> bool {
        self.max_binding > 0
    }

    /// The passes so far are submitted, so their packets' buffers can be written again.
    pub(super) fn submitted(&mut self) {
        self.used = 0;
    }

    /// Frees the packets' buffers. All passes that read them must have been submitted.
    pub(super) fn drop_packets(&mut self) {
        self.packets.clear();
    }

    /// Makes the pipelines for a few blocks of this size and for many, unless it has them.
    pub(super) fn compile_for(&mut self, gpu: &Gpu, block_size: usize) {
        if !self.is_able() {
            return;
        }
        let too_many_for_a_uniform = self.uniform_size as usize / block_size + 1;
        for blocks in [1, too_many_for_a_uniform] {
            let kernel = Kernel::new(blocks, block_size, self.uniform_size);
            let compile = || gpu.caught(|| kernel.pipeline(&gpu.device)).ok();
            self.pipelines.entry(kernel).or_insert_with(compile);
        }
    }

    /// Whether the shader can bind this buffer.
    pub(super) fn reaches(&self, buffer: &Buffer) -> bool {
        buffer.size() <= self.max_binding
            && buffer.size().is_multiple_of(WORD as u64)
            && buffer.usage().contains(BufferUsages::STORAGE)
    }

    /// Sends `blocks` to `target`, and gives the size of their packet. It does nothing if that is too
    /// large for the device, or the driver has refused the shader in [`compile_for`](Self::compile_for).
    /// `append` adds a byte range of the array to the packet.
    pub(super) fn scatter(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        blocks: Scatter<'_>,
        target: &Buffer,
        mut append: impl FnMut(Range<usize>, &mut Vec<u8>),
    ) -> Option<u64> {
        debug_assert!(self.reaches(target), "a plan scatters only if its costs allow that");
        let count = blocks.len();
        let size = blocks.block_size();
        let kernel = Kernel::new(count, size, self.uniform_size);
        let invocations = count * size / (kernel.unit_size * kernel.share);
        let groups = invocations.div_ceil(WORKGROUP_SIZE as usize) as u32;
        // More groups than one dimension allows are laid out in rows.
        let rows = groups.div_ceil(self.max_groups);
        // The blocks, their indices and their number, padded so that it can be bound as whole units.
        let bytes = (count * (size + WORD) + WORD).next_multiple_of(kernel.unit_size) as u64;
        if bytes > self.max_binding || rows > self.max_groups {
            return None;
        }

        let pipeline = self.pipelines.get(&kernel)?.as_ref()?;

        // Indices first: in a loop with nothing else, the cache misses of the values overlap.
        let indices = Vec::from_iter(blocks);
        let mut packet = Vec::with_capacity(bytes as usize);
        for &index in &indices {
            append(index as usize * size..(index as usize + 1) * size, &mut packet);
        }
        packet.extend_from_slice(bytemuck::cast_slice(&indices));
        packet.resize(bytes as usize - WORD, 0);
        packet.extend((count as u32).to_ne_bytes());

        if self.packets.get(self.used).is_none_or(|buffer| buffer.size() < bytes) {
            // A power of two is seldom outgrown. A uniform binding has a fixed size, which must fit too.
            let room = bytes.next_power_of_two().clamp(self.uniform_size, self.max_binding);
            self.packets.truncate(self.used);
            self.packets.push(gpu.buffer(LABEL, PACKET_USAGES, room));
        }
        let buffer = &self.packets[self.used];
        self.used += 1;
        gpu.queue.write_buffer(buffer, 0, &packet);

        // The shader finds the number of blocks at the end of its binding, so that must end with the packet.
        let first = |size| wgpu::BufferBinding { buffer, offset: 0, size: BufferSize::new(size) };
        let values = first(kernel.uniform_size.unwrap_or(bytes));
        let buffers = [values, target.as_entire_buffer_binding(), first(bytes)];
        // The bind group is not cached, since it would keep the target alive after its owner had dropped it.
        let layout = pipeline.get_bind_group_layout(0);
        let group = bind_group(&gpu.device, LABEL, &layout, buffers.map(BindingResource::Buffer));
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &group, &[]);
        pass.dispatch_workgroups(groups.div_ceil(rows), rows, 1);
        Some(bytes)
    }
}

impl Kernel {
    fn new(blocks: usize, block_size: usize, uniform_size: u64) -> Self {
        let unit_size = if block_size.is_multiple_of(WIDE_UNIT) { WIDE_UNIT } else { WORD };
        // An invocation stays within one block, so that it needs only one index.
        let divides = |share: &usize| block_size.is_multiple_of(share * unit_size);
        let share = [4, 3, 2].into_iter().find(divides).unwrap_or(1);
        // An array in a uniform must have a stride of 16 bytes.
        let is_uniform = unit_size == WIDE_UNIT && (blocks * block_size) as u64 <= uniform_size;
        Self { block_size, unit_size, share, uniform_size: is_uniform.then_some(uniform_size) }
    }

    fn pipeline(self, device: &wgpu::Device) -> wgpu::ComputePipeline {
        let Self { block_size, unit_size, share, uniform_size } = self;
        let unit = if unit_size == WIDE_UNIT { "vec4u" } else { "u32" };
        let values = match uniform_size {
            Some(size) => format!("var<uniform> values: array<Unit, {}>", size / WIDE_UNIT as u64),
            None => "var<storage> values: array<Unit>".into(),
        };
        let source = format!(
            "alias Unit = {unit};
            const BLOCK_UNITS: u32 = {block_size} / {unit_size};
            const BLOCK_WORDS: u32 = {block_size} / {WORD};
            const SHARE: u32 = {share};
            const WORKGROUP_SIZE: u32 = {WORKGROUP_SIZE};
            @group(0) @binding(0) {values};"
        ) + include_str!("scatter.wgsl");
        device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some(LABEL),
            layout: None,
            module: &Shader::new(device, LABEL, &source).module,
            entry_point: None,
            compilation_options: Default::default(),
            cache: None,
        })
    }
}

#[cfg(test)]
mod tests {
    use wgpu::{Backend, DeviceType};

    use super::*;

    #[test]
    fn gl_scatters_only_in_software_though_it_has_compute_shaders() {
        let scatters = |backend, device_type| {
            Scatterer::new(&wgpu::Limits::default(), Platform { backend, device_type }).is_able()
        };
        // GL reports most GPUs as `Other`.
        for gpu in [DeviceType::Other, DeviceType::IntegratedGpu, DeviceType::DiscreteGpu] {
            assert!(!scatters(Backend::Gl, gpu));
            assert!(scatters(Backend::Vulkan, gpu));
        }
        assert!(scatters(Backend::Gl, DeviceType::Cpu));
    }
}
