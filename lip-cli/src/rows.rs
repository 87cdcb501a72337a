//! A report of any length, written row by row.

use crate::{
    output::Format,
    text::{one_line, printable},
};
use serde::Serialize;
use std::{
    fmt::Display,
    io::{self, Write},
};

/// Writes rows as lines of text, or as a JSON object with one list that has a row on each line.
pub(crate) struct Rows<'a> {
    out: &'a mut dyn Write,
    format: Format,
    count: usize,
}

impl<'a> Rows<'a> {
    /// Starts a report. In JSON, `key` names the list of rows.
    pub(crate) fn start(out: &'a mut dyn Write, format: Format, key: &str) -> io::Result<Self> {
        if format.json {
            write!(out, "{{\"{key}\": [")?;
        }
        Ok(Self { out, format, count: 0 })
    }

    /// Writes a line in a text report, and nothing in JSON.
    pub(crate) fn remark(&mut self, line: impl Display) -> io::Result<()> {
        if self.format.json {
            return Ok(());
        }
        writeln!(self.out, "{}", one_line(&line.to_string()))
    }

    /// Writes several complete lines in a text report, and nothing in JSON.
    pub(crate) fn paragraph(&mut self, lines: impl Display) -> io::Result<()> {
        if self.format.json {
            return Ok(());
        }
        self.out.write_all(printable(&lines.to_string()).as_bytes())
    }

    pub(crate) fn add(&mut self, row: &(impl Serialize + Display)) -> io::Result<()> {
        self.count += 1;
        if !self.format.json {
            return self.remark(row);
        }
        let comma = if self.count == 1 { "" } else { "," };
        write!(self.out, "{comma}\n  {}", serde_json::to_string(row)?)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.count == 0
    }

    /// Ends the report. The JSON gets the members `totals` after the list.
    pub(crate) fn finish(self, totals: &[(&str, serde_json::Value)]) -> io::Result<()> {
        if self.format.json {
            write!(self.out, "\n]")?;
            totals.iter().try_for_each(|(key, total)| write!(self.out, ", \"{key}\": {total}"))?;
            writeln!(self.out, "}}")?;
        }
        Ok(())
    }
}

/// The value of a `--limit`, where 0 means no limit.
pub(crate) fn limit_or_all(limit: usize) -> usize {
    if limit == 0 { usize::MAX } else { limit }
}
