//! Decodes an LZ stream.

use super::{LONG, STEP};
use crate::{
    Destination, Error,
    cursor::Cursor,
    require,
    vector::{Kernel, Simd},
};
use core::ptr;

/// What a token byte stands for.
#[derive(Clone, Copy)]
#[repr(C, align(4))]
struct TokenMeaning {
    /// The number of literals, at most `STEP`.
    literals: u8,
    /// The length of the match, at most `STEP`.
    matched: u8,
    /// All ones if the token has a match, and otherwise 0.
    match_mask: i8,
    /// All ones if the token is long or invalid, which stops the fast loop, and otherwise 0.
    stop: i8,
}

static MEANINGS: [TokenMeaning; 256] = {
    let (mut all, mut token) =
        ([TokenMeaning { literals: 0, matched: 0, match_mask: 0, stop: 0 }; _], 0);
    while token < 256 {
        let (low, high) = (token as u8 & 7, token as u8 >> 3);
        match high {
            0 => all[token].literals = 4 * (low + 1),
            1 => all[token].stop = -1,
            _ => {
                all[token] =
                    TokenMeaning { literals: low, matched: high + 1, match_mask: -1, stop: 0 }
            }
        }
        token += 1;
    }
    all
};

/// Decodes `stored` into all of `destination`, following the output rule of [`crate::decoder`].
pub(crate) struct Decompress<'a> {
    pub(crate) stored: &'a [u8],
    pub(crate) destination: &'a mut Destination,
}

/// The unread rest of each part of a stream, and the output so far.
///
/// Invariant: `written <= destination.len()`, and the first `written` bytes of `destination` have
/// been written.
struct DecodeState<'a> {
    tokens: &'a [u8],
    long_numbers: Cursor<'a>,
    /// This cursor and `distances` extend past their own parts to the end of the stream, so that
    /// the fast loop can read ahead. An overrun of either part is detected at the end.
    literals: Cursor<'a>,
    distances: Cursor<'a>,
    destination: &'a mut Destination,
    written: usize,
}

impl Kernel for Decompress<'_> {
    type Output = Result<(), Error>;

    #[inline(always)]
    fn run<S: Simd>(self, _: S) -> Result<(), Error> {
        // Decoding only copies, and the compiler does that with the widest vectors that the calling
        // function enables.
        self.run_portably()
    }

    #[inline(always)]
    fn run_portably(self) -> Result<(), Error> {
        let mut input = Cursor(self.stored);
        let [literals_len, distances_len, numbers_len] =
            [input.number()?, input.number()?, input.number()?];
        let literals = Cursor(input.0);
        input.bytes(literals_len)?;
        let distances = Cursor(input.0);
        input.bytes(distances_len)?;
        let (after_literals, after_distances) = (distances.0.len(), input.0.len());
        let long_numbers = Cursor(input.bytes(numbers_len)?);
        let mut state = DecodeState {
            tokens: input.0,
            long_numbers,
            literals,
            distances,
            destination: self.destination,
            written: 0,
        };
        loop {
            state.short_tokens();
            let Some(&token) = state.tokens.split_off_first() else { break };
            state.any_token(token)?;
        }
        // The remaining literals fill the destination, so success means that all of it is written.
        state.copy_literals(state.destination.len() - state.written)?;
        require(
            state.literals.0.len() == after_literals
                && state.distances.0.len() == after_distances
                && state.long_numbers.0.is_empty(),
        )
    }
}

impl DecodeState<'_> {
    /// The fast loop. It stops before a token that is long or invalid, whose match would start
    /// before the output, or that is near the end of the input or the output.
    #[inline(always)]
    fn short_tokens(&mut self) {
        // A short token reads and consumes at most `STEP` literals and 2 bytes of distances, and
        // writes and advances by at most `2 * STEP` bytes. So this many tokens need no bounds
        // checks, whatever they are.
        let count = (self.tokens.len())
            .min((self.destination.len() - self.written) / (2 * STEP))
            .min(self.literals.0.len() / STEP)
            .min(self.distances.0.len() / 2);
        if self.written < STEP {
            return;
        }
        let start = self.destination.as_mut_ptr().cast::<u8>();
        let (mut written, mut tokens) = (self.written, self.tokens[..count].iter());
        let (mut literals, mut distances) = (self.literals.0.as_ptr(), self.distances.0.as_ptr());
        while let Some(&token) = tokens.as_slice().first() {
            let meaning = &MEANINGS[usize::from(token)];
            // SAFETY: fewer than `count` tokens came before, and each consumed at most 2 bytes. The
            // slice had at least `2 * count`, so 2 are left. `[u8; 2]` needs no alignment.
            let distance = u16::from_le_bytes(unsafe { distances.cast::<[u8; 2]>().read() });
            let match_start = written + usize::from(meaning.literals);
            // A token without a match copies from the start of the output, and later tokens
            // overwrite that copy. A nearer source would stall on the bytes just stored.
            let source =
                (match_start - STEP).wrapping_sub(distance.into()) & meaning.match_mask as usize;
            if (source as isize | isize::from(meaning.stop)) < 0 {
                break;
            }
            // SAFETY:
            // - Fewer than `count` tokens came before, so `STEP` literals, 2 bytes of distances and
            //   `2 * STEP` bytes of output are left. A token has at most `STEP` literals, so the
            //   first read, both writes and both pointer steps are in bounds.
            // - The first copy cannot overlap, since the output is borrowed exclusively. It extends
            //   the written bytes to at least `match_start`.
            // - `match_start >= written >= STEP`, by the check before the loop. `source` is 0, or
            //   `match_start - STEP - distance`, which has not wrapped as its sign bit is clear.
            //   Either way `source + STEP <= match_start`, so the second copy reads only written
            //   bytes and does not overlap.
            // - A match has at most `STEP` bytes, so the next `written` keeps the invariant.
            unsafe {
                ptr::copy_nonoverlapping(literals, start.add(written), STEP);
                ptr::copy_nonoverlapping(start.add(source), start.add(match_start), STEP);
                literals = literals.add(meaning.literals.into());
                distances = distances.add(meaning.match_mask as usize & 2);
            }
            written = match_start + usize::from(meaning.matched);
            tokens.next();
        }
        self.tokens = &self.tokens[count - tokens.len()..];
        self.literals.skip_to(literals);
        self.distances.skip_to(distances);
        self.written = written;
    }

    /// Decodes one token, and checks every bound.
    #[inline(always)]
    fn any_token(&mut self, token: u8) -> Result<(), Error> {
        let TokenMeaning { literals, matched, .. } = MEANINGS[usize::from(token)];
        let (literals, matched, distance) = if matched > 0 {
            let distance = u16::from_le_bytes([self.distances.byte()?, self.distances.byte()?]);
            (literals.into(), matched.into(), distance.into())
        } else if literals > 0 {
            (literals.into(), 0, 0)
        } else {
            require(token == LONG)?;
            let numbers = &mut self.long_numbers;
            (numbers.number()?, numbers.number()?, numbers.number()?)
        };
        self.copy_literals(literals)?;
        if matched > 0 { self.copy_match(STEP + distance, matched) } else { Ok(()) }
    }

    #[inline(always)]
    fn copy_literals(&mut self, len: usize) -> Result<(), Error> {
        let (destination, ahead) = (&mut self.destination[self.written..], self.literals.0);
        let literals = self.literals.bytes(len)?;
        match (destination.first_chunk_mut::<STEP>(), ahead.first_chunk::<STEP>()) {
            (Some(destination), Some(ahead)) if len <= STEP => {
                destination.write_copy_of_slice(ahead)
            }
            _ => destination.get_mut(..len).ok_or(Error::Damaged)?.write_copy_of_slice(literals),
        };
        self.written += len;
        Ok(())
    }

    /// Appends `len` bytes from `distance` bytes back. `distance` must be at least `STEP`, or a
    /// copy would read bytes that are not written yet.
    #[inline(always)]
    fn copy_match(&mut self, distance: usize, len: usize) -> Result<(), Error> {
        let spare =
            (self.destination.len() - self.written).checked_sub(len).ok_or(Error::Damaged)?;
        let source = self.written.checked_sub(distance).ok_or(Error::Damaged)?;
        let end = self.written + len;
        if len <= 8 * STEP && spare >= STEP {
            for at in (self.written..end).step_by(STEP) {
                self.destination.copy_within(at - distance..at - distance + STEP, at);
            }
        } else {
            // The copied bytes repeat the source, so each round can copy twice as many.
            let mut at = self.written;
            while at < end {
                let part = (at - source).min(end - at);
                self.destination.copy_within(source..source + part, at);
                at += part;
            }
        }
        self.written = end;
        Ok(())
    }
}
