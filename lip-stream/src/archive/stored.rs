//! A table of contents as the LIP item that a file holds.
//!
//! The names and members of these types make up a version hash, so they can never change. What a
//! later release adds goes in a section.

use super::{
    Contents, Deletion, FileEntry, ListedItem, LoadList, Run, Section, UnitEntry, malformed,
    read_all, read_head,
};
use crate::{
    device::{Device, read_essential},
    limits::MAX_CONTENTS_SIZE,
};
use lip::{
    Array, Compression, Error, ItemId, Language, Lip, Str, Target, TypeHash, UnitHead, UnitWriter,
    storage::Parts, value::UnitReader,
};
use std::ops::Range;

#[derive(Lip)]
#[lip(item, name = "LipContents")]
#[repr(C)]
struct Stored {
    units: Array<StoredUnit>,
    files: Array<StoredFile>,
    lists: Array<StoredList>,
    deleted_items: Array<StoredDeletion>,
    deleted_files: Array<Str>,
    sections: Array<StoredSection>,
}

#[derive(Lip)]
#[repr(C)]
struct StoredUnit {
    size: u64,
    bare_size: u64,
    modified: u64,
    name: Str,
    language: Str,
    bare_head: Array<u8>,
    copies: Array<u64>,
}

#[derive(Lip)]
#[repr(C)]
struct StoredFile {
    size: u64,
    name: Str,
    copies: Array<u64>,
    checksum: u32,
}

#[derive(Lip)]
#[repr(C)]
struct StoredList {
    name_hash: u64,
    name: Str,
    roots: Array<Id>,
    /// A unit, the first item, and the one after the last.
    runs: Array<[u32; 3]>,
    items: Array<StoredItem>,
}

#[derive(Lip)]
#[repr(C)]
struct StoredItem {
    id: Id,
    size: u32,
}

#[derive(Lip)]
#[repr(C)]
struct StoredDeletion {
    name: Str,
    language: Str,
    id: Id,
}

#[derive(Lip)]
#[repr(C)]
struct StoredSection {
    bytes: Array<u8>,
    kind: u16,
    flags: u16,
}

type Id = [u32; 3];

fn store_id(id: ItemId) -> Id {
    [id.type_hash().get(), id.name_hash() as u32, (id.name_hash() >> 32) as u32]
}

fn read_id([ty, crc, fnv]: Id) -> ItemId {
    ItemId::from_hashes(TypeHash::from_bits(ty), u64::from(fnv) << 32 | u64::from(crc))
}

fn store_language(language: Option<Language>) -> Str {
    language.as_ref().map_or("", Language::as_str).into()
}

fn read_language(tag: &str) -> Result<Option<Language>, Error> {
    (!tag.is_empty()).then(|| tag.parse()).transpose()
}

impl Contents {
    /// The type of the item that the contents are stored as.
    #[doc(hidden)] // For `lip-tools`.
    pub const TYPE_HASH: TypeHash = Stored::ID;

    /// The bytes that a root or a run adds to a load list.
    #[doc(hidden)] // For `lip-pack`.
    pub const LIST_RECORD_SIZE: u64 = size_of::<Id>() as u64;

    /// Writes the contents as a unit of one item, for the same target as the archive's units.
    ///
    /// # Errors
    /// If the result is larger than [`MAX_CONTENTS_SIZE`].
    #[doc(hidden)] // For `lip-pack`.
    pub fn to_bytes(&self) -> Result<Vec<u8>, Error> {
        let unit = |unit: &UnitEntry| StoredUnit {
            size: unit.size(),
            bare_size: unit.head().unit_size(),
            modified: unit.modified,
            name: unit.name.as_str().into(),
            language: store_language(unit.language),
            bare_head: unit.head().as_bytes().into(),
            copies: unit.copies.clone().into(),
        };
        let file = |file: &FileEntry| StoredFile {
            size: file.size,
            name: file.name.as_str().into(),
            copies: file.copies.clone().into(),
            checksum: file.checksum,
        };
        let item = |item: &ListedItem| StoredItem { id: store_id(item.id), size: item.size };
        let list = |list: &LoadList| StoredList {
            name_hash: list.name_hash,
            name: list.name.as_str().into(),
            roots: list.roots.iter().copied().map(store_id).collect(),
            runs: list.runs.iter().map(|run| [run.unit, run.items.start, run.items.end]).collect(),
            items: list.items.iter().map(item).collect(),
        };
        let deletion = |deletion: &Deletion| StoredDeletion {
            name: deletion.name.as_str().into(),
            language: store_language(deletion.language),
            id: store_id(deletion.id),
        };
        let section =
            |Section { kind, flags, bytes }| StoredSection { bytes: bytes.into(), kind, flags };
        let stored = Stored {
            units: self.units.iter().map(unit).collect(),
            files: self.files.iter().map(file).collect(),
            lists: self.lists.iter().map(list).collect(),
            deleted_items: self.deleted_items.iter().map(deletion).collect(),
            deleted_files: self.deleted_files.iter().map(|name| name.as_str().into()).collect(),
            sections: self.sections().map(section).collect(),
        };
        let target = self.units.first().map_or(Target::HOST, |unit| unit.head().target());
        // Every release reads LZ4, so only the archive's units decide which releases can read it.
        let mut writer = UnitWriter::new(target).compression(Compression::Lz4);
        writer.add("contents", &stored)?;
        let bytes = writer.into_bytes()?;
        checked_size(&UnitHead::parse(&bytes, bytes.len() as u64)?).map(|_| bytes)
    }

    /// Reads the table of contents in the range `bytes` of `device`.
    pub(super) fn read(device: &dyn Device, bytes: Range<u64>) -> Result<Self, Error> {
        /// For a larger table the head is checked first, so that bytes that are no table cost no
        /// memory. That takes two more reads.
        const READ_AT_ONCE: u64 = 4 << 20;
        let size = check_limit(bytes.end - bytes.start)?;
        read_essential(device, bytes.clone(), || {
            if size > READ_AT_ONCE {
                checked_size(&read_head(device, bytes.start, size)?)?;
            }
            Self::from_bytes(read_all(device, bytes)?)
        })
    }

    /// The opposite of [`to_bytes`](Self::to_bytes).
    ///
    /// # Errors
    /// If the bytes are damaged, or contradict themselves.
    #[doc(hidden)] // For tests and fuzzing.
    pub fn from_bytes(mut bytes: Vec<u8>) -> Result<Self, Error> {
        let head = UnitHead::parse(&bytes, bytes.len() as u64)?;
        let size = checked_size(&head)?;
        if head.target() != Target::HOST {
            bytes = convert_to_host(bytes)?;
        }
        let stored = lip::load::<Stored>(bytes)?;
        let mut contents = Self::default();
        for StoredSection { bytes, kind, flags } in &stored.sections {
            contents.add_section(Section { kind: *kind, flags: *flags, bytes: bytes.to_vec() })?;
        }
        // Stored strings can share their bytes, but each is copied here, so bound their total.
        if stored.name_bytes() > size {
            return Err(malformed("the names are longer than the table"));
        }
        let units = stored.units.iter().map(StoredUnit::read).collect::<Result<Vec<_>, _>>()?;
        let file = |file: &StoredFile| FileEntry {
            copies: file.copies.to_vec(),
            ..FileEntry::new(&file.name, file.size, file.checksum)
        };
        let deletion = |it: &StoredDeletion| {
            let language = read_language(&it.language)?;
            Ok(Deletion { id: read_id(it.id), name: it.name.to_string(), language })
        };
        Ok(Self {
            files: stored.files.iter().map(file).collect(),
            lists: stored.lists.iter().map(|list| list.read(&units)).collect::<Result<_, _>>()?,
            deleted_items: stored
                .deleted_items
                .iter()
                .map(deletion)
                .collect::<Result<_, Error>>()?,
            deleted_files: stored.deleted_files.iter().map(|name| name.to_string()).collect(),
            units,
            ..contents
        })
    }
}

fn check_limit(size: u64) -> Result<u64, Error> {
    let error = || malformed("they pass `MAX_CONTENTS_SIZE`, which is 1 GiB");
    Some(size).filter(|&size| size <= MAX_CONTENTS_SIZE).ok_or_else(error)
}

/// The decompressed size of the contents in this unit. Fails if either size is over the limit.
fn checked_size(head: &UnitHead) -> Result<u64, Error> {
    check_limit(head.unit_size())?;
    check_limit(head.blocks().map(|block| block.raw_size as u64).sum())
}

/// Converts a unit to the host's target, with a codec that is quick to write. The unit needs its
/// schema.
pub(crate) fn convert_to_host(bytes: Vec<u8>) -> Result<Vec<u8>, Error> {
    let mut converted = UnitWriter::new(Target::HOST).compression(Compression::Lz4);
    UnitReader::from_bytes(bytes)?.copy_to(&mut converted, |item| Ok(Some(item)))?;
    converted.into_bytes()
}

impl Stored {
    fn name_bytes(&self) -> u64 {
        let names = (self.units.iter().map(|unit| &unit.name))
            .chain(self.files.iter().map(|file| &file.name))
            .chain(self.lists.iter().map(|list| &list.name))
            .chain(self.deleted_items.iter().map(|deletion| &deletion.name))
            .chain(&self.deleted_files);
        names.map(|name| name.len() as u64).sum()
    }
}

impl StoredUnit {
    fn read(&self) -> Result<UnitEntry, Error> {
        let omitted = self.size.checked_sub(self.bare_size).and_then(|it| it.try_into().ok());
        Ok(UnitEntry {
            name: self.name.to_string(),
            language: read_language(&self.language)?,
            copies: self.copies.to_vec(),
            modified: self.modified,
            parts: Parts::new(UnitHead::parse(&self.bare_head, self.bare_size)?),
            omitted: omitted.ok_or_else(|| malformed("a unit's two sizes disagree"))?,
        })
    }
}

impl StoredList {
    fn read(&self, units: &[UnitEntry]) -> Result<LoadList, Error> {
        // Runs must be in rising order, so that a short list cannot name the same items over and
        // over.
        let mut previous = (0, 0);
        let run = |&[unit, start, end]: &[u32; 3]| {
            let count = units.get(unit as usize).map_or(0, |unit| unit.head().items().len());
            let rises = std::mem::replace(&mut previous, (unit, end)) <= (unit, start);
            if !rises || start >= end || end as usize > count {
                return Err(malformed("a load list's runs are out of order or of range"));
            }
            Ok(Run { unit, items: start..end })
        };
        let item = |item: &StoredItem| ListedItem { id: read_id(item.id), size: item.size };
        Ok(LoadList {
            name: self.name.to_string(),
            name_hash: self.name_hash,
            roots: self.roots.iter().copied().map(read_id).collect(),
            runs: self.runs.iter().map(run).collect::<Result<_, _>>()?,
            items: self.items.iter().map(item).collect(),
        })
    }
}

#[test]
fn a_section_of_a_later_release_is_skipped_or_asks_for_that_release() {
    let read = |flags| {
        let stored = Stored {
            units: Array::default(),
            files: Array::default(),
            lists: Array::default(),
            deleted_items: Array::default(),
            deleted_files: [Str::from("old.ogg")].into(),
            sections: [StoredSection { bytes: [1, 2, 3].into(), kind: 9, flags }].into(),
        };
        Contents::from_bytes(lip::to_bytes(&stored).unwrap().to_vec())
    };
    assert_eq!(read(1).unwrap().deleted_files, ["old.ogg"]);
    let error = read(0).unwrap_err().to_string();
    assert!(error.contains("kind 9") && error.contains("newer release"), "{error}");
}
