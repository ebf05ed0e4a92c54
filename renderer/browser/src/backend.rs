//! The ways in which a page gets at the GPU. The tests run once on each.

use std::fmt;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Backend {
    WebGpu,
    WebGl2,
    /// Chromium's WebGPU, patched to refuse the viewports that WebKit refuses.
    LikeWebKit,
}

impl Backend {
    /// The query of a page's address that chooses it.
    pub(crate) fn query(self) -> &'static str {
        match self {
            Self::WebGpu | Self::LikeWebKit => "webgpu",
            Self::WebGl2 => "webgl2",
        }
    }

    /// A script that must run before any of the page's own.
    pub(crate) fn patch(self) -> Option<&'static str> {
        (self == Self::LikeWebKit).then_some(include_str!("like_webkit.js"))
    }
}

impl fmt::Display for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::WebGpu => "webgpu",
            Self::WebGl2 => "webgl2",
            Self::LikeWebKit => "like-webkit",
        })
    }
}
