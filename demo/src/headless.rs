//! Draws frames, hovers and reports, with no window.

use std::{io::Write, path::Path};

use becalm_renderer::picking::{Event, Input, LogicalPos, Question};
use becalm_renderer::wgpu;

use crate::report::{self, Answer, Answers};
use crate::{Result, device_descriptor, no_adapter, say};
use crate::{args::Args, content::Content, scene::Scene};

/// The clock by which props move from one frame to the next.
const FRAMES_PER_SECOND: f64 = 60.0;
const BYTES_PER_PIXEL: u32 = 4;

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
        scene.animate(f64::from(frame) / FRAMES_PER_SECOND)?;
        scene.draw(args.size, args.scale.unwrap_or(1.0))?;
        // Nothing presents these frames, so nothing else stops them from piling up.
        device.poll(wgpu::PollType::wait_indefinitely())?;
    }
    scene.decorate()?;

    let answers = ask(args, &mut scene)?;
    if let Some(path) = &args.screenshot
        && let Some(picture) = scene.picture()
    {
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

/// Puts the command line's questions to the last frame, one at a time.
fn ask(args: &Args, scene: &mut Scene) -> Result<Answers> {
    let mut answers = Answers::default();
    for &at in &args.pick {
        scene.picker.input(Input::Moved(LogicalPos::new(at.x, at.y)));
        settle(scene)?;
        let hit = scene.picker.hover().and_then(|hit| scene.describe(&hit));
        answers.picks.push(Answer { at, hits: Vec::from_iter(hit) });
    }
    for &at in &args.pick_all {
        let mut question = Question::at(LogicalPos::new(at.x, at.y));
        question.through = true;
        scene.picker.ask(question)?;
        if let Some(Event::Answered { hits, more, .. }) = settle(scene)? {
            if more {
                say(&format!("there may be more behind the {} hits at {at}", hits.len()));
            }
            let hits = hits.iter().filter_map(|hit| scene.describe(hit)).collect();
            answers.stacks.push(Answer { at, hits });
        }
    }
    if let Some(mut lasso) = args.lasso.clone() {
        lasso.through = args.through;
        scene.picker.ask(lasso)?;
        if let Some(Event::Answered { objects, .. }) = settle(scene)? {
            answers.selection = Some(objects.iter().map(|object| scene.identify(object)).collect());
        }
    }
    Ok(answers)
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
    let width = texture.width();
    let height = texture.height();
    let row_bytes = width * BYTES_PER_PIXEL;
    let stride = row_bytes.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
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
    let rows = Vec::from_iter(mapped.chunks(stride as usize).map(|row| &row[..row_bytes as usize]));
    let color = image::ColorType::Rgba8;
    let format = image::ImageFormat::Png;
    Ok(image::save_buffer_with_format(path, &rows.concat(), width, height, color, format)?)
}
