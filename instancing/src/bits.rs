//! A set of slots whose scans cost in proportion to its members.

use alloc::vec::Vec;
use core::ops::Range;

/// A bit for each slot, and a flag for each word of 64 that has one set.
///
/// An insertion modifies one byte and overwrites the rest. Modifying a whole word, a summary bit
/// or a count would make each insertion of a run wait for the store of the one before.
#[derive(Debug, Default)]
pub(crate) struct Bits {
    words: Vec<[u8; 8]>,
    flags: Vec<[u8; 8]>,
    any: bool,
}

impl Bits {
    /// Makes room for members below `capacity`.
    pub(crate) fn grow(&mut self, capacity: usize) {
        let groups = capacity.div_ceil(8 * 64).max(self.flags.len());
        self.flags.resize(groups, [0; 8]);
        self.words.resize(groups * 8, [0; 8]);
    }

    pub(crate) fn is_empty(&self) -> bool {
        !self.any
    }

    pub(crate) fn len(&self) -> usize {
        let (mut cursor, mut len) = (self.iter(), 0);
        while cursor.peek().is_some() {
            len += core::mem::take(&mut cursor.word).count_ones() as usize;
        }
        len
    }

    #[inline]
    pub(crate) fn contains(&self, index: usize) -> bool {
        self.words.as_flattened()[index / 8] & 1 << (index % 8) != 0
    }

    #[inline]
    pub(crate) fn insert(&mut self, index: usize) {
        self.words.as_flattened_mut()[index / 8] |= 1 << (index % 8);
        self.flags.as_flattened_mut()[index / 64] = 1;
        self.any = true;
    }

    pub(crate) fn clear(&mut self) {
        if core::mem::take(&mut self.any) {
            for (words, flags) in self.words.chunks_exact_mut(8).zip(&mut self.flags) {
                if *flags != [0; 8] {
                    *flags = [0; 8];
                    words.fill([0; 8]);
                }
            }
        }
    }

    /// The members in ascending order.
    pub(crate) fn iter(&self) -> Cursor<'_> {
        Cursor {
            words: &self.words,
            flags: if self.any { &self.flags } else { &[] },
            next_flags: 0,
            unread_words: 0,
            base: 0,
            word: 0,
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Cursor<'a> {
    words: &'a [[u8; 8]],
    flags: &'a [[u8; 8]],
    next_flags: usize,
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
                self.unread_words = u64::from_le_bytes(*self.flags.get(self.next_flags)?);
                self.next_flags += 1;
            }
            let index = (self.next_flags - 1) * 8 + self.unread_words.trailing_zeros() as usize / 8;
            self.unread_words &= self.unread_words - 1;
            (self.base, self.word) = (index * 64, u64::from_le_bytes(self.words[index]));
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
