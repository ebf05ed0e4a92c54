//! The hit at a position, or the nearest within a radius.
//!
//! The pick draws its window as the picture shows it. The parts that read the padding then draw again
//! with it. A padded point takes a pixel where the picture shows nothing, or a surface farther away.
//! The padded pass is left out when a point certainly shows under the pointer, and the first pass when
//! it would draw nothing.
//!
//! If searches narrowed the pick, a hit within their circle and of the priority that they expected is
//! the answer: what was left undrawn could not beat it. Otherwise a second try draws the whole window,
//! and is final whatever frames came between.

use becalm_picking::{Answer, LogicalPos};

use super::conduct::Conduct;
use super::landing::{Landing, Recorded};
use super::{recorder::Recorder, settings::Result, target::IdTarget, transfer::Transfer};

impl Recorder<'_> {
    pub(super) fn nearest(&mut self, pointer: LogicalPos, radius_px: u32) -> Result<Recorded> {
        // A window is smaller at the viewport's edge, but the same resources serve it.
        let (side, height) = (2 * radius_px + 1, self.scope.window.height());
        let mut kept = self.inputs.reused.target.take();
        let target = IdTarget::reuse(&mut kept, &self.inputs.gpu, [side; 2]);
        let mut transfer = Transfer::open(self.inputs, [side, 2 * side])?;
        transfer.is_reused = true;
        let (parts, padding_px) = (0..self.scene.len(), self.settings.padding_px);
        let padded_pass = |recorder: &mut Self, parts: &[usize]| {
            recorder.picture(target, padding_px, parts.iter().copied())?;
            transfer.copy(&mut recorder.encoder, target, height..2 * height);
            Ok(())
        };

        // Padded points come nearer to the pointer, so with a radius they narrow the pick most and go
        // first. Which parts have them is a guess from the last pick.
        let mut guess = std::mem::take(&mut self.inputs.reused.padded);
        guess.retain(|part| parts.contains(part) && radius_px > 0 && padding_px > 0.0);
        if !guess.is_empty() {
            padded_pass(self, &guess)?;
        }
        let mut shown = self.picture(target, 0.0, parts.clone())?;
        let guessed_right = guess == shown.padded;
        self.inputs.reused.padded.clone_from(&shown.padded);
        if padding_px == 0.0 || (shown.point_covers_pointer && !shown.drew_surfaces) {
            shown.padded.clear();
        } else if !(guessed_right || shown.drew_points || shown.drew_surfaces) {
            // Nothing shows, so one pass with the padding takes the place of both.
            self.encoder = self.inputs.start();
            shown = Conduct { padded: Vec::new(), ..self.picture(target, padding_px, parts)? };
        }
        transfer.copy(&mut self.encoder, target, 0..height);
        if !guessed_right && !shown.padded.is_empty() {
            padded_pass(self, &shown.padded)?;
        }
        self.inputs.reused.target = kept;

        let narrowed = std::mem::take(&mut self.inputs.searches.narrowed);
        let read = move |mut landing: Landing<'_>| {
            let rival = narrowed.first().and_then(|_| highest_possible(&landing, &shown));
            if !shown.padded.is_empty() {
                add_padded_points(&mut landing, &shown);
            }
            let hit = landing.image_at([0, 0]).hit(pointer, radius_px, |it| landing.priority(it));
            let is_as_expected = |&(within_px, least): &(f32, i32)| {
                let near = hit.filter(|hit| hit.distance_px <= within_px);
                near.and_then(|hit| landing.priority(&hit.object)) >= Some(least).max(rival)
            };
            narrowed.iter().all(is_as_expected).then_some(Answer::Hit(hit))
        };
        Ok(Recorded::Drawn(transfer, Box::new(read)))
    }
}

/// The highest priority that the whole window may hold.
///
/// Leaving something undrawn mostly uncovers what is behind it. But what it uncovers may then be
/// blended over a rival, or be a point that beats the rival's padding. So in a narrowed pick, a hit
/// stands only if no higher priority can have been there at all.
fn highest_possible(landing: &Landing<'_>, shown: &Conduct) -> Option<i32> {
    if shown.drew_blended {
        return Some(landing.settings.top_priority());
    }
    let images = if shown.padded.is_empty() { 1 } else { 2 };
    let rows = (0..images).map(|image| image * landing.scope.window.height());
    let drawn = rows.flat_map(|row| landing.image_at([0, row]).objects(|_| true));
    drawn.filter_map(|object| landing.settings.mode(object.source).priority()).max()
}

/// Merges the image of the padded parts into that of the picture, which lies above it.
fn add_padded_points(landing: &mut Landing<'_>, conduct: &Conduct) {
    let Conduct { padded, surfaces, points, .. } = conduct;
    let Landing { scene, settings, scope, texels, stride } = landing;
    let farness = |texel: [u32; 4]| f32::from_bits(texel[1]) * settings.config.depth.sign();
    let is_point = |texel: [u32; 4]| {
        let Some(object) = settings.config.ids.object(texel) else { return false };
        // An object that was removed has no owner, but still shows.
        let is_padded = scope.cast.owner(scene, &object).map(|part| padded.contains(&part));
        is_padded.unwrap_or(points.contains(&object.source)) && !surfaces.contains(&object.source)
    };
    let (picture, with_padding) = texels.split_at_mut(*stride * scope.window.height() as usize);
    for (shown, &point) in picture.iter_mut().zip(&*with_padding) {
        // At equal depth, points win if they are drawn first.
        let is_nearer =
            farness(point) < farness(*shown) || (point[1] == shown[1] && padded[0] == 0);
        if point[0] != 0 && (shown[0] == 0 || (is_nearer && !is_point(*shown))) {
            *shown = point;
        }
    }
}
