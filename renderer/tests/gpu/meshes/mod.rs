//! The mesh layer. WebGL2 cannot run it, so these tests ask for wgpu's default limits.

mod costs;
mod edits;
mod gauge;
mod growth;
mod history;
mod looks;
mod mipmaps;
mod narrowing;
mod neighbours;
mod order;
mod picks;
mod pooling;
mod refusals;
mod staging;
mod tools;
mod unloading;
mod views;

use becalm_renderer::glam::{Mat4, Vec3, camera::rh::proj::directx};
use becalm_renderer::instancing::{Handle, Instance};
use becalm_renderer::picking::{DepthDirection, Hit, IdLayout, LogicalPos, Source, View, Viewport};
use becalm_renderer::{
    AlphaMode, Material, MeshCounters, MeshLayer, Model, ModelId, Picker, PickerConfig, Primitive,
    Texture, Vertex, wgpu,
};

use crate::support::{Canvas, Gpu, Image};

const SIZE: u32 = 64;
/// The bytes of an entry of a draw list.
const ENTRY: u64 = 8;
const SOURCE: Source = Source::new(3);
const DIRECTIONS: [DepthDirection; 2] = [DepthDirection::Standard, DepthDirection::Reversed];

/// A host can load models on one thread and draw them on another.
#[cfg(not(target_family = "wasm"))]
const _: () = {
    const fn send_and_sync<T: Send + Sync>() {}
    send_and_sync::<(MeshLayer, Model, becalm_renderer::MeshError)>();
};

const BLACK: [u8; 3] = [0; 3];
const WHITE: [u8; 3] = [255; 3];
const RED: [u8; 3] = [255, 0, 0];
const GREEN: [u8; 3] = [0, 255, 0];
const BLUE: [u8; 3] = [0, 0, 255];

/// A host with one layer, whose first model is an unlit square. At first the camera is
/// orthographic, looks down -z, and shows x and y from -8 to 8.
struct Stage {
    gpu: Gpu,
    direction: DepthDirection,
    canvas: Canvas,
    layer: MeshLayer,
    picker: Picker,
    square: ModelId,
    camera: Mat4,
    picture: Image,
}

impl Stage {
    fn new() -> Self {
        Self::with_direction(DepthDirection::Standard)
    }

    fn with_direction(direction: DepthDirection) -> Self {
        Self::with_format(direction, wgpu::TextureFormat::Rgba8UnormSrgb, 1)
    }

    fn with_format(direction: DepthDirection, color: wgpu::TextureFormat, samples: u32) -> Self {
        let gpu = Gpu::with_limits(wgpu::Limits::default());
        let canvas = Canvas::with_format(&gpu, [SIZE; 2], direction, color, samples);
        let mut layer = layer(&gpu, &canvas);
        Self {
            square: layer.add_model(&model([square(unlit())]), SOURCE).unwrap(),
            picker: picker(&gpu, direction, PickerConfig::default().candidate_bytes),
            camera: orthographic(direction),
            picture: canvas.draw(&gpu, |_| {}),
            gpu,
            direction,
            canvas,
            layer,
        }
    }

    fn add(&mut self, primitives: impl IntoIterator<Item = Primitive>) -> ModelId {
        self.layer.add_model(&model(primitives), SOURCE).unwrap()
    }

    /// Inserts a square.
    fn put(&mut self, instance: Instance) -> Handle {
        self.layer.insert(self.square, instance).unwrap()
    }

    fn view(&self) -> View {
        View::new(self.camera, Viewport::whole(SIZE, SIZE), 1.0).unwrap()
    }

    fn frame(&mut self) -> MeshCounters {
        let counters = self.layer.prepare(self.camera).unwrap();
        self.picture = self.draw(&self.layer);
        self.picker.frame_drawn(self.view(), &[&self.layer]).unwrap();
        counters
    }

    fn draw(&self, layer: &MeshLayer) -> Image {
        self.canvas.draw(&self.gpu, |pass| {
            layer.render_opaque(pass);
            layer.render_translucent(pass);
        })
    }

    /// What the last frame shows where the first camera sees `x` and `y`.
    fn color(&self, x: f32, y: f32) -> [u8; 3] {
        let [x, y] = pixel(x, y);
        let [r, g, b, _] = self.picture.at(x as u32, y as u32);
        [r, g, b]
    }

    /// Allows for the rounding of blends and of sRGB.
    #[track_caller]
    fn assert_light(&self, x: f32, y: f32, linear: [f32; 3]) {
        let encode = |value: f32| (255.0 * (1.055 * value.powf(1.0 / 2.4) - 0.055)).round() as u8;
        let shown = self.color(x, y);
        let expected = linear.map(encode);
        let close =
            shown.iter().zip(expected).all(|(shown, expected)| shown.abs_diff(expected) <= 2);
        assert!(close, "{shown:?} at {x}, {y} should be {expected:?}");
    }

    fn hit(&mut self, x: f32, y: f32) -> Option<Hit> {
        self.gpu.hover(&mut self.picker, &[&self.layer], pixel(x, y))
    }

    fn pick(&mut self, x: f32, y: f32) -> Option<Handle> {
        let hit = self.hit(x, y)?;
        Some(self.layer.handle_of(&hit.object).unwrap())
    }
}

fn layer(gpu: &Gpu, canvas: &Canvas) -> MeshLayer {
    MeshLayer::new(&gpu.device, &gpu.queue, canvas.format, IdLayout::default()).unwrap()
}

fn picker(gpu: &Gpu, direction: DepthDirection, candidate_bytes: u64) -> Picker {
    let mut config = crate::support::single_picks();
    config.depth = direction;
    config.candidate_bytes = candidate_bytes;
    Picker::new(&gpu.device, &gpu.queue, config).unwrap()
}

fn pixel(x: f32, y: f32) -> [f32; 2] {
    [8.0 + x, 8.0 - y].map(|units| units * SIZE as f32 / 16.0)
}

/// Where the first camera sees the centre of a pixel, counting them by rows from the bottom.
fn pixel_center(number: u32) -> [f32; 2] {
    [number % SIZE, number / SIZE].map(|at| (at as f32 + 0.5) * 16.0 / SIZE as f32 - 8.0)
}

fn position(x: f32, y: f32) -> LogicalPos {
    let [x, y] = pixel(x, y);
    LogicalPos::new(x, y)
}

fn orthographic(direction: DepthDirection) -> Mat4 {
    let near = if direction == DepthDirection::Standard { -50.0 } else { 50.0 };
    directx::orthographic(-8.0, 8.0, -8.0, 8.0, near, -near)
}

/// From z = 8, so that it agrees with the orthographic camera where z is 0.
fn perspective(direction: DepthDirection) -> Mat4 {
    let fov = std::f32::consts::FRAC_PI_2;
    let projection = match direction {
        DepthDirection::Standard => directx::perspective(fov, 1.0, 0.5, 100.0),
        DepthDirection::Reversed => directx::perspective_infinite_reverse(fov, 1.0, 0.5),
    };
    projection * Mat4::from_translation(Vec3::NEG_Z * 8.0)
}

fn at(x: f32, y: f32, z: f32) -> Instance {
    placed(Mat4::from_translation(Vec3::new(x, y, z)))
}

fn placed(matrix: Mat4) -> Instance {
    Instance { matrix, ..Instance::default() }
}

fn tinted(instance: Instance, color: [u8; 3], opacity: f32) -> Instance {
    let color = color.map(|code| f32::from(code) / 255.0).into();
    Instance { color, opacity, ..instance }
}

fn unlit() -> Material {
    material(|_| {})
}

/// Unlit, unless `edit` says otherwise.
fn material(edit: impl FnOnce(&mut Material)) -> Material {
    let mut material = Material::default();
    material.unlit = true;
    edit(&mut material);
    material
}

fn masked(cutoff: f32) -> Material {
    material(|m| m.alpha_mode = AlphaMode::Mask { cutoff })
}

/// Cut away in its left half.
fn half_masked() -> Material {
    let mut material = masked(0.5);
    material.texture = Some(half_clear());
    material
}

fn glass(alpha: f32) -> Material {
    let mut glass = material(|m| m.alpha_mode = AlphaMode::Blend);
    glass.base_color[3] = alpha;
    glass
}

/// Blended and double-sided, though it hides all that is drawn before it.
fn blended(color: [u8; 3]) -> Material {
    let [r, g, b] = color.map(|code| f32::from(code) / 255.0);
    let mut blended = glass(1.0);
    blended.base_color = [r, g, b, 1.0];
    blended.double_sided = true;
    blended
}

fn model(primitives: impl IntoIterator<Item = Primitive>) -> Model {
    Model::new(primitives).unwrap()
}

/// Of side 2, facing +z.
fn square(material: Material) -> Primitive {
    square_at(Mat4::IDENTITY, material)
}

fn square_at(matrix: Mat4, material: Material) -> Primitive {
    let corners = [[0.0, 1.0], [1.0, 1.0], [1.0, 0.0], [0.0, 0.0]].map(|[u, v]| {
        let mut vertex =
            Vertex::new(matrix.transform_point3(Vec3::new(u * 2.0 - 1.0, 1.0 - v * 2.0, 0.0)));
        vertex.uv = [u, v];
        vertex
    });
    Primitive::new(corners.into(), vec![0, 1, 2, 0, 2, 3], material).unwrap()
}

/// Of side 2: +z, +x, -z, -x, -y and +y.
fn cube(material: &Material) -> [Primitive; 6] {
    let quarter = std::f32::consts::FRAC_PI_2;
    std::array::from_fn(|face| {
        let turn = match face {
            0..4 => Mat4::from_rotation_y(quarter * face as f32),
            _ => Mat4::from_rotation_x(quarter * (2 * face - 7) as f32),
        };
        square_at(turn * Mat4::from_translation(Vec3::Z), material.clone())
    })
}

fn solid(width: u32, height: u32, [r, g, b]: [u8; 3]) -> Texture {
    Texture::new(width, height, [r, g, b, 255].repeat((width * height) as usize)).unwrap()
}

/// White, and clear in its left half.
fn half_clear() -> Texture {
    let texels = [[255, 255, 255, 0].repeat(8), [255; 4].repeat(8)];
    Texture::new(16, 1, texels.concat()).unwrap()
}
