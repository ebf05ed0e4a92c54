//! Points, meshes and a host's own geometry in one frame and one pick.

mod computed;
mod oracle;
mod owed;
mod picture;
mod soak;
mod views;
mod wrapped;

use becalm_renderer::glam::{Mat4, Vec3};
use becalm_renderer::instancing::Instance;
use becalm_renderer::picking::{IdLayout, Mode, Source};
use becalm_renderer::{Material, MeshLayer, Model, Pickable, Primitive, Vertex};

use crate::stage::{STARS, Stage, WALL, indexed, named, point};

const PROPS: Source = Source::new(5);

/// Unlit, of side 2, in the plane z = 0.
fn square(base_color: [f32; 4]) -> Model {
    let mut material = Material::default();
    material.base_color = base_color;
    material.unlit = true;
    material.double_sided = true;
    let corners = [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]];
    let vertices = corners.map(|[x, y]| Vertex::new([x, y, 0.0])).into();
    Model::new([Primitive::new(vertices, vec![0, 1, 2, 0, 2, 3], material).unwrap()]).unwrap()
}

#[test]
fn points_meshes_and_a_hosts_walls_hide_each_other() {
    let mut stage = Stage::new();
    let device = &stage.gpu.device;
    let queue = &stage.gpu.queue;
    let mut meshes =
        MeshLayer::new(device, queue, stage.canvas.format, IdLayout::default()).unwrap();
    let red = meshes.add_model(&square([1.0, 0.0, 0.0, 1.0]), PROPS).unwrap();
    for (x, opacity) in [(30.0, 1.0), (90.0, 0.5)] {
        let matrix =
            Mat4::from_translation(Vec3::new(x, 48.0, -50.0)) * Mat4::from_scale(Vec3::splat(25.0));
        meshes.insert(red, Instance { matrix, opacity, ..Instance::default() }).unwrap();
    }
    let stars =
        [point(20, 48, 40.0), point(40, 48, 60.0), point(80, 48, 40.0), point(100, 48, 60.0)];
    stage.points.insert(STARS, indexed(stars.to_vec())).unwrap();
    stage.add_wall(WALL, 0, 55.0);
    stage.frame();
    meshes.prepare(stage.settings.view_proj).unwrap();
    let image = stage.canvas.draw(&stage.gpu, |pass| {
        meshes.render_opaque(pass);
        stage.points.render(pass);
        meshes.render_translucent(pass);
    });
    let green = [20, 40, 80, 100].map(|x| image.at(x, 48)[1]);
    assert!(matches!(green, [255, 0, 255, 187..=188]), "{green:?}");
    assert_eq!(image.at(40, 48)[0], 255);

    let scene: [&dyn Pickable; 3] = [&meshes, &stage.points, &stage.walls];
    stage.picker.frame_drawn(stage.view(), &scene).unwrap();
    let found = [20.0, 40.0, 80.0, 100.0, 60.0]
        .map(|x| named(stage.gpu.hover(&mut stage.picker, &scene, [x, 48.0])));
    assert_eq!(found, [(STARS, 0), (PROPS, 0), (STARS, 2), (PROPS, 1), (WALL, 0)].map(Some));

    stage.picker.set_mode(PROPS, Mode::Ignored);
    assert_eq!(named(stage.gpu.hover(&mut stage.picker, &scene, [40.0, 48.0])), Some((WALL, 0)));
    stage.picker.set_mode(WALL, Mode::Ignored);
    assert_eq!(named(stage.gpu.hover(&mut stage.picker, &scene, [40.0, 48.0])), Some((STARS, 1)));
}
