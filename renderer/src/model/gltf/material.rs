//! Materials, with their textures and the coordinates that those are read at.

use std::collections::{BTreeMap, BTreeSet};

use glam::{Affine2, Vec2};

use super::{Fetch, GltfError, GltfNote, file::Buffers, image, json::Json};
use crate::{AlphaMode, Filter, Material, Mipmaps, Sampler, Wrap};

/// A material, and how its primitives get their texture coordinates.
#[derive(Default)]
pub(super) struct Surface {
    pub(super) material: Material,
    pub(super) uv_set: u32,
    pub(super) uv_transform: Affine2,
}

/// Reads these elements of `materials`, keeping their keys.
pub(super) fn load(
    materials: &BTreeMap<usize, Json>,
    buffers: &Buffers,
    fetch: Fetch,
    notes: &mut BTreeSet<GltfNote>,
) -> Result<BTreeMap<usize, Surface>, GltfError> {
    let mut images = BTreeMap::new();
    let mut surfaces = Vec::new();
    for (&index, json) in materials {
        let mut surface = Surface { material: untextured(json, notes)?, ..Surface::default() };
        let mut source = None;
        if let Some(info) = json.get("pbrMetallicRoughness").get("baseColorTexture").present() {
            let (_, texture) = info.get("index").follow("textures")?;
            if let Some(reference) = texture.get("sampler").present() {
                surface.material.sampler = sampler(&reference.follow("samplers")?.1)?;
            }
            // An extension that we ignore may be its only source.
            if let Some(reference) = texture.get("source").present() {
                let (index, image) = reference.follow("images")?;
                images.insert(index, image);
                source = Some(index);
            }
            (surface.uv_set, surface.uv_transform) = coordinates(&info)?;
        }
        surfaces.push((index, surface, source));
    }
    let textures = image::load(&images, buffers, fetch)?;
    let textured = surfaces.into_iter().map(|(index, mut surface, source)| {
        surface.material.texture = source.map(|source| textures[&source].clone());
        (index, surface)
    });
    Ok(textured.collect())
}

fn untextured(json: &Json, notes: &mut BTreeSet<GltfNote>) -> Result<Material, GltfError> {
    let unlit = json.extension("KHR_materials_unlit").exists();
    let strength = json.extension("KHR_materials_emissive_strength").get("emissiveStrength");
    let strength = strength.number(1.0)?;
    let mut emissive = json.get("emissiveFactor").numbers([0.0; 3])?.map(|x| x * strength);
    if unlit {
        // There it is only a fallback, for viewers without the extension.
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

fn sampler(json: &Json) -> Result<Sampler, GltfError> {
    let wrap = |json: Json| match json.integer(Some(10497))? {
        10497 => Ok(Wrap::Repeat),
        33648 => Ok(Wrap::Mirror),
        33071 => Ok(Wrap::Clamp),
        _ => Err(json.invalid("a wrapping mode")),
    };
    let filter = |json: Json| match json.integer(Some(9729))? {
        9728 | 9984 | 9986 => Ok(Filter::Nearest),
        9729 | 9985 | 9987 => Ok(Filter::Linear),
        _ => Err(json.invalid("a filter")),
    };
    Ok(Sampler {
        wrap_u: wrap(json.get("wrapS"))?,
        wrap_v: wrap(json.get("wrapT"))?,
        mag_filter: filter(json.get("magFilter"))?,
        min_filter: filter(json.get("minFilter"))?,
        mipmaps: match json.get("minFilter").integer(Some(9987))? {
            9728 | 9729 => Mipmaps::Off,
            _ => Mipmaps::On,
        },
    })
}

fn coordinates(info: &Json) -> Result<(u32, Affine2), GltfError> {
    let json = info.extension("KHR_texture_transform");
    let set = json.get("texCoord").integer(Some(info.get("texCoord").integer(Some(0))?))?;
    let transform = Affine2::from_scale_angle_translation(
        Vec2::from(json.get("scale").numbers([1.0; 2])?),
        // Counter-clockwise, where v points down.
        -json.get("rotation").number(0.0)?,
        Vec2::from(json.get("offset").numbers([0.0; 2])?),
    );
    Ok((set, transform))
}
