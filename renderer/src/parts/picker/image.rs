//! Ids that stay on the GPU, for an overlay to draw from.

use becalm_picking::{Object, Pass, Window};

use super::error::{PickerError, Result};
use super::inputs::PassInputs;
use super::{recorder, snapshot::Wired, target::IdTarget};
use crate::gpu::Gpu;

const LEAST_SIDE: u32 = 32;

/// Which picture of which picker something shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Picture {
    pub(super) picker: u64,
    pub(super) number: u64,
}

/// The ids of some objects, as [`Picker::draw_objects`](crate::Picker::draw_objects) leaves them.
#[derive(Debug, Default)]
pub struct IdImage {
    /// It is not the picker's, which sweeps while a host's pass may still be reading the last target.
    gpu: Option<Gpu>,
    target: Option<IdTarget>,
    window: Option<Window>,
    /// What it was drawn of: a picture, and the objects of each part, or none for the whole scene.
    contents: Option<(Picture, Vec<Vec<Object>>)>,
}

impl IdImage {
    /// A texture of [`ID_FORMAT`](crate::ID_FORMAT), and the window whose ids lie at its top left. The
    /// rest of it is zero. There is none if nothing was in view.
    ///
    /// The next drawing may replace the texture, and on the web the one after that destroys it.
    pub fn get(&self) -> Option<(&wgpu::TextureView, Window)> {
        Some((&self.target.as_ref()?.ids, self.window?))
    }

    /// Frees its memory at once, which on the web dropping does not.
    pub fn destroy(self) {
        drop(self.target);
        self.gpu.inspect(Gpu::sweep);
    }

    pub(super) fn holds(&self, picture: Picture, objects: &[Vec<Object>]) -> bool {
        self.contents.as_ref().is_some_and(|(own, drawn)| *own == picture && drawn == objects)
    }

    /// Draws and submits `pass`, which shows these `contents`. With none, it is left empty.
    pub(super) fn draw(
        &mut self,
        contents: (Picture, Vec<Vec<Object>>),
        pass: Option<Pass<'_>>,
        inputs: &mut PassInputs,
        parts: &[Wired<'_>],
    ) -> Result<()> {
        self.window = None;
        self.contents = None;
        if let Some(mut pass) = pass {
            let probe = pass.probe();
            let window = probe.window();
            // Rounding up lets one target serve objects of a like size.
            let round_up = |side: u32, most| side.next_power_of_two().max(LEAST_SIDE).min(most);
            let whole = probe.view().viewport();
            let size =
                [round_up(window.width(), whole.width), round_up(window.height(), whole.height)];
            let gpu = self.gpu.get_or_insert_with(|| inputs.gpu.apart());
            gpu.sweep();
            let target = IdTarget::reuse(&mut self.target, gpu, size, probe.config().order)?;

            let mut encoder = inputs.start();
            recorder::draw(&mut encoder, inputs, target, [0, 0], &mut pass, parts)?;
            inputs.submit(encoder).map_err(|_| PickerError::NoMemory)?;
            self.window = Some(window);
        }
        self.contents = Some(contents);
        Ok(())
    }
}
