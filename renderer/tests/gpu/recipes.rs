//! The short ways in that the manual gives: one call for a pipeline, a closure for a part, and what follows.

use std::cell::Cell;

use becalm_renderer::glam::{Mat4, Vec3};
use becalm_renderer::picking::{DepthDirection, Input, LogicalPos, Mode, Object, View};
use becalm_renderer::wgpu::{self, CompareFunction};
use becalm_renderer::{
    IdPipelineError, Outline, Pick, Pickable, Picker, PickerConfig, PickerError, TargetFormat,
    bytemuck, pickable,
};

use crate::sketch::{COLOR, STROKES, Sketch, Stroke, painter, pixel, shown, with_descriptor};
use crate::support::Gpu;

pub(crate) fn index_at(
    gpu: &Gpu,
    picker: &mut Picker,
    part: &dyn Pickable,
    x: u32,
    y: u32,
) -> Option<u32> {
    gpu.hover(picker, &[part], [x as f32, y as f32]).map(|hit| hit.object.index)
}

fn depth(compare: CompareFunction) -> Option<wgpu::DepthStencilState> {
    Some(wgpu::DepthStencilState {
        format: wgpu::TextureFormat::Depth24PlusStencil8,
        depth_write_enabled: Some(true),
        depth_compare: Some(compare),
        stencil: Default::default(),
        bias: Default::default(),
    })
}

#[test]
fn an_id_pipeline_names_each_mistake() {
    let gpu = Gpu::new();
    let [by_depth, painted] = [PickerConfig::default(), painter()]
        .map(|config| Picker::new(&gpu.device, &gpu.queue, config).unwrap());
    with_descriptor(&gpu, |good| {
        let refusal = |picker: &Picker, spoil: fn(&mut wgpu::RenderPipelineDescriptor)| {
            let mut descriptor = good.clone();
            spoil(&mut descriptor);
            picker.id_pipeline(&descriptor, "id").err()
        };
        assert_eq!(refusal(&painted, |it| it.layout = None), Some(IdPipelineError::NoLayout));
        assert_eq!(refusal(&painted, |it| it.fragment = None), Some(IdPipelineError::NoFragment));
        assert_eq!(refusal(&by_depth, |_| {}), None);
        let cut = refusal(&by_depth, |it| it.multisample.alpha_to_coverage_enabled = true);
        assert_eq!(cut, Some(IdPipelineError::AlphaToCoverage));
        let less = |it: &mut wgpu::RenderPipelineDescriptor| {
            it.depth_stencil = depth(CompareFunction::Less)
        };
        assert_eq!(refusal(&painted, less), Some(IdPipelineError::TestsDepth));
        assert_eq!(refusal(&by_depth, less), None);
        let reversed = refusal(&by_depth, |it| it.depth_stencil = depth(CompareFunction::Greater));
        assert!(matches!(
            reversed,
            Some(IdPipelineError::DepthTest { direction: DepthDirection::Standard, .. })
        ));
        let masked = refusal(&by_depth, |it| {
            it.depth_stencil = depth(CompareFunction::Less);
            it.depth_stencil.as_mut().unwrap().stencil.front.compare = CompareFunction::Equal;
        });
        assert_eq!(masked, Some(IdPipelineError::Stencil));

        // WebGPU tells of these only later, and to the device's handler.
        if gpu.device.adapter_info().backend != wgpu::Backend::BrowserWebGpu {
            let missing = painted.id_pipeline(&good, "absent").unwrap_err().to_string();
            assert!(missing.contains("absent"), "{missing}");
            assert!(matches!(
                painted.id_pipeline(&good, "color"),
                Err(IdPipelineError::Refused(_))
            ));
        }
    });
}

#[test]
fn an_id_pipeline_keeps_the_depth_rule_and_culling_and_drops_the_samples() {
    let gpu = Gpu::new();
    let new_picker = |config| Picker::new(&gpu.device, &gpu.queue, config).unwrap();
    let mut strokes = [0, 1, 2].map(|index| Stroke::dot(index, pixel(50, 50), 5.0));
    strokes[2].depth = 0.75;
    let sketch = Sketch::new(&gpu, &new_picker(painter()), strokes.into());
    let mut picker = new_picker(PickerConfig::default());
    for (compare, cull_mode, expected) in [
        (CompareFunction::Less, None, Some(0)),
        (CompareFunction::LessEqual, Some(wgpu::Face::Back), Some(1)),
        (CompareFunction::Always, None, Some(2)),
        (CompareFunction::Less, Some(wgpu::Face::Front), None),
    ] {
        let ids = with_descriptor(&gpu, |mut visible| {
            visible.depth_stencil = depth(compare);
            visible.primitive.cull_mode = cull_mode;
            visible.multisample.count = 4;
            picker.id_pipeline(&visible, "id").unwrap()
        });
        let part = pickable(&[STROKES], |pick| {
            pick.pass().set_pipeline(&ids);
            sketch.draw_first(pick.pass(), 3);
            Ok(())
        });
        picker.frame_drawn(sketch.frame(Mat4::IDENTITY, 3).0, &[&part]).unwrap();
        assert_eq!(index_at(&gpu, &mut picker, &part, 50, 50), expected, "{compare:?}");
    }
}

#[test]
fn a_closure_picks_with_the_hosts_own_camera_and_can_be_ignored() {
    let gpu = Gpu::new();
    let mut picker = Picker::new(&gpu.device, &gpu.queue, painter()).unwrap();
    let sketch = Sketch::new(&gpu, &picker, vec![Stroke::dot(7, pixel(50, 50), 3.2)]);
    let part = pickable(&[STROKES], |pick| sketch.draw_ids(pick, None));
    for (shift, x) in [(0.0, 50), (0.6, 80)] {
        let (view, _) = sketch.frame(Mat4::from_translation(Vec3::X * shift), 1);
        picker.frame_drawn(view, &[&part]).unwrap();
        let found = [50, 80].map(|x| index_at(&gpu, &mut picker, &part, x, 50));
        assert_eq!(found, [50, 80].map(|at| (at == x).then_some(7)));
    }
    picker.set_mode(STROKES, Mode::Ignored);
    let image = gpu.read_texture::<[u32; 4]>(picker.id_image(&[&part]).unwrap().texture());
    assert_eq!(image.at(80, 50), [0; 4]);
}

#[test]
fn a_fat_handle_that_only_picks_draw_makes_a_thin_line_easy_to_hit() {
    let gpu = Gpu::new();
    let mut picker = Picker::new(&gpu.device, &gpu.queue, painter()).unwrap();
    let line = Stroke::line(0, pixel(10, 50), pixel(90, 50), 0.6);
    let node = Stroke::dot(1, pixel(70, 55), 3.0);
    let handle = Stroke::line(0, line.from, line.to, 6.2);
    let sketch = Sketch::new(&gpu, &picker, vec![line, node, handle]);
    // The handle has the line's id, and goes first, so that it covers nothing that shows.
    let part = pickable(&[STROKES], |pick| sketch.draw_ids(pick, Some(vec![2, 0, 1])));
    let (view, picture) = sketch.frame(Mat4::IDENTITY, 2);
    picker.frame_drawn(view, &[&part]).unwrap();
    assert_eq!(shown(&picture, 30, 55), None);
    let found =
        [[30, 55], [30, 57], [70, 55]].map(|[x, y]| index_at(&gpu, &mut picker, &part, x, y));
    assert_eq!(found, [Some(0), None, Some(1)]);
}

/// A dot that a simulation moves to the right, ten pixels a step.
struct Moving {
    sketch: Sketch,
    steps: u32,
    objects_drawn: Cell<u32>,
    is_removed: bool,
}

impl Moving {
    fn new(gpu: &Gpu, picker: &Picker) -> Self {
        let sketch = Sketch::new(gpu, picker, vec![Stroke::dot(0, pixel(0, 50), 3.2)]);
        Self { sketch, steps: 0, objects_drawn: Cell::new(0), is_removed: false }
    }

    fn step(&mut self) {
        self.steps += 1;
        let dot = Stroke::dot(0, pixel(10 * self.steps, 50), 3.2);
        self.sketch.gpu.queue.write_buffer(&self.sketch.buffer, 0, bytemuck::bytes_of(&dot));
    }

    fn draw(&self) -> View {
        self.sketch.frame(Mat4::IDENTITY, 1).0
    }
}

impl Pickable for Moving {
    fn revision(&self) -> u64 {
        self.steps.into()
    }

    fn draw_ids(&self, pick: &mut Pick<'_>) -> Result<(), PickerError> {
        self.sketch.draw_ids(pick, None)
    }

    fn draw_objects(&self, pick: &mut Pick<'_>, _: &[Object]) -> Result<(), PickerError> {
        self.objects_drawn.update(|count| count + 1);
        self.draw_ids(pick)
    }

    fn contains(&self, _: &Object) -> bool {
        !self.is_removed
    }
}

#[test]
fn geometry_that_moves_in_every_frame_is_picked_wherever_the_update_comes() {
    for updates_before_step in [true, false] {
        let gpu = Gpu::new();
        let mut picker = Picker::new(&gpu.device, &gpu.queue, painter()).unwrap();
        let mut moving = Moving::new(&gpu, &picker);
        picker.input(Input::Moved(LogicalPos::new(60.0, 50.0)));
        let mut hovered_after = Vec::new();
        for frame in 0..10 {
            picker.frame_drawn(moving.draw(), &[&moving]).unwrap();
            if updates_before_step {
                picker.update(&[&moving]);
            }
            moving.step();
            gpu.wait();
            picker.update(&[&moving]);
            hovered_after.extend(picker.hover().map(|_| frame));
        }
        assert_eq!(hovered_after, [6], "the seventh frame has the dot under the pointer");
    }
}

#[test]
fn an_outline_is_drawn_again_only_when_it_changes() {
    let gpu = Gpu::new();
    let mut picker = Picker::new(&gpu.device, &gpu.queue, painter()).unwrap();
    let mut moving = Moving::new(&gpu, &picker);
    let target = TargetFormat::without_depth(COLOR, 1);
    let mut outline = Outline::new(&gpu.device, &gpu.queue, target).unwrap();
    let dot = painter().ids.name(STROKES, 0, 0).unwrap();
    // Gives how often the dot has been drawn, and where its outline starts in which red.
    let mut outlined = |picker: &mut Picker, moving: &Moving, objects: &[Object], red: f32| {
        outline.prepare(picker, &[moving], objects, [red, 0.0, 0.0, 1.0]).unwrap();
        let picture = moving.sketch.draw(|pass| outline.render(pass));
        let first = (0..100).find(|&x| picture.at(x, 50)[3] != 0);
        (moving.objects_drawn.get(), first.map(|x| (x, picture.at(x, 50)[0])))
    };
    moving.step();
    picker.frame_drawn(moving.draw(), &[&moving]).unwrap();
    assert_eq!(outlined(&mut picker, &moving, &[dot], 1.0).0, 1);
    let (drawn, Some((start, 0))) = outlined(&mut picker, &moving, &[dot], 0.0) else { panic!() };
    assert_eq!(drawn, 1, "a new colour needs no new ids");
    assert_eq!(outlined(&mut picker, &moving, &[], 1.0), (1, None));

    outlined(&mut picker, &moving, &[dot], 1.0);
    moving.step();
    picker.frame_drawn(moving.draw(), &[&moving]).unwrap();
    assert_eq!(outlined(&mut picker, &moving, &[dot], 1.0), (3, Some((start + 10, 255))));
    moving.is_removed = true;
    assert_eq!(outlined(&mut picker, &moving, &[dot], 1.0), (3, None));
}
