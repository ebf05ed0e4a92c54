//! When a window of ids is drawn to be kept, and how large.

use becalm_picking::glam::Mat4;
use becalm_picking::*;
use fastrand::Rng;

const MIB: u64 = 1 << 20;

fn view(width: u32, height: u32) -> View {
    View::new(Mat4::IDENTITY, Viewport::whole(width, height), 1.0).unwrap()
}

fn tickets() -> [Ticket; 2] {
    let mut pointer = Pointer::new();
    [(); 2].map(|()| pointer.ask(Question::at(LogicalPos::default())).unwrap())
}

/// Hovers a scene with no index, and gives the window that each pick drew, unless it drew none.
fn hover(
    keeper: &mut Keeper,
    view: &View,
    images: u32,
    path: impl Iterator<Item = [u32; 2]>,
) -> Vec<Option<Window>> {
    let [ticket, _] = tickets();
    let pick = |[x, y]: [u32; 2]| {
        let needed = view.window_at(LogicalPos::new(x as f32, y as f32), 4).unwrap();
        if keeper.read(needed) {
            return None;
        }
        let Some(window) = keeper.next_window(ticket, view, needed, images) else {
            keeper.count_slow_pick();
            return Some(needed);
        };
        assert!(window.union(needed) == window && keeper.landed(ticket));
        Some(window)
    };
    path.map(pick).collect()
}

fn area(window: &Window) -> u64 {
    u64::from(window.width() * window.height())
}

#[test]
fn a_sweep_draws_the_whole_view_after_a_few_small_windows() {
    let view = view(1920, 1080);
    let path = (0..1000).map(|step| [(400 + step * 8) % 1920, 500]);
    let drawn =
        Vec::from_iter(hover(&mut Keeper::new(64 * MIB), &view, 2, path).into_iter().flatten());
    assert!(drawn.len() <= 5 && drawn.is_sorted_by_key(area), "{drawn:?}");
    assert_eq!(drawn.last(), Some(&view.full_window()));
}

#[test]
fn the_first_five_picks_of_a_frame_stay_small_however_the_pointer_jumps() {
    let path = (0..5).map(|step| [100 + step * 400, 500]);
    let drawn = hover(&mut Keeper::new(64 * MIB), &view(1920, 1080), 1, path);
    assert!(drawn.iter().flatten().map(area).sum::<u64>() < 80 * 80);
}

#[test]
fn no_window_leaves_the_view_or_passes_the_budget() {
    let seed = std::env::var("BECALM_SEED").map_or(1, |seed| seed.parse().unwrap());
    let mut random = Rng::with_seed(seed);
    let mut spared = 0;
    for _ in 0..300 {
        let [width, height] = [(); 2].map(|()| 1 + random.u32(..4000) / random.u32(1..50));
        let view = view(width, height);
        let budget = random.u64(..64 * MIB) >> random.u32(..24);
        let images = random.u32(1..3);
        let path = (0..40).map(|_| [random.u32(..width), random.u32(..height)]);
        let drawn = hover(&mut Keeper::new(budget), &view, images, path);
        spared += drawn.iter().filter(|window| window.is_none()).count();
        for window in drawn.iter().flatten() {
            assert_eq!(view.full_window().union(*window), view.full_window());
            assert!(area(window) <= 81 || area(window) * 16 * u64::from(images) <= budget);
        }
    }
    assert!(spared > 1000, "{spared}");
}

#[test]
fn a_window_in_flight_is_not_read_and_is_not_kept_once_the_picture_changes() {
    let view = view(100, 100);
    let needed = view.window_at(LogicalPos::new(50.0, 50.0), 0).unwrap();
    let [first, second] = tickets();
    let mut keeper = Keeper::new(MIB);
    let launch = |keeper: &mut Keeper, ticket| {
        (0..9).for_each(|_| keeper.count_slow_pick());
        keeper.next_window(ticket, &view, needed, 1).is_some()
    };
    assert_eq!(keeper.next_window(first, &view, needed, 1), None, "no pick was slow");
    assert!(launch(&mut keeper, first));
    assert!(!keeper.read(needed) && !launch(&mut keeper, second));

    keeper.forget();
    assert!(launch(&mut keeper, second));
    assert!(!keeper.landed(first) && !keeper.read(needed));
    assert!(keeper.landed(second) && keeper.read(needed));
    keeper.forget();
    assert!(!keeper.read(needed));
}
