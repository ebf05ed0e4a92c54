//! The texels of a pick's passes, and how they are read against the scene as it is now.

use alloc::{format, string::String, vec::Vec};

use super::frame::Scope;
use super::part::Scene;
use super::pass::Drawn;
use super::settings::Settings;
use crate::{Object, Readback, Source, Window};

/// One image of texels for each pass of a pick. The last is the *picture*: the scene as the frame showed
/// it, with no padding. A `stack` is the exception, since it draws each object alone.
#[derive(Debug)]
pub(super) struct Images {
    scope: Scope,
    passes: Vec<Drawn>,
    texels: Vec<Vec<[u32; 4]>>,
    /// The sources that were declared to be points, by `Search::pad`, in any pass.
    points: Vec<Source>,
}

impl Images {
    /// Fails with a reason if the number or the sizes of the images are not those of the passes.
    pub(super) fn new(
        scope: Scope,
        passes: Vec<Drawn>,
        texels: Vec<Vec<[u32; 4]>>,
    ) -> Result<Self, String> {
        let area = |pass: &Drawn| u64::from(pass.size[0]) * u64::from(pass.size[1]);
        let expected = passes.iter().map(area);
        let given = texels.iter().map(|image| image.len() as u64);
        if !expected.clone().eq(given.clone()) {
            let expected = Vec::from_iter(expected);
            let given = Vec::from_iter(given);
            return Err(format!(
                "the pick asked for images of {expected:?} texels, but was given {given:?}"
            ));
        }
        let points = passes.iter().flat_map(|pass| &pass.points).copied().collect();
        Ok(Self { scope, passes, texels, points })
    }

    pub(super) fn passes(&self) -> &[Drawn] {
        &self.passes
    }

    /// The pass that drew the picture.
    pub(super) fn last(&self) -> &Drawn {
        self.passes.last().expect("a pick is read back only after a pass")
    }
}

/// Reads a pick's images, and applies the scene and the settings as they are now.
pub(super) struct Reader<'a> {
    pub(super) images: &'a Images,
    pub(super) scene: Scene<'a>,
    pub(super) settings: &'a Settings,
}

impl<'a> Reader<'a> {
    /// Reads `window` from the image of a pass, in which it starts at this column and row.
    ///
    /// It fails if a texel has a source that no part has listed, since the host would otherwise never learn
    /// why that source cannot be hit. It also fails if a texel has an object that the question leaves out,
    /// since that object hides the real answer.
    pub(super) fn read(
        &self,
        pass: usize,
        [column, row]: [u32; 2],
        window: Window,
    ) -> Result<Readback<'a>, String> {
        let Images { scope, passes, texels, .. } = self.images;
        let stride = passes[pass].size[0] as usize;
        let texels = &texels[pass][row as usize * stride + column as usize..];
        let image = Readback::new(scope.view(), window, self.settings.config.ids, texels, stride);
        let image = image.expect("a job reads only the window that was drawn for it");
        let frame = scope.frame();
        if frame.is_fully_listed()
            && let Some(stray) = image.find(|object| !frame.lists(object.source))
        {
            return Err(format!("a shader wrote source {}, which no part lists", stray.source));
        }
        if scope.left_out_count() > 0
            && let Some(Object { source, index, .. }) = image.find(|it| scope.leaves_out(it))
        {
            return Err(format!(
                "object {index} of source {source} was drawn, though the question leaves it out: \
                 its part must ask `left_out` or `leaves_out` as it draws"
            ));
        }
        Ok(image)
    }

    /// Reads the pixels `within` from the image of a pass.
    pub(super) fn crop(&self, pass: usize, within: Window) -> Result<Readback<'a>, String> {
        let whole = self.images.passes[pass].window;
        self.read(pass, self.images.scope.view().corner_of(within, whole), within)
    }

    /// Reads the pixels `within` from the last image, which is the picture.
    pub(super) fn picture(&self, within: Window) -> Result<Readback<'a>, String> {
        self.crop(self.images.passes.len() - 1, within)
    }

    pub(super) fn points(&self) -> &'a [Source] {
        &self.images.points
    }

    /// The priority of an object that can still be hit.
    pub(super) fn priority(&self, object: &Object) -> Option<i32> {
        let scope = &self.images.scope;
        let is_there = !scope.leaves_out(object) && scope.frame().still_has(object, self.scene);
        self.settings.priority(object.source).filter(|_| is_there)
    }
}
