//! Writes LZ4 blocks that decode quickly.
//!
//! Decoding time grows with the number of sequences. Structs are full of short runs of zeros, and
//! the usual encoders start a sequence for each run to save a byte or two. This encoder takes only
//! long matches, and picks the longest of a few candidates. Its output is also the same on every
//! platform.

use alloc::{vec, vec::Vec};
use lip_codec::common_prefix;

/// The shortest match worth a sequence. It is also the number of bytes that are hashed.
const MIN_MATCH: usize = 8;
/// How many earlier positions with the same hash are tried.
const CANDIDATES: usize = 4;
const MAX_TABLE_BITS: u32 = 13;

/// The rules of the block format.
const MAX_DISTANCE: usize = 65535;
const MATCH_BIAS: usize = 4;
const LAST_LITERALS: usize = 5;
const LAST_MATCH_START: usize = 12;

/// Appends `raw`, which is shorter than 4 GiB, to `out` as one block.
pub fn compress(raw: &[u8], out: &mut Vec<u8>) {
    let bits = (raw.len() | 64).ilog2().min(MAX_TABLE_BITS);
    let mut table = vec![[0u32; CANDIDATES]; 1 << bits];
    // Adds a position to the hash table, and returns the latest earlier positions with the same
    // hash.
    let mut enter = |at: usize| {
        let word =
            u64::from_le_bytes(*raw[at..].first_chunk().expect("a match is not near the end"));
        let bucket = &mut table[(word.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - bits)) as usize];
        let earlier = *bucket;
        *bucket = core::array::from_fn(|i| if i == 0 { at as u32 } else { earlier[i - 1] });
        earlier.map(|from| from as usize)
    };
    let matchable = &raw[..raw.len().saturating_sub(LAST_LITERALS)];
    let (mut at, mut literals) = (1, 0);
    while at + LAST_MATCH_START <= raw.len() {
        let (mut from, mut len) = (0, 0);
        for candidate in enter(at).into_iter().filter(|&it| it < at && at - it <= MAX_DISTANCE) {
            let shared = common_prefix(&matchable[candidate..], &matchable[at..]);
            if shared > len {
                (from, len) = (candidate, shared);
            }
        }
        if len < MIN_MATCH {
            // The longer the search has gone without a match, the more positions it skips.
            at += 1 + (at - literals) / 64;
            continue;
        }
        while at > literals && from > 0 && raw[at - 1] == raw[from - 1] {
            (at, from, len) = (at - 1, from - 1, len + 1);
        }
        sequence(out, &raw[literals..at], Some((at - from, len)));
        at += len;
        literals = at;
    }
    sequence(out, &raw[literals..], None);
}

/// Writes `literals`, and then a match with this distance and length.
#[inline]
fn sequence(out: &mut Vec<u8>, literals: &[u8], matched: Option<(usize, usize)>) {
    let extend = |out: &mut Vec<u8>, count: usize| {
        if let Some(rest) = count.checked_sub(15) {
            out.extend(core::iter::repeat_n(255, rest / 255));
            out.push((rest % 255) as u8);
        }
    };
    let len = matched.map_or(0, |(_, len)| len - MATCH_BIAS);
    out.push((literals.len().min(15) << 4 | len.min(15)) as u8);
    extend(out, literals.len());
    out.extend_from_slice(literals);
    if let Some((distance, _)) = matched {
        out.extend_from_slice(&(distance as u16).to_le_bytes());
        extend(out, len);
    }
}

#[cfg(test)]
mod tests {
    use super::compress;
    use crate::limits::MAX_LZ4_RATIO;
    use alloc::vec::Vec;

    #[test]
    fn what_the_lz4_encoder_writes_other_decoders_read() {
        let mut rng = fastrand::Rng::with_seed(4);
        for len in (1..300).chain([65_540, 70_000, 200_000]) {
            // Noise, with copies of every length from near and from far.
            let mut raw = Vec::new();
            while raw.len() < len {
                let longest = [4, 40, 600][rng.usize(..3)];
                raw.extend((0..rng.usize(1..longest)).map(|_| rng.u8(..)));
                let distance =
                    rng.usize(1..=raw.len()).min([3, 100, 65_535, 65_536][rng.usize(..4)]);
                (0..rng.usize(..longest)).for_each(|_| raw.push(raw[raw.len() - distance]));
            }
            for raw in [&raw[..len], &alloc::vec![0; len]] {
                let mut stored = Vec::new();
                compress(raw, &mut stored);
                assert_eq!(lz4_flex::block::decompress(&stored, len).unwrap(), raw);
                // The reference decoder also insists on the rules for the end of a block.
                #[cfg(feature = "lz4-hc")]
                assert_eq!(lz4::block::decompress(&stored, Some(len as i32)).unwrap(), raw);
                assert!(len <= stored.len() * MAX_LZ4_RATIO && (len < 1000 || stored.len() < len));
            }
        }
    }
}
