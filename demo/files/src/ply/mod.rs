//! Takes the positions and colours of a PLY file's vertices, which `serde-ply` parses.

mod header;

use std::io::{ErrorKind, Read};

use glam::{DVec3, Vec3};
use serde::{Deserialize, de::MapAccess};
use serde_ply::{DeserializeError, ElementDef, PlyReader, RowVisitor};
use serde_ply::{PlyProperty, PropertyType, ScalarType};

use crate::catalogue::{Appearance, Catalogue, Form, MAX_COORDINATE};
use crate::error::{Error, MAX_ROWS, Result};
use crate::shading;

const VERTICES_PER_PROGRESS_REPORT: usize = 65_536;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Vertex {
    x: f64,
    y: f64,
    z: f64,
    red: Option<f32>,
    green: Option<f32>,
    blue: Option<f32>,
}

/// An item of an element that comes before the vertices, such as a camera.
#[derive(Deserialize)]
struct Unused {}

pub(crate) fn read(bytes: &[u8], progress: &dyn Fn(f32)) -> Result<Catalogue> {
    let (header, body) = header::split(bytes);
    let is_text = header::is_text(&header);
    // The parser takes a number in text only if white space follows it.
    let line_end: &[u8] = if is_text { b"\n" } else { b"" };
    let header_error = |error: DeserializeError| Error::PlyHeader(error.0);
    let whole = header.as_bytes().chain(body).chain(line_end);
    let mut reader = PlyReader::from_reader(whole).map_err(header_error)?;
    let elements = reader.header().elem_defs.clone();
    let at = elements.iter().position(|element| element.name == "vertex");
    let (before, from_vertices) = elements.split_at(at.ok_or(Error::NoVertices)?);
    let element = &from_vertices[0];
    check_counts(before, element, body)?;
    if is_text {
        check_lines(before, element, body)?;
    }
    for _ in before {
        reader.next_element::<Vec<Unused>>().map_err(header_error)?;
    }
    let mut vertices = Vertices::default();
    let mut visitor = RowVisitor::new(|vertex| {
        vertices.add(vertex);
        if vertices.count % VERTICES_PER_PROGRESS_REPORT == 0 {
            progress(vertices.count as f32 / element.count as f32);
        }
    });
    match (&mut reader).next_value_seed(&mut visitor) {
        Ok(()) => vertices.finish(element),
        Err(error) if error.0.kind() == ErrorKind::UnexpectedEof => Err(Error::PlyCutShort),
        Err(error) => Err(Error::PlyVertex { number: vertices.count + 1, cause: error.0 }),
    }
}

/// Refuses what the header alone shows to be unusable, before any time is spent on it.
fn check_counts(before: &[ElementDef], vertices: &ElementDef, body: &[u8]) -> Result<()> {
    let items = before.iter().fold(0usize, |sum, element| sum.saturating_add(element.count));
    if !vertices.has_property("x") || !vertices.has_property("y") {
        Err(Error::NoVertices)
    } else if vertices.count > MAX_ROWS {
        Err(Error::TooLong(vertices.count))
    } else if items > body.len() {
        Err(Error::PlyCutShort)
    } else {
        Ok(())
    }
}

/// The parser ignores line ends, so a line with a number too many or too few would shift all later ones.
fn check_lines(before: &[ElementDef], vertices: &ElementDef, body: &[u8]) -> Result<()> {
    let expected = vertices.properties.len();
    let is_list =
        |property: &PlyProperty| matches!(property.property_type, PropertyType::List { .. });
    if vertices.properties.iter().any(is_list) {
        return Ok(());
    }
    let words = |line: &[u8]| line.split(u8::is_ascii_whitespace).filter(|w| !w.is_empty()).count();
    let counts = body.split(|byte| b"\n\r".contains(byte)).map(words).filter(|&count| count > 0);
    let counts = counts.skip(before.iter().map(|element| element.count).sum()).take(vertices.count);
    match (1..).zip(counts).find(|&(_, count)| count != expected) {
        Some((number, count)) => {
            let cause =
                std::io::Error::other(format!("it has {count} values for {expected} properties"));
            Err(Error::PlyVertex { number, cause })
        }
        None => Ok(()),
    }
}

/// The vertices so far.
#[derive(Default)]
struct Vertices {
    /// Including those that were skipped.
    count: usize,
    positions: Vec<DVec3>,
    /// One for each position, or none if the file has no colours.
    channels: Vec<Vec3>,
}

impl Vertices {
    fn add(&mut self, Vertex { x, y, z, red, green, blue }: Vertex) {
        self.count += 1;
        // Scanners write NaN where a ray met nothing.
        if [x, y, z].iter().all(|coordinate| coordinate.abs() <= MAX_COORDINATE) {
            self.positions.push(DVec3::new(x, y, z));
            if let (Some(red), Some(green), Some(blue)) = (red, green, blue) {
                self.channels.push(Vec3::new(red, green, blue));
            }
        }
    }

    fn finish(self, element: &ElementDef) -> Result<Catalogue> {
        let Self { count, positions, channels } = self;
        if positions.is_empty() {
            return Err(Error::NoVertices);
        }
        let mut notes = Vec::new();
        if count > positions.len() {
            let skipped = count - positions.len();
            let cause = "whose position is not a number or is out of range";
            notes.push(format!("Skipped {skipped} of {count} vertices, {cause}"));
        }
        let plain =
            Appearance { color: shading::star_color(None), radius: 0.0, magnitude: f32::NAN };
        let mut appearances = vec![plain; positions.len()];
        notes.extend(shading::tint(&mut appearances, &channels));
        shading::dim(&mut appearances);
        let x_type = element.get_property("x").map(|x| &x.property_type);
        Ok(Catalogue {
            positions,
            has_exact_digits: !matches!(x_type, Some(PropertyType::Scalar(ScalarType::F32))),
            appearances,
            form: if element.has_property("z") { Form::Space } else { Form::Plane },
            notes,
            ..Catalogue::default()
        })
    }
}
