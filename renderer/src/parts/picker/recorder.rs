//! Id passes over the snapshot of a frame.

use becalm_picking::{Object, Source, Window};

use super::inputs::PassInputs;
use super::pick::{Aim, PassReport, Pick, Probe, Slow};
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
    pub(super) aim: Option<Aim>,
    pub(super) slow: Option<(Source, Slow)>,
}

/// What one part draws, with the window's top left at `cell` in the target.
pub(super) struct Turn<'a> {
    pub(super) part: usize,
    pub(super) cell: [u32; 2],
    pub(super) draws: Draws<'a>,
}

#[derive(Clone, Copy)]
pub(super) enum Draws<'a> {
    Opaque,
    Blended,
    Objects(&'a [Object]),
}

/// These parts' turns in the order of a picture.
pub(super) fn picture<'a>(
    parts: impl Iterator<Item = usize> + Clone,
    cell: [u32; 2],
) -> impl Iterator<Item = Turn<'a>> {
    [Draws::Opaque, Draws::Blended]
        .into_iter()
        .flat_map(move |draws| parts.clone().map(move |part| Turn { part, cell, draws }))
}

impl Recorder<'_> {
    pub(super) fn probe(&self, part: usize) -> Probe<'_> {
        let Self { snapshot, config, settings, except, .. } = self;
        Probe {
            view: &snapshot.view,
            snapshot: &snapshot.parts[part].uniforms,
            config,
            settings,
            except,
        }
    }

    /// Records one pass.
    pub(super) fn pass<'o>(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        target: &IdTarget,
        window: Window,
        padding_px: f32,
        turns: impl Iterator<Item = Turn<'o>>,
    ) -> Result<PassReport, PickerError> {
        let Self { scene, snapshot, config, settings, except, aim, slow, .. } = self;
        let (view, viewport) = (&snapshot.view, snapshot.view.viewport());
        let mut pick = Pick {
            pass: target.begin_pass(encoder, config.depth),
            inputs: self.inputs,
            probe: Probe { view, snapshot: &[], config, settings, except },
            window,
            padding_px,
            padding_was_read: false.into(),
            pass_was_used: false,
            report: PassReport::default(),
            aim,
            slow,
        };
        for Turn { part, cell: [x, y], draws } in turns {
            // A shift by whole pixels keeps the frame's own sample positions. Both are set for each
            // turn, so that none inherits another's.
            let (left, top) = (x as f32 - window.x() as f32, y as f32 - window.y() as f32);
            pick.pass.set_viewport(
                left,
                top,
                viewport.width as f32,
                viewport.height as f32,
                0.0,
                1.0,
            );
            pick.pass.set_scissor_rect(x, y, window.width(), window.height());
            pick.probe.snapshot = &snapshot.parts[part].uniforms;
            match draws {
                Draws::Opaque => scene[part].draw_ids(&mut pick)?,
                Draws::Blended => scene[part].draw_blended_ids(&mut pick)?,
                Draws::Objects(objects) => scene[part].draw_objects(&mut pick, objects)?,
            }
            let report = &mut pick.report;
            if std::mem::take(pick.padding_was_read.get_mut()) && !report.padded.contains(&part) {
                report.padded.push(part);
            }
            let drew = if report.padded.contains(&part) {
                &mut report.drew_points
            } else {
                &mut report.drew_surfaces
            };
            *drew |= std::mem::take(&mut pick.pass_was_used);
        }
        Ok(pick.report)
    }

    /// Records the whole scene into the top left of `target`.
    pub(super) fn scene_pass(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        target: &IdTarget,
        window: Window,
        padding_px: f32,
    ) -> Result<PassReport, PickerError> {
        self.pass(encoder, target, window, padding_px, picture(0..self.scene.len(), [0, 0]))
    }
}
