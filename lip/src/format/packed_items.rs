//! The item table in compressed form, in which only the hashes take much space.

use super::ItemRecord;
use crate::{ErrorKind, limits::MAX_HEAD_SIZE};
use alloc::vec::Vec;
use lip_codec::{Content, Decoder, Encoder, Hint, Output, Preset};
use zerocopy::{FromBytes, IntoBytes, little_endian::U32};

const RECORD: usize = size_of::<ItemRecord>();

/// Compressing a table of fewer items would save too little.
const MIN_ITEMS: usize = 64;

/// The compressed section for `items`, or an empty vector if the plain table should be written.
pub(crate) fn pack(items: &[ItemRecord]) -> Vec<u8> {
    let raw = items.as_bytes();
    if items.len() < MIN_ITEMS || raw.len() > MAX_HEAD_SIZE {
        return Vec::new();
    }
    let hints = [Hint { bytes: 0..raw.len(), content: Content::Array(RECORD) }];
    let stored = Encoder::default().encode(raw, &hints, Preset::Balanced);
    if !(items.len()..raw.len()).contains(&stored.len()) {
        return Vec::new();
    }
    [U32::new(items.len() as u32).as_bytes(), &stored].concat()
}

/// Decompresses `section` into the bytes of the item records.
pub(super) fn unpack(section: &[u8]) -> Result<Vec<u8>, ErrorKind> {
    const DAMAGED: ErrorKind = ErrorKind::Malformed { what: "the packed items do not decode" };
    let (count, stored) = U32::read_from_prefix(section).or(Err(DAMAGED))?;
    let count = count.get() as usize;
    if count > stored.len().min(MAX_HEAD_SIZE / RECORD) {
        return Err(DAMAGED);
    }
    let (size, mut records) = (count * RECORD, Vec::new());
    records.try_reserve_exact(size).or(Err(ErrorKind::OutOfMemory { size }))?;
    let decoded =
        Output::append(&mut records, size, |output| Decoder::default().decode(stored, output));
    decoded.map(|()| records).map_err(|error| match error {
        lip_codec::Error::OutOfMemory(size) => ErrorKind::OutOfMemory { size },
        _ => DAMAGED,
    })
}
