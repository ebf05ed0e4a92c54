//! Lines around objects, over a finished picture.

use becalm_picking::{LogicalLength, Object, Order, View};
use becalm_uniforms::uniform_block;
use glam::{Vec2, Vec4};
use wgpu::BindingResource::TextureView;

use super::{OVER, overlay_pipeline};
use crate::gpu::{Gpu, create::bind_group, uniform::Uniform};
use crate::{IdImage, Pickable, Picker, PickerError, TargetError, TargetFormat};

const LABEL: &str = "becalm outline";
const DEFAULT_WIDTH_PX: f32 = 2.0;
/// The work for each pixel grows with the square of the width.
const MOST_WIDTH_PX: f32 = 16.0;

uniform_block! {
    struct OutlineBlock {
        color: Vec4,
        /// The window of the ids, in the viewport.
        corner_px: Vec2,
        size_px: Vec2,
        viewport_px: Vec2,
        width_px: f32,
        is_around_each: u32,
        /// A depth times this is larger when farther. It is 0 if depth decides nothing.
        depth_sign: f32,
        _pad: [u32; 3],
    }
}

/// An outline's width was not a positive, finite number of logical pixels. The outline keeps its old width.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[error("an outline's width of {0} logical pixels is not positive and finite")]
pub struct WidthError(pub f32);

/// Draws a line around objects. Use one for each colour and view, such as one for the hover and one for the
/// selection. Objects come from hits, or from [`IdLayout::name`](becalm_picking::IdLayout::name). For a pass
/// with no depth buffer, as in 2D, make it with [`TargetFormat::without_depth`].
///
/// - **A loop that draws continuously** calls [`record`](Self::record) in each frame, so the line follows
///   moving objects with no lag.
/// - **A loop that draws on demand** calls [`prepare`](Self::prepare), and renders the line over a
///   [`KeptPicture`](crate::KeptPicture), without drawing the scene again.
///
/// The line follows the objects' whole silhouette, also where something hides them. The exception is a part
/// without [`Pickable::draw_objects`], such as a closure. That is drawn whole, so the line goes around only
/// what its other objects leave visible; see [`Picker::draw_objects`]. An outline holds no texture while none
/// of its objects is in view.
#[derive(Debug)]
pub struct Outline {
    gpu: Gpu,
    pipeline: wgpu::RenderPipeline,
    uniform: Uniform,
    image: IdImage,
    group: Option<wgpu::BindGroup>,
    width: Option<LogicalLength>,
    is_around_each: bool,
}

impl Outline {
    /// An outline with no objects yet.
    ///
    /// # Errors
    /// If the device cannot draw into `target`.
    pub fn new(
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        target: TargetFormat,
    ) -> Result<Self, TargetError> {
        let source = OutlineBlock::wgsl() + include_str!("outline.wgsl");
        let pipeline = overlay_pipeline(device, LABEL, target, &source, OVER)?;
        let gpu = Gpu::new(device, queue);
        let uniform = Uniform::new(&gpu, LABEL, size_of::<OutlineBlock>());
        let image = IdImage::default();
        Ok(Self { gpu, pipeline, uniform, image, group: None, width: None, is_around_each: false })
    }

    /// Sets the line's width from the next `prepare` or `record`. It is drawn 1 to 16 physical pixels wide.
    /// The default is two physical pixels. Each pixel of the [rectangle around the
    /// objects](Pickable::window_of) searches a disc of that radius, so a wide line is slow for a part
    /// without `window_of`, where that is the whole view.
    ///
    /// # Errors
    /// If it is not positive and finite.
    pub fn set_width(&mut self, width: LogicalLength) -> Result<(), WidthError> {
        if !(width.0 > 0.0 && width.0.is_finite()) {
            return Err(WidthError(width.0));
        }
        self.width = Some(width);
        Ok(())
    }

    /// Gives each object a line of its own where it lies over another, from the next `prepare` or `record`. By
    /// default, objects that touch on screen share one line around them all.
    pub fn set_around_each(&mut self, is_around_each: bool) {
        self.is_around_each = is_around_each;
    }

    /// Outlines `objects` as the picker's last frame shows them, in a linear RGBA colour. Call it when
    /// they change, and after each [`Picker::frame_drawn`]. Removed ones get no line.
    ///
    /// # Errors
    /// As [`Picker::draw_objects`], or if the picker is on another device. If the error is that the picker
    /// needs a frame, the outline stays as it was.
    pub fn prepare(
        &mut self,
        picker: &mut Picker,
        scene: &[&dyn Pickable],
        objects: &[Object],
        color: impl Into<Vec4>,
    ) -> Result<(), PickerError> {
        self.check_device(picker)?;
        let view = picker.view().filter(|_| !picker.needs_frame(scene));
        let view = view.ok_or(PickerError::NeedsFrame)?;
        self.group = None;
        picker.draw_objects(scene, objects, &mut self.image)?;
        self.bind(picker, &view, color.into());
        Ok(())
    }

    /// Outlines `objects` as the frame in `encoder` will show them, which `view` describes. Call it after the
    /// frame's uploads and compute passes, and [`render`](Self::render) in a later pass of the same submission.
    ///
    /// # Errors
    /// As [`Picker::record_objects`], or if the picker is on another device.
    pub fn record(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        picker: &mut Picker,
        view: View,
        scene: &[&dyn Pickable],
        objects: &[Object],
        color: impl Into<Vec4>,
    ) -> Result<(), PickerError> {
        self.check_device(picker)?;
        self.group = None;
        picker.record_objects(encoder, view, scene, objects, &mut self.image)?;
        self.bind(picker, &view, color.into());
        Ok(())
    }

    fn check_device(&self, picker: &Picker) -> Result<(), PickerError> {
        if *picker.device() == self.gpu.device { Ok(()) } else { Err(PickerError::OverlayDevice) }
    }

    fn bind(&mut self, picker: &Picker, view: &View, color: Vec4) {
        let Some((ids, window)) = self.image.get() else { return };
        let pair = |x: u32, y: u32| Vec2::new(x as f32, y as f32);
        let width_px = self.width.map_or(DEFAULT_WIDTH_PX, |it| it.0 * view.scale_factor().get());
        let config = picker.config();
        let block = OutlineBlock {
            color,
            corner_px: pair(window.x(), window.y()),
            size_px: pair(window.width(), window.height()),
            viewport_px: pair(view.viewport().width, view.viewport().height),
            width_px: width_px.round().clamp(1.0, MOST_WIDTH_PX),
            is_around_each: self.is_around_each.into(),
            depth_sign: if config.order == Order::Painter { 0.0 } else { config.depth.sign() },
            _pad: [0; 3],
        };
        self.uniform.write(&self.gpu, bytemuck::bytes_of(&block));
        let resources = [self.uniform.buffer.as_entire_binding(), TextureView(ids)];
        let layout = self.pipeline.get_bind_group_layout(0);
        self.group = Some(bind_group(&self.gpu.device, LABEL, &layout, resources));
    }

    /// Draws the line. The pass's viewport must be the frame's.
    pub fn render(&self, pass: &mut wgpu::RenderPass<'_>) {
        if let Some(group) = &self.group {
            pass.set_pipeline(&self.pipeline);
            pass.set_bind_group(0, group, &[]);
            pass.draw(0..6, 0..1);
        }
    }

    /// Frees its GPU memory now. In a browser, dropping it leaves that to the garbage collector.
    pub fn destroy(self) {
        self.image.destroy();
        self.gpu.destroy(self.uniform);
    }
}
