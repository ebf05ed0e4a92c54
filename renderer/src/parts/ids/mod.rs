//! Pipelines that draw ids, made from the descriptor of a host's visible one.
//!
//! The descriptor gives the `rule` for depth. The shader is the host's own second entry point, or one that
//! `derive` makes of its visible shader.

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

/// A pipeline that draws the ids of one source, and knows how its visible twin uses depth.
///
/// It has that pipeline's layout, vertex buffers and culling, so the host's bind groups and draw calls serve
/// both. Draw with it through [`Pick::draw`](crate::Pick::draw), or make a whole [`part`](Self::part) of it.
///
/// | The visible pipeline | A pick names |
/// |---|---|
/// | Writes depth | The front one |
/// | Writes none after a pre-pass: it tests `Equal`, or is opaque and passes at equal depth | The front one |
/// | Writes none, and blends in a way that ignores order, such as by adding | The front one |
/// | Writes none, and blends in order | The last drawn that passes the test. It is drawn after every part's solid surfaces |
/// | Writes none, and is opaque under a strict test | The same, but it keeps its place in the scene |
/// | Tests `Always`, or has no depth state | The last drawn. It covers all that comes before it in the scene |
///
/// A descriptor does not say whether a pre-pass came first, so two cases need another descriptor than the visible one:
///
/// - If only a pre-pass cuts holes, or the pipeline after it blends, give that of the pre-pass.
/// - A sky that is drawn first and near the eye, with `LessEqual` and no depth writes, looks like a pipeline after a
///   pre-pass, and would hide the scene. Give it the test `Always`, which draws the same picture.
#[derive(Clone, Debug)]
pub struct IdPipeline {
    pub(super) device: wgpu::Device,
    /// Each draws all the host's geometry in turn.
    pub(super) variants: Vec<Variant>,
    pub(super) drawing: Drawing,
    config: PickerConfig,
}

#[derive(Clone, Debug)]
pub(super) struct Variant {
    pub(super) pipeline: wgpu::RenderPipeline,
    /// The vertex buffer slot for what must be added to a fragment's position to give the frame's, if any.
    pub(super) offset_slot: Option<u32>,
}

impl IdPipeline {
    /// A pipeline with an id entry point of your own, as for [`Picker::id_pipeline`]. Use it to give hits a
    /// `detail`. The entry point must write `source`, and cut the same holes as the visible one.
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

    /// A part of the scene that draws with just this pipeline. `draw` gets a pass in which the pipeline is set, and
    /// does as the frame did: it sets the bind groups and buffers, and makes the draw calls. See [`pickable`] for
    /// what such a part can do.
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
    /// `entry_point` is a fragment function in the same module, which returns `pick_texel(..)`; see
    /// [`IdLayout::wgsl`](becalm_picking::IdLayout::wgsl). It may write any of its part's sources, and must cut the
    /// same holes as the visible one. Its depth rule is that of an [`IdPipeline`], but the picker does not see which
    /// plain pipeline a pass draws with. For blended surfaces, and for those with no depth test in a scene that
    /// has one, use [`IdPipeline::written`].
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

/// The twin of `visible` for an id pass, with these stages.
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
