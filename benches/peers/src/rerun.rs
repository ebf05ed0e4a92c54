//! Our pick and frame beside Rerun's.

use becalm_benches::frame::OurFrame;
use becalm_benches::gpu::Gpu;
use becalm_benches::pick::{OurPick, PICK_RADIUS_PX, PlainPick};
use becalm_benches::scenes::SIZE;
use becalm_benches::timing::{medians, print_ratio, print_time};
use becalm_renderer::wgpu;

use crate::rerun_cloud::Rerun;
use crate::{DRAWN_POINTS, PICKED_POINTS, SCENE};

pub fn compare(gpu: &Gpu) {
    // Rerun asks for a device of its own, on our adapter.
    let instance =
        wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let adapters = pollster::block_on(instance.enumerate_adapters(wgpu::Backends::all()));
    let adapter = adapters.iter().find(|adapter| adapter.get_info() == gpu.device.adapter_info());
    let adapter = adapter.expect("our adapter is still there");
    pick(gpu, adapter);
    frame(gpu, adapter);
}

fn pick(gpu: &Gpu, adapter: &wgpu::Adapter) {
    let mut ours = OurPick::new(gpu, SCENE, PICKED_POINTS);
    let mut theirs = Rerun::new(adapter, SCENE, PICKED_POINTS, PICK_RADIUS_PX);
    let mut our_pointers = SCENE.pointers();
    let mut their_pointers = SCENE.pointers();
    let mut our_answers = Vec::new();
    let mut their_answers = Vec::new();
    let [our_time, their_time] = medians(
        15,
        [
            (200, &mut || our_answers.extend(our_pointers.next().map(|at| ours.pick(gpu, at)))),
            (1, &mut || their_answers.extend(their_pointers.next().map(|at| theirs.pick(at)))),
        ],
    );
    assert!(their_answers.iter().all(Option::is_some), "the cube is dense");
    // Rerun has no rule that a point which shows beats a padded one, so compare with a plain id pass.
    let plain = PlainPick::new(gpu, SCENE, PICKED_POINTS);
    let plain_answers = SCENE.pointers().map(|at| plain.cropped(gpu, at));
    assert!(
        plain_answers.take(3).eq(their_answers[..3].iter().copied()),
        "Rerun picks other points"
    );
    assert!(our_answers.iter().all(Option::is_some));
    print_time("our pick, 2,500,000 points", our_time);
    print_time("Rerun's pick, cropped to a pixel, with no visible pass", their_time);
    print_ratio("pick_vs_rerun", their_time, our_time);
}

fn frame(gpu: &Gpu, adapter: &wgpu::Adapter) {
    let mut ours = OurFrame::new(gpu, SCENE, DRAWN_POINTS);
    let mut theirs = Rerun::new(adapter, SCENE, DRAWN_POINTS, SCENE.settings().point_size_px);
    let lit = theirs.lit_pixels();
    let matrix = SCENE.clip_from_world();
    assert!(!lit[0], "the background is dark");
    for position in SCENE.positions(DRAWN_POINTS) {
        let ndc = matrix.project_point3(position);
        let x = (1.0 + ndc.x) * SIZE[0] as f32;
        let y = (1.0 - ndc.y) * SIZE[1] as f32;
        let pixel = y as usize / 2 * SIZE[0] as usize + x as usize / 2;
        assert!(lit[pixel], "Rerun does not draw {position} where we do");
    }

    let [our_time, their_time] =
        medians(25, [(1, &mut || ours.draw(gpu)), (1, &mut || theirs.frame())]);
    print_time("our frame, 250,000 points", our_time);
    print_time("Rerun's frame, with no MSAA or compositing", their_time);
    print_ratio("frame_vs_rerun", their_time, our_time);
}
