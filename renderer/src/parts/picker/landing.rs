//! What a pick has drawn, and how that is read once its texels are back.

use becalm_picking::{Object, Readback, Source, Window};

use super::pickable::Scene;
use super::scope::{Points, Scope};
use super::settings::Settings;
use super::transfer::{Image, Transfer};

/// Which pixels a pick's images show.
#[derive(Clone, Copy)]
pub(super) struct Layout {
    /// The window of the picture as it was drawn, which is the last image.
    pub(super) window: Window,
    /// If there is an image with padding, it is the first.
    pub(super) padded: Option<Padded>,
}

#[derive(Clone, Copy)]
pub(super) struct Padded {
    pub(super) window: Window,
    pub(super) padding_px: f32,
}

/// A pick that is ready to be submitted.
pub(super) struct Recorded {
    pub(super) transfer: Transfer,
    pub(super) layout: Layout,
}

impl Recorded {
    pub(super) fn unpadded(transfer: Transfer, window: Window) -> Self {
        Self { transfer, layout: Layout { window, padded: None } }
    }
}

/// All that it takes to make sense of a pick's images.
pub(super) struct Drawing {
    pub(super) scope: Scope,
    pub(super) points: Points,
    pub(super) layout: Layout,
}

/// The images of a pick, beside the scene and the settings as they are now.
pub(super) struct Landing<'a> {
    pub(super) scene: Scene<'a>,
    pub(super) settings: &'a Settings,
    pub(super) drawing: &'a Drawing,
    pub(super) images: &'a [Image],
}

impl Landing<'_> {
    /// Reads `window` from an image in which its top left lies at `[x, y]`.
    pub(super) fn read<'i>(
        &'i self,
        image: &'i Image,
        [x, y]: [u32; 2],
        window: Window,
    ) -> Readback<'i> {
        let texels = &image.texels[y as usize * image.width + x as usize..];
        let ids = self.settings.config.ids;
        Readback::new(&self.drawing.scope.view, window, ids, texels, image.width)
            .expect("a pick reads only what it has copied")
    }

    /// Some of the picture's window.
    pub(super) fn picture(&self, within: Window) -> Readback<'_> {
        let image = &self.images[self.images.len() - 1];
        self.read(image, offset(within, self.drawing.layout.window), within)
    }

    /// Some of the layout's `padded` window.
    pub(super) fn padded(&self, padded: Padded, within: Window) -> Readback<'_> {
        self.read(&self.images[0], offset(within, padded.window), within)
    }

    /// The priority of an object that can still be hit.
    pub(super) fn priority(&self, object: &Object) -> Option<i32> {
        let scope = &self.drawing.scope;
        if scope.leaves_out(object) || scope.identities.owner(self.scene, object).is_none() {
            return None;
        }
        self.settings.priority(object.source)
    }

    /// The sources that are points, among all that show in `images`.
    pub(super) fn point_sources(&self, images: &[Readback<'_>]) -> Vec<Source> {
        let Drawing { scope, points, .. } = self.drawing;
        let mut sources = points.sources();
        let owner = |object: &Object| scope.identities.owner(self.scene, object);
        points.unnamed.add_sources(&mut sources, images, owner);
        sources
    }
}

fn offset(within: Window, whole: Window) -> [u32; 2] {
    debug_assert!(
        whole.union(within) == whole,
        "a job reads only the window that was drawn for it"
    );
    [within.x() - whole.x(), within.y() - whole.y()]
}
