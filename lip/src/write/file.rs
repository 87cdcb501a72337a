//! Packs items into the blocks of one file. Finished blocks are kept only in their stored form, so
//! the unit is not in memory twice.

use super::{
    blocks::FinishedBlocks,
    packing::{Batch, Packing},
    types::TypeTable,
};
use crate::{
    Error, ItemId, Language, MemoryClass, Target,
    format::{
        Geometry, ItemRecord, Names, RawBlock, RedirectRecord, StoredGroup, Tables,
        encode_references, packed_items,
    },
    limits::{MAX_ITEM_SIZE, MAX_NAME_LEN, MIN_ITEM_ALIGN},
    names,
    types::RawRef,
};
use alloc::{collections::BTreeSet, string::String, sync::Arc, vec, vec::Vec};
use core::ops::Range;
use hashbrown::{HashMap, HashSet};
use lip_codec::{Content, Hint};

/// Decides whether an item joins the block that is being filled.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Fit {
    /// The item joins if the block stays within the block size.
    BlockSize,
    /// The item joins even past the block size, as when the items shared a block on another target.
    SharedBlock,
}

#[derive(Default)]
pub(super) struct UnitFile {
    pub(super) types: TypeTable,
    pub(super) ids: HashSet<ItemId>,
    /// The items of finished blocks, with their names.
    items: Vec<ItemRecord>,
    names: Names,
    /// Whether any item came with its name.
    has_names: bool,
    /// The names that the file's references and redirects were made from, as ranges of
    /// `reference_text`.
    reference_names: HashMap<ItemId, Range<usize>>,
    reference_text: String,
    /// Maps each earlier id to the current id of an item in this file.
    pub(super) redirects: HashMap<ItemId, ItemId>,
    /// Sections of a later release, which `UnitWriter::like` has copied from another unit.
    pub(super) unknown_sections: Vec<u8>,
    /// The code of each compression method that has been used for a block of this file.
    methods: BTreeSet<u32>,
    batch: Batch,
    pub(super) stored: FinishedBlocks,
    /// The block that is being filled with small items, for each memory class.
    open: [OpenBlock; MemoryClass::ALL.len()],
}

#[derive(Default)]
struct OpenBlock {
    bytes: Vec<u8>,
    items: Vec<ItemRecord>,
    names: Names,
    hints: Vec<Hint>,
    /// The stored blocks that this block's first item was read from.
    original: Option<Arc<StoredGroup>>,
}

/// An item that is laid out for the target.
pub(super) struct ItemBytes<'a> {
    pub(super) bytes: &'a [u8],
    pub(super) geometry: Geometry,
    /// The positions of the item's long arrays, if they are known. They help the codec.
    pub(super) arrays: &'a [Hint],
    /// The stored blocks that the item was read from, if it is a copy.
    pub(super) original: Option<Arc<StoredGroup>>,
}

impl ItemBytes<'_> {
    /// The codec's hints for the bytes in `part`, with offsets relative to the start of `part`.
    fn hints(&self, part: Range<usize>) -> impl Iterator<Item = Hint> {
        let text =
            Hint { bytes: self.geometry.strings()..self.bytes.len(), content: Content::Text };
        let first = self.arrays.partition_point(|array| array.bytes.end <= part.start);
        let arrays =
            self.arrays[first..].iter().take_while(move |array| array.bytes.start < part.end);
        arrays.cloned().chain([text]).filter_map(move |hint| hint.within(part.clone()))
    }
}

impl UnitFile {
    pub(super) fn add(
        &mut self,
        record: ItemRecord,
        name: Option<&str>,
        item: ItemBytes<'_>,
        fit: Fit,
        packing: &mut Packing,
    ) {
        self.has_names |= name.is_some();
        let (name, bytes) = (name.unwrap_or_default(), item.bytes);
        let room =
            if fit == Fit::SharedBlock { MAX_ITEM_SIZE } else { packing.effective().block_size };
        self.ids.insert(record.id());
        if bytes.len() > room {
            self.items.push(record);
            self.names.push(name);
            for (i, slice) in bytes.chunks(room).enumerate() {
                let block = RawBlock {
                    bytes: slice.into(),
                    hints: item.hints(i * room..i * room + slice.len()).collect(),
                    // The item starts in its first slice.
                    items: if i == 0 { 1 } else { 0 },
                    method: packing.effective().method,
                    original: item.original.clone().map(|group| (group, i)),
                };
                self.push_block(block, packing);
            }
            return;
        }
        let (class, align) = (record.class() as usize, record.geometry().align());
        if self.open[class].bytes.len().next_multiple_of(align) + bytes.len() > room {
            self.close(class, packing);
        }
        let open = &mut self.open[class];
        let start = open.bytes.len().next_multiple_of(align);
        if bytes.len() >= Hint::MIN_LEN {
            let moved =
                |it: Hint| Hint { bytes: start + it.bytes.start..start + it.bytes.end, ..it };
            open.hints.extend(item.hints(0..bytes.len()).map(moved));
        }
        if open.items.is_empty() {
            open.original = item.original;
        }
        open.bytes.resize(start, 0);
        open.items.push(record.at(start));
        open.names.push(name);
        open.bytes.extend_from_slice(bytes);
    }

    /// Records the names of references. Only the first spelling of each name is kept.
    pub(super) fn note_references(
        &mut self,
        names: impl IntoIterator<Item = (ItemId, impl AsRef<str>)>,
    ) {
        for (id, name) in names {
            let (name, start) = (name.as_ref(), self.reference_text.len());
            if self.lacks_name(id) && name.len() <= MAX_NAME_LEN {
                self.reference_text.push_str(name);
                self.reference_names.insert(id, start..start + name.len());
            }
        }
    }

    /// Records the remembered names of `references`. Most names occur many times, so each is looked
    /// up only until it is recorded.
    pub(super) fn recall_references(&mut self, references: &[RawRef]) {
        for &reference in references {
            if self.lacks_name(reference.id) {
                self.note_references(names::recall(reference).map(|name| (reference.id, name)));
            }
        }
    }

    fn lacks_name(&self, id: ItemId) -> bool {
        !self.names_item(id) && !self.reference_names.contains_key(&id)
    }

    fn names_item(&self, id: ItemId) -> bool {
        self.has_names && self.ids.contains(&id)
    }

    fn encode_reference_names(&self) -> Vec<u8> {
        let others = self.reference_names.iter().filter(|&(&id, _)| !self.names_item(id));
        let mut names: Vec<_> =
            others.map(|(id, part)| (id.name_hash(), &self.reference_text[part.clone()])).collect();
        names.sort_unstable();
        names.dedup_by_key(|&mut (hash, _)| hash);
        encode_references(names.into_iter().map(|(_, name)| name))
    }

    fn redirect_records(&self) -> Vec<RedirectRecord> {
        let records = self.redirects.iter().map(|(&old, &new)| RedirectRecord::new(old, new));
        let mut records: Vec<_> = records.collect();
        records.sort_unstable_by_key(|record| (record.new_id(), record.old_id()));
        records
    }

    fn push_block(&mut self, block: RawBlock<'_>, packing: &mut Packing) {
        self.methods.insert(block.method.code());
        packing.add(block, &mut self.batch, |block, raw| self.stored.push(block, raw));
    }

    fn close(&mut self, class: usize, packing: &mut Packing) {
        let mut open = core::mem::take(&mut self.open[class]);
        if !open.items.is_empty() {
            let block = RawBlock {
                bytes: open.bytes.as_slice().into(),
                hints: core::mem::take(&mut open.hints),
                items: open.items.len(),
                method: packing.effective().method,
                original: open.original.take().map(|group| (group, 0)),
            };
            self.push_block(block, packing);
            self.items.append(&mut open.items);
            self.names.append(&mut open.names);
            open.bytes.clear();
        }
        self.open[class] = open;
    }

    pub(super) fn close_all(&mut self, packing: &mut Packing) {
        (0..self.open.len()).for_each(|class| self.close(class, packing));
    }

    /// Closes the open blocks, and returns the head that goes before them.
    pub(super) fn head(
        &mut self,
        target: Target,
        languages: &[Language],
        stripped: bool,
        packing: &mut Packing,
    ) -> Result<Vec<u8>, Error> {
        self.close_all(packing);
        packing.finish(&mut self.batch, |block, raw| self.stored.push(block, raw));
        let may_pack = packing.effective().method.is_after_first_release();
        let last_method = packing.effective().method.code();
        let mixes_methods = self.methods.iter().any(|&it| it != last_method);
        let schema = if stripped { None } else { self.types.schema()? };
        let tables = Tables {
            types: &self.types.records(),
            items: &self.items,
            packed_items: &if may_pack { packed_items::pack(&self.items) } else { Vec::new() },
            blocks: self.stored.records(),
            names: &if self.has_names && !stripped { self.names.encode() } else { Vec::new() },
            schema: schema.as_ref(),
            reference_names: &if stripped { Vec::new() } else { self.encode_reference_names() },
            redirects: &self.redirect_records(),
            unknown_sections: &self.unknown_sections,
            languages: &languages.iter().map(|language| language.record()).collect::<Vec<_>>(),
            settings: &packing.settings.map_or_else(Vec::new, |it| it.section(mixes_methods)),
        };
        // A single value is loaded in place, so the head is padded to the value's alignment.
        let single = self.items.first().filter(|_| packing.settings.is_none());
        let align = single.map_or(MIN_ITEM_ALIGN, |item| item.geometry().align());
        let mut head = vec![0; tables.size(align)?];
        tables.write(target, &mut head);
        Ok(head)
    }

    #[cfg(feature = "std")]
    pub(super) fn write_to(
        &mut self,
        out: &mut impl std::io::Write,
        head: &[u8],
    ) -> std::io::Result<()> {
        out.write_all(head)?;
        self.stored.write_to(out)?;
        out.flush()
    }
}
