//! Marks and plans for any array, against a set of indices.

use std::collections::BTreeSet;

use becalm_instancing::{Changes, Costs, Plan};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// Mostly at the edges of words, groups of words and pages.
fn index() -> impl Strategy<Value = u32> {
    let edges = prop::sample::select(&[1_u32, 64, 512, 4096]);
    (edges, 0..6_u32, 0..3_u32).prop_map(|(edge, n, near)| (edge * n + near).saturating_sub(1))
}

fn config() -> ProptestConfig {
    let seed = std::env::var("BECALM_SEED").map_or(4, |seed| seed.parse().expect("a u64"));
    let rng_seed = RngSeed::Fixed(seed);
    ProptestConfig { cases: 400, rng_seed, failure_persistence: None, ..Default::default() }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn a_plan_covers_exactly_the_blocks_with_marks(
        rounds in prop::collection::vec(prop::collection::vec((index(), 0..3_usize), 0..12), 1..4),
        len in index(),
        size in prop::sample::select(&[1_usize, 2, 3, 6, 8, 32]),
    ) {
        let mut changes = Changes::default();
        for marks in rounds {
            let mut truth = BTreeSet::new();
            for (first, kind) in marks {
                let run = first..first + [1, 65, 700][kind];
                if kind == 0 { changes.mark(first) } else { changes.mark_range(run.clone()) }
                truth.extend(run);
            }
            prop_assert!(changes.iter().eq(truth.iter().copied()));
            prop_assert_eq!(changes.is_empty(), truth.is_empty());
            for index in truth.iter().flat_map(|&index| [index, index + 1]) {
                prop_assert_eq!(changes.contains(index), truth.contains(&index));
            }

            let per_block = (1..).find(|count| (count * size).is_multiple_of(4)).unwrap();
            let block = per_block * size;
            let all = (len as usize).div_ceil(per_block);
            let marked: BTreeSet<_> = truth.range(..len).map(|&at| at as usize / per_block).collect();
            for scatter in [None, Some(0)] {
                let mut costs = Costs::default();
                costs.write = 0;
                costs.scatter = scatter;
                costs.scatter_byte = 0;
                let plan = changes.plan(size, len, &costs);
                let elements = plan.counters(size, len).elements_written as usize;
                let sent: Vec<usize> = match plan {
                    Plan::Nothing => Vec::new(),
                    Plan::Ranges(ranges) => ranges.flat_map(|r| r.start / block..r.end / block).collect(),
                    Plan::Scatter(blocks) => blocks.map(|block| block as usize).collect(),
                    Plan::Whole => {
                        prop_assert!(marked.len() >= all - all / 16);
                        continue;
                    }
                };
                prop_assert_eq!(elements, (sent.len() * per_block).min(len as usize));
                prop_assert!(sent.iter().eq(&marked));
            }
            changes.clear();
        }
    }
}
