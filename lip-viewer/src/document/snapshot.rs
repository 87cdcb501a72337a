//! An immutable view of the items at one moment, which any thread can read.

use super::{Catalog, Content, Entry, EntryKind, Key};
use crate::{
    Failure,
    inspect::{Address, MemberRow},
    jobs::Shared,
    source::Source,
};
use lip::{
    ItemId, Lip, Loaded,
    value::{self, OwnedValue, UnitItem},
};
use std::{
    collections::{BTreeSet, HashMap},
    ops::Bound,
};

/// The items that differ from what their source has.
pub(crate) type Edits = HashMap<Key, Edited>;

#[derive(Clone)]
pub(crate) struct Edited {
    pub(crate) value: OwnedValue,
    /// The item's value in the source.
    pub(crate) original: OwnedValue,
}

#[derive(Clone)]
pub(crate) struct Snapshot {
    pub(crate) source: Shared<dyn Source>,
    pub(crate) catalog: Shared<Catalog>,
    pub(crate) edits: Shared<Edits>,
}

/// The catalog is not compared. A game's catalog changes all the time, and that should not restart
/// jobs.
impl PartialEq for Snapshot {
    fn eq(&self, other: &Self) -> bool {
        self.source == other.source && self.edits == other.edits
    }
}

impl Snapshot {
    /// The edited value of an entry. A game's items have none, since the game has either applied or
    /// refused each edit.
    fn edited(&self, entry: &Entry) -> Option<&OwnedValue> {
        self.edits.get(&entry.key).filter(|_| entry.kind != EntryKind::Game).map(|it| &it.value)
    }

    pub(crate) fn read(&self, entry: &Entry) -> Content {
        self.edited(entry).map_or_else(|| self.source.read(entry), Content::of_value)
    }

    pub(crate) fn item(&self, entry: &Entry) -> Result<UnitItem, Failure> {
        let item = self.source.item(entry)?;
        Ok(match self.edited(entry) {
            Some(value) => item.with_value(value.clone()),
            None => item,
        })
    }

    /// The entry that a reference to `id` in the item `from` leads to.
    pub(crate) fn follow(&self, id: ItemId, from: Key) -> Result<&Entry, Failure> {
        let missing = || match self.catalog.names.get(id) {
            Some(name) => format!("{name:?} is of another type than the reference to it"),
            None => format!("the item {id} is missing"),
        };
        Ok(self.catalog.resolve(id, from).ok_or_else(missing)?)
    }

    /// Follows a reference, and loads the item as a game on this machine would.
    pub(crate) fn load<T: Lip>(&self, id: ItemId, from: Key) -> Result<Loaded<T>, Failure> {
        let item = self.item(self.follow(id, from)?)?;
        Ok(item.value().and_then(OwnedValue::load).map_err(|error| item.blame(error))?)
    }

    /// An entry's size in memory, with any edits.
    pub(crate) fn size_of(&self, entry: &Entry) -> u64 {
        self.edited(entry).map_or(entry.size, |value| value.bytes().len() as u64)
    }
}

/// Which members the edits have changed.
#[derive(Default)]
pub(crate) struct EditMarks {
    /// Values that are new or different, with all their parts.
    changed: BTreeSet<(Key, Address)>,
    /// Arrays and maps that have lost an element.
    shrunk: BTreeSet<(Key, Address)>,
}

impl EditMarks {
    pub(super) fn of(edits: &Edits) -> Result<Self, Failure> {
        let mut marks = Self::default();
        for (&key, Edited { value, original }) in edits {
            for change in value::diff(original.root(), value.root())? {
                if let Some(new) = change.new {
                    marks.changed.insert((key, MemberRow::of(value.root(), new).address));
                } else if let Some(old) = change.old {
                    marks
                        .shrunk
                        .insert((key, MemberRow::of(original.root(), old).parent_address()));
                }
            }
        }
        Ok(marks)
    }

    /// Whether the value at `address` has changed, contains a change, or is inside a changed value.
    pub(crate) fn has(&self, key: Key, address: &[usize]) -> bool {
        let is_below = |marks: &BTreeSet<(Key, Address)>| {
            let mut later = marks.range((Bound::Included((key, address.into())), Bound::Unbounded));
            later.next().is_some_and(|next| next.0 == key && next.1.starts_with(address))
        };
        let is_above = |depth: usize| self.changed.contains(&(key, address[..depth].into()));
        is_below(&self.changed)
            || is_below(&self.shrunk)
            || (!self.changed.is_empty() && (0..address.len()).any(is_above))
    }
}
