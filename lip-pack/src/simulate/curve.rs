//! Describes an archive to the planner, to learn what other budgets would give.

use super::Simulator;
use crate::{Asset, Manifest, Region};
use lip_stream::archive::LoadList;
use std::{collections::HashMap, ops::RangeInclusive};

/// Each budget's position between the smallest and the largest. The steps are closest at the start,
/// where extra space gains most.
const STEPS: [f64; 7] = [0.0, 0.015, 0.05, 0.12, 0.25, 0.5, 1.0];

pub(super) fn budgets(range: RangeInclusive<u64>, capacity: Option<u64>) -> Vec<u64> {
    let (least, most) = range.into_inner();
    let spare = most.min(capacity.unwrap_or(most)).saturating_sub(least);
    let mut budgets = STEPS.map(|step| least + (spare as f64 * step) as u64).to_vec();
    budgets.dedup();
    budgets
}

impl Simulator<'_> {
    /// A manifest with each item and raw file of the archive once. Regions need the items of the
    /// simulator's language.
    pub(super) fn manifest(&self) -> Manifest {
        let contents = self.archive.contents();
        let (mut assets, mut numbers) = (Vec::new(), HashMap::new());
        for unit in &contents.units {
            for (item, size) in unit.head().items().zip(unit.stored_sizes()) {
                numbers.entry((item.id, unit.language)).or_insert_with(|| {
                    assets.push(Asset::new("", size));
                    assets.len() as u32 - 1
                });
            }
        }
        assets.extend(contents.files.iter().map(|file| Asset::new("", file.size)));
        let region = |(list, &weight): (&LoadList, &f64)| {
            let ids = contents.items_of(list).map(|item| item.id);
            let found =
                ids.filter_map(|id| numbers.get(&(id, self.language)).or(numbers.get(&(id, None))));
            Region { weight, ..Region::new(&list.name, found.copied()) }
        };
        let regions = contents.lists.iter().zip(&self.weights).map(region).collect();
        let (header, mut manifest) = (self.archive.header(), Manifest::new(assets, regions));
        manifest.framing.disc = header.size() - header.contents().start;
        manifest.framing.bucket = header.sector_size().into();
        manifest
    }
}
