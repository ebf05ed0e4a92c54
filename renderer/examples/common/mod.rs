//! The wgpu boilerplate that the examples share. A renderer has all of this already.

#![allow(dead_code, reason = "each example uses a part of it")]

use becalm_renderer::picking::{Event, Input};
use becalm_renderer::wgpu::{self, TextureFormat, TextureUsages, util::DeviceExt};
use becalm_renderer::{Pickable, Picker, uniform_layout};

pub(crate) type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

/// The formats of [`Gpu::draw_frame`].
pub(crate) const COLOR: TextureFormat = TextureFormat::Rgba8UnormSrgb;
pub(crate) const DEPTH: TextureFormat = TextureFormat::Depth32Float;

pub(crate) struct Gpu {
    pub(crate) device: wgpu::Device,
    pub(crate) queue: wgpu::Queue,
}

impl Gpu {
    /// A device with no window. `WGPU_BACKEND` chooses the backend.
    pub(crate) fn headless() -> Outcome<Self> {
        let descriptor = wgpu::InstanceDescriptor::new_without_display_handle_from_env();
        let adapter = wgpu::Instance::new(descriptor).request_adapter(&Default::default());
        Self::on(&pollster::block_on(adapter)?)
    }

    /// A device for a window, and a surface with a configuration that still lacks its size.
    pub(crate) fn for_window(
        display: impl wgpu::wgt::WgpuHasDisplayHandle,
        window: impl Into<wgpu::SurfaceTarget<'static>>,
    ) -> Outcome<(Self, wgpu::Surface<'static>, wgpu::SurfaceConfiguration)> {
        let descriptor =
            wgpu::InstanceDescriptor::new_with_display_handle_from_env(Box::new(display));
        let instance = wgpu::Instance::new(descriptor);
        let surface = instance.create_surface(window)?;
        let options = wgpu::RequestAdapterOptions {
            compatible_surface: Some(&surface),
            ..Default::default()
        };
        let adapter = pollster::block_on(instance.request_adapter(&options))?;
        let config = surface.get_default_config(&adapter, 1, 1).ok_or("no surface format")?;
        Ok((Self::on(&adapter)?, surface, config))
    }

    /// The examples need no more than WebGL2's limits.
    fn on(adapter: &wgpu::Adapter) -> Outcome<Self> {
        let required_limits =
            wgpu::Limits::downlevel_webgl2_defaults().using_resolution(adapter.limits());
        let descriptor = wgpu::DeviceDescriptor { required_limits, ..Default::default() };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor))?;
        Ok(Self { device, queue })
    }

    pub(crate) fn vertex_buffer(&self, contents: &[u8]) -> wgpu::Buffer {
        let usage = wgpu::BufferUsages::VERTEX;
        let descriptor = wgpu::util::BufferInitDescriptor { label: None, contents, usage };
        self.device.create_buffer_init(&descriptor)
    }

    /// A bind group of one uniform block that never changes.
    pub(crate) fn uniform(&self, contents: &[u8]) -> wgpu::BindGroup {
        self.changing_uniform(contents).1
    }

    /// The same with its buffer, which can be written.
    pub(crate) fn changing_uniform(&self, contents: &[u8]) -> (wgpu::Buffer, wgpu::BindGroup) {
        let usage = wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST;
        let descriptor = wgpu::util::BufferInitDescriptor { label: None, contents, usage };
        let buffer = self.device.create_buffer_init(&descriptor);
        let group = self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &uniform_layout(&self.device),
            entries: &[wgpu::BindGroupEntry { binding: 0, resource: buffer.as_entire_binding() }],
        });
        (buffer, group)
    }

    /// A shader whose vertex entry is `vertex`. Each of its `groups` is one uniform block, and each
    /// of its `buffers` holds these attributes for every instance, tightly packed.
    pub(crate) fn shader(
        &self,
        source: &str,
        groups: usize,
        buffers: &[&[wgpu::VertexAttribute]],
    ) -> Shader {
        let source = wgpu::ShaderSource::Wgsl(source.into());
        let module =
            self.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
        let layout = self.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label: None,
            bind_group_layouts: &vec![Some(&uniform_layout(&self.device)); groups],
            immediate_size: 0,
        });
        let buffers = buffers.iter().map(|attributes| attributes.to_vec()).collect();
        Shader { device: self.device.clone(), module, layout, buffers }
    }

    /// A texture to draw into, to sample and to copy from.
    pub(crate) fn attachment(&self, size: [u32; 2], format: TextureFormat) -> wgpu::TextureView {
        let texture = self.device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width: size[0], height: size[1], depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage: TextureUsages::RENDER_ATTACHMENT
                | TextureUsages::TEXTURE_BINDING
                | TextureUsages::COPY_SRC,
            view_formats: &[],
        });
        texture.create_view(&Default::default())
    }

    /// Draws and submits a frame off screen, from black and a depth of `farthest`.
    pub(crate) fn draw_frame(
        &self,
        size: [u32; 2],
        farthest: f32,
        draw: impl FnOnce(&mut wgpu::RenderPass<'_>),
    ) -> wgpu::TextureView {
        let color = self.attachment(size, COLOR);
        let depth = self.attachment(size, DEPTH);
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let black = wgpu::LoadOp::Clear(wgpu::Color::BLACK);
        draw(&mut begin_pass(&mut encoder, (&color, black), (&depth, farthest)));
        self.queue.submit([encoder.finish()]);
        color
    }

    /// Gives a picker one input, and waits for its events. An event loop would poll without
    /// waiting, as `host_editor.rs` does.
    pub(crate) fn answer(
        &self,
        picker: &mut Picker,
        scene: &[&dyn Pickable],
        input: Input,
    ) -> Outcome<Vec<Event>> {
        picker.input(input);
        picker.update(scene);
        while picker.needs_poll() {
            self.device.poll(wgpu::PollType::wait_indefinitely())?;
            picker.update(scene);
        }
        Ok(std::iter::from_fn(|| picker.next_event()).collect())
    }
}

pub(crate) struct Shader {
    device: wgpu::Device,
    module: wgpu::ShaderModule,
    layout: wgpu::PipelineLayout,
    buffers: Vec<Vec<wgpu::VertexAttribute>>,
}

pub(crate) struct Pipelines {
    pub(crate) visible: wgpu::RenderPipeline,
    pub(crate) ids: wgpu::RenderPipeline,
}

impl Shader {
    /// Pipelines for the fragment entries `color` and `id`.
    pub(crate) fn pipelines(
        &self,
        picker: &Picker,
        format: TextureFormat,
        depth: wgpu::DepthStencilState,
    ) -> Outcome<Pipelines> {
        let (visible, ids) =
            self.pipeline(format, depth, |visible| picker.id_pipeline(visible, "id"));
        Ok(Pipelines { visible, ids: ids? })
    }

    /// A pipeline of triangle strips for the fragment entry `color`, and what `also` makes of its descriptor.
    pub(crate) fn pipeline<T>(
        &self,
        format: TextureFormat,
        depth: wgpu::DepthStencilState,
        also: impl FnOnce(&wgpu::RenderPipelineDescriptor<'_>) -> T,
    ) -> (wgpu::RenderPipeline, T) {
        let buffers = self.buffers.iter().map(|attributes| {
            Some(wgpu::VertexBufferLayout {
                array_stride: attributes.iter().map(|attribute| attribute.format.size()).sum(),
                step_mode: wgpu::VertexStepMode::Instance,
                attributes,
            })
        });
        let descriptor = wgpu::RenderPipelineDescriptor {
            label: None,
            layout: Some(&self.layout),
            vertex: wgpu::VertexState {
                module: &self.module,
                entry_point: Some("vertex"),
                compilation_options: Default::default(),
                buffers: &buffers.collect::<Vec<_>>(),
            },
            fragment: Some(wgpu::FragmentState {
                module: &self.module,
                entry_point: Some("color"),
                compilation_options: Default::default(),
                targets: &[Some(format.into())],
            }),
            primitive: wgpu::PrimitiveState {
                topology: wgpu::PrimitiveTopology::TriangleStrip,
                ..Default::default()
            },
            depth_stencil: Some(depth),
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        };
        (self.device.create_render_pipeline(&descriptor), also(&descriptor))
    }
}

/// The depth state of a visible pass.
pub(crate) fn depth_test(compare: wgpu::CompareFunction) -> wgpu::DepthStencilState {
    wgpu::DepthStencilState {
        format: DEPTH,
        depth_write_enabled: Some(true),
        depth_compare: Some(compare),
        stencil: Default::default(),
        bias: Default::default(),
    }
}

pub(crate) fn begin_pass<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    (color, load): (&wgpu::TextureView, wgpu::LoadOp<wgpu::Color>),
    (depth, farthest): (&wgpu::TextureView, f32),
) -> wgpu::RenderPass<'a> {
    let store = wgpu::StoreOp::Store;
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &[Some(wgpu::RenderPassColorAttachment {
            view: color,
            depth_slice: None,
            resolve_target: None,
            ops: wgpu::Operations { load, store },
        })],
        depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
            view: depth,
            depth_ops: Some(wgpu::Operations { load: wgpu::LoadOp::Clear(farthest), store }),
            stencil_ops: None,
        }),
        ..Default::default()
    })
}
