use std::f32::consts::FRAC_1_SQRT_2 as H;

use becalm_renderer::glam::{Mat4, Vec3};
use becalm_renderer::{GltfNote, load_gltf};
use serde_json::json;

use crate::file::*;

#[test]
fn buffers_may_be_embedded_or_external() {
    let mut file = File::new(&TRIANGLE);
    assert_eq!(corners(&file.first()), TRIANGLE);

    file.json["buffers"][0]["uri"] = json!(data_uri(&file.binary));
    let scene = load(format!("\u{FEFF}{}", file.json).as_bytes()).unwrap();
    assert_eq!(corners(&scene.models[0].model.primitives()[0]), TRIANGLE);
    assert_eq!(scene.models[0].placements, [Mat4::IDENTITY]);
    assert_eq!(scene.notes, []);

    file.json["buffers"][0]["uri"] = json!("my%20caf%C3%A9/100%.bin");
    file.push("buffers", file.json["buffers"][0].clone());
    let mut asked = Vec::new();
    let scene = load_gltf(file.json.to_string().as_bytes(), |uri| {
        asked.push(uri.to_owned());
        Ok(file.binary.clone())
    });
    assert_eq!(corners(&scene.unwrap().models[0].model.primitives()[0]), TRIANGLE);
    assert_eq!(asked, ["my café/100%.bin"]);
}

#[test]
fn the_hierarchy_of_the_default_scene_is_baked() {
    let mut file = File::new(&TRIANGLE);
    file.json["nodes"] = json!([
        {"mesh": 0, "translation": [1, 0, 0], "scale": [2, 1, 1], "rotation": [0, 0, H, H]},
        {"children": [0], "matrix": [3, 0, 0, 0, 0, 3, 0, 0, 0, 0, 3, 0, 0, 0, 5, 1]},
        {"mesh": 0},
    ]);
    file.json["scenes"] = json!([{}, {"nodes": [1], "name": "second"}]);
    file.json["scene"] = json!(1.0);
    let scene = file.load().unwrap();
    let [primitive] = scene.models[0].model.primitives() else { panic!("{scene:?}") };
    assert_near(&corners(primitive), &[[3.0, 0.0, 5.0], [3.0, 6.0, 5.0], [0.0, 0.0, 5.0]]);
    assert_eq!(scene.models[0].name.as_deref(), Some("second"));
}

#[test]
fn a_deep_hierarchy_needs_no_deep_stack() {
    let mut file = File::new(&TRIANGLE);
    for child in 0..20_000 {
        file.push("nodes", json!({"children": [child], "translation": [0, 0, 1]}));
    }
    assert_eq!(corners(&file.first())[0], [0.0, 0.0, 20_000.0]);
}

#[test]
fn mirrored_and_stretched_nodes_keep_their_outside() {
    for scale in [
        [-1.0, 1.0, 1.0],
        [2.0, -5.0, 1.0],
        [-1.0, -3.0, 2.0],
        [-1e-15, 2e-15, 1e-15],
        [1e15, 2e15, -1e15],
    ] {
        for given in [true, false] {
            // One face of an octahedron around the origin.
            let mut file = File::new(&Vec3::AXES.map(Into::into));
            if given {
                file.primitive()["attributes"]["NORMAL"] =
                    file.accessor("VEC3", F32, &[Vec3::ONE.normalize(); 3]);
            }
            file.json["nodes"] = json!([{"scale": scale, "children": [1]}, {"mesh": 0}]);
            let primitive = file.first();
            let outward = Vec3::from(scale).recip().normalize();
            let [a, b, c] = [0, 1, 2].map(|i| Vec3::from(corners(&primitive)[i]).normalize());
            assert!((b - a).cross(c - a).dot(outward) > 0.0, "{scale:?}");
            assert_near(&[primitive.vertices()[0].normal], &[outward.into()]);
        }
    }
}

#[test]
fn strips_and_fans_become_triangles_that_face_one_way() {
    let strip =
        [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [1.0, 1.0, 0.0], [0.0, 2.0, 0.0]];
    let mut file = File::new(&strip);
    file.primitive()["mode"] = json!(5);
    assert_eq!(corners(&file.first()), [0, 1, 2, 1, 3, 2, 2, 3, 4].map(|i| strip[i]));
    assert!(file.first().vertices().iter().all(|vertex| vertex.normal == [0.0, 0.0, 1.0]));

    file.primitive()["mode"] = json!(6);
    for indices in [
        file.accessor("SCALAR", U8, &[0_u8, 1, 3, 4]),
        file.accessor("SCALAR", U16, &[0_u16, 1, 3, 4]),
        file.accessor("SCALAR", U32, &[0_u32, 1, 3, 4]),
    ] {
        file.primitive()["indices"] = indices;
        assert_eq!(corners(&file.first()), [1, 3, 0, 3, 4, 0].map(|i| strip[i]));
    }
}

#[test]
fn a_primitive_keeps_only_the_vertices_that_it_uses() {
    let positions: Vec<_> = (0..400).map(|i| [i as f32, 0.0, 0.0]).collect();
    let mut file = File::new(&positions);
    file.primitive()["attributes"]["NORMAL"] = file.accessor("VEC3", F32, &[Vec3::Z; 400]);
    file.primitive()["indices"] = file.accessor("SCALAR", U16, &[399_u16, 7, 300, 300, 7, 0]);
    assert_eq!(file.first().vertices().len(), 4);
    assert_eq!(corners(&file.first()), [399, 7, 300, 300, 7, 0].map(|i| positions[i]));
}

#[test]
fn attributes_may_be_interleaved_and_quantized() {
    let mut file = File::new(&TRIANGLE);
    // Each vertex is a position, two bytes of padding, and four bytes of colour.
    let view = file.view(&[
        [0_i16, 0, -7, 0, 0x00FF, 0x3300],
        [300, 0, -7, 0, 0, 0],
        [0, 300, -7, 0, 0, 0],
    ]);
    file.json["bufferViews"][1]["byteStride"] = json!(12);
    file.json["accessors"] = json!([
        {"bufferView": view, "type": "VEC3", "componentType": I16, "count": 3},
        {"bufferView": view, "byteOffset": 8, "type": "VEC4", "componentType": U8, "normalized": true, "count": 3},
    ]);
    file.primitive()["attributes"]["COLOR_0"] = json!(1);
    file.primitive()["attributes"]["_CUSTOM"] = json!(1);
    assert_eq!(corners(&file.first()), [[0.0, 0.0, -7.0], [300.0, 0.0, -7.0], [0.0, 300.0, -7.0]]);
    assert_eq!(file.first().vertices()[0].color, [1.0, 0.0, 0.0, 0.2]);
    file.json["accessors"][1]["type"] = json!("VEC3");
    assert_eq!(file.first().vertices()[0].color, [1.0, 0.0, 0.0, 1.0]);
}

#[test]
fn sparse_elements_replace_data_or_zeros() {
    let mut file = File::new(&TRIANGLE);
    file.json["accessors"][0]["sparse"] = file.sparse(&[0, 2], &[[5.0; 3], [6.0; 3]]);
    assert_eq!(corners(&file.first()), [[5.0; 3], TRIANGLE[1], [6.0; 3]]);
    file.json["accessors"][0].as_object_mut().unwrap().remove("bufferView");
    assert_eq!(corners(&file.first()), [[5.0; 3], [0.0; 3], [6.0; 3]]);
}

#[test]
fn a_skin_is_posed_by_its_joints_and_not_by_its_node() {
    let mut file = File::new(&TRIANGLE);
    file.primitive()["attributes"]["JOINTS_0"] = file.accessor("VEC4", U8, &[[0_u8, 1, 9, 9]; 3]);
    file.primitive()["attributes"]["WEIGHTS_0"] = file.accessor(
        "VEC4",
        F32,
        &[[1.0_f32, 0.0, 0.0, 0.0], [0.5, 0.5, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0]],
    );
    let inverses = file.accessor("MAT4", F32, &[Mat4::IDENTITY, Mat4::from_translation(-Vec3::Z)]);
    file.json["skins"] = json!([{"joints": [1, 2], "inverseBindMatrices": inverses}]);
    file.json["nodes"] = json!([
        {"mesh": 0, "skin": 0, "translation": [100, 0, 0]},
        {"children": [2], "translation": [0, 0, 2]},
        {"scale": [1, 1, 3], "translation": [0, 0, 7]},
    ]);
    file.json["animations"] = json!([{}]);
    assert_near(&corners(&file.first()), &[[0.0, 0.0, 2.0], [1.0, 0.0, 4.0], [0.0, 1.0, 6.0]]);
    assert_eq!(file.load().unwrap().notes, [GltfNote::Animation, GltfNote::Skin]);

    file.json["skins"][0]["joints"] = json!([1]);
    let error = file.load().unwrap_err().to_string();
    assert_eq!(error, "meshes[0].primitives[0].attributes: expected joints below 1, found 1");
}

#[test]
fn morph_targets_take_the_weights_of_the_node_or_else_the_mesh() {
    let mut file = File::new(&TRIANGLE);
    file.primitive()["targets"] = json!([{"POSITION": file.accessor("VEC3", F32, &[Vec3::Z; 3])}]);
    file.json["meshes"][0]["weights"] = json!([0.5]);
    assert_eq!(corners(&file.first())[1], [1.0, 0.0, 0.5]);
    file.json["nodes"][0]["weights"] = json!([2]);
    assert_eq!(corners(&file.first())[1], [1.0, 0.0, 2.0]);
    assert_eq!(file.load().unwrap().notes, [GltfNote::MorphTargets]);
}

#[test]
fn lines_and_optional_extensions_are_left_out_with_a_note() {
    let mut file = File::new(&TRIANGLE);
    let triangles = file.primitive().clone();
    let lines = json!({"mode": 3, "attributes": {"POSITION": 0}});
    file.json["meshes"][0]["primitives"] = json!([lines, triangles, lines]);
    file.json["extensionsUsed"] = json!(["KHR_materials_unlit", "KHR_lights_punctual"]);
    file.json["extensionsRequired"] = json!(["KHR_materials_unlit"]);
    let scene = file.load().unwrap();
    assert_eq!(scene.models[0].model.primitives().len(), 1);
    assert_eq!(
        scene.notes,
        [GltfNote::NotTriangles, GltfNote::Extension("KHR_lights_punctual".into())]
    );
}
