//! What a pick owes, from pictures of everything that are drawn with no pass, index or guess.
//!
//! The rules that read a picture have tests of their own, against plain geometry.

use std::collections::{BTreeMap, BTreeSet};

use becalm_picking::glam::Vec2;
use becalm_picking::*;

use crate::at;
use crate::scene::{ALWAYS, Group, Kind, SIZE, view};

/// The settings that a test has given to a picker.
#[derive(Clone, Debug)]
pub(crate) struct Rules {
    pub(crate) config: PickerConfig,
    pub(crate) modes: BTreeMap<Source, Mode>,
    pub(crate) radius_px: u32,
    pub(crate) padding_px: f32,
}

impl Rules {
    pub(crate) fn apply(&self, picker: &mut Picker) {
        self.modes.iter().for_each(|(&source, &mode)| picker.set_mode(source, mode));
        picker.set_radius_px(self.radius_px).unwrap();
        picker.set_padding_px(self.padding_px).unwrap();
    }

    fn mode(&self, source: Source) -> Mode {
        self.modes.get(&source).copied().unwrap_or_default()
    }
}

pub(crate) struct Oracle<'a> {
    pub(crate) groups: &'a [Group],
    pub(crate) rules: &'a Rules,
    pub(crate) except: &'a [Object],
}

impl Oracle<'_> {
    fn priority(&self, object: &Object) -> Option<i32> {
        let is_there = self.groups.iter().any(|group| group.contains(object));
        self.rules.mode(object.source).priority().filter(|_| is_there)
    }

    fn drawn(&self) -> impl Iterator<Item = (usize, &Group)> {
        self.groups.iter().enumerate().filter(|(_, it)| self.rules.mode(it.source) != Mode::Ignored)
    }

    /// Blended groups follow the solid ones, but nothing passes a group that has no depth test.
    fn turn_of(&self, place: usize) -> (usize, u8) {
        let before = self.drawn().filter(|&(own, it)| own < place && it.drawn_by() == ALWAYS);
        let rank = match self.groups[place].drawn_by() {
            Rule::Solid(_) => 0,
            Rule::Blended => 1,
            Rule::Unwritten | Rule::Always { .. } => 2,
        };
        (before.count(), rank)
    }

    /// All that reaches a pixel, in the order of drawing, with its depth and its group's place.
    fn reaching(&self, [x, y]: [u32; 2], padding_px: f32) -> Vec<(Object, f32, usize)> {
        let pixel = Vec2::new(x as f32, y as f32) + 0.5;
        let mut found = Vec::new();
        for (place, group) in self.drawn() {
            let is_padded =
                group.kind == Kind::Points && self.rules.mode(group.source) != Mode::Occluder;
            for (index, disc) in group.numbered() {
                let radius_px = group.radius_px(index, if is_padded { padding_px } else { 0.0 });
                if pixel.distance_squared(disc.centre.truncate()) <= radius_px * radius_px {
                    found.push((group.object(index), disc.centre.z, place));
                }
            }
        }
        found.retain(|(object, ..)| !self.except.contains(object));
        found
    }

    fn texel(&self, pixel: [u32; 2], padding_px: f32) -> [u32; 4] {
        let config = self.rules.config;
        let mut reaching = self.reaching(pixel, padding_px);
        reaching.sort_by_key(|&(.., place)| self.turn_of(place));
        let mut texel = [0; 4];
        let mut nearest = f32::INFINITY;
        for (object, depth, place) in reaching {
            let group = &self.groups[place];
            if config.order == Order::Painter || group.passes(depth * config.depth.sign(), nearest)
            {
                texel = object.id.texel(0, depth);
                if group.writes_depth() {
                    nearest = depth * config.depth.sign();
                }
            }
        }
        texel
    }

    fn image(&self, window: Window, padding_px: f32) -> Vec<[u32; 4]> {
        let rows = window.y()..window.y() + window.height();
        let pixels =
            rows.flat_map(|y| (window.x()..window.x() + window.width()).map(move |x| [x, y]));
        pixels.map(|pixel| self.texel(pixel, padding_px)).collect()
    }

    pub(crate) fn hit(&self, pixel: [u32; 2]) -> Option<Hit> {
        let Rules { config, radius_px, padding_px, .. } = *self.rules;
        let view = view(SIZE, ClipSpace::Wgpu, Rows::TopDown);
        let window = view.window_at(at(pixel), radius_px.max(padding_px as u32))?;
        let [picture, padded] = [0.0, padding_px].map(|px| self.image(window, px));
        let read =
            |texels| Readback::new(&view, window, config.ids, texels, window.width() as usize);
        let points = self.groups.iter().filter(|group| group.kind == Kind::Points);
        let points = Vec::from_iter(points.map(|group| group.source));
        let padding = Padding::new(read(&padded).unwrap(), padding_px, &points);
        padding.hit(&read(&picture).unwrap(), at(pixel), radius_px, |it| self.priority(it)).hit
    }

    /// With no radius: from front to back, as far as the first occluder.
    pub(crate) fn stack(&self, pixel: [u32; 2]) -> Vec<Object> {
        let config = self.rules.config;
        let mut reaching = self.reaching(pixel, 0.0);
        reaching.retain(|(object, ..)| self.groups.iter().any(|group| group.contains(object)));
        // The front-most is taken off, again and again.
        let mut objects = Vec::new();
        while !reaching.is_empty() {
            let mut shown = 0;
            let mut nearest = f32::INFINITY;
            for (at, &(_, depth, place)) in reaching.iter().enumerate() {
                if config.order == Order::Painter || self.groups[place].drawn_by() == ALWAYS {
                    shown = at;
                } else if depth * config.depth.sign() < nearest {
                    shown = at;
                    nearest = depth * config.depth.sign();
                }
            }
            objects.push(reaching.remove(shown).0);
        }
        let objects = objects.into_iter();
        objects.take_while(|object| self.priority(object).is_some()).collect()
    }

    /// What shows in a window.
    pub(crate) fn visible(&self, window: Window) -> Vec<Object> {
        let ids = self.rules.config.ids;
        let shown = self.image(window, 0.0).into_iter().filter_map(|texel| ids.object(texel));
        BTreeSet::from_iter(shown.filter(|it| self.priority(it).is_some())).into_iter().collect()
    }

    /// What has its centre in a rectangle, hidden or not.
    pub(crate) fn inside(&self, LogicalRect { from, to }: LogicalRect) -> Vec<Object> {
        let mut found = Vec::new();
        for group in self.groups {
            for (index, disc) in group.numbered() {
                if (from.x..to.x).contains(&disc.centre.x)
                    && (from.y..to.y).contains(&disc.centre.y)
                {
                    found.push(group.object(index));
                }
            }
        }
        found.retain(|it| self.priority(it).is_some() && !self.except.contains(it));
        found
    }
}
