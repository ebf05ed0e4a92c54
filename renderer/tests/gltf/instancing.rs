use std::f32::consts::FRAC_1_SQRT_2 as H;

use becalm_renderer::GltfNote;
use becalm_renderer::glam::{Mat4, Vec3};
use serde_json::json;

use crate::file::*;

/// Where each placement of the first model takes the point (1, 0, 0).
fn placed(file: &File) -> Vec<[f32; 3]> {
    let placements = &file.load().unwrap().models[0].placements;
    placements.iter().map(|placement| placement.transform_point3(Vec3::X).into()).collect()
}

#[test]
fn an_instance_is_scaled_rotated_moved_and_then_placed_by_its_node() {
    let mut file = File::new(&TRIANGLE);
    let translation = file.accessor("VEC3", F32, &[Vec3::X, Vec3::Z]);
    let scale = file.accessor("VEC3", F32, &[[2.0_f32, 1.0, 1.0], [-3.0, 1.0, 1.0]]);
    for rotation in [
        file.accessor("VEC4", F32, &[[0.0, 0.0, H, H], [0.0, 0.0, -H, H]]),
        file.normalized("VEC4", I16, &[[0_i16, 0, 23170, 23170], [0, 0, -23170, 23170]]),
        file.normalized("VEC4", I8, &[[0_i8, 0, 90, 90], [0, 0, -128, 127]]),
    ] {
        let extensions =
            instancing(json!({"TRANSLATION": translation, "ROTATION": rotation, "SCALE": scale}));
        file.json["nodes"] = json!([
            {"mesh": 0, "scale": [1, 10, 1], "extensions": extensions},
            {"children": [0], "translation": [0, 0, 100]},
        ]);
        assert_near(&placed(&file), &[[1.0, 20.0, 100.0], [0.0, 30.0, 101.0]]);
        assert_eq!(corners(&file.first()), TRIANGLE);
        assert_eq!(file.load().unwrap().models.len(), 1);
    }
}

#[test]
fn every_attribute_is_optional_and_may_be_sparse() {
    let mut file = File::new(&TRIANGLE);
    let sparse = file.sparse(&[1], &[[0.0, 4.0, 0.0]]);
    let translation = file.push(
        "accessors",
        json!({"type": "VEC3", "componentType": F32, "count": 2, "sparse": sparse}),
    );
    file.json["nodes"][0]["extensions"] = instancing(json!({"TRANSLATION": translation}));
    assert_eq!(placed(&file), [[1.0, 0.0, 0.0], [1.0, 4.0, 0.0]]);

    file.json["nodes"][0]["extensions"] =
        instancing(json!({"_ID": file.accessor("SCALAR", U8, &[0_u8; 4])}));
    assert_eq!(placed(&file), [[1.0, 0.0, 0.0]; 4]);
    assert_eq!(file.load().unwrap().notes, [GltfNote::InstanceAttribute("_ID".into())]);
}

#[test]
fn children_are_not_instanced_and_nodes_share_their_mesh() {
    let mut file = File::new(&TRIANGLE);
    let extensions =
        instancing(json!({"TRANSLATION": file.accessor("VEC3", F32, &[Vec3::X, Vec3::Y])}));
    file.json["nodes"] = json!([
        {"mesh": 0, "name": "cell", "extensions": extensions, "children": [1], "translation": [0, 0, 1]},
        {"mesh": 0},
        {"mesh": 0, "extensions": extensions},
        {"extensions": extensions},
    ]);
    let scene = file.load().unwrap();
    let [plain, instanced] = &*scene.models else { panic!("{scene:?}") };
    assert_eq!(plain.placements, [Mat4::IDENTITY]);
    assert_eq!(plain.model.bounds(), [Vec3::Z, Vec3::ONE]);
    let moves = [Vec3::X + Vec3::Z, Vec3::Y + Vec3::Z, Vec3::X, Vec3::Y];
    assert_eq!(instanced.placements, moves.map(Mat4::from_translation));
    assert_eq!(instanced.model.primitives().len(), 1);
    assert_eq!(instanced.name.as_deref(), Some("cell"));
}

#[test]
fn nodes_that_deform_a_mesh_do_not_share_it() {
    let mut file = File::new(&TRIANGLE);
    file.primitive()["targets"] = json!([{"POSITION": 0}]);
    let node = |weight| json!({"mesh": 0, "weights": [weight], "extensions": instancing(json!({"SCALE": 0}))});
    file.json["nodes"] = json!([node(1), node(2)]);
    let models = file.load().unwrap().models;
    let widths: Vec<f32> = models.iter().map(|placed| placed.model.bounds()[1].x).collect();
    assert_eq!(widths, [2.0, 3.0]);
}

#[test]
fn each_primitive_has_the_name_of_its_node_unless_several_nodes_place_it() {
    let mut file = File::new(&TRIANGLE);
    let primitive = file.primitive().clone();
    file.push("meshes", json!({"primitives": [primitive, {"mode": 0}, primitive]}));
    let placed = instancing(json!({"TRANSLATION": 0}));
    file.json["nodes"] = json!([
        {"name": "door", "mesh": 1, "children": [1]},
        {"mesh": 0},
        {"name": "window", "mesh": 0},
        {"name": "trees", "mesh": 0, "extensions": placed},
        {"name": "oaks", "mesh": 1, "extensions": placed},
        {"name": "elms", "mesh": 1, "extensions": placed},
    ]);
    let scene = file.load().unwrap();
    let names = |model: usize| -> Vec<_> {
        scene.models[model].node_names.iter().map(Option::as_deref).collect()
    };
    assert_eq!(names(0), [Some("door"), Some("door"), None, Some("window")]);
    assert_eq!(names(1), [Some("trees")]);
    assert_eq!(names(2), [None, None]);
}

#[test]
fn a_part_has_the_name_of_its_nearest_named_node() {
    let mut file = File::new(&TRIANGLE);
    let primitive = file.primitive().clone();
    file.push("meshes", json!({"primitives": [primitive]}));
    let placed = instancing(json!({"TRANSLATION": 0}));
    file.json["nodes"] = json!([
        {"mesh": 0},
        {"name": "", "mesh": 0, "children": [0]},
        {"name": "resistor", "children": [1, 3, 5, 6, 7]},
        {"name": "leg", "mesh": 0},
        {"name": "board", "children": [2, 8]},
        {"mesh": 0, "extensions": placed},
        {"mesh": 0, "extensions": placed},
        {"mesh": 1, "extensions": placed},
        {"mesh": 1, "extensions": placed},
        {"mesh": 0},
    ]);
    let scene = file.load().unwrap();
    let parts =
        |model: usize| Vec::from_iter(scene.models[model].part_names.iter().map(Option::as_deref));
    assert_eq!(parts(0), [Some("resistor"), Some("resistor"), Some("leg"), None]);
    assert_eq!(parts(1), [Some("resistor")]);
    assert_eq!(parts(2), [None], "two parts place it");
    let nodes = Vec::from_iter(scene.models[0].node_names.iter().map(Option::as_deref));
    assert_eq!(nodes, [Some(""), None, Some("leg"), None]);
}

#[test]
fn a_long_name_is_not_copied_for_each_node_below_it() {
    let mut file = File::new(&TRIANGLE);
    file.json["nodes"] = json!(vec![json!({"mesh": 0}); 200]);
    file.push("nodes", json!({"name": "n".repeat(100_000), "children": Vec::from_iter(0..200)}));
    let bytes = file.glb();
    let (scene, peak) = with_peak(|| load(&bytes).unwrap());
    assert_eq!(scene.models[0].part_names[199].as_ref().unwrap().len(), 100_000);
    assert!(peak < 2 << 20, "{peak} bytes were allocated");
}
