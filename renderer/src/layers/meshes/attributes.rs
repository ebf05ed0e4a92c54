//! The instances' attributes on the GPU.

use becalm_instancing::{Counters, Instance, Instances};
use wgpu::{BindGroupLayout, Buffer, BufferUsages};

use super::pipelines::ATTRIBUTE_GROUP;
use crate::gpu::{Gpu, Owned, create::bind_group};
use crate::{Mirror, MirrorError};

#[derive(Debug)]
pub(super) struct Attributes {
    gpu: Gpu,
    layout: BindGroupLayout,
    pub(super) mirror: Mirror,
    group: Option<wgpu::BindGroup>,
    /// A mirror destroys no buffer that it replaces, so the layer owns them too.
    columns: Vec<Owned<Buffer>>,
}

impl Attributes {
    pub(super) fn new(gpu: &Gpu, layout: &BindGroupLayout) -> Result<Self, MirrorError> {
        let mut attributes = Self {
            gpu: gpu.clone(),
            layout: layout.clone(),
            mirror: Mirror::new(&gpu.device, &gpu.queue, BufferUsages::STORAGE)?,
            group: None,
            columns: Vec::new(),
        };
        attributes.adopt_buffers();
        Ok(attributes)
    }

    pub(super) fn upload(&mut self, instances: &mut Instances) -> Result<Counters, MirrorError> {
        let uploaded = self.mirror.upload(instances)?;
        if uploaded.buffers_replaced {
            self.adopt_buffers();
        }
        Ok(uploaded.counters)
    }

    pub(super) fn bind(&self, pass: &mut wgpu::RenderPass<'_>) {
        pass.set_bind_group(ATTRIBUTE_GROUP, &self.group, &[]);
    }

    fn adopt_buffers(&mut self) {
        // In the order of the shader's bindings.
        let columns = [
            self.mirror.buffer(Instance::MATRIX),
            self.mirror.buffer(Instance::COLOR),
            self.mirror.buffer(Instance::OPACITY),
            self.mirror.buffer(Instance::LIGHT),
            self.mirror.buffer(Instance::SKY_LIGHT),
            self.mirror.buffer(Instance::EMISSIVE),
            self.mirror.buffer(Instance::TEXTURE),
        ];
        let resources = columns.map(Buffer::as_entire_binding);
        self.group =
            Some(bind_group(&self.gpu.device, "becalm instances", &self.layout, resources));
        self.columns = columns.map(|buffer| self.gpu.own(buffer.clone())).into();
    }
}
