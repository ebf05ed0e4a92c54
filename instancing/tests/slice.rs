//! A plain slice, against a buffer that receives only its plans.

use becalm_instancing::{Costs, Plan, TrackedSlice, bytemuck::Pod};
use fastrand::Rng;

/// Gives the number of bytes sent.
fn upload<T: Pod>(tracked: &mut TrackedSlice<T>, buffer: &mut Vec<u8>) -> usize {
    let mut costs = Costs::default();
    costs.write = 0;
    costs.scatter = None;
    buffer.resize(TrackedSlice::<T>::ELEMENT.buffer_size(tracked.capacity()) as usize, 0xCD);
    let column = tracked.plan(&costs);
    let ranges: Vec<_> = match column.plan {
        Plan::Nothing => Vec::new(),
        Plan::Ranges(ranges) => ranges.collect(),
        Plan::Whole => std::iter::once(0..column.bytes.len()).collect(),
        Plan::Scatter(_) => panic!("these costs allow none"),
    };
    for range in ranges.iter().cloned() {
        buffer[range.clone()].copy_from_slice(&column.bytes[range]);
    }
    assert!(buffer.starts_with(column.bytes));
    tracked.clear_changes();
    ranges.iter().map(ExactSizeIterator::len).sum()
}

#[test]
fn the_buffer_equals_the_slice_after_any_history() {
    let seed = std::env::var("BECALM_SEED").map_or(1, |seed| seed.parse().expect("a u64"));
    let mut rng = Rng::with_seed(seed);
    let mut colors: Vec<[u8; 3]> = Vec::new();
    let mut tracked = TrackedSlice::default();
    let mut buffer = Vec::new();
    for _ in 0..2000 {
        match rng.u8(..8) {
            0 => colors.truncate(rng.usize(..=colors.len())),
            1 => drop(colors.pop()),
            2 => colors.resize(colors.len() + rng.usize(..3000), [rng.u8(..2); 3]),
            3 => {
                buffer.clear();
                tracked.invalidate();
            }
            _ => colors.iter_mut().rev().step_by(rng.usize(1..900)).for_each(|own| own[2] ^= 1),
        }
        tracked.follow(&colors).unwrap();
        if rng.bool() {
            upload(&mut tracked, &mut buffer);
            assert!(buffer.starts_with(colors.as_flattened()));
        }
    }
}

#[test]
fn only_changed_and_new_elements_are_sent_and_room_follows_the_length() {
    let mut heights = vec![f32::NAN; 100_000];
    let mut tracked = TrackedSlice::default();
    let mut buffer = Vec::new();
    let mut frame = |heights: &[f32]| {
        tracked.follow(heights).unwrap();
        (upload(&mut tracked, &mut buffer), tracked.capacity())
    };
    assert_eq!(frame(&heights), (400_000, 100_000));
    let heap = allocation_counter::measure(|| assert_eq!(frame(&heights), (0, 100_000)));
    assert_eq!(heap.count_total, 0);
    heights[5000] = 1.0;
    heights.push(2.0);
    assert_eq!(frame(&heights), (8, 200_000));
    assert_eq!(frame(&heights[..100]), (0, 256));
}
