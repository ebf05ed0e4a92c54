//! A scene in which every object has a colour of its own, so that its picture says what a pick must name.

use std::collections::BTreeMap;

use becalm_renderer::glam::camera::rh::{proj::directx, view::look_at_mat4};
use becalm_renderer::glam::{Mat4, Quat, Vec2, Vec3};
use becalm_renderer::instancing::Instance;
use becalm_renderer::picking::{DepthDirection, Hit, LogicalPos, Object, Source, View};
use becalm_renderer::uniforms::PointSettings;
use becalm_renderer::{
    AlphaMode, Material, MeshLayer, Mipmaps, Model, Point, PointLayer, Primitive, Texture, Vertex,
};
use fastrand::Rng;

use crate::support::Image;

/// What a colour stands for: a source and an index.
pub(super) type Name = (Source, u32);

pub(super) fn name(object: &Object) -> Name {
    (object.source, object.index)
}

/// Sixteen levels a channel, which is far more than blending at an opacity of 0.999 can blur.
pub(super) fn color_of((source, index): Name) -> [u8; 3] {
    assert!(source.get() < 7 && index < 512);
    let code = (source.get() + 1) << 9 | index;
    [0, 4, 8].map(|shift| (code >> shift & 15) as u8 * 17)
}

pub(super) fn linear_color_of(name: Name) -> Vec3 {
    let light = |code: u8| ((f32::from(code) / 255.0 + 0.055) / 1.055).powf(2.4);
    color_of(name).map(light).into()
}

pub(super) fn shown_at(picture: &Image, x: u32, y: u32) -> Option<Name> {
    let [r, g, b, _] = picture.at(x, y).map(|code| (u32::from(code) + 8) / 17);
    let code = r | g << 4 | b << 8;
    Some((Source::new((code >> 9).checked_sub(1)?), code & 511))
}

/// What a pixel shows, if its neighbours show the same.
pub(super) fn shown_inside(picture: &Image, x: u32, y: u32) -> Option<Option<Name>> {
    let height = picture.pixels.len() as u32 / picture.width;
    let is_inside =
        (1..picture.width - 1).contains(&x) && (1..height.saturating_sub(1)).contains(&y);
    let shown = is_inside.then(|| shown_at(picture, x, y))?;
    (0..9).all(|at| shown_at(picture, x + at % 3 - 1, y + at / 3 - 1) == shown).then_some(shown)
}

pub(super) fn position(random: &mut Rng) -> Vec3 {
    Vec3::new(random.f32(), random.f32(), random.f32()) * 2.0 - 1.0
}

/// Unlit squares of side 2: opaque, with holes, and blended.
pub(super) fn squares() -> [Model; 3] {
    [AlphaMode::Opaque, AlphaMode::Mask { cutoff: 0.5 }, AlphaMode::Blend].map(|alpha_mode| {
        let mut material = Material::default();
        material.alpha_mode = alpha_mode;
        material.unlit = true;
        material.double_sided = true;
        if matches!(alpha_mode, AlphaMode::Mask { .. }) {
            let texels = [255, 0, 0, 255].map(|alpha| [255, 255, 255, alpha]);
            material.texture = Some(Texture::new(2, 2, texels.concat()).unwrap());
            material.sampler.mipmaps = Mipmaps::Off;
        }
        let vertices = [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]].map(|[x, y]| {
            let mut vertex = Vertex::new([x, y, 0.0]);
            vertex.uv = [x * 0.5 + 0.5, y * 0.5 + 0.5];
            vertex
        });
        Model::new([Primitive::new(vertices.into(), vec![0, 1, 2, 0, 2, 3], material).unwrap()])
            .unwrap()
    })
}

/// A flat one lies at one of three depths, so that many tie.
pub(super) fn prop(random: &mut Rng, flat: bool) -> Instance {
    let mut at = position(random);
    let mut turn = Quat::from_scaled_axis(position(random) * 3.0);
    if flat {
        at.z = at.z.round() / 4.0;
        turn = Quat::IDENTITY;
    }
    let matrix =
        Mat4::from_scale_rotation_translation(Vec3::splat(0.1 + random.f32() * 0.3), turn, at);
    Instance {
        matrix,
        opacity: if random.u8(..4) == 0 { 0.999 } else { 1.0 },
        ..Instance::default()
    }
}

pub(super) fn star(random: &mut Rng, name: Name, flat: bool) -> Point {
    let mut star = Point::new(position(random));
    if flat {
        // Never the depth of a prop: the two shaders may round that differently.
        star.position.z = star.position.z.round() / 4.0 + 0.125;
    }
    star.color = color_of(name);
    star.radius = random.f32().powi(8) * 0.2;
    star.estimated = random.u8(..4) == 0;
    star
}

pub(super) fn camera(
    random: &mut Rng,
    size: [u32; 2],
    depth: DepthDirection,
    flat: bool,
) -> PointSettings {
    let mut settings = PointSettings::default();
    let size = Vec2::from(size.map(|side| side as f32));
    let eye =
        if flat { position(random).with_z(12.0) / 4.0 } else { position(random).normalize() * 3.0 };
    let [near, far] = if depth == DepthDirection::Standard { [0.5, 8.0] } else { [8.0, 0.5] };
    settings.view_proj = if flat {
        directx::orthographic(-1.2, 1.2, -1.2, 1.2, near, far) * Mat4::from_translation(-eye)
    } else {
        directx::perspective(0.9, size.x / size.y, near, far)
            * look_at_mat4(eye, Vec3::ZERO, Vec3::Y)
    };
    settings.camera_position = eye;
    settings.viewport_px = size;
    settings.px_per_rad = if flat { size.y / 2.4 } else { size.y };
    settings.real_only = random.u8(..3) == 0;
    settings
}

/// One drawn view.
pub(super) struct Oracle<'a> {
    pub(super) picture: &'a Image,
    pub(super) view: View,
    pub(super) depth: DepthDirection,
    pub(super) settings: &'a PointSettings,
    pub(super) points: &'a PointLayer,
    pub(super) meshes: &'a MeshLayer,
}

impl Oracle<'_> {
    pub(super) fn pointer(&self, x: u32, y: u32) -> LogicalPos {
        let [x, y] = [x, y].map(|at| (at as f32 + 0.5) / self.view.scale_factor().get());
        LogicalPos::new(x, y)
    }

    /// Physical pixels from a point's centre to the pointer, less its radius with this padding.
    pub(super) fn beyond_rim(&self, star: &Point, pointer: LogicalPos, padding_px: f32) -> f32 {
        let centre = self.view.project(star.position).unwrap_or(LogicalPos::new(f32::MAX, 0.0));
        let w = self.settings.view_proj.row(3).dot(star.position.extend(1.0));
        let natural_px = star.radius / w * self.settings.px_per_rad;
        let apart_px = Vec2::new(centre.x - pointer.x, centre.y - pointer.y).length()
            * self.view.scale_factor().get();
        apart_px - natural_px.max(self.settings.point_size_px + padding_px)
    }

    /// Where the pointer's ray meets a prop's plane: in the prop's own space, and in the world.
    pub(super) fn on_prop(&self, slot: u32, pointer: LogicalPos) -> (Vec2, Vec3) {
        let matrix = self.meshes.instances().column(Instance::MATRIX)[slot as usize];
        let ray = self.view.ray(pointer, self.depth);
        let origin = matrix.inverse().transform_point3(ray.origin);
        let direction = matrix.inverse().transform_vector3(ray.direction);
        let along = -origin.z / direction.z;
        ((origin + direction * along).truncate(), ray.origin + ray.direction * along)
    }

    pub(super) fn farness(&self, world: Vec3) -> f32 {
        self.view.clip_from_world().project_point3(world).z * self.depth.sign()
    }

    /// Holds a pick with the default settings to what shows, and tallies which rule applied.
    #[track_caller]
    pub(super) fn check(
        &self,
        [x, y]: [u32; 2],
        hit: Option<Hit>,
        tally: &mut BTreeMap<&str, usize>,
    ) {
        let Some(shown) = shown_inside(self.picture, x, y) else {
            return;
        };
        let picked = hit.map(|hit| name(&hit.object));
        let pointer = self.pointer(x, y);
        let star_of = |name: Option<Name>| {
            name.and_then(|(source, index)| {
                Some(self.points.cloud(source)?.points()[index as usize])
            })
        };
        let rule = match (star_of(shown), star_of(picked)) {
            (None, Some(padded)) => {
                assert!(
                    self.beyond_rim(&padded, pointer, 4.0) < 0.1,
                    "{picked:?} does not reach {x}, {y}"
                );
                let surface =
                    shown.map_or(f32::MAX, |(_, slot)| self.farness(self.on_prop(slot, pointer).1));
                assert!(
                    self.farness(padded.position) < surface + 1e-3,
                    "{picked:?} is behind {shown:?}"
                );
                if shown.is_some() { "padding over a prop" } else { "padding" }
            }
            (star, _) => {
                assert_eq!(picked, shown, "at {x}, {y}");
                shown.map_or("nothing", |_| star.map_or("prop", |_| "point"))
            }
        };
        *tally.entry(rule).or_default() += 1;
    }
}
