//! Short ways to fill in wgpu's descriptors.

/// A pipeline that draws over a picture, whatever its depth, from no vertex buffer.
///
/// `source` has one entry point for each stage, and its bindings are those of group 0.
pub(crate) fn screen_pipeline(
    device: &wgpu::Device,
    label: &str,
    source: String,
    color: wgpu::ColorTargetState,
    depth: wgpu::DepthStencilState,
    multisample: wgpu::MultisampleState,
) -> wgpu::RenderPipeline {
    let (label, source) = (Some(label), wgpu::ShaderSource::Wgsl(source.into()));
    let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor { label, source });
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label,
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
            targets: &[Some(color)],
        }),
        primitive: Default::default(),
        depth_stencil: Some(wgpu::DepthStencilState {
            depth_write_enabled: Some(false),
            depth_compare: Some(wgpu::CompareFunction::Always),
            ..depth
        }),
        multisample,
        multiview_mask: None,
        cache: None,
    })
}

/// A group whose bindings count from 0.
pub(crate) fn bind_group<'a>(
    device: &wgpu::Device,
    label: &str,
    layout: &wgpu::BindGroupLayout,
    resources: impl IntoIterator<Item = wgpu::BindingResource<'a>>,
) -> wgpu::BindGroup {
    let entry = |(binding, resource)| wgpu::BindGroupEntry { binding, resource };
    let entries: Vec<_> = (0..).zip(resources).map(entry).collect();
    device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: Some(label),
        layout,
        entries: &entries,
    })
}

/// A buffer that the queue can write.
pub(crate) fn writable_buffer(
    device: &wgpu::Device,
    label: &str,
    usage: wgpu::BufferUsages,
    size: u64,
) -> wgpu::Buffer {
    let usage = usage | wgpu::BufferUsages::COPY_DST;
    device.create_buffer(&wgpu::BufferDescriptor {
        label: Some(label),
        size,
        usage,
        mapped_at_creation: false,
    })
}
