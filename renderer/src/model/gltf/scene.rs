//! The order of loading: check the version, plan and measure the scene, and only then build it.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use glam::{Affine3A, Mat4};

use super::error::{GltfError, GltfNote, Result, explained};
use super::file::{self, Fetch, FileBuffers, Resources};
use super::image::{self, UnsupportedLooks};
use super::mesh::{Pose, Triangles};
use super::nodes::{Nodes, Placements};
use super::{accessor::Accessors, json::Json, limit::Limit, material::Look};
use crate::Model;

const EXTENSIONS: [&str; 5] = [
    "EXT_mesh_gpu_instancing",
    "KHR_materials_emissive_strength",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    "KHR_texture_transform",
];

/// What a glTF file shows.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct GltfScene {
    /// At least one. The first holds all nodes that are not instanced, if there are any, placed
    /// once by the identity. Then comes one for each mesh that `EXT_mesh_gpu_instancing` places.
    pub models: Vec<GltfModel>,
    /// What is not shown as the file intends. Each appears once.
    pub notes: Vec<GltfNote>,
}

/// A model, and where the file puts it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct GltfModel {
    /// The name of its scene or, if it is instanced, of its first node or its mesh.
    pub name: Option<String>,
    /// The geometry.
    pub model: Model,
    /// The scene's space from the model's, for each instance: at least one.
    pub placements: Vec<Mat4>,
    /// The name of the node that each of [`Model::primitives`] comes from. It is `None` if the node
    /// has none, or if nodes of different names place instances of this model.
    pub node_names: Vec<Option<Arc<str>>>,
}

pub(super) fn load(bytes: &[u8], fetch: Fetch, unsupported: UnsupportedLooks) -> Result<GltfScene> {
    let (json, binary) = file::open(bytes)?;
    let root = Json::root(&json);
    let notes = check_support(&root, unsupported)?;
    let nodes = Nodes::new(&root)?;
    let resources = Resources::read(root.get("buffers").items()?, fetch)?;
    let mut plan = ScenePlan { notes, ..ScenePlan::default() };
    plan.accessors.buffers = FileBuffers::new(&root, &resources, binary)?;

    let scene = match root.get("scene").follow_any("scenes")? {
        Some((_, scene)) => Some(scene),
        None => root.get("scenes").items()?.next(),
    };
    plan.models.push(ModelPlan { name: scene.as_ref().and_then(Json::name), ..Default::default() });
    for index in nodes.shown(scene)? {
        plan.add(index, root.get("nodes").at(index), &nodes)?;
    }
    let images = plan.looks.values().filter_map(|look| look.image.clone()).collect();
    let buffers = &plan.accessors.buffers;
    let textures = image::load(&images, buffers, fetch, unsupported, &mut plan.notes)?;
    for Look { material, image, .. } in plan.looks.values_mut() {
        material.texture = image.as_ref().and_then(|(index, _)| textures.get(index)).cloned();
    }
    plan.build()
}

fn check_support(root: &Json, looks: UnsupportedLooks) -> Result<BTreeSet<GltfNote>> {
    let (version, least) = (root.get("asset").get("version"), root.get("asset").get("minVersion"));
    if !version.text(None)?.starts_with("2.") {
        return Err(version.invalid("2.x"));
    }
    if least.text(Some("2.0"))? != "2.0" {
        return Err(least.invalid("2.0"));
    }
    let (mut notes, mut seen) = (BTreeSet::new(), BTreeSet::from(EXTENSIONS));
    for (list, required) in [("extensionsRequired", true), ("extensionsUsed", false)] {
        for name in root.get(list).items()? {
            let name = name.text(None)?;
            // By the registry's convention, the word after the vendor is an extension's scope.
            let only_looks = matches!(name.split('_').nth(1), Some("materials" | "texture"));
            if !seen.insert(name) {
                continue;
            } else if !required {
                notes.insert(GltfNote::Extension(name.into()));
            } else if only_looks && looks == UnsupportedLooks::LeaveOut {
                notes.insert(GltfNote::Looks(explained(name)));
            } else {
                return Err(GltfError::UnsupportedExtension { name: name.into() });
            }
        }
    }
    notes.extend(root.get("animations").items()?.next().map(|_| GltfNote::Animation));
    Ok(notes)
}

/// A mesh as one node shows it.
struct MeshNode<'a> {
    name: Option<&'a str>,
    mesh: usize,
    skin: Option<usize>,
    weights: Json<'a>,
    transform: Affine3A,
}

#[derive(Default)]
struct ModelPlan<'a> {
    name: Option<&'a str>,
    nodes: Vec<MeshNode<'a>>,
    /// Each with its node's transform.
    instances: Vec<(Placements<'a>, Affine3A)>,
}

/// What the scene needs. It takes memory only in proportion to the JSON.
#[derive(Default)]
struct ScenePlan<'a> {
    accessors: Accessors<'a>,
    notes: BTreeSet<GltfNote>,
    /// The first holds all that is not instanced.
    models: Vec<ModelPlan<'a>>,
    /// Indices into `models` by mesh, and by node too if that deforms the mesh.
    instanced: HashMap<(usize, Option<usize>), usize>,
    /// Each primitive with the index of its material.
    meshes: HashMap<usize, Vec<(Triangles<'a>, Option<usize>)>>,
    skins: HashMap<usize, Vec<Affine3A>>,
    looks: BTreeMap<usize, Look<'a>>,
    /// "point" or "line", if such a primitive was left out.
    left_out: Option<&'static str>,
    primitives: u64,
    triangles: u64,
    placements: u64,
}

impl<'a> ScenePlan<'a> {
    fn add(&mut self, index: usize, node: Json<'a>, nodes: &Nodes) -> Result<()> {
        let Some((mesh, mesh_json)) = node.get("mesh").follow_any("meshes")? else {
            return Ok(());
        };
        if !self.meshes.contains_key(&mesh) {
            self.add_mesh(mesh, &mesh_json)?;
        }
        let skin = node.get("skin").follow_any("skins")?;
        if let Some((skin, json)) = skin.as_ref().filter(|s| !self.skins.contains_key(&s.0)) {
            self.skins.insert(*skin, nodes.joints(json, &self.accessors)?);
            self.notes.insert(GltfNote::Skin);
        }
        let (skin, own_weights) = (skin.map(|(skin, _)| skin), node.get("weights").present());
        let deforms = skin.is_some() || own_weights.is_some();
        let weights = own_weights.unwrap_or_else(|| mesh_json.get("weights"));
        Limit::MORPH_TARGETS.check(weights.items()?.len() as u64)?;
        let (name, transform) = (node.name(), nodes.world[index]);
        let shown = MeshNode { name, mesh, skin, weights, transform };

        let Some(extension) = node.extension("EXT_mesh_gpu_instancing").present() else {
            return self.show(0, shown);
        };
        let instances = Placements::new(&extension, &self.accessors)?;
        Limit::PLACEMENTS.add(&mut self.placements, instances.count as u64)?;
        let custom = instances.custom.iter().map(|&name| GltfNote::InstanceAttribute(name.into()));
        self.notes.extend(custom);
        let key = (mesh, deforms.then_some(index));
        let model = *self.instanced.entry(key).or_insert(self.models.len());
        if model == self.models.len() {
            self.models.push(ModelPlan { name: name.or(mesh_json.name()), ..Default::default() });
            self.show(model, MeshNode { transform: Affine3A::IDENTITY, ..shown })?;
        }
        self.models[model].nodes[0].name.take_if(|first| Some(*first) != name);
        // Joints already lead to the scene's space.
        let world = if skin.is_some() { Affine3A::IDENTITY } else { transform };
        self.models[model].instances.push((instances, world));
        Ok(())
    }

    fn show(&mut self, model: usize, node: MeshNode<'a>) -> Result<()> {
        for (triangles, _) in &self.meshes[&node.mesh] {
            Limit::PRIMITIVES.add(&mut self.primitives, 1)?;
            Limit::TRIANGLES.add(&mut self.triangles, triangles.count as u64)?;
        }
        self.models[model].nodes.push(node);
        Ok(())
    }

    fn add_mesh(&mut self, index: usize, mesh: &Json<'a>) -> Result<()> {
        let primitives = self.meshes.entry(index).or_default();
        for json in mesh.get("primitives").items()? {
            let Some(triangles) = Triangles::new(json.clone(), &self.accessors)? else {
                let mode = json.get("mode").integer(Some(4))? as usize;
                self.left_out =
                    self.left_out.or(["point", "line", "line", "line"].get(mode).copied());
                self.notes.insert(GltfNote::NotTriangles);
                continue;
            };
            self.notes.extend(json.get("targets").items()?.next().map(|_| GltfNote::MorphTargets));
            let material = json.get("material").follow_any("materials")?;
            primitives.push((triangles, material.as_ref().map(|(index, _)| *index)));
            if let Some((index, json)) = material.filter(|m| !self.looks.contains_key(&m.0)) {
                self.looks.insert(index, Look::new(&json, &mut self.notes)?);
            }
        }
        Ok(())
    }

    fn build(self) -> Result<GltfScene> {
        let (plain, mut models) = (Look::default(), Vec::new());
        for ModelPlan { name, nodes, instances } in self.models {
            let (mut primitives, mut node_names) = (Vec::new(), Vec::new());
            for MeshNode { name, mesh, skin, weights, transform } in nodes {
                let weights = weights.items()?.map(|weight| weight.number(0.0));
                let weights = &weights.collect::<Result<Vec<_>>>()?;
                let joints = skin.map(|skin| &*self.skins[&skin]);
                for (triangles, material) in &self.meshes[&mesh] {
                    let look = material.map_or(&plain, |material| &self.looks[&material]);
                    let pose = Pose { look, weights, joints, transform };
                    primitives.push(triangles.bake(&pose, &self.accessors)?);
                }
                node_names.resize(primitives.len(), name.map(Arc::from));
            }
            let mut placements = Vec::from_iter(instances.is_empty().then_some(Mat4::IDENTITY));
            for (instances, world) in instances {
                instances.place(world, &mut placements)?;
            }
            if let (Ok(model), false) = (Model::new(primitives), placements.is_empty()) {
                let name = name.map(String::from);
                models.push(GltfModel { name, model, placements, node_names });
            }
        }
        if models.is_empty() {
            let not_triangles = self.left_out.map(|kind| GltfError::NotTriangles { kind });
            return Err(not_triangles.unwrap_or(GltfError::Empty));
        }
        Ok(GltfScene { models, notes: self.notes.into_iter().collect() })
    }
}
