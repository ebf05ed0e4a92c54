//! A toolkit's events as the picker's.
//!
//! The adapters only translate. Which events belong to a view is decided by `picking`'s `Capture`.

#[cfg(feature = "egui038")]
pub(crate) mod egui038;
#[cfg(feature = "winit030")]
pub(crate) mod winit030;

use becalm_picking::{Event, Input};

use crate::{Pickable, Picker};

fn give(picker: &mut Picker, inputs: &[Input]) {
    for &input in inputs {
        picker.input(input);
    }
}

/// Polls the device, updates the picker, and returns its events.
///
/// A host may react to an event with a question or an edit, which only a further update acts on. So after any
/// event the adapters keep the event loop awake for another turn, as they do while a pick is in flight.
fn update(picker: &mut Picker, scene: &[&dyn Pickable]) -> Vec<Event> {
    // Only a poll that waits can give an error.
    _ = picker.device().poll(wgpu::PollType::Poll);
    picker.update(scene);
    std::iter::from_fn(|| picker.next_event()).collect()
}
