//! Scatter plans: one write of packed blocks, and a compute pass that puts them in place.

use std::collections::BTreeMap;

use becalm_instancing::Scatter;
use wgpu::BufferUsages;

use crate::parts::create::{Shader, bind_group};
use crate::parts::gpu::{Gpu, Owned};

const WORKGROUP_SIZE: u32 = 64;
const LABEL: &str = "becalm scatter";

#[derive(Debug)]
pub(super) struct Scatterer {
    max_binding: u64,
    max_groups: u32,
    /// By block size, made on first use: small scenes never scatter.
    pipelines: BTreeMap<usize, wgpu::ComputePipeline>,
    /// One for each scatter of a submission, since queue writes all run ahead of its passes.
    packet_buffers: Vec<Owned<wgpu::Buffer>>,
    /// How many of those the coming submission uses.
    pub(super) used: usize,
}

impl Scatterer {
    /// `None` if the device cannot run the shader.
    pub(super) fn new(limits: &wgpu::Limits) -> Option<Self> {
        let able = limits.max_compute_workgroup_size_x >= WORKGROUP_SIZE
            && limits.max_compute_invocations_per_workgroup >= WORKGROUP_SIZE
            && limits.max_compute_workgroup_size_y.min(limits.max_compute_workgroup_size_z) > 0
            && limits.max_compute_workgroups_per_dimension > 0
            && limits.max_storage_buffers_per_shader_stage >= 3;
        // The shader counts in `u32`, and binds whole units.
        let max_binding = limits.max_storage_buffer_binding_size.min(limits.max_buffer_size);
        able.then(|| Self {
            max_binding: max_binding.min(u32::MAX.into()) / 16 * 16,
            max_groups: limits.max_compute_workgroups_per_dimension,
            pipelines: BTreeMap::new(),
            packet_buffers: Vec::new(),
            used: 0,
        })
    }

    /// Whether the shader can bind this buffer.
    pub(super) fn reaches(&self, buffer: &wgpu::Buffer) -> bool {
        buffer.size() <= self.max_binding
            && buffer.size().is_multiple_of(4)
            && buffer.usage().contains(BufferUsages::STORAGE)
    }

    pub(super) fn fits(&self, layout: PacketLayout) -> bool {
        layout.bytes() <= self.max_binding
            && layout.workgroups() <= u64::from(self.max_groups).pow(2)
    }

    /// A buffer for a packet, which no other scatter of this submission uses.
    pub(super) fn packet_buffer(&mut self, gpu: &Gpu, size: u64) -> wgpu::Buffer {
        if self.packet_buffers.get(self.used).is_none_or(|buffer| buffer.size() < size) {
            let size = size.next_power_of_two().min(self.max_binding);
            self.packet_buffers.truncate(self.used);
            self.packet_buffers.push(gpu.buffer(LABEL, BufferUsages::STORAGE, size));
        }
        self.used += 1;
        self.packet_buffers[self.used - 1].clone()
    }

    /// Records the pass that copies the blocks of `packet` to their places in `target`.
    pub(super) fn record(
        &mut self,
        device: &wgpu::Device,
        encoder: &mut wgpu::CommandEncoder,
        layout: PacketLayout,
        [packet, target]: [&wgpu::Buffer; 2],
    ) {
        let pipeline =
            self.pipelines.entry(layout.block_size).or_insert_with(|| layout.pipeline(device));
        // A kept bind group would keep the target alive after its owner had dropped it.
        let buffers = [packet, target, packet].map(wgpu::Buffer::as_entire_binding);
        let group = bind_group(device, LABEL, &pipeline.get_bind_group_layout(0), buffers);
        let groups = layout.workgroups() as u32;
        let rows = groups.div_ceil(self.max_groups);
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &group, &[]);
        pass.dispatch_workgroups(groups.div_ceil(rows), rows, 1);
    }
}

/// The layout of a packet, and how the shader divides it. `scatter.wgsl` explains the terms.
#[derive(Clone, Copy)]
pub(super) struct PacketLayout {
    blocks: usize,
    block_size: usize,
    unit_size: usize,
    share: usize,
}

impl PacketLayout {
    pub(super) fn of(blocks: &Scatter<'_>) -> Self {
        let block_size = blocks.block_size();
        let unit_size = if block_size.is_multiple_of(16) { 16 } else { 4 };
        let divides = |share: &usize| block_size.is_multiple_of(share * unit_size);
        let share = [4, 3, 2].into_iter().find(divides).unwrap_or(1);
        Self { blocks: blocks.len(), block_size, unit_size, share }
    }

    fn header_bytes(self) -> usize {
        (4 + 4 * self.blocks).next_multiple_of(self.unit_size)
    }

    /// Makes the packet, with `copy` supplying the block at each byte offset.
    pub(super) fn pack(
        self,
        packet: &mut Vec<u8>,
        blocks: Scatter<'_>,
        mut copy: impl FnMut(usize, &mut [u8]),
    ) {
        packet.resize(self.bytes() as usize, 0);
        let (header, values) = packet.split_at_mut(self.header_bytes());
        let (words, _) = header.as_chunks_mut();
        words[0] = (self.blocks as u32).to_ne_bytes();
        // Indices first: in a loop with nothing else, the cache misses of the values overlap.
        for (word, block) in words[1..].iter_mut().zip(blocks) {
            *word = block.to_ne_bytes();
        }
        for (value, word) in values.chunks_exact_mut(self.block_size).zip(&words[1..]) {
            copy(u32::from_ne_bytes(*word) as usize * self.block_size, value);
        }
    }

    pub(super) fn bytes(self) -> u64 {
        self.header_bytes() as u64 + (self.blocks * self.block_size) as u64
    }

    fn workgroups(self) -> u64 {
        let invocations = self.blocks * self.block_size / (self.unit_size * self.share);
        (invocations as u64).div_ceil(WORKGROUP_SIZE.into())
    }

    /// It suits any number of blocks.
    fn pipeline(self, device: &wgpu::Device) -> wgpu::ComputePipeline {
        let source = format!(
            "alias Unit = {};
            const UNIT_WORDS: u32 = {};
            const BLOCK_UNITS: u32 = {};
            const SHARE: u32 = {};
            const WORKGROUP_SIZE: u32 = {WORKGROUP_SIZE};
            {}",
            if self.unit_size == 16 { "vec4u" } else { "u32" },
            self.unit_size / 4,
            self.block_size / self.unit_size,
            self.share,
            include_str!("scatter.wgsl"),
        );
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
