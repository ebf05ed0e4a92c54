//! Which instances move in each frame, and where to.

use becalm_renderer::glam::{Mat4, Vec3};
use becalm_renderer::instancing::{Handle, Instance, Instances};

/// The instance that a slot starts with.
pub fn instance(slot: u32) -> Instance {
    Instance { matrix: matrix(slot, 0), color: Vec3::splat(slot as f32), ..Instance::default() }
}

/// A matrix that the slot has in no other frame.
#[inline]
pub fn matrix(slot: u32, frame: u32) -> Mat4 {
    Mat4::from_translation(Vec3::new(slot as f32, frame as f32, 0.0))
}

/// `count` instances. Equal counts give equal slots and generations.
pub fn instances(count: u32) -> Instances {
    let mut instances = Instances::default();
    for slot in 0..count {
        instances.insert(instance(slot));
    }
    instances
}

/// A cycle of different choices of the instances that move. Every side is given the same lists.
#[derive(Debug)]
pub struct Moves {
    frames: Vec<Vec<Handle>>,
    /// How many neighbours move together.
    pub(super) run: u32,
}

impl Moves {
    /// `moving` of `count` instances, in randomly placed runs of `run` neighbours.
    pub fn new(count: u32, moving: u32, run: u32) -> Self {
        let mut random = fastrand::Rng::with_seed(u64::from(count) << 32 | u64::from(moving));
        let places = count.div_ceil(run);
        let runs = moving.div_ceil(run);
        // Every side has a store of its own, and a handle that is rebuilt from its parts suits them all.
        let rebuilt = |handle: Handle| Handle::from_parts(handle.slot(), handle.generation());
        let handles: Vec<Handle> = instances(count).handles().map(rebuilt).collect();
        let mut order: Vec<u32> = (0..places).collect();
        // Enough frames that no cache remembers the last cycle, within a few megabytes of lists.
        let cycle = (1_000_000 / moving).clamp(2, 256);
        let frames = (0..cycle).map(|_| {
            // The start of a shuffle, which draws `runs` different places.
            for index in 0..runs {
                order.swap(index as usize, random.u32(index..places) as usize);
            }
            let starts = order[..runs as usize].iter().map(|place| place * run);
            let slots = starts.flat_map(|start| start..count.min(start + run));
            let mut slots: Vec<u32> = slots.take(moving as usize).collect();
            slots.sort_unstable();
            slots.iter().map(|&slot| handles[slot as usize]).collect()
        });
        Self { frames: frames.collect(), run }
    }

    /// The instances that move in a frame, by ascending slot.
    pub fn in_frame(&self, frame: u32) -> &[Handle] {
        &self.frames[frame as usize % self.frames.len()]
    }
}

/// Runs of neighbouring slots.
pub(super) fn runs(movers: &[Handle]) -> impl Iterator<Item = &[Handle]> {
    movers.chunk_by(|a, b| a.slot() + 1 == b.slot())
}

/// Gives each of `movers` its matrix for a frame.
///
/// # Panics
/// If one of them is not among the instances.
pub fn set_matrices(instances: &mut Instances, movers: &[Handle], frame: u32) {
    for &handle in movers {
        instances.set(handle, Instance::MATRIX, matrix(handle.slot(), frame)).expect("it lives");
    }
}
