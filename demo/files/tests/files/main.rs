//! Files as people save them, and what each must give.

mod advice;
mod formats;
mod forms;
mod fuzz;
mod guesses;
mod headings;
mod labels;
mod ply;
mod spread;
mod tails;

use becalm_demo_files::{Catalogue, Contents, Error, Form, MAX_ROWS, RoleChoice};

const CLEAN: &str = "name,x,y,z\nCafé,1.5,-2.25,3\nB b,1234.5,0.125,-6\n";
const SKY: &str = "name,ra,dec,distance\nA,187.5,-0.5,2\nB,15.25,30.125,10.5\n";

fn read(bytes: impl AsRef<[u8]>) -> Result<Catalogue, Error> {
    read_with(bytes, &[])
}

/// With these values of `--column`.
fn read_with(bytes: impl AsRef<[u8]>, columns: &[&str]) -> Result<Catalogue, Error> {
    let choices: Vec<_> = columns.iter().map(|text| text.parse().unwrap()).collect();
    read_named("table", bytes.as_ref(), &choices)
}

fn read_named(name: &str, bytes: &[u8], choices: &[RoleChoice]) -> Result<Catalogue, Error> {
    match becalm_demo_files::read(name.as_ref(), bytes, choices, &|_| {})? {
        Contents::Points(catalogue) => Ok(catalogue),
        Contents::Gltf => panic!("{name} was taken for a model"),
    }
}

/// The positions, to six decimals.
fn positions(catalogue: &Catalogue) -> Vec<[f64; 3]> {
    catalogue.positions.iter().map(|&at| ((at * 1e6).round() / 1e6).to_array()).collect()
}

/// The positions of a file that must load, and its notes as one text.
#[track_caller]
fn loaded(text: &str) -> (Vec<[f64; 3]>, String) {
    let catalogue = read(text).unwrap_or_else(|error| panic!("{error} in {text:?}"));
    (positions(&catalogue), catalogue.notes.join("\n"))
}

#[track_caller]
fn refusal(bytes: impl AsRef<[u8]>) -> String {
    read(bytes).unwrap_err().to_string()
}

#[track_caller]
fn assert_rows(bytes: impl AsRef<[u8]>, expected: &[(&str, [f32; 3])]) {
    let shown = String::from_utf8_lossy(bytes.as_ref()).into_owned();
    let catalogue = read(bytes).unwrap_or_else(|error| panic!("{error} in {shown:?}"));
    assert_eq!(catalogue.notes, [""; 0], "{shown:?}");
    assert_eq!(catalogue.appearances.len(), expected.len(), "{shown:?}");
    for (index, (point, (name, position))) in catalogue.positions.iter().zip(expected).enumerate() {
        assert_eq!(catalogue.names.get(index).unwrap_or(""), *name, "{shown:?}");
        let mut pairs = point.as_vec3().to_array().into_iter().zip(position);
        assert!(
            pairs.all(|(a, b)| (a - b).abs() <= 1e-5 * b.abs().max(1.0)),
            "{point:?} in {shown:?}"
        );
    }
}

const CLEAN_ROWS: &[(&str, [f32; 3])] =
    &[("Café", [1.5, -2.25, 3.0]), ("B b", [1234.5, 0.125, -6.0])];

#[test]
fn layouts_give_the_clean_scene() {
    for text in [
        CLEAN,
        &CLEAN.replace(',', ";"),
        &CLEAN.replace(',', "\t"),
        &CLEAN.replace(',', ", "),
        &CLEAN.replace(',', "|"),
        &CLEAN.replace(',', ";").replace('.', ","),
        &CLEAN.replace('\n', "\r\n"),
        &CLEAN.replace('\n', "\r"),
        &CLEAN.replace('\n', ",\n"),
        &CLEAN.replace('\n', "\n\n  \n,,,\n# a remark\n"),
        &CLEAN.replace('-', "−"),
        CLEAN.trim_end(),
        &format!("# {CLEAN}"),
        &CLEAN.replacen('\n', "\n# x, y, z in Mpc\n", 1),
        &format!("sep=,\n\"My 12 stars\n\n# x, y, z in Mpc\n{CLEAN}"),
        "Z (Mpc),Y [Mpc],\"X\n(Mpc)\",NAME,x_error\n3,-2.25,1.5,Café,9\n-6,1.25e-1,1234.5,B b,9",
        "\"name\", \"x\", \"y\", \"z\"\n\"Café\", \"1.5\", -2.25, 3\nB b,\"1,234.5\",.125,-6",
        "name,x,y,z\nCafé,\"1,5\",\"-2,25\",3\nB b,\"1.234,5\",\"0,125\",-6",
        "name;x;y;z\nCafé\0;1,5;-2,25;+3\nB b;1\u{a0}234,5;0,125;-6",
    ] {
        assert_rows(text, CLEAN_ROWS);
    }
}

#[test]
fn encodings_give_the_clean_scene() {
    let marked = format!("\u{feff}{CLEAN}");
    assert_rows(&marked, CLEAN_ROWS);
    for bytes_of in [u16::to_le_bytes, u16::to_be_bytes] {
        let utf16 = |text: &str| Vec::from_iter(text.encode_utf16().flat_map(bytes_of));
        assert_rows(utf16(&marked), CLEAN_ROWS);
        assert!(refusal(utf16(CLEAN)).contains("UTF-16 with no byte-order mark"));
    }
    for name in ["Café", "Müller", "São Tomé", "5 µm", "12°30", "Ångström", "l’été", "Ærø", "£5"]
    {
        let text = format!("x,y,z,name\n1,2,3,{name}");
        assert_rows(&text, &[(name, [1.0, 2.0, 3.0])]);
        assert_rows(encoding_rs::WINDOWS_1252.encode(&text).0, &[(name, [1.0, 2.0, 3.0])]);
    }
}

#[test]
fn angles_give_the_same_sky() {
    let rows =
        [("A", [-1.982_814, -0.261_042, -0.017_453]), ("B", [8.762_004, 2.388_795, 5.269_826])];
    for text in [
        SKY,
        "name,RA,Dec,dist\nA,12:30:00,-00:30:00,2\nB,01:01:00.0,+30:07:30,10.5",
        "name,RA (h:m:s),Dec (d:m:s),dist\nA,12 30 00,-00\u{a0}30,2\nB,1 1 0,30 07.5,10.5",
        "name;RAJ2000;DEJ2000;Dist\nA;12h30m;−0°30′;2\nB;01:01:00,0;30:07:30.0;10,5",
        "name,RA (deg),Dec (deg),Distance (Mpc)\nA,187°30',-0.5°,2\nB,15.25,30.125,10.5",
        "name,ra_hours,dec,distance\nA,12.5,-0.5,2\nB,1.01666667,30.125,10.5",
        "name,ra,dec,distance\n,h,deg,pc\nA,12.5,-0.5,2\nB,1.01666667,30.125,10.5",
        "name,RA (arcmin),Dec (arcsec),dist\nA,11250,-1800,2\nB,915,108450,10.5",
        "name,ra,dec,Distance (err),dist\nA,187.5,-0.5,9,2\nB,15.25,30.125,9,10.5",
        "name,ra [rad],dec [rad],d\nA,3.27249235,-0.00872665,2\nB,0.26616271,0.52578044,10.5",
    ] {
        assert_rows(text, &rows);
    }
}

#[test]
fn z_is_a_redshift_only_without_x_and_y() {
    assert_rows("ra,dec,z\n90,0,0.07", &[("", [0.0, 299.792_45, 0.0])]);
    assert_rows("ra,dec,z,redshift\n90,0,19,0.07", &[("", [0.0, 299.792_45, 0.0])]);
    assert_rows("ra,dec,x,y,z\n90,0,1,2,0.07", &[("", [1.0, 2.0, 0.07])]);
    assert_eq!(positions(&read("ra,dec,x,z\n90,0,1,0.07").unwrap()), [[0.0, 1.0, 0.0]]);
}

#[test]
fn a_redshift_stands_in_for_a_missing_distance_in_its_unit() {
    let rows = [("", [5.0, 0.0, 0.0]), ("", [299_792.47, 0.0, 0.0])];
    assert_rows("ra,dec,dist (kpc),z\n0,0,5,0.07\n0,0,,0.07", &rows);
    assert_rows("ra,dec,dist (au),z\n0,0,,0.07", &[("", [6.183_663e13, 0.0, 0.0])]);
}

#[test]
fn a_radius_in_another_unit_is_ignored_with_a_note() {
    for (headings, kept) in [
        ("x (pc),y,z,radius (pc)", true),
        ("x,y,z,radius (km)", true),
        ("ra,dec,z,radius (Mpc)", true),
        ("ra,dec,z,radius (kpc)", false),
        ("ra,dec,dist (pc),radius (km)", false),
        ("ra,dec,dist,radius (arcmin)", false),
    ] {
        let Catalogue { appearances: points, notes, .. } =
            read(format!("{headings}\n1,2,3,4")).unwrap();
        assert_eq!(points[0].radius, if kept { 4.0 } else { 0.0 }, "{headings}");
        assert_eq!(notes.iter().any(|note| note.contains("radius")), !kept, "{notes:?}");
    }
}

#[test]
fn a_repeated_header_and_a_row_that_is_commented_out_are_skipped() {
    let catalogue = read("name,x,y,z\n#1,1,2,3\n# old,4,5,6\n\u{feff}name,X,Y,Z\n").unwrap();
    assert_eq!(catalogue.appearances.len(), 1);
    assert_eq!(catalogue.names.get(0), Some("#1"));
    assert_eq!(catalogue.notes[1], "Skipped 1 row with a comment mark, first on line 3");
}

#[test]
fn skipped_rows_are_counted_by_reason_with_any_line_ends() {
    let text = "Title\n\nname,ra,dec,z\n\"two\nlines\",1,2,0.1\n\na,,,\nb,1,2,\nc,1,2,\nd,1,2,0\n\
        e,1,91,1\nf,NaN,2,1\ng,1:61:0,2,1\nh,1,2,0,5\nTotal,9,9,9\n";
    for line_end in ["\n", "\r", "\r\n"] {
        let catalogue = read(text.replace('\n', line_end)).unwrap();
        assert_eq!(catalogue.appearances.len(), 1);
        let expected = [
            "Skipped 1 row with no position, first on line 7",
            "Skipped 2 rows with no redshift, first on line 8",
            "Skipped 1 row with redshift ≤ 0, first on line 10: \"0\"",
            "Skipped 2 rows with a position that is not a number, first on line 12: \"NaN\"",
            "Skipped 1 row with a position out of range, first on line 11: \"91\"",
            "Skipped 1 row with more cells than headings (is a comma unquoted?), first on line 14: \"5\"",
            "Skipped 1 row with totals, first on line 15",
        ];
        assert_eq!(catalogue.notes, expected);
    }
}

#[test]
fn what_is_ambiguous_or_unusable_is_refused_with_its_cause() {
    for (text, cause) in [
        ("x;y;z\n1.5;2;3\n1,234;2;3", "line 3: \"1,234\" may be"),
        ("x;y;z\n1.234;2,5;3", "line 2: \"1.234\" may be"),
        ("x,y,z\n\"1,234\",2,3", "line 2: \"1,234\" may be"),
        ("x,y,z,X\n1,2,3,4", "two columns are headed \"x\""),
        ("name,x,y,z\na,1,2,3\n\"b,1,2,3\nc,1,2,3\n", "line 3: a quote"),
        ("name,x,y,z\n\"a,1,2,3\n\"b,4,5,6\nc,7,8,9\n", "line 2: a quote"),
        ("x,y,z\n1,2,3\n\nz,y,x\n3,2,1", "line 4: a second header"),
        ("x (pc),y,z (kpc)\n1,2,3", "\"x (pc)\" and \"z (kpc)\" are in different units"),
        ("RA_h,RA_m,Dec_d,Dec_m,z\n12,30,1,30,1", "spread over several columns"),
        ("RA (h),RA min,Dec (deg),Dec min,z\n12,30,1,30,1", "spread over several columns"),
        ("RA (d:m:s),dec,z\n12:30:00,1,1", "heading that says degrees"),
        ("RA (deg),dec,z\n12:30:00,1,1", "heading that says degrees"),
        ("x,y,z\n1,5,2,5,3,5", "more cells than headings"),
        ("x,y,z\n1e30,0,0", "out of range"),
        ("ra,dec,cz,mag\n0,0,1e-322,9", "out of range"),
        ("x,y,z\n", "Columns found: x, y, z. Wanted: x, y and z, or RA and Dec"),
        ("x,y,z\n", "No row follows"),
        ("u1,u2\n", "No row has two numbers"),
        ("Towns\nage;size\n1,5;2,5", "Columns found: age, size. Wanted"),
        ("age size\n1 2", "Columns found: age, size. Wanted"),
        ("east,north\n1,2", "--column ROLE=HEADING"),
        ("town,size\na,2", "--column ROLE=HEADING"),
        (" \n", "empty"),
        ("\u{1}\u{2}\u{3}", "not text"),
    ] {
        let message = refusal(text);
        assert!(message.contains(cause), "{message} for {text:?}");
    }
}

#[test]
fn three_decimals_are_a_fraction_where_nothing_says_otherwise() {
    for text in ["x,y,z\n1.234,2,3", "x;y;z\n1,234;2;3"] {
        assert_rows(text, &[("", [1.234, 2.0, 3.0])]);
    }
    assert_rows("x;y;z\n1.234.567;1,234;3", &[("", [1_234_567.0, 1.234, 3.0])]);
}

#[test]
fn too_many_rows_are_refused_before_any_is_read() {
    let text = format!("x,y,z\n{}", "1\n".repeat(MAX_ROWS + 1));
    let result = becalm_demo_files::read("a.csv".as_ref(), text.as_bytes(), &[], &|_| {
        panic!("rows were read")
    });
    assert!(matches!(result, Err(Error::TooLong(lines)) if lines == MAX_ROWS + 1));
}

#[test]
fn magnitudes_become_absolute_and_fainter_points_dimmer() {
    let text =
        "ra,dec,dist (pc),B-Mag,V-Mag,colour\n0,0,100,9,7,white\n0,0,10,6,,#fff\n0,0,1,,,FFFFFF";
    let points = read(text).unwrap().appearances;
    assert_eq!([points[0].magnitude, points[1].magnitude], [2.0, 6.0]);
    assert!(points[2].magnitude.is_nan());
    assert!(points[0].color[1] / 2 > points[1].color[1]);
    assert_eq!(points[2].color, [255; 3]);
}

#[test]
fn a_crowd_of_points_is_dimmed() {
    let text = format!("x,y,z,colour\n{}", "0,0,0,#fff\n".repeat(80_000));
    assert_eq!(read(text).unwrap().appearances[0].color, [59; 3]);
}

#[test]
fn a_point_survives_an_unreadable_detail() {
    let catalogue = read("color,x,y,z,radius\n#ff0000,0,0,0,0.5\npuce,0,0,0,\n,0,0,0,-1").unwrap();
    let radii: Vec<_> = catalogue.appearances.iter().map(|point| point.radius).collect();
    assert_eq!(radii, [0.5, 0.0, 0.0]);
    assert_eq!(catalogue.appearances[0].color, [255, 0, 0]);
    let note =
        "Kept 2 rows with an unreadable magnitude, radius or colour, first on line 3: \"puce\"";
    assert_eq!(catalogue.notes, [note]);
}
