//! One primitive of a mesh: measured first, then baked in a pose.

use glam::{Affine3A, Mat3A, Vec3A};

use super::accessor::{Accessor, Accessors};
use super::{GltfError, json::Json, material::Surface};
use crate::{Primitive, Vertex};

#[derive(Clone, Copy)]
enum Topology {
    List,
    Strip,
    Fan,
}

/// What moves a mesh's vertices: first its morph weights, then its joints or else the transform.
pub(super) struct Pose<'p> {
    pub(super) weights: &'p [f32],
    pub(super) joints: Option<&'p [Affine3A]>,
    pub(super) transform: Affine3A,
}

/// A primitive with at least one triangle, none of them read yet.
pub(super) struct Part<'a> {
    pub(super) json: Json<'a>,
    pub(super) triangles: usize,
    topology: Topology,
    positions: Accessor<'a>,
    indices: Option<Accessor<'a>>,
}

impl<'a> Part<'a> {
    /// `None` if the primitive has no triangle.
    pub(super) fn new(
        json: Json<'a>,
        accessors: &mut Accessors<'a>,
    ) -> Result<Option<Self>, GltfError> {
        let topology = match json.get("mode").integer(Some(4))? {
            0..=3 => return Ok(None),
            4 => Topology::List,
            5 => Topology::Strip,
            6 => Topology::Fan,
            _ => return Err(json.get("mode").invalid("0 to 6")),
        };
        let reference = json.get("attributes").get("POSITION");
        let Some(positions) = accessors.get(&reference, &["VEC3"], None)? else {
            return Ok(None);
        };
        let indices = accessors.integers(&json.get("indices"), "SCALAR", None)?;
        let corners = indices.unwrap_or(positions).count;
        let triangles = match topology {
            Topology::List if corners.is_multiple_of(3) => corners / 3,
            Topology::List => return Err(json.holds("three corners for each triangle", corners)),
            Topology::Strip | Topology::Fan => corners.saturating_sub(2),
        };
        Ok((triangles > 0).then_some(Self { json, triangles, topology, positions, indices }))
    }

    pub(super) fn bake(
        &self,
        pose: &Pose,
        surface: &Surface,
        accessors: &mut Accessors<'a>,
    ) -> Result<Primitive, GltfError> {
        let mut indices = self.corners()?;
        let used = compact(&mut indices);
        let mut vertices = self.vertices(&used, pose.weights, surface, accessors)?;
        let mut mirrored = Vec::with_capacity(used.len());
        let skin = pose.joints.map(|joints| self.skin(joints, accessors)).transpose()?.flatten();
        let rigid = Mover::new(pose.transform);
        for (vertex, &index) in vertices.iter_mut().zip(&used) {
            let mover = match &skin {
                Some(skin) => &Mover::new(skin.transform(index as usize)?),
                None => &rigid,
            };
            vertex.position = mover.points.transform_point3a(vertex.position.into()).into();
            vertex.normal = (mover.normals * Vec3A::from(vertex.normal)).into();
            mirrored.push(mover.mirrors);
        }
        for triangle in indices.as_chunks_mut::<3>().0 {
            if mirrored[triangle[0] as usize] {
                triangle.swap(1, 2);
            }
        }
        Primitive::new(vertices, indices, surface.material.clone())
            .map_err(|error| GltfError::Model { path: self.json.path.clone(), error })
    }

    /// Three indices into the attributes for each triangle.
    fn corners(&self) -> Result<Vec<u32>, GltfError> {
        let corners = (0..self.triangles).flat_map(|i| match self.topology {
            Topology::List => [3 * i, 3 * i + 1, 3 * i + 2],
            Topology::Strip => [i, i + 1 + i % 2, i + 2 - i % 2],
            Topology::Fan => [i + 1, i + 2, 0],
        });
        let indices = corners.map(|i| self.indices.map_or(i as u32, |all| all.integer(i, 0)));
        let indices: Vec<u32> = indices.collect();
        let count = self.positions.count;
        match indices.iter().find(|&&index| index as usize >= count) {
            Some(index) => {
                Err(self.json.get("indices").holds(format_args!("indices below {count}"), index))
            }
            None => Ok(indices),
        }
    }

    /// These vertices, morphed but still in the mesh's space.
    fn vertices(
        &self,
        used: &[u32],
        weights: &[f32],
        surface: &Surface,
        accessors: &mut Accessors<'a>,
    ) -> Result<Vec<Vertex>, GltfError> {
        let count = Some(self.positions.count);
        let attributes = self.json.get("attributes");
        let normals = accessors.get(&attributes.get("NORMAL"), &["VEC3"], count)?;
        let colors = accessors.get(&attributes.get("COLOR_0"), &["VEC3", "VEC4"], count)?;
        let uvs = attributes.get(&format!("TEXCOORD_{}", surface.uv_set));
        let uvs = accessors.get(&uvs, &["VEC2"], count)?;
        // Unused coordinates are sometimes NaN in files that are otherwise fine.
        let uv = |i| match uvs.map(|all| all.floats(i)) {
            Some(uv) if uv.iter().all(|x| x.is_finite()) => uv,
            _ => [0.0; 2],
        };
        let read = used.iter().map(|&i| i as usize).map(|i| Vertex {
            position: self.positions.floats(i),
            normal: normals.map_or([0.0; 3], |all| all.floats(i)),
            uv: surface.uv_transform.transform_point2(uv(i).into()).into(),
            color: colors.map_or([1.0; 4], |all| all.floats(i)),
        });
        let mut vertices: Vec<Vertex> = read.collect();

        for (target, &weight) in weights.iter().enumerate().filter(|(_, weight)| **weight != 0.0) {
            let target = self.json.get("targets").at(target);
            let moves = accessors.get(&target.get("POSITION"), &["VEC3"], count)?;
            let turns = accessors.get(&target.get("NORMAL"), &["VEC3"], count)?;
            for (vertex, &i) in vertices.iter_mut().zip(used) {
                for (value, deltas) in
                    [(&mut vertex.position, moves), (&mut vertex.normal, normals.and(turns))]
                {
                    let delta = deltas.map_or(Vec3A::ZERO, |all| all.floats(i as usize).into());
                    *value = (Vec3A::from(*value) + weight * delta).into();
                }
            }
        }
        Ok(vertices)
    }

    /// `None` if the primitive has no joints of its own.
    fn skin<'p>(
        &self,
        joints: &'p [Affine3A],
        accessors: &mut Accessors<'a>,
    ) -> Result<Option<Skin<'a, 'p>>, GltfError> {
        let (attributes, count) = (self.json.get("attributes"), Some(self.positions.count));
        let mut sets = Vec::new();
        loop {
            let [joints, weights] =
                ["JOINTS", "WEIGHTS"].map(|name| attributes.get(&format!("{name}_{}", sets.len())));
            let Some(joints) = accessors.integers(&joints, "VEC4", count)? else {
                break;
            };
            let missing = || weights.invalid("an accessor");
            sets.push((joints, accessors.get(&weights, &["VEC4"], count)?.ok_or_else(missing)?));
        }
        Ok((!sets.is_empty()).then_some(Skin { attributes, sets, joints }))
    }
}

/// Returns the distinct indices, and renumbers them into that list. Primitives often share one
/// large set of attributes, and each must cost only what it uses.
fn compact(indices: &mut [u32]) -> Vec<u32> {
    let mut used = indices.to_vec();
    used.sort_unstable();
    used.dedup();
    if used.last().is_some_and(|&last| last as usize >= used.len()) {
        for index in indices {
            *index = used.partition_point(|other| other < index) as u32;
        }
    }
    used
}

struct Skin<'a, 'p> {
    attributes: Json<'a>,
    /// Four joints and their weights for each vertex, as often as the primitive has them.
    sets: Vec<(Accessor<'a>, Accessor<'a>)>,
    joints: &'p [Affine3A],
}

impl Skin<'_, '_> {
    fn transform(&self, vertex: usize) -> Result<Affine3A, GltfError> {
        let (mut sum, mut total) = (Affine3A::ZERO, 0.0);
        for (joints, weights) in &self.sets {
            let weights = weights.floats::<4>(vertex).into_iter().enumerate();
            for (i, weight) in weights.filter(|&(_, weight)| weight != 0.0) {
                let index = joints.integer(vertex, i);
                let joint = self.joints.get(index as usize).ok_or_else(|| {
                    self.attributes.holds(format_args!("joints below {}", self.joints.len()), index)
                })?;
                sum.matrix3 += joint.matrix3 * weight;
                sum.translation += joint.translation * weight;
                total += weight;
            }
        }
        if total == 0.0 {
            return Ok(Affine3A::IDENTITY);
        }
        Ok(Affine3A { matrix3: sum.matrix3 / total, translation: sum.translation / total })
    }
}

/// A transform, ready for normals too.
struct Mover {
    points: Affine3A,
    /// Right in direction only.
    normals: Mat3A,
    mirrors: bool,
}

impl Mover {
    fn new(points: Affine3A) -> Self {
        // Cofactors exist even where the inverse does not. Scaled first, so that they neither
        // overflow nor vanish.
        let Mat3A { x_axis: x, y_axis: y, z_axis: z } = points.matrix3;
        let largest = x.abs().max(y.abs()).max(z.abs()).max_element().max(f32::MIN_POSITIVE);
        let [x, y, z] = [x, y, z].map(|axis| axis / largest);
        let cofactors = Mat3A::from_cols(y.cross(z), z.cross(x), x.cross(y));
        let mirrors = x.dot(cofactors.x_axis) < 0.0;
        Self { points, normals: if mirrors { -cofactors } else { cofactors }, mirrors }
    }
}
