//! An id shader, derived from a host's visible one with naga.
//!
//! Each of the host's two entry points becomes a plain function, and a `wrapper` that calls it takes its place. The
//! `vertex` wrapper adds one flat varying with the id. The `fragment` wrapper writes that, and calls the host's
//! function only if it may decide whether a fragment shows, or at which depth. No binding is added, so the
//! host's pipeline layout serves.
//!
//! A pick moves the viewport, which changes `position.xy`. If the host's fragment function reads that, the
//! wrapper adds an offset to restore the frame's value. The offset comes from a vertex buffer with a stride
//! of 0, and is passed on in the same varying as the id.
//!
//! A blended fragment that leaves the colour as it was is discarded; see `fading`. But in the frame it may
//! still write depth, and hide what is drawn later. A fragment cannot write depth and keep the id under it,
//! so in that case a second pipeline follows the first, and writes only depth.

mod fading;
mod fragment;
mod position;
mod stage;
mod vertex;
mod wrapper;

pub use stage::Shaders;

use becalm_picking::{Drawing, IdLayout, PickerConfig, Source};
use naga::ShaderStage;
use wgpu::ColorWrites;

use super::{IdPipeline, IdPipelineError, Variant, create, refused_or, rule::IdDepth};
use fading::Fading;
use fragment::Fragment;
use stage::Stage;

/// The offset takes the last slot that WebGPU guarantees, in which a host is least likely to leave a buffer bound.
const OFFSET_SLOT: u32 = 7;

/// What the two wrappers agree on.
struct Link {
    /// The locations of the host's varyings that are passed on.
    varyings: Vec<u32>,
    /// The location of the added varying, which holds the id, the tag and the bits of the offset.
    location: u32,
    /// The location of the offset's vertex attribute, if there is one.
    offset_location: Option<u32>,
}

impl IdPipeline {
    /// A pipeline that draws what `visible` draws, as ids of `source`. It needs the feature `derive`, which is on
    /// by default.
    ///
    /// `config` is that of the picker, which need not exist yet. `shaders` is the code of the descriptor's
    /// modules, after any preprocessing of yours. The descriptor needs a `layout` if the shader binds
    /// anything, since wgpu does not let two pipelines share a layout that it has inferred. The ids cover the
    /// same pixels as the picture:
    ///
    /// - `discard` and `frag_depth` act as they do in the picture.
    /// - Under a sample mask or alpha to coverage, a fragment counts if it covers at least half of its
    ///   samples.
    /// - Under alpha or additive blending, a fragment counts unless it is invisible, which means that it
    ///   changes no target by as much as 1/1024. If the pipeline writes depth too, picks make its draws
    ///   twice, so that an invisible fragment hides what later [`draw`](crate::Pick::draw)s put behind it, as
    ///   it does in the picture. It hides nothing within its own `draw`.
    ///
    /// An object's index is its `instance_index`, so with a draw call for each object, draw object `i` as the
    /// instances `i..i + 1`. To take the index from an attribute or a uniform instead, append a function
    /// named `pick_object` to the vertex shader's code. It may read any binding of that stage, and returns
    /// the index as a `u32`, or the index and a tag as a `vec2u`. Its parameters can be vertex inputs,
    /// structs of them, or a plain `u32` for the instance's index. The first example suits a scene node with
    /// instances:
    ///
    /// ```wgsl
    /// fn pick_object(instance: u32) -> vec2u { return vec2u(node.number, instance); }
    /// fn pick_object(@location(3) number: u32) -> u32 { return number; }
    /// ```
    ///
    /// # Errors
    /// If `visible` has a stencil test or a depth test that contradicts `config`, or the code is not that of
    /// its entry points. Also if a shader that picks have to run writes to storage, uses every inter-stage
    /// location, or on GL reads `position.xy`. They run the fragment shader only if it can affect coverage or
    /// depth.
    pub fn derive<'a>(
        device: &wgpu::Device,
        config: &PickerConfig,
        visible: &wgpu::RenderPipelineDescriptor<'_>,
        shaders: impl Into<Shaders<'a>>,
        source: Source,
    ) -> Result<Self, IdPipelineError> {
        let depth = IdDepth::of(visible, config)?;
        let recipe = Recipe {
            device,
            visible,
            shaders: shaders.into(),
            ids: config.ids,
            source,
            depth: &depth,
        };
        let fading = Fading::of(visible);
        let writes_depth =
            visible.depth_stencil.as_ref().is_some_and(|it| it.depth_write_enabled == Some(true));
        let hides_unseen = fading.is_some() && writes_depth && depth.state.is_some();
        let (first, has_tags) = recipe.variant(fading, ColorWrites::ALL)?;
        let mut variants = vec![first];
        if hides_unseen {
            variants.push(recipe.variant(None, ColorWrites::empty())?.0);
        }
        let drawing = Drawing { source, rule: depth.rule, has_tags };
        Ok(Self { device: device.clone(), variants, drawing, config: *config })
    }
}

/// What the pipelines of one [`IdPipeline`] share.
#[derive(Clone, Copy)]
struct Recipe<'a> {
    device: &'a wgpu::Device,
    visible: &'a wgpu::RenderPipelineDescriptor<'a>,
    shaders: Shaders<'a>,
    ids: IdLayout,
    source: Source,
    depth: &'a IdDepth,
}

impl Recipe<'_> {
    /// Also gives whether its objects have tags.
    fn variant(
        self,
        fading: Option<Fading>,
        writes: ColorWrites,
    ) -> Result<(Variant, bool), IdPipelineError> {
        let Self { device, visible, shaders, ids, source, depth } = self;
        let Shaders([vertex_code, fragment_code]) = shaders;
        let vertex = Stage::load(vertex_code, ShaderStage::Vertex, visible.vertex.entry_point)?;
        let fragment = Fragment::load(fragment_code, visible, fading)?;

        let limits = device.limits();
        let mut buffers = visible.vertex.buffers.to_vec();
        let mut offset = None;
        if fragment.reads_position() {
            // Without separate attribute formats, as in WebGL2, a stride of 0 means tightly packed.
            if device.adapter_info().backend == wgpu::Backend::Gl {
                return Err(IdPipelineError::ReadsPosition);
            }
            offset = Some(place_offset(&buffers, &limits)?);
        }
        let varyings = fragment.varyings();
        let location = first_free(&varyings, limits.max_inter_stage_shader_variables)
            .ok_or(IdPipelineError::NoneFree("location between its stages"))?;
        let offset_location = offset.map(|(_, attribute)| attribute.shader_location);
        let link = Link { varyings, location, offset_location };
        if let Some((slot, attribute)) = &offset {
            buffers.resize(*slot as usize, None);
            buffers.push(Some(wgpu::VertexBufferLayout {
                array_stride: 0,
                step_mode: wgpu::VertexStepMode::Instance,
                attributes: std::slice::from_ref(attribute),
            }));
        }

        let (vertex, has_tags) = vertex::wrap(vertex, &link, ids, source)?;
        let vertex = vertex.finish(visible.vertex.compilation_options.constants)?;
        let fragment_options = visible.fragment.as_ref().map(|it| &it.compilation_options);
        let fragment =
            fragment.wrap(&link).finish(fragment_options.map_or(&[], |it| it.constants))?;
        if visible.layout.is_none() && (vertex.has_bindings() || fragment.has_bindings()) {
            return Err(IdPipelineError::NoLayout);
        }

        let vertex_constants = vertex.constants();
        let fragment_constants = fragment.constants();
        let options =
            |constants| wgpu::PipelineCompilationOptions { constants, ..Default::default() };
        let pipeline = refused_or(device, || {
            let vertex = wgpu::VertexState {
                module: &vertex.create(device)?,
                entry_point: None,
                compilation_options: options(&vertex_constants),
                buffers: &buffers,
            };
            let fragment = wgpu::FragmentState {
                module: &fragment.create(device)?,
                entry_point: None,
                compilation_options: options(&fragment_constants),
                targets: &[],
            };
            Ok::<_, IdPipelineError>(create(device, visible, (vertex, fragment), depth, writes))
        })??;
        Ok((Variant { pipeline, offset_slot: offset.map(|(slot, _)| slot) }, has_tags))
    }
}

/// A vertex buffer slot and an attribute that the host does not use.
fn place_offset(
    buffers: &[Option<wgpu::VertexBufferLayout<'_>>],
    limits: &wgpu::Limits,
) -> Result<(u32, wgpu::VertexAttribute), IdPipelineError> {
    let slot = OFFSET_SLOT.max(buffers.len() as u32);
    if slot >= limits.max_vertex_buffers {
        return Err(IdPipelineError::NoneFree("vertex buffer slot"));
    }
    let attributes = buffers.iter().flatten().flat_map(|buffer| buffer.attributes);
    let taken = Vec::from_iter(attributes.map(|attribute| attribute.shader_location));
    let shader_location = first_free(&taken, limits.max_vertex_attributes)
        .ok_or(IdPipelineError::NoneFree("vertex attribute"))?;
    let format = wgpu::VertexFormat::Uint32x2;
    Ok((slot, wgpu::VertexAttribute { format, offset: 0, shader_location }))
}

fn first_free(taken: &[u32], count: u32) -> Option<u32> {
    (0..count).find(|location| !taken.contains(location))
}
