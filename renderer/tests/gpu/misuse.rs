//! Scenes that a host has put together wrongly.

use becalm_renderer::picking::{DepthDirection, Event, IdLayout, Input, LogicalPos, Object};
use becalm_renderer::{Pick, Pickable, Picker, PickerConfig, PickerError};

use crate::stage::{STARS, Stage, named, point};

struct Meddler(fn(&mut Pick<'_>) -> Result<(), PickerError>);

impl Pickable for Meddler {
    fn uniforms(&self) -> &[u8] {
        &[]
    }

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
