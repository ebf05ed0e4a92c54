//! Picks with random modes, priorities, padding and radius, against what the picture owes them.
//!
//! Rounding makes a pixel at an edge uncertain. So each pixel gets the set of all that a pick may fairly
//! find there. A hit must be in its pixel's set, and must not lose to a pixel that is a hit in every case.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use becalm_renderer::Pickable;
use becalm_renderer::glam::Vec2;
use becalm_renderer::picking::{DepthDirection, Hit, Mode, Source, View, Viewport};
use fastrand::Rng;

use super::PROPS;
use super::oracle::{self, Name, Oracle, name, shown_at};
use super::picture::{CLOUDS, SIZE, Studio, pixel, stars};
use crate::support::seed;

/// How near to a rim, and to another depth, a result may go either way.
const RIM_PX: f32 = 0.1;
const DEPTH_SLACK: f32 = 1e-3;

struct Rules {
    modes: BTreeMap<Source, Mode>,
    padding_px: f32,
    radius_px: u32,
}

impl Rules {
    fn random(random: &mut Rng) -> Self {
        let mode = |source| match random.u32(..8) {
            0 => (source, Mode::Ignored),
            1 | 2 => (source, Mode::Occluder),
            _ => (source, Mode::Pickable { priority: random.i32(0..2) }),
        };
        Self {
            modes: CLOUDS.into_iter().chain([PROPS]).map(mode).collect(),
            padding_px: [0.0, 1.5, 4.0, 6.0][random.usize(..4)],
            radius_px: [0, 0, 2, 5][random.usize(..4)],
        }
    }

    fn priority(&self, name: Option<Name>) -> Option<i32> {
        self.modes[&name?.0].priority()
    }

    /// All that a pick may find at a pixel.
    fn outcomes(&self, oracle: &Oracle<'_>, [x, y]: [u32; 2]) -> BTreeSet<Option<Name>> {
        let around = (0..9).map(|at| shown_at(oracle.picture, x + at % 3 - 1, y + at / 3 - 1));
        let mut outcomes: BTreeSet<_> = around.collect();
        let is_point = |shown: &Option<Name>| shown.is_some_and(|(source, _)| source != PROPS);
        if outcomes.iter().all(is_point) {
            return outcomes;
        }

        // No prop is nearer than this, and if one certainly shows, it is no farther than the second.
        let pointer = oracle.pointer(x, y);
        let farness = |slot| oracle.farness(oracle.on_prop(slot, pointer).1);
        let slots = oracle.meshes.instances().handles().map(|prop| prop.slot());
        let near = slots.filter(|&slot| oracle.on_prop(slot, pointer).0.abs().max_element() < 1.3);
        let mut front = near.map(farness).fold(f32::MAX, f32::min);
        if self.modes[&PROPS] == Mode::Ignored {
            front = f32::MAX;
        }
        let mut back = match Vec::from_iter(outcomes.iter().copied())[..] {
            [Some((_, slot))] => farness(slot),
            _ => f32::MAX,
        };

        let mut reaching = Vec::new();
        for (name, star) in stars(oracle).filter(|&(name, _)| self.priority(Some(name)).is_some()) {
            let beyond_px = oracle.beyond_rim(star, pointer, self.padding_px);
            let own = oracle.farness(star.position);
            if beyond_px < RIM_PX {
                reaching.push((name, own));
            }
            if beyond_px < -RIM_PX && own < front - DEPTH_SLACK {
                // This padding is owed the pixel, unless a point shows there or other padding is in front.
                outcomes.retain(is_point);
                back = back.min(own);
            }
        }
        reaching.retain(|&(_, own)| own < back + DEPTH_SLACK);
        outcomes.extend(reaching.into_iter().map(|(name, _)| Some(name)));
        outcomes
    }

    /// Gives the kind of hit that was owed.
    fn check(&self, oracle: &Oracle<'_>, [x, y]: [u32; 2], hit: Option<Hit>) -> &'static str {
        let distance =
            |[px, py]: [u32; 2]| Vec2::new(px as f32 - x as f32, py as f32 - y as f32).length();
        let mut rank = None;
        if let Some(hit) = hit {
            let at = oracle.view.project(hit.position).unwrap();
            let at = [at.x as u32, at.y as u32];
            let picked = Some(name(&hit.object));
            assert!(self.outcomes(oracle, at).contains(&picked), "{picked:?} is not at {at:?}");
            assert!(hit.distance_px == distance(at) && hit.distance_px <= self.radius_px as f32);
            rank = Some((self.priority(picked).unwrap(), Reverse(hit.distance_px)));
        }

        let mut kind = "nothing";
        let radius = self.radius_px;
        for py in y - radius..=y + radius {
            for at in (x - radius..=x + radius).map(|px| [px, py]) {
                if distance(at) > radius as f32 {
                    continue;
                }
                let outcomes = self.outcomes(oracle, at);
                let least = outcomes.iter().map(|&outcome| self.priority(outcome)).min().flatten();
                let Some(priority) = least else { continue };
                let owed = (priority, Reverse(distance(at)));
                assert!(rank >= Some(owed), "{hit:?} loses to {outcomes:?} at {at:?}");
                if at == [x, y] {
                    let is_shown = outcomes.contains(&shown_at(oracle.picture, x, y));
                    kind = if is_shown { "what shows" } else { "padding" };
                } else if kind == "nothing" {
                    kind = "radius";
                }
            }
        }
        kind
    }
}

#[test]
fn a_pick_gets_the_hit_that_its_modes_padding_and_radius_owe_it() {
    let mut tally: BTreeMap<_, usize> = BTreeMap::new();
    for depth in [DepthDirection::Standard, DepthDirection::Reversed] {
        let mut studio = Studio::new(depth);
        let random = &mut Rng::with_seed(seed() + depth as u64);
        for number in 0..24 {
            let flat = number % 2 == 0;
            studio.fill(random, flat);
            let rules = Rules::random(random);
            let settings = &oracle::camera(random, SIZE, depth, flat);
            let view =
                View::new(settings.view_proj, Viewport::whole(SIZE[0], SIZE[1]), 1.0).unwrap();
            studio.draw(settings, 1);

            // The oracle's picture leaves out what is ignored. The picked layer has it all.
            let Studio { gpu, canvas, points: [solid, points], meshes, pickers, .. } = &mut studio;
            for source in CLOUDS {
                solid.set_visible(source, rules.modes[&source] != Mode::Ignored).unwrap();
            }
            solid.prepare(settings).unwrap();
            let picture = &canvas.draw(gpu, |pass| {
                let has_props = rules.modes[&PROPS] != Mode::Ignored;
                has_props.then(|| meshes.render_opaque(pass));
                solid.render(pass);
                has_props.then(|| meshes.render_translucent(pass));
            });

            let picker = &mut pickers[0];
            let scene: [&dyn Pickable; 2] = [meshes, points];
            picker.frame_drawn(view, &scene).unwrap();
            rules.modes.iter().for_each(|(&source, &mode)| picker.set_mode(source, mode));
            picker.set_padding_px(rules.padding_px).unwrap();
            picker.set_radius_px(rules.radius_px).unwrap();
            let oracle = Oracle { picture, view, depth, settings, points, meshes };
            for _ in 0..12 {
                let [x, y] = pixel(random);
                let hit = gpu.hover(picker, &scene, [x as f32, y as f32]);
                *tally.entry(rules.check(&oracle, [x, y], hit)).or_default() += 1;
            }
        }
    }
    assert!(tally.len() == 4 && tally.values().all(|&count| count > 20), "{tally:?}");
}
