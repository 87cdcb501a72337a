//! The load pass, which checks and relocates an item in one walk. This file has its state and its
//! errors.

mod claim;
mod members;

use super::strings::Strings;
use crate::{
    BadValue, ErrorKind, Lip, TypeHash,
    error::{Failure, Fault},
    format::{Geometry, Head},
    limits::MAX_KEY_EXPANSION,
    schema::{Layout, Traits, Type},
    types::RawRef,
};
use core::{any::Any, ptr::NonNull, slice};

/// The state of the pass over one item.
///
/// Invariants: `base` is aligned to `align`, and its first `end` bytes are initialised and the
/// pass's own. `MIN_ITEM_ALIGN <= align`, `next <= end <= MAX_ITEM_SIZE`, and no byte from `next`
/// on has an owner yet.
pub struct Loader<'a> {
    base: *mut u8,
    next: usize,
    end: usize,
    align: usize,
    strings: Strings,
    depth: usize,
    /// The traits found so far, which decide which later walks the item needs.
    pub(super) traits_found: Traits,
    /// The start of the chain of references so far, as in `Contents::last_reference`.
    pub(super) last_reference: u32,
    /// How many bytes of map keys have been compared.
    compared: u64,
    /// The head that records the versions of implementors, unless this program has just written them.
    head: Option<&'a Head<'a>>,
    /// A cache of the implementors whose versions have been checked, indexed by the low bits of
    /// their ids.
    implementors: [Option<(TypeHash, &'static dyn Any)>; 8],
    pub(super) failure: Option<Failure>,
}

impl<'a> Loader<'a> {
    /// Checks the string pool, and claims `root` bytes at the start.
    ///
    /// # Safety
    /// `base` is aligned to `item.align`, and its `item.size` bytes are initialised and the caller's
    /// own for as long as the loader lives.
    #[inline]
    pub(super) unsafe fn new(
        base: *mut u8,
        item: Geometry,
        root: Layout,
        head: Option<&'a Head<'a>>,
    ) -> Result<Self, BadValue> {
        let end = item.strings();
        let next = root.size.max(1);
        if root.align > item.align() {
            return Err(BadValue::Alignment { needed: root.align, item: item.align() });
        }
        if next > end {
            return Err(BadValue::End { expected: end, found: next });
        }
        // SAFETY: a `Geometry`'s strings start within its size, and the pass writes only before them.
        let strings =
            unsafe { Strings::new(NonNull::new_unchecked(base.add(end)), item.size() - end) }?;
        Ok(Self {
            base,
            next,
            end,
            align: item.align(),
            strings,
            depth: 0,
            traits_found: Traits::NONE,
            last_reference: 0,
            compared: 0,
            head,
            implementors: [None; _],
            failure: None,
        })
    }

    /// Checks that every byte of the item has an owner.
    pub(super) fn finish(&self) -> Result<(), BadValue> {
        if self.next != self.end {
            return Err(BadValue::End { expected: self.end, found: self.next });
        }
        self.strings.finish()
    }

    #[inline]
    pub(crate) fn base(&self) -> *mut u8 {
        self.base
    }

    #[inline]
    fn offset<T>(&self, place: *mut T) -> usize {
        place.addr() - self.base.addr()
    }

    /// The item's bytes before its string pool, in their current state.
    pub(super) fn bytes(&self) -> &[u8] {
        // SAFETY: by the invariant. The pass writes nothing while it is borrowed.
        unsafe { slice::from_raw_parts(self.base, self.end) }
    }

    #[inline]
    pub(crate) fn note_traits(&mut self, traits: Traits) {
        self.traits_found = self.traits_found.with(traits);
    }

    /// Notes that the item has a value with a `validate` hook.
    #[inline]
    pub fn needs_validation(&mut self) {
        self.note_traits(Traits::VALIDATED);
    }

    /// Adds `reference` to the item's chain, and returns what its slot must hold.
    #[inline]
    pub(crate) fn chain_reference(&mut self, reference: *mut RawRef) -> u32 {
        let link = self.offset(reference) as u32 + 1;
        core::mem::replace(&mut self.last_reference, link)
    }

    /// Records that `this` is at fault.
    #[cold]
    #[inline(never)]
    pub fn fail<T: Lip, E: Into<ErrorKind>>(
        &mut self,
        this: *mut T,
        cause: impl FnOnce() -> E,
    ) -> Fault {
        self.fail_at(T::TYPE, self.offset(this), cause().into())
    }

    /// Records that the enum `this` has a tag that none of its variants has.
    #[inline]
    pub fn unknown_tag<T: Lip>(&mut self, this: *mut T, tag: impl Into<i128>) -> Fault {
        self.fail(this, || BadValue::Tag { found: tag.into() })
    }

    #[cold]
    #[inline(never)]
    fn fail_at(&mut self, ty: &'static Type, at: usize, kind: ErrorKind) -> Fault {
        Failure::raise(&mut self.failure, ty, at, kind)
    }

    /// Counts `bytes` of key comparison, and fails if the total is too much for the item's size.
    #[inline]
    pub(crate) fn count_key_comparison<T: Lip>(
        &mut self,
        map: *mut T,
        bytes: usize,
    ) -> Result<(), Fault> {
        self.compared += bytes as u64;
        if self.compared > (self.end + self.strings.len()) as u64 * MAX_KEY_EXPANSION as u64 {
            return Err(self.fail(map, || ErrorKind::KeysTooLong));
        }
        Ok(())
    }
}
