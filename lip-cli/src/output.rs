//! Where a command's text goes, and whether it is for people or for programs.

use anyhow::{Result, ensure};
use clap::Args;
use lip::StagedFile;
use serde::Serialize;
use std::{
    borrow::Cow,
    fmt::Display,
    io::{self, BufWriter, IsTerminal, Write},
    path::{Path, PathBuf},
};

/// The `-o` of a command that prints.
#[derive(Args, Default)]
pub(crate) struct Destination {
    /// Write to this file, whole or not at all, in place of standard output.
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

/// Refuses an output of another kind in the place of its own input, which would be lost.
pub(crate) fn check_differ(input: &Path, output: &Path) -> Result<()> {
    let is_same = output.is_file() && same_file::is_same_file(input, output).unwrap_or(false);
    ensure!(!is_same, "{}: the output is the input: choose another", output.display());
    Ok(())
}

impl Destination {
    fn file(&self) -> Option<&Path> {
        self.output.as_deref().filter(|path| path.as_os_str() != "-")
    }

    pub(crate) fn is_file(&self) -> bool {
        self.file().is_some()
    }

    pub(crate) fn is_terminal(&self) -> bool {
        !self.is_file() && io::stdout().is_terminal()
    }

    /// Refuses to write over any of `inputs`.
    pub(crate) fn spare(&self, inputs: impl IntoIterator<Item: AsRef<Path>>) -> Result<&Self> {
        let Some(output) = self.file() else { return Ok(self) };
        inputs.into_iter().try_for_each(|input| check_differ(input.as_ref(), output)).map(|()| self)
    }

    pub(crate) fn write<T>(&self, write: impl FnOnce(&mut dyn Write) -> Result<T>) -> Result<T> {
        if let Some(path) = self.file() {
            let mut file = StagedFile::create(path)?;
            let result = write(&mut file)?;
            return Ok(file.publish().map(|()| result)?);
        }
        let mut out = BufWriter::new(io::stdout().lock());
        let result = write(&mut out)?;
        Ok(out.flush().map(|()| result)?)
    }
}

/// The `--json` of a command that reports.
#[derive(Args, Clone, Copy)]
pub(crate) struct Format {
    /// Report as JSON.
    #[arg(long)]
    pub(crate) json: bool,
}

impl Format {
    /// Writes a report, whose text ends with a line break.
    pub(crate) fn write(
        self,
        out: &mut dyn Write,
        report: &(impl Serialize + Display),
    ) -> Result<()> {
        let text = if self.json {
            serde_json::to_string_pretty(report)? + "\n"
        } else {
            printable(&report.to_string()).into_owned()
        };
        Ok(out.write_all(text.as_bytes())?)
    }

    /// Writes a report to standard output.
    pub(crate) fn print(self, report: &(impl Serialize + Display)) -> Result<()> {
        Destination::default().write(|out| self.write(out, report))
    }
}

/// `text` with the characters that could command a terminal escaped. Line breaks stay.
pub(crate) fn printable(text: &str) -> Cow<'_, str> {
    escape_controls(text, |c| c != '\n')
}

/// `text` from a file, such as a name, made fit to stand within one line.
pub(crate) fn one_line(text: &str) -> Cow<'_, str> {
    escape_controls(text, |_| true)
}

fn escape_controls(text: &str, is_unwanted: impl Fn(char) -> bool) -> Cow<'_, str> {
    let escapes = |c: char| c.is_control() && is_unwanted(c);
    if !text.contains(escapes) {
        return text.into();
    }
    let mut escaped = String::new();
    for c in text.chars() {
        if escapes(c) { escaped.extend(c.escape_default()) } else { escaped.push(c) }
    }
    escaped.into()
}

/// A report of any length, written row by row: as lines, or as a JSON list with a row on each line.
pub(crate) struct Rows<'a> {
    out: &'a mut dyn Write,
    pub(crate) format: Format,
    count: usize,
}

impl<'a> Rows<'a> {
    pub(crate) fn new(out: &'a mut dyn Write, format: Format) -> Self {
        Self { out, format, count: 0 }
    }

    /// Writes a line that only people get.
    pub(crate) fn remark(&mut self, line: impl Display) -> io::Result<()> {
        if self.format.json {
            Ok(())
        } else {
            writeln!(self.out, "{}", one_line(&line.to_string()))
        }
    }

    pub(crate) fn add(&mut self, row: &(impl Serialize + Display)) -> io::Result<()> {
        self.count += 1;
        if !self.format.json {
            return self.remark(row);
        }
        write!(
            self.out,
            "{}\n  {}",
            if self.count == 1 { "[" } else { "," },
            serde_json::to_string(row)?
        )
    }

    /// Ends the report, and returns how many rows it has.
    pub(crate) fn finish(self) -> io::Result<usize> {
        if self.format.json {
            writeln!(self.out, "{}", if self.count == 0 { "[]" } else { "\n]" })?;
        }
        Ok(self.count)
    }
}
