//! Reads and writes a unit's head: the header, and the sections that describe its blocks.

use super::records::{
    BlockRecord, CHECKED_FROM, FORMAT_VERSION, Header, ItemRecord, MAGIC, RedirectRecord,
    SKIPPABLE, Section, SectionHeader, Settings, TypeRecord, decode_target, encode_target,
    is_intact,
};
use super::{names, packed_items};
use crate::{
    Checksums, Error, ErrorKind, ItemId, Language, Target, TypeHash,
    error::Class,
    limits::{MAX_HEAD_SIZE, MAX_ITEM_SIZE, MAX_LANGUAGE_LEN},
    schema::{EncodedSchema, Schema, Type, VersionHash},
};
use alloc::{boxed::Box, string::String, vec::Vec};
use core::{mem::offset_of, ops::Range};
use zerocopy::{FromBytes, Immutable, IntoBytes, little_endian::U32};

/// The contents of a head, to be written.
#[derive(Default)]
pub(crate) struct Tables<'a> {
    pub(crate) types: &'a [TypeRecord],
    pub(crate) items: &'a [ItemRecord],
    /// The compressed item table. Unless it is empty, it is written instead of `items`.
    pub(crate) packed_items: &'a [u8],
    pub(crate) blocks: &'a [BlockRecord],
    pub(crate) names: &'a [u8],
    pub(crate) schema: Option<&'a EncodedSchema>,
    pub(crate) languages: &'a [[u8; MAX_LANGUAGE_LEN]],
    pub(crate) settings: &'a [u8],
    pub(crate) reference_names: &'a [u8],
    pub(crate) redirects: &'a [RedirectRecord],
    /// Sections of a later release, each with its header.
    pub(crate) unknown_sections: &'a [u8],
}

impl Tables<'_> {
    /// The sections to write, each with its kind.
    fn sections(&self) -> impl Iterator<Item = (u16, &[u8])> {
        let sections: [_; Section::COUNT] = [
            self.types.as_bytes(),
            if self.packed_items.is_empty() { self.items.as_bytes() } else { &[] },
            self.blocks.as_bytes(),
            self.names,
            self.schema.map_or(&[], |schema| &schema.nodes),
            self.languages.as_bytes(),
            self.settings,
            self.schema.map_or(&[], |schema| &schema.extras),
            self.reference_names,
            self.redirects.as_bytes(),
            &[],
            self.packed_items,
        ];
        (1..).zip(sections).filter(|&(kind, bytes)| {
            if kind == Section::LaterCodecs.kind() {
                return self.blocks.iter().any(BlockRecord::has_later_codec);
            }
            !bytes.is_empty()
        })
    }

    /// The size of the head, padded so that the first block starts at a multiple of `align`.
    pub(crate) fn size(&self, align: usize) -> Result<usize, Error> {
        let sections =
            self.sections().map(|(_, bytes)| (size_of::<SectionHeader>() + bytes.len()) as u64);
        let rest = (size_of::<Header>() + self.unknown_sections.len()) as u64;
        let size = (rest + sections.sum::<u64>()).next_multiple_of(align as u64);
        if size > MAX_HEAD_SIZE as u64 {
            return Err(ErrorKind::HeadTooLarge { limit: MAX_HEAD_SIZE }.into());
        }
        Ok(size as usize)
    }

    /// Writes the head into `head`, which must be filled with zeros and have the length that `size`
    /// returned.
    pub(crate) fn write(&self, target: Target, head: &mut [u8]) {
        let stored: u64 = self.blocks.iter().map(|block| block.stored_size() as u64).sum();
        let header = Header {
            magic: MAGIC,
            checksum: U32::ZERO,
            version: FORMAT_VERSION.into(),
            target: encode_target(target).into(),
            head_size: (head.len() as u32).into(),
            unit_size: (head.len() as u64 + stored).into(),
        };
        let mut end = 0;
        let mut append = |bytes: &[u8]| {
            head[end..][..bytes.len()].copy_from_slice(bytes);
            end += bytes.len();
        };
        append(header.as_bytes());
        for (kind, bytes) in self.sections() {
            let is_required = kind <= Section::Blocks.kind()
                || kind >= Section::LaterCodecs.kind()
                || (kind == Section::SchemaExtras.kind()
                    && self.schema.is_some_and(|schema| schema.needs_extras));
            let flags = if is_required { 0 } else { SKIPPABLE };
            let size = (bytes.len() as u32).into();
            append(SectionHeader { kind: kind.into(), flags: flags.into(), size }.as_bytes());
            append(bytes);
        }
        append(self.unknown_sections);
        let checksum = crc32fast::hash(&head[CHECKED_FROM..]);
        head[MAGIC.len()..CHECKED_FROM].copy_from_slice(&checksum.to_le_bytes());
    }
}

/// A head whose tables agree with each other and with the unit's size.
pub(crate) struct Head<'a> {
    pub(super) bytes: &'a [u8],
    pub(super) index: HeadIndex,
    /// The decompressed item records, if the head stores them packed. Otherwise empty.
    pub(super) unpacked: &'a [u8],
}

/// The results of parsing a head, kept separately from its bytes.
#[derive(Clone, Copy)]
pub(super) struct HeadIndex {
    pub(super) target: Target,
    /// The start and end of each section.
    sections: [(u32, u32); Section::COUNT],
}

/// Blocks that decompress into one span: a block of whole items, or all slices of a large one.
#[derive(Clone)]
pub(crate) struct Group {
    pub(crate) blocks: Range<usize>,
    pub(crate) items: Range<usize>,
}

pub(super) fn check_length(expected: u64, found: u64) -> Result<(), ErrorKind> {
    match found.cmp(&expected) {
        core::cmp::Ordering::Less => Err(ErrorKind::Truncated { expected, found }),
        core::cmp::Ordering::Equal => Ok(()),
        core::cmp::Ordering::Greater => Err(ErrorKind::TrailingBytes { expected, found }),
    }
}

/// The error for a head with another format version. If the checksum is right for this release's
/// version, only the version field is wrong, so the error counts as damage.
#[cold]
fn other_version(start: &[u8], header: &Header) -> Error {
    let error = Error::from(ErrorKind::FormatVersion { found: header.version.get() });
    let version = FORMAT_VERSION.to_le_bytes();
    let Some(rest) = start.get(CHECKED_FROM + version.len()..header.head_size.get() as usize)
    else {
        return error;
    };
    let mut checksum = crc32fast::Hasher::new();
    checksum.update(&version);
    checksum.update(rest);
    if header.checksum == checksum.finalize() { error.classed(Class::Damaged) } else { error }
}

fn header(start: &[u8]) -> Result<&Header, Error> {
    if !MAGIC.starts_with(start.get(..MAGIC.len()).unwrap_or(start)) {
        return Err(ErrorKind::NotAUnit.into());
    }
    let (header, _) = Header::ref_from_prefix(start).map_err(|_| ErrorKind::Truncated {
        expected: size_of::<Header>() as u64,
        found: start.len() as u64,
    })?;
    match header.version.get() {
        FORMAT_VERSION => Ok(header),
        _ => Err(other_version(start, header)),
    }
}

impl<'a> Head<'a> {
    pub(crate) const HEADER_SIZE: usize = size_of::<Header>();

    /// The size of the head of a unit of `unit_size` bytes that begins with `start`.
    pub(crate) fn size(start: &[u8], unit_size: u64) -> Result<usize, Error> {
        let header = header(start)?;
        let size = header.head_size.get() as usize;
        if size as u64 > unit_size {
            let expected = header.unit_size.get().max(size as u64);
            return Err(ErrorKind::Truncated { expected, found: unit_size }.into());
        }
        if !(Self::HEADER_SIZE..=MAX_HEAD_SIZE).contains(&size) {
            return Err(
                ErrorKind::Malformed { what: "the size of the head is out of range" }.into()
            );
        }
        Ok(size)
    }

    /// The head size that the header in `start` claims, whatever its version, capped at the limit.
    #[cfg(feature = "std")]
    pub(super) fn claimed_size(start: &[u8]) -> usize {
        let header = Header::ref_from_prefix(start);
        header.map_or(0, |(header, _)| MAX_HEAD_SIZE.min(header.head_size.get() as usize))
    }

    /// The unit size that the header in `start` claims.
    pub(super) fn claimed_unit_size(start: &[u8]) -> Result<u64, Error> {
        header(start).map(|header| header.unit_size.get())
    }

    /// The range of header bytes that causes an error of this `kind`.
    pub(super) fn bytes_at_fault(kind: &ErrorKind) -> Range<usize> {
        match kind {
            ErrorKind::NotAUnit => 0..offset_of!(Header, checksum),
            ErrorKind::Checksum { .. } => offset_of!(Header, checksum)..offset_of!(Header, version),
            ErrorKind::FormatVersion { .. } => {
                offset_of!(Header, version)..offset_of!(Header, target)
            }
            _ => 0..Self::HEADER_SIZE,
        }
    }

    /// Checks `bytes`, the whole head of a unit of `unit_size` bytes. A packed item table is
    /// decompressed into `unpacked`.
    pub(crate) fn parse(
        bytes: &'a [u8],
        unit_size: u64,
        checksums: Checksums,
        unpacked: &'a mut Vec<u8>,
    ) -> Result<Self, Error> {
        check_length(Self::size(bytes, unit_size)? as u64, bytes.len() as u64)?;
        let header = header(bytes)?;
        if checksums == Checksums::Verify && !is_intact(&bytes[CHECKED_FROM..], header.checksum) {
            return Err(ErrorKind::Checksum { block: None }.into());
        }
        check_length(header.unit_size.get(), unit_size)?;
        let malformed = |what| ErrorKind::Malformed { what };
        let target =
            decode_target(header.target.get()).ok_or(malformed("the target is unknown"))?;
        let index = HeadIndex { target, sections: find_sections(bytes)? };
        let mut head = Self { bytes, index, unpacked: &[] };
        if let packed @ [_, ..] = head.section(Section::PackedItems) {
            if !head.section(Section::Items).is_empty() {
                return Err(malformed("the items are listed twice").into());
            }
            *unpacked = packed_items::unpack(packed)?;
            head.unpacked = unpacked;
        }
        head.check_tables(unit_size - bytes.len() as u64).map_err(malformed)?;
        Ok(head)
    }

    pub(super) fn section(&self, section: Section) -> &'a [u8] {
        if section == Section::Items && !self.unpacked.is_empty() {
            return self.unpacked;
        }
        let (start, end) = self.index.sections[section as usize];
        &self.bytes[start as usize..end as usize]
    }

    /// The sections of a later release, each with its header. They follow all others.
    pub(crate) fn unknown_sections(&self) -> &'a [u8] {
        let known_end = self.index.sections.iter().map(|&(_, end)| end as usize).max();
        let all = &self.bytes[known_end.unwrap_or(0).max(Self::HEADER_SIZE)..];
        let mut rest = all;
        while let Ok((section, after)) = SectionHeader::ref_from_prefix(rest)
            && section.kind != 0
        {
            rest = &after[section.size.get() as usize..];
        }
        &all[..all.len() - rest.len()]
    }

    fn table<R: FromBytes + Immutable>(&self, section: Section) -> Option<&'a [R]> {
        <[R]>::ref_from_bytes(self.section(section)).ok()
    }

    pub(crate) fn types(&self) -> &'a [TypeRecord] {
        self.table(Section::Types).unwrap_or_default()
    }

    pub(crate) fn items(&self) -> &'a [ItemRecord] {
        self.table(Section::Items).unwrap_or_default()
    }

    pub(crate) fn blocks(&self) -> &'a [BlockRecord] {
        self.table(Section::Blocks).unwrap_or_default()
    }

    pub(crate) fn languages(&self) -> impl Iterator<Item = Language> + use<'a> {
        self.section(Section::Languages).as_chunks().0.iter().filter_map(Language::from_record)
    }

    pub(crate) fn settings(&self) -> Option<Settings> {
        self.table(Section::Settings)?.first_chunk().copied().map(Settings::from_record)
    }

    /// Whether some blocks were stored by a method other than the one in the settings.
    pub(crate) fn mixes_methods(&self) -> bool {
        self.section(Section::Settings).get(8) == Some(&1)
    }

    pub(crate) fn redirects(&self) -> &'a [RedirectRecord] {
        self.table(Section::Redirects).unwrap_or_default()
    }

    /// The earlier ids of the item `id`.
    pub(crate) fn former_ids(&self, id: ItemId) -> impl Iterator<Item = ItemId> + use<'a> {
        let all = self.redirects();
        let own = all[all.partition_point(|it| it.new_id() < id)..].iter();
        own.take_while(move |it| it.new_id() == id).map(RedirectRecord::old_id)
    }

    /// The name with this hash, if the unit refers to that name and has no such item itself.
    pub(crate) fn reference_name(&self, hash: u64) -> Option<&'a str> {
        names::find(self.section(Section::ReferenceNames), hash)
    }

    pub(crate) fn has_schema(&self) -> bool {
        !self.section(Section::Schema).is_empty()
    }

    pub(crate) fn has_names(&self) -> bool {
        !self.section(Section::Names).is_empty()
    }

    /// The end offset of each item's name, and the text of all names.
    fn names(&self) -> Option<(&'a [U32], &'a [u8])> {
        <[U32]>::ref_from_prefix_with_elems(self.section(Section::Names), self.items().len()).ok()
    }

    /// The name of item number `index`, or `None` if the unit lacks the name or it is not UTF-8.
    pub(crate) fn name(&self, index: usize) -> Option<&'a str> {
        let (ends, text) = self.names()?;
        let end = ends.get(index)?.get();
        let start = index.checked_sub(1).map_or(0, |before| ends[before].get());
        let name = core::str::from_utf8(text.get(start as usize..end as usize)?).ok()?;
        let id = self.items()[index].id();
        (!name.is_empty() || id == ItemId::new(id.ty, name)).then_some(name)
    }

    pub(crate) fn groups(&self) -> impl Iterator<Item = Group> + use<'a> {
        let (mut block, mut item) = (0, 0usize);
        self.blocks().chunk_by(|_, next| next.items == 0).map(move |blocks| {
            let group = Group {
                blocks: block..block + blocks.len(),
                items: item..item.saturating_add(blocks[0].items.get() as usize),
            };
            block = group.blocks.end;
            item = group.items.end;
            group
        })
    }

    fn check_tables(&self, stored_size: u64) -> Result<(), &'static str> {
        const PARTIAL_RECORD: &str = "a table is not a whole number of records";
        let types = self.table::<TypeRecord>(Section::Types).ok_or(PARTIAL_RECORD)?;
        let items = self.table::<ItemRecord>(Section::Items).ok_or(PARTIAL_RECORD)?;
        let blocks = self.table::<BlockRecord>(Section::Blocks).ok_or(PARTIAL_RECORD)?;
        if !types.is_sorted_by(|a, b| a.id() < b.id()) {
            return Err("the types are not in the order of their ids");
        }
        if self.languages().count() * MAX_LANGUAGE_LEN != self.section(Section::Languages).len() {
            return Err("a language tag is not valid");
        }
        let in_order = |(ends, text): (&[U32], &[u8])| {
            ends.is_sorted() && ends.last().is_some_and(|end| end.get() as usize == text.len())
        };
        if self.has_names() && !self.names().is_some_and(in_order) {
            return Err("the names do not follow each other");
        }
        let redirects = self.table::<RedirectRecord>(Section::Redirects).ok_or(PARTIAL_RECORD)?;
        if !redirects.is_sorted_by_key(RedirectRecord::new_id) {
            return Err("the redirects are not in the order of their items");
        }
        blocks.iter().try_for_each(BlockRecord::check)?;
        if blocks.iter().map(|block| block.stored_size() as u64).sum::<u64>() != stored_size {
            return Err("the blocks do not add up to the size of the unit");
        }
        let mut items_seen = 0;
        for group in self.groups() {
            items_seen = group.items.end;
            check_group(&blocks[group.blocks], items.get(group.items).unwrap_or_default())?;
        }
        if items_seen == items.len() { Ok(()) } else { Err("some items are in no block") }
    }

    pub(crate) fn check_target(&self) -> Result<(), ErrorKind> {
        match self.index.target {
            Target::HOST => Ok(()),
            found => Err(ErrorKind::WrongTarget { found }),
        }
    }

    pub(crate) fn schema(&self) -> Result<Schema, Error> {
        if !self.has_schema() {
            return Err(ErrorKind::NoSchema.into());
        }
        Schema::decode(self.section(Section::Schema), self.section(Section::SchemaExtras))
    }

    /// The name of the type with this id in the unit's schema, unless the unit is stripped.
    #[cold]
    pub(crate) fn type_name(&self, id: TypeHash) -> Option<String> {
        self.schema().ok()?.type_name(id).map(String::from)
    }

    #[inline]
    pub(crate) fn version_of(&self, id: TypeHash) -> Result<VersionHash, ErrorKind> {
        let found = self.types().binary_search_by_key(&id, TypeRecord::id);
        found
            .map(|at| self.types()[at].version())
            .map_err(|_| ErrorKind::Malformed { what: "a type in use has no version" })
    }

    /// Checks that the unit was written for this version of `ty`.
    pub(crate) fn check_version(&self, ty: &'static Type) -> Result<(), ErrorKind> {
        if self.version_of(ty.id())? == ty.version() {
            return Ok(());
        }
        let difference = self.schema().ok().and_then(|schema| schema.difference(ty));
        Err(ErrorKind::Outdated { ty, difference: difference.map(Box::new) })
    }
}

fn find_sections(head: &[u8]) -> Result<[(u32, u32); Section::COUNT], ErrorKind> {
    let malformed = |what| Err(ErrorKind::Malformed { what });
    let (mut sections, mut previous) = ([(0, 0); Section::COUNT], 0);
    let mut rest = &head[Head::HEADER_SIZE..];
    while let Ok((section, after)) = SectionHeader::ref_from_prefix(rest)
        && let kind @ 1.. = section.kind.get()
    {
        let Some(next) = after.get(section.size.get() as usize..) else {
            return malformed("a section runs past the head");
        };
        if kind <= previous {
            return malformed("the sections are out of order");
        }
        match sections.get_mut(usize::from(kind) - 1) {
            Some(range) => {
                *range = ((head.len() - after.len()) as u32, (head.len() - next.len()) as u32)
            }
            None if section.flags.get() & SKIPPABLE != 0 => {}
            None => return Err(ErrorKind::UnknownSection { kind }),
        }
        rest = next;
        previous = kind;
    }
    if rest.iter().all(|&byte| byte == 0) {
        Ok(sections)
    } else {
        malformed("the head's padding is not zero")
    }
}

/// Checks that `items` follow each other without overlap, and fill `blocks` exactly.
fn check_group(blocks: &[BlockRecord], items: &[ItemRecord]) -> Result<(), &'static str> {
    if items.is_empty() || (items.len() > 1 && blocks.len() > 1) {
        return Err("a block holds neither whole items nor a slice of one");
    }
    let mut end = 0u64;
    for record in items {
        let (item, class) = record.checked().ok_or("an item's record is out of range")?;
        if class != items[0].class() {
            return Err("a block mixes memory classes");
        }
        if record.offset() as u64 != (end + item.align() as u64 - 1) & !(item.align() as u64 - 1) {
            return Err("an item does not follow the one before it");
        }
        end = record.offset() as u64 + item.size() as u64;
    }
    let raw_size: u64 = blocks.iter().map(|block| block.raw_size() as u64).sum();
    if end == raw_size && end <= MAX_ITEM_SIZE as u64 {
        Ok(())
    } else {
        Err("a block is not the size of its items")
    }
}
