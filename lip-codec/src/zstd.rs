//! Streams that the zstd library compresses.

use crate::{Destination, Error, require};
use alloc::vec::Vec;
use zstd_safe::{
    CCtx, CParameter, DCtx, InBuffer, OutBuffer, ResetDirective, WriteBuf,
    zstd_sys::ZSTD_EndDirective,
};

/// A zstd decoder, whose context is created on first use.
#[derive(Default)]
pub(crate) struct Decoder(Option<DCtx<'static>>);

impl Decoder {
    /// Decompresses `stored` into all of `destination`.
    ///
    /// This follows the output rule of [`crate::decoder`] by trusting the zstd library, as
    /// `zstd_safe` does for a `Vec` or a `&mut [u8]`: it stays within the capacity, leaves
    /// initialised bytes initialised, and has written as many bytes as it reports. Any count but
    /// the full length is an error.
    pub(crate) fn decompress(
        &mut self,
        stored: &[u8],
        destination: &mut Destination,
    ) -> Result<(), Error> {
        let len = destination.len();
        let context = self.0.get_or_insert_with(DCtx::create);
        require(context.decompress(&mut ZstdOutput { destination, written: 0 }, stored) == Ok(len))
    }
}

/// Invariant: the first `written` bytes of `destination` are initialised.
struct ZstdOutput<'a> {
    destination: &'a mut Destination,
    written: usize,
}

// SAFETY: the pointer and the capacity are those of `destination`, which is borrowed exclusively,
// and `as_slice` returns only its initialised part.
unsafe impl WriteBuf for ZstdOutput<'_> {
    fn as_slice(&self) -> &[u8] {
        // SAFETY: `written` starts at 0. Only `filled_until` changes it, whose caller guarantees
        // that so many bytes are initialised.
        unsafe { self.destination[..self.written].assume_init_ref() }
    }

    fn capacity(&self) -> usize {
        self.destination.len()
    }

    fn as_mut_ptr(&mut self) -> *mut u8 {
        self.destination.as_mut_ptr().cast()
    }

    unsafe fn filled_until(&mut self, written: usize) {
        self.written = written;
    }
}

/// A zstd encoder, whose context is created on first use.
#[derive(Default)]
pub(crate) struct Encoder(Option<CCtx<'static>>);

impl Encoder {
    /// Compresses `raw` as one frame, or returns `None` if that fails or saves nothing. A zstd
    /// block, which may have entropy tables of its own, starts every `piece` bytes.
    pub(crate) fn compress(&mut self, raw: &[u8], piece: usize, level: i32) -> Option<Vec<u8>> {
        let context = self.0.get_or_insert_with(CCtx::create);
        context.reset(ResetDirective::SessionAndParameters).ok()?;
        context.set_parameter(CParameter::CompressionLevel(level)).ok()?;
        // Shorter matches save almost nothing, and each takes time to decode.
        context.set_parameter(CParameter::MinMatch(5)).ok()?;
        context.set_pledged_src_size(Some(raw.len() as u64)).ok()?;
        // A frame that is larger than the input is of no use.
        let mut frame = Vec::with_capacity(raw.len());
        let mut output = OutBuffer::around(&mut frame);
        let mut pieces = raw.chunks(piece).peekable();
        while let Some(piece) = pieces.next() {
            let directive = match pieces.peek() {
                Some(_) => ZSTD_EndDirective::ZSTD_e_flush,
                None => ZSTD_EndDirective::ZSTD_e_end,
            };
            let unflushed =
                context.compress_stream2(&mut output, &mut InBuffer::around(piece), directive);
            if unflushed != Ok(0) {
                return None;
            }
        }
        Some(frame).filter(|frame| (1..raw.len()).contains(&frame.len()))
    }
}
