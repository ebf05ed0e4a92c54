//! Textures seen from afar: each square here is 8 pixels wide, and its texture far wider.

use becalm_renderer::{Filter, Mipmaps};

use super::*;

const MASK: AlphaMode = AlphaMode::Mask { cutoff: 0.5 };

/// Shows a texture as a material's own on the left, and as an instance's on the right.
fn wear(stage: &mut Stage, y: f32, texture: &Texture, mut material: Material) {
    let bare = stage.add([square(material.clone())]);
    let layer = stage.layer.add_texture(texture).unwrap();
    stage.layer.insert(bare, Instance { texture: layer, ..at(4.0, y, 0.0) }).unwrap();
    material.texture = Some(texture.clone());
    let textured = stage.add([square(material)]);
    stage.layer.insert(textured, at(-4.0, y, 0.0)).unwrap();
}

/// A pattern of upright stripes, 64 times over.
fn stripes(pattern: &[[u8; 4]]) -> Texture {
    Texture::new(64 * pattern.len() as u32, 1, pattern.concat().repeat(64)).unwrap()
}

/// The middle row of the square at `x` and `y`.
fn row(stage: &Stage, x: f32, y: f32) -> [[u8; 3]; 8] {
    std::array::from_fn(|column| stage.color(x - 0.875 + column as f32 / 4.0, y))
}

#[test]
fn a_sampler_without_mipmaps_keeps_texels_apart() {
    let mut stage = Stage::new();
    // Of 200 texels, the pixels' centres fall on the 13th, the 38th and so on: red and blue in
    // turn. They fall a little off those texels' centres, so interpolating would mix the two.
    let [red, blue, clear] = [[255, 0, 0, 255], [0, 0, 255, 255], [0, 0, 255, 0]];
    for (y, other, alpha_mode) in [(4.0, blue, AlphaMode::Opaque), (-4.0, clear, MASK)] {
        let texture = Texture::new(200, 1, [red, other].concat().repeat(100)).unwrap();
        let mut material = material(|m| m.alpha_mode = alpha_mode);
        material.sampler.min_filter = Filter::Nearest;
        material.sampler.mipmaps = Mipmaps::Off;
        wear(&mut stage, y, &texture, material);
    }
    stage.camera *= at(0.0025, 0.0, 0.0).matrix;
    stage.frame();
    for x in [-4.0, 4.0] {
        assert_eq!(row(&stage, x, 4.0), *[RED, BLUE].repeat(4));
        assert_eq!(row(&stage, x, -4.0), *[RED, BLACK].repeat(4));
    }
}

#[test]
fn clear_texels_lend_their_colour_only_to_an_opaque_material() {
    let mut stage = Stage::new();
    let texture = stripes(&[[255, 0, 0, 255], [255, 0, 0, 255], [255, 0, 0, 255], [0, 0, 255, 0]]);
    let cases = [
        (4.0, AlphaMode::Opaque, [0.75, 0.0, 0.25]),
        (0.0, MASK, [1.0, 0.0, 0.0]),
        (-4.0, AlphaMode::Blend, [0.75, 0.0, 0.0]),
    ];
    for (y, alpha_mode, _) in cases {
        wear(&mut stage, y, &texture, material(|m| m.alpha_mode = alpha_mode));
    }
    stage.frame();
    for (y, _, light) in cases {
        stage.assert_light(-4.0, y, light);
        stage.assert_light(4.0, y, light);
    }
}

#[test]
fn the_last_texel_of_an_odd_side_counts_too() {
    let mut stage = Stage::new();
    let texels = [[0, 0, 0, 255].repeat(2), vec![255; 4]].concat();
    let textured = material(|m| m.texture = Some(Texture::new(1, 3, texels).unwrap()));
    let model = stage.add([square(textured)]);
    // It is one pixel high, so only the last level is read.
    let flat = at(0.0, -0.125, 0.0).matrix * Mat4::from_scale(Vec3::new(1.0, 0.125, 1.0));
    stage.layer.insert(model, placed(flat)).unwrap();
    stage.frame();
    stage.assert_light(0.0, -0.125, [1.0 / 3.0; 3]);
}
