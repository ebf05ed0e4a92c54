//! Uses the example page with real pointer events, as a visitor would.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use crate::backend::Backend;
use crate::chromium::Chromium;
use crate::report::Result;
use crate::site::Site;

pub(crate) const NAME: &str = "example::hover_lasso_and_turn";

const STATUS: &str = "document.getElementById('status')?.textContent";
const CARD: &str = "document.getElementById('card').textContent";
const LOSE_CONTEXT: &str = "new Promise((lost) => {
    const canvas = document.getElementById('canvas');
    canvas.addEventListener('webglcontextlost', () => lost());
    canvas.getContext('webgl2').getExtension('WEBGL_lose_context').loseContext();
})";
const WIDTH: u32 = 900;
const HEIGHT: u32 = 600;
const SCALE: f64 = 1.5;
/// The camera looks at the sun, which is point 0 and about 24 pixels in radius.
const SUN: [u32; 2] = [450, 300];
const EMPTY_SPACE: [u32; 2] = [880, 20];
// The protocol's bits for the keys that are held.
const NO_KEY: u32 = 0;
const SHIFT: u32 = 8;

/// Leaves a screenshot in the site's scratch folder.
pub(crate) fn run(site: &Site, backend: Backend) -> Result<()> {
    // Chromium's software adapter takes seconds for a frame of the default cloud.
    let page = format!("?{}&points=10000", backend.query());
    let name = if backend == Backend::WebGl2 { "WebGL2" } else { "WebGPU" };
    let ready = format!("{STATUS}?.startsWith('{name}')");
    let browser = &mut Chromium::open(site, backend, &page, &ready)?;
    let size =
        json!({ "width": WIDTH, "height": HEIGHT, "deviceScaleFactor": SCALE, "mobile": false });
    browser.call("Emulation.setDeviceMetricsOverride", size)?;
    browser.wait_for(&format!("document.getElementById('canvas').width == {WIDTH} * {SCALE}"))?;
    browser.wait_for(&format!("{STATUS}.includes('indexed')"))?;
    let frames = scene_frames(browser)?;
    let plain = above_the_sun(browser)?;

    mouse(browser, "mouseMoved", SUN, json!({}))?;
    browser.wait_for(&format!("{CARD}.startsWith('Point 0\\n')"))?;
    ensure(above_the_sun(browser)? != plain, "the hovered point has no outline")?;
    mouse(browser, "mouseMoved", EMPTY_SPACE, json!({}))?;
    browser.wait_for(&format!("{CARD} == ''"))?;
    ensure(above_the_sun(browser)? == plain, "the outline stayed")?;

    let around_the_sun = [[440, 290], [460, 290], [460, 310], [440, 310]];
    drag(browser, &around_the_sun, SHIFT)?;
    browser.wait_for(&format!("{STATUS}.includes(' 1 selected')"))?;
    let around_some_dust = [[560, 230], [680, 210], [700, 330], [590, 340]];
    drag(browser, &around_some_dust, SHIFT)?;
    browser.wait_for(&format!(r"/\d\d selected/.test({STATUS})"))?;
    ensure(scene_frames(browser)? == frames, "hovering and selecting drew the scene")?;

    drag(browser, &[[100, 100], [120, 100], [160, 110]], NO_KEY)?;
    mouse(browser, "mouseMoved", SUN, json!({}))?;
    browser.wait_for(&format!("{CARD}.startsWith('Point 0\\n')"))?;
    ensure(scene_frames(browser)? != frames, "turning drew no frame")?;

    let screenshot = browser.call("Page.captureScreenshot", json!({}))?;
    let png = BASE64_STANDARD.decode(screenshot["data"].as_str().unwrap_or_default())?;
    std::fs::write(site.scratch.join(format!("{backend}.png")), png)?;
    browser.check_console()?;

    if backend == Backend::LikeWebKit {
        // None would mean that the patch does nothing, and more that picks keep trying.
        let refused = browser.evaluate("refusedViewports")?;
        ensure(
            refused == 1,
            &format!("{refused} viewports were refused, and not just the probe's"),
        )?;
    }
    if backend == Backend::WebGl2 {
        browser.evaluate(LOSE_CONTEXT)?;
        let noticed = browser.evaluate(&format!("{STATUS}.includes('lost')"))? == true;
        ensure(noticed, "the page missed the loss of its context")?;
    }
    Ok(())
}

fn ensure(holds: bool, fault: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(fault.into()) }
}

fn scene_frames(browser: &mut Chromium) -> Result<Value> {
    browser.evaluate(&format!(r"{STATUS}.match(/frames: (\d+)/)[1]"))
}

/// A picture of the sun's upper rim, which the card does not cover.
fn above_the_sun(browser: &mut Chromium) -> Result<Value> {
    let clip = json!({ "x": SUN[0] - 30, "y": SUN[1] - 30, "width": 60, "height": 30, "scale": 1 });
    browser.call("Page.captureScreenshot", json!({ "clip": clip }))
}

fn drag(browser: &mut Chromium, path: &[[u32; 2]], modifiers: u32) -> Result<()> {
    let held = || json!({ "button": "left", "clickCount": 1, "modifiers": modifiers });
    mouse(browser, "mouseMoved", path[0], json!({}))?;
    mouse(browser, "mousePressed", path[0], held())?;
    for &corner in &path[1..] {
        mouse(browser, "mouseMoved", corner, held())?;
    }
    mouse(browser, "mouseReleased", path[path.len() - 1], held())
}

fn mouse(browser: &mut Chromium, kind: &str, [x, y]: [u32; 2], mut event: Value) -> Result<()> {
    event["type"] = kind.into();
    event["x"] = x.into();
    event["y"] = y.into();
    browser.call("Input.dispatchMouseEvent", event).map(drop)
}
