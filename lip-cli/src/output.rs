//! Where a command's text goes, and whether it is for people or for programs.

use anyhow::Result;
use clap::Args;
use lip::StagedFile;
use serde::Serialize;
use std::{
    borrow::Cow,
    fmt::Display,
    io::{self, BufWriter, Write},
    path::PathBuf,
};

/// The `-o` of a command that prints.
#[derive(Args, Default)]
pub(crate) struct Destination {
    /// Write to this file, whole or not at all, in place of standard output.
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

impl Destination {
    pub(crate) fn write<T>(&self, write: impl FnOnce(&mut dyn Write) -> Result<T>) -> Result<T> {
        if let Some(path) = self.output.as_ref().filter(|path| path.as_os_str() != "-") {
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
