//! Which points are too faint to be drawn, worked out as the shader does.
//!
//! The shader decides, in a pick as in the picture. But a search must know beforehand which points hide
//! others. For a point so near the threshold that rounding decides, it assumes neither answer.

use becalm_uniforms::PointBlock;
use glam::Vec3;

use super::cloud::VOLUME_LIMITED;

/// The least intensity that is drawn. It is under half the first step of 8-bit sRGB.
pub(super) const FAINTEST: f32 = 1.0 / 8192.0;
/// Well above the relative error that WGSL allows a product, a distance and two divisions.
const ROUNDING: f32 = 64.0 * f32::EPSILON;
/// Among numbers of these sizes, none of that arithmetic overflows or loses digits to underflow.
const TAME: std::ops::Range<f32> = 1e-15..1e18;

/// The least and the greatest weight that any point of a cloud has had.
#[derive(Clone, Copy, Debug)]
pub(super) struct Weights {
    least: f32,
    most: f32,
}

impl Weights {
    pub(super) const NONE: Self = Self { least: f32::MAX, most: f32::MIN };
    const ALL_1: Self = Self { least: 1.0, most: 1.0 };

    #[inline]
    pub(super) fn include(&mut self, weight: f32) {
        self.least = self.least.min(weight);
        self.most = self.most.max(weight);
    }
}

/// Whether a point is bright enough to be drawn, allowing for any GPU's rounding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Verdict {
    Faint,
    InDoubt,
    Bright,
}

/// The intensity of one cloud's points in one frame, apart from the `fade` band, which picks ignore.
#[derive(Clone, Copy, Debug)]
pub(super) struct Light {
    brightness: f32,
    /// All 1, unless the bias weights points.
    weights: Weights,
    /// The eye and the cloud's extent, under `depth_fade`.
    dimming: Option<(Vec3, f32)>,
}

impl Light {
    pub(super) fn new(block: &PointBlock, weights: Weights, extent: f32) -> Self {
        Self {
            brightness: block.brightness,
            weights: if block.bias_mode > VOLUME_LIMITED { weights } else { Weights::ALL_1 },
            dimming: (block.depth_fade != 0).then_some((block.camera_position, extent)),
        }
    }

    /// Whether every point is certainly too faint.
    pub(super) fn is_dark(&self) -> bool {
        self.is_faint_at_any_distance(self.weights.most)
    }

    /// Whether every point is certainly bright enough, wherever it is.
    pub(super) fn is_bright(&self) -> bool {
        self.dimming.is_none()
            && self.verdict_for(Vec3::ZERO, self.weights.least) == Verdict::Bright
    }

    /// Whether a point is bright enough, by the CPU's rounding. It is for questions that are answered without
    /// drawing.
    pub(super) fn shows(&self, position: Vec3, weight: f32) -> bool {
        // This makes it 1 where weights do not count.
        let weight = weight.max(self.weights.least).min(self.weights.most);
        self.intensity(position, weight) >= FAINTEST
    }

    /// A point's weight is rarely in the cache, so it is read only if it can change the verdict.
    #[inline]
    pub(super) fn verdict(&self, position: Vec3, weight: impl FnOnce() -> f32) -> Verdict {
        let at_least = self.verdict_for(position, self.weights.least);
        let all_alike = self.weights.least == self.weights.most;
        if at_least == Verdict::Bright || all_alike {
            return at_least;
        }
        self.verdict_for(position, weight())
    }

    #[inline]
    fn verdict_for(&self, position: Vec3, weight: f32) -> Verdict {
        if self.is_faint_at_any_distance(weight) {
            return Verdict::Faint;
        }
        let is_near = |(eye, extent): (Vec3, f32)| {
            TAME.contains(&extent) && position.distance_squared(eye) < TAME.end * TAME.end
        };
        let is_tame = TAME.contains(&self.brightness)
            && TAME.contains(&weight)
            && self.dimming.is_none_or(is_near);
        let intensity = self.intensity(position, weight);
        if is_tame && intensity < FAINTEST * (1.0 - ROUNDING) {
            Verdict::Faint
        } else if is_tame && intensity > FAINTEST * (1.0 + ROUNDING) {
            Verdict::Bright
        } else {
            Verdict::InDoubt
        }
    }

    #[inline]
    fn is_faint_at_any_distance(&self, weight: f32) -> bool {
        self.brightness * weight < FAINTEST * (1.0 - ROUNDING)
    }

    #[inline]
    fn intensity(&self, position: Vec3, weight: f32) -> f32 {
        let undimmed = self.brightness * weight;
        let dimmed = |(eye, extent)| undimmed / (1.0 + position.distance(eye) / extent);
        self.dimming.map_or(undimmed, dimmed)
    }
}

#[cfg(test)]
mod tests {
    use becalm_uniforms::{Bias, PointSettings};

    use super::*;

    #[test]
    fn a_point_within_rounding_of_the_threshold_is_in_doubt() {
        let mut settings = PointSettings::default();
        settings.bias = Bias::VMax;
        settings.depth_fade = true;
        let weights = Weights { least: 0.0, most: 1.0 };
        let light = Light::new(&PointBlock::pack(&settings), weights, 1.0);
        let verdict =
            |steps: f32| light.verdict(Vec3::X, || 2.0 * FAINTEST * (1.0 + steps * f32::EPSILON));
        assert_eq!([-16.0, 0.0, 16.0].map(verdict), [Verdict::InDoubt; 3]);
        assert_eq!([-1000.0, 1000.0].map(verdict), [Verdict::Faint, Verdict::Bright]);
    }

    #[test]
    fn a_weight_is_read_only_if_it_can_make_its_point_faint() {
        let mut settings = PointSettings::default();
        settings.depth_fade = true;
        for (bias, least, verdict) in [
            (Bias::None, 0.0, Verdict::Bright),
            (Bias::VMax, 0.01, Verdict::Bright),
            (Bias::VMax, 0.0, Verdict::Faint),
        ] {
            settings.bias = bias;
            let light = Light::new(&PointBlock::pack(&settings), Weights { least, most: 2.0 }, 1.0);
            let mut was_read = false;
            let weight = || {
                was_read = true;
                least
            };
            assert_eq!(light.verdict(Vec3::X, weight), verdict);
            assert_eq!(was_read, verdict == Verdict::Faint);
        }
    }
}
