//! Editing disjoint runs of slots at once, as on several threads.

use alloc::vec::Vec;
use core::{fmt, marker::PhantomData, ops::Range};

use bytemuck::Pod;

use crate::changes::WORD;
use crate::column::{Column, Piece};
use crate::{Attribute, AttributeSet, Handle, Instances, StaleHandle, slots::Slots, sync::Roster};

/// Why a [`Run`] refused a handle.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RunError {
    /// The handle names no living instance.
    #[error(transparent)]
    Stale(#[from] StaleHandle),
    /// The instance lives in another run.
    #[error("slot {} is not in this run, which has the slots {slots:?}", handle.slot())]
    Outside {
        /// The handle that was refused.
        handle: Handle,
        /// The slots of the run.
        slots: Range<u32>,
    },
}

/// Mutable access to every attribute of a range of slots, so that one thread can edit those while other
/// threads edit the rest. [`Instances::split_mut`] makes them.
pub struct Run<'a, S> {
    range: Range<u32>,
    /// One for each attribute.
    pieces: Vec<Piece<'a>>,
    slots: &'a Slots,
    roster: &'a Roster,
    set: PhantomData<fn(S) -> S>,
}

impl<'a, S: AttributeSet> Run<'a, S> {
    /// Its slots, vacant ones too.
    pub fn slots(&self) -> Range<u32> {
        self.range.clone()
    }

    /// Its living instances, by ascending slot. The run can be edited while this is read.
    pub fn handles(&self) -> impl Iterator<Item = Handle> + Clone + use<'a, S> {
        let slots = self.slots;
        self.slots().filter_map(move |slot| slots.occupant(slot))
    }

    /// As [`Instances::key_of`].
    pub fn key_of(&self, handle: Handle) -> Option<u64> {
        self.roster.key(self.slots.check(handle).ok()?)
    }

    /// The attributes of an instance that lives in this run.
    #[inline]
    pub fn get(&self, handle: Handle) -> Option<S> {
        let at = self.check(handle).ok()?;
        Some(S::__assemble(|index| self.pieces[index].element(at, S::ATTRIBUTES[index].size())))
    }

    /// Sets one attribute of one instance. As with [`Instances::set`], the same value again is no change.
    ///
    /// # Errors
    /// If the handle names no instance that lives in this run.
    #[inline]
    pub fn set<T: Pod>(
        &mut self,
        handle: Handle,
        attribute: Attribute<S, T>,
        value: T,
    ) -> Result<(), RunError> {
        let at = self.check(handle)?;
        self.pieces[attribute.info().index()].write(at, bytemuck::bytes_of(&value));
        Ok(())
    }

    /// Gives the instance's place in the run.
    #[inline]
    fn check(&self, handle: Handle) -> Result<usize, RunError> {
        let slot = self.slots.check(handle)?;
        if !self.range.contains(&slot) {
            return Err(RunError::Outside { handle, slots: self.slots() });
        }
        Ok((slot - self.range.start) as usize)
    }
}

impl<S> fmt::Debug for Run<'_, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Run").field("slots", &self.range).finish_non_exhaustive()
    }
}

/// Columns whose pieces are lent to threads. Dropping it updates their summaries of changes, even if a
/// thread has panicked.
struct Lent<'a>(&'a mut [Column]);

impl Drop for Lent<'_> {
    fn drop(&mut self) {
        self.0.iter_mut().for_each(|column| column.dirty.summarise());
    }
}

impl<S: AttributeSet> Instances<S> {
    /// Splits all slots into runs of about equal length, and gives them to `edit` in ascending order.
    /// Hand each to a thread of your own, or of any pool. Their writes are compared and tracked as
    /// those of [`set`](Self::set) are.
    ///
    /// There are at most `parts` runs, and a `parts` of 0 counts as 1. Each starts at a multiple of 64.
    ///
    /// ```
    /// use becalm_instancing::{Instance, Instances};
    ///
    /// let mut props: Instances = Instances::default();
    /// # for _ in 0..1000 { props.insert(Instance::default()); }
    /// props.split_mut(4, |runs| {
    ///     std::thread::scope(|scope| {
    ///         for mut run in runs {
    ///             scope.spawn(move || {
    ///                 for prop in run.handles() {
    ///                     run.set(prop, Instance::LIGHT, 0.5).expect("it is in this run");
    ///                     run.set(prop, Instance::SKY_LIGHT, 0.25).expect("it is in this run");
    ///                 }
    ///             });
    ///         }
    ///     });
    /// });
    /// assert!(props.column(Instance::LIGHT).iter().all(|&light| light == 0.5));
    /// ```
    pub fn split_mut<R>(&mut self, parts: usize, edit: impl FnOnce(Vec<Run<'_, S>>) -> R) -> R {
        let slot_count = self.slot_count();
        // No two runs may share a word of marks.
        let len = (slot_count as usize).div_ceil(parts.max(1)).max(1).next_multiple_of(WORD);
        let run = |start: u32| Run {
            range: start..start + (slot_count - start).min(len as u32),
            pieces: Vec::with_capacity(S::ATTRIBUTES.len()),
            slots: &self.store.slots,
            roster: &self.store.roster,
            set: PhantomData,
        };
        let lent = Lent(&mut self.store.columns[..S::ATTRIBUTES.len()]);
        let mut runs: Vec<_> = (0..slot_count).step_by(len).map(run).collect();
        for column in lent.0.iter_mut() {
            for (run, piece) in runs.iter_mut().zip(column.pieces(len)) {
                run.pieces.push(piece);
            }
        }
        edit(runs)
    }
}
