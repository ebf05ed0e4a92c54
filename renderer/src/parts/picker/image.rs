//! Ids that stay on the GPU, for overlays to draw from.

use becalm_picking::{Object, Window};

use super::conduct::Conduct;
use super::pickable::Pickable;
use super::recorder::{Recorder, Turn, picture};
use super::settings::PickerError;
use super::target::{ID_FORMAT, IdTarget, pick_depth};
use crate::parts::create::{bind_group, screen_pipeline};

/// The ids of some objects, as [`Picker::draw_objects`](crate::Picker::draw_objects) leaves them.
#[derive(Debug, Default)]
pub struct IdImage {
    target: Option<IdTarget>,
    window: Option<Window>,
    /// The target before. A pass that reads it may have been recorded and not yet submitted.
    retired: Option<IdTarget>,
}

impl IdImage {
    /// A texture of [`ID_FORMAT`], and the window whose ids lie at its top left. The rest of it is
    /// zero. There is none if nothing was in view.
    ///
    /// The next drawing may replace the texture, and on the web the one after that destroys it.
    pub fn get(&self) -> Option<(&wgpu::TextureView, Window)> {
        Some((&self.target.as_ref()?.ids, self.window?))
    }

    /// Frees its memory at once, which on the web dropping does not.
    pub fn destroy(self) {
        self.target.iter().chain(&self.retired).for_each(IdTarget::destroy);
    }

    pub(super) fn draw(
        &mut self,
        recorder: &mut Recorder<'_>,
        objects: &[Object],
    ) -> Result<(), PickerError> {
        let owned = |part: &&dyn Pickable| -> Vec<_> {
            objects.iter().filter(|object| part.contains(object)).copied().collect()
        };
        let by_part: Vec<_> = recorder
            .scene
            .iter()
            .map(owned)
            .enumerate()
            .filter(|(_, objects)| !objects.is_empty())
            .collect();
        let window_of = |(part, objects): &(usize, Vec<_>)| {
            recorder.scene[*part].window_of(&recorder.probe(*part), objects)
        };
        self.window = None;
        let Some(window) = by_part.iter().filter_map(window_of).reduce(Window::union) else {
            return Ok(());
        };
        self.retired.take().filter(|_| cfg!(target_family = "wasm")).inspect(IdTarget::destroy);
        // Rounding up lets one target serve objects of a like size.
        let whole = recorder.snapshot.view.full_window();
        let size = [(window.width(), whole.width()), (window.height(), whole.height())]
            .map(|(side, most)| side.next_power_of_two().max(32).min(most));
        self.retired = self.target.take_if(|old| old.size() != size);
        let target =
            self.target.get_or_insert_with(|| IdTarget::new(&recorder.inputs.device, size));
        let turns = by_part.iter().map(|(part, objects)| (*part, Turn::Objects(objects, [0, 0])));
        let mut encoder = recorder.inputs.start();
        recorder.pass(&mut encoder, target, window, 0.0, turns)?;
        self.window = recorder.inputs.submit(encoder).ok().map(|()| window);
        Ok(())
    }
}

/// The ids of a whole frame, by the same rule as a pick.
#[derive(Debug, Default)]
pub(super) struct FrameImage {
    pub(super) is_current: bool,
    /// It is handed out, so it is never destroyed.
    target: Option<IdTarget>,
    merge: Option<wgpu::RenderPipeline>,
}

impl FrameImage {
    pub(super) fn get(&mut self, recorder: &mut Recorder<'_>) -> Option<&wgpu::TextureView> {
        let (device, window) =
            (recorder.inputs.device.clone(), recorder.snapshot.view.full_window());
        let size = [window.width(), window.height()];
        self.target.take_if(|old| old.size() != size);
        let target = self.target.get_or_insert_with(|| IdTarget::new(&device, size));
        if self.is_current {
            return Some(&target.ids);
        }
        let mut encoder = recorder.inputs.start();
        let padding_px = recorder.settings.padding_px;
        let Conduct { padded, surfaces, .. } =
            recorder.scene_pass(&mut encoder, target, window, 0.0).ok()?;
        recorder.omitted = surfaces;
        let images = (padding_px > 0.0 && !padded.is_empty())
            .then(|| [(); 3].map(|()| IdTarget::new(&device, size)));
        if let Some(images @ [scene, points, padded_points]) = &images {
            let [from, to] = [&*target, scene].map(|image| image.ids.texture());
            encoder.copy_texture_to_texture(from.as_image_copy(), to.as_image_copy(), to.size());
            for (image, padding_px) in [(points, 0.0), (padded_points, padding_px)] {
                recorder
                    .pass(&mut encoder, image, window, padding_px, picture(padded.iter().copied()))
                    .ok()?;
            }
            let (label, depth) = ("becalm id image", recorder.config.depth);
            let merge = self.merge.get_or_insert_with(|| {
                let source = format!(
                    "const FARTHER: f32 = {};\n{}",
                    depth.sign(),
                    include_str!("image.wgsl")
                );
                screen_pipeline(
                    &device,
                    label,
                    source,
                    ID_FORMAT.into(),
                    pick_depth(depth),
                    Default::default(),
                )
            });
            let images =
                images.each_ref().map(|image| wgpu::BindingResource::TextureView(&image.ids));
            let mut pass = target.begin_pass(&mut encoder, depth);
            pass.set_pipeline(merge);
            pass.set_bind_group(
                0,
                &bind_group(&device, label, &merge.get_bind_group_layout(0), images),
                &[],
            );
            pass.draw(if padded[0] == 0 { 3..6 } else { 0..3 }, 0..1);
        }
        self.is_current = recorder.inputs.submit(encoder).is_ok();
        images.iter().flatten().for_each(IdTarget::destroy);
        self.is_current.then_some(&target.ids)
    }
}
