//! Runs the game's loop with no window, and compares its picks with its pictures.

use becalm_renderer::picking::{Button, Input, LogicalPos, Modifiers, Source};
use becalm_renderer::wgpu;

use crate::common::{DEPTH, Gpu, Outcome};
use crate::{CUBES, FENCE, Game, Screen};

/// A row of it needs no padding to be read back.
const SIZE: [u32; 2] = [192, 128];
const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;
const WHITE: [u8; 4] = [255; 4];
const YELLOW: [u8; 4] = [255, 255, 0, 255];

struct Picture(Vec<[u8; 4]>);

impl Picture {
    fn at(&self, [x, y]: [u32; 2]) -> [u8; 4] {
        self.0[(y * SIZE[0] + x) as usize]
    }

    /// What shows at a pixel of a picture with no outlines. A cube's number is in its red.
    fn shown(&self, pixel: [u32; 2]) -> Option<(Source, u32)> {
        match self.at(pixel) {
            [0, 0, 0, _] => None,
            [0, ..] => Some((FENCE, 0)),
            [red, ..] => Some((CUBES, (f32::from(red) / 32.0).round() as u32 - 1)),
        }
    }

    fn pixels_of(&self, object: (Source, u32)) -> Vec<[u32; 2]> {
        pixels().filter(|&pixel| self.shown(pixel) == Some(object)).collect()
    }
}

fn pixels() -> impl Iterator<Item = [u32; 2]> {
    (0..SIZE[1]).flat_map(|y| (0..SIZE[0]).map(move |x| [x, y]))
}

fn at([x, y]: [u32; 2]) -> LogicalPos {
    LogicalPos::new(x as f32 + 0.5, y as f32 + 0.5)
}

fn open() -> Outcome<Game> {
    Game::new(Gpu::headless()?, FORMAT)
}

/// Takes a turn, and waits for its frame and its picks, as a screen's refresh would.
fn turn(game: &mut Game, seconds: f32) -> Outcome<Picture> {
    let [color, depth] = [FORMAT, DEPTH].map(|format| game.gpu.attachment(SIZE, format));
    let screen = Screen { color, depth, scale_factor: 1.0 };
    game.turn(seconds, &screen)?;

    let Gpu { device, queue } = &game.gpu;
    let buffer = &device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: (SIZE[0] * SIZE[1] * 4).into(),
        usage: wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST,
        mapped_at_creation: false,
    });
    let texture = screen.color.texture();
    let layout =
        wgpu::TexelCopyBufferLayout { bytes_per_row: Some(SIZE[0] * 4), ..Default::default() };
    let to = wgpu::TexelCopyBufferInfo { buffer, layout };
    let mut encoder = device.create_command_encoder(&Default::default());
    encoder.copy_texture_to_buffer(texture.as_image_copy(), to, texture.size());
    queue.submit([encoder.finish()]);
    buffer.map_async(wgpu::MapMode::Read, .., Result::unwrap);
    device.poll(wgpu::PollType::wait_indefinitely())?;
    Ok(Picture(buffer.get_mapped_range(..)?.as_chunks().0.into()))
}

#[test]
fn a_hover_names_what_shows_and_sees_through_the_holes_of_the_fence() -> Outcome {
    let mut game = open()?;
    let picture = turn(&mut game, 0.0)?;
    let mut found = Vec::new();
    for pixel in pixels().step_by(29) {
        game.gpu.answer(&mut game.picker, &[&game.world.part()], Input::Moved(at(pixel)))?;
        let named = game.picker.hover().map(|hit| (hit.object.source, hit.object.index));
        assert_eq!(named, picture.shown(pixel), "at {pixel:?}");
        found.extend(named);
    }
    assert!(
        found.contains(&(FENCE, 0)) && found.contains(&(CUBES, 6)),
        "cube 6 is behind the fence"
    );
    Ok(())
}

#[test]
fn a_click_selects_the_cube_that_was_pressed_after_it_has_left_and_shift_adds_one() -> Outcome {
    let mut game = open()?;
    let mut plain = open()?;
    for (cube, shift, selection) in [(2, false, &[2][..]), (3, true, &[2, 3]), (1, false, &[1])] {
        turn(&mut game, 0.0)?;
        let own = turn(&mut plain, 0.0)?.pixels_of((CUBES, cube));
        let pixel = own[own.len() / 2];
        game.picker.input(Input::Modifiers(Modifiers { shift, ..Modifiers::default() }));
        game.picker.input(Input::Pressed(Button::Primary, at(pixel)));
        turn(&mut game, 2.0)?;
        assert_ne!(turn(&mut plain, 2.0)?.shown(pixel), Some((CUBES, cube)));
        game.picker.input(Input::Released(Button::Primary, at(pixel)));
        game.picker.input(Input::Modifiers(Modifiers::default()));
        turn(&mut game, 2.1)?;
        assert_eq!(Vec::from_iter(game.selection.iter().map(|it| it.index)), selection);
    }
    Ok(())
}

#[test]
fn the_outline_fits_a_moving_cube_in_every_frame() -> Outcome {
    let mut game = open()?;
    let mut plain = open()?;
    game.selection.push(game.picker.config().ids.name(CUBES, 2, 0)?);
    for seconds in [0.0, 0.5, 1.0, 6.0] {
        let picture = turn(&mut game, seconds)?;
        let own = turn(&mut plain, seconds)?.pixels_of((CUBES, 2));
        assert!(own.len() > 20);
        for pixel @ [x, y] in pixels() {
            let squared = |it: &[u32; 2]| it[0].abs_diff(x).pow(2) + it[1].abs_diff(y).pow(2);
            let is_on_line = (1..=16).contains(&own.iter().map(squared).min().unwrap());
            assert_eq!(picture.at(pixel) == YELLOW, is_on_line, "at {pixel:?} after {seconds} s");
            assert_ne!(picture.at(pixel), WHITE);
        }
    }
    Ok(())
}
