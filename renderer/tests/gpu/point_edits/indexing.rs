//! No order of edits and builds loses a cloud's index, or a point from it.

use becalm_renderer::picking::Source;
use becalm_renderer::uniforms::Bias;
use becalm_renderer::{Cloud, Point};
use fastrand::Rng;

use super::grid;
use crate::stage::{STARS, Stage, indexed, point};
use crate::support::seed;

#[track_caller]
fn assert_quick_hit(stage: &mut Stage, x: f32, y: f32, index: u32) {
    assert_eq!(stage.star_at(x, y), Some(index));
    assert_eq!(stage.picker.slow_pick(), None);
}

/// Builds a clone's index as a host does: on another thread, which then drops the clone.
fn build_elsewhere(clone: Cloud) {
    let build = move || clone.build_index().unwrap();
    if cfg!(target_family = "wasm") { build() } else { std::thread::spawn(build).join().unwrap() }
}

#[test]
fn a_point_that_moves_from_nowhere_while_hidden_is_picked_where_it_shows() {
    for draws_between in [false, true] {
        let mut stage = Stage::showing(&[Point::new([f32::NAN; 3]), point(50, 50, 50.0)]);
        let edits: [fn(&mut Stage); 3] = [
            |stage| stage.points.set_hidden(STARS, &[0], true).unwrap(),
            // Hidden at the origin, it is sent to the GPU just as one at NaN is.
            |stage| stage.points.edit(STARS, &[(0, Point::new([0.0; 3]))]).unwrap(),
            |stage| stage.points.set_hidden(STARS, &[0], false).unwrap(),
        ];
        for edit in edits {
            edit(&mut stage);
            if draws_between {
                stage.frame();
            }
        }
        assert_eq!(stage.frame().at(0, 0), [255; 4]);
        assert_quick_hit(&mut stage, 0.0, 0.0, 0);
    }
}

#[test]
fn new_colours_keep_an_index_that_was_grown_and_edited() {
    let mut stage = Stage::new();
    stage.points.insert(STARS, Cloud::new(grid())).unwrap();
    while !stage.points.index_step(50) {}
    stage.points.append(STARS, &[point(20, 20, 50.0)]).unwrap();
    stage.frame();
    stage.points.edit(STARS, &[(0, point(30, 30, 50.0))]).unwrap();

    let mut stars = stage.points.cloud(STARS).unwrap().points().to_vec();
    stars.iter_mut().for_each(|star| star.color = [255, 0, 0]);
    stage.points.set_points(STARS, Cloud::new(stars)).unwrap();
    assert_quick_hit(&mut stage, 5.0, 5.0, 0);
    assert_eq!(stage.frame().at(30, 30), [255, 0, 0, 255]);
    assert_quick_hit(&mut stage, 30.0, 30.0, 0);

    let taken_back = stage.points.remove(STARS).unwrap();
    stage.points.insert(STARS, taken_back).unwrap();
    stage.frame();
    assert_quick_hit(&mut stage, 20.0, 20.0, 108);
}

#[test]
fn the_index_of_a_clone_serves_a_cloud_that_was_edited_before_and_after_it_was_taken() {
    let mut stage = Stage::new();
    stage.points.insert(STARS, Cloud::new(grid())).unwrap();
    stage.points.edit(STARS, &[(0, point(20, 20, 50.0))]).unwrap();
    let clone = stage.points.cloud(STARS).unwrap().clone();
    stage.points.edit(STARS, &[(1, point(30, 30, 50.0))]).unwrap();
    stage.frame();
    build_elsewhere(clone);
    assert_quick_hit(&mut stage, 20.0, 20.0, 0);
    assert_quick_hit(&mut stage, 30.0, 30.0, 1);
}

#[test]
fn new_values_keep_the_clouds_own_index_after_points_were_hidden() {
    for (shows_again, magnitude) in [(false, 1.0), (true, 1.0), (false, 0.0), (true, 0.0)] {
        let mut stars = grid();
        stars.iter_mut().for_each(|star| star.magnitude = 1.0);
        let mut stage = Stage::showing(&stars);
        stage.points.set_hidden(STARS, &[0], true).unwrap();
        stage.frame();
        stage.points.set_hidden(STARS, &[0], !shows_again).unwrap();
        for star in &mut stars {
            star.color = [255, 0, 0];
            star.magnitude = magnitude;
        }
        stage.points.set_points(STARS, Cloud::new(stars)).unwrap();

        let taken_back = stage.points.remove(STARS).unwrap();
        stage.points.insert(STARS, taken_back).unwrap();
        stage.settings.bias = Bias::VolumeLimited { abs_mag_limit: magnitude + 0.5 };
        stage.frame();
        assert_quick_hit(&mut stage, 5.0, 5.0, 0);
    }
}

#[test]
fn clouds_that_are_replaced_with_no_frame_between_do_not_pile_up() {
    let mut stage = Stage::new();
    stage.points.insert(STARS, Cloud::new(grid())).unwrap();
    // A layer prints every cloud that it keeps.
    let printed = format!("{:?}", Cloud::new(grid()));
    let mut kept_after = |replacements: usize| {
        for _ in 0..replacements {
            stage.points.set_points(STARS, Cloud::new(grid())).unwrap();
        }
        format!("{:?}", stage.points).matches(&printed).count()
    };
    let at_first = kept_after(2);
    assert!(at_first > 0);
    assert_eq!(kept_after(20), at_first);
}

#[test]
fn a_cloud_that_keeps_moving_does_not_keep_another_from_its_index() {
    let moving = Source::new(0);
    let still = Source::new(1);
    let mut stage = Stage::new();
    stage.points.insert(moving, indexed(vec![point(-50, -50, 50.0); 20_000])).unwrap();
    stage.points.insert(still, Cloud::new(grid())).unwrap();
    for turn in 0..12 {
        let moves: Vec<_> = (0..300).map(|at| (at, point(-60 - turn, -50, 50.0))).collect();
        stage.points.edit(moving, &moves).unwrap();
        stage.points.prepare(&stage.settings).unwrap();
        stage.points.index_step(10);
    }
    stage.frame();
    stage.star_at(0.0, 0.0);
    assert_eq!(stage.picker.slow_pick(), None);
}

/// A host that does anything to one cloud, and knows whether it has finished an index for it.
struct Host {
    random: Rng,
    stage: Stage,
    /// It draws the same points with no index and no edits.
    oracle: Stage,
    stars: Vec<Point>,
    hidden: Vec<bool>,
    /// Clones whose index would serve.
    clones: Vec<Cloud>,
    is_indexed: bool,
    /// Whether picks still read a cloud that `set_points` has replaced.
    is_replaced: bool,
    /// The places of the last edits, where a fault would show.
    watched: Vec<Point>,
}

impl Host {
    fn star(&mut self) -> Point {
        let star = match self.random.u8(..12) {
            0 => Point::new([f32::NAN; 3]),
            1 => Point::new([0.0; 3]),
            _ => point(self.random.i32(0..128), self.random.i32(0..96), self.random.f32() * 99.0),
        };
        self.restyled(star)
    }

    fn restyled(&mut self, mut star: Point) -> Point {
        star.color = [255, self.random.u8(..), 0];
        if self.random.bool() {
            star.magnitude = self.random.choice([0.0, 0.0, 1.0, f32::NAN]).unwrap();
            star.estimated = self.random.u8(..4) == 0;
        }
        star
    }

    /// Most are of the first few points, so that edits of one point follow each other.
    fn some_indices(&mut self) -> Vec<u32> {
        let (count, among) = if self.random.u8(..5) == 0 { (30, self.stars.len()) } else { (2, 4) };
        (0..count).map(|_| self.random.u32(..among as u32)).collect()
    }

    fn start(&mut self) {
        self.stars = (0..40).map(|_| self.star()).collect();
        self.hidden = vec![false; self.stars.len()];
        self.stage.points.insert(STARS, Cloud::new(self.stars.clone())).unwrap();
        self.clones.clear();
        self.is_indexed = false;
        self.frame();
    }

    fn edit(&mut self, moves: bool) {
        let mut edits = Vec::new();
        for index in self.some_indices() {
            let old = self.stars[index as usize];
            let new = if moves { self.star() } else { self.restyled(old) };
            self.stars[index as usize] = new;
            self.watched.extend([old, new]);
            edits.push((index, new));
        }
        self.stage.points.edit(STARS, &edits).unwrap();
    }

    fn set_hidden(&mut self) {
        let indices = self.some_indices();
        let hidden = self.random.bool();
        for &index in &indices {
            self.hidden[index as usize] = hidden;
            self.watched.push(self.stars[index as usize]);
        }
        self.stage.points.set_hidden(STARS, &indices, hidden).unwrap();
    }

    fn append(&mut self) {
        let new = [self.star(), self.star()];
        self.stars.extend(new);
        self.hidden.resize(self.stars.len(), false);
        self.watched.extend(new);
        self.stage.points.append(STARS, &new).unwrap();
    }

    fn set_points(&mut self) {
        let regrades = self.random.bool();
        for at in 0..self.stars.len() {
            self.stars[at].color[2] ^= 255;
            if regrades {
                self.stars[at] = self.restyled(self.stars[at]);
            }
        }
        self.stage.points.set_points(STARS, Cloud::new(self.stars.clone())).unwrap();
        self.is_replaced = true;
    }

    fn finish_or_drop_a_clone(&mut self) {
        if self.clones.is_empty() {
            return;
        }
        let clone = self.clones.swap_remove(self.random.usize(..self.clones.len()));
        if self.random.u8(..4) > 0 {
            build_elsewhere(clone);
            self.is_indexed = true;
        }
    }

    fn frame(&mut self) {
        let shown = |(&star, &hidden): (&Point, &bool)| {
            if hidden { Point::new([f32::NAN; 3]) } else { star }
        };
        let cloud = Cloud::new(self.stars.iter().zip(&self.hidden).map(shown).collect());
        self.oracle.points.insert(STARS, cloud).unwrap();
        let limited = Bias::VolumeLimited { abs_mag_limit: 0.5 };
        self.stage.settings.bias = if self.random.bool() { limited } else { Bias::None };
        self.stage.settings.real_only = self.random.bool();
        self.oracle.settings = self.stage.settings;
        assert!(self.stage.frame() == self.oracle.frame());
        self.is_replaced = false;
    }

    /// Gives how many hovers had to be quick, and hit.
    fn check(&mut self) -> usize {
        let mut stars = self.watched.split_off(self.watched.len().saturating_sub(4));
        self.watched = stars.clone();
        stars.extend([(); 3].map(|()| self.stars[self.random.usize(..self.stars.len())]));
        let mut quick_hits = 0;
        for position in stars.iter().map(|star| star.position).filter(|at| at.is_finite()) {
            let found = self.stage.star_at(position.x, position.y);
            assert_eq!(found, self.oracle.star_at(position.x, position.y));
            if self.is_indexed && !self.is_replaced {
                assert_eq!(self.stage.picker.slow_pick(), None);
                quick_hits += usize::from(found.is_some());
            }
        }
        quick_hits
    }
}

#[test]
fn no_sequence_of_edits_and_builds_loses_a_finished_index_or_a_point() {
    let mut host = Host {
        random: Rng::with_seed(seed()),
        stage: Stage::new(),
        oracle: Stage::new(),
        stars: Vec::new(),
        hidden: Vec::new(),
        clones: Vec::new(),
        is_indexed: false,
        is_replaced: false,
        watched: Vec::new(),
    };
    let mut quick_hits = 0;
    for _ in 0..60 {
        host.start();
        for _ in 0..24 {
            match host.random.u8(..16) {
                0..3 => host.edit(true),
                3 => host.edit(false),
                4..6 => host.set_hidden(),
                6 => host.append(),
                7 => host.set_points(),
                8..10 => host.clones.push(host.stage.points.cloud(STARS).unwrap().clone()),
                10 => host.finish_or_drop_a_clone(),
                11..13 => host.is_indexed |= host.stage.points.index_step(15),
                13..15 => host.frame(),
                _ => quick_hits += host.check(),
            }
        }
        host.frame();
        quick_hits += host.check();
    }
    assert!(quick_hits > 100, "too few to show much: {quick_hits}");
}
