//! Opening a device and waiting for it, in the page `index.html` beside this file.
//!
//! The page's address ends in `?webgpu` or `?webgl2`. Waiting suspends the test's stack, so that
//! the browser's event loop runs meanwhile.

use std::cell::RefCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::{Context, Poll, Waker};

use becalm_renderer::wgpu;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    /// How many WebGPU buffers and textures the page has made and not destroyed.
    pub(crate) fn undestroyed() -> usize;
    #[wasm_bindgen(js_name = nextTask)]
    fn next_task() -> js_sys::Promise;
    #[wasm_bindgen(js_name = newCanvas)]
    fn new_canvas() -> web_sys::HtmlCanvasElement;
    /// How many times the page has submitted to a WebGPU queue.
    pub(crate) fn submissions() -> u32;
}

thread_local! {
    static DEVICES: RefCell<Vec<wgpu::Device>> = const { RefCell::new(Vec::new()) };
}

/// Runs a test, and then frees its devices, which would else wait for the garbage collector.
pub(crate) fn run(test: fn()) {
    std::panic::set_hook(Box::new(|panic| web_sys::console::error_1(&panic.to_string().into())));
    test();
    DEVICES.take().iter().for_each(wgpu::Device::destroy);
}

pub(crate) fn block_on<T>(future: impl Future<Output = T>) -> T {
    let mut future = std::pin::pin!(future);
    loop {
        if let Poll::Ready(output) = future.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            return output;
        }
        let_the_browser_run();
    }
}

pub(crate) fn let_the_browser_run() {
    #[expect(deprecated, reason = "this is how js-sys marks a function as experimental")]
    js_sys::futures::jspi_block_on_promise(&next_task()).unwrap();
}

fn is_webgl2() -> bool {
    web_sys::window().unwrap().location().search().unwrap() == "?webgl2"
}

pub(crate) fn limits() -> wgpu::Limits {
    if is_webgl2() { wgpu::Limits::downlevel_webgl2_defaults() } else { wgpu::Limits::default() }
}

pub(crate) fn open(
    descriptor: &wgpu::DeviceDescriptor<'_>,
) -> (wgpu::Instance, wgpu::Device, wgpu::Queue) {
    let mut options = wgpu::InstanceDescriptor::new_without_display_handle();
    options.backends =
        if is_webgl2() { wgpu::Backends::GL } else { wgpu::Backends::BROWSER_WEBGPU };
    let instance = wgpu::Instance::new(options);
    // WebGL2 gives an adapter only for a canvas.
    let surface = instance.create_surface(wgpu::SurfaceTarget::Canvas(new_canvas())).unwrap();
    let options =
        wgpu::RequestAdapterOptions { compatible_surface: Some(&surface), ..Default::default() };
    let adapter = block_on(instance.request_adapter(&options)).unwrap();
    let (device, queue) = block_on(adapter.request_device(descriptor)).unwrap();
    DEVICES.with_borrow_mut(|devices| devices.push(device.clone()));
    (instance, device, queue)
}

pub(crate) fn wait(device: &wgpu::Device, queue: &wgpu::Queue) {
    let done = Arc::new(AtomicBool::new(false));
    let flag = Arc::clone(&done);
    queue.on_submitted_work_done(move || flag.store(true, Ordering::Relaxed));
    while !done.load(Ordering::Relaxed) {
        let_the_browser_run();
        device.poll(wgpu::PollType::Poll).unwrap();
    }
}
