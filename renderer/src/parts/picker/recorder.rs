//! Draws the pure picker's passes with wgpu.

use becalm_picking::{Crop, Pass, Rect, Source, Target};

use super::error::{PickerError, Result};
use super::inputs::PassInputs;
use super::pick::Pick;
use super::snapshot::Wired;
use super::target::IdTarget;
use super::transfer::{Readbacks, Transfer};
use super::viewports::Viewports;

/// What id passes are drawn with.
pub(super) struct Recorder {
    pub(super) inputs: PassInputs,
    pub(super) readbacks: Readbacks,
    pub(super) viewports: Viewports,
    /// The target that hovers and clicks reuse.
    usual_target: Option<Placed>,
    /// The ids that are kept for a still scene. There are two targets if the scene is drawn both with and
    /// without padding.
    kept: [Option<Placed>; 2],
}

/// A target, and where in it the image of its last pass starts.
struct Placed {
    target: IdTarget,
    corner: [u32; 2],
}

/// The passes of one pick, which is yet to be submitted.
pub(super) struct Recording {
    encoder: wgpu::CommandEncoder,
    transfer: Transfer,
    /// The temporary target of its last pass, if that did not use `usual_target`.
    scratch: Option<Placed>,
}

impl Recorder {
    pub(super) fn new(mut inputs: PassInputs) -> Self {
        let mut readbacks = Readbacks::new(&inputs.gpu);
        let viewports = Viewports::try_out(&mut inputs, &mut readbacks);
        Self { inputs, readbacks, viewports, usual_target: None, kept: [None, None] }
    }

    pub(super) fn start(&mut self) -> Recording {
        Recording { encoder: self.inputs.start(), transfer: Transfer::start(), scratch: None }
    }

    pub(super) fn draw(
        &mut self,
        recording: &mut Recording,
        mut pass: Pass<'_>,
        parts: &[Wired<'_>],
    ) -> Result<()> {
        let (corner, size) = self.place(&pass)?;
        let slot = match pass.target() {
            Target::Scratch if pass.usual_size().is_some() => {
                recording.scratch = None;
                &mut self.usual_target
            }
            Target::Scratch => {
                // Fail before drawing if the result would be too large to read back.
                self.readbacks.check(pass.size())?;
                &mut recording.scratch
            }
            Target::FirstKept => {
                self.kept = [None, None];
                &mut self.kept[0]
            }
            Target::SecondKept => &mut self.kept[1],
        };
        let old = slot.take().map(|placed| placed.target);
        let target = IdTarget::reuse(old, &self.inputs.gpu, size, pass.probe().config().order)?;
        let Placed { target, .. } = slot.insert(Placed { target, corner });
        let undrawn =
            draw(&mut recording.encoder, &mut self.inputs, target, corner, &mut pass, parts)?;
        if pass.target() != Target::Scratch {
            target.drop_depth();
        }
        undrawn.parts.first().map_or(Ok(()), |&(_, source)| Err(PickerError::NoDrawObjects(source)))
    }

    pub(super) fn copy(&mut self, recording: &mut Recording, crop: Crop) -> Result<()> {
        let Rect { x, y, width, height } = crop.rect;
        let readback = self.readbacks.take([width as u32, height as u32], crop.usual_size)?;
        let placed = match crop.target {
            Target::Scratch => recording.scratch.as_ref().or(self.usual_target.as_ref()),
            kept => self.kept(kept),
        };
        let Placed { target, corner: [left, top] } = placed.expect("a copy follows a pass");
        let corner = [left + x as u32, top + y as u32];
        recording.transfer.copy(&mut recording.encoder, target, corner, readback);
        Ok(())
    }

    pub(super) fn submit(&mut self, recording: Recording) -> Result<Transfer, String> {
        let Recording { encoder, transfer, scratch } = recording;
        // On the web, the submit then destroys it.
        drop(scratch);
        self.readbacks.send(&transfer, &mut self.inputs, encoder)?;
        Ok(transfer)
    }

    fn kept(&self, target: Target) -> Option<&Placed> {
        self.kept[usize::from(target == Target::SecondKept)].as_ref()
    }

    /// A kept target that holds a whole view. Its image starts at the target's corner.
    pub(super) fn kept_picture(&self, target: Target) -> Option<&IdTarget> {
        self.kept(target).map(|placed| &placed.target)
    }

    pub(super) fn drop_kept(&mut self) {
        self.kept = [None, None];
    }

    /// Where in a target a pass's image starts, and the size of that target.
    fn place(&self, pass: &Pass<'_>) -> Result<([u32; 2], [u32; 2])> {
        let probe = pass.probe();
        let viewport = probe.view().viewport();
        let window = probe.window();
        let [width, height] = pass.size();
        let (corner, size) = if self.viewports.may_overhang() {
            ([0, 0], pass.usual_size().unwrap_or(pass.size()))
        } else {
            // If the image holds several windows side by side, the viewport must also fit when it is shifted
            // to the last of them.
            let width = viewport.width + width - window.width();
            let height = viewport.height + height - window.height();
            ([window.x(), window.y()], [width, height])
        };
        let max = self.inputs.limits.max_texture_dimension_2d;
        if size.iter().any(|&side| side > max) {
            return Err(PickerError::Viewport { viewport, max });
        }
        Ok((corner, size))
    }
}

/// What a pass has left undrawn.
#[must_use]
pub(super) struct Undrawn {
    /// The place and a source of each part that was asked for single objects, and cannot draw them.
    pub(super) parts: Vec<(usize, Source)>,
}

/// Has each part draw into a pass, whose image starts at `[left, top]` in `target`.
pub(super) fn draw(
    encoder: &mut wgpu::CommandEncoder,
    inputs: &mut PassInputs,
    target: &IdTarget,
    [left, top]: [u32; 2],
    pass: &mut Pass<'_>,
    parts: &[Wired<'_>],
) -> Result<Undrawn> {
    let mut drawing = target.begin_pass(encoder, pass.probe().config().depth).forget_lifetime();
    let moved = |rect: Rect| Rect { x: rect.x + left as i32, y: rect.y + top as i32, ..rect };
    let mut undrawn = Undrawn { parts: Vec::new() };
    while let Some(turn) = pass.next_turn() {
        // Both are set for each turn, so that no part inherits another's.
        let [viewport, scissor] = [turn.viewport, turn.scissor].map(moved);
        let Rect { x, y, width, height } = viewport;
        drawing.set_viewport(x as f32, y as f32, width as f32, height as f32, 0.0, 1.0);
        let Rect { x, y, width, height } = scissor;
        drawing.set_scissor_rect(x as u32, y as u32, width as u32, height as u32);

        let part = &parts[turn.part];
        let mut pick = Pick::new(&mut drawing, inputs, part, turn.search, [viewport, scissor]);
        let Some(objects) = turn.objects else {
            part.pickable.draw_ids(&mut pick)?;
            continue;
        };
        match part.pickable.draw_objects(&mut pick, objects) {
            Err(PickerError::NoDrawObjects(source)) => undrawn.parts.push((turn.part, source)),
            other => other?,
        }
    }
    Ok(undrawn)
}
