//! Locks, the clock and panic handling, which the rest of the crate shares.

mod clock;

pub(crate) use clock::Clock;

use std::{
    io,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{Mutex, MutexGuard, PoisonError},
};

/// Whether there are threads and a clock. Without them, `Instant::now` panics.
pub(crate) const HAS_SYSTEM: bool = !cfg!(all(target_family = "wasm", target_os = "unknown"));

/// Fails on a target that has no threads and no real clock.
pub(crate) fn check_system() -> io::Result<()> {
    let message = "this target has no threads and no clock: use the virtual clock, or `Scheduler::with_clock`";
    if HAS_SYSTEM { Ok(()) } else { Err(io::Error::new(io::ErrorKind::Unsupported, message)) }
}

/// A number that no other call returns. It uses a mutex, as 32-bit PowerPC has no 64-bit atomics.
pub(crate) fn unique_number() -> u64 {
    static LAST: Mutex<u64> = Mutex::new(0);
    let mut last = lock(&LAST);
    *last += 1;
    *last
}

/// Locks `mutex` and ignores poisoning. Use it only for state that no panic can leave half changed.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Runs a user's code, and turns a panic into an error that names `culprit`.
pub(crate) fn contain_panic<T>(culprit: &str, call: impl FnOnce() -> T) -> io::Result<T> {
    catch_unwind(AssertUnwindSafe(call)).map_err(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no message");
        io::Error::other(format!("{culprit} panicked: {text}"))
    })
}
