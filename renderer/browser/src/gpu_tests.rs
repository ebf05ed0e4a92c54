//! Runs the renderer's GPU tests, one after another in one page.

use std::time::Instant;

use crate::chromium::{Chromium, despite_one_crash};
use crate::report::{Result, Tally};
use crate::site::Site;

const BOTH: &[&str] = &["webgpu", "webgl2"];
const WEBGPU: &[&str] = &["webgpu"];
const WEBGL2: &[&str] = &["webgl2"];

/// What is left out: on which backends, why, and parts of the names of those tests.
const LEFT_OUT: &[(&[&str], &str, &[&str])] = &[
    (WEBGL2, "the mesh layer needs storage buffers", &["meshes::", "mixed::"]),
    (WEBGL2, "it is about WebGPU", &["webgpu::"]),
    (BOTH, "a page has no threads", &["odd_points_spoil_no_other_pick"]),
    (
        WEBGPU,
        "WebGPU ignores limits below its defaults",
        &[
            "a_device_that_lacks_something_is_refused",
            "a_device_without_compute_gets_the_same_contents",
            "a_rectangle_too_large_for_the_device_fails_alone",
            "more_slots_than_the_device_holds_are_refused",
            "usages_that_the_device_cannot_have_are_refused",
            "what_is_too_large_for_the_device_is_refused",
        ],
    ),
    (
        BOTH,
        "thousands of readbacks take minutes in a browser",
        &["culling_changes_no_pick", "soak::", "ten_thousand_moves"],
    ),
    (WEBGPU, "it takes minutes on Chromium's software adapter", &["a_million_instances"]),
];

/// Runs the tests whose names contain `filter`.
pub(crate) fn run(site: &Site, backend: &str, filter: &str, tally: &Tally) -> Result<()> {
    let open = || Chromium::open(site, &format!("tests/index.html?{backend}"), "window.run");
    let mut browser = open()?;
    let exports: Vec<String> = serde_json::from_value(browser.evaluate("tests")?)?;
    if exports.is_empty() {
        return Err("the page has no tests".into());
    }
    let mut healthy = Some(browser);
    for export in exports {
        let name = export.trim_start_matches("test__").replace("__", "::");
        if !name.contains(filter) {
            continue;
        }
        let left_out = LEFT_OUT.iter().find(|(backends, _, names)| {
            backends.contains(&backend) && names.iter().any(|part| name.contains(part))
        });
        if let Some((_, reason, _)) = left_out {
            tally.skip(backend, &name, reason);
            continue;
        }
        let start = Instant::now();
        let outcome = despite_one_crash(|| {
            // After a failure the browser is dropped, since its page is in no state to go on.
            let mut browser = healthy.take().map_or_else(open, Ok)?;
            let ran = browser.evaluate(&format!("run('{export}')"));
            // A panic's message is in the console, and says more than the exception that follows it.
            browser.check_console().and(ran)?;
            healthy = Some(browser);
            Ok(())
        });
        tally.report(backend, &name, start, outcome);
    }
    Ok(())
}
