//! What the picker refuses.

use becalm_picking::{SettingError, Source, SourceError, Viewport};

use crate::gpu::Gpu;

pub(super) type Result<T, E = PickerError> = std::result::Result<T, E>;

/// Something that a [`Picker`](crate::Picker) refuses. It has changed nothing.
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
    /// The `Pickable` at this position in the scene does not [suit](crate::Pickable::suits) the
    /// picker, or an [`IdPipeline`](crate::IdPipeline) of its own does not.
    #[error(
        "part {0} of the scene has another id layout, depth direction or order than the picker"
    )]
    Unsuited(usize),
    /// The `Pickable` at this position in the scene was made on another device.
    #[error("part {0} of the scene was made on another device than the picker")]
    OtherDevice(usize),
    /// An [`Outline`](crate::Outline) or a [`PickOverlay`](crate::PickOverlay) was made on another device.
    #[error("the outline or overlay was made on another device than the picker")]
    OverlayDevice,
    /// The part with this source was asked for single objects, and cannot draw them.
    #[error("the part with source {0} does not implement `draw_objects`")]
    NoDrawObjects(Source),
    /// The `Pickable` at this position in the scene has a [`FrameLog`](crate::FrameLog) with no frame of this
    /// view.
    #[error(
        "part {0} of the scene holds no frame of this view: give the `View` the very matrix and size that \
         the part was prepared with, jitter included. A frame is also gone after an edit, after other \
         settings for its camera, or after 64 other cameras"
    )]
    OtherView(usize),
    /// The view was [drawn with](becalm_picking::View::drawn_with) another graphics API's conventions.
    #[error("the view has another clip space or order of rows than wgpu has on every backend")]
    Conventions,
    /// The [sources](crate::Pickable::sources) of the scene cannot be picked.
    #[error(transparent)]
    Sources(SourceError),
    /// A radius or the padding is out of range.
    #[error(transparent)]
    Setting(SettingError),
    /// A buffer or a texture could not be made. On WebGPU that goes to the device's error handler instead.
    #[error("the device is out of memory, or lost")]
    NoMemory,
    /// The picker [needs a frame](crate::Picker::needs_frame).
    #[error("the scene has changed since the last frame was drawn")]
    NeedsFrame,
    /// The device has no bind group or vertex buffer slot of this number.
    #[error("{index} is past the device's {count} bind groups or vertex buffer slots")]
    Binding {
        /// The number given.
        index: u32,
        /// How many the device has.
        count: u32,
    },
    /// The candidates do not fit in what is left of [`candidate_bytes`](crate::PickerConfig::candidate_bytes).
    #[error("{bytes} bytes of candidates do not fit in the {room} left")]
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
