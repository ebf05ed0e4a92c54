//! Draws frames, hovers and reports, with no window.

use std::{io::Write, path::Path};

use becalm_renderer::{
    picking::{Event, Input, LogicalPos},
    wgpu,
};

use crate::{
    Result, args::Args, content::Content, device_descriptor, no_adapter, report, scene::Scene,
};

pub(crate) fn run(args: &Args) -> Result<()> {
    let instance =
        wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let options = wgpu::RequestAdapterOptions {
        power_preference: wgpu::PowerPreference::from_env()
            .unwrap_or(wgpu::PowerPreference::HighPerformance),
        ..Default::default()
    };
    let adapter = pollster::block_on(instance.request_adapter(&options)).map_err(no_adapter)?;
    let (device, queue) = pollster::block_on(adapter.request_device(&device_descriptor(&adapter)))?;
    let (content, camera) = Content::load(args, &adapter.get_info(), &|_, _| {})?;
    let mut scene = Scene::new(&device, &queue, content, camera)?;
    for frame in 0..args.frames.unwrap_or(1) {
        scene.animate(f64::from(frame) / 60.0)?;
        scene.draw(args.size, args.scale.unwrap_or(1.0))?;
        // Nothing presents these frames, so nothing else stops them from piling up.
        device.poll(wgpu::PollType::wait_indefinitely())?;
    }

    let mut picks = Vec::new();
    for &position in &args.pick {
        scene.picker.input(Input::Moved(LogicalPos::new(position.x, position.y)));
        scene.pick(None)?;
        while let Some(event) = scene.picker.next_event() {
            if let Event::Failed { reason, .. } = event {
                return Err(format!("the pick at {position} failed: {reason}").into());
            }
        }
        picks.push((position, scene.picker.hover().and_then(|hit| scene.describe(&hit))));
    }
    if let Some((path, picture)) = args.screenshot.as_ref().zip(scene.picture()) {
        save(&device, &queue, picture.texture(), path)
            .map_err(|cause| format!("{}: {cause}", path.display()))?;
    }
    let adapter = adapter.get_info().name;
    let report = if args.json {
        report::line(&report::json(&adapter, &scene, &picks))
    } else {
        report::text(&adapter, &scene, &picks)
    };
    Ok(writeln!(std::io::stdout(), "{report}")?)
}

/// Writes an RGBA8 texture as a PNG.
fn save(
    device: &wgpu::Device,
    queue: &wgpu::Queue,
    texture: &wgpu::Texture,
    path: &Path,
) -> Result<()> {
    let (width, height) = (texture.width(), texture.height());
    let stride = (width * 4).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
    let buffer = &device.create_buffer(&wgpu::BufferDescriptor {
        label: Some("becalm demo screenshot"),
        size: u64::from(stride * height),
        usage: wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST,
        mapped_at_creation: false,
    });
    let mut encoder = device.create_command_encoder(&wgpu::CommandEncoderDescriptor {
        label: Some("becalm demo screenshot"),
    });
    let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(stride), ..Default::default() };
    encoder.copy_texture_to_buffer(
        texture.as_image_copy(),
        wgpu::TexelCopyBufferInfo { buffer, layout },
        texture.size(),
    );
    queue.submit([encoder.finish()]);
    // A failure shows when the range is read.
    buffer.map_async(wgpu::MapMode::Read, .., |_| {});
    device.poll(wgpu::PollType::wait_indefinitely())?;
    let mapped = buffer.get_mapped_range(..)?;
    let rows: Vec<_> =
        mapped.chunks(stride as usize).map(|row| &row[..width as usize * 4]).collect();

    let mut bytes = Vec::new();
    let mut png = png::Encoder::new(&mut bytes, width, height);
    png.set_color(png::ColorType::Rgba);
    png.write_header()?.write_image_data(&rows.concat())?;
    Ok(std::fs::write(path, bytes)?)
}
