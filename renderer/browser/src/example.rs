//! Uses the example page with real pointer events, as a visitor would.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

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
const SIZE: [u32; 2] = [900, 600];
/// The camera looks at the sun, which is point 0 and about 24 pixels in radius.
const SUN: [u32; 2] = [450, 300];
const EMPTY_SPACE: [u32; 2] = [880, 20];
const SHIFT: u32 = 8;

/// Leaves a screenshot in the site's scratch folder.
pub(crate) fn run(site: &Site, backend: &str) -> Result<()> {
    // Chromium's software adapter takes seconds for a frame of the default cloud.
    let page = &format!("?{backend}&points=10000");
    let name = if backend == "webgl2" { "WebGL2" } else { "WebGPU" };
    let browser = &mut Chromium::open(site, page, &format!("{STATUS}?.startsWith('{name}')"))?;
    let size =
        json!({ "width": SIZE[0], "height": SIZE[1], "deviceScaleFactor": 1.5, "mobile": false });
    browser.call("Emulation.setDeviceMetricsOverride", size)?;
    browser.wait_for(&format!("document.getElementById('canvas').width == {}", SIZE[0] * 3 / 2))?;
    browser.wait_for(&format!("{STATUS}.includes('indexed')"))?;
    let (frames, plain) = (scene_frames(browser)?, above_the_sun(browser)?);

    mouse(browser, "mouseMoved", SUN, json!({}))?;
    browser.wait_for(&format!("{CARD}.startsWith('Point 0\\n')"))?;
    ensure(above_the_sun(browser)? != plain, "the hovered point has no outline")?;
    mouse(browser, "mouseMoved", EMPTY_SPACE, json!({}))?;
    browser.wait_for(&format!("{CARD} == ''"))?;
    ensure(above_the_sun(browser)? == plain, "the outline stayed")?;

    let around_the_sun = [[440, 290], [460, 290], [460, 310], [440, 310]];
    drag(browser, &around_the_sun, SHIFT)?;
    browser.wait_for(&format!("{STATUS}.includes(' 1 selected')"))?;
    drag(browser, &[[560, 230], [680, 210], [700, 330], [590, 340]], SHIFT)?;
    browser.wait_for(&format!(r"/\d\d selected/.test({STATUS})"))?;
    ensure(scene_frames(browser)? == frames, "hovering and selecting drew the scene")?;

    drag(browser, &[[100, 100], [120, 100], [160, 110]], 0)?;
    mouse(browser, "mouseMoved", SUN, json!({}))?;
    browser.wait_for(&format!("{CARD}.startsWith('Point 0\\n')"))?;
    ensure(scene_frames(browser)? != frames, "turning drew no frame")?;

    let screenshot = browser.call("Page.captureScreenshot", json!({}))?;
    let png = BASE64_STANDARD.decode(screenshot["data"].as_str().unwrap_or_default())?;
    std::fs::write(site.scratch.join(format!("{backend}.png")), png)?;
    browser.check_console()?;

    if backend == "webgl2" {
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
    (event["type"], event["x"], event["y"]) = (kind.into(), x.into(), y.into());
    browser.call("Input.dispatchMouseEvent", event).map(drop)
}
