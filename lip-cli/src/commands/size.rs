//! `lip size`.

use crate::{
    graph::GraphOptions,
    input::{BuildInput, check_language, class_name},
    progress,
    rows::limit_or_all,
    table::Table,
};
use anyhow::Result;
use clap::Args;
use lip::Language;
use lip_tools::RegionSize;
use serde::Serialize;
use std::{collections::BTreeMap, fmt};

/// Show what each region costs with all that it needs, or what one item or region is made of.
///
/// A region is a load list, or an item or raw file that no load list loads and nothing needs. Its
/// exclusive size is what no other region needs, which is what removing the region would save.
#[derive(Args)]
pub(crate) struct Size {
    #[command(flatten)]
    input: BuildInput,
    /// A region, a raw file, or an item: its name, TYPE:NAME, or its id.
    item: Option<String>,
    /// Show at most this many rows, or all with 0. The largest in memory come first.
    #[arg(long, value_name = "COUNT", default_value_t = 20)]
    limit: usize,
    /// Count localised items in this language [default: the first in alphabetical order].
    #[arg(long, value_name = "TAG")]
    language: Option<Language>,
    #[command(flatten)]
    options: GraphOptions,
}

#[derive(Serialize)]
struct Cost {
    /// The number of items and raw files.
    item_count: u64,
    memory_size: u64,
    class_sizes: BTreeMap<String, u64>,
    disc_size: u64,
}

#[derive(Serialize)]
struct RegionRow {
    name: String,
    total: Cost,
    exclusive: Cost,
    shared: Cost,
}

#[derive(Serialize)]
struct Overview {
    regions: Vec<RegionRow>,
    omitted_count: usize,
}

#[derive(Serialize)]
struct Breakdown {
    #[serde(flatten)]
    region: RegionRow,
    parts: Vec<AssetRow>,
    omitted_count: usize,
}

#[derive(Serialize)]
struct AssetRow {
    name: String,
    /// The item's memory class. A raw file has none.
    class: Option<String>,
    memory_size: u64,
    disc_size: u64,
    shared: bool,
}

impl Cost {
    fn of(cost: lip_tools::Cost) -> Self {
        let class_sizes =
            cost.memory_by_class().map(|(class, size)| (class_name(class), size)).collect();
        Self {
            item_count: cost.count(),
            memory_size: cost.memory(),
            class_sizes,
            disc_size: cost.disc(),
        }
    }

    fn classes(&self) -> [u64; 3] {
        ["main", "gpu", "auxiliary"].map(|class| self.class_sizes[class])
    }
}

impl RegionRow {
    fn of(size: RegionSize) -> Self {
        let [total, exclusive, shared] = [size.total(), size.exclusive, size.shared].map(Cost::of);
        Self { name: size.name, total, exclusive, shared }
    }
}

impl Size {
    pub(super) fn run(self) -> Result<()> {
        let (build, limit) = (self.options.open(&self.input)?, limit_or_all(self.limit));
        check_language(&build, self.language)?;
        let graph = self.options.graph(&build)?;
        let Some(name) = &self.item else {
            let sizes = graph.sizes(self.language, &progress::share("Adding up"));
            let omitted_count = sizes.len().saturating_sub(limit);
            let regions = sizes.into_iter().take(limit).map(RegionRow::of).collect();
            return self.options.write(&Overview { regions, omitted_count });
        };
        let found = graph.size_of(name, self.language)?;
        let parts = found.parts.iter().take(limit).map(|part| AssetRow {
            name: part.asset.to_string(),
            class: part
                .cost
                .memory_by_class()
                .find(|&(_, size)| size > 0)
                .map(|it| class_name(it.0)),
            memory_size: part.cost.memory(),
            disc_size: part.cost.disc(),
            shared: part.is_shared,
        });
        let (parts, omitted_count) = (parts.collect(), found.parts.len().saturating_sub(limit));
        let report = Breakdown { region: RegionRow::of(found.size), parts, omitted_count };
        self.options.write(&report)
    }
}

fn write_omitted(f: &mut fmt::Formatter<'_>, count: usize) -> fmt::Result {
    if count == 0 { Ok(()) } else { writeln!(f, "and {count} more: see them with --limit 0") }
}

impl fmt::Display for Overview {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut table = Table::new([
            "memory",
            "exclusive",
            "shared",
            "main",
            "gpu",
            "auxiliary",
            "disc",
            "exclusive",
            "items",
            "region",
        ]);
        for RegionRow { name, total, exclusive, shared } in &self.regions {
            let [main, gpu, auxiliary] = &total.classes();
            table.row([
                &total.memory_size,
                &exclusive.memory_size,
                &shared.memory_size,
                main,
                gpu,
                auxiliary,
                &total.disc_size,
                &exclusive.disc_size,
                &total.item_count,
                name,
            ]);
        }
        table.fmt(f).and_then(|()| write_omitted(f, self.omitted_count))
    }
}

impl fmt::Display for Breakdown {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let RegionRow { name, total, exclusive, shared } = &self.region;
        let mut sums = Table::new([
            "memory",
            "main",
            "gpu",
            "auxiliary",
            "disc",
            "items",
            &crate::text::one_line(name),
        ]);
        for (label, cost) in [("in all", total), ("exclusive", exclusive), ("shared", shared)] {
            let [main, gpu, auxiliary] = &cost.classes();
            sums.row([
                &cost.memory_size,
                main,
                gpu,
                auxiliary,
                &cost.disc_size,
                &cost.item_count,
                &label,
            ]);
        }
        let mut parts = Table::new(["memory", "class", "disc", "use", "name"]);
        for it in &self.parts {
            let (class, usage) = (
                it.class.as_deref().unwrap_or("-"),
                if it.shared { "shared" } else { "exclusive" },
            );
            parts.row([&it.memory_size, &class, &it.disc_size, &usage, &it.name]);
        }
        write!(f, "{sums}\n{parts}").and_then(|()| write_omitted(f, self.omitted_count))
    }
}
