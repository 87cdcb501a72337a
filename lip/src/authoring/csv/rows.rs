//! Finds the header and the rows of a table in CSV text.

use super::error_at_line;
use crate::Error;
use alloc::{format, string::String, vec::Vec};
use core::cmp::Reverse;

/// The delimiters to try. If several give an equally good header, the first wins.
const DELIMITERS: [u8; 4] = *b",;\t|";

/// How many non-empty rows at the top of the file are searched for the header.
const MAX_TITLE_ROWS: usize = 32;

#[derive(Clone)]
pub(super) struct CsvRow {
    /// The line that the row starts on, counted from 1.
    pub(super) line: usize,
    pub(super) cells: Vec<String>,
}

impl CsvRow {
    fn filled_cells(&self) -> usize {
        self.cells.iter().filter(|cell| !cell.trim().is_empty()).count()
    }
}

pub(super) struct Sheet {
    pub(super) header: CsvRow,
    pub(super) rows: Vec<CsvRow>,
    /// Whether a comma in a number may be a decimal mark. It may if the comma is not the delimiter.
    pub(super) allows_decimal_comma: bool,
}

/// The rows that are not empty. Lines end in `\n`.
fn rows(text: &str, delimiter: u8) -> impl Iterator<Item = CsvRow> {
    let mut reader = csv::ReaderBuilder::new();
    let reader =
        reader.has_headers(false).flexible(true).delimiter(delimiter).from_reader(text.as_bytes());
    let row = move |record: csv::Result<csv::StringRecord>| {
        let record = record.expect("flexible rows of UTF-8 in memory have no errors");
        let position = record.position().expect("a reader gives each record its position");
        // The position is before any empty lines that the reader has skipped.
        let skipped = text.bytes().skip(position.byte() as usize).take_while(|&it| it == b'\n');
        let line = position.line() as usize + skipped.count();
        CsvRow { line, cells: record.iter().map(String::from).collect() }
    };
    reader.into_records().map(row).filter(|row| row.filled_cells() > 0)
}

/// Splits `text` into its header and rows. The header row and the delimiter are those that give the
/// most headings for which `is_known` is true.
pub(super) fn read(text: &str, is_known: impl Fn(&str) -> bool) -> Result<Sheet, Error> {
    let candidates = DELIMITERS.into_iter().flat_map(|delimiter| {
        let first_rows = rows(text, delimiter).take(MAX_TITLE_ROWS).enumerate();
        first_rows.map(move |(index, row)| (delimiter, index, row))
    });
    let best = candidates.min_by_key(|(_, index, row)| {
        let known = row.cells.iter().filter(|cell| is_known(cell)).count();
        // A map of plain values has no known heading. Its header is the first row with at least two
        // cells.
        Reverse((known, row.filled_cells().min(2), Reverse(*index)))
    });
    let (delimiter, index, header) =
        best.ok_or_else(|| error_at_line(1, "the file has no header row"))?;

    let mut all = rows(text, delimiter);
    // Excel's `sep=;` has one filled cell too.
    let is_title = |row: &CsvRow| row.filled_cells() < header.filled_cells().max(2);
    if let Some(row) = all.by_ref().take(index).find(|row| !is_title(row)) {
        let what = format!(
            "this row is as wide as the header on line {}, but stands above it",
            header.line
        );
        return Err(error_at_line(row.line, what));
    }
    // Tables that were joined repeat their header.
    let mut rows: Vec<_> = all.skip(1).filter(|row| row.cells != header.cells).collect();
    if let Some(last) = rows.last().filter(|row| has_open_quote(text, row)) {
        return Err(error_at_line(last.line, "a quote in this row is never closed"));
    }
    // Spaces in the header show that the author pads all cells.
    if header.cells.iter().any(|cell| cell.starts_with(' ')) {
        rows.iter_mut().flat_map(|row| &mut row.cells).for_each(|cell| *cell = cell.trim().into());
    }
    Ok(Sheet { header, rows, allows_decimal_comma: delimiter != b',' })
}

/// Whether the last row ends in a quoted cell that has swallowed the rest of the file.
fn has_open_quote(text: &str, last: &CsvRow) -> bool {
    last.cells.last().is_some_and(|cell| {
        let before = text.strip_suffix(&cell.replace('"', "\"\""));
        !cell.is_empty()
            && before.is_some_and(|before| before.ends_with('"'))
            && !text.ends_with('"')
    })
}
