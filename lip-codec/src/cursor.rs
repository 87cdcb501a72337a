//! Reads and writes the numbers and slices that stored bytes are made of.

use crate::Error;
use alloc::vec::Vec;

/// The stored bytes that have not been read yet.
pub(crate) struct Cursor<'a>(pub(crate) &'a [u8]);

impl<'a> Cursor<'a> {
    #[inline]
    pub(crate) fn byte(&mut self) -> Result<u8, Error> {
        self.0.split_off_first().copied().ok_or(Error::Damaged)
    }

    #[inline]
    pub(crate) fn bytes(&mut self, len: usize) -> Result<&'a [u8], Error> {
        self.0.split_off(..len).ok_or(Error::Damaged)
    }

    /// Moves the cursor to `next`, which must point into the unread bytes or at their end.
    #[inline]
    pub(crate) fn skip_to(&mut self, next: *const u8) {
        self.0 = &self.0[next.addr() - self.0.as_ptr().addr()..];
    }

    /// Reads an unsigned LEB128 number. It must be below 2^31, so that the sum of two fits a
    /// `usize` on any target.
    #[inline]
    pub(crate) fn number(&mut self) -> Result<usize, Error> {
        let mut number = 0u64;
        for shift in [0, 7, 14, 21, 28] {
            let byte = self.byte()?;
            number |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 && number < 1 << 31 {
                return Ok(number as usize);
            }
        }
        Err(Error::Damaged)
    }

    /// Reads a length, and then that many bytes.
    #[inline]
    pub(crate) fn data(&mut self) -> Result<&'a [u8], Error> {
        let len = self.number()?;
        self.bytes(len)
    }
}

pub(crate) fn put_number(out: &mut Vec<u8>, mut number: usize) {
    while number >= 0x80 {
        out.push(number as u8 | 0x80);
        number >>= 7;
    }
    out.push(number as u8);
}

pub(crate) fn put_data(out: &mut Vec<u8>, data: &[u8]) {
    put_number(out, data.len());
    out.extend_from_slice(data);
}
