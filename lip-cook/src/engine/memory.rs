//! Keeps the steps that run at once within a limit of memory.

use std::sync::{Condvar, Mutex};

pub(crate) struct MemoryLimit {
    limit: u64,
    used: Mutex<u64>,
    freed: Condvar,
}

/// One step's share of the memory.
pub(crate) struct MemoryShare<'a> {
    memory: &'a MemoryLimit,
    bytes: u64,
}

impl MemoryLimit {
    pub(crate) fn new(limit: u64) -> Self {
        Self { limit, used: Mutex::new(0), freed: Condvar::new() }
    }

    pub(crate) fn share(&self) -> MemoryShare<'_> {
        MemoryShare { memory: self, bytes: 0 }
    }
}

impl MemoryShare<'_> {
    /// Waits until the share can grow to `bytes`. A request above the limit gets the whole limit,
    /// so that step runs alone.
    pub(crate) fn grow_to(&mut self, bytes: u64) {
        let MemoryLimit { limit, used, freed } = self.memory;
        let bytes = bytes.min(*limit);
        if bytes <= self.bytes {
            return;
        }
        let mut used = used.lock().expect("nothing panics under this lock");
        // Give up the current share before waiting. Otherwise two steps that both grow could
        // deadlock.
        *used -= self.bytes;
        if bytes > limit - *used {
            freed.notify_all();
            used = freed.wait_while(used, |used| bytes > limit - *used).expect("as above");
        }
        *used += bytes;
        self.bytes = bytes;
    }
}

impl Drop for MemoryShare<'_> {
    fn drop(&mut self) {
        if self.bytes > 0 {
            *self.memory.used.lock().expect("nothing panics under this lock") -= self.bytes;
            self.memory.freed.notify_all();
        }
    }
}
