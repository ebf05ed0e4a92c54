use becalm_renderer::{GltfError, GltfNote};
use serde_json::json;

use crate::file::*;

/// The error's message. No large allocation may come before it.
#[track_caller]
fn refusal(file: &File) -> String {
    let bytes = file.glb();
    let (result, peak) = with_peak(|| load(&bytes));
    // Parsed JSON takes many times the bytes of its text.
    assert!(peak < (1 << 20) + 64 * bytes.len() as u64, "{peak} bytes were allocated");
    result.unwrap_err().to_string()
}

#[track_caller]
fn edited(edit: impl FnOnce(&mut File)) -> String {
    let mut file = File::new(&TRIANGLE);
    edit(&mut file);
    refusal(&file)
}

#[test]
fn a_file_cut_anywhere_is_refused() {
    let mut file = File::textured(&red_png());
    let glb = file.glb();
    for len in 4..glb.len() {
        let mut cut = glb[..len].to_vec();
        assert!(matches!(load(&cut), Err(GltfError::Truncated { .. })), "{len}");
        if len >= 12 {
            cut[8..12].copy_from_slice(&(len as u32).to_le_bytes());
            assert!(load(&cut).is_err(), "{len}");
        }
    }
    assert!(matches!(load(b""), Err(GltfError::NotGltf { .. })));
    assert!(matches!(load(b"glTF\x02\0\0\0\0\0\0\0"), Err(GltfError::Truncated { .. })));
    assert!(matches!(load(&[b'['; 100_000]), Err(GltfError::NotGltf { .. })));

    for missing in 1..4 {
        file.json["buffers"][0]["uri"] = json!(data_uri(&file.binary[missing..]));
        assert!(refusal(&file).starts_with("buffers[0] needs"));
    }
}

#[test]
fn a_required_extension_is_named_before_anything_else_fails() {
    let error = edited(|file| {
        file.json["extensionsRequired"] =
            json!(["KHR_materials_unlit", "KHR_draco_mesh_compression"]);
        file.json["buffers"][0]["uri"] = json!("missing.bin");
    });
    assert_eq!(
        error,
        "the file requires the extension KHR_draco_mesh_compression, which is not supported"
    );
}

#[test]
fn a_wrong_value_is_reported_with_its_place() {
    for (pointer, value, expected) in [
        ("/asset/version", json!("1.0"), r#"asset.version: expected 2.x, found "1.0""#),
        ("/nodes/0/mesh", json!(1), "nodes[0].mesh: expected an index into 1 meshes, found 1"),
        ("/nodes/0", json!({"scale": [1, 1e39, 1]}), "nodes[0].scale: expected 3 finite"),
        ("/nodes/0/mesh", json!(null), "the scene has no triangles"),
        (
            "/meshes/0/primitives/0/attributes/POSITION",
            json!(9),
            "meshes[0].primitives[0].attributes.POSITION: expected an index into 1 accessors, found 9",
        ),
        (
            "/accessors/0/type",
            json!("VEC2"),
            "meshes[0].primitives[0].attributes.POSITION: expected VEC3, found VEC2",
        ),
        (
            "/accessors/0/count",
            json!(2),
            "meshes[0].primitives[0]: expected three corners for each triangle, found 2",
        ),
        ("/accessors/0/count", json!(4), "accessors[0] needs 48 bytes, but there are only 36"),
        ("/accessors/0/count", json!(u32::MAX), "accessors[0] needs 51539607540 bytes"),
        ("/accessors/0/count", json!(u64::MAX), "accessors[0].count: expected an integer"),
        ("/accessors/0/count", json!(-1), "accessors[0].count: expected an integer"),
        ("/bufferViews/0/byteOffset", json!(u32::MAX), "bufferViews[0] needs 4294967331 bytes"),
        ("/buffers/0/byteLength", json!(u32::MAX), "buffers[0] needs 4294967295 bytes"),
        ("/buffers/0", json!({"byteLength": 1, "uri": "%FF.bin"}), "cannot read `%FF.bin`"),
        (
            "/buffers/0",
            json!({"byteLength": 1, "uri": "data:;base64,?"}),
            "cannot decode buffers[0].uri",
        ),
    ] {
        let error = edited(|file| *file.json.pointer_mut(pointer).unwrap() = value);
        assert!(error.starts_with(expected), "{error}");
    }
}

#[test]
fn wrong_data_is_reported_with_its_value() {
    assert_eq!(
        edited(|f| f.primitive()["indices"] = f.accessor("SCALAR", U8, &[0_u8, 1, 3])),
        "meshes[0].primitives[0].indices: expected indices below 3, found 3"
    );
    assert_eq!(
        edited(|f| f.primitive()["indices"] = f.accessor("SCALAR", F32, &[0.0_f32; 3])),
        "meshes[0].primitives[0].indices: expected an accessor of unsigned integers, found 1"
    );
    assert_eq!(
        edited(|f| f.primitive()["attributes"]["NORMAL"] = f.accessor("VEC3", F32, &TRIANGLE[..2])),
        "meshes[0].primitives[0].attributes.NORMAL: expected 3 elements, found 2"
    );
    for (indices, found) in [([1, 3], 3), ([1, 1], 1)] {
        assert_eq!(
            edited(|f| f.json["accessors"][0]["sparse"] = f.sparse(&indices, &TRIANGLE)),
            format!(
                "accessors[0].sparse.indices: expected ascending indices below 3, found {found}"
            )
        );
    }
    assert_eq!(
        refusal(&File::new(&[[f32::NAN; 3]; 3])),
        "meshes[0].primitives[0]: vertex 0 holds NaN"
    );

    let error = edited(|f| {
        let scale = f.accessor("VEC3", F32, &TRIANGLE[..1]);
        f.json["nodes"][0]["extensions"] = instancing(json!({"TRANSLATION": 0, "SCALE": scale}));
    });
    assert!(error.ends_with("attributes.SCALE: expected 3 elements, found 1"), "{error}");
    let error = edited(|f| {
        let rotation = f.accessor("VEC4", F32, &[[1.0; 4], [f32::NAN; 4]]);
        f.json["nodes"][0]["extensions"] = instancing(json!({"ROTATION": rotation}));
    });
    assert!(
        error.contains("expected a finite transform") && error.ends_with("instance 1"),
        "{error}"
    );
}

#[test]
fn no_read_goes_past_an_element_or_an_accessor() {
    assert_eq!(
        edited(|f| f.json["bufferViews"][0]["byteStride"] = json!(8)),
        "bufferViews[0].byteStride: expected 12 to 252, found 8"
    );
    let error = edited(|f| {
        let inverses = f.accessor("MAT4", F32, &[[0.0_f32; 16]]);
        f.json["skins"] = json!([{"joints": [0, 0], "inverseBindMatrices": inverses}]);
        f.json["nodes"][0]["skin"] = json!(0);
    });
    assert_eq!(error, "skins[0].inverseBindMatrices: expected 2 elements, found 1");
}

#[test]
fn the_hierarchy_must_be_trees() {
    for (nodes, node) in [
        (json!([{"children": [0]}]), 0),
        (json!([{"mesh": 0}, {"children": [2]}, {"children": [1]}]), 1),
        (json!([{"children": [1]}, {"children": [2]}, {"children": [1]}]), 1),
    ] {
        assert_eq!(edited(|f| f.json["nodes"] = nodes), GltfError::NodeCycle { node }.to_string());
    }
    // Followed naively, these would be 2^64 nodes.
    let error = edited(|file| {
        for child in 0..64 {
            file.push("nodes", json!({"children": [child, child]}));
        }
    });
    assert_eq!(error, "nodes[1].children[1]: expected a node that has no other parent, found 0");
}

#[test]
fn a_small_file_cannot_ask_for_much_memory() {
    let zeros = |count: u32| json!({"type": "VEC3", "componentType": F32, "count": count});
    assert_eq!(
        edited(|file| file.json["accessors"][0] = zeros(3 << 20)),
        "elements of an accessor with no buffer view: 3145728 is above the limit of 1048576"
    );
    let error = edited(|file| {
        file.json["accessors"][0] = zeros(3 << 18);
        file.json["nodes"] = json!(vec![json!({"mesh": 0}); 65]);
    });
    assert_eq!(error, "triangles: 17039360 is above the limit of 16777216");
    let error = edited(|file| {
        let extensions = instancing(json!({"SCALE": file.push("accessors", zeros(1 << 20))}));
        file.json["nodes"] = json!(vec![json!({"mesh": 0, "extensions": extensions}); 9]);
    });
    assert_eq!(error, "placements: 9437184 is above the limit of 8388608");
    let error = edited(|file| {
        file.json["meshes"][0]["primitives"] = json!(vec![file.primitive().clone(); 1025]);
        file.json["nodes"] = json!(vec![json!({"mesh": 0}); 1024]);
    });
    assert_eq!(error, "primitives: 1048577 is above the limit of 1048576");
}

#[test]
fn images_are_measured_before_any_is_decoded() {
    let claiming = |side: u32| {
        let mut bytes = Vec::new();
        let mut writer = png::Encoder::new(&mut bytes, side, side).write_header().unwrap();
        writer.write_chunk(png::chunk::IDAT, &[0; 8]).unwrap();
        drop(writer);
        bytes
    };
    for (image, expected) in [
        (claiming(16_385), "a texture's side: 16385 is above the limit of 16384"),
        (jpeg(8, 65_535), "a texture's side: 65535 is above the limit of 16384"),
        (claiming(10_000), "bytes cannot hold 10000x10000"),
        (jpeg(10_000, 9_000), "bytes cannot hold 10000x9000"),
        (b"GIF89a".into(), "cannot decode images[0]: it has no PNG or JPEG header"),
        (red_png()[..45].into(), "cannot decode images[0]"),
    ] {
        let error = refusal(&File::textured(&image));
        assert!(error.contains(expected), "{error}");
    }

    let mut file = File::textured(&[claiming(16_384), vec![0; 40_000]].concat());
    for i in 1..3 {
        file.push("images", file.json["images"][0].clone());
        file.push("textures", json!({"source": i}));
        file.push("materials", json!({"pbrMetallicRoughness": {"baseColorTexture": {"index": i}}}));
        file.push(
            "meshes",
            json!({"primitives": [{"attributes": {"POSITION": 0}, "material": i}]}),
        );
        file.push("nodes", json!({"mesh": i}));
    }
    assert_eq!(refusal(&file), "texels: 805306368 is above the limit of 536870912");
}

const KTX2: &[u8] = b"\xABKTX 20\xBB\r\n\x1A\n";

#[test]
fn a_refusal_names_its_real_cause() {
    for (mode, kind) in [(0, "only point primitives"), (1, "only line"), (3, "only line")] {
        let error = edited(|file| file.primitive()["mode"] = json!(mode));
        assert!(error.contains(kind), "{error}");
    }
    let basis = edited(|file| file.json["extensionsRequired"] = json!(["KHR_texture_basisu"]));
    assert!(basis.contains("KHR_texture_basisu (KTX2"), "{basis}");
    assert!(refusal(&File::textured(KTX2)).ends_with("the KTX2 format"));
    assert!(refusal(&File::textured(b"RIFF\0\0\0\0WEBP")).ends_with("the WebP format"));

    // This file fails to say that it requires Draco. With a fallback, it would not.
    let mut file = File::new(&TRIANGLE);
    file.primitive()["extensions"] = json!({"KHR_draco_mesh_compression": {"bufferView": 0}});
    assert!(file.load().is_ok());
    file.json["accessors"][0]["bufferView"].take();
    assert!(refusal(&file).contains("requires the extension KHR_draco_mesh_compression"));
}

#[test]
fn only_on_request_are_shapes_loaded_without_the_looks_that_they_require() {
    for name in ["KHR_texture_basisu", "EXT_texture_webp", "KHR_materials_pbrSpecularGlossiness"] {
        let mut file = File::textured(KTX2);
        file.json["textures"][0] = json!({"extensions": {name: {"source": 0}}});
        file.json["extensionsUsed"] = json!([name]);
        file.json["extensionsRequired"] = json!([name]);
        assert!(matches!(file.load(), Err(GltfError::UnsupportedExtension { .. })));
        let scene = lenient(&file).unwrap();
        assert_eq!(corners(&scene.models[0].model.primitives()[0]), TRIANGLE);
        assert!(matches!(&scene.notes[..], [GltfNote::Looks(what)] if what.starts_with(name)));

        for geometry in ["KHR_draco_mesh_compression", "EXT_meshopt_compression"] {
            file.json["extensionsRequired"] = json!([name, geometry]);
            assert!(lenient(&file).unwrap_err().to_string().contains(geometry));
        }
    }
    let scene = lenient(&File::textured(KTX2)).unwrap();
    assert_eq!(scene.notes, [GltfNote::Looks("the KTX2 format".into())]);
    let damaged = lenient(&File::textured(&red_png()[..45]));
    assert!(matches!(damaged, Err(GltfError::Decode { .. })));
}
