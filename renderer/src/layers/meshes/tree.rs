//! Finds the instances near a pick without visiting them all.
//!
//! An instance that leaves its leaf's sphere becomes a stray, which every search visits, until
//! enough strays have come to rest to pay for a new tree.

use glam::Vec3;

use super::{
    bounds::{Frustum, Sphere},
    slot_set::SlotSet,
};

/// Slots in a leaf, and leaves in a branch.
const FAN_OUT: usize = 32;
/// So few strays are searched in less time than a pick takes.
const FREE_STRAYS: usize = 2048;
/// In place of a leaf's number.
const ABSENT: u32 = u32::MAX;
const STRAY: u32 = u32::MAX - 1;

#[derive(Debug, Default)]
pub(super) struct Tree {
    /// In the order of the leaves.
    slots: Vec<u32>,
    leaves: Vec<Sphere>,
    branches: Vec<Sphere>,
    leaf_of_slot: Vec<u32>,
    strays: SlotSet,
    stray_count: usize,
}

impl Tree {
    pub(super) fn grow(&mut self, capacity: usize) {
        super::grow(&mut self.leaf_of_slot, capacity, ABSENT);
    }

    /// Notes where a slot's instance now is.
    pub(super) fn place(&mut self, slot: u32, sphere: &Sphere) {
        let leaf = &mut self.leaf_of_slot[slot as usize];
        let at_home = self.leaves.get(*leaf as usize).is_some_and(|leaf| leaf.contains(sphere));
        if !at_home && *leaf != STRAY {
            *leaf = STRAY;
            self.strays.insert(slot);
            self.stray_count += 1;
        }
    }

    /// Whether building anew would pay, if `moving` instances keep moving.
    pub(super) fn is_worn(&self, moving: usize) -> bool {
        self.stray_count > FREE_STRAYS + self.slots.len() / 16 + 2 * moving
    }

    pub(super) fn rebuild(&mut self, spheres: &[Sphere], slots: impl Iterator<Item = u32>) {
        let mut items: Vec<_> = slots.map(|slot| (spheres[slot as usize].center, slot)).collect();
        split(&mut items);
        self.slots = items.iter().map(|&(_, slot)| slot).collect();
        self.strays.clear();
        self.stray_count = 0;
        self.leaf_of_slot.fill(ABSENT);
        for (index, &slot) in self.slots.iter().enumerate() {
            self.leaf_of_slot[slot as usize] = (index / FAN_OUT) as u32;
        }
        let leaf = |slots: &[u32]| Sphere::around(slots.iter().map(|&slot| spheres[slot as usize]));
        self.leaves = self.slots.chunks(FAN_OUT).map(leaf).collect();
        let branch = |leaves: &[Sphere]| Sphere::around(leaves.iter().copied());
        self.branches = self.leaves.chunks(FAN_OUT).map(branch).collect();
    }

    /// Each placed slot that may reach the frustum, once, and some others.
    pub(super) fn search<'a>(&'a self, frustum: &'a Frustum) -> impl Iterator<Item = u32> + 'a {
        let children =
            |parent: usize, len: usize| parent * FAN_OUT..len.min((parent + 1) * FAN_OUT);
        (0..self.branches.len())
            .filter(move |&branch| frustum.reaches(&self.branches[branch]))
            .flat_map(move |branch| children(branch, self.leaves.len()))
            .filter(move |&leaf| frustum.reaches(&self.leaves[leaf]))
            .flat_map(move |leaf| &self.slots[children(leaf, self.slots.len())])
            .filter(|&&slot| self.leaf_of_slot[slot as usize] != STRAY)
            .copied()
            .chain(self.strays.iter())
    }
}

/// Splits along the longest axis at powers of two, so that leaves and branches are compact cells.
fn split(items: &mut [(Vec3, u32)]) {
    if items.len() <= FAN_OUT {
        return;
    }
    let sample = items.iter().step_by(items.len().div_ceil(64));
    let (min, max) = sample.fold((Vec3::INFINITY, Vec3::NEG_INFINITY), |(min, max), item| {
        (min.min(item.0), max.max(item.0))
    });
    let axis = (max - min).max_position();
    let middle = items.len().next_power_of_two() / 2;
    items.select_nth_unstable_by(middle, |a, b| a.0[axis].total_cmp(&b.0[axis]));
    let (low, high) = items.split_at_mut(middle);
    split(low);
    split(high);
}

#[cfg(test)]
mod tests {
    use glam::Mat4;

    use super::*;

    /// Scattered evenly through the visible box of the identity camera.
    fn scattered(index: u32) -> Sphere {
        let steps = [0.819_172_513_4, 0.671_043_606_7, 0.549_700_477_9];
        let [x, y, z] = steps.map(|step| (f64::from(index) * step).fract() as f32);
        Sphere { center: Vec3::new(x * 2.0 - 1.0, y * 2.0 - 1.0, z), radius: 0.01 }
    }

    #[test]
    fn search_misses_nothing_and_visits_little_while_instances_move() {
        let count = 20_000;
        let mut spheres: Vec<_> = (0..count).map(scattered).collect();
        let mut tree = Tree::default();
        tree.grow(spheres.len());
        tree.rebuild(&spheres, 0..count - 100);
        for slot in (0..count).filter(|&slot| slot % 50 < 2 || slot >= count - 100) {
            let sphere = &mut spheres[slot as usize];
            match slot % 2 {
                0 => *sphere = scattered(slot + count),
                _ => sphere.center.x += 0.02,
            }
            tree.place(slot, sphere);
            tree.place(slot, sphere);
        }
        for probe in 0..100 {
            let at = scattered(probe * 7).center;
            let frustum = Frustum::new(&Mat4::IDENTITY, [at.x, at.x + 0.01], [at.y, at.y + 0.01]);
            let reaches = |slot: &u32| frustum.reaches(&spheres[*slot as usize]);
            let mut found: Vec<_> = tree.search(&frustum).collect();
            assert!(found.len() < spheres.len() / 8, "visited {}", found.len());
            found.retain(reaches);
            found.sort_unstable();
            assert_eq!(found, (0..count).filter(reaches).collect::<Vec<_>>());
        }
    }

    #[test]
    fn instances_that_keep_moving_do_not_wear_the_tree() {
        let mut tree = Tree::default();
        tree.grow(10_000);
        (0..10_000).for_each(|slot| tree.place(slot, &scattered(slot)));
        assert!(tree.is_worn(100));
        assert!(!tree.is_worn(10_000));
    }
}
