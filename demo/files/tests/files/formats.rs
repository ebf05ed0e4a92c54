//! A file of another format is refused by its name, and never read as a table.

use super::*;

const ROWS: &str = "1 2 3\n4 5 6\n";

#[test]
fn a_signature_names_the_format_under_any_extension() {
    let starts: [(&[u8], &str); 14] = [
        (b"LASF\0\0", "LAS"),
        (b"SIMPLE  =     T", "FITS"),
        (b"<?xml version=\"1.0\"?>\n<VOTABLE>\n", "VOTable"),
        (b"PAR1\x15\0", "Parquet"),
        (b"\x93NUMPY\x01\0", "NumPy"),
        (b"\x1f\x8b\x08", "gzip"),
        (b"PK\x03\x04", "zip"),
        (b"OFF\r\n2 0 0\r\n", "OFF"),
        (b"COFF 2 0 0\n", "OFF"),
        (b"solid part\n  facet normal 0 0 1\n", "STL"),
        (b"# vtk DataFile Version 3.0\n", "VTK"),
        (b"<VTKFile type=\"PolyData\">\n", "VTK"),
        (b"VERSION .7\nFIELDS x y z\nDATA binary\n", "binary PCD"),
        (b"VERSION .7\nFIELDS x y z\nDATA binary_compressed\n", "binary PCD"),
    ];
    for (start, name) in starts {
        let error = read_named("a.csv", &[start, ROWS.as_bytes()].concat(), &[]).unwrap_err();
        assert!(
            matches!(error, Error::OtherFormat { format, .. } if format.contains(name)),
            "{error}"
        );
    }
}

#[test]
fn an_extension_names_a_format_with_no_signature_and_what_to_convert_it_to() {
    for (name, words) in [
        ("a.obj", "an OBJ mesh, which the demo does not read; convert it to glTF"),
        ("a.STL", "STL"),
        ("a.off", "OFF"),
        ("a.npz", "NumPy"),
        ("a.xlsx", "save its sheet as CSV"),
    ] {
        let error = read_named(name, format!("PK\u{3}\u{4}\n{ROWS}").as_bytes(), &[]).unwrap_err();
        assert!(error.to_string().contains(words), "{error}");
    }
}

#[test]
fn a_heading_that_begins_like_a_signature_still_heads_a_table() {
    for headings in ["PAR1 PAR2 PAR3", "OFF x y", "ply x y", "LASF x y", "solid x y"] {
        assert_eq!(loaded(&format!("{headings}\n{ROWS}")).0.len(), 2, "{headings}");
    }
}

#[test]
fn text_that_is_named_like_an_old_workbook_is_a_table() {
    assert_eq!(read_named("a.xls", ROWS.as_bytes(), &[]).unwrap().positions.len(), 2);
    assert!(refusal(b"\xd0\xcf\x11\xe0\xa1\xb1").contains("a workbook"));
}

#[test]
fn a_model_is_left_to_the_renderer() {
    for (name, bytes) in [("a.GLTF", "{}"), ("a.bin", "glTF\u{2}")] {
        let contents = becalm_demo_files::read(name.as_ref(), bytes.as_bytes(), &[], &|_| {});
        assert!(matches!(contents, Ok(Contents::Gltf)), "{name}");
    }
}
