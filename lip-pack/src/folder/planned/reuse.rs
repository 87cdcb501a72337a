//! Reuses the layout of a previous stable archive unit by unit, without planning again.
//!
//! Even a plan that starts from the previous layout moves a few small items, and each move would
//! change a whole segment. So every item stays in the units that it was in, and new items get units
//! of their own.

use super::{
    buckets::{PlannedEntry, Schedule, bucket_of},
    inventory::{Inventory, InventoryItem},
};
use lip::storage::Parts;
use lip_stream::archive::{Contents, UnitEntry};
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

/// If more than this share of the items' bytes is new, the previous layout is not reused.
const MAX_NEW_SHARE: f64 = 0.25;

impl<'a> Inventory<'a> {
    /// Schedules the entries as the `previous` build has them. Also returns the bytes of the copies
    /// that are new or changed. Returns `None` if `previous` was not planned, or has too little in
    /// common with this build.
    pub(super) fn reuse_layout(&'a self, previous: &Contents) -> Option<(Schedule<'a>, u64)> {
        let buckets = previous.units.iter().map(|unit| bucket_of(&unit.name));
        let last_bucket = buckets.collect::<Option<BTreeSet<_>>>()?.pop_last()?;
        let numbers =
            self.items.iter().zip(0..).map(|(it, n)| ((it.entry.id, it.unit.language), n));
        let mut reused = LayoutReuse {
            inventory: self,
            numbers: numbers.collect(),
            new: (0..self.items.len() as u32).collect(),
            changed_bytes: 0,
        };
        let mut entries = Vec::new();
        // For each previous unit, the index of the entry that replaces it.
        let mut successors = vec![None; previous.units.len()];
        for (unit, successor) in previous.units.iter().zip(&mut successors) {
            if let Some(planned) = reused.unit(unit) {
                *successor = Some(entries.len());
                entries.push(planned);
            }
        }

        let size = |&asset: &u32| self.manifest.assets[asset as usize].size;
        let new_bytes: u64 = reused.new.iter().map(size).sum();
        let all_bytes: u64 = (0..self.items.len() as u32).map(|it| size(&it)).sum();
        if new_bytes as f64 > MAX_NEW_SHARE * all_bytes as f64 {
            return None;
        }
        let mut new_buckets = BTreeMap::<_, Vec<_>>::new();
        for &asset in &reused.new {
            let key =
                (&self.items[asset as usize].needed_by, self.manifest.assets[asset as usize].group);
            new_buckets.entry(key).or_default().push(asset);
        }
        for (assets, bucket) in new_buckets.values().zip(last_bucket as usize + 1..) {
            entries.extend(self.bucket_entries(bucket, assets));
        }
        entries.extend(self.source.contents.files.iter().map(PlannedEntry::File));
        let reads = self.reads(&entries, previous, &successors);
        let changed_bytes = reused.changed_bytes + new_bytes + self.changed_file_bytes(previous);
        Some((Schedule { entries, reads }, changed_bytes))
    }

    /// The entries that each list reads: the same units as before, plus the first copy of each item
    /// that those lack.
    fn reads(
        &self,
        entries: &[PlannedEntry<'_>],
        previous: &Contents,
        successors: &[Option<usize>],
    ) -> Vec<Vec<usize>> {
        let key = |item: &InventoryItem<'_>| (item.entry.id, item.unit.language);
        let mut entries_with_item = HashMap::<_, Vec<_>>::new();
        for (number, planned) in entries.iter().enumerate() {
            planned
                .items()
                .for_each(|item| entries_with_item.entry(key(item)).or_default().push(number));
        }
        let old_lists: HashMap<_, _> = previous.lists.iter().map(|it| (it.name_hash, it)).collect();
        let old_reads = self.lists.iter().map(|list| {
            let runs = old_lists.get(&list.name_hash).into_iter().flat_map(|old| &old.runs);
            runs.filter_map(|run| successors[run.unit as usize]).collect::<BTreeSet<_>>()
        });
        let mut reads: Vec<_> = old_reads.collect();
        for item in &self.items {
            for &region in &item.needed_by {
                let (reads, entries_with_item) =
                    (&mut reads[region as usize], &entries_with_item[&key(item)]);
                if !entries_with_item.iter().any(|planned| reads.contains(planned)) {
                    reads.insert(entries_with_item[0]);
                }
            }
        }
        reads.into_iter().map(Vec::from_iter).collect()
    }

    fn changed_file_bytes(&self, previous: &Contents) -> u64 {
        let old: HashSet<_> = previous
            .files
            .iter()
            .map(|it| (it.name_hash(), Some(it.checksum.to_string())))
            .collect();
        let files =
            self.source.contents.files.iter().zip(&self.manifest.assets[self.items.len()..]);
        let changed =
            files.filter(|(file, asset)| !old.contains(&(file.name_hash(), asset.hash.clone())));
        changed.map(|(_, asset)| asset.size).sum()
    }
}

struct LayoutReuse<'a> {
    inventory: &'a Inventory<'a>,
    numbers: HashMap<(lip::ItemId, Option<lip::Language>), u32>,
    /// The items that have not been found in any previous unit so far.
    new: BTreeSet<u32>,
    changed_bytes: u64,
}

impl<'a> LayoutReuse<'a> {
    /// The entry for the previous unit `old`, with those of its items that still exist, in the same
    /// blocks. Returns `None` if no item is left.
    fn unit(&mut self, old: &UnitEntry) -> Option<PlannedEntry<'a>> {
        let (parts, mut blocks) = (Parts::new(old.head().clone()), Vec::new());
        for part in (0..).map_while(|number| parts.get(number)) {
            let block: Vec<_> =
                part.item_indices().filter_map(|index| self.item(old, index)).collect();
            if !block.is_empty() {
                blocks.push(block);
            }
        }
        (!blocks.is_empty()).then(|| PlannedEntry::Unit { name: old.name.clone(), blocks })
    }

    fn item(&mut self, unit: &UnitEntry, index: usize) -> Option<&'a InventoryItem<'a>> {
        let (old, inventory) = (unit.item(index)?, self.inventory);
        let number = *self.numbers.get(&(old.id, unit.language))?;
        let item = &inventory.items[number as usize];
        if inventory.source.strips(item.unit) != unit.is_stripped() {
            return None;
        }
        self.new.remove(&number);
        if item.entry.content_hash != old.content_hash {
            self.changed_bytes += inventory.manifest.assets[number as usize].size;
        }
        Some(item)
    }
}
