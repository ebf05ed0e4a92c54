//! A view of the layer: its sight, and the GPU's copies of its camera and its draw lists.

use becalm_instancing::{Costs, Counters};
use bytemuck::{Zeroable, bytes_of};
use wgpu::{Buffer, BufferUsages};

use super::pipelines::{CAMERA_GROUP, Camera, LIST_SLOT, ListEntry};
use super::{frame::Frame, population::Population, sight::Sight, style::Phase};
use crate::gpu::{Gpu, Owned, uniform::Uniform};
use crate::{MirrorError, Uploader};

const LIST_LABEL: &str = "becalm mesh draw list";
const ENTRY_BYTES: u64 = size_of::<ListEntry>() as u64;

/// Identifies one view of a [`MeshLayer`](crate::MeshLayer), such as a minimap or a light's shadow map, for
/// [`prepare_view`](crate::MeshLayer::prepare_view). The layer keeps a culled and sorted list of instances
/// for each. With `prepare` alone, it would cull and upload its one list again at every change of camera.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MeshView(u32);

impl MeshView {
    /// The view of [`MeshLayer::prepare`](crate::MeshLayer::prepare), which has the number 0.
    pub const MAIN: Self = Self(0);

    /// The view with this number. Any number will do.
    pub const fn new(number: u32) -> Self {
        Self(number)
    }
}

/// Sends the draw lists of all views.
#[derive(Debug)]
pub(super) struct ListSender {
    gpu: Gpu,
    pub(super) uploader: Uploader,
    /// Both lists of the main view get room for this many entries, since it is not known whether the reserved
    /// instances will be opaque or translucent.
    pub(super) reserved: u32,
}

impl ListSender {
    pub(super) fn new(gpu: &Gpu) -> Self {
        let mut uploader = Uploader::new(&gpu.device, &gpu.queue);
        let mut costs = Costs::default();
        // One edit must upload under 64 KiB of a list. It is at most a removal and an insertion, each in up
        // to two chunks of 4 KiB, so those may be merged into one write only across short gaps. The default
        // costs would merge across longer ones.
        costs.write = 16 << 10;
        uploader.set_costs(costs);
        Self { gpu: gpu.clone(), uploader, reserved: 0 }
    }

    fn buffer(&self, entries: u32) -> Owned<Buffer> {
        let usage = BufferUsages::VERTEX | BufferUsages::COPY_SRC | self.uploader.usages();
        self.gpu.buffer(LIST_LABEL, usage, u64::from(entries) * ENTRY_BYTES)
    }

    /// Moves a list to a larger buffer if its own cannot hold so many entries. The GPU copies it, since
    /// one edit can split off the chunk that no longer fits, and must not send the rest again.
    fn make_room(&self, buffer: &mut Owned<Buffer>, entries: u32) {
        if u64::from(entries) * ENTRY_BYTES <= buffer.size() {
            return;
        }
        // A quarter more keeps the replacements few.
        let larger = self.buffer(entries + entries / 4);
        let mut encoder = self.gpu.encoder(LIST_LABEL);
        encoder.copy_buffer_to_buffer(buffer, 0, &larger, 0, buffer.size());
        // wgpu would otherwise zero the spare room in the first frame that draws from it.
        encoder.clear_buffer(&larger, buffer.size(), None);
        // Queue writes run ahead of the submission that follows them, so the copy goes first, alone.
        self.gpu.queue.submit([encoder.finish()]);
        *buffer = larger;
    }
}

#[derive(Debug)]
pub(super) struct View {
    pub(super) sight: Sight,
    /// The last that was uploaded.
    pub(super) camera: Camera,
    /// The layer's `round` when this view was last prepared.
    pub(super) round: u64,
    name: MeshView,
    uniform: Uniform,
    lists: [Owned<Buffer>; 2],
}

impl View {
    pub(super) fn new(name: MeshView, sender: &ListSender) -> Self {
        Self {
            round: 0,
            name,
            sight: Sight::default(),
            camera: Camera::zeroed(),
            uniform: Uniform::new(&sender.gpu, "becalm mesh camera", size_of::<Camera>()),
            lists: Phase::BOTH.map(|_| sender.buffer(1)),
        }
    }

    /// Sends the camera, and what has changed in the sight's lists.
    pub(super) fn upload(
        &mut self,
        sender: &mut ListSender,
        camera: Camera,
        frame: &Frame,
        population: &Population,
    ) -> Result<Counters, MirrorError> {
        self.camera = camera;
        let mut sent = Counters::default();
        sent.bytes_uploaded = self.uniform.write(&sender.gpu, bytes_of(&camera));
        sent.upload_calls = u64::from(sent.bytes_uploaded > 0);
        for (list, buffer) in self.sight.lists.iter_mut().zip(&mut self.lists) {
            let len = list.buffer_len();
            let reserved = if self.name == MeshView::MAIN { sender.reserved } else { 0 };
            sender.make_room(buffer, len.max(reserved));
            let entry_at = |position| match list.slot_at(position) {
                Some(slot) => frame.entry(population, slot),
                // A gap is never drawn.
                None => ListEntry::zeroed(),
            };
            sent += sender.uploader.upload(buffer, list.changes(), len, entry_at)?;
            list.clear_changes();
        }
        Ok(sent)
    }

    pub(super) fn bind_camera(&self, pass: &mut wgpu::RenderPass<'_>) {
        pass.set_bind_group(CAMERA_GROUP, &self.uniform.group, &[]);
    }

    pub(super) fn bind_list(&self, pass: &mut wgpu::RenderPass<'_>, phase: Phase) {
        pass.set_vertex_buffer(LIST_SLOT, self.lists[phase as usize].slice(..));
    }
}
