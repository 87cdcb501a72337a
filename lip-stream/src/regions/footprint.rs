//! The memory that sets of regions take, where an item that they share counts once.

use super::{RegionError, RegionId, RegionMap};
use crate::archive::{Contents, LoadList};
use lip::{ItemId, MemoryClass};
use std::collections::HashMap;

/// A compacting pool rounds each item's size up to a multiple of this.
const SIZE_STEP: u64 = 16;

pub(super) struct Footprints {
    /// For each region, the indices of its items in `sizes`.
    items: Vec<Vec<usize>>,
    /// For each item, its size in bytes and the number of the last sum that counted it.
    sizes: Vec<(u64, u64)>,
    sums: u64,
}

/// The items of `list` in `class`, with the most that each can take with its alignment.
fn sizes(contents: &Contents, list: &LoadList, class: Option<MemoryClass>) -> Vec<(ItemId, u64)> {
    let in_runs = list.runs.iter().flat_map(|run| {
        let unit = contents.units.get(run.unit as usize);
        run.items.clone().map_while(move |index| unit?.item(index as usize))
    });
    let in_runs = in_runs.filter(|item| class.is_none_or(|class| item.class == class));
    (in_runs.map(|item| (item.id, item.size as u64, item.align as u64)))
        .chain(list.items.iter().map(|item| (item.id, item.size.into(), SIZE_STEP)))
        .map(|(id, size, align)| {
            (id, size.next_multiple_of(SIZE_STEP) + align.saturating_sub(SIZE_STEP))
        })
        .collect()
}

impl Footprints {
    pub(super) fn new(
        map: &RegionMap,
        contents: &Contents,
        class: Option<MemoryClass>,
    ) -> Result<Self, RegionError> {
        let lists: HashMap<_, _> = contents.lists.iter().map(|it| (it.name_hash, it)).collect();
        let mut this = Self { items: Vec::new(), sizes: Vec::new(), sums: 0 };
        let mut numbers = HashMap::new();
        for name in map.ids().map(|region| map.name(region)) {
            let list = lists
                .get(&ItemId::hash_of(name))
                .ok_or_else(|| RegionError::NoList(name.into()))?;
            let items = sizes(contents, list, class).into_iter().map(|(id, size)| {
                let number = *numbers.entry(id).or_insert(this.sizes.len());
                this.sizes.resize(numbers.len(), (0, 0));
                // An item that comes in several languages counts with its largest.
                this.sizes[number].0 = size.max(this.sizes[number].0);
                number
            });
            let items = items.collect();
            this.items.push(items);
        }
        Ok(this)
    }

    /// Returns the bytes of `regions`, and excludes their items from all later sums.
    pub(super) fn take(&mut self, regions: &[RegionId]) -> u64 {
        let bytes = self.sum(regions.iter().copied());
        for &item in regions.iter().flat_map(|region| &self.items[region.index()]) {
            self.sizes[item].0 = 0;
        }
        bytes
    }

    pub(super) fn sum(&mut self, regions: impl Iterator<Item = RegionId>) -> u64 {
        self.sums += 1;
        let mut bytes = 0;
        for &item in regions.flat_map(|region| &self.items[region.index()]) {
            let (size, last_sum) = &mut self.sizes[item];
            if *last_sum != self.sums {
                *last_sum = self.sums;
                bytes += *size;
            }
        }
        bytes
    }
}
