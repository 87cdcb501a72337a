//! The record that a storage keeps for every version of every item. Data that only some items need
//! is in separate tables.

use super::{
    memory::PoolPtr,
    spans::SpanId,
    table::{Slot, Table},
};
use crate::{
    ItemId, ItemType,
    format::ItemRecord,
    load::{RootLast, for_each_reference},
};
use core::num::NonZero;

pub(super) type RecordId = u32;

/// One bit of a record's [`Flags`].
#[derive(Clone, Copy)]
pub(super) enum Flag {
    HasRuntimes,
    HasReferences,
    Transient,
    Edited,
    Released,
    /// The record has left the table.
    Unloaded,
    /// The record only keeps the old bytes of an item that has moved while readers were alive.
    OldCopy,
    /// The item's bytes have the [`RootLast`] layout.
    RootLast,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Flags(u8);

impl Flags {
    #[inline]
    pub(super) fn with(self, flag: Flag, is_set: bool) -> Self {
        Self(self.0 & !(1 << flag as u8) | u8::from(is_set) << flag as u8)
    }
}

/// One version of one item, from its commit until nothing can reach it.
#[derive(Clone, Copy)]
pub(super) struct Record {
    pub(super) ty: &'static ItemType,
    /// Invariant: while there is a `span`, this points at a loaded `ty`, which lies with all that
    /// it owns in the first `size` bytes of the span.
    pub(super) root: PoolPtr,
    /// The hash of the item's content, or once the item is unloaded, the hash of its name. The
    /// content hash is of no use by then, and the slot, which had the name, may go to another item.
    pub(super) hash: u64,
    pub(super) slot: Slot,
    pub(super) size: u32,
    pub(super) span: Option<NonZero<SpanId>>,
    pub(super) arena: u8,
    pub(super) flags: Flags,
}

impl Record {
    #[inline]
    pub(super) fn is(&self, flag: Flag) -> bool {
        self.flags.0 >> flag as u8 & 1 == 1
    }

    #[inline]
    pub(super) fn set(&mut self, flag: Flag) {
        self.flags = self.flags.with(flag, true);
    }

    #[inline]
    pub(super) fn size(&self) -> usize {
        self.size as usize
    }

    #[inline]
    pub(super) fn arena(&self) -> usize {
        self.arena.into()
    }

    #[inline]
    pub(super) fn id(&self, table: &Table) -> ItemId {
        if self.is(Flag::Unloaded) {
            ItemId::from_hashes(self.ty.ty().id(), self.hash)
        } else {
            table.id(self.slot)
        }
    }

    /// Marks the record as unloaded, and saves its name's hash. `table` must still have its id in
    /// its slot.
    #[inline]
    pub(super) fn mark_unloaded(&mut self, table: &Table) {
        self.hash = self.id(table).name_hash();
        self.set(Flag::Unloaded);
    }

    /// Whether the table no longer points at the record's bytes.
    #[inline]
    pub(super) fn is_retired(&self) -> bool {
        self.is(Flag::Unloaded) || self.is(Flag::Released)
    }

    #[inline]
    pub(super) fn may_have_references(&self) -> bool {
        !self.is_retired() && (self.is(Flag::HasReferences) || self.is(Flag::Edited))
    }

    /// Calls `visit` with each id that the item refers to, and whether the reference is soft.
    pub(super) fn for_each_reference(&self, visit: impl FnMut(ItemId, bool)) {
        if self.may_have_references() {
            // SAFETY: callers borrow the record from the ledger, where one that is not retired has
            // a span, and so a loaded value. That borrow rules out a `Mut`, a move and a commit,
            // and nothing else writes to the item's references, tags or pointers.
            unsafe { for_each_reference(self.ty.ty(), self.root.0, visit) }
        }
    }

    /// Whether loading `item` would give the same value as this record has. The record must be in
    /// the table.
    pub(super) fn is_fresh_copy_of(&self, item: &ItemRecord) -> bool {
        item.has_content(self.hash) && !self.is(Flag::Edited) && !self.is(Flag::Released)
    }

    /// Copies the item's bytes to `address`, and shifts the pointers of the copy. Returns the
    /// copy's root.
    ///
    /// # Safety
    /// The record has a span, and nothing writes to the item during the call. `address` starts a
    /// span of the same pool, size and alignment, which nothing else reaches. The two spans may
    /// overlap.
    #[inline]
    pub(super) unsafe fn copy_to(&self, address: usize) -> PoolPtr {
        let root_offset =
            if self.is(Flag::RootLast) { RootLast::root_offset(self.size()) } else { 0 };
        let (old, new) = (self.root.0.wrapping_sub(root_offset), self.root.at(address).0);
        // SAFETY: `old` is the start of the item, so by the invariant and the caller's promise both
        // ranges of `size` bytes are in one pool, which is one allocation. `copy_from` allows
        // overlap. The copy is then a loaded `ty` that is equally aligned and not yet shifted, as
        // `shift` requires.
        unsafe {
            new.copy_from(old, self.size());
            (self.ty.passes.shift)(new.add(root_offset), new.offset_from(old));
        }
        self.root.at(address + root_offset)
    }
}
