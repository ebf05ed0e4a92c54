//! The point index, against a software rasteriser.

mod allocations;
mod edits;
mod filters;
mod flat;
mod random;
mod rasteriser;
mod sizes;

use becalm_picking::glam::Vec3;
use becalm_picking::glam::camera::rh::{proj::directx, view::look_at_mat4};
use becalm_picking::*;

use rasteriser::{Gpu, Look, Point};

/// Seeded numbers, in the shapes that these tests want.
struct Random(fastrand::Rng);

impl Random {
    fn new(seed: u64) -> Self {
        Self(fastrand::Rng::with_seed(seed))
    }

    fn below(&mut self, end: usize) -> usize {
        self.0.usize(..end)
    }

    fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.below(options.len())]
    }

    fn signed(&mut self) -> f32 {
        (self.0.f64() * 2.0 - 1.0) as f32
    }

    fn vector(&mut self) -> Vec3 {
        Vec3::new(self.signed(), self.signed(), self.signed())
    }
}

/// The same in every run, unless `BECALM_SEED` gives another.
fn seed() -> u64 {
    std::env::var("BECALM_SEED").map_or(1, |seed| seed.parse().expect("BECALM_SEED is a u64"))
}

fn index_of(points: &[Point]) -> PointIndex {
    let mut index = PointIndex::build(points.iter().map(|it| (it.position, it.radius))).unwrap();
    index.set_grades(|at| points[at as usize].grades);
    index
}

fn candidates(index: &PointIndex, query: &Query, points: &[Point]) -> Vec<u32> {
    let cover = |splat: Splat| points[splat.index as usize].cover(splat);
    index.search(query, cover, &mut SearchScratch::default()).unwrap().to_vec()
}

/// One pixel of 201 x 201, from `distance` along z. At 1 away, a unit is 100.5 pixels.
fn query(distance: f32, x: f32, y: f32) -> Query {
    let eye = Vec3::Z * distance;
    let matrix = directx::perspective_infinite_reverse(90f32.to_radians(), 1.0, 0.1)
        * look_at_mat4(eye, Vec3::ZERO, Vec3::Y);
    let view = View::new(matrix, Viewport::whole(201, 201), 1.0).unwrap();
    let window = view.window_at(LogicalPos::new(x, y), 0).unwrap();
    let size = SizeBound::new(6.5, eye, 100.5);
    let mut query = Query::new(view, window, DepthDirection::Reversed, size);
    query.precision = DepthPrecision::Float32;
    query.ties = Ties::First;
    query
}

fn centre() -> Query {
    query(3.0, 100.0, 100.0)
}

fn spread(count: usize, size: Vec3) -> Vec<Point> {
    let mut random = Random::new(7);
    (0..count).map(|_| Point::at(random.vector() * size)).collect()
}

/// What a search gave, and what it took.
#[derive(Debug)]
struct Checked {
    found: Vec<u32>,
    /// How many points it asked about.
    asked: usize,
    steps: usize,
}

/// Searches for a whole window, and checks the picture that the candidates draw.
fn checked(points: &[Point], query: &Query) -> Checked {
    checked_in(&index_of(points), points, query)
}

fn checked_in(index: &PointIndex, points: &[Point], query: &Query) -> Checked {
    let mut asked = 0;
    let mut scratch = SearchScratch::default();
    let cover = |splat: Splat| {
        asked += 1;
        points[splat.index as usize].cover(splat)
    };
    let found = index.search(query, cover, &mut scratch).unwrap().to_vec();
    let all = Gpu(0).draw(query, points, 0..points.len() as u32);
    assert_eq!(Gpu(0).draw(query, points, found.iter().copied()), all);
    Checked { found, asked, steps: scratch.steps_taken() }
}

#[test]
fn dense_clouds_give_few_candidates_for_little_work() {
    for (size, distance) in [(Vec3::ONE, 3.0), (Vec3::new(1.0, 1.0, 0.0), 3.0), (Vec3::ONE, 300.0)]
    {
        let points = spread(100_000, size);
        let index = index_of(&points);
        for order in [Order::Depth, Order::Painter] {
            let mut query = query(distance, 100.0, 100.0);
            query.order = order;
            let search = checked_in(&index, &points, &query);
            let is_little_work = search.asked <= 60 && search.steps < 500;
            assert!((1..=20).contains(&search.found.len()) && is_little_work, "{size} {search:?}");
        }
    }
}

#[test]
fn in_painters_order_the_last_drawn_shows_unless_it_is_clipped() {
    let before_the_near_plane = Vec3::Z * 2.95;
    let points = [Vec3::Z, Vec3::NEG_Z, before_the_near_plane].map(Point::at);
    let mut query = centre();
    assert_eq!(checked(&points, &query).found, [0]);
    query.order = Order::Painter;
    assert_eq!(checked(&points, &query).found, [1]);
}

#[test]
fn a_window_wider_than_the_points_is_pruned_too() {
    let points = spread(100_000, Vec3::ONE);
    let mut query = centre();
    query.window = query.view.window_at(LogicalPos::new(100.0, 100.0), 7).unwrap();
    let found = checked(&points, &query).found.len();
    assert!((9..=100).contains(&found), "{found}");

    let mut scratch = SearchScratch::default();
    let solid = |_| Cover::Solid { radius_px: 6.5 };
    query.limit = found - 1;
    let overflow = index_of(&points).search(&query, solid, &mut scratch);
    assert_eq!(overflow, Err(SearchError::Overflow(found - 1)));
}

#[test]
fn a_search_from_the_pointer_outwards_stops_at_the_first_covered_pixel() {
    let points = spread(100_000, Vec3::ONE);
    let mut query = query(300.0, 0.0, 0.0);
    let index = index_of(&points);
    let mut scratch = SearchScratch::default();
    // The cloud is a third of a pixel wide, so its discs reach six pixels from the middle.
    for (x, expected) in
        [(100.0, Some(0.0)), (109.0, Some(3.0)), (116.0, Some(10.0)), (117.0, None)]
    {
        let pointer = LogicalPos::new(x, 100.0);
        query.window = query.view.window_at(pointer, 10).unwrap();
        query.steps = 100_000;
        let solid = |_| Cover::Solid { radius_px: 6.5 };
        query.nearest = Some((pointer, 10.0));
        index.search(&query, solid, &mut scratch).unwrap();
        assert_eq!(scratch.covered_px(), expected, "at {x}");
    }
}

#[test]
fn a_flat_cloud_that_is_almost_square_to_the_camera_is_pruned_if_rounding_keeps_order() {
    let points = spread(100_000, Vec3::new(1.0, 0.0, 1.0));
    let matrix = directx::orthographic(-20.0, 20.0, -20.0, 20.0, 10.0, -10.0)
        * glam::Mat4::from_rotation_x(std::f32::consts::FRAC_PI_2);
    let mut query = centre();
    query.view = View::new(matrix, query.view.viewport(), 1.0).unwrap();
    assert!(checked(&points, &query).found.len() > 50_000);
    query.monotonic = true;
    let Checked { found, asked, .. } = checked(&points, &query);
    assert!(found.len() < 100 && asked < 5000, "{} {asked}", found.len());
}

#[test]
fn copies_of_a_point_on_the_very_rim_give_few_candidates() {
    let points = vec![Point::at(Vec3::ZERO); 50_000];
    let mut query = query(3.0, 106.0, 100.0);
    query.size.min_px = 6.0;
    assert!((1..10).contains(&checked(&points, &query).found.len()));
}

#[test]
fn a_search_that_cannot_prune_gives_up() {
    let index = index_of(&spread(50_000, Vec3::splat(0.01)));
    let mut query = centre();
    let mut asked = 0;
    query.steps = 1000;
    let hidden = |_| {
        asked += 1;
        Cover::Hidden
    };
    let mut scratch = SearchScratch::default();
    assert_eq!(index.search(&query, hidden, &mut scratch), Err(SearchError::GaveUp(1000)));
    assert!(asked < 1000 && (1000..1020).contains(&scratch.steps_taken()));
}

#[test]
fn the_whole_viewport_can_be_searched() {
    let mut query = centre();
    query.window = query.view.full_window();
    let found = checked(&spread(100, Vec3::new(6.0, 6.0, 1.0)), &query).found.len();
    assert!((10..50).contains(&found), "{found}");
}

#[test]
fn far_outliers_do_not_spoil_the_pruning() {
    let mut points = spread(50_000, Vec3::ONE);
    let outliers = [Vec3::splat(f32::MAX), Vec3::X * -1e30, Vec3::NEG_Z * 1e12, Vec3::NAN];
    points.extend(outliers.map(Point::at));
    let Checked { found, asked, .. } = checked(&points, &centre());
    assert!(found.len() <= 4 && asked <= 30, "{found:?} {asked}");
}

#[test]
fn of_a_million_at_one_spot_only_the_first_drawn_is_left() {
    let mut points = vec![Point::at(Vec3::splat(0.01)); 1_000_000];
    points[0].look = Look::Hidden;
    let Checked { found, asked, .. } = checked(&points, &centre());
    assert_eq!(found, [1]);
    assert!(asked < 100, "{asked}");
}

#[test]
fn only_a_point_that_is_solid_there_hides_what_is_behind() {
    let cases = [
        (Look::Solid, &[1][..]),
        (Look::Hidden, &[0]),
        (Look::Stippled, &[0, 1]),
        (Look::Small, &[0, 1]),
    ];
    for (look, expected) in cases {
        let points = [Point::at(Vec3::ZERO), Point { look, ..Point::at(Vec3::Z) }];
        assert_eq!(checked(&points, &query(3.0, 105.0, 100.0)).found, expected, "{look:?}");
    }
}

#[test]
fn a_huge_point_is_found_though_its_centre_is_off_screen() {
    let mut points = spread(1000, Vec3::splat(0.1));
    points[500] = Point { radius: 2000.0, ..Point::at(Vec3::new(-40.0, 0.0, 0.0)) };
    assert_eq!(checked(&points, &query(3.0, 0.0, 0.0)).found, [500]);
}

#[test]
fn what_is_not_drawn_neither_hides_nor_renumbers() {
    let behind_the_eye = Vec3::Z * 4.0;
    let before_the_near_plane = Vec3::Z * 2.95;
    let points = [Vec3::NAN, behind_the_eye, before_the_near_plane, Vec3::INFINITY, Vec3::ZERO];
    assert_eq!(checked(&points.map(Point::at), &centre()).found, [4]);
    assert_eq!(checked(&points.map(Point::at)[..1], &centre()).found, []);
    assert_eq!(checked(&[], &centre()).found, []);
}

#[test]
fn a_radius_that_is_not_finite_hides_nothing() {
    for radius in [f32::NAN, f32::INFINITY] {
        let points = [Point::at(Vec3::ZERO), Point { radius, ..Point::at(Vec3::Z) }];
        assert_eq!(checked(&points, &centre()).found, [0, 1]);
    }
}

#[test]
fn the_corner_of_a_square_is_outside_a_disc() {
    let points = spread(100, Vec3::splat(1e-4));
    let mut query = query(3.0, 106.0, 106.0);
    assert_eq!(checked(&points, &query).found, []);
    query.shape = Shape::Square;
    assert_ne!(checked(&points, &query).found, []);
}

#[test]
fn too_many_candidates_are_an_overflow_that_ends_the_search() {
    let index = index_of(&spread(10_000, Vec3::splat(0.01)));
    let mut query = centre();
    let mut scratch = SearchScratch::default();
    let mut asked = 0;
    let mut search = |query: &Query| {
        asked = 0;
        let unknown = |_| {
            asked += 1;
            Cover::Unknown
        };
        (index.search(query, unknown, &mut scratch).map(<[u32]>::len), asked)
    };
    query.limit = 10_000;
    assert_eq!(search(&query).0, Ok(10_000));
    query.limit = 9_999;
    assert_eq!(search(&query).0, Err(SearchError::Overflow(9_999)));
    query.limit = 10;
    assert!(matches!(search(&query), (Err(SearchError::Overflow(10)), ..100)));
}

#[test]
fn bad_input_is_an_error() {
    let sizes = [
        SizeBound::fixed(f32::NAN),
        SizeBound::by_clip_w(1.0, f32::INFINITY),
        SizeBound::new(1.0, Vec3::ZERO, -1.0),
        SizeBound::new(1.0, Vec3::INFINITY, 1.0),
    ];
    for size in sizes {
        let mut query = centre();
        let mut scratch = SearchScratch::default();
        query.size = size;
        let result = index_of(&[]).search(&query, |_| Cover::Unknown, &mut scratch);
        assert!(matches!(result, Err(SearchError::Size(_))), "{size:?}");
    }
    let endless = std::iter::repeat(([0.0; 3], 0.0));
    assert_eq!(PointIndex::build(endless).unwrap_err().count, usize::MAX as u64);
}

#[test]
fn the_index_takes_at_most_32_bytes_a_point() {
    for count in (0..300).chain([1025, 4097, 65_537]) {
        // `filter` hides the count, so the index has to grow as it reads.
        let points = spread(count, Vec3::ONE).into_iter().filter(|_| true);
        let bytes = PointIndex::build(points.map(|p| (p.position, 1.0))).unwrap().heap_bytes();
        assert!((16 * count..=32 * count).contains(&bytes), "{bytes} bytes for {count}");
    }
}

#[test]
fn fewer_points_are_in_doubt_at_the_rim_if_vertices_are_on_the_grid() {
    // The cloud is a fifth of a pixel wide, and its rightmost discs just reach the pixel.
    let points = spread(20_000, Vec3::splat(0.003));
    let mut query = query(3.0, 106.0, 100.0);
    query.size.min_px = 5.95;
    let in_doubt = checked(&points, &query).found.len();
    query.on_grid = true;
    let on_grid = checked(&points, &query).found.len();
    assert!(in_doubt > 1000 && on_grid < 100, "{in_doubt} {on_grid}");
}
