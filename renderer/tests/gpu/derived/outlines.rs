//! Outlines of parts that can draw single objects and of those that cannot, held to the rule for a line.

use std::cell::Cell;

use becalm_renderer::picking::LogicalLength;
use becalm_renderer::{KeptPicture, Outline, TargetError, WidthError};

use super::*;

const FLOOR: &[[f32; 3]] = &[[8.0, 8.0, 0.75], [44.0, 44.0, 0.75]];
const PROPS: &[[f32; 3]] = &[[20.0, 20.0, 0.5], [-22.0, 30.0, 0.25]];
const WHITE: [f32; 4] = [1.0; 4];

fn outline(gpu: &Gpu) -> Outline {
    Outline::new(&gpu.device, &gpu.queue, canvas(gpu, 1).format).unwrap()
}

/// Whether each pixel has a line, in a picture of just the selected objects. `in_front` is their order.
fn owed(selected: &Image, in_front: &[Object], width_px: u32, is_around_each: bool) -> Vec<bool> {
    let place = |pixel| in_front.iter().position(|&own| Some(own) == shown(selected, pixel));
    let is_on_line = |pixel @ [x, y]: [u32; 2]| {
        let span = |at: u32| at.saturating_sub(width_px)..SIDE.min(at + width_px + 1);
        let square = span(y).flat_map(|row| span(x).map(move |column| [column, row]));
        let near = square
            .filter(|it| it[0].abs_diff(x).pow(2) + it[1].abs_diff(y).pow(2) <= width_px.pow(2));
        let own = place(pixel);
        near.filter_map(place).any(|other| own.is_none_or(|own| is_around_each && other < own))
    };
    pixels().map(is_on_line).collect()
}

fn lines(picture: &Image) -> Vec<bool> {
    picture.pixels.iter().map(|&pixel| pixel == [255; 4]).collect()
}

#[test]
fn every_kind_of_part_gets_the_same_line_around_all_or_around_each_at_any_width() {
    let gpu = Gpu::new();
    let draws = [Recipe::new(0, FLOOR).make(&gpu), Recipe::new(1, PROPS).make(&gpu)];
    let selection = [object(1, 1), object(1, 0), object(0, 0)];
    let selected = picture_of(
        &gpu,
        1,
        &[Recipe::new(0, &FLOOR[..1]).make(&gpu), Recipe::new(1, PROPS).make(&gpu)],
    );
    let [floor, props] = draws.each_ref().map(Squares::part);
    let scenes: [&[&dyn Pickable]; 4] = [
        &[&Listed(&draws)],
        &[&floor, &props],
        &[&floor, &Listed(&draws[1..])],
        &[&Listed(&draws[..1]), &props],
    ];
    let mut outline = outline(&gpu);
    for scene in scenes {
        let mut picker = picker_of(&gpu, scene);
        for (scale_factor, is_around_each) in [(1.0, false), (2.0, true)] {
            let view = View::new(Mat4::IDENTITY, view().viewport(), scale_factor).unwrap();
            outline.set_width(LogicalLength(2.0)).unwrap();
            outline.set_around_each(is_around_each);
            let owed = owed(&selected, &selection, 2 * scale_factor as u32, is_around_each);

            // The frame is recorded, and a pick is submitted before it is.
            let mut encoder = gpu.device.create_command_encoder(&Default::default());
            outline.record(&mut encoder, &mut picker, view, scene, &selection, WHITE).unwrap();
            gpu.hover(&mut picker, scene, [30.0; 2]);
            gpu.queue.submit([encoder.finish()]);
            assert!(lines(&canvas(&gpu, 1).draw(&gpu, |pass| outline.render(pass))) == owed);

            picker.frame_drawn(view, scene).unwrap();
            outline.prepare(&mut picker, scene, &selection, WHITE).unwrap();
            assert!(lines(&canvas(&gpu, 1).draw(&gpu, |pass| outline.render(pass))) == owed);
        }
    }
    assert_eq!(outline.set_width(LogicalLength(0.0)), Err(WidthError(0.0)));
}

#[test]
fn a_closure_is_drawn_once_as_an_outline_passes_between_its_objects_and_no_other_part_is() {
    let gpu = Gpu::new();
    let draws = [Recipe::new(0, FLOOR).make(&gpu), Recipe::new(1, PROPS).make(&gpu)];
    let counts = [Cell::new(0), Cell::new(0)];
    let [floor, props] = [0, 1].map(|at| {
        let count = &counts[at];
        draws[at].ids.part(move |pass| {
            count.update(|count| count + 1);
            pass.draw(0..4, 0..2);
        })
    });
    let scene: &[&dyn Pickable] = &[&floor, &props];
    let mut picker = picker_of(&gpu, scene);
    let mut outline = outline(&gpu);
    for objects in [[object(1, 0)], [object(1, 1)]] {
        outline.prepare(&mut picker, scene, &objects, WHITE).unwrap();
    }
    assert_eq!(counts.each_ref().map(Cell::get), [0, 1]);
}

#[test]
fn an_outline_frees_its_memory_with_its_selection() {
    let gpu = Gpu::new();
    let draws = [Recipe::new(0, FLOOR).make(&gpu)];
    let scenes: [&[&dyn Pickable]; 2] = [&[&Listed(&draws)], &[&draws[0].part()]];
    for scene in scenes {
        let mut picker = picker_of(&gpu, scene);
        gpu.hover(&mut picker, scene, [30.0; 2]);
        let mut outline = outline(&gpu);
        let mut alive_with = |objects: &[Object]| {
            let mut encoder = gpu.device.create_command_encoder(&Default::default());
            outline.record(&mut encoder, &mut picker, view(), scene, objects, WHITE).unwrap();
            gpu.queue.submit([encoder.finish()]);
            outline.prepare(&mut picker, scene, objects, WHITE).unwrap();
            gpu.wait();
            gpu.live_resources()
        };
        let [before, with, after] = [&[][..], &[object(0, 0)], &[]].map(&mut alive_with);
        assert!(before < with && after == before, "{before} {with} {after}");
    }
}

#[test]
fn a_kept_picture_is_rendered_as_it_was_drawn() {
    let gpu = Gpu::new();
    let canvas = canvas(&gpu, 1);
    let expected = picture_of(&gpu, 1, &[Recipe::new(1, PROPS).make(&gpu)]);
    let mut kept = KeptPicture::new(&gpu.device, &gpu.queue, canvas.format).unwrap();
    kept.resize([SIDE; 2]).unwrap();
    let painted = Recipe { compare: None, ..Recipe::new(1, PROPS) };
    let pipeline = painted.with_descriptor(&gpu, |it| gpu.device.create_render_pipeline(&it));
    let mut encoder = gpu.device.create_command_encoder(&Default::default());
    let ops =
        wgpu::Operations { load: wgpu::LoadOp::Clear(wgpu::Color::BLACK), ..Default::default() };
    let color = wgpu::RenderPassColorAttachment {
        view: kept.texture(),
        depth_slice: None,
        resolve_target: None,
        ops,
    };
    let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &[Some(color)],
        ..Default::default()
    });
    pass.set_pipeline(&pipeline);
    pass.draw(0..4, 0..2);
    drop(pass);
    gpu.queue.submit([encoder.finish()]);

    for size in [[0, 1], [1, u32::MAX]] {
        assert!(matches!(kept.resize(size), Err(TargetError::Size { .. })));
    }
    kept.resize([SIDE; 2]).unwrap();
    assert!(canvas.draw(&gpu, |pass| kept.render(pass)) == expected);
}
