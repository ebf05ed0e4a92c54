//! Seeded mutations of small catalogues. `BECALM_FUZZ_CASES` raises their number, and
//! `BECALM_SEED` changes them.

use proptest::{
    collection::vec,
    prelude::*,
    sample::{Index, select},
    test_runner::RngSeed,
};

use super::{CLEAN, SKY, read_with};

const SEEDS: &[&str] = &[
    CLEAN,
    SKY,
    "# A title\r\nName;RA (h);Dec;z;B-Mag;V-Mag\r\n;h;deg\r\n\"a;\r\nb\";01:02:03,5;-00 30 00;0,01;9;8,5\r\n",
    "colour\tradius\tabsmag\tx\ty\tz\r#ff8000\t1,234.5\t-3\t1e3\t−2\t.5\rred\t0\t4\t1\t2\t3",
    "3\n0 0  0 -9 255 0 0\n1\t0 0 4 0 255 0\r\n 0 1.5 0 7 0 0 255\n",
    "# name X (m) Y (m) r g b\n\"a b\" 500000.03 4000000.03 1 0.5 0\n",
    "id,ra,dec,parallax,cz,B-V\n,deg,deg,mas,km/s,mag\n--,--,--,--,--,--\na,9,0,10,700,0.6\n",
    "1;2,5\n3;4\n",
    ",0,1,2\n0,5.5,1.5,2.5\n1,6,2,3\n",
    "\"u 1\" \"u 2\" \"k\"\n\"1\" 1.5 2.5 \"a\"\"b\"\n\"2\" 3 4 NA\n",
    "# ID, X, Y, Z, SEEN[]\n7 1.5 2.5 3.5 1 10\n9 -1 0.5 2\n",
    "k,alpha,delta,w\na,06:00:00,+10:00:00,1.5\n",
    "name ra dec\na 90 0\n",
    "# 1 N\n# 2 X_IMAGE [px]\n# 3 Y_IMAGE [px]\n1 2.5 3.5\n",
    "|n|lat|lon|\n|int|real|real|\n 1 2.5 3.5\n",
    "ply\nformat ascii 1.0\nelement a 1\nproperty list uchar int b\nelement vertex 2\nproperty float x\nproperty float y\nproperty uchar red\nend_header\n1 7\n1 2 3\n4 5 6\n",
];
const COLUMNS: &[&str] = &[
    "x=1",
    "y=2",
    "z=",
    "ra=1 (h)",
    "dec=y",
    "cz=z",
    "distance=dec (Gpc)",
    "parallax=3 (rad)",
    "name=x",
    "red=radius",
    "radius=distance (mm)",
    "redshift=",
];
const TOKENS: &[&str] = &[
    ",", ";", "\t", "\n", "\r", "\"", " ", "#", ".", ":", "-", "−", "°", "(", "é", "\u{a0}",
    "\u{feff}", "\0", "0", "000", "e38", "e-320", "e308", "nan", "inf", "x", "z", "ra", "deg",
    "(rad)", "(Gpc)", "(km)", "(mas)", "(err)", "total", "--", "[", "km/s", "y", "%",
];

#[derive(Clone, Debug)]
enum Edit {
    Insert(&'static str),
    Overwrite(u8),
    Delete(usize),
    Repeat(usize),
    Widen,
}

fn edit() -> impl Strategy<Value = Edit> {
    prop_oneof![
        20 => select(TOKENS).prop_map(Edit::Insert),
        4 => any::<u8>().prop_map(Edit::Overwrite),
        8 => (1..12usize).prop_map(Edit::Delete),
        4 => (1..40usize).prop_map(Edit::Repeat),
        1 => Just(Edit::Widen),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: std::env::var("BECALM_FUZZ_CASES").map_or(500, |cases| cases.parse().unwrap()),
        rng_seed: RngSeed::Fixed(std::env::var("BECALM_SEED").map_or(5, |s| s.parse().unwrap())),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn damaged_files_give_drawable_points_or_an_error(
        seed in select(SEEDS),
        edits in vec((any::<Index>(), edit()), 1..8),
        columns in prop_oneof![Just(vec![]), vec(select(COLUMNS), 1..4)],
    ) {
        let mut bytes = seed.as_bytes().to_vec();
        for (at, edit) in edits {
            let at = at.index(bytes.len() + 1);
            let span = |length: usize| at..bytes.len().min(at + length);
            let (range, new) = match edit {
                Edit::Insert(token) => (span(0), token.into()),
                Edit::Overwrite(byte) => (span(1), vec![byte]),
                Edit::Delete(length) => (span(length), vec![]),
                Edit::Repeat(length) => (span(0), bytes[span(length)].to_vec()),
                Edit::Widen => (0..bytes.len(), bytes.iter().flat_map(|&byte| [byte, 0]).collect()),
            };
            bytes.splice(range, new);
        }
        if let Ok(catalogue) = read_with(&bytes, &columns) {
            prop_assert!(!catalogue.appearances.is_empty());
            prop_assert_eq!(catalogue.positions.len(), catalogue.appearances.len());
            prop_assert_eq!(catalogue.names.get(catalogue.appearances.len()), None);
            for (position, point) in catalogue.positions.iter().zip(&catalogue.appearances) {
                prop_assert!(position.as_vec3().length().is_finite(), "{position}");
                prop_assert!(point.radius >= 0.0 && !point.magnitude.is_infinite(), "{point:?}");
            }
        }
    }
}
