//! Cuts a unit into the smallest pieces that can be loaded alone.

use crate::{BlockEntry, ItemEntry, UnitHead, format::Group};
use alloc::vec::Vec;
use core::{fmt, ops::Range};

/// A unit's head, with an index of its [`Part`]s.
#[derive(Clone)]
pub struct Parts {
    head: UnitHead,
    /// Invariant: where each group of `head` starts, and then where the last one ends.
    starts: Vec<PartStart>,
}

#[derive(Clone, Copy)]
struct PartStart {
    item: u32,
    block: u32,
    offset: u64,
}

/// One block of whole items, or all the blocks of one large item.
///
/// [`Storage::begin_reserve_part`](super::Storage::begin_reserve_part) loads a part in a time that
/// does not depend on the size of its unit.
#[derive(Clone, Copy)]
pub struct Part<'a> {
    head: &'a UnitHead,
    start: PartStart,
    end: PartStart,
}

impl Parts {
    /// Indexes the parts of `head`.
    #[must_use]
    pub fn new(head: UnitHead) -> Self {
        let view = head.view();
        let mut offset = head.as_bytes().len() as u64;
        let first = PartStart { item: 0, block: 0, offset };
        let ends = view.groups().map(|Group { blocks, items }| {
            let stored = view.blocks()[blocks.clone()].iter().map(|it| it.stored_size() as u64);
            offset += stored.sum::<u64>();
            PartStart { item: items.end as u32, block: blocks.end as u32, offset }
        });
        let starts = [first].into_iter().chain(ends).collect();
        Self { head, starts }
    }

    /// The head.
    #[must_use]
    pub fn head(&self) -> &UnitHead {
        &self.head
    }

    /// The part with this number, counted in the order of the file.
    #[must_use]
    pub fn get(&self, number: usize) -> Option<Part<'_>> {
        let &[start, end] = self.starts.get(number..)?.first_chunk()?;
        Some(Part { head: &self.head, start, end })
    }

    /// The number of the part that has the item at `index` of the head. For an index past the last
    /// item, this is the number of parts, for which [`get`](Self::get) returns `None`.
    #[must_use]
    pub fn number_of(&self, index: usize) -> usize {
        self.starts.partition_point(|start| start.item as usize <= index) - 1
    }

    /// The item at `index` of the head.
    #[must_use]
    pub fn item(&self, index: usize) -> Option<ItemEntry<'_>> {
        (index < self.head.items().len()).then(|| self.head.item(index))
    }
}

impl<'a> Part<'a> {
    /// The indices of the part's items in [`UnitHead::items`].
    #[must_use]
    pub fn item_indices(&self) -> Range<usize> {
        self.start.item as usize..self.end.item as usize
    }

    /// The range of the part's stored bytes in the unit.
    #[must_use]
    pub fn stored(&self) -> Range<u64> {
        self.start.offset..self.end.offset
    }

    /// The part's blocks, in the order of the file.
    pub fn blocks(&self) -> impl Iterator<Item = BlockEntry> + use<'a> {
        self.scope().blocks(self.head)
    }

    /// The indices of the part's blocks in [`UnitHead::blocks`].
    pub(crate) fn block_indices(&self) -> Range<usize> {
        self.start.block as usize..self.end.block as usize
    }

    pub(super) fn head(&self) -> &'a UnitHead {
        self.head
    }

    pub(super) fn scope(&self) -> LoadScope {
        let blocks = self.block_indices();
        LoadScope {
            items: self.item_indices(),
            blocks,
            offset: self.start.offset,
            is_whole_unit: false,
        }
    }
}

/// The items and blocks of a unit that one load covers.
///
/// Invariant: they are the whole of one head, or exactly one group of that head.
pub(super) struct LoadScope {
    pub(super) items: Range<usize>,
    pub(super) blocks: Range<usize>,
    offset: u64,
    is_whole_unit: bool,
}

impl LoadScope {
    pub(super) fn whole_unit(head: &UnitHead) -> Self {
        let (items, blocks) = (0..head.items().len(), 0..head.blocks().len());
        Self { items, blocks, offset: head.as_bytes().len() as u64, is_whole_unit: true }
    }

    pub(super) fn groups<'a>(&self, head: &'a UnitHead) -> impl Iterator<Item = Group> + use<'a> {
        let all = self.is_whole_unit.then(|| head.view().groups());
        let one = (!self.is_whole_unit)
            .then(|| Group { blocks: self.blocks.clone(), items: self.items.clone() });
        all.into_iter().flatten().chain(one)
    }

    pub(super) fn blocks<'a>(
        &self,
        head: &'a UnitHead,
    ) -> impl Iterator<Item = BlockEntry> + use<'a> {
        let (records, mut end) = (head.view().blocks(), self.offset);
        self.blocks.clone().map(move |index| {
            let (offset, stored_size) = (end, records[index].stored_size());
            end += stored_size as u64;
            BlockEntry { index, offset, stored_size, raw_size: records[index].raw_size() }
        })
    }
}

impl fmt::Debug for Parts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Parts").field(&self.head).finish()
    }
}

impl fmt::Debug for Part<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Part")
            .field("items", &self.item_indices())
            .field("stored", &self.stored())
            .finish()
    }
}
