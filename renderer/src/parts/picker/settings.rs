//! What a host chooses about picking, and what the picker refuses.

use std::collections::BTreeMap;

use becalm_picking::{Button, DepthDirection, IdLayout, LogicalLength, Mode, Order, Purpose};
use becalm_picking::{Source, View, Viewport};

use crate::gpu::Gpu;

pub(super) type Result<T, E = PickerError> = std::result::Result<T, E>;

pub(super) const MAX_RADIUS_PX: u32 = 255;

/// What is fixed for the life of a [`Picker`](crate::Picker).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PickerConfig {
    /// How ids are split. Everything that is drawn in a pick must use the same.
    pub ids: IdLayout,
    /// Which end of the depth range is near, as in the visible pass.
    pub depth: DepthDirection,
    /// The size of the vertex buffer for one pick's candidates: 2 MiB by default, which is 65,536
    /// points. What does not fit is drawn whole, so 0 turns culling off.
    pub candidate_bytes: u64,
    /// How many bytes of ids may be kept on the CPU between two frames. The default is 0, and 64 MiB holds
    /// a view of 1920 by 1080.
    ///
    /// Once two picks of one frame have drawn a part that no index narrowed, the picker draws a larger
    /// window of ids and keeps it. It grows in three steps as the pointer roams, to the whole view or
    /// this budget. A hover, click or visible region inside it submits nothing. Such a window costs up to
    /// two frames, since the indexes of other parts seldom narrow it.
    ///
    /// A pixel takes 16 bytes, or 32 where points are padded. While a window is in flight, the GPU
    /// holds as much again to read it back, and 20 bytes a pixel to draw it.
    pub kept_bytes: u64,
    /// What decides which of two things shows. Set [`Order::Painter`] if your pass has no depth buffer.
    /// The point and mesh layers refuse that.
    pub order: Order,
}

impl Default for PickerConfig {
    fn default() -> Self {
        Self {
            ids: IdLayout::default(),
            depth: DepthDirection::default(),
            candidate_bytes: 2 << 20,
            kept_bytes: 0,
            order: Order::default(),
        }
    }
}

/// All but the `config` can change, and is read at each pick.
#[derive(Debug, Default)]
pub(super) struct Settings {
    pub(super) config: PickerConfig,
    pub(super) radius_px: u32,
    pub(super) touch_radius: LogicalLength,
    pub(super) padding_px: f32,
    pub(super) modes: BTreeMap<Source, Mode>,
}

impl Settings {
    pub(super) fn mode(&self, source: Source) -> Mode {
        self.modes.get(&source).copied().unwrap_or_default()
    }

    /// The priority of a source that can be hit.
    pub(super) fn priority(&self, source: Source) -> Option<i32> {
        self.mode(source).priority()
    }

    /// No source can have a higher priority. One whose mode was never set has 0.
    pub(super) fn top_priority(&self) -> i32 {
        self.modes.values().filter_map(|mode| mode.priority()).fold(0, i32::max)
    }

    pub(super) fn radius_for(&self, purpose: Purpose, view: &View) -> u32 {
        let (Purpose::Click(Button::Touch, _) | Purpose::Press(Button::Touch, _)) = purpose else {
            return self.radius_px;
        };
        let scaled = (self.touch_radius.0 * view.scale_factor().get()).round() as u32;
        scaled.clamp(self.radius_px, MAX_RADIUS_PX)
    }
}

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
    /// picker.
    #[error(
        "part {0} of the scene has another id layout, depth direction or order than the picker"
    )]
    Unsuited(usize),
    /// The `Pickable` at this position in the scene was made on another device.
    #[error("part {0} of the scene was made on another device than the picker")]
    OtherDevice(usize),
    /// The `Pickable` at this position in the scene no longer holds what it drew for this view.
    #[error("part {0} of the scene was edited and prepared again since this view was drawn")]
    OtherView(usize),
    /// A buffer or a texture could not be made. On WebGPU that goes to the device's error handler instead.
    #[error("the device is out of memory, or lost")]
    NoMemory,
    /// The picker [needs a frame](crate::Picker::needs_frame).
    #[error("the scene has changed since the last frame was drawn")]
    NeedsFrame,
    /// The touch radius is negative or not finite.
    #[error("a touch radius of {0} logical pixels is negative or not finite")]
    TouchRadius(f32),
    /// The device has no bind group or vertex buffer slot of this number.
    #[error("{index} is past the device's {count} bind groups or vertex buffer slots")]
    Binding {
        /// The number given.
        index: u32,
        /// How many the device has.
        count: u32,
    },
    /// The radius is too large.
    #[error("a pick radius of {0} pixels is over the limit of {MAX_RADIUS_PX}")]
    Radius(u32),
    /// The padding is negative or not finite.
    #[error("a padding of {0} pixels is negative or not finite")]
    Padding(f32),
    /// The candidates do not fit in what is left of [`PickerConfig::candidate_bytes`].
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
