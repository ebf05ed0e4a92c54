//! PLY files give their vertices, with properties taken by name.

use super::*;

const POINTS: [[f64; 3]; 2] = [[1.5, 2.5, 3.5], [4.0, 5.0, 6.0]];
const FACES: &str = "element face 1\nproperty list uchar int vertex_indices\n";

/// `properties` has a type and a name for each, with commas between them.
fn header(format: &str, count: usize, properties: &str) -> String {
    let properties = String::from_iter(properties.split(", ").map(|p| format!("property {p}\n")));
    format!("ply\nformat {format} 1.0\nelement vertex {count}\n{properties}{FACES}end_header\n")
}

fn text(properties: &str, rows: &str) -> String {
    header("ascii", rows.lines().count(), properties) + rows
}

#[test]
fn text_gives_its_vertices_and_no_faces_however_it_was_saved() {
    let rows = "3.5 1.5 9 2.5\n6 4 9 5\n";
    let clean = text("float z, float x, float quality, float y", rows) + "3 0 1 0\n";
    let camera = "element camera 1\nproperty float fov\nelement vertex";
    for bytes in [
        clean.clone().into_bytes(),
        clean.replace('\n', "\r\n").into(),
        clean.replace('\n', "\r").into(),
        clean.replace("\n3 0 1 0\n", "").into(),
        clean.replace("float x", "float X").into(),
        format!("\u{feff}{clean}").into(),
        clean.replace("element vertex", camera).replace("end_header\n", "end_header\n60\n").into(),
        [b"ply\ncomment M\xfcller, up to end_header", &clean.as_bytes()[3..]].concat(),
    ] {
        let catalogue = read(&bytes).unwrap();
        assert_eq!(positions(&catalogue), POINTS, "{}", String::from_utf8_lossy(&bytes));
        assert_eq!(catalogue.notes, [""; 0]);
    }
}

#[test]
fn text_keeps_more_digits_than_its_declared_type_holds() {
    let catalogue = read(text("float x, float y", "500000.03 4000000.03")).unwrap();
    assert_eq!(catalogue.positions[0].to_array(), [500_000.03, 4_000_000.03, 0.0]);
}

#[test]
fn colours_are_found_by_their_names() {
    for (properties, values) in [
        ("uchar red, uchar green, uchar blue, uchar alpha", "255 128 0 255"),
        ("uchar blue, uchar green, uchar red", "0 128 255"),
        ("uchar red, uchar green, uchar blue, float nx, float ny, float nz", "255 128 0 0 0 1"),
        ("uchar diffuse_red, uchar diffuse_green, uchar diffuse_blue", "255 128 0"),
        ("float r, uchar red, uchar green, uchar blue, uchar diffuse_red", "7 255 128 0 9"),
        ("float r, float g, float b", "1 0.5 0"),
        ("ushort red, ushort green, ushort blue", "65535 32896 0"),
    ] {
        let file =
            text(&format!("float x, float y, float z, {properties}"), &format!("1 2 3 {values}"));
        assert_eq!(read(file).unwrap().appearances[0].color, [255, 128, 0], "{properties}");
    }
}

#[test]
fn binary_is_read_in_both_byte_orders_with_all_its_digits() {
    let position = [500_000.03, 4_000_000.03, 100.001];
    let orders = [("little", f64::to_le_bytes as fn(f64) -> _), ("big", f64::to_be_bytes)];
    for (order, bytes_of) in orders {
        for colors in ["", ", uchar red, uchar green, uchar blue"] {
            let properties = format!("double x, double y, double z{colors}");
            let mut bytes = header(&format!("binary_{order}_endian"), 1, &properties).into_bytes();
            bytes.extend(position.into_iter().flat_map(bytes_of));
            bytes.extend([9, 8, 7].iter().filter(|_| !colors.is_empty()));
            let catalogue = read(&bytes).unwrap();
            assert_eq!(catalogue.positions[0].to_array(), position);
            assert!(catalogue.has_exact_digits);
            assert_eq!(catalogue.appearances[0].color == [9, 8, 7], !colors.is_empty());
            assert!(matches!(read(&bytes[..bytes.len() - 1]), Err(Error::PlyCutShort)));
        }
    }
}

#[test]
fn a_vertex_with_no_position_is_skipped_with_its_colour() {
    let properties = "float x, float y, uchar red, uchar green, uchar blue";
    let catalogue = read(text(properties, "nan nan 9 9 9\n1 2 255 0 0\n")).unwrap();
    assert_eq!(positions(&catalogue), [[1.0, 2.0, 0.0]]);
    assert_eq!(catalogue.form, Form::Plane);
    assert_eq!(catalogue.appearances[0].color, [255, 0, 0]);
    assert!(catalogue.notes[0].starts_with("Skipped 1 of 2 vertices"));
}

#[test]
fn a_damaged_file_is_refused_with_its_cause() {
    let xy = "float x, float y";
    let endless = "element a 99999999999\nelement vertex";
    for (file, cause) in [
        (text(xy, "1 2\n3 four\n"), "vertex 2 of the PLY file"),
        (text(xy, "1 2 9\n3 4 9\n"), "vertex 1 of the PLY file"),
        (header("ascii", 2, xy) + "1 2\n3 0 1 0\n", "4 values for 2 properties"),
        (text("float u, float v", "1 2\n"), "no vertex"),
        (text(xy, ""), "no vertex"),
        (header("binary_big_endian", 1, "quad x, quad y"), "quad"),
        (header("ascii", 3, xy) + "1 2\n", "cut short"),
        (header("ascii", MAX_ROWS + 1, xy), "more than the limit"),
        (text(xy, "1 2\n").replace("element vertex", endless), "cut short"),
        ("ply\nformat ascii 1.0\n".into(), "header cannot be read"),
    ] {
        assert!(refusal(&file).contains(cause), "{} for {file}", refusal(&file));
    }
}
