//! Picks from their request to their answer.

use becalm_picking::{
    self as picking, Answer, IdLayout, Object, Region, Request, Ticket, View, Window,
};

use super::buffers::Buffers;
use super::pick::Pickable;
use super::readback::{Readback, copy_window, readback_buffer, readback_bytes};
use super::settings::{PickerError, Settings, check_bytes};
use super::snapshot::Snapshot;
use super::target::IdTarget;

/// A submitted pick. It carries its own view, since frames may be drawn before it lands.
#[derive(Debug)]
struct Flight {
    request: Request,
    view: View,
    window: Window,
    radius_px: u32,
    readback: Readback,
}

/// The state machine bounds how many there are.
#[derive(Debug, Default)]
pub(super) struct Flights {
    flying: Vec<Flight>,
    /// Kept for picks at a position. A rectangle's may be large, and are freed after it.
    target: Option<IdTarget>,
    spare_readbacks: Vec<wgpu::Buffer>,
}

impl Flights {
    pub(super) fn is_empty(&self) -> bool {
        self.flying.is_empty()
    }

    /// Submits a pick, or answers it at once where the GPU has nothing to say.
    pub(super) fn launch(
        &mut self,
        request: Request,
        snapshot: &Snapshot,
        scene: &[&dyn Pickable],
        settings: &Settings,
        buffers: &mut Buffers,
    ) -> Result<Option<Answer>, PickerError> {
        let (view, radius_px, device) = (snapshot.view, settings.radius_px, &buffers.device);
        let area_target;
        let (window, padding_px, target, buffer) = match request.region {
            Region::Point(position) => {
                let Some(window) = view.window_at(position, radius_px) else {
                    return Ok(Some(Answer::Hit(None)));
                };
                // A window is smaller at the viewport's edge, but the same resources serve it.
                let size = [2 * radius_px + 1; 2];
                let bytes = readback_bytes(size);
                self.spare_readbacks.retain(|spare| spare.size() == bytes);
                let spare = self.spare_readbacks.pop();
                let buffer = spare.unwrap_or_else(|| readback_buffer(device, bytes));
                let target = IdTarget::reuse(&mut self.target, device, size);
                (window, settings.padding_px, target, buffer)
            }
            Region::Area(rect) => {
                let Some(window) = view.window_in(rect) else {
                    return Ok(Some(Answer::Area(Vec::new())));
                };
                let size = [window.width(), window.height()];
                let bytes = readback_bytes(size);
                check_bytes(bytes, buffers.limits.max_buffer_size)?;
                area_target = IdTarget::new(device, size);
                (window, 0.0, &area_target, readback_buffer(device, bytes))
            }
        };
        let mut encoder = snapshot.record(scene, window, padding_px, settings, target, buffers)?;
        copy_window(&mut encoder, target.ids.texture(), window, &buffer);
        buffers.submit(encoder.finish());
        let readback = Readback::start(&buffers.device, buffer, window);
        self.flying.push(Flight { request, view, window, radius_px, readback });
        Ok(None)
    }

    /// The answer of a pick whose readback has finished, if there is one.
    pub(super) fn land(
        &mut self,
        device: &wgpu::Device,
        ids: IdLayout,
        priority: impl Fn(&Object) -> Option<i32>,
    ) -> Option<(Ticket, Answer)> {
        let at = self.flying.iter().position(|flight| flight.readback.is_finished())?;
        let Flight { request, view, window, radius_px, readback } = self.flying.swap_remove(at);
        let decoded = readback.finish(device, |texels, stride| {
            let image = picking::Readback::new(&view, window, ids, texels, stride).ok()?;
            Some(match request.region {
                Region::Point(position) => Answer::Hit(image.hit(position, radius_px, priority)),
                Region::Area(_) => Answer::Area(image.objects(|found| priority(found).is_some())),
            })
        });
        let Some((answer, buffer)) = decoded else {
            let reason = "the readback failed; the device may have been lost";
            return Some((request.ticket, Answer::Failed(reason.into())));
        };
        if matches!(request.region, Region::Point(_)) {
            self.spare_readbacks.push(buffer);
        }
        Some((request.ticket, answer))
    }
}
