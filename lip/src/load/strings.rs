//! Finds an item's strings in its string pool. The whole pool is checked as UTF-8 once, so each
//! string needs only a check of its bounds.
//!
//! In a file, a string is two words. `shared` is 0 for the next string in the pool, or else 1 plus
//! the offset of bytes that it shares. `len` is its length.

use super::scan::ascii_prefix;
use crate::BadValue;
use core::{hint::cold_path, ptr::NonNull, slice};

/// Invariants: `start` is `len` bytes of UTF-8, of which the first `ascii_len` are ASCII. The next
/// string starts between two characters, `ascii_left` bytes before `ascii_end`, and those bytes are
/// ASCII.
pub(super) struct Strings {
    start: NonNull<u8>,
    len: usize,
    ascii_len: usize,
    ascii_end: NonNull<u8>,
    ascii_left: usize,
}

impl Strings {
    /// # Safety
    /// The `len` bytes at `start` are initialised, and stay as they are while this lives.
    #[inline]
    pub(super) unsafe fn new(start: NonNull<u8>, len: usize) -> Result<Self, BadValue> {
        // SAFETY: the caller's promise.
        let pool = unsafe { slice::from_raw_parts(start.as_ptr(), len) };
        let ascii_len = ascii_prefix(pool);
        if ascii_len < len && simdutf8::basic::from_utf8(&pool[ascii_len..]).is_err() {
            return Err(BadValue::Utf8);
        }
        // SAFETY: the prefix is within the pool.
        let ascii_end = unsafe { start.add(ascii_len) };
        Ok(Self { start, len, ascii_len, ascii_end, ascii_left: ascii_len })
    }

    pub(super) fn len(&self) -> usize {
        self.len
    }

    /// The offset at which the next string starts.
    fn next(&self) -> usize {
        self.ascii_end.addr().get() - self.ascii_left - self.start.addr().get()
    }

    /// The fast path of `take`: the start of a string that lies in bytes known to be ASCII, where
    /// it cannot cut a character in two. `None` for any other string.
    #[inline(always)]
    pub(super) fn take_ascii(&mut self, shared: usize, len: usize) -> Option<NonNull<u8>> {
        if shared == 0 && len <= self.ascii_left {
            // SAFETY: by the invariant, that is in the pool.
            let start = unsafe { self.ascii_end.sub(self.ascii_left) };
            self.ascii_left -= len;
            return Some(start);
        }
        cold_path();
        let offset = shared.checked_sub(1)?;
        // SAFETY: the string ends within the ASCII prefix, which is in the pool.
        (offset.checked_add(len)? <= self.ascii_len).then(|| unsafe { self.start.add(offset) })
    }

    /// The start of a string, after checking that it lies in the pool and cuts no character in two.
    pub(super) fn take(&mut self, shared: usize, len: usize) -> Result<NonNull<u8>, BadValue> {
        let offset = shared.checked_sub(1).unwrap_or(self.next());
        // SAFETY: by the invariant.
        let pool = unsafe {
            str::from_utf8_unchecked(slice::from_raw_parts(self.start.as_ptr(), self.len))
        };
        let end = offset.checked_add(len).filter(|&end| pool.get(offset..end).is_some());
        let end = end.ok_or(BadValue::Str { offset, len, pool: self.len })?;
        // SAFETY: both ends are in the pool.
        let (start, end) = unsafe { (self.start.add(offset), self.start.add(end)) };
        if shared == 0 {
            self.ascii_end = end;
            self.ascii_left = 0;
        }
        Ok(start)
    }

    /// Checks that every byte of the pool belongs to a string.
    pub(super) fn finish(&self) -> Result<(), BadValue> {
        match self.len - self.next() {
            0 => Ok(()),
            unused => Err(BadValue::UnusedStrings { unused }),
        }
    }
}
