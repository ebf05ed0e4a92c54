//! Which chunk each listed slot is in.

use alloc::{boxed::Box, vec::Vec};

/// Slots are stored in pages of this many, so that memory follows the slots that are listed.
const PAGE: usize = 1024;
const UNLISTED: u32 = u32::MAX;

#[derive(Clone, Debug, Default)]
pub(super) struct Homes {
    pages: Vec<Option<Box<Page>>>,
}

#[derive(Clone, Debug)]
struct Page {
    places: [u32; PAGE],
    listed: usize,
}

impl Homes {
    /// Notes that these slots are now in the chunk at `place`.
    pub(super) fn set(&mut self, slots: &[u32], place: usize) {
        for &slot in slots {
            let page = slot as usize / PAGE;
            if page >= self.pages.len() {
                self.pages.resize(page + 1, None);
            }
            let empty = || Box::new(Page { places: [UNLISTED; PAGE], listed: 0 });
            let page = self.pages[page].get_or_insert_with(empty);
            let old = core::mem::replace(&mut page.places[slot as usize % PAGE], place as u32);
            page.listed += usize::from(old == UNLISTED);
        }
    }

    /// Forgets a slot, and gives the place of its chunk.
    pub(super) fn take(&mut self, slot: u32) -> Option<usize> {
        let entry = self.pages.get_mut(slot as usize / PAGE)?;
        let page = entry.as_mut()?;
        let place = core::mem::replace(&mut page.places[slot as usize % PAGE], UNLISTED);
        if place == UNLISTED {
            return None;
        }
        page.listed -= 1;
        if page.listed == 0 {
            *entry = None;
        }
        Some(place as usize)
    }
}
