//! A small editor in a winit window: two views of one scene, drawn by the host's own shader.
//!
//! Hover outlines a cube, a click selects it, and a drag moves it. A drag from empty space selects
//! the cubes that it encircles, hidden ones too. A right click lists everything under the pointer.
//! Only a move draws the scene again.
//!
//! [`Glue`] turns winit's events into the pickers' input, and is meant to be copied. [`Editor`]
//! acts on their events, and `editor/scene.rs` has the shader and the hooks of `Pickable`.

#![cfg_attr(target_family = "wasm", no_main)]
#![cfg(not(target_family = "wasm"))]

mod common;
mod editor {
    pub(crate) mod scene;
    pub(crate) mod screen;
    #[cfg(test)]
    mod tests;
}

use std::time::Duration;

use becalm_renderer::glam::Vec3;
use becalm_renderer::picking::{Button, Event, Hit, Input, LogicalLength, LogicalPos};
use becalm_renderer::picking::{DepthDirection, Object, Question, Ticket, View};
use becalm_renderer::{PickerConfig, wgpu};
use winit::application::ApplicationHandler;
use winit::dpi::PhysicalPosition;
use winit::event::{ElementState, MouseButton, Touch, TouchPhase, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};

use common::Outcome;
use editor::{scene::Cubes, screen::Screen};

/// Routes the mouse and one finger to the views' pickers.
///
/// - A press belongs to the view that contains it, and so does all that follows until the release,
///   even outside that view or the window.
/// - A release can be lost: the system may take the pointer, and the DOM reports only the last
///   button to come up. So one button is held at a time. Any other press or release cancels its
///   gesture, as does losing the focus, and nothing ever waits for a second release.
#[derive(Default)]
struct Glue {
    position: LogicalPos,
    /// The view that has the pointer.
    view: Option<usize>,
    held: Option<Button>,
    /// The first finger down. Others are ignored until it lifts.
    finger: Option<u64>,
    /// What to give to which view's picker.
    inputs: Vec<(usize, Input)>,
}

impl Glue {
    fn take(&mut self, event: &WindowEvent, scale_factor: f64, views: &[View]) {
        let logical = |at: PhysicalPosition<f64>| {
            LogicalPos::new((at.x / scale_factor) as f32, (at.y / scale_factor) as f32)
        };
        match *event {
            WindowEvent::Touch(Touch { id, phase, location, .. }) => match phase {
                TouchPhase::Started if self.finger.is_none() => {
                    self.position = logical(location);
                    self.press(Button::Touch, views);
                    self.finger = Some(id);
                }
                _ if self.finger != Some(id) => {}
                TouchPhase::Moved => self.move_to(logical(location), views),
                TouchPhase::Ended => {
                    self.position = logical(location);
                    self.release(Button::Touch);
                }
                TouchPhase::Started | TouchPhase::Cancelled => self.cancel(),
            },
            WindowEvent::Focused(false) => self.cancel(),
            // Some systems also report a finger as a mouse.
            _ if self.finger.is_some() => {}
            WindowEvent::CursorMoved { position, .. } => self.move_to(logical(position), views),
            WindowEvent::CursorLeft { .. } if self.held.is_none() => self.cancel(),
            WindowEvent::MouseInput { state, button, .. } => {
                let button = match button {
                    MouseButton::Left => Button::Primary,
                    MouseButton::Right => Button::Secondary,
                    MouseButton::Middle => Button::Middle,
                    _ => return,
                };
                match state {
                    ElementState::Pressed => self.press(button, views),
                    ElementState::Released => self.release(button),
                }
                // The pointer may have been released over another view, or over none.
                self.move_to(self.position, views);
            }
            _ => {}
        }
    }

    fn move_to(&mut self, position: LogicalPos, views: &[View]) {
        self.position = position;
        if self.held.is_none() {
            self.enter_view(views);
        }
        self.send(Input::Moved(position));
    }

    fn press(&mut self, button: Button, views: &[View]) {
        if self.held.is_some() {
            self.cancel();
        }
        self.enter_view(views);
        self.held = Some(button);
        self.send(Input::Pressed(button, self.position));
    }

    fn release(&mut self, button: Button) {
        match self.held.take() {
            Some(held) if held == button => self.send(Input::Released(button, self.position)),
            Some(_) => self.cancel(),
            None => {}
        }
        self.finger = None;
    }

    fn enter_view(&mut self, views: &[View]) {
        let view = views.iter().position(|view| view.contains(self.position));
        if view != self.view {
            self.cancel();
            self.view = view;
        }
    }

    fn cancel(&mut self) {
        self.send(Input::Left);
        (self.view, self.held, self.finger) = (None, None, None);
    }

    fn send(&mut self, input: Input) {
        self.inputs.extend(self.view.map(|view| (view, input)));
    }
}

/// A cube that follows the pointer.
#[derive(Clone, Copy)]
struct Drag {
    view: View,
    grabbed: Hit,
    /// Where the cube's centre was.
    origin: Vec3,
}

struct Editor {
    screen: Screen,
    cubes: Cubes,
    glue: Glue,
    drag: Option<Drag>,
    /// Where the pointer has been since the last press.
    trail: Vec<LogicalPos>,
    /// The view and ticket of the last lasso. Each picker numbers its own tickets.
    lasso: Option<(usize, Ticket)>,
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
        let cubes = Cubes::new(&screen.gpu, screen.config.format, config)?;
        let (glue, trail, selection) = Default::default();
        Ok(Self { screen, cubes, glue, drag: None, trail, lasso: None, selection })
    }

    fn window_event(&mut self, event: &WindowEvent) -> Outcome {
        match event {
            WindowEvent::RedrawRequested => self.screen.present(&self.cubes, &self.selection)?,
            WindowEvent::Resized(_) | WindowEvent::ScaleFactorChanged { .. } => {
                self.screen.forget_picture();
            }
            _ => {}
        }
        let views: Vec<_> =
            self.screen.panes.iter().filter_map(|pane| pane.picker.view()).collect();
        self.glue.take(event, self.screen.window.scale_factor(), &views);
        for (view, input) in self.glue.inputs.drain(..) {
            self.screen.panes[view].picker.input(input);
            match input {
                Input::Pressed(_, position) => self.trail = vec![position],
                Input::Moved(position) if self.glue.held.is_some() => self.trail.push(position),
                _ => {}
            }
        }
        Ok(())
    }

    /// Runs once after each batch of window events. It never waits for the GPU.
    fn tick(&mut self) -> Outcome<ControlFlow> {
        self.screen.gpu.device.poll(wgpu::PollType::Poll)?;
        for view in 0..self.screen.panes.len() {
            self.screen.panes[view].picker.update(&[&self.cubes]);
            while let Some(event) = self.screen.panes[view].picker.next_event() {
                self.picker_event(view, event)?;
                self.screen.window.request_redraw();
            }
            // This submits the questions that those events asked.
            self.screen.panes[view].picker.update(&[&self.cubes]);
        }
        self.drag_to(self.glue.position)?;
        let pickers = || self.screen.panes.iter().map(|pane| &pane.picker);
        if pickers().any(|picker| picker.needs_frame(&[&self.cubes])) {
            self.screen.window.request_redraw();
        }
        Ok(match pickers().any(|picker| picker.needs_poll()) {
            true => ControlFlow::wait_duration(Duration::from_millis(1)),
            false => ControlFlow::Wait,
        })
    }

    fn picker_event(&mut self, view: usize, event: Event) -> Outcome {
        let picker = &mut self.screen.panes[view].picker;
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
                let step = self.trail.len().div_ceil(Question::MAX_CORNERS).max(1);
                let mut question =
                    Question::lasso(Vec::from_iter(self.trail.iter().copied().step_by(step)));
                question.through = true;
                self.lasso = Some((view, picker.ask(question)?));
            }
            Event::Answered { ticket, objects, .. } if self.lasso == Some((view, ticket)) => {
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

    /// Slides the dragged cube on the level, so that the spot that was grabbed is under `position`.
    fn drag_to(&mut self, position: LogicalPos) -> Outcome {
        let Some(Drag { view, grabbed, origin }) = self.drag else { return Ok(()) };
        let ray = view.ray(position, DepthDirection::Standard);
        let distance = (grabbed.position.y - ray.origin.y) / ray.direction.y;
        if (0.0..100.0).contains(&distance) {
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
