//! Ways to bring the instance buffers of a device up to date: ours, and the baselines.

use std::ops::Range;

use becalm_renderer::Mirror;
use becalm_renderer::glam::Mat4;
use becalm_renderer::instancing::{AttributeSet, Costs, Counters, Handle, Instance, Instances};
use becalm_renderer::wgpu::{self, BufferUsages, util::StagingBelt};
use bytemuck::bytes_of;

use super::workload::{Moves, instance, instances, matrix, runs, set_matrices};
use crate::gpu::Gpu;

const USAGES: BufferUsages =
    BufferUsages::VERTEX.union(BufferUsages::COPY_SRC).union(BufferUsages::COPY_DST);
const MATRIX: usize = size_of::<Mat4>();
const CHUNK: usize = 4 << 20;

/// How a [`Side`] uploads. The baselines are told what moved, so they pay for no tracking.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Strategy {
    /// A mirror with the default costs. It edits by setters. If a quarter or more of the instances
    /// move it edits slices: one for each run of movers, or the whole column if they are scattered.
    Ours,
    /// Setters, and a mirror with costs that make it always scatter.
    Scatter,
    /// Copy all seven attributes from the host's list of structs into columns, and write each.
    Always,
    /// Write the whole matrix column.
    Whole,
    /// The same through a `StagingBelt`, whose memory is kept from frame to frame.
    Kept,
    /// One `write_buffer` for each run of changed matrices.
    Ranges,
    /// One `write_buffer` of the packed runs to a kept buffer, and a copy for each.
    Copies,
}

/// A scene of the standard set, on the CPU and on the device.
#[derive(Debug)]
pub struct Side<'a> {
    gpu: &'a Gpu,
    frame: u32,
    state: State,
}

#[derive(Debug)]
enum State {
    Tracked(Box<Tracked>),
    Plain(Strategy, Box<Plain>),
}

#[derive(Debug)]
struct Tracked {
    instances: Instances,
    mirror: Mirror,
    uses_slices: bool,
}

#[derive(Debug)]
struct Plain {
    list: Vec<Instance>,
    columns: Vec<Vec<u8>>,
    buffers: Vec<wgpu::Buffer>,
    packed: Vec<u8>,
    staging: Option<wgpu::Buffer>,
    belt: StagingBelt,
}

impl<'a> Side<'a> {
    /// `count` instances, already uploaded.
    ///
    /// # Panics
    /// If they do not fit the device.
    pub fn new(gpu: &'a Gpu, strategy: Strategy, count: u32) -> Self {
        let state = match strategy {
            Strategy::Ours | Strategy::Scatter => {
                State::Tracked(Box::new(Tracked::new(gpu, strategy, count)))
            }
            _ => State::Plain(strategy, Box::new(Plain::new(gpu, strategy, count))),
        };
        gpu.queue.submit([]);
        gpu.wait();
        Self { gpu, frame: 0, state }
    }

    /// Makes the next frame's moves, uploads them, submits as the host's frame would, and waits.
    pub fn frame(&mut self, moves: &Moves) {
        self.edit(moves);
        self.upload(moves);
    }

    pub(super) fn edit(&mut self, moves: &Moves) {
        self.frame += 1;
        let movers = moves.in_frame(self.frame);
        match &mut self.state {
            State::Tracked(tracked) => tracked.edit(movers, moves.run, self.frame),
            State::Plain(strategy, plain) => plain.edit(*strategy, movers, self.frame),
        }
    }

    pub(super) fn upload(&mut self, moves: &Moves) {
        let commands = match &mut self.state {
            State::Tracked(tracked) => {
                tracked.upload();
                None
            }
            State::Plain(strategy, plain) => {
                plain.upload(self.gpu, *strategy, moves.in_frame(self.frame))
            }
        };
        self.gpu.queue.submit(commands);
        self.gpu.wait();
    }

    /// The first `count` slots of every attribute, read from the device.
    pub(super) fn contents(&self, count: u32) -> Vec<Vec<u8>> {
        let buffers = match &self.state {
            State::Plain(_, plain) => plain.buffers.iter().collect(),
            State::Tracked(tracked) => vec![
                tracked.mirror.buffer(Instance::MATRIX),
                tracked.mirror.buffer(Instance::COLOR),
                tracked.mirror.buffer(Instance::OPACITY),
                tracked.mirror.buffer(Instance::LIGHT),
                tracked.mirror.buffer(Instance::SKY_LIGHT),
                tracked.mirror.buffer(Instance::EMISSIVE),
                tracked.mirror.buffer(Instance::TEXTURE),
            ],
        };
        let sizes = Instance::ATTRIBUTES.iter().map(|attribute| attribute.buffer_size(count));
        buffers.into_iter().zip(sizes).map(|(buffer, size)| read(self.gpu, buffer, size)).collect()
    }
}

impl Tracked {
    fn new(gpu: &Gpu, strategy: Strategy, count: u32) -> Self {
        let mut instances = instances(count);
        let mut mirror = Mirror::new(&gpu.device, &gpu.queue, USAGES).expect("plain usages");
        if strategy == Strategy::Scatter {
            let mut costs = Costs::default();
            costs.scatter = Some(0);
            costs.scatter_byte = 0;
            mirror.set_costs(costs);
        }
        mirror.upload(&mut instances).expect("they fit");
        Self { instances, mirror, uses_slices: strategy == Strategy::Ours }
    }

    fn edit(&mut self, movers: &[Handle], run: u32, frame: u32) {
        let count = self.instances.slot_count();
        if !self.uses_slices || movers.len() < count as usize / 4 {
            return set_matrices(&mut self.instances, movers, frame);
        }
        let mut edit_slice = |slots: Range<u32>, movers: &[Handle]| {
            let first = slots.start;
            let slice = self.instances.column_mut(Instance::MATRIX, slots).expect("all exist");
            for slot in movers.iter().map(|handle| handle.slot()) {
                slice[(slot - first) as usize] = matrix(slot, frame);
            }
        };
        if run == 1 {
            return edit_slice(0..count, movers);
        }
        for run in runs(movers) {
            edit_slice(run[0].slot()..run[0].slot() + run.len() as u32, run);
        }
    }

    fn upload(&mut self) -> Counters {
        self.mirror.upload(&mut self.instances).expect("they fit").counters
    }
}

impl Plain {
    fn new(gpu: &Gpu, strategy: Strategy, count: u32) -> Self {
        let sizes = Instance::ATTRIBUTES.iter().map(|attribute| attribute.buffer_size(count));
        let mut plain = Self {
            list: (0..count).map(instance).collect(),
            columns: sizes.clone().map(|size| vec![0; size as usize]).collect(),
            buffers: sizes.map(|size| buffer(gpu, size, USAGES)).collect(),
            packed: Vec::new(),
            staging: (strategy == Strategy::Copies)
                .then(|| buffer(gpu, u64::from(count) * MATRIX as u64, USAGES)),
            belt: StagingBelt::new(gpu.device.clone(), CHUNK as u64),
        };
        plain.write_everything(gpu);
        if strategy != Strategy::Always {
            plain.list = Vec::new();
            plain.columns.truncate(1);
        }
        plain
    }

    fn write_everything(&mut self, gpu: &Gpu) {
        // Slicing to a known length spares each `put` a check of bounds.
        let columns = &mut self.columns[..Instance::ATTRIBUTES.len()];
        for (slot, instance) in self.list.iter().enumerate() {
            put(&mut columns[0], slot, instance.matrix);
            put(&mut columns[1], slot, instance.color);
            put(&mut columns[2], slot, instance.opacity);
            put(&mut columns[3], slot, instance.light);
            put(&mut columns[4], slot, instance.sky_light);
            put(&mut columns[5], slot, instance.emissive);
            put(&mut columns[6], slot, instance.texture);
        }
        for (buffer, column) in self.buffers.iter().zip(&self.columns) {
            gpu.queue.write_buffer(buffer, 0, column);
        }
    }

    fn edit(&mut self, strategy: Strategy, movers: &[Handle], frame: u32) {
        let slots = movers.iter().map(|handle| handle.slot());
        if strategy == Strategy::Always {
            slots.for_each(|slot| self.list[slot as usize].matrix = matrix(slot, frame));
        } else {
            let column = &mut self.columns[0][..];
            slots.for_each(|slot| put(column, slot as usize, matrix(slot, frame)));
        }
    }

    fn upload(
        &mut self,
        gpu: &Gpu,
        strategy: Strategy,
        movers: &[Handle],
    ) -> Option<wgpu::CommandBuffer> {
        if strategy == Strategy::Always {
            self.write_everything(gpu);
            return None;
        }
        // Only matrices move, and they are the first attribute.
        let column = &self.columns[0];
        let buffer = &self.buffers[0];
        if strategy == Strategy::Kept {
            let mut encoder = gpu.device.create_command_encoder(&Default::default());
            for (piece, offset) in column.chunks(CHUNK).zip((0..).step_by(CHUNK)) {
                let size = wgpu::BufferSize::new(piece.len() as u64).expect("it is not empty");
                self.belt.write_buffer(&mut encoder, buffer, offset, size).copy_from_slice(piece);
            }
            self.belt.finish_and_recall_on_submit(&encoder);
            return Some(encoder.finish());
        }
        let ranges = runs(movers).map(|run| {
            let start = run[0].slot() as usize * MATRIX;
            start..start + run.len() * MATRIX
        });
        if let Some(staging) = &self.staging {
            let mut encoder = gpu.device.create_command_encoder(&Default::default());
            self.packed.clear();
            for range in ranges {
                let from = self.packed.len() as u64;
                let to = range.start as u64;
                encoder.copy_buffer_to_buffer(staging, from, buffer, to, range.len() as u64);
                self.packed.extend_from_slice(&column[range]);
            }
            gpu.queue.write_buffer(staging, 0, &self.packed);
            return Some(encoder.finish());
        }
        if strategy == Strategy::Whole {
            gpu.queue.write_buffer(buffer, 0, column);
        } else {
            ranges.for_each(|range| {
                gpu.queue.write_buffer(buffer, range.start as u64, &column[range])
            });
        }
        None
    }
}

/// What our side issues for a frame with these movers.
pub(super) fn count_frame(gpu: &Gpu, count: u32, movers: &[Handle]) -> Counters {
    let mut tracked = Tracked::new(gpu, Strategy::Ours, count);
    tracked.edit(movers, 1, 1);
    tracked.upload()
}

#[inline(always)]
fn put<T: bytemuck::Pod>(column: &mut [u8], slot: usize, value: T) {
    column[slot * size_of::<T>()..][..size_of::<T>()].copy_from_slice(bytes_of(&value));
}

fn buffer(gpu: &Gpu, size: u64, usage: BufferUsages) -> wgpu::Buffer {
    gpu.device.create_buffer(&wgpu::BufferDescriptor {
        label: Some("becalm bench"),
        size,
        usage,
        mapped_at_creation: false,
    })
}

fn read(gpu: &Gpu, source: &wgpu::Buffer, size: u64) -> Vec<u8> {
    let readback = buffer(gpu, size, BufferUsages::MAP_READ | BufferUsages::COPY_DST);
    let mut encoder = gpu.device.create_command_encoder(&Default::default());
    encoder.copy_buffer_to_buffer(source, 0, &readback, 0, size);
    gpu.queue.submit([encoder.finish()]);
    readback.map_async(wgpu::MapMode::Read, .., |_| {});
    gpu.wait();
    readback.get_mapped_range(..).expect("it is mapped").to_vec()
}
