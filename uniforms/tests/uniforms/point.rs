use becalm_uniforms::{Bias, FadeBand, PointBlock, PointSettings, bytemuck::bytes_of, glam::Mat4};

use crate::{Layout, Member, naga_layout};

const OFFSETS: [(&str, usize); 16] = [
    ("view_proj", 0),
    ("viewport_px", 64),
    ("selected", 80),
    ("source_code", 84),
    ("point_size_px", 88),
    ("brightness", 92),
    ("camera_position", 96),
    ("px_per_rad", 108),
    ("highlight_fallback", 112),
    ("real_only", 116),
    ("depth_fade", 120),
    ("bias_mode", 128),
    ("abs_mag_limit", 132),
    ("fade_start_px", 160),
    ("fade_end_px", 164),
    ("pick_pass", 168),
];

/// Every setting is away from its default.
fn busy() -> PointSettings {
    let mut settings = PointSettings::default();
    settings.view_proj = Mat4::from_cols_array(&std::array::from_fn(|i| i as f32 + 1.0));
    settings.viewport_px = [1920.0, 1080.0].into();
    settings.selected = Some(0x0812_3456);
    settings.point_size_px = 1.1;
    settings.brightness = 0.5;
    settings.camera_position = [-1.0, -2.0, -3.0].into();
    settings.px_per_rad = 1000.0;
    settings.highlight_fallback = true;
    settings.real_only = true;
    settings.depth_fade = true;
    settings.bias = Bias::VolumeLimited { abs_mag_limit: -19.0 };
    settings.fade = Some(FadeBand { start_px: 8.0, end_px: 14.0 });
    settings
}

fn word(block: &PointBlock, offset: usize) -> u32 {
    u32::from_le_bytes(bytes_of(block)[offset..][..4].try_into().unwrap())
}

#[test]
fn rust_and_naga_have_the_published_offsets() {
    let fields = PointBlock::FIELDS.iter().filter(|field| !field.is_padding());
    assert_eq!(fields.map(|field| (field.name(), field.offset())).collect::<Vec<_>>(), OFFSETS);

    let Layout { mut members, size } = naga_layout(&PointBlock::wgsl(), "PointBlock").unwrap();
    members.retain(|member| !member.name.starts_with('_'));
    assert_eq!(members, OFFSETS.map(|(name, offset)| Member::new(name, offset)));
    assert_eq!((size, size_of::<PointBlock>()), (176, 176));
}

#[test]
fn golden_bytes() {
    let expected = "\
        0000803f 00000040 00004040 00008040  0000a040 0000c040 0000e040 00000041
        00001041 00002041 00003041 00004041  00005041 00006041 00007041 00008041
        0000f044 00008744 00000000 00000000  56341208 00000000 cdcc8c3f 0000003f
        000080bf 000000c0 000040c0 00007a44  01000000 01000000 01000000 00000000
        01000000 000098c1 00000000 00000000  00000000 00000000 00000000 00000000
        00000041 00006041 00000000 00000000";
    let block = PointBlock::pack(&busy());
    let hex: String = bytes_of(&block).iter().map(|byte| format!("{byte:02x}")).collect();
    assert_eq!(hex, expected.split_whitespace().collect::<String>());
}

#[test]
fn padding_and_reserved_words_are_zero() {
    let block = PointBlock::pack(&busy());
    for offset in [72, 76, 84, 124, 136, 140, 144, 148, 152, 156, 172] {
        assert_eq!((word(&block, offset), word(&block.for_pick(4.0), offset)), (0, 0), "{offset}");
    }
}

#[test]
fn by_default_nothing_is_selected_biased_or_faded() {
    let block = PointBlock::pack(&PointSettings::default());
    assert_eq!((block.selected, block.point_size_px, block.brightness), (0xFFFF_FFFF, 2.5, 1.0));
    assert_eq!(bytes_of(&block)[112..], [0; 64]);
}

#[test]
fn each_switch_and_mode_has_its_own_word() {
    let words = |edit: fn(&mut PointSettings)| {
        let mut settings = PointSettings::default();
        edit(&mut settings);
        [112, 116, 120, 128].map(|offset| word(&PointBlock::pack(&settings), offset))
    };
    assert_eq!(words(|s| s.highlight_fallback = true), [1, 0, 0, 0]);
    assert_eq!(words(|s| s.real_only = true), [0, 1, 0, 0]);
    assert_eq!(words(|s| s.depth_fade = true), [0, 0, 1, 0]);
    assert_eq!(words(|s| s.bias = Bias::VMax), [0, 0, 0, 2]);
    assert_eq!(words(|s| s.bias = Bias::Schechter), [0, 0, 0, 3]);
    assert_eq!(words(|s| s.bias = Bias::Angular), [0, 0, 0, 4]);
}

#[test]
fn a_pick_overrides_exactly_twelve_bytes() {
    let block = PointBlock::pack(&busy());
    let mut expected = bytes_of(&block).to_vec();
    expected[80..84].copy_from_slice(&[0xFF; 4]);
    expected[88..92].copy_from_slice(&(1.1_f32 + 4.0).to_le_bytes());
    expected[168..172].copy_from_slice(&[1, 0, 0, 0]);
    assert_eq!(bytes_of(&block.for_pick(4.0)), expected);
}
