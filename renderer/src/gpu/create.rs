//! Short ways to fill in wgpu's descriptors of pipelines and bind groups.

use wgpu::{BindGroupLayout, BindingType, Device, ShaderStages};

use crate::TargetFormat;

/// A shader, with the inputs that all its render pipelines share.
pub(crate) struct Shader<'a> {
    pub(crate) device: &'a Device,
    pub(crate) label: &'a str,
    pub(crate) module: wgpu::ShaderModule,
    /// With none, wgpu derives them from the shader.
    pub(crate) groups: &'a [Option<&'a BindGroupLayout>],
    pub(crate) buffers: &'a [Option<wgpu::VertexBufferLayout<'a>>],
}

/// What differs between the pipelines of one shader.
#[derive(Clone, Copy, Default)]
pub(crate) struct Variant<'a> {
    /// An entry point need not be named if its stage has only one.
    pub(crate) vertex: Option<&'a str>,
    pub(crate) fragment: Option<&'a str>,
    /// Of the fragment stage.
    pub(crate) constants: &'a [(&'a str, f64)],
    pub(crate) cull_mode: Option<wgpu::Face>,
    pub(crate) blend: Option<wgpu::BlendState>,
    pub(crate) depth: Depth,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Depth {
    #[default]
    Ignore,
    Test,
    TestAndWrite,
}

impl<'a> Shader<'a> {
    pub(crate) fn new(device: &'a Device, label: &'a str, source: &str) -> Self {
        #[cfg(all(test, not(wgpu31)))]
        super::tests::shaders::record(label, source);
        let source = wgpu::ShaderSource::Wgsl(source.into());
        let descriptor = wgpu::ShaderModuleDescriptor { label: Some(label), source };
        let module = device.create_shader_module(descriptor);
        Self { device, label, module, groups: &[], buffers: &[] }
    }

    pub(crate) fn pipeline(&self, target: TargetFormat, variant: Variant) -> wgpu::RenderPipeline {
        let Variant { vertex, fragment, constants, cull_mode, blend, depth } = variant;
        let label = Some(self.label);
        let module = &self.module;
        let bind_group_layouts = self.groups;
        let groups =
            wgpu::PipelineLayoutDescriptor { label, bind_group_layouts, immediate_size: 0 };
        let layout = (!self.groups.is_empty()).then(|| self.device.create_pipeline_layout(&groups));
        let mut depth_stencil = target.depth_state(depth == Depth::TestAndWrite);
        if depth == Depth::Ignore {
            depth_stencil.depth_compare = Some(wgpu::CompareFunction::Always);
        }
        let options = wgpu::PipelineCompilationOptions { constants, ..Default::default() };
        self.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label,
            layout: layout.as_ref(),
            vertex: wgpu::VertexState {
                module,
                entry_point: vertex,
                compilation_options: Default::default(),
                buffers: self.buffers,
            },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: fragment,
                compilation_options: options,
                targets: &[Some(target.color_state(blend))],
            }),
            primitive: wgpu::PrimitiveState { cull_mode, ..Default::default() },
            depth_stencil: target.has_depth().then_some(depth_stencil),
            multisample: target.multisample_state(),
            multiview_mask: None,
            cache: None,
        })
    }
}

/// A layout whose bindings count from 0.
pub(crate) fn group_layout(
    device: &Device,
    label: &str,
    bindings: &[(ShaderStages, BindingType)],
) -> BindGroupLayout {
    let mut entries = Vec::new();
    for (binding, &(visibility, ty)) in (0..).zip(bindings) {
        entries.push(wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None });
    }
    let descriptor = wgpu::BindGroupLayoutDescriptor { label: Some(label), entries: &entries };
    device.create_bind_group_layout(&descriptor)
}

pub(crate) const fn buffer_binding(ty: wgpu::BufferBindingType) -> BindingType {
    BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None }
}

/// A group whose bindings count from 0.
pub(crate) fn bind_group<'a>(
    device: &Device,
    label: &str,
    layout: &BindGroupLayout,
    resources: impl IntoIterator<Item = wgpu::BindingResource<'a>>,
) -> wgpu::BindGroup {
    let entry = |(binding, resource)| wgpu::BindGroupEntry { binding, resource };
    let entries: &Vec<_> = &(0..).zip(resources).map(entry).collect();
    device.create_bind_group(&wgpu::BindGroupDescriptor { label: Some(label), layout, entries })
}
