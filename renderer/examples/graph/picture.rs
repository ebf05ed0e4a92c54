//! The last frame, kept in a texture. egui repaints at every move of the mouse, and its paint callback
//! then only copies that texture and adds the outlines.

use becalm_renderer::picking::View;
use becalm_renderer::{Outline, TargetError, TargetFormat, wgpu};
use eframe::egui::PaintCallbackInfo;
use eframe::egui_wgpu::{CallbackResources, CallbackTrait, RenderState};

use super::scene::Scene;

const BACKGROUND: wgpu::Color = wgpu::Color { r: 0.04, g: 0.045, b: 0.07, a: 1.0 };

const COPY: &str = "
@group(0) @binding(0) var picture: texture_2d<f32>;

struct Corner { @builtin(position) position: vec4f, @location(0) uv: vec2f }

// One triangle that covers the viewport.
@vertex fn vertex(@builtin(vertex_index) corner: u32) -> Corner {
    let uv: vec2f = vec2f(vec2u(corner % 2u, corner / 2u)) * 2.0;
    return Corner(vec4f(2.0 * uv.x - 1.0, 1.0 - 2.0 * uv.y, 0.0, 1.0), uv);
}

@fragment fn fragment(in: Corner) -> @location(0) vec4f {
    return textureLoad(picture, vec2u(in.uv * vec2f(textureDimensions(picture))), 0);
}";

/// It lives in egui's callback resources, where [`Paint`] finds it.
pub(crate) struct Picture {
    pub(crate) selected: Outline,
    pub(crate) hovered: Outline,
    copy: wgpu::RenderPipeline,
    kept: Option<Kept>,
}

struct Kept {
    texture: wgpu::TextureView,
    group: wgpu::BindGroup,
}

impl Picture {
    pub(crate) fn new(gpu: &RenderState) -> Result<Self, TargetError> {
        let module = &gpu.device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label: Some("copy"),
            source: wgpu::ShaderSource::Wgsl(COPY.into()),
        });
        let copy = gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some("copy"),
            layout: None,
            vertex: wgpu::VertexState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                buffers: &[],
            },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                targets: &[Some(gpu.target_format.into())],
            }),
            primitive: Default::default(),
            depth_stencil: None,
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        });
        let target = TargetFormat::without_depth(gpu.target_format, 1);
        let selected = Outline::new(&gpu.device, &gpu.queue, target)?;
        let hovered = Outline::new(&gpu.device, &gpu.queue, target)?;
        Ok(Self { selected, hovered, copy, kept: None })
    }

    /// Draws and submits a scene frame.
    pub(crate) fn draw(&mut self, gpu: &RenderState, scene: &Scene, view: &View) {
        let viewport = view.viewport();
        let size =
            wgpu::Extent3d { width: viewport.width, height: viewport.height, ..Default::default() };
        self.kept.take_if(|kept| kept.texture.texture().size() != size);
        let kept = self.kept.get_or_insert_with(|| Kept::new(gpu, size, &self.copy));
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &kept.texture,
                depth_slice: None,
                resolve_target: None,
                ops: wgpu::Operations {
                    load: wgpu::LoadOp::Clear(BACKGROUND),
                    ..Default::default()
                },
            })],
            ..Default::default()
        });
        scene.render(&mut pass, view);
        drop(pass);
        gpu.queue.submit([encoder.finish()]);
    }
}

impl Kept {
    fn new(gpu: &RenderState, size: wgpu::Extent3d, copy: &wgpu::RenderPipeline) -> Self {
        let texture = gpu.device.create_texture(&wgpu::TextureDescriptor {
            label: Some("picture"),
            size,
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: gpu.target_format,
            usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::TEXTURE_BINDING,
            view_formats: &[],
        });
        let texture = texture.create_view(&Default::default());
        let resource = wgpu::BindingResource::TextureView(&texture);
        let group = gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some("picture"),
            layout: &copy.get_bind_group_layout(0),
            entries: &[wgpu::BindGroupEntry { binding: 0, resource }],
        });
        Self { texture, group }
    }
}

pub(crate) struct Paint;

impl CallbackTrait for Paint {
    /// egui has set the pass's viewport to the view's.
    fn paint(
        &self,
        _: PaintCallbackInfo,
        pass: &mut wgpu::RenderPass<'static>,
        resources: &CallbackResources,
    ) {
        if let Some(Picture { selected, hovered, copy, kept: Some(kept) }) = resources.get() {
            pass.set_pipeline(copy);
            pass.set_bind_group(0, &kept.group, &[]);
            pass.draw(0..3, 0..1);
            selected.render(pass);
            hovered.render(pass);
        }
    }
}
