//! A small editor in a winit window: two views of one scene, drawn by the host's own shader.
//!
//! Hover outlines a cube, a click selects it, and a drag moves it. A drag from empty space selects
//! the cubes that it encircles, hidden ones too. A right click lists everything under the pointer.
//! Only a move draws the scene again.
//!
//! Each view has a picker, and a `WinitInput` that drives it. [`Editor`] acts on their events, and
//! `editor/scene.rs` has the shader and the `Pickable`.

#![cfg_attr(target_family = "wasm", no_main)]
#![cfg(not(target_family = "wasm"))]

mod common;
mod editor {
    #[cfg(all(test, target_os = "linux"))]
    mod desktop;
    pub(crate) mod scene;
    pub(crate) mod screen;
    #[cfg(all(test, target_os = "linux"))]
    mod tests;
}

use becalm_renderer::PickerConfig;
use becalm_renderer::glam::Vec3;
use becalm_renderer::picking::{Button, Event, Hit, LogicalLength, LogicalPos};
use becalm_renderer::picking::{DepthDirection, Object, Question, Ticket, View};
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};

use common::Outcome;
use editor::scene::Cubes;
use editor::screen::{Pane, Screen};

/// A cube is not dragged to farther than this from the eye, as it would be near the horizon.
const REACH: f32 = 100.0;

/// A cube that follows the pointer.
#[derive(Clone, Copy)]
struct Drag {
    view: View,
    grabbed: Hit,
    /// Where the cube's centre was.
    origin: Vec3,
}

/// Names a question. Each view's picker numbers its own tickets.
#[derive(PartialEq)]
struct Asked {
    view: usize,
    ticket: Ticket,
}

struct Editor {
    screen: Screen,
    cubes: Cubes,
    drag: Option<Drag>,
    lasso: Option<Asked>,
    selection: Vec<Object>,
}

impl Editor {
    fn open(event_loop: &ActiveEventLoop) -> Outcome<Self> {
        let config = PickerConfig::default();
        let mut screen = Screen::open(event_loop, config)?;
        for pane in &mut screen.panes {
            pane.picker.report_presses(true);
            pane.picker.set_touch_radius(LogicalLength(12.0))?;
        }
        let cubes = Cubes::new(&screen.gpu, screen.config.format, &screen.panes[0].picker, config)?;
        Ok(Self { screen, cubes, drag: None, lasso: None, selection: Vec::new() })
    }

    fn window_event(&mut self, event: &WindowEvent) -> Outcome {
        match event {
            WindowEvent::RedrawRequested => self.screen.present(&self.cubes, &self.selection)?,
            WindowEvent::Resized(_) | WindowEvent::ScaleFactorChanged { .. } => {
                self.screen.forget_picture();
            }
            _ => {}
        }
        for pane in &mut self.screen.panes {
            pane.input.feed(event, &mut pane.picker);
        }
        Ok(())
    }

    /// Runs once after each batch of window events. It never waits for the GPU.
    fn tick(&mut self) -> Outcome<ControlFlow> {
        let mut flow = ControlFlow::Wait;
        for view in 0..self.screen.panes.len() {
            let Pane { input, picker, .. } = &mut self.screen.panes[view];
            let events = input.update(picker, &[&self.cubes]);
            if flow == ControlFlow::Wait {
                flow = input.control_flow();
            }
            for event in events {
                self.picker_event(view, event)?;
                self.screen.window.request_redraw();
            }
        }
        // Every pane's input knows where the pointer is.
        if let Some(position) = self.screen.panes[0].input.position() {
            self.drag_to(position)?;
        }
        if self.screen.panes.iter().any(|pane| pane.picker.needs_frame(&[&self.cubes])) {
            self.screen.window.request_redraw();
        }
        Ok(flow)
    }

    fn picker_event(&mut self, view: usize, event: Event) -> Outcome {
        let Pane { input, picker, .. } = &mut self.screen.panes[view];
        let index = |hit: &Hit| hit.object.index;
        match event {
            Event::Hover(hit) => println!("view {view} hovers {:?}", hit.as_ref().map(index)),
            Event::Click { button: Button::Secondary, position, .. } => {
                let mut question = Question::at(position);
                question.through = true;
                picker.ask(question)?;
            }
            Event::Click { hit, .. } => self.select(hit.iter().map(|hit| hit.object).collect()),
            Event::DragStart { hit: Some(grabbed), .. } => {
                let origin = self.cubes.centre(&grabbed.object);
                self.drag = picker.view().map(|view| Drag { view, grabbed, origin });
            }
            Event::DragEnd { cancelled: true, .. } => {
                if let Some(Drag { grabbed, origin, .. }) = self.drag.take() {
                    self.cubes.move_to(&grabbed.object, origin)?;
                    println!("cube {} is put back", index(&grabbed));
                }
            }
            Event::DragEnd { hit: Some(hit), position, .. } => {
                // What was the cube dropped on? It is under the pointer itself, so leave it out.
                let mut question = Question::at(position);
                question.except.push(hit.object);
                picker.ask(question)?;
                self.drag_to(position)?;
                self.drag = None;
                println!("cube {} is at {:.1}", index(&hit), self.cubes.centre(&hit.object));
            }
            Event::DragEnd { hit: None, .. } => {
                let mut question = Question::lasso(input.trail());
                question.through = true;
                self.lasso = Some(Asked { view, ticket: picker.ask(question)? });
            }
            Event::Answered { ticket, objects, .. }
                if self.lasso == Some(Asked { view, ticket }) =>
            {
                self.select(objects);
            }
            Event::Answered { hits, .. } => {
                println!("under the pointer: {:?}", Vec::from_iter(hits.iter().map(index)));
            }
            Event::Failed { reason, .. } => return Err(reason.into()),
            _ => {}
        }
        Ok(())
    }

    fn select(&mut self, objects: Vec<Object>) {
        println!("selected {:?}", Vec::from_iter(objects.iter().map(|object| object.index)));
        self.selection = objects;
    }

    /// Slides the dragged cube horizontally, so that the spot that was grabbed is under `position`.
    fn drag_to(&mut self, position: LogicalPos) -> Outcome {
        let Some(Drag { view, grabbed, origin }) = self.drag else { return Ok(()) };
        let ray = view.ray(position, DepthDirection::Standard);
        let distance = (grabbed.position.y - ray.origin.y) / ray.direction.y;
        if (0.0..REACH).contains(&distance) {
            let slide = ray.origin + ray.direction * distance - grabbed.position;
            self.cubes.move_to(&grabbed.object, origin + slide.with_y(0.0))?;
        }
        Ok(())
    }
}

/// winit opens windows only from within its loop, and its callbacks cannot fail.
#[derive(Default)]
struct App {
    editor: Option<Editor>,
    error: Option<Box<dyn std::error::Error>>,
}

impl ApplicationHandler for App {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        match Editor::open(event_loop) {
            Ok(editor) => self.editor = Some(editor),
            Err(error) => self.error = Some(error),
        }
    }

    fn window_event(
        &mut self,
        event_loop: &ActiveEventLoop,
        _: winit::window::WindowId,
        event: WindowEvent,
    ) {
        if event == WindowEvent::CloseRequested {
            event_loop.exit();
        } else if let Some(Err(error)) = self.editor.as_mut().map(|it| it.window_event(&event)) {
            self.error = Some(error);
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        match self.editor.as_mut().map(Editor::tick) {
            Some(Ok(flow)) => event_loop.set_control_flow(flow),
            Some(Err(error)) => self.error = Some(error),
            None => {}
        }
        if self.error.is_some() {
            event_loop.exit();
        }
    }

    /// The surface must go before the connection to the display does.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.editor = None;
    }
}

fn run(event_loop: EventLoop<()>) -> Outcome {
    let mut app = App::default();
    event_loop.run_app(&mut app)?;
    app.error.map_or(Ok(()), Err)
}

fn main() -> Outcome {
    run(EventLoop::new()?)
}
