//! Id passes over the snapshot of a frame.

use becalm_picking::{Object, Window};

use super::pick::{Pick, Probe, Turn};
use super::pickable::Scene;
use super::scope::{Points, Scope};
use super::settings::{PickerError, Result, Settings};
use super::snapshot::{DrawnPart, Snapshot};
use super::{inputs::PassInputs, target::IdTarget, transfer::Transfer, viewports::Viewports};

/// All that an id pass is drawn from, but the scene.
pub(super) struct PickedFrame {
    pub(super) settings: Settings,
    pub(super) snapshot: Option<Snapshot>,
    /// A new number for each frame, and for each change of settings that alters its ids.
    pub(super) picture: u64,
    pub(super) viewports: Viewports,
    pub(super) inputs: PassInputs,
}

impl PickedFrame {
    /// A recorder for all of the scene but the objects in `except`, unless the picker needs a frame.
    pub(super) fn recorder<'a>(
        &'a mut self,
        scene: Scene<'a>,
        except: &[Object],
    ) -> Result<Recorder<'a>> {
        let snapshot = self.snapshot.as_ref().filter(|snapshot| snapshot.is_of(scene));
        let snapshot = snapshot.ok_or(PickerError::NeedsFrame)?;
        self.viewports.land(&mut self.inputs);
        Ok(Recorder {
            scene,
            snapshot,
            settings: &self.settings,
            picture: self.picture,
            may_overhang: matches!(self.viewports, Viewports::MayOverhang),
            encoder: self.inputs.start(),
            inputs: &mut self.inputs,
            scope: Scope::new(snapshot.view, scene, except),
            points: Points::default(),
            drew_unsearched: false,
        })
    }
}

/// The passes of one submission.
pub(super) struct Recorder<'a> {
    pub(super) scene: Scene<'a>,
    snapshot: &'a Snapshot,
    pub(super) settings: &'a Settings,
    pub(super) picture: u64,
    /// Whether a viewport may reach outside its target.
    pub(super) may_overhang: bool,
    pub(super) inputs: &'a mut PassInputs,
    pub(super) encoder: wgpu::CommandEncoder,
    pub(super) scope: Scope,
    pub(super) points: Points,
    /// Whether some part has drawn with no search to narrow it.
    pub(super) drew_unsearched: bool,
}

/// What one part is asked to draw in a pass.
#[derive(Clone, Copy)]
pub(super) struct Task<'a> {
    pub(super) part: usize,
    pub(super) content: Content<'a>,
    /// How far to the right and down its window is moved, so that several can share a target.
    pub(super) shift: [u32; 2],
}

#[derive(Clone, Copy)]
pub(super) enum Content<'a> {
    Opaque,
    Blended,
    Objects(&'a [Object]),
}

/// The kinds of things that a pass may have drawn.
#[derive(Clone, Copy, Default)]
pub(super) struct Drew {
    pub(super) points: bool,
    pub(super) surfaces: bool,
    pub(super) blended: bool,
}

pub(super) fn size_of_window(window: Window) -> [u32; 2] {
    [window.width(), window.height()]
}

impl Recorder<'_> {
    /// Discards the passes so far.
    pub(super) fn restart(&mut self) {
        self.encoder = self.inputs.start();
    }

    pub(super) fn probe(&self, part: usize, window: Window) -> Probe<'_> {
        let part = &self.snapshot.parts[part];
        Probe { scope: &self.scope, window, settings: self.settings, part }
    }

    /// The size of a target for windows of up to this size.
    pub(super) fn target_size(&self, window_size: [u32; 2]) -> [u32; 2] {
        if self.may_overhang { window_size } else { size_of_window(self.scope.view.full_window()) }
    }

    pub(super) fn new_target(&self, size: [u32; 2]) -> Result<IdTarget> {
        IdTarget::new(&self.inputs.gpu, size, self.settings.config.order)
    }

    /// Where a window's top left pixel is drawn in a target.
    fn corner(&self, window: Window) -> [u32; 2] {
        if self.may_overhang { [0, 0] } else { [window.x(), window.y()] }
    }

    /// Adds an image to `transfer`. It starts at the window's corner, and has this size.
    pub(super) fn copy(
        &mut self,
        transfer: &mut Transfer,
        target: &IdTarget,
        window: Window,
        size: [u32; 2],
    ) {
        let corner = self.corner(window);
        transfer.copy(&mut self.encoder, target, corner, size);
    }

    /// Records a pass of the whole scene.
    pub(super) fn draw_scene(
        &mut self,
        target: &IdTarget,
        window: Window,
        padding_px: f32,
    ) -> Result<Drew> {
        self.draw_parts(target, window, padding_px, 0..self.scene.len())
    }

    /// Records a pass of these parts, in the order of a picture.
    pub(super) fn draw_parts(
        &mut self,
        target: &IdTarget,
        window: Window,
        padding_px: f32,
        parts: std::ops::Range<usize>,
    ) -> Result<Drew> {
        let tasks = [Content::Opaque, Content::Blended].into_iter().flat_map(|content| {
            parts.clone().map(move |part| Task { part, content, shift: [0, 0] })
        });
        self.draw(target, window, padding_px, tasks)
    }

    /// Records a pass of these tasks.
    pub(super) fn draw<'t>(
        &mut self,
        target: &IdTarget,
        window: Window,
        padding_px: f32,
        tasks: impl Iterator<Item = Task<'t>>,
    ) -> Result<Drew> {
        let whole = self.scope.view.full_window();
        debug_assert!(whole.union(window) == whole, "a pick would name what the frame clipped");
        let [left, top] = self.corner(window);
        let viewport = self.scope.view.viewport();
        let no_part = DrawnPart::default();
        let mut pick = Pick {
            pass: target.begin_pass(&mut self.encoder, self.settings.config.depth),
            inputs: self.inputs,
            points: &mut self.points,
            probe: Probe { scope: &self.scope, window, settings: self.settings, part: &no_part },
            padding_px,
            turn: Turn::default(),
        };
        let mut drew = Drew::default();
        // Only the parts that ask about the blended phase get a turn in it.
        let mut have_blended = Vec::new();
        for Task { part, content, shift } in tasks {
            let is_blended = matches!(content, Content::Blended);
            if is_blended && !have_blended.contains(&part) {
                continue;
            }
            // The viewport moves by whole pixels, which keeps the frame's own sample positions. It and
            // the scissor are set for each turn, so that no part inherits another's.
            let x = left + shift[0];
            let y = top + shift[1];
            pick.pass.set_viewport(
                x as f32 - window.x() as f32,
                y as f32 - window.y() as f32,
                viewport.width as f32,
                viewport.height as f32,
                0.0,
                1.0,
            );
            pick.pass.set_scissor_rect(x, y, window.width(), window.height());

            pick.probe.part = &self.snapshot.parts[part];
            pick.turn.is_blended = is_blended;
            match content {
                Content::Opaque | Content::Blended => self.scene[part].draw_ids(&mut pick)?,
                Content::Objects(objects) => self.scene[part].draw_objects(&mut pick, objects)?,
            }

            let turn = std::mem::take(&mut pick.turn);
            let has_drawn = turn.may_have_drawn_points || turn.drew_surfaces;
            drew.points |= turn.may_have_drawn_points;
            drew.surfaces |= turn.drew_surfaces;
            drew.blended |= has_drawn && is_blended;
            self.drew_unsearched |= has_drawn && !turn.searched;
            if turn.asked_phase {
                have_blended.push(part);
            }
            pick.points.unnamed.add_turn(part, turn.watch);
        }
        Ok(drew)
    }
}
