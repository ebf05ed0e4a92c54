//! What the GPU holds of the last prepared frame: attributes, camera and draw list.

use std::ops::Range;

use becalm_instancing::{Counters, Instance, Instances};
use bytemuck::Zeroable;
use wgpu::BufferUsages;

use super::{
    MeshCounters,
    list::{DrawList, Entry, Record},
    pipelines::{self, ATTRIBUTE_COUNT, ATTRIBUTE_GROUP, CAMERA_GROUP, Camera, LIST_SLOT},
};
use crate::{Mirror, MirrorError, parts::uniform::Uniform};

#[derive(Debug)]
pub(super) struct Buffers {
    pub(super) device: wgpu::Device,
    pub(super) queue: wgpu::Queue,
    mirror: Mirror,
    attribute_layout: wgpu::BindGroupLayout,
    attributes: wgpu::BindGroup,
    camera: Camera,
    camera_uniform: Uniform,
    list: wgpu::Buffer,
}

impl Buffers {
    pub(super) fn new(
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        attribute_layout: &wgpu::BindGroupLayout,
    ) -> Result<Self, MirrorError> {
        let mirror = Mirror::new(device, queue, BufferUsages::STORAGE)?;
        Ok(Self {
            device: device.clone(),
            queue: queue.clone(),
            attributes: attribute_group(device, attribute_layout, &mirror),
            attribute_layout: attribute_layout.clone(),
            mirror,
            camera: Camera::zeroed(),
            camera_uniform: Uniform::new(device, "becalm mesh camera", size_of::<Camera>()),
            list: list_buffer(device, 1),
        })
    }

    pub(super) fn max_slots(&self) -> u32 {
        self.mirror.max_slots()
    }

    pub(super) fn camera(&self) -> &Camera {
        &self.camera
    }

    pub(super) fn upload_attributes(
        &mut self,
        instances: &mut Instances,
    ) -> Result<Counters, MirrorError> {
        let uploaded = self.mirror.upload(instances)?;
        if uploaded.buffers_replaced {
            self.attributes = attribute_group(&self.device, &self.attribute_layout, &self.mirror);
        }
        Ok(uploaded.counters)
    }

    pub(super) fn upload_camera(&mut self, camera: Camera, counters: &mut MeshCounters) {
        if bytemuck::bytes_of(&camera) != bytemuck::bytes_of(&self.camera) {
            self.camera = camera;
            self.camera_uniform.write(&self.queue, bytemuck::bytes_of(&camera));
            counters.view_upload_calls += 1;
            counters.view_bytes_uploaded += size_of::<Camera>() as u64;
        }
    }

    pub(super) fn upload_list(
        &mut self,
        list: &DrawList,
        records: &[Record],
        mut differences: Vec<Range<usize>>,
        counters: &mut MeshCounters,
    ) {
        if (list.len() * size_of::<Entry>()) as u64 > self.list.size() {
            self.list = list_buffer(&self.device, list.len().next_power_of_two());
            differences.clear();
            differences.push(0..list.len());
        }
        for range in differences {
            let offset = (range.start * size_of::<Entry>()) as u64;
            let entries = list.entries(range, records);
            let bytes = bytemuck::cast_slice(&entries);
            self.queue.write_buffer(&self.list, offset, bytes);
            counters.view_upload_calls += 1;
            counters.view_bytes_uploaded += bytes.len() as u64;
        }
    }

    pub(super) fn bind_camera(&self, pass: &mut wgpu::RenderPass<'_>) {
        pass.set_bind_group(CAMERA_GROUP, self.camera_uniform.group(), &[]);
    }

    pub(super) fn bind_instances(&self, pass: &mut wgpu::RenderPass<'_>) {
        pass.set_bind_group(ATTRIBUTE_GROUP, &self.attributes, &[]);
        pass.set_vertex_buffer(LIST_SLOT, self.list.slice(..));
    }
}

fn attribute_group(
    device: &wgpu::Device,
    layout: &wgpu::BindGroupLayout,
    mirror: &Mirror,
) -> wgpu::BindGroup {
    let columns: [_; ATTRIBUTE_COUNT] = [
        mirror.buffer(Instance::MATRIX),
        mirror.buffer(Instance::COLOR),
        mirror.buffer(Instance::OPACITY),
        mirror.buffer(Instance::LIGHT),
        mirror.buffer(Instance::SKY_LIGHT),
        mirror.buffer(Instance::EMISSIVE),
        mirror.buffer(Instance::TEXTURE),
    ];
    pipelines::bind(
        device,
        "becalm mesh attributes",
        layout,
        columns.map(wgpu::Buffer::as_entire_binding),
    )
}

fn list_buffer(device: &wgpu::Device, entries: usize) -> wgpu::Buffer {
    let size = (entries * size_of::<Entry>()) as u64;
    super::create_buffer(device, "becalm mesh draw list", BufferUsages::VERTEX, size)
}
