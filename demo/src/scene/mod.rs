//! The content on the GPU: two layers, a picker, and the texture that holds the last frame.

mod frame;
mod objects;

use std::time::{Duration, Instant};

use becalm_renderer::instancing::{Handle, Instance, TextureLayer};
use becalm_renderer::picking::{DepthDirection, Hit, LogicalLength, Object, Source};
use becalm_renderer::{MeshCounters, MeshLayer, PointLayer, PointStyle, TargetFormat, wgpu};
use becalm_renderer::{Outline, PickOverlay, Picker, PickerConfig, glam::Vec4};

pub(crate) use self::objects::HitInfo;
use crate::{Result, camera::Camera, content::Content, generated::props, say};

/// Catalogues take the sources after it, in order.
const MESHES: Source = Source::new(0);
const TOUCH_RADIUS: LogicalLength = LogicalLength(12.0);
const COLOR: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;
const DEPTH: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;

#[derive(Default)]
pub(crate) struct Stats {
    pub(crate) frames: u64,
    pub(crate) last_frame: MeshCounters,
    /// Of the last pick, from its submission until its answer was read.
    pub(crate) pick_latency: Duration,
    pick_start: Option<Instant>,
}

pub(crate) struct Scene {
    pub(crate) content: Content,
    pub(crate) camera: Camera,
    pub(crate) picker: Picker,
    pub(crate) meshes: MeshLayer,
    pub(crate) textures: Vec<(&'static str, TextureLayer)>,
    pub(crate) shows_overlay: bool,
    pub(crate) stats: Stats,
    pub(crate) selected: Option<Hit>,
    /// What the last lasso caught, until the next click.
    pub(crate) lassoed: Option<Vec<Object>>,
    pub(crate) device: wgpu::Device,
    pub(crate) queue: wgpu::Queue,
    points: PointLayer,
    overlay: PickOverlay,
    /// Of what is lassoed and of what is hovered, each with the objects that it was last given.
    outlines: [(Outline, Vec<Object>); 2],
    /// One for each prop, in order.
    handles: Vec<Handle>,
    /// The selected instance's emissive without its glow.
    own_emissive: Vec4,
    last: Option<frame::KeptFrame>,
}

impl Scene {
    pub(crate) fn new(
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        (content, camera): (Content, Camera),
    ) -> Result<Self> {
        // wgpu calls this on finding the device lost, and panics just after if that was in a poll.
        // A loss cannot be recovered from here, so the program ends before it comes to that.
        device.set_device_lost_callback(|reason, cause| {
            if reason != wgpu::DeviceLostReason::Destroyed {
                say(&format!("error: the graphics device was lost, so the demo ends: {cause}"));
                // `process::exit` would run the driver's destructors while its threads still work.
                signal_hook::low_level::exit(1);
            }
        });
        let mut config = PickerConfig::default();
        config.depth = DepthDirection::Reversed;
        let format = TargetFormat::new(COLOR, DEPTH, config.depth, 1);
        let mut points = PointLayer::new(device, queue, format, config.ids, PointStyle::Glow)?;
        for (source, field) in (1..).zip(&content.fields) {
            let inserted = points.insert(Source::new(source), field.cloud.clone());
            inserted.map_err(|cause| format!("{}: too many catalogues: {cause}", field.label))?;
        }
        let mut meshes = MeshLayer::new(device, queue, format, config.ids)?;
        let (mut models, mut handles) = (Vec::new(), Vec::new());
        for shape in &content.shapes {
            let added = meshes.add_model(&shape.model, MESHES);
            models.push(added.map_err(|cause| format!("{}: {cause}", shape.label))?);
        }
        for prop in &content.props {
            let (matrix, color) = (prop.matrix, prop.color);
            let instance = Instance { matrix, color, ..Instance::default() };
            handles.push(meshes.insert(models[prop.shape], instance)?);
        }
        let mut textures = vec![("own", TextureLayer::NONE)];
        for (name, texture) in props::textures()? {
            textures.push((name, meshes.add_texture(&texture)?));
        }
        let mut picker = Picker::new(device, queue, config)?;
        picker.set_touch_radius(TOUCH_RADIUS)?;
        let outline = || Outline::new(device, queue, format).map(|outline| (outline, Vec::new()));
        Ok(Self {
            content,
            camera,
            picker,
            meshes,
            textures,
            shows_overlay: false,
            stats: Stats::default(),
            device: device.clone(),
            queue: queue.clone(),
            points,
            overlay: PickOverlay::new(device, format)?,
            outlines: [outline()?, outline()?],
            lassoed: None,
            handles,
            selected: None,
            own_emissive: Vec4::ZERO,
            last: None,
        })
    }

    /// Makes the picks that are due, and waits for each up to `patience`. An idle GPU answers at
    /// once, which saves repainting the interface to look again. A busy one is left to its frame.
    pub(crate) fn pick(&mut self, patience: Option<Duration>) -> Result<()> {
        let mut poll = wgpu::PollType::Poll;
        loop {
            match self.device.poll(poll) {
                Err(wgpu::PollError::Timeout) => return Ok(()),
                status => status?,
            };
            let (asked, made, now) = (self.stats.pick_start, self.picks_made(), Instant::now());
            self.picker.update(&[&self.meshes, &self.points]);
            if !self.picker.needs_poll() || self.picks_made() > made {
                self.stats.pick_latency = asked.map_or(self.stats.pick_latency, |at| at.elapsed());
                self.stats.pick_start = self.picker.needs_poll().then_some(now);
            }
            if !self.picker.needs_poll() {
                return Ok(());
            }
            poll = wgpu::PollType::Wait { submission_index: None, timeout: patience };
        }
    }

    pub(crate) fn picks_made(&self) -> u64 {
        let counters = self.picker.counters();
        counters.hover_picks + counters.click_picks + counters.question_picks
    }

    pub(crate) fn point_count(&self) -> usize {
        self.content.fields.iter().map(|field| field.cloud.points().len()).sum()
    }
}
