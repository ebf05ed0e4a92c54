//! The window: it shows progress until the content is loaded, and then the viewer.

mod hand;
mod panels;
mod viewer;

use std::sync::{Arc, Mutex, mpsc};

use eframe::egui;
use eframe::egui_wgpu::{RenderState, WgpuError, WgpuSetup};

use self::viewer::Viewer;
use crate::{Result, device_descriptor, headless, no_adapter, say};
use crate::{args::Args, content::Content, content::Loaded, scene::Scene};

pub(crate) fn run(args: &Args) -> Result<()> {
    let mut options = eframe::NativeOptions { dithering: false, ..Default::default() };
    options.viewport = options.viewport.with_inner_size(args.size.as_vec2().to_array());
    if let WgpuSetup::CreateNew(setup) = &mut options.wgpu_options.wgpu_setup {
        setup.device_descriptor = Arc::new(device_descriptor);
    }
    let mut outcome = Ok(());
    let create: eframe::AppCreator = Box::new(|cx| Ok(Box::new(App::new(args, cx, &mut outcome)?)));
    match eframe::run_native("becalm", options, create) {
        Ok(()) => outcome,
        Err(eframe::Error::WinitEventLoop(_)) => {
            say("there is no display, so this run is headless; --screenshot saves the picture");
            headless::run(args)
        }
        // With no driver at all, making the surface fails first.
        Err(eframe::Error::Wgpu(
            cause @ (WgpuError::CreateSurfaceError(_) | WgpuError::RequestAdapterError(_)),
        )) => Err(no_adapter(cause).into()),
        Err(error) => Err(error.to_string().into()),
    }
}

/// What the loading thread is doing.
#[derive(Default)]
struct Progress {
    step: String,
    /// The fraction of the step that is done.
    done: f32,
}

struct App<'a> {
    args: &'a Args,
    gpu: RenderState,
    progress: Arc<Mutex<Progress>>,
    loaded: mpsc::Receiver<Result<Loaded>>,
    scene: Option<Scene>,
    viewer: Viewer,
    /// What `run` returns once the window has closed.
    outcome: &'a mut Result<()>,
}

impl<'a> App<'a> {
    fn new(
        args: &'a Args,
        context: &eframe::CreationContext,
        outcome: &'a mut Result<()>,
    ) -> Result<Self> {
        let gpu = context.wgpu_render_state.clone().ok_or("eframe did not start wgpu")?;
        let egui = context.egui_ctx.clone();
        egui.set_theme(egui::Theme::Dark);
        // A software adapter's frames are slow enough to part two quick clicks.
        egui.options_mut(|options| options.input_options.max_double_click_delay = 0.5);
        // The size is in physical pixels, and the display's scale was unknown until now.
        let native = context.winit_window().map_or(1.0, |window| window.scale_factor() as f32);
        let scale = args.scale.unwrap_or(native);
        egui.set_zoom_factor(scale / native);

        let (sender, loaded) = mpsc::channel();
        let progress = Arc::<Mutex<Progress>>::default();
        let shared = Arc::clone(&progress);
        let loading = args.clone();
        let kind = gpu.adapter.get_info().device_type;
        std::thread::spawn(move || {
            _ = sender.send(Content::load(&loading, kind, &|step, done| {
                if let Ok(mut progress) = shared.lock() {
                    *progress = Progress { step: step.to_owned(), done };
                }
                egui.request_repaint();
            }));
            egui.request_repaint();
        });
        let viewer = Viewer::new(args.json);
        Ok(Self { args, gpu, progress, loaded, scene: None, viewer, outcome })
    }

    fn show(&mut self, ui: &mut egui::Ui) -> Result<()> {
        if ui.cumulative_frame_nr() == 0 {
            let size = self.args.size.as_vec2() / ui.pixels_per_point();
            ui.send_viewport_cmd(egui::ViewportCommand::InnerSize(size.to_array().into()));
        }
        let RenderState { device, queue, .. } = &self.gpu;
        match self.loaded.try_recv() {
            Ok(loaded) => self.scene = Some(Scene::new(device, queue, loaded?)?),
            Err(_) if self.scene.is_some() => {}
            Err(mpsc::TryRecvError::Empty) => {
                if let Ok(progress) = self.progress.lock() {
                    panels::progress(ui, &progress.step, progress.done);
                }
            }
            Err(_) => return Err("loading stopped unexpectedly".into()),
        }
        if let Some(scene) = &mut self.scene {
            self.viewer.show(ui, scene, &self.gpu)?;
        }
        Ok(())
    }
}

impl eframe::App for App<'_> {
    fn ui(&mut self, ui: &mut egui::Ui, _: &mut eframe::Frame) {
        if self.outcome.is_ok() {
            *self.outcome = self.show(ui);
        }
        if self.outcome.is_err() {
            ui.send_viewport_cmd(egui::ViewportCommand::Close);
        }
    }
}
