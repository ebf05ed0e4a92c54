//! Draws [`IdImage`]s: of the last frame, or of one that the host is still recording.
//!
//! A part that cannot draw single objects is drawn whole, into an image as large as the view, and the `sieve`
//! copies the wanted objects from there. If such parts are the whole scene and the picker has kept the view's
//! ids, those are used and nothing is drawn.

use becalm_picking::{self as picking, Object, Part, View};

use super::error::{PickerError, Result};
use super::image::{Contents, IdImage, Picture};
use super::inputs::PassInputs;
use super::pickable::{Pickable, Scene};
use super::snapshot::Wired;
use super::{Picker, recorder, sieve::Sieve};

impl Picker {
    /// The ids of the whole last frame with no padding, for debugging: a texture of
    /// [`ID_FORMAT`](crate::ID_FORMAT) that can be bound or copied from. [`IdLayout::object`](picking::IdLayout::object)
    /// decodes a texel.
    ///
    /// It is drawn again only after a frame or a change of settings, at the cost of a frame unless the picker
    /// has kept those ids. So it may still show objects that have been removed since. It is `None` while the
    /// picker [needs a frame](Self::needs_frame), if a part of `scene` fails to draw, or if memory runs out.
    /// A frame of another size replaces the texture, and on the web the next drawing destroys the old one.
    pub fn id_image(&mut self, scene: &[&dyn Pickable]) -> Option<&wgpu::TextureView> {
        let picture = self.picture_of(scene).ok()?;
        let all = Vec::from_iter(0..scene.len());
        if !self.frame_image.holds(picture, &Contents::Parts(all.clone())) {
            let mut image = std::mem::take(&mut self.frame_image);
            let drawn = self.submit_drawing(scene, |painter| painter.parts(&all, &mut image));
            self.frame_image = image;
            drawn.ok()?;
            self.frame_image.contents = Some((picture, Contents::Parts(all)));
        }
        self.frame_image.get().map(|(ids, _)| ids)
    }

    /// Draws the ids of just these objects into `image`, where the last frame had them, and with no other
    /// object in front of them. It submits that itself, and draws only the rectangle around them. If `image`
    /// already holds them, nothing is drawn.
    ///
    /// A part with no [`draw_objects`](Pickable::draw_objects) is drawn whole instead, into a second texture
    /// as large as the view. That is drawn again after a frame, or when `objects` involves a different set of
    /// such parts. In this case the part's other objects can hide the chosen ones, and sources whose mode is
    /// `Ignored` are missing.
    ///
    /// # Errors
    /// If the picker [needs a frame](Self::needs_frame), a part of `scene` fails to draw, or memory runs out.
    pub fn draw_objects(
        &mut self,
        scene: &[&dyn Pickable],
        objects: &[Object],
        image: &mut IdImage,
    ) -> Result<(), PickerError> {
        let picture = self.picture_of(scene)?;
        let lists = lists_by_part(scene, objects);
        let contents = Contents::Objects(lists.clone());
        if image.holds(picture, &contents) {
            return Ok(());
        }
        if lists.iter().all(Vec::is_empty) {
            image.empty();
            return Ok(());
        }
        let drawn = self.submit_drawing(scene, |painter| painter.objects(&lists, image));
        if drawn.is_err() {
            image.empty();
        }
        drawn?;
        image.contents = Some((picture, contents));
        Ok(())
    }

    /// Like [`draw_objects`](Self::draw_objects), but for a frame that is still being recorded, which `view`
    /// describes. It records into that frame's `encoder`, so the ids follow whatever the earlier commands
    /// there have moved.
    ///
    /// Call it once the parts are prepared for the frame, and submit `encoder` before you draw `image` again. It
    /// draws anew each time, and changes no pick.
    ///
    /// # Errors
    /// As for [`frame_drawn`](Self::frame_drawn), or if a part of `scene` fails to draw, or memory runs out.
    pub fn record_objects(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        view: View,
        scene: &[&dyn Pickable],
        objects: &[Object],
        image: &mut IdImage,
    ) -> Result<(), PickerError> {
        let snapshot = self.snapshot_of(&view, scene)?;
        let lists = lists_by_part(scene, objects);
        if lists.iter().all(Vec::is_empty) {
            image.empty();
            return Ok(());
        }
        let gpu = image.gpu(&self.recorder.inputs.gpu);
        let new = || PassInputs::new(gpu, self.config.candidate_bytes);
        let mut inputs = image.inputs.take().unwrap_or_else(new);
        inputs.forget();
        let recorded = snapshot.with_parts(scene, |wired, parts| {
            let mut painter = Painter {
                pure: &mut self.pure,
                inputs: &mut inputs,
                sieve: &mut self.sieve,
                encoder,
                view,
                wired,
                parts,
                may_overhang: self.recorder.viewports.may_overhang(),
                last_frame: None,
            };
            painter.objects(&lists, image)
        });
        let written = inputs.write().map_err(|_| PickerError::NoMemory);
        image.inputs = Some(inputs);
        recorded.and(written)
    }

    fn picture_of(&self, scene: Scene<'_>) -> Result<Picture> {
        if self.needs_frame(scene) {
            return Err(PickerError::NeedsFrame);
        }
        Ok(Picture { picker: self.identity, number: self.pure.picture() })
    }

    /// Has `paint` draw something of the last frame, and submits that.
    fn submit_drawing(
        &mut self,
        scene: Scene<'_>,
        paint: impl FnOnce(&mut Painter<'_>) -> Result<()>,
    ) -> Result<()> {
        let picture = self.picture_of(scene)?;
        let view = self.view().ok_or(PickerError::NeedsFrame)?;
        let Self { pure, snapshot, recorder, sieve, .. } = self;
        let may_overhang = recorder.viewports.may_overhang();
        let kept = pure.kept_picture().and_then(|target| recorder.kept_picture(target));
        let kept = kept.map(|target| target.ids.clone());
        let inputs = &mut recorder.inputs;
        let mut own_encoder = inputs.start();
        snapshot.with_parts(scene, |wired, parts| {
            let encoder = &mut own_encoder;
            let last_frame = Some((picture, kept));
            let mut painter = Painter {
                pure,
                inputs,
                sieve,
                encoder,
                view,
                wired,
                parts,
                may_overhang,
                last_frame,
            };
            paint(&mut painter)
        })?;
        inputs.submit(own_encoder).map_err(|_| PickerError::NoMemory)
    }
}

fn lists_by_part(scene: Scene<'_>, objects: &[Object]) -> Vec<Vec<Object>> {
    let own =
        |part: &&dyn Pickable| objects.iter().filter(|it| part.contains(it)).copied().collect();
    scene.iter().map(own).collect()
}

/// Records images of one frame.
struct Painter<'a> {
    pure: &'a mut picking::Picker,
    inputs: &'a mut PassInputs,
    sieve: &'a mut Option<Sieve>,
    encoder: &'a mut wgpu::CommandEncoder,
    view: View,
    wired: &'a [Wired<'a>],
    parts: &'a [&'a dyn Part],
    may_overhang: bool,
    /// If the frame is the picker's last one: its identity, and the ids of the whole view if the picker has
    /// kept them.
    last_frame: Option<(Picture, Option<wgpu::TextureView>)>,
}

impl Painter<'_> {
    /// The kept ids, if they show just the parts at these places.
    fn kept(&self, places: &[usize]) -> Option<wgpu::TextureView> {
        self.last_frame.as_ref()?.1.clone().filter(|_| places.len() == self.parts.len())
    }

    /// Draws the parts at these places, over the whole view.
    fn parts(&mut self, places: &[usize], image: &mut IdImage) -> Result<()> {
        let kept = self.kept(places);
        let gpu = image.gpu(&self.inputs.gpu);
        let pass = self.pure.pass_of_parts(self.view, self.parts, places);
        let mut pass = pass.map_err(PickerError::Sources)?;
        let window = self.view.full_window();
        let target = image.take_target(&gpu, &self.view, window, pass.probe().config().order)?;
        if let Some(kept) = kept {
            let [from, to] = [&kept, &target.ids].map(wgpu::TextureView::texture);
            self.encoder.copy_texture_to_texture(
                from.as_image_copy(),
                to.as_image_copy(),
                to.size(),
            );
        } else {
            _ = recorder::draw(self.encoder, self.inputs, &target, [0, 0], &mut pass, self.wired)?;
        }
        image.drawn = Some((target, window));
        Ok(())
    }

    /// Draws a list of objects for each part.
    fn objects(&mut self, lists: &[Vec<Object>], image: &mut IdImage) -> Result<()> {
        let gpu = image.gpu(&self.inputs.gpu);
        let pass = self.pure.pass_of_objects(self.view, self.parts, lists, |part, probe| {
            let window = self.wired[part].window_of(*probe, &lists[part])?;
            // An image's ids start at the target's corner. If a viewport must fit in its target, only the
            // whole view can be drawn that way.
            Some(if self.may_overhang { window } else { probe.window() })
        });
        let Some(mut pass) = pass.map_err(PickerError::Sources)? else {
            image.empty();
            return Ok(());
        };
        let config = *pass.probe().config();
        let window = pass.probe().window();
        let target = image.take_target(&gpu, &self.view, window, config.order)?;
        let undrawn =
            recorder::draw(self.encoder, self.inputs, &target, [0, 0], &mut pass, self.wired)?;

        let places = Vec::from_iter(undrawn.parts.into_iter().map(|(place, _)| place));
        if let Some(whole) = self.whole_parts(&places, image)? {
            let sieve = match &mut self.sieve {
                Some(sieve) => sieve,
                none => none.insert(Sieve::new(&gpu, &config)?),
            };
            let objects = places.iter().flat_map(|&place| &lists[place]);
            sieve.record(&gpu, self.encoder, (&whole, objects), (&target, window))?;
        }
        image.drawn = Some((target, window));
        Ok(())
    }

    /// The ids of the parts at these places, if there are any. They are drawn unless the picker or `image` has them.
    fn whole_parts(
        &mut self,
        places: &[usize],
        image: &mut IdImage,
    ) -> Result<Option<wgpu::TextureView>> {
        let kept = self.kept(places);
        if places.is_empty() || kept.is_some() {
            image.drop_whole();
            return Ok(kept);
        }
        let whole = image.whole.get_or_insert_default();
        let picture = self.last_frame.as_ref().map(|(picture, _)| *picture);
        let contents = Contents::Parts(places.into());
        if !picture.is_some_and(|picture| whole.holds(picture, &contents)) {
            self.parts(places, whole)?;
            whole.contents = picture.map(|picture| (picture, contents));
        }
        Ok(whole.get().map(|(ids, _)| ids.clone()))
    }
}
