//! Ids that stay on the GPU, for overlays to draw from.

use becalm_picking::{Object, Window};

use super::recorder::{Recorder, Turn};
use super::target::IdTarget;
use super::{conduct::Conduct, settings::Result};
use crate::gpu::Gpu;
use crate::gpu::create::{Shader, Variant, bind_group};
use crate::gpu::target::id_pass;

const LABEL: &str = "becalm id image";
const MERGE: &str = include_str!("image.wgsl");

/// The ids of some objects, as [`Picker::draw_objects`](crate::Picker::draw_objects) leaves them.
#[derive(Debug, Default)]
pub struct IdImage {
    /// It is not the picker's, which sweeps while a host's pass may still be reading the last target.
    gpu: Option<Gpu>,
    target: Option<IdTarget>,
    window: Option<Window>,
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
        self.window = None;
        let (mut by_part, mut windows) = (Vec::new(), Vec::new());
        for (part, pickable) in recorder.scene.iter().enumerate() {
            let objects: Vec<_> =
                wanted.iter().copied().filter(|object| pickable.contains(object)).collect();
            if !objects.is_empty() {
                windows.extend(pickable.window_of(&recorder.probe(part), &objects));
                by_part.push((part, objects));
            }
        }
        let Some(window) = windows.into_iter().reduce(Window::union) else { return Ok(()) };
        let whole = std::mem::replace(&mut recorder.scope.window, window);
        // Rounding up lets one target serve objects of a like size.
        let size = [(window.width(), whole.width()), (window.height(), whole.height())]
            .map(|(side, most)| side.next_power_of_two().max(32).min(most));
        let gpu = self.gpu.get_or_insert_with(|| recorder.inputs.gpu.apart());
        gpu.sweep();
        let turns = by_part.iter().map(|(part, objects)| (*part, Turn::Objects(objects, [0, 0])));
        recorder.pass(IdTarget::reuse(&mut self.target, gpu, size), 0.0, turns)?;
        self.window = recorder.inputs.submit(recorder.encoder).ok().map(|()| window);
        Ok(())
    }
}

/// The ids of a whole frame, by the same rule as a pick.
#[derive(Default)]
pub(super) struct FrameImage {
    pub(super) is_current: bool,
    target: Option<IdTarget>,
    merge: Option<wgpu::RenderPipeline>,
}

impl FrameImage {
    pub(super) fn get(&mut self, mut recorder: Recorder<'_>) -> Option<&wgpu::TextureView> {
        let (gpu, window) = (recorder.inputs.gpu.clone(), recorder.scope.window);
        let size = [window.width(), window.height()];
        // The target is handed out, so it must not be among what the picker destroys.
        let target = IdTarget::reuse(&mut self.target, &gpu.apart(), size);
        if self.is_current {
            return Some(&target.ids);
        }
        let (depth, padding_px) = (recorder.settings.config.depth, recorder.settings.padding_px);
        let parts = 0..recorder.scene.len();
        let Conduct { padded, surfaces, .. } = recorder.picture(target, 0.0, parts).ok()?;
        if padding_px > 0.0 && !padded.is_empty() {
            let images @ [scene, points, padded_points] =
                &[size; 3].map(|size| IdTarget::new(&gpu, size));
            let [from, to] = [target, scene].map(|image| image.ids.texture().as_image_copy());
            recorder.encoder.copy_texture_to_texture(from, to, scene.ids.texture().size());
            recorder.scope.omitted = surfaces;
            recorder.picture(points, 0.0, padded.iter().copied()).ok()?;
            recorder.picture(padded_points, padding_px, padded.iter().copied()).ok()?;

            let merge = self.merge.get_or_insert_with(|| {
                let source = format!("const FARTHER: f32 = {};\n{MERGE}", depth.sign());
                Shader::new(&gpu.device, LABEL, &source)
                    .pipeline(id_pass(depth), Variant::default())
            });
            let views = images.iter().map(|image| wgpu::BindingResource::TextureView(&image.ids));
            let group = bind_group(&gpu.device, LABEL, &merge.get_bind_group_layout(0), views);
            let mut pass = target.begin_pass(&mut recorder.encoder, depth);
            pass.set_pipeline(merge);
            pass.set_bind_group(0, &group, &[]);
            pass.draw(if padded[0] == 0 { 3..6 } else { 0..3 }, 0..1);
        }
        self.is_current = recorder.inputs.submit(recorder.encoder).is_ok();
        self.is_current.then_some(&target.ids)
    }
}
