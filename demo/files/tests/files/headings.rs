//! Which of the lines above the rows heads them.

use super::*;

const POINTS: [[f64; 3]; 2] = [[5.5, 1.5, 2.5], [6.5, 2.5, 3.5]];
const ROWS: &str = "5.5 1.5 2.5\n6.5 2.5 3.5\n";
const NUMBERED_ROWS: &str = "0 5.5 1.5 2.5\n1 6.5 2.5 3.5\n";

#[test]
fn headings_and_rows_may_each_have_any_delimiter() {
    let delimiters = [",", ", ", ";", "\t", " "];
    for between_headings in delimiters {
        for between_cells in delimiters {
            let rows = "2.5 1.5 5.5\n3.5 2.5 6.5\n".replace(' ', between_cells);
            for headings in ["z y x", "u3 u2 u1"] {
                let text = format!("{}\n{rows}", headings.replace(' ', between_headings));
                assert_eq!(loaded(&text).0, POINTS, "{text}");
            }
        }
    }
}

#[test]
fn rows_that_start_with_a_colour_may_have_a_delimiter_of_their_own() {
    assert_eq!(loaded("color,x,y,z\n#f00 5.5 1.5 2.5\n#0f0 6.5 2.5 3.5\n").0, POINTS);
}

#[test]
fn a_comment_with_commas_heads_rows_with_semicolons() {
    for text in [
        "# x, y, z\n5.5;1.5;2.5\n6.5;2.5;3.5\n",
        "# x, y, z\n5,5;1,5;2,5\n6,5;2,5;3,5\n",
        "# z, y, x\n2,5;1,5;5,5\n3,5;2,5;6,5\n",
    ] {
        assert_eq!(loaded(text), (POINTS.into(), String::new()), "{text}");
    }
}

#[test]
fn a_comment_that_names_x_y_and_z_makes_no_row_number_a_coordinate() {
    for comment in ["# x, y, z", "# x y z", "# x y z coordinates", "# x, y, z, cluster"] {
        for headings in ["  0 1 2", "  u1 u2 u3"] {
            let text = format!("{comment}\n{headings}\n{NUMBERED_ROWS}");
            assert_eq!(loaded(&text).0, POINTS, "{text}");
        }
    }
    for comment in ["# x, y, z", "# x y z coordinates"] {
        let message = refusal(format!("{comment}\n  e n h\n{NUMBERED_ROWS}"));
        assert!(message.contains("Columns found: e, n, h."), "{message}");
    }
}

#[test]
fn a_comment_heads_the_rows_across_units_and_other_names() {
    for between in ["m m m", "east north up", "My first scan"] {
        assert_eq!(loaded(&format!("# x y z\n{between}\n{ROWS}")).0, POINTS, "{between}");
    }
    assert_eq!(loaded(&format!("# x, y, z\nm m m\n{ROWS}")).0, POINTS);
}

#[test]
fn a_remark_among_the_rows_or_below_them_heads_nothing() {
    for text in [
        ROWS.replacen('\n', "\n# z, y, x\n", 1),
        format!("{ROWS}z y x\n"),
        format!("x y z\n{ROWS}# z, y, x\n"),
    ] {
        assert_eq!(loaded(&text).0, POINTS, "{text}");
    }
}

#[test]
fn a_comment_in_words_shifts_no_list_of_numbers() {
    assert_eq!(loaded("# columns: x y z\n5.5,1.5,2.5,9\n6.5,2.5,3.5,9\n").0, POINTS);
}

#[test]
fn settings_above_a_table_do_not_decide_its_delimiter() {
    assert_eq!(loaded(&format!("Origin,1,2\nScale,1,1\n{ROWS}")).0, POINTS);
    assert_eq!(loaded(&format!("Origin 1 2\nScale 1 1\n{}", ROWS.replace(' ', ";"))).0, POINTS);
}

#[test]
fn headings_hold_above_any_number_of_rows_with_no_position() {
    for count in [150, 2_500] {
        let text = format!("name,ra,dec\n{}east,06 00 00,+00 00 00\n", "NGC 1,,\n".repeat(count));
        assert_eq!(loaded(&text).0, [[0.0, 1.0, 0.0]]);
    }
    let text = format!("name,x,y,z\n{}b,1,2,3\n", "a,,,\n".repeat(2_500));
    assert_eq!(loaded(&text).0, [[1.0, 2.0, 3.0]]);
}

#[test]
fn a_title_that_mentions_the_sky_heads_no_wider_table() {
    assert_eq!(loaded("RA and Dec map\n5.5 1.5 2.5 4 5 6\n6.5 2.5 3.5 4 5 6\n").0, POINTS);
}

#[test]
fn headings_are_found_below_many_comments_that_name_positions() {
    let comments = "# x, y, z of the run\n".repeat(500);
    assert_eq!(loaded(&format!("{comments}id,x,y,z\n7,5.5,1.5,2.5\n8,6.5,2.5,3.5\n")).0, POINTS);
}

#[test]
fn a_label_before_the_headings_shifts_no_column() {
    for label in ["Columns:", "# columns:"] {
        assert_eq!(loaded(&format!("{label} id x y z\n{NUMBERED_ROWS}")).0, POINTS, "{label}");
    }
}

#[test]
fn headings_between_bars_stand_above_their_own_columns() {
    let rows = "  1  0.5  6.0  0.0\n  2  0.7  0.0  90.0\n";
    for headings in [
        "|n|gap |ra (h)|dec|\n",
        "| n | gap | ra (h) | dec |\n",
        "n | gap | ra (h) | dec\n",
        "\\fixlen = T\n\\ near 12 30\n|n  |gap   |ra    |dec   |\n|int|double|double|double|\n|   |arcsec|hours |deg   |\n|null|null|null|null|\n",
    ] {
        let (positions, notes) = loaded(&format!("{headings}{rows}"));
        assert_eq!(positions, [[0.0, 1.0, 0.0], [0.0, 0.0, 1.0]], "{headings}");
        assert!(!notes.contains("Skipped"), "{notes} for {headings}");
    }
}

#[test]
fn between_tabs_a_heading_keeps_its_spaces() {
    let text = "Blob\tCentre X\tCentre Y\tZ Plane\n1\t5.5\t1.5\t9\n";
    assert_eq!(loaded(text).0, [[5.5, 1.5, 0.0]]);
    let text = "Blob\tX Ray\tY Chromosome\tZ Score\n1\t5.5\t1.5\t9\n";
    assert!(refusal(text).contains("found: Blob, X Ray, Y Chromosome, Z Score."));
}

#[test]
fn a_numbered_legend_heads_its_columns() {
    for legend in [
        "# 1 SERIAL\n# 2 X_WORLD  Position along x [m]\n# 3 Y_WORLD [m]\n# 4 Z_WORLD [m]\n",
        "# (0) id\n# (1) x\n# (2) y\n# (3) z\n# 12 May 2020\n",
        "# Run 7\n# Column 1: id\n# Column 2: x\n# Column 3: y\n# Column 4: z\n",
    ] {
        assert_eq!(loaded(&format!("{legend}{NUMBERED_ROWS}")).0, POINTS, "{legend}");
    }
    let with_vector = "# 1 FLUX\n# 3 X\n# 4 Y\n# 5 APER\n9 9 5.5 1.5 1 2 3 4 5\n";
    assert_eq!(loaded(with_vector).0, [[5.5, 1.5, 0.0]]);
    let unknown = format!("# 1 SERIAL\n# 2 AGE\n# 3 MASS\n# 4 FLUX\n{NUMBERED_ROWS}");
    assert!(refusal(unknown).contains("Columns found: SERIAL, AGE, MASS, FLUX."));
    for remarks in ["# 1. Aligned\n# 2. Thinned", "# 3 points", "# 1 scan\n# 2021 March"] {
        assert_eq!(loaded(&format!("{remarks}\n{ROWS}")).0, POINTS, "{remarks}");
    }
    let in_hours = "# 1 id\n# 2 RA (hours)\n# 3 Dec (deg)\n# 4 Distance modulus\n1 6 0 31.2\n";
    assert_eq!(loaded(in_hours).0, [[0.0, 1.0, 0.0]]);
}

#[test]
fn numbers_among_the_headings_make_no_row_of_them() {
    for headings in ["2020,2021,x,y,z", "flux at 3 or 5 mm,k,x,y,z", "Band 1\tBand 2\tx\ty\tz"] {
        let delimiter = if headings.contains('\t') { "\t" } else { "," };
        let rows = "7 8 5.5 1.5 2.5\n7 8 6.5 2.5 3.5\n".replace(' ', delimiter);
        assert_eq!(loaded(&format!("{headings}\n{rows}")).0, POINTS, "{headings}");
    }
}
