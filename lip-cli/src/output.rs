//! Where a command's text goes, and whether it is for people or for programs.

use crate::text::printable;
use anyhow::{Context, Result, ensure};
use clap::{
    Args,
    builder::{PathBufValueParser, TypedValueParser},
};
use lip::StagedFile;
use lip_tools::{SourceKind, limits::MAX_LISTED};
use serde::Serialize;
use std::{
    fmt::Display,
    io::{self, BufWriter, IsTerminal, Write},
    path::{Path, PathBuf},
    process::ExitCode,
};

/// The `-o` of a command that prints.
#[derive(Args, Default)]
pub(crate) struct Destination {
    /// Write to this file instead of standard output. The file is replaced whole or not at all.
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

/// Fails if `output` would overwrite `input` or a part of it. It is for outputs of another kind,
/// which would destroy the input.
pub(crate) fn check_differ(input: &Path, output: &Path) -> Result<()> {
    let is_same = output.is_file() && same_file::is_same_file(input, output).unwrap_or(false);
    ensure!(!is_same, "{}: the output is the input: choose another", output.display());
    ensure!(
        !is_part_of(input, output),
        "{}: the output is part of the input: choose another",
        output.display()
    );
    Ok(())
}

/// Whether `file` exists, and is a unit of the folder `build` or a segment of that archive.
fn is_part_of(build: &Path, file: &Path) -> bool {
    let (Ok(build), Ok(file)) = (build.canonicalize(), file.canonicalize()) else { return false };
    let extension = file.extension().unwrap_or_default().to_string_lossy();
    match SourceKind::of(&build) {
        SourceKind::Folder => extension == "lip" && file.starts_with(&build),
        SourceKind::Archive => extension.parse::<u16>().is_ok() && file.with_extension("") == build,
        _ => false,
    }
}

/// Tells the user of something that has not stopped the command.
pub(crate) fn warn(message: impl Display) {
    // With standard error closed, nobody is there to tell.
    _ = writeln!(io::stderr(), "warning: {}", printable(&message.to_string()));
}

/// Warns of the first few of `all`, and counts the rest.
pub(crate) fn warn_of_each(what: &str, all: &[impl Display]) {
    all.iter().take(MAX_LISTED).for_each(|it| warn(format_args!("{what}: {it}")));
    if all.len() > MAX_LISTED {
        warn(format_args!("{what}: {} more", all.len() - MAX_LISTED));
    }
}

pub(crate) fn warn_of_read_only(path: &Path) {
    warn(format_args!("{} is read-only, and is replaced all the same", path.display()));
}

/// Creates the parent folder of `output`, and warns if a read-only file is to be replaced.
pub(crate) fn prepare(output: &Path) -> Result<()> {
    if output.metadata().is_ok_and(|it| it.is_file() && it.permissions().readonly()) {
        warn_of_read_only(output);
    }
    let made = output.parent().map_or(Ok(()), std::fs::create_dir_all);
    made.with_context(|| output.display().to_string())
}

/// Parses the `-o` of a command that cannot write to standard output, and so refuses `-`.
pub(crate) fn real_path() -> impl TypedValueParser<Value = PathBuf> {
    PathBufValueParser::new().try_map(|path| match path.as_os_str() == "-" {
        true => Err("this command cannot write to standard output: give a path"),
        false => Ok(path),
    })
}

/// Whether `error` means that the reader has closed the pipe, as `head` does.
pub(crate) fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.chain().any(|error| {
        let cause = match error.downcast_ref().map(lip::Error::kind) {
            Some(lip::ErrorKind::Io(cause)) => Some(cause),
            _ => error.downcast_ref::<io::Error>(),
        };
        cause.is_some_and(|cause| cause.kind() == io::ErrorKind::BrokenPipe)
    })
}

/// The exit code: 1 if the command `has_found` something, even if the reader closed the pipe early.
pub(crate) fn exit_code(written: Result<()>, has_found: bool) -> Result<ExitCode> {
    match written {
        Err(error) if !is_closed_pipe(&error) => Err(error),
        _ => Ok(ExitCode::from(u8::from(has_found))),
    }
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
    pub(crate) fn check_is_not_input(
        &self,
        inputs: impl IntoIterator<Item: AsRef<Path>>,
    ) -> Result<&Self> {
        let Some(output) = self.file() else { return Ok(self) };
        inputs.into_iter().try_for_each(|input| check_differ(input.as_ref(), output)).map(|()| self)
    }

    pub(crate) fn write<T>(&self, write: impl FnOnce(&mut dyn Write) -> Result<T>) -> Result<T> {
        if let Some(path) = self.file() {
            prepare(path)?;
            let mut file = NamedFile(StagedFile::create(path)?, path);
            let result = write(&mut file)?;
            return Ok(file.0.publish().map(|()| result)?);
        }
        let mut out = BufWriter::new(io::stdout().lock());
        let result = write(&mut out)?;
        Ok(out.flush().map(|()| result)?)
    }
}

/// An output whose errors say which file it is.
struct NamedFile<'a>(StagedFile, &'a Path);

impl NamedFile<'_> {
    fn blame(&self, error: &io::Error) -> io::Error {
        io::Error::new(error.kind(), format!("cannot write {}: {error}", self.1.display()))
    }
}

impl Write for NamedFile<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes).map_err(|error| self.blame(&error))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush().map_err(|error| self.blame(&error))
    }
}

/// The `--json` of a command that reports.
#[derive(Args, Clone, Copy)]
pub(crate) struct Format {
    /// Report as one JSON object.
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
