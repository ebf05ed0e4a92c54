//! Rows that are split by spaces may differ in length beyond the columns that are used.

use super::*;

const POINTS: [[f64; 3]; 2] = [[1.5, 2.5, 3.5], [4.0, 5.0, 6.0]];

#[test]
fn a_ragged_tail_is_left_out_with_a_note() {
    for text in [
        "x y z\n1.5 2.5 3.5\n4 5 6 7 8\n",
        "x y z\n1.5 2.5 3.5 9\n4 5 6 9\n",
        "x y z a b\n1.5 2.5 3.5 8 9\n4 5 6\n",
        "  x    y    z  flag\n1.5  2.5  3.5  9\n4.0  5.0  6.0\n",
        "name x y z remark\na 1.5 2.5 3.5\nb 4 5 6 seen twice\n",
        "name x y z\na 1.5 2.5 3.5 9\nb 4.0 5.0 6.0 9\n",
        "# id x y z\n7 1.5 2.5 3.5 1 10\n9 4 5 6\n",
        "1.5 2.5 3.5 1 10 2\n4 5 6 1\n",
    ] {
        let (positions, notes) = loaded(text);
        assert_eq!(positions, POINTS, "{text}");
        assert!(notes.contains("tail") && !notes.contains("Skipped"), "{notes} for {text}");
    }
}

#[test]
fn headings_with_commas_may_stand_above_rows_with_spaces() {
    let text = "# Points:\n#  POINT_ID, X, Y, Z, R, G, B, TRACK[] as (VIEW, SPOT)\n# Count: 2, mean: 1.5\n\
        7 1.5 2.5 3.5 255 0 0 1 10\n# 8 0 0 0 0 0 0 1 10 2 11\n9 4 5 6 0 255 0 1 12 2 13\n";
    for text in [text, &text.replace(", ", ",")] {
        let catalogue = read(text).unwrap();
        assert_eq!(positions(&catalogue), POINTS, "{text}");
        assert_eq!(catalogue.appearances[0].color, [255, 0, 0]);
    }
    assert!(refusal("# x, y, z\nid e n h\n7 1.5 2.5 3.5\n").contains("found: id, e, n, h."));
}

#[test]
fn a_row_whose_cells_may_have_shifted_is_skipped() {
    for text in [
        "name x y z flag\na 1.5 2.5 3.5 0\nNGC 224 7 8 9 0\nb 4 5 6 0\n",
        "name mass x y z\na 1.1 1.5 2.5 3.5\nAlpha Cen 1.1 7.5 8 9\nb 1.1 4 5 6\n",
        "x y z flag\n1.5 2.5 3.5 0\n7  9 0\n4 5 6 0\n",
        "x y z flag\n1.5 2.5 3.5 0\n 8 9 0\n4 5 6 0\n",
        "  x    y    z  flag\n1.5  2.5  3.5  0\n7.0       9.0  0\n4.0  5.0  6.0  0\n",
        "1.5\t2.5\t3.5\t0\n7\t\t9\t0\n4\t5\t6\t0\n",
    ] {
        let (positions, notes) = loaded(text);
        assert_eq!(positions, POINTS, "{text}");
        assert!(notes.contains("Skipped 1 row with more or fewer words"), "{notes} for {text}");
    }
    for text in ["ra dec\n12 30 00 +10 20 30\n", "Columns x y z flag\n1.5 2.5 3.5 0\n"] {
        assert!(refusal(text).contains("more or fewer words"), "{text}");
    }
}

#[test]
fn the_keyword_before_a_pcd_file_s_headings_shifts_no_column() {
    let text = "VERSION 0.7\nFIELDS x y z rgb\nSIZE 4 4 4 4\nDATA ascii\n1.5 2.5 3.5 9\n4 5 6 9\n";
    assert_eq!(loaded(text).0, POINTS);
}

#[test]
fn a_comment_in_prose_heads_no_ragged_table() {
    assert_eq!(loaded("# with x and y in metres\n1.5 2.5 3.5 9 9\n4 5 6 9\n").0, POINTS);
}

#[test]
fn between_commas_an_extra_cell_stays_a_fault() {
    let (positions, notes) = loaded("x,y,z,flag\n1.5,2.5,3.5,0\n7,8,9,0,1\n4,5,6,0\n");
    assert_eq!(positions, POINTS);
    assert!(notes.contains("Skipped 1 row with more cells than headings"), "{notes}");
}

#[test]
fn headings_with_spaces_may_stand_above_rows_with_commas() {
    assert_eq!(loaded("x y z\n1, 2, 3\n4, 5, 6\n").0, [[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]);
    assert_eq!(loaded("z y x\n3.5,2.5,1.5\n6,5,4\n").0, POINTS);
    assert_eq!(loaded("x y\n1, 2\n4, 5\n").0, [[1.0, 2.0, 0.0], [4.0, 5.0, 0.0]]);
}
