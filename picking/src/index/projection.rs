//! Where the GPU can put one point, given the worst rounding that it is allowed.
//!
//! WGSL fixes neither the order of a sum nor the direction of rounding, so the GPU's result is
//! known only as an interval. The intervals are worked out in `f64`, whose own error is negligible.
//!
//! 1. **Clip space.** Each coordinate is a sum of up to four products. One operation is off by at
//!    most `EPSILON` of its result, and a term passes through one product and at most one addition
//!    for each other term. So a sum of `n` terms is off by at most `n * EPSILON * Σ|term|`, in any
//!    order. That bound is linear in `|x|`, `|y|` and `|z|`, and a [`Row`] carries it beside the value.
//! 2. **The screen.** A point's offset from the window's centre, in pixels, is a mix of two rows
//!    divided by `w`. Taking the ends of both intervals gives the least and the most that it can be.
//!    `margin_px` adds the snapping of vertices and the rounding of the viewport transform.
//! 3. **Depth** is `z / w` over both intervals, widened by the division's error and the buffer's step.
//! 4. **Clipping** is in doubt where that interval holds 0 or 1. A 2D plot often lies exactly there, so
//!    the signs of the terms are looked at too: no rounding makes a sum of zeroes negative.
//! 5. **Size** may be a radius over `w`, and is then an interval too. The offset and the size shrink
//!    together as `w` grows, so a point comes nearest to reaching the window at the greatest `w`. That is
//!    where it is smallest, so the least size decides both whether it reaches and whether it covers.
//!
//! A point is dropped only if it misses the window even at its smallest possible offset, and it hides
//! others only if it covers the window even at its largest. Where the arithmetic may overflow, nothing is
//! assumed.

use core::array;

use super::{DepthPrecision, Query, Shape, tree::Ball};
use crate::{ClipSpace, DepthDirection, Order};

/// The relative error of one `f32` operation, in any rounding mode.
pub(super) const EPSILON: f64 = f32::EPSILON as f64;
/// Widens a bound on an error, for what it leaves out: errors of errors, and its own rounding.
pub(super) const HEADROOM: f64 = 1.001;
/// The GPU may flush what is smaller to zero.
const TINY: f64 = f32::MIN_POSITIVE as f64;
/// A clip coordinate takes at most four products and four additions.
const MOST_OPERATIONS: f64 = 8.0;
/// Sums of a few terms below this do not overflow an `f32`.
const HUGE: f64 = 1e37;
/// Distances outside this range underflow or overflow an `f32` when squared.
pub(super) const DISTANCES: [f32; 2] = [1e-17, 1e18];
/// Vertices may snap by 1/16 pixel on both axes.
const SNAP_PX: f64 = 0.09;
/// Those that are on that grid already may still snap by 1/256.
const SNAP_ON_GRID_PX: f64 = 0.006;
/// The relative error of a length in pixels, after sizing, dividing, clipping and interpolating.
pub(super) const PIXEL_ERROR: f64 = 32.0 * EPSILON;
/// A quad larger than this is not trusted to be rasterised.
const MAX_COVER_PX: f64 = 1e6;
/// `f32` steps by which a depth can miss `z / w`: WGSL allows a division 2.5.
pub(super) const DEPTH_STEPS: f64 = 3.0;
/// Where a [`Row`] has its constant term, after the factors of x, y and z.
pub(super) const CONSTANT: usize = 3;

/// A linear function of position, and a bound on the GPU's error in it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Row {
    pub(super) value: [f64; 4],
    /// The error is at most this times `(|x|, |y|, |z|, 1)`.
    pub(super) error: [f64; 4],
}

impl Row {
    /// A row of the matrix, summed in any order, fused or not, with `extra` more terms.
    ///
    /// Each term is rounded once by its product and at most once by each addition. Zero terms
    /// round nothing.
    fn of_matrix(row: [f32; 4], extra: usize) -> Self {
        let value = row.map(f64::from);
        let terms = row.iter().filter(|&&m| m != 0.0).count() + extra;
        let error = array::from_fn(|i| {
            // The constant passes through no product.
            let roundings = if i == CONSTANT { terms.saturating_sub(1) } else { terms };
            let size = value[i].abs();
            // A factor that may be flushed to zero can be wrong by all of itself.
            if size < TINY { size } else { size * roundings as f64 * (EPSILON * HEADROOM) }
        });
        let mut row = Self { value, error };
        // Each operation's result may be flushed to zero too, and so may each coordinate.
        row.error[CONSTANT] +=
            TINY * (MOST_OPERATIONS + value[0].abs() + value[1].abs() + value[2].abs());
        row
    }

    /// `a * self + b * other`.
    pub(super) fn mix(&self, a: f64, other: &Self, b: f64) -> Self {
        Self {
            value: array::from_fn(|i| a * self.value[i] + b * other.value[i]),
            error: array::from_fn(|i| a.abs() * self.error[i] + b.abs() * other.error[i]),
        }
    }

    fn at(&self, p: [f64; 3]) -> Estimate {
        let dot =
            |m: &[f64; 4], p: [f64; 3]| (m[0] * p[0] + m[1] * p[1]) + (m[2] * p[2] + m[CONSTANT]);
        Estimate { value: dot(&self.value, p), error: dot(&self.error, p.map(f64::abs)) }
    }

    fn constant(&self) -> f64 {
        self.value[CONSTANT]
    }

    /// The terms that are added to the constant at `p`.
    fn products(&self, p: [f64; 3]) -> impl Iterator<Item = f64> {
        self.value.into_iter().zip(p).map(|(factor, coordinate)| factor * coordinate)
    }
}

/// A number, and how far from it the GPU's can be.
#[derive(Clone, Copy, Debug)]
struct Estimate {
    value: f64,
    error: f64,
}

impl Estimate {
    fn low(self) -> f64 {
        self.value - self.error
    }

    fn high(self) -> f64 {
        self.value + self.error
    }
}

/// Whether a point may be lost at an end of the depth range.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Clipping {
    Never,
    /// It may be clipped only by the far plane, which would also clip everything that it hides.
    MaybeFar,
    Maybe,
}

/// The bound on a point's size on screen.
#[derive(Clone, Copy, Debug)]
pub(super) struct Size {
    pub(super) radius_px: f32,
    /// The same at the greatest `w` that the GPU can have.
    least_px: f32,
    /// Whether the GPU is certain to work out a size between the two.
    is_certain: bool,
}

/// What is known of a point that may be drawn in the window. Depths are signed: less is nearer.
#[derive(Clone, Copy, Debug)]
pub(super) struct Footprint {
    pub(super) radius_px: f32,
    /// Its smallest possible radius, as a fraction of `radius_px`.
    least_share: f32,
    pub(super) nearest: f64,
    pub(super) farthest: f64,
    pub(super) clipping: Clipping,
    /// How far its centre can be from the window's farthest pixel, on each axis. Infinite unless
    /// its place and size are certain.
    span_px: [f64; 2],
}

/// A query, made ready for projecting points.
#[derive(Debug)]
pub(super) struct Projection<'a> {
    pub(super) query: &'a Query,
    /// Divided by `w`, these give pixels from the window's centre.
    pub(super) offset: [Row; 2],
    pub(super) z: Row,
    pub(super) w: Row,
    /// From the window's centre to the centres of its outermost pixels.
    pub(super) half_window_px: [f64; 2],
    pub(super) margin_px: f64,
    /// +1 for standard depth and -1 for reversed, so that a larger signed depth is always farther.
    pub(super) sign: f64,
    /// The part of a depth's error that is the same at every depth, such as a fixed-point step.
    pub(super) depth_error: f64,
    /// Whether the terms of `z` are those that the GPU sums, so that their signs say which way it rounds.
    /// OpenGL's `z` is mixed with `w`, which spoils that unless `w` is constant.
    pub(super) z_has_own_terms: bool,
    /// Coordinates beyond this may overflow, on the GPU or in the sieve.
    pub(super) max_coordinate: f32,
}

impl<'a> Projection<'a> {
    pub(super) fn new(query: &'a Query) -> Self {
        let matrix = query.view.clip_from_world();
        let [x, y, z, w] = matrix.transpose().to_cols_array_2d();
        // The shader adds a corner's offset to x and y, which is one more term.
        let x = Row::of_matrix(x, 1);
        let y = Row::of_matrix(y, 1);
        let z = Row::of_matrix(z, 0);
        let w = Row::of_matrix(w, 0);
        // From here on they are the rows of wgpu's clip space, with the errors of those that the GPU has.
        let (y, z) = match query.view.clip_space() {
            ClipSpace::Wgpu => (y, z),
            ClipSpace::OpenGl => (y, z.mix(0.5, &w, 0.5)),
            ClipSpace::Vulkan => (y.mix(-1.0, &w, 0.0), z),
        };
        let is_opengl = query.view.clip_space() == ClipSpace::OpenGl;

        let window = query.window;
        let half = |size: u32| f64::from(size) * 0.5;
        let [half_x, half_y] = query.view.size().to_array().map(half);
        // Rows of pixels count downwards, and clip space upwards.
        let offset = [
            x.mix(half_x, &w, half_x - f64::from(window.x()) - half(window.width())),
            y.mix(-half_y, &w, half_y - f64::from(window.y()) - half(window.height())),
        ];
        // No sum that we or the GPU make is larger than these weights times the coordinates.
        let rows = [&offset[0], &offset[1], &x, &y, &z, &w];
        let weight = |i: usize| rows.iter().map(|row| row.value[i].abs()).sum::<f64>();
        let [of_x, of_y, of_z, constant] = array::from_fn(weight);
        let snap_px = if query.on_grid { SNAP_ON_GRID_PX } else { SNAP_PX };
        Self {
            query,
            offset,
            z,
            w,
            half_window_px: [window.width(), window.height()].map(|size| half(size - 1)),
            // The viewport transform rounds numbers as large as the viewport.
            margin_px: snap_px + PIXEL_ERROR * 2.0 * (half_x + half_y),
            sign: query.depth.sign().into(),
            depth_error: match query.precision {
                DepthPrecision::Float32 if !is_opengl => 2.0 * TINY,
                DepthPrecision::Float32 | DepthPrecision::Fixed24 => 3.0 * EPSILON,
            },
            z_has_own_terms: !is_opengl || w.value[..CONSTANT] == [0.0; 3],
            max_coordinate: ((HUGE - constant) / (of_x + of_y + of_z + 1.0)) as f32,
        }
    }

    /// `None` if the point certainly draws nothing in the window.
    pub(super) fn footprint(&self, ball: &Ball) -> Option<Footprint> {
        let position = ball.position();
        let size = self.size(ball);
        // It starts as what is safe to say of any point, and each step below that is certain adds to it.
        let mut footprint = Footprint {
            radius_px: size.radius_px,
            least_share: if size.least_px < size.radius_px {
                size.least_px / size.radius_px
            } else {
                1.0
            },
            nearest: f64::NEG_INFINITY,
            farthest: f64::INFINITY,
            clipping: Clipping::Maybe,
            span_px: [f64::INFINITY; 2],
        };
        if position.abs().max_element() > self.max_coordinate {
            return Some(footprint);
        }

        let p = position.to_array().map(f64::from);
        let w = self.w.at(p);
        if w.high() <= 0.0 {
            return None;
        }
        let least_inverse = 1.0 / w.high();
        let offset = [self.offset[0].at(p), self.offset[1].at(p)];
        let gap_px = array::from_fn(|axis| {
            let least_px = (offset[axis].value.abs() - offset[axis].error) * least_inverse;
            (least_px - self.half_window_px[axis]).max(0.0)
        });
        if !self.within(gap_px, f64::from(size.least_px) * (1.0 + PIXEL_ERROR) + self.margin_px) {
            return None;
        }
        // If `w` may be 0, the depth can be anything.
        if w.low() <= 0.0 {
            return Some(footprint);
        }

        let most_inverse = 1.0 / w.low();
        let z = self.z.at(p);
        let low = z.low() * if z.low() < 0.0 { most_inverse } else { least_inverse };
        let high = z.high() * if z.high() < 0.0 { least_inverse } else { most_inverse };
        let slack = DEPTH_STEPS * f32_step(high.max(-low)) + self.depth_error;
        let low = low - slack;
        let high = high + slack;
        if high < 0.0 || low > 1.0 {
            return None;
        }
        let is_reversed = self.sign < 0.0;
        footprint.nearest = if is_reversed { -high } else { low };
        footprint.farthest = if is_reversed { -low } else { high };
        footprint.clipping = self.clipping(p, low, high);
        if size.is_certain {
            footprint.span_px = array::from_fn(|axis| {
                let most_px = (offset[axis].value.abs() + offset[axis].error) * most_inverse;
                most_px + self.half_window_px[axis]
            });
        }
        Some(footprint)
    }

    /// For a point at `p` whose depth is from `low` to `high`.
    fn clipping(&self, p: [f64; 3], low: f64, high: f64) -> Clipping {
        if low > 0.0 && high < 1.0 {
            return Clipping::Never;
        }
        let Self { z, w, query, .. } = self;
        let z_is_never_negative = z.constant() >= 0.0 && z.products(p).all(|term| term >= 0.0);
        let z_is_never_above_w = z.constant() <= w.constant()
            && z.products(p).all(|term| term <= 0.0)
            && w.products(p).all(|term| term >= 0.0);
        // Only a division that keeps order is certain to make 1 of equal numbers, or OpenGL's -1.
        let keeps_ends = self.z_has_own_terms && query.monotonic;
        let keeps_0 = keeps_ends || query.view.clip_space() != ClipSpace::OpenGl;
        let is_at_least_0 = low > 0.0 || (z_is_never_negative && keeps_0);
        let is_at_most_1 = high < 1.0 || (z_is_never_above_w && keeps_ends);

        // A point on the near plane is drawn. One on the far plane fails a strict depth test.
        match (query.order, query.depth) {
            (Order::Painter, _) if is_at_least_0 && is_at_most_1 => Clipping::Never,
            (Order::Depth, DepthDirection::Standard) if is_at_least_0 => {
                if high < 1.0 {
                    Clipping::Never
                } else {
                    Clipping::MaybeFar
                }
            }
            (Order::Depth, DepthDirection::Reversed) if is_at_most_1 => {
                if low > 0.0 {
                    Clipping::Never
                } else {
                    Clipping::MaybeFar
                }
            }
            _ => Clipping::Maybe,
        }
    }

    /// Whether a point that is solid out to `radius_px` certainly covers the whole window, unless it is
    /// clipped.
    pub(super) fn covers(&self, footprint: &Footprint, radius_px: f32) -> bool {
        let least_px = f64::from(radius_px) * f64::from(footprint.least_share);
        let certain_px = least_px * (1.0 - PIXEL_ERROR) - self.margin_px;
        (0.0..MAX_COVER_PX).contains(&certain_px) && self.within(footprint.span_px, certain_px)
    }

    fn within(&self, [x, y]: [f64; 2], radius: f64) -> bool {
        match self.query.shape {
            Shape::Disc => x * x + y * y <= radius * radius,
            Shape::Square => x <= radius && y <= radius,
        }
    }

    #[inline]
    pub(super) fn size(&self, ball: &Ball) -> Size {
        let bound = &self.query.size;
        let radius = ball.radius();
        let grows = radius > 0.0 && bound.px_per_rad > 0.0;
        if !grows {
            let radius_px = bound.min_px;
            return Size { radius_px, least_px: radius_px, is_certain: radius.is_finite() };
        }
        let [least, most] = DISTANCES;
        let size_at = |distance: f32| {
            // Where the GPU's distance may underflow or overflow, take the one that gives the larger point.
            let trusted = if distance < least { 0.0 } else { distance.min(most) };
            bound.min_px.max(radius / trusted * bound.px_per_rad)
        };
        if let Some(eye) = bound.eye {
            let distance = ball.position().distance(eye);
            let radius_px = size_at(distance);
            let is_certain = (least..=most).contains(&distance);
            return Size { radius_px, least_px: radius_px, is_certain };
        }
        let w = self.w.at(ball.position().to_array().map(f64::from));
        let low = w.low() as f32;
        let high = w.high() as f32;
        let is_certain = least <= low && high <= most;
        Size { radius_px: size_at(low), least_px: size_at(high), is_certain }
    }
}

/// The spacing of `f32`s around `value`.
fn f32_step(value: f64) -> f64 {
    const EXPONENT: u64 = f64::INFINITY.to_bits();
    f64::from_bits(value.to_bits() & EXPONENT) * EPSILON
}
