//! `lip ls`.

use crate::{
    archive_file,
    output::{Destination, Format},
    table::Table,
};
use anyhow::Result;
use clap::Args;
use lip::{ItemId, Language};
use lip_stream::archive::Contents;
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
    #[command(flatten)]
    destination: Destination,
}

#[derive(Serialize)]
struct Listing<'a> {
    entries: Vec<Row<'a>>,
}

#[derive(Default, Serialize)]
struct Row<'a> {
    kind: &'static str,
    /// A stripped item has none, and nor has its load list.
    name: Option<&'a str>,
    /// Of an item.
    id: Option<String>,
    language: Option<String>,
    /// As stored, or for an item, in memory.
    size: u64,
    item_count: usize,
    offsets: &'a [u64],
}

impl Ls {
    pub(super) fn run(self) -> Result<()> {
        let archive = archive_file::open(&self.archive)?;
        let listing = Listing::of(archive.contents(), self.items);
        self.destination.spare([&self.archive])?.write(|out| self.format.write(out, &listing))
    }
}

impl<'a> Row<'a> {
    fn new(kind: &'static str, name: &'a str, language: Option<Language>) -> Self {
        let (name, language) =
            (Some(name).filter(|it| !it.is_empty()), language.map(|it| it.to_string()));
        Self { kind, name, language, ..Self::default() }
    }

    fn item(kind: &'static str, id: ItemId, name: &'a str, language: Option<Language>) -> Self {
        Self { id: Some(id.to_string()), item_count: 1, ..Self::new(kind, name, language) }
    }
}

impl<'a> Listing<'a> {
    fn of(contents: &'a Contents, with_items: bool) -> Self {
        let mut rows = Vec::new();
        for unit in &contents.units {
            let (items, row) = (unit.head().items(), Row::new("unit", &unit.name, unit.language));
            rows.push(Row {
                size: unit.size(),
                item_count: items.len(),
                offsets: &unit.copies,
                ..row
            });
            rows.extend(items.filter(|_| with_items).map(|item| Row {
                size: item.size as u64,
                ..Row::item("item", item.id, item.name.unwrap_or_default(), unit.language)
            }));
        }
        rows.extend(contents.files.iter().map(|file| Row {
            size: file.size,
            offsets: &file.copies,
            ..Row::new("file", &file.name, None)
        }));
        let lists = contents.lists.iter();
        rows.extend(
            lists.map(|it| Row { item_count: it.len(), ..Row::new("list", &it.name, None) }),
        );
        let deleted = contents.deleted_items.iter();
        rows.extend(deleted.map(|it| Row::item("deleted_item", it.id, &it.name, it.language)));
        rows.extend(contents.deleted_files.iter().map(|name| Row::new("deleted_file", name, None)));
        Self { entries: rows }
    }
}

impl fmt::Display for Listing<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut table = Table::new(["kind", "bytes", "items", "copies", "language", "name"]);
        for Row { kind, name, id, language, size, item_count, offsets } in &self.entries {
            let [language, name] =
                [language.as_deref(), name.or(id.as_deref())].map(|it| it.unwrap_or("-"));
            table.row([
                &kind.replace('_', " "),
                size,
                item_count,
                &offsets.len(),
                &language,
                &name,
            ]);
        }
        table.fmt(f)
    }
}
