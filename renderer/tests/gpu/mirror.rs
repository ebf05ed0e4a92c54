//! Mirrors, read back from the device.

mod batches;
mod growth;
mod limits;
mod scatters;
mod slices;
mod turnover;
mod uploader;

use std::cell::Cell;

use becalm_renderer::instancing::{
    Attribute, AttributeSet, Costs, Counters, Handle, Instances, Moved, attribute_set,
};
use becalm_renderer::wgpu::{self, BufferUsages};
use becalm_renderer::{Mirror, Uploader};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::TestRunner;

use crate::heap;
use crate::support::{Gpu, seeded};

attribute_set! {
    /// Sizes below a word, between words, and of 3 and 16 words.
    #[derive(Clone, Copy, Debug, Default)]
    struct Odd {
        short: u16 as SHORT,
        rgb: [u8; 3] as RGB,
        triple: [u32; 3] as TRIPLE,
        wide: [u32; 16] as WIDE,
    }
}

/// What an edit of all attributes sends of one instance. The two small ones travel with their
/// neighbours, in blocks of 4 and 12 bytes.
const EDIT_BYTES: u64 = 4 + 12 + 12 + 64;
const COLUMNS: u64 = Odd::ATTRIBUTES.len() as u64;

/// Differs from every other seed's value in every word.
fn odd(seed: u32) -> Odd {
    let word = |index: usize| seed.wrapping_mul(0x9E37_79B1).wrapping_add(index as u32);
    Odd {
        short: seed as u16,
        rgb: [seed as u8, (seed >> 8) as u8, !seed as u8],
        triple: std::array::from_fn(word),
        wide: std::array::from_fn(word),
    }
}

fn costs(write: u32, scatter: Option<u32>) -> Costs {
    let mut costs = Costs::default();
    costs.write = write;
    costs.scatter = scatter;
    costs.scatter_byte = 0;
    costs
}

fn scatter() -> Costs {
    costs(0, Some(0))
}

fn ranges() -> Costs {
    costs(0, None)
}

fn can_scatter(gpu: &Gpu) -> bool {
    Uploader::new(&gpu.device, &gpu.queue).usages().contains(BufferUsages::STORAGE)
}

fn mirror<S: AttributeSet>(gpu: &Gpu) -> Mirror<S> {
    Mirror::new(&gpu.device, &gpu.queue, BufferUsages::VERTEX | BufferUsages::COPY_SRC).unwrap()
}

fn buffer(gpu: &Gpu, size: u64, usage: BufferUsages) -> wgpu::Buffer {
    let descriptor = wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false };
    gpu.device.create_buffer(&descriptor)
}

#[track_caller]
fn assert_holds<S: AttributeSet, T: bytemuck::Pod>(
    gpu: &Gpu,
    mirror: &Mirror<S>,
    attribute: Attribute<S, T>,
    truth: impl IntoIterator<Item = T>,
) {
    let truth: Vec<T> = truth.into_iter().collect();
    let held = gpu.read_buffer(mirror.buffer(attribute));
    assert!(held.starts_with(bytemuck::cast_slice(&truth)), "{attribute:?}");
}

struct Scene<'a> {
    gpu: &'a Gpu,
    mirror: Mirror<Odd>,
    instances: Instances<Odd>,
    truth: Vec<Odd>,
    seed: u32,
}

impl<'a> Scene<'a> {
    fn uploaded(gpu: &'a Gpu, count: usize) -> Self {
        let mut scene = Self {
            gpu,
            mirror: mirror(gpu),
            instances: Instances::default(),
            truth: Vec::new(),
            seed: 0,
        };
        scene.insert(count);
        scene.upload(Costs::default());
        scene
    }

    fn hold(&mut self, handle: Handle, value: Odd) {
        self.truth.resize(self.instances.slot_count() as usize, Odd::default());
        self.truth[handle.slot() as usize] = value;
    }

    fn fresh(&mut self) -> Odd {
        self.seed += 1;
        odd(self.seed)
    }

    fn insert(&mut self, count: usize) {
        for _ in 0..count {
            let value = self.fresh();
            let handle = self.instances.insert(value);
            self.hold(handle, value);
        }
    }

    fn remove(&mut self, slot: usize) {
        if let Some(handle) = self.instances.handle_at(slot as u32) {
            self.instances.remove(handle).unwrap();
            self.hold(handle, Odd::default());
        }
    }

    fn compact(&mut self) {
        for Moved { from, to } in self.instances.compact() {
            let value = std::mem::take(&mut self.truth[from.slot() as usize]);
            self.hold(to, value);
        }
    }

    fn edit(&mut self, slots: impl IntoIterator<Item = usize>) {
        for slot in slots {
            if let Some(handle) = self.instances.handle_at(slot as u32) {
                let value = self.fresh();
                self.instances.set(handle, Odd::SHORT, value.short).unwrap();
                self.instances.set(handle, Odd::RGB, value.rgb).unwrap();
                self.instances.set(handle, Odd::TRIPLE, value.triple).unwrap();
                self.instances.set(handle, Odd::WIDE, value.wide).unwrap();
                self.hold(handle, value);
            }
        }
    }

    fn sync(&mut self, keys: impl IntoIterator<Item = u64>) {
        let list: Vec<_> = keys.into_iter().map(|key| (key, odd(key as u32))).collect();
        let synced = self.instances.sync(list.iter().copied()).unwrap();
        let departed = synced.departed.to_vec();
        let handles = synced.handles.to_vec();
        for handle in departed {
            self.hold(handle, Odd::default());
        }
        for (handle, (_, value)) in handles.into_iter().zip(list) {
            self.hold(handle, value);
        }
    }

    fn upload(&mut self, costs: Costs) -> Counters {
        self.mirror.set_costs(costs);
        self.mirror.upload(&mut self.instances).unwrap().counters
    }

    #[track_caller]
    fn check(&self) {
        let Self { gpu, mirror, .. } = self;
        // The rest are free, and have been given back.
        let truth = || self.truth.iter().take(mirror.slot_count() as usize);
        assert!(self.instances.handles().all(|own| own.slot() < mirror.slot_count()));
        assert_holds(gpu, mirror, Odd::SHORT, truth().map(|odd| odd.short));
        assert_holds(gpu, mirror, Odd::RGB, truth().map(|odd| odd.rgb));
        assert_holds(gpu, mirror, Odd::TRIPLE, truth().map(|odd| odd.triple));
        assert_holds(gpu, mirror, Odd::WIDE, truth().map(|odd| odd.wide));
    }
}

#[derive(Clone, Debug)]
enum Step {
    Insert(usize),
    Reserve(usize),
    Remove(Index),
    /// Removes all but every so many, and compacts.
    Unload(usize),
    Edit {
        first: Index,
        stride: usize,
        count: usize,
    },
    Sync(Vec<u64>),
    /// Without a read, several uploads are in flight at once.
    Upload {
        costs: Costs,
        read: bool,
    },
}

fn step() -> impl Strategy<Value = Step> {
    let plans =
        vec![scatter(), ranges(), costs(300, None), costs(u32::MAX, None), Costs::default()];
    let keys = proptest::sample::subsequence(Vec::from_iter(0..30), 0..30).prop_shuffle();
    prop_oneof![
        2 => (1..200usize).prop_map(Step::Insert),
        1 => (1..600usize).prop_map(Step::Reserve),
        1 => any::<Index>().prop_map(Step::Remove),
        1 => (2..40usize).prop_map(Step::Unload),
        4 => (any::<Index>(), 1..9usize, 1..150usize).prop_map(|(first, stride, count)| Step::Edit { first, stride, count }),
        1 => keys.prop_map(Step::Sync),
        4 => (select(plans), any::<bool>()).prop_map(|(costs, read)| Step::Upload { costs, read }),
    ]
}

#[test]
fn the_buffers_equal_the_truth_after_any_history() {
    let gpu = Gpu::new();
    let uploads = Cell::new(0);
    let result = TestRunner::new(seeded(24)).run(&prop::collection::vec(step(), 20..80), |steps| {
        let mut scene = Scene::uploaded(&gpu, 1);
        for step in steps {
            let slots = scene.truth.len().max(1);
            match step {
                Step::Insert(count) => scene.insert(count),
                Step::Reserve(count) => scene.instances.reserve(count).unwrap(),
                Step::Remove(index) => scene.remove(index.index(slots)),
                Step::Unload(spared) => {
                    (0..slots)
                        .filter(|slot| slot % spared != 1)
                        .for_each(|slot| scene.remove(slot));
                    scene.compact();
                    scene.instances.unreserve();
                }
                Step::Edit { first, stride, count } => {
                    scene.edit((first.index(slots)..slots).step_by(stride).take(count));
                }
                Step::Sync(keys) => scene.sync(keys),
                Step::Upload { costs, read } => {
                    uploads.set(uploads.get() + scene.upload(costs).attribute_uploads_made);
                    if read {
                        scene.check();
                    }
                }
            }
        }
        scene.upload(scatter());
        scene.check();
        Ok(())
    });
    result.unwrap();
    assert!(uploads.get() > 500);
}

#[test]
fn one_small_element_changes_and_its_neighbours_do_not() {
    let gpu = Gpu::new();
    let mut scene = Scene::uploaded(&gpu, 11);
    for costs in [scatter(), ranges()] {
        for slot in 0..11 {
            scene.edit([slot]);
            assert_eq!(scene.upload(costs).elements_written, 2 + 4 + 1 + 1);
            scene.check();
        }
    }
}

#[test]
fn counters_follow_the_plan_that_was_carried_out() {
    let gpu = Gpu::new();
    let mut scene = Scene::uploaded(&gpu, 1000);
    let mut total = scene.mirror.counters();
    assert_eq!((total.upload_calls, total.bytes_uploaded), (4, 1000 * 81));

    let values = 100 * EDIT_BYTES;
    let changed_blocks = 100 * COLUMNS;
    for (costs, scatters) in [(ranges(), false), (scatter(), can_scatter(&gpu))] {
        scene.edit((0..1000).step_by(10));
        let revision = scene.mirror.revision();
        let counters = scene.upload(costs);
        assert_ne!(scene.mirror.revision(), revision);
        if scatters {
            // A scatter is there to save calls, for an index with each block and little else.
            let calls = COLUMNS..=changed_blocks / 10;
            assert!(calls.contains(&counters.upload_calls), "{counters:?}");
            let indices = changed_blocks * size_of::<u32>() as u64;
            let bytes = values + indices..=values * 5 / 4;
            assert!(bytes.contains(&counters.bytes_uploaded), "{counters:?}");
        } else {
            // A write costs nothing here, so no gap is bridged.
            assert_eq!(counters.bytes_uploaded, values);
            assert!(counters.upload_calls >= changed_blocks, "{counters:?}");
        }
        total += counters;
    }

    let revision = scene.mirror.revision();
    let mut idle = Counters::default();
    idle.attribute_uploads_skipped = 4;
    let (counters, usage) = heap::measure(|| scene.upload(scatter()));
    assert_eq!((counters, usage.allocations), (idle, 0));
    assert_eq!(scene.mirror.revision(), revision);
    total += idle;
    assert_eq!(scene.mirror.counters(), total);
}

#[test]
fn the_newest_value_stands_whether_an_open_frame_is_submitted_or_abandoned() {
    let gpu = Gpu::new();
    let mut scene = Scene::uploaded(&gpu, 100);
    let wide = scene.mirror.buffer(Odd::WIDE).clone();
    let seen = buffer(&gpu, wide.size(), BufferUsages::COPY_SRC | BufferUsages::COPY_DST);
    for abandon in [true, false] {
        for order in [[scatter(), ranges()], [ranges(), scatter()], [scatter(), scatter()]] {
            // The frame already reads the mirror while the uploads are made.
            let mut frame = gpu.device.create_command_encoder(&Default::default());
            frame.copy_buffer_to_buffer(&wide, 0, &seen, 0, None);
            for (costs, slots) in order.into_iter().zip([[5, 40, 70], [20, 40, 90]]) {
                scene.edit(slots);
                // Only a scatter sends more than the values: their indices.
                let values = slots.len() as u64 * EDIT_BYTES;
                let has_scattered = scene.upload(costs).bytes_uploaded > values;
                assert_eq!(has_scattered, costs.scatter.is_some() && can_scatter(&gpu));
            }
            if abandon {
                drop(frame);
            } else {
                gpu.queue.submit([frame.finish()]);
                let truth: Vec<_> = scene.truth.iter().map(|odd| odd.wide).collect();
                assert!(gpu.read_buffer(&seen).starts_with(bytemuck::cast_slice(&truth)));
            }
            scene.check();
        }
    }
}

#[test]
fn generations_follow_their_slots_though_no_value_changes() {
    let gpu = Gpu::new();
    let mut scene = Scene::uploaded(&gpu, 3);
    assert!(scene.mirror.generations().is_none());
    scene.mirror = mirror(&gpu).with_generations();
    for (frame, count) in [(0, 10), (1, 10), (2, 40), (3, 5), (4, 40)] {
        let list = (0..count).map(|index| (frame * 100 + index, Odd::default()));
        scene.instances.sync(list).unwrap();
        let revision = scene.mirror.revision();
        scene.upload(if frame % 2 == 0 { ranges() } else { scatter() });
        assert_ne!(scene.mirror.revision(), revision);
        let held: Vec<u32> = gpu
            .read_buffer(scene.mirror.generations().unwrap())
            .chunks(4)
            .map(bytemuck::pod_read_unaligned)
            .collect();
        for slot in 0..scene.instances.slot_count() {
            let named = Handle::from_parts(slot, held[slot as usize]);
            let living = scene.instances.contains(named).then_some(named);
            assert_eq!(living, scene.instances.handle_at(slot));
        }
    }
    // A mirror without them can still follow the same instances.
    scene.mirror = mirror(&gpu);
    assert_eq!(scene.upload(ranges()).attribute_uploads_made, 4);
}

#[test]
fn only_destroy_frees_a_buffer_that_a_host_holds() {
    let gpu = Gpu::new();
    let mut scene = Scene::uploaded(&gpu, 10);
    let replaced = scene.mirror.buffer(Odd::WIDE).clone();
    scene.insert(100);
    scene.upload(ranges());
    assert!(gpu.read_buffer(&replaced).starts_with(bytemuck::bytes_of(&scene.truth[0].wide)));

    let current = scene.mirror.buffer(Odd::WIDE).clone();
    scene.mirror.destroy();
    let scope = gpu.device.push_error_scope(wgpu::ErrorFilter::Validation);
    gpu.queue.write_buffer(&current, 0, &[0; 4]);
    assert!(crate::platform::block_on(scope.pop()).is_some());
}

#[test]
fn a_mirror_that_is_new_or_missed_an_upload_catches_up() {
    let gpu = Gpu::new();
    let mut scene = Scene::uploaded(&gpu, 10);
    let first = std::mem::replace(&mut scene.mirror, mirror(&gpu));
    scene.edit([3]);
    scene.upload(ranges());
    scene.check();
    scene.mirror = first;
    scene.upload(ranges());
    scene.check();
}

#[test]
fn a_mirror_given_other_instances_takes_their_contents() {
    let gpu = Gpu::new();
    let [mut first, mut second] = [(); 2].map(|()| Scene::uploaded(&gpu, 10));
    for (scene, slot) in [(&mut first, 3), (&mut second, 5)] {
        scene.edit([slot]);
        scene.upload(ranges());
    }
    second.mirror = first.mirror;
    second.upload(ranges());
    second.check();
}

#[test]
fn two_mirrors_of_still_instances_come_to_rest() {
    let gpu = Gpu::new();
    let mut scene = Scene::uploaded(&gpu, 10);
    let mut other = mirror(&gpu);
    assert!(other.upload(&mut scene.instances).unwrap().counters.bytes_uploaded > 0);
    for mirror in [&mut scene.mirror, &mut other] {
        assert_eq!(mirror.upload(&mut scene.instances).unwrap().counters.bytes_uploaded, 0);
    }
}

#[test]
fn replaced_buffers_are_filled_though_nothing_is_dirty() {
    let gpu = Gpu::new();
    let small = Scene::uploaded(&gpu, 10);
    let mut large = Scene::uploaded(&gpu, 100);
    large.mirror = small.mirror;
    large.upload(ranges());
    large.check();
}
