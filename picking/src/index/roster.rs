//! What the index stores by point index, whichever tree holds the point: when it last moved, and its
//! grades.

use alloc::{vec, vec::Vec};

/// The two numbers by which a query can filter a point.
pub(super) type Grades = [f32; 2];

/// Counts an index's updates. What was built at once is as of update 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Update(u64);

impl Update {
    pub(super) fn next(self) -> Self {
        Self(self.0 + 1)
    }
}

/// Each list ends at its last entry that is not 0, so a cloud that neither moves nor has grades pays
/// nothing for them.
#[derive(Clone, Debug, Default)]
pub(super) struct Roster {
    /// The update in which each point last moved.
    moved_in: Vec<u64>,
    /// How many moves it has noted.
    moves: u64,
    grades: [Vec<f32>; 2],
}

impl Roster {
    /// Whether a point has moved since `update`, so that a tree of that time has it in the wrong place.
    #[inline]
    pub(super) fn has_moved_since(&self, index: u32, update: Update) -> bool {
        self.moved_in.get(index as usize).is_some_and(|&moved_in| moved_in > update.0)
    }

    /// Notes a move of one of `count` points.
    pub(super) fn note_move(&mut self, index: u32, count: u32, update: Update) {
        debug_assert!(index < count, "a point that is appended has not moved");
        if self.moved_in.is_empty() {
            // The system hands out zeroed memory without touching it, which `resize` would.
            self.moved_in = vec![0; count as usize];
        }
        set(&mut self.moved_in, index, update.0);
        self.moves += 1;
    }

    pub(super) fn moves(&self) -> u64 {
        self.moves
    }

    /// Call it once no tree has a stale entry.
    pub(super) fn forget_moves(&mut self) {
        self.moved_in = Vec::new();
        self.moves = 0;
    }

    #[inline]
    pub(super) fn grades(&self, index: u32) -> Grades {
        [self.grade(index, 0), self.grade(index, 1)]
    }

    #[inline]
    fn grade(&self, index: u32, which: usize) -> f32 {
        self.grades[which].get(index as usize).copied().unwrap_or(0.0)
    }

    /// Whether either of a point's grades is above its limit.
    #[inline]
    pub(super) fn is_above(&self, index: u32, max: Grades) -> bool {
        // A grade is rarely in the cache, so one that has no limit is not read.
        let is_above =
            |which: usize| max[which] < f32::INFINITY && self.grade(index, which) > max[which];
        is_above(0) | is_above(1)
    }

    #[inline]
    pub(super) fn set_grades(&mut self, index: u32, grades: Grades) {
        for (list, grade) in self.grades.iter_mut().zip(grades) {
            // No limit hides a point whose grade is NaN. It is stored as negative infinity, which no limit
            // hides either, because a node could not take the least of its grades with NaN among them.
            set(list, index, if grade.is_nan() { f32::NEG_INFINITY } else { grade });
        }
    }

    /// Whether any grade has ever been other than 0.
    pub(super) fn has_grades(&self) -> bool {
        self.grades.iter().any(|list| !list.is_empty())
    }

    pub(super) fn has_second_grade(&self) -> bool {
        !self.grades[1].is_empty()
    }

    pub(super) fn shrink_to_fit(&mut self) {
        self.grades.iter_mut().for_each(Vec::shrink_to_fit);
    }

    pub(super) fn heap_bytes(&self) -> usize {
        bytes(&self.moved_in) + self.grades.iter().map(bytes).sum::<usize>()
    }
}

/// Grows the list only for a value that is not 0, since what is past its end reads as 0.
#[inline]
fn set<T: Copy + Default + PartialEq>(list: &mut Vec<T>, index: u32, value: T) {
    if let Some(old) = list.get_mut(index as usize) {
        *old = value;
    } else if value != T::default() {
        list.resize(index as usize, T::default());
        list.push(value);
    }
}

/// The heap memory of a list.
pub(super) fn bytes<T>(list: &Vec<T>) -> usize {
    list.capacity() * size_of::<T>()
}
