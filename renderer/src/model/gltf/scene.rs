//! The order of loading: check the version, plan and measure the scene, and only then build it.

use std::collections::{BTreeMap, BTreeSet, HashMap, hash_map::Entry};

use glam::{Affine3A, Mat4};

use super::file::{self, Buffers, Resources};
use super::material::{self, Surface};
use super::mesh::{Part, Pose};
use super::nodes::{Instances, Nodes};
use super::{Fetch, GltfError, GltfModel, GltfNote, GltfScene};
use super::{accessor::Accessors, json::Json, limit::Limit};
use crate::Model;

const EXTENSIONS: [&str; 5] = [
    "EXT_mesh_gpu_instancing",
    "KHR_materials_emissive_strength",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    "KHR_texture_transform",
];

pub(super) fn load(bytes: &[u8], fetch: Fetch) -> Result<GltfScene, GltfError> {
    let (json, binary) = file::open(bytes)?;
    let root = Json::root(&json);
    let notes = check_support(&root)?;
    let nodes = Nodes::new(&root)?;
    let resources = Resources::read(root.get("buffers").items()?, fetch)?;
    let buffers = Buffers::new(&root, &resources, binary)?;

    let (name, roots) = default_scene(&root, &nodes)?;
    let mut plan = Plan::new(Accessors::new(&buffers), name, notes);
    for index in nodes.below(&roots) {
        plan.add(index, root.get("nodes").at(index), &nodes)?;
    }
    let surfaces = material::load(&plan.materials, &buffers, fetch, &mut plan.notes)?;
    plan.build(&surfaces)
}

fn check_support(root: &Json) -> Result<BTreeSet<GltfNote>, GltfError> {
    let (version, least) = (root.get("asset").get("version"), root.get("asset").get("minVersion"));
    if !version.text(None)?.starts_with("2.") {
        return Err(version.invalid("2.x"));
    }
    if least.text(Some("2.0"))? != "2.0" {
        return Err(least.invalid("2.0"));
    }
    let unsupported = |key| -> Result<Vec<String>, GltfError> {
        let names = root.get(key).items()?.map(|name| name.text(None).map(String::from));
        names.filter(|name| !matches!(name, Ok(name) if EXTENSIONS.contains(&&**name))).collect()
    };
    if let Some(name) = unsupported("extensionsRequired")?.into_iter().next() {
        return Err(GltfError::UnsupportedExtension { name });
    }
    let ignored = unsupported("extensionsUsed")?.into_iter().map(GltfNote::Extension);
    let animated = root.get("animations").items()?.len() > 0;
    Ok(ignored.chain(animated.then_some(GltfNote::Animation)).collect())
}

/// Its name and its root nodes.
fn default_scene(root: &Json, nodes: &Nodes) -> Result<(Option<String>, Vec<usize>), GltfError> {
    let scene = match root.get("scene").present() {
        Some(reference) => Some(reference.follow("scenes")?.1),
        None => root.get("scenes").items()?.next(),
    };
    let Some(scene) = scene else {
        return Ok((None, nodes.roots.clone()));
    };
    let roots = scene.get("nodes").items()?.map(|node| Ok(node.follow("nodes")?.0));
    Ok((scene.name(), roots.collect::<Result<_, GltfError>>()?))
}

/// A mesh as one node shows it.
struct Shape<'a> {
    mesh: usize,
    skin: Option<usize>,
    weights: Json<'a>,
    transform: Affine3A,
}

/// A model to be.
struct Group<'a> {
    name: Option<String>,
    shapes: Vec<Shape<'a>>,
    /// Each with its node's transform.
    instances: Vec<(Instances<'a>, Affine3A)>,
}

/// What the scene needs. It takes memory only in proportion to the JSON.
struct Plan<'a> {
    accessors: Accessors<'a>,
    notes: BTreeSet<GltfNote>,
    /// The first holds all that is not instanced.
    groups: Vec<Group<'a>>,
    /// By mesh, and by node too if that deforms it.
    instanced: HashMap<(usize, Option<usize>), usize>,
    /// Each part with the index of its material.
    meshes: HashMap<usize, Vec<(Part<'a>, Option<usize>)>>,
    skins: HashMap<usize, Vec<Affine3A>>,
    materials: BTreeMap<usize, Json<'a>>,
    primitives: u64,
    triangles: u64,
    placements: u64,
}

impl<'a> Plan<'a> {
    fn new(accessors: Accessors<'a>, name: Option<String>, notes: BTreeSet<GltfNote>) -> Self {
        Self {
            accessors,
            notes,
            groups: vec![Group { name, shapes: Vec::new(), instances: Vec::new() }],
            instanced: HashMap::new(),
            meshes: HashMap::new(),
            skins: HashMap::new(),
            materials: BTreeMap::new(),
            primitives: 0,
            triangles: 0,
            placements: 0,
        }
    }

    fn add(&mut self, index: usize, node: Json<'a>, nodes: &Nodes) -> Result<(), GltfError> {
        let Some(reference) = node.get("mesh").present() else {
            return Ok(());
        };
        let (mesh, mesh_json) = reference.follow("meshes")?;
        if !self.meshes.contains_key(&mesh) {
            let parts = self.parts(&mesh_json)?;
            self.meshes.insert(mesh, parts);
        }
        let skin = node.get("skin").present().map(|skin| self.skin(&skin, nodes)).transpose()?;
        let own_weights = node.get("weights").present();
        let deforms = skin.is_some() || own_weights.is_some();
        let weights = own_weights.unwrap_or_else(|| mesh_json.get("weights"));
        Limit::MORPH_TARGETS.check(weights.items()?.len() as u64)?;
        let mut shape = Shape { mesh, skin, weights, transform: nodes.world[index] };

        let Some(extension) = node.extension("EXT_mesh_gpu_instancing").present() else {
            return self.add_shape(0, shape);
        };
        let instances = Instances::new(extension.get("attributes"), &mut self.accessors)?;
        Limit::PLACEMENTS.add(&mut self.placements, instances.count as u64)?;
        let custom = instances.custom.iter().map(|&name| GltfNote::InstanceAttribute(name.into()));
        self.notes.extend(custom);
        // Joints already lead to the scene's space.
        let world = if skin.is_some() { Affine3A::IDENTITY } else { shape.transform };
        let key = (mesh, deforms.then_some(index));
        let group = *self.instanced.entry(key).or_insert(self.groups.len());
        if group == self.groups.len() {
            let name = node.name().or_else(|| mesh_json.name());
            self.groups.push(Group { name, shapes: Vec::new(), instances: Vec::new() });
            shape.transform = Affine3A::IDENTITY;
            self.add_shape(group, shape)?;
        }
        self.groups[group].instances.push((instances, world));
        Ok(())
    }

    fn add_shape(&mut self, group: usize, shape: Shape<'a>) -> Result<(), GltfError> {
        for (part, _) in &self.meshes[&shape.mesh] {
            Limit::PRIMITIVES.add(&mut self.primitives, 1)?;
            Limit::TRIANGLES.add(&mut self.triangles, part.triangles as u64)?;
        }
        self.groups[group].shapes.push(shape);
        Ok(())
    }

    fn parts(&mut self, mesh: &Json<'a>) -> Result<Vec<(Part<'a>, Option<usize>)>, GltfError> {
        let mut parts = Vec::new();
        for primitive in mesh.get("primitives").items()? {
            let Some(part) = Part::new(primitive, &mut self.accessors)? else {
                self.notes.insert(GltfNote::NotTriangles);
                continue;
            };
            if part.json.get("targets").items()?.len() > 0 {
                self.notes.insert(GltfNote::MorphTargets);
            }
            let material = part.json.get("material").present();
            let material = material.map(|reference| reference.follow("materials")).transpose()?;
            parts.push((part, material.as_ref().map(|(index, _)| *index)));
            self.materials.extend(material);
        }
        Ok(parts)
    }

    fn skin(&mut self, reference: &Json<'a>, nodes: &Nodes) -> Result<usize, GltfError> {
        let (index, skin) = reference.follow("skins")?;
        if let Entry::Vacant(entry) = self.skins.entry(index) {
            entry.insert(nodes.joints(&skin, &mut self.accessors)?);
            self.notes.insert(GltfNote::Skin);
        }
        Ok(index)
    }

    fn build(mut self, surfaces: &BTreeMap<usize, Surface>) -> Result<GltfScene, GltfError> {
        let plain = Surface::default();
        let mut models = Vec::new();
        for Group { name, shapes, instances } in self.groups {
            let mut primitives = Vec::new();
            for Shape { mesh, skin, weights, transform } in shapes {
                let weights = weights.items()?.map(|weight| weight.number(0.0));
                let weights = &weights.collect::<Result<Vec<_>, _>>()?;
                let pose =
                    Pose { weights, joints: skin.map(|skin| &*self.skins[&skin]), transform };
                for (part, material) in &self.meshes[&mesh] {
                    let surface = material.map_or(&plain, |material| &surfaces[&material]);
                    primitives.push(part.bake(&pose, surface, &mut self.accessors)?);
                }
            }
            let mut placements = Vec::from_iter(instances.is_empty().then_some(Mat4::IDENTITY));
            for (instances, world) in instances {
                instances.place(world, &mut placements)?;
            }
            if let (Ok(model), false) = (Model::new(primitives), placements.is_empty()) {
                models.push(GltfModel { name, model, placements });
            }
        }
        if models.is_empty() {
            return Err(GltfError::Empty);
        }
        Ok(GltfScene { models, notes: self.notes.into_iter().collect() })
    }
}
