//! A set of slots whose scans cost in proportion to its members.

use alloc::vec::Vec;
use core::ops::Range;

/// A bit for each slot, and a summary bit for each word of those that is not zero.
#[derive(Debug, Default)]
pub(crate) struct Bits {
    words: Vec<u64>,
    summary: Vec<u64>,
    len: usize,
}

impl Bits {
    /// Makes room for members below `capacity`.
    pub(crate) fn grow(&mut self, capacity: usize) {
        for (level, span) in [(&mut self.words, 64), (&mut self.summary, 64 * 64)] {
            level.resize(level.len().max(capacity.div_ceil(span)), 0);
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub(crate) fn contains(&self, index: usize) -> bool {
        self.words[index / 64] >> (index % 64) & 1 == 1
    }

    /// Returns whether the member is new.
    #[inline]
    pub(crate) fn insert(&mut self, index: usize) -> bool {
        let new = !self.contains(index);
        self.words[index / 64] |= 1 << (index % 64);
        self.summary[index / (64 * 64)] |= 1 << (index / 64 % 64);
        self.len += usize::from(new);
        new
    }

    pub(crate) fn pop_first(&mut self) -> Option<usize> {
        let index = self.iter().next()?;
        let word = &mut self.words[index / 64];
        *word &= *word - 1;
        if *word == 0 {
            self.summary[index / (64 * 64)] &= !(1 << (index / 64 % 64));
        }
        self.len -= 1;
        Some(index)
    }

    pub(crate) fn clear(&mut self) {
        if self.len == 0 {
            return;
        }
        for (words, summary) in self.words.chunks_mut(64).zip(&mut self.summary) {
            if core::mem::take(summary) != 0 {
                words.fill(0);
            }
        }
        self.len = 0;
    }

    /// The members in ascending order.
    pub(crate) fn iter(&self) -> Cursor<'_> {
        Cursor {
            words: &self.words,
            summary: if self.len == 0 { &[] } else { &self.summary },
            next_summary: 0,
            unread_words: 0,
            base: 0,
            word: 0,
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Cursor<'a> {
    words: &'a [u64],
    summary: &'a [u64],
    next_summary: usize,
    unread_words: u64,
    /// The member that bit 0 of `word` stands for.
    base: usize,
    word: u64,
}

impl Cursor<'_> {
    /// The next member, which stays unread.
    #[inline]
    pub(crate) fn peek(&mut self) -> Option<usize> {
        if self.word == 0 {
            while self.unread_words == 0 {
                self.unread_words = *self.summary.get(self.next_summary)?;
                self.next_summary += 1;
            }
            let index = (self.next_summary - 1) * 64 + self.unread_words.trailing_zeros() as usize;
            self.unread_words &= self.unread_words - 1;
            (self.base, self.word) = (index * 64, self.words[index]);
        }
        Some(self.base + self.word.trailing_zeros() as usize)
    }

    /// Reads the next run of members, bridging holes of at most `hole` slots.
    #[inline]
    pub(crate) fn next_run(&mut self, hole: usize) -> Option<Range<usize>> {
        let start = self.peek()?;
        loop {
            // No hole inside a word is wider than 62, so the word can go at once.
            let read = if hole >= 62 {
                self.word
            } else {
                let lowest = self.word & self.word.wrapping_neg();
                self.word & !self.word.wrapping_add(lowest)
            };
            self.word ^= read;
            let end = self.base + 64 - read.leading_zeros() as usize;
            if self.peek().is_none_or(|next| next - end > hole) {
                return Some(start..end);
            }
        }
    }
}

impl Iterator for Cursor<'_> {
    type Item = usize;

    #[inline]
    fn next(&mut self) -> Option<usize> {
        let member = self.peek()?;
        self.word &= self.word - 1;
        Some(member)
    }
}
