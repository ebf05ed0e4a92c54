//! The one or two images of a window that [`Padding`](becalm_picking::Padding) merges.
//!
//! The scene is drawn with its points padded, and then as the picture shows it. If no point comes near,
//! the two would be the same, so the first is enough. Hovers, kept windows, regions and the image of a whole
//! frame are all drawn here.

use becalm_picking::Window;

use super::landing::{Layout, Padded, Recorded};
use super::recorder::{Drew, Recorder, size_of_window};
use super::{settings::Result, target::IdTarget, transfer::Transfer};

/// A pass that has just been recorded. The next one overwrites its image.
#[derive(Clone, Copy)]
pub(super) struct Pass {
    pub(super) shows: Shows,
    pub(super) window: Window,
    pub(super) drew: Drew,
}

#[derive(Clone, Copy)]
pub(super) enum Shows {
    /// The picture, where nothing was padded. It is the only pass.
    PictureAlone,
    Padding,
    /// The picture, after its padding.
    Picture,
}

impl Recorder<'_> {
    /// Records the passes, and calls `after` each. The picture that goes with padding has a window of its
    /// own, since ties are settled by what shows around the padded one.
    pub(super) fn draw_passes(
        &mut self,
        target: &IdTarget,
        padded: Padded,
        picture_window: Window,
        mut after: impl FnMut(&mut Self, Pass) -> Result<()>,
    ) -> Result<Layout> {
        // The padding goes first. It comes nearer to a pointer, and so narrows the pick more.
        let Padded { window, padding_px } = padded;
        let drew = self.draw_scene(target, window, padding_px)?;
        if padding_px == 0.0 || !drew.points {
            after(self, Pass { shows: Shows::PictureAlone, window, drew })?;
            return Ok(Layout { window, padded: None });
        }
        after(self, Pass { shows: Shows::Padding, window, drew })?;

        let window = picture_window;
        let drew = self.draw_scene(target, window, 0.0)?;
        after(self, Pass { shows: Shows::Picture, window, drew })?;
        Ok(Layout { window, padded: Some(padded) })
    }

    /// Records all of a large window, for a region or to be kept. Its target lasts for this pick alone.
    pub(super) fn draw_window(&mut self, window: Window, padding_px: f32) -> Result<Recorded> {
        let size = size_of_window(window);
        let images = if padding_px > 0.0 { 2 } else { 1 };
        let mut transfer = Transfer::open(self.inputs, &vec![size; images])?;
        let target = self.new_target(self.target_size(size))?;
        let padded = Padded { window, padding_px };
        let layout = self.draw_passes(&target, padded, window, |recorder, _| {
            recorder.copy(&mut transfer, &target, window, size);
            Ok(())
        })?;
        Ok(Recorded { transfer, layout })
    }
}
