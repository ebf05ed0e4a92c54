//! A finger's tap, which has a wide radius and must be right at its first try.

use becalm_renderer::Picker;
use becalm_renderer::picking::{Button, Input, LogicalPos, Mode, Source};

use super::points::{COUNT, cube, indexed};
use crate::frame::OurFrame;
use crate::gpu::Gpu;
use crate::scenes::Scene;
use crate::timing::{medians, print_ratio, print_time};

/// 12 logical pixels on a dense screen.
const RADIUS_PX: u32 = 24;

/// Prints the `tap_` ratios.
pub(super) fn report(gpu: &Gpu) {
    let frame = OurFrame::of(gpu, &[indexed(cube(COUNT))], Scene::Cube.settings());
    let [mut hovered, mut tapped, mut occluded] = [(); 3].map(|()| {
        let mut picker = frame.picker(gpu, true);
        picker.set_radius_px(RADIUS_PX).unwrap();
        (picker, Scene::Cube.pointers())
    });
    // That such a source may hide a point is enough to stop a tap from being narrowed.
    occluded.0.set_mode(Source::new(1), Mode::Occluder);
    let [hover, narrowed, whole] = medians(
        20,
        [
            (10, &mut || _ = frame.hover(gpu, &mut hovered.0, hovered.1.next().unwrap())),
            (10, &mut || tap(gpu, &frame, &mut tapped.0, tapped.1.next().unwrap())),
            (1, &mut || tap(gpu, &frame, &mut occluded.0, occluded.1.next().unwrap())),
        ],
    );
    print_time("a tap with a radius of 24 in 1M points", narrowed);
    print_time("the same if a source is an occluder", whole);
    print_ratio("tap_over_hover", narrowed, hover);
    print_ratio("tap_occluded_over_hover", whole, hover);
}

fn tap(gpu: &Gpu, frame: &OurFrame, picker: &mut Picker, at: LogicalPos) {
    picker.input(Input::Pressed(Button::Touch, at));
    picker.input(Input::Released(Button::Touch, at));
    picker.update(&[&frame.layer]);
    while picker.needs_poll() {
        gpu.wait();
        picker.update(&[&frame.layer]);
    }
    assert!(picker.next_event().is_some(), "no tap was answered at {at:?}");
}
