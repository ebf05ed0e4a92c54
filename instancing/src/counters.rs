//! What uploads cost.

use core::ops::AddAssign;

/// The work of one upload. Sum them with `+=`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counters {
    /// Columns or other arrays that had no change, of which nothing was sent.
    pub attribute_uploads_skipped: u64,
    /// Columns or other arrays of which something was sent.
    pub attribute_uploads_made: u64,
    /// Elements sent, including the unchanged ones inside a merged range.
    pub elements_written: u64,
    /// Bytes sent, including the indices of scatters.
    pub bytes_uploaded: u64,
    /// Buffer writes and scatter dispatches.
    pub upload_calls: u64,
}

impl AddAssign for Counters {
    fn add_assign(&mut self, other: Self) {
        self.attribute_uploads_skipped += other.attribute_uploads_skipped;
        self.attribute_uploads_made += other.attribute_uploads_made;
        self.elements_written += other.elements_written;
        self.bytes_uploaded += other.bytes_uploaded;
        self.upload_calls += other.upload_calls;
    }
}
