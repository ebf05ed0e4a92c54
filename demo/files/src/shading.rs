//! Gives points their colours and their brightness.

use glam::Vec3;

use crate::catalogue::Appearance;

/// The ends of the colour scale in sRGB.
const BLUE: Vec3 = Vec3::new(130.0, 180.0, 255.0);
const GOLD: Vec3 = Vec3::new(255.0, 190.0, 120.0);
/// The B − V at the blue end, and how much more it is at the gold end.
const BLUE_INDEX: f32 = 0.4;
const INDEX_SPAN: f32 = 0.6;
/// Where on that scale a point with no colour is.
const DEFAULT_WARMTH: f32 = 0.1;

/// Up to this many points keep their full brightness.
const CROWD: f32 = 10_000.0;
/// What is left of the brightness in the largest crowd.
const LEAST_CROWD_GAIN: f32 = 0.04;
/// The brightness of a point of the mean magnitude, and that of the faintest.
const MEAN_GAIN: f32 = 0.75;
const LEAST_GAIN: f32 = 0.4;
/// How much brighter one magnitude makes a point. In the sky it is 2.5 times.
const GAIN_PER_MAGNITUDE: f32 = 1.25;

/// The colour of a star with this B − V.
pub(crate) fn star_color(color_index: Option<f32>) -> [u8; 3] {
    let warmth = |index| (index - BLUE_INDEX) / INDEX_SPAN;
    let warmth = color_index.map_or(DEFAULT_WARMTH, warmth).clamp(0.0, 1.0);
    BLUE.lerp(GOLD, warmth).to_array().map(|channel| channel as u8)
}

/// Colours the points by their red, green and blue, which are NaN where a row has none. Files
/// count to 1, to 255 or to 65,535, and anything else is no colour. Returns a note if it guessed.
pub(crate) fn tint(points: &mut [Appearance], channels: &[Vec3]) -> Option<String> {
    let known = channels.iter().filter(|rgb| rgb.is_finite());
    let largest = known.clone().map(|rgb| rgb.max_element()).reduce(f32::max)?;
    let full = [1.0, 255.0, 65_535.0].into_iter().find(|&full| largest <= full);
    let is_color = |rgb: &Vec3| rgb.min_element() >= 0.0 && (largest <= 1.0 || *rgb == rgb.floor());
    let are_colors = largest > 0.0 && known.clone().all(is_color);
    let Some(full) = full.filter(|_| are_colors) else {
        return Some("Ignored the red, green and blue columns, which hold no colours".into());
    };
    for (point, rgb) in points.iter_mut().zip(channels).filter(|(_, rgb)| rgb.is_finite()) {
        point.color = (*rgb * 255.0 / full).round().to_array().map(|channel| channel as u8);
    }
    (full != 255.0).then(|| format!("Took red, green and blue to run from 0 to {full}"))
}

/// A point's colour carries its brightness. Magnitudes are compressed around their mean, to fit a
/// screen's range, and a crowd is dimmed, since its light adds up.
pub(crate) fn dim(points: &mut [Appearance]) {
    let known = points.iter().map(|p| p.magnitude).filter(|m| m.is_finite());
    let mean = (known.clone().map(f64::from).sum::<f64>() / known.count() as f64) as f32;
    let crowd = (CROWD / points.len() as f32).powf(0.7).clamp(LEAST_CROWD_GAIN, 1.0);
    for point in points {
        let own = MEAN_GAIN * GAIN_PER_MAGNITUDE.powf(mean - point.magnitude);
        let gain = if own.is_nan() { crowd } else { crowd * own.clamp(LEAST_GAIN, 1.0) };
        point.color = point.color.map(|channel| (f32::from(channel) * gain) as u8);
    }
}
