//! Which tests run, and how they end.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::Instant;

use crate::backend::Backend;
use crate::chromium::despite_one_crash;

pub(crate) type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// Prints how each test ended, and counts them. It passes over those that the filter does not match.
#[derive(Default)]
pub(crate) struct Tally {
    filter: String,
    passed: AtomicU32,
    failed: AtomicU32,
    skipped: AtomicU32,
}

impl Tally {
    pub(crate) fn new(filter: &str) -> Self {
        Self { filter: filter.to_owned(), ..Self::default() }
    }

    pub(crate) fn run(&self, backend: Backend, name: &str, test: impl FnMut() -> Result<()>) {
        let Some(title) = self.title_if_wanted(backend, name) else { return };
        let start = Instant::now();
        match despite_one_crash(test) {
            Ok(()) => {
                self.passed.fetch_add(1, Relaxed);
                println!("{title} ... ok, {:.1} s", start.elapsed().as_secs_f32());
            }
            Err(error) => {
                self.failed.fetch_add(1, Relaxed);
                println!("{title} ... FAILED\n{error}\n");
            }
        }
    }

    pub(crate) fn skip(&self, backend: Backend, name: &str, reason: &str) {
        let Some(title) = self.title_if_wanted(backend, name) else { return };
        self.skipped.fetch_add(1, Relaxed);
        println!("{title} ... left out: {reason}");
    }

    fn title_if_wanted(&self, backend: Backend, name: &str) -> Option<String> {
        let title = format!("{backend} {name}");
        title.contains(&self.filter).then_some(title)
    }

    pub(crate) fn close(self) -> Result<()> {
        let passed = self.passed.into_inner();
        let failed = self.failed.into_inner();
        let skipped = self.skipped.into_inner();
        println!("\n{passed} passed, {failed} failed, {skipped} skipped");
        if failed > 0 {
            Err("tests failed in the browser".into())
        } else if passed == 0 {
            Err("no test ran".into())
        } else {
            Ok(())
        }
    }
}
