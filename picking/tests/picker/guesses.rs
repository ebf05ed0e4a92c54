//! The work that picks leave out, and the scenes in which that would mislead them.

use becalm_picking::*;

use crate::host::Host;
use crate::scene::{Disc, Group, Kind, stars};
use crate::{clicks, named};

#[test]
fn a_hover_takes_one_pass_on_a_point_or_away_from_all_and_two_on_padding() {
    let mut host = Host::showing([stars(&[[20, 20], [60, 20]])]);
    host.hover([60, 20]);
    for (pixel, passes) in
        [([20, 20], 1), ([61, 20], 1), ([65, 20], 3), ([25, 20], 2), ([90, 20], 1)]
    {
        host.windows.clear();
        host.hover(pixel);
        assert_eq!(host.windows.len(), passes, "at {pixel:?}");
    }
}

#[test]
fn padding_that_a_search_did_not_find_still_hides_no_point_that_shows() {
    // The host has added two points, and not yet indexed them.
    let mut host = Host::showing([stars(&[])]);
    host.groups[0].unindexed = vec![0, 1];
    host.groups[0].discs = vec![Disc::point([20, 20], 0.5), Disc::point([26, 20], 0.25)];
    assert_eq!(named(host.hover([20, 20])), Some([0, 0]));
}

#[test]
fn a_wide_click_or_hover_on_a_dense_cloud_needs_room_for_only_a_few_points() {
    let pixels = Vec::from_iter((0..60 * 60).map(|at| [30 + at % 60, 2 + at / 60]));
    let mut config = PickerConfig::default();
    config.candidate_bytes = 32 * 20;
    let mut host = Host::showing([stars(&pixels)]);
    host.groups[0].rule = Some(Rule::Solid(Ties::First));
    host.picker = Picker::new(config);
    host.frame();
    host.picker.set_radius_px(24).unwrap();
    host.picker.set_padding_px(16.0).unwrap();
    let hovered = named(host.hover([60, 32]));
    assert!(hovered.is_some() && host.picker.slow_pick().is_none());
    host.tap([60, 32]);
    assert_eq!((clicks(&host.settle()), host.picker.slow_pick()), (vec![hovered], None));
}

#[test]
fn a_point_that_a_search_finds_but_the_gpu_does_not_draw_leaves_its_pixel_to_padding() {
    let dots =
        [Disc::point([60, 20], 0.5), Disc::point([20, 20], 0.5), Disc::point([27, 20], 0.25)];
    let mut host = Host::showing([Group::new(0, Kind::Points, dots).indexed()]);
    host.hover([60, 20]);
    // The shader moves it, and the index is not told.
    host.groups[0].discs[1].centre.y = 50.0;
    assert_eq!(named(host.hover([21, 20])), Some([0, 2]));
}

#[test]
fn a_higher_priority_that_only_a_narrowed_image_shows_is_no_hit() {
    // The second star is beyond the first one's promise, and hides the surface.
    let surface = Group::new(1, Kind::Solids, [Disc::new([30, 20], 0.75, 1.0)]);
    let mut host = Host::showing([stars(&[[20, 20], [30, 20]]), surface]);
    host.picker.set_mode(Source::new(1), Mode::Pickable { priority: 1 });
    host.picker.set_radius_px(12).unwrap();
    assert_eq!(named(host.hover([20, 20])), Some([0, 0]));
}

#[test]
fn a_point_left_undrawn_lets_no_pane_hide_one_of_higher_priority() {
    // The second star lies between the panes, and so hides the one that is drawn last.
    let front = Group::new(1, Kind::Panes, [Disc::new([30, 20], 0.25, 1.0)]);
    let back = Group::new(2, Kind::Panes, [Disc::new([30, 20], 0.75, 1.0)]);
    let mut host = Host::showing([stars(&[[20, 20], [30, 20]]), front, back]);
    host.picker.set_mode(Source::new(1), Mode::Pickable { priority: 1 });
    host.picker.set_radius_px(12).unwrap();
    assert_eq!(named(host.hover([20, 20])), Some([1, 0]));
}
