//! Gives a peer's format what LIP has built in: compression and a CRC-32 of the stored bytes.

use super::{
    Contender, File, Preset, RKYV, RKYV_HC, codec::Encoder, formats::Format, measure_read,
    unanimous,
};
use crate::fingerprint::{Digest, Fingerprint};
use lip::Checksums;
use lip_benches::Meter;
use rkyv::util::AlignedVec;
use std::{cell::OnceCell, hint::black_box};

/// A way to read every value of a `V`.
pub(crate) trait Reader<V> {
    fn read(&self, view: &V) -> Digest;
}

/// Reads a value from its start to its end.
pub(crate) struct Whole;

impl<V: Fingerprint> Reader<V> for Whole {
    fn read(&self, view: &V) -> Digest {
        view.fingerprint()
    }
}

pub(crate) struct Peer<F, R> {
    format: F,
    reader: R,
    batch: usize,
}

impl<F: Format, R: for<'a> Reader<F::View<'a>> + 'static> Peer<F, R> {
    pub(crate) fn boxed(format: F, reader: R, batch: usize) -> Box<dyn Contender> {
        Box::new(Self { format, reader, batch })
    }

    fn encoded(&mut self, preset: Option<Preset>, encoder: Option<Encoder>) -> File {
        let raw = self.format.write();
        let bytes = encoder.map_or_else(|| raw.to_vec(), |encoder| encoder.compress(raw));
        File { frame: Some((raw.len(), crc32fast::hash(&bytes))), bytes, preset }
    }
}

/// Opens `raw`. The measures give a contender only the files that it made.
#[allow(unsafe_code)]
fn open<'a, F: Format>(format: &mut F, raw: &'a [u8]) -> F::View<'a> {
    assert!(raw.as_ptr().cast::<u64>().is_aligned(), "the allocator aligns buffers to 8 bytes");
    // SAFETY: each caller passes a copy of what `format` wrote, whose alignment is checked above.
    unsafe { format.open(raw) }
}

impl<F: Format, R: for<'a> Reader<F::View<'a>> + 'static> Contender for Peer<F, R> {
    fn name(&self) -> &'static str {
        F::NAME
    }

    fn file(&mut self, preset: Option<Preset>) -> File {
        self.encoded(preset, preset.map(|it| it.peer_encoders()[0]))
    }

    fn files(&mut self, preset: Option<Preset>) -> Vec<(&'static str, File)> {
        let Some(preset) = preset.filter(|_| F::NAME == RKYV) else {
            return vec![(F::NAME, self.file(preset))];
        };
        let file = |&encoder| {
            let name = if encoder == Encoder::HighCompression { RKYV_HC } else { RKYV };
            (name, self.encoded(Some(preset), Some(encoder)))
        };
        preset.peer_encoders().iter().map(file).collect()
    }

    fn write_new(&mut self, meter: &mut Meter) -> Option<Digest> {
        self.format.write_new()?;
        let written = meter.measure_each(0..self.batch, |_| self.format.write_new());
        let read = |raw: &AlignedVec| self.reader.read(&open(&mut self.format, raw));
        Some(unanimous(written.iter().flatten().map(read)))
    }

    fn write(&mut self, meter: &mut Meter) -> Digest {
        self.format.write();
        meter.measure_each(0..self.batch, |_| black_box(self.format.write()).len());
        let raw = self.format.write().to_vec();
        self.reader.read(&open(&mut self.format, &raw))
    }

    fn load(&mut self, file: &File, checksums: Checksums, meter: &mut Meter) -> Digest {
        let (raw_size, crc) = file.frame.expect("a peer's file has a frame");
        let buffers = vec![OnceCell::new(); self.batch];
        let copies = file.fresh_copies(self.batch);
        let views = meter.measure_each(copies.iter().zip(&buffers), |(stored, buffer)| {
            assert!(checksums == Checksums::Skip || crc32fast::hash(stored) == crc);
            let raw = match file.preset {
                None => stored,
                Some(preset) => buffer.get_or_init(|| preset.decompress_peer(stored, raw_size)),
            };
            open(&mut self.format, raw)
        });
        unanimous(views.iter().map(|view| self.reader.read(view)))
    }

    fn read(&mut self, file: &File, meter: &mut Meter) -> Digest {
        assert_eq!(file.preset, None);
        let raw = file.bytes.clone();
        let view = open(&mut self.format, &raw);
        measure_read(meter, self.batch, &|| self.reader.read(&view))
    }
}
