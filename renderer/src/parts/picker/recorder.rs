//! Id passes over the snapshot of a frame.

use becalm_picking::{Object, Source, Window};

use super::conduct::{Aim, Conduct};
use super::inputs::PassInputs;
use super::pick::{Pick, Probe, Slow};
use super::pickable::Pickable;
use super::settings::{PickerConfig, PickerError, Settings};
use super::snapshot::Snapshot;
use super::target::IdTarget;

/// One submission's passes, and what the parts said in them.
pub(super) struct Recorder<'a> {
    pub(super) scene: &'a [&'a dyn Pickable],
    pub(super) snapshot: &'a Snapshot,
    pub(super) config: &'a PickerConfig,
    pub(super) settings: &'a Settings,
    pub(super) inputs: &'a mut PassInputs,
    /// Sorted.
    pub(super) except: Vec<Object>,
    /// Sources to treat as ignored.
    pub(super) omitted: Vec<Source>,
    pub(super) aim: Option<Aim>,
    pub(super) slow: Option<(Source, Slow)>,
}

/// What one part draws in a pass.
#[derive(Clone, Copy)]
pub(super) enum Turn<'a> {
    Opaque,
    Blended,
    /// The window's top left is at this place in the target.
    Objects(&'a [Object], [u32; 2]),
}

/// These parts' turns in the order of a picture.
pub(super) fn picture<'a>(
    parts: impl Iterator<Item = usize> + Clone,
) -> impl Iterator<Item = (usize, Turn<'a>)> {
    [Turn::Opaque, Turn::Blended]
        .into_iter()
        .flat_map(move |turn| parts.clone().map(move |part| (part, turn)))
}

impl Recorder<'_> {
    pub(super) fn probe(&self, part: usize) -> Probe<'_> {
        let Self { config, settings, except, omitted, .. } = self;
        let (view, snapshot) = (&self.snapshot.view, &self.snapshot.parts[part].uniforms);
        Probe { view, snapshot, config, settings, except, omitted }
    }

    /// Records one pass.
    pub(super) fn pass<'o>(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        target: &IdTarget,
        window: Window,
        padding_px: f32,
        turns: impl Iterator<Item = (usize, Turn<'o>)>,
    ) -> Result<Conduct, PickerError> {
        let Self { scene, snapshot, config, settings, except, omitted, aim, slow, .. } = self;
        let (view, viewport) = (&snapshot.view, snapshot.view.viewport());
        let mut pick = Pick {
            pass: target.begin_pass(encoder, config.depth),
            inputs: self.inputs,
            probe: Probe { view, snapshot: &[], config, settings, except, omitted },
            window,
            padding_px,
            turn: (0, false),
            conduct: Conduct::default(),
            aim,
            slow,
        };
        let [width, height] = [viewport.width, viewport.height].map(|side| side as f32);
        for (part, turn) in turns {
            // A shift by whole pixels keeps the frame's own sample positions. Both are set for each
            // turn, so that none inherits another's.
            let [x, y] = if let Turn::Objects(_, cell) = turn { cell } else { [0, 0] };
            let (left, top) = (x as f32 - window.x() as f32, y as f32 - window.y() as f32);
            pick.pass.set_viewport(left, top, width, height, 0.0, 1.0);
            pick.pass.set_scissor_rect(x, y, window.width(), window.height());
            pick.probe.snapshot = &snapshot.parts[part].uniforms;
            pick.turn = (part, matches!(turn, Turn::Blended));
            match turn {
                Turn::Opaque => scene[part].draw_ids(&mut pick)?,
                Turn::Blended => scene[part].draw_blended_ids(&mut pick)?,
                Turn::Objects(objects, _) => scene[part].draw_objects(&mut pick, objects)?,
            }
            pick.conduct.end_turn(pick.turn);
        }
        Ok(pick.conduct)
    }

    /// Records the whole scene into the top left of `target`.
    pub(super) fn scene_pass(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        target: &IdTarget,
        window: Window,
        padding_px: f32,
    ) -> Result<Conduct, PickerError> {
        self.pass(encoder, target, window, padding_px, picture(0..self.scene.len()))
    }
}
