//! The scene that needs no files. It is the same on every run.

pub(crate) mod galaxies;
pub(crate) mod props;

use becalm_renderer::glam::Vec3;

/// SplitMix64.
struct Random(u64);

impl Random {
    /// Strictly between 0 and 1.
    fn unit(&mut self) -> f32 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let z = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((z >> 41) as f32 + 0.5) / (1 << 23) as f32
    }

    fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * self.unit()
    }

    fn below(&mut self, count: usize) -> usize {
        (self.unit() * count as f32) as usize % count
    }

    /// Nearly normal, with longer tails.
    fn bell(&mut self) -> f32 {
        let unit = self.unit();
        0.55 * (unit / (1.0 - unit)).ln()
    }

    fn ball(&mut self) -> Vec3 {
        let direction = Vec3::new(self.bell(), self.bell(), self.bell()).normalize_or(Vec3::Y);
        direction * self.bell().hypot(self.bell())
    }
}
