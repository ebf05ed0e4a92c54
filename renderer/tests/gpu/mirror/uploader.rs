//! Arrays whose elements are computed on the way to the device.

use becalm_renderer::instancing::{Changes, Costs, Counters};
use becalm_renderer::wgpu::BufferUsages;
use becalm_renderer::{MirrorError, Uploader};

use super::{buffer, ranges, scatter};
use crate::{heap, support::Gpu};

const READABLE: BufferUsages = BufferUsages::VERTEX.union(BufferUsages::COPY_SRC);

fn marks(indices: impl IntoIterator<Item = u32>) -> Changes {
    let mut changes = Changes::default();
    indices.into_iter().for_each(|index| changes.mark(index));
    changes
}

#[test]
fn one_uploader_keeps_several_buffers_right_under_every_plan() {
    // Over a megabyte, so that a whole upload is computed in parts.
    const LEN: u32 = 100_000;
    let gpu = Gpu::new();
    let mut uploader = Uploader::new(&gpu.device, &gpu.queue);
    let mut arrays = [uploader.usages(), BufferUsages::COPY_DST].map(|usages| {
        (buffer(&gpu, 12 * u64::from(LEN), READABLE | usages), vec![[0; 3]; LEN as usize])
    });
    let sparse = marks((3..LEN + 5000).step_by(1000));
    let rounds = [
        (ranges(), marks(0..LEN)),
        (scatter(), marks([7])),
        (scatter(), sparse.clone()),
        (ranges(), sparse),
        (Costs::default(), marks(500..10_500)),
        (scatter(), marks([LEN])),
    ];
    for (round, (costs, changes)) in (1..).zip(rounds) {
        let changed = changes.iter().filter(|&index| index < LEN);
        uploader.set_costs(costs);
        for (array, (buffer, truth)) in arrays.iter_mut().enumerate() {
            for index in changed.clone() {
                truth[index as usize] = [round, index, array as u32];
            }
            let sent = uploader.upload(buffer, &changes, LEN, |index| truth[index as usize]);
            let sent = sent.unwrap();
            assert_eq!(sent.elements_written, changed.clone().count() as u64, "round {round}");
            // Only a scatter sends more than the elements: their indices.
            let has_scattered = sent.bytes_uploaded > 12 * sent.elements_written;
            let may_scatter = buffer.usage().contains(BufferUsages::STORAGE);
            let should_scatter = may_scatter && costs == scatter() && sent.elements_written > 0;
            assert_eq!(has_scattered, should_scatter, "round {round}");
        }
        for (buffer, truth) in &arrays {
            assert!(
                gpu.read_buffer(buffer) == bytemuck::cast_slice::<_, u8>(truth),
                "round {round}"
            );
        }
    }
}

#[test]
fn one_change_sends_its_own_bytes_and_none_allocates_nothing() {
    let gpu = Gpu::new();
    let mut uploader = Uploader::new(&gpu.device, &gpu.queue);
    let buffer = buffer(&gpu, 8_000_000, READABLE | uploader.usages());
    let mut changes = marks([999_999]);
    let mut asked = Vec::new();
    let element = |index| {
        asked.push(index);
        [index; 2]
    };
    let sent = uploader.upload(&buffer, &changes, 1_000_000, element).unwrap();
    assert_eq!((sent.bytes_uploaded, sent.elements_written, asked), (8, 1, vec![999_999]));

    changes.clear();
    let (sent, usage) = heap::measure(|| uploader.upload(&buffer, &changes, 1_000_000, |_| 0_u64));
    let mut idle = Counters::default();
    idle.attribute_uploads_skipped = 1;
    assert_eq!((sent, usage.allocations), (Ok(idle), 0));
}

#[test]
fn a_buffer_that_cannot_take_the_array_is_refused() {
    let gpu = Gpu::new();
    let mut uploader = Uploader::new(&gpu.device, &gpu.queue);
    let small = buffer(&gpu, 44, READABLE | uploader.usages());
    let error = uploader.upload(&small, &marks([0]), 6, |_| u64::MAX).unwrap_err();
    assert_eq!(error, MirrorError::TooManySlots { slots: 6, max_slots: 5 });
    assert_eq!(gpu.read_buffer(&small), [0; 44]);
    let error = uploader.upload(&buffer(&gpu, 8, READABLE), &marks([0]), 1, |_| 0_u64);
    assert_eq!(error, Err(MirrorError::NotWritable));
}
