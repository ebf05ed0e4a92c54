//! Scatter plans: one write of packed blocks, and a compute pass that puts them in place.

use becalm_instancing::{AttributeInfo, Scatter};

const WORKGROUP_SIZE: u32 = 64;

#[derive(Debug)]
pub(super) struct Scatterer {
    max_binding: u64,
    max_groups: u32,
    /// One for each column, made on first use: small scenes never scatter.
    lanes: Vec<Option<Lane>>,
    packet: Vec<u8>,
}

/// What the scatters of one column reuse.
#[derive(Debug)]
struct Lane {
    pipeline: wgpu::ComputePipeline,
    staging: Option<Staging>,
    /// The workgroups that the packet in `staging` waits for.
    pending: u32,
}

#[derive(Debug)]
struct Staging {
    buffer: wgpu::Buffer,
    bind_group: wgpu::BindGroup,
}

impl Scatterer {
    /// `None` if the device cannot run the shader.
    pub(super) fn new(limits: &wgpu::Limits, columns: usize) -> Option<Self> {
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
            lanes: (0..columns).map(|_| None).collect(),
            packet: Vec::new(),
        })
    }

    /// Whether the shader can bind each of these buffers.
    pub(super) fn reaches(&self, buffers: &[wgpu::Buffer]) -> bool {
        buffers.iter().all(|buffer| buffer.size() <= self.max_binding)
    }

    pub(super) fn fits(&self, blocks: &Scatter<'_>) -> bool {
        let shape = Shape::of(blocks);
        shape.packet_bytes() <= self.max_binding
            && shape.workgroups() <= u64::from(self.max_groups).pow(2)
    }

    pub(super) fn forget_buffers(&mut self) {
        for lane in self.lanes.iter_mut().flatten() {
            lane.staging = None;
        }
    }

    /// Packs the blocks, and returns the buffer that must hold them by the next `submit`.
    pub(super) fn pack(
        &mut self,
        device: &wgpu::Device,
        attribute: AttributeInfo,
        column: &wgpu::Buffer,
        bytes: &[u8],
        blocks: Scatter<'_>,
    ) -> (&wgpu::Buffer, &[u8]) {
        let shape = Shape::of(&blocks);
        let size = shape.packet_bytes();
        let lane = self.lanes[attribute.index()].get_or_insert_with(|| Lane {
            pipeline: shape.pipeline(device),
            staging: None,
            pending: 0,
        });
        lane.pending = shape.workgroups() as u32;
        lane.staging.take_if(|staging| staging.buffer.size() < size);
        let staging = lane.staging.get_or_insert_with(|| {
            let size = size.next_power_of_two().min(self.max_binding);
            Staging::new(device, &lane.pipeline, column, size)
        });

        self.packet.resize(self.packet.len().max(size as usize), 0);
        let packet = &mut self.packet[..size as usize];
        let (header, values) = packet.split_at_mut(shape.header_bytes());
        let (words, _) = header.as_chunks_mut();
        words[0] = (shape.blocks as u32).to_ne_bytes();
        // Indices first: in a loop with nothing else, the cache misses of the values overlap.
        for (word, block) in words[1..].iter_mut().zip(blocks) {
            *word = block.to_ne_bytes();
        }
        for (value, word) in values.chunks_exact_mut(shape.block_size).zip(&words[1..]) {
            let start = u32::from_ne_bytes(*word) as usize * shape.block_size;
            value.copy_from_slice(&bytes[start..start + shape.block_size]);
        }
        (&staging.buffer, packet)
    }

    /// Runs the packed scatters in one submission, and returns how many there were.
    ///
    /// Queue writes run ahead of the next submission. Left in a host's encoder, a scatter would
    /// therefore overwrite later writes, or be dropped with that encoder.
    pub(super) fn submit(&mut self, device: &wgpu::Device, queue: &wgpu::Queue) -> u64 {
        let lanes = self.lanes.iter_mut().flatten();
        let mut lanes = lanes.filter(|lane| lane.pending > 0).peekable();
        if lanes.peek().is_none() {
            return 0;
        }
        let label = Some("becalm scatter");
        let mut encoder = device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label });
        let mut pass = encoder
            .begin_compute_pass(&wgpu::ComputePassDescriptor { label, timestamp_writes: None });
        let mut dispatches = 0;
        for lane in lanes {
            let groups = std::mem::take(&mut lane.pending);
            let rows = groups.div_ceil(self.max_groups);
            pass.set_pipeline(&lane.pipeline);
            pass.set_bind_group(0, lane.staging.as_ref().map(|staging| &staging.bind_group), &[]);
            pass.dispatch_workgroups(groups.div_ceil(rows), rows, 1);
            dispatches += 1;
        }
        drop(pass);
        queue.submit([encoder.finish()]);
        dispatches
    }
}

impl Staging {
    fn new(
        device: &wgpu::Device,
        pipeline: &wgpu::ComputePipeline,
        column: &wgpu::Buffer,
        size: u64,
    ) -> Self {
        let label = Some("becalm scatter packet");
        let buffer = device.create_buffer(&wgpu::BufferDescriptor {
            label,
            size,
            usage: wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        let bind_group = device.create_bind_group(&wgpu::BindGroupDescriptor {
            label,
            layout: &pipeline.get_bind_group_layout(0),
            entries: &[(0, &buffer), (1, column), (2, &buffer)].map(|(binding, buffer)| {
                wgpu::BindGroupEntry { binding, resource: buffer.as_entire_binding() }
            }),
        });
        Self { buffer, bind_group }
    }
}

/// The layout of a packet, and how the shader divides it. `scatter.wgsl` explains the terms.
#[derive(Clone, Copy)]
struct Shape {
    blocks: usize,
    block_size: usize,
    unit_size: usize,
    share: usize,
}

impl Shape {
    fn of(blocks: &Scatter<'_>) -> Self {
        let block_size = blocks.block_size();
        let unit_size = if block_size.is_multiple_of(16) { 16 } else { 4 };
        let divides = |share: &usize| block_size.is_multiple_of(share * unit_size);
        let share = [4, 3, 2].into_iter().find(divides).unwrap_or(1);
        Self { blocks: blocks.len(), block_size, unit_size, share }
    }

    fn header_bytes(self) -> usize {
        (4 + 4 * self.blocks).next_multiple_of(self.unit_size)
    }

    fn packet_bytes(self) -> u64 {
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
        let label = Some("becalm scatter");
        let module = device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label,
            source: wgpu::ShaderSource::Wgsl(source.into()),
        });
        device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label,
            layout: None,
            module: &module,
            entry_point: None,
            compilation_options: Default::default(),
            cache: None,
        })
    }
}
