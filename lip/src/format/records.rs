//! The fixed-size records of a unit's head. They are little-endian for every target.

use super::Geometry;
use super::Method;
use crate::{
    Compression, ItemId, MemoryClass, Target, TypeHash,
    limits::{MAX_ITEM_SIZE, MIN_ITEM_ALIGN},
    schema::{Endian, VersionHash, Width},
    types::RawRef,
};
use core::mem::offset_of;
use zerocopy::{
    FromBytes, Immutable, IntoBytes, KnownLayout, Unaligned,
    little_endian::{U16, U32, U64},
};

pub(super) const MAGIC: [u8; 4] = *b"\x89LIP";
pub(super) const FORMAT_VERSION: u16 = 1;

/// The head's checksum covers the bytes from here on.
pub(super) const CHECKED_FROM: usize = 8;

#[derive(FromBytes, IntoBytes, Immutable, KnownLayout, Unaligned)]
#[repr(C)]
pub(super) struct Header {
    pub(super) magic: [u8; 4],
    pub(super) checksum: U32,
    pub(super) version: U16,
    pub(super) target: U16,
    pub(super) head_size: U32,
    pub(super) unit_size: U64,
}

/// Whether `bytes` have this CRC-32. Fuzzing builds skip the check, because a fuzzer cannot guess a
/// checksum and memory safety never depends on one.
#[inline]
pub(super) fn is_intact(bytes: &[u8], checksum: U32) -> bool {
    cfg!(fuzzing) || checksum == crc32fast::hash(bytes)
}

pub(super) const fn encode_target(target: Target) -> u16 {
    let mut bits = 0;
    if matches!(target.endian(), Endian::Big) {
        bits |= 1;
    }
    if matches!(target.pointer(), Width::Four) {
        bits |= 2;
    }
    if matches!(target.align64(), Width::Four) {
        bits |= 4;
    }
    bits
}

pub(super) fn decode_target(bits: u16) -> Option<Target> {
    let width = |bit: u16| if bits & bit != 0 { Width::Four } else { Width::Eight };
    let endian = if bits & 1 != 0 { Endian::Big } else { Endian::Little };
    (bits < 8).then(|| Target::new(endian, width(2), width(4)))
}

#[derive(FromBytes, IntoBytes, Immutable, KnownLayout, Unaligned)]
#[repr(C)]
pub(super) struct SectionHeader {
    pub(super) kind: U16,
    pub(super) flags: U16,
    pub(super) size: U32,
}

/// The flag of a section that a reader may skip if it does not know its kind.
pub(super) const SKIPPABLE: u16 = 1;

/// Sections come in this order, numbered from 1.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Section {
    Types,
    Items,
    Blocks,
    Names,
    Schema,
    Languages,
    Settings,
    SchemaExtras,
    ReferenceNames,
    Redirects,
    /// An empty section that makes the first release refuse a unit whose blocks it cannot decode.
    LaterCodecs,
    PackedItems,
}

impl Section {
    pub(super) const COUNT: usize = 12;

    pub(super) const fn kind(self) -> u16 {
        self as u16 + 1
    }
}

#[derive(Clone, Copy, FromBytes, IntoBytes, Immutable, KnownLayout, Unaligned)]
#[repr(C)]
pub(crate) struct TypeRecord {
    id: U32,
    version: U64,
}

impl TypeRecord {
    pub(crate) fn new(id: TypeHash, version: VersionHash) -> Self {
        Self { id: id.get().into(), version: version.get().into() }
    }

    pub(crate) fn id(&self) -> TypeHash {
        TypeHash(self.id.get())
    }

    pub(crate) fn version(&self) -> VersionHash {
        VersionHash(self.version.get())
    }
}

#[derive(Clone, Copy, FromBytes, IntoBytes, Immutable, KnownLayout, Unaligned)]
#[repr(C)]
pub(crate) struct ItemRecord {
    id: [U32; 3],
    offset: U32,
    size: U32,
    strings: U32,
    content: U64,
    align_log2: u8,
    class: u8,
    flags: U16,
}

const TRANSIENT: u16 = 1;

/// The content hash of an item with these bytes. It is never 0, because 0 in a record means "no
/// hash".
pub(crate) fn content_hash(bytes: &[u8]) -> u64 {
    twox_hash::XxHash3_64::oneshot(bytes).max(1)
}

impl ItemRecord {
    pub(crate) fn new(
        id: ItemId,
        item: Geometry,
        content: u64,
        class: MemoryClass,
        transient: bool,
    ) -> Self {
        Self {
            id: [id.ty.get(), id.crc, id.fnv].map(U32::new),
            offset: U32::ZERO,
            size: (item.size() as u32).into(),
            strings: (item.strings() as u32).into(),
            content: content.into(),
            align_log2: item.align().ilog2() as u8,
            class: class as u8,
            flags: if transient { TRANSIENT } else { 0 }.into(),
        }
    }

    pub(crate) fn at(self, offset: usize) -> Self {
        Self { offset: (offset as u32).into(), ..self }
    }

    #[inline]
    pub(crate) fn id(&self) -> ItemId {
        let [ty, crc, fnv] = self.id.map(U32::get);
        ItemId { ty: TypeHash(ty), crc, fnv }
    }

    /// The item's offset from the start of its group.
    #[inline]
    pub(crate) fn offset(&self) -> usize {
        self.offset.get() as usize
    }

    /// The hash of the item's bytes, or 0 if the writer computed none.
    #[inline]
    pub(crate) fn content(&self) -> u64 {
        self.content.get()
    }

    /// Whether the item's bytes are known to have this hash.
    #[inline]
    pub(crate) fn has_content(&self, hash: u64) -> bool {
        hash != 0 && self.content == hash
    }

    #[inline]
    pub(crate) fn is_transient(&self) -> bool {
        self.flags.get() & TRANSIENT != 0
    }

    /// The item's geometry and memory class, or `None` if a field is out of range. Parsing refuses
    /// a head with such a record.
    #[inline]
    pub(super) fn checked(&self) -> Option<(Geometry, MemoryClass)> {
        let item =
            Geometry::new(self.size.get() as usize, self.strings.get() as usize, self.align_log2)?;
        let class = *MemoryClass::ALL.get(usize::from(self.class))?;
        (self.flags.get() <= TRANSIENT).then_some((item, class))
    }

    #[inline]
    pub(crate) fn geometry(&self) -> Geometry {
        self.checked().expect("`Head::parse` has checked every item").0
    }

    #[inline]
    pub(crate) fn class(&self) -> MemoryClass {
        MemoryClass::ALL[usize::from(self.class)]
    }
}

#[derive(Clone, Copy, FromBytes, IntoBytes, Immutable, KnownLayout, Unaligned)]
#[repr(C)]
pub(crate) struct BlockRecord {
    pub(super) stored_size: U32,
    pub(super) raw_size: U32,
    pub(super) checksum: U32,
    /// How many items start in the block. It is 0 for the later slices of a large item.
    pub(super) items: U32,
    pub(super) codec: U32,
}

/// An earlier name of one of the unit's items.
#[derive(Clone, Copy, FromBytes, IntoBytes, Immutable, KnownLayout, Unaligned)]
#[repr(C)]
pub(crate) struct RedirectRecord {
    ty: U32,
    new: U64,
    old: U64,
}

impl RedirectRecord {
    pub(crate) fn new(old: ItemId, new: ItemId) -> Self {
        Self { ty: new.ty.get().into(), new: new.name_hash().into(), old: old.name_hash().into() }
    }

    pub(crate) fn old_id(&self) -> ItemId {
        ItemId::from_hashes(TypeHash(self.ty.get()), self.old.get())
    }

    pub(crate) fn new_id(&self) -> ItemId {
        ItemId::from_hashes(TypeHash(self.ty.get()), self.new.get())
    }
}

/// The settings that a unit was written with. Loading ignores them, and tools use them to rewrite
/// the unit in the same way.
#[derive(Clone, Copy)]
pub(crate) struct Settings {
    pub(crate) method: Method,
    pub(crate) block_size: usize,
}

impl Settings {
    /// What a unit without settings is written with: one raw block.
    pub(crate) const SINGLE_VALUE: Self =
        Self { method: Method::BuiltIn(Compression::None), block_size: MAX_ITEM_SIZE };

    pub(crate) fn new(method: Method, block_size: usize) -> Self {
        Self { method, block_size: block_size.clamp(MIN_ITEM_ALIGN, MAX_ITEM_SIZE) }
    }

    pub(crate) fn section(self, mixes_methods: bool) -> alloc::vec::Vec<u8> {
        let words = [self.block_size as u32, self.method.code()].into_iter();
        words.chain(mixes_methods.then_some(1)).flat_map(u32::to_le_bytes).collect()
    }

    pub(super) fn from_record([block_size, code]: [U32; 2]) -> Self {
        Self::new(Method::from_code(code.get()), block_size.get() as usize)
    }
}

/// The name and the offset of each 32-bit member of a reference.
pub const REFERENCE_MEMBERS: [(&str, usize); 4] = [
    ("type_id", offset_of!(RawRef, id.ty)),
    ("name_crc", offset_of!(RawRef, id.crc)),
    ("name_fnv", offset_of!(RawRef, id.fnv)),
    ("slot", offset_of!(RawRef, slot)),
];

/// The size of each kind of record in bytes, for estimating the size of a head.
#[allow(missing_docs, reason = "each is the record of that name")]
pub mod record_size {
    pub const TYPE: u64 = size_of::<super::TypeRecord>() as u64;
    pub const ITEM: u64 = size_of::<super::ItemRecord>() as u64;
    pub const BLOCK: u64 = size_of::<super::BlockRecord>() as u64;
    pub const REDIRECT: u64 = size_of::<super::RedirectRecord>() as u64;
    /// The size of a name's entry, without its text.
    pub const NAME: u64 = size_of::<super::U32>() as u64;
}
