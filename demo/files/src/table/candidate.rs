//! A line that may be a table's headings, and how well it suits the rows below it.

use csv::StringRecord;

use super::header::Header;
use super::legend;
use super::preamble::Preamble;
use super::records::{Delimiter, Record};
use super::role::RoleChoice;
use super::sample::Sample;
use super::stems::Family;
use super::text::Line;
use crate::catalogue::Form;

/// The position that a line names, from the likeliest to be an accident to the least likely.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Claim {
    Stem,
    Sphere,
    Plane,
    ThreeCoordinates,
}

pub(super) struct Candidate<'a> {
    pub(super) headings: StringRecord,
    /// The rows below it.
    pub(super) sample: &'a Sample<'a>,
    /// Whether it has a heading for each column, apart from one of row labels.
    pub(super) fits: bool,
    pub(super) is_comment: bool,
    pub(super) is_legend: bool,
    delimiter: Delimiter,
    /// Byte offset of the next line.
    end: usize,
}

impl<'a> Candidate<'a> {
    /// One for each line that can be split, and one for a legend. The nearest to the rows comes first.
    pub(super) fn all(text: &str, preamble: &'a Preamble) -> Vec<Self> {
        let legend = Self::legend(preamble);
        let is_in_legend = |line: &Line| legend.is_some() && legend::entry(line).is_some();
        let lines = preamble.lines.iter().filter(|line| !line.is_ruler() && !is_in_legend(line));
        let mut all = Vec::from_iter(lines.filter_map(|&line| Self::new(text, line, preamble)));
        all.extend(legend);
        all
    }

    /// Splits the line and the rows in a way that fits, if there is one, and best by the rows' delimiter.
    fn new(text: &str, line: Line, preamble: &'a Preamble) -> Option<Self> {
        let usual = preamble.sample(preamble.delimiter);
        let ways = Record::splits(text, line).flat_map(|record| {
            let samples = [preamble.sample(record.delimiter), usual].into_iter();
            let samples = samples.filter(|sample| sample.rows.len() * 2 >= usual.rows.len());
            samples.map(move |sample| Self::over(&record, sample))
        });
        ways.min_by_key(|way| (!way.fits, way.fits && way.delimiter != preamble.delimiter))
    }

    fn over(line: &Record, sample: &'a Sample<'a>) -> Self {
        let headings = line.headings();
        let is_comment = line.is_comment();
        // A comment such as `x and y` is a word short by chance, so it takes more evidence.
        let may_lack_one = !is_comment || (sample.has_row_numbers() && headings.len() > 2);
        let completed = if may_lack_one { &sample.complete(&headings) } else { &headings };
        let is_prose =
            line.delimiter == Delimiter::Spaces && headings.iter().any(|word| word.ends_with(','));
        let fits = !is_prose && sample.fits(completed);
        Self {
            headings,
            sample,
            fits,
            is_comment,
            is_legend: false,
            delimiter: line.delimiter,
            end: line.end(),
        }
    }

    fn legend(preamble: &'a Preamble) -> Option<Self> {
        let sample = preamble.sample(preamble.delimiter);
        let headings = legend::headings(preamble.lines.iter().rev(), sample.width())?;
        let Sample { delimiter, start: end, .. } = *sample;
        Some(Self {
            headings,
            sample,
            fits: true,
            is_comment: false,
            is_legend: true,
            delimiter,
            end,
        })
    }

    /// What it says of the rows, if it names a position and is more than a title or a remark.
    pub(super) fn header(&self, choices: &[RoleChoice]) -> Option<(Claim, Header)> {
        let (claim, mut header) = match Header::new(&self.headings, self.sample, choices.into()) {
            Some(header) if header.columns.form == Some(Form::Plane) => (Claim::Plane, header),
            Some(header) if header.columns.is_on_sphere() => (Claim::Sphere, header),
            Some(header) => (Claim::ThreeCoordinates, header),
            None => (Claim::Stem, self.header_by_stem(choices)?),
        };
        header.end = self.end;
        (self.fits || self.is_unmistakable(claim, &header)).then_some((claim, header))
    }

    /// A tab is a space too.
    pub(super) fn is_split_as_rows(&self) -> bool {
        let rows = self.sample.delimiter;
        self.delimiter == rows || (self.delimiter == Delimiter::Tab && rows == Delimiter::Spaces)
    }

    /// Its headings, with an empty one above any row labels.
    pub(super) fn complete(&self) -> StringRecord {
        self.sample.complete(&self.headings)
    }

    fn header_by_stem(&self, choices: &[RoleChoice]) -> Option<Header> {
        // A comment may well name the later columns of a table that starts with x, y and z.
        let starts_with_x = || self.sample.kind(0).is_number() && !self.sample.has_row_labels();
        if !self.fits || choices.iter().any(RoleChoice::leads_position) {
            return None;
        }
        let families = Family::all(&self.complete(), self.sample);
        let family = families.iter().find(|family| family.is_whole_position())?;
        let mut header = Header::new(&self.headings, self.sample, family.with(choices))?;
        header.notes.push(family.note());
        let is_sure = family.is_map() || header.columns.position().any(|index| index == 0);
        (!self.is_comment || is_sure || !starts_with_x()).then_some(header)
    }

    /// Whether it is no prose, although it does not fit. Its rows may then be short or have tails, and
    /// are skipped with the cause if they cannot be read.
    fn is_unmistakable(&self, claim: Claim, header: &Header) -> bool {
        // Any sentence is divided by spaces, but not by punctuation.
        let is_list = self.delimiter != Delimiter::Spaces;
        let is_set_as_rows = self.is_split_as_rows() && !self.is_comment;
        if claim == Claim::ThreeCoordinates {
            return is_set_as_rows || is_list || self.sample.is_ragged();
        }
        // In a title such as `RA and Dec map`, a word stands between them.
        let position = Vec::from_iter(header.columns.position());
        is_set_as_rows && (is_list || position[0] + 1 == position[1])
    }
}
