//! The ways in which files give positions and colours.

use super::*;

const CORNERS: [[f64; 3]; 3] = [[0.0, 0.0, 0.0], [1.5, 0.0, -2.0], [0.0, 1.0, 0.0]];
const ROWS: &str = "0 0 0\n1.5 0 -2\n0 1 0\n";

fn colors(text: &str) -> Vec<[u8; 3]> {
    read(text).unwrap().appearances.iter().map(|point| point.color).collect()
}

#[test]
fn spaces_separate_columns_in_any_number() {
    for header in [
        "X Y Z\n",
        "  x\ty   z \n",
        "# x y z\n",
        "//X Y Z\n",
        "x (m) y (m) z [m]\n",
        "x y z\n(m) (m) (m)\n--- --- ---\n",
        "My scan, day 2\n\nx y z\n",
    ] {
        for line_end in ["\n", "\r\n", "\r"] {
            let text = format!("{header}{}", ROWS.replace(' ', " \t ")).replace('\n', line_end);
            let catalogue = read(&text).unwrap();
            assert_eq!(positions(&catalogue), CORNERS, "{text:?}");
            assert_eq!(catalogue.notes, [""; 0], "{text:?}");
        }
    }
    assert_rows("name x y z\nCafé 1.5 -2.25 3\n\"B b\"  1234.5 0.125 -6", CLEAN_ROWS);
}

#[test]
fn between_spaces_a_missing_cell_shifts_no_other() {
    let catalogue = read("id x y z mag\n1 2 3 4 5\n\n  2 3 4 5\nNGC 1 2 3 4 5").unwrap();
    assert_eq!(positions(&catalogue), [[2.0, 3.0, 4.0]]);
    assert!(
        catalogue.notes[0].starts_with("Skipped 2 rows") && catalogue.notes[0].ends_with("line 4")
    );
}

#[test]
fn a_file_without_headings_starts_with_x_y_and_z_and_says_so() {
    for above in ["", "3\n", "My scan\n", "# made by a tool, with x and y in metres\n"] {
        let commas = ROWS.replace('.', ",");
        let separated = [",", ", ", ";", "\t"].map(|separator| ROWS.replace(' ', separator));
        for rows in separated.into_iter().chain([ROWS.into(), commas.replace(' ', ";"), commas]) {
            let catalogue = read(format!("{above}{rows}")).unwrap();
            assert_eq!(positions(&catalogue), CORNERS, "{above}{rows}");
            assert!(matches!(&catalogue.notes[..], [note] if note.contains("x=1 y=2 z=3 from")));
        }
    }
    assert!(read(format!("NaN 1 2\n{ROWS}")).unwrap().notes[0].contains("from line 2 on"));
    for headings in ["age size height", "age,size,height", "age size height\n--- --- ---"] {
        assert!(refusal(format!("{headings}\n{ROWS}")).contains("Columns found: age"));
    }
}

#[test]
fn a_comment_with_spaces_heads_no_rows_with_commas() {
    assert_eq!(loaded("# x y z\n1.5, 2.5, 3.5\n").0, [[1.5, 2.5, 3.5]]);
}

#[test]
fn a_cut_row_costs_the_points_no_colours() {
    assert_eq!(colors("0 0 0 255 0 0\n1 0 0 0 255 0\n7 8"), [[255, 0, 0], [0, 255, 0]]);
}

#[test]
fn every_row_may_start_with_a_colour() {
    for text in ["color,x,y,z\n#f00,1,2,3\n", "# color,x,y\n#f00,1,2\n", "color x y\n#f00 1 2\n"] {
        assert_eq!(colors(text), [[255, 0, 0]], "{text}");
    }
}

#[test]
fn a_title_does_not_outrank_a_header() {
    for title in ["Map of x y z", "x, y", "2024 12", "1,2,3"] {
        assert_rows(format!("{title}\nMade in 2024\n{CLEAN}"), CLEAN_ROWS);
    }
}

#[test]
fn two_coordinates_lie_flat_unless_the_sky_gives_three() {
    let flat = read(",x,y,label\n0,1.5,2.5,a\n").unwrap();
    assert_eq!(flat.form, Form::Plane);
    assert_rows(",x,y,label\n0,1.5,2.5,a\n", &[("a", [1.5, 2.5, 0.0])]);
    assert_eq!(read("1 2\n3 4").unwrap().form, Form::Plane);
    assert!(read("x,y,height\n1,2,3").unwrap().notes[0].contains("--column z=HEADING"));
    assert_rows("x,y,ra,dec,dist\n7,8,90,0,2", &[("", [0.0, 2.0, 0.0])]);
}

#[test]
fn survey_coordinates_keep_their_digits() {
    let catalogue = read("x,y,z\n500000.03,4000000.03,100.001").unwrap();
    assert_eq!(catalogue.positions[0].to_array(), [500_000.03, 4_000_000.03, 100.001]);
}

#[test]
fn a_parallax_gives_parsecs_and_cz_megaparsecs() {
    for text in [
        "ra,dec,parallax\n90,0,100",
        "ra,dec,Plx (mas)\n90,0,100",
        "ra,dec,parallax_arcsec\n90,0,0.1",
        "RA,DEC,CZ\n90,0,700",
        "ra dec cz (km/s)\n90 0 700",
    ] {
        assert_rows(text, &[("", [0.0, 10.0, 0.0])]);
    }
    let catalogue = read("ra,dec,parallax,mag\n90,0,10,7\n90,0,-1,7\n90,0,,7").unwrap();
    assert_eq!(catalogue.appearances[0].magnitude, 2.0);
    assert_eq!(catalogue.magnitude_label, "absolute magnitude");
    assert!(
        catalogue.notes[0].contains("no parallax") && catalogue.notes[1].contains("parallax ≤ 0")
    );
}

#[test]
fn rows_of_units_and_dashes_are_no_points() {
    assert_rows(
        "ID\tX\tY\tZ\n \tkpc\tkpc\tkpc\n--\t---\t---\t---\na\t1\t2\t3",
        &[("a", [1.0, 2.0, 3.0])],
    );
    assert!(refusal("x,y,z\nm,m,km\n1,2,3").contains("different units"));
    assert!(
        loaded("ra,dec,dist\ndeg,deg,arcmin\n1,2,3").1.contains("\"dist\", whose unit is wrong")
    );
    assert!(read("x,y,z\n1 m,2 m,3 m\n1,2,3").unwrap().notes[0].starts_with("Skipped 1 row"));
}

#[test]
fn red_green_and_blue_count_to_1_or_255_or_65535() {
    for text in [
        "//X,Y,Z,R,G,B\n0,0,0,255,0,0\n0,0,0,0,1,0\n0,0,0,255,128,0",
        "x,y,blue,green,red\n0,0,0,0,1\n0,0,0,0.004,0\n0,0,0,0.5,1",
        "x,y,z,Red,Green,Blue\n0,0,0,65535,0,0\n0,0,0,0,257,0\n0,0,0,65535,32896,0",
        "0 0 0 255 0 0\n0 0 0 0 1 0\n0 0 0 255 128 0",
        "3\n0 0 0 -900 255 0 0\n0 0 0 7 0 1 0\n0 0 0 7 255 128 0",
    ] {
        assert_eq!(colors(text), [[255, 0, 0], [0, 1, 0], [255, 128, 0]], "{text}");
    }
    let plain = colors("x,y,z\n0,0,0");
    // Normals, magnitudes, and a radius with a latitude.
    for (text, notes) in
        [("0 0 0 0.6 -0.8 0", 2), ("x,y,z,R,G,B\n0,0,0,9.5,10,11", 1), ("x,y,z,r,b\n0,0,0,9,9", 0)]
    {
        assert_eq!(colors(text), plain, "{text}");
        assert_eq!(read(text).unwrap().notes.len(), notes, "{text}");
    }
    assert_eq!(colors("x,y,r,g,b,colour\n0,0,9,9,9,blue"), [[0, 0, 255]]);
}

#[test]
fn b_minus_v_runs_from_blue_to_gold() {
    assert_eq!(colors("x,y,z,B-V\n0,0,0,-0.2\n0,0,0,1.6"), [[130, 180, 255], [255, 190, 120]]);
}

#[test]
fn a_magnitude_is_called_absolute_only_if_it_is() {
    let label = |headings| read(format!("{headings}\n1,2,3,4")).unwrap().magnitude_label;
    assert_eq!(label("x,y,z,mag"), "magnitude");
    assert_eq!([label("x,y,z,absmag"), label("ra,dec,z,mag")], ["absolute magnitude"; 2]);
    assert!(label("ra,dec,dist,mag").contains("Mpc"));
    assert!(read("x,y,z,mag,absmag\n1,2,3,4,").unwrap().appearances[0].magnitude.is_nan());
}

#[test]
fn positions_on_the_sky_with_no_distance_lie_on_a_unit_sphere() {
    for text in [
        "name,ra,dec\neast,90,0\npole,0,90\norigin,0,0",
        "RAJ2000\tDEJ2000\n06 00 00\t+00 00 00\n00 00 00\t+90 00 00\n00 00 00\t+00 00 00",
        "# ra dec\n90 0\n0 90\n0 0",
        "ra,dec,z (mag),z (km/s),distance (modulus)\n90,0,9,9,9\n0,90,9,9,9\n0,0,9,9,9",
    ] {
        let (positions, notes) = loaded(text);
        assert_eq!(positions, [[0.0, 1.0, 0.0], [0.0, 0.0, 1.0], [1.0, 0.0, 0.0]], "{text}");
        assert!(notes.contains("unit sphere"), "{notes}");
    }
    let catalogue = read("ra,dec,mag,radius\n90,0,7,3").unwrap();
    assert_eq!(catalogue.appearances[0].magnitude, 7.0);
    assert_eq!(catalogue.magnitude_label, "magnitude");
    assert_eq!(catalogue.appearances[0].radius, 0.0);
}

#[test]
fn a_mention_of_ra_and_dec_outranks_no_table() {
    assert_eq!(loaded("# ra, dec in degrees\nra dec dist\n90 0 2").0, [[0.0, 2.0, 0.0]]);
    assert_eq!(loaded("# ra, dec were converted\n# from ra, dec\n1,2,3").0, [[1.0, 2.0, 3.0]]);
    for comment in ["# ra, dec in degrees", "# ra, dec from Gaia"] {
        for row in ["1 2 3", "1 2 3 4"] {
            assert_eq!(loaded(&format!("{comment}\n{row}")).0, [[1.0, 2.0, 3.0]], "{comment}");
        }
    }
    assert_eq!(loaded("ra,dec,x,y\n90,0,1,2").0, [[1.0, 2.0, 0.0]]);
}
