//! Geometry that only the GPU knows, since a compute shader moves it.

use becalm_renderer::glam::Mat4;
use becalm_renderer::picking::{View, Viewport};
use becalm_renderer::wgpu::{self, util::DeviceExt};
use becalm_renderer::{Outline, Picker, TargetFormat, bytemuck, pickable};

use crate::recipes::index_at;
use crate::sketch::{COLOR, STROKES, Sketch, Stroke, painter, pixel};
use crate::support::Gpu;

/// Moves each stroke 20 pixels to the right.
const MOVE: &str = "
struct Stroke { ends: vec4f, rest: vec4u }
@group(0) @binding(0) var<storage, read_write> strokes: array<Stroke>;
@compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3u) {
    strokes[id.x].ends += vec4f(0.4, 0.0, 0.4, 0.0);
}";

#[test]
fn kept_ids_and_outlines_follow_points_that_a_compute_shader_moves() {
    let gpu = Gpu::new();
    let mut config = painter();
    config.kept_bytes = 1 << 20;
    let mut picker = Picker::new(&gpu.device, &gpu.queue, config).unwrap();
    let dots = Vec::from_iter((0..9).map(|at| Stroke::dot(at, pixel(5 + at, 10 * at + 9), 3.2)));
    let mut sketch = Sketch::new(&gpu, &picker, dots);
    sketch.buffer = gpu.device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
        label: None,
        contents: bytemuck::cast_slice(&sketch.strokes),
        usage: wgpu::BufferUsages::VERTEX | wgpu::BufferUsages::STORAGE,
    });
    let source = wgpu::ShaderSource::Wgsl(MOVE.into());
    let pipeline = gpu.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: None,
        module: &gpu
            .device
            .create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }),
        entry_point: None,
        compilation_options: Default::default(),
        cache: None,
    });
    let group = gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout: &pipeline.get_bind_group_layout(0),
        entries: &[wgpu::BindGroupEntry {
            binding: 0,
            resource: sketch.buffer.as_entire_binding(),
        }],
    });

    let part = pickable(&[STROKES], |pick| sketch.draw_ids(pick, None));
    let mut outline =
        Outline::new(&gpu.device, &gpu.queue, TargetFormat::without_depth(COLOR, 1)).unwrap();
    let view = View::new(Mat4::IDENTITY, Viewport::whole(100, 100), 1.0).unwrap();
    let first = [config.ids.name(STROKES, 0, 0).unwrap()];
    for frame in 1..4 {
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &group, &[]);
        pass.dispatch_workgroups(9, 1, 1);
        drop(pass);
        outline.record(&mut encoder, &mut picker, view, &[&part], &first, [1.0; 4]).unwrap();
        gpu.queue.submit([encoder.finish()]);
        let lines = sketch.draw(|pass| outline.render(pass));
        let lit = Vec::from_iter((0..100).filter(|&x| lines.at(x, 9)[3] != 0));
        assert_eq!(lit, [0, 1, 9, 10].map(|x| x + 20 * frame));
        picker.frame_drawn(sketch.frame(Mat4::IDENTITY, 9).0, &[&part]).unwrap();

        for at in 0..9 {
            let [x, y] = [5 + at + 20 * frame, 10 * at + 9];
            assert_eq!(index_at(&gpu, &mut picker, &part, x, y), Some(at));
            assert_eq!(index_at(&gpu, &mut picker, &part, x - 20, y), None);
        }
    }
    assert!(picker.counters().kept_picks > 25, "{:?}", picker.counters());
}
