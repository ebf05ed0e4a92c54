//! Draws frames, hovers and reports, with no window.

use std::{io::Write, path::Path};

use becalm_renderer::picking::{Event, Input, LogicalPos, Question};
use becalm_renderer::wgpu;

use crate::report::{self, Answers};
use crate::{Result, device_descriptor, no_adapter, say};
use crate::{args::Args, content::Content, scene::Scene};

pub(crate) fn run(args: &Args) -> Result<()> {
    let instance =
        wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let power_preference = wgpu::PowerPreference::from_env();
    let power_preference = power_preference.unwrap_or(wgpu::PowerPreference::HighPerformance);
    let options = wgpu::RequestAdapterOptions { power_preference, ..Default::default() };
    let adapter = pollster::block_on(instance.request_adapter(&options)).map_err(no_adapter)?;
    let (device, queue) = pollster::block_on(adapter.request_device(&device_descriptor(&adapter)))?;
    let loaded = Content::load(args, adapter.get_info().device_type, &|_, _| {})?;
    let mut scene = Scene::new(&device, &queue, loaded)?;
    for frame in 0..args.frames.unwrap_or(1) {
        scene.animate(f64::from(frame) / 60.0)?;
        scene.draw(args.size, args.scale.unwrap_or(1.0))?;
        // Nothing presents these frames, so nothing else stops them from piling up.
        device.poll(wgpu::PollType::wait_indefinitely())?;
    }
    scene.decorate()?;

    let mut answers = Answers::default();
    for &at in &args.pick {
        scene.picker.input(Input::Moved(LogicalPos::new(at.x, at.y)));
        settle(&mut scene)?;
        answers.picks.push((at, scene.picker.hover().and_then(|hit| scene.describe(&hit))));
    }
    for &at in &args.pick_all {
        let mut question = Question::at(LogicalPos::new(at.x, at.y));
        question.through = true;
        scene.picker.ask(question)?;
        if let Some(Event::Answered { hits, more, .. }) = settle(&mut scene)? {
            answers.stacks.push((at, hits.iter().filter_map(|hit| scene.describe(hit)).collect()));
            more.then(|| say(&format!("there may be more behind the {} hits at {at}", hits.len())));
        }
    }
    if let Some(mut lasso) = args.lasso.clone() {
        lasso.through = args.through;
        scene.picker.ask(lasso)?;
        if let Some(Event::Answered { objects, .. }) = settle(&mut scene)? {
            answers.selection = Some(objects.iter().map(|object| scene.identify(object)).collect());
        }
    }
    if let Some((path, picture)) = args.screenshot.as_ref().zip(scene.picture()) {
        save(&scene, picture.texture(), path)
            .map_err(|cause| format!("{}: {cause}", path.display()))?;
    }
    let adapter = adapter.get_info().name;
    let report = if args.json {
        report::line(&report::json(&adapter, &scene, &answers))
    } else {
        report::text(&adapter, &scene, &answers)
    };
    Ok(writeln!(std::io::stdout(), "{report}")?)
}

/// Makes the picks that are due, and returns the last event.
fn settle(scene: &mut Scene) -> Result<Option<Event>> {
    scene.pick(None)?;
    match std::iter::from_fn(|| scene.picker.next_event()).last() {
        Some(Event::Failed { reason, .. }) => Err(format!("a pick failed: {reason}").into()),
        event => Ok(event),
    }
}

/// Writes an RGBA8 texture as a PNG.
fn save(Scene { device, queue, .. }: &Scene, texture: &wgpu::Texture, path: &Path) -> Result<()> {
    let (width, height) = (texture.width(), texture.height());
    let stride = (width * 4).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
    let buffer = &device.create_buffer(&wgpu::BufferDescriptor {
        label: Some("becalm demo screenshot"),
        size: u64::from(stride * height),
        usage: wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST,
        mapped_at_creation: false,
    });
    let mut encoder = device.create_command_encoder(&Default::default());
    let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(stride), ..Default::default() };
    let destination = wgpu::TexelCopyBufferInfo { buffer, layout };
    encoder.copy_texture_to_buffer(texture.as_image_copy(), destination, texture.size());
    queue.submit([encoder.finish()]);
    // A failure shows when the range is read.
    buffer.map_async(wgpu::MapMode::Read, .., |_| {});
    device.poll(wgpu::PollType::wait_indefinitely())?;
    let mapped = buffer.get_mapped_range(..)?;
    let rows = Vec::from_iter(mapped.chunks(stride as usize).map(|row| &row[..width as usize * 4]));
    let (color, format) = (image::ColorType::Rgba8, image::ImageFormat::Png);
    Ok(image::save_buffer_with_format(path, &rows.concat(), width, height, color, format)?)
}
