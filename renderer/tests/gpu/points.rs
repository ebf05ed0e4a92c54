//! What each setting does to the picture of a point, and to its picks.

use becalm_renderer::glam::{Vec3, camera::rh::proj::directx};
use becalm_renderer::picking::{DepthDirection, IdLayout, LogicalPos, Question, Source};
use becalm_renderer::uniforms::{Bias, FadeBand};
use becalm_renderer::wgpu::TextureFormat;
use becalm_renderer::{
    Cloud, Point, PointError, PointLayer, PointStyle, TargetError, TargetFormat,
};

use crate::stage::{SIZE, STARS, Stage, indexed, point, stars_in};
use crate::support::{Canvas, Gpu, Image};

const BLACK: [u8; 4] = [0, 0, 0, 255];
/// sRGB for half the light.
const HALF: [u8; 4] = [188, 188, 188, 255];

fn with(mut point: Point, edit: impl FnOnce(&mut Point)) -> Point {
    edit(&mut point);
    point
}

#[track_caller]
fn assert_near(found: [u8; 4], wanted: [u8; 4]) {
    assert!(found.iter().zip(wanted).all(|(a, b)| a.abs_diff(b) <= 1), "{found:?} {wanted:?}");
}

fn width_of_row(image: &Image, y: u32) -> usize {
    (0..image.width).filter(|&x| image.at(x, y) != BLACK).count()
}

#[test]
fn the_drawn_radius_is_the_larger_of_the_least_and_the_projected() {
    let mut stage = Stage::new();
    let star = with(point(60, 40, 50.0), |star| star.radius = 2.0);
    assert_eq!(width_of_row(&stage.show(&[star]), 40), 5);
    stage.settings.point_size_px = 4.5;
    assert_eq!(width_of_row(&stage.frame(), 40), 9);
    for (px_per_unit, width) in [(5.25, 21), (2.625, 11), (1.3125, 9)] {
        stage.settings.px_per_rad = px_per_unit;
        assert_eq!(width_of_row(&stage.frame(), 40), width);
    }
}

#[test]
fn a_world_radius_is_as_large_at_the_views_edge_as_in_its_middle() {
    // Under both cameras, a unit is 12 pixels where the points are.
    let perspective = directx::perspective(90f32.to_radians(), 4.0 / 3.0, 0.1, 9.0);
    let orthographic = directx::orthographic(-16.0 / 3.0, 16.0 / 3.0, -4.0, 4.0, 0.1, 9.0);
    for (camera, px_per_rad) in [(perspective, 48.0), (orthographic, 12.0)] {
        let mut stage = Stage::new();
        stage.settings.view_proj = camera;
        stage.settings.px_per_rad = px_per_rad;
        for column in [64.0, 114.0] {
            let mut star = Point::new([(column + 0.5 - 64.0) / 12.0, -0.5 / 12.0, -4.0]);
            star.radius = 10.5 / 12.0;
            for cloud in [indexed(vec![star]), Cloud::new(vec![star])] {
                stage.points.insert(STARS, cloud).unwrap();
                assert_eq!(width_of_row(&stage.frame(), 48), 21, "at {column}");
                assert_eq!([38.0, 37.0].map(|y| stage.star_at(column, y)), [Some(0), None]);
                let mut stack = Question::at(LogicalPos::new(column, 38.0));
                stack.through = true;
                assert_eq!(stars_in(&mut stage, stack), [0]);
            }
        }
    }
}

#[test]
fn colours_arrive_as_given_on_every_kind_of_target() {
    let mut stage = Stage::new();
    let stars = [with(point(20, 20, 50.0), |star| star.color = [200, 100, 7]), point(60, 20, 50.0)];
    for (color, samples) in [
        (TextureFormat::Rgba8UnormSrgb, 1),
        (TextureFormat::Rgba8UnormSrgb, 4),
        (TextureFormat::Rgba8Unorm, 1),
    ] {
        stage.canvas =
            Canvas::with_format(&stage.gpu, SIZE, DepthDirection::Standard, color, samples);
        stage.restyle(PointStyle::Solid);
        stage.settings.brightness = 1.0;
        assert_near(stage.show(&stars).at(20, 20), [200, 100, 7, 255]);
        stage.settings.brightness = 0.5;
        assert_near(stage.frame().at(60, 20), HALF);
        assert_eq!(stage.star_at(20.0, 20.0), Some(0));
    }
}

#[test]
fn every_code_of_every_channel_arrives_exactly() {
    let mut stage = Stage::new();
    // The shader encodes for this format, so no driver's approximation of sRGB takes part.
    let format = TextureFormat::Rgba8Unorm;
    stage.canvas = Canvas::with_format(&stage.gpu, SIZE, DepthDirection::Standard, format, 1);
    stage.restyle(PointStyle::Solid);
    let color = |code: u8| [code, !code, code.rotate_left(4)];
    let place = |code: u8| [code % 16, code / 16].map(|cell| u32::from(cell) * 6 + 3);
    let star = |code| {
        let [x, y] = place(code);
        with(point(x as i32, y as i32, 50.0), |star| star.color = color(code))
    };
    let image = stage.show(&(0..=255).map(star).collect::<Vec<_>>());
    for code in 0..=255 {
        let [x, y] = place(code);
        assert_eq!(image.at(x, y)[..3], color(code));
    }
}

#[test]
fn solid_points_hide_each_other_and_glowing_ones_add_up() {
    let paint = |depth, color| with(point(20, 20, depth), |star| star.color = color);
    let stars = [paint(60.0, [255, 0, 0]), paint(40.0, [0, 255, 0]), paint(50.0, [0, 0, 255])];
    let mut stage = Stage::new();
    assert_eq!(stage.show(&stars).at(20, 20), [0, 255, 0, 255]);
    stage.restyle(PointStyle::Glow);
    let image = stage.show(&stars);
    assert_eq!((image.at(20, 20), image.at(22, 22)), ([255; 4], BLACK));
    assert!((1..200).contains(&image.at(22, 20)[0]));
    assert_eq!(stage.star_at(20.0, 20.0), Some(1));
}

#[test]
fn estimated_points_can_be_tinted_or_hidden_from_picks_too() {
    let estimated = with(point(20, 20, 40.0), |star| star.estimated = true);
    let mut stage = Stage::new();
    assert_eq!(stage.show(&[estimated, point(24, 20, 50.0)]).at(20, 20), [255; 4]);
    stage.settings.highlight_fallback = true;
    let image = stage.frame();
    assert_near(image.at(20, 20), [255, 137, 255, 255]);
    assert_eq!((image.at(24, 20), stage.star_at(20.0, 20.0)), ([255; 4], Some(0)));
    stage.settings.real_only = true;
    assert_eq!((stage.frame().at(20, 20), stage.star_at(20.0, 20.0)), (BLACK, Some(1)));
}

#[test]
fn a_volume_limit_hides_fainter_points_from_picks_too() {
    let star = |x, magnitude| with(point(x, 20, x as f32), |star| star.magnitude = magnitude);
    let mut stage = Stage::showing(&[star(20, -18.0), star(24, -19.0), star(60, f32::NAN)]);
    assert_eq!(stage.star_at(20.0, 20.0), Some(0));
    stage.settings.bias = Bias::VolumeLimited { abs_mag_limit: -19.0 };
    let image = stage.frame();
    assert_eq!([20, 24, 60].map(|x| image.at(x, 20)[0]), [0, 255, 255]);
    assert_eq!(stage.star_at(20.0, 20.0), Some(1));
}

#[test]
fn the_weighted_biases_multiply_intensity() {
    let mut stage = Stage::new();
    let star = with(point(20, 20, 50.0), |star| star.weight = 0.5);
    assert_eq!(stage.show(&[star]).at(20, 20), [255; 4]);
    for bias in [Bias::VMax, Bias::Schechter, Bias::Angular] {
        stage.settings.bias = bias;
        assert_near(stage.frame().at(20, 20), HALF);
    }
}

#[test]
fn depth_fade_halves_intensity_at_half_the_clouds_diagonal() {
    let stars = [point(20, 20, 10.0), point(50, 20, 50.0)];
    let mut stage = Stage::new();
    stage.settings.camera_position = stars[0].position + Vec3::Z * 25.0;
    stage.settings.depth_fade = true;
    let image = stage.show(&stars);
    assert_near(image.at(20, 20), HALF);
    assert!((1..150).contains(&image.at(50, 20)[0]));
}

#[test]
fn faded_points_vanish_from_the_picture_but_not_from_picks() {
    let mut stage = Stage::new();
    stage.settings.fade = Some(FadeBand { start_px: 2.0, end_px: 3.0 });
    assert_near(stage.show(&[point(20, 20, 50.0)]).at(20, 20), HALF);
    stage.settings.point_size_px = 3.0;
    assert_eq!((stage.frame().at(20, 20), stage.star_at(20.0, 20.0)), (BLACK, Some(0)));
}

#[test]
fn a_plot_on_the_near_plane_is_picked_from_few_candidates_and_one_on_the_far_plane_does_not_show() {
    for depth in [DepthDirection::Standard, DepthDirection::Reversed] {
        let mut config = crate::support::single_picks();
        config.depth = depth;
        // Room for a twentieth of the points.
        config.candidate_bytes = 32 * 100;
        let mut stage = Stage::on(Gpu::new(), config);
        // The plot is at z = 0, which is where the stage's near plane is.
        let step = |at: u16| Vec3::new(f32::from(at % 50), f32::from(at / 50), 0.0) / 100.0;
        let plot: Vec<_> =
            (0..2000).map(|at| Point::new(point(20, 20, 0.0).position + step(at))).collect();
        assert_eq!(stage.show(&plot).at(20, 20), [255; 4]);
        assert_eq!((stage.star_at(20.0, 20.0), stage.picker.slow_pick()), (Some(0), None));

        let far = &mut stage.settings.view_proj.w_axis.z;
        *far = 1.0 - *far;
        assert_eq!(stage.frame().at(20, 20), BLACK);
        assert_eq!((stage.star_at(20.0, 20.0), stage.picker.slow_pick()), (None, None));
    }
}

#[test]
fn only_real_edits_count_as_changes() {
    let mut stage = Stage::showing(&[point(20, 20, 50.0)]);
    let same = stage.points.cloud(STARS).unwrap().clone();
    stage.points.set_points(STARS, same).unwrap();
    stage.points.set_visible(STARS, true).unwrap();
    assert!(stage.points.remove(Source::new(9)).is_none());
    assert!(!stage.points.changed());
    for visible in [false, true] {
        stage.points.set_visible(STARS, visible).unwrap();
        assert!(stage.points.changed());
        assert_eq!(stage.frame().at(20, 20) != BLACK, visible);
    }
}

#[test]
fn a_cloud_that_shrinks_in_its_buffer_draws_no_leftover() {
    let stars = [10, 30, 50].map(|x| point(x, 20, 50.0));
    let mut stage = Stage::showing(&stars);
    stage.settings.selected = Some(IdLayout::default().pack(STARS, 2).unwrap().get());
    stage.points.set_points(STARS, Cloud::new(stars[..2].to_vec())).unwrap();
    assert_eq!(width_of_row(&stage.frame(), 20), 10);
}

#[test]
fn bad_settings_are_refused_by_name_and_change_nothing() {
    let mut stage = Stage::showing(&[point(20, 20, 50.0)]);
    let mut settings = stage.settings;
    settings.point_size_px = -1.0;
    let refused = stage.points.prepare(&settings);
    assert_eq!(refused, Err(PointError::Setting { name: "point_size_px", value: -1.0 }));
    settings = stage.settings;
    settings.view_proj.y_axis.z = f32::NAN;
    let refused = stage.points.prepare(&settings);
    assert!(matches!(refused, Err(PointError::Setting { name: "view_proj", .. })));
    let absent = Source::new(9);
    assert_eq!(stage.points.set_visible(absent, true), Err(PointError::NoCloud(absent)));
    assert_eq!(stage.star_at(20.0, 20.0), Some(0));
}

#[test]
fn targets_that_cannot_be_drawn_into_are_refused() {
    use TextureFormat::{Bc1RgbaUnorm, Depth32Float, Rgba8Unorm, Rgba32Uint, Stencil8};
    let gpu = Gpu::new();
    for (color, depth, samples, error) in [
        (Rgba32Uint, Depth32Float, 1, TargetError::Color(Rgba32Uint)),
        (Bc1RgbaUnorm, Depth32Float, 1, TargetError::Color(Bc1RgbaUnorm)),
        (Depth32Float, Depth32Float, 1, TargetError::Color(Depth32Float)),
        (Rgba8Unorm, Stencil8, 1, TargetError::Depth(Stencil8)),
        (Rgba8Unorm, Depth32Float, 0, TargetError::Samples(0)),
        (Rgba8Unorm, Depth32Float, 3, TargetError::Samples(3)),
    ] {
        let target = TargetFormat::new(color, depth, DepthDirection::Standard, samples);
        let ids = IdLayout::default();
        let style = PointStyle::default();
        let refused = PointLayer::new(&gpu.device, &gpu.queue, target, ids, style).unwrap_err();
        assert_eq!(refused, PointError::Target(error));
    }
}
