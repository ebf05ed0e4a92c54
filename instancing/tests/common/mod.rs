//! A mirror in plain bytes, which checks every promise that a plan makes.

use becalm_instancing::{AttributeSet, Costs, Counters, Instances, Plan, attribute_set};

/// What a new buffer holds.
const GARBAGE: u8 = 0xCD;

attribute_set! {
    /// Every remainder of a size divided by 4, and an alignment above 4.
    #[derive(Clone, Copy, Debug, Default, PartialEq)]
    pub(crate) struct Odd {
        pub byte: u8 as BYTE,
        pub short: u16 as SHORT,
        pub rgb: [u8; 3] as RGB,
        pub wide: [u64; 3] as WIDE,
    }
}

#[allow(dead_code, reason = "not every test file calls it")]
pub(crate) fn costs(write: u32, scatter: Option<u32>) -> Costs {
    let mut costs = Costs::default();
    costs.write = write;
    costs.scatter = scatter;
    costs.scatter_byte = 1;
    costs
}

#[derive(Default)]
pub(crate) struct Bytes {
    pub(crate) buffers: Vec<Vec<u8>>,
    /// The kind of each column's last plan.
    pub(crate) kinds: Vec<&'static str>,
    /// Whether it copies an outgrown buffer into the next.
    pub(crate) keeps_contents: bool,
}

impl Bytes {
    pub(crate) fn upload<S: AttributeSet>(
        &mut self,
        instances: &mut Instances<S>,
        costs: &Costs,
    ) -> Counters {
        let extent = instances.extent_after_upload();
        let capacity = if self.keeps_contents { extent.capacity } else { instances.capacity() };
        let was_dirty = instances.is_dirty();
        self.kinds.clear();
        let mut calls = 0;
        let mut bytes = 0;
        let plans = match self.keeps_contents {
            true => instances.plan_keeping_contents(costs),
            false => instances.plan(costs),
        };
        self.buffers.resize(plans.iter().len(), Vec::new());
        for (column, buffer) in plans.iter().zip(&mut self.buffers) {
            let size = column.attribute.buffer_size(capacity) as usize;
            if buffer.len() != size && !self.keeps_contents {
                buffer.clear();
            }
            buffer.resize(size, GARBAGE);
            let (kind, ranges) = match column.plan {
                Plan::Nothing => ("nothing", Vec::new()),
                Plan::Whole => ("whole", std::iter::once(0..column.bytes.len()).collect()),
                Plan::Ranges(ranges) => {
                    assert_eq!(ranges.len(), ranges.clone().count());
                    ("ranges", ranges.collect())
                }
                Plan::Scatter(blocks) => {
                    assert!(costs.scatter.is_some());
                    assert_eq!(blocks.len(), blocks.clone().count());
                    let size = blocks.block_size();
                    bytes += 4 * blocks.len();
                    let starts = blocks.map(|block| block as usize * size);
                    ("scatter", starts.map(|start| start..start + size).collect())
                }
            };
            calls += if kind == "scatter" { 2 } else { ranges.len() };
            assert!(ranges.is_sorted_by(|a, b| a.end <= b.start), "{ranges:?}");
            for range in ranges {
                assert!(!range.is_empty() && range.start % 4 == 0 && range.end % 4 == 0);
                bytes += range.len();
                buffer[range.clone()].copy_from_slice(&column.bytes[range]);
            }
            assert!(buffer.starts_with(column.bytes), "{:?}", column.attribute);
            self.kinds.push(kind);
        }
        let counters = plans.finish();
        let skipped = self.kinds.iter().filter(|&&kind| kind == "nothing").count();
        assert_eq!(counters.attribute_uploads_skipped, skipped as u64);
        assert_eq!(counters.attribute_uploads_made, (self.kinds.len() - skipped) as u64);
        assert_eq!((counters.upload_calls, counters.bytes_uploaded), (calls as u64, bytes as u64));
        assert!(was_dirty || bytes == 0);
        assert_eq!(
            [instances.slot_count(), instances.capacity()],
            [extent.slot_count, extent.capacity]
        );
        // A mirror that keeps nothing has yet to fill buffers of the lower capacity.
        assert_eq!(instances.is_dirty(), extent.capacity < capacity && extent.slot_count > 0);
        counters
    }
}
