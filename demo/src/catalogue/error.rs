//! Why a catalogue is refused.

use std::fmt;

use csv::StringRecord;

use super::role::RoleChoice;

pub(crate) const MAX_ROWS: usize = 25_000_000;
const WANTED: &str = "x, y and z, or RA and Dec, or only x and y";
const MAX_HEADINGS_SHOWN: usize = 40;

pub(super) type Result<T, E = CatalogueError> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub(crate) enum CatalogueError {
    #[error("the file is empty")]
    Empty,
    #[error("this is not text; save a spreadsheet as CSV, and unpack an archive")]
    Binary,
    #[error("{0} lines are more than the limit of {MAX_ROWS} rows")]
    TooLong(usize),
    #[error(transparent)]
    NoRows(NoRows),
    #[error("two columns are headed {0:?}; rename one")]
    RepeatedColumn(String),
    #[error("the columns {0:?} and {1:?} are in different units; convert one")]
    MixedUnits(String, String),
    #[error("RA is spread over several columns; join them as h:m:s, and Dec as d:m:s")]
    SplitAngle,
    #[error("line {line}: a second header with other columns; save each table as its own file")]
    SecondHeader { line: usize },
    #[error("line {line}: a quote is opened and not closed in its cell")]
    OpenQuote { line: usize },
    #[error(
        "line {line}: {cell:?} may be a fraction or thousands; save the file with one decimal mark and no thousands separators"
    )]
    AmbiguousNumber { line: usize, cell: String },
    #[error(transparent)]
    Csv(#[from] csv::Error),
}

/// Why no row gave a point, and what to do about it.
#[derive(Debug, thiserror::Error)]
pub(crate) struct NoRows {
    pub(super) headings: StringRecord,
    pub(super) notes: Vec<String>,
    /// Choices with which the file's first rows do give points.
    pub(super) advice: Option<Vec<RoleChoice>>,
}

impl fmt::Display for NoRows {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let headings = self.headings.iter().map(str::trim).filter(|cell| !cell.is_empty());
        let shown = headings.take(MAX_HEADINGS_SHOWN).map(|cell| format!("{cell:.40}"));
        let found = Vec::from_iter(shown).join(", ");
        write!(f, "no usable row. Columns found: {found}. Wanted: {WANTED}. ")?;
        for note in &self.notes {
            write!(f, "{note}. ")?;
        }
        write!(f, "--column ROLE=HEADING names any other column")?;
        // They come last, so that no full stop is copied with them.
        if let Some(choices) = &self.advice {
            let arguments = Vec::from_iter(choices.iter().map(RoleChoice::argument));
            write!(f, ". These arguments read it: {}", arguments.join(" "))?;
        }
        Ok(())
    }
}
