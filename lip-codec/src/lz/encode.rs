//! Finds matches by hash chains, and writes them as tokens. Every machine finds the same ones.

use super::{LONG, MAX_SHORT_DISTANCE, STEP, literal_token, match_token};
use crate::cursor::put_number;
use alloc::vec::Vec;

/// How far back matches are looked for.
const WINDOW: usize = 256 << 10;
const MAX_HASH_BITS: u32 = 15;

/// A match that is too far for a short token must be this much longer to pay for a long one.
const FAR_PENALTY: usize = 12;

/// Past these lengths, a long token is smaller than a series of short ones and about as fast.
const MAX_SHORT_LITERALS: usize = 6 * STEP;
const MAX_SHORT_MATCH: usize = 3 * STEP;

/// A match of this length ends the search for a better one.
const LONG_ENOUGH: usize = 128;

/// After this many bytes without a match, even a thorough search indexes only the positions that it
/// tries.
const HOPELESS_LITERALS: usize = 16 << 10;

/// How hard to look for matches.
#[derive(Clone, Copy)]
pub(crate) struct Effort {
    /// The shortest match that is worth a token. At least 4.
    pub(crate) min_match: usize,
    /// How many earlier positions with the same hash are tried.
    pub(crate) candidates: usize,
    /// Whether to use lazy matching, where a match gives way to a longer one that starts a byte
    /// later, and to index the positions inside matches.
    pub(crate) is_thorough: bool,
}

/// The LZ compressor, which reuses its hash tables from one stream to the next.
#[derive(Default)]
pub(crate) struct Compressor {
    /// For each hash, the latest position with that hash plus 1, or 0 if there is none.
    latest: Vec<u32>,
    /// For each position in the window, the previous position with the same hash, likewise.
    earlier: Vec<u32>,
}

/// The parts of a stream.
#[derive(Default)]
pub(crate) struct Tokens {
    literals: Vec<u8>,
    distances: Vec<u8>,
    long_numbers: Vec<u8>,
    tokens: Vec<u8>,
    long_count: usize,
}

#[derive(Clone, Copy, Default)]
struct Match {
    len: usize,
    distance: usize,
}

impl Match {
    /// The length, less the penalty for a far match.
    fn worth(self) -> usize {
        self.len.saturating_sub(if self.distance > MAX_SHORT_DISTANCE { FAR_PENALTY } else { 0 })
    }
}

/// The search for matches in one stream.
struct MatchSearch<'a> {
    raw: &'a [u8],
    effort: Effort,
    latest: &'a mut [u32],
    earlier: &'a mut [u32],
    /// The next position to add to the hash tables.
    next_to_index: usize,
}

impl Compressor {
    /// `raw` is shorter than 2 GiB.
    pub(crate) fn compress(&mut self, raw: &[u8], effort: Effort) -> Tokens {
        let positions = raw.len().next_power_of_two().max(2);
        self.latest.clear();
        self.latest.resize(positions.min(1 << MAX_HASH_BITS), 0);
        // `earlier` needs no clearing: a chain leads only to entries that this search has written.
        let window = positions.min(WINDOW);
        self.earlier.resize(self.earlier.len().max(window), 0);
        let (latest, earlier) = (&mut self.latest[..], &mut self.earlier[..window]);
        MatchSearch { raw, effort, latest, earlier, next_to_index: 0 }.run()
    }
}

impl MatchSearch<'_> {
    fn run(mut self) -> Tokens {
        let (raw, mut tokens) = (self.raw, Tokens::default());
        let (mut at, mut literals) = (STEP, 0);
        while at + 8 < raw.len() {
            let mut best = self.best_match(at);
            if best.worth() < self.effort.min_match {
                // The longer nothing has matched, the more positions are skipped.
                let step = 1 + ((at - literals) / 64).min(62);
                if !self.effort.is_thorough || at - literals > HOPELESS_LITERALS {
                    self.next_to_index =
                        self.next_to_index.max((at + step).saturating_sub(STEP + 1));
                }
                at += step;
                continue;
            }
            while self.effort.is_thorough && best.len < STEP && at + 8 < raw.len() {
                let next = self.best_match(at + 1);
                if next.worth() <= best.worth() {
                    break;
                }
                best = next;
                at += 1;
            }
            while at > literals.max(best.distance) && raw[at - 1] == raw[at - 1 - best.distance] {
                at -= 1;
                best.len += 1;
            }
            at += tokens.add(&raw[literals..at], best, self.effort.min_match);
            literals = at;
            let kept = if self.effort.is_thorough { 128 } else { 4 };
            if best.len > kept {
                // Skip indexing most of a long match: its source has the same bytes, and is
                // indexed.
                self.next_to_index = self.next_to_index.max(at.saturating_sub(STEP + kept));
            }
        }
        tokens.literals.extend_from_slice(&raw[literals..]);
        tokens
    }

    /// Hashes the bytes at `at`. At least 8 must be left.
    #[inline]
    fn hash(&self, at: usize) -> usize {
        let word =
            u64::from_le_bytes(self.raw[at..at + 8].try_into().expect("the slice has 8 bytes"));
        let hashed = word << (64 - 8 * self.effort.min_match.min(8));
        (hashed.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - MAX_HASH_BITS)) as usize
            & (self.latest.len() - 1)
    }

    #[inline]
    fn best_match(&mut self, at: usize) -> Match {
        let (raw, window) = (self.raw, self.earlier.len());
        // A match is at least `STEP` bytes back, so nearer positions are not indexed yet.
        while self.next_to_index + STEP <= at {
            let hash = self.hash(self.next_to_index);
            self.earlier[self.next_to_index & (window - 1)] = self.latest[hash];
            self.next_to_index += 1;
            self.latest[hash] = self.next_to_index as u32;
        }
        let (mut best, mut link) = (Match::default(), self.latest[self.hash(at)]);
        for _ in 0..self.effort.candidates {
            let Some(from) = (link as usize).checked_sub(1).filter(|from| at - from <= window)
            else {
                break;
            };
            // A candidate can be longer only if it also matches the byte after the best match.
            if raw.get(at + best.len) == Some(&raw[from + best.len]) {
                let found =
                    Match { len: common_prefix(&raw[from..], &raw[at..]), distance: at - from };
                if found.worth() > best.worth() {
                    best = found;
                }
                if best.len >= LONG_ENOUGH {
                    break;
                }
            }
            link = self.earlier[from & (window - 1)];
        }
        best
    }
}

/// The number of bytes at the start that `a` and `b` share.
#[inline]
#[must_use]
pub fn common_prefix(a: &[u8], b: &[u8]) -> usize {
    let mut len = 0;
    for (a, b) in a.as_chunks().0.iter().zip(b.as_chunks().0) {
        match u64::from_le_bytes(*a) ^ u64::from_le_bytes(*b) {
            0 => len += 8,
            different => return len + different.trailing_zeros() as usize / 8,
        }
    }
    len + a[len..].iter().zip(&b[len..]).take_while(|(a, b)| a == b).count()
}

impl Tokens {
    /// Adds tokens for `literals` and then the match. Returns how many bytes of the match they
    /// cover, since a remainder shorter than `min_match` is not worth a token.
    #[inline]
    fn add(&mut self, literals: &[u8], found: Match, min_match: usize) -> usize {
        self.literals.extend_from_slice(literals);
        let mut literals = literals.len();
        if found.len > MAX_SHORT_MATCH
            || literals > MAX_SHORT_LITERALS
            || found.distance > MAX_SHORT_DISTANCE
        {
            self.tokens.push(LONG);
            self.long_count += 1;
            for number in [literals, found.len, found.distance - STEP] {
                put_number(&mut self.long_numbers, number);
            }
            return found.len;
        }
        while literals > 7 {
            let taken = STEP.min(literals / 4 * 4);
            self.tokens.push(literal_token(taken));
            literals -= taken;
        }
        let mut left = found.len;
        while left >= min_match {
            let taken = STEP.min(left);
            self.tokens.push(match_token(core::mem::take(&mut literals), taken));
            self.distances.extend_from_slice(&((found.distance - STEP) as u16).to_le_bytes());
            left -= taken;
        }
        found.len - left
    }

    /// The numbers of short tokens and of long tokens.
    pub(crate) fn counts(&self) -> (usize, usize) {
        (self.tokens.len() - self.long_count, self.long_count)
    }

    pub(crate) fn to_bytes(&self) -> Vec<u8> {
        let parts = [&self.literals, &self.distances, &self.long_numbers, &self.tokens];
        let mut bytes = Vec::with_capacity(parts.iter().map(|part| part.len() + 5).sum());
        for part in &parts[..3] {
            put_number(&mut bytes, part.len());
        }
        for part in parts {
            bytes.extend_from_slice(part);
        }
        bytes
    }
}
