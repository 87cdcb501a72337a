//! A buffer that starts at a chosen alignment.

use crate::{Error, ErrorKind};
use alloc::vec::Vec;
use core::{
    fmt,
    ops::{Deref, DerefMut},
};
use lip_codec::Output;

/// Bytes that are aligned well enough for [`load`](crate::load()) to use them in place.
pub struct AlignedBytes {
    /// Invariant: `start <= buffer.len()`, and that byte is at a multiple of `align`.
    buffer: Vec<u8>,
    start: usize,
    align: usize,
}

fn distance_to(align: usize, buffer: &[u8]) -> usize {
    buffer.as_ptr().addr().wrapping_neg() % align
}

impl AlignedBytes {
    /// Wraps `buffer` without aligning it.
    pub(crate) fn adopt(buffer: Vec<u8>) -> Self {
        Self { buffer, start: 0, align: 1 }
    }

    /// Takes `buffer`, and moves its bytes if they are not at a multiple of `align`.
    pub(crate) fn realigned(mut buffer: Vec<u8>, align: usize) -> Self {
        let (len, mut start) = (buffer.len(), 0);
        if distance_to(align, &buffer) != 0 {
            buffer.reserve_exact(align - 1);
            start = distance_to(align, &buffer);
            buffer.resize(start + len, 0);
            buffer.copy_within(..len, start);
        }
        Self { buffer, start, align }
    }

    /// A buffer of `len` zeros. The system commits its pages only when they are first used.
    pub(crate) fn zeroed(len: usize, align: usize) -> Result<Self, Error> {
        let buffer = bytemuck::try_zeroed_vec(len.saturating_add(align - 1));
        let mut buffer = buffer.map_err(|()| ErrorKind::OutOfMemory { size: len })?;
        let start = distance_to(align, &buffer);
        buffer.truncate(start + len);
        Ok(Self { buffer, start, align })
    }

    /// An empty buffer with room for `capacity` bytes.
    pub(crate) fn with_capacity(capacity: usize, align: usize) -> Result<Self, Error> {
        let mut buffer = Vec::new();
        let reserved = buffer.try_reserve_exact(capacity.saturating_add(align - 1));
        reserved.map_err(|_| ErrorKind::OutOfMemory { size: capacity })?;
        let start = distance_to(align, &buffer);
        buffer.resize(start, 0);
        Ok(Self { buffer, start, align })
    }

    /// Panics unless `len` more bytes fit, because reallocating would lose the alignment.
    fn assert_room(&self, len: usize) {
        assert!(len <= self.buffer.capacity() - self.buffer.len(), "the buffer has room");
    }

    pub(crate) fn append(&mut self, bytes: &[u8]) {
        self.assert_room(bytes.len());
        self.buffer.extend_from_slice(bytes);
    }

    /// Appends `len` bytes, which `fill` writes.
    pub(crate) fn append_with(
        &mut self,
        len: usize,
        fill: impl FnOnce(&mut Output<'_>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        Output::append(&mut self.buffer, len, fill)
    }

    /// A pointer to the bytes. It is not derived from a reference to them, so it stays valid when
    /// `self` moves.
    pub(crate) fn as_mut_ptr(&mut self) -> *mut u8 {
        self.buffer.as_mut_ptr().wrapping_add(self.start)
    }

    pub(crate) fn size(&self) -> usize {
        self.buffer.len() - self.start
    }

    /// The same bytes in a `Vec`, which need not be aligned.
    #[must_use]
    pub fn into_vec(mut self) -> Vec<u8> {
        self.buffer.drain(..self.start);
        self.buffer
    }
}

impl Deref for AlignedBytes {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        &self.buffer[self.start..]
    }
}

impl DerefMut for AlignedBytes {
    #[inline]
    fn deref_mut(&mut self) -> &mut [u8] {
        &mut self.buffer[self.start..]
    }
}

impl AsRef<[u8]> for AlignedBytes {
    fn as_ref(&self) -> &[u8] {
        self
    }
}

impl Clone for AlignedBytes {
    fn clone(&self) -> Self {
        Self::realigned(self.to_vec(), self.align)
    }
}

impl PartialEq for AlignedBytes {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl Eq for AlignedBytes {}

impl fmt::Debug for AlignedBytes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(f)
    }
}

impl From<AlignedBytes> for Vec<u8> {
    fn from(bytes: AlignedBytes) -> Self {
        bytes.into_vec()
    }
}
