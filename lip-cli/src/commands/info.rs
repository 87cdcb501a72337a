//! `lip info`.

use crate::{
    input::{Input, class_name},
    output::{Destination, Format},
    summary::Summary,
    table::Table,
};
use anyhow::Result;
use clap::Args;
use lip::{TypeHash, value::UnitReader};
use lip_tools::SourceKind;
use serde::Serialize;
use std::{collections::BTreeMap, fmt};

/// List a unit's target, types and items, or summarise a folder or an archive. Only the tables are
/// read.
#[derive(Args)]
pub(crate) struct Info {
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    destination: Destination,
}

impl Info {
    pub(super) fn run(self) -> Result<()> {
        let destination = self.destination.check_is_not_input(self.input.inputs())?;
        let build = self.input.open_as_named()?;
        let source = build.sources().next().expect("one path has been opened");
        if source.kind() != SourceKind::Unit {
            let summary = Summary::of(source.archive().map(|it| it.header()), source.contents());
            return destination.write(|out| self.format.write(out, &summary));
        }
        let report = UnitReport::of(&mut source.open_unit(0)?);
        destination.write(|out| self.format.write(out, &report))
    }
}

#[derive(Serialize)]
#[serde(tag = "kind", rename = "unit")]
struct UnitReport {
    target: &'static str,
    #[serde(skip)]
    target_in_words: String,
    size: u64,
    head_size: usize,
    raw_size: u64,
    /// The name of a built-in compression, or the id of a game's own codec.
    compression: String,
    block_count: usize,
    stripped: bool,
    languages: Vec<String>,
    types: Vec<TypeRow>,
    items: Vec<ItemRow>,
}

#[derive(Serialize)]
struct TypeRow {
    name: Option<String>,
    id: String,
    version: String,
    item_count: usize,
    size: u64,
}

#[derive(Serialize)]
struct ItemRow {
    name: Option<String>,
    id: String,
    #[serde(rename = "type")]
    ty: Option<String>,
    size: usize,
    align: usize,
    class: String,
    transient: bool,
    content_hash: String,
}

impl UnitReport {
    fn of(unit: &mut UnitReader<'_>) -> Self {
        // The tables are worth seeing even where the schema is damaged or out of date.
        let (schema, head) = (unit.schema().unwrap_or_default(), unit.head());
        let name = |id| schema.as_ref().and_then(|it| it.type_name(id)).map(String::from);
        let mut totals = BTreeMap::<TypeHash, (usize, u64)>::new();
        for item in head.items() {
            let total = totals.entry(item.id.type_hash()).or_default();
            total.0 += 1;
            total.1 += item.size as u64;
        }
        let types = head.types().map(|(id, version)| {
            let (item_count, size) = totals.get(&id).copied().unwrap_or_default();
            TypeRow {
                name: name(id),
                id: id.to_string(),
                version: version.to_string(),
                item_count,
                size,
            }
        });
        let mut types: Vec<_> = types.collect();
        types.sort_by_key(|row| std::cmp::Reverse(row.size));
        let items = head.items().map(|item| ItemRow {
            name: item.name.map(String::from),
            id: item.id.to_string(),
            ty: name(item.id.type_hash()),
            size: item.size,
            align: item.align,
            class: class_name(item.class),
            transient: item.transient,
            content_hash: format!("{:016x}", item.content_hash),
        });
        Self {
            target: head.target().name(),
            target_in_words: head.target().to_string(),
            size: head.unit_size(),
            head_size: head.as_bytes().len(),
            raw_size: head.items().map(|item| item.size as u64).sum(),
            compression: head.codec().map_or_else(
                || head.compression().name().into(),
                |id| id.escape_ascii().to_string(),
            ),
            block_count: head.blocks().len(),
            stripped: head.is_stripped(),
            languages: head.languages().map(|language| language.to_string()).collect(),
            types,
            items: items.collect(),
        }
    }
}

impl fmt::Display for UnitReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "target     {} ({})", self.target, self.target_in_words)?;
        writeln!(f, "file       {} bytes, with a head of {}", self.size, self.head_size)?;
        writeln!(f, "items      {}, of {} bytes in memory", self.items.len(), self.raw_size)?;
        writeln!(f, "blocks     {}, compression {}", self.block_count, self.compression)?;
        writeln!(f, "schema     {}", if self.stripped { "stripped" } else { "included" })?;
        if !self.languages.is_empty() {
            writeln!(f, "languages  {}", self.languages.join(", "))?;
        }
        let mut types = Table::new(["items", "bytes", "version", "type"]);
        for it in &self.types {
            types.row([&it.item_count, &it.size, &it.version, it.name.as_ref().unwrap_or(&it.id)]);
        }
        let mut items = Table::new(["bytes", "align", "class", "type", "name"]);
        for it in &self.items {
            let class = format!("{}{}", it.class, if it.transient { ", transient" } else { "" });
            let ty = it.ty.as_deref().unwrap_or("?");
            items.row([&it.size, &it.align, &class, &ty, it.name.as_ref().unwrap_or(&it.id)]);
        }
        write!(f, "\n{types}\n{items}")
    }
}
