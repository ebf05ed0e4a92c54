//! One id pass. It is handed to the host as a series of *turns*, each of which says what one part should
//! draw.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::vec::Vec;

use super::frame::Scope;
use super::narrowing::Narrowing;
use super::part::Probe;
use super::rule::Rule;
use super::search::{Phase, Search, Shared, Slow};
use super::settings::Settings;
use super::told::{Phases, Told};
use crate::{Object, Rect, SearchScratch, Source, Window};

/// One of the three id textures that a host provides for each picker. Use `as usize` to index an array of
/// them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    /// The texture for ordinary picks. Its contents are needed only until the copy that follows the pass.
    Scratch,
    /// Later picks copy from it, so preserve its contents while the picker [keeps
    /// ids](crate::Picker::keeps_ids).
    FirstKept,
    /// Preserved like `FirstKept`. It is used only if the scene has padded points, which need two images.
    SecondKept,
}

/// An id pass to draw. Clear its [target](Self::target), and draw each [turn](Self::next_turn).
///
/// The target has the format `Rgba32Uint`, and is cleared to zero. Unless the scene uses
/// [`Order::Painter`](crate::Order::Painter), the pass also needs a depth buffer, cleared and tested as in
/// your visible pass. The depth buffer is never read back.
#[derive(Debug)]
pub struct Pass<'a> {
    plan: &'a mut Plan,
    settings: &'a Settings,
    scratch: &'a mut SearchScratch,
}

/// What one part draws in a [`Pass`].
#[derive(Debug)]
#[non_exhaustive]
pub struct Turn<'a> {
    /// The part's index in the scene.
    pub part: usize,
    /// If `Some`, draw just these objects, including their blended surfaces. If `None`, draw everything
    /// that the part drew in the frame, in the same order, or only the candidates that `search` returns.
    pub objects: Option<&'a [Object]>,
    /// The viewport to set. It usually reaches outside the target.
    pub viewport: Rect,
    /// The scissor to set.
    pub scissor: Rect,
    /// Searches the part's indexes for candidates. Its [`probe`](Search::probe) has the frame's camera.
    pub search: Search<'a>,
}

impl<'a> Pass<'a> {
    pub(super) fn new(
        plan: &'a mut Plan,
        settings: &'a Settings,
        scratch: &'a mut SearchScratch,
    ) -> Self {
        Self { plan, settings, scratch }
    }

    /// The frame and the window that it draws.
    pub fn probe(&self) -> Probe<'_> {
        Probe { scope: &self.plan.scope, settings: self.settings, window: self.plan.window }
    }

    /// The texture to draw into.
    pub fn target(&self) -> Target {
        self.plan.target
    }

    /// The width and height of its image, which starts at column 0 and row 0 of the target.
    pub fn size(&self) -> [u32; 2] {
        self.plan.size
    }

    /// For passes that recur, as those of hovers do: a size that is large enough for any of them. A target
    /// of that size is worth reusing.
    pub fn usual_size(&self) -> Option<[u32; 2]> {
        self.plan.usual_size
    }

    /// The next thing to draw. Call it until it returns `None`, or the pick fails.
    pub fn next_turn(&mut self) -> Option<Turn<'_>> {
        let at = self.plan.advance(self.settings)?;
        let Plan { scope, window, padding_px, tasks, shared, .. } = &mut *self.plan;
        let Task { part, phase, objects, corner, told } = &mut tasks[at];
        let [x, y] = corner.map(|at| at as i32);
        let viewport = scope.view().viewport_for(*window);
        Some(Turn {
            part: *part,
            objects: (*phase == Phase::Objects).then_some(objects),
            viewport: Rect { x: viewport.x + x, y: viewport.y + y, ..viewport },
            scissor: Rect { x, y, width: window.width() as i32, height: window.height() as i32 },
            search: Search {
                probe: Probe { scope, settings: self.settings, window: *window },
                padding_px: *padding_px,
                phase: *phase,
                room_bytes: self.settings.config.candidate_bytes.try_into().unwrap_or(usize::MAX),
                told,
                shared,
                scratch: self.scratch,
            },
        })
    }
}

#[derive(Debug)]
pub(super) struct Task {
    part: usize,
    phase: Phase,
    /// Empty unless the phase is `Phase::Objects`.
    objects: Vec<Object>,
    /// Where in the target its window starts, so that several can share one.
    corner: [u32; 2],
    told: Told,
}

impl Task {
    pub(super) fn whole(part: usize) -> Self {
        Self {
            part,
            phase: Phase::Opaque,
            objects: Vec::new(),
            corner: [0, 0],
            told: Told::default(),
        }
    }

    pub(super) fn objects(part: usize, objects: Vec<Object>, corner: [u32; 2]) -> Self {
        Self { phase: Phase::Objects, objects, corner, ..Self::whole(part) }
    }
}

/// The state of a pass while the host draws it.
#[derive(Debug)]
pub(super) struct Plan {
    scope: Scope,
    window: Window,
    size: [u32; 2],
    usual_size: Option<[u32; 2]>,
    target: Target,
    padding_px: f32,
    tasks: Vec<Task>,
    /// How many of the tasks have been handed out or skipped.
    taken: usize,
    /// Whether the host has been told that no turn is left.
    is_finished: bool,
    shared: Shared,
}

/// A pass that has been drawn.
#[derive(Clone, Debug)]
pub(super) struct Drawn {
    pub(super) window: Window,
    pub(super) size: [u32; 2],
    pub(super) usual_size: Option<[u32; 2]>,
    pub(super) target: Target,
    pub(super) padding_px: f32,
    /// The sources that are points, and those of them that were given padding.
    pub(super) points: BTreeSet<Source>,
    pub(super) padded: BTreeSet<Source>,
    /// Whether a point with padding may have come near the window.
    pub(super) may_show_padding: bool,
    /// Whether anything may have been drawn that shows by the order of drawing, and not by its depth.
    pub(super) may_show_blended: bool,
    pub(super) may_show_surfaces: bool,
    /// Whether a point certainly covers the pointer's own pixel.
    pub(super) covers_pointer: bool,
    pub(super) narrowing: Option<Narrowing>,
    pub(super) slow: Option<(Source, Slow)>,
    /// Whether any part or source was drawn in full, even if others searched an index.
    pub(super) is_slow: bool,
    /// How many objects its searches left undrawn.
    pub(super) spared_objects: u64,
    /// The depth rule that the host declared for each source, keyed also by where in the target it was
    /// drawn.
    pub(super) rules: BTreeMap<([u32; 2], Source), Rule>,
    /// Whether every part has listed its sources and searched each, so that nothing unknown was drawn.
    pub(super) is_accounted_for: bool,
}

impl Drawn {
    /// Whether a point is sure to show at the pointer.
    pub(super) fn shows_point(&self) -> bool {
        self.covers_pointer && !self.may_show_surfaces
    }

    /// Whether a search may have left something undrawn.
    pub(super) fn has_promises(&self) -> bool {
        self.narrowing.iter().any(Narrowing::has_promises)
    }
}

impl Plan {
    /// A pass of these tasks, with no padding, into an image of this size.
    pub(super) fn new(scope: &Scope, window: Window, size: [u32; 2], tasks: Vec<Task>) -> Self {
        Self {
            scope: scope.clone(),
            window,
            size,
            usual_size: None,
            target: Target::Scratch,
            padding_px: 0.0,
            tasks,
            taken: 0,
            is_finished: false,
            shared: Shared::default(),
        }
    }

    /// A pass of the whole scene.
    pub(super) fn of_scene(scope: &Scope, window: Window) -> Self {
        let tasks = (0..scope.frame().part_count()).map(Task::whole).collect();
        Self::new(scope, window, window.size(), tasks)
    }

    pub(super) fn padded(self, padding_px: f32) -> Self {
        Self { padding_px, ..self }
    }

    pub(super) fn narrowed(self, narrowing: Option<Narrowing>) -> Self {
        Self { shared: Shared::new(narrowing), ..self }
    }

    pub(super) fn usually_within(self, usual_size: Option<[u32; 2]>) -> Self {
        Self { usual_size, ..self }
    }

    pub(super) fn drawn_into(self, target: Target) -> Self {
        Self { target, ..self }
    }

    /// The index of the next task that has something to draw.
    fn advance(&mut self, settings: &Settings) -> Option<usize> {
        if let Some(last) = self.taken.checked_sub(1).filter(|_| !self.is_finished) {
            self.end_turn(last);
        }
        while let Some(task) = self.tasks.get(self.taken) {
            let at = self.taken;
            self.taken += 1;
            if task.phase != Phase::Objects && self.first_source(task.part, settings).is_none() {
                continue;
            }
            if task.phase == Phase::Opaque {
                // Second turns that are still to come are at the end.
                let is_last_blended =
                    self.tasks.last().is_some_and(|it| it.phase == Phase::Blended);
                self.tasks[at].told.phases = Phases::after(is_last_blended);
            }
            return Some(at);
        }
        self.is_finished = true;
        None
    }

    /// Ends a turn. If the part has blended surfaces, this queues its second turn.
    fn end_turn(&mut self, at: usize) {
        let task = &mut self.tasks[at];
        if task.phase == Phase::Objects {
            return;
        }
        task.told.end();
        let phases = task.told.phases;
        if task.phase == Phase::Opaque && phases.has_second {
            let mut second = Task { phase: Phase::Blended, ..Task::whole(task.part) };
            second.told.phases = Phases::after(phases.follows_blended);
            self.tasks.push(second);
            if phases.holds_back_later_parts {
                self.tasks[at + 1..].sort_by_key(|task| task.phase != Phase::Blended);
            }
        }
    }

    /// The part's first source that is not ignored, or the reserved source if the part has no list.
    fn first_source(&self, part: usize, settings: &Settings) -> Option<Source> {
        match self.scope.frame().sources_of(part) {
            Some(listed) => listed.iter().copied().find(|&source| settings.includes(source)),
            None => Some(settings.config.ids.unnamed_source()),
        }
    }

    /// A summary of what was drawn, or `None` if the host did not take every turn.
    pub(super) fn finish(self, settings: &Settings) -> Option<Drawn> {
        if !self.is_finished {
            return None;
        }
        let had_turn = |task: &&Task| self.first_source(task.part, settings).is_some();
        let tasks = self.tasks.iter().filter(had_turn);
        let turns = || tasks.clone().map(|task| &task.told);
        let is_unsearched =
            |task: &&Task| task.phase != Phase::Objects && !task.told.has_searched();
        let unsearched = tasks.clone().find(is_unsearched);
        let whole = unsearched.and_then(|task| self.first_source(task.part, settings));
        let whole = whole.filter(|_| !turns().any(Told::has_searched));
        let slow = turns().find_map(Told::slow).or(whole.map(|it| (it, Slow::NoIndex)));
        let is_accounted_for = |task: &Task| {
            let is_told = |&it: &Source| !settings.includes(it) || task.told.has_searched_for(it);
            self.scope.frame().sources_of(task.part).is_some_and(|own| own.iter().all(is_told))
        };
        let shows_blended =
            |task: &Task| task.phase == Phase::Blended && task.told.may_have_drawn();
        let rules = BTreeMap::from_iter(self.tasks.iter().flat_map(|task| {
            task.told.drawings.values().map(|it| ((task.corner, it.source), it.rule))
        }));
        let goes_by_order =
            |it: &Rule| matches!(it, Rule::Unwritten | Rule::Always { writes_depth: true });
        Some(Drawn {
            window: self.window,
            size: self.size,
            usual_size: self.usual_size,
            target: self.target,
            padding_px: self.padding_px,
            points: turns().flat_map(|told| &told.points).copied().collect(),
            padded: turns().flat_map(|told| &told.padded).copied().collect(),
            may_show_padding: turns().any(Told::may_have_padded),
            may_show_blended: rules.values().any(goes_by_order)
                || self.tasks.iter().any(shows_blended),
            may_show_surfaces: turns().any(Told::may_have_drawn_surfaces),
            covers_pointer: turns().any(|told| told.covers_pointer),
            is_slow: unsearched.is_some() || slow.is_some(),
            spared_objects: turns().map(Told::spared_objects).fold(0, u64::saturating_add),
            rules,
            is_accounted_for: tasks.clone().all(is_accounted_for),
            slow,
            narrowing: self.shared.narrowing,
        })
    }
}
