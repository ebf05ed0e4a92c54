//! The vertices and triangles of all a layer's models, pooled in a few buffers.
//!
//! wgpu sizes the tables of every pass and submission by the number of buffers that live on the device. With
//! buffers of their own, thousands of models would slow down all work there, also in other layers. So models
//! share *pages*, each a set of vertex and index buffers. A page never moves or grows. A model that fits in
//! none gets a new page, sized in proportion to what the pool already holds, and a page is freed with its
//! last model.

use std::ops::Range;

use bytemuck::{Pod, cast_slice};
use glam::Vec4;
use wgpu::{Buffer, BufferUsages};

use super::error::MeshError;
use super::free_list::FreeList;
use super::pipelines::{PRIMITIVE_SLOT, VERTEX_SLOT};
use crate::gpu::{Gpu, Owned, writer::Writer};
use crate::{Model, Vertex};

const LABEL: &str = "becalm mesh geometry";
/// The least room of a page, in vertices and in triangles: 256 KiB in all.
const SMALLEST_PAGE: u64 = 1 << 12;
/// The most, unless one model needs more: 16 MiB in all.
const LARGEST_PAGE: u64 = 1 << 18;

/// The indices of its corners.
type Triangle = [u32; 3];

/// A model's primitives, one after the other.
#[derive(Debug, Default)]
pub(super) struct Joined {
    /// With their materials' base colours multiplied in.
    pub(super) vertices: Vec<Vertex>,
    /// For each vertex, the index of its primitive.
    primitives: Vec<u32>,
    pub(super) triangles: Vec<Triangle>,
}

impl Joined {
    /// The model must have passed [`Geometry::check`].
    pub(super) fn new(model: &Model) -> Self {
        let mut joined = Self::default();
        for (number, primitive) in (0..).zip(model.primitives()) {
            let first_vertex = joined.vertices.len() as u32;
            joined.triangles.extend(offset(primitive.indices().as_chunks().0, first_vertex));
            // With the colour in the vertices, materials that differ only in it can share a look.
            let base_color = Vec4::from(primitive.material().base_color);
            for &vertex in primitive.vertices() {
                let color = (Vec4::from(vertex.color) * base_color).into();
                joined.vertices.push(Vertex { color, ..vertex });
            }
            joined.primitives.resize(joined.vertices.len(), number);
        }
        joined
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct PageId(usize);

/// Where one model lies.
#[derive(Debug)]
pub(super) struct Placement {
    pub(super) page: PageId,
    pub(super) vertices: Range<u32>,
    pub(super) triangles: Range<u32>,
}

#[derive(Debug)]
pub(super) struct Geometry {
    gpu: Gpu,
    writer: Writer,
    /// The most that one buffer may hold.
    max_bytes: u64,
    pages: Vec<Option<Page>>,
}

#[derive(Debug)]
struct Page {
    vertices: Owned<Buffer>,
    primitives: Owned<Buffer>,
    triangles: Owned<Buffer>,
    vertex_room: FreeList,
    triangle_room: FreeList,
}

impl Geometry {
    pub(super) fn new(gpu: &Gpu) -> Self {
        // The second limit keeps every count within 32 bits.
        let max_bytes = gpu.device.limits().max_buffer_size.min(u32::MAX.into());
        Self { gpu: gpu.clone(), writer: Writer::new(gpu), max_bytes, pages: Vec::new() }
    }

    /// Refuses a model that no page could hold.
    pub(super) fn check(&self, model: &Model) -> Result<(), MeshError> {
        let vertex_bytes = model.primitives().iter().map(|own| size_of_val(own.vertices()) as u64);
        let index_bytes = model.primitives().iter().map(|own| size_of_val(own.indices()) as u64);
        let bytes = u64::max(vertex_bytes.sum(), index_bytes.sum());
        if bytes > self.max_bytes {
            return Err(MeshError::ModelTooLarge { bytes, limit: self.max_bytes });
        }
        Ok(())
    }

    pub(super) fn add(&mut self, model: &Joined) -> Placement {
        let placement = self.find_room(model).unwrap_or_else(|| self.open_page(model));
        let page = self.pages[placement.page.0].as_mut().expect("room is found in a living page");
        page.vertex_room.take(placement.vertices.clone());
        page.triangle_room.take(placement.triangles.clone());

        // The indices are offset here, since not every GL has a base vertex.
        let first_vertex = placement.vertices.start;
        let triangles: Vec<_> = offset(&model.triangles, first_vertex).collect();
        write(&mut self.writer, &page.vertices, first_vertex, &model.vertices);
        write(&mut self.writer, &page.primitives, first_vertex, &model.primitives);
        write(&mut self.writer, &page.triangles, placement.triangles.start, &triangles);
        self.writer.submit_if_due();
        placement
    }

    /// Frees a model's space. The next model may overwrite it, so all its draws must have been submitted.
    pub(super) fn remove(&mut self, placement: Placement) {
        let place = &mut self.pages[placement.page.0];
        let page = place.as_mut().expect("a page outlives its models");
        page.vertex_room.give_back(placement.vertices);
        page.triangle_room.give_back(placement.triangles);
        if page.vertex_room.taken() == 0 {
            *place = None;
        }
    }

    pub(super) fn bind_vertices(&self, pass: &mut wgpu::RenderPass<'_>, id: PageId) {
        pass.set_vertex_buffer(VERTEX_SLOT, self.page(id).vertices.slice(..));
        pass.set_vertex_buffer(PRIMITIVE_SLOT, self.page(id).primitives.slice(..));
    }

    pub(super) fn bind_indices(&self, pass: &mut wgpu::RenderPass<'_>, id: PageId) {
        pass.set_index_buffer(self.page(id).triangles.slice(..), wgpu::IndexFormat::Uint32);
    }

    fn page(&self, id: PageId) -> &Page {
        self.pages[id.0].as_ref().expect("a page outlives its models")
    }

    fn find_room(&self, model: &Joined) -> Option<Placement> {
        self.pages.iter().enumerate().find_map(|(index, page)| {
            let page = page.as_ref()?;
            Some(Placement {
                page: PageId(index),
                vertices: page.vertex_room.find(model.vertices.len() as u32)?,
                triangles: page.triangle_room.find(model.triangles.len() as u32)?,
            })
        })
    }

    /// Makes a page, and gives the room for `model` at its start.
    fn open_page(&mut self, model: &Joined) -> Placement {
        let vertices = self.page_room(&model.vertices, |page| &page.vertex_room);
        let triangles = self.page_room(&model.triangles, |page| &page.triangle_room);
        let buffer = |usage, count: u32, size: usize| {
            self.gpu.buffer(LABEL, usage, u64::from(count) * size as u64)
        };
        let page = Page {
            vertices: buffer(BufferUsages::VERTEX, vertices, size_of::<Vertex>()),
            primitives: buffer(BufferUsages::VERTEX, vertices, size_of::<u32>()),
            triangles: buffer(BufferUsages::INDEX, triangles, size_of::<Triangle>()),
            vertex_room: FreeList::new(vertices),
            triangle_room: FreeList::new(triangles),
        };
        // Models name their page by its index, so pages never move up to close a gap.
        match self.pages.iter_mut().find(|place| place.is_none()) {
            Some(vacant) => *vacant = Some(page),
            None => self.pages.push(Some(page)),
        }
        self.find_room(model).expect("the new page has room")
    }

    /// How many of one kind of element a new page holds. Growing the pool by half each time keeps
    /// both the number of pages and the unused room small.
    fn page_room<T>(&self, needed: &[T], room_of: fn(&Page) -> &FreeList) -> u32 {
        let held = self.pages.iter().flatten().map(|page| u64::from(room_of(page).taken()));
        let wanted = (held.sum::<u64>() / 2).clamp(SMALLEST_PAGE, LARGEST_PAGE);
        let allowed = self.max_bytes / size_of::<T>() as u64;
        debug_assert!(needed.len() as u64 <= allowed, "the model was checked");
        wanted.min(allowed).max(needed.len() as u64) as u32
    }
}

fn offset(triangles: &[Triangle], first_vertex: u32) -> impl Iterator<Item = Triangle> {
    triangles.iter().map(move |triangle| triangle.map(|index| first_vertex + index))
}

fn write<T: Pod>(writer: &mut Writer, buffer: &Buffer, first: u32, elements: &[T]) {
    writer.write_buffer(buffer, u64::from(first) * size_of::<T>() as u64, cast_slice(elements));
}
