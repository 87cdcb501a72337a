//! The public view of a unit's head, for code that reads a unit piece by piece.

use super::{
    Settings,
    codec::is_custom,
    head::{Head, HeadIndex},
    records::Section,
};
use crate::{
    Checksums, Compression, Error, ItemId, Language, MemoryClass, Target, TypeHash,
    schema::VersionHash,
};
use alloc::{sync::Arc, vec::Vec};
use core::{fmt, ops::Range};

/// The checked head of a unit: all that there is to know before reading its blocks.
///
/// To stream a unit, read at least [`HEADER_SIZE`](Self::HEADER_SIZE) bytes, get the head's length
/// from [`size`](Self::size), and pass that many bytes to [`parse`](Self::parse). Cloning is cheap.
///
/// ```
/// use lip::{Block, Target, UnitHead, UnitWriter};
///
/// let mut unit = UnitWriter::new(Target::HOST);
/// unit.add("sky", &Block::<16>::from([1, 2, 3]))?;
/// let file = unit.into_bytes()?;
///
/// let unit_size = file.len() as u64;
/// let head_size = UnitHead::size(&file[..UnitHead::HEADER_SIZE], unit_size)?;
/// let head = UnitHead::parse(&file[..head_size], unit_size)?;
/// assert_eq!(head.items().next().unwrap().name, Some("sky"));
/// # Ok::<(), lip::Error>(())
/// ```
#[derive(Clone)]
pub struct UnitHead {
    bytes: Arc<[u8]>,
    index: HeadIndex,
    /// The decompressed item records, if `bytes` stores them packed.
    unpacked: Option<Arc<Vec<u8>>>,
}

/// One item of a unit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ItemEntry<'a> {
    /// The item's id.
    pub id: ItemId,
    /// The item's name as it was written, unless the unit is stripped.
    pub name: Option<&'a str>,
    /// The item's size in memory, in bytes.
    pub size: usize,
    /// The item's alignment in memory.
    pub align: usize,
    /// The memory class that the item is meant for.
    pub class: MemoryClass,
    /// Whether the item's bytes can be released once they have been used.
    pub transient: bool,
    /// A hash of the item's bytes, or 0 in a unit from [`to_bytes`](crate::to_bytes).
    pub content_hash: u64,
}

/// One block of a unit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct BlockEntry {
    /// The block's index, as passed to [`Reservation::fill`](crate::storage::Reservation::fill).
    pub index: usize,
    /// The block's offset in the unit. Each block follows the one before.
    pub offset: u64,
    /// The block's size in the unit, in bytes.
    pub stored_size: usize,
    /// The block's size after decompression, in bytes.
    pub raw_size: usize,
}

impl UnitHead {
    /// How many bytes [`size`](Self::size) needs to see.
    pub const HEADER_SIZE: usize = Head::HEADER_SIZE;

    /// The length of the head of a unit that begins with `start`, and has `unit_size` bytes in all.
    /// It is never more than `unit_size`.
    ///
    /// # Errors
    /// If `start` is not the start of a unit, or the unit is cut short.
    pub fn size(start: &[u8], unit_size: u64) -> Result<usize, Error> {
        Head::size(start, unit_size)
    }

    /// Checks and copies the head that `start` begins with.
    ///
    /// # Errors
    /// If the head is damaged or incomplete, or is not that of a unit of `unit_size` bytes.
    pub fn parse(start: &[u8], unit_size: u64) -> Result<Self, Error> {
        let bytes = start.get(..Self::size(start, unit_size)?).unwrap_or(start);
        let mut unpacked = Vec::new();
        let index = Head::parse(bytes, unit_size, Checksums::Verify, &mut unpacked)?.index;
        let unpacked = (!unpacked.is_empty()).then(|| Arc::new(unpacked));
        Ok(Self { bytes: bytes.into(), index, unpacked })
    }

    /// Reads the head from `source`, and leaves `source` positioned at the first block.
    ///
    /// # Errors
    /// As for [`parse`](Self::parse), or if reading fails.
    #[cfg(feature = "std")]
    pub fn read(source: &mut impl std::io::Read, unit_size: u64) -> Result<Self, Error> {
        use crate::ErrorKind;
        use std::io::Read;
        let mut bytes = Vec::with_capacity(Self::HEADER_SIZE);
        source.take(Self::HEADER_SIZE as u64).read_to_end(&mut bytes)?;
        let size = Self::size(&bytes, unit_size);
        if size.as_ref().is_err_and(Error::is_outdated) {
            // The whole head is needed to tell another format version from damage.
            source.take(Head::claimed_size(&bytes) as u64).read_to_end(&mut bytes)?;
            Self::size(&bytes, unit_size)?;
        }
        let size = size?;
        bytes.try_reserve_exact(size - bytes.len()).or(Err(ErrorKind::OutOfMemory { size }))?;
        bytes.resize(size, 0);
        source.read_exact(&mut bytes[Self::HEADER_SIZE..])?;
        Self::parse(&bytes, unit_size)
    }

    /// The unit size that the header in `start` claims. Nothing after the header is needed.
    #[doc(hidden)] // For `lip-tools`.
    pub fn claimed_unit_size(start: &[u8]) -> Result<u64, Error> {
        Head::claimed_unit_size(start)
    }

    /// The range of header bytes that caused `error`, which came from reading a unit's head.
    #[doc(hidden)] // For `lip-tools`.
    #[must_use]
    pub fn bytes_at_fault(error: &Error) -> Range<usize> {
        Head::bytes_at_fault(error.kind())
    }

    /// Checks the `stored` bytes of the block with this index against the block's checksum.
    #[doc(hidden)] // For `lip-stream`.
    pub fn check_block(&self, index: usize, stored: &[u8]) -> Result<(), Error> {
        let source = super::BlockSource::Bytes(stored);
        super::BlockReader::default()
            .read(&self.view().blocks()[index], index, source, None)
            .map(drop)
    }

    pub(crate) fn view(&self) -> Head<'_> {
        let unpacked = self.unpacked.as_deref().map_or(&[][..], Vec::as_slice);
        Head { bytes: &self.bytes, index: self.index, unpacked }
    }

    /// The platform that the unit is for.
    #[must_use]
    pub fn target(&self) -> Target {
        self.index.target
    }

    /// The items, in the order of the file.
    pub fn items(&self) -> impl ExactSizeIterator<Item = ItemEntry<'_>> {
        (0..self.view().items().len()).map(|index| self.item(index))
    }

    pub(crate) fn item(&self, index: usize) -> ItemEntry<'_> {
        let head = self.view();
        let record = &head.items()[index];
        ItemEntry {
            id: record.id(),
            name: head.name(index),
            size: record.geometry().size(),
            align: record.geometry().align(),
            class: record.class(),
            transient: record.is_transient(),
            content_hash: record.content(),
        }
    }

    /// The blocks, in the order of the file.
    pub fn blocks(&self) -> impl ExactSizeIterator<Item = BlockEntry> {
        let mut end = self.bytes.len() as u64;
        self.view().blocks().iter().enumerate().map(move |(index, block)| {
            let (offset, stored_size) = (end, block.stored_size());
            end += stored_size as u64;
            BlockEntry { index, offset, stored_size, raw_size: block.raw_size() }
        })
    }

    /// The id and version hash of each item type and implementor that the unit uses.
    pub fn types(&self) -> impl ExactSizeIterator<Item = (TypeHash, VersionHash)> {
        self.view().types().iter().map(|record| (record.id(), record.version()))
    }

    /// Each earlier id of an item, with the id that the item has now.
    pub fn redirects(&self) -> impl ExactSizeIterator<Item = (ItemId, ItemId)> {
        self.view().redirects().iter().map(|record| (record.old_id(), record.new_id()))
    }

    /// The earlier ids of the unit's item `id`.
    pub fn former_ids(&self, id: ItemId) -> impl Iterator<Item = ItemId> {
        self.view().former_ids(id)
    }

    /// The name that a reference to `id` or a redirect from it was written with. A stripped unit has
    /// none, and the names of the unit's own [items](Self::items) are not repeated here.
    #[must_use]
    pub fn reference_name(&self, id: ItemId) -> Option<&str> {
        self.view().reference_name(id.name_hash())
    }

    /// Whether this is one value, as [`to_bytes`](crate::to_bytes) writes it, and not named items.
    #[must_use]
    pub fn is_single_value(&self) -> bool {
        matches!(self.view().items(), [item] if item.id().is_nameless())
    }

    /// Whether the unit was written without a schema.
    #[must_use]
    pub fn is_stripped(&self) -> bool {
        !self.view().has_schema()
    }

    /// The compression that the writer was given. Blocks that it could not shrink are still stored
    /// raw.
    #[must_use]
    pub fn compression(&self) -> Compression {
        self.view().settings().unwrap_or(Settings::SINGLE_VALUE).method.compression()
    }

    /// The id of the game's [`Codec`](crate::Codec) that the writer was given, if any. Such a unit's
    /// [`compression`](Self::compression) is the default.
    #[must_use]
    pub fn codec(&self) -> Option<[u8; 4]> {
        let id = *self.view().section(Section::Settings).get(4..)?.first_chunk()?;
        is_custom(u32::from_le_bytes(id)).then_some(id)
    }

    /// The block size that the writer was given, unless this is a single value.
    #[must_use]
    pub fn block_size(&self) -> Option<usize> {
        self.view().settings().map(|settings| settings.block_size)
    }

    /// The languages that the unit has a file for.
    pub fn languages(&self) -> impl Iterator<Item = Language> {
        self.view().languages()
    }
}

impl fmt::Debug for UnitHead {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("UnitHead")
            .field("target", &self.target())
            .field("items", &self.items().len())
            .field("blocks", &self.blocks().len())
            .finish()
    }
}
