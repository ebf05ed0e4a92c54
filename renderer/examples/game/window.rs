//! The game's window, which is redrawn all the time.

use std::{sync::Arc, time::Instant};

use becalm_renderer::wgpu::{self, CurrentSurfaceTexture};
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::{Window, WindowId};

use crate::common::{DEPTH, Gpu, Outcome};
use crate::{Game, Screen};

struct Running {
    game: Game,
    window: Arc<Window>,
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    /// There is none until the surface has been fitted to the window.
    depth: Option<wgpu::TextureView>,
    start: Instant,
}

impl Running {
    fn open(event_loop: &ActiveEventLoop) -> Outcome<Self> {
        let attributes = Window::default_attributes().with_title("becalm game");
        let window = Arc::new(event_loop.create_window(attributes)?);
        let (gpu, surface, config) =
            Gpu::for_window(event_loop.owned_display_handle(), Arc::clone(&window))?;
        let game = Game::new(gpu, config.format)?;
        Ok(Self { game, window, surface, config, depth: None, start: Instant::now() })
    }

    fn window_event(&mut self, event: &WindowEvent) -> Outcome {
        self.game.input.feed(event, &mut self.game.picker); // PICKING
        match event {
            WindowEvent::Resized(_) => self.depth = None,
            WindowEvent::RedrawRequested => self.redraw()?,
            _ => {}
        }
        Ok(())
    }

    fn redraw(&mut self) -> Outcome {
        self.window.request_redraw();
        let depth = self.depth.clone().unwrap_or_else(|| self.fit());
        let (CurrentSurfaceTexture::Success(frame) | CurrentSurfaceTexture::Suboptimal(frame)) =
            self.surface.get_current_texture()
        else {
            self.depth = None;
            return Ok(());
        };
        let color = frame.texture.create_view(&Default::default());
        let screen = Screen { color, depth, scale_factor: self.window.scale_factor() as f32 };
        self.game.turn(self.start.elapsed().as_secs_f32(), &screen)?;
        self.game.gpu.queue.present(frame);
        Ok(())
    }

    /// Fits the surface to the window, and gives a depth buffer of that size.
    fn fit(&mut self) -> wgpu::TextureView {
        let size = self.window.inner_size();
        self.config.width = size.width.max(1);
        self.config.height = size.height.max(1);
        self.surface.configure(&self.game.gpu.device, &self.config);
        let depth = self.game.gpu.attachment([self.config.width, self.config.height], DEPTH);
        self.depth.insert(depth).clone()
    }
}

/// winit opens windows only from within its loop, and its callbacks cannot fail.
#[derive(Default)]
struct App {
    running: Option<Running>,
    error: Option<Box<dyn std::error::Error>>,
}

impl ApplicationHandler for App {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        match Running::open(event_loop) {
            Ok(running) => self.running = Some(running),
            Err(error) => {
                self.error = Some(error);
                event_loop.exit();
            }
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        if let Some(Err(error)) = self.running.as_mut().map(|it| it.window_event(&event)) {
            self.error = Some(error);
        }
        if event == WindowEvent::CloseRequested || self.error.is_some() {
            event_loop.exit();
        }
    }

    /// The surface must go before the connection to the display does.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.running = None;
    }
}

pub(crate) fn run() -> Outcome {
    let mut app = App::default();
    EventLoop::new()?.run_app(&mut app)?;
    app.error.map_or(Ok(()), Err)
}
