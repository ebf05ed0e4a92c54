//! Seeded mutations of small catalogues. `BECALM_FUZZ_CASES` raises their number.

use proptest::{
    collection::vec,
    prelude::*,
    sample::{Index, select},
    test_runner::RngSeed,
};

use super::{CLEAN, SKY, read};

const SEEDS: &[&str] = &[
    CLEAN,
    SKY,
    "# A title\r\nName;RA (h);Dec;z;B-Mag;V-Mag\r\n;h;deg\r\n\"a;\r\nb\";01:02:03,5;-00 30 00;0,01;9;8,5\r\n",
    "colour\tradius\tabsmag\tx\ty\tz\r#ff8000\t1,234.5\t-3\t1e3\t−2\t.5\rred\t0\t4\t1\t2\t3",
];
const TOKENS: &[&str] = &[
    ",", ";", "\t", "\n", "\r", "\"", " ", "#", ".", ":", "-", "−", "°", "(", "é", "\u{a0}",
    "\u{feff}", "\0", "0", "000", "e38", "e-320", "e308", "nan", "inf", "x", "z", "ra", "deg",
    "(rad)", "(Gpc)", "(km)", "(mas)", "(err)", "total",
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
        rng_seed: RngSeed::Fixed(5),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn damaged_files_give_drawable_points_or_an_error(
        seed in select(SEEDS),
        edits in vec((any::<Index>(), edit()), 1..8),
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
        if let Ok(catalogue) = read(&bytes) {
            prop_assert!(!catalogue.points.is_empty());
            prop_assert!([0, catalogue.points.len()].contains(&catalogue.names.ends.len()));
            for point in &catalogue.points {
                prop_assert!(point.position.length().is_finite(), "{point:?}");
                prop_assert!(point.radius >= 0.0 && !point.magnitude.is_infinite(), "{point:?}");
            }
        }
    }
}
