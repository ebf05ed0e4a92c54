//! Scatter plans: one write of packed blocks, and a compute pass that puts them in place.

use becalm_instancing::{AttributeInfo, Scatter};

const WORKGROUP_SIZE: u32 = 64;
const HEADER_BYTES: usize = 8;

#[derive(Debug)]
pub(super) struct Scatterer {
    max_binding: u64,
    max_groups: u32,
    /// Compiled on first use, since small scenes never scatter.
    pipeline: Option<wgpu::ComputePipeline>,
    lanes: Vec<Option<Lane>>,
    packet: Vec<u8>,
}

/// What the scatters of one column reuse.
#[derive(Debug)]
struct Lane {
    staging: wgpu::Buffer,
    bind_group: wgpu::BindGroup,
    /// The workgroups that the packet in `staging` waits for.
    pending: u32,
}

impl Scatterer {
    /// `None` if the device cannot run the shader.
    pub(super) fn new(limits: &wgpu::Limits, columns: usize) -> Option<Self> {
        let able = limits.max_compute_workgroup_size_x >= WORKGROUP_SIZE
            && limits.max_compute_invocations_per_workgroup >= WORKGROUP_SIZE
            && limits.max_compute_workgroups_per_dimension > 0
            && limits.max_storage_buffers_per_shader_stage >= 2;
        able.then(|| Self {
            // The shader counts in `u32`.
            max_binding: limits
                .max_storage_buffer_binding_size
                .min(limits.max_buffer_size)
                .min(u32::MAX.into())
                / 4
                * 4,
            max_groups: limits.max_compute_workgroups_per_dimension,
            pipeline: None,
            lanes: (0..columns).map(|_| None).collect(),
            packet: Vec::new(),
        })
    }

    /// Whether the shader can bind each of these buffers.
    pub(super) fn reaches(&self, buffers: &[wgpu::Buffer]) -> bool {
        buffers
            .iter()
            .all(|buffer| buffer.size() <= self.max_binding)
    }

    pub(super) fn fits(&self, blocks: &Scatter<'_>) -> bool {
        packet_bytes(blocks) <= self.max_binding
            && workgroups(blocks) <= u64::from(self.max_groups).pow(2)
    }

    pub(super) fn forget_buffers(&mut self) {
        self.lanes.fill_with(|| None);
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
        let size = packet_bytes(&blocks);
        let pipeline = self.pipeline.get_or_insert_with(|| pipeline(device));
        let lane = &mut self.lanes[attribute.index()];
        lane.take_if(|lane| lane.staging.size() < size);
        let lane = lane.get_or_insert_with(|| {
            let size = size.next_power_of_two().min(self.max_binding);
            Lane::new(device, pipeline, column, size)
        });
        lane.pending = workgroups(&blocks) as u32;

        let (count, block_size) = (blocks.len(), blocks.block_size());
        self.packet.resize(self.packet.len().max(size as usize), 0);
        let packet = &mut self.packet[..size as usize];
        let (header, data) = packet.split_at_mut(HEADER_BYTES);
        let (indices, values) = data.split_at_mut(count * 4);
        header.copy_from_slice(bytemuck::bytes_of(&[count as u32, block_size as u32 / 4]));
        let places = indices
            .chunks_exact_mut(4)
            .zip(values.chunks_exact_mut(block_size));
        for (block, (index, value)) in blocks.zip(places) {
            index.copy_from_slice(&block.to_ne_bytes());
            value.copy_from_slice(&bytes[block as usize * block_size..][..block_size]);
        }
        (&lane.staging, packet)
    }

    /// Runs the packed scatters in one submission, and returns how many there were.
    ///
    /// Queue writes run ahead of the next submission. Left in a host's encoder, a scatter would
    /// therefore overwrite later writes, or be dropped with that encoder.
    pub(super) fn submit(&mut self, device: &wgpu::Device, queue: &wgpu::Queue) -> u64 {
        let mut lanes = self
            .lanes
            .iter_mut()
            .flatten()
            .filter(|lane| lane.pending > 0)
            .peekable();
        let (Some(pipeline), Some(_)) = (&self.pipeline, lanes.peek()) else {
            return 0;
        };
        let label = Some("becalm scatter");
        let mut encoder = device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label });
        let mut pass = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor {
            label,
            timestamp_writes: None,
        });
        pass.set_pipeline(pipeline);
        let mut dispatches = 0;
        for lane in lanes {
            let groups = std::mem::take(&mut lane.pending);
            let rows = groups.div_ceil(self.max_groups);
            pass.set_bind_group(0, &lane.bind_group, &[]);
            pass.dispatch_workgroups(groups.div_ceil(rows), rows, 1);
            dispatches += 1;
        }
        drop(pass);
        queue.submit([encoder.finish()]);
        dispatches
    }
}

impl Lane {
    fn new(
        device: &wgpu::Device,
        pipeline: &wgpu::ComputePipeline,
        column: &wgpu::Buffer,
        size: u64,
    ) -> Self {
        let label = Some("becalm scatter packet");
        let staging = device.create_buffer(&wgpu::BufferDescriptor {
            label,
            size,
            usage: wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        let bind_group = device.create_bind_group(&wgpu::BindGroupDescriptor {
            label,
            layout: &pipeline.get_bind_group_layout(0),
            entries: &[(0, &staging), (1, column)].map(|(binding, buffer)| wgpu::BindGroupEntry {
                binding,
                resource: buffer.as_entire_binding(),
            }),
        });
        Self {
            staging,
            bind_group,
            pending: 0,
        }
    }
}

fn packet_bytes(blocks: &Scatter<'_>) -> u64 {
    HEADER_BYTES as u64 + blocks.len() as u64 * (blocks.block_size() as u64 + 4)
}

fn workgroups(blocks: &Scatter<'_>) -> u64 {
    (blocks.len() as u64 * blocks.block_size() as u64 / 4).div_ceil(WORKGROUP_SIZE.into())
}

fn pipeline(device: &wgpu::Device) -> wgpu::ComputePipeline {
    let label = Some("becalm scatter");
    let module = device.create_shader_module(wgpu::ShaderModuleDescriptor {
        label,
        source: wgpu::ShaderSource::Wgsl(include_str!("scatter.wgsl").into()),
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
