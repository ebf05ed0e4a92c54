//! A game loop, which draws all the time: cubes circle a round fence, and pass behind its holes.
//!
//! Hover outlines what is under the pointer, a click selects it, and a click with Shift adds it to the
//! selection. The shaders have no code for picking, and the outlines are drawn in the same frame that moves
//! their objects.
//!
//! Read [`Game::turn`] first. What picking adds is marked `PICKING`, and `game/window.rs` is plain winit.

#![cfg_attr(target_family = "wasm", no_main)]
#![cfg(not(target_family = "wasm"))]

mod common;
mod game {
    #[cfg(test)]
    mod tests;
    pub(crate) mod window;
}

use becalm_renderer::glam::camera::rh::{proj::directx, view::look_at_mat4};
use becalm_renderer::glam::{Mat4, Vec3};
use becalm_renderer::picking::{Event, LogicalLength, Object, Source, View, Viewport};
use becalm_renderer::{IdPipeline, Outline, Pickable, Picker, TargetFormat, WinitInput, pickable};
use becalm_renderer::{bytemuck, uniforms::uniform_block, wgpu};

use common::{DEPTH, Gpu, Outcome, begin_pass, depth_test};

const CUBE_SHADER: &str = "
@group(0) @binding(0) var<uniform> frame: Frame;

struct Corner { @builtin(position) position: vec4f, @location(0) local: vec3f, @location(1) color: vec3f }

@vertex
fn vertex(@builtin(vertex_index) corner: u32, @builtin(instance_index) cube: u32) -> Corner {
    // Bit i of each number is one coordinate of corner i, in a strip of 14 that wraps the cube.
    let bits: vec3u = (vec3u(0x287Au, 0x02AFu, 0x31E3u) >> vec3u(corner)) & vec3u(1u);
    let local: vec3f = vec3f(bits) - 0.5;
    let angle: f32 = frame.seconds * 0.6 + f32(cube) * 0.7854;
    let centre: vec3f = vec3f(3.0 * cos(angle), 0.5 * sin(3.0 * angle), 3.0 * sin(angle));
    let color: vec3f = vec3f(f32(cube + 1u), 0.0, f32(8u - cube)) / 8.0;
    return Corner(frame.clip_from_world * vec4f(centre + local, 1.0), local, color);
}

@fragment
fn color(in: Corner) -> @location(0) vec4f {
    let normal: vec3f = normalize(cross(dpdx(in.local), dpdy(in.local)));
    return vec4f(in.color.r, 0.5 * dot(abs(normal), vec3f(0.1, 1.0, 0.4)), in.color.b, 1.0);
}
";

const FENCE_SHADER: &str = "
@group(0) @binding(0) var<uniform> frame: Frame;

struct Corner { @builtin(position) position: vec4f, @location(0) side: vec2f }

@vertex
fn vertex(@builtin(vertex_index) corner: u32) -> Corner {
    let side: vec2f = vec2f(f32(corner & 1u), f32(corner >> 1u)) * 2.0 - 1.0;
    return Corner(frame.clip_from_world * vec4f(side * 2.2, 0.0, 1.0), side);
}

@fragment
fn color(in: Corner) -> @location(0) vec4f {
    if length(in.side) > 1.0 || length(fract(in.side * 2.0) - 0.5) < 0.38 { discard; }
    return vec4f(0.0, 0.3, 0.1, 1.0);
}
";

const CUBES: Source = Source::new(0);
const FENCE: Source = Source::new(1);
const SELECTION_COLOR: [f32; 4] = [1.0, 1.0, 0.0, 1.0];
const HOVER_COLOR: [f32; 4] = [1.0; 4];

uniform_block! {
    struct Frame {
        clip_from_world: Mat4,
        seconds: f32,
        _pad: [f32; 3],
    }
}

struct Draw {
    visible: wgpu::RenderPipeline,
    ids: IdPipeline, // PICKING
    corners: u32,
    instances: u32,
}

struct World {
    frame: wgpu::Buffer,
    group: wgpu::BindGroup,
    draws: Vec<Draw>,
}

impl World {
    fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Outcome<Self> {
        let mut draws = Vec::new();
        for (code, source, corners, instances) in
            [(CUBE_SHADER, CUBES, 14, 8), (FENCE_SHADER, FENCE, 4, 1)]
        {
            let code = Frame::wgsl() + code;
            let depth = depth_test(wgpu::CompareFunction::Less);
            let (visible, ids) = gpu.shader(&code, 1, &[]).pipeline(format, depth, |descriptor| {
                IdPipeline::derive(&gpu.device, &Default::default(), descriptor, &code, source) // PICKING
            });
            draws.push(Draw { visible, ids: ids?, corners, instances });
        }
        let (frame, group) = gpu.changing_uniform(&[0; size_of::<Frame>()]);
        Ok(Self { frame, group, draws })
    }

    fn record(&self, draw: &Draw, pass: &mut wgpu::RenderPass<'_>) {
        pass.set_bind_group(0, &self.group, &[]);
        pass.draw(0..draw.corners, 0..draw.instances);
    }

    // PICKING: this repeats the frame's draws. It can bind the frame's own buffer, since only a frame writes
    // that.
    fn part(&self) -> impl Pickable {
        pickable(&[CUBES, FENCE], |pick| {
            for draw in &self.draws {
                pick.draw(&draw.ids, |pick| {
                    self.record(draw, pick.pass());
                    Ok(())
                })?;
            }
            Ok(())
        })
    }
}

struct Game {
    gpu: Gpu,
    world: World,
    // PICKING
    picker: Picker,
    input: WinitInput,
    selection: Vec<Object>,
    selected: Outline,
    hovered: Outline,
}

/// What a frame is drawn into.
struct Screen {
    color: wgpu::TextureView,
    depth: wgpu::TextureView,
    scale_factor: f32,
}

impl Game {
    fn new(gpu: Gpu, format: wgpu::TextureFormat) -> Outcome<Self> {
        let Gpu { device, queue } = &gpu;
        let picker = Picker::new(device, queue, Default::default())?;
        let target = TargetFormat::new(format, DEPTH, picker.config().depth, 1);
        let hovered = Outline::new(device, queue, target)?;
        let mut selected = Outline::new(device, queue, target)?;
        selected.set_width(LogicalLength(4.0))?;
        selected.set_around_each(true);
        let world = World::new(&gpu, format)?;
        let input = WinitInput::default();
        Ok(Self { gpu, world, picker, input, selection: Vec::new(), selected, hovered })
    }

    /// One turn of the loop, after the window's input has been fed to the picker.
    fn turn(&mut self, seconds: f32, screen: &Screen) -> Outcome {
        let Self { gpu, world, picker, selection, .. } = self;
        let scene: &[&dyn Pickable] = &[&world.part()];

        // PICKING: this comes before the step, so that a press is picked in the frame that is on screen.
        for event in self.input.update(picker, scene) {
            match event {
                Event::Click { hit, modifiers, .. } => {
                    selection.retain(|_| modifiers.shift);
                    selection.extend(hit.map(|hit| hit.object));
                }
                Event::Failed { reason, .. } => return Err(reason.into()),
                _ => {}
            }
        }

        let size = screen.color.texture().size();
        let clip_from_world =
            directx::perspective(0.8, size.width as f32 / size.height as f32, 0.1, 100.0)
                * look_at_mat4(Vec3::new(1.0, 2.0, 9.0), Vec3::ZERO, Vec3::Y);
        let frame = Frame { clip_from_world, seconds, _pad: [0.0; 3] };
        gpu.queue.write_buffer(&world.frame, 0, bytemuck::bytes_of(&frame));
        let mut encoder = gpu.device.create_command_encoder(&Default::default());

        // PICKING: the outlines' ids go into the frame's own encoder.
        let view = View::new(
            clip_from_world,
            Viewport::whole(size.width, size.height),
            screen.scale_factor,
        )?;
        let hover = picker.hover().map(|hit| hit.object);
        self.selected.record(&mut encoder, picker, view, scene, selection, SELECTION_COLOR)?;
        self.hovered.record(&mut encoder, picker, view, scene, hover.as_slice(), HOVER_COLOR)?;

        let black = wgpu::LoadOp::Clear(wgpu::Color::BLACK);
        let mut pass = begin_pass(&mut encoder, (&screen.color, black), (&screen.depth, 1.0));
        for draw in &world.draws {
            pass.set_pipeline(&draw.visible);
            world.record(draw, &mut pass);
        }
        self.selected.render(&mut pass); // PICKING
        self.hovered.render(&mut pass); // PICKING
        drop(pass);
        gpu.queue.submit([encoder.finish()]);
        Ok(picker.frame_drawn(view, scene)?) // PICKING
    }
}

fn main() -> Outcome {
    game::window::run()
}
