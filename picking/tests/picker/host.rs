//! A host that rasterises its passes as a graphics API would, and returns them when a test says so.

use std::time::Duration;

use becalm_picking::glam::Vec2;
use becalm_picking::*;

use crate::at;
use crate::scene::{Group, SIZE, parts, view};

type Image = Vec<[u32; 4]>;

pub(crate) struct Host {
    pub(crate) picker: Picker,
    pub(crate) groups: Vec<Group>,
    pub(crate) view: View,
    pub(crate) flying: Vec<(Ticket, Vec<Image>)>,
    /// The window of each pass so far.
    pub(crate) windows: Vec<Window>,
    /// How many texels each pick so far has read back.
    pub(crate) copied: Vec<usize>,
    /// What it says that a pick took.
    pub(crate) took: Option<Duration>,
    /// Each with its width.
    targets: [Option<(Image, u32)>; 3],
}

impl Host {
    /// It has drawn no frame.
    pub(crate) fn new(config: PickerConfig, view: View, groups: Vec<Group>) -> Self {
        let picker = Picker::new(config);
        Self {
            picker,
            groups,
            view,
            flying: Vec::new(),
            windows: Vec::new(),
            copied: Vec::new(),
            took: Some(Duration::from_millis(500)),
            targets: Default::default(),
        }
    }

    pub(crate) fn showing(groups: impl Into<Vec<Group>>) -> Self {
        Self::keeping(0, groups)
    }

    pub(crate) fn keeping(kept_bytes: u64, groups: impl Into<Vec<Group>>) -> Self {
        let mut config = PickerConfig::default();
        config.kept_bytes = kept_bytes;
        let mut host = Self::new(config, view(SIZE, ClipSpace::Wgpu, Rows::TopDown), groups.into());
        host.frame();
        host
    }

    pub(crate) fn frame(&mut self) {
        self.picker.frame_drawn(self.view, &parts(&self.groups)).unwrap();
    }

    /// Draws the picks that are due, and leaves them in flight.
    pub(crate) fn submit(&mut self) {
        let mut images = Vec::new();
        while let Some(step) = self.picker.next_step(&parts(&self.groups)) {
            match step {
                Step::Draw(_, mut pass) => {
                    self.windows.push(pass.probe().window());
                    let image = draw(&mut pass, &self.groups);
                    self.targets[pass.target() as usize] = Some((image, pass.size()[0]));
                }
                Step::Copy(_, Crop { target, rect, .. }) => {
                    let (image, width) = self.targets[target as usize].as_ref().unwrap();
                    let rows = image
                        .chunks(*width as usize)
                        .skip(rect.y as usize)
                        .take(rect.height as usize);
                    let cut = rows.flat_map(|row| &row[rect.x as usize..][..rect.width as usize]);
                    images.push(cut.copied().collect::<Image>());
                }
                Step::Read(ticket) => {
                    self.copied.push(images.iter().map(Vec::len).sum());
                    self.flying.push((ticket, std::mem::take(&mut images)));
                }
            }
        }
        if !self.picker.keeps_ids() {
            self.targets = Default::default();
        }
    }

    /// Returns the pick at this place among those in flight.
    pub(crate) fn land(&mut self, place: usize) {
        let (ticket, images) = self.flying.remove(place);
        self.picker.landed(ticket, images, self.took, &parts(&self.groups));
    }

    pub(crate) fn fail(&mut self, place: usize) {
        let (ticket, _) = self.flying.remove(place);
        self.picker.failed(ticket, "lost".into());
    }

    pub(crate) fn events(&mut self) -> Vec<Event> {
        std::iter::from_fn(|| self.picker.next_event()).collect()
    }

    pub(crate) fn settle(&mut self) -> Vec<Event> {
        for _ in 0..1000 {
            self.submit();
            if self.flying.is_empty() {
                return self.events();
            }
            self.land(0);
        }
        panic!("the picker never came to rest");
    }

    pub(crate) fn hover(&mut self, pixel: [u32; 2]) -> Option<Hit> {
        self.picker.input(Input::Left);
        self.picker.input(Input::Moved(at(pixel)));
        let events = self.settle();
        assert!(events.iter().all(|event| matches!(event, Event::Hover(_))), "{events:?}");
        self.picker.hover()
    }

    /// A finger's click, which brings no hover with it.
    pub(crate) fn tap(&mut self, pixel: [u32; 2]) {
        self.picker.input(Input::Pressed(Button::Touch, at(pixel)));
        self.picker.input(Input::Released(Button::Touch, at(pixel)));
    }

    /// The objects of the answer, whether those of its hits or of its region.
    pub(crate) fn ask(&mut self, question: Question) -> Vec<Object> {
        self.picker.ask(question).unwrap();
        let events = self.settle();
        let Some(Event::Answered { hits, objects, .. }) = events.last() else {
            panic!("{events:?}")
        };
        hits.iter().map(|hit| hit.object).chain(objects.iter().copied()).collect()
    }
}

pub(crate) fn draw(pass: &mut Pass<'_>, groups: &[Group]) -> Image {
    let [width, height] = pass.size();
    let view = *pass.probe().view();
    let config = *pass.probe().config();
    let sign = config.depth.sign();
    let mut image = vec![[0; 4]; (width * height) as usize];
    let mut depths = vec![sign.max(0.0); image.len()];
    while let Some(mut turn) = pass.next_turn() {
        let group = &groups[turn.part];
        let (indices, padding_px) = group.candidates(&mut turn);
        let Turn { viewport, scissor, .. } = turn;
        for index in indices {
            let ndc = view.clip_from_world().project_point3(group.discs[index as usize].centre);
            let up = if view.clip_space() == ClipSpace::Vulkan { -ndc.y } else { ndc.y };
            let along_rows = if view.rows() == Rows::BottomUp { up } else { -up };
            let depth =
                if view.clip_space() == ClipSpace::OpenGl { ndc.z / 2.0 + 0.5 } else { ndc.z };
            let centre = Vec2::new(
                viewport.x as f32 + (ndc.x + 1.0) / 2.0 * viewport.width as f32,
                viewport.y as f32 + (along_rows + 1.0) / 2.0 * viewport.height as f32,
            );
            let radius_px = group.radius_px(index, padding_px);
            let span = |centre: f32, first: i32, count: i32| {
                first.max((centre - radius_px) as i32 - 1)
                    ..(first + count).min((centre + radius_px) as i32 + 1)
            };
            for row in span(centre.y, scissor.y, scissor.height) {
                for column in span(centre.x, scissor.x, scissor.width) {
                    let at = (row as u32 * width + column as u32) as usize;
                    let pixel = Vec2::new(column as f32, row as f32) + 0.5;
                    let passes =
                        config.order == Order::Painter || group.passes(depth * sign, depths[at]);
                    if passes && pixel.distance_squared(centre) <= radius_px * radius_px {
                        image[at] = group.object(index).id.texel(0, depth);
                        if group.writes_depth() {
                            depths[at] = depth * sign;
                        }
                    }
                }
            }
        }
    }
    image
}
