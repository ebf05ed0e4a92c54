//! The baseline for picks and frames: instanced quads, as one would write them without becalm.

use becalm_renderer::picking::{IdLayout, Source};
use becalm_renderer::wgpu::{self, util::DeviceExt};
use becalm_renderer::{IdPipeline, pick_depth, uniform_layout};

use crate::scenes::{DEPTH, SIZE, Scene, picker_config};
use crate::{frame::COLOR_FORMAT, gpu::Gpu};

/// White quads of one size on screen, at 16 bytes a point.
#[derive(Debug)]
pub(crate) struct Quads {
    pipeline: wgpu::RenderPipeline,
    camera: wgpu::BindGroup,
    points: wgpu::Buffer,
    count: u32,
}

impl Quads {
    /// `fragment` is an entry point of `plain.wgsl`.
    pub(crate) fn new(
        gpu: &Gpu,
        scene: Scene,
        count: usize,
        radius_px: f32,
        fragment: &str,
        target: wgpu::ColorTargetState,
    ) -> Self {
        Self::with_twin(gpu, (scene, count, radius_px), (fragment, target), |_, _| ()).0
    }

    /// Discs, and a pipeline for their ids that is derived from the visible one.
    pub(crate) fn derived(
        gpu: &Gpu,
        scene: Scene,
        count: usize,
        radius_px: f32,
    ) -> (Self, IdPipeline) {
        Self::with_twin(
            gpu,
            (scene, count, radius_px),
            ("disc", COLOR_FORMAT.into()),
            |visible, code| {
                IdPipeline::derive(&gpu.device, &picker_config(), visible, code, Source::new(0))
                    .unwrap()
            },
        )
    }

    /// `twin` is given the pipeline's descriptor and its code.
    fn with_twin<T>(
        gpu: &Gpu,
        (scene, count, radius_px): (Scene, usize, f32),
        (fragment, target): (&str, wgpu::ColorTargetState),
        twin: impl FnOnce(&wgpu::RenderPipelineDescriptor<'_>, &str) -> T,
    ) -> (Self, T) {
        let device = &gpu.device;
        let source = format!("const RADIUS_PX: f32 = {radius_px};\n{}", include_str!("plain.wgsl"));
        let source = source + &IdLayout::default().wgsl();
        let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label: Some("plain"),
            source: wgpu::ShaderSource::Wgsl(source.as_str().into()),
        });
        let uniforms = uniform_layout(device);
        let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &[Some(&uniforms)],
            ..Default::default()
        });
        let descriptor = wgpu::RenderPipelineDescriptor {
            label: Some("plain"),
            layout: Some(&layout),
            vertex: wgpu::VertexState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                buffers: &[Some(wgpu::VertexBufferLayout {
                    array_stride: 16,
                    step_mode: wgpu::VertexStepMode::Instance,
                    attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Unorm8x4],
                })],
            },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: Some(fragment),
                compilation_options: Default::default(),
                targets: &[Some(target)],
            }),
            primitive: wgpu::PrimitiveState {
                topology: wgpu::PrimitiveTopology::TriangleStrip,
                ..Default::default()
            },
            depth_stencil: Some(pick_depth(DEPTH)),
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        };
        let buffer = |contents: &[u8], usage| {
            device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
                label: Some("plain"),
                contents,
                usage,
            })
        };
        let viewport = [SIZE[0] as f32, SIZE[1] as f32, 0.0, 0.0];
        let camera = [&scene.clip_from_world().to_cols_array()[..], &viewport].concat();
        let camera = buffer(bytemuck::cast_slice(&camera), wgpu::BufferUsages::UNIFORM);
        let points: Vec<_> = (scene.positions(count).iter())
            .map(|at| [at.x.to_bits(), at.y.to_bits(), at.z.to_bits(), u32::MAX])
            .collect();
        let quads = Self {
            pipeline: device.create_render_pipeline(&descriptor),
            camera: device.create_bind_group(&wgpu::BindGroupDescriptor {
                label: Some("plain"),
                layout: &uniforms,
                entries: &[wgpu::BindGroupEntry {
                    binding: 0,
                    resource: camera.as_entire_binding(),
                }],
            }),
            points: buffer(bytemuck::cast_slice(&points), wgpu::BufferUsages::VERTEX),
            count: count as u32,
        };
        (quads, twin(&descriptor, &source))
    }

    pub(crate) fn draw(&self, pass: &mut wgpu::RenderPass<'_>) {
        pass.set_pipeline(&self.pipeline);
        self.record(pass);
    }

    /// Draws with the pipeline that is set.
    pub(crate) fn record(&self, pass: &mut wgpu::RenderPass<'_>) {
        pass.set_bind_group(0, &self.camera, &[]);
        pass.set_vertex_buffer(0, self.points.slice(..));
        pass.draw(0..4, 0..self.count);
    }
}
