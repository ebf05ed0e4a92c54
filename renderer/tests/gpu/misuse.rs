//! Scenes that a host has put together wrongly.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use becalm_renderer::picking::{
    DepthDirection, Event, IdLayout, Input, LogicalPos, LogicalRect, Object, Source,
};
use becalm_renderer::{Pick, Pickable, Picker, PickerConfig, PickerError, pickable};

use crate::stage::{STARS, Stage, WALL, named, point};

struct Meddler(fn(&mut Pick<'_>) -> Result<(), PickerError>);

impl Pickable for Meddler {
    fn draw_ids(&self, pick: &mut Pick<'_>) -> Result<(), PickerError> {
        self.0(pick)
    }

    fn contains(&self, _: &Object) -> bool {
        false
    }
}

#[test]
fn a_layer_of_another_depth_direction_or_id_layout_is_refused() {
    let stage = Stage::showing(&[point(20, 20, 50.0)]);
    let [mut reversed, mut wider] = [PickerConfig::default(); 2];
    reversed.depth = DepthDirection::Reversed;
    wider.ids = IdLayout::new(6).unwrap();
    for config in [reversed, wider] {
        let mut picker = Picker::new(&stage.gpu.device, &stage.gpu.queue, config).unwrap();
        let refused = picker.frame_drawn(stage.view(), &[&stage.walls, &stage.points]);
        assert_eq!(refused, Err(PickerError::Unsuited(1)));
    }
}

#[test]
fn a_binding_that_the_device_lacks_fails_the_pick_and_spoils_no_later_one() {
    let mut stage = Stage::showing(&[point(20, 20, 50.0)]);
    for meddler in [
        Meddler(|pick| pick.bind_uniforms(9, &[0; 16])),
        Meddler(|pick| pick.bind_uniforms(0, &vec![0; 1 << 20])),
        Meddler(|pick| pick.bind_candidates(99, &[0; 16])),
    ] {
        let scene: [&dyn Pickable; 2] = [&stage.points, &meddler];
        stage.picker.frame_drawn(stage.view(), &scene).unwrap();
        stage.picker.input(Input::Moved(LogicalPos::new(20.0, 20.0)));
        let events = stage.gpu.settle(&mut stage.picker, &scene);
        assert!(matches!(events[..], [Event::Failed { .. }]), "{events:?}");
    }
    stage.frame();
    assert_eq!(stage.star_at(20.0, 20.0), Some(0));
}

#[test]
fn one_parts_scissor_and_viewport_do_not_reach_the_next() {
    let mut stage = Stage::showing(&[point(20, 20, 50.0)]);
    let meddler = Meddler(|pick| {
        pick.pass().set_scissor_rect(0, 0, 0, 0);
        pick.pass().set_viewport(0.0, 0.0, 9.0, 9.0, 0.0, 1.0);
        Ok(())
    });
    let scene: [&dyn Pickable; 2] = [&meddler, &stage.points];
    stage.picker.frame_drawn(stage.view(), &scene).unwrap();
    assert_eq!(named(stage.gpu.hover(&mut stage.picker, &scene, [20.0, 20.0])), Some((STARS, 0)));
}

#[test]
fn a_pass_that_wgpu_rejects_fails_and_its_error_is_not_swallowed() {
    let mut stage = Stage::showing(&[point(20, 20, 50.0)]);
    let errors = Arc::new(AtomicUsize::new(0));
    let counter = Arc::clone(&errors);
    stage
        .gpu
        .device
        .on_uncaptured_error(Arc::new(move |_| _ = counter.fetch_add(1, Ordering::Relaxed)));
    let meddler = Meddler(|pick| {
        pick.pass().set_scissor_rect(0, 0, 9999, 9999);
        Ok(())
    });
    // The readback buffer holds a hit each time, under one seal and then under the other.
    for good_picks in 1..3 {
        stage.frame();
        (0..good_picks).for_each(|_| assert_eq!(stage.star_at(20.0, 20.0), Some(0)));
        let scene: [&dyn Pickable; 2] = [&stage.points, &meddler];
        stage.picker.frame_drawn(stage.view(), &scene).unwrap();
        stage
            .picker
            .select(LogicalRect::new(LogicalPos::new(0.0, 0.0), LogicalPos::new(50.0, 50.0)));
        let events = stage.gpu.settle(&mut stage.picker, &scene);
        assert!(matches!(events[..], [Event::Failed { .. }, Event::Failed { .. }]), "{events:?}");
    }
    assert!(errors.load(Ordering::Relaxed) >= 4);
}

#[test]
fn a_source_that_is_shared_too_large_or_unlisted_is_named() {
    const VAST: Source = Source::new(31);
    let mut stage = Stage::showing(&[point(20, 20, 50.0)]);
    let view = stage.view();
    for (sources, words) in [(&[STARS], "source 3 is listed by both"), (&[VAST], "source 31")] {
        let part = pickable(sources, |_| Ok(()));
        let refused = stage.picker.frame_drawn(view, &[&stage.points, &part]).unwrap_err();
        assert!(refused.to_string().contains(words), "{refused}");
    }

    let mistaken = pickable(&[WALL], |pick| stage.points.draw_ids(pick));
    stage.picker.frame_drawn(view, &[&mistaken]).unwrap();
    stage.picker.input(Input::Moved(LogicalPos::new(20.0, 20.0)));
    let events = stage.gpu.settle(&mut stage.picker, &[&mistaken]);
    let is_named =
        matches!(&events[..], [Event::Failed { reason, .. }] if reason.contains("source 3"));
    assert!(is_named, "{events:?}");
}
