//! What the GPU holds of the last prepared frame: attributes, camera and draw lists.

use becalm_instancing::{Costs, Counters, Instance};
use bytemuck::Zeroable;
use wgpu::{Buffer, BufferUsages};

use super::pipelines::{ATTRIBUTE_GROUP, Camera, LIST_SLOT, ListEntry};
use super::{frame::Frame, population::Population, style::Phase};
use crate::gpu::{Gpu, Owned};
use crate::gpu::{create::bind_group, uniform::Uniform};
use crate::{Mirror, MirrorError, Uploader};

const ENTRY_BYTES: u64 = size_of::<ListEntry>() as u64;

#[derive(Debug)]
pub(super) struct Resident {
    pub(super) gpu: Gpu,
    pub(super) mirror: Mirror,
    pub(super) camera: Uniform,
    attributes: Option<wgpu::BindGroup>,
    /// A mirror destroys no buffer that it replaces, so the layer owns them too.
    columns: Vec<Owned<Buffer>>,
    list_uploader: Uploader,
    lists: [Owned<Buffer>; 2],
}

impl Resident {
    pub(super) fn new(gpu: Gpu, layout: &wgpu::BindGroupLayout) -> Result<Self, MirrorError> {
        let mirror = Mirror::new(&gpu.device, &gpu.queue, BufferUsages::STORAGE)?;
        let mut list_uploader = Uploader::new(&gpu.device, &gpu.queue);
        let mut costs = Costs::default();
        // One edit must upload under 64 KiB of a list. It is at most a removal and an insertion, each in up
        // to two chunks of 4 KiB, so only short gaps between those may be bridged. The platform's own
        // costs would bridge longer ones.
        costs.write = 16 << 10;
        list_uploader.set_costs(costs);
        let camera = Uniform::new(&gpu, "becalm mesh camera", size_of::<Camera>());
        let lists = Phase::BOTH.map(|_| list_buffer(&gpu, &list_uploader, 1));
        let mut resident = Self {
            gpu,
            mirror,
            camera,
            attributes: None,
            columns: Vec::new(),
            list_uploader,
            lists,
        };
        resident.bind_attributes(layout);
        Ok(resident)
    }

    pub(super) fn bind_attributes(&mut self, layout: &wgpu::BindGroupLayout) {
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
        self.attributes = Some(bind_group(&self.gpu.device, "becalm instances", layout, resources));
        self.columns = columns.map(|buffer| self.gpu.own(buffer.clone())).into();
    }

    pub(super) fn upload_list(
        &mut self,
        phase: Phase,
        frame: &Frame,
        population: &Population,
    ) -> Result<Counters, MirrorError> {
        let list = &frame.lists[phase as usize];
        let len = list.buffer_len();
        self.make_list_room(phase, len);
        let entry_at = |position| match list.slot_at(position) {
            Some(slot) => frame.entry(population, slot),
            // A gap is never drawn.
            None => ListEntry::zeroed(),
        };
        self.list_uploader.upload(&self.lists[phase as usize], list.changes(), len, entry_at)
    }

    /// Moves a list to a larger buffer if its own cannot hold so many entries. The GPU copies it, since
    /// one edit can split off the chunk that no longer fits, and must not send the rest again.
    pub(super) fn make_list_room(&mut self, phase: Phase, entries: u32) {
        let buffer = &mut self.lists[phase as usize];
        if u64::from(entries) * ENTRY_BYTES <= buffer.size() {
            return;
        }
        // A quarter more keeps the replacements few.
        let larger = list_buffer(&self.gpu, &self.list_uploader, entries + entries / 4);
        let mut encoder = self.gpu.encoder("becalm mesh draw list");
        encoder.copy_buffer_to_buffer(buffer, 0, &larger, 0, buffer.size());
        // wgpu would otherwise zero the spare room in the first frame that draws from it.
        encoder.clear_buffer(&larger, buffer.size(), None);
        // Queue writes run ahead of the submission that follows them, so the copy goes first, alone.
        self.gpu.queue.submit([encoder.finish()]);
        *buffer = larger;
    }

    pub(super) fn bind_instances(&self, pass: &mut wgpu::RenderPass<'_>, phase: Phase) {
        pass.set_bind_group(ATTRIBUTE_GROUP, &self.attributes, &[]);
        pass.set_vertex_buffer(LIST_SLOT, self.lists[phase as usize].slice(..));
    }

    /// Destroys `others` too.
    pub(super) fn destroy(self, others: impl Sized) {
        self.mirror.destroy();
        self.list_uploader.destroy();
        self.gpu.destroy((self.camera, self.lists, others));
    }
}

fn list_buffer(gpu: &Gpu, list_uploader: &Uploader, entries: u32) -> Owned<Buffer> {
    let usage = BufferUsages::VERTEX | BufferUsages::COPY_SRC | list_uploader.usages();
    gpu.buffer("becalm mesh draw list", usage, u64::from(entries) * ENTRY_BYTES)
}
