//! What a host chooses about picking.

use alloc::collections::BTreeMap;

use crate::pointer::{MAX_RADIUS_PX, MAX_THROUGH_RADIUS_PX};
use crate::{Button, DepthDirection, IdLayout, LogicalLength, Mode, Order, Purpose, Question};
use crate::{LogicalPos, Source, View, pixels::PhysicalPos};

const DEFAULT_PADDING_PX: f32 = 4.0;

/// What is fixed for the life of a picker.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PickerConfig {
    /// How an id's bits are divided between source and index. Every id shader of this picker must use this
    /// layout.
    pub ids: IdLayout,
    /// Which end of the depth range is near, as in the visible pass.
    pub depth: DepthDirection,
    /// The size of the vertex buffer for one pick's candidates: 2 MiB by default, which is 65,536
    /// points. What does not fit is drawn whole, so 0 turns culling off.
    pub candidate_bytes: u64,
    /// How many bytes of *kept ids* may stay on the GPU between two frames. The default is 64 MiB, which
    /// holds a view of 1920 by 1080. Nothing is allocated until it is needed, and the next frame frees it.
    ///
    /// A pick that has to draw a whole part, with no index, costs about as much as a frame. After a few of
    /// those in one frame, the picker draws the ids of a larger window once and keeps them, so that later
    /// picks only copy from it. It spends about as much time on that window as the slow picks have taken
    /// since the frame. So the window grows as the pointer moves about, up to the whole view or this
    /// budget.
    ///
    /// A hover inside the kept window draws nothing, and copies at most a tile of 80 by 80 pixels, or more
    /// if its radius needs that. A question about what is visible in a region inside it is answered by a
    /// copy too.
    ///
    /// No ids are kept if drawing everything that the other parts' indexes cull would cost much more than a
    /// slow pick, or if that cost is [not known](crate::Search::culled_from).
    ///
    /// A pixel takes 16 bytes, or 32 if points are padded, and 4 more for its depth while it is drawn.
    pub kept_bytes: u64,
    /// What decides which of two overlapping things is visible. Set [`Order::Painter`] if your pass has no
    /// depth buffer, unless you [declare](crate::Search::tell) a [`Rule`](crate::Rule) for every draw.
    pub order: Order,
}

impl Default for PickerConfig {
    fn default() -> Self {
        Self {
            ids: IdLayout::default(),
            depth: DepthDirection::default(),
            candidate_bytes: 2 << 20,
            kept_bytes: 64 << 20,
            order: Order::default(),
        }
    }
}

/// A setting that the picker refused. The previous value stays in force.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum SettingError {
    /// The radius is too large.
    #[error("a pick radius of {0} pixels is over the limit of {MAX_RADIUS_PX}")]
    Radius(u32),
    /// The touch radius is negative or not finite.
    #[error("a touch radius of {0} logical pixels is negative or not finite")]
    TouchRadius(f32),
    /// The padding is negative or not finite.
    #[error("a padding of {0} pixels is negative or not finite")]
    Padding(f32),
}

/// Everything but `config` can change at any time, and is read anew by each pick.
#[derive(Debug)]
pub(super) struct Settings {
    pub(super) config: PickerConfig,
    radius_px: u32,
    touch_radius: LogicalLength,
    padding_px: f32,
    modes: BTreeMap<Source, Mode>,
}

impl Settings {
    pub(super) fn new(config: PickerConfig) -> Self {
        Self {
            config,
            radius_px: 0,
            touch_radius: LogicalLength(0.0),
            padding_px: DEFAULT_PADDING_PX,
            modes: BTreeMap::new(),
        }
    }

    /// Returns the previous mode.
    pub(super) fn replace_mode(&mut self, source: Source, mode: Mode) -> Mode {
        self.modes.insert(source, mode).unwrap_or_default()
    }

    /// Returns the previous radius.
    pub(super) fn replace_radius_px(&mut self, radius_px: u32) -> Result<u32, SettingError> {
        if radius_px > MAX_RADIUS_PX {
            return Err(SettingError::Radius(radius_px));
        }
        Ok(core::mem::replace(&mut self.radius_px, radius_px))
    }

    /// Returns the previous padding.
    pub(super) fn replace_padding_px(&mut self, padding_px: f32) -> Result<f32, SettingError> {
        if !(0.0..=f32::MAX).contains(&padding_px) {
            return Err(SettingError::Padding(padding_px));
        }
        Ok(core::mem::replace(&mut self.padding_px, padding_px))
    }

    pub(super) fn set_touch_radius(&mut self, radius: LogicalLength) -> Result<(), SettingError> {
        if !(0.0..=f32::MAX).contains(&radius.0) {
            return Err(SettingError::TouchRadius(radius.0));
        }
        self.touch_radius = radius;
        Ok(())
    }

    pub(super) fn padding_px(&self) -> f32 {
        self.padding_px
    }

    fn mode(&self, source: Source) -> Mode {
        self.modes.get(&source).copied().unwrap_or_default()
    }

    pub(super) fn includes(&self, source: Source) -> bool {
        self.mode(source) != Mode::Ignored
    }

    /// The priority of a source that can be hit.
    pub(super) fn priority(&self, source: Source) -> Option<i32> {
        self.mode(source).priority()
    }

    /// An upper bound on every source's priority. A source whose mode was never set has priority 0.
    pub(super) fn top_priority(&self) -> i32 {
        self.modes.values().filter_map(|mode| mode.priority()).fold(0, i32::max)
    }

    /// Whether every source that is drawn can be hit and has the default priority.
    pub(super) fn treats_sources_alike(&self) -> bool {
        self.modes.values().all(|&mode| mode == Mode::Ignored || mode == Mode::default())
    }

    /// The pixel at which a hover would give the same answer as this press. `None` if their radii differ,
    /// or the press is outside the view.
    pub(super) fn hover_pixel(
        &self,
        view: &View,
        button: Button,
        position: LogicalPos,
    ) -> Option<PhysicalPos> {
        let radius_px = self.radius_for(Purpose::Press(button, position), None, view);
        view.pixel_at(position).filter(|_| radius_px == self.radius_px)
    }

    /// The radius of a pick at a position.
    pub(super) fn radius_for(
        &self,
        purpose: Purpose,
        question: Option<&Question>,
        view: &View,
    ) -> u32 {
        if let Some(question) = question {
            let most = if question.through { MAX_THROUGH_RADIUS_PX } else { MAX_RADIUS_PX };
            return question.radius_px.unwrap_or(self.radius_px.min(most));
        }
        let (Purpose::Click(Button::Touch, _) | Purpose::Press(Button::Touch, _)) = purpose else {
            return self.radius_px;
        };
        // Adding a half rounds it, which `core` has no method for.
        let scaled = (self.touch_radius.0 * view.scale_factor().get() + 0.5) as u32;
        scaled.clamp(self.radius_px, MAX_RADIUS_PX)
    }
}
