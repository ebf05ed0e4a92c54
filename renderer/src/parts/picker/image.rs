//! Ids that stay on the GPU, for an overlay to draw from.

use becalm_picking::{Object, Order, View, Window};

use super::error::Result;
use super::{inputs::PassInputs, target::IdTarget};
use crate::gpu::Gpu;

const LEAST_SIDE: u32 = 32;

/// Identifies one frame of one picker, together with the settings that affect its ids.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Picture {
    pub(super) picker: u64,
    pub(super) number: u64,
}

/// What was drawn into an image.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Contents {
    /// The parts at these places in the scene.
    Parts(Vec<usize>),
    /// These objects of each part.
    Objects(Vec<Vec<Object>>),
}

/// A texture with the ids of chosen objects, for effects such as outlines. It is filled by
/// [`Picker::draw_objects`](crate::Picker::draw_objects) or
/// [`record_objects`](crate::Picker::record_objects).
#[derive(Debug, Default)]
pub struct IdImage {
    /// Its own list of retired memory. The picker's would be destroyed at the next pick, when a host's
    /// unsubmitted pass may still read the image's previous texture.
    gpu: Option<Gpu>,
    pub(super) drawn: Option<(IdTarget, Window)>,
    /// What it shows. `None` if it was drawn for a frame that `frame_drawn` has not seen yet.
    pub(super) contents: Option<(Picture, Contents)>,
    /// The parts that cannot draw single objects, drawn whole.
    pub(super) whole: Option<Box<IdImage>>,
    /// The buffers that `record_objects` reads. It cannot use the picker's, since a pick could overwrite
    /// those before the host submits its encoder.
    pub(super) inputs: Option<PassInputs>,
}

impl IdImage {
    /// A texture of [`ID_FORMAT`](crate::ID_FORMAT), and the rectangle of the view whose ids are in its top
    /// left corner. The rest of the texture is zero. `None` if nothing was in view, and the image then holds
    /// no memory.
    ///
    /// The next drawing may replace the texture. On the web that destroys it, so submit what reads it first.
    pub fn get(&self) -> Option<(&wgpu::TextureView, Window)> {
        self.drawn.as_ref().map(|(target, window)| (&*target.ids, *window))
    }

    /// Frees its GPU memory now. In a browser, dropping it leaves that to the garbage collector.
    pub fn destroy(mut self) {
        self.empty();
    }

    pub(super) fn holds(&self, picture: Picture, contents: &Contents) -> bool {
        self.contents.as_ref().is_some_and(|(own, drawn)| *own == picture && drawn == contents)
    }

    /// Frees all that it holds. The work that reads that must have been submitted.
    pub(super) fn empty(&mut self) {
        self.drop_whole();
        self.inputs = None;
        self.drawn = None;
        self.contents = None;
        self.gpu.take().inspect(Gpu::sweep);
    }

    pub(super) fn drop_whole(&mut self) {
        if let Some(whole) = self.whole.take() {
            whole.destroy();
        }
    }

    /// Its own `Gpu` on the picker's device. This also destroys the textures that the last drawing replaced.
    pub(super) fn gpu(&mut self, pickers: &Gpu) -> Gpu {
        if self.gpu.as_ref().is_some_and(|own| own.device != pickers.device) {
            self.empty();
        }
        let gpu = self.gpu.get_or_insert_with(|| pickers.apart());
        gpu.sweep();
        gpu.clone()
    }

    /// Returns a target to draw `window` into, reusing the old one if it fits, and leaves the image empty.
    pub(super) fn take_target(
        &mut self,
        gpu: &Gpu,
        view: &View,
        window: Window,
        order: Order,
    ) -> Result<IdTarget> {
        // Rounding up lets one target serve objects of a like size.
        let round_up = |side: u32, most| side.next_power_of_two().max(LEAST_SIDE).min(most);
        let whole = view.viewport();
        let size = [round_up(window.width(), whole.width), round_up(window.height(), whole.height)];
        self.contents = None;
        let old = self.drawn.take().map(|(target, _)| target);
        IdTarget::reuse(old, gpu, size, order)
    }
}
