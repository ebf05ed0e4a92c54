//! A camera that pans and zooms.

use becalm_renderer::glam::{Vec2, camera::rh::proj::directx};
use becalm_renderer::picking::{DepthDirection, LogicalPos, View, ViewError, Viewport};

use super::data::{COLUMNS, ROWS};

#[derive(Clone, Copy)]
pub(crate) struct Camera {
    /// The world position in the middle of the view.
    pub(crate) centre: Vec2,
    /// At 1, the whole height of the graph is in view.
    pub(crate) zoom: f32,
}

impl Camera {
    /// Over the middle of the graph.
    pub(crate) fn zoomed(zoom: f32) -> Self {
        Self { centre: Vec2::new(COLUMNS as f32, ROWS as f32) / 2.0, zoom }
    }

    /// Zooms about a world position, which stays where it is on screen.
    pub(crate) fn zoom_at(&mut self, fixed: Vec2, factor: f32) {
        let zoom = (self.zoom * factor).clamp(0.5, 200.0);
        self.centre = fixed + (self.centre - fixed) * self.zoom / zoom;
        self.zoom = zoom;
    }

    pub(crate) fn view(self, viewport: Viewport, scale_factor: f32) -> Result<View, ViewError> {
        let aspect = viewport.width as f32 / viewport.height as f32;
        let half = Vec2::new(aspect, 1.0) * ROWS as f32 / self.zoom / 2.0;
        let low = self.centre - half;
        let high = self.centre + half;
        let clip_from_world = directx::orthographic(low.x, high.x, low.y, high.y, -1.0, 1.0);
        View::new(clip_from_world, viewport, scale_factor)
    }
}

/// The world position that `view` shows at `position`.
pub(crate) fn world_at(view: &View, position: LogicalPos) -> Vec2 {
    view.ray(position, DepthDirection::Standard).origin.truncate()
}
