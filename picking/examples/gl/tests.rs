//! The example's picks, against the picture that it drew.

use std::collections::BTreeSet;

use super::*;

/// A frame of a few thousand stars, and the index of the one that shows at each pixel.
struct Shown {
    host: Host,
    camera: Mat4,
    pixels: Vec<[u32; 4]>,
}

impl Shown {
    /// Under a perspective camera, and under an orthographic one whose depths lie on both sides of 0.
    fn each() -> impl Iterator<Item = Self> {
        let projections = [
            opengl::perspective(1.0, 4.0 / 3.0, 0.5, 5.0),
            opengl::orthographic(-1.6, 1.6, -1.2, 1.2, 1.0, 3.5),
        ];
        projections.into_iter().map(|projection| {
            let mut host = Host::new(galaxy(2500)).expect("this test needs Mesa: run `./dev test`");
            let target = Vec3::new(0.1, 0.2, 0.0);
            let camera = projection * look_at_mat4(Vec3::new(0.3, -1.0, 2.0), target, Vec3::Y);
            host.frame(camera).unwrap();
            let whole = Rect { x: 0, y: 0, width: SIZE[0] as i32, height: SIZE[1] as i32 };
            let pixels = stars::take_pixels(&host.gl, host.screen.copy(&host.gl, whole).unwrap());
            Self { host, camera, pixels }
        })
    }

    /// `y` counts from the top.
    fn at(&self, [x, y]: [u32; 2]) -> Option<u32> {
        let [red, green, blue, alpha] = self.pixels[((SIZE[1] - 1 - y) * SIZE[0] + x) as usize];
        (alpha != 0).then_some(red | green << 8 | blue << 16)
    }

    /// A star's centre in pixels from the top left, and its depth.
    fn centre(&self, index: u32) -> Vec3 {
        let ndc = self.camera.project_point3(self.host.stars.positions[index as usize]);
        let [width, height] = SIZE.map(|side| side as f32);
        Vec3::new((1.0 + ndc.x) * width, (1.0 - ndc.y) * height, 1.0 + ndc.z) / 2.0
    }

    fn events(&mut self, act: impl FnOnce(&mut Picker)) -> Vec<Event> {
        act(&mut self.host.picking.picker);
        let events = self.host.settle().unwrap();
        assert_eq!(unsafe { self.host.gl.get_error() }, glow::NO_ERROR);
        assert_eq!(self.host.picking.picker.slow_pick(), None);
        events
    }

    /// What a hover and a click both find.
    fn pick(&mut self, pixel: [u32; 2]) -> Option<Hit> {
        let events = self.events(|picker| {
            picker.input(Input::Pressed(Button::Primary, position(pixel)));
            picker.input(Input::Released(Button::Primary, position(pixel)));
        });
        let Some(&Event::Click { hit, .. }) = events.last() else { panic!("{events:?}") };
        assert_eq!(self.host.picking.picker.hover(), hit);
        hit
    }

    fn ask(&mut self, mut question: Question, through: bool) -> Vec<u32> {
        question.through = through;
        let events = self.events(|picker| _ = picker.ask(question).unwrap());
        let [Event::Answered { hits, objects, .. }] = &events[..] else { panic!("{events:?}") };
        hits.iter().map(|hit| &hit.object).chain(objects).map(|object| object.index).collect()
    }
}

fn position([x, y]: [u32; 2]) -> LogicalPos {
    LogicalPos::new(x as f32 + 0.5, y as f32 + 0.5)
}

fn middle(pixel: [u32; 2]) -> Vec2 {
    Vec2::from(pixel.map(|at| at as f32 + 0.5))
}

fn pixels([left, top]: [u32; 2], [right, bottom]: [u32; 2]) -> impl Iterator<Item = [u32; 2]> {
    (top..=bottom).flat_map(move |y| (left..=right).map(move |x| [x, y]))
}

fn samples() -> impl Iterator<Item = [u32; 2]> {
    pixels([10, 10], [SIZE[0] - 11, SIZE[1] - 11]).step_by(131)
}

#[test]
fn a_hover_and_a_click_name_the_star_that_shows_and_find_its_place() {
    for mut shown in Shown::each() {
        let mut hits = 0;
        let mut padded = 0;
        for pixel in samples() {
            let hit = shown.pick(pixel);
            if let Some(star) = shown.at(pixel) {
                let hit = hit.unwrap();
                assert_eq!(hit.object.index, star, "at {pixel:?}");
                // A pixel is about 0.01 wide there.
                assert!(hit.position.distance(shown.host.stars.positions[star as usize]) < 0.05);
                hits += 1;
            } else if let Some(hit) = hit {
                let away_px = shown.centre(hit.object.index).truncate().distance(middle(pixel));
                assert!(away_px < RADIUS_PX + 4.1, "at {pixel:?}");
                padded += 1;
            }
        }
        assert!(hits > 100 && padded > 10, "{hits} {padded}");
    }
}

#[test]
fn a_radius_finds_the_nearest_pixel_that_shows_a_star() {
    for mut shown in Shown::each() {
        shown.host.picking.picker.set_padding_px(0.0).unwrap();
        shown.host.picking.picker.set_radius_px(9).unwrap();
        let mut beside = 0;
        for pixel in samples() {
            let around = pixels(pixel.map(|at| at - 9), pixel.map(|at| at + 9));
            let lit =
                around.filter_map(|at| Some((shown.at(at)?, middle(at).distance(middle(pixel)))));
            let nearest = lit.filter(|&(_, px)| px <= 9.0).min_by(|a, b| a.1.total_cmp(&b.1));
            let found = shown.pick(pixel).map(|hit| (hit.object.index, hit.distance_px));
            assert_eq!(found, nearest, "at {pixel:?}");
            beside += usize::from(nearest.is_some_and(|(_, px)| px > 0.0));
        }
        assert!(beside > 30, "{beside}");
    }
}

#[test]
fn a_stack_has_every_star_at_a_pixel_from_the_one_that_shows_backwards() {
    for mut shown in Shown::each() {
        let mut deep = 0;
        for pixel in samples() {
            let stack = shown.ask(Question::at(position(pixel)), true);
            assert_eq!(stack.first().copied(), shown.at(pixel), "at {pixel:?}");
            assert!(stack.is_sorted_by_key(|&star| shown.centre(star).z));
            for star in 0..shown.host.stars.positions.len() as u32 {
                let beyond_px = shown.centre(star).truncate().distance(middle(pixel)) - RADIUS_PX;
                assert!(beyond_px.abs() < 0.05 || stack.contains(&star) == (beyond_px < 0.0));
            }
            deep += usize::from(stack.len() > 1);
        }
        assert!(deep > 30, "{deep}");
    }
}

#[test]
fn a_lasso_holds_the_stars_that_show_in_it_or_whose_centres_lie_in_it() {
    let [first, last] = [[100, 60], [199, 139]];
    let corners = [[100.0, 60.0], [200.0, 60.0], [200.0, 140.0], [100.0, 140.0]];
    let lasso = Question::lasso(corners.map(|[x, y]| LogicalPos::new(x, y)));
    for mut shown in Shown::each() {
        let visible = BTreeSet::from_iter(pixels(first, last).filter_map(|at| shown.at(at)));
        assert!(visible.len() > 200 && shown.ask(lasso.clone(), false).into_iter().eq(visible));

        let is_inside = |&star: &u32| {
            let Vec3 { x, y, .. } = shown.centre(star);
            (100.0..200.0).contains(&x) && (60.0..140.0).contains(&y)
        };
        let inside = Vec::from_iter((0..shown.host.stars.positions.len() as u32).filter(is_inside));
        assert_eq!(shown.ask(lasso.clone(), true), inside);
    }
}
