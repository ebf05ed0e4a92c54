use becalm_renderer::{GltfError, GltfNote, GltfScene};
use serde_json::json;

use crate::file::*;

fn requiring(names: &[&str]) -> File {
    let mut file = File::new(&TRIANGLE);
    file.json["extensionsUsed"] = json!(names);
    file.json["extensionsRequired"] = json!(names);
    file
}

#[track_caller]
fn refused_extension(result: Result<GltfScene, GltfError>) -> String {
    match result {
        Err(GltfError::UnsupportedExtension { name }) => name,
        other => panic!("{other:?}"),
    }
}

#[test]
fn a_file_that_requires_its_lights_loads_with_a_note() {
    let name = "KHR_lights_punctual";
    let mut file = requiring(&[name]);
    file.json["extensions"] = json!({name: {"lights": [{"type": "point", "intensity": 50}]}});
    file.json["nodes"][0]["children"] = json!([1]);
    file.push("nodes", json!({"name": "Lamp", "extensions": {name: {"light": 0}}}));
    for scene in [file.load().unwrap(), lenient(&file).unwrap()] {
        assert_eq!(corners(&scene.models[0].model.primitives()[0]), TRIANGLE);
        assert_eq!(scene.notes, [GltfNote::Extension(name.into())]);
    }
}

#[test]
fn a_required_extension_that_changes_neither_shapes_nor_colours_gives_a_note() {
    for name in [
        "EXT_lights_image_based",
        "EXT_structural_metadata",
        "KHR_animation_pointer",
        "KHR_interactivity",
        "KHR_materials_clearcoat",
        "KHR_materials_variants",
        "KHR_physics_rigid_bodies",
        "KHR_xmp_json_ld",
        "MSFT_audio_emitter",
    ] {
        let file = requiring(&[name]);
        for scene in [file.load().unwrap(), lenient(&file).unwrap()] {
            assert_eq!(scene.notes, [GltfNote::Extension(name.into())]);
        }
    }
}

#[test]
fn a_required_extension_that_changes_colours_is_ignored_only_on_request() {
    for name in ["KHR_materials_transmission", "KHR_techniques_webgl", "MSFT_texture_dds"] {
        let file = requiring(&[name]);
        assert_eq!(refused_extension(file.load()), name);
        assert_eq!(lenient(&file).unwrap().notes, [GltfNote::Looks(name.into())]);
    }
}

#[test]
fn a_required_extension_that_may_change_what_is_drawn_is_always_refused() {
    for name in [
        "KHR_draco_mesh_compression",
        "KHR_gaussian_splatting",
        "KHR_meshopt_compression",
        "KHR_node_visibility",
        "VENDOR_unheard_of",
        "lights",
    ] {
        let file = requiring(&["KHR_lights_punctual", name]);
        assert_eq!(refused_extension(file.load()), name);
        assert_eq!(refused_extension(lenient(&file)), name);
    }
}
