//! The order of loading: check the version, plan and measure the scene, and only then build it.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use glam::{Affine3A, Mat4};

use super::error::{GltfError, GltfNote, Result, explained};
use super::extension::{self, Loss, loss_without};
use super::file::{Container, Fetch, FileBuffers, Resources};
use super::image::{self, UnsupportedLooks};
use super::mesh::{Pose, Triangles, lesser_kind};
use super::nodes::{Nodes, Placements};
use super::{accessor::Accessors, json::Element, json::Json, limit::Limit, material::Look};
use crate::Model;

/// The model that holds all nodes that are not instanced.
const NOT_INSTANCED: usize = 0;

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
    /// For each instance, the transform from the model's space to the scene's. There is at least one.
    pub placements: Vec<Mat4>,
    /// The name of the node that each of [`Model::primitives`] comes from. It is `None` if the node
    /// has none, or if nodes of different names place instances of this model.
    pub node_names: Vec<Option<Arc<str>>>,
    /// Like `node_names`, but a node with no name, or an empty one, has that of its nearest named
    /// ancestor. Exporters often put a part's mesh in a nameless child, so show this to a user.
    pub part_names: Vec<Option<Arc<str>>>,
}

pub(super) fn load(bytes: &[u8], fetch: Fetch, unsupported: UnsupportedLooks) -> Result<GltfScene> {
    let container = Container::open(bytes)?;
    let json = container.json()?;
    let root = Json::root(&json);
    let notes = check_support(&root, unsupported)?;
    let nodes = Nodes::new(&root)?;
    let resources = Resources::read(root.get("buffers").items()?, fetch)?;
    let mut plan = ScenePlan { notes, ..ScenePlan::default() };
    plan.accessors.buffers = FileBuffers::new(&root, &resources, container.binary)?;

    let scene = match root.get("scene").follow_any("scenes")? {
        Some(scene) => Some(scene.json),
        None => root.get("scenes").items()?.next(),
    };
    plan.models.push(ModelPlan { name: scene.as_ref().and_then(Json::name), ..Default::default() });
    for index in nodes.shown(scene)? {
        plan.add(index, root.get("nodes").at(index), &nodes)?;
    }
    let images = plan.looks.values().filter_map(|look| look.image.clone());
    let images = images.map(|image| (image.index, image.json)).collect();
    let buffers = &plan.accessors.buffers;
    let textures = image::load(&images, buffers, fetch, unsupported, &mut plan.notes)?;
    for Look { material, image, .. } in plan.looks.values_mut() {
        material.texture = image.as_ref().and_then(|image| textures.get(&image.index)).cloned();
    }
    plan.build()
}

fn check_support(root: &Json, looks: UnsupportedLooks) -> Result<BTreeSet<GltfNote>> {
    let version = root.get("asset").get("version");
    let least = root.get("asset").get("minVersion");
    if !version.text(None)?.starts_with("2.") {
        return Err(version.invalid("2.x"));
    }
    if least.text(Some("2.0"))? != "2.0" {
        return Err(least.invalid("2.0"));
    }
    let mut notes = BTreeSet::new();
    let mut seen = BTreeSet::from(extension::READ);
    for (list, required) in [("extensionsRequired", true), ("extensionsUsed", false)] {
        for name in root.get(list).items()? {
            let name = name.text(None)?;
            if !seen.insert(name) {
                continue;
            }
            let loss = if required { loss_without(name) } else { Loss::Nothing };
            let note = match loss {
                Loss::Nothing => GltfNote::Extension(name.into()),
                Loss::Looks if looks == UnsupportedLooks::LeaveOut => {
                    GltfNote::Looks(explained(name))
                }
                _ => return Err(GltfError::UnsupportedExtension { name: name.into() }),
            };
            notes.insert(note);
        }
    }
    if root.get("animations").items()?.len() > 0 {
        notes.insert(GltfNote::Animation);
    }
    Ok(notes)
}

/// A mesh as one node shows it.
struct MeshNode<'a> {
    name: Option<&'a str>,
    part_name: Option<&'a str>,
    mesh: usize,
    skin: Option<usize>,
    weights: Json<'a>,
    transform: Affine3A,
}

#[derive(Default)]
struct ModelPlan<'a> {
    name: Option<&'a str>,
    nodes: Vec<MeshNode<'a>>,
    instances: Vec<InstancedNode<'a>>,
}

/// A node with `EXT_mesh_gpu_instancing`.
struct InstancedNode<'a> {
    placements: Placements<'a>,
    /// The transform from the space of the placements to the scene's.
    world: Affine3A,
}

/// What instanced nodes must have in common to share a model.
#[derive(PartialEq, Eq, Hash)]
struct SharedMesh {
    mesh: usize,
    /// A node that deforms the mesh shares it with no other.
    deforming_node: Option<usize>,
}

struct PrimitivePlan<'a> {
    triangles: Triangles<'a>,
    material: Option<usize>,
}

/// What the scene needs. It takes memory only in proportion to the JSON.
#[derive(Default)]
struct ScenePlan<'a> {
    accessors: Accessors<'a>,
    notes: BTreeSet<GltfNote>,
    /// From [`NOT_INSTANCED`] on.
    models: Vec<ModelPlan<'a>>,
    /// Indices into `models`.
    instanced: HashMap<SharedMesh, usize>,
    /// These three are keyed by the index in the file.
    meshes: HashMap<usize, Vec<PrimitivePlan<'a>>>,
    skins: HashMap<usize, Vec<Affine3A>>,
    looks: BTreeMap<usize, Look<'a>>,
    /// "point" or "line", if such a primitive was left out.
    left_out: Option<&'static str>,
    primitives: u64,
    triangles: u64,
    placements: u64,
}

impl<'a> ScenePlan<'a> {
    fn add(&mut self, index: usize, node: Json<'a>, nodes: &Nodes<'a>) -> Result<()> {
        let Some(mesh) = node.get("mesh").follow_any("meshes")? else {
            return Ok(());
        };
        if !self.meshes.contains_key(&mesh.index) {
            self.add_mesh(&mesh)?;
        }
        let skin = node.get("skin").follow_any("skins")?;
        if let Some(skin) = &skin
            && !self.skins.contains_key(&skin.index)
        {
            self.skins.insert(skin.index, nodes.joints(&skin.json, &self.accessors)?);
            self.notes.insert(GltfNote::Skin);
        }
        let own_weights = node.get("weights").present();
        let deforms = skin.is_some() || own_weights.is_some();
        let weights = own_weights.unwrap_or_else(|| mesh.json.get("weights"));
        Limit::MORPH_TARGETS.check(weights.items()?.len() as u64)?;
        let shown = MeshNode {
            name: node.name(),
            part_name: nodes.part_names[index],
            mesh: mesh.index,
            skin: skin.map(|skin| skin.index),
            weights,
            transform: nodes.world[index],
        };

        let Some(extension) = node.extension("EXT_mesh_gpu_instancing").present() else {
            return self.show(NOT_INSTANCED, shown);
        };
        let placements = Placements::new(&extension, &self.accessors)?;
        Limit::PLACEMENTS.add(&mut self.placements, placements.count as u64)?;
        let custom = placements.custom.iter().map(|&name| GltfNote::InstanceAttribute(name.into()));
        self.notes.extend(custom);
        // Joints already lead to the scene's space.
        let world = if shown.skin.is_some() { Affine3A::IDENTITY } else { shown.transform };
        let shared = SharedMesh { mesh: mesh.index, deforming_node: deforms.then_some(index) };
        let model = *self.instanced.entry(shared).or_insert(self.models.len());
        if model == self.models.len() {
            let name = shown.name.or(mesh.json.name());
            self.models.push(ModelPlan { name, ..Default::default() });
            self.show(model, MeshNode { transform: Affine3A::IDENTITY, ..shown })?;
        } else {
            // A name is kept only if every node that places the model has it.
            let first = &mut self.models[model].nodes[0];
            if first.name != shown.name {
                first.name = None;
            }
            if first.part_name != shown.part_name {
                first.part_name = None;
            }
        }
        self.models[model].instances.push(InstancedNode { placements, world });
        Ok(())
    }

    fn show(&mut self, model: usize, node: MeshNode<'a>) -> Result<()> {
        for PrimitivePlan { triangles, .. } in &self.meshes[&node.mesh] {
            Limit::PRIMITIVES.add(&mut self.primitives, 1)?;
            Limit::TRIANGLES.add(&mut self.triangles, triangles.count as u64)?;
        }
        self.models[model].nodes.push(node);
        Ok(())
    }

    fn add_mesh(&mut self, mesh: &Element<'a>) -> Result<()> {
        let primitives = self.meshes.entry(mesh.index).or_default();
        for json in mesh.json.get("primitives").items()? {
            let Some(triangles) = Triangles::new(json.clone(), &self.accessors)? else {
                self.left_out = self.left_out.or(lesser_kind(&json)?);
                self.notes.insert(GltfNote::NotTriangles);
                continue;
            };
            if json.get("targets").items()?.len() > 0 {
                self.notes.insert(GltfNote::MorphTargets);
            }
            let material = json.get("material").follow_any("materials")?;
            if let Some(material) = &material
                && !self.looks.contains_key(&material.index)
            {
                self.looks.insert(material.index, Look::new(&material.json, &mut self.notes)?);
            }
            let material = material.map(|material| material.index);
            primitives.push(PrimitivePlan { triangles, material });
        }
        Ok(())
    }

    fn build(self) -> Result<GltfScene> {
        let mut models = Vec::new();
        for plan in &self.models {
            models.extend(self.build_model(plan)?);
        }
        if models.is_empty() {
            return Err(match self.left_out {
                Some(kind) => GltfError::NotTriangles { kind },
                None => GltfError::Empty,
            });
        }
        Ok(GltfScene { models, notes: self.notes.into_iter().collect() })
    }

    /// `None` if it has no triangle, or no placement.
    fn build_model(&self, plan: &ModelPlan<'a>) -> Result<Option<GltfModel>> {
        let plain = Look::default();
        let mut primitives = Vec::new();
        let mut node_names = Vec::new();
        let mut part_names = Vec::new();
        // Any number of nodes may inherit one name, so they share its text. It is known by its
        // address, since comparing a long name for each of them would be slow.
        let mut shared_names = HashMap::new();
        let mut share = |name: &str| {
            Arc::clone(shared_names.entry(name.as_ptr()).or_insert_with(|| Arc::from(name)))
        };
        for node in &plan.nodes {
            let weights = node.weights.items()?.map(|weight| weight.number(0.0));
            let weights = &weights.collect::<Result<Vec<_>>>()?;
            let joints = node.skin.map(|skin| &*self.skins[&skin]);
            for PrimitivePlan { triangles, material } in &self.meshes[&node.mesh] {
                let look = material.map_or(&plain, |material| &self.looks[&material]);
                let pose = Pose { look, weights, joints, transform: node.transform };
                primitives.push(triangles.bake(&pose, &self.accessors)?);
            }
            node_names.resize(primitives.len(), node.name.map(&mut share));
            part_names.resize(primitives.len(), node.part_name.map(&mut share));
        }
        let mut placements =
            if plan.instances.is_empty() { vec![Mat4::IDENTITY] } else { Vec::new() };
        for node in &plan.instances {
            node.placements.place(node.world, &mut placements)?;
        }
        let Ok(model) = Model::new(primitives) else { return Ok(None) };
        let name = plan.name.map(String::from);
        Ok((!placements.is_empty()).then_some(GltfModel {
            name,
            model,
            placements,
            node_names,
            part_names,
        }))
    }
}
