//! A pointer that roams over a host's scene.

use std::time::{Duration, Instant};

use becalm_renderer::picking::{Event, Input, LogicalPos, Question, QuestionError, Source, View};
use becalm_renderer::{ID_FORMAT, Pickable, Picker, pickable};

use crate::gpu::Gpu;
use crate::plain::Quads;
use crate::scenes::{Scene, picker_config};
use crate::timing::median;

/// What is hovered, and how.
#[derive(Clone, Copy)]
pub(super) struct Roam<'a> {
    pub(super) gpu: &'a Gpu,
    pub(super) scene: &'a [&'a dyn Pickable],
    pub(super) view: View,
    pub(super) step_px: f32,
}

impl<'a> Roam<'a> {
    /// In the view of *cube*, by steps of 8 px.
    pub(super) fn over(gpu: &'a Gpu, scene: &'a [&'a dyn Pickable]) -> Self {
        Self { gpu, scene, view: Scene::Cube.view(), step_px: 8.0 }
    }

    /// From the middle to and fro.
    pub(super) fn path(self) -> impl Iterator<Item = LogicalPos> {
        let bounce = |travelled: f32, side: u32| {
            let last = side as f32 - 1.0;
            ((travelled + last * 1.5) % (2.0 * last) - last).abs()
        };
        let size = self.view.viewport();
        (0..).map(move |step| {
            let travelled = step as f32 * self.step_px;
            LogicalPos::new(
                bounce(travelled * 0.9375, size.width),
                bounce(travelled * 0.3625, size.height),
            )
        })
    }

    /// A picker with the default budget for ids, or with none.
    pub(super) fn picker(self, keeps: bool) -> Hovering<'a> {
        let mut config = picker_config();
        if !keeps {
            config.kept_bytes = 0;
        }
        Hovering {
            roam: self,
            picker: Picker::new(&self.gpu.device, &self.gpu.queue, config).unwrap(),
        }
    }

    /// The median time of these hovers with kept ids ÷ that with none.
    pub(super) fn kept_over_none(self, rounds: usize, hovers: usize, per_frame: usize) -> f64 {
        let mut pickers = [true, false].map(|keeps| self.picker(keeps));
        let mut times = [Vec::new(), Vec::new()];
        for _ in 0..rounds {
            for (picker, times) in pickers.iter_mut().zip(&mut times) {
                times.push(picker.run(hovers, per_frame).into_iter().sum());
            }
        }
        let [with, without] = times.map(median);
        with.div_duration_f64(without)
    }
}

pub(super) struct Hovering<'a> {
    roam: Roam<'a>,
    picker: Picker,
}

impl Hovering<'_> {
    pub(super) fn frame_drawn(&mut self) {
        self.picker.frame_drawn(self.roam.view, self.roam.scene).unwrap();
    }

    /// The index under the pointer.
    pub(super) fn hover(&mut self, pointer: LogicalPos) -> Option<u32> {
        self.picker.input(Input::Moved(pointer));
        self.picker.update(self.roam.scene);
        while self.picker.needs_poll() {
            self.roam.gpu.wait();
            self.picker.update(self.roam.scene);
        }
        while self.picker.next_event().is_some() {}
        self.picker.hover().map(|hit| hit.object.index)
    }

    /// Announces a frame, and hovers each pointer in turn.
    pub(super) fn frame_and_hovers(&mut self, pointers: &[LogicalPos]) -> Vec<Option<u32>> {
        // As in a loop, the input comes before the frame, which then picks for it.
        self.picker.input(Input::Moved(pointers[0]));
        self.frame_drawn();
        let found = pointers.iter().map(|&pointer| self.hover(pointer)).collect();
        assert_eq!(self.picker.counters().failed, 0);
        found
    }

    /// Announces a frame, and asks what is at each pointer, as many at once as the picker takes.
    pub(super) fn frame_and_questions(&mut self, pointers: &[LogicalPos]) -> Vec<Option<u32>> {
        self.frame_drawn();
        let mut unasked = pointers;
        let mut found = Vec::new();
        while found.len() < pointers.len() {
            while let [pointer, rest @ ..] = unasked {
                match self.picker.ask(Question::at(*pointer)) {
                    Ok(_) => unasked = rest,
                    Err(QuestionError::Busy) => break,
                    Err(error) => panic!("{error}"),
                }
            }
            self.roam.gpu.wait();
            self.picker.update(self.roam.scene);
            // Answers come in the order of their questions.
            while let Some(event) = self.picker.next_event() {
                let Event::Answered { hits, .. } = event else { panic!("{event:?} is no answer") };
                found.push(hits.first().map(|hit| hit.object.index));
            }
        }
        found
    }

    /// The time of each hover, when a frame comes before every `per_frame` of them.
    pub(super) fn run(&mut self, hovers: usize, per_frame: usize) -> Vec<Duration> {
        let mut times = Vec::new();
        for (step, pointer) in self.roam.path().take(hovers).enumerate() {
            // A frame frees what was kept, so it is timed.
            let start = Instant::now();
            if step % per_frame == 0 {
                // As in a loop, the input comes before the frame, which then picks for it.
                self.picker.input(Input::Moved(pointer));
                self.frame_drawn();
            }
            self.hover(pointer);
            times.push(start.elapsed());
        }
        assert_eq!(self.picker.counters().failed, 0);
        times
    }
}

/// Discs of *cube*, with an id shader that is written by hand.
pub(super) fn written(gpu: &Gpu, count: usize, radius_px: f32) -> Quads {
    Quads::new(gpu, Scene::Cube, count, radius_px, "texel", ID_FORMAT.into())
}

pub(super) fn host(quads: &Quads) -> impl Pickable {
    pickable(&[const { Source::new(0) }], |pick| {
        quads.draw(pick.pass());
        Ok(())
    })
}
