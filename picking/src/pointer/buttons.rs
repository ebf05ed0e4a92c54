//! The queue of presses, clicks and drags.
//!
//! Only the press is picked, and immediately, because the object may have moved by the time of the release.
//! The click or drag that follows is queued behind its press, and reuses that press's answer.

use alloc::{collections::VecDeque, string::String};

use super::gesture::{Act, BUTTONS};
use super::queue::Queue;
use super::{Button, Event, Modifiers, Purpose};
use crate::{Hit, LogicalPos, Object};

#[derive(Clone, Copy, Debug)]
enum Entry {
    /// It has an entry in `picks` too.
    Press {
        button: Button,
        position: LogicalPos,
        modifiers: Modifiers,
        is_reported: bool,
    },
    Click {
        button: Button,
        position: LogicalPos,
    },
    DragStart {
        button: Button,
        position: LogicalPos,
    },
    DragEnd {
        button: Button,
        position: LogicalPos,
        modifiers: Modifiers,
        cancelled: bool,
    },
    /// Consecutive refusals share one entry, so that a flood of clicks takes no extra memory.
    Refused {
        clicks: u64,
    },
}

/// What became of a button's latest press.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Fate {
    #[default]
    Refused,
    /// Only its click is reported.
    Silent,
    Reported,
}

/// The result of a button's latest press that has left the queue. Its click or drag repeats this.
#[derive(Clone, Debug, Default)]
struct Pressed {
    hit: Option<Hit>,
    failure: Option<String>,
    modifiers: Modifiers,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Buttons {
    pub(super) picks: Queue,
    pub(super) reports_presses: bool,
    pub(super) modifiers: Modifiers,
    entries: VecDeque<Entry>,
    fates: [Fate; BUTTONS],
    pressed: [Pressed; BUTTONS],
    refused: u64,
}

impl Buttons {
    pub(super) fn act(&mut self, act: Act, button: Button, position: LogicalPos) {
        let modifiers = self.modifiers;
        match (act, self.fates[button as usize]) {
            (Act::Press, _) => self.press(button, position, self.reports_presses),
            (Act::PressAgain { first }, _) => {
                let is_reported = self.silence(first);
                self.withdraw(first);
                self.press(button, position, is_reported);
            }
            (Act::Click, Fate::Refused) => self.refuse(),
            (Act::Click, _) => self.entries.push_back(Entry::Click { button, position }),
            (Act::DragStart, Fate::Reported) => {
                self.entries.push_back(Entry::DragStart { button, position });
            }
            (Act::DragEnd { cancelled }, Fate::Reported) => {
                self.entries.push_back(Entry::DragEnd { button, position, modifiers, cancelled });
            }
            (Act::DragStart | Act::Cancel, Fate::Silent) => self.withdraw(button),
            (Act::DragStart | Act::DragEnd { .. } | Act::Cancel, _) => {}
        }
    }

    fn press(&mut self, button: Button, position: LogicalPos, is_reported: bool) {
        if self.picks.is_full() {
            self.fates[button as usize] = Fate::Refused;
            if is_reported {
                self.refuse();
            }
            return;
        }
        let (fate, purpose) = match self.reports_presses {
            true => (Fate::Reported, Purpose::Press(button, position)),
            false => (Fate::Silent, Purpose::Click(button, position)),
        };
        self.fates[button as usize] = fate;
        self.picks.push(purpose);
        let modifiers = self.modifiers;
        self.entries.push_back(Entry::Press { button, position, modifiers, is_reported });
    }

    /// Stops the latest press from being reported. Returns whether it would have been.
    fn silence(&mut self, of: Button) -> bool {
        match self.entries.back_mut() {
            Some(Entry::Press { button, is_reported, .. }) if *button == of => {
                core::mem::take(is_reported)
            }
            _ => false,
        }
    }

    /// Drops the pick of a press whose answer will never be used, unless that pick has already been
    /// requested.
    fn withdraw(&mut self, of: Button) {
        let last = self.entries.back();
        let is_last = matches!(last, Some(Entry::Press { button, .. }) if *button == of);
        if is_last && self.picks.withdraw_last() {
            self.entries.pop_back();
        }
    }

    fn refuse(&mut self) {
        self.refused += 1;
        match self.entries.back_mut() {
            Some(Entry::Refused { clicks }) => *clicks += 1,
            _ => self.entries.push_back(Entry::Refused { clicks: 1 }),
        }
    }

    pub(super) fn refused(&self) -> u64 {
        self.refused
    }

    pub(super) fn retain(&mut self, mut keep: impl FnMut(&Object) -> bool) {
        for pressed in &mut self.pressed {
            pressed.hit.take_if(|hit| !keep(&hit.object));
        }
        self.picks.retain(keep);
    }

    pub(super) fn next_event(&mut self) -> Option<Event> {
        loop {
            let entry = *self.entries.front()?;
            if let Entry::Press { button, modifiers, .. } = entry {
                let (hit, failure) = match self.picks.next_event()? {
                    Event::Press { hit, .. } | Event::Click { hit, .. } => (hit, None),
                    Event::Failed { reason, .. } => (None, Some(reason)),
                    other => unreachable!("a press ends in a hit or a failure, not {other:?}"),
                };
                self.pressed[button as usize] = Pressed { hit, failure, modifiers };
            }
            self.entries.pop_front();
            if !matches!(entry, Entry::Press { is_reported: false, .. }) {
                return Some(self.event_of(entry));
            }
        }
    }

    fn event_of(&self, entry: Entry) -> Event {
        let pressed = |button: Button| self.pressed[button as usize].clone();
        match entry {
            Entry::Press { button, position, .. } => match pressed(button) {
                Pressed { failure: Some(reason), .. } => {
                    Event::Failed { purpose: Purpose::Press(button, position), reason }
                }
                Pressed { hit, modifiers, .. } => Event::Press { button, position, hit, modifiers },
            },
            Entry::Click { button, position } => match pressed(button) {
                Pressed { failure: Some(reason), .. } => {
                    Event::Failed { purpose: Purpose::Click(button, position), reason }
                }
                Pressed { hit, modifiers, .. } => Event::Click { button, position, hit, modifiers },
            },
            Entry::DragStart { button, position } => {
                let Pressed { hit, modifiers, .. } = pressed(button);
                Event::DragStart { button, position, hit, modifiers }
            }
            Entry::DragEnd { button, position, modifiers, cancelled } => {
                Event::DragEnd { button, position, hit: pressed(button).hit, modifiers, cancelled }
            }
            Entry::Refused { clicks } => Event::Refused { clicks, selections: 0 },
        }
    }
}
