//! The command line.

use std::{ops::RangeInclusive, path::PathBuf, str::FromStr};

use becalm_renderer::glam::{UVec2, Vec2, Vec3};
use clap::{
    Parser,
    builder::{PathBufValueParser, TypedValueParser},
    value_parser,
};

use crate::catalogue::MAX_ROWS;

/// Hover millions of points and a crowd of glTF models without redrawing them. Y is up, and the
/// world is right-handed.
#[derive(Clone, Debug, Parser)]
#[command(version, allow_negative_numbers = true)]
pub(crate) struct Args {
    /// CSV catalogues and glTF models, shown at their own coordinates
    #[arg(value_name = "FILE")]
    pub(crate) files: Vec<PathBuf>,
    /// Add a generated galaxy field [default with no files: 2500000, or 100000 on a software adapter]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(..=MAX_ROWS as i64))]
    pub(crate) points: Option<u32>,
    /// Scatter N copies of the given models, or of built-in shapes [default with no files: 200]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(..=1_000_000))]
    pub(crate) instances: Option<u32>,
    /// Animate N of the instances [default with no files: 10]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(..=1_000_000))]
    pub(crate) moving: Option<u32>,
    /// Where the camera is [default: where the scene fills the view]
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = position)]
    pub(crate) eye: Option<Vec3>,
    /// What the camera looks at [default: the middle of the scene]
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = position)]
    pub(crate) target: Option<Vec3>,
    /// Vertical field of view
    #[arg(long, value_name = "DEG", default_value_t = 60.0, value_parser = |text: &str| number(text, &(0.01..=179.0f32)))]
    pub(crate) fov: f32,
    /// Physical pixels
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = size)]
    pub(crate) size: UVec2,
    /// Physical pixels to a logical one [default: 1, or the display's in a window]
    #[arg(long, value_name = "F", value_parser = |text: &str| number(text, &(0.25..=8.0f32)))]
    pub(crate) scale: Option<f32>,
    /// Open no window; --frames, --pick and --screenshot imply it
    #[arg(long)]
    headless: bool,
    /// Draw N frames [default: 1]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    pub(crate) frames: Option<u32>,
    /// Hover here after the last frame, in logical pixels from the top left; repeatable
    #[arg(long, value_name = "X,Y", allow_hyphen_values = true, value_parser = pixel)]
    pub(crate) pick: Vec<Vec2>,
    /// Write the last frame as a PNG
    #[arg(long, value_name = "FILE", value_parser = PathBufValueParser::new().try_map(picture))]
    pub(crate) screenshot: Option<PathBuf>,
    /// Print the report as JSON, alone on standard output; a window prints a line for each change
    #[arg(long)]
    pub(crate) json: bool,
}

impl Args {
    pub(crate) fn wants_window(&self) -> bool {
        !self.headless && self.frames.is_none() && self.pick.is_empty() && self.screenshot.is_none()
    }
}

fn number<T: FromStr + PartialOrd + std::fmt::Debug>(
    text: &str,
    range: &RangeInclusive<T>,
) -> Result<T, String> {
    let value = text.trim().parse().ok().filter(|value| range.contains(value));
    value.ok_or_else(|| {
        format!("{text:?} is not a number from {:?} to {:?}", range.start(), range.end())
    })
}

fn numbers<T: FromStr + PartialOrd + std::fmt::Debug, const N: usize>(
    text: &str,
    separator: char,
    range: RangeInclusive<T>,
) -> Result<[T; N], String> {
    let values = text.split(separator).map(|part| number(part, &range));
    let values: Vec<T> = values.collect::<Result<_, _>>()?;
    values.try_into().map_err(|_| format!("expected {N} numbers with {separator:?} between them"))
}

/// `--screenshot stars.csv` lacks its value, and must not destroy the catalogue.
fn picture(path: PathBuf) -> Result<PathBuf, &'static str> {
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    let is_input = ["csv", "tsv", "txt", "glb", "gltf"].iter().any(|&input| extension == input);
    if is_input { Err("a PNG would be written over this file") } else { Ok(path) }
}

fn position(text: &str) -> Result<Vec3, String> {
    numbers(text, ',', -1e18..=1e18).map(Vec3::from_array)
}

fn pixel(text: &str) -> Result<Vec2, String> {
    numbers(text, ',', -1e9..=1e9).map(Vec2::from_array)
}

fn size(text: &str) -> Result<UVec2, String> {
    numbers(&text.replace(['X', '×'], "x"), 'x', 1..=8192).map(UVec2::from_array)
}
