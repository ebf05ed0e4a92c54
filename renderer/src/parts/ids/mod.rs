//! Pipelines that draw ids, made from the descriptor of a host's visible one.
//!
//! `rule` works out the depth state from the descriptor. The fragment shader is either a second entry point
//! that the host wrote, or one that `derive` makes from its visible shader.

#[cfg(feature = "derive")]
mod derive;
mod error;
mod rule;

#[cfg(feature = "derive")]
pub use derive::Shaders;
pub use error::IdPipelineError;

use becalm_picking::{Drawing, PickerConfig, Source};
use wgpu::RenderPipelineDescriptor;

use crate::gpu::{caught, target::ID_FORMAT};
use crate::{Pickable, Picker, pickable};
use rule::IdDepth;

/// A pipeline that draws the ids of one source, made from the pipeline that draws those objects on screen.
///
/// It has the visible pipeline's layout, vertex buffers and culling, so the same bind groups and draw calls
/// serve both. Draw with it through [`Pick::draw`](crate::Pick::draw), or make a whole [`part`](Self::part)
/// of it. It also knows the visible pipeline's depth and blend states, so a depth pre-pass, order-independent
/// transparency and a HUD are picked as they appear. Where surfaces overlap:
///
/// | The visible pipeline | A pick names |
/// |---|---|
/// | Writes depth | The front surface |
/// | Writes no depth and follows a pre-pass: it tests `Equal`, or is opaque and passes at equal depth | The front surface |
/// | Writes no depth, and blends in a way that ignores order, such as by adding | The front surface |
/// | Writes no depth, and blends in order | The last drawn that passes the depth test. It is drawn after every part's opaque surfaces |
/// | Writes no depth, and is opaque with the test `Less` or `Greater` | The last drawn that passes the depth test. It keeps its place in the order of drawing |
/// | Tests `Always`, or has no depth state, as in 2D | The last drawn. It covers all that comes before it in the scene |
///
/// A descriptor does not say whether a pre-pass came first, so in two cases give a different descriptor from
/// the visible one:
///
/// - If only the pre-pass discards fragments, or the pipeline after it blends, give the pre-pass's
///   descriptor.
/// - A sky that is drawn first and near the eye, with `LessEqual` and no depth writes, looks like a pipeline
///   after a pre-pass, and would hide the scene. Give it the test `Always`, which draws the same picture.
///
/// A multisampled descriptor serves as it is, but ids are sampled only at each pixel's centre. So geometry
/// thinner than a pixel can show under MSAA where it cannot be picked. A descriptor with a stencil test is
/// refused.
#[derive(Clone, Debug)]
pub struct IdPipeline {
    pub(super) device: wgpu::Device,
    /// The host's draws are made once with each of these. A second one writes only depth; see `derive`.
    pub(super) variants: Vec<Variant>,
    pub(super) drawing: Drawing,
    config: PickerConfig,
}

#[derive(Clone, Debug)]
pub(super) struct Variant {
    pub(super) pipeline: wgpu::RenderPipeline,
    /// If the shader reads `position.xy`: the vertex buffer slot of the offset from the pick's pixel
    /// coordinates to the frame's.
    pub(super) offset_slot: Option<u32>,
}

impl IdPipeline {
    /// A pipeline whose id shader you write yourself, for example to give hits a `detail`. `entry_point` is a
    /// fragment function in the same module, which returns `pick_texel(..)`; see
    /// [`IdLayout::wgsl`](becalm_picking::IdLayout::wgsl). It must write ids of `source`, and discard the
    /// same fragments as the visible shader.
    ///
    /// If you write all your id shaders, you can turn off the default feature `derive`. On the web that
    /// leaves naga out of the build.
    ///
    /// # Errors
    /// As for [`Picker::id_pipeline`].
    pub fn written(
        device: &wgpu::Device,
        config: &PickerConfig,
        visible: &RenderPipelineDescriptor<'_>,
        entry_point: &str,
        source: Source,
    ) -> Result<Self, IdPipelineError> {
        config.ids.check(source, 0)?;
        let depth = IdDepth::of(visible, config)?;
        let drawing = Drawing { source, rule: depth.rule, has_tags: true };
        let pipeline = with_entry_point(device, visible, entry_point, depth)?;
        let variants = vec![Variant { pipeline, offset_slot: None }];
        Ok(Self { device: device.clone(), variants, drawing, config: *config })
    }

    /// The source of its ids.
    pub fn source(&self) -> Source {
        self.drawing.source
    }

    /// A part of the scene that draws with just this pipeline. `draw` gets a pass in which the pipeline is
    /// set, and repeats what the frame did: it sets the bind groups and buffers, and makes the draw calls.
    /// See [`pickable`] for what such a part can do, and use that if your draws set a viewport or a scissor.
    pub fn part(&self, draw: impl Fn(&mut wgpu::RenderPass<'_>)) -> impl Pickable {
        pickable(std::slice::from_ref(&self.drawing.source), move |pick| {
            pick.draw(self, |pick| {
                draw(pick.pass());
                Ok(())
            })
        })
    }

    pub(super) fn suits(&self, config: &PickerConfig) -> bool {
        let own = &self.config;
        (own.ids, own.depth, own.order) == (config.ids, config.depth, config.order)
    }
}

impl Picker {
    /// A plain wgpu pipeline that draws what `visible` draws, with an id entry point of your own.
    ///
    /// `entry_point` is as for [`IdPipeline::written`], but may write any of its part's sources. The pipeline
    /// gets the same depth state as an [`IdPipeline`], but the picker cannot see which plain pipeline you
    /// draw with, and assumes an opaque one that writes depth. So if your scene has no depth buffer, set
    /// [`PickerConfig::order`] to `Order::Painter`. For blended surfaces, and for those with no depth test in
    /// a scene that has one, use [`IdPipeline::written`].
    ///
    /// # Errors
    /// If `visible` cannot be picked with this picker's configuration, or wgpu refuses the entry point.
    pub fn id_pipeline(
        &self,
        visible: &RenderPipelineDescriptor<'_>,
        entry_point: &str,
    ) -> Result<wgpu::RenderPipeline, IdPipelineError> {
        with_entry_point(self.device(), visible, entry_point, IdDepth::of(visible, self.config())?)
    }
}

fn with_entry_point(
    device: &wgpu::Device,
    visible: &RenderPipelineDescriptor<'_>,
    entry_point: &str,
    depth: IdDepth,
) -> Result<wgpu::RenderPipeline, IdPipelineError> {
    if visible.layout.is_none() {
        return Err(IdPipelineError::NoLayout);
    }
    if visible.multisample.alpha_to_coverage_enabled {
        return Err(IdPipelineError::AlphaToCoverage);
    }
    let fragment = visible.fragment.clone().ok_or(IdPipelineError::NoFragment)?;
    let fragment = wgpu::FragmentState { entry_point: Some(entry_point), ..fragment };
    let stages = (visible.vertex.clone(), fragment);
    refused_or(device, || create(device, visible, stages, &depth, wgpu::ColorWrites::ALL))
}

/// A copy of `visible` that draws into an id pass, with these stages.
fn create(
    device: &wgpu::Device,
    visible: &RenderPipelineDescriptor<'_>,
    (vertex, fragment): (wgpu::VertexState<'_>, wgpu::FragmentState<'_>),
    depth: &IdDepth,
    write_mask: wgpu::ColorWrites,
) -> wgpu::RenderPipeline {
    let target = wgpu::ColorTargetState { write_mask, ..ID_FORMAT.into() };
    device.create_render_pipeline(&RenderPipelineDescriptor {
        label: Some(&format!("{} (ids)", visible.label.unwrap_or("pipeline"))),
        vertex,
        fragment: Some(wgpu::FragmentState { targets: &[Some(target)], ..fragment }),
        depth_stencil: depth.state.clone(),
        multisample: wgpu::MultisampleState::default(),
        multiview_mask: None,
        ..visible.clone()
    })
}

fn refused_or<T>(device: &wgpu::Device, make: impl FnOnce() -> T) -> Result<T, IdPipelineError> {
    caught(device, device.adapter_info().backend, make).map_err(IdPipelineError::Refused)
}
