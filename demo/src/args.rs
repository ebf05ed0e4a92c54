//! The command line.

use std::{fmt::Debug, ops::RangeInclusive as Bounds, path::PathBuf, str::FromStr};

use becalm_demo_files::{MAX_ROWS, RoleChoice};
use becalm_renderer::glam::{DVec3, UVec2, Vec2};
use becalm_renderer::picking::{LogicalPos, Question};
use clap::builder::{PathBufValueParser, TypedValueParser};
use clap::{Parser, value_parser};

const MAX_INSTANCES: i64 = 1_000_000;
const SIDES: Bounds<u32> = 1..=8192;
/// Wide enough for any use, and narrow enough that an `f32` holds their squares.
const COORDINATES: Bounds<f64> = -1e18..=1e18;
const PIXELS: Bounds<f32> = -1e9..=1e9;

/// Hover millions of points and a crowd of glTF models without redrawing them. Y is up, and the
/// world is right-handed.
#[derive(Clone, Debug, Parser)]
#[command(version, allow_negative_numbers = true)]
pub(crate) struct Args {
    /// Tables of points, PLY files and glTF models, shown at their own coordinates
    #[arg(value_name = "FILE")]
    pub(crate) files: Vec<PathBuf>,
    /// Give a column a role, and perhaps a unit: "distance=sy_dist (pc)"; repeatable
    #[arg(long, value_name = "ROLE=HEADING")]
    pub(crate) column: Vec<RoleChoice>,
    /// Add a generated galaxy field [default with no files: 2500000, or 100000 on a software adapter]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(..=MAX_ROWS as i64))]
    pub(crate) points: Option<u32>,
    /// Scatter N copies of the given models, or of built-in shapes [default with no files: 200]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(..=MAX_INSTANCES))]
    pub(crate) instances: Option<u32>,
    /// Animate N of the instances [default with no files: 10]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(..=MAX_INSTANCES))]
    pub(crate) moving: Option<u32>,
    /// Where the camera is [default: where the scene fills the view]
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = position)]
    pub(crate) eye: Option<DVec3>,
    /// What the camera looks at [default: the middle of the scene]
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = position)]
    pub(crate) target: Option<DVec3>,
    /// Vertical field of view
    #[arg(long, value_name = "DEG", default_value_t = 60.0, value_parser = |text: &str| number(text, &(0.01..=179.0f32)))]
    pub(crate) fov: f32,
    /// Physical pixels
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = size)]
    pub(crate) size: UVec2,
    /// Physical pixels to a logical one [default: 1, or the display's in a window]
    #[arg(long, value_name = "F", value_parser = |text: &str| number(text, &(0.25..=8.0f32)))]
    pub(crate) scale: Option<f32>,
    /// Open no window; --frames, --pick, --pick-all, --lasso and --screenshot imply it
    #[arg(long)]
    headless: bool,
    /// Draw N frames [default: 1]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    pub(crate) frames: Option<u32>,
    /// Hover here after the last frame, in logical pixels from the top left; repeatable
    #[arg(long, value_name = "X,Y", allow_hyphen_values = true, value_parser = pixel)]
    pub(crate) pick: Vec<Vec2>,
    /// List everything here, from front to back; repeatable
    #[arg(long, value_name = "X,Y", allow_hyphen_values = true, value_parser = pixel)]
    pub(crate) pick_all: Vec<Vec2>,
    /// List what is visible inside this polygon
    #[arg(long, value_name = "X,Y,X,Y,…", allow_hyphen_values = true, value_parser = lasso)]
    pub(crate) lasso: Option<Question>,
    /// Let --lasso take what is hidden too
    #[arg(long, requires = "lasso")]
    pub(crate) through: bool,
    /// Write the last frame as a PNG
    #[arg(long, value_name = "FILE", value_parser = PathBufValueParser::new().try_map(picture))]
    pub(crate) screenshot: Option<PathBuf>,
    /// Print the report as JSON, alone on standard output; a window prints a line for each change
    #[arg(long)]
    pub(crate) json: bool,
}

impl Args {
    pub(crate) fn wants_window(&self) -> bool {
        let asks = !self.pick.is_empty() || !self.pick_all.is_empty() || self.lasso.is_some();
        !(self.headless || asks || self.frames.is_some() || self.screenshot.is_some())
    }
}

fn number<T: FromStr + PartialOrd + Debug>(text: &str, range: &Bounds<T>) -> Result<T, String> {
    let value = text.trim().parse().ok().filter(|value| range.contains(value));
    let least = range.start();
    let most = range.end();
    value.ok_or_else(|| format!("{text:?} is not a number from {least:?} to {most:?}"))
}

fn numbers<T, const N: usize>(text: &str, mark: char, range: Bounds<T>) -> Result<[T; N], String>
where
    T: FromStr + PartialOrd + Debug,
{
    let values: Vec<T> = text.split(mark).map(|x| number(x, &range)).collect::<Result<_, _>>()?;
    values.try_into().map_err(|_| format!("expected {N} numbers with {mark:?} between them"))
}

/// `--screenshot stars.csv` lacks its value, and must not destroy the catalogue.
fn picture(path: PathBuf) -> Result<PathBuf, &'static str> {
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    let inputs = "csv tsv txt dat asc tbl cat xyz pts pcd ply glb gltf";
    let is_input = inputs.split(' ').any(|input| extension == input);
    if is_input { Err("a PNG would be written over this file") } else { Ok(path) }
}

fn position(text: &str) -> Result<DVec3, String> {
    numbers(text, ',', COORDINATES).map(DVec3::from_array)
}

fn pixel(text: &str) -> Result<Vec2, String> {
    numbers(text, ',', PIXELS).map(Vec2::from_array)
}

fn lasso(text: &str) -> Result<Question, String> {
    let values = text.split(',').map(|part| number(part, &PIXELS));
    match values.collect::<Result<Vec<_>, _>>()?.as_chunks() {
        (corners, []) if (3..=Question::MAX_CORNERS).contains(&corners.len()) => {
            Ok(Question::lasso(Vec::from_iter(corners.iter().map(|&[x, y]| LogicalPos::new(x, y)))))
        }
        _ => Err(format!("expected X,Y for each of 3 to {} corners", Question::MAX_CORNERS)),
    }
}

fn size(text: &str) -> Result<UVec2, String> {
    numbers(&text.replace(['X', '×'], "x"), 'x', SIDES).map(UVec2::from_array)
}
