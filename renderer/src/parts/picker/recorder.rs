//! Id passes over the snapshot of a frame.

use becalm_picking::{Object, Viewport};

use super::pick::{Pick, Probe, Scope};
use super::settings::{Result, Settings};
use super::snapshot::Snapshot;
use super::{conduct::Conduct, inputs::PassInputs, pickable::Pickable, target::IdTarget};

/// The passes of one submission.
pub(super) struct Recorder<'a> {
    pub(super) scene: &'a [&'a dyn Pickable],
    pub(super) snapshot: &'a Snapshot,
    pub(super) settings: &'a Settings,
    pub(super) inputs: &'a mut PassInputs,
    pub(super) encoder: wgpu::CommandEncoder,
    pub(super) scope: Scope,
}

/// What one part draws in a pass.
#[derive(Clone, Copy)]
pub(super) enum Turn<'a> {
    Opaque,
    Blended,
    /// The window's top left is at this place in the target.
    Objects(&'a [Object], [u32; 2]),
}

impl Recorder<'_> {
    pub(super) fn leave_out(&mut self, objects: &[Object]) {
        // An object that has gone must not take the one that has its index now with it.
        for object in objects.iter().filter(|it| self.scene.iter().any(|part| part.contains(it))) {
            self.scope.left_out.entry(object.source).or_default().insert(object.index);
        }
    }

    pub(super) fn probe(&self, part: usize) -> Probe<'_> {
        Probe { scope: &self.scope, settings: self.settings, part: &self.snapshot.parts[part] }
    }

    /// Records a pass of these parts into the top left of `target`, in the order of a picture.
    pub(super) fn picture(
        &mut self,
        target: &IdTarget,
        padding_px: f32,
        parts: impl Iterator<Item = usize> + Clone,
    ) -> Result<Conduct> {
        let opaque = parts.clone().map(|part| (part, Turn::Opaque));
        self.pass(target, padding_px, opaque.chain(parts.map(|part| (part, Turn::Blended))))
    }

    pub(super) fn pass<'o>(
        &mut self,
        target: &IdTarget,
        padding_px: f32,
        turns: impl Iterator<Item = (usize, Turn<'o>)>,
    ) -> Result<Conduct> {
        let (settings, scope, window) = (self.settings, &self.scope, self.scope.window);
        let none = super::snapshot::DrawnPart::default();
        let pass = target.begin_pass(&mut self.encoder, settings.config.depth);
        let (probe, conduct) = (Probe { scope, settings, part: &none }, Conduct::default());
        let mut pick = Pick { pass, inputs: self.inputs, probe, padding_px, conduct };
        let Viewport { width, height, .. } = scope.view.viewport();
        for (part, turn) in turns {
            // A shift by whole pixels keeps the frame's own sample positions. Both are set for each
            // turn, so that none inherits another's.
            let [x, y] = if let Turn::Objects(_, cell) = turn { cell } else { [0, 0] };
            let (left, top) = (x as f32 - window.x() as f32, y as f32 - window.y() as f32);
            pick.pass.set_viewport(left, top, width as f32, height as f32, 0.0, 1.0);
            pick.pass.set_scissor_rect(x, y, window.width(), window.height());
            pick.probe.part = &self.snapshot.parts[part];
            pick.conduct.turn.is_blended = matches!(turn, Turn::Blended);
            match turn {
                Turn::Blended if !pick.conduct.phased.contains(&part) => {}
                Turn::Opaque | Turn::Blended => self.scene[part].draw_ids(&mut pick)?,
                Turn::Objects(objects, _) => self.scene[part].draw_objects(&mut pick, objects)?,
            }
            pick.conduct.end_turn(part);
        }
        Ok(pick.conduct)
    }
}
