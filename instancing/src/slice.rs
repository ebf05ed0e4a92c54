//! Finding the changes in a plain slice that the host owns.

use core::{fmt, marker::PhantomData};

use bytemuck::Pod;

use crate::room::{MAX_SLOTS, NoRoom, Room};
use crate::{AttributeInfo, ColumnPlan, Costs, column::Column};

/// About this many bytes are compared at once. Only a stretch that differs is read element by element.
const STRETCH: usize = 4 << 10;

/// A copy of a slice, which finds what changed in the slice and plans its upload. It serves a host that
/// keeps its data in a `Vec` of its own, and tracks nothing.
///
/// Elements are compared bit for bit, by their index. So removing the first changes all the others,
/// which [`Instances::sync`](crate::Instances::sync) avoids.
///
/// ```
/// use becalm_instancing::{Costs, Plan, TrackedSlice};
///
/// let mut heights = vec![0.0_f32; 100_000];
/// let mut tracked = TrackedSlice::default();
/// tracked.follow(&heights)?;
/// tracked.clear_changes(); // As after the first upload.
///
/// heights[7] = 2.5;
/// tracked.follow(&heights)?;
/// let Plan::Ranges(ranges) = tracked.plan(&Costs::default()).plan else { panic!() };
/// assert!(ranges.eq([28..32]));
/// # Ok::<(), becalm_instancing::NoRoom>(())
/// ```
pub struct TrackedSlice<T> {
    column: Column,
    len: u32,
    room: Room,
    element: PhantomData<fn(T)>,
}

impl<T: Pod> TrackedSlice<T> {
    /// What a graphics API needs to know about an element. A zero-sized `T` does not compile.
    pub const ELEMENT: AttributeInfo = AttributeInfo::of_element::<T>();

    /// Makes the copy equal to `slice`, and marks the elements that differ or are new. Call it once for
    /// each upload. With no change it costs about a comparison of the bytes, and takes no more memory.
    ///
    /// # Errors
    /// If the slice has more than 2³¹ elements, or the allocator refuses. Nothing changes then.
    pub fn follow(&mut self, slice: &[T]) -> Result<(), NoRoom> {
        let no_room = NoRoom { additional: slice.len().saturating_sub(self.len as usize) };
        let len = u32::try_from(slice.len()).ok().filter(|&len| len <= MAX_SLOTS).ok_or(no_room)?;
        if len > self.room.capacity() {
            let capacity = self.room.larger(len);
            self.column.allocate(capacity).map_err(|_| no_room)?;
            self.room.grow_to(capacity);
        }

        let (common, added) = slice.split_at(len.min(self.len) as usize);
        self.compare(common);
        if len < self.len {
            self.column.cover_padding(len);
            self.column.truncate(len);
        }
        self.column.append(common.len() as u32..len, bytemuck::cast_slice(added));
        self.len = len;
        if self.room.uploaded(len) {
            self.column.shrink_to(self.room.capacity());
        }
        Ok(())
    }

    /// The length of the last slice.
    pub fn len(&self) -> u32 {
        self.len
    }

    /// Whether the last slice was empty.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The number of elements that the GPU buffer should have room for. It rises and falls like
    /// [`Instances::capacity`](crate::Instances::capacity). If you replace the buffer when it changes,
    /// either copy the old contents into the new one, or call [`invalidate`](Self::invalidate).
    pub fn capacity(&self) -> u32 {
        self.room.capacity()
    }

    /// Marks every element, for a buffer that is new or was lost.
    pub fn invalidate(&mut self) {
        self.column.dirty.mark_range(0..self.len);
    }

    /// Plans the cheapest upload of the marked elements.
    pub fn plan(&self, costs: &Costs) -> ColumnPlan<'_> {
        let plan = self.column.dirty.plan(size_of::<T>(), self.len, costs);
        ColumnPlan { attribute: Self::ELEMENT, bytes: self.column.bytes(self.len), plan }
    }

    /// Forgets the marks, once they are uploaded.
    pub fn clear_changes(&mut self) {
        self.column.dirty.clear();
    }

    /// `slice` is no longer than the copy.
    fn compare(&mut self, slice: &[T]) {
        let step = STRETCH.div_ceil(size_of::<T>());
        for (first, stretch) in (0..).step_by(step).zip(slice.chunks(step)) {
            let held = &self.column.bytes(self.len)[first * size_of::<T>()..];
            if held.starts_with(bytemuck::cast_slice(stretch)) {
                continue;
            }
            for (index, element) in (first as u32..).zip(stretch) {
                self.column.write(index, bytemuck::bytes_of(element));
            }
        }
    }
}

impl<T: Pod> Default for TrackedSlice<T> {
    fn default() -> Self {
        let column = Column::new(Self::ELEMENT);
        Self { column, len: 0, room: Room::default(), element: PhantomData }
    }
}

impl<T> fmt::Debug for TrackedSlice<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("TrackedSlice").field("len", &self.len).finish_non_exhaustive()
    }
}
