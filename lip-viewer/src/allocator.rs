//! The allocator of the program and its benchmark. It is set up so that a job's use of memory never
//! delays a frame.

/// With glibc's allocator, a frame can wait 40 ms for a lock while a job frees a large table.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Makes the thread that frees memory return it to the system at once. By default, whichever thread
/// allocates a second later does that, and it may be the UI thread.
pub(crate) fn return_memory_at_once() {
    mimalloc::option_set(mimalloc::sys::mi_option_purge_delay, 0);
}
