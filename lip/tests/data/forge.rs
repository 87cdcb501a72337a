//! Takes units apart and forges them, from `docs/format.md` alone.

use lip::{Error, Lip};
use std::ops::Range;

pub(crate) const WORD: usize = size_of::<usize>();

pub(crate) const TYPES: usize = 1;
pub(crate) const ITEMS: usize = 2;
pub(crate) const BLOCKS: usize = 3;

pub(crate) struct Forge(pub(crate) Vec<u8>);

impl Forge {
    pub(crate) fn of<T: Lip>(value: &T) -> Self {
        Self(lip::to_bytes(value).unwrap().into_vec())
    }

    pub(crate) fn u32(&self, at: usize) -> Option<usize> {
        Some(u32::from_le_bytes(*self.0.get(at..)?.first_chunk()?) as usize)
    }

    pub(crate) fn set_u32(&mut self, at: usize, value: usize) {
        self.0[at..at + 4].copy_from_slice(&(value as u32).to_le_bytes());
    }

    pub(crate) fn head_size(&self) -> usize {
        self.u32(12).unwrap()
    }

    pub(crate) fn section(&self, kind: usize) -> Option<Range<usize>> {
        let mut at = 24;
        loop {
            let end =
                (at + 8usize).checked_add(self.u32(at + 4)?).filter(|&end| end <= self.0.len())?;
            if self.u32(at)? & 0xffff == kind {
                return Some(at + 8..end);
            }
            at = end;
        }
    }

    /// The bytes of a unit that is one raw item.
    pub(crate) fn item(&mut self) -> &mut [u8] {
        let head = self.head_size();
        &mut self.0[head..]
    }

    pub(crate) fn byte(mut self, at: usize, value: u8) -> Self {
        self.item()[at] = value;
        self
    }

    /// Sets word number `index` of the item.
    pub(crate) fn word(mut self, index: usize, value: usize) -> Self {
        self.item()[index * WORD..][..WORD].copy_from_slice(&value.to_ne_bytes());
        self
    }

    /// Replaces the stored bytes of the only block, and says that they are in `codec`.
    pub(crate) fn stored(mut self, codec: usize, bytes: &[u8]) -> Self {
        let block = self.section(BLOCKS).unwrap().start;
        self.0.truncate(self.head_size());
        self.0.extend(bytes);
        self.set_u32(block, bytes.len());
        self.set_u32(block + 16, codec);
        self.set_u32(16, self.0.len());
        self
    }

    /// The unit with every checksum made right, as far as its tables can be followed.
    pub(crate) fn sealed(mut self) -> Vec<u8> {
        let head = self.head_size().clamp(24, self.0.len());
        let mut start = head;
        for record in self.section(BLOCKS).unwrap_or_default().step_by(20) {
            let end = start.saturating_add(self.u32(record).unwrap_or(usize::MAX));
            if let (Some(stored), true) = (self.0.get(start..end), record + 12 <= head) {
                self.set_u32(record + 8, crc32fast::hash(stored) as usize);
            }
            start = end;
        }
        self.set_u32(4, crc32fast::hash(&self.0[8..head]) as usize);
        self.0
    }

    pub(crate) fn error<T: Lip>(self) -> Error {
        lip::load::<T>(self.sealed()).err().expect("the forged unit is refused")
    }
}
