//! The page: its events, its text, and the loop that drives the picker.

use std::cell::{Cell, RefCell};

use becalm_renderer::glam::{UVec2, Vec2};
use becalm_renderer::picking::{Button, Event, Input, LogicalPos, Question};
use becalm_renderer::wgpu;
use wasm_bindgen::prelude::*;
use web_sys::{Element, PointerEvent, Window};

use crate::scene::{Result, Scene};

/// A few milliseconds of indexing, so that the page answers input between the steps.
const POINTS_PER_STEP: u32 = 4096;
const DEFAULT_POINTS: u32 = 200_000;
const MOST_POINTS: u32 = 10_000_000;

thread_local! {
    static PAGE: RefCell<Option<Page>> = const { RefCell::new(None) };
    static TIMER_IS_SET: Cell<bool> = const { Cell::new(false) };
}

struct Page {
    scene: Scene,
    count: u32,
    drag: Option<Drag>,
    pointer: LogicalPos,
}

enum Drag {
    Turn,
    Lasso(Vec<LogicalPos>),
}

pub(crate) async fn start() {
    std::panic::set_hook(Box::new(|panic| web_sys::console::error_1(&panic.to_string().into())));
    let mut options = wgpu::InstanceDescriptor::new_without_display_handle();
    if parameter("webgl2").is_some() {
        options.backends = wgpu::Backends::GL;
    }
    // This leaves out WebGPU where the browser has the interface but no adapter.
    let instance = wgpu::util::new_instance_with_webgpu_detection(options).await;
    let count = match parameter("points=").map_or(Ok(DEFAULT_POINTS), |count| count.parse()) {
        Ok(count @ 1..=MOST_POINTS) => count,
        _ => return stop(&format!("`points` must be a number from 1 to {MOST_POINTS}.")),
    };
    let canvas = element("canvas");
    let mut scene = match Scene::new(&instance, canvas.clone().unchecked_into(), count).await {
        Ok(scene) => scene,
        Err(error) => return stop(&error.to_string()),
    };
    // This may be called from within a tick, so it only schedules the next.
    scene.picker.on_ready(|| js_sys::futures::spawn_local(async { tick() }));
    scene.device.set_device_lost_callback(|_, _| js_sys::futures::spawn_local(async { lost() }));
    PAGE.set(Some(Page { scene, count, drag: None, pointer: LogicalPos::default() }));

    // wgpu does not notice that a WebGL2 context is lost, and picks on one never end.
    listen(&canvas, "webglcontextlost", |_| lost());
    listen(&window(), "resize", |_| tick());
    for kind in ["pointermove", "pointerdown", "pointerup", "pointerleave", "pointercancel"] {
        listen(&canvas, kind, |event| {
            with_page(|page| page.pointer_event(event.unchecked_ref()));
            tick();
        });
    }
    tick();
}

/// Runs after each event, and again on a timer for as long as something is unfinished.
fn tick() {
    let is_unfinished = with_page(Page::step).unwrap_or(false);
    if is_unfinished && !TIMER_IS_SET.get() {
        TIMER_IS_SET.set(true);
        let again = Closure::once_into_js(|| {
            TIMER_IS_SET.set(false);
            tick();
        });
        window().set_timeout_with_callback(again.unchecked_ref()).unwrap_throw();
    }
}

impl Page {
    /// Does what is due without waiting for anything, and says whether to come back.
    fn step(&mut self) -> Result<bool> {
        let scene = &mut self.scene;
        let canvas = element("canvas");
        let scale = window().device_pixel_ratio() as f32;
        let size = Vec2::new(canvas.client_width() as f32, canvas.client_height() as f32) * scale;
        scene.draw_if_changed(size.round().as_uvec2().max(UVec2::ONE), scale)?;

        // WebGPU needs no poll, but WebGL2 does, as native backends do.
        scene.device.poll(wgpu::PollType::Poll)?;
        scene.picker.update(&[&scene.points]);
        while let Some(event) = scene.picker.next_event() {
            match event {
                Event::Hover(hit) => scene.set_hovered(hit.map(|hit| hit.object)),
                Event::Click { hit, .. } => {
                    scene.set_selected(hit.iter().map(|hit| hit.object).collect());
                }
                Event::Answered { objects, .. } => scene.set_selected(objects),
                Event::Failed { reason, .. } => return Err(reason.into()),
                _ => {}
            }
        }
        scene.present_if_changed()?;

        let indexed = scene.points.index_step(POINTS_PER_STEP);
        self.show_text(indexed);
        Ok(self.scene.picker.needs_poll() || !indexed)
    }

    fn pointer_event(&mut self, event: &PointerEvent) -> Result<()> {
        let at = LogicalPos::new(event.offset_x() as f32, event.offset_y() as f32);
        let before = std::mem::replace(&mut self.pointer, at);
        let button = if event.pointer_type() == "touch" { Button::Touch } else { Button::Primary };
        let picker = &mut self.scene.picker;
        match event.type_().as_str() {
            "pointerdown" if event.button() == 0 => {
                // A drag goes on outside the canvas.
                _ = element("canvas").set_pointer_capture(event.pointer_id());
                picker.input(Input::Pressed(button, at));
                self.drag =
                    Some(if event.shift_key() { Drag::Lasso(vec![at]) } else { Drag::Turn });
            }
            "pointermove" => {
                picker.input(Input::Moved(at));
                match &mut self.drag {
                    Some(Drag::Turn) if picker.is_dragging() && event.is_primary() => {
                        self.scene.turn(Vec2::new(at.x - before.x, at.y - before.y));
                    }
                    Some(Drag::Lasso(corners)) if corners.len() < Question::MAX_CORNERS => {
                        corners.push(at);
                    }
                    _ => {}
                }
            }
            // The DOM sends this once all buttons are up, and names only the last. So it releases
            // the button that was pressed, whichever it names.
            "pointerup" => {
                let was_drag = picker.is_dragging();
                picker.input(Input::Released(button, at));
                let drag = self.drag.take();
                if was_drag && let Some(Drag::Lasso(corners)) = drag {
                    picker.ask(Question::lasso(corners))?;
                }
            }
            "pointerleave" | "pointercancel" => {
                picker.input(Input::Left);
                self.drag = None;
            }
            _ => {}
        }
        Ok(())
    }

    fn show_text(&self, indexed: bool) {
        let scene = &self.scene;
        let status = format!(
            "{} · {} points, {} · {} selected · scene frames: {} · hover picks: {}",
            scene.backend(),
            self.count,
            if indexed { "indexed" } else { "indexing" },
            scene.selected().len(),
            scene.frames,
            scene.picker.counters().hover_picks,
        );
        element("status").set_text_content(Some(&status));

        let hover = scene.picker.hover();
        let card = hover.map(|hit| format!("Point {}\nat {:.1}", hit.object.index, hit.position));
        element("card").set_text_content(card.as_deref());
        let LogicalPos { x, y } = self.pointer;
        _ = element("card").set_attribute("style", &format!("left: {x}px; top: {y}px"));

        let corners = if let Some(Drag::Lasso(corners)) = &self.drag { &corners[..] } else { &[] };
        let path: String = corners.iter().map(|at| format!("{},{} ", at.x, at.y)).collect();
        _ = element("lasso").set_attribute("points", &path);
    }
}

/// Runs `work` unless the page has stopped, and stops it on an error.
fn with_page<T>(work: impl FnOnce(&mut Page) -> Result<T>) -> Option<T> {
    // `stop` takes the page, so the borrow must end first.
    let outcome = PAGE.with_borrow_mut(|page| page.as_mut().map(work))?;
    outcome.inspect_err(|error| stop(&error.to_string())).ok()
}

fn lost() {
    with_page::<()>(|_| Err("The GPU was lost. Reload the page.".into()));
}

fn stop(reason: &str) {
    PAGE.take();
    element("card").set_text_content(None);
    element("status").set_text_content(Some(reason));
    web_sys::console::error_1(&reason.into());
}

fn listen(target: &web_sys::EventTarget, kind: &str, handler: fn(web_sys::Event)) {
    let handler = Closure::<dyn Fn(web_sys::Event)>::new(handler).into_js_value();
    target.add_event_listener_with_callback(kind, handler.unchecked_ref()).unwrap_throw();
}

/// What follows `name` in the query of the page's address.
fn parameter(name: &str) -> Option<String> {
    let query = window().location().search().ok()?;
    query.split(['?', '&']).find_map(|part| part.strip_prefix(name)).map(str::to_owned)
}

fn window() -> Window {
    web_sys::window().expect("this runs in a page")
}

fn element(id: &str) -> Element {
    window().document().and_then(|page| page.get_element_by_id(id)).expect("index.html has it")
}
