//! The assets that wait for room in the storage, gathered by the parts that have them.

use crate::{MountId, Priority, mount::Place};
use lip::ItemId;
use std::collections::BTreeMap;

/// A mount, the number of one of its units, and that of a part. They sort as a disc has them.
pub(super) type PartKey = (MountId, u32, usize);

#[derive(Default)]
pub(super) struct Queue {
    /// By priority. An asset may be in several, and may have stopped waiting.
    parts: [BTreeMap<PartKey, Vec<ItemId>>; 3],
    /// Where the unit of the last asset lies.
    last: u64,
}

pub(super) fn key_of(place: &Place) -> PartKey {
    (place.mount, place.unit_number, place.unit.entry.parts.number_of(place.index as usize))
}

impl Queue {
    pub(super) fn add(&mut self, id: ItemId, place: &Place, priority: Priority) {
        self.parts[priority as usize].entry(key_of(place)).or_default().push(id);
        self.last = place.unit.entry.copies[0];
    }

    /// The copy to read: the `preferred` one, one that is read anyway, or the nearest to the last.
    pub(super) fn choose(
        &self,
        mut places: Vec<Place>,
        preferred: Option<&Place>,
    ) -> Option<Place> {
        if places.len() <= 1 {
            return places.pop();
        }
        places.into_iter().min_by_key(|place| {
            let unit = (place.mount, place.unit_number);
            let is_preferred = preferred.is_some_and(|it| (it.mount, it.unit_number) == unit);
            let key = key_of(place);
            let is_queued = self.parts.iter().any(|parts| parts.contains_key(&key));
            let copies = place.unit.entry.copies.iter();
            (!is_preferred, !is_queued, copies.map(|copy| copy.abs_diff(self.last)).min())
        })
    }

    /// The first part of `priority`, with its assets of all priorities.
    pub(super) fn pop(&mut self, priority: Priority) -> Option<(PartKey, Vec<ItemId>)> {
        let (key, mut ids) = self.parts[priority as usize].pop_first()?;
        ids.extend(self.parts.iter_mut().filter_map(|parts| parts.remove(&key)).flatten());
        ids.sort_unstable();
        ids.dedup();
        Some((key, ids))
    }

    pub(super) fn len(&self, priority: Priority) -> usize {
        self.parts[priority as usize].len()
    }

    pub(super) fn is_empty(&self) -> bool {
        self.parts.iter().all(BTreeMap::is_empty)
    }
}
