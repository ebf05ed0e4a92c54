//! The toolkits' adapters, on made-up events. The examples' tests drive them in real windows.

mod egui038;
mod winit030;

use becalm_renderer::picking::{Event, LogicalPos, Object, View, Viewport};
use becalm_renderer::{Pick, Pickable, Picker, PickerConfig, PickerError, glam::Mat4, wgpu};

/// A scene in which every pick goes to the GPU and back, and misses.
struct Empty;

impl Pickable for Empty {
    fn uniforms(&self) -> &[u8] {
        &[]
    }

    fn draw_ids(&self, pick: &mut Pick<'_>) -> Result<(), PickerError> {
        pick.pass();
        Ok(())
    }

    fn contains(&self, _: &Object) -> bool {
        false
    }
}

fn open() -> Picker {
    let descriptor = wgpu::InstanceDescriptor::new_without_display_handle_from_env();
    let adapter = wgpu::Instance::new(descriptor).request_adapter(&Default::default());
    let adapter =
        pollster::block_on(adapter).expect("the tests need a GPU, or mesa-vulkan-drivers");
    let (device, queue) = pollster::block_on(adapter.request_device(&Default::default())).unwrap();
    Picker::new(&device, &queue, PickerConfig::default()).unwrap()
}

fn draw(picker: &mut Picker, viewport: Viewport, scale_factor: f32) {
    let view = View::new(Mat4::IDENTITY, viewport, scale_factor).unwrap();
    picker.frame_drawn(view, &[&Empty]).unwrap();
}

fn at(x: f32) -> LogicalPos {
    LogicalPos::new(x, 50.0)
}

fn clicks(events: &[Event]) -> Vec<LogicalPos> {
    let position = |event: &Event| match *event {
        Event::Click { position, .. } => Some(position),
        _ => None,
    };
    events.iter().filter_map(position).collect()
}
