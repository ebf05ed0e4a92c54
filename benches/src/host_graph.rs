//! A hover in a host's own 2D graph, through the very code of the example that documents it.

#[allow(dead_code, reason = "the example's window is not opened here")]
#[path = "../../renderer/examples/graph"]
mod example {
    pub(super) mod camera;
    pub(super) mod data;
    pub(super) mod scene;
}

use std::time::{Duration, Instant};

use becalm_renderer::glam::Vec2;
use becalm_renderer::picking::{Input, LogicalPos, Object, View, Viewport};
use becalm_renderer::{Picker, wgpu};
use example::camera::Camera;
use example::scene::{self, Scene};
use fastrand::Rng;

use crate::gpu::Gpu;
use crate::scenes::SIZE;
use crate::timing::{median, print_ratio, print_time};

const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;
const HOVERS: usize = 1000;
/// Each of these draws the whole graph, which takes far longer.
const CHECKED_HOVERS: usize = 5;

/// Prints `host_graph_over_floor`, zoomed in 8 times, and `host_graph_whole_over_floor`.
///
/// Before each hover a node moves, and the picker is told of a new frame. Only the first frame is
/// rasterised, since on a software adapter a thousand would take many minutes.
///
/// # Panics
/// If an answer differs from that of drawing the whole graph, or few are hits.
pub fn report(gpu: &Gpu) {
    let mut picker = scene::picker(&gpu.device, &gpu.queue, scene::picker_config()).unwrap();
    let mut scene = Scene::new(&gpu.device, &gpu.queue, FORMAT, &picker).unwrap();
    for (name, zoom) in [("host_graph_over_floor", 8.0), ("host_graph_whole_over_floor", 1.0)] {
        let view = Camera::zoomed(zoom).view(Viewport::whole(SIZE[0], SIZE[1]), 1.0).unwrap();
        draw(gpu, &scene, &view);
        let [floor, hover] = time_hovers(gpu, &mut picker, &mut scene, view);
        print_time(&format!("a hover in a host's graph at a zoom of {zoom}"), hover);
        print_ratio(name, hover, floor);
    }
}

/// The medians of the floor and of a hover.
fn time_hovers(gpu: &Gpu, picker: &mut Picker, scene: &mut Scene, view: View) -> [Duration; 2] {
    let mut config = scene::picker_config();
    config.candidate_bytes = 0;
    let mut unculled = scene::picker(&gpu.device, &gpu.queue, config).unwrap();
    let mut rng = Rng::with_seed(1);
    let mut floor = crate::pick::floor(gpu);
    let mut floors = Vec::new();
    let mut hovers = Vec::new();
    let mut hits = 0;
    for round in 0..HOVERS {
        let node = rng.usize(..scene.graph.nodes.len());
        let step = Vec2::new(rng.f32(), rng.f32()) - 0.5;
        scene.move_node(node as u32, scene.graph.nodes[node] + step);
        gpu.queue.submit([]);
        gpu.wait();

        // The middle square of the view, which the graph fills at either zoom.
        let side = SIZE[1] as f32;
        let left = (SIZE[0] - SIZE[1]) as f32 / 2.0;
        let pointer = LogicalPos::new(left + rng.f32() * side, rng.f32() * side);
        let start = Instant::now();
        let found = hover(gpu, picker, scene, view, pointer);
        hovers.push(start.elapsed());
        hits += usize::from(found.is_some());

        // The second run is of a warm floor, as in the other reports.
        floor();
        let start = Instant::now();
        floor();
        floors.push(start.elapsed());

        if round % (HOVERS / CHECKED_HOVERS) == 0 {
            assert_eq!(found, hover(gpu, &mut unculled, scene, view, pointer), "at {pointer:?}");
        }
    }
    assert!(hits > HOVERS / 2, "{hits} of {HOVERS} hovers hit");
    [median(floors), median(hovers)]
}

/// As in a loop: the input, the frame, and then the answer.
fn hover(
    gpu: &Gpu,
    picker: &mut Picker,
    scene: &Scene,
    view: View,
    pointer: LogicalPos,
) -> Option<Object> {
    picker.input(Input::Moved(pointer));
    picker.frame_drawn(view, &[scene]).unwrap();
    while picker.needs_poll() {
        gpu.wait();
        picker.update(&[scene]);
    }
    picker.hover().map(|hit| hit.object)
}

/// The example's picks use the camera that its last frame wrote.
fn draw(gpu: &Gpu, scene: &Scene, view: &View) {
    let texture = gpu.device.create_texture(&wgpu::TextureDescriptor {
        label: Some("graph"),
        size: wgpu::Extent3d { width: SIZE[0], height: SIZE[1], ..Default::default() },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: FORMAT,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT,
        view_formats: &[],
    });
    let mut encoder = gpu.device.create_command_encoder(&Default::default());
    let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &[Some(wgpu::RenderPassColorAttachment {
            view: &texture.create_view(&Default::default()),
            depth_slice: None,
            resolve_target: None,
            ops: Default::default(),
        })],
        ..Default::default()
    });
    scene.render(&mut pass, view);
    drop(pass);
    gpu.queue.submit([encoder.finish()]);
    gpu.wait();
}
