//! The scene that needs no files. It is the same on every run.

pub(crate) mod galaxies;
pub(crate) mod props;

use becalm_renderer::glam::Vec3;
use rand_xoshiro::SplitMix64;
use rand_xoshiro::rand_core::{Rng, SeedableRng};

/// A named algorithm, so that no update of a library changes the scene.
struct Random(SplitMix64);

impl Random {
    fn new(seed: u64) -> Self {
        Self(SplitMix64::seed_from_u64(seed))
    }

    /// Strictly between 0 and 1.
    fn unit(&mut self) -> f32 {
        // With one bit more, adding the half could round up to 1.
        const BITS: u32 = f32::MANTISSA_DIGITS - 1;
        ((self.0.next_u64() >> (u64::BITS - BITS)) as f32 + 0.5) / (1 << BITS) as f32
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

    /// An offset in any direction, most often about one unit long.
    fn ball(&mut self) -> Vec3 {
        let direction = Vec3::new(self.bell(), self.bell(), self.bell()).normalize_or(Vec3::Y);
        direction * self.bell().hypot(self.bell())
    }
}
