//! A point cloud drawn and picked by Rerun's renderer, as cheaply as its interface allows.

use becalm_benches::scenes::{FOV_Y, NEAR, SIZE, Scene};
use becalm_renderer::picking::LogicalPos;
use becalm_renderer::wgpu;
use glam::{IVec2, UVec2, Vec2, Vec3};
use re_renderer::renderer::{
    DrawData, DrawError, DrawInstruction, DrawableCollectionViewInfo, PointCloudBatchFlags,
    PointCloudDrawData, Renderer,
};
use re_renderer::view_builder::{Projection, TargetConfiguration};
use re_renderer::{
    Color32, DrawPhase, DrawableCollector, GpuRenderPipelinePoolAccessor, MsaaMode,
    PickingLayerInstanceId, PickingLayerProcessor, PointCloudBuilder, QueueableDrawData, RectF32,
    RectInt, RectTransform, RenderConfig, RenderContext, Rgba, ScreenshotProcessor, Size,
    ViewBuilder, ViewBuilderId, ViewPickingConfiguration, device_caps::DeviceCaps,
};

const READBACK: u64 = 1;

/// A cloud whose draw data is built once and kept.
pub struct Rerun {
    context: RenderContext,
    cloud: PointCloudDrawData,
    scene: Scene,
}

impl Rerun {
    /// The first `count` points of `scene`, as unshaded discs of `radius_px`, with no MSAA.
    pub fn new(adapter: &wgpu::Adapter, scene: Scene, count: usize, radius_px: f32) -> Self {
        let caps = DeviceCaps::from_adapter(adapter).expect("Rerun supports the adapter");
        let (device, queue) = pollster::block_on(adapter.request_device(&caps.device_descriptor()))
            .expect("the adapter gives a device");
        let config = |_: &DeviceCaps| RenderConfig { msaa_mode: MsaaMode::Off };
        let format = wgpu::TextureFormat::Rgba8Unorm;
        let mut context = RenderContext::new(adapter, device, queue, format, config)
            .expect("Rerun supports the device");
        context.begin_frame();

        let positions: Vec<Vec3> =
            scene.positions(count).iter().map(|p| p.to_array().into()).collect();
        // 0 is the background.
        let ids: Vec<_> = (1..=count as u64).map(PickingLayerInstanceId).collect();
        let mut builder = PointCloudBuilder::new(&context);
        builder.reserve(count).expect("the cloud fits");
        builder
            .batch("cloud")
            .enable_shading(false)
            .flags(PointCloudBatchFlags::FLAG_DRAW_AS_CIRCLES)
            .add_points_slow(
                &positions,
                &[Size::new_ui_points(radius_px)],
                &[Color32::WHITE],
                &ids,
            );
        let cloud = builder.into_draw_data().expect("the cloud uploads");
        Self { context, cloud, scene }
    }

    /// Draws a visible frame, without compositing it onto a surface, and waits for it.
    pub fn frame(&mut self) {
        self.draw(self.view(self.camera()), self.cloud.clone().into());
    }

    /// Whether each pixel of a visible frame is lit, row by row.
    pub fn lit_pixels(&mut self) -> Vec<bool> {
        let mut view = self.view(self.camera());
        view.schedule_screenshot(&self.context, READBACK, ()).expect("it is the only one");
        self.draw(view, self.cloud.clone().into());
        let mut lit = Vec::new();
        ScreenshotProcessor::next_readback_result(&self.context, READBACK, |rgba, _, ()| {
            lit.extend(rgba.chunks(4).map(|pixel| pixel[0] > 0));
        });
        lit
    }

    /// The index of the point under `pointer`. The view is cropped to that pixel, and the visible
    /// pass draws nothing.
    pub fn pick(&mut self, pointer: LogicalPos) -> Option<u32> {
        let pixel = RectF32 { min: Vec2::new(pointer.x, pointer.y).floor(), extent: Vec2::ONE };
        let screen = RectF32 { min: Vec2::ZERO, extent: UVec2::from(SIZE).as_vec2() };
        let config = TargetConfiguration {
            resolution_in_pixel: [1, 1],
            viewport_transformation: RectTransform { region_of_interest: pixel, region: screen },
            picking_config: Some(ViewPickingConfiguration {
                picking_rect: RectInt { min: IVec2::ZERO, extent: UVec2::ONE },
                readback_identifier: READBACK,
                show_debug_view: false,
            }),
            ..self.camera()
        };
        self.draw(self.view(config), PickOnly(self.cloud.clone()).into());
        let result = PickingLayerProcessor::readback_result(&self.context, READBACK)
            .expect("the readback is mapped");
        (result.picked_id(UVec2::ZERO).instance.0 as u32).checked_sub(1)
    }

    fn camera(&self) -> TargetConfiguration {
        let eye = Vec3::from(self.scene.eye().to_array());
        TargetConfiguration {
            resolution_in_pixel: SIZE,
            view_from_world: macaw::IsoTransform::from_translation(-eye),
            projection_from_view: Projection::Perspective {
                vertical_fov: FOV_Y,
                near_plane_distance: NEAR,
                aspect_ratio: SIZE[0] as f32 / SIZE[1] as f32,
            },
            ..Default::default()
        }
    }

    fn view(&self, config: TargetConfiguration) -> ViewBuilder {
        ViewBuilder::new(&self.context, config, ViewBuilderId::new(0)).expect("the view is valid")
    }

    fn draw(&mut self, mut view: ViewBuilder, data: QueueableDrawData) {
        let context = &mut self.context;
        let commands = view.queue_draw(context, data).draw(context, Rgba::BLACK).expect("it draws");
        context.before_submit();
        context.queue.submit([commands]);
        // This is where Rerun maps its readback.
        context.begin_frame();
        context.device.poll(wgpu::PollType::wait_indefinitely()).expect("the device answers");
    }
}

/// Draw data that skips every pass but the picking one.
struct PickOnly(PointCloudDrawData);

impl DrawData for PickOnly {
    type Renderer = PickOnlyRenderer;

    fn collect_drawables(
        &self,
        view: &DrawableCollectionViewInfo,
        collector: &mut DrawableCollector<'_>,
    ) {
        self.0.collect_drawables(view, collector);
    }
}

struct PickOnlyRenderer(<PointCloudDrawData as DrawData>::Renderer);

impl Renderer for PickOnlyRenderer {
    type RendererDrawData = PickOnly;

    fn create_renderer(context: &RenderContext) -> Self {
        Self(Renderer::create_renderer(context))
    }

    fn draw(
        &self,
        pipelines: &GpuRenderPipelinePoolAccessor<'_>,
        phase: DrawPhase,
        pass: &mut wgpu::RenderPass<'_>,
        instructions: &[DrawInstruction<'_, PickOnly>],
    ) -> Result<(), DrawError> {
        if phase != DrawPhase::PickingLayer {
            return Ok(());
        }
        instructions.iter().try_for_each(|&DrawInstruction { draw_data, drawables }| {
            self.0.draw(
                pipelines,
                phase,
                pass,
                &[DrawInstruction { draw_data: &draw_data.0, drawables }],
            )
        })
    }
}
