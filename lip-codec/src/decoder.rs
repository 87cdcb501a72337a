//! Decodes a block, segment by segment.
//!
//! Every function that is given a [`Room`] writes only initialised bytes to it, has written all of it
//! if it succeeds, and reads none that it has not written. So old contents never show.

use crate::{
    Error, InstructionSet, Output, Room, cursor::Cursor, layout, lz, mask, planes, require,
};
use alloc::vec::Vec;

/// Decodes blocks, with working memory that it keeps from one to the next.
#[derive(Default)]
pub struct Decoder {
    bodies: Bodies,
    planes: Vec<u8>,
}

/// Decodes what a segment or its planes are stored as: a stream, or a mask and its values.
#[derive(Default)]
struct Bodies {
    streams: Streams,
    mask: Vec<u8>,
    values: Vec<u8>,
}

#[derive(Default)]
struct Streams {
    instructions: InstructionSet,
    #[cfg(feature = "zstd")]
    zstd: crate::zstd::Decoder,
}

impl Decoder {
    /// A decoder that uses `instructions`, and not the best that this machine has.
    #[must_use]
    pub fn using(instructions: InstructionSet) -> Self {
        let mut decoder = Self::default();
        decoder.bodies.streams.instructions = instructions;
        decoder
    }

    /// Overwrites all of `output` with the bytes that `stored` stand for.
    ///
    /// # Errors
    /// If `stored` is not a block of that size.
    pub fn decode(&mut self, stored: &[u8], output: &mut Output<'_>) -> Result<(), Error> {
        // SAFETY: `segments` keeps this module's rule.
        unsafe { output.overwrite(|room| self.segments(Cursor(stored), room)) }
    }

    /// As [`decode`](Self::decode), for a block that is one zstd frame.
    ///
    /// # Errors
    /// If `stored` is not a frame of that size, or the feature is off.
    pub fn decode_zstd(&mut self, stored: &[u8], output: &mut Output<'_>) -> Result<(), Error> {
        // SAFETY: `zstd` keeps this module's rule.
        unsafe { output.overwrite(|room| self.bodies.streams.zstd(stored, room)) }
    }

    fn segments(&mut self, mut input: Cursor<'_>, mut room: &mut Room) -> Result<(), Error> {
        while !room.is_empty() {
            let segment = room.split_off_mut(..input.number()?).ok_or(Error::Damaged)?;
            require(!segment.is_empty())?;
            match input.byte()? {
                layout::PLANES => self.planes(&mut input, segment)?,
                kind => self.bodies.decode(kind, &mut input, segment)?,
            }
        }
        require(input.0.is_empty())
    }

    fn planes(&mut self, input: &mut Cursor<'_>, room: &mut Room) -> Result<(), Error> {
        let stride = input.number()?;
        require(room.len().checked_rem(stride) == Some(0))?;
        let deltas = input.bytes(stride.div_ceil(8))?;
        let body = |room: &mut Room| self.bodies.decode(input.byte()?, input, room);
        // SAFETY: `Bodies::decode` keeps this module's rule.
        let planes = unsafe { refill(&mut self.planes, room.len(), body) }?;
        self.bodies.streams.instructions.run(planes::Join { planes, stride, deltas, room });
        Ok(())
    }
}

impl Bodies {
    fn decode(&mut self, kind: u8, input: &mut Cursor<'_>, room: &mut Room) -> Result<(), Error> {
        if kind != layout::MASKED {
            return self.streams.decode(kind, input, room);
        }
        let value_count = input.number()?;
        require(value_count <= room.len())?;
        let mask = self.streams.borrow(input, room.len().div_ceil(8), &mut self.mask)?;
        let values = self.streams.borrow(input, value_count, &mut self.values)?;
        self.streams.instructions.run(mask::Expand { mask, values, room })
    }
}

impl Streams {
    /// The `len` bytes of the next stream: where they are if it is raw, and else in `buffer`.
    fn borrow<'a: 'b, 'b>(
        &mut self,
        input: &mut Cursor<'a>,
        len: usize,
        buffer: &'b mut Vec<u8>,
    ) -> Result<&'b [u8], Error> {
        match input.byte()? {
            layout::RAW => input.bytes(len),
            // SAFETY: `decode` keeps this module's rule.
            kind => Ok(unsafe { refill(buffer, len, |room| self.decode(kind, input, room)) }?),
        }
    }

    fn decode(&mut self, kind: u8, input: &mut Cursor<'_>, room: &mut Room) -> Result<(), Error> {
        match kind {
            layout::RAW => input.bytes(room.len()).map(|raw| _ = room.write_copy_of_slice(raw)),
            layout::LZ => self.instructions.run(lz::Decompress { stored: input.data()?, room }),
            layout::ZSTD => self.zstd(input.data()?, room),
            _ => Err(Error::Damaged),
        }
    }

    #[cfg(feature = "zstd")]
    fn zstd(&mut self, stored: &[u8], room: &mut Room) -> Result<(), Error> {
        self.zstd.decompress(stored, room)
    }

    #[cfg(not(feature = "zstd"))]
    fn zstd(&mut self, _: &[u8], _: &mut Room) -> Result<(), Error> {
        Err(Error::NeedsZstd)
    }
}

/// Has `write` fill `len` bytes of the capacity of `buffer`, which is empty, and returns them.
///
/// # Safety
/// `write` has written all of its room if it succeeds.
unsafe fn refill(
    buffer: &mut Vec<u8>,
    len: usize,
    write: impl FnOnce(&mut Room) -> Result<(), Error>,
) -> Result<&mut [u8], Error> {
    if buffer.capacity() < len {
        // Growing would copy the old bytes.
        *buffer = Vec::new();
        buffer.try_reserve_exact(len + len / 8).or(Err(Error::OutOfMemory(len)))?;
    }
    let room = &mut buffer.spare_capacity_mut()[..len];
    write(room)?;
    // SAFETY: the caller's promise.
    Ok(unsafe { room.assume_init_mut() })
}
