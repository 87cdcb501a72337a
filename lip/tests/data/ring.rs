//! A container with storage of its own, written outside `lip`.

use lip::{Array, Lip, SmartMember};
use std::{fmt, mem::ManuallyDrop, ptr::NonNull, slice};

/// A full ring buffer that starts at `head`.
#[repr(C)]
pub(crate) struct Ring<T> {
    /// Invariant: with `len`, a slice, which is a `Box` unless the ring is loaded.
    elements: NonNull<T>,
    len: usize,
    /// Invariant: below `len`, or 0.
    head: u32,
}

#[derive(Lip)]
#[repr(C)]
pub(crate) struct StoredRing<T> {
    pub(crate) elements: Array<T>,
    pub(crate) head: u32,
}

// SAFETY: it owns its elements.
unsafe impl<T: Send> Send for Ring<T> {}
// SAFETY: `&Ring<T>` gives only `&T`.
unsafe impl<T: Sync> Sync for Ring<T> {}

impl<T> Ring<T> {
    pub(crate) fn new(elements: Vec<T>, head: u32) -> Self {
        let (len, elements) =
            (elements.len(), NonNull::from(Box::leak(elements.into_boxed_slice())));
        Self { elements: elements.cast(), len, head: head % len.max(1) as u32 }
    }

    fn storage(&self) -> &[T] {
        // SAFETY: by the invariant.
        unsafe { slice::from_raw_parts(self.elements.as_ptr(), self.len) }
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &T> {
        // SAFETY: `head` is within the elements, which for a loaded ring rests on `check`.
        let (newest, oldest) = unsafe { self.storage().split_at_unchecked(self.head as usize) };
        oldest.iter().chain(newest)
    }
}

impl<T> Drop for Ring<T> {
    fn drop(&mut self) {
        // SAFETY: a ring that is dropped is authored.
        drop(unsafe {
            Box::from_raw(NonNull::slice_from_raw_parts(self.elements, self.len).as_ptr())
        });
    }
}

impl<T: fmt::Debug> fmt::Debug for Ring<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}

// SAFETY: a loaded `Array` is a pointer and a length, and `check` gives the invariant of `head`.
unsafe impl<T: Lip> SmartMember for Ring<T> {
    type Stored = StoredRing<T>;

    fn store<R>(&self, write: impl FnOnce(&StoredRing<T>) -> R) -> R {
        // SAFETY: the view is never dropped, and ends before `self` does.
        let elements = unsafe { Array::lend(self.storage()) };
        write(&ManuallyDrop::new(StoredRing { elements, head: self.head }))
    }

    fn check(stored: &StoredRing<T>) -> Result<(), String> {
        let StoredRing { elements, head } = stored;
        if *head == 0 || (*head as usize) < elements.len() {
            return Ok(());
        }
        Err(format!("the head {head} is outside {} elements", elements.len()))
    }

    fn restore(stored: StoredRing<T>) -> Self {
        Self::new(stored.elements.into_vec(), stored.head)
    }
}
