//! The block that the point shader reads, and the settings that it is packed from.

use bytemuck::Zeroable;
use glam::{Mat4, Vec2, Vec3};

crate::uniform_block! {
    /// The 176 bytes that the point shader reads. [`PointSettings`] explains the fields.
    #[derive(Debug, PartialEq)]
    pub struct PointBlock {
        /// Clip space from world space.
        pub view_proj: Mat4,
        /// The viewport's size.
        pub viewport_px: Vec2,
        _pad72: [u32; 2],
        /// The selected point's packed id, or [`Self::NO_SELECTION`].
        pub selected: u32,
        /// Reserved: zero.
        pub source_code: u32,
        /// The minimum radius of a point, in physical pixels.
        pub point_size_px: f32,
        /// Multiplies intensity.
        pub brightness: f32,
        /// The camera's position in world space.
        pub camera_position: Vec3,
        /// Multiplies a point's world radius divided by clip `w`, to give pixels.
        pub px_per_rad: f32,
        /// 1 tints the points that are flagged as estimated.
        pub highlight_fallback: u32,
        /// 1 hides the points that are flagged as estimated.
        pub real_only: u32,
        /// 1 dims points with distance.
        pub depth_fade: u32,
        _pad124: u32,
        /// 0 to 4, in the order of [`Bias`].
        pub bias_mode: u32,
        /// The limit of [`Bias::VolumeLimited`]; otherwise zero.
        pub abs_mag_limit: f32,
        _reserved: [f32; 5],
        _pad156: u32,
        /// Where the [`FadeBand`] starts.
        pub fade_start_px: f32,
        /// Where it ends. Nothing fades unless this is above the start.
        pub fade_end_px: f32,
        /// 1 skips that fade, so that a faded point can be picked. A point that is too faint for other
        /// reasons is still not drawn.
        pub pick_pass: u32,
        _pad172: u32,
    }
}

impl PointBlock {
    /// What `selected` holds when no point is.
    pub const NO_SELECTION: u32 = u32::MAX;

    /// Packs the block for a visible pass. Numbers are copied as they are; the rest is zero.
    pub fn pack(settings: &PointSettings) -> Self {
        let bias_mode = match settings.bias {
            Bias::None => 0,
            Bias::VolumeLimited { .. } => 1,
            Bias::VMax => 2,
            Bias::Schechter => 3,
            Bias::Angular => 4,
        };
        let abs_mag_limit = match settings.bias {
            Bias::VolumeLimited { abs_mag_limit } => abs_mag_limit,
            _ => 0.0,
        };
        Self {
            view_proj: settings.view_proj,
            viewport_px: settings.viewport_px,
            selected: settings.selected.unwrap_or(Self::NO_SELECTION),
            point_size_px: settings.point_size_px,
            brightness: settings.brightness,
            camera_position: settings.camera_position,
            px_per_rad: settings.px_per_rad,
            highlight_fallback: settings.highlight_fallback.into(),
            real_only: settings.real_only.into(),
            depth_fade: settings.depth_fade.into(),
            bias_mode,
            abs_mag_limit,
            fade_start_px: settings.fade.map_or(0.0, |band| band.start_px),
            fade_end_px: settings.fade.map_or(0.0, |band| band.end_px),
            ..Self::zeroed()
        }
    }

    /// The block for a pick of the same frame: nothing is selected, the minimum radius is larger by
    /// `padding_px` so that small points are easy to hit, and `pick_pass` is set.
    #[must_use]
    pub fn for_pick(&self, padding_px: f32) -> Self {
        Self {
            selected: Self::NO_SELECTION,
            point_size_px: self.point_size_px + padding_px,
            pick_pass: 1,
            ..*self
        }
    }
}

/// How points are drawn in one frame. Pixels are physical.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PointSettings {
    /// Clip space from world space. Default: the identity.
    pub view_proj: Mat4,
    /// The viewport's width and height. Default: 1 by 1.
    pub viewport_px: Vec2,
    /// The packed id of a point to draw with a ring at 8 times its size.
    pub selected: Option<u32>,
    /// The minimum radius of a point. Default: 2.5.
    pub point_size_px: f32,
    /// Multiplies intensity. A point that is too faint to be drawn is not picked. Default: 1.
    pub brightness: f32,
    /// In world space. `depth_fade` measures from here. Default: the origin.
    pub camera_position: Vec3,
    /// A point is drawn with radius `max(point_size_px, radius / clip.w * px_per_rad)`.
    /// For a perspective camera this is `height / (2 * tan(fov_y / 2))`, and for an orthographic one it
    /// is pixels per world unit. The default, 0, draws all points at the least radius.
    pub px_per_rad: f32,
    /// Tints the points that are flagged as estimated.
    pub highlight_fallback: bool,
    /// Hides those points, from picks too.
    pub real_only: bool,
    /// Dims points with distance.
    pub depth_fade: bool,
    /// Corrects for an astronomical survey's bias toward bright objects.
    pub bias: Bias,
    /// Fades large points out, for a host that draws them itself. They stay pickable.
    pub fade: Option<FadeBand>,
}

impl Default for PointSettings {
    fn default() -> Self {
        Self {
            view_proj: Mat4::IDENTITY,
            viewport_px: Vec2::ONE,
            selected: None,
            point_size_px: 2.5,
            brightness: 1.0,
            camera_position: Vec3::ZERO,
            px_per_rad: 0.0,
            highlight_fallback: false,
            real_only: false,
            depth_fade: false,
            bias: Bias::None,
            fade: None,
        }
    }
}

/// A correction for an astronomical survey's bias toward bright objects.
///
/// The last three each multiply a point's intensity by its weight, which the host computes.
/// They differ only in the mode that a host's own shader sees.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Bias {
    /// Mode 0: no correction.
    #[default]
    None,
    /// Mode 1: hides faint points, from picks too.
    VolumeLimited {
        /// The faintest absolute magnitude that is shown.
        abs_mag_limit: f32,
    },
    /// Mode 2: weights from the volume in which each object could have been seen.
    VMax,
    /// Mode 3: weights from a luminosity function.
    Schechter,
    /// Mode 4: weights from the survey's coverage of the sky.
    Angular,
}

/// The drawn sizes over which a growing point fades out.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FadeBand {
    /// Up to this size a point is fully visible.
    pub start_px: f32,
    /// From this size it is gone. Nothing fades unless this is above the start.
    pub end_px: f32,
}
