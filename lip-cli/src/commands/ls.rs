//! `lip ls`.

use crate::{output::Format, table::Table};
use anyhow::Result;
use clap::Args;
use lip::{ItemId, Language};
use lip_stream::{Archive, Contents};
use serde::Serialize;
use std::{fmt, path::PathBuf};

/// List what an archive holds.
#[derive(Args)]
pub(crate) struct Ls {
    /// The archive, or the first of its segments.
    archive: PathBuf,
    /// List the items of each unit too.
    #[arg(long)]
    items: bool,
    #[command(flatten)]
    format: Format,
}

#[derive(Serialize)]
struct Listing(Vec<Row>);

#[derive(Serialize)]
struct Row {
    kind: &'static str,
    name: String,
    language: Option<String>,
    /// As stored, or for an item, in memory.
    bytes: u64,
    items: usize,
    offsets: Vec<u64>,
}

impl Ls {
    pub(super) fn run(self) -> Result<()> {
        let archive = Archive::open(&self.archive)?;
        self.format.print(&Listing::of(archive.contents(), self.items))
    }
}

impl Row {
    fn new(kind: &'static str, name: &str, language: Option<Language>) -> Self {
        let language = language.map(|language| language.to_string());
        Self { kind, name: name.into(), language, bytes: 0, items: 0, offsets: Vec::new() }
    }
}

fn name_or_id(name: &str, id: ItemId) -> String {
    if name.is_empty() { id.to_string() } else { name.into() }
}

impl Listing {
    fn of(contents: &Contents, with_items: bool) -> Self {
        let mut rows = Vec::new();
        for unit in &contents.units {
            let (bytes, items, offsets) = (unit.size(), unit.head().items(), unit.copies.clone());
            let row = Row::new("unit", &unit.name, unit.language);
            rows.push(Row { bytes, items: items.len(), offsets, ..row });
            rows.extend(items.filter(|_| with_items).map(|item| {
                let name = name_or_id(item.name.unwrap_or_default(), item.id);
                Row { bytes: item.size as u64, items: 1, ..Row::new("item", &name, unit.language) }
            }));
        }
        rows.extend(contents.files.iter().map(|file| Row {
            bytes: file.size,
            offsets: file.copies.clone(),
            ..Row::new("file", &file.name, None)
        }));
        let lists = contents.lists.iter();
        rows.extend(lists.map(|it| Row { items: it.len(), ..Row::new("list", &it.name, None) }));
        rows.extend(contents.deleted_items.iter().map(|item| Row {
            items: 1,
            ..Row::new("deleted item", &name_or_id(&item.name, item.id), item.language)
        }));
        rows.extend(contents.deleted_files.iter().map(|name| Row::new("deleted file", name, None)));
        Self(rows)
    }
}

impl fmt::Display for Listing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut table = Table::new(["kind", "bytes", "items", "copies", "language", "name"]);
        for Row { kind, name, language, bytes, items, offsets } in &self.0 {
            let language = language.as_deref().unwrap_or("-");
            table.row([kind, bytes, items, &offsets.len(), &language, name]);
        }
        table.fmt(f)
    }
}
