//! Damages a file that uses every feature. `BECALM_FUZZ_CASES` sets how often, and
//! `BECALM_SEED` how. Each case seeds its own generator, so that it can be run alone.

use becalm_renderer::glam::{Mat4, Vec3};
use becalm_renderer::{GltfScene, load_gltf};
use fastrand::Rng;
use serde_json::{Value, json};

use crate::file::*;

fn damage(random: &mut Rng, bytes: &mut [u8]) {
    let at = random.usize(..bytes.len());
    let any = random.u8(..);
    bytes[at] = random.choice([0, 1, 0x7F, 0x80, 0xFF, any, any]).unwrap();
}

fn everything() -> File {
    let mut f = File::new(&[Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z].map(Into::into));
    f.json["accessors"][0]["sparse"] = f.sparse(&[1, 3], &TRIANGLE);
    f.json["bufferViews"][0]["byteStride"] = json!(12);
    let attributes = json!({
        "POSITION": 0,
        "NORMAL": f.accessor("VEC3", F32, &[Vec3::Z; 4]),
        "TEXCOORD_0": f.normalized("VEC2", U16, &[[9_u16; 2]; 4]),
        "COLOR_0": f.normalized("VEC4", U8, &[[200_u8; 4]; 4]),
        "JOINTS_0": f.accessor("VEC4", U8, &[[0_u8, 1, 0, 0]; 4]),
        "WEIGHTS_0": f.accessor("VEC4", F32, &[[0.25_f32; 4]; 4]),
    });
    let indices = f.accessor("SCALAR", U16, &[0_u16, 1, 2, 3, 2, 1]);
    let rotation = f.normalized("VEC4", I16, &[[1_i16, 2, 3, 30_000]; 4]);
    let rest = json!({
        "scene": 0,
        "scenes": [{"nodes": [0, 3], "name": "all"}],
        "nodes": [
            {"children": [1, 2], "translation": [1, 2, 3], "rotation": [0, 1, 0, 0], "scale": [-1, 2, 1]},
            {"mesh": 0, "skin": 0, "weights": [1]},
            {"mesh": 1, "matrix": Mat4::IDENTITY.to_cols_array()},
            {"mesh": 0, "extensions": instancing(json!({"TRANSLATION": 0, "ROTATION": rotation, "SCALE": 1, "_ID": 3}))},
        ],
        "meshes": [
            {"weights": [0.5], "primitives": [
                {"attributes": attributes, "indices": indices, "material": 0, "mode": 4, "targets": [{"POSITION": 1, "NORMAL": 0}]},
            ]},
            {"primitives": [
                {"attributes": {"POSITION": 0}, "mode": 5, "material": 1},
                {"attributes": {"POSITION": 0}, "mode": 6, "material": 2, "indices": indices},
            ]},
        ],
        "skins": [{"joints": [0, 2], "inverseBindMatrices": f.accessor("MAT4", F32, &[Mat4::IDENTITY; 2])}],
        "materials": [
            {"alphaMode": "MASK", "alphaCutoff": 0.1, "doubleSided": true, "emissiveFactor": [1, 0, 0],
             "extensions": {"KHR_materials_emissive_strength": {"emissiveStrength": 2}},
             "pbrMetallicRoughness": {"baseColorFactor": [1, 1, 1, 1], "baseColorTexture": {
                "index": 0, "texCoord": 0, "extensions": {"KHR_texture_transform": {"rotation": 1, "scale": [2, 2]}}}}},
            {"pbrMetallicRoughness": {"baseColorTexture": {"index": 1}}, "extensions": {"KHR_materials_unlit": {}}},
            {"pbrMetallicRoughness": {"baseColorTexture": {"index": 2}}},
        ],
        "textures": [{"source": 0, "sampler": 0}, {"source": 1}, {"source": 2}],
        "samplers": [{"wrapS": 33071, "minFilter": 9984}],
        "images": [{"bufferView": f.view(&jpeg(8, 8))}, {"uri": data_uri(&red_png())}, {"uri": "a%20b.png"}],
        "extensionsUsed": ["EXT_mesh_gpu_instancing"],
        "extensionsRequired": ["EXT_mesh_gpu_instancing"],
    });
    f.json.as_object_mut().unwrap().extend(rest.as_object().unwrap().clone());
    f
}

/// The JSON pointer of everything below `value`.
fn pointers(value: &Value, at: &str, all: &mut Vec<String>) {
    let members = value.as_object().into_iter().flatten().map(|(key, v)| (key.clone(), v));
    let items = value.as_array().into_iter().flatten().enumerate().map(|(i, v)| (i.to_string(), v));
    for (key, value) in members.chain(items) {
        all.push(format!("{at}/{key}"));
        pointers(value, &format!("{at}/{key}"), all);
    }
}

fn mutate(seed: &File, places: &[String], random: &mut Rng) -> Vec<u8> {
    let odd = json!([
        null,
        null,
        null,
        true,
        [],
        {},
        [0, 0],
        -1,
        0.5,
        1e-40,
        3e38,
        1e300,
        252,
        65_536,
        i32::MAX,
        u32::MAX,
        u64::MAX,
        I8,
        U8,
        I16,
        U16,
        U32,
        F32,
        "",
        "SCALAR",
        "VEC2",
        "VEC3",
        "VEC4",
        "MAT3",
        "MAT4",
        "%é%ff%",
        "data:",
        "data:;base64,A",
        "data:;base64,AA==;base64,AAAA",
    ]);
    let mut file = seed.clone();
    for _ in 0..1 + random.usize(..3) {
        let place = random.choice(places).unwrap();
        let old = file.json.pointer(place).and_then(Value::as_i64).unwrap_or(0);
        let value = match random.usize(..6) {
            0 => json!(random.usize(..16)),
            1 => json!(old.saturating_add(random.choice([-4, -1, 1, 4]).unwrap())),
            2 => seed.json.pointer(random.choice(places).unwrap().as_str()).unwrap().clone(),
            3 => {
                damage(random, &mut file.binary);
                continue;
            }
            _ => random.choice(odd.as_array().unwrap()).unwrap().clone(),
        };
        if let Some(target) = file.json.pointer_mut(place) {
            *target = value;
        }
    }
    let mut bytes = file.glb();
    match random.usize(..16) {
        0 => damage(random, &mut bytes),
        1 => damage(random, &mut bytes[..20]),
        2 => bytes.truncate(random.usize(..bytes.len())),
        _ => {}
    }
    bytes
}

fn check(scene: &GltfScene) {
    assert!(!scene.models.is_empty());
    for model in &scene.models {
        assert!(!model.placements.is_empty() && model.placements.iter().all(Mat4::is_finite));
        assert!(model.model.bounds().iter().all(|corner| corner.is_finite()));
        assert_eq!(model.node_names.len(), model.model.primitives().len());
        assert_eq!(model.part_names.len(), model.model.primitives().len());
        let mut vertices = model.model.primitives().iter().flat_map(|p| p.vertices());
        assert!(vertices.all(|vertex| Vec3::from(vertex.normal).is_normalized()));
    }
}

#[test]
fn a_damaged_file_gives_a_sound_scene_or_an_error() {
    let cases = std::env::var("BECALM_FUZZ_CASES").map_or(1500, |cases| cases.parse().unwrap());
    let first: u64 = std::env::var("BECALM_SEED").map_or(0, |seed| seed.parse().unwrap());
    let seed = everything();
    let png = red_png();
    let load = |bytes: &[u8]| load_gltf(bytes, |_| Ok(png.clone()));
    assert_eq!(load(&seed.glb()).unwrap().models.len(), 2);
    let mut places = Vec::new();
    pointers(&seed.json, "", &mut places);

    let mut loaded = 0;
    for case in 0..cases {
        let bytes = mutate(&seed, &places, &mut Rng::with_seed(first.wrapping_add(case)));
        let run = || with_peak(|| load(&bytes).inspect(check).is_ok());
        let (ok, peak) = std::panic::catch_unwind(run).unwrap_or_else(|_| panic!("case {case}"));
        assert!(peak < 32 << 20, "case {case} allocated {peak} bytes");
        loaded += u64::from(ok);
    }
    // Otherwise the damage is too heavy or too light to reach much of the loader.
    assert!((cases / 10..cases * 9 / 10).contains(&loaded), "{loaded} of {cases} loaded");
}
