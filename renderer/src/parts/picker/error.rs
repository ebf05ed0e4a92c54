//! What the picker refuses.

use becalm_picking::{SettingError, Source, SourceError, Viewport};

use crate::gpu::Gpu;

pub(super) type Result<T, E = PickerError> = std::result::Result<T, E>;

/// Why a call to a [`Picker`](crate::Picker) or a [`Pick`](crate::Pick) failed. The call has changed nothing.
///
/// A *part* is a [`Pickable`](crate::Pickable). Messages number the parts by their position in the scene,
/// from 0.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum PickerError {
    /// A buffer or a uniform block would be larger than the device allows.
    #[error("{bytes} bytes are more than the device's limit of {max}")]
    TooManyBytes {
        /// The size needed.
        bytes: u64,
        /// The device's limit.
        max: u64,
    },
    /// The viewport is larger than the device's textures.
    #[error("a viewport of {} x {} is over the device's limit of {max}", viewport.width, viewport.height)]
    Viewport {
        /// The viewport given.
        viewport: Viewport,
        /// The device's limit for each side.
        max: u32,
    },
    /// The part at this position in the scene, or an [`IdPipeline`](crate::IdPipeline) that it draws with,
    /// was made for another `PickerConfig`. See [`Pickable::suits`](crate::Pickable::suits).
    #[error(
        "part {0} of the scene was made for a `PickerConfig` whose `ids`, `depth` or `order` differs from \
         the picker's"
    )]
    Unsuited(usize),
    /// The part at this position in the scene was made on another device.
    #[error("part {0} of the scene was made on another device than the picker")]
    OtherDevice(usize),
    /// An [`Outline`](crate::Outline) or a [`PickOverlay`](crate::PickOverlay) was made on another device.
    #[error("the outline or overlay was made on another device than the picker")]
    OverlayDevice,
    /// The part with this source was asked to draw chosen objects, and does not implement
    /// [`draw_objects`](crate::Pickable::draw_objects).
    #[error("the part with source {0} does not implement `draw_objects`")]
    NoDrawObjects(Source),
    /// The part at this position in the scene has no uniforms for this view in its
    /// [`FrameLog`](crate::FrameLog).
    #[error(
        "part {0} of the scene has no uniforms for this view: give the `View` exactly the matrix and size \
         that the part was prepared with, including any jitter. A part also forgets a view when it is \
         prepared again with edits, with other settings for the same camera, or for 64 other cameras"
    )]
    OtherView(usize),
    /// The view was [drawn with](becalm_picking::View::drawn_with) another graphics API's conventions.
    #[error(
        "the view's clip space or row order is not wgpu's: do not call `View::drawn_with`, since wgpu has \
         the same conventions on every backend"
    )]
    Conventions,
    /// Two parts list the same [source](crate::Pickable::sources), or a source does not fit in an id.
    #[error(transparent)]
    Sources(SourceError),
    /// A part drew with an [`IdPipeline`](crate::IdPipeline) whose source is not among the
    /// [sources](crate::Pickable::sources) that it listed for the frame.
    #[error(
        "part {part} of the scene draws with an `IdPipeline` of source {unlisted}, which it does not list: \
         add that source to those of `pickable` or `Pickable::sources`"
    )]
    UnlistedSource {
        /// The part's position in the scene.
        part: usize,
        /// The pipeline's source.
        unlisted: Source,
    },
    /// A radius or the padding is out of range.
    #[error(transparent)]
    Setting(SettingError),
    /// A buffer or a texture could not be made. On WebGPU that goes to the device's error handler instead.
    #[error("the device is out of memory, or lost")]
    NoMemory,
    /// The picker [needs a frame](crate::Picker::needs_frame).
    #[error("no frame shows the scene as it is now: draw one, and call `Picker::frame_drawn`")]
    NeedsFrame,
    /// The device has no bind group or vertex buffer slot of this number.
    #[error("bind group or vertex buffer slot {index} is out of range: the device has {count}")]
    Binding {
        /// The number given.
        index: u32,
        /// How many the device has.
        count: u32,
    },
    /// The candidates do not fit in what is left of [`candidate_bytes`](crate::PickerConfig::candidate_bytes).
    #[error(
        "{bytes} bytes of candidates do not fit in the {room} left of `PickerConfig::candidate_bytes`"
    )]
    Overflow {
        /// The size of the candidates.
        bytes: usize,
        /// The room left.
        room: usize,
    },
}

/// Runs `make`, which makes buffers or textures that are within the device's limits.
pub(super) fn allocate<T>(gpu: &Gpu, make: impl FnOnce() -> T) -> Result<T> {
    gpu.caught(make).map_err(|_| PickerError::NoMemory)
}

pub(super) fn check_binding(index: u32, count: u32) -> Result<()> {
    if index < count { Ok(()) } else { Err(PickerError::Binding { index, count }) }
}

pub(super) fn check_bytes(bytes: u64, max: u64) -> Result<()> {
    if bytes <= max { Ok(()) } else { Err(PickerError::TooManyBytes { bytes, max }) }
}
