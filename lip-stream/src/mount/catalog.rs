//! The contents of one mount, arranged for finding things.

use crate::{
    archive::{Contents, FileEntry, LoadList, UnitEntry, name_hash},
    scheduler::Source,
};
use lip::{ItemEntry, ItemId, Language};
use std::{
    collections::{BTreeSet, HashMap, HashSet},
    sync::Arc,
};

/// One version of a mounted unit.
pub(crate) struct Unit {
    pub(crate) entry: UnitEntry,
    /// What errors call it.
    pub(crate) path: String,
    /// Where it is, if it is a loose file that has come or changed since its folder was mounted.
    pub(crate) source: Option<Source>,
}

impl Unit {
    pub(crate) fn item(&self, index: u32) -> ItemEntry<'_> {
        self.entry.item(index as usize).expect("the index is one of this unit's")
    }
}

/// An item, the number of a unit, and an index in its head. It may be out of date.
type Row = (ItemId, u32, u32);

pub(super) struct Catalog {
    pub(super) location: String,
    /// A loose file that has gone leaves a gap.
    units: Vec<Option<Arc<Unit>>>,
    numbers: HashMap<String, u32>,
    /// Sorted.
    table: Vec<Row>,
    /// The rows of units that have come since the table was made.
    added: BTreeSet<Row>,
    pub(super) deleted: HashSet<(ItemId, Option<Language>)>,
    pub(super) lists: HashMap<u64, Arc<LoadList>>,
    /// With `None` for those that it deletes.
    pub(super) files: HashMap<u64, Option<Arc<FileEntry>>>,
}

fn rows(number: u32, entry: &UnitEntry) -> impl Iterator<Item = Row> {
    (0..).zip(entry.head().items()).map(move |(index, item)| (item.id, number, index))
}

impl Catalog {
    pub(super) fn new(location: &str, contents: Contents) -> Self {
        let Contents { units, files, lists, deleted_items, deleted_files } = contents;
        let mut table: Vec<_> = (0..).zip(&units).flat_map(|(n, unit)| rows(n, unit)).collect();
        table.sort_unstable();
        let numbers = units.iter().map(|unit| unit.name.clone()).zip(0..).collect();
        let unit = |entry: UnitEntry| {
            let path = crate::device::join(location, &entry.name);
            Some(Arc::new(Unit { entry, path, source: None }))
        };
        let deleted_files = deleted_files.iter().map(|name| (name_hash(name), None));
        let files = files.into_iter().map(|file| (file.name_hash(), Some(Arc::new(file))));
        Self {
            location: location.into(),
            units: units.into_iter().map(unit).collect(),
            numbers,
            table,
            added: BTreeSet::new(),
            deleted: deleted_items.iter().map(|it| (it.id, it.language)).collect(),
            lists: lists.into_iter().map(|list| (list.name_hash, Arc::new(list))).collect(),
            files: deleted_files.chain(files).collect(),
        }
    }

    pub(super) fn unit(&self, number: u32) -> Option<&Arc<Unit>> {
        self.units.get(number as usize)?.as_ref()
    }

    pub(super) fn unit_named(&self, name: &str) -> Option<&Arc<Unit>> {
        self.unit(*self.numbers.get(name)?)
    }

    /// Each unit that has `id` in any language, with its number and the item's index in it.
    pub(super) fn find(&self, id: ItemId) -> impl Iterator<Item = (&Arc<Unit>, u32, u32)> {
        let first = self.table.partition_point(|row| row.0 < id);
        let rows = self.table[first..].iter().take_while(move |row| row.0 == id);
        let added = self.added.range((id, 0, 0)..=(id, u32::MAX, u32::MAX));
        added.chain(rows).filter_map(move |&(_, number, index)| {
            let unit = self.unit(number)?;
            (unit.entry.item(index as usize)?.id == id).then_some((unit, number, index))
        })
    }

    /// Puts `unit` in the place of any that is called `name`.
    pub(super) fn set(&mut self, name: &str, unit: Option<Unit>) {
        let next = self.units.len() as u32;
        let number = match self.numbers.get(name) {
            Some(&number) => number,
            None if unit.is_none() => return,
            None => {
                self.units.push(None);
                *self.numbers.entry(name.into()).or_insert(next)
            }
        };
        if let Some(old) = self.units[number as usize].take() {
            rows(number, &old.entry).for_each(|row| _ = self.added.remove(&row));
        }
        let rows = unit.iter().flat_map(|unit| rows(number, &unit.entry));
        self.added.extend(rows.filter(|row| self.table.binary_search(row).is_err()));
        self.units[number as usize] = unit.map(Arc::new);
    }
}
