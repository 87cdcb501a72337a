//! Removes the zeros from bytes, and puts them back. The *values* are the bytes that are not zero.
//! The *mask* has one bit for each original byte, which is set for the values.

use crate::{
    Destination, Error, require,
    vector::{Kernel, NO_BYTE, PREFETCH_DISTANCE, Simd},
};
use alloc::{vec, vec::Vec};
use core::{hint::cold_path, mem::MaybeUninit};

/// The mask and the values of `raw`.
pub(crate) fn split(raw: &[u8]) -> (Vec<u8>, Vec<u8>) {
    let (mut values, mut count) = (vec![0; raw.len() + 8], 0);
    let mut take = |bytes: &[u8; 8]| {
        let kept: &mut [u8; 8] = values[count..].first_chunk_mut().expect("it has 8 to spare");
        let (mut bits, mut len) = (0, 0);
        for (i, &byte) in bytes.iter().enumerate() {
            kept[len % 8] = byte;
            len += usize::from(byte != 0);
            bits |= u8::from(byte != 0) << i;
        }
        count += len;
        bits
    };
    let (groups, rest) = raw.as_chunks();
    let mut mask: Vec<_> = groups.iter().map(&mut take).collect();
    if !rest.is_empty() {
        mask.push(take(&padded(rest)));
    }
    values.truncate(count);
    (mask, values)
}

fn padded<const N: usize>(bytes: &[u8]) -> [u8; N] {
    let mut padded = [0; N];
    padded[..bytes.len()].copy_from_slice(bytes);
    padded
}

/// Shuffle indices that spread values over 16 bytes, looked up by the two bytes of their mask.
///
/// The indices are the sum of one entry from each table. An entry of the first table has the
/// indices for the low 8 bytes, and in its high 8 bytes the number of values that the low ones
/// take. An entry of the second has the indices for the high 8 bytes, counted from 0.
#[repr(align(64))]
struct SpreadTables([[[u8; 16]; 256]; 2]);

static SPREAD_TABLES: SpreadTables = {
    let (mut tables, mut bits) = ([[[0; 16]; 256]; 2], 0);
    while bits < 256 {
        let (mut i, mut taken) = (0, 0);
        while i < 8 {
            let is_set = bits >> i & 1 == 1;
            tables[0][bits][i] = if is_set { taken } else { NO_BYTE };
            tables[0][bits][8 + i] = bits.count_ones() as u8;
            tables[1][bits][8 + i] = tables[0][bits][i];
            taken += is_set as u8;
            i += 1;
        }
        bits += 1;
    }
    SpreadTables(tables)
};

/// The number of values that may be read to expand 64 bytes. With 16 to spare, no load needs a
/// bounds check.
const WINDOW: usize = 64 + 16;

/// Puts the zeros back.
///
/// This is safe code, but the decoder's safety relies on it to follow the output rule of
/// [`crate::decoder`]. The mask's length is checked first, so the loops reach every byte of
/// `destination`.
pub(crate) struct Expand<'a> {
    pub(crate) mask: &'a [u8],
    pub(crate) values: &'a [u8],
    pub(crate) destination: &'a mut Destination,
}

impl Kernel for Expand<'_> {
    type Output = Result<(), Error>;

    #[inline(always)]
    fn run<S: Simd>(self, simd: S) -> Result<(), Error> {
        let Self { mask, mut values, destination } = self;
        require(mask.len() == destination.len().div_ceil(8))?;
        let (chunks, rest) = destination.as_chunks_mut();
        let (words, last_word) = mask.split_at(8 * chunks.len());
        for (chunk, word) in chunks.iter_mut().zip(words.as_chunks().0) {
            simd.prefetch(chunk.as_ptr().wrapping_add(PREFETCH_DISTANCE).cast());
            expand(simd, u64::from_le_bytes(*word), &mut values, chunk)?;
        }
        let (bits, mut chunk) = (u64::from_le_bytes(padded(last_word)), [MaybeUninit::new(0); _]);
        expand(simd, bits, &mut values, &mut chunk)?;
        rest.copy_from_slice(&chunk[..rest.len()]);
        require(bits >> rest.len() == 0 && values.is_empty())
    }

    fn run_portably(self) -> Result<(), Error> {
        let Self { mask, mut values, destination } = self;
        require(mask.len() == destination.len().div_ceil(8))?;
        for (chunk, word) in destination.chunks_mut(64).zip(mask.chunks(8)) {
            let mut bits = u64::from_le_bytes(word.try_into().unwrap_or_else(|_| padded(word)));
            let taken = values.split_off(..bits.count_ones() as usize).ok_or(Error::Damaged)?;
            let mut bytes = [0; 64];
            require(bits.unbounded_shr(chunk.len() as u32) == 0)?;
            for &value in taken {
                bytes[bits.trailing_zeros() as usize % 64] = value;
                bits &= bits.wrapping_sub(1);
            }
            chunk.write_copy_of_slice(&bytes[..chunk.len()]);
        }
        require(values.is_empty())
    }
}

/// Writes the 64 bytes whose mask is `bits`, and consumes their values.
#[inline(always)]
fn expand<S: Simd>(
    simd: S,
    bits: u64,
    values: &mut &[u8],
    chunk: &mut [MaybeUninit<u8>; 64],
) -> Result<(), Error> {
    let last_values;
    let window: &[u8; WINDOW] = match values.first_chunk() {
        Some(window) => window,
        None => {
            cold_path();
            last_values = padded(values);
            &last_values
        }
    };
    *values = values.get(bits.count_ones() as usize..).ok_or(Error::Damaged)?;
    if simd.expand(bits, window.first_chunk().expect("the window is larger"), chunk) {
        return Ok(());
    }
    for (i, destination) in chunk.as_chunks_mut().0.iter_mut().enumerate() {
        let taken = (bits & ((1 << (16 * i)) - 1)).count_ones() as usize;
        let [low, high] = ((bits >> (16 * i)) as u16).to_le_bytes();
        let indices = simd.add(
            simd.load(&SPREAD_TABLES.0[0][usize::from(low)]),
            simd.load(&SPREAD_TABLES.0[1][usize::from(high)]),
        );
        let next = window[taken..].first_chunk().expect("at most 48 are taken");
        simd.store(simd.shuffle(simd.load(next), indices), destination);
    }
    Ok(())
}
