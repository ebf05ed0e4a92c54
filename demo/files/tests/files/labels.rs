//! The row numbers and row names that pandas and R write are no coordinate.

use super::*;

const POINTS: [[f64; 3]; 2] = [[5.5, 1.5, 2.5], [6.5, 2.5, 3.5]];

#[test]
fn a_first_column_with_an_empty_heading_or_none_is_passed_over() {
    for text in [
        // pandas: with names, without them, without its index, and between spaces.
        ",umap_x,umap_y,umap_z\n0,5.5,1.5,2.5\n1,6.5,2.5,3.5\n",
        ",,u1,u2,u3\na,0,5.5,1.5,2.5\na,1,6.5,2.5,3.5\n",
        "u3,u2,u1,\n2.5,1.5,5.5,0\n3.5,2.5,6.5,1\n",
        "Unnamed: 0,u1,u2,u3\n0,5.5,1.5,2.5\n1,6.5,2.5,3.5\n",
        ",0,1,2\n0,5.5,1.5,2.5\n1,6.5,2.5,3.5\n",
        ",0,1,2,cluster\n0,5.5,1.5,2.5,7\n1,6.5,2.5,3.5,7\n",
        "\t0\t1\t2\n0\t5.5\t1.5\t2.5\n1\t6.5\t2.5\t3.5\n",
        " x y z\n0 5.5 1.5 2.5\n1 6.5 2.5 3.5\n",
        "     x    y    z\n17  5.5  1.5  2.5\n4   6.5  2.5  3.5\n",
        "     0    1    2\n0  5.5  1.5  2.5\n1  6.5  2.5  3.5\n",
        " id x y z\n0 101 5.5 1.5 2.5\n1 102 6.5 2.5 3.5\n",
        // R: write.csv, write.csv2, and write.table with each separator.
        "\"\",\"V1\",\"V2\",\"V3\"\n\"1\",5.5,1.5,2.5\n\"2\",6.5,2.5,3.5\n",
        "\"\";\"V1\";\"V2\";\"V3\"\n\"1\";5,5;1,5;2,5\n\"2\";6,5;2,5;3,5\n",
        "\"x\" \"y\" \"z\"\n\"1\" 5.5 1.5 2.5\n\"2\" 6.5 2.5 3.5\n",
        "\"name\" \"x\" \"y\" \"z\"\n\"1\" \"a b\" 5.5 1.5 2.5\n\"2\" \"c\" 6.5 2.5 3.5\n",
        "\"x\",\"y\",\"z\"\n\"1\",5.5,1.5,2.5\n\"2\",6.5,2.5,3.5\n",
        "PC1\tPC2\tPC3\nAAAC-1\t5.5\t1.5\t2.5\nAAAG-1\t6.5\t2.5\t3.5\n",
        "PC1 PC2 PC3\n1 5.5 1.5 2.5\n2 6.5 2.5 3.5\n",
    ] {
        let (positions, notes) = loaded(text);
        assert_eq!(positions, POINTS, "{text}");
        assert!(!notes.is_empty() && !notes.contains("Skipped"), "{notes} for {text}");
    }
    assert_eq!(loaded(",0,1\n0,5,1\n1,6,2\n").0, [[5.0, 1.0, 0.0], [6.0, 2.0, 0.0]]);
}

#[test]
fn a_first_column_that_only_looks_like_row_numbers_stays() {
    assert_eq!(loaded("0,1,2\n3,4,5\n").0, [[0.0, 1.0, 2.0], [3.0, 4.0, 5.0]]);
    assert_eq!(loaded("My grid\n0 0 1.5\n1 0 2.5\n").0, [[0.0, 0.0, 1.5], [1.0, 0.0, 2.5]]);
    assert_eq!(loaded("My scan,,\n5.5,1.5,2.5\n6.5,2.5,3.5\n").0, POINTS);
    assert!(refusal("x,y,z\n0,5.5,1.5,2.5\n1,6.5,2.5,3.5\n").contains("more cells than headings"));
}
