//! Serial numbers that are unique within the process.

use std::sync::atomic::{AtomicU64, Ordering};

/// A number above all that were given before. As a revision or a tag, it keeps a layer that is
/// rebuilt from being taken for the one it replaces.
pub(crate) fn next() -> u64 {
    static LAST: AtomicU64 = AtomicU64::new(0);
    LAST.fetch_add(1, Ordering::Relaxed) + 1
}
