//! Where graphics APIs differ: their clip spaces, and the order of an image's rows.

use glam::{Mat4, Vec4};

/// The clip space that a camera's matrix projects into.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ClipSpace {
    /// y is up, and `z / w` runs from 0 to 1. Direct3D and Metal have this too, as does OpenGL after
    /// `glClipControl(GL_LOWER_LEFT, GL_ZERO_TO_ONE)`.
    Wgpu,
    /// y is up, and `z / w` runs from -1 to 1.
    OpenGl,
    /// y is down, and `z / w` runs from 0 to 1.
    Vulkan,
}

impl ClipSpace {
    /// The matrix from this clip space to wgpu's, in which this crate does its calculations.
    pub(crate) fn to_wgpu(self) -> Mat4 {
        match self {
            Self::Wgpu => Mat4::IDENTITY,
            Self::OpenGl => {
                Mat4::from_cols(Vec4::X, Vec4::Y, Vec4::Z * 0.5, Vec4::new(0.0, 0.0, 0.5, 1.0))
            }
            Self::Vulkan => Mat4::from_cols(Vec4::X, Vec4::NEG_Y, Vec4::Z, Vec4::W),
        }
    }
}

/// Which end of the picture is row 0 of a target, for its viewports, its scissors and its texels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rows {
    /// The top, as in wgpu, Vulkan, Direct3D and Metal.
    TopDown,
    /// The bottom, as in OpenGL.
    BottomUp,
}

/// A viewport or a scissor, in pixels of a target. `y` counts the target's own [`Rows`], so the four
/// numbers go to the graphics API as they are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Rect {
    /// Its first column, which for a viewport may be negative.
    pub x: i32,
    /// Its first row, likewise.
    pub y: i32,
    /// Its width.
    pub width: i32,
    /// Its height.
    pub height: i32,
}
