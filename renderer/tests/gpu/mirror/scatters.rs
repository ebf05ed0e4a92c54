//! Every version of the scatter shader.

use becalm_renderer::instancing::{Attribute, Instances, attribute_set};

use super::{assert_holds, mirror, scatter};
use crate::support::Gpu;

attribute_set! {
    /// Each way in which the scatter shader can divide a block among invocations.
    #[derive(Clone, Copy, Default)]
    struct Sizes {
        two: [u32; 2] as TWO,
        four: [u32; 4] as FOUR,
        five: [u32; 5] as FIVE,
        six: [u32; 6] as SIX,
        eight: [u32; 8] as EIGHT,
        twelve: [u32; 12] as TWELVE,
        many: [u32; 32] as MANY,
    }
}

#[test]
fn scatters_place_blocks_of_any_size_and_number() {
    fn check<const N: usize>(gpu: &Gpu, attribute: Attribute<Sizes, [u32; N]>) {
        let mut mirror = mirror(gpu);
        let mut instances = Instances::default();
        let handles: Vec<_> = (0..300).map(|_| instances.insert(Sizes::default())).collect();
        mirror.set_costs(scatter());
        mirror.upload(&mut instances).unwrap();
        let mut truth = [[0; N]; 300];
        let mut words = 1..;
        // Falling counts leave the tail of an older packet behind the new one.
        for count in [1, 130, 65, 64, 5, 4, 3, 1] {
            for slot in (count % 7..300).step_by(2).take(count) {
                truth[slot] = std::array::from_fn(|_| words.next().unwrap());
                instances.set(handles[slot], attribute, truth[slot]).unwrap();
            }
            mirror.upload(&mut instances).unwrap();
            assert_holds(gpu, &mirror, attribute, truth.iter().copied());
        }
    }
    let gpu = Gpu::new();
    check(&gpu, Sizes::TWO);
    check(&gpu, Sizes::FOUR);
    check(&gpu, Sizes::FIVE);
    check(&gpu, Sizes::SIX);
    check(&gpu, Sizes::EIGHT);
    check(&gpu, Sizes::TWELVE);
    check(&gpu, Sizes::MANY);
}
