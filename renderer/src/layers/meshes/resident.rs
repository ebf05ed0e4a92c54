//! What the GPU holds of the last prepared frame: attributes, camera and draw lists.

use becalm_instancing::{Costs, Counters, DrawList, Instance, Instances};
use bytemuck::Zeroable;
use wgpu::BufferUsages;

use super::{
    counters::MeshCounters,
    pipelines::{ATTRIBUTE_COUNT, ATTRIBUTE_GROUP, CAMERA_GROUP, Camera, LIST_SLOT, ListEntry},
    style::Phase,
};
use crate::parts::create::{bind_group, writable_buffer};
use crate::{Mirror, MirrorError, Uniform, Uploader};

#[derive(Debug)]
pub(super) struct Resident {
    pub(super) device: wgpu::Device,
    pub(super) queue: wgpu::Queue,
    pub(super) mirror: Mirror,
    attribute_layout: wgpu::BindGroupLayout,
    attributes: wgpu::BindGroup,
    camera_uniform: Uniform,
    uploader: Uploader,
    lists: [wgpu::Buffer; 2],
    /// Buffers that the last `prepare` replaced. A browser would keep them until its garbage
    /// collector runs, so there they wait to be destroyed by the next.
    replaced: Vec<wgpu::Buffer>,
}

impl Resident {
    pub(super) fn new(
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        attribute_layout: &wgpu::BindGroupLayout,
    ) -> Result<Self, MirrorError> {
        let mirror = Mirror::new(device, queue, BufferUsages::STORAGE)?;
        let (mut uploader, mut costs) = (Uploader::new(device, queue), Costs::default());
        // An edit changes up to three chunks. With the gaps that are bridged, they stay under 64 KiB.
        costs.write = 16 << 10;
        uploader.set_costs(costs);
        Ok(Self {
            device: device.clone(),
            queue: queue.clone(),
            attributes: attribute_group(device, attribute_layout, &mirror),
            attribute_layout: attribute_layout.clone(),
            mirror,
            camera_uniform: Uniform::new(device, "becalm mesh camera", size_of::<Camera>()),
            lists: Phase::BOTH.map(|_| list_buffer(device, &uploader, 1)),
            uploader,
            replaced: Vec::new(),
        })
    }

    pub(super) fn destroy_replaced(&mut self) {
        self.replaced.drain(..).for_each(|buffer| buffer.destroy());
    }

    pub(super) fn upload_attributes(
        &mut self,
        instances: &mut Instances,
    ) -> Result<Counters, MirrorError> {
        let old = cfg!(target_family = "wasm").then(|| columns(&self.mirror).map(Clone::clone));
        let uploaded = self.mirror.upload(instances)?;
        if uploaded.buffers_replaced {
            self.attributes = attribute_group(&self.device, &self.attribute_layout, &self.mirror);
            self.replaced.extend(old.into_iter().flatten());
        }
        Ok(uploaded.counters)
    }

    pub(super) fn upload_camera(&mut self, camera: Camera, counters: &mut MeshCounters) {
        let sent = self.camera_uniform.write(&self.queue, bytemuck::bytes_of(&camera));
        counters.view_upload_calls += u64::from(sent > 0);
        counters.view_bytes_uploaded += sent;
    }

    pub(super) fn upload_list(
        &mut self,
        phase: Phase,
        list: &DrawList,
        entry: impl Fn(u32) -> ListEntry,
        counters: &mut MeshCounters,
    ) -> Result<(), MirrorError> {
        let (buffer, len) = (&mut self.lists[phase as usize], list.buffer_len());
        if u64::from(len) * size_of::<ListEntry>() as u64 > buffer.size() {
            // One edit can split off the chunk that no longer fits, and must not send the rest again.
            let old =
                std::mem::replace(buffer, list_buffer(&self.device, &self.uploader, len + len / 4));
            let mut encoder = self.device.create_command_encoder(&Default::default());
            encoder.copy_buffer_to_buffer(&old, 0, buffer, 0, old.size());
            self.queue.submit([encoder.finish()]);
            self.replaced.extend(cfg!(target_family = "wasm").then_some(old));
        }
        let entry_at = |position| list.slot_at(position).map_or(ListEntry::zeroed(), &entry);
        let sent = self.uploader.upload(buffer, list.changes(), len, entry_at)?;
        counters.view_upload_calls += sent.upload_calls;
        counters.view_bytes_uploaded += sent.bytes_uploaded;
        Ok(())
    }

    pub(super) fn bind_camera(&self, pass: &mut wgpu::RenderPass<'_>) {
        pass.set_bind_group(CAMERA_GROUP, self.camera_uniform.group(), &[]);
    }

    pub(super) fn bind_instances(&self, pass: &mut wgpu::RenderPass<'_>, phase: Phase) {
        pass.set_bind_group(ATTRIBUTE_GROUP, &self.attributes, &[]);
        pass.set_vertex_buffer(LIST_SLOT, self.lists[phase as usize].slice(..));
    }

    pub(super) fn destroy(mut self) {
        self.destroy_replaced();
        self.lists.iter().for_each(wgpu::Buffer::destroy);
        self.mirror.destroy();
        self.uploader.destroy();
        self.camera_uniform.destroy();
    }
}

/// In the order of the shader's bindings.
fn columns(mirror: &Mirror) -> [&wgpu::Buffer; ATTRIBUTE_COUNT] {
    [
        mirror.buffer(Instance::MATRIX),
        mirror.buffer(Instance::COLOR),
        mirror.buffer(Instance::OPACITY),
        mirror.buffer(Instance::LIGHT),
        mirror.buffer(Instance::SKY_LIGHT),
        mirror.buffer(Instance::EMISSIVE),
        mirror.buffer(Instance::TEXTURE),
    ]
}

fn attribute_group(
    device: &wgpu::Device,
    layout: &wgpu::BindGroupLayout,
    mirror: &Mirror,
) -> wgpu::BindGroup {
    let columns = columns(mirror).map(wgpu::Buffer::as_entire_binding);
    bind_group(device, "becalm mesh attributes", layout, columns)
}

fn list_buffer(device: &wgpu::Device, uploader: &Uploader, entries: u32) -> wgpu::Buffer {
    let (usage, bytes) = (
        BufferUsages::VERTEX | BufferUsages::COPY_SRC | uploader.usages(),
        u64::from(entries) * size_of::<ListEntry>() as u64,
    );
    writable_buffer(device, "becalm mesh draw list", usage, bytes)
}
