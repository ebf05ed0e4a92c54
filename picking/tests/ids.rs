//! Ids.

use becalm_picking::{IdError, IdLayout, Source};

#[test]
fn the_default_split_is_5_and_27_bits_stored_plus_one() {
    let id = IdLayout::default().pack(Source::new(3), 9).unwrap();
    assert_eq!(id.get(), 0x1800_0009);
    assert_eq!(id.texel(7, 0.5), [0x1800_000a, 0x3f00_0000, 7, 0]);
    assert_eq!(IdLayout::new(5), Ok(IdLayout::default()));
}

#[test]
fn what_does_not_fit_is_an_error_with_its_value() {
    let ids = IdLayout::default();
    let last = (1 << 27) - 1;
    assert_eq!(ids.pack(Source::new(31), 0), Err(IdError::Source { number: 31, max: 30 }));
    let too_many = IdError::Index { index: last.into(), max: last - 1 };
    assert_eq!(ids.pack(Source::new(0), last), Err(too_many));
    assert_eq!(ids.check(Source::new(30), last as usize), Ok(()));
    assert_eq!(ids.check(Source::new(30), last as usize + 1), Err(too_many));
    assert!(matches!(ids.check(Source::new(0), usize::MAX), Err(IdError::Index { .. })));
    assert!(matches!(ids.check(Source::new(31), 0), Err(IdError::Source { .. })));
    assert_eq!([0, 32].map(IdLayout::new), [0, 32].map(|bits| Err(IdError::SourceBits(bits))));
}

#[test]
fn every_split_round_trips_up_to_its_limits() {
    for bits in 1..32 {
        let ids = IdLayout::new(bits).unwrap();
        let max_source = ids.max_source();
        let max_index = ids.max_index();
        assert_eq!(max_source.get(), (1 << bits) - 2);
        assert_eq!(max_index, (1 << (32 - bits)) - 2);
        for (source, index) in [(Source::new(0), 0), (max_source, 0), (max_source, max_index)] {
            let id = ids.pack(source, index).unwrap();
            let object = ids.object(id.texel(5, 0.0)).unwrap();
            assert_eq!(
                (object.source, object.index, object.tag, object.id),
                (source, index, 5, id)
            );
        }
    }
}

#[test]
fn background_and_the_reserved_source_name_nothing() {
    for stored in [0, (31 << 27) + 1, 1 << 27, u32::MAX] {
        assert_eq!(IdLayout::default().object([stored, 0, 0, 0]), None, "{stored:#x}");
    }
}

#[test]
fn the_wgsl_has_the_layouts_constants() {
    let wgsl = IdLayout::new(8).unwrap().wgsl();
    for text in ["= 4278190080u;", "source <= 254u", "index <= 16777214u", "source << 24u"] {
        assert!(wgsl.contains(text), "no {text} in {wgsl}");
    }
}
