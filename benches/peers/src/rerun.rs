//! Our pick and frame beside Rerun's.

use becalm_benches::frame::OurFrame;
use becalm_benches::gpu::Gpu;
use becalm_benches::pick::OurPick;
use becalm_benches::scenes::SIZE;
use becalm_benches::timing::{medians, print_ratio, print_time};
use becalm_renderer::{picking::LogicalPos, wgpu};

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

/// Rerun has no padding, so it gets the points at the size that shows. The cube is so dense that one shows
/// under each pointer, and our padding changes no answer.
fn pick(gpu: &Gpu, adapter: &wgpu::Adapter) {
    let mut indexed = OurPick::new(gpu, SCENE, PICKED_POINTS);
    let mut unindexed = OurPick::unindexed(gpu, SCENE, PICKED_POINTS);
    let mut theirs = Rerun::new(adapter, SCENE, PICKED_POINTS, SCENE.settings().point_size_px);
    let mut answers = [const { Vec::new() }; 3];
    let [with_index, without_index, of_rerun] = &mut answers;
    let [indexed_time, unindexed_time, their_time] = medians(
        9,
        [
            (200, &mut at_each_pointer(with_index, |at| indexed.pick(gpu, at))),
            (1, &mut at_each_pointer(without_index, |at| unindexed.pick(gpu, at))),
            (1, &mut at_each_pointer(of_rerun, |at| theirs.pick(at))),
        ],
    );
    assert!(with_index.iter().all(Option::is_some), "the cube is dense");
    assert_eq!(with_index[..of_rerun.len()], of_rerun[..], "Rerun picks other points");
    assert_eq!(without_index, of_rerun, "Rerun picks other points than we do with no index");
    print_time("our pick, 2,500,000 points", indexed_time);
    print_time("our pick with no index", unindexed_time);
    print_time("Rerun's pick, cropped to a pixel, with no visible pass", their_time);
    print_ratio("pick_vs_rerun", their_time, indexed_time);
    print_ratio("unindexed_pick_vs_rerun", their_time, unindexed_time);
}

/// Each call picks at the scene's next pointer, and notes the answer.
fn at_each_pointer(
    answers: &mut Vec<Option<u32>>,
    mut pick: impl FnMut(LogicalPos) -> Option<u32>,
) -> impl FnMut() {
    let mut pointers = SCENE.pointers();
    move || answers.extend(pointers.next().map(&mut pick))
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
