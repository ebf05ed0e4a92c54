//! One layer in several views, and layers that are replaced or foreign.

use becalm_renderer::glam::{Mat4, Vec3};
use becalm_renderer::instancing::Instance;
use becalm_renderer::picking::{
    Button, ClipSpace, Event, IdLayout, Input, LogicalPos, Rows, View, Viewport,
};
use becalm_renderer::{
    MeshLayer, Outline, PickOverlay, Pickable, Picker, PickerConfig, PickerError,
};

use super::{PROPS, square};
use crate::stage::{STARS, Stage, named, point};

/// One square, of side 20 around (90, 48).
pub(super) fn props(stage: &Stage) -> MeshLayer {
    let mut meshes = MeshLayer::new(
        &stage.gpu.device,
        &stage.gpu.queue,
        stage.canvas.format,
        IdLayout::default(),
    )
    .unwrap();
    let model = meshes.add_model(&square([1.0; 4]), PROPS).unwrap();
    let matrix =
        Mat4::from_translation(Vec3::new(90.0, 48.0, -50.0)) * Mat4::from_scale(Vec3::splat(10.0));
    meshes.insert(model, Instance { matrix, ..Instance::default() }).unwrap();
    meshes
}

/// Draws both layers with the scene moved right by this many pixels.
fn draw(stage: &mut Stage, meshes: &mut MeshLayer, shift_px: f32) -> View {
    let mut settings = stage.settings;
    settings.view_proj *= Mat4::from_translation(Vec3::X * shift_px);
    stage.points.prepare(&settings).unwrap();
    meshes.prepare(settings.view_proj).unwrap();
    stage.canvas.draw(&stage.gpu, |pass| {
        meshes.render_opaque(pass);
        stage.points.render(pass);
        meshes.render_translucent(pass);
    });
    View::new(settings.view_proj, stage.viewport, 1.0).unwrap()
}

#[test]
fn a_minimap_drawn_before_or_after_the_report_leaves_the_main_view_its_objects() {
    let mut stage = Stage::showing(&[point(20, 20, 50.0)]);
    let mut meshes = props(&stage);
    for report_first in [false, true] {
        let main = draw(&mut stage, &mut meshes, 0.0);
        if report_first {
            stage.picker.frame_drawn(main, &[&meshes, &stage.points]).unwrap();
        }
        let revision = stage.points.revision();
        draw(&mut stage, &mut meshes, 70.0);
        assert_eq!(stage.points.revision(), revision);
        let scene: [&dyn Pickable; 2] = [&meshes, &stage.points];
        if !report_first {
            stage.picker.frame_drawn(main, &scene).unwrap();
        }
        assert!(!stage.picker.needs_frame(&scene));
        let found = [[20.0, 20.0], [90.0, 48.0], [90.0, 20.0]]
            .map(|at| named(stage.gpu.hover(&mut stage.picker, &scene, at)));
        assert_eq!(found, [Some((STARS, 0)), Some((PROPS, 0)), None]);
        assert_eq!(stage.picker.slow_pick(), None);
    }
}

#[test]
fn a_view_must_have_the_very_matrix_and_size_that_were_prepared() {
    let mut stage = Stage::showing(&[point(20, 20, 50.0)]);
    let mut meshes = props(&stage);
    let jittered = draw(&mut stage, &mut meshes, 30.4);
    let steady = stage.settings.view_proj * Mat4::from_translation(Vec3::X * 30.0);
    let steady = View::new(steady, stage.viewport, 1.0).unwrap();
    let smaller = View::new(jittered.clip_from_world(), Viewport::whole(64, 48), 1.0).unwrap();
    let opengl = jittered.drawn_with(ClipSpace::OpenGl, Rows::BottomUp);
    for (view, reported) in [
        (steady, Err(PickerError::OtherView(0))),
        (smaller, Err(PickerError::OtherView(1))),
        (opengl, Err(PickerError::Conventions)),
        (jittered, Ok(())),
    ] {
        assert_eq!(stage.picker.frame_drawn(view, &[&meshes, &stage.points]), reported);
    }
}

#[test]
fn after_many_shadow_cameras_the_main_view_has_its_own_objects_or_is_refused() {
    let mut stage = Stage::showing(&[point(20, 20, 50.0)]);
    let mut meshes = props(&stage);
    for (shadows, reported) in [(63, Ok(())), (66, Err(PickerError::OtherView(0)))] {
        let main = draw(&mut stage, &mut meshes, 0.0);
        for shadow in 0..shadows {
            draw(&mut stage, &mut meshes, 70.0 + shadow as f32 / 100.0);
        }
        let scene: [&dyn Pickable; 2] = [&meshes, &stage.points];
        assert_eq!(stage.picker.frame_drawn(main, &scene), reported);
        // A refused frame leaves the one before, whose blocks the picker has copied.
        let hover = |at| named(stage.gpu.hover(&mut stage.picker, &scene, at));
        assert_eq!([[20.0, 20.0], [90.0, 20.0]].map(hover), [Some((STARS, 0)), None]);
    }
}

#[test]
fn a_view_whose_contents_have_been_replaced_is_refused() {
    let mut stage = Stage::showing(&[point(20, 20, 50.0)]);
    let mut meshes = props(&stage);
    let main = draw(&mut stage, &mut meshes, 0.0);
    stage.points.append(STARS, &[point(40, 20, 50.0)]).unwrap();
    draw(&mut stage, &mut meshes, 70.0);
    assert_eq!(
        stage.picker.frame_drawn(main, &[&meshes, &stage.points]),
        Err(PickerError::OtherView(1))
    );
}

#[test]
fn a_mesh_layer_replaced_in_flight_or_before_the_event_is_read_is_no_hit() {
    let mut stage = Stage::showing(&[]);
    for lands_first in [false, true] {
        let mut meshes = props(&stage);
        let view = draw(&mut stage, &mut meshes, 0.0);
        stage.picker.frame_drawn(view, &[&meshes]).unwrap();
        assert_eq!(
            named(stage.gpu.hover(&mut stage.picker, &[&meshes], [90.0, 48.0])),
            Some((PROPS, 0))
        );
        stage.picker.input(Input::Pressed(Button::Primary, LogicalPos::new(90.0, 48.0)));
        stage.picker.input(Input::Released(Button::Primary, LogicalPos::new(90.0, 48.0)));
        stage.picker.update(&[&meshes]);
        if lands_first {
            stage.gpu.wait();
            stage.picker.update(&[&meshes]);
        }
        let twin = props(&stage);
        let events = stage.gpu.settle(&mut stage.picker, &[&twin]);
        assert!(
            matches!(events[..], [Event::Hover(None), Event::Click { hit: None, .. }]),
            "{events:?}"
        );
    }
}

#[test]
fn layers_and_overlays_of_another_device_are_refused() {
    let stage = Stage::showing(&[point(20, 20, 50.0)]);
    let adapter =
        crate::platform::block_on(stage.gpu.instance.request_adapter(&Default::default())).unwrap();
    let (device, queue) =
        crate::platform::block_on(adapter.request_device(&Default::default())).unwrap();
    let mut picker = Picker::new(&device, &queue, PickerConfig::default()).unwrap();
    for layer in [&props(&stage) as &dyn Pickable, &stage.points] {
        assert_eq!(picker.frame_drawn(stage.view(), &[layer]), Err(PickerError::OtherDevice(0)));
    }

    let gpu = &stage.gpu;
    let mut outline = Outline::new(&gpu.device, &gpu.queue, stage.canvas.format).unwrap();
    let mut overlay = PickOverlay::new(&gpu.device, stage.canvas.format).unwrap();
    let mut encoder = device.create_command_encoder(&Default::default());
    picker.frame_drawn(stage.view(), &[]).unwrap();
    let outcomes = [
        outline.prepare(&mut picker, &[], &[], [1.0; 4]),
        outline.record(&mut encoder, &mut picker, stage.view(), &[], &[], [1.0; 4]),
        overlay.prepare(&mut picker, &[]),
    ];
    assert_eq!(outcomes, [Err(PickerError::OverlayDevice); 3]);
}
