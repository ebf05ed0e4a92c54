//! A host with its own attributes and pipeline, and none of our layers. It hands over its whole
//! world each frame, and only what changed is uploaded.
//!
//! `cargo run --example host_instancing -- tiles.png` also saves the last frame.

use std::error::Error;

use becalm_renderer::instancing::{Counters, Instances, attribute_set};
use becalm_renderer::{Mirror, wgpu};

attribute_set! {
    /// The default has no size, so a freed slot draws nothing.
    #[derive(Clone, Copy, Default)]
    struct Tile {
        center: [f32; 2] as CENTER,
        size: f32 as SIZE,
        color: [u8; 4] as COLOR,
    }
}

const SHADER: &str = "
struct Varyings {
    @builtin(position) position: vec4f,
    @location(0) color: vec4f,
}

@vertex
fn vertex(
    @builtin(vertex_index) index: u32,
    @location(0) center: vec2f,
    @location(1) size: f32,
    @location(2) color: vec4f,
) -> Varyings {
    let corner: vec2f = vec2f(f32(index & 1u), f32(index >> 1u)) - 0.5;
    return Varyings(vec4f(center + corner * size, 0.0, 1.0), color);
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4f {
    return in.color;
}";

const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;
const PIXELS: u32 = 256;
const TILES_A_SIDE: u64 = 16;

/// The host's entities. In frame 2 the first one grows, and in frame 3 the second is gone.
fn world(frame: u32) -> impl Iterator<Item = (u64, Tile)> {
    let entities = (0..TILES_A_SIDE.pow(2)).filter(move |&entity| frame < 3 || entity != 1);
    entities.map(move |entity| {
        let [x, y] = [entity % TILES_A_SIDE, entity / TILES_A_SIDE];
        let pitch = 2.0 / TILES_A_SIDE as f32;
        let tile = Tile {
            center: [(x as f32 + 0.5) * pitch - 1.0, 1.0 - (y as f32 + 0.5) * pitch],
            size: if frame >= 2 && entity == 0 { pitch } else { pitch * 0.75 },
            color: [x as u8 * 16, y as u8 * 16, 200, 255],
        };
        (entity, tile)
    })
}

/// Draws four frames, and gives what each uploaded and the pixels of the last.
fn run() -> Result<(Vec<Counters>, Vec<u8>), Box<dyn Error>> {
    let descriptor = wgpu::InstanceDescriptor::new_without_display_handle_from_env();
    let adapter = wgpu::Instance::new(descriptor).request_adapter(&Default::default());
    let request = wgpu::DeviceDescriptor {
        // Mirrors need no more than this. With compute shaders they can scatter too.
        required_limits: wgpu::Limits::downlevel_webgl2_defaults(),
        ..Default::default()
    };
    let (device, queue) =
        pollster::block_on(pollster::block_on(adapter)?.request_device(&request))?;
    let (pipeline, target) = (pipeline(&device), target(&device));

    let mut tiles = Instances::<Tile>::default();
    let mut mirror = Mirror::new(&device, &queue, wgpu::BufferUsages::VERTEX)?;
    let mut uploads = Vec::new();
    for frame in 0..4 {
        tiles.sync(world(frame))?;
        // A host that keeps the buffers in a bind group remakes it if `buffers_replaced`.
        let uploaded = mirror.upload(&mut tiles)?;
        uploads.push(uploaded.counters);

        let mut encoder = device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &target,
                depth_slice: None,
                resolve_target: None,
                ops: wgpu::Operations {
                    load: wgpu::LoadOp::Clear(wgpu::Color::BLACK),
                    store: wgpu::StoreOp::Store,
                },
            })],
            ..Default::default()
        });
        pass.set_pipeline(&pipeline);
        pass.set_vertex_buffer(0, mirror.buffer(Tile::CENTER).slice(..));
        pass.set_vertex_buffer(1, mirror.buffer(Tile::SIZE).slice(..));
        pass.set_vertex_buffer(2, mirror.buffer(Tile::COLOR).slice(..));
        pass.draw(0..4, 0..tiles.slot_count());
        drop(pass);
        queue.submit([encoder.finish()]);
    }
    Ok((uploads, read(&device, &queue, target.texture())?))
}

fn pipeline(device: &wgpu::Device) -> wgpu::RenderPipeline {
    let module = device.create_shader_module(wgpu::ShaderModuleDescriptor {
        label: Some("tiles"),
        source: wgpu::ShaderSource::Wgsl(SHADER.into()),
    });
    // One buffer for each attribute, tightly packed.
    let attributes = [
        wgpu::vertex_attr_array![0 => Float32x2],
        wgpu::vertex_attr_array![1 => Float32],
        wgpu::vertex_attr_array![2 => Unorm8x4],
    ];
    let buffers = attributes.each_ref().map(|attributes| {
        Some(wgpu::VertexBufferLayout {
            array_stride: attributes[0].format.size(),
            step_mode: wgpu::VertexStepMode::Instance,
            attributes,
        })
    });
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some("tiles"),
        layout: None,
        vertex: wgpu::VertexState {
            module: &module,
            entry_point: None,
            compilation_options: Default::default(),
            buffers: &buffers,
        },
        fragment: Some(wgpu::FragmentState {
            module: &module,
            entry_point: None,
            compilation_options: Default::default(),
            targets: &[Some(FORMAT.into())],
        }),
        primitive: wgpu::PrimitiveState {
            topology: wgpu::PrimitiveTopology::TriangleStrip,
            ..Default::default()
        },
        depth_stencil: None,
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    })
}

fn target(device: &wgpu::Device) -> wgpu::TextureView {
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        label: Some("target"),
        size: wgpu::Extent3d { width: PIXELS, height: PIXELS, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: FORMAT,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC,
        view_formats: &[],
    });
    texture.create_view(&Default::default())
}

fn read(
    device: &wgpu::Device,
    queue: &wgpu::Queue,
    texture: &wgpu::Texture,
) -> Result<Vec<u8>, Box<dyn Error>> {
    let buffer = device.create_buffer(&wgpu::BufferDescriptor {
        label: Some("pixels"),
        size: (PIXELS * PIXELS * 4).into(),
        usage: wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST,
        mapped_at_creation: false,
    });
    let layout =
        wgpu::TexelCopyBufferLayout { bytes_per_row: Some(PIXELS * 4), ..Default::default() };
    let to = wgpu::TexelCopyBufferInfo { buffer: &buffer, layout };
    let mut encoder = device.create_command_encoder(&Default::default());
    encoder.copy_texture_to_buffer(texture.as_image_copy(), to, texture.size());
    queue.submit([encoder.finish()]);
    buffer.map_async(wgpu::MapMode::Read, .., |_| {});
    device.poll(wgpu::PollType::wait_indefinitely())?;
    Ok(buffer.get_mapped_range(..)?.to_vec())
}

fn main() -> Result<(), Box<dyn Error>> {
    let (uploads, pixels) = run()?;
    for (frame, counters) in uploads.iter().enumerate() {
        let (bytes, calls) = (counters.bytes_uploaded, counters.upload_calls);
        println!("frame {frame}: {bytes} bytes in {calls} calls");
    }
    if let Some(path) = std::env::args_os().nth(1) {
        let mut encoder = png::Encoder::new(std::fs::File::create(path)?, PIXELS, PIXELS);
        encoder.set_color(png::ColorType::Rgba);
        encoder.write_header()?.write_image_data(&pixels)?;
    }
    Ok(())
}

#[test]
fn only_changes_are_uploaded_and_all_are_drawn() {
    let (uploads, pixels) = run().expect("this test needs an adapter: run `./dev test`");
    let bytes: Vec<u64> = uploads.iter().map(|counters| counters.bytes_uploaded).collect();
    assert_eq!(bytes, [256 * 16, 0, 4, 16]);

    for (index, pixel) in pixels.chunks(4).enumerate() {
        let [x, y] = [index % 256, index / 256];
        let covered = match [x / 16, y / 16] {
            [0, 0] => true,
            [1, 0] => false,
            _ => (2..14).contains(&(x % 16)) && (2..14).contains(&(y % 16)),
        };
        let tile = [x as u8 & 0xF0, y as u8 & 0xF0, 200, 255];
        assert_eq!(pixel, if covered { tile } else { [0, 0, 0, 255] }, "at {x}, {y}");
    }
}
