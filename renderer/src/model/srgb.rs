//! The sRGB transfer function.

/// Converts an sRGB value from 0 to 255 into linear light from 0 to 1.
pub(crate) fn decode(code: f32) -> f32 {
    match code / 255.0 {
        value if value <= 0.04045 => value / 12.92,
        value => ((value + 0.055) / 1.055).powf(2.4),
    }
}
