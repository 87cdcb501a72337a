//! Units with known contents, and a device whose reads a test can watch, hold up or fail.

use lip::{Array, Compression, Lip, Ref, Storage, Str, Target, UnitWriter};
use lip_stream::{Device, MemoryDevice, UnitSource};
use std::{io, ops::Range, sync::Arc};

pub(crate) const CLIP_SIZE: usize = 40_000;

#[derive(Lip, PartialEq)]
#[lip(item)]
#[repr(C)]
pub(crate) struct Clip {
    title: Str,
    samples: Array<u8>,
}

/// Even clips compress, and odd ones are noise.
fn clip(number: u32) -> Clip {
    let mut state = number;
    let samples = (0..CLIP_SIZE).map(|i| {
        state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        if number.is_multiple_of(2) && i % 64 > 15 { 0 } else { (state >> 24) as u8 }
    });
    Clip { title: format!("Clip {number}").into(), samples: samples.collect() }
}

pub(crate) fn write(mut unit: UnitWriter, clips: impl IntoIterator<Item = u32>) -> Vec<u8> {
    for number in clips {
        unit.add(&format!("clips/{number}"), &clip(number)).unwrap();
    }
    unit.into_bytes().unwrap()
}

/// A unit with one raw block for each clip.
pub(crate) fn unit(clips: impl IntoIterator<Item = u32>) -> Vec<u8> {
    let writer = UnitWriter::new(Target::HOST).compression(Compression::None);
    write(writer.block_size(CLIP_SIZE + 1000), clips)
}

pub(crate) fn storage() -> Storage {
    Storage::with_capacity(4 << 20)
}

#[track_caller]
pub(crate) fn assert_holds(storage: &Storage, clips: Range<u32>) {
    assert_eq!(storage.len(), clips.len());
    for number in clips {
        let found = storage.get(Ref::named(&format!("clips/{number}")));
        assert!(found == Some(&clip(number)), "clip {number} is absent or differs");
    }
}

pub(crate) fn in_memory(bytes: Vec<u8>) -> UnitSource {
    UnitSource::whole("clips.lip", Arc::new(MemoryDevice::new(bytes)))
}

struct Tapped<F> {
    device: MemoryDevice,
    tap: F,
}

impl<F: Fn(Range<u64>) -> io::Result<usize> + Send + Sync> Device for Tapped<F> {
    fn size(&self) -> u64 {
        self.device.size()
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        let most = (self.tap)(offset..offset + buffer.len() as u64)?.min(buffer.len());
        self.device.read_at(offset, &mut buffer[..most])
    }
}

/// A source that first shows each read to `tap`, which says how many bytes it may give.
pub(crate) fn tapped(
    bytes: Vec<u8>,
    tap: impl Fn(Range<u64>) -> io::Result<usize> + Send + Sync + 'static,
) -> UnitSource {
    UnitSource::whole("clips.lip", Arc::new(Tapped { device: MemoryDevice::new(bytes), tap }))
}
