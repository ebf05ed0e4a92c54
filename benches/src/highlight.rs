//! Moving an outline over a kept picture, against drawing the frame again.

use becalm_renderer::Outline;
use becalm_renderer::picking::Object;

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
    let (screen, mut next) = (Canvas::new(gpu, COLOR_FORMAT, SIZE), hovered.iter());
    let mut highlight = || {
        let (object, _) = next.next().unwrap();
        outline.prepare(&mut picker, &[&kept.layer], &[*object], [1.0, 0.0, 0.0, 1.0]).unwrap();
        screen.draw_over(gpu, &kept.canvas, |pass| outline.render(pass));
    };
    let [frame, highlight] = medians(5, [(1, &mut || redrawn.draw(gpu)), (10, &mut highlight)]);

    let (pointer, encoder) =
        (hovered[59].1, gpu.device.create_command_encoder(&Default::default()));
    let row: [u32; 16] = screen.read(gpu, encoder, [pointer.x as u32 - 8, pointer.y as u32]);
    assert!(row.contains(&u32::from_ne_bytes([255, 0, 0, 255])), "no outline in {row:x?}");
    print_time("a frame of 2,500,000 points", frame);
    print_time("the kept picture copied, and another point outlined", highlight);
    print_ratio("highlight_vs_frame", frame, highlight);
}
