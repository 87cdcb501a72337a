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

/// Whether `len` is at most 16, there are 16 bytes from `offset` on, and the first `len` are 0 or 1.
#[inline(always)]
pub(super) fn starts_with_few_bools(bytes: &[u8], offset: usize, len: usize) -> bool {
    /// From index `16 - len` on, the bits that `len` bools may not have.
    const FORBIDDEN: &[u8] = [[0xfe; 16], [0; 16]].as_flattened();
    let sixteen =
        |bytes: &[u8], at: usize| Some(u128::from_ne_bytes(*bytes.get(at..)?.first_chunk()?));
    sixteen(bytes, offset)
        .zip(sixteen(FORBIDDEN, 16usize.wrapping_sub(len)))
        .is_some_and(|(found, forbidden)| found & forbidden == 0)
}
