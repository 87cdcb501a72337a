//! The formats that are compared, behind one interface.
//!
//! Every operation returns the fingerprint of what it wrote, loaded or read, for the caller to check.

mod codec;
mod formats;
mod items;
mod musli;
mod peer;
mod value;

pub(crate) use codec::Preset;
pub(crate) use formats::{Bitcode, Epserde, FlatBuffers, FlatRoot, Rkyv};
pub(crate) use items::{Items, pool_size};
pub(crate) use musli::{Musli, ToMusli, stored_as_is};
pub(crate) use peer::{Peer, Reader, Whole};
pub(crate) use value::Value;

use crate::fingerprint::Digest;
use lip::{Checksums, Compression, Target, UnitWriter};
use lip_benches::Meter;

pub(crate) const LIP: &str = "lip";
/// LIP with the writer's small settings.
pub(crate) const LIP_SMALL: &str = "lip small";
pub(crate) const RKYV: &str = "rkyv";
/// rkyv with LZ4's slow encoder.
pub(crate) const RKYV_HC: &str = "rkyv, LZ4-HC";

/// A dataset as it would be stored.
pub(crate) struct File {
    pub(crate) bytes: Vec<u8>,
    preset: Option<Preset>,
    /// What a peer keeps beside its bytes, and is not charged for: their raw size and their CRC-32.
    frame: Option<(usize, u32)>,
}

impl File {
    /// A file that describes itself.
    fn unit(bytes: Vec<u8>, preset: Option<Preset>) -> Self {
        Self { bytes, preset, frame: None }
    }

    /// Copies that are as warm as a read would leave them.
    fn fresh_copies(&self, count: usize) -> Vec<Vec<u8>> {
        (0..count).map(|_| self.bytes.clone()).collect()
    }
}

pub(crate) trait Contender {
    fn name(&self) -> &'static str;

    /// The dataset, raw or compressed, with the writer's usual settings.
    fn file(&mut self, preset: Option<Preset>) -> File;

    /// Each form of that file that takes part, with the name that its figures go by. Of several with
    /// one name, the best figure counts.
    fn files(&mut self, preset: Option<Preset>) -> Vec<(&'static str, File)> {
        vec![(self.name(), self.file(preset))]
    }

    /// The size of the file with the writer's small settings, if it has any.
    fn small_size(&self, _codec: Option<Preset>) -> Option<usize> {
        None
    }

    /// Whether it can load without verifying a checksum.
    fn can_skip_checksums(&self) -> bool {
        true
    }

    /// Measures a write without compression, after one that is not measured.
    fn write(&mut self, meter: &mut Meter) -> Digest;

    /// Measures a write into a new buffer by the library's plain function, if it is LIP's or rkyv's.
    fn write_new(&mut self, _meter: &mut Meter) -> Option<Digest> {
        None
    }

    /// The bytes that it keeps for each item beside the item's own, if it has a storage.
    fn bookkeeping(&mut self) -> Option<usize> {
        None
    }

    /// Measures the way from a fresh copy of its own `file` to usable data.
    fn load(&mut self, file: &File, checksums: Checksums, meter: &mut Meter) -> Digest;

    /// Loads its own raw `file`, and measures the second of two readings of every value.
    fn read(&mut self, file: &File, meter: &mut Meter) -> Digest;
}

/// The one fingerprint of a batch.
pub(crate) fn unanimous(digests: impl IntoIterator<Item = Digest>) -> Digest {
    let same = |first, next| {
        assert_eq!(first, next, "the values of one batch differ");
        first
    };
    digests.into_iter().reduce(same).expect("a batch is not empty")
}

/// Reads once to warm the caches, and then measures `batch` readings.
pub(crate) fn measure_read(meter: &mut Meter, batch: usize, read: &dyn Fn() -> Digest) -> Digest {
    let read = std::hint::black_box(read);
    read();
    unanimous(meter.measure_each(0..batch, |_| read()))
}

fn unit_writer(preset: Option<Preset>) -> UnitWriter {
    UnitWriter::new(Target::HOST).compression(preset.map_or(Compression::None, Preset::compression))
}

/// The small settings: equal strings once, no names or schema, and blocks that hold any dataset whole.
fn small_unit_writer(preset: Option<Preset>) -> UnitWriter {
    unit_writer(preset).intern_strings().strip().block_size(64 << 20)
}
