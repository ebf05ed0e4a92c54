//! What a recorded pick leaves behind, and what that is given when its texels come back.

use becalm_picking::{Answer, Object, Readback};

use super::{pick::Scope, pickable::Pickable, settings::Settings, transfer::Transfer};

/// It gives no answer if the pick needs a second try.
pub(super) type Reader = Box<dyn FnOnce(Landing<'_>) -> Option<Answer> + Send + Sync>;

pub(super) enum Recorded {
    /// The GPU has nothing to say.
    Answered(Answer),
    Drawn(Transfer, Reader),
}

/// The texels of a pick, and the scene as it is now.
pub(super) struct Landing<'a> {
    pub(super) scene: &'a [&'a dyn Pickable],
    pub(super) settings: &'a Settings,
    pub(super) scope: Scope,
    pub(super) texels: Vec<[u32; 4]>,
    /// Texels from one row to the next.
    pub(super) stride: usize,
}

impl Landing<'_> {
    /// The image of the pick's window that has its top left here.
    pub(super) fn image_at(&self, [x, y]: [u32; 2]) -> Readback<'_> {
        let (Scope { view, window, .. }, ids) = (&self.scope, self.settings.config.ids);
        let texels = &self.texels[y as usize * self.stride + x as usize..];
        Readback::new(view, *window, ids, texels, self.stride).expect("every image was copied")
    }

    /// The priority of an object that can still be hit.
    pub(super) fn priority(&self, object: &Object) -> Option<i32> {
        self.scope.cast.owner(self.scene, object).filter(|_| !self.scope.leaves_out(object))?;
        self.settings.mode(object.source).priority()
    }
}
