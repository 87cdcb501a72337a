//! The table of contents of an archive, which is also the index of a loose folder.

use super::{BuildId, ListedItem, LoadList, Mark, Section, malformed};
use lip::{Error, ItemEntry, ItemId, Language, UnitHead, storage::Parts};
use std::{collections::BTreeSet, ops::Range};

/// What an archive or a loose folder holds.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Contents {
    /// The load units.
    pub units: Vec<UnitEntry>,
    /// The raw files, such as music.
    pub files: Vec<FileEntry>,
    /// The load lists.
    pub lists: Vec<LoadList>,
    /// The items that this archive hides in the mounts below it.
    pub deleted_items: Vec<Deletion>,
    /// The names of the raw files that this archive hides in the mounts below it.
    pub deleted_files: Vec<String>,
    /// The sections that a later release has written, and that this release does not know.
    pub unknown_sections: Vec<Section>,
    /// Checksums of a few bytes of the segments, which show that they belong to this table.
    #[doc(hidden)] // For `lip-pack`.
    pub marks: Vec<Mark>,
    /// In the stable layout, the size of each segment after the first.
    #[doc(hidden)] // For `lip-pack`.
    pub stable_segments: Vec<u64>,
    pub(super) build: Option<BuildId>,
    pub(super) bases: Vec<BuildId>,
}

/// One unit, with its head, so that any item can be read with one seek.
#[derive(Clone, Debug)]
pub struct UnitEntry {
    /// The unit's path in the folder that it comes from.
    pub name: String,
    /// The language of the unit's items, or `None` if they are common to all languages.
    pub language: Option<Language>,
    /// The offset of each copy in the archive. A loose file has none.
    pub copies: Vec<u64>,
    /// When a loose file was last changed, in nanoseconds from 1970.
    #[doc(hidden)] // For `lip-pack`.
    pub modified: u64,
    pub(crate) parts: Parts,
    /// How many bytes longer the unit's own head is than the head in `parts`, which has no schema.
    pub(crate) omitted: u32,
}

/// One raw file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FileEntry {
    /// The file's path in the folder that it comes from.
    pub name: String,
    /// The file's size in bytes.
    pub size: u64,
    /// The CRC-32 of the file, or 0 for a loose file.
    pub checksum: u32,
    /// The offset of each copy in the archive. A loose file has none.
    pub copies: Vec<u64>,
}

/// An item that a patch deletes.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Deletion {
    /// The item's id.
    pub id: ItemId,
    /// The item's name. Empty if its unit was stripped.
    pub name: String,
    /// The item's language, or `None` if it was common to all languages.
    pub language: Option<Language>,
}

impl UnitEntry {
    /// The entry of the unit that starts with `head`, with no copy so far.
    #[must_use]
    #[doc(hidden)] // For `lip-pack`.
    pub fn new(name: &str, language: Option<Language>, head: &UnitHead) -> Self {
        // Removing the schema would enlarge a head that is padded differently from LIP's own.
        let bare = Some(head.without_schema()).filter(|it| it.unit_size() <= head.unit_size());
        let bare = bare.unwrap_or_else(|| head.clone());
        let omitted = (head.as_bytes().len() - bare.as_bytes().len()) as u32;
        let (name, parts) = (name.into(), Parts::new(bare));
        Self { name, language, copies: Vec::new(), modified: 0, parts, omitted }
    }

    /// The entry of a unit that fills its whole device. The head keeps its schema.
    pub(crate) fn whole(name: &str, language: Option<Language>, head: UnitHead) -> Self {
        let (name, parts) = (name.into(), Parts::new(head));
        Self { name, language, copies: vec![0], modified: 0, parts, omitted: 0 }
    }

    /// The unit's head, without the schema.
    #[must_use]
    pub fn head(&self) -> &UnitHead {
        self.parts.head()
    }

    /// The item at `index` in the unit's head.
    #[must_use]
    pub fn item(&self, index: usize) -> Option<ItemEntry<'_>> {
        self.parts.item(index)
    }

    /// For each copy, what to add to a block's offset in [`head`](Self::head) to get its offset in
    /// the archive.
    pub(crate) fn shifts(&self) -> impl Iterator<Item = u64> {
        self.copies.iter().map(|copy| copy + u64::from(self.omitted))
    }

    /// Where the first copy has its own head, with the schema.
    pub(crate) fn stored_head(&self) -> Range<u64> {
        let size = self.head().as_bytes().len() as u64 + u64::from(self.omitted);
        self.copies[0]..self.copies[0] + size
    }

    /// The size of one copy in bytes.
    #[must_use]
    pub fn size(&self) -> u64 {
        self.head().unit_size() + u64::from(self.omitted)
    }

    /// The range of the unit that has the blocks of the item at `index`.
    #[must_use]
    #[doc(hidden)] // For `lip-tools`.
    pub fn stored_range(&self, index: usize) -> Option<Range<u64>> {
        let stored = self.parts.get(self.parts.number_of(index))?.stored();
        Some(stored.start + u64::from(self.omitted)..stored.end + u64::from(self.omitted))
    }

    /// Whether the unit was written without a schema. Its [`head`](Self::head) cannot tell.
    #[must_use]
    pub fn is_stripped(&self) -> bool {
        self.omitted == 0 && self.head().is_stripped()
    }

    /// Each item's share of the stored size of one copy: a share of the head, and of the item's
    /// blocks.
    #[must_use]
    pub fn stored_sizes(&self) -> Vec<u64> {
        let mut sizes: Vec<_> = self.head().items().map(|item| item.size as u64).collect();
        let head_size = self.head().as_bytes().len() as u64 + u64::from(self.omitted);
        let of_head = head_size / sizes.len().max(1) as u64;
        for part in (0..).map_while(|number| self.parts.get(number)) {
            let (sizes, stored) = (&mut sizes[part.item_indices()], part.stored());
            let ratio = (stored.end - stored.start) as f64 / sizes.iter().sum::<u64>() as f64;
            for size in sizes {
                *size = (*size as f64 * ratio).round() as u64 + of_head;
            }
        }
        sizes
    }

    /// Whether `head` has the size and the tables of the head that this entry was made from.
    #[must_use]
    #[doc(hidden)] // For `lip-pack`.
    pub fn describes(&self, head: &UnitHead) -> bool {
        head.unit_size() == self.size() && head.has_tables_of(self.head())
    }
}

impl Deletion {
    /// Deletes the item `id` in `language`, or with `None` the item that is common to all
    /// languages.
    #[must_use]
    pub fn new(id: ItemId, name: &str, language: Option<Language>) -> Self {
        Self { id, name: name.into(), language }
    }
}

impl FileEntry {
    /// The entry of a file, with no copy so far.
    #[must_use]
    #[doc(hidden)] // For `lip-pack`.
    pub fn new(name: &str, size: u64, checksum: u32) -> Self {
        Self { name: name.into(), size, checksum, copies: Vec::new() }
    }

    /// The id of a [`FileRef`](lip::FileRef) to this file.
    #[must_use]
    pub fn id(&self) -> ItemId {
        ItemId::new(lip::FileRef::TYPE_HASH, &self.name)
    }

    /// The hash of the file's name, by which it is looked up.
    #[must_use]
    pub fn name_hash(&self) -> u64 {
        ItemId::hash_of(&self.name)
    }
}

impl Contents {
    /// All the items that `list`, one of [`lists`](Self::lists), loads. An item appears once for
    /// each of its languages.
    pub fn items_of(&self, list: &LoadList) -> impl Iterator<Item = ListedItem> {
        let in_runs = list.runs.iter().flat_map(|run| {
            let unit = self.units.get(run.unit as usize);
            run.items.clone().filter_map(move |index| unit?.item(index as usize))
        });
        let in_runs = in_runs.map(|item| ListedItem::new(item.id, item.size as u32));
        in_runs.chain(list.items.iter().copied())
    }

    /// Whether `list` has the same roots and items as the list `other` of `other_contents`.
    #[must_use]
    #[doc(hidden)] // For `lip-pack` and `lip-tools`.
    pub fn is_same_list(&self, list: &LoadList, other_contents: &Self, other: &LoadList) -> bool {
        let ids = |contents: &Self, list| -> BTreeSet<_> {
            contents.items_of(list).map(|item| item.id).collect()
        };
        list.roots == other.roots && ids(self, list) == ids(other_contents, other)
    }

    /// The names of the units, and then those of the raw files.
    #[doc(hidden)] // For `lip-pack` and `lip-tools`.
    pub fn entry_names(&self) -> impl Iterator<Item = &String> {
        self.units.iter().map(|it| &it.name).chain(self.files.iter().map(|it| &it.name))
    }

    /// The total size in bytes of one copy of each unit and raw file.
    #[must_use]
    pub fn stored_size(&self) -> u64 {
        let units = self.units.iter().map(UnitEntry::size);
        units.chain(self.files.iter().map(|file| file.size)).fold(0, u64::saturating_add)
    }

    /// Checks that every entry has a copy, and that all copies lie within `bytes` without overlap.
    pub(super) fn check_within(&self, bytes: Range<u64>) -> Result<(), Error> {
        let units = self.units.iter().map(|unit| (&unit.copies, unit.size()));
        let mut copies = Vec::new();
        for (starts, size) in units.chain(self.files.iter().map(|file| (&file.copies, file.size))) {
            if starts.is_empty() {
                return Err(malformed("an entry has no copy"));
            }
            copies.extend(starts.iter().map(|&start| (start, size)));
        }
        copies.sort_unstable();
        let end = copies.iter().try_fold(bytes.start, |end, &(start, size)| {
            start.checked_add(size).filter(|_| end <= start)
        });
        match end {
            Some(end) if end <= bytes.end => Ok(()),
            _ => Err(malformed("entries overlap, or lie outside the archive")),
        }
    }
}
