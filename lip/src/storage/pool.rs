//! Pools: `Pool` is the engine's description of one, and `Arena` is one in use by a storage.

use super::{memory::PoolPtr, spans::Spans};
use crate::{
    AlignedBytes, Error, ItemEntry, MemoryClass, UnitHead,
    limits::{MAX_ALIGN, MIN_ITEM_ALIGN},
};
use alloc::vec::Vec;
use core::{fmt, ptr::NonNull};

/// The size and kind of one pool of a [`Storage`](super::Storage).
///
/// ```
/// use lip::{MemoryClass, Storage, storage::Pool};
///
/// let memory: &'static mut [u8] = vec![0; 1 << 16].leak();
/// let gpu = Pool::chunked(4096, 8);
/// let storage = Storage::new(Pool::in_memory(memory), [(MemoryClass::Gpu, gpu)])?;
/// assert_eq!(storage.usage(MemoryClass::Gpu).capacity, 8 * 4096);
/// # Ok::<(), lip::Error>(())
/// ```
pub struct Pool {
    size: usize,
    chunk: Option<usize>,
    /// Invariant: `size` initialised bytes, for this pool alone, that outlive all use of it.
    supplied: Option<PoolPtr>,
}

impl Pool {
    /// A pool of `bytes` that moves items to close its holes.
    #[must_use]
    pub fn compacting(bytes: usize) -> Self {
        Self { size: bytes, chunk: None, supplied: None }
    }

    /// A compacting pool in which the units with these heads fit together, whatever their classes.
    #[must_use]
    pub fn fitting<'a>(heads: impl IntoIterator<Item = &'a UnitHead>) -> Self {
        // A block is reserved whole, at the strictest alignment in it.
        let room = |item: ItemEntry<'_>| {
            item.size.next_multiple_of(MIN_ITEM_ALIGN) + 2 * (item.align - MIN_ITEM_ALIGN)
        };
        let items = heads.into_iter().flat_map(UnitHead::items);
        Self::compacting(items.map(room).fold(0, usize::saturating_add))
    }

    /// A pool of `count` equal chunks. Each item takes one, and never moves.
    ///
    /// [`UnitWriter::chunk_size`](crate::UnitWriter::chunk_size) keeps items small enough.
    ///
    /// # Panics
    /// As for [`in_chunks`](Self::in_chunks).
    #[must_use]
    pub fn chunked(chunk_size: usize, count: usize) -> Self {
        Self::compacting(chunk_size.saturating_mul(count)).in_chunks(chunk_size)
    }

    /// A compacting pool in the engine's own memory.
    ///
    /// Bytes before the first multiple of 16 are left unused, or with chunks, before the first
    /// multiple of the largest power of two that divides the chunk size, up to 64 KiB.
    #[must_use]
    pub fn in_memory(memory: &'static mut [u8]) -> Self {
        // SAFETY: the slice is initialised, and is ours for good.
        unsafe { Self::in_raw_memory(memory.into()) }
    }

    /// As [`in_memory`](Self::in_memory), for memory such as a mapped GPU heap.
    ///
    /// # Safety
    /// Until the storage and all its locks, readers and reservations have been dropped:
    /// - `memory` is one initialised allocation, which any thread can read and write.
    /// - Nothing else writes to it, or holds a reference to it.
    /// - Anything else that reads it, such as a GPU, reads only items that are locked or borrowed.
    #[must_use]
    pub unsafe fn in_raw_memory(memory: NonNull<[u8]>) -> Self {
        Self { size: memory.len(), chunk: None, supplied: Some(PoolPtr(memory.as_ptr().cast())) }
    }

    /// Makes this a pool of equal chunks.
    ///
    /// # Panics
    /// If `chunk_size` is not a positive multiple of 16.
    #[must_use]
    pub fn in_chunks(self, chunk_size: usize) -> Self {
        assert!(
            chunk_size > 0 && chunk_size.is_multiple_of(MIN_ITEM_ALIGN),
            "a chunk size must be a positive multiple of {MIN_ITEM_ALIGN}, not {chunk_size}"
        );
        Self { chunk: Some(chunk_size), ..self }
    }

    /// Allocates the pool's memory, unless the engine has supplied it. An allocation is added to
    /// `buffers`, which must outlive the arena.
    pub(super) fn open(
        self,
        class: MemoryClass,
        buffers: &mut Vec<AlignedBytes>,
    ) -> Result<Arena, Error> {
        let base = match self.supplied {
            Some(place) => place,
            None => {
                PoolPtr(buffers.push_mut(AlignedBytes::zeroed(self.size, MAX_ALIGN)?).as_mut_ptr())
            }
        };
        let granule = self.chunk.unwrap_or(MIN_ITEM_ALIGN);
        let align = (1 << granule.trailing_zeros()).min(MAX_ALIGN);
        let skipped = (base.0.addr().wrapping_neg() % align).min(self.size);
        let start = base.0.addr() + skipped;
        let size = (self.size - skipped) / granule * granule;
        Ok(Arena { class, base, chunk: self.chunk, spans: Spans::new(start..start + size) })
    }
}

impl fmt::Debug for Pool {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Pool")
            .field("size", &self.size)
            .field("chunk", &self.chunk)
            .finish_non_exhaustive()
    }
}

/// A pool in use. Elsewhere, a number called `arena` is an index into `Storage::arenas`.
///
/// Invariant: every address that `spans` covers is an initialised byte of `base`'s allocation.
pub(super) struct Arena {
    pub(super) class: MemoryClass,
    pub(super) base: PoolPtr,
    pub(super) chunk: Option<usize>,
    pub(super) spans: Spans,
}

impl Arena {
    /// How many bytes an item of `size` bytes takes in this pool.
    #[inline]
    pub(super) fn footprint(&self, size: usize) -> usize {
        footprint(self.chunk, size)
    }
}

/// How many bytes an item of `size` bytes takes in a pool: one chunk if the pool has chunks, or
/// else `size` rounded up to the least alignment of items.
#[inline]
pub(super) fn footprint(chunk: Option<usize>, size: usize) -> usize {
    chunk.unwrap_or((size + (MIN_ITEM_ALIGN - 1)) & !(MIN_ITEM_ALIGN - 1))
}
