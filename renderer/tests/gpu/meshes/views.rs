//! Each named view keeps its own lists.

use becalm_renderer::MeshView;

use super::*;

const MINIMAP: MeshView = MeshView::new(1);

/// It sees only the right half of what the first camera does, in its own left half.
fn beside(stage: &Stage) -> Mat4 {
    stage.camera * at(-8.0, 0.0, 0.0).matrix
}

fn render(layer: &MeshLayer, pass: &mut wgpu::RenderPass<'_>) {
    layer.render_opaque(pass);
    layer.render_translucent(pass);
}

#[test]
fn one_move_under_two_still_cameras_costs_each_view_that_move() {
    let mut stage = Stage::new();
    let speck = |number: u32| {
        let [x, y] = pixel_center(number * 1237 % (SIZE * SIZE));
        let instance = placed(at(x, y, 0.0).matrix * Mat4::from_scale(Vec3::splat(0.1)));
        tinted(instance, WHITE, if number.is_multiple_of(2) { 1.0 } else { 0.5 })
    };
    let handles: Vec<_> = (0..20_000).map(|number| stage.put(speck(number))).collect();
    let views = [(MeshView::MAIN, stage.camera), (MINIMAP, beside(&stage))];
    let frame =
        |layer: &mut MeshLayer| views.map(|(name, camera)| layer.prepare_view(name, camera));
    let [main, minimap] = frame(&mut stage.layer).map(Result::unwrap);
    assert!(main.instances_drawn == 20_000 && minimap.instances_drawn < 12_000, "{minimap:?}");

    for (&handle, x) in handles.iter().zip([-4.0, -4.0, 4.0, 4.0]) {
        stage.layer.set(handle, Instance::MATRIX, at(x, 0.0, 1.0).matrix).unwrap();
        for counters in frame(&mut stage.layer).map(Result::unwrap) {
            assert_eq!(counters.instances_tested, 1);
            assert!(counters.view_bytes_uploaded <= 32 << 10, "{counters:?}");
        }
    }
    for counters in frame(&mut stage.layer).map(Result::unwrap) {
        assert_eq!([counters.instances_tested, counters.view_upload_calls], [0, 0]);
    }
}

#[test]
fn two_views_can_share_a_submission_and_each_is_picked_as_it_was_drawn() {
    let mut stage = Stage::new();
    let [left, right] = [(-4.0, RED), (4.0, GREEN)]
        .map(|(x, color)| stage.put(tinted(at(x, 0.0, 0.0), color, 1.0)));
    let views = [(MeshView::MAIN, stage.camera), (MINIMAP, beside(&stage))];
    let canvases = [(); 2].map(|()| Canvas::new(&stage.gpu, [SIZE; 2], stage.direction));
    let mut commands = Vec::new();
    for ((name, camera), canvas) in views.into_iter().zip(&canvases) {
        stage.layer.prepare_view(name, camera).unwrap();
        commands.push(canvas.record(&stage.gpu, |pass| render(&stage.layer, pass)));
    }
    stage.gpu.queue.submit(commands);

    let expected =
        [([RED, GREEN], [Some(left), Some(right)]), ([GREEN, BLACK], [Some(right), None])];
    for (((_, camera), canvas), (colors, hits)) in views.into_iter().zip(&canvases).zip(expected) {
        stage.camera = camera;
        stage.picture = canvas.read(&stage.gpu);
        assert_eq!([-4.0, 4.0].map(|x| stage.color(x, 0.0)), colors);
        // Such a picker draws from the view's own lists.
        stage.picker = picker(&stage.gpu, stage.direction, 0);
        stage.picker.frame_drawn(stage.view(), &[&stage.layer]).unwrap();
        assert_eq!([-4.0, 4.0].map(|x| stage.pick(x, 0.0)), hits);
    }
}

#[test]
fn a_removed_view_is_freed_and_draws_nothing() {
    let mut stage = Stage::new();
    stage.put(at(4.0, 0.0, 0.0));
    stage.frame();
    let before = stage.gpu.live_resources();
    stage.layer.prepare_view(MINIMAP, beside(&stage)).unwrap();
    assert!(stage.gpu.live_resources() > before);
    stage.layer.remove_view(MINIMAP);
    assert!(stage.draw(&stage.layer).pixels.iter().all(|pixel| pixel[..3] == BLACK));
    for _ in 0..2 {
        assert_eq!(stage.frame().instances_tested, 0);
    }
    assert_eq!(stage.gpu.live_resources(), before);
}

#[test]
fn a_count_that_swings_settles_however_many_views_there_are() {
    let mut stage = Stage::new();
    let square = stage.square;
    let mut capacities = Vec::new();
    for frame in 0..200 {
        let count = if frame / 25 % 2 == 0 { 300 } else { 5 };
        stage.layer.sync((0..count).map(|key| (key, square, Instance::default()))).unwrap();
        for view in 0..6 {
            stage.layer.prepare_view(MeshView::new(view), stage.camera).unwrap();
        }
        capacities.push(stage.layer.instances().capacity());
    }
    capacities.dedup();
    assert_eq!(capacities.len(), 3, "{capacities:?}");
}
