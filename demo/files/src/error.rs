//! Why a file is refused.

use std::fmt;

/// The most rows or vertices that a file may have.
pub const MAX_ROWS: usize = 25_000_000;
/// The most bytes that a file may have.
pub const MAX_BYTES: u64 = 4 << 30;
const WANTED: &str = "x, y and z, or RA and Dec, or only x and y";
const MAX_HEADINGS_SHOWN: usize = 40;

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a file is refused.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "each message says what its variant means")]
pub enum Error {
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error("it is over the limit of {} GiB", MAX_BYTES >> 30)]
    TooLarge,
    #[error("{0} rows are more than the limit of {MAX_ROWS}")]
    TooLong(usize),
    #[error("this is {format}, which the demo does not read; {remedy}")]
    OtherFormat { format: &'static str, remedy: &'static str },
    #[error("the file is empty")]
    Empty,
    #[error("this is not text, or it is UTF-16 with no byte-order mark; save it as CSV in UTF-8")]
    Binary,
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
    #[error("the PLY header cannot be read: {0}")]
    PlyHeader(std::io::Error),
    #[error("the PLY file has no vertex with finite properties x and y")]
    NoVertices,
    #[error("the PLY file holds less than its header announces; it may have been cut short")]
    PlyCutShort,
    #[error("vertex {number} of the PLY file does not match its header: {cause}")]
    PlyVertex { number: usize, cause: std::io::Error },
}

/// Why no row of a table gave a point, and what to do about it.
#[derive(Debug, Default, thiserror::Error)]
pub struct NoRows {
    pub(crate) headings: Vec<String>,
    pub(crate) notes: Vec<String>,
    /// The arguments that name the position, if the headings say which column is which.
    pub(crate) arguments: Vec<String>,
}

impl fmt::Display for NoRows {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let headings = self.headings.iter().map(|cell| cell.trim()).filter(|cell| !cell.is_empty());
        let shown = headings.take(MAX_HEADINGS_SHOWN).map(|cell| format!("{cell:.40}"));
        let found = Vec::from_iter(shown).join(", ");
        write!(f, "no usable row. Columns found: {found}. Wanted: {WANTED}. ")?;
        for note in &self.notes {
            write!(f, "{note}. ")?;
        }
        write!(f, "Name each column with --column ROLE=HEADING or --column ROLE=NUMBER")?;
        // They come last, so that no full stop is copied with them.
        if !self.arguments.is_empty() {
            write!(f, ". These arguments read it: {}", self.arguments.join(" "))?;
        }
        Ok(())
    }
}
