//! Translucent cubes side by side, far from the view's centre, against rays.

use becalm_renderer::glam::camera::rh::view::look_at_mat4;
use becalm_renderer::glam::{DVec3, Vec4};

use super::*;

/// From a cube's centre to its faces. The centres are 1 apart.
const HALF_SIDE: f32 = 0.45;
const EYE: Vec3 = Vec3::new(-2.2, 1.3, 11.0);
/// The camera is turned away from the cubes, so that depth falls along each row as distance grows.
const TARGET: Vec3 = Vec3::new(-4.5, 0.5, 0.0);

fn cell(number: usize) -> [usize; 3] {
    [number % 6, number / 6 % 6, number / 36]
}

fn centres() -> Vec<Vec3> {
    (0..216).map(|number| Vec3::from(cell(number).map(|at| at as f32))).collect()
}

/// No cube has the colour of one that it touches.
fn color_of(number: usize) -> [u8; 3] {
    cell(number).map(|at| if at % 2 == 0 { 255 } else { 0 })
}

fn cube_at(centre: Vec3) -> Mat4 {
    Mat4::from_translation(centre) * Mat4::from_scale(Vec3::splat(HALF_SIDE))
}

/// A whole cube as one primitive, which hides all that is drawn before it.
fn block(matrix: Mat4, color: [u8; 3]) -> Primitive {
    let mut vertices = Vec::new();
    let mut indices = Vec::new();
    for face in cube(&unlit()) {
        indices.extend(face.indices().iter().map(|index| index + vertices.len() as u32));
        let moved = |vertex: &Vertex| Vertex::new(matrix.transform_point3(vertex.position.into()));
        vertices.extend(face.vertices().iter().map(moved));
    }
    Primitive::new(vertices, indices, blended(color)).unwrap()
}

/// The first of the cubes that a pixel's ray meets, if they have this size.
fn first_met(camera: Mat4, [x, y]: [u32; 2], half_side: f32) -> Option<usize> {
    let ndc = |at: u32| (f64::from(at) + 0.5) * 2.0 / f64::from(SIZE) - 1.0;
    let [right, up, _, w] = [0, 1, 2, 3].map(|row| camera.row(row).truncate().as_dvec3());
    let along = (right - w * ndc(x)).cross(up + w * ndc(y));
    let along = along * along.dot(w).signum();
    let entry = |(number, centre): (usize, Vec3)| {
        let [low, high]: [DVec3; 2] =
            [-half_side, half_side].map(|side| (centre + side - EYE).as_dvec3() / along);
        let enters = low.min(high).max_element();
        (enters < low.max(high).min_element()).then_some((number, enters))
    };
    let met = centres().into_iter().enumerate().filter_map(entry);
    met.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(number, _)| number)
}

/// Holds the picture and the picks to the rays. `number_of` says which cube a hit names.
#[track_caller]
fn check(stage: &mut Stage, what: &str, number_of: impl Fn(&Hit) -> u32) {
    stage.frame();
    let mut wrong = 0;
    let mut checked = 0;
    for number in 0..SIZE * SIZE {
        let pixel = [number % SIZE, number / SIZE];
        // Rays that graze an edge are left out.
        let [lean, fat] = [-0.02, 0.02].map(|by| first_met(stage.camera, pixel, HALF_SIDE + by));
        let Some(first) = lean.filter(|_| lean == fat) else { continue };
        checked += 1;
        let mut is_right = stage.picture.at(pixel[0], pixel[1])[..3] == color_of(first);
        if checked % 8 == 0 {
            let pointer = pixel.map(|at| at as f32 + 0.5);
            let hit = stage.gpu.hover(&mut stage.picker, &[&stage.layer], pointer);
            is_right &= hit.as_ref().map(&number_of) == Some(first as u32);
        }
        wrong += usize::from(!is_right);
    }
    assert!(checked > 300, "{what}: only {checked} pixels show a cube");
    assert_eq!(wrong, 0, "{what}: wrong pixels of {checked}");
}

fn camera(direction: DepthDirection, origin: Vec3) -> Mat4 {
    let lens = perspective(direction) * Mat4::from_translation(Vec3::Z * 8.0);
    lens * look_at_mat4(EYE, TARGET, Vec3::Y) * Mat4::from_translation(-origin)
}

fn fill(stage: &mut Stage, origin: Vec3) -> Vec<Handle> {
    let model = stage.add([block(Mat4::IDENTITY, WHITE)]);
    let insert = |(number, centre): (usize, Vec3)| {
        let instance = tinted(placed(cube_at(origin + centre)), color_of(number), 1.0);
        stage.layer.insert(model, instance).unwrap()
    };
    centres().into_iter().enumerate().map(insert).collect()
}

#[test]
fn translucent_neighbours_go_back_to_front_along_each_ray_of_any_perspective_camera() {
    for direction in DIRECTIONS {
        let mut stage = Stage::with_direction(direction);
        fill(&mut stage, Vec3::ZERO);
        let oblique = Mat4 { x_axis: Vec4::new(1.0, 0.0, 0.01, 0.0), ..Mat4::IDENTITY };
        for (what, lens) in [
            ("plain", Mat4::IDENTITY),
            ("mirrored", Mat4::from_scale(Vec3::new(-1.0, 1.0, 1.0))),
            ("off centre", Mat4::from_translation(Vec3::new(-0.5, 0.1, 0.0))),
            ("oblique", oblique),
            ("scaled", Mat4::IDENTITY * 1e-3),
        ] {
            stage.camera = lens * camera(direction, Vec3::ZERO);
            check(&mut stage, what, |hit| hit.object.index);
        }
    }
}

#[test]
fn translucent_neighbours_keep_their_order_far_from_the_origin_and_through_single_moves() {
    let mut stage = Stage::with_direction(DepthDirection::Reversed);
    let origin = Vec3::new(9000.0, -7000.0, 8000.0);
    let handles = fill(&mut stage, origin);
    stage.camera = camera(stage.direction, origin);
    for shift in [Vec3::new(-3.0, 1.0, 2.0), Vec3::ZERO] {
        stage.frame();
        for (&handle, centre) in handles.iter().zip(centres()).step_by(7) {
            stage.layer.set(handle, Instance::MATRIX, cube_at(origin + centre + shift)).unwrap();
        }
        assert!(stage.frame().instances_sorted < 40, "the list was not assigned anew");
    }
    check(&mut stage, "moved", |hit| hit.object.index);
}

#[test]
fn blended_primitives_side_by_side_go_back_to_front_along_each_ray() {
    let mut stage = Stage::new();
    // Distances in the model's own space would give another order.
    let stretch = Mat4::from_scale(Vec3::new(0.1, 1.0, 8.0)) * Mat4::from_rotation_y(0.6);
    let matrix = Mat4::from_translation(Vec3::X * 3.0) * stretch;
    let part = |(number, centre)| block(matrix.inverse() * cube_at(centre), color_of(number));
    let model = stage.add(centres().into_iter().enumerate().map(part));
    stage.layer.insert(model, placed(matrix)).unwrap();
    stage.camera = camera(stage.direction, Vec3::ZERO);
    check(&mut stage, "one model", |hit| hit.detail);
}

#[test]
fn a_camera_that_is_all_but_orthographic_sorts_by_depth() {
    let mut stage = Stage::new();
    let pane = stage.add([square(blended(WHITE))]);
    let front = stage.layer.insert(pane, at(0.5, 0.0, 0.01)).unwrap();
    stage.layer.insert(pane, at(0.0, 0.0, -0.01)).unwrap();
    for w_by_z in [1e-9, -1e-9, 1e-30, -1e-30] {
        stage.camera.z_axis.w = w_by_z;
        stage.frame();
        assert_eq!(stage.pick(0.0, 0.0), Some(front), "{w_by_z}");
    }
}

#[test]
fn a_singular_camera_leaves_translucent_instances_in_their_list() {
    let mut stage = Stage::new();
    let handles = fill(&mut stage, Vec3::ZERO);
    let whole = camera(stage.direction, Vec3::ZERO);
    for flat in [Mat4::ZERO, Mat4::from_scale(Vec3::new(0.0, 1.0, 1.0)) * whole] {
        for shift in [Vec3::X, Vec3::ZERO] {
            stage.layer.set(handles[0], Instance::MATRIX, cube_at(shift)).unwrap();
            stage.layer.prepare(flat).unwrap();
            stage.draw(&stage.layer);
        }
    }
    stage.camera = whole;
    check(&mut stage, "afterwards", |hit| hit.object.index);
}
