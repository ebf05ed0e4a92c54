//! Moving an outline over a kept picture, against drawing the frame again.

use becalm_renderer::Outline;
use becalm_renderer::picking::{IdLayout, Object};

use crate::canvas::Canvas;
use crate::frame::{COLOR_FORMAT, OurFrame, TARGET};
use crate::gpu::Gpu;
use crate::scenes::{SIZE, Scene};
use crate::timing::{medians, print_ratio, print_time};

/// Prints `highlight_vs_frame`.
///
/// # Panics
/// If the outline does not show.
pub fn report(gpu: &Gpu) {
    let [mut redrawn, mut kept] = [(); 2].map(|()| OurFrame::new(gpu, Scene::Cube, 2_500_000));
    kept.build_index();
    kept.draw(gpu);
    let mut picker = kept.picker(gpu, true);
    let hover = |pointer| Some((kept.hover(gpu, &mut picker, pointer)?.object, pointer));
    let hovered: Vec<(Object, _)> = Scene::Cube.pointers().filter_map(hover).take(60).collect();
    let mut outline = Outline::new(&gpu.device, &gpu.queue, TARGET).unwrap();
    let screen = Canvas::new(gpu, COLOR_FORMAT, SIZE);
    let mut next = hovered.iter();
    let mut highlight = || {
        let (object, _) = next.next().unwrap();
        outline.prepare(&mut picker, &[&kept.layer], &[*object], [1.0, 0.0, 0.0, 1.0]).unwrap();
        screen.draw_over(gpu, &kept.canvas, |pass| outline.render(pass));
    };
    let [frame, highlight] = medians(5, [(1, &mut || redrawn.draw(gpu)), (10, &mut highlight)]);

    let (_, pointer) = hovered[59];
    let encoder = gpu.device.create_command_encoder(&Default::default());
    let row: [u32; 16] = screen.read(gpu, encoder, [pointer.x as u32 - 8, pointer.y as u32]);
    assert!(row.contains(&u32::from_ne_bytes([255, 0, 0, 255])), "no outline in {row:x?}");
    print_time("a frame of 2,500,000 points", frame);
    print_time("the kept picture copied, and another point outlined", highlight);
    print_ratio("highlight_vs_frame", frame, highlight);
}

/// Prints `outline_again_over_frame`, for half of a million points.
///
/// # Panics
/// If the outline cannot be prepared.
pub fn report_again(gpu: &Gpu) {
    let mut frame = OurFrame::new(gpu, Scene::Cube, 1_000_000);
    let [drawn] = medians(3, [(1, &mut || frame.draw(gpu))]);
    let mut picker = frame.picker(gpu, true);
    let any = frame.hover(gpu, &mut picker, Scene::Cube.pointers().next().unwrap()).unwrap().object;
    let name = |half: u32| IdLayout::default().name(any.source, 2 * half, any.tag).unwrap();
    let selection: Vec<Object> = (0..500_000).map(name).collect();
    let mut outline = Outline::new(&gpu.device, &gpu.queue, TARGET).unwrap();
    let mut prepare = || {
        outline.prepare(&mut picker, &[&frame.layer], &selection, [1.0; 4]).unwrap();
        gpu.wait();
    };
    // The first round, which draws the selection, is not counted.
    let [again] = medians(15, [(1, &mut prepare)]);
    print_time("an unchanged outline of 500,000 points, prepared again", again);
    println!("outline_again_over_frame {:.4}", again.div_duration_f64(drawn));
}
