//! Keeps the steps that run at once within a limit of memory.

use std::sync::{Condvar, Mutex};

pub(crate) struct Memory {
    limit: u64,
    used: Mutex<u64>,
    freed: Condvar,
}

/// One step's share of the memory.
pub(crate) struct Share<'a> {
    memory: &'a Memory,
    bytes: u64,
}

impl Memory {
    pub(crate) fn new(limit: u64) -> Self {
        Self { limit, used: Mutex::new(0), freed: Condvar::new() }
    }

    pub(crate) fn share(&self) -> Share<'_> {
        Share { memory: self, bytes: 0 }
    }
}

impl Share<'_> {
    /// Waits until the share can be this large. One that is larger than the limit runs alone.
    pub(crate) fn grow_to(&mut self, bytes: u64) {
        let Memory { limit, used, freed } = self.memory;
        let bytes = bytes.min(*limit);
        if bytes <= self.bytes {
            return;
        }
        let mut used = used.lock().expect("nothing panics under this lock");
        // It waits with nothing, or two that both grow would wait for each other.
        *used -= self.bytes;
        if bytes > limit - *used {
            freed.notify_all();
            used = freed.wait_while(used, |used| bytes > limit - *used).expect("as above");
        }
        *used += bytes;
        self.bytes = bytes;
    }
}

impl Drop for Share<'_> {
    fn drop(&mut self) {
        if self.bytes > 0 {
            *self.memory.used.lock().expect("nothing panics under this lock") -= self.bytes;
            self.memory.freed.notify_all();
        }
    }
}
