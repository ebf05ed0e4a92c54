//! Counts what each thread takes from the heap.

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Usage {
    pub(crate) allocations: usize,
    /// Allocated and not yet freed.
    pub(crate) bytes: isize,
}

pub(crate) fn measure<T>(work: impl FnOnce() -> T) -> (T, Usage) {
    let mut result = None;
    let info = allocation_counter::measure(|| result = Some(work()));
    let usage =
        Usage { allocations: info.count_total as usize, bytes: info.bytes_current as isize };
    (result.unwrap(), usage)
}
