//! A naive point rasteriser that rounds in the many ways that a GPU may.

use becalm_picking::glam::{Vec3, Vec4};
use becalm_picking::{
    ClipSpace, Cover, DepthDirection, DepthPrecision, Order, Query, Shape, Splat, Ties,
};

/// What the host's shader does with a point.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Look {
    Solid,
    Hidden,
    /// Every other pixel is discarded.
    Stippled,
    /// Half as large as the bound allows.
    Small,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Point {
    pub(crate) position: Vec3,
    pub(crate) radius: f32,
    pub(crate) look: Look,
    pub(crate) grades: [f32; 2],
}

impl Point {
    pub(crate) fn at(position: Vec3) -> Self {
        Self { position, radius: 0.0, look: Look::Solid, grades: [0.0; 2] }
    }

    pub(crate) fn is_filtered(&self, query: &Query) -> bool {
        self.grades.iter().zip(query.max_grades).any(|(&grade, max)| grade > max)
    }

    pub(crate) fn cover(&self, splat: Splat) -> Cover {
        match self.look {
            Look::Solid => Cover::Solid { radius_px: splat.radius_px },
            Look::Small => Cover::Solid { radius_px: splat.radius_px / 2.0 },
            Look::Hidden => Cover::Hidden,
            Look::Stippled => Cover::Unknown,
        }
    }
}

/// A point on screen.
struct Placed {
    centre_px: [f64; 2],
    radius_px: f64,
    /// As the depth buffer stores it.
    depth: f32,
}

/// One conforming GPU, chosen by the bits of a number.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Gpu(pub(crate) u64);

impl Gpu {
    fn choose(self, question: u64, options: u64) -> u64 {
        let mixed = (self.0 ^ question).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        ((mixed ^ mixed >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 33) % options
    }

    /// To nearest, or to either neighbour as the value's own bits decide.
    fn round(self, exact: f64, monotonic: bool) -> f32 {
        let near = exact as f32;
        let down = if f64::from(near) > exact { near.next_down() } else { near };
        let up = if f64::from(near) < exact { near.next_up() } else { near };
        // One that keeps order makes the same choice for every value.
        let question = if monotonic { 5 } else { exact.to_bits() };
        let rounded = if self.choose(1, 3) == 0 {
            near
        } else {
            [down, up][self.choose(question, 2) as usize]
        };
        if rounded.is_subnormal() { 0.0 } else { rounded + 0.0 }
    }

    fn dot(self, row: Vec4, position: Vec3, monotonic: bool) -> f32 {
        let mut terms =
            [0, 1, 2, 3].map(|i| f64::from(row[i]) * f64::from(position.extend(1.0)[i]));
        for i in 1..4 {
            terms.swap(i, self.choose(10 + i as u64, i as u64 + 1) as usize);
        }
        let round = |exact| f64::from(self.round(exact, monotonic));
        let [a, b, c, d] = terms;
        let sum = match self.choose(2, 3) {
            0 => round(round(round(a) + b) + c) + d,
            1 => round(round(round(a) + round(b)) + round(c)) + round(d),
            _ => round(round(a) + round(b)) + round(round(c) + round(d)),
        };
        self.round(sum, monotonic)
    }

    /// Up to two and a half steps off.
    fn divide(self, a: f32, b: f32) -> f32 {
        let quotient = a / b;
        match self.choose(u64::from(a.to_bits()) << 32 | u64::from(b.to_bits()), 3) {
            0 if quotient.is_normal() => quotient.next_up().next_up(),
            1 if quotient.is_normal() => quotient.next_down().next_down(),
            _ => quotient,
        }
    }

    fn project(self, query: &Query, point: &Point) -> Option<Placed> {
        let matrix = query.view.clip_from_world();
        let viewport = query.view.viewport();
        let [x, y, z, w] =
            [0, 1, 2, 3].map(|row| self.dot(matrix.row(row), point.position, query.monotonic));
        let depth = if query.monotonic { z / w } else { self.divide(z, w) };
        let clip_space = query.view.clip_space();
        let least = if clip_space == ClipSpace::OpenGl { -1.0 } else { 0.0 };
        if !(point.position.is_finite() && w > 0.0 && (least..=1.0).contains(&depth)) {
            return None;
        }
        let y = if clip_space == ClipSpace::Vulkan { -y } else { y };
        let depth = match (query.precision, self.choose(3, 2)) {
            _ if clip_space == ClipSpace::OpenGl => depth * 0.5 + 0.5,
            (DepthPrecision::Fixed24, 0) => (depth * 16_777_216.0).round() / 16_777_216.0,
            (DepthPrecision::Fixed24, _) if query.monotonic => (2.0 * depth - 1.0) * 0.5 + 0.5,
            (DepthPrecision::Fixed24, _) => self.divide(2.0 * z - w, w) * 0.5 + 0.5,
            _ => depth,
        };
        let pixel = |ndc: f32, size: u32| {
            let at = f64::from((ndc * 0.5 + 0.5) * size as f32);
            let steps = if query.on_grid { 256.0 } else { 16.0 };
            if self.choose(4, 2) == 0 { (at * steps).floor() / steps } else { at }
        };
        let centre_px =
            [pixel(self.divide(x, w), viewport.width), pixel(-self.divide(y, w), viewport.height)];
        let size = query.size;
        let distance = size.eye.map_or(w, |eye| point.position.distance(eye));
        let grown = self.divide(point.radius, distance) * size.px_per_rad;
        let scale = if point.look == Look::Small { 0.5 } else { 1.0 };
        Some(Placed { centre_px, radius_px: f64::from(size.min_px.max(grown)) * scale, depth })
    }

    /// The index that wins each pixel of the query's window.
    pub(crate) fn draw(
        self,
        query: &Query,
        points: &[Point],
        indices: impl Iterator<Item = u32>,
    ) -> Vec<Option<u32>> {
        let window = query.window;
        let clear = match query.depth {
            DepthDirection::Standard => 1.0,
            DepthDirection::Reversed => 0.0,
        };
        let passes_ties = match query.ties {
            Ties::Unknown => self.choose(6, 2) == 0,
            ties => ties == Ties::Last,
        };
        let pixels = (window.width() * window.height()) as usize;
        let mut image = vec![None; pixels];
        let mut depths = vec![clear; pixels];
        for index in indices {
            let point = &points[index as usize];
            let Some(Placed { centre_px, radius_px, depth }) = self.project(query, point) else {
                continue;
            };
            for at in 0..pixels {
                let x = window.x() + at as u32 % window.width();
                let y = window.y() + at as u32 / window.width();
                let dx = f64::from(x) + 0.5 - centre_px[0];
                let dy = f64::from(y) + 0.5 - centre_px[1];
                let inside = match query.shape {
                    Shape::Square => dx.abs() <= radius_px && dy.abs() <= radius_px,
                    _ => dx * dx + dy * dy <= radius_px * radius_px,
                };
                let kept = match point.look {
                    Look::Hidden => false,
                    Look::Stippled => (x + y + index).is_multiple_of(2),
                    Look::Solid | Look::Small => true,
                };
                let sign = query.depth.sign();
                let passes = query.order == Order::Painter
                    || sign * depth < sign * depths[at]
                    || (passes_ties && depth == depths[at]);
                if inside && kept && passes && !point.is_filtered(query) {
                    image[at] = Some(index);
                    depths[at] = depth;
                }
            }
        }
        image
    }
}
