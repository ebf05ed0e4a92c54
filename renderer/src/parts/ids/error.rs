//! Why no id pipeline could be made from a descriptor.

use becalm_picking::{DepthDirection, IdError};
use wgpu::CompareFunction;

/// Why no id pipeline was made.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum IdPipelineError {
    /// The descriptor leaves wgpu to derive its layout.
    #[error(
        "the descriptor's `layout` is `None`, so wgpu would not let the id pipeline use its bind groups: give \
         it an explicit layout"
    )]
    NoLayout,
    /// The descriptor has no fragment stage, so there is no module in which to find the entry point.
    #[error("`fragment` is `None`, so there is no module with an id entry point")]
    NoFragment,
    /// The pipeline tests depth, but the picker is configured for a scene with no depth buffer.
    #[error("the pipeline tests depth, but `PickerConfig::order` is `Order::Painter`")]
    TestsDepth,
    /// The depth test goes against [`PickerConfig::depth`](crate::PickerConfig::depth), or is `Never` or `NotEqual`.
    #[error(
        "the depth test `{compare:?}` cannot be picked while `PickerConfig::depth` is `{direction:?}`: \
         `Standard` suits `Less` and `LessEqual`, and `Reversed` suits `Greater` and `GreaterEqual`"
    )]
    #[non_exhaustive]
    DepthTest {
        /// The pipeline's test.
        compare: CompareFunction,
        /// The picker's direction.
        direction: DepthDirection,
    },
    /// The pipeline has a stencil test, and picks are drawn without a stencil buffer.
    #[error("the pipeline has a stencil test, and picks are drawn without a stencil buffer")]
    Stencil,
    /// The source does not fit in an id.
    #[error(transparent)]
    Source(#[from] IdError),
    /// The pipeline has alpha to coverage, which only a derived id shader can reproduce.
    #[error(
        "the pipeline has alpha to coverage, which only a derived id shader can reproduce: use `IdPipeline::derive`"
    )]
    AlphaToCoverage,
    /// naga refused the shader, for this reason.
    #[error("the shader is not valid: {0}")]
    Shader(String),
    /// The shader lacks an entry point of the descriptor's, or has several where the descriptor names none.
    #[error(
        "the shader does not have exactly one {stage} entry point{}; if the stages have a module each, give both",
        name.as_ref().map_or(String::new(), |name| format!(" named `{name}`"))
    )]
    #[non_exhaustive]
    EntryPoint {
        /// Either "vertex" or "fragment".
        stage: &'static str,
        /// As in the descriptor.
        name: Option<String>,
    },
    /// The function `pick_object` has the wrong parameters or return type.
    #[error(
        "`pick_object` must return a `u32` or a `vec2u`, and take only vertex inputs, structs of them, \
         or a `u32` for the instance's index"
    )]
    PickObject,
    /// A shader that a pick must run writes to this variable, so every pick would change it.
    #[error(
        "the shader writes to `{0}`, and picks have to run it, so every pick would change that data"
    )]
    WritesStorage(String),
    /// On GL, a fragment shader that a pick must run reads `position.xy`.
    #[error(
        "picks have to run the fragment shader, and it reads `position.xy`, which on GL would differ from the \
         frame's: use `IdPipeline::written`"
    )]
    ReadsPosition,
    /// The pipeline uses every location, attribute or vertex buffer slot that the device has, and the id
    /// shader needs one more.
    #[error("the pipeline leaves no {0} free for the id shader")]
    NoneFree(&'static str),
    /// wgpu refused the pipeline, for this reason. On WebGPU that goes to the device's error handler.
    #[error("wgpu refused the id pipeline: {0}")]
    Refused(String),
}
