//! The models, from files or built in, and the places where their copies stand.

use std::{io, path::Path, sync::Arc};

use becalm_renderer::glam::{Mat4, Vec3};
use becalm_renderer::{GltfModel, Model, load_gltf_lenient};

use crate::{Result, camera::middle, generated::props, say};

const MAX_OUTLINE_SPOTS: usize = 5_000_000;

pub(crate) struct Ball {
    pub(crate) centre: Vec3,
    pub(crate) radius: f32,
}

pub(crate) struct PropModel {
    pub(crate) label: String,
    pub(crate) model: Model,
    /// For each primitive, if the model is from a file.
    part_names: Vec<Option<Arc<str>>>,
    /// Which file it is from. The built-in shapes count as one.
    file: usize,
}

impl PropModel {
    pub(crate) fn part_name(&self, primitive: usize) -> Option<&str> {
        self.part_names.get(primitive)?.as_deref()
    }

    /// A ball around it, in its own space.
    pub(crate) fn ball(&self) -> Ball {
        let [low, high] = self.model.bounds();
        // Copies are scaled by one over the radius.
        let radius = (low.distance(high) / 2.0).max(1e-12);
        Ball { centre: low.midpoint(high), radius }
    }
}

pub(crate) struct Prop {
    pub(crate) shape: usize,
    /// In the order of loading within its file.
    pub(crate) index: u32,
    /// Where it is until it moves.
    pub(crate) matrix: Mat4,
    pub(crate) color: Vec3,
}

#[derive(Default)]
pub(crate) struct Models {
    pub(crate) shapes: Vec<PropModel>,
    pub(crate) props: Vec<Prop>,
}

impl Models {
    /// Adds the models in the `file`-th file, and tells the terminal what was left out.
    pub(super) fn add_gltf(
        &mut self,
        file: usize,
        path: &Path,
        label: &str,
        bytes: &[u8],
    ) -> Result<()> {
        let scene = load_gltf_lenient(bytes, |uri: &str| {
            let path = path.parent().unwrap_or(path).join(uri);
            // The model chose this path, and a pipe or a device might never end.
            if !path.metadata()?.is_file() {
                return Err(io::Error::other("not a plain file"));
            }
            becalm_demo_files::load(&path).map_err(io::Error::other)
        })?;
        scene.notes.iter().for_each(|note| say(&format!("{}: {note}", path.display())));
        let first = self.props.len();
        for GltfModel { model, placements, part_names, .. } in scene.models {
            for matrix in placements {
                let shape = self.shapes.len();
                let index = (self.props.len() - first) as u32;
                self.props.push(Prop { shape, index, matrix, color: Vec3::ONE });
            }
            self.shapes.push(PropModel { label: label.into(), model, part_names, file });
        }
        Ok(())
    }

    /// Adds the spots that a view must show to show every prop.
    pub(super) fn outline(&self, spots: &mut Vec<Vec3>) {
        let outlines = self.shapes.iter().map(|shape| outline(&shape.model, self.props.len()));
        let outlines = Vec::from_iter(outlines);
        for Prop { shape, matrix, .. } in &self.props {
            spots.extend(outlines[*shape].iter().map(|&spot| matrix.transform_point3(spot)));
        }
    }

    /// Replaces the props by copies of the shapes in turn, all of one size: in a belt around
    /// `spots`, or in a crowd if there are none.
    pub(super) fn scatter(&mut self, count: u32, spots: &[Vec3]) -> Result<()> {
        let colors = if self.shapes.is_empty() {
            for (label, model) in props::shapes()? {
                self.shapes.push(PropModel {
                    label: label.into(),
                    model,
                    part_names: Vec::new(),
                    file: 0,
                });
            }
            &props::PALETTE[..]
        } else {
            &[[1.0; 3]]
        };
        let centre = middle(spots);
        let reach = spots.iter().map(|spot| spot.distance(centre)).fold(0.0, f32::max);
        let is_crowd = reach == 0.0;
        let places: Vec<_> =
            if is_crowd { props::crowd(count).collect() } else { props::belt(count).collect() };
        let size = if is_crowd { self.shapes[0].ball().radius } else { reach };
        let world = Mat4::from_translation(centre) * Mat4::from_scale(Vec3::splat(size));
        let mut in_file = vec![0; self.shapes.last().map_or(0, |last| last.file + 1)];
        self.props.clear();
        for (turn, place) in places.into_iter().enumerate() {
            let shape = turn % self.shapes.len();
            let color = colors[turn % colors.len()].into();
            let Ball { centre, radius } = self.shapes[shape].ball();
            let unit = Mat4::from_scale(Vec3::ONE / radius) * Mat4::from_translation(-centre);
            let index = &mut in_file[self.shapes[shape].file];
            self.props.push(Prop { shape, index: *index, matrix: world * place * unit, color });
            *index += 1;
        }
        Ok(())
    }
}

/// The model's vertices or, if `copies` of those are too many, the corners of its box.
fn outline(model: &Model, copies: usize) -> Vec<Vec3> {
    let vertices = model.primitives().iter().flat_map(|primitive| primitive.vertices());
    if vertices.clone().count().saturating_mul(copies) <= MAX_OUTLINE_SPOTS {
        return vertices.map(|vertex| vertex.position.into()).collect();
    }
    let bounds = model.bounds();
    // Each bit of a corner's number picks the low or the high end of one axis.
    (0..8).map(|corner| [0, 1, 2].map(|axis| bounds[corner >> axis & 1][axis]).into()).collect()
}
