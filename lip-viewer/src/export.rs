//! Takes data out of the viewer: into a file, or as text for the clipboard.

use crate::{
    Failure,
    answers::{Table, TableQuery},
    browser::{Browser, Selection},
    document::{Content, Entry, EntryKind, Snapshot},
    inspect::{Address, MemberRow, child_count, owned_bytes, text},
    jobs::{Progress, Shared},
    limits::MAX_COPIED_BYTES,
    preview::chosen_bytes,
};
use image::{ExtendedColorType, ImageEncoder, RgbaImage, codecs::png::PngEncoder};
use lip::{
    StagedFile,
    value::{Value, View, json},
};
use std::{
    io::{self, BufWriter, Write},
    ops::Range,
    path::Path,
    sync::Arc,
};

/// What can be exported to a file.
#[derive(Clone)]
pub(crate) enum Export {
    /// The selected item.
    Json,
    /// The selected raw file, or else the largest array of numbers in the selected value.
    Raw,
    Picture(Arc<dyn Fn() -> RgbaImage + Send + Sync>),
    Table(TableQuery),
}

/// What can be copied to the clipboard. All but `Text` and `Table` refer to the selection.
#[derive(Clone)]
pub(crate) enum Copied {
    Name,
    Id,
    Path,
    Value,
    /// The value, as a spreadsheet's cell.
    Cell,
    Bytes,
    Text(String),
    Table(TableQuery),
}

/// A copy of the selection that can be sent to another thread.
pub(crate) struct Selected {
    snapshot: Snapshot,
    entry: Entry,
    content: Content,
    address: Address,
}

impl Export {
    /// A name for the file, from the name of the item.
    pub(crate) fn file_name(&self, entry: &Entry) -> String {
        let name = entry.name.rsplit(['/', '\\']).next().unwrap_or_default();
        let name = name.replace(|it: char| it.is_control() || "<>:\"|?*".contains(it), "_");
        match self {
            Self::Raw if entry.kind == EntryKind::Raw => name,
            // Do not offer the item's own name: it may be the name of its source file, which must
            // not be replaced.
            _ => format!("{}.{}", name.replace('.', "_"), self.extension().unwrap_or("bin")),
        }
    }

    pub(crate) fn extension(&self) -> Option<&'static str> {
        match self {
            Self::Raw => None,
            Self::Json => Some("json"),
            Self::Picture(_) => Some("png"),
            Self::Table(_) => Some("csv"),
        }
    }
}

impl Selected {
    pub(crate) fn of(browser: &Browser) -> Result<Self, Failure> {
        let selected = browser.selection.as_ref().zip(browser.entry());
        let (Selection { content, location, .. }, entry) = selected.ok_or("no item is selected")?;
        if content.is_pending() {
            return Err("the item is still being read".into());
        }
        let (snapshot, address) = (browser.document.snapshot.clone(), location.address.clone());
        Ok(Self { snapshot, entry: entry.clone(), content: content.clone(), address })
    }

    fn root(&self) -> Result<Value<'_>, Failure> {
        Ok(self.content.value().ok_or("this item has no members")?.root())
    }

    fn member_row(&self) -> Result<MemberRow<'_>, Failure> {
        Ok(MemberRow::at(self.root()?, &self.address))
    }

    /// Computes the table again, since the one on the screen may lack an edit that was still being
    /// typed.
    fn table(&self, query: &TableQuery, progress: &Progress) -> Result<Shared<Table>, Failure> {
        Table::of(&TableQuery { snapshot: self.snapshot.clone(), ..query.clone() }, progress)
    }

    /// Writes an export to `path` atomically, so a failure leaves no partial file.
    pub(crate) fn export(
        &self,
        export: &Export,
        path: &Path,
        progress: &Progress,
    ) -> Result<(), Failure> {
        if let Some(fault) = &self.content.fault {
            return Err(format!("what is damaged is not exported: {}", fault.message).into());
        }
        let mut file = StagedFile::create(path)?;
        let mut out = BufWriter::new(&mut file);
        let raw_file = self.snapshot.source.files().and_then(|build| build.file(&self.entry.name));
        match export {
            Export::Json => {
                json::write(&mut out, self.root()?, &self.snapshot.catalog.names)?;
                writeln!(out)?;
            }
            Export::Raw => match raw_file.filter(|_| self.entry.kind == EntryKind::Raw) {
                Some(file) => drop(io::copy(&mut file.open()?, &mut out)?),
                None => {
                    let range = chosen_bytes(&self.content, self.member_row().ok().as_ref());
                    out.write_all(&self.content.bytes()[range])?;
                }
            },
            Export::Picture(draw) => {
                let (image, encoder) = (draw(), PngEncoder::new(&mut out));
                encoder.write_image(
                    &image,
                    image.width(),
                    image.height(),
                    ExtendedColorType::Rgba8,
                )?;
            }
            Export::Table(table) => {
                // Without this mark, Excel does not read the file as UTF-8.
                out.write_all("\u{feff}".as_bytes())?;
                write_table(&*self.table(table, progress)?, b',', &mut out, progress)?;
            }
        }
        out.flush()?;
        drop(out);
        Ok(file.publish()?)
    }

    pub(crate) fn copy(&self, copied: &Copied, progress: &Progress) -> Result<String, Failure> {
        let (names, mut out) = (&self.snapshot.catalog.names, Clipboard(Vec::new()));
        match copied {
            Copied::Name => write!(out, "{}", self.entry.name)?,
            Copied::Id => write!(out, "{}", self.entry.key.id)?,
            Copied::Path => write!(out, "{}", self.member_row()?.path)?,
            Copied::Text(text) => write!(out, "{text}")?,
            Copied::Value => match self.member_row()?.value {
                value if child_count(value) > 0 => json::write(&mut out, value, names)?,
                value => write!(out, "{}", text::typed(value.innermost(), names))?,
            },
            Copied::Cell => {
                let mut row = csv::WriterBuilder::new().delimiter(b'\t').from_writer(&mut out);
                row.write_record([spreadsheet_cell(self.member_row()?.value, names)])?;
                drop(row);
                out.0.pop();
            }
            Copied::Bytes => {
                for (number, byte) in self.content.bytes()[self.byte_range()].iter().enumerate() {
                    write!(out, "{}{byte:02x}", if number == 0 { "" } else { " " })?;
                }
            }
            Copied::Table(table) => {
                write_table(&*self.table(table, progress)?, b'\t', &mut out, progress)?
            }
        }
        Ok(String::from_utf8(out.0)?)
    }

    /// The bytes that the selected value owns, or else its own bytes. For the root, the whole item.
    fn byte_range(&self) -> Range<usize> {
        match self.member_row() {
            Ok(member_row) if !member_row.address.is_empty() => {
                owned_bytes(member_row.value).unwrap_or(member_row.value.range())
            }
            _ => 0..self.content.bytes().len(),
        }
    }
}

/// A buffer for the clipboard. A write fails if it would exceed the limit.
struct Clipboard(Vec<u8>);

impl Write for Clipboard {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.0.len() + bytes.len() > MAX_COPIED_BYTES {
            let limit = text::size(MAX_COPIED_BYTES as u64);
            return Err(io::Error::other(format!("the clipboard gets {limit} at most: export it")));
        }
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn write_table(
    table: &Table,
    delimiter: u8,
    out: impl Write,
    progress: &Progress,
) -> Result<(), Failure> {
    let (mut out, names) = (
        csv::WriterBuilder::new().delimiter(delimiter).from_writer(out),
        &table.snapshot.catalog.names,
    );
    out.write_record(table.columns.iter().map(|column| as_text(column.title.clone())))?;
    for row in 0..table.len() {
        progress.step(row, table.len())?;
        out.write_record((0..table.columns.len()).map(|column| match table.cell(row, column) {
            _ if table.is_heading(column) => match table.heading(row) {
                index if index.parse::<u32>().is_ok() => index,
                member => as_text(member),
            },
            Some(cell) => spreadsheet_cell(cell.value, names),
            None => String::new(),
        }))?;
    }
    Ok(out.flush()?)
}

fn spreadsheet_cell(value: Value<'_>, names: &json::Names) -> String {
    /// A spreadsheet rounds integers of this size and above.
    const SIXTEEN_DIGITS: i128 = 10_i128.pow(15);
    let (value, typed) = (value.innermost(), text::typed(value.innermost(), names));
    match value.view() {
        View::Integer(number) if number.abs() < SIXTEEN_DIGITS => typed,
        View::Float(number) if number.is_finite() => typed,
        View::Bool(_) => typed,
        _ => as_text(typed),
    }
}

/// Puts an apostrophe before text that a spreadsheet would run as a formula, or turn into a number,
/// a date or a truth value.
fn as_text(text: String) -> String {
    /// The most letters in a text that a spreadsheet may still read as a number or date, as in
    /// `10:30 PM` or `2024年1月5日`.
    const LETTERS_OF_A_NUMBER: usize = 3;
    const MONTHS: &str =
        "january february march april may june july august september october november december";
    let is_month = |word: &str| word.len() >= 3 && MONTHS.split(' ').any(|it| it.starts_with(word));
    let lower = text.to_lowercase();
    let words = lower.split(|it: char| !it.is_alphabetic()).filter(|word| !is_month(word));
    let start = text.trim_start_matches(|it: char| it.is_whitespace() || it == '"');
    let is_formula = start.starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    let is_number = start.contains(char::is_numeric)
        && !start.starts_with(['[', '{'])
        && words.flat_map(str::chars).count() <= LETTERS_OF_A_NUMBER;
    let is_truth = ["true", "false"].iter().any(|word| text.trim().eq_ignore_ascii_case(word));
    if is_formula || is_number || is_truth || text.starts_with('\'') {
        format!("'{text}")
    } else {
        text
    }
}
