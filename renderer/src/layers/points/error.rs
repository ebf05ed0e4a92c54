//! What the point layer refuses.

use becalm_picking::{IdError, Source};
use becalm_uniforms::PointBlock;

use crate::TargetError;

/// Why a call to a [`PointLayer`](super::PointLayer) failed. The call has changed nothing.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum PointError {
    /// The device cannot draw into the target.
    #[error(transparent)]
    Target(#[from] TargetError),
    /// The source or the number of points does not fit in an id.
    #[error(transparent)]
    Id(#[from] IdError),
    /// No cloud has this source.
    #[error("no cloud has source {0}")]
    NoCloud(Source),
    /// The cloud has no point of this index.
    #[error("there is no point {index} in a cloud of {count}")]
    NoPoint {
        /// The index given.
        index: u32,
        /// How many points the cloud has.
        count: u32,
    },
    /// A number in the settings is not finite, or is too small.
    #[error("the setting `{name}` cannot be {value}")]
    Setting {
        /// The field's name in `PointBlock`.
        name: &'static str,
        /// The number refused.
        value: f32,
    },
}

pub(super) fn check_settings(block: &PointBlock) -> Result<(), PointError> {
    const ANY: f32 = f32::MIN;
    let at_least = |least: f32, name: &'static str, values: &[f32]| match values
        .iter()
        .find(|&value| !(least..=f32::MAX).contains(value))
    {
        Some(&value) => Err(PointError::Setting { name, value }),
        None => Ok(()),
    };
    at_least(ANY, "view_proj", block.view_proj.as_ref())?;
    at_least(1.0, "viewport_px", block.viewport_px.as_ref())?;
    at_least(0.0, "point_size_px", &[block.point_size_px])?;
    at_least(0.0, "brightness", &[block.brightness])?;
    at_least(ANY, "camera_position", block.camera_position.as_ref())?;
    at_least(0.0, "px_per_rad", &[block.px_per_rad])?;
    at_least(ANY, "abs_mag_limit", &[block.abs_mag_limit])?;
    at_least(ANY, "fade_start_px", &[block.fade_start_px])?;
    at_least(ANY, "fade_end_px", &[block.fade_end_px])
}
