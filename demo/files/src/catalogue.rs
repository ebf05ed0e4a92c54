//! The points that a file holds.

use glam::DVec3;

/// No coordinate is larger, since squared distances must fit an `f32`.
pub(crate) const MAX_COORDINATE: f64 = 1e17;

/// A file's points, in the file's order. One that was read has at least one point.
#[derive(Debug, Default)]
pub struct Catalogue {
    /// Each point's position.
    pub positions: Vec<DVec3>,
    /// Whether the positions are the file's own numbers, so that all of their digits are worth
    /// showing. They are not if they were computed from angles, or widened from 32 bits.
    pub has_exact_digits: bool,
    /// One for each position.
    pub appearances: Vec<Appearance>,
    /// What the points are called.
    pub names: Names,
    /// How the file gave the positions.
    pub form: Form,
    /// What the magnitudes are, such as "absolute magnitude".
    pub magnitude_label: &'static str,
    /// What was skipped, ignored or guessed, a sentence each.
    pub notes: Vec<String>,
}

/// How a file gives its positions.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Form {
    /// x, y and z.
    #[default]
    Space,
    /// RA and Dec, with a distance or else on a unit sphere.
    Sky,
    /// Only x and y.
    Plane,
}

/// How a point looks.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Appearance {
    /// sRGB, already dimmed for the point's magnitude and for the number of points.
    pub color: [u8; 3],
    /// In the position's unit, or 0 if the file gives none.
    pub radius: f32,
    /// NaN if the file gives none.
    pub magnitude: f32,
}

/// One string for all names, since a `String` each would outweigh the points.
#[derive(Debug, Default)]
pub struct Names {
    text: String,
    ends: Vec<usize>,
}

impl Names {
    /// The name of the point at `index`, if it has one.
    pub fn get(&self, index: usize) -> Option<&str> {
        let end = *self.ends.get(index)?;
        let start = if index == 0 { 0 } else { self.ends[index - 1] };
        (start < end).then(|| &self.text[start..end])
    }

    pub(crate) fn push(&mut self, name: &str) {
        self.text.push_str(name);
        self.ends.push(self.text.len());
    }
}
