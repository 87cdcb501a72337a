//! The contents of one mount, indexed for lookups.

use super::{MountedUnit, raw::MountedFile, suggestion::SharedHeads};
use crate::archive::{Contents, LoadList, UnitEntry};
use lip::{Error, ItemId, Language};
use std::{
    collections::{BTreeMap, BTreeSet, HashMap, HashSet},
    io,
    sync::Arc,
};

/// An item's id, the number of its unit, and its index in that unit's head. A row may be stale.
pub(super) type CatalogRow = (ItemId, u32, u32);

pub(super) struct Catalog {
    pub(super) location: String,
    /// The units by number. A loose file that has been removed leaves `None`.
    units: Vec<Option<Arc<MountedUnit>>>,
    pub(super) heads: SharedHeads,
    numbers: BTreeMap<String, u32>,
    /// The rows from the time of mounting, sorted for binary search.
    table: Vec<CatalogRow>,
    /// The rows that have been added since `table` was built.
    added: BTreeSet<CatalogRow>,
    filter: BloomFilter,
    pub(super) deleted: HashSet<(ItemId, Option<Language>)>,
    pub(super) lists: HashMap<u64, Arc<LoadList>>,
    /// The raw files by name hash. `None` marks a file that this mount deletes.
    pub(super) files: BTreeMap<u64, Option<MountedFile>>,
}

/// A Bloom filter of name hashes, so that a lookup can skip hundreds of mods quickly.
struct BloomFilter(Box<[u64]>);

impl BloomFilter {
    fn with_room_for(items: usize) -> Self {
        Self(vec![0; (items / 4).max(16).next_power_of_two()].into())
    }

    /// The index of an id's word in the filter, and a mask of its two bits.
    fn bits(&self, id: ItemId) -> (usize, u64) {
        let hash = id.name_hash();
        (hash as usize & (self.0.len() - 1), 1 << (hash >> 58) | 1 << (hash >> 32 & 63))
    }

    fn add(&mut self, id: ItemId) {
        let (word, bits) = self.bits(id);
        self.0[word] |= bits;
    }

    fn may_have(&self, id: ItemId) -> bool {
        let (word, bits) = self.bits(id);
        self.0[word] & bits == bits
    }
}

fn rows(number: u32, entry: &UnitEntry) -> impl Iterator<Item = CatalogRow> {
    (0..).zip(entry.head().items()).map(move |(index, item)| (item.id, number, index))
}

impl Catalog {
    pub(super) fn new(location: &str, contents: Contents) -> Self {
        let Contents { units, files, lists, deleted_items, deleted_files, .. } = contents;
        let mut table: Vec<_> = (0..).zip(&units).flat_map(|(n, unit)| rows(n, unit)).collect();
        table.sort_unstable();
        let mut filter = BloomFilter::with_room_for(table.len() + deleted_items.len());
        for &(id, ..) in &table {
            filter.add(id);
        }
        for deletion in &deleted_items {
            filter.add(deletion.id);
        }
        let numbers = units.iter().map(|unit| unit.name.clone()).zip(0..).collect();
        let heads = SharedHeads::default();
        for (number, unit) in (0..).zip(&units) {
            heads.set(number, Some(unit.head()));
        }
        let unit = |entry: UnitEntry| {
            let path = crate::device::join(location, &entry.name);
            Some(Arc::new(MountedUnit::new(entry, path, None)))
        };
        let deleted_files = deleted_files.iter().map(|name| (ItemId::hash_of(name), None));
        let files = files.into_iter().map(|file| (file.name_hash(), Some(MountedFile::new(file))));
        Self {
            location: location.into(),
            units: units.into_iter().map(unit).collect(),
            heads,
            numbers,
            table,
            added: BTreeSet::new(),
            filter,
            deleted: deleted_items.iter().map(|it| (it.id, it.language)).collect(),
            lists: lists.into_iter().map(|list| (list.name_hash, Arc::new(list))).collect(),
            files: deleted_files.chain(files).collect(),
        }
    }

    pub(super) fn unit(&self, number: u32) -> Option<&Arc<MountedUnit>> {
        self.units.get(number as usize)?.as_ref()
    }

    pub(super) fn units(&self) -> impl Iterator<Item = &Arc<MountedUnit>> {
        self.units.iter().flatten()
    }

    pub(super) fn unit_named(&self, name: &str) -> Option<&Arc<MountedUnit>> {
        self.unit(*self.numbers.get(name)?)
    }

    /// Whether the mount may have or delete the item. False positives are possible, but no false
    /// negatives.
    pub(super) fn may_have_or_delete(&self, id: ItemId) -> bool {
        self.filter.may_have(id)
    }

    /// The rows with ids from `first` to `last` inclusive, without the stale ones.
    pub(super) fn rows(
        &self,
        first: ItemId,
        last: ItemId,
    ) -> impl Iterator<Item = (&Arc<MountedUnit>, CatalogRow)> {
        let start = self.table.partition_point(|row| row.0 < first);
        let rows = self.table[start..].iter().take_while(move |row| row.0 <= last);
        let added = self.added.range((first, 0, 0)..=(last, u32::MAX, u32::MAX));
        added.chain(rows).filter_map(|&row| Some((self.unit_with(row)?, row)))
    }

    fn unit_with(&self, (id, number, index): CatalogRow) -> Option<&Arc<MountedUnit>> {
        self.unit(number)
            .filter(|unit| unit.entry.item(index as usize).is_some_and(|it| it.id == id))
    }

    /// The number of the unit called `name`. A new name is given the next number.
    pub(super) fn number_for(&mut self, name: &str) -> u32 {
        *self.numbers.entry(name.into()).or_insert_with(|| {
            self.units.push(None);
            self.units.len() as u32 - 1
        })
    }

    /// Adds a row. Lookups ignore it until its unit is [set](Self::set).
    pub(super) fn add_row(&mut self, row: CatalogRow) {
        if self.table.binary_search(&row).is_err() {
            self.filter.add(row.0);
            self.added.insert(row);
        }
    }

    pub(super) fn remove_if_outdated(&mut self, row: CatalogRow) {
        if self.unit_with(row).is_none() {
            self.added.remove(&row);
        }
    }

    pub(super) fn set(&mut self, number: u32, unit: Option<Arc<MountedUnit>>) {
        self.heads.set(number, unit.as_ref().map(|unit| unit.entry.head()));
        self.units[number as usize] = unit;
    }

    /// Another unit that has a different version of item `index` of `unit`. `number` is the number
    /// of `unit`.
    pub(super) fn conflicting_unit(
        &self,
        unit: &MountedUnit,
        number: u32,
        index: u32,
    ) -> Option<&Arc<MountedUnit>> {
        let item = unit.item(index);
        let mut conflicting =
            self.rows(item.id, item.id).filter(|&(other, (_, other_number, index))| {
                other_number != number
                    && other.entry.language == unit.entry.language
                    && other.item(index).content_hash != item.content_hash
            });
        conflicting.next().map(|(other, _)| other)
    }

    /// An error for each file that has a different version of an item than another file. It names
    /// the first such item.
    pub(super) fn conflicts(&self) -> Vec<Error> {
        let (mut reported, mut conflicts) = (HashSet::new(), Vec::new());
        for &[(id, number, index), _] in self.table.array_windows().filter(|[a, b]| a.0 == b.0) {
            if let Some(unit) = self.unit_with((id, number, index))
                && !reported.contains(&number)
                && let Some(other) = self.conflicting_unit(unit, number, index)
            {
                reported.insert(number);
                conflicts.push(conflict_error(unit, index, other));
            }
        }
        conflicts
    }
}

pub(super) fn conflict_error(unit: &MountedUnit, index: u32, other: &MountedUnit) -> Error {
    let message = format!(
        "{} has another version of it, and the file that was saved last wins\n  \
         delete the item from one of the two files",
        other.path()
    );
    let item = unit.item(index);
    let error = Error::from(io::Error::new(io::ErrorKind::AlreadyExists, message));
    error.in_item(item.id, item.name).in_file(unit.path())
}
