//! What the picker keeps of the last drawn frame, and the id pass that it draws from that.

use becalm_picking::{View, Window};

use super::buffers::Buffers;
use super::pick::{Pick, Pickable};
use super::settings::{PickerConfig, PickerError, Settings};
use super::target::IdTarget;

#[derive(Debug, Default)]
struct Part {
    revision: u64,
    uniforms: Vec<u8>,
}

#[derive(Debug)]
pub(super) struct Snapshot {
    pub(super) view: View,
    config: PickerConfig,
    parts: Vec<Part>,
}

impl Snapshot {
    /// Takes a snapshot in the memory of the `old` one.
    pub(super) fn take(
        old: Option<Self>,
        view: View,
        config: PickerConfig,
        scene: &[&dyn Pickable],
    ) -> Self {
        let mut parts = old.map(|old| old.parts).unwrap_or_default();
        parts.resize_with(scene.len(), Part::default);
        for (part, pickable) in parts.iter_mut().zip(scene) {
            part.revision = pickable.revision();
            pickable.uniforms().clone_into(&mut part.uniforms);
        }
        Self { view, config, parts }
    }

    /// Whether the GPU still holds what this frame drew.
    pub(super) fn is_of(&self, scene: &[&dyn Pickable]) -> bool {
        let drawn = self.parts.iter().map(|part| (part.revision, part.uniforms.len()));
        drawn.eq(scene.iter().map(|pickable| (pickable.revision(), pickable.uniforms().len())))
    }

    /// Records the ids of `window` into the top left of `target`.
    pub(super) fn record(
        &self,
        scene: &[&dyn Pickable],
        window: Window,
        padding_px: f32,
        settings: &Settings,
        target: &IdTarget,
        buffers: &mut Buffers,
    ) -> Result<wgpu::CommandEncoder, PickerError> {
        buffers.start_pick();
        let label = Some("becalm pick");
        let mut encoder =
            buffers.device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label });
        let pass = target.begin_pass(&mut encoder, self.config.depth);
        let (view, config) = (&self.view, &self.config);
        let mut pick =
            Pick { pass, buffers, settings, config, view, window, padding_px, snapshot: &[] };
        let (x, y, viewport) = (window.x() as f32, window.y() as f32, view.viewport());
        for (part, pickable) in self.parts.iter().zip(scene) {
            // A shift by whole pixels keeps the frame's own sample positions. Both are set for each
            // part, so that none inherits another's.
            pick.pass.set_viewport(-x, -y, viewport.width as f32, viewport.height as f32, 0.0, 1.0);
            pick.pass.set_scissor_rect(0, 0, window.width(), window.height());
            pick.snapshot = &part.uniforms;
            pickable.draw_ids(&mut pick)?;
        }
        drop(pick);
        Ok(encoder)
    }
}
