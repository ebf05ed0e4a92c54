//! Hosts that put several things behind one `Pickable`.

use becalm_renderer::glam::{Mat4, Vec4};
use becalm_renderer::instancing::Instance;
use becalm_renderer::picking::{
    Event, Input, Lasso, LogicalPos, LogicalRect, Mode, Object, Question, Source, View, Viewport,
};
use becalm_renderer::{FrameLog, Pick, Pickable, PickerError, Probe};

use super::{PROPS, square, views::props};
use crate::padding::WithBlock;
use crate::stage::{STARS, Stage, WALL, indexed, named, point};

/// The parts share the first one's uniforms.
struct Together<'a>(&'a [&'a dyn Pickable]);

impl Pickable for Together<'_> {
    fn uniforms(&self) -> &[u8] {
        self.0[0].uniforms()
    }

    fn draw_ids(&self, pick: &mut Pick<'_>) -> Result<(), PickerError> {
        self.0.iter().try_for_each(|part| part.draw_ids(pick))
    }

    fn contains(&self, object: &Object) -> bool {
        self.0.iter().any(|part| part.contains(object))
    }

    fn objects_in(&self, probe: &Probe<'_>, lasso: &Lasso) -> Vec<Object> {
        self.0.iter().flat_map(|part| part.objects_in(probe, lasso)).collect()
    }
}

#[test]
fn a_wrapped_mesh_layer_keeps_its_translucent_instances() {
    let mut stage = Stage::showing(&[]);
    let mut meshes = props(&stage);
    let prop = meshes.instances().handle_at(0).unwrap();
    meshes.set(prop, Instance::OPACITY, 0.5).unwrap();
    meshes.prepare(stage.settings.view_proj).unwrap();
    let wrapped = Together(&[&meshes]);
    stage.picker.frame_drawn(stage.view(), &[&wrapped]).unwrap();
    assert_eq!(
        named(stage.gpu.hover(&mut stage.picker, &[&wrapped], [90.0, 48.0])),
        Some((PROPS, 0))
    );
}

#[test]
fn in_one_part_padding_works_over_its_surfaces_and_not_over_its_other_points() {
    let mut stage = Stage::new();
    let others = Source::new(0);
    stage.add_wall(WALL, 0, 90.0);
    stage.points.insert(others, indexed(vec![point(26, 20, 60.0)])).unwrap();
    stage.show(&[point(20, 20, 50.0)]);
    let both = Together(&[&stage.walls, &stage.points]);
    stage.picker.frame_drawn(stage.view(), &[&both]).unwrap();
    for (x, source) in [(10, WALL), (15, STARS), (25, others)] {
        let hit = stage.gpu.hover(&mut stage.picker, &[&both], [x as f32, 20.0]);
        assert_eq!(named(hit), Some((source, 0)));
    }
}

#[test]
fn a_point_left_undrawn_by_narrowing_lets_no_pane_hide_one_of_higher_priority() {
    let mut stage = Stage::showing(&[point(20, 48, 30.0), point(40, 48, 50.0)]);
    let plain = Source::new(6);
    let mut meshes = props(&stage);
    // Two small panes over the second point. The plain one is behind it there, but is drawn last.
    for (source, centre, slope) in [(PROPS, -40.0, 0.0), (plain, -30.0, -30.0)] {
        let model = meshes.add_model(&square([1.0; 4]), source).unwrap();
        let along = Vec4::new(if source == plain { 30.0 } else { 1.0 }, 0.0, slope, 0.0);
        let x = if source == plain { 15.0 } else { 40.0 };
        let matrix =
            Mat4::from_cols(along, Vec4::Y, Vec4::Z, Vec4::new(x, 48.0, centre - 1.0, 1.0));
        meshes.insert(model, Instance { matrix, opacity: 0.5, ..Instance::default() }).unwrap();
    }
    meshes.prepare(stage.settings.view_proj).unwrap();
    let scene: [&dyn Pickable; 2] = [&meshes, &stage.points];
    stage.picker.frame_drawn(stage.view(), &scene).unwrap();
    stage.picker.set_radius_px(25).unwrap();
    stage.picker.set_mode(PROPS, Mode::Pickable { priority: 1 });
    assert_eq!(named(stage.gpu.hover(&mut stage.picker, &scene, [20.0, 48.0])), Some((PROPS, 1)));
}

#[test]
fn a_wrapped_layer_reads_its_own_camera_whatever_the_size_of_the_wrappers_block() {
    let mut stage = Stage::showing(&[point(20, 20, 50.0)]);
    let mut meshes = props(&stage);
    meshes.prepare(stage.settings.view_proj).unwrap();
    stage.canvas.draw(&stage.gpu, |pass| meshes.render_opaque(pass));
    let block = [0x3f; 200];
    for size in [0, 64, meshes.uniforms().len(), stage.points.uniforms().len(), 200] {
        let wrapped =
            [&stage.points as _, &meshes as _].map(|layer| WithBlock(layer, &block[..size]));
        let scene: [&dyn Pickable; 2] = [&wrapped[0], &wrapped[1]];
        stage.picker.frame_drawn(stage.view(), &scene).unwrap();
        for (at, source) in [([25.0, 20.0], STARS), ([90.0, 48.0], PROPS)] {
            assert_eq!(named(stage.gpu.hover(&mut stage.picker, &scene, at)), Some((source, 0)));
            assert_eq!(stage.picker.slow_pick(), None, "with {size} bytes");
        }
    }
}

/// A part that forwards a layer's log, and has a revision of its own making.
struct Revised<'a>(&'a dyn Pickable, u64);

impl Pickable for Revised<'_> {
    fn uniforms(&self) -> &[u8] {
        self.0.uniforms()
    }

    fn frames(&self) -> Option<&FrameLog> {
        self.0.frames()
    }

    fn revision(&self) -> u64 {
        self.1
    }

    fn draw_ids(&self, pick: &mut Pick<'_>) -> Result<(), PickerError> {
        self.0.draw_ids(pick)
    }

    fn contains(&self, object: &Object) -> bool {
        self.0.contains(object)
    }
}

#[test]
fn a_part_that_forwards_a_log_needs_a_frame_for_its_own_uploads_and_not_for_another_view() {
    let revisions: [fn(u64, u64) -> u64; 4] = [
        |_, own| own,
        |layer, own| layer + own,
        |layer, own| layer ^ own,
        |layer, own| layer + layer + own,
    ];
    for revision in revisions {
        let mut stage = Stage::showing(&[point(20, 20, 50.0)]);
        let view = View::new(stage.settings.view_proj, Viewport::whole(128, 96), 1.0).unwrap();
        let part = Revised(&stage.points, revision(stage.points.revision(), 0));
        stage.picker.frame_drawn(view, &[&part]).unwrap();
        for _ in ["at once", "after another view"] {
            for own in 0..5 {
                let part = Revised(&stage.points, revision(stage.points.revision(), own));
                assert_eq!(stage.picker.needs_frame(&[&part]), own > 0);
            }
            stage.settings.view_proj.w_axis.x += 0.5;
            stage.points.prepare(&stage.settings).unwrap();
            stage.canvas.draw(&stage.gpu, |pass| stage.points.render(pass));
        }
    }
}

#[test]
fn a_sum_of_revisions_shows_the_edit_of_a_layer_whose_log_is_not_forwarded() {
    for is_edited in [false, true] {
        let mut stage = Stage::showing(&[point(20, 20, 50.0)]);
        let mut meshes = props(&stage);
        let view = stage.view();
        let mut draw_both = |stage: &mut Stage| {
            stage.points.prepare(&stage.settings).unwrap();
            meshes.prepare(stage.settings.view_proj).unwrap();
            stage.canvas.draw(&stage.gpu, |pass| {
                meshes.render_opaque(pass);
                stage.points.render(pass);
            });
            let part = Revised(&meshes, meshes.revision() + stage.points.revision());
            let needed_frame = stage.picker.needs_frame(&[&part]);
            _ = stage.picker.frame_drawn(view, &[&part]);
            needed_frame
        };
        draw_both(&mut stage);

        // Both are then drawn for another view.
        if is_edited {
            stage.points.edit(STARS, &[(0, point(30, 20, 50.0))]).unwrap();
        }
        stage.settings.view_proj.w_axis.x += 0.5;
        assert_eq!(draw_both(&mut stage), is_edited);
    }
}

#[test]
fn a_wrapped_layer_is_not_picked_through_the_camera_of_a_minimap_that_was_drawn_last() {
    let mut stage = Stage::showing(&[point(20, 20, 50.0)]);
    let view = stage.view();
    stage.settings.view_proj.w_axis.x += 0.5;
    stage.points.prepare(&stage.settings).unwrap();
    stage.canvas.draw(&stage.gpu, |pass| stage.points.render(pass));
    for block in [stage.points.uniforms(), &[]] {
        let wrapped = WithBlock(&stage.points, block);
        stage.picker.frame_drawn(view, &[&wrapped]).unwrap();
        let found =
            [20.0, 52.0].map(|x| named(stage.gpu.hover(&mut stage.picker, &[&wrapped], [x, 20.0])));
        assert_eq!(found, [Some((STARS, 0)), None]);
    }
}

#[test]
fn a_wrapped_layer_is_picked_as_it_was_drawn_or_fails_once_its_block_is_gone() {
    fn shadows(stage: &mut Stage, count: usize) {
        for _ in 0..count {
            stage.settings.view_proj.w_axis.x += 0.1;
            stage.points.prepare(&stage.settings).unwrap();
        }
    }
    type Change = fn(&mut Stage);
    let changes: [(Change, bool); 4] = [
        (|stage| shadows(stage, 63), false),
        (|stage| shadows(stage, 66), true),
        (|stage| stage.settings.point_size_px = 30.0, true),
        (|stage| stage.points.edit(STARS, &[(0, point(21, 20, 50.0))]).unwrap(), true),
    ];
    for (change, is_gone) in changes {
        let mut stage = Stage::showing(&[point(20, 20, 50.0)]);
        stage.picker.frame_drawn(stage.view(), &[&WithBlock(&stage.points, &[])]).unwrap();
        change(&mut stage);
        stage.points.prepare(&stage.settings).unwrap();

        let wrapped = WithBlock(&stage.points, &[]);
        if !is_gone {
            let hover = |x| named(stage.gpu.hover(&mut stage.picker, &[&wrapped], [x, 20.0]));
            assert_eq!([26.0, 27.0].map(hover), [Some((STARS, 0)), None]);
            continue;
        }
        stage.picker.input(Input::Moved(LogicalPos::new(20.0, 20.0)));
        let events = stage.gpu.settle(&mut stage.picker, &[&wrapped]);
        let [Event::Failed { reason, .. }] = &events[..] else { panic!("{events:?}") };
        assert_eq!(*reason, PickerError::OtherView(0).to_string());
    }
}

#[test]
fn seeing_through_a_lasso_fails_once_a_wrapped_layers_block_is_gone() {
    let mut stage = Stage::showing(&[point(20, 20, 50.0)]);
    stage.picker.frame_drawn(stage.view(), &[&Together(&[&stage.points])]).unwrap();
    stage.settings.real_only = true;
    stage.points.prepare(&stage.settings).unwrap();
    let mut lasso =
        Question::rect(LogicalRect::new(LogicalPos::default(), LogicalPos::new(50.0, 50.0)));
    lasso.through = true;
    stage.picker.ask(lasso).unwrap();
    let events = stage.gpu.settle(&mut stage.picker, &[&Together(&[&stage.points])]);
    assert!(matches!(events[..], [Event::Failed { .. }]), "{events:?}");
}
