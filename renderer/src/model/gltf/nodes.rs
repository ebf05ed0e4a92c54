//! The node hierarchy, and every transform that comes from it. Nothing here recurses.

use glam::{Affine3A, Mat4, Quat, Vec3A, Vec4};

use super::accessor::{Accessor, Accessors};
use super::{GltfError, error::Result, json::Json};

const NO_ROTATION: [f32; 4] = Quat::IDENTITY.to_array();

/// Trees of nodes, known to have no cycle.
pub(super) struct Nodes<'a> {
    children: Vec<Vec<usize>>,
    roots: Vec<usize>,
    /// For each node, the transform from its space to the scene's.
    pub(super) world: Vec<Affine3A>,
    /// Each node's name, or else that of its nearest ancestor that has one.
    pub(super) part_names: Vec<Option<&'a str>>,
}

impl<'a> Nodes<'a> {
    pub(super) fn new(root: &Json<'a>) -> Result<Self> {
        let items = root.get("nodes").items()?;
        let mut parents = vec![None; items.len()];
        let mut children = vec![Vec::new(); items.len()];
        let mut world = Vec::new();
        let mut part_names = Vec::new();
        let mut second_parent = None;
        for (parent, node) in items.enumerate() {
            for reference in node.get("children").items()? {
                let child = reference.follow("nodes")?.index;
                if parents[child].replace(parent).is_some() {
                    second_parent.get_or_insert(reference);
                }
                children[parent].push(child);
            }
            world.push(local(&node)?);
            part_names.push(node.name().filter(|name| !name.is_empty()));
        }
        if let Some(node) = find_cycle(&parents) {
            return Err(GltfError::NodeCycle { node });
        }
        if let Some(reference) = second_parent {
            return Err(reference.invalid("a node that has no other parent"));
        }
        let roots = (0..parents.len()).filter(|&node| parents[node].is_none()).collect();
        let mut nodes = Self { children, roots, world, part_names };
        // A parent comes before its children, so it is complete when they read it.
        for node in nodes.below(&nodes.roots) {
            if let Some(parent) = parents[node] {
                nodes.world[node] = nodes.world[parent] * nodes.world[node];
                nodes.part_names[node] = nodes.part_names[node].or(nodes.part_names[parent]);
            }
        }
        Ok(nodes)
    }

    /// The nodes of an element of `scenes`, or all of them if there is none.
    pub(super) fn shown(&self, scene: Option<Json>) -> Result<Vec<usize>> {
        let Some(scene) = scene else { return Ok(self.below(&self.roots)) };
        let roots = scene.get("nodes").items()?.map(|node| Ok(node.follow("nodes")?.index));
        Ok(self.below(&roots.collect::<Result<Vec<_>>>()?))
    }

    /// These nodes and their descendants, depth first, each once.
    fn below(&self, roots: &[usize]) -> Vec<usize> {
        let mut seen = vec![false; self.children.len()];
        let mut stack: Vec<usize> = roots.iter().rev().copied().collect();
        let mut order = Vec::new();
        while let Some(node) = stack.pop() {
            if !std::mem::replace(&mut seen[node], true) {
                order.push(node);
                stack.extend(self.children[node].iter().rev());
            }
        }
        order
    }

    /// For each joint of an element of `skins`, the transform from the skinned mesh's space to the scene's.
    pub(super) fn joints(
        &self,
        skin: &Json<'a>,
        accessors: &Accessors<'a>,
    ) -> Result<Vec<Affine3A>> {
        let joints = skin.get("joints").items()?;
        let reference = skin.get("inverseBindMatrices");
        let inverses = accessors.get(&reference, &["MAT4"], None)?;
        if let Some(inverses) = inverses
            && inverses.count < joints.len()
        {
            return Err(reference.holds(format_args!("{} elements", joints.len()), inverses.count));
        }
        let matrices = joints.enumerate().map(|(i, joint)| {
            let inverse = inverses.map_or(Affine3A::IDENTITY, |all| affine(all.floats(i)));
            Ok(self.world[joint.follow("nodes")?.index] * inverse)
        });
        matrices.collect()
    }
}

/// A node on a cycle, if there is one. Each node is visited only once, so this takes linear time.
fn find_cycle(parents: &[Option<usize>]) -> Option<usize> {
    let mut walked_from = vec![None; parents.len()];
    for start in 0..parents.len() {
        for node in std::iter::successors(Some(start), |&node| parents[node]) {
            match walked_from[node] {
                None => walked_from[node] = Some(start),
                Some(walk) if walk == start => return Some(node),
                Some(_) => break,
            }
        }
    }
    None
}

fn local(node: &Json) -> Result<Affine3A> {
    if let Some(matrix) = node.get("matrix").present() {
        return matrix.numbers([0.0; 16]).map(affine);
    }
    let translation = node.get("translation").numbers([0.0; 3])?;
    let rotation = node.get("rotation").numbers(NO_ROTATION)?;
    let scale = node.get("scale").numbers([1.0; 3])?;
    Ok(compose(translation, rotation, scale))
}

/// The bottom row is ignored.
fn affine(columns: [f32; 16]) -> Affine3A {
    let [x, y, z, w] = [0, 4, 8, 12].map(|at| Vec3A::from_slice(&columns[at..]));
    Affine3A::from_cols(x, y, z, w)
}

fn compose(translation: [f32; 3], rotation: [f32; 4], scale: [f32; 3]) -> Affine3A {
    let rotation = Vec4::from(rotation);
    if !rotation.is_finite() {
        return Affine3A::NAN;
    }
    // A quantized rotation is only nearly of unit length, and an unwritten sparse one is zero.
    let rotation = Quat::from_vec4(rotation.normalize_or(Vec4::W));
    Affine3A::from_scale_rotation_translation(scale.into(), rotation, translation.into())
}

/// The `EXT_mesh_gpu_instancing` attributes of one node.
pub(super) struct Placements<'a> {
    attributes: Json<'a>,
    pub(super) count: usize,
    pub(super) custom: Vec<&'a str>,
    translation: Option<Accessor<'a>>,
    rotation: Option<Accessor<'a>>,
    scale: Option<Accessor<'a>>,
}

impl<'a> Placements<'a> {
    pub(super) fn new(json: &Json<'a>, accessors: &Accessors<'a>) -> Result<Self> {
        let attributes = json.get("attributes");
        let mut custom = attributes.keys()?;
        custom.retain(|name| !["TRANSLATION", "ROTATION", "SCALE"].contains(name));
        let mut count = None;
        // The first attribute that is present sets the count for the others.
        let mut get = |name, kinds: &[&str]| -> Result<_> {
            let accessor = accessors.get(&attributes.get(name), kinds, count)?;
            if let Some(found) = accessor {
                count = Some(found.count);
            }
            Ok(accessor)
        };
        let translation = get("TRANSLATION", &["VEC3"])?;
        let rotation = get("ROTATION", &["VEC4"])?;
        let scale = get("SCALE", &["VEC3"])?;
        // A node may have only custom attributes, and they then give the count.
        for name in &custom {
            get(name, &[])?;
        }
        Ok(Self { attributes, count: count.unwrap_or(1), custom, translation, rotation, scale })
    }

    /// Appends each instance's transform from the mesh's space to the scene's.
    pub(super) fn place(&self, world: Affine3A, all: &mut Vec<Mat4>) -> Result<()> {
        all.reserve(self.count);
        for i in 0..self.count {
            let translation = self.translation.map_or([0.0; 3], |found| found.floats(i));
            let rotation = self.rotation.map_or(NO_ROTATION, |found| found.floats(i));
            let scale = self.scale.map_or([1.0; 3], |found| found.floats(i));
            let placement = world * compose(translation, rotation, scale);
            if !placement.is_finite() {
                let found = format_args!("{placement} for instance {i}");
                return Err(self.attributes.holds("a finite transform", found));
            }
            all.push(placement.into());
        }
        Ok(())
    }
}
