//! Decodes a block, segment by segment.
//!
//! The output is not cleared first, so safety depends on the *output rule*. Every function of this
//! crate that is given a [`Destination`], including those in safe modules:
//!
//! 1. writes only initialised bytes to it, even if it then fails or panics,
//! 2. has written all of it if it succeeds, and
//! 3. reads no byte of it that it has not written, so that old contents never reach the result.

use crate::{
    Destination, Error, InstructionSet, Output, cursor::Cursor, layout, lz, mask, planes, require,
};
use alloc::vec::Vec;

/// Decodes blocks, and reuses its working memory from one block to the next.
#[derive(Default)]
pub struct Decoder {
    bodies: BodyDecoder,
    planes: Vec<u8>,
}

/// Decodes the body of a segment or of its planes: either one stream, or a mask and its values.
#[derive(Default)]
struct BodyDecoder {
    streams: StreamDecoder,
    mask: Vec<u8>,
    values: Vec<u8>,
}

/// Decodes one stream: raw, LZ or zstd.
#[derive(Default)]
struct StreamDecoder {
    instructions: InstructionSet,
    #[cfg(feature = "zstd")]
    zstd: crate::zstd::Decoder,
}

impl Decoder {
    /// A decoder that uses `instructions` instead of the best set that this machine has.
    #[must_use]
    pub fn using(instructions: InstructionSet) -> Self {
        let mut decoder = Self::default();
        decoder.bodies.streams.instructions = instructions;
        decoder
    }

    /// Decodes the block `stored`, overwriting all of `output`.
    ///
    /// # Errors
    /// If `stored` is not a valid block of the size of `output`, if it needs zstd and that feature
    /// is off, or if there is no working memory for it.
    pub fn decode(&mut self, stored: &[u8], output: &mut Output<'_>) -> Result<(), Error> {
        // SAFETY: `segments` follows the output rule. It cuts the destination into consecutive
        // segments, passes each to a function that follows the rule, and succeeds only when nothing
        // is left.
        unsafe { output.overwrite(|destination| self.segments(Cursor(stored), destination)) }
    }

    /// As [`decode`](Self::decode), for a block that is one zstd frame.
    ///
    /// # Errors
    /// If `stored` is not a frame of the size of `output`, or the `zstd` feature is off.
    pub fn decode_zstd(&mut self, stored: &[u8], output: &mut Output<'_>) -> Result<(), Error> {
        // SAFETY: `zstd` follows the output rule: see `zstd::Decoder::decompress`. Without the
        // feature it writes nothing and fails.
        unsafe { output.overwrite(|destination| self.bodies.streams.zstd(stored, destination)) }
    }

    fn segments(
        &mut self,
        mut input: Cursor<'_>,
        mut destination: &mut Destination,
    ) -> Result<(), Error> {
        while !destination.is_empty() {
            let segment = destination.split_off_mut(..input.number()?).ok_or(Error::Damaged)?;
            require(!segment.is_empty())?;
            match input.byte()? {
                layout::PLANES => self.planes(&mut input, segment)?,
                kind => self.bodies.decode(kind, &mut input, segment)?,
            }
        }
        require(input.0.is_empty())
    }

    fn planes(
        &mut self,
        input: &mut Cursor<'_>,
        destination: &mut Destination,
    ) -> Result<(), Error> {
        let stride = input.number()?;
        require(destination.len().checked_rem(stride) == Some(0))?;
        let deltas = input.bytes(stride.div_ceil(8))?;
        let body =
            |destination: &mut Destination| self.bodies.decode(input.byte()?, input, destination);
        // SAFETY: `BodyDecoder::decode` follows the output rule. It passes its whole destination to
        // `StreamDecoder::decode` or to `mask::Expand`, and returns their result.
        let planes = unsafe { decode_into_buffer(&mut self.planes, destination.len(), body) }?;
        // The segment is not empty and `stride` divides its length, as `Join` requires.
        self.bodies.streams.instructions.run(planes::Join { planes, stride, deltas, destination });
        Ok(())
    }
}

impl BodyDecoder {
    fn decode(
        &mut self,
        kind: u8,
        input: &mut Cursor<'_>,
        destination: &mut Destination,
    ) -> Result<(), Error> {
        if kind != layout::MASKED {
            return self.streams.decode(kind, input, destination);
        }
        let value_count = input.number()?;
        require(value_count <= destination.len())?;
        let mask =
            self.streams.borrow_or_decode(input, destination.len().div_ceil(8), &mut self.mask)?;
        let values = self.streams.borrow_or_decode(input, value_count, &mut self.values)?;
        self.streams.instructions.run(mask::Expand { mask, values, destination })
    }
}

impl StreamDecoder {
    /// Reads the next stream, which must give `len` bytes. A raw stream is borrowed from the input,
    /// and any other is decoded into `buffer`.
    fn borrow_or_decode<'a: 'b, 'b>(
        &mut self,
        input: &mut Cursor<'a>,
        len: usize,
        buffer: &'b mut Vec<u8>,
    ) -> Result<&'b [u8], Error> {
        match input.byte()? {
            layout::RAW => input.bytes(len),
            // SAFETY: `decode` follows the output rule. It copies a slice of exactly the
            // destination's length, or returns the result of `lz::Decompress` or of `zstd`.
            kind => Ok(unsafe {
                decode_into_buffer(buffer, len, |destination| self.decode(kind, input, destination))
            }?),
        }
    }

    fn decode(
        &mut self,
        kind: u8,
        input: &mut Cursor<'_>,
        destination: &mut Destination,
    ) -> Result<(), Error> {
        match kind {
            layout::RAW => {
                destination.write_copy_of_slice(input.bytes(destination.len())?);
                Ok(())
            }
            layout::LZ => {
                self.instructions.run(lz::Decompress { stored: input.data()?, destination })
            }
            layout::ZSTD => self.zstd(input.data()?, destination),
            _ => Err(Error::Damaged),
        }
    }

    #[cfg(feature = "zstd")]
    fn zstd(&mut self, stored: &[u8], destination: &mut Destination) -> Result<(), Error> {
        self.zstd.decompress(stored, destination)
    }

    #[cfg(not(feature = "zstd"))]
    fn zstd(&mut self, _: &[u8], _: &mut Destination) -> Result<(), Error> {
        Err(Error::NeedsZstd)
    }
}

/// Calls `write` on the first `len` bytes of the spare capacity of `buffer`, and returns those
/// bytes. The buffer's length stays 0, as only its allocation is used.
///
/// # Safety
/// If `write` succeeds, it must have initialised every byte of the slice that it was given.
unsafe fn decode_into_buffer(
    buffer: &mut Vec<u8>,
    len: usize,
    write: impl FnOnce(&mut Destination) -> Result<(), Error>,
) -> Result<&mut [u8], Error> {
    if buffer.capacity() < len {
        // Allocate afresh, since growing would copy the old bytes.
        *buffer = Vec::new();
        buffer.try_reserve_exact(len + len / 8).or(Err(Error::OutOfMemory(len)))?;
    }
    let destination = &mut buffer.spare_capacity_mut()[..len];
    write(destination)?;
    // SAFETY: `write` has succeeded, so the caller guarantees that all of `destination` is
    // initialised.
    Ok(unsafe { destination.assume_init_mut() })
}
