//! Works out which version of each item wins when archives and folders are mounted in order, and
//! why a patch must hold an item.

use lip::{ItemEntry, ItemId, Language, TypeHash, schema::VersionHash};
use lip_stream::archive::{Contents, UnitEntry};
use std::{
    cmp::Reverse,
    collections::{BTreeMap, HashMap},
    ops::Range,
};

/// An item in one language, and the location of the first copy of its winning version.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "`layer`, `unit` and `index` are each an index into the one before")]
pub struct Placed {
    pub id: ItemId,
    pub language: Option<Language>,
    pub layer: u32,
    pub unit: u32,
    pub index: u32,
}

/// The items, raw files and load lists that are neither overridden nor deleted.
#[derive(Clone, Debug, Default)]
pub struct Overlay {
    /// The items, sorted by the hashes of their names. The languages of one item are adjacent.
    pub items: Vec<Placed>,
    /// The hashes are divided into equal ranges, and this has the index in `items` where each range
    /// starts. A lookup then needs a binary search of only one range.
    starts: Vec<u32>,
    /// By the hash of its name, the layer of each raw file and its index there.
    pub files: BTreeMap<u64, (usize, usize)>,
    /// By the hash of its name, the layer of each load list and its index there.
    pub lists: BTreeMap<u64, (usize, usize)>,
}

const ITEMS_PER_RANGE: usize = 2;

fn key(id: ItemId) -> (u64, TypeHash) {
    (id.name_hash(), id.type_hash())
}

/// For each key below `count`, the index at which it starts among the sorted `keys`, followed by
/// the number of keys.
pub fn starts_of(keys: impl Iterator<Item = u32>, count: usize) -> Vec<u32> {
    let mut starts = vec![0; count + 1];
    keys.for_each(|key| starts[key as usize + 1] += 1);
    (1..=count).for_each(|key| starts[key] += starts[key - 1]);
    starts
}

/// The value of `Placed::unit` that marks a deletion, while deletions are sorted together with the
/// items.
const DELETED: u32 = u32::MAX;

impl Overlay {
    /// Combines `layers`, of which a later one overrides an earlier one.
    #[must_use]
    pub fn of(layers: &[&Contents]) -> Self {
        let mut all = Self::default();
        for (layer, contents) in layers.iter().enumerate() {
            all.add_layer(layer, contents);
        }
        let modified = |it: &Placed| {
            layers[it.layer as usize].units.get(it.unit as usize).map(|unit| unit.modified)
        };
        all.items.sort_unstable_by(|a, b| {
            let rank = |it: &Placed| (Reverse((it.layer, modified(it))), it.unit, it.index);
            (key(a.id), a.language)
                .cmp(&(key(b.id), b.language))
                .then_with(|| rank(a).cmp(&rank(b)))
        });
        all.items.dedup_by_key(|it| (it.id, it.language));
        all.items.retain(|it| it.unit != DELETED);
        // The version that all languages share hides the localised ones of lower layers.
        all.items.dedup_by(|it, first| {
            first.id == it.id && first.language.is_none() && first.layer > it.layer
        });
        all.starts = starts_of(all.items.iter().map(|it| all.range_of(it.id)), all.range_count());
        all
    }

    fn range_count(&self) -> usize {
        self.items.len() / ITEMS_PER_RANGE + 1
    }

    fn range_of(&self, id: ItemId) -> u32 {
        (((id.name_hash() >> 32) * self.range_count() as u64) >> 32) as u32
    }

    fn add_layer(&mut self, number: usize, contents: &Contents) {
        let layer = number as u32;
        for (unit, entry) in (0..).zip(&contents.units) {
            let (language, items) = (entry.language, (0..).zip(entry.head().items()));
            self.items.extend(items.map(|(index, it)| Placed {
                id: it.id,
                language,
                layer,
                unit,
                index,
            }));
        }
        self.items.extend(contents.deleted_items.iter().map(|it| Placed {
            id: it.id,
            language: it.language,
            layer,
            unit: DELETED,
            index: 0,
        }));
        for name in &contents.deleted_files {
            self.files.remove(&ItemId::hash_of(name));
        }
        let (files, lists) = (contents.files.iter().enumerate(), contents.lists.iter().enumerate());
        self.files.extend(files.map(|(index, file)| (file.name_hash(), (number, index))));
        self.lists.extend(lists.map(|(index, list)| (list.name_hash, (number, index))));
    }

    /// The indices in `items` of the item `id`, one for each language.
    #[must_use]
    pub fn versions(&self, id: ItemId) -> Range<usize> {
        let Some(&[first, end]) = self.starts[self.range_of(id) as usize..].first_chunk() else {
            return 0..0;
        };
        let near = &self.items[first as usize..end as usize];
        let start = first as usize + near.partition_point(|it| key(it.id) < key(id));
        start..start + self.items[start..].iter().take_while(|it| it.id == id).count()
    }

    /// The index in `items` of the item `id` in `language`.
    #[must_use]
    pub fn find(&self, id: ItemId, language: Option<Language>) -> Option<usize> {
        self.versions(id).find(|&at| self.items[at].language == language)
    }
}

/// Why a patch must hold an item or a raw file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum PatchReason {
    /// The old build lacks the item or file.
    Added,
    /// The bytes of the item or file differ.
    Content,
    /// The builds are for different targets.
    Target,
    /// A type in the item's unit has a new version.
    Types,
    /// The item's memory class, transience or former names differ.
    Entry,
    /// The item is localised, and the patch's change to the version that all languages share would
    /// hide it.
    Language,
}

/// A unit of a new build with the versions of its types, for comparing its items with an old
/// build's.
#[derive(Debug)]
pub struct UnitTypes<'a> {
    unit: &'a UnitEntry,
    versions: HashMap<TypeHash, VersionHash>,
}

impl<'a> UnitTypes<'a> {
    /// Collects the type versions of `unit`.
    #[must_use]
    pub fn of(unit: &'a UnitEntry) -> Self {
        Self { unit, versions: unit.head().types().collect() }
    }

    /// Why a patch must hold this unit's item `new`, if the old build has it as `old` in
    /// `old_unit`. Returns `None` if both load identically.
    #[must_use]
    pub fn reason(
        &self,
        new: &ItemEntry<'_>,
        old_unit: &UnitEntry,
        old: &ItemEntry<'_>,
    ) -> Option<PatchReason> {
        let (head, old_head) = (self.unit.head(), old_unit.head());
        // A head does not say which types an item uses, so a change to any type of the unit counts.
        let is_new = |(id, version)| self.versions.get(&id).is_some_and(|&it| it != version);
        if head.target() != old_head.target() {
            Some(PatchReason::Target)
        } else if old_head.types().any(is_new) {
            Some(PatchReason::Types)
        } else if old.content_hash != new.content_hash {
            Some(PatchReason::Content)
        } else {
            let is_same = (old.class, old.transient) == (new.class, new.transient)
                && old_head.former_ids(new.id).eq(head.former_ids(new.id));
            (!is_same).then_some(PatchReason::Entry)
        }
    }
}
