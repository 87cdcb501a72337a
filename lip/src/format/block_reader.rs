//! Fetches, checks and decodes one block. Every way to load or read a unit goes through here.

use super::{
    BlockRecord,
    block::{LZ4, RAW, SEGMENTS, ZSTD},
    codec,
    head::check_length,
    records::is_intact,
};
use crate::{Error, ErrorKind};
use lip_codec::{Decoder, Output};

/// Whether a load verifies the unit's CRC-32s.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Checksums {
    /// Damage is an error.
    #[default]
    Verify,
    /// For bytes whose transport has checked them. Loading stays safe on any input, but damage may
    /// give other values than were written.
    Skip,
}

/// Where a block's stored bytes come from.
pub(crate) enum BlockSource<'a> {
    Bytes(&'a [u8]),
    /// A function that fills a slice with the stored bytes. For an uncompressed block, the slice is
    /// the final destination.
    #[cfg(feature = "std")]
    Read(&'a mut dyn FnMut(&mut [u8]) -> std::io::Result<()>),
}

/// Reads blocks, and reuses its working memory from one block to the next.
#[derive(Default)]
pub(crate) struct BlockReader {
    pub(crate) checksums: Checksums,
    decoder: Decoder,
    /// Holds the stored bytes of a block that comes from [`BlockSource::Read`].
    #[cfg(feature = "std")]
    buffer: alloc::vec::Vec<u8>,
}

impl BlockReader {
    pub(crate) fn new(checksums: Checksums) -> Self {
        Self { checksums, ..Self::default() }
    }

    /// Reads block number `index` into `output`, which has the block's raw size and is overwritten
    /// completely. Without an output the block is only checked.
    ///
    /// Returns the stored bytes, or an empty slice if they were read straight into `output`.
    pub(crate) fn read<'a, 's: 'a>(
        &'a mut self,
        record: &BlockRecord,
        index: usize,
        source: BlockSource<'s>,
        output: Option<&mut Output<'_>>,
    ) -> Result<&'a [u8], Error> {
        let verify = |stored: &[u8]| {
            check_length(record.stored_size() as u64, stored.len() as u64)?;
            if self.checksums == Checksums::Verify && !is_intact(stored, record.checksum) {
                return Err(Error::from(ErrorKind::Checksum { block: Some(index) }));
            }
            Ok(())
        };
        let (stored, output) = match (source, output) {
            (BlockSource::Bytes(stored), output) => (stored, output),
            #[cfg(feature = "std")]
            (BlockSource::Read(read), Some(output)) if record.is_raw() => {
                read(output.bytes())?;
                return verify(output.bytes()).map(|()| &[][..]);
            }
            #[cfg(feature = "std")]
            (BlockSource::Read(read), output) => {
                let stored = at_least(&mut self.buffer, record.stored_size())?;
                read(stored)?;
                (&*stored, output)
            }
        };
        verify(stored)?;
        if let Some(output) = output {
            decode(&mut self.decoder, record, index, stored, output)?;
        }
        Ok(stored)
    }
}

/// The first `len` bytes of `buffer`. A buffer that is too short is replaced by a larger one.
#[cfg(feature = "std")]
fn at_least(buffer: &mut alloc::vec::Vec<u8>, len: usize) -> Result<&mut [u8], ErrorKind> {
    if buffer.len() < len {
        *buffer = bytemuck::try_zeroed_vec(len + len / 4)
            .or(Err(ErrorKind::OutOfMemory { size: len }))?;
    }
    Ok(&mut buffer[..len])
}

fn decode(
    decoder: &mut Decoder,
    record: &BlockRecord,
    index: usize,
    stored: &[u8],
    output: &mut Output<'_>,
) -> Result<(), ErrorKind> {
    let check_size = |written| {
        if written == Some(record.raw_size()) { Ok(()) } else { Err(lip_codec::Error::Damaged) }
    };
    let decoded = match record.codec.get() {
        RAW => {
            output.copy_from(stored);
            Ok(())
        }
        LZ4 => check_size(lz4_flex::block::decompress_into(stored, output.bytes()).ok()),
        ZSTD => decoder.decode_zstd(stored, output),
        SEGMENTS => decoder.decode(stored, output),
        code => {
            let codec =
                codec::find(code).ok_or(ErrorKind::UnknownCodec { id: code.to_le_bytes() })?;
            // A game's codec might not write every byte, so clear what the pool held before.
            let raw = output.bytes();
            raw.fill(0);
            check_size(codec.decompress(stored, raw))
        }
    };
    decoded.map_err(|error| match error {
        lip_codec::Error::Damaged => ErrorKind::Decompression { block: index },
        lip_codec::Error::NeedsZstd => ErrorKind::NeedsZstd,
        lip_codec::Error::OutOfMemory(size) => ErrorKind::OutOfMemory { size },
    })
}
