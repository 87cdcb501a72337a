//! Keeps the pools' memory alive for as long as anything points into it.

use crate::{AlignedBytes, Runtime, load::drop_runtimes, schema::Type};
use alloc::vec::Vec;
use core::sync::atomic::AtomicBool;

/// A pointer into a pool. It derives from the pool's own pointer, never from a reference.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct PoolPtr(pub(super) *mut u8);

// SAFETY: it is only an address. Each use of it argues its own access.
unsafe impl Send for PoolPtr {}
// SAFETY: as above.
unsafe impl Sync for PoolPtr {}

impl PoolPtr {
    pub(super) const NULL: Self = Self(core::ptr::null_mut());

    /// A pointer to another address in the same pool.
    #[inline]
    pub(super) fn at(self, address: usize) -> Self {
        Self(self.0.with_addr(address))
    }

    /// # Safety
    /// The `len` bytes from here on are in the pool, and are the caller's own for `'a`.
    pub(super) unsafe fn bytes<'a>(self, len: usize) -> &'a mut [u8] {
        // SAFETY: the caller's promise, and every byte of a pool is initialised.
        unsafe { core::slice::from_raw_parts_mut(self.0, len) }
    }
}

/// Owns the memory that the pools have allocated. The storage shares it with each of its locks,
/// readers and reservations.
pub(super) struct PoolMemory {
    /// Items that a lock or reader could still reach when the storage was dropped. Their `Runtime`
    /// slots are dropped with the memory.
    ///
    /// Invariant: each is a loaded item, in `_buffers` or in the engine's own memory.
    pub(super) orphans: Runtime<Vec<(&'static Type, PoolPtr)>>,
    /// Whether a watched record has lost its last lock since the storage last checked.
    pub(super) has_unlocked: AtomicBool,
    _buffers: Vec<AlignedBytes>,
}

impl PoolMemory {
    pub(super) fn new(buffers: Vec<AlignedBytes>) -> Self {
        Self { orphans: Runtime::new(), has_unlocked: AtomicBool::new(false), _buffers: buffers }
    }
}

impl Drop for PoolMemory {
    fn drop(&mut self) {
        for (ty, root) in self.orphans.take().into_iter().flatten() {
            // SAFETY: by the invariant, and whatever could reach the item has dropped its share.
            unsafe { drop_runtimes(ty, root.0) };
        }
    }
}
