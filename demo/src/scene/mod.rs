//! The content on the GPU: two layers, a picker, and the texture that holds the last frame.

mod frame;
mod objects;

use std::time::{Duration, Instant};

use becalm_renderer::instancing::{Handle, Instance, TextureLayer};
use becalm_renderer::picking::{DepthDirection, Hit, LogicalLength, Object, Source};
use becalm_renderer::{MeshCounters, MeshLayer, PointLayer, PointStyle, TargetFormat, wgpu};
use becalm_renderer::{Outline, PickOverlay, Pickable, Picker, PickerConfig, glam::Vec4};

pub(crate) use self::objects::{HitInfo, Identity, SelectedProp};
use crate::content::{Content, Loaded};
use crate::{Result, camera::Camera, generated::props, say};

/// Catalogues take the sources after it, in order.
const MESHES: Source = Source::new(0);
const TOUCH_RADIUS: LogicalLength = LogicalLength(12.0);
const COLOR: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;
const DEPTH: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;

#[derive(Default)]
pub(crate) struct Stats {
    pub(crate) frames: u64,
    /// How often the lasso's outline or the overlay has been drawn.
    pub(crate) marks_drawn: u64,
    pub(crate) last_frame: MeshCounters,
    /// Of the last pick, from its submission until its answer was read.
    pub(crate) pick_latency: Duration,
    /// When the pick in flight was submitted.
    pick_start: Option<Instant>,
}

/// A name for the editor's panel, and the texture that it stands for.
pub(crate) struct NamedTexture {
    pub(crate) name: &'static str,
    pub(crate) layer: TextureLayer,
}

pub(crate) struct Scene {
    pub(crate) content: Content,
    pub(crate) camera: Camera,
    pub(crate) picker: Picker,
    pub(crate) meshes: MeshLayer,
    pub(crate) textures: Vec<NamedTexture>,
    pub(crate) shows_overlay: bool,
    pub(crate) stats: Stats,
    pub(crate) selected: Option<Hit>,
    pub(crate) device: wgpu::Device,
    pub(crate) queue: wgpu::Queue,
    points: PointLayer,
    overlay: PickOverlay,
    /// What the last lasso caught, until the next click.
    lassoed: Option<Vec<Object>>,
    /// How often `lassoed` has been set.
    lassos: u64,
    lasso_outline: Outline,
    hover_outline: Outline,
    /// One for each prop, in order.
    handles: Vec<Handle>,
    /// The selected instance's emissive without its glow.
    own_emissive: Vec4,
    pictures: frame::Pictures,
    last: Option<frame::KeptFrame>,
}

impl Scene {
    pub(crate) fn new(
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        Loaded { content, camera }: Loaded,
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
        let mut models = Vec::new();
        for shape in &content.models.shapes {
            let added = meshes.add_model(&shape.model, MESHES);
            models.push(added.map_err(|cause| format!("{}: {cause}", shape.label))?);
        }
        let mut handles = Vec::new();
        for prop in &content.models.props {
            let instance =
                Instance { matrix: prop.matrix, color: prop.color, ..Instance::default() };
            handles.push(meshes.insert(models[prop.shape], instance)?);
        }
        let mut textures = vec![NamedTexture { name: "own", layer: TextureLayer::NONE }];
        for (name, texture) in props::textures()? {
            textures.push(NamedTexture { name, layer: meshes.add_texture(&texture)? });
        }
        let mut picker = Picker::new(device, queue, config)?;
        picker.set_touch_radius(TOUCH_RADIUS)?;
        picker.report_presses(true);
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
            lassoed: None,
            lassos: 0,
            lasso_outline: Outline::new(device, queue, format)?,
            hover_outline: Outline::new(device, queue, format)?,
            handles,
            selected: None,
            own_emissive: Vec4::ZERO,
            pictures: frame::Pictures::new(device, queue, format)?,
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
            self.update_picker(Picker::update);
            if !self.picker.needs_poll() {
                return Ok(());
            }
            poll = wgpu::PollType::Wait { submission_index: None, timeout: patience };
        }
    }

    /// Has `update` update the picker with the layers, and times the picks that it submits and lands.
    pub(crate) fn update_picker<T>(
        &mut self,
        update: impl FnOnce(&mut Picker, &[&dyn Pickable]) -> T,
    ) -> T {
        let made = self.picks_made();
        let now = Instant::now();
        let outcome = update(&mut self.picker, &[&self.meshes, &self.points]);
        // A further pick is made only once the last of its kind has landed.
        if !self.picker.needs_poll() || self.picks_made() > made {
            if let Some(start) = self.stats.pick_start {
                self.stats.pick_latency = start.elapsed();
            }
            self.stats.pick_start = self.picker.needs_poll().then_some(now);
        }
        outcome
    }

    pub(crate) fn lassoed(&self) -> Option<&[Object]> {
        self.lassoed.as_deref()
    }

    pub(crate) fn set_lassoed(&mut self, objects: Option<Vec<Object>>) {
        self.lassoed = objects;
        self.lassos += 1;
    }

    pub(crate) fn picks_made(&self) -> u64 {
        let counters = self.picker.counters();
        counters.hover_picks + counters.click_picks + counters.question_picks
    }

    pub(crate) fn point_count(&self) -> usize {
        self.content.fields.iter().map(|field| field.cloud.points().len()).sum()
    }
}
