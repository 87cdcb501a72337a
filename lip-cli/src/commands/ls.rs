//! `lip ls`.

use crate::{
    input::BuildInput,
    output::{Destination, Format},
    table::Table,
};
use anyhow::Result;
use clap::Args;
use lip::{ItemId, Language};
use lip_stream::archive::{Contents, LoadList};
use lip_tools::Build;
use serde::Serialize;
use std::{collections::HashMap, fmt};

/// List the contents of an archive or a folder. With patches, list what the player gets.
#[derive(Args)]
pub(crate) struct Ls {
    #[command(flatten)]
    input: BuildInput,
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
    entries: Vec<EntryRow<'a>>,
}

#[derive(Default, Serialize)]
struct EntryRow<'a> {
    kind: &'static str,
    /// A stripped item has no name, and nor has its load list.
    name: Option<&'a str>,
    /// Only an item has an id.
    id: Option<String>,
    language: Option<String>,
    /// The stored size. For an item or a load list, the size in memory.
    size: u64,
    item_count: usize,
    offsets: &'a [u64],
    /// The source that supplies the entry, if the build has several.
    #[serde(skip_serializing_if = "Option::is_none")]
    source: Option<String>,
}

impl Ls {
    pub(super) fn run(self) -> Result<()> {
        let build = self.input.open()?;
        let listing = match build.sources().collect::<Vec<_>>()[..] {
            [only] => Listing::of(only.contents(), self.items),
            _ => Listing::for_the_player(&build),
        };
        self.destination
            .check_is_not_input(self.input.inputs())?
            .write(|out| self.format.write(out, &listing))
    }
}

impl<'a> EntryRow<'a> {
    fn new(kind: &'static str, name: &'a str, language: Option<Language>) -> Self {
        let (name, language) =
            (Some(name).filter(|it| !it.is_empty()), language.map(|it| it.to_string()));
        Self { kind, name, language, ..Self::default() }
    }

    /// The row of a load list. A localised item counts with the size of its largest version.
    fn list(list: &'a LoadList, contents: &Contents) -> Self {
        let mut sizes = HashMap::new();
        for item in contents.items_of(list) {
            let size = sizes.entry(item.id).or_insert(0);
            *size = u64::from(item.size).max(*size);
        }
        Self {
            size: sizes.values().sum(),
            item_count: list.len(),
            ..Self::new("list", &list.name, None)
        }
    }

    fn item(kind: &'static str, id: ItemId, name: &'a str, language: Option<Language>) -> Self {
        Self { id: Some(id.to_string()), item_count: 1, ..Self::new(kind, name, language) }
    }
}

impl<'a> Listing<'a> {
    fn of(contents: &'a Contents, with_items: bool) -> Self {
        let mut rows = Vec::new();
        for unit in &contents.units {
            let (items, row) =
                (unit.head().items(), EntryRow::new("unit", &unit.name, unit.language));
            rows.push(EntryRow {
                size: unit.size(),
                item_count: items.len(),
                offsets: &unit.copies,
                ..row
            });
            rows.extend(items.filter(|_| with_items).map(|item| EntryRow {
                size: item.size as u64,
                ..EntryRow::item("item", item.id, item.name.unwrap_or_default(), unit.language)
            }));
        }
        rows.extend(contents.files.iter().map(|file| EntryRow {
            size: file.size,
            offsets: &file.copies,
            ..EntryRow::new("file", &file.name, None)
        }));
        rows.extend(contents.lists.iter().map(|list| EntryRow::list(list, contents)));
        let deleted = contents.deleted_items.iter();
        rows.extend(deleted.map(|it| EntryRow::item("deleted_item", it.id, &it.name, it.language)));
        rows.extend(
            contents.deleted_files.iter().map(|name| EntryRow::new("deleted_file", name, None)),
        );
        Self { entries: rows }
    }

    fn for_the_player(build: &'a Build) -> Self {
        let name = |source: &lip_tools::Source| Some(source.path().display().to_string());
        let items = build.items().map(|item| EntryRow {
            size: item.entry().size as u64,
            source: name(item.source()),
            ..EntryRow::item(
                "item",
                item.id(),
                item.entry().name.unwrap_or_default(),
                item.language(),
            )
        });
        let files = build.files().map(|file| EntryRow {
            size: file.entry().size,
            offsets: &file.entry().copies,
            source: name(file.source()),
            ..EntryRow::new("file", &file.entry().name, None)
        });
        let lists = build.lists().map(|(list, contents)| EntryRow::list(list, contents));
        Self { entries: items.chain(files).chain(lists).collect() }
    }
}

impl fmt::Display for Listing<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut table = Table::new(["kind", "bytes", "items", "copies", "language", "name"]);
        for EntryRow { kind, name, id, language, size, item_count, offsets, source } in
            &self.entries
        {
            let [language, name] =
                [language.as_deref(), name.or(id.as_deref())].map(|it| it.unwrap_or("-"));
            let name =
                source.as_ref().map_or_else(|| name.into(), |it| format!("{name}, from {it}"));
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
