//! What a search takes from the heap.

use becalm_picking::{Cover, LogicalPos, SearchScratch, glam::Vec3};

use crate::{centre, index_of, spread};

#[test]
fn a_warm_search_allocates_nothing() {
    let index = index_of(&spread(20_000, Vec3::ONE));
    let mut scratch = SearchScratch::default();
    // One pixel, tiles, and one large window; pruned, unpruned, and overflowing.
    let mut search = || {
        for radius_px in [0, 7, 100] {
            for (cover, limit) in [
                (Cover::Solid { radius_px: 6.5 }, usize::MAX),
                (Cover::Unknown, usize::MAX),
                (Cover::Unknown, 10),
            ] {
                let mut query = centre();
                let middle = LogicalPos::new(100.0, 100.0);
                query.window = query.view.window_at(middle, radius_px).unwrap();
                query.limit = limit;
                let found = index.search(&query, |_| cover, &mut scratch);
                assert_eq!(found.is_ok_and(|found| !found.is_empty()), limit > 10);
            }
        }
    };
    let mut allocations = || allocation_counter::measure(&mut search).count_total;
    assert!(allocations() > 0, "the scratch grows at first");
    assert_eq!(allocations(), 0);
}
