//! The set of changed (*marked*) elements of an array. Scanning it takes time in proportion to the marks,
//! not to the array.
//!
//! Each element has a bit. The bits lie in *words* of 64, and the words in *pages* of 64. Each page
//! has a summary, with a bit that is set exactly when its word is not zero. So a scan skips clean pages
//! and words without reading them: to find one change among a million elements, it reads 245
//! summaries and one word.

use alloc::vec::Vec;
use core::ops::Range;

/// The elements of a word.
pub(crate) const WORD: usize = 64;
const WORDS_IN_PAGE: usize = 64;
/// The elements of a page.
const PAGE: usize = WORDS_IN_PAGE * WORD;
/// Between a word's first and last element.
const WIDEST_HOLE_IN_WORD: usize = WORD - 2;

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
    words: Vec<u64>,
    /// One for each page.
    summaries: Vec<u64>,
    any: bool,
}

impl Changes {
    /// Marks one element as changed.
    #[inline]
    pub fn mark(&mut self, index: u32) {
        self.mark_word(index as usize / WORD, 1 << (index as usize % WORD));
    }

    /// Marks a run of elements as changed, 64 at a time.
    pub fn mark_range(&mut self, range: Range<u32>) {
        if range.is_empty() {
            return;
        }
        let first = range.start as usize;
        let last = range.end as usize - 1;
        for word in first / WORD..=last / WORD {
            // How many of the word's elements lie outside the range, at each end.
            let below = first.saturating_sub(word * WORD);
            let above = (word * WORD + WORD - 1).saturating_sub(last);
            self.mark_word(word, (u64::MAX << below) & (u64::MAX >> above));
        }
    }

    /// Whether an element is marked.
    #[inline]
    pub fn contains(&self, index: u32) -> bool {
        let word = self.words.get(index as usize / WORD);
        word.is_some_and(|word| word >> (index as usize % WORD) & 1 != 0)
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
        if core::mem::take(&mut self.any) {
            let pages = self.words.chunks_mut(WORDS_IN_PAGE).zip(&mut self.summaries);
            for (page, summary) in pages.filter(|(_, summary)| **summary != 0) {
                page.fill(0);
                *summary = 0;
            }
        }
    }

    /// Allocates now what the marks of this many elements will need.
    #[cold]
    pub(crate) fn make_room(&mut self, len: usize) {
        self.summaries.resize(self.summaries.len().max(len.div_ceil(PAGE)), 0);
        self.words.resize(self.summaries.len() * WORDS_IN_PAGE, 0);
    }

    /// Drops the memory of all but this many elements. The marks that were in it are lost.
    pub(crate) fn shrink_to(&mut self, len: u32) {
        self.summaries.truncate((len as usize).div_ceil(PAGE));
        self.summaries.shrink_to_fit();
        self.words.truncate(self.summaries.len() * WORDS_IN_PAGE);
        self.words.shrink_to_fit();
        self.any = self.summaries.iter().any(|&summary| summary != 0);
    }

    /// The elements that it has memory for.
    pub(crate) fn room(&self) -> usize {
        self.words.len() * WORD
    }

    /// The elements that are marked here or in `other`, in ascending order.
    pub(crate) fn union<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = u32> + Clone {
        let mut cursors = [self, other].map(|changes| changes.cursor(usize::MAX));
        core::iter::from_fn(move || {
            let least = cursors.iter_mut().filter_map(Cursor::peek).min()?;
            for cursor in &mut cursors {
                if cursor.peek() == Some(least) {
                    cursor.next();
                }
            }
            Some(least as u32)
        })
    }

    /// The raw words, for setting bits directly. Call [`summarise`](Self::summarise) afterwards.
    pub(crate) fn words_mut(&mut self) -> &mut [u64] {
        &mut self.words
    }

    /// Makes the summaries agree with the words again.
    pub(crate) fn summarise(&mut self) {
        for (page, summary) in self.words.chunks(WORDS_IN_PAGE).zip(&mut self.summaries) {
            *summary = page.iter().rfold(0, |bits, &word| bits << 1 | u64::from(word != 0));
            self.any |= *summary != 0;
        }
    }

    /// Reads the marks below `end`.
    pub(crate) fn cursor(&self, end: usize) -> Cursor<'_> {
        // With no marks it starts past the last page, and so reads no summary.
        let next_page = if self.any { 0 } else { self.summaries.len() };
        Cursor { changes: self, end, next_page, unread_words: 0, base: 0, word: 0, in_runs: 0 }
    }

    #[inline]
    fn mark_word(&mut self, word: usize, bits: u64) {
        debug_assert!(bits != 0, "a scan takes a word of zero for the end of all marks");
        if word >= self.words.len() {
            self.make_room(word * WORD + 1);
        }
        self.words[word] |= bits;
        self.summaries[word / WORDS_IN_PAGE] |= 1 << (word % WORDS_IN_PAGE);
        self.any = true;
    }
}

/// Reads marks in ascending order, one at a time or in runs.
#[derive(Clone, Debug)]
pub(crate) struct Cursor<'a> {
    changes: &'a Changes,
    end: usize,
    next_page: usize,
    /// The summary of the page before that, without the words that have been loaded.
    unread_words: u64,
    /// The element that bit 0 of `word` stands for.
    base: usize,
    /// The marks of the loaded word that are still unread.
    word: u64,
    /// The marks in the runs that have been read.
    pub(crate) in_runs: usize,
}

impl Cursor<'_> {
    /// The next mark, which stays unread.
    #[inline]
    pub(crate) fn peek(&mut self) -> Option<usize> {
        if self.word == 0 {
            // Clean pages are skipped by their summaries alone.
            while self.unread_words == 0 {
                self.unread_words = *self.changes.summaries.get(self.next_page)?;
                self.next_page += 1;
            }
            let word =
                (self.next_page - 1) * WORDS_IN_PAGE + self.unread_words.trailing_zeros() as usize;
            self.unread_words = without_lowest_bit(self.unread_words);
            self.base = word * WORD;
            self.word = self.changes.words[word];
            // Marks at or past the end are dropped, so a word of zero also ends the scan.
            let before_end = self.end.saturating_sub(self.base);
            if before_end < WORD {
                self.word &= (1 << before_end) - 1;
            }
        }
        (self.word != 0).then_some(self.base + self.word.trailing_zeros() as usize)
    }

    /// Reads the next run of marks. Unmarked gaps of at most `hole` elements are included in the run.
    #[inline]
    pub(crate) fn next_run(&mut self, hole: usize) -> Option<Range<usize>> {
        let start = self.peek()?;
        loop {
            // Adding the lowest set bit carries through the lowest run, and so clears it.
            let later_runs = self.word & self.word.wrapping_add(1 << self.word.trailing_zeros());
            // If every hole inside a word is bridged, the word can go at once.
            let read = if hole >= WIDEST_HOLE_IN_WORD { self.word } else { self.word ^ later_runs };
            self.word ^= read;
            self.in_runs += read.count_ones() as usize;
            let end = self.base + WORD - read.leading_zeros() as usize;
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
        let mark = self.peek()?;
        self.word = without_lowest_bit(self.word);
        Some(mark)
    }
}

#[inline]
fn without_lowest_bit(bits: u64) -> u64 {
    bits & (bits - 1)
}
