//! What an index knows of each object, by the host's number for it.

use alloc::{boxed::Box, vec::Vec};

use super::capsule::Bounds;
use super::tree::NodeId;

/// Numbers are stored in pages of this many, so a gap between them costs next to nothing.
const PAGE: usize = 1024;

#[derive(Clone, Debug, Default)]
pub(super) struct Members {
    pages: Vec<Option<Box<[Member; PAGE]>>>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Member {
    pub(super) bounds: Option<Bounds>,
    /// Its leaf, in the tree for the shape of its bounds. Between updates, an object has a leaf
    /// exactly when it has bounds.
    pub(super) leaf: Option<NodeId>,
}

const ABSENT: Member = Member { bounds: None, leaf: None };

impl Members {
    #[inline]
    pub(super) fn get(&self, number: u32) -> Member {
        match self.pages.get(number as usize / PAGE) {
            Some(Some(page)) => page[number as usize % PAGE],
            _ => ABSENT,
        }
    }

    #[inline]
    pub(super) fn get_mut(&mut self, number: u32) -> &mut Member {
        let page = number as usize / PAGE;
        if page >= self.pages.len() {
            self.pages.resize(page + 1, None);
        }
        let page = self.pages[page].get_or_insert_with(|| Box::new([ABSENT; PAGE]));
        &mut page[number as usize % PAGE]
    }

    /// The bounds of an object that a tree holds, or is about to.
    #[inline]
    pub(super) fn bounds(&self, number: u32) -> Bounds {
        self.get(number).bounds.expect("a tree holds no removed object")
    }

    pub(super) fn drop_empty_pages(&mut self) {
        for page in &mut self.pages {
            page.take_if(|page| page.iter().all(|member| member.bounds.is_none()));
        }
        while self.pages.pop_if(|page| page.is_none()).is_some() {}
        self.pages.shrink_to_fit();
    }

    /// How many numbers its pages span. No more objects than that exist.
    pub(super) fn span(&self) -> usize {
        self.pages.len() * PAGE
    }

    /// Every number that has bounds, and some that have none.
    pub(super) fn numbers(&self) -> impl Iterator<Item = u32> {
        let pages = self.pages.iter().enumerate().filter(|(_, page)| page.is_some());
        pages.flat_map(|(page, _)| (0..PAGE).map(move |at| (page * PAGE + at) as u32))
    }
}
