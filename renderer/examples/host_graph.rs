//! A graph of 200,000 nodes and 300,000 edges in an egui app, drawn by the host's own shader with no
//! depth buffer.
//!
//! Hover outlines and names a node or an edge. A drag moves a node or else pans, the wheel zooms, and
//! a drag with the right button lassoes nodes. Hovering draws no scene frame, though egui repaints.
//!
//! Read [`App::show_graph`] first, and then the `Pickable` in `graph/scene.rs`.

#![cfg_attr(target_family = "wasm", no_main)]
#![cfg(not(target_family = "wasm"))]

#[cfg(all(test, target_os = "linux"))]
#[path = "editor/desktop.rs"]
mod desktop;
mod graph {
    pub(crate) mod camera;
    pub(crate) mod data;
    pub(crate) mod picture;
    pub(crate) mod scene;
    #[cfg(all(test, target_os = "linux"))]
    mod tests;
}

use becalm_renderer::glam::Vec2;
use becalm_renderer::picking::{Button, Event, Hit, LogicalPos, Object, Question};
use becalm_renderer::{EguiInput, Picker};
use eframe::egui::{self, Response, Ui};
use eframe::egui_wgpu::{Callback, RenderState};

use graph::camera::{Camera, world_at};
use graph::picture::{Paint, Picture};
use graph::scene::{self, NODES, Scene};

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

const WINDOW_SIZE: [f32; 2] = [800.0, 500.0];
const PANEL_WIDTH: f32 = 180.0;
const FIRST_ZOOM: f32 = 16.0;
/// Scrolling this many points zooms by a factor of e.
const SCROLL_PER_ZOOM: f32 = 200.0;
const SELECTION_COLOR: [f32; 4] = [1.0, 0.4, 0.0, 1.0];
const HOVER_COLOR: [f32; 4] = [1.0; 4];

#[derive(Clone, Copy)]
enum Drag {
    /// This node keeps this offset from the pointer.
    Node {
        node: u32,
        offset: Vec2,
    },
    /// The camera has followed the pointer as far as this.
    Pan(LogicalPos),
    Lasso,
}

struct App {
    gpu: RenderState,
    scene: Scene,
    camera: Camera,
    picker: Picker,
    input: EguiInput,
    drag: Option<Drag>,
    selection: Vec<Object>,
    scene_frames: u64,
}

impl App {
    fn new(context: &eframe::CreationContext<'_>) -> Outcome<Self> {
        context.egui_ctx.set_theme(egui::Theme::Dark);
        let gpu = context.wgpu_render_state.clone().ok_or("eframe did not start wgpu")?;
        gpu.renderer.write().callback_resources.insert(Picture::new(&gpu)?);
        let mut picker = scene::picker(&gpu.device, &gpu.queue, scene::picker_config())?;
        picker.report_presses(true);
        Ok(Self {
            scene: Scene::new(&gpu.device, &gpu.queue, gpu.target_format, &picker)?,
            camera: Camera::zoomed(FIRST_ZOOM),
            picker,
            input: EguiInput::default(),
            drag: None,
            selection: Vec::new(),
            scene_frames: 0,
            gpu,
        })
    }

    fn show_graph(&mut self, ui: &mut Ui) -> Outcome {
        let response = ui.allocate_response(ui.available_size(), egui::Sense::click_and_drag());
        self.input.feed(&response, &mut self.picker);
        for event in self.input.update(ui, &mut self.picker, &[&self.scene]) {
            self.take_event(event)?;
        }
        if let Some(position) = self.input.position() {
            self.drag_to(position);
            self.zoom_at(position, &response);
        }

        let viewport = EguiInput::viewport(&response);
        if viewport.width == 0 || viewport.height == 0 {
            return Ok(());
        }
        let view = self.camera.view(viewport, ui.pixels_per_point())?;
        let mut renderer = self.gpu.renderer.write();
        let picture: &mut Picture = renderer.callback_resources.get_mut().ok_or("no picture")?;
        // The scene is drawn only if it or the camera has changed.
        if self.picker.view() != Some(view) || self.picker.needs_frame(&[&self.scene]) {
            picture.draw(&self.gpu, &self.scene, &view)?;
            self.picker.frame_drawn(view, &[&self.scene])?;
            self.scene_frames += 1;
            println!("scene frame");
            // The next pass picks what is under the pointer now.
            ui.request_repaint();
        }

        let hovered = self.picker.hover().map(|hit| hit.object);
        let picker = &mut self.picker;
        picture.selected.prepare(picker, &[&self.scene], &self.selection, SELECTION_COLOR)?;
        picture.hovered.prepare(picker, &[&self.scene], hovered.as_slice(), HOVER_COLOR)?;
        ui.painter().add(Callback::new_paint_callback(response.rect, Paint));
        if let Some(Drag::Lasso) = self.drag {
            let corners = self.input.trail().iter().map(|at| egui::pos2(at.x, at.y)).collect();
            ui.painter().add(egui::Shape::closed_line(corners, (1.5, egui::Color32::ORANGE)));
        }
        if let Some(object) = hovered {
            let tooltip = egui::Tooltip::for_widget(&response).at_pointer().gap(16.0);
            tooltip.show(|ui| ui.add(egui::Label::new(self.describe(object)).extend()));
        }
        Ok(())
    }

    fn take_event(&mut self, event: Event) -> Outcome {
        match event {
            Event::Hover(Some(hit)) => println!("over {}", self.describe(hit.object)),
            Event::Click { hit, .. } => self.select(hit.iter().map(|hit| hit.object).collect()),
            Event::DragStart { button: Button::Secondary, .. } => self.drag = Some(Drag::Lasso),
            Event::DragStart { position, hit, .. } => self.drag = Some(self.grab(position, hit)),
            Event::DragEnd { cancelled: true, .. } => self.drag = None,
            Event::DragEnd { position, .. } => {
                self.drag_to(position);
                if let Some(Drag::Lasso) = self.drag.take() {
                    let mut lasso = Question::lasso(self.input.trail());
                    lasso.through = true;
                    self.picker.ask(lasso)?;
                }
            }
            Event::Answered { objects, .. } => self.select(objects),
            Event::Failed { reason, .. } => return Err(reason.into()),
            _ => {}
        }
        Ok(())
    }

    fn grab(&self, position: LogicalPos, hit: Option<Hit>) -> Drag {
        if let Some(Hit { object, .. }) = hit
            && let Some(view) = self.picker.view()
            && object.source == NODES
        {
            let offset = self.scene.graph.nodes[object.index as usize] - world_at(&view, position);
            return Drag::Node { node: object.index, offset };
        }
        Drag::Pan(position)
    }

    fn drag_to(&mut self, position: LogicalPos) {
        let Some(view) = self.picker.view() else { return };
        let pointer = world_at(&view, position);
        match &mut self.drag {
            Some(Drag::Node { node, offset }) => self.scene.move_node(*node, pointer + *offset),
            Some(Drag::Pan(from)) => {
                self.camera.centre += world_at(&view, *from) - pointer;
                *from = position;
            }
            Some(Drag::Lasso) | None => {}
        }
    }

    fn zoom_at(&mut self, position: LogicalPos, response: &Response) {
        let factor = response.ctx.input(|input| {
            (input.smooth_scroll_delta().y / SCROLL_PER_ZOOM).exp() * input.zoom_delta()
        });
        if let Some(view) = self.picker.view()
            && response.contains_pointer()
            && factor != 1.0
        {
            self.camera.zoom_at(world_at(&view, position), factor);
        }
    }

    fn select(&mut self, objects: Vec<Object>) {
        println!("{} selected", objects.len());
        self.selection = objects;
    }

    fn describe(&self, Object { source, index, .. }: Object) -> String {
        if source == NODES {
            return format!("node {index}");
        }
        let [from, to] = self.scene.graph.edges[index as usize];
        format!("edge {index}, from node {from} to {to}")
    }

    fn show_panel(&self, ui: &mut Ui) {
        ui.heading("Graph");
        ui.label(format!("{} nodes", self.scene.graph.nodes.len()));
        ui.label(format!("{} edges", self.scene.graph.edges.len()));
        ui.label(format!("{} selected", self.selection.len()));
        ui.separator();
        ui.label(format!("Scene frames: {}", self.scene_frames));
        ui.label(format!("Hover picks: {}", self.picker.counters().hover_picks));
        ui.separator();
        ui.label("Drag: move a node, or pan\nRight drag: lasso\nWheel: zoom");
    }
}

impl eframe::App for App {
    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        let panel = egui::Panel::left("panel").resizable(false).exact_size(PANEL_WIDTH);
        panel.show(ui, |ui| self.show_panel(ui));
        egui::CentralPanel::no_frame().show(ui, |ui| {
            if let Err(error) = self.show_graph(ui) {
                eprintln!("error: {error}");
            }
        });
    }
}

fn run(mut options: eframe::NativeOptions) -> eframe::Result {
    options.viewport = options.viewport.with_inner_size(WINDOW_SIZE);
    eframe::run_native("becalm graph", options, Box::new(|cx| Ok(Box::new(App::new(cx)?))))
}

fn main() -> eframe::Result {
    run(eframe::NativeOptions::default())
}
