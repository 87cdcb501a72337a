//! `lip dump`.

use crate::{input::Input, item_report::NamesOption, output::Destination, progress};
use anyhow::Result;
use clap::Args;
use lip::value::json::{self, Names};
use lip_tools::{Source, SourceKind};
use std::io::Write;

/// Write a unit as JSON, which `lip build` turns into the same bytes again.
///
/// For a folder or an archive, it writes one JSON object with all the units.
#[derive(Args)]
pub(crate) struct Dump {
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    names: NamesOption,
    /// Accepted so that scripts can give it to every command: the output is always JSON.
    #[arg(long, hide = true)]
    json: bool,
    #[command(flatten)]
    destination: Destination,
}

impl Dump {
    pub(super) fn run(self) -> Result<()> {
        let destination = self.destination.check_is_not_input(self.input.inputs())?;
        let build = self.input.open_as_named()?;
        let source = build.sources().next().expect("one path has been opened");
        let items = source.contents().units.iter().flat_map(|unit| unit.head().items());
        let bar = progress::bytes("Dumping", items.map(|item| item.size as u64).sum());
        if destination.is_terminal() {
            bar.finish_and_clear();
        }
        let names = self.names.open()?.merged_with(&[&build]);
        let dumper = Dumper { source, names: &names, progress: &|size| bar.inc(size as u64) };
        destination.write(|out| match source.kind() {
            SourceKind::Unit => dumper.unit(0, out),
            _ => dumper.all(out),
        })
    }
}

struct Dumper<'a> {
    source: &'a Source,
    names: &'a Names,
    progress: &'a dyn Fn(usize),
}

impl Dumper<'_> {
    fn unit(&self, number: usize, out: &mut dyn Write) -> Result<()> {
        Ok(json::dump_with_names(
            &mut self.source.open_unit(number)?,
            self.names,
            out,
            self.progress,
        )?)
    }

    fn all(&self, out: &mut dyn Write) -> Result<()> {
        let contents = self.source.contents();
        write!(out, "{{\"units\": [")?;
        for (number, unit) in contents.units.iter().enumerate() {
            let name = serde_json::to_string(&unit.name)?;
            let language = serde_json::to_string(&unit.language.map(|it| it.to_string()))?;
            let comma = if number == 0 { "" } else { "," };
            writeln!(out, "{comma}\n{{\"name\": {name}, \"language\": {language}, \"unit\":")?;
            self.unit(number, out)?;
            write!(out, "}}")?;
        }
        let files =
            contents.files.iter().map(|it| serde_json::json!({"name": it.name, "size": it.size}));
        Ok(writeln!(out, "\n], \"files\": {}}}", serde_json::Value::from_iter(files))?)
    }
}
