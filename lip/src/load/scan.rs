//! Checks runs of bytes many at a time.

/// The length of some prefix of `bytes` that is ASCII, not always the longest. If all the bytes are
/// ASCII, this is their number.
#[inline]
pub(super) fn ascii_prefix(bytes: &[u8]) -> usize {
    if let len @ 4..=16 = bytes.len() {
        // Four overlapping words cover any of these lengths, so there is no branch to mispredict.
        let word =
            |at: usize| u32::from_ne_bytes(bytes[at..at + 4].try_into().expect("they are 4"));
        let step = len / 8 * 4;
        let all = word(0) | word(step) | word(len - 4 - step) | word(len - 4);
        return if all & 0x8080_8080 == 0 { len } else { 0 };
    }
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

/// Prefetches the bytes 2 KiB after `place`, which may be any address. An item that has just been
/// decoded has left the fastest caches, and processors do not prefetch across pages by themselves.
#[inline(always)]
pub(super) fn prefetch_after(place: *const u8) {
    cfg_select! {
        all(target_arch = "x86_64", target_feature = "sse") => {
            use core::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
            // SAFETY: the target has SSE. A prefetch is only a hint, and is allowed for any
            // address.
            unsafe { _mm_prefetch::<_MM_HINT_T0>(place.wrapping_add(2048).cast()) }
        }
        _ => { _ = place; }
    }
}

#[test]
fn no_prefix_has_a_byte_that_is_not_ascii() {
    for len in 0..40 {
        assert_eq!(ascii_prefix(&[b'a'; 40][..len]), len);
        for at in 0..len {
            let mut bytes = [b'a'; 40];
            bytes[at] = 0x80;
            assert!(ascii_prefix(&bytes[..len]) <= at);
        }
    }
}
