//! Draws the pure picker's passes with wgpu.

use becalm_picking::{Pass, Rect};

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
    /// The target of the last pick at a position.
    usual_target: Option<IdTarget>,
}

/// The passes of one pick, which is yet to be submitted.
pub(super) struct Recording {
    encoder: wgpu::CommandEncoder,
    transfer: Transfer,
    /// A target for this pick alone.
    target: Option<IdTarget>,
}

impl Recorder {
    pub(super) fn new(mut inputs: PassInputs) -> Self {
        let mut readbacks = Readbacks::new(&inputs.gpu);
        let viewports = Viewports::try_out(&mut inputs, &mut readbacks);
        Self { inputs, readbacks, viewports, usual_target: None }
    }

    pub(super) fn start(&mut self) -> Recording {
        Recording { encoder: self.inputs.start(), transfer: Transfer::default(), target: None }
    }

    /// Records a pass, and the copy of its image.
    pub(super) fn record(
        &mut self,
        recording: &mut Recording,
        mut pass: Pass<'_>,
        parts: &[Wired<'_>],
    ) -> Result<()> {
        let readback = self.readbacks.take(pass.size(), pass.usual_size())?;
        let (corner, target_size) = self.place(&pass)?;
        let slot = match pass.usual_size() {
            Some(_) => &mut self.usual_target,
            None => &mut recording.target,
        };
        let order = pass.probe().config().order;
        let target = IdTarget::reuse(slot, &self.inputs.gpu, target_size, order)?;
        draw(&mut recording.encoder, &mut self.inputs, target, corner, &mut pass, parts)?;
        recording.transfer.copy(&mut recording.encoder, target, corner, readback);
        Ok(())
    }

    pub(super) fn submit(&mut self, recording: Recording) -> Result<Transfer, String> {
        let Recording { encoder, transfer, target } = recording;
        // On the web, the submit then destroys it.
        drop(target);
        self.readbacks.send(&transfer, &mut self.inputs, encoder)?;
        Ok(transfer)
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
            // The whole viewport must fit, also where it is moved to the image's last window.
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

/// Gives each part its turn in a pass whose image starts at `corner`.
pub(super) fn draw(
    encoder: &mut wgpu::CommandEncoder,
    inputs: &mut PassInputs,
    target: &IdTarget,
    [left, top]: [u32; 2],
    pass: &mut Pass<'_>,
    parts: &[Wired<'_>],
) -> Result<()> {
    let mut drawing = target.begin_pass(encoder, pass.probe().config().depth).forget_lifetime();
    let moved = |rect: Rect| [rect.x + left as i32, rect.y + top as i32, rect.width, rect.height];
    while let Some(turn) = pass.next_turn() {
        // Both are set for each turn, so that no part inherits another's.
        let [x, y, width, height] = moved(turn.viewport).map(|px| px as f32);
        drawing.set_viewport(x, y, width, height, 0.0, 1.0);
        let [x, y, width, height] = moved(turn.scissor).map(|px| px as u32);
        drawing.set_scissor_rect(x, y, width, height);

        let part = &parts[turn.part];
        let mut pick = Pick::new(&mut drawing, inputs, part, turn.search);
        match turn.objects {
            Some(objects) => part.pickable.draw_objects(&mut pick, objects)?,
            None => part.pickable.draw_ids(&mut pick)?,
        }
    }
    Ok(())
}
