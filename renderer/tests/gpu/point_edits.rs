//! Clouds that are edited in place.

mod indexing;

use becalm_renderer::picking::Source;
use becalm_renderer::{Cloud, Point, PointError, PointLayer, Slow};
use fastrand::Rng;

use crate::stage::{STARS, Stage, indexed, point};
use crate::support::seed;

/// 12 by 9, ten pixels apart.
fn grid() -> Vec<Point> {
    (0..108).map(|at| point(at % 12 * 10 + 5, at / 12 * 10 + 5, 50.0)).collect()
}

#[test]
fn an_edit_sends_its_own_bytes_and_keeps_the_index_and_the_hosts_clone() {
    let mut stage = Stage::new();
    let mut stars = grid();
    stars.resize(5000, point(-50, -50, 50.0));
    let original = indexed(stars.clone());
    stage.points.insert(STARS, original.clone()).unwrap();
    stage.frame();
    let mut red = stars[13];
    red.color = [255, 0, 0];
    struct Step<'a> {
        edit: &'a dyn Fn(&mut PointLayer) -> Result<(), PointError>,
        at: [f32; 2],
        /// The star there until the next frame, and then after it.
        stars: [Option<u32>; 2],
    }
    let twice = [(4000, point(25, 25, 50.0)), (4000, point(15, 15, 50.0))];
    let at = [15.0, 15.0];
    let steps = [
        Step { edit: &|layer| layer.edit(STARS, &[(13, red)]), at, stars: [Some(13); 2] },
        Step { edit: &|layer| layer.edit(STARS, &twice), at, stars: [Some(13); 2] },
        Step {
            edit: &|layer| layer.set_hidden(STARS, &[13], true),
            at,
            stars: [Some(13), Some(4000)],
        },
        Step {
            edit: &|layer| layer.append(STARS, &[point(20, 20, 50.0)]).map(drop),
            at: [20.0, 20.0],
            stars: [None, Some(5000)],
        },
        Step {
            edit: &|layer| layer.set_hidden(STARS, &[13], false),
            at,
            stars: [Some(4000), Some(13)],
        },
    ];
    for Step { edit, at: [x, y], stars: [before, after] } in steps {
        let sent = stage.points.counters().bytes_uploaded;
        edit(&mut stage.points).unwrap();
        assert!(stage.points.changed());
        assert_eq!(stage.star_at(x, y), before, "it is not drawn yet");
        stage.frame();
        assert_eq!(stage.points.counters().bytes_uploaded - sent, 32);
        assert_eq!((stage.star_at(x, y), stage.picker.slow_pick()), (after, None));
    }
    assert_eq!(stage.frame().at(15, 15), [255, 0, 0, 255]);
    assert!(original.points() == stars);
    stage.points.edit(STARS, &[(13, red)]).unwrap();
    assert!(!stage.points.changed());
}

#[test]
fn a_whole_new_cloud_keeps_the_index_only_if_no_point_moved() {
    let mut stage = Stage::showing(&grid());
    let mut stars = grid();
    for (x, slow) in [(5, None), (20, Some((STARS, Slow::NoIndex)))] {
        stars[0] = point(x, x, 50.0);
        stars[1].color = [x as u8; 3];
        stage.points.set_points(STARS, Cloud::new(stars.clone())).unwrap();
        stage.frame();
        assert_eq!((stage.star_at(x as f32, x as f32), stage.picker.slow_pick()), (Some(0), slow));
    }
}

#[test]
fn a_bad_edit_changes_nothing() {
    let mut stage = Stage::showing(&grid());
    let refused = Err(PointError::NoPoint { index: 108, count: 108 });
    assert_eq!(
        stage.points.edit(STARS, &[(0, point(1, 1, 1.0)), (108, point(1, 1, 1.0))]),
        refused
    );
    assert_eq!(stage.points.set_hidden(STARS, &[0, 108], true), refused);
    assert_eq!(stage.points.append(Source::new(9), &[]), Err(PointError::NoCloud(Source::new(9))));
    assert!(!stage.points.changed() && stage.points.cloud(STARS).unwrap().points() == grid());
}

#[test]
fn an_index_can_arrive_after_edits_in_every_way() {
    enum Way {
        FirstClone,
        EditedCloud,
        EditedCloudAfterAStep,
        Steps,
    }
    for way in [Way::FirstClone, Way::EditedCloud, Way::EditedCloudAfterAStep, Way::Steps] {
        let mut stage = Stage::new();
        let cloud = Cloud::new(grid());
        stage.points.insert(STARS, cloud.clone()).unwrap();
        stage.points.edit(STARS, &[(0, point(20, 20, 50.0))]).unwrap();
        stage.frame();
        stage.points.edit(STARS, &[(1, point(30, 30, 50.0))]).unwrap();
        assert_eq!(
            (stage.star_at(20.0, 20.0), stage.picker.slow_pick()),
            (Some(0), Some((STARS, Slow::NoIndex)))
        );
        match way {
            Way::FirstClone => cloud.build_index().unwrap(),
            Way::EditedCloud => stage.points.cloud(STARS).unwrap().build_index().unwrap(),
            Way::EditedCloudAfterAStep => {
                assert!(!stage.points.index_step(10));
                stage.points.cloud(STARS).unwrap().build_index().unwrap();
            }
            Way::Steps => {
                let steps = (0..200).take_while(|_| !stage.points.index_step(10)).count();
                assert!((10..200).contains(&steps), "{steps}");
            }
        }
        let stars = |stage: &mut Stage| {
            [[20.0, 20.0], [15.0, 5.0], [30.0, 30.0], [5.0, 5.0]].map(|[x, y]| stage.star_at(x, y))
        };
        assert_eq!(
            (stars(&mut stage), stage.picker.slow_pick()),
            ([Some(0), Some(1), None, None], None)
        );
        stage.frame();
        assert_eq!(
            (stars(&mut stage), stage.picker.slow_pick()),
            ([Some(0), None, Some(1), None], None)
        );
    }
}

#[test]
fn random_edits_draw_and_pick_as_a_fresh_cloud_does() {
    let mut edited = Stage::showing(&[]);
    let mut fresh = Stage::new();
    let mut random = Rng::with_seed(seed());
    let star = |random: &mut Rng| {
        let mut star = point(random.i32(..) % 140, random.i32(0..96), random.f32() * 99.0);
        star.color = [random.u8(..), 255, random.u8(..)];
        star
    };
    let mut model = Vec::<(Point, bool)>::new();
    let mut hits = 0;
    fresh.show(&[]);
    for _ in 0..60 {
        let count = [1, 5, 300][random.usize(..3)];
        let indices: Vec<_> =
            (0..count.min(model.len())).map(|_| random.u32(..model.len() as u32)).collect();
        match random.u8(..4) {
            0 => {
                let hidden = random.bool();
                indices.iter().for_each(|&index| model[index as usize].1 = hidden);
                edited.points.set_hidden(STARS, &indices, hidden).unwrap();
            }
            1 => {
                let moves: Vec<_> =
                    indices.iter().map(|&index| (index, star(&mut random))).collect();
                moves.iter().for_each(|&(index, star)| model[index as usize].0 = star);
                edited.points.edit(STARS, &moves).unwrap();
            }
            _ => {
                let new: Vec<_> = (0..count).map(|_| star(&mut random)).collect();
                model.extend(new.iter().map(|&star| (star, false)));
                edited.points.append(STARS, &new).unwrap();
            }
        }
        if random.bool() {
            let shown = model
                .iter()
                .map(|&(star, hidden)| if hidden { Point::new([f32::NAN; 3]) } else { star });
            assert!(edited.frame() == fresh.show(&shown.collect::<Vec<_>>()));
        }
        for [x, y] in [(); 4].map(|()| [random.f32() * 128.0, random.f32() * 96.0]) {
            let found = edited.star_at(x, y);
            assert_eq!((found, edited.picker.slow_pick()), (fresh.star_at(x, y), None));
            hits += usize::from(found.is_some());
        }
    }
    assert!(hits > 100, "{hits}");
}
