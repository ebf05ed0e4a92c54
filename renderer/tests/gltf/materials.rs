use becalm_renderer::{AlphaMode, Filter, GltfNote, Mipmaps, Wrap, load_gltf};
use png::{BitDepth, ColorType};
use serde_json::{Value, json};

use crate::file::*;

const NEAREST: u32 = 9728;
const LINEAR: u32 = 9729;
const NEAREST_MIPMAP_NEAREST: u32 = 9984;
const LINEAR_MIPMAP_LINEAR: u32 = 9987;
const CLAMP_TO_EDGE: u32 = 33071;
const MIRRORED_REPEAT: u32 = 33648;

fn with_material(material: Value) -> File {
    let mut file = File::new(&TRIANGLE);
    file.json["materials"] = json!([material]);
    file.primitive()["material"] = json!(0);
    file
}

#[test]
fn factors_and_modes_are_read() {
    let read = |json| with_material(json).first().material().clone();
    let plain = read(json!({}));
    assert_eq!((plain.base_color, plain.emissive), ([1.0; 4], [0.0; 3]));
    assert_eq!(
        (plain.alpha_mode, plain.double_sided, plain.unlit),
        (AlphaMode::Opaque, false, false)
    );

    let glass = read(json!({
        "pbrMetallicRoughness": {"baseColorFactor": [0.1, 0.2, 0.3, 0.4]},
        "emissiveFactor": [1, 0.5, 0], "alphaMode": "BLEND", "doubleSided": true,
        "extensions": {"KHR_materials_emissive_strength": {"emissiveStrength": 4}},
    }));
    assert_eq!((glass.base_color, glass.emissive), ([0.1, 0.2, 0.3, 0.4], [4.0, 2.0, 0.0]));
    assert_eq!((glass.alpha_mode, glass.double_sided), (AlphaMode::Blend, true));

    assert_eq!(read(json!({"alphaMode": "MASK"})).alpha_mode, AlphaMode::Mask { cutoff: 0.5 });
    let leaf = read(json!({
        "alphaMode": "MASK", "alphaCutoff": 0.25, "emissiveFactor": [1, 1, 1],
        "extensions": {"KHR_materials_unlit": {}},
    }));
    assert_eq!(
        (leaf.alpha_mode, leaf.unlit, leaf.emissive),
        (AlphaMode::Mask { cutoff: 0.25 }, true, [0.0; 3])
    );
}

#[test]
fn an_emissive_texture_does_not_turn_the_surface_white() {
    let file = with_material(json!({"emissiveFactor": [1, 1, 1], "emissiveTexture": {"index": 0}}));
    assert_eq!(file.first().material().emissive, [0.0; 3]);
    assert_eq!(file.load().unwrap().notes, [GltfNote::EmissiveTexture]);
}

#[test]
fn every_image_format_becomes_rgba() {
    let two = |color, depth, data: &[u8]| png([2, 1], color, depth, data);
    for (image, expected) in [
        (two(ColorType::Grayscale, BitDepth::One, &[0x80]), [255, 255, 255, 255, 0, 0, 0, 255]),
        (two(ColorType::GrayscaleAlpha, BitDepth::Eight, &[1, 2, 3, 4]), [1, 1, 1, 2, 3, 3, 3, 4]),
        (two(ColorType::Rgb, BitDepth::Eight, &[1, 2, 3, 4, 5, 6]), [1, 2, 3, 255, 4, 5, 6, 255]),
        (
            two(ColorType::Rgba, BitDepth::Eight, &[1, 2, 3, 4, 5, 6, 7, 8]),
            [1, 2, 3, 4, 5, 6, 7, 8],
        ),
        (
            two(ColorType::GrayscaleAlpha, BitDepth::Sixteen, &[9, 0, 255, 255, 0, 0, 70, 1]),
            [9, 9, 9, 255, 0, 0, 0, 70],
        ),
        // This one is labelled as a PNG too.
        (jpeg(2, 1), [128, 128, 128, 255, 128, 128, 128, 255]),
    ] {
        let texture = File::textured(&image).first().material().texture.clone().unwrap();
        assert_eq!((texture.width(), texture.height(), texture.rgba()), (2, 1, &expected[..]));
    }
}

#[test]
fn only_images_in_use_are_read_and_each_once() {
    for (uri, fetched) in [("red.png".into(), &["red.png"][..]), (data_uri(&red_png()), &[])] {
        let mut file = File::textured(&[0]);
        file.json["images"] = json!([{"uri": uri}, {"uri": "normals.png"}]);
        file.push("materials", file.json["materials"][0].clone());
        file.push(
            "meshes",
            json!({"primitives": [{"attributes": {"POSITION": 0}, "material": 1}]}),
        );
        file.push("nodes", json!({"mesh": 1}));
        let mut asked = Vec::new();
        let scene = load_gltf(&file.glb(), |uri| {
            asked.push(uri.to_owned());
            Ok(red_png())
        });
        let model = &scene.unwrap().models[0].model;
        let [a, b] =
            [0, 1].map(|i| model.primitives()[i].material().texture.as_ref().unwrap().rgba());
        assert_eq!(a, [255, 0, 0, 255]);
        assert_eq!(a.as_ptr(), b.as_ptr(), "the two materials share the texels");
        assert_eq!(asked, fetched);
    }
}

#[test]
fn a_texture_has_its_sampler_and_its_coordinates() {
    let mut file = File::textured(&red_png());
    file.json["samplers"] = json!([{
        "wrapS": CLAMP_TO_EDGE, "wrapT": MIRRORED_REPEAT,
        "magFilter": NEAREST, "minFilter": LINEAR_MIPMAP_LINEAR,
    }]);
    file.json["textures"][0]["sampler"] = json!(0);
    let sampler = file.first().material().sampler;
    assert_eq!((sampler.wrap_u, sampler.wrap_v), (Wrap::Clamp, Wrap::Mirror));
    assert_eq!((sampler.mag_filter, sampler.min_filter), (Filter::Nearest, Filter::Linear));
    for (filter, mipmaps) in [
        (None, Mipmaps::On),
        (Some(NEAREST), Mipmaps::Off),
        (Some(LINEAR), Mipmaps::Off),
        (Some(NEAREST_MIPMAP_NEAREST), Mipmaps::On),
    ] {
        file.json["samplers"][0]["minFilter"] = json!(filter);
        assert_eq!(file.first().material().sampler.mipmaps, mipmaps, "{filter:?}");
    }

    file.primitive()["attributes"]["TEXCOORD_0"] = file.accessor("VEC2", F32, &[[f32::NAN; 2]; 3]);
    file.primitive()["attributes"]["TEXCOORD_1"] =
        file.normalized("VEC2", U16, &[[0_u16, 0], [65535, 0], [0, 65535]]);
    let mut uvs = |info: Value| -> Vec<_> {
        file.json["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"] = info;
        file.first().vertices().iter().map(|vertex| vertex.uv).collect()
    };
    assert_eq!(uvs(json!({"index": 0})), [[0.0; 2]; 3]);
    assert_eq!(uvs(json!({"index": 0, "texCoord": 1})), [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0]]);
    // A quarter turn into the lower left of the image.
    let transform = json!({"texCoord": 1, "offset": [0, 1], "rotation": 90_f32.to_radians(), "scale": [0.5, 0.25]});
    let found = uvs(json!({"index": 0, "extensions": {"KHR_texture_transform": transform}}));
    assert_near(&found, &[[0.0, 1.0], [0.0, 0.5], [0.25, 1.0]]);
}
