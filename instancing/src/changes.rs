//! A set of changed elements whose scans cost in proportion to its members.
//!
//! There are three levels: a bit for each element, a flag for each *word* of 64 elements, and a
//! flag for each *page* of 64 words. A flag is set exactly when something below it is, so a scan
//! skips clean pages and words without reading them. Finding one change among a million elements
//! reads 245 page flags and the 64 word flags of one page.
//!
//! A flag takes a whole byte so that marking can overwrite it. Modifying a summary bit or a count
//! would make each mark of a run wait for the store of the one before.

use alloc::vec::Vec;
use core::ops::Range;

const WORD: usize = 64;
const PAGE: usize = 64 * WORD;

/// Which elements of an array changed since its last upload.
///
/// [`Instances`](crate::Instances) keeps one for each column. Keep your own to track and
/// [`plan`](Self::plan) any other array. It takes about a bit for each element up to the highest
/// that was ever marked, and no memory before the first mark.
///
/// ```
/// use becalm_instancing::{Changes, Costs, Plan};
///
/// let mut changes = Changes::default();
/// changes.mark_range(500..510);
/// // The array has a million elements of 32 bytes.
/// let Plan::Ranges(ranges) = changes.plan(32, 1_000_000, &Costs::default()) else { panic!() };
/// assert!(ranges.eq([500 * 32..510 * 32]));
/// changes.clear();
/// ```
#[derive(Clone, Debug, Default)]
pub struct Changes {
    words: Vec<[u8; 8]>,
    /// In groups of eight, which a scan reads at once.
    word_flags: Vec<[u8; 8]>,
    page_flags: Vec<bool>,
    any: bool,
}

impl Changes {
    /// Marks one element as changed.
    #[inline]
    pub fn mark(&mut self, index: u32) {
        let index = index as usize;
        if index / WORD >= self.words.len() {
            self.make_room(index as u32);
        }
        self.words[index / WORD][index / 8 % 8] |= 1 << (index % 8);
        self.flag(index / WORD);
    }

    /// Marks a run of elements as changed, 64 at a time.
    pub fn mark_range(&mut self, range: Range<u32>) {
        if range.is_empty() {
            return;
        }
        self.make_room(range.end - 1);
        let (first, last) = (range.start as usize, range.end as usize - 1);
        for word in first / WORD..=last / WORD {
            let below = first.saturating_sub(word * WORD);
            let above = (word * WORD + WORD - 1).saturating_sub(last);
            let bits = (u64::MAX << below) & (u64::MAX >> above);
            self.words[word] = (u64::from_le_bytes(self.words[word]) | bits).to_le_bytes();
            self.flag(word);
        }
    }

    /// Whether an element is marked.
    #[inline]
    pub fn contains(&self, index: u32) -> bool {
        let byte = self.words.as_flattened().get(index as usize / 8);
        byte.is_some_and(|byte| byte & 1 << (index % 8) != 0)
    }

    /// Whether no element is marked.
    pub fn is_empty(&self) -> bool {
        !self.any
    }

    /// The marked elements, in ascending order.
    pub fn iter(&self) -> impl Iterator<Item = u32> + Clone {
        self.cursor(usize::MAX).map(|index| index as u32)
    }

    /// Unmarks everything, and keeps the memory.
    pub fn clear(&mut self) {
        if !core::mem::take(&mut self.any) {
            return;
        }
        for (page, flag) in self.page_flags.iter_mut().enumerate() {
            if core::mem::take(flag) {
                self.word_flags[page * 8..][..8].fill([0; 8]);
                self.words[page * 64..][..64].fill([0; 8]);
            }
        }
    }

    /// Allocates now what marks up to `last` will need.
    #[cold]
    pub(crate) fn make_room(&mut self, last: u32) {
        let pages = self.page_flags.len().max(last as usize / PAGE + 1);
        self.page_flags.resize(pages, false);
        self.word_flags.resize(pages * 8, [0; 8]);
        self.words.resize(pages * 64, [0; 8]);
    }

    /// Reads the marks below `end`.
    pub(crate) fn cursor(&self, end: usize) -> Cursor<'_> {
        let end = if self.any { end } else { 0 };
        Cursor { changes: self, end, next_group: 0, unread_words: 0, base: 0, word: 0 }
    }

    #[inline]
    fn flag(&mut self, word: usize) {
        self.word_flags.as_flattened_mut()[word] = 1;
        self.page_flags[word / 64] = true;
        self.any = true;
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Cursor<'a> {
    changes: &'a Changes,
    end: usize,
    /// The next group of eight word flags to read.
    next_group: usize,
    /// The flags of the last group, without those whose words have been loaded.
    unread_words: u64,
    /// The element that bit 0 of `word` stands for.
    base: usize,
    word: u64,
}

impl Cursor<'_> {
    /// The next mark, which stays unread.
    #[inline]
    pub(crate) fn peek(&mut self) -> Option<usize> {
        if self.word == 0 {
            self.load_word()?;
        }
        Some(self.base + self.word.trailing_zeros() as usize)
    }

    /// Reads the next run of marks, bridging holes of at most `hole` elements.
    #[inline]
    pub(crate) fn next_run(&mut self, hole: usize) -> Option<Range<usize>> {
        let start = self.peek()?;
        loop {
            // No hole inside a word is wider than 62, so the word can go at once.
            let read = if hole >= 62 {
                self.word
            } else {
                // Adding the lowest set bit carries through the lowest run, and so clears it.
                let lowest = self.word & self.word.wrapping_neg();
                self.word & !self.word.wrapping_add(lowest)
            };
            self.word ^= read;
            let end = self.base + WORD - read.leading_zeros() as usize;
            if self.peek().is_none_or(|next| next - end > hole) {
                return Some(start..end);
            }
        }
    }

    #[inline]
    fn load_word(&mut self) -> Option<()> {
        let Changes { words, word_flags, page_flags, .. } = self.changes;
        while self.unread_words == 0 {
            if self.next_group.is_multiple_of(8) {
                let pages = page_flags.get(self.next_group / 8..).filter(|_| self.end > 0)?;
                self.next_group += 8 * pages.iter().position(|&flag| flag)?;
            }
            self.unread_words = u64::from_le_bytes(word_flags[self.next_group]);
            self.next_group += 1;
        }
        let index = (self.next_group - 1) * 8 + self.unread_words.trailing_zeros() as usize / 8;
        self.unread_words &= self.unread_words - 1;
        (self.base, self.word) = (index * WORD, u64::from_le_bytes(words[index]));
        let before_end = self.end.saturating_sub(self.base);
        if before_end < WORD {
            self.word &= (1 << before_end) - 1;
        }
        (self.word != 0).then_some(())
    }
}

impl Iterator for Cursor<'_> {
    type Item = usize;

    #[inline]
    fn next(&mut self) -> Option<usize> {
        let mark = self.peek()?;
        self.word &= self.word - 1;
        Some(mark)
    }

    fn count(mut self) -> usize {
        let mut count = 0;
        while self.peek().is_some() {
            count += core::mem::take(&mut self.word).count_ones() as usize;
        }
        count
    }
}
