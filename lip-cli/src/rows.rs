//! A report of any length, written row by row.

use crate::{output::Format, text::one_line};
use serde::Serialize;
use std::{
    fmt::Display,
    io::{self, Write},
};

/// Writes lines, or a JSON object with one list, which has a row on each line.
pub(crate) struct Rows<'a> {
    out: &'a mut dyn Write,
    format: Format,
    count: usize,
}

impl<'a> Rows<'a> {
    /// `key` names the list.
    pub(crate) fn start(out: &'a mut dyn Write, format: Format, key: &str) -> io::Result<Self> {
        if format.json {
            write!(out, "{{\"{key}\": [")?;
        }
        Ok(Self { out, format, count: 0 })
    }

    /// Writes a line that only people get.
    pub(crate) fn remark(&mut self, line: impl Display) -> io::Result<()> {
        if self.format.json {
            return Ok(());
        }
        writeln!(self.out, "{}", one_line(&line.to_string()))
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

    /// Ends the report. The JSON gets `totals` after the list.
    pub(crate) fn finish(self, totals: &[(&str, usize)]) -> io::Result<()> {
        if self.format.json {
            write!(self.out, "\n]")?;
            totals.iter().try_for_each(|(key, total)| write!(self.out, ", \"{key}\": {total}"))?;
            writeln!(self.out, "}}")?;
        }
        Ok(())
    }
}
