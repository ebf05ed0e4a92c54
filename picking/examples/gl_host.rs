//! An OpenGL renderer gains hover, clicks, a radius, stacks and lassos, all through an index.
//!
//! `cargo run --release -p becalm-picking --example gl_host`
//!
//! `gl/stars.rs` is the renderer: it draws stars, clears targets and copies their pixels, and knows nothing of
//! picking. All that picking adds lies between the two lines marked `PICKING`. It runs with no window, on
//! Mesa's EGL. Every GL call counts on the context being current, which it is from `context::open` on.

#![allow(unsafe_code, unsafe_op_in_unsafe_fn, reason = "EGL and GL are C interfaces")]

#[path = "gl/context.rs"]
mod context;
#[path = "gl/stars.rs"]
mod stars;
#[cfg(all(test, target_os = "linux"))]
#[path = "gl/tests.rs"]
mod tests;

use becalm_picking::glam::camera::rh::{proj::opengl, view::look_at_mat4};
use becalm_picking::glam::{Mat4, Vec2, Vec3};
use becalm_picking::{ClipSpace::OpenGl, Rows::BottomUp, *};
use glow::{HasContext, SIGNALED};

use stars::{Canvas, RADIUS_PX, SIZE, Stars};

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

// PICKING
const STARS: Source = Source::new(0);
const ID_SHADER: &str = "in vec2 side; flat in uint index; out uvec4 texel;
void main() {
    if (dot(side, side) > 1.0) discard;
    texel = pick_texel(pick_id(0u, index), 0u, gl_FragCoord.z);
}";

/// What the picker asks about the stars, apart from drawing them.
struct Indexed(PointIndex);

impl Part for Indexed {
    fn contains(&self, object: &Object) -> bool {
        object.source == STARS
    }

    fn sources(&self) -> Option<Vec<Source>> {
        Some(vec![STARS])
    }

    fn objects_at(&self, probe: &Probe<'_>, _: usize) -> Result<Vec<(Object, f32)>, String> {
        let found =
            self.0.search_through(&probe.point_query(SizeBound::fixed(RADIUS_PX)), |_| true);
        let name = |(index, depth)| Some((probe.config().ids.name(STARS, index, 0).ok()?, depth));
        Ok(found.map_err(|why| why.to_string())?.into_iter().filter_map(name).collect())
    }

    fn objects_in(&self, probe: &Probe<'_>, lasso: &Lasso) -> Result<Vec<Object>, String> {
        let name = |index| probe.config().ids.name(STARS, index, 0).ok();
        Ok(self.0.search_lasso(lasso).into_iter().filter_map(name).collect())
    }
}

struct Picking {
    picker: Picker,
    part: Indexed,
    /// One for each `Target`.
    ids: [Canvas; 3],
    /// The picks whose readback is pending, each with a pixel buffer for each of its copies.
    flying: Vec<(Ticket, glow::Fence, Vec<glow::Buffer>)>,
}

impl Picking {
    fn new(gl: &glow::Context, stars: &Stars) -> Outcome<Self> {
        let part = Indexed(PointIndex::build(stars.positions.iter().map(|&at| (at, 0.0)))?);
        let canvas = || Canvas::new(gl, glow::RGBA32UI, &(IdLayout::default().glsl() + ID_SHADER));
        let ids = [canvas()?, canvas()?, canvas()?];
        Ok(Self { picker: Picker::new(PickerConfig::default()), part, ids, flying: Vec::new() })
    }

    fn frame_drawn(&mut self, camera: Mat4) -> Outcome {
        let view = View::new(camera, Viewport::whole(SIZE[0], SIZE[1]), 1.0)?;
        Ok(self.picker.frame_drawn(view.drawn_with(OpenGl, BottomUp), &[&self.part])?)
    }

    /// Reads the picks whose fence has been signalled, and draws the new ones. It never blocks.
    unsafe fn update(&mut self, gl: &glow::Context, stars: &Stars) -> Outcome {
        let landed = self.flying.extract_if(.., |pick| gl.get_sync_status(pick.1) == SIGNALED);
        for (ticket, fence, buffers) in landed {
            gl.delete_sync(fence);
            let images = buffers.into_iter().map(|buffer| stars::take_pixels(gl, buffer));
            self.picker.landed(ticket, images.collect(), None, &[&self.part]);
        }
        let mut buffers = Vec::new();
        while let Some(step) = self.picker.next_step(&[&self.part]) {
            match step {
                Step::Draw(_, pass) => draw(gl, pass, stars, &self.ids, &self.part.0),
                Step::Copy(_, it) => buffers.push(self.ids[it.target as usize].copy(gl, it.rect)?),
                Step::Read(ticket) => {
                    let fence = gl.fence_sync(glow::SYNC_GPU_COMMANDS_COMPLETE, 0)?;
                    self.flying.push((ticket, fence, std::mem::take(&mut buffers)));
                    gl.flush();
                }
            }
        }
        Ok(())
    }
}

unsafe fn draw(gl: &glow::Context, mut pass: Pass, stars: &Stars, ids: &[Canvas], of: &PointIndex) {
    let ids = &ids[pass.target() as usize];
    ids.clear(gl, pass.size());
    while let Some(Turn { viewport, scissor, objects, mut search, .. }) = pass.next_turn() {
        gl.viewport(viewport.x, viewport.y, viewport.width, viewport.height);
        gl.scissor(scissor.x, scissor.y, scissor.width, scissor.height);
        // The padding makes a small star easy to hit. Where a star really shows, it still wins.
        let radius_px = RADIUS_PX + search.pad(STARS);
        let query = search.point_query(SizeBound::fixed(radius_px));
        let some = match objects {
            Some(objects) => Some(objects.iter().map(|object| object.index).collect()),
            None => search.points(STARS, of, &query, |_| Cover::Solid { radius_px }),
        };
        stars.draw(gl, ids, search.probe().view().clip_from_world(), radius_px, some.as_deref());
    }
}
// PICKING

struct Host {
    gl: glow::Context,
    stars: Stars,
    screen: Canvas,
    picking: Picking,
}

impl Host {
    fn new(positions: Vec<Vec3>) -> Outcome<Self> {
        let gl = context::open()?;
        let stars = Stars::new(&gl, positions)?;
        let screen = Canvas::new(&gl, glow::RGBA8UI, stars::COLOR_SHADER)?;
        let picking = Picking::new(&gl, &stars)?;
        Ok(Self { gl, stars, screen, picking })
    }

    fn frame(&mut self, camera: Mat4) -> Outcome {
        self.screen.clear(&self.gl, SIZE);
        self.stars.draw(&self.gl, &self.screen, camera, RADIUS_PX, None);
        self.picking.frame_drawn(camera)
    }

    /// Updates until no pick is pending. An event loop would instead update once in each iteration, and
    /// keep running while a pick is pending.
    fn settle(&mut self) -> Outcome<Vec<Event>> {
        loop {
            unsafe { self.picking.update(&self.gl, &self.stars) }?;
            if self.picking.flying.is_empty() {
                return Ok(std::iter::from_fn(|| self.picking.picker.next_event()).collect());
            }
            std::thread::yield_now();
        }
    }
}

/// A thick spiral of radius 1.
fn galaxy(count: u32) -> Vec<Vec3> {
    let star = |index: u32| {
        let radius = (index as f32 / count as f32).sqrt();
        let angle = index as f32 * 2.399_963;
        (Vec2::from_angle(angle) * radius).extend((index as f32).sin() * 0.2)
    };
    (0..count).map(star).collect()
}

fn main() -> Outcome {
    let mut host = Host::new(galaxy(200_000))?;
    let eye = look_at_mat4(Vec3::new(0.0, -1.0, 2.0), Vec3::ZERO, Vec3::Y);
    host.frame(opengl::perspective(1.0, 4.0 / 3.0, 0.1, 10.0) * eye)?;

    let at = LogicalPos::new(160.0, 100.0);
    let mut stack = Question::at(at);
    stack.through = true;
    let lasso = Question::lasso([at, LogicalPos::new(180.0, 100.0), LogicalPos::new(170.0, 120.0)]);
    let picker = &mut host.picking.picker;
    picker.set_radius_px(3)?;
    picker.input(Input::Pressed(Button::Primary, at));
    picker.input(Input::Released(Button::Primary, at));
    picker.ask(stack)?;
    picker.ask(lasso)?;

    let star = |hit: Hit| (hit.object.index, hit.position);
    for event in host.settle()? {
        match event {
            Event::Hover(hit) => println!("hover: {:.2?}", hit.map(star)),
            Event::Click { hit, .. } => println!("click: {:.2?}", hit.map(star)),
            Event::Answered { hits, objects, .. } => {
                println!("answer: {} in a stack, {} in a lasso", hits.len(), objects.len());
            }
            other => println!("{other:?}"),
        }
    }
    Ok(())
}
