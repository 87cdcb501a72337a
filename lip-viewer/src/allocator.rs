//! The allocator of the program and its benchmark, set up so that no frame pays for a job's memory.

/// With glibc's allocator, a frame can wait 40 ms for a lock while a job frees a large table.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Has the thread that frees memory return it to the system. By default that is left to whichever
/// thread allocates a second later, which may be the window's.
pub(crate) fn return_memory_at_once() {
    mimalloc::option_set(mimalloc::sys::mi_option_purge_delay, 0);
}
