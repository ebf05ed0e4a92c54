//! The window: it shows progress until the content is loaded, and then the viewer.

mod panels;
mod viewer;

use std::{
    cell::Cell,
    sync::{Arc, mpsc},
};

use eframe::{
    egui,
    egui_wgpu::{RenderState, WgpuError, WgpuSetup},
};

use self::viewer::Viewer;
use crate::{
    AnyError, Result, args::Args, camera::Camera, content::Content, device_descriptor, headless,
    no_adapter, say, scene::Scene,
};

pub(crate) fn run(args: &Args) -> Result<()> {
    let mut options = eframe::NativeOptions { dithering: false, ..Default::default() };
    options.viewport = options.viewport.with_inner_size(args.size.as_vec2().to_array());
    if let WgpuSetup::CreateNew(setup) = &mut options.wgpu_options.wgpu_setup {
        setup.device_descriptor = Arc::new(device_descriptor);
    }
    let failure = Cell::new(None);
    let outcome = eframe::run_native(
        "becalm",
        options,
        Box::new(|context| Ok(Box::new(App::new(args, context, &failure)?))),
    );
    match outcome {
        Ok(()) => failure.take().map_or(Ok(()), Err),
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

enum News {
    Progress(String, f32),
    Loaded(Result<(Content, Camera)>),
}

enum Phase {
    Loading { news: mpsc::Receiver<News>, step: String, done: f32 },
    Viewing(Box<Viewer>),
    Closing,
}

struct App<'a> {
    args: &'a Args,
    gpu: RenderState,
    phase: Phase,
    /// What `run` returns once the window has closed.
    failure: &'a Cell<Option<AnyError>>,
}

impl<'a> App<'a> {
    fn new(
        args: &'a Args,
        context: &eframe::CreationContext<'_>,
        failure: &'a Cell<Option<AnyError>>,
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

        let (sender, news) = mpsc::channel();
        let (loading, adapter) = (args.clone(), gpu.adapter.get_info());
        std::thread::spawn(move || {
            let send = |news| {
                _ = sender.send(news);
                egui.request_repaint();
            };
            let content = Content::load(&loading, &adapter, &|step, done| {
                send(News::Progress(step.to_owned(), done))
            });
            send(News::Loaded(content));
        });
        let phase = Phase::Loading { news, step: String::new(), done: 0.0 };
        Ok(Self { args, gpu, phase, failure })
    }

    fn show(&mut self, ui: &mut egui::Ui) -> Result<()> {
        if ui.cumulative_frame_nr() == 0 {
            let size = self.args.size.as_vec2() / ui.pixels_per_point();
            ui.send_viewport_cmd(egui::ViewportCommand::InnerSize(size.to_array().into()));
        }
        while let Phase::Loading { news, step, done } = &mut self.phase {
            match news.try_recv() {
                Ok(News::Progress(new_step, new_done)) => (*step, *done) = (new_step, new_done),
                Ok(News::Loaded(loaded)) => {
                    let (content, camera) = loaded?;
                    let scene = Scene::new(&self.gpu.device, &self.gpu.queue, content, camera)?;
                    let viewer = Viewer::new(self.gpu.clone(), scene, self.args.json);
                    self.phase = Phase::Viewing(Box::new(viewer));
                }
                Err(mpsc::TryRecvError::Empty) => {
                    panels::progress(ui, step, *done);
                    break;
                }
                Err(_) => return Err("loading stopped unexpectedly".into()),
            }
        }
        match &mut self.phase {
            Phase::Viewing(viewer) => viewer.show(ui),
            Phase::Loading { .. } | Phase::Closing => Ok(()),
        }
    }
}

impl eframe::App for App<'_> {
    fn ui(&mut self, ui: &mut egui::Ui, _: &mut eframe::Frame) {
        if let Err(error) = self.show(ui) {
            self.failure.set(Some(error));
            self.phase = Phase::Closing;
            ui.send_viewport_cmd(egui::ViewportCommand::Close);
        }
    }
}
