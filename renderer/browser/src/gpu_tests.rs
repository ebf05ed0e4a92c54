//! Runs the renderer's GPU tests, one after another in one page.

use crate::backend::Backend::{self, LikeWebKit, WebGl2, WebGpu};
use crate::chromium::Chromium;
use crate::report::{Result, Tally};
use crate::site::Site;

/// Tests that are not run on some backends.
struct LeftOut {
    on: &'static [Backend],
    because: &'static str,
    /// Parts of their names.
    tests: &'static [&'static str],
}

const EVERY_BACKEND: &[Backend] = &[WebGpu, WebGl2, LikeWebKit];

const LEFT_OUT: &[LeftOut] = &[
    LeftOut {
        on: &[WebGl2],
        because: "the mesh layer needs storage buffers",
        tests: &["meshes::", "mixed::"],
    },
    LeftOut { on: &[WebGl2], because: "it is about WebGPU", tests: &["webgpu::"] },
    LeftOut { on: &[LikeWebKit], because: "a mirror sets no viewport", tests: &["mirror::"] },
    LeftOut {
        on: &[WebGpu, LikeWebKit],
        because: "the browser holds the staging memory, where a page cannot measure it",
        tests: &["meshes::staging::"],
    },
    LeftOut {
        on: EVERY_BACKEND,
        because: "a page has no threads",
        tests: &["odd_points_spoil_no_other_pick"],
    },
    LeftOut {
        on: &[WebGpu, LikeWebKit],
        because: "WebGPU ignores limits below its defaults",
        tests: &[
            "a_device_that_lacks_something_is_refused",
            "a_device_without_compute_gets_the_same_contents",
            "a_mirror_that_was_refused_recovers_once_enough_have_left",
            "a_rectangle_too_large_for_the_device_fails_alone",
            "a_slice_that_is_too_long_for_the_device_changes_nothing",
            "more_slots_than_the_device_holds_are_refused",
            "usages_that_the_device_cannot_have_are_refused",
            "what_is_too_large_for_the_device_is_refused",
        ],
    },
    LeftOut {
        on: EVERY_BACKEND,
        because: "thousands of readbacks take minutes in a browser",
        tests: &["culling_changes_no_pick", "soak::", "ten_thousand_moves"],
    },
    LeftOut {
        on: &[WebGpu, LikeWebKit],
        because: "it takes minutes on Chromium's software adapter",
        tests: &["a_million_instances"],
    },
];

impl LeftOut {
    fn covers(&self, backend: Backend, name: &str) -> bool {
        self.on.contains(&backend) && self.tests.iter().any(|part| name.contains(part))
    }
}

pub(crate) fn run(site: &Site, backend: Backend, tally: &Tally) -> Result<()> {
    let page = format!("tests/index.html?{}", backend.query());
    let open = || Chromium::open(site, backend, &page, "window.run");
    let mut browser = open()?;
    let exports: Vec<String> = serde_json::from_value(browser.evaluate("tests")?)?;
    if exports.is_empty() {
        return Err("the page has no tests".into());
    }
    let mut healthy = Some(browser);
    for export in exports {
        let name = export.trim_start_matches("test__").replace("__", "::");
        if let Some(left_out) = LEFT_OUT.iter().find(|left_out| left_out.covers(backend, &name)) {
            tally.skip(backend, &name, left_out.because);
            continue;
        }
        tally.run(backend, &name, || {
            // After a failure the browser is dropped, since its page is in no state to go on.
            let mut browser = match healthy.take() {
                Some(browser) => browser,
                None => open()?,
            };
            let ran = browser.evaluate(&format!("run('{export}')"));
            // A panic's message is in the console, and says more than the exception that follows it.
            browser.check_console()?;
            ran?;
            healthy = Some(browser);
            Ok(())
        });
    }
    Ok(())
}
