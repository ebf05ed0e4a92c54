//! Materials, with their textures and the coordinates that those are read at.

use std::collections::BTreeSet;

use glam::Affine2;

use super::{GltfNote, error::Result, json::Element, json::Json};
use crate::{AlphaMode, Filter, Material, Mipmaps, Sampler, Wrap};

// A sampler's values, by their names in OpenGL.
const NEAREST: u32 = 9728;
const LINEAR: u32 = 9729;
const NEAREST_MIPMAP_NEAREST: u32 = 9984;
const LINEAR_MIPMAP_NEAREST: u32 = 9985;
const NEAREST_MIPMAP_LINEAR: u32 = 9986;
const LINEAR_MIPMAP_LINEAR: u32 = 9987;
const REPEAT: u32 = 10497;
const CLAMP_TO_EDGE: u32 = 33071;
const MIRRORED_REPEAT: u32 = 33648;

/// A material whose image is not decoded yet, and how its primitives get texture coordinates.
#[derive(Default)]
pub(super) struct Look<'a> {
    pub(super) material: Material,
    pub(super) image: Option<Element<'a>>,
    pub(super) uv_set: u32,
    pub(super) uv_transform: Affine2,
}

impl<'a> Look<'a> {
    /// Reads an element of `materials`.
    pub(super) fn new(json: &Json<'a>, notes: &mut BTreeSet<GltfNote>) -> Result<Self> {
        let mut material = untextured(json, notes)?;
        let Some(info) = json.get("pbrMetallicRoughness").get("baseColorTexture").present() else {
            return Ok(Self { material, ..Self::default() });
        };
        let texture = info.get("index").follow("textures")?.json;
        if let Some(Element { json, .. }) = texture.get("sampler").follow_any("samplers")? {
            material.sampler = sampler(&json)?;
        }
        // An extension that we ignore may be its only source.
        let image = texture.get("source").follow_any("images")?;
        let moved = info.extension("KHR_texture_transform");
        let own_set = info.get("texCoord").integer(Some(0))?;
        let uv_set = moved.get("texCoord").integer(Some(own_set))?;
        let uv_transform = Affine2::from_scale_angle_translation(
            moved.get("scale").numbers([1.0; 2])?.into(),
            // Counter-clockwise, where v points down.
            -moved.get("rotation").number(0.0)?,
            moved.get("offset").numbers([0.0; 2])?.into(),
        );
        Ok(Self { material, image, uv_set, uv_transform })
    }
}

fn untextured(json: &Json, notes: &mut BTreeSet<GltfNote>) -> Result<Material> {
    let unlit = json.extension("KHR_materials_unlit").exists();
    let strength = json.extension("KHR_materials_emissive_strength").get("emissiveStrength");
    let strength = strength.number(1.0)?;
    let mut emissive = json.get("emissiveFactor").numbers([0.0; 3])?.map(|x| x * strength);
    if unlit {
        // In an unlit material the emissive colour is only a fallback, for viewers without the extension.
        emissive = [0.0; 3];
    } else if emissive != [0.0; 3] && json.get("emissiveTexture").exists() {
        notes.insert(GltfNote::EmissiveTexture);
        emissive = [0.0; 3];
    }
    Ok(Material {
        base_color: json.get("pbrMetallicRoughness").get("baseColorFactor").numbers([1.0; 4])?,
        emissive,
        alpha_mode: match json.get("alphaMode").text(Some("OPAQUE"))? {
            "OPAQUE" => AlphaMode::Opaque,
            "MASK" => AlphaMode::Mask { cutoff: json.get("alphaCutoff").number(0.5)? },
            "BLEND" => AlphaMode::Blend,
            _ => return Err(json.get("alphaMode").invalid("OPAQUE, MASK or BLEND")),
        },
        double_sided: json.get("doubleSided").flag()?,
        unlit,
        ..Material::default()
    })
}

fn sampler(json: &Json) -> Result<Sampler> {
    let wrap = |json: Json| match json.integer(Some(REPEAT))? {
        REPEAT => Ok(Wrap::Repeat),
        MIRRORED_REPEAT => Ok(Wrap::Mirror),
        CLAMP_TO_EDGE => Ok(Wrap::Clamp),
        _ => Err(json.invalid("a wrapping mode")),
    };
    let filter = |json: Json| match json.integer(Some(LINEAR))? {
        NEAREST | NEAREST_MIPMAP_NEAREST | NEAREST_MIPMAP_LINEAR => Ok(Filter::Nearest),
        LINEAR | LINEAR_MIPMAP_NEAREST | LINEAR_MIPMAP_LINEAR => Ok(Filter::Linear),
        _ => Err(json.invalid("a filter")),
    };
    let mipmapped =
        !matches!(json.get("minFilter").integer(Some(LINEAR_MIPMAP_LINEAR))?, NEAREST | LINEAR);
    Ok(Sampler {
        wrap_u: wrap(json.get("wrapS"))?,
        wrap_v: wrap(json.get("wrapT"))?,
        mag_filter: filter(json.get("magFilter"))?,
        min_filter: filter(json.get("minFilter"))?,
        mipmaps: if mipmapped { Mipmaps::On } else { Mipmaps::Off },
    })
}
