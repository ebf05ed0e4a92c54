//! What attributes and materials do to the picture.

use becalm_renderer::instancing::TextureLayer;
use becalm_renderer::{Filter, glam::Vec4};

use super::*;

#[test]
fn light_sky_light_and_emissive_add_up() {
    let mut stage = Stage::new();
    let lit = stage.add([square(Material::default())]);
    let handle = stage.layer.insert(lit, Instance::default()).unwrap();
    let mut light_with = |light, sky_light, emissive| {
        stage.layer.set(handle, Instance::LIGHT, light).unwrap();
        stage.layer.set(handle, Instance::SKY_LIGHT, sky_light).unwrap();
        stage.layer.set(handle, Instance::EMISSIVE, emissive).unwrap();
        stage.frame();
        stage.color(0.0, 0.0).map(|code| ((f32::from(code) / 255.0 + 0.055) / 1.055).powf(2.4))
    };
    let key = light_with(1.0, 0.0, Vec4::ZERO);
    let sky = light_with(0.0, 1.0, Vec4::ZERO);
    assert!(key[0] > key[2] && sky[2] > sky[0] && sky[0] > 0.1, "{key:?} is warm and {sky:?} cool");
    let glow = Vec4::new(0.1, 0.0, 0.05, 2.0);
    light_with(0.5, 0.25, glow);
    stage.assert_light(
        0.0,
        0.0,
        [0, 1, 2].map(|i| 0.5 * key[i] + 0.25 * sky[i] + glow[i] * glow.w),
    );
}

#[test]
fn an_unlit_material_ignores_light_and_keeps_its_own_glow() {
    let mut stage = Stage::new();
    let mut glowing = unlit();
    glowing.base_color = [0.5, 0.0, 0.0, 0.0];
    glowing.emissive = [0.0, 0.25, 0.0];
    let model = stage.add([square(glowing)]);
    stage
        .layer
        .insert(model, Instance { light: 0.0, sky_light: 0.0, ..Instance::default() })
        .unwrap();
    stage.frame();
    stage.assert_light(0.0, 0.0, [0.5, 0.25, 0.0]);
}

/// The reference is a model whose vertices were moved beforehand, with normals from its triangles.
#[test]
fn any_matrix_is_lit_as_the_shape_that_it_makes() {
    let mut stage = Stage::new();
    let faces = cube(&Material::default());
    let cube = stage.add(faces.clone());
    let turn = Mat4::from_rotation_x(0.5) * Mat4::from_rotation_y(0.7);
    let mut shear = Mat4::IDENTITY;
    shear.y_axis.x = 1.5;
    let scale = |x, y, z| Mat4::from_scale(Vec3::new(x, y, z));
    for matrix in [
        scale(4.0, 1.0, 2.0) * turn,
        scale(-4.0, 2.0, 1.0) * turn,
        turn * scale(-3.0, -3.0, -3.0),
        shear * scale(2.0, 2.0, 2.0) * turn,
        turn * scale(4.0, 4.0, 0.0),
        // Only a corner of this reaches the view.
        at(13.0, 5.0, 0.0).matrix * shear * scale(3.0, 3.0, 1.0),
    ] {
        let moved = faces.iter().map(|face| {
            let vertices = face
                .vertices()
                .iter()
                .map(|v| Vertex::new(matrix.transform_point3(v.position.into())));
            let mut indices = face.indices().to_vec();
            if matrix.determinant() < 0.0 {
                indices.reverse();
            }
            Primitive::new(vertices.collect(), indices, Material::default()).unwrap()
        });
        let reference = stage.add(moved);
        let [shown, expected] =
            [(cube, placed(matrix)), (reference, Instance::default())].map(|(model, instance)| {
                stage.layer.sync([(0, model, instance)]).unwrap();
                stage.frame();
                stage.picture.pixels.clone()
            });
        assert!(expected.iter().filter(|pixel| pixel[0] > 0).count() > 30);
        let differing =
            shown.iter().zip(&expected).filter(|(a, b)| (0..3).any(|i| a[i].abs_diff(b[i]) > 1));
        assert!(differing.count() <= 2, "{matrix}");
    }
}

#[test]
fn the_lighting_does_not_depend_on_the_unit_of_length() {
    let mut stage = Stage::new();
    let [one, tiny, huge] = [1.0, 1e-25, 1e25].map(|unit: f32| {
        let model =
            stage.add([square_at(Mat4::from_scale(Vec3::splat(1.0 / unit)), Material::default())]);
        stage.layer.sync([(0, model, placed(Mat4::from_scale(Vec3::splat(unit))))]).unwrap();
        stage.frame();
        stage.color(0.0, 0.0)
    });
    assert_ne!(one, BLACK);
    assert_eq!([tiny, huge], [one; 2]);
}

#[test]
fn only_a_double_sided_back_is_drawn_and_picked_whatever_is_mirrored() {
    let flip = Mat4::from_scale(Vec3::new(1.0, -1.0, 1.0));
    for direction in DIRECTIONS {
        let mut stage = Stage::with_direction(direction);
        let one_sided = stage.add([square(Material::default())]);
        let mut both_sides = Material::default();
        both_sides.double_sided = true;
        let two_sided = stage.add([square(both_sides)]);
        let back = Mat4::from_rotation_y(std::f32::consts::PI);
        let cases = [
            (-6.0, one_sided, Mat4::IDENTITY, true),
            (-2.0, one_sided, back, false),
            (2.0, two_sided, back, true),
        ];
        for camera in
            [orthographic(direction), perspective(direction), flip * perspective(direction)]
        {
            for mirror in [Mat4::IDENTITY, flip] {
                stage.camera = camera;
                let list = (0..).zip(cases).map(|(key, (x, model, turn, _))| {
                    (key, model, placed(at(x, 0.0, 0.0).matrix * turn * mirror))
                });
                stage.layer.sync(list).unwrap();
                stage.frame();
                let front = stage.color(-6.0, 0.0);
                assert_ne!(front, BLACK);
                for (x, _, _, shown) in cases {
                    assert_eq!(stage.color(x, 0.0), if shown { front } else { BLACK });
                    assert_eq!(stage.pick(x, 0.0).is_some(), shown);
                }
            }
        }
    }
}

#[test]
fn broken_instances_spoil_no_other() {
    let mut stage = Stage::new();
    for value in [f32::NAN, f32::INFINITY, f32::MAX, 0.0] {
        stage.put(placed(Mat4::from_cols_array(&[value; 16])));
        stage.put(Instance { opacity: 0.5, ..at(value, 0.0, value - 60.0) });
    }
    for opacity in [f32::NAN, -1.0, 0.0] {
        stage.put(Instance { opacity, ..at(0.0, 0.0, 1.0) });
    }
    let sound = stage.put(Instance { opacity: 7.0, ..Instance::default() });
    stage.frame();
    assert_eq!(stage.picture.pixels.iter().filter(|pixel| pixel[..3] != BLACK).count(), 64);
    assert_eq!(stage.color(0.0, 0.0), WHITE);
    assert_eq!(stage.pick(0.0, 0.0), Some(sound));
}

#[test]
fn each_instance_can_wear_a_texture_of_its_own_size() {
    let mut stage = Stage::new();
    let model = stage.add([square(material(|m| m.texture = Some(solid(4, 4, RED))))]);
    let place = |index: u32| [index % 6, index / 6].map(|cell| cell as f32 * 2.5 - 6.0);
    let color = |index: u32| [0, index as u8 * 10, 255 - index as u8 * 10];
    // Out of order, so that neighbours need other banks.
    let layers = (0..21).map(|index| index * 8 % 21).chain([2039, 2040, u32::MAX - 1, u32::MAX]);
    for (layer, index) in layers.clone().zip(0..) {
        let [x, y] = place(index);
        stage
            .layer
            .insert(model, Instance { texture: TextureLayer::new(layer), ..at(x, y, 0.0) })
            .unwrap();
    }
    for added in 0..=21 {
        stage.frame();
        for (layer, index) in layers.clone().zip(0..) {
            let [x, y] = place(index);
            assert_eq!(
                stage.color(x, y),
                if layer < added { color(layer) } else { RED },
                "{layer} of {added}"
            );
        }
        let texture = solid(if added == 3 { 8192 } else { added + 1 }, 1 + added % 5, color(added));
        assert_eq!(stage.layer.add_texture(&texture), Ok(TextureLayer::new(added)));
        assert!(stage.layer.changed());
    }
}

#[test]
fn textures_are_upright_and_fine_detail_averages_out() {
    let mut stage = Stage::new();
    let quarters = [RED, GREEN, BLUE, WHITE];
    let upright = Texture::new(2, 2, quarters.map(|[r, g, b]| [r, g, b, 255]).concat()).unwrap();
    let stripes = Texture::new(256, 1, [[255; 4], [0, 0, 0, 255]].concat().repeat(128)).unwrap();
    for (y, texture) in [(4.0, upright), (-4.0, stripes)] {
        let blocky = |m: &mut Material| {
            m.sampler.mag_filter = Filter::Nearest;
            m.sampler.min_filter = Filter::Nearest;
        };
        let bare = stage.add([square(material(blocky))]);
        let layer = stage.layer.add_texture(&texture).unwrap();
        stage.layer.insert(bare, Instance { texture: layer, ..at(4.0, y, 0.0) }).unwrap();
        let mut textured = material(blocky);
        textured.texture = Some(texture);
        let textured = stage.add([square(textured)]);
        stage.layer.insert(textured, at(-4.0, y, 0.0)).unwrap();
    }
    stage.frame();
    for x in [-4.0, 4.0] {
        let corners = [[-0.1, 4.1], [0.1, 4.1], [-0.1, 3.9], [0.1, 3.9]];
        assert_eq!(corners.map(|[dx, y]| stage.color(x + dx, y)), quarters);
        stage.assert_light(x, -4.0, [0.5; 3]);
    }
}

#[test]
fn holes_are_neither_drawn_nor_picked() {
    let mut stage = Stage::new();
    let backdrop = stage.put(tinted(
        placed(at(0.0, 0.0, -1.0).matrix * Mat4::from_scale(Vec3::splat(8.0))),
        BLUE,
        1.0,
    ));
    let custom = stage.layer.add_texture(&half_clear()).unwrap();
    for (alpha_mode, has_holes) in [
        (AlphaMode::Mask { cutoff: 0.5 }, true),
        (AlphaMode::Blend, true),
        (AlphaMode::Opaque, false),
    ] {
        for (own, texture) in [(Some(half_clear()), TextureLayer::NONE), (None, custom)] {
            let mut material = material(|m| m.alpha_mode = alpha_mode);
            material.texture = own;
            let model = stage.add([square(material)]);
            let handle =
                stage.layer.insert(model, Instance { texture, ..Instance::default() }).unwrap();
            stage.frame();
            let left = if has_holes { (BLUE, Some(backdrop)) } else { (WHITE, Some(handle)) };
            assert_eq!((stage.color(-0.5, 0.0), stage.pick(-0.5, 0.0)), left);
            assert_eq!((stage.color(0.5, 0.0), stage.pick(0.5, 0.0)), (WHITE, Some(handle)));
            stage.layer.remove_model(model).unwrap();
        }
    }
}

#[test]
fn an_alpha_that_equals_its_cutoff_is_solid_and_one_step_less_is_a_hole() {
    let mut stage = Stage::new();
    stage.camera = perspective(stage.direction);
    // Seen at a slant, even a constant alpha is rounded as it is interpolated.
    let slanted = placed(Mat4::from_rotation_y(0.9) * Mat4::from_scale(Vec3::splat(6.0)));
    let mut show = |material| {
        let model = stage.add([square(material)]);
        stage.layer.sync([(0, model, slanted)]).unwrap();
        stage.frame();
        let hits = (-8..8).filter(|&x| stage.hit(x as f32 / 4.0, 0.0).is_some()).count();
        (stage.picture.clone(), hits)
    };
    let solid = show(unlit());
    let nothing = show(masked(1.0001));
    assert_eq!([solid.1, nothing.1], [16, 0]);
    for cutoff in [255, 153, 77, 1] {
        for (code, expected) in [(cutoff, &solid), (cutoff - 1, &nothing)] {
            let mut by_color = masked(f32::from(cutoff) / 255.0);
            let mut by_texture = by_color.clone();
            by_color.base_color[3] = f32::from(code) / 255.0;
            by_texture.texture = Texture::new(2, 2, [255, 255, 255, code].repeat(4)).ok();
            assert!(show(by_color) == *expected, "a colour of {code} against {cutoff}");
            assert!(show(by_texture) == *expected, "a texture of {code} against {cutoff}");
        }
    }
}

#[test]
fn a_target_that_is_not_srgb_shows_the_same_colours() {
    let mut stage =
        Stage::with_format(DepthDirection::Standard, wgpu::TextureFormat::Rgba8Unorm, 1);
    stage.put(Instance { color: Vec3::new(0.5, 0.02, 1.0), ..Instance::default() });
    stage.frame();
    stage.assert_light(0.0, 0.0, [0.5, 0.02, 1.0]);
}

#[test]
fn multisampling_softens_edges_and_leaves_picks_alone() {
    let mut stage =
        Stage::with_format(DepthDirection::Reversed, wgpu::TextureFormat::Rgba8UnormSrgb, 4);
    let handle = stage.put(at(0.125, 0.0, 0.0));
    stage.put(tinted(at(4.0, 0.0, 0.0), WHITE, 0.5));
    stage.frame();
    assert_eq!(stage.color(0.0, 0.0), WHITE);
    assert!((120..200).contains(&stage.color(1.1, 0.0)[0]));
    stage.assert_light(4.0, 0.0, [0.5; 3]);
    assert_eq!(stage.pick(0.0, 0.0), Some(handle));
}
