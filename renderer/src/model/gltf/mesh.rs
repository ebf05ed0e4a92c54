//! One primitive of a mesh: measured first, then baked in a pose.

use glam::{Affine3A, Mat3A, Mat4, Vec3A};

use super::accessor::{Accessor, Accessors};
use super::{GltfError, error::Result, json::Json, material::Look};
use crate::{Primitive, Vertex};

/// A primitive's modes. Those between points and a list of triangles are lines.
const POINTS: u32 = 0;
const LIST: u32 = 4;
const STRIP: u32 = 5;
const FAN: u32 = 6;

const DRACO: &str = "KHR_draco_mesh_compression";

/// The indices of four joints for each vertex, and their weights.
struct JointSet<'a> {
    indices: Accessor<'a>,
    weights: Accessor<'a>,
}

/// How one node shows a primitive. The morph weights move its vertices first, and then the joints or
/// else the transform.
pub(super) struct Pose<'p> {
    pub(super) look: &'p Look<'p>,
    pub(super) weights: &'p [f32],
    pub(super) joints: Option<&'p [Affine3A]>,
    pub(super) transform: Affine3A,
}

/// A primitive with at least one triangle, none of them read yet.
pub(super) struct Triangles<'a> {
    pub(super) json: Json<'a>,
    pub(super) count: usize,
    /// The three places in the list of corners that make each triangle.
    corners_of: fn(usize) -> [usize; 3],
    positions: Accessor<'a>,
    indices: Option<Accessor<'a>>,
}

impl<'a> Triangles<'a> {
    /// `None` if the primitive has no triangle.
    pub(super) fn new(json: Json<'a>, accessors: &Accessors<'a>) -> Result<Option<Self>> {
        let mode = json.get("mode").integer(Some(LIST))?;
        let corners_of = match mode {
            POINTS..LIST => return Ok(None),
            LIST => |i| [3 * i, 3 * i + 1, 3 * i + 2],
            // Every other triangle of a strip is turned, so that all face one way.
            STRIP => |i| [i, i + 1 + i % 2, i + 2 - i % 2],
            FAN => |i| [i + 1, i + 2, 0],
            _ => return Err(json.get("mode").invalid("0 to 6")),
        };
        let reference = json.get("attributes").get("POSITION");
        let Some(positions) = accessors.get(&reference, &["VEC3"], None)? else {
            return Ok(None);
        };
        // Without a fallback, such a primitive's accessors are all zeros.
        let has_bytes = reference.follow("accessors")?.json.get("bufferView").exists();
        if json.extension(DRACO).exists() && !has_bytes {
            return Err(GltfError::UnsupportedExtension { name: DRACO.into() });
        }
        let indices = accessors.get(&json.get("indices"), &["SCALAR"], None)?;
        let indices = indices.map(|all| all.unsigned(&json.get("indices"))).transpose()?;
        let corners = indices.unwrap_or(positions).count;
        if mode == LIST && !corners.is_multiple_of(3) {
            return Err(json.holds("three corners for each triangle", corners));
        }
        let count = if mode == LIST { corners / 3 } else { corners.saturating_sub(2) };
        Ok((count > 0).then_some(Self { json, count, corners_of, positions, indices }))
    }

    pub(super) fn bake(&self, pose: &Pose, accessors: &Accessors<'a>) -> Result<Primitive> {
        let mut indices = self.corners()?;
        let used = compact(&mut indices);
        let mut vertices = self.vertices(&used, pose, accessors)?;
        let mut mirrored = Vec::with_capacity(used.len());
        let sets = if pose.joints.is_some() { self.joint_sets(accessors)? } else { Vec::new() };
        for (vertex, &index) in vertices.iter_mut().zip(&used) {
            let transform = match pose.joints {
                Some(joints) if !sets.is_empty() => self.skinned(index as usize, &sets, joints)?,
                _ => pose.transform,
            };
            mirrored.push(move_vertex(vertex, transform));
        }
        // A mirror would turn a triangle's front to its back.
        for triangle in indices.as_chunks_mut::<3>().0 {
            if mirrored[triangle[0] as usize] {
                triangle.swap(1, 2);
            }
        }
        Primitive::new(vertices, indices, pose.look.material.clone())
            .map_err(|error| GltfError::Model { path: self.json.path.clone(), error })
    }

    /// Three indices into the attributes for each triangle.
    fn corners(&self) -> Result<Vec<u32>> {
        let count = self.positions.count;
        let mut indices = Vec::with_capacity(3 * self.count);
        for corner in (0..self.count).flat_map(self.corners_of) {
            let index = self.indices.map_or(corner as u32, |all| all.integer(corner, 0));
            if index as usize >= count {
                let expected = format!("indices below {count}");
                return Err(self.json.get("indices").holds(expected, index));
            }
            indices.push(index);
        }
        Ok(indices)
    }

    /// These vertices, morphed but still in the mesh's space.
    fn vertices(
        &self,
        used: &[u32],
        pose: &Pose,
        accessors: &Accessors<'a>,
    ) -> Result<Vec<Vertex>> {
        let Pose { look, weights, .. } = *pose;
        let attributes = self.json.get("attributes");
        let count = Some(self.positions.count);
        let normals = accessors.get(&attributes.get("NORMAL"), &["VEC3"], count)?;
        let colors = accessors.get(&attributes.get("COLOR_0"), &["VEC3", "VEC4"], count)?;
        let uvs = attributes.get(&format!("TEXCOORD_{}", look.uv_set));
        let uvs = accessors.get(&uvs, &["VEC2"], count)?;
        // Unused coordinates are sometimes NaN in files that are otherwise fine.
        let uv = |i| match uvs.map(|all| all.floats(i)) {
            Some(uv) if uv.iter().all(|x| x.is_finite()) => uv,
            _ => [0.0; 2],
        };
        let read = used.iter().map(|&i| i as usize).map(|i| Vertex {
            position: self.positions.floats(i),
            normal: normals.map_or([0.0; 3], |all| all.floats(i)),
            uv: look.uv_transform.transform_point2(uv(i).into()).into(),
            color: colors.map_or([1.0; 4], |all| all.floats(i)),
        });
        let mut vertices: Vec<Vertex> = read.collect();

        for (target, &weight) in weights.iter().enumerate().filter(|(_, weight)| **weight != 0.0) {
            let target = self.json.get("targets").at(target);
            let moves = accessors.get(&target.get("POSITION"), &["VEC3"], count)?;
            let turns = accessors.get(&target.get("NORMAL"), &["VEC3"], count)?;
            // With no normals of its own, the primitive stays flat-shaded.
            let turns = if normals.is_some() { turns } else { None };
            for (vertex, &i) in vertices.iter_mut().zip(used) {
                let morphed = |value: [f32; 3], deltas: Option<Accessor>| {
                    let delta = deltas.map_or(Vec3A::ZERO, |all| all.floats(i as usize).into());
                    (Vec3A::from(value) + weight * delta).into()
                };
                vertex.position = morphed(vertex.position, moves);
                vertex.normal = morphed(vertex.normal, turns);
            }
        }
        Ok(vertices)
    }

    /// Four joints and their weights for each vertex, as often as the primitive has them.
    fn joint_sets(&self, accessors: &Accessors<'a>) -> Result<Vec<JointSet<'a>>> {
        let attributes = self.json.get("attributes");
        let count = Some(self.positions.count);
        let mut sets = Vec::new();
        loop {
            let joints = attributes.get(&format!("JOINTS_{}", sets.len()));
            let Some(indices) = accessors.get(&joints, &["VEC4"], count)? else { return Ok(sets) };
            let indices = indices.unsigned(&joints)?;
            let reference = attributes.get(&format!("WEIGHTS_{}", sets.len()));
            let Some(weights) = accessors.get(&reference, &["VEC4"], count)? else {
                return Err(reference.invalid("an accessor"));
            };
            sets.push(JointSet { indices, weights });
        }
    }

    /// The weighted mean of a vertex's joints.
    fn skinned(&self, at: usize, sets: &[JointSet], joints: &[Affine3A]) -> Result<Affine3A> {
        let mut sum = Mat4::ZERO;
        let mut total = 0.0;
        for JointSet { indices, weights } in sets {
            let weights = weights.floats::<4>(at).into_iter().enumerate();
            for (i, weight) in weights.filter(|&(_, weight)| weight != 0.0) {
                let index = indices.integer(at, i);
                let Some(&joint) = joints.get(index as usize) else {
                    let expected = format!("joints below {}", joints.len());
                    return Err(self.json.get("attributes").holds(expected, index));
                };
                sum += Mat4::from(joint) * weight;
                total += weight;
            }
        }
        Ok(if total == 0.0 { Affine3A::IDENTITY } else { Affine3A::from_mat4(sum / total) })
    }
}

/// "point" or "line", if that is what a primitive holds.
pub(super) fn lesser_kind(primitive: &Json) -> Result<Option<&'static str>> {
    Ok(match primitive.get("mode").integer(Some(LIST))? {
        POINTS => Some("point"),
        LIST.. => None,
        _ => Some("line"),
    })
}

/// Returns the distinct indices, and renumbers them into that list. Primitives often share one
/// large set of attributes, and each must cost only what it uses.
fn compact(indices: &mut [u32]) -> Vec<u32> {
    let mut used = indices.to_vec();
    used.sort_unstable();
    used.dedup();
    let has_gaps = used.last().is_some_and(|&last| last as usize >= used.len());
    if has_gaps {
        for index in indices {
            *index = used.partition_point(|other| other < index) as u32;
        }
    }
    used
}

/// Transforms a vertex, whose normal is then right in direction only. Says whether that mirrored it.
fn move_vertex(vertex: &mut Vertex, transform: Affine3A) -> bool {
    // Cofactors turn normals even where there is no inverse. The axes are scaled first, so that
    // their products neither overflow nor vanish.
    let Mat3A { x_axis: x, y_axis: y, z_axis: z } = transform.matrix3;
    let largest = x.abs().max(y.abs()).max(z.abs()).max_element().max(f32::MIN_POSITIVE);
    let [x, y, z] = [x, y, z].map(|axis| axis / largest);
    let normal = Mat3A::from_cols(y.cross(z), z.cross(x), x.cross(y)) * Vec3A::from(vertex.normal);
    let mirrors = x.dot(y.cross(z)) < 0.0;
    vertex.position = transform.transform_point3a(vertex.position.into()).into();
    vertex.normal = if mirrors { -normal } else { normal }.into();
    mirrors
}
