//! Finds a load list's items in the units that are to supply them.

use lip::ItemId;
use lip_stream::archive::{ListedItem, LoadList, Run, UnitEntry};
use std::collections::{HashMap, HashSet};

/// For each item, the units that hold it in ascending order, each with the item's index in that
/// unit.
#[derive(Default)]
pub(super) struct ItemLocations {
    locations: HashMap<ItemId, Vec<(u32, u32)>>,
    unit_count: usize,
}

impl ItemLocations {
    /// Stores `items` in `list`. An item that a `chosen` unit holds becomes part of a run in that
    /// unit, and any other is listed by its id. `chosen` has indices into `units`, in ascending
    /// order.
    pub(super) fn fill(
        &mut self,
        list: &mut LoadList,
        items: &[ListedItem],
        units: &[UnitEntry],
        chosen: &[u32],
    ) {
        self.index_new_units(units);
        let (mut found, mut taken) = (Vec::new(), HashSet::new());
        list.items.clear();
        for item in items {
            let locations = self.locations_in(item.id, chosen);
            if locations.is_empty() {
                list.items.push(*item);
            }
            let is_first =
                |&(unit, _): &(u32, u32)| taken.insert((item.id, units[unit as usize].language));
            found.extend(locations.into_iter().filter(is_first));
        }
        found.sort_unstable();
        let runs = found.chunk_by(|a, b| (a.0, a.1 + 1) == *b);
        let run =
            |run: &[(u32, u32)]| Run { unit: run[0].0, items: run[0].1..run[run.len() - 1].1 + 1 };
        list.runs = runs.map(run).collect();
    }

    fn index_new_units(&mut self, units: &[UnitEntry]) {
        for (unit, entry) in (0..).zip(units).skip(self.unit_count) {
            for (index, item) in (0..).zip(entry.head().items()) {
                self.locations
                    .entry(item.id)
                    .or_insert_with(|| Vec::with_capacity(1))
                    .push((unit, index));
            }
        }
        self.unit_count = units.len();
    }

    /// The locations of an item in the `chosen` units. It iterates over the shorter of the two
    /// lists, with a binary search in the other.
    fn locations_in(&self, id: ItemId, chosen: &[u32]) -> Vec<(u32, u32)> {
        let locations = self.locations.get(&id).map_or(&[][..], Vec::as_slice);
        if locations.len() <= chosen.len() {
            return locations
                .iter()
                .copied()
                .filter(|it| chosen.binary_search(&it.0).is_ok())
                .collect();
        }
        let find =
            |unit| locations.binary_search_by_key(unit, |it| it.0).ok().map(|at| locations[at]);
        chosen.iter().filter_map(find).collect()
    }
}
