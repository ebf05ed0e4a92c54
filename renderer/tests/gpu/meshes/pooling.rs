//! Models share buffers and bind groups, and none shows another's triangles or material.

use fastrand::Rng;

use super::*;

#[test]
fn thousands_of_models_that_differ_in_shape_and_colour_take_a_few_resources() {
    let mut stage = Stage::new();
    let before = stage.gpu.live_resources();
    for index in 0..2000u16 {
        let size = 1.0 + f32::from(index);
        let own_color = material(|m| m.base_color[0] = size.recip());
        stage.add([square_at(Mat4::from_scale(Vec3::splat(size)), own_color)]);
    }
    let added = stage.gpu.live_resources() - before;
    assert!(added <= 12, "{added}");
}

#[test]
fn materials_that_differ_take_a_bind_group_each_and_keep_their_own_values() {
    let mut stage = Stage::new();
    let before = stage.gpu.live_resources();
    // More than one buffer's worth.
    let glow = |index: u32| [index % 20, index / 20, 7].map(|step| step as f32 / 25.0 + 0.1);
    let part = |index: u32| {
        let [x, y] = pixel_center(index);
        let mut glowing = material(|m| m.emissive = glow(index));
        glowing.base_color = [0.0, 0.0, 0.0, 1.0];
        square_at(at(x, y, 0.0).matrix * Mat4::from_scale(Vec3::splat(0.1)), glowing)
    };
    let model = stage.add((0..400).map(part));
    let added = stage.gpu.live_resources() - before;
    assert!(added <= 400 + 2, "{added}");
    stage.layer.insert(model, Instance::default()).unwrap();
    stage.frame();
    for index in 0..400 {
        let [x, y] = pixel_center(index);
        stage.assert_light(x, y, glow(index));
    }
}

/// A model that is one of many in a cell of the view.
struct Tenant {
    model: ModelId,
    handle: Handle,
    color: [u8; 3],
    primitives: u32,
}

/// The middle of one of 16 cells.
fn cell(number: usize) -> [f32; 2] {
    [number % 4, number / 4].map(|at| at as f32 * 4.0 - 5.875)
}

/// A stack of any height, whose last square is on top and has a colour of its own.
fn move_in(stage: &mut Stage, rng: &mut Rng, cell_number: usize) -> Tenant {
    let color = rng.choice([RED, GREEN, BLUE, WHITE]).unwrap();
    let [r, g, b] = color.map(|code| f32::from(code) / 255.0);
    let top = material(|m| m.base_color = [r, g, b, 1.0]);
    let primitives = rng.u32(1..300);
    let [x, y] = cell(cell_number);
    let hidden = square_at(at(x, y, -1.0).matrix, material(|m| m.base_color = [0.5; 4]));
    let mut stack = vec![hidden; primitives as usize - 1];
    stack.push(square_at(at(x, y, 0.0).matrix, top));
    let model = stage.add(stack);
    let handle = stage.layer.insert(model, Instance::default()).unwrap();
    Tenant { model, handle, color, primitives }
}

#[test]
fn models_that_come_and_go_spoil_no_neighbour_and_leave_nothing() {
    let mut rng = Rng::with_seed(crate::support::seed());
    let mut stage = Stage::new();
    stage.put(at(7.0, 7.0, -2.0));
    stage.frame();
    stage.pick(7.0, 7.0).unwrap();
    let empty = stage.gpu.live_resources();
    let mut tenants: Vec<_> = (0..16).map(|cell| move_in(&mut stage, &mut rng, cell)).collect();
    for _ in 0..30 {
        for _ in 0..4 {
            let number = rng.usize(..16);
            stage.layer.remove_model(tenants[number].model).unwrap();
            tenants[number] = move_in(&mut stage, &mut rng, number);
        }
        stage.frame();
        for (number, tenant) in tenants.iter().enumerate() {
            let [x, y] = cell(number);
            assert_eq!(stage.color(x, y), tenant.color);
        }
        let number = rng.usize(..16);
        let [x, y] = cell(number);
        let hit = stage.hit(x, y).unwrap();
        assert_eq!(stage.layer.handle_of(&hit.object), Some(tenants[number].handle));
        assert_eq!(hit.detail, tenants[number].primitives - 1);
    }
    let full = stage.gpu.live_resources();
    assert!(full <= empty + 24, "{full} resources, and {empty} at first");

    for tenant in tenants {
        stage.layer.remove_model(tenant.model).unwrap();
    }
    stage.frame();
    let emptied = stage.gpu.live_resources();
    // The picker now keeps a buffer of indices.
    assert!(emptied <= empty + 1, "{emptied} resources, and {empty} at first");
}

#[test]
fn the_room_of_small_models_that_are_removed_serves_a_larger_one() {
    let mut stage = Stage::new();
    stage.frame();
    let before = stage.gpu.live_resources();
    // The first buffers hold 600 squares, but not twice as many.
    for (count, squares) in [(6, 100), (1, 600), (3, 200), (1, 600)] {
        let add = |_| stage.add(vec![square(unlit()); squares]);
        let models: Vec<_> = (0..count).map(add).collect();
        assert_eq!(stage.gpu.live_resources(), before, "with {count} of {squares}");
        // Every other one goes first, so that room is joined on both sides.
        for &model in models.iter().step_by(2).chain(models.iter().skip(1).step_by(2)) {
            stage.layer.remove_model(model).unwrap();
            stage.frame();
        }
    }
}
