//! Checks runs of bytes many at a time.

/// The length of a prefix of `bytes` that is ASCII: all of them if they are.
#[inline]
pub(super) fn ascii_prefix(bytes: &[u8]) -> usize {
    // Long runs let the compiler use vectors, with one branch for each.
    const RUN: usize = 512;
    let is_ascii = |run: &[u8]| run.iter().fold(0, |all, byte| all | byte) < 0x80;
    let (runs, rest) = bytes.as_chunks::<RUN>();
    match runs.iter().position(|run| !is_ascii(run)) {
        Some(run) => run * RUN,
        None if rest.is_ascii() => bytes.len(),
        None => bytes.len() - rest.len(),
    }
}

/// Whether the first `len` of `bytes` are all 0 or 1. It may look at the bytes after those.
#[inline(always)]
pub(super) fn all_bools(bytes: &[u8], len: usize) -> bool {
    /// From index `16 - len` on, the bits that `len` bools may not have.
    const FORBIDDEN: &[u8] = [[0xfe; 16], [0; 16]].as_flattened();
    // A short array takes no loop, whose end the processor could not predict.
    match (
        bytes.first_chunk(),
        FORBIDDEN.get(16usize.wrapping_sub(len)..).and_then(<[u8]>::first_chunk),
    ) {
        (Some(&bytes), Some(&forbidden)) => {
            u128::from_ne_bytes(bytes) & u128::from_ne_bytes(forbidden) == 0
        }
        _ => bytes[..len].iter().fold(0, |all, byte| all | byte) <= 1,
    }
}
