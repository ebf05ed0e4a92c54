//! The ids of chosen objects, which stay on the GPU for an overlay to draw from.

use becalm_picking::{Object, Window};

use super::recorder::{Content, Recorder, Task};
use super::{pickable::Pickable, settings::Result, target::IdTarget};
use crate::gpu::Gpu;

const LEAST_SIDE: u32 = 32;

/// The ids of some objects, as [`Picker::draw_objects`](crate::Picker::draw_objects) leaves them.
#[derive(Debug, Default)]
pub struct IdImage {
    /// It is not the picker's, which sweeps while a host's pass may still be reading the last target.
    gpu: Option<Gpu>,
    target: Option<IdTarget>,
    window: Option<Window>,
    /// The number of the picker's picture that it was drawn of, and its objects in each part.
    picture: Option<u64>,
    objects: Vec<Vec<Object>>,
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

    pub(super) fn draw(&mut self, mut recorder: Recorder<'_>, wanted: &[Object]) -> Result<()> {
        if self.holds(&recorder, wanted) {
            return Ok(());
        }
        self.window = None;
        self.picture = None;
        self.objects = recorder.scene.iter().map(|&part| own(part, wanted).collect()).collect();
        let Some(window) = self.window_around(&recorder) else {
            self.picture = Some(recorder.picture);
            return Ok(());
        };

        // Rounding up lets one target serve objects of a like size.
        let whole = recorder.scope.view.full_window();
        let round_up = |side: u32, most: u32| side.next_power_of_two().max(LEAST_SIDE).min(most);
        let size =
            [round_up(window.width(), whole.width()), round_up(window.height(), whole.height())];
        let gpu = self.gpu.get_or_insert_with(|| recorder.inputs.gpu.apart());
        gpu.sweep();
        let target =
            IdTarget::reuse(self.target.take(), gpu, size, recorder.settings.config.order)?;
        let target = self.target.insert(target);

        let parts = self.objects.iter().enumerate().filter(|(_, objects)| !objects.is_empty());
        let tasks = parts.map(|(part, objects)| Task {
            part,
            content: Content::Objects(objects),
            shift: [0, 0],
        });
        recorder.draw(target, window, 0.0, tasks)?;
        if recorder.inputs.submit(recorder.encoder).is_ok() {
            self.window = Some(window);
            self.picture = Some(recorder.picture);
        }
        Ok(())
    }

    /// Whether it was drawn of this picture, and of just those in `wanted` that remain.
    fn holds(&self, recorder: &Recorder<'_>, wanted: &[Object]) -> bool {
        let mut parts = recorder.scene.iter().zip(&self.objects);
        self.picture == Some(recorder.picture)
            && parts.all(|(&part, drawn)| own(part, wanted).eq(drawn.iter().copied()))
    }

    /// The pixels that its objects may cover, unless they are all out of view.
    fn window_around(&self, recorder: &Recorder<'_>) -> Option<Window> {
        let whole = recorder.scope.view.full_window();
        let parts = self.objects.iter().enumerate().filter(|(_, objects)| !objects.is_empty());
        let windows = parts.filter_map(|(part, objects)| {
            recorder.scene[part].window_of(&recorder.probe(part, whole), objects)
        });
        let window = windows.reduce(Window::union)?;
        // A window's ids must start at the target's corner, which may rule out all but the whole view.
        Some(if recorder.may_overhang { window } else { whole })
    }
}

fn own(part: &dyn Pickable, objects: &[Object]) -> impl Iterator<Item = Object> {
    objects.iter().copied().filter(|object| part.contains(object))
}
