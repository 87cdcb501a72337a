//! Packs items into the blocks of one file. Only stored bytes are kept, so a unit is held once.

use super::types::TypeTable;
use crate::{
    Compression, Error, ItemId, Language, MemoryClass, Target,
    format::{BlockRecord, ItemRecord, Names, Tables},
    limits::MIN_ITEM_ALIGN,
};
use alloc::{boxed::Box, vec, vec::Vec};
use hashbrown::HashSet;

/// How items become blocks.
pub(super) struct Packing {
    pub(super) compression: Compression,
    pub(super) block_size: usize,
    pub(super) scratch: Vec<u8>,
}

#[derive(Default)]
pub(super) struct UnitFile {
    pub(super) types: TypeTable,
    pub(super) ids: HashSet<ItemId>,
    /// The items of finished blocks, with their names.
    items: Vec<ItemRecord>,
    names: Names,
    blocks: Vec<BlockRecord>,
    stored: Vec<Box<[u8]>>,
    /// The block that is being filled with small items, for each memory class.
    open: [OpenBlock; MemoryClass::ALL.len()],
}

#[derive(Default)]
struct OpenBlock {
    bytes: Vec<u8>,
    items: Vec<ItemRecord>,
    names: Names,
}

impl UnitFile {
    pub(super) fn add(
        &mut self,
        record: ItemRecord,
        name: &str,
        bytes: &[u8],
        packing: &mut Packing,
    ) {
        self.ids.insert(record.id());
        if bytes.len() > packing.block_size {
            self.items.push(record);
            self.names.push(name);
            for (i, slice) in bytes.chunks(packing.block_size).enumerate() {
                self.push_block(slice, usize::from(i == 0), packing);
            }
            return;
        }
        let (class, align) = (record.class() as usize, record.geometry().align());
        if self.open[class].bytes.len().next_multiple_of(align) + bytes.len() > packing.block_size {
            self.close(class, packing);
        }
        let open = &mut self.open[class];
        open.bytes.resize(open.bytes.len().next_multiple_of(align), 0);
        open.items.push(record.at(open.bytes.len()));
        open.names.push(name);
        open.bytes.extend_from_slice(bytes);
    }

    fn push_block(&mut self, raw: &[u8], items: usize, packing: &mut Packing) {
        let (record, stored) =
            BlockRecord::encode(raw, items, packing.compression, &mut packing.scratch);
        self.blocks.push(record);
        self.stored.push(stored.into());
    }

    fn close(&mut self, class: usize, packing: &mut Packing) {
        let mut open = core::mem::take(&mut self.open[class]);
        if !open.items.is_empty() {
            self.push_block(&open.bytes, open.items.len(), packing);
            self.items.append(&mut open.items);
            self.names.append(&mut open.names);
            open.bytes.clear();
        }
        self.open[class] = open;
    }

    /// Closes the open blocks, and returns the head that goes before them.
    pub(super) fn head(
        &mut self,
        target: Target,
        languages: &[Language],
        stripped: bool,
        packing: &mut Packing,
    ) -> Result<Vec<u8>, Error> {
        (0..self.open.len()).for_each(|class| self.close(class, packing));
        let described = |make: &dyn Fn() -> Vec<u8>| if stripped { Vec::new() } else { make() };
        let tables = Tables {
            types: &self.types.records(),
            items: &self.items,
            blocks: &self.blocks,
            names: &described(&|| self.names.encode()),
            schema: &described(&|| self.types.schema()),
            languages: &languages.iter().map(|language| language.record()).collect::<Vec<_>>(),
        };
        let mut head = vec![0; tables.size(MIN_ITEM_ALIGN)?];
        tables.write(target, &mut head);
        Ok(head)
    }

    #[cfg(feature = "std")]
    pub(super) fn write_to(
        &self,
        out: &mut impl std::io::Write,
        head: &[u8],
    ) -> std::io::Result<()> {
        out.write_all(head)?;
        self.stored.iter().try_for_each(|block| out.write_all(block))?;
        out.flush()
    }

    /// The whole file. Each block is freed once it is copied.
    pub(super) fn into_bytes(self, mut head: Vec<u8>) -> Vec<u8> {
        head.reserve_exact(self.stored.iter().map(|block| block.len()).sum());
        self.stored.into_iter().for_each(|block| head.extend_from_slice(&block));
        head
    }
}
