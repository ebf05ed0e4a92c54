//! The attachments that a pipeline must match: those of the host's visible pass, and of an id pass.

use becalm_picking::DepthDirection;
use wgpu::{TextureFormat, TextureFormatFeatureFlags as Flags};

/// The colour format of an id pass. A texel holds an id, a depth, a *tag* that tells apart objects which have
/// had the same index, and a *detail* such as a primitive's number.
///
/// Depth goes here because GL cannot copy a depth attachment, and four channels are the only
/// integer readback that WebGL2 guarantees.
pub const ID_FORMAT: TextureFormat = TextureFormat::Rgba32Uint;

pub(crate) const ID_DEPTH_FORMAT: TextureFormat = TextureFormat::Depth32Float;

/// The depth state of a pick pipeline. At equal depth, the first drawn wins.
pub fn pick_depth(direction: DepthDirection) -> wgpu::DepthStencilState {
    id_pass(direction).depth_state(true)
}

pub(crate) fn id_pass(direction: DepthDirection) -> TargetFormat {
    TargetFormat::new(ID_FORMAT, ID_DEPTH_FORMAT, direction, 1)
}

/// The formats and the sample count of the render pass that a layer or an overlay draws into.
///
/// Layers compute in linear light. They encode to sRGB themselves for `Rgba8Unorm`, `Bgra8Unorm` and
/// `Rgb10a2Unorm`, so those look the same as an sRGB format, except where colours blend.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TargetFormat {
    color: TextureFormat,
    depth: Option<TextureFormat>,
    direction: DepthDirection,
    samples: u32,
}

/// Why a layer cannot draw into a [`TargetFormat`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum TargetError {
    /// The colour format cannot be blended into on this device.
    #[error("{0:?} is not a colour format that this device can blend into")]
    Color(TextureFormat),
    /// The depth format has no depth, or needs a feature that the device lacks.
    #[error("{0:?} is not a depth format of this device")]
    Depth(TextureFormat),
    /// The layer tests depth, and the pass has no depth attachment.
    #[error("this layer needs a pass with a depth attachment")]
    NoDepth,
    /// WebGPU does not guarantee this sample count for these formats.
    #[error("{0} samples a pixel are not guaranteed for these formats")]
    Samples(u32),
    /// A picture would be empty, or larger than the device's textures.
    #[error("a size of {width} x {height} is empty, or over the device's limit of {max}")]
    Size {
        /// The width given.
        width: u32,
        /// The height given.
        height: u32,
        /// The device's limit for each side.
        max: u32,
    },
    /// The driver refused one of the layer's shaders, or memory ran out.
    #[error("the driver refused a shader for this target, or memory ran out")]
    Pipeline,
}

impl TargetFormat {
    /// Describes a pass with one colour attachment and a depth attachment. `samples` is 1 or 4.
    pub const fn new(
        color: TextureFormat,
        depth: TextureFormat,
        direction: DepthDirection,
        samples: u32,
    ) -> Self {
        Self { color, depth: Some(depth), direction, samples }
    }

    /// Describes a pass with no depth attachment, as in 2D or in egui. Overlays can draw into it, and the
    /// point and mesh layers cannot.
    pub const fn without_depth(color: TextureFormat, samples: u32) -> Self {
        Self { color, depth: None, direction: DepthDirection::Standard, samples }
    }

    pub(crate) fn color(&self) -> TextureFormat {
        self.color
    }

    pub(crate) fn has_depth(&self) -> bool {
        self.depth.is_some()
    }

    /// Checks that `device` can use its formats and its sample count.
    pub(crate) fn check(&self, device: &wgpu::Device) -> Result<(), TargetError> {
        let features = device.features();
        let flags = |format: TextureFormat| {
            let guaranteed = format.guaranteed_format_features(features);
            let usable = features.contains(format.required_features())
                && guaranteed.allowed_usages.contains(wgpu::TextureUsages::RENDER_ATTACHMENT);
            usable.then_some(guaranteed.flags)
        };
        let mut common = flags(self.color)
            .filter(|flags| flags.contains(Flags::BLENDABLE) && self.color.has_color_aspect())
            .ok_or(TargetError::Color(self.color))?;
        if let Some(depth) = self.depth {
            let usable = flags(depth).filter(|_| depth.has_depth_aspect());
            common &= usable.ok_or(TargetError::Depth(depth))?;
        }
        if !common.sample_count_supported(self.samples) {
            return Err(TargetError::Samples(self.samples));
        }
        Ok(())
    }

    /// The same, for a layer that tests depth.
    pub(crate) fn check_with_depth(&self, device: &wgpu::Device) -> Result<(), TargetError> {
        if self.has_depth() { self.check(device) } else { Err(TargetError::NoDepth) }
    }

    /// WGSL that defines `fn for_target(linear: vec3f) -> vec3f`, which encodes a colour to sRGB if
    /// the target will not.
    pub(crate) fn wgsl(&self) -> &'static str {
        use TextureFormat::{Bgra8Unorm, Rgb10a2Unorm, Rgba8Unorm};
        if matches!(self.color, Rgba8Unorm | Bgra8Unorm | Rgb10a2Unorm) {
            "fn for_target(linear: vec3f) -> vec3f {
                let curve: vec3f = 1.055 * pow(linear, vec3f(1.0 / 2.4)) - 0.055;
                return select(curve, linear * 12.92, linear <= vec3f(0.0031308));
            }"
        } else {
            "fn for_target(linear: vec3f) -> vec3f { return linear; }"
        }
    }

    /// A pipeline's colour target.
    pub(crate) fn color_state(&self, blend: Option<wgpu::BlendState>) -> wgpu::ColorTargetState {
        wgpu::ColorTargetState { blend, ..self.color.into() }
    }

    /// A pipeline's depth state. At equal depth, the first drawn wins. A pipeline for a pass
    /// [without depth](Self::without_depth) takes none, and wgpu would refuse this one there.
    pub(crate) fn depth_state(&self, write: bool) -> wgpu::DepthStencilState {
        wgpu::DepthStencilState {
            format: self.depth.unwrap_or(ID_DEPTH_FORMAT),
            depth_write_enabled: Some(write),
            depth_compare: Some(match self.direction {
                DepthDirection::Standard => wgpu::CompareFunction::Less,
                DepthDirection::Reversed => wgpu::CompareFunction::Greater,
            }),
            stencil: Default::default(),
            bias: Default::default(),
        }
    }

    /// A pipeline's multisample state.
    pub(crate) fn multisample_state(&self) -> wgpu::MultisampleState {
        wgpu::MultisampleState { count: self.samples, ..Default::default() }
    }

    /// Which end of the depth range is near.
    pub(crate) fn direction(&self) -> DepthDirection {
        self.direction
    }
}
