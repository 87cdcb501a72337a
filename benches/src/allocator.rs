//! Counts what a piece of code asks of the heap.

use std::{
    alloc::{GlobalAlloc, Layout, System},
    hint::black_box,
    sync::atomic::{AtomicBool, AtomicIsize, AtomicUsize, Ordering::Relaxed},
};

static COUNTING: AtomicBool = AtomicBool::new(false);
static ALLOCATIONS: AtomicUsize = AtomicUsize::new(0);
/// Bytes in use, less those that were when the count began.
static LIVE: AtomicIsize = AtomicIsize::new(0);
static PEAK: AtomicIsize = AtomicIsize::new(0);

/// The system's allocator, which [`count_heap`] needs as the `#[global_allocator]`.
///
/// Outside a count it adds one load and one branch to a call. It does not see what C code, such as
/// zstd's, allocates.
#[derive(Debug)]
pub struct CountingAllocator;

#[inline]
fn record(allocations: usize, growth: isize) {
    if COUNTING.load(Relaxed) {
        ALLOCATIONS.fetch_add(allocations, Relaxed);
        PEAK.fetch_max(LIVE.fetch_add(growth, Relaxed) + growth, Relaxed);
    }
}

// SAFETY: every call goes to `System` unchanged.
unsafe impl GlobalAlloc for CountingAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        record(1, layout.size().cast_signed());
        // SAFETY: the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        record(1, layout.size().cast_signed());
        // SAFETY: the caller's promise.
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn realloc(&self, old: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        record(1, size.cast_signed() - layout.size().cast_signed());
        // SAFETY: the caller's promise, and `old` came from `System`.
        unsafe { System.realloc(old, layout, size) }
    }

    unsafe fn dealloc(&self, old: *mut u8, layout: Layout) {
        record(0, -layout.size().cast_signed());
        // SAFETY: the caller's promise, and `old` came from `System`.
        unsafe { System.dealloc(old, layout) }
    }
}

/// What a piece of code asked of the heap.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct HeapUse {
    /// Calls that allocate or reallocate.
    pub allocations: usize,
    /// The most bytes in use at once, beyond those in use at the start.
    pub peak: usize,
    /// The same at the end.
    pub kept: usize,
}

/// Runs `work`, and counts what all threads allocate meanwhile. Counts must not overlap.
///
/// # Panics
/// If [`CountingAllocator`] is not the global allocator.
pub fn count_heap<T>(work: impl FnOnce() -> T) -> (T, HeapUse) {
    ALLOCATIONS.store(0, Relaxed);
    COUNTING.store(true, Relaxed);
    drop(black_box(Box::new(0_u8)));
    assert!(ALLOCATIONS.swap(0, Relaxed) > 0, "the global allocator is not `CountingAllocator`");
    LIVE.store(0, Relaxed);
    PEAK.store(0, Relaxed);
    let result = work();
    COUNTING.store(false, Relaxed);
    let peak = PEAK.load(Relaxed).cast_unsigned();
    let kept = LIVE.load(Relaxed).max(0).cast_unsigned();
    (result, HeapUse { allocations: ALLOCATIONS.load(Relaxed), peak, kept })
}

/// Makes glibc recycle large buffers from now on, and does no harm elsewhere.
///
/// glibc maps a buffer afresh unless it has seen a larger one freed, up to 32 MiB. Without this, who
/// pays for page faults would depend on what ran before.
pub fn settle_heap() {
    drop(black_box(Vec::<u8>::with_capacity(31 << 20)));
}
