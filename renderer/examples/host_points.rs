//! A renderer with its own point shader gets a pick that costs the same for any number of points.
//!
//! The lines that make the pick fast are marked `FAST`: an index finds the few points that can show under the
//! pointer, and the shader draws just those. Without them, a pick draws every point.

pub(crate) mod common;

use becalm_renderer::bytemuck::{self, Pod, Zeroable};
use becalm_renderer::glam::camera::rh::{proj::directx, view};
use becalm_renderer::glam::{Mat4, Vec2, Vec3};
use becalm_renderer::picking::{Cover, PointIndex, SizeBound}; // FAST
use becalm_renderer::picking::{DepthDirection, Input, LogicalPos, Object, Source, View, Viewport};
use becalm_renderer::{IdPipeline, Pick, Pickable, Picker, PickerConfig, PickerError};
use becalm_renderer::{uniforms::uniform_block, wgpu};

use common::{COLOR, Gpu, Outcome, depth_test};

const SHADER: &str = "
@group(0) @binding(0) var<uniform> frame: Frame;

struct Corner {
    @builtin(position) position: vec4f,
    @location(0) side: vec2f,
}

@vertex
fn vertex(@builtin(vertex_index) corner: u32, @location(0) position: vec3f) -> Corner {
    let side: vec2f = vec2f(f32(corner & 1u), f32(corner >> 1u)) * 2.0 - 1.0;
    let centre: vec4f = frame.clip_from_world * vec4f(position, 1.0);
    let offset: vec2f = side * frame.radius_px * 2.0 / frame.viewport_px * centre.w;
    return Corner(centre + vec4f(offset, 0.0, 0.0), side);
}

@fragment
fn color(in: Corner) -> @location(0) vec4f {
    if dot(in.side, in.side) > 1.0 { discard; }
    return vec4f(1.0, 0.9, 0.7, 1.0);
}
";

/// A few stars are drawn from a list of their own, so `instance_index` would not name them.
const INDEX: &str = "fn pick_object(@location(1) index: u32) -> u32 { return index; }"; // FAST

const STARS: Source = Source::new(0);

uniform_block! {
    struct Frame {
        clip_from_world: Mat4,
        viewport_px: Vec2,
        radius_px: f32,
        _pad: u32,
    }
}

/// It carries its own index, so that a few stars can be drawn with the pipeline that draws all.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Star {
    position: [f32; 3],
    index: u32,
}

pub(crate) struct Sky {
    frame: Frame,
    stars: Vec<Star>,
    buffer: wgpu::Buffer,
    visible: wgpu::RenderPipeline,
    ids: IdPipeline,
    index: PointIndex, // FAST
}

impl Pickable for Sky {
    fn uniforms(&self) -> &[u8] {
        bytemuck::bytes_of(&self.frame)
    }

    fn sources(&self) -> Option<Vec<Source>> {
        Some(vec![STARS])
    }

    fn draw_ids(&self, pick: &mut Pick<'_>) -> Result<(), PickerError> {
        pick.draw(&self.ids, |pick| {
            // Padding draws small stars larger in picks, so that they are easy to hit. A star that really
            // shows at the pointer still wins over another's padding.
            let mut frame: Frame = bytemuck::pod_read_unaligned(pick.snapshot());
            frame.radius_px += pick.pad(STARS);
            pick.bind_uniforms(0, bytemuck::bytes_of(&frame))?;

            // FAST: a solid disc hides what is behind it, so the search can stop there.
            let solid = |_| Cover::Solid { radius_px: frame.radius_px };
            let query = pick.point_query(SizeBound::fixed(frame.radius_px));
            if let Some(found) = pick.search_points(STARS, &self.index, &query, solid) {
                let few: Vec<Star> =
                    found.iter().map(|&index| self.stars[index as usize]).collect();
                if !few.is_empty() {
                    pick.bind_candidates(0, bytemuck::cast_slice(&few))?;
                    pick.pass().draw(0..4, 0..few.len() as u32);
                }
                return Ok(());
            }

            self.draw_all(pick.pass());
            Ok(())
        })
    }

    fn contains(&self, object: &Object) -> bool {
        object.source == STARS
    }
}

impl Sky {
    /// Draws a frame of these stars with reversed depth, and gives a picker for it.
    pub(crate) fn drawn(gpu: &Gpu, positions: &[Vec3], view: View) -> Outcome<(Self, Picker)> {
        let mut config = PickerConfig::default();
        config.depth = DepthDirection::Reversed;
        let mut picker = Picker::new(&gpu.device, &gpu.queue, config)?;
        let source = Frame::wgsl() + SHADER;
        let shader =
            gpu.shader(&source, 1, &[&wgpu::vertex_attr_array![0 => Float32x3, 1 => Uint32]]);
        let (visible, ids) =
            shader.pipeline(COLOR, depth_test(wgpu::CompareFunction::Greater), |visible| {
                IdPipeline::derive(&gpu.device, &config, visible, &(source + INDEX), STARS)
            });
        let star = |(position, index): (&Vec3, u32)| Star { position: position.to_array(), index };
        let stars: Vec<Star> = positions.iter().zip(0..).map(star).collect();
        let size = [view.viewport().width, view.viewport().height];
        let sky = Self {
            frame: Frame {
                clip_from_world: view.clip_from_world(),
                viewport_px: size.map(|side| side as f32).into(),
                radius_px: 2.5,
                _pad: 0,
            },
            index: PointIndex::build(stars.iter().map(|star| (star.position, 0.0)))?, // FAST
            buffer: gpu.vertex_buffer(bytemuck::cast_slice(&stars)),
            stars,
            visible,
            ids: ids?,
        };
        gpu.draw_frame(size, 0.0, |pass| {
            pass.set_pipeline(&sky.visible);
            pass.set_bind_group(0, &gpu.uniform(sky.uniforms()), &[]);
            sky.draw_all(pass);
        });
        picker.frame_drawn(view, &[&sky])?;
        Ok((sky, picker))
    }

    fn draw_all(&self, pass: &mut wgpu::RenderPass<'_>) {
        pass.set_vertex_buffer(0, self.buffer.slice(..));
        pass.draw(0..4, 0..self.stars.len() as u32);
    }

    /// The star under a pointer that has moved here.
    pub(crate) fn hover(
        &self,
        gpu: &Gpu,
        picker: &mut Picker,
        at: LogicalPos,
    ) -> Outcome<Option<u32>> {
        gpu.answer(picker, &[self], Input::Moved(at))?;
        Ok(picker.hover().map(|hit| hit.object.index))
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

fn camera() -> Outcome<View> {
    let matrix = directx::perspective_infinite_reverse(60_f32.to_radians(), 4.0 / 3.0, 0.1)
        * view::look_at_mat4(Vec3::Z * 2.0, Vec3::ZERO, Vec3::Y);
    Ok(View::new(matrix, Viewport::whole(640, 480), 1.0)?)
}

fn main() -> Outcome {
    let gpu = Gpu::headless()?;
    let (sky, mut picker) = Sky::drawn(&gpu, &galaxy(500_000), camera()?)?;
    for x in [10.0, 200.0, 320.0, 450.0] {
        let star = sky.hover(&gpu, &mut picker, LogicalPos::new(x, 240.0))?;
        println!("at {x}, 240: star {star:?}");
        if let Some((_, why)) = picker.slow_pick() {
            println!("  every star was drawn, because {why}");
        }
    }
    Ok(())
}

#[test]
fn the_fast_pick_gives_the_answers_of_the_slow_one() -> Outcome {
    let gpu = Gpu::headless()?;
    let view = camera()?;
    let (sky, mut fast) = Sky::drawn(&gpu, &galaxy(3000), view)?;
    let mut config = PickerConfig::default();
    config.depth = DepthDirection::Reversed;
    config.candidate_bytes = 0;
    let mut slow = Picker::new(&gpu.device, &gpu.queue, config)?;
    slow.frame_drawn(view, &[&sky])?;
    let mut hits = 0;
    for step in 0..60 {
        let at = LogicalPos::new(60.0 + 9.0 * step as f32, 180.0 + 2.0 * step as f32);
        for picker in [&mut fast, &mut slow] {
            picker.set_radius_px(step % 2 * 6)?;
        }
        let star = sky.hover(&gpu, &mut fast, at)?;
        assert_eq!(star, sky.hover(&gpu, &mut slow, at)?, "{at:?}");
        assert_eq!(fast.slow_pick(), None);
        assert!(star.is_none() || slow.slow_pick().is_some());
        hits += u32::from(star.is_some());
    }
    assert!((40..60).contains(&hits), "{hits}");
    Ok(())
}

#[test]
fn padding_reaches_a_star_but_never_hides_one_that_shows() -> Outcome {
    // The second star is nearer, and 5.8 pixels to the right of the first.
    let gpu = Gpu::headless()?;
    let stars = [Vec3::ZERO, Vec3::new(0.014, 0.0, 1.0)];
    let (sky, mut picker) = Sky::drawn(&gpu, &stars, camera()?)?;
    for (x, star) in [(310.0, None), (315.0, Some(0)), (320.0, Some(0)), (331.0, Some(1))] {
        assert_eq!(sky.hover(&gpu, &mut picker, LogicalPos::new(x, 240.0))?, star, "{x}");
    }
    Ok(())
}
