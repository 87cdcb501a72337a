//! Stores a stream in the cheapest form that a preset allows: raw, as LZ, or as zstd.

use crate::{
    Preset,
    cursor::put_data,
    layout, lz,
    preset::{self, Pass},
};
use alloc::{vec, vec::Vec};

/// Stored bytes, and the estimated time to decode them.
#[derive(Default)]
pub(crate) struct Encoded {
    pub(crate) bytes: Vec<u8>,
    pub(crate) time: u64,
}

impl Encoded {
    pub(crate) fn cost(&self, preset: Preset) -> u64 {
        self.time + self.bytes.len() as u64 * preset.stored_byte()
    }

    pub(crate) fn append(&mut self, other: &Self) {
        self.bytes.extend_from_slice(&other.bytes);
        self.time += other.time;
    }

    fn compressed(kind: u8, data: &[u8], time: u64) -> Self {
        let mut bytes = vec![kind];
        put_data(&mut bytes, data);
        Self { bytes, time }
    }
}

/// The bytes of a stream to be compressed, and what is known about them.
#[derive(Clone, Copy)]
pub(crate) struct Stream<'a> {
    pub(crate) bytes: &'a [u8],
    /// The number of planes: equally long parts whose statistics differ.
    #[cfg_attr(not(feature = "zstd"), expect(dead_code, reason = "LZ has no codes to adapt"))]
    pub(crate) planes: usize,
    /// Whether the decoder can use the bytes without a copy, if they are stored raw.
    pub(crate) is_borrowed: bool,
}

/// The compressors, with their reusable working memory.
#[derive(Default)]
pub(crate) struct Compressors {
    lz: lz::Compressor,
    #[cfg(feature = "zstd")]
    zstd: crate::zstd::Encoder,
}

impl Compressors {
    pub(crate) fn encode(&mut self, stream: Stream<'_>, preset: Preset, pass: Pass) -> Encoded {
        let copying = stream.bytes.len() as u64 * preset::COPIED_BYTE;
        let tokens = self.lz.compress(stream.bytes, preset.lz_effort(pass));
        let (short, long) = tokens.counts();
        let time = short as u64 * preset::SHORT_TOKEN + long as u64 * preset::LONG_TOKEN;
        let methods = [
            Some(Encoded {
                bytes: [&[layout::RAW], stream.bytes].concat(),
                time: if stream.is_borrowed { 0 } else { copying },
            }),
            Some(Encoded::compressed(
                layout::LZ,
                &tokens.to_bytes(),
                preset::START + copying + time,
            )),
            #[cfg(feature = "zstd")]
            preset.zstd_level(pass).and_then(|level| {
                // A piece of less than a kilobyte does not pay for entropy tables of its own.
                let piece = 1024usize.next_multiple_of((stream.bytes.len() / stream.planes).max(1));
                let frame = self.zstd.compress(stream.bytes, piece, level)?;
                let time = preset::ZSTD_START + copying + frame.len() as u64 * preset::ZSTD_BYTE;
                Some(Encoded::compressed(layout::ZSTD, &frame, time))
            }),
        ];
        methods
            .into_iter()
            .flatten()
            .min_by_key(|method| method.cost(preset))
            .expect("raw is always possible")
    }
}
