//! How tests end.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::Instant;

pub(crate) type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// Prints how each test ended, and counts them.
#[derive(Default)]
pub(crate) struct Tally {
    passed: AtomicU32,
    failed: AtomicU32,
    skipped: AtomicU32,
}

impl Tally {
    pub(crate) fn report(&self, backend: &str, name: &str, start: Instant, outcome: Result<()>) {
        let (count, verdict) = match outcome {
            Ok(()) => (&self.passed, format!("ok, {:.1} s", start.elapsed().as_secs_f32())),
            Err(error) => (&self.failed, format!("FAILED\n{error}\n")),
        };
        count.fetch_add(1, Relaxed);
        println!("{backend} {name} ... {verdict}");
    }

    pub(crate) fn skip(&self, backend: &str, name: &str, reason: &str) {
        self.skipped.fetch_add(1, Relaxed);
        println!("{backend} {name} ... left out: {reason}");
    }

    pub(crate) fn close(self) -> Result<()> {
        let [passed, failed, skipped] =
            [self.passed, self.failed, self.skipped].map(AtomicU32::into_inner);
        println!("\n{passed} passed, {failed} failed, {skipped} skipped");
        match (passed, failed) {
            (_, 1..) => Err("tests failed in the browser".into()),
            (0, _) => Err("no test ran".into()),
            _ => Ok(()),
        }
    }
}
