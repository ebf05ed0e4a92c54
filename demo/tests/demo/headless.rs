use std::process::Command;

use serde_json::{Value, json};

use crate::Folder;

/// One world unit at z = 0 is 10 physical pixels, and the origin is at 100,50.
const CAMERA: &str = "--eye 0,0,5 --target 0,0,0 --fov 90 --size 200x100";

struct Outcome {
    status: i32,
    out: String,
    err: String,
}

struct Picture {
    width: usize,
    pixels: Vec<[u8; 4]>,
}

fn run(mut command: Command) -> Outcome {
    let output = command.output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Outcome {
        status: output.status.code().unwrap(),
        out: text(output.stdout),
        err: text(output.stderr),
    }
}

#[track_caller]
fn report(folder: &Folder, arguments: &str) -> Value {
    let Outcome { status, out, err } = run(folder.demo(&format!("{arguments} --headless --json")));
    assert_eq!(status, 0, "{err}");
    serde_json::from_str(&out).unwrap()
}

fn picture(folder: &Folder, name: &str) -> Picture {
    let file = std::io::Cursor::new(std::fs::read(folder.0.join(name)).unwrap());
    let mut reader = png::Decoder::new(file).read_info().unwrap();
    let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
    let width = reader.next_frame(&mut bytes).unwrap().width;
    Picture { width: width as usize, pixels: bytes.as_chunks().0.to_vec() }
}

#[test]
fn the_report_names_what_each_pick_hit_and_picks_draw_no_frame() {
    let folder = Folder::new("report");
    folder.write("a.csv", "name,x,y,z\nskipped,,,\nleft,-4,0,0\nup,0.1,3,0\n");
    folder.write("b.csv", "x,y,z\n4,-2,0\n");
    let picks =
        "--pick 60,50 --pick 101,20 --pick 100,90 --pick 140,70 --pick 140,70 --pick -1,70.5";
    let mut report = report(&folder, &format!("a.csv b.csv {CAMERA} --frames 3 {picks}"));
    assert!(report["adapter"].take().is_string());
    let point = |index, name, position: Value| json!({"kind": "point", "index": index, "name": name, "position": position});
    let unnamed = point(0, "b.csv #0", json!([4, -2, 0]));
    let expected = json!({
        "adapter": null, "points": 3, "instances": 0, "scene_frames": 3,
        "picks": [
            {"x": 60, "y": 50, "hit": point(0, "left", json!([-4, 0, 0]))},
            {"x": 101, "y": 20, "hit": point(1, "up", json!([0.1, 3, 0]))},
            {"x": 100, "y": 90, "hit": null},
            {"x": 140, "y": 70, "hit": unnamed},
            {"x": 140, "y": 70, "hit": unnamed},
            {"x": -1, "y": 70.5, "hit": null},
        ],
        "last_frame": {"bytes_uploaded": 0, "upload_calls": 0, "attribute_uploads_skipped": 7},
    });
    assert_eq!(report, expected);
}

#[test]
fn picks_are_logical_and_the_screenshot_is_physical() {
    let folder = Folder::new("scale");
    folder.write("a.csv", "x,y,z,colour\n-4,2,0,red\n");
    let report = report(
        &folder,
        &format!("a.csv {CAMERA} --scale 2.5 --pick 24,12 --pick 60,30 --screenshot a.png"),
    );
    assert_eq!(report["picks"][0]["hit"]["index"], 0);
    assert_eq!(report["picks"][1]["hit"], Value::Null);
    let Picture { width, pixels } = picture(&folder, "a.png");
    assert_eq!((width, pixels.len()), (200, 200 * 100));
    assert!(matches!(pixels[30 * 200 + 60], [200..=255, 0..20, 0..20, 255]));
    assert!(matches!(pixels[70 * 200 + 60], [0..20, 0..20, 0..20, 255]));
}

#[test]
fn meshes_hide_points_and_count_within_their_file() {
    let folder = Folder::new("meshes");
    folder.write("a.csv", "name,x,y,z\nbehind,0,0,-1\nbefore,-3.2,0,1\n");
    folder.write_squares("first.gltf", &[[-4.0, 0.0, 0.0]]);
    folder.write_squares("second.GLTF", &[[4.0, 0.0, 0.0], [0.0; 3]]);
    let report = report(
        &folder,
        &format!("first.gltf second.GLTF a.csv {CAMERA} --pick 102,48 --pick 60,50"),
    );
    assert_eq!(report["instances"], 3);
    let hit = &report["picks"][0]["hit"];
    assert_eq!(
        [&hit["kind"], &hit["index"], &hit["name"]],
        [&json!("mesh"), &json!(1), &json!("second.GLTF #1")]
    );
    for (axis, expected) in [0.25, 0.15, 0.0].into_iter().enumerate() {
        assert!((hit["position"][axis].as_f64().unwrap() - expected).abs() < 0.01, "{hit}");
    }
    assert_eq!(report["picks"][1]["hit"]["name"], "before");
}

#[test]
fn only_what_moved_is_uploaded() {
    let folder = Folder::new("moving");
    folder.write_squares("a.gltf", &[[0.0; 3]]);
    let moving = report(&folder, "a.gltf --instances 200 --moving 10 --frames 3 --size 64x64");
    assert_eq!(moving["instances"], 200);
    assert_eq!(
        moving["last_frame"],
        json!({"bytes_uploaded": 640, "upload_calls": 1, "attribute_uploads_skipped": 6})
    );
    let still = report(&folder, "a.gltf --instances 200 --frames 2 --size 64x64");
    assert_eq!(
        still["last_frame"],
        json!({"bytes_uploaded": 0, "upload_calls": 0, "attribute_uploads_skipped": 7})
    );
}

#[test]
fn the_default_camera_frames_a_scene_in_any_unit() {
    let folder = Folder::new("framing");
    for unit in [1e-6, 1.0, 1e15] {
        let row = |[x, y, z]: [f64; 3], color| {
            format!("{:e},{:e},{:e},{color}\n", x * unit, y * unit, z * unit)
        };
        let rows = [
            row([20.0, 5.0, 0.0], "red"),
            row([30.0, 5.0, 0.0], "blue"),
            row([24.0, 6.0, 1.0], "#0f0"),
        ];
        folder.write("a.csv", format!("x,y,z,colour\n{}", rows.concat()));
        report(&folder, "a.csv --size 100x100 --screenshot a.png");
        let pixels = picture(&folder, "a.png").pixels;
        let column =
            |channel: usize| pixels.iter().position(|pixel| pixel[channel] > 150).unwrap() % 100;
        assert!(column(0) < column(1) && column(0) + 60 < column(2), "at a unit of {unit}");
    }
}

#[test]
fn a_crowd_is_centred_and_fills_the_view_without_leaving_it() {
    let folder = Folder::new("crowd");
    for size in ["240x100", "600x100", "200x200"] {
        report(&folder, &format!("--points 0 --instances 50 --size {size} --screenshot a.png"));
        let Picture { width, pixels } = picture(&folder, "a.png");
        let lit = (0..pixels.len()).filter(|&at| pixels[at] != pixels[0]);
        let (xs, ys): (Vec<_>, Vec<_>) = lit.map(|at| (at % width, at / width)).unzip();
        let margins = [(xs, width), (ys, pixels.len() / width)].map(|(lit, side)| {
            let first = *lit.iter().min().unwrap();
            let last = side - 1 - lit.iter().max().unwrap();
            assert!(first.abs_diff(last) <= 3, "{size}: {first}, {last}");
            first * 100 / side
        });
        assert!((3..8).contains(&margins[0].min(margins[1])), "{size}: {margins:?} %");
    }
}

#[test]
fn scattered_copies_count_within_their_file() {
    let folder = Folder::new("copies");
    folder.write_squares("a.gltf", &[[0.0; 3]]);
    folder.write_squares("b.gltf", &[[0.0; 3]]);
    let picks: String =
        (0..400).map(|i| format!(" --pick {},{}", i % 20 * 5, i / 20 * 5)).collect();
    let report = report(&folder, &format!("a.gltf b.gltf --instances 3 --size 100x100{picks}"));
    let names = report["picks"].as_array().unwrap().iter().map(|pick| &pick["hit"]["name"]);
    let names: std::collections::BTreeSet<_> = names.filter_map(Value::as_str).collect();
    assert_eq!(names, ["a.gltf #0", "a.gltf #1", "b.gltf #0"].into());
}

#[test]
fn a_far_stray_does_not_shrink_a_large_catalogue_to_a_dot() {
    let folder = Folder::new("stray");
    let grid: String = (0..1600).map(|i| format!("{},{},0\n", i % 40, i / 40)).collect();
    folder.write("a.csv", format!("x,y,z\n1e6,0,0\n{grid}"));
    let err = run(folder.demo("a.csv --size 100x100 --screenshot a.png")).err;
    assert!(err.contains("a.csv: The first view leaves out 1 of 1601 points"), "{err}");
    let pixels = picture(&folder, "a.png").pixels;
    assert!(pixels.iter().filter(|pixel| pixel[2] > 100).count() > 2_000);
}

#[test]
fn the_first_view_shows_a_small_cluster_far_from_a_large_one() {
    let folder = Folder::new("clusters");
    let row = |i| format!("{},{}\n", i % 40 + if i < 100 { 900 } else { 0 }, i / 40);
    folder.write("a.csv", format!("x,y\n{}", (0..1600).map(row).collect::<String>()));
    let arguments = "a.csv --size 200x100 --lasso 0,0,200,0,200,100,0,100 --through";
    assert_eq!(report(&folder, arguments)["selection"].as_array().unwrap().len(), 1600);
    assert!(!run(folder.demo(arguments)).err.contains("leaves out"));
}

#[test]
fn the_first_view_shows_both_ends_of_a_line_that_points_at_the_eye() {
    let folder = Folder::new("line");
    folder.write("a.csv", "x,y,z\n0,0,0\n0,0,5\n");
    let report = report(&folder, "a.csv --size 99x99 --lasso 0,0,99,0,99,99,0,99 --through");
    assert_eq!(report["selection"].as_array().unwrap().len(), 2);
}

#[test]
fn a_ply_file_shows_its_colours_and_reports_its_own_digits() {
    let folder = Folder::new("ply");
    let properties = ["float x", "float y", "float z", "uchar blue", "uchar green", "uchar red"];
    let properties = properties.map(|property| format!("property {property}\n")).concat();
    let header =
        format!("ply\nformat binary_big_endian 1.0\nelement vertex 2\n{properties}end_header\n");
    let mut bytes = header.into_bytes();
    for (position, color) in [([0.1, 0.0, 0.0], [0, 0, 255]), ([-4.0, 2.0, 0.0], [255, 0, 0])] {
        bytes.extend(position.into_iter().flat_map(f32::to_be_bytes).chain(color));
    }
    folder.write("a.ply", bytes);
    let report = report(&folder, &format!("a.ply {CAMERA} --pick 101,50 --screenshot a.png"));
    assert_eq!(report["picks"][0]["hit"]["position"], json!([0.1, 0, 0]));
    assert!(matches!(
        picture(&folder, "a.png").pixels[30 * 200 + 60],
        [0..20, 0..20, 200..=255, _]
    ));
}

#[test]
fn a_lone_point_is_in_the_middle_from_any_side() {
    let folder = Folder::new("lone");
    folder.write("a.csv", "x,y,z\n-7,-8,-9\n");
    for camera in [
        "",
        "--eye -7,0,-9",
        "--eye=-7,-20,-9",
        "--eye -1,-2,-3 --target -7,-8,-9",
        "--target -7,-8,-9",
    ] {
        let report = report(&folder, &format!("a.csv --size 64x64 --pick 32,32 {camera}"));
        assert_eq!(report["picks"][0]["hit"]["index"], 0, "{camera}");
    }
}

#[test]
fn with_no_display_the_generated_scene_runs_headless() {
    let folder = Folder::new("generated");
    let Outcome { status, out, err } = run(folder.demo("--json --size 160x90"));
    assert_eq!(status, 0, "{err}");
    let report: Value = serde_json::from_str(&out).unwrap();
    assert!(
        err.contains("no display") && err.contains(&format!("{} points", report["points"])),
        "{err}"
    );
    assert_eq!(
        report["points"],
        if err.contains("software adapter") { 100_000 } else { 2_500_000 }
    );
    assert_eq!(report["instances"], 200);
}

#[test]
fn names_stay_text() {
    let folder = Folder::new("names");
    let name = "\u{1b}[2J\"<b>\\\n\u{9b}\u{202e}星";
    folder.write(
        "a.csv",
        format!("name,x,y,z\n\"{}\",0,0,0\nb,\u{1b}[2J,0,0\n", name.replace('"', "\"\"")),
    );
    let arguments = "a.csv --size 64x64 --pick 32,32";
    assert_eq!(report(&folder, arguments)["picks"][0]["hit"]["name"], name);
    let Outcome { out, err, .. } = run(folder.demo(arguments));
    assert!(out.contains(r#"\u{1b}[2J"<b>\\n\u{9b}\u{202e}星 (point 0)"#), "{out}");
    assert!(err.contains("a.csv: Skipped 1 row") && !err.contains('\u{1b}'), "{err}");
    let json = run(folder.demo(&format!("{arguments} --json"))).out;
    assert!(json.contains("星") && !json.contains(['\u{1b}', '\u{9b}', '\u{202e}']), "{json:?}");
}

#[test]
fn bad_input_is_refused_with_its_name_and_cause() {
    let folder = Folder::new("refusals");
    folder.write("towns.csv", "age,size\n1,2\n");
    folder.write("part.obj", "v 1 2 3\n");
    folder.write("cut.glb", "glTF\u{2}");
    folder.write_squares("alone.gltf", &[[0.0; 3]]);
    std::fs::remove_file(folder.0.join("alone.gltf data.bin")).unwrap();
    for (arguments, expected_status, words) in [
        ("absent.csv", 1, "error: absent.csv: "),
        ("towns.csv", 1, "towns.csv: no usable row. Columns found: age, size"),
        ("part.obj", 1, "part.obj: this is an OBJ mesh"),
        ("cut.glb", 1, "error: cut.glb: "),
        ("alone.gltf", 1, "data.bin"),
        ("--points 1 --size 8x8 --screenshot absent/a.png", 1, "error: absent/a.png: "),
        ("--points 1 --eye 1,2,3 --target 1,2,3", 1, "both [1, 2, 3]"),
        (
            "--points 1 --instances 3 --moving 4",
            1,
            "--moving 4 is more than the scene's instances: 3",
        ),
        ("--points 1 --eye 0,0,0 --target 1e-30,0,0", 1, "both [0, 0, 0]"),
        ("--screenshot towns.csv", 2, "written over"),
        ("--points 99999999999", 2, "25000000"),
        ("--instances 1000001", 2, "1000000"),
        ("--size 100000x10", 2, "from 1 to 8192"),
        ("--size 0x10", 2, "from 1 to 8192"),
        ("--fov 180", 2, "--fov"),
        ("--scale NaN", 2, "--scale"),
        ("--lasso 1,2,3,4,5", 2, "3 to 4096 corners"),
        ("--lasso 1,2,3,4,5,NaN", 2, "not a number"),
        ("--through", 2, "--lasso"),
        ("--column size=a", 2, "the roles are x, y, z, ra"),
        ("--screenshot scan.xyz", 2, "written over"),
        ("--screenshot scan.PLY", 2, "written over"),
        ("--eye 1,2", 2, "expected 3 numbers"),
    ] {
        let Outcome { status, out, err } =
            run(folder.demo(&format!("{arguments} --headless --json")));
        assert_eq!((status, &*out), (expected_status, ""), "{arguments}: {err}");
        assert!(err.contains(words), "{arguments}: {err}");
    }
}

#[test]
fn with_no_adapter_it_says_what_to_install() {
    let folder = Folder::new("adapter");
    let mut command = folder.demo("--headless");
    command.env("WGPU_BACKEND", "webgpu");
    let Outcome { status, err, .. } = run(command);
    assert!(status == 1 && err.contains("mesa-vulkan-drivers"), "{err}");
}

#[test]
fn a_stack_lists_everything_at_a_pixel_and_a_lasso_what_it_holds() {
    let folder = Folder::new("questions");
    folder
        .write("a.csv", "name,x,y,z\noutside,8,0,0\nbehind,0,0,-3\nbeside,-3,0,0\nbefore,0,0,1\n");
    folder.write_squares("a.gltf", &[[8.0, 3.0, 0.0], [0.0; 3]]);
    let scene = format!("a.csv a.gltf {CAMERA} --pick-all 100,50 --pick-all 5,5");
    let seen = report(&folder, &format!("{scene} --lasso 50,20,130,20,130,80,50,80"));
    let hits = seen["stacks"][0]["hits"].as_array().unwrap();
    let names: Vec<_> = hits.iter().map(|hit| &hit["name"]).collect();
    assert_eq!(names, ["before", "a.gltf #1", "behind"]);
    assert_eq!(seen["stacks"][1], json!({"x": 5, "y": 5, "hits": []}));

    let mesh = json!({"kind": "mesh", "index": 1});
    let point = |index| json!({"kind": "point", "index": index});
    assert_eq!(seen["selection"], json!([mesh, point(2), point(3)]));
    let through = report(&folder, &format!("{scene} --lasso 50,20,130,20,130,80,50,80 --through"));
    assert_eq!(through["selection"], json!([mesh, point(1), point(2), point(3)]));
    assert_eq!(through["scene_frames"], 1);

    for (question, line) in
        [("--pick-all 70,50", "pick-all 70,50: beside"), ("--lasso 0,0,9,9,0,9", "lasso: 0")]
    {
        let Outcome { out, err, .. } = run(folder.demo(&format!("a.csv {CAMERA} {question}")));
        assert!(out.contains(line) && !err.contains("no display"), "{out}{err}");
    }
}

#[test]
fn a_mesh_hit_names_its_nearest_named_node_even_in_a_file_whose_textures_cannot_be_read() {
    let folder = Folder::new("parts");
    folder.write_squares("a.gltf", &[[0.0; 3]]);
    let mut gltf: Value =
        serde_json::from_slice(&std::fs::read(folder.0.join("a.gltf")).unwrap()).unwrap();
    let node = |name: Value, x| json!({"name": name, "mesh": 0, "translation": [x, 0, 0]});
    gltf["nodes"] =
        json!([node(json!("door"), -4), node(json!(null), 0), node(json!("window"), 4)]);
    let nodes = gltf["nodes"].as_array_mut().unwrap();
    nodes.extend([node(json!(null), 8), json!({"name": "wall", "children": [2, 3]})]);
    gltf["scenes"][0]["nodes"] = json!([0, 1, 4]);
    gltf["extensionsRequired"] = json!(["KHR_texture_basisu"]);
    folder.write("a.gltf", gltf.to_string());
    let arguments =
        format!("a.gltf {CAMERA} --pick 60,50 --pick 100,50 --pick 140,50 --pick 180,50");
    let report = report(&folder, &arguments);
    let parts = [0, 1, 2, 3].map(|pick| report["picks"][pick]["hit"].get("part"));
    assert_eq!(json!(parts.map(Option::unwrap)), json!(["door", null, "window", "wall"]));
    assert!(run(folder.demo(&arguments)).err.contains("KTX2"));
}

#[test]
fn a_centimetre_grid_far_from_zero_fills_the_view_and_keeps_its_coordinates() {
    let folder = Folder::new("survey");
    let row = |i| format!("500000.{:02},4000000.{:02},100\n", 3 + i / 10, 3 + i % 10);
    folder.write("a.csv", format!("x,y,z\n{}", (0..100).map(row).collect::<String>()));
    let all = report(&folder, "a.csv --size 200x200 --lasso 0,0,200,0,200,200,0,200");
    let middle = report(&folder, "a.csv --size 200x200 --lasso 50,50,150,50,150,150,50,150");
    assert_eq!(all["selection"].as_array().unwrap().len(), 100);
    assert!((10..60).contains(&middle["selection"].as_array().unwrap().len()));

    // A centimetre is 20 pixels. The square is behind the grid.
    folder.write_squares("a.gltf", &[[500_000.0, 4_000_000.0, 99.0]]);
    let camera = "--eye 500000.03,4000000.03,100.05 --target 500000.03,4000000.03,100 --fov 90";
    let picks = "--pick 100,100 --pick 120,60 --pick 80,100";
    let report = report(&folder, &format!("a.csv a.gltf --size 200x200 {camera} {picks}"));
    let position = |pick: usize| &report["picks"][pick]["hit"]["position"];
    assert_eq!(*position(0), json!([500_000.03, 4_000_000.03, 100]));
    assert_eq!(*position(1), json!([500_000.04, 4_000_000.05, 100]));
    assert!((position(2)[0].as_f64().unwrap() - 499_999.825).abs() < 0.01, "{report}");
}

#[test]
fn a_flat_file_is_seen_face_on_with_the_columns_that_were_named() {
    let folder = Folder::new("flat");
    folder.write("a.txt", "word u v\na -1 -1\nb 1 -1\nc 1 1\nd -1 1\n");
    let columns = "--column x=u --column y=v --column name=word";
    let picks = "--pick 5,95 --pick 95,95 --pick 95,5 --pick 5,5";
    let report = report(&folder, &format!("a.txt --size 100x100 {columns} {picks}"));
    assert_eq!(
        [0, 1, 2, 3].map(|pick| &report["picks"][pick]["hit"]["name"]),
        ["a", "b", "c", "d"]
    );
}

#[cfg(unix)]
#[test]
fn the_arguments_in_a_refusal_read_the_file_when_pasted_into_a_shell() {
    let folder = Folder::new("advice");
    folder.write("a.csv", ",it's $east (m),it's $north (m)\n0,1.5,2.5\n");
    let refusal = run(folder.demo("a.csv --headless")).err;
    let (_, arguments) = refusal.trim_end().split_once("read it: ").expect(&refusal);
    let mut shell = Command::new("sh");
    shell.arg("-c").arg(format!("\"$0\" a.csv --size 64x64 --pick 32,32 --json {arguments}"));
    shell.arg(env!("CARGO_BIN_EXE_becalm-demo")).current_dir(&folder.0);
    let Outcome { status, out, err } = run(shell);
    assert_eq!(status, 0, "{err}");
    let report: Value = serde_json::from_str(&out).unwrap();
    assert_eq!(report["picks"][0]["hit"]["position"], json!([1.5, 2.5, 0]));
}
