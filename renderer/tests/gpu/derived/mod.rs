//! Id pipelines that are derived from a host's shader and descriptor, held to that host's pictures.

mod outlines;
mod questions;
mod refusals;
mod rules;
mod shapes;

use std::ops::Range;

use becalm_renderer::glam::Mat4;
use becalm_renderer::picking::{DepthDirection, IdLayout, Object, Source, View, Viewport};
use becalm_renderer::wgpu::{self, CompareFunction};
use becalm_renderer::{IdPipeline, IdPipelineError, Pick, Pickable, Picker, PickerError};

use crate::support::{Canvas, Gpu, Image, single_picks};

const SIDE: u32 = 64;
const COLOR: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

/// Instance `i` is a square of 32 pixels at `SQUARES[i].xy`, with the depth `SQUARES[i].z`. Its red tells its
/// source, and its green its instance.
const QUADS: &str = "
struct Corner {
    @builtin(position) at: vec4f,
    @location(0) px: vec2f,
    @location(1) @interpolate(flat, either) color: vec3f,
}

@vertex fn vertex(@builtin(vertex_index) corner: u32, @builtin(instance_index) instance: u32) -> Corner {
    var squares = SQUARES;
    let px = vec2f(f32(corner & 1u), f32(corner >> 1u)) * 32.0;
    let ndc = (squares[instance].xy + px) / 32.0 - 1.0;
    let color = vec3f(f32(SOURCE + 1u), f32(instance), 0.0) / 8.0;
    return Corner(vec4f(ndc.x, -ndc.y, squares[instance].z, 1.0), px, color);
}
";
const PLAIN: &str =
    "@fragment fn color(in: Corner) -> @location(0) vec4f { return vec4f(in.color, 1.0); }";

/// A host's pipeline, before it is made.
#[derive(Clone)]
struct Recipe {
    source: u32,
    squares: Vec<[f32; 3]>,
    fragment: String,
    /// With none, it has no depth state.
    compare: Option<CompareFunction>,
    writes_depth: bool,
    blend: Option<wgpu::BlendState>,
    multisample: wgpu::MultisampleState,
    constants: &'static [(&'static str, f64)],
}

impl Recipe {
    fn new(source: u32, squares: &[[f32; 3]]) -> Self {
        Self {
            source,
            squares: squares.into(),
            fragment: PLAIN.into(),
            compare: Some(CompareFunction::Less),
            writes_depth: true,
            blend: None,
            multisample: Default::default(),
            constants: &[],
        }
    }

    fn shaded(self, fragment: &str) -> Self {
        Self { fragment: fragment.into(), ..self }
    }

    fn unwritten(self, compare: CompareFunction, blend: Option<wgpu::BlendState>) -> Self {
        Self { compare: Some(compare), writes_depth: false, blend, ..self }
    }

    fn code(&self) -> String {
        let squares = Vec::from_iter(
            self.squares.iter().map(|[x, y, z]| format!("vec3f({x:?}, {y:?}, {z:?})")),
        );
        let squares = squares.join(", ");
        format!(
            "{}{QUADS}const SOURCE = {}u; const SQUARES = array({squares});",
            self.fragment, self.source
        )
    }

    fn with_descriptor<T>(
        &self,
        gpu: &Gpu,
        make: impl FnOnce(wgpu::RenderPipelineDescriptor) -> T,
    ) -> T {
        let source = wgpu::ShaderSource::Wgsl(self.code().into());
        let module =
            &gpu.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
        let options =
            wgpu::PipelineCompilationOptions { constants: self.constants, ..Default::default() };
        make(wgpu::RenderPipelineDescriptor {
            label: None,
            layout: Some(&gpu.device.create_pipeline_layout(&Default::default())),
            vertex: wgpu::VertexState {
                module,
                entry_point: None,
                compilation_options: options.clone(),
                buffers: &[],
            },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: Some("color"),
                compilation_options: options,
                targets: &[Some(wgpu::ColorTargetState { blend: self.blend, ..COLOR.into() })],
            }),
            primitive: wgpu::PrimitiveState {
                topology: wgpu::PrimitiveTopology::TriangleStrip,
                ..Default::default()
            },
            depth_stencil: self.compare.map(|compare| wgpu::DepthStencilState {
                depth_write_enabled: Some(self.writes_depth),
                depth_compare: Some(compare),
                ..becalm_renderer::pick_depth(DepthDirection::Standard)
            }),
            multisample: self.multisample,
            multiview_mask: None,
            cache: None,
        })
    }

    /// Derives its id pipeline from some code.
    fn derive(&self, gpu: &Gpu, code: &str) -> Result<IdPipeline, IdPipelineError> {
        let source = Source::new(self.source);
        self.with_descriptor(gpu, |it| {
            IdPipeline::derive(&gpu.device, &Default::default(), &it, code, source)
        })
    }

    fn make(&self, gpu: &Gpu) -> Squares {
        // The canvas has a depth buffer, which its pipelines must name.
        let shown =
            Self { compare: self.compare.or(Some(CompareFunction::Always)), ..self.clone() };
        Squares {
            visible: shown.with_descriptor(gpu, |it| gpu.device.create_render_pipeline(&it)),
            ids: self.derive(gpu, &self.code()).unwrap(),
            instances: 0..self.squares.len() as u32,
        }
    }
}

struct Squares {
    visible: wgpu::RenderPipeline,
    ids: IdPipeline,
    instances: Range<u32>,
}

impl Squares {
    fn render(&self, pass: &mut wgpu::RenderPass<'_>) {
        pass.set_pipeline(&self.visible);
        pass.draw(0..4, self.instances.clone());
    }

    fn draw(
        &self,
        pick: &mut Pick<'_>,
        instances: impl IntoIterator<Item = u32> + Clone,
    ) -> Result<(), PickerError> {
        pick.draw(&self.ids, |pick| {
            instances.clone().into_iter().for_each(|one| pick.pass().draw(0..4, one..one + 1));
            Ok(())
        })
    }

    fn part(&self) -> impl Pickable {
        self.ids.part(|pass| pass.draw(0..4, self.instances.clone()))
    }
}

/// Some pipelines as one part, which can list and draw single objects.
struct Listed<'a>(&'a [Squares]);

impl Pickable for Listed<'_> {
    fn contains(&self, object: &Object) -> bool {
        self.0.iter().any(|own| own.ids.source() == object.source)
    }

    fn draw_ids(&self, pick: &mut Pick<'_>) -> Result<(), PickerError> {
        self.0.iter().try_for_each(|own| own.draw(pick, own.instances.clone()))
    }

    fn objects_at(&self, _: &becalm_renderer::Probe<'_>, _: usize) -> Option<Vec<(Object, f32)>> {
        let all = self
            .0
            .iter()
            .flat_map(|own| own.instances.clone().map(|it| object(own.ids.source().get(), it)));
        Some(all.rev().map(|object| (object, 0.0)).collect())
    }

    fn draw_objects(&self, pick: &mut Pick<'_>, objects: &[Object]) -> Result<(), PickerError> {
        let owner = |object: &Object| self.0.iter().find(|own| own.ids.source() == object.source);
        objects.iter().try_for_each(|object| owner(object).unwrap().draw(pick, [object.index]))
    }
}

fn object(source: u32, index: u32) -> Object {
    IdLayout::default().name(Source::new(source), index, 0).unwrap()
}

fn view() -> View {
    View::new(Mat4::IDENTITY, Viewport::whole(SIDE, SIDE), 1.0).unwrap()
}

fn pixels() -> impl Iterator<Item = [u32; 2]> {
    (0..SIDE).flat_map(|y| (0..SIDE).map(move |x| [x, y]))
}

fn canvas(gpu: &Gpu, samples: u32) -> Canvas {
    Canvas::with_format(gpu, [SIDE; 2], DepthDirection::Standard, COLOR, samples)
}

fn picture_of(gpu: &Gpu, samples: u32, draws: &[Squares]) -> Image {
    canvas(gpu, samples).draw(gpu, |pass| draws.iter().for_each(|own| own.render(pass)))
}

fn shown(picture: &Image, [x, y]: [u32; 2]) -> Option<Object> {
    let [red, green, ..] =
        picture.at(x, y).map(|channel| (f32::from(channel) / 32.0).round() as u32);
    Some(object(red.checked_sub(1)?, green))
}

fn picker_of(gpu: &Gpu, scene: &[&dyn Pickable]) -> Picker {
    let mut picker = Picker::new(&gpu.device, &gpu.queue, single_picks()).unwrap();
    picker.frame_drawn(view(), scene).unwrap();
    picker
}

/// Holds every pixel of the id image, and some hovers, to the picture. Gives how many objects show.
#[track_caller]
fn assert_picks_as(gpu: &Gpu, picture: &Image, scene: &[&dyn Pickable]) -> usize {
    let mut picker = picker_of(gpu, scene);
    for pixel @ [x, y] in pixels().skip(520).step_by(199) {
        let hit = gpu.hover(&mut picker, scene, [x as f32, y as f32]);
        assert_eq!(hit.map(|hit| hit.object), shown(picture, pixel), "hovering {pixel:?}");
    }
    let ids = gpu.read_texture::<[u32; 4]>(picker.id_image(scene).unwrap().texture());
    for pixel @ [x, y] in pixels() {
        assert_eq!(IdLayout::default().object(ids.at(x, y)), shown(picture, pixel), "at {pixel:?}");
    }
    std::collections::BTreeSet::from_iter(pixels().filter_map(|pixel| shown(picture, pixel))).len()
}
