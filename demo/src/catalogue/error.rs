//! Why a catalogue is refused.

pub(crate) const MAX_ROWS: usize = 25_000_000;
const WANTED: &str = "x, y and z, or RA and Dec with a distance, a redshift, a parallax or cz, or \
    only x and y. --column ROLE=HEADING names any other column, as in --column x=easting";

pub(super) type Result<T, E = CatalogueError> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub(crate) enum CatalogueError {
    #[error("the file is empty")]
    Empty,
    #[error("this is not text; save a spreadsheet as CSV, and unpack an archive")]
    Binary,
    #[error("{0} lines are more than the limit of {MAX_ROWS} rows")]
    TooLong(usize),
    #[error("no usable row. Columns found: {found}. Wanted: {WANTED}{}", .notes.iter().map(|n| format!(". {n}")).collect::<String>())]
    NoRows { found: String, notes: Vec<String> },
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
