//! The real window, on an X server of its own.

use winit::{event_loop::EventLoop, platform::x11::EventLoopBuilderExtX11};

use super::desktop::{self, Desktop};
use crate::common::Outcome;

/// In the plan a unit is 40 pixels, and the origin is at 600,200. Cube 0 is at 480,200, cube 2
/// hides cube 1 at the origin, cube 3 is at 720,200 and cube 4 at 600,320.
#[test]
fn a_mouse_hovers_selects_and_drags_in_both_views() -> Outcome {
    if desktop::is_the_example() {
        return crate::run(EventLoop::builder().with_x11().with_any_thread(true).build()?);
    }
    let is_white = |rgb| rgb == [255; 3];
    let is_orange = |[red, green, blue]: [u8; 3]| red > 250 && green < 200 && blue < 10;
    let is_red = |[red, green, _]: [u8; 3]| red > 150 && green < 100;
    let mut desktop = Desktop::open(1)?;
    desktop.expect("scene frame");
    desktop.focus();
    desktop.after("mousemove 200 200", "view 0 hovers Some(1)");

    // None of these draws the scene.
    let frames = desktop.scene_frames;
    desktop.after("mousemove 480 200", "view 1 hovers Some(0)");
    desktop.expect_pixel(459, 200, is_white);
    desktop.after("mousemove 600 200 click 3", "under the pointer: [2, 1]");
    desktop.after("mousemove 720 200 click 1", "selected [3]");
    let lasso = "mousemove 550 150 mousedown 1 mousemove 650 150 mousemove 650 390 \
                     mousemove 550 390 mouseup 1";
    desktop.after(lasso, "selected [1, 2, 4]");
    desktop.expect_pixel(579, 320, is_orange);
    assert_eq!(desktop.scene_frames, frames);

    // A drag goes on outside the window and over the other view, and finds its drop target.
    desktop.xdotool("mousemove 480 200 mousedown 1 mousemove 480 80");
    desktop.expect_pixel(480, 80, is_red);
    desktop.after(
        "mousemove 200 200 mousemove 900 600 mousemove 730 210 mouseup 1",
        "cube 0 is at [3.2, 0.0, 0.2]",
    );
    desktop.expect("under the pointer: [3]");

    // The second button is never released.
    desktop
        .after("mousemove 600 320 mousedown 1 mousemove 500 320 mousedown 3", "cube 4 is put back");
    desktop.after("mouseup 1 mousemove 600 320", "view 1 hovers Some(4)");
    Ok(())
}
