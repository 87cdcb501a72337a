//! A load that fails names its unit, and leaves the storage and the streamer as they were.

use super::fixtures::{assert_holds, in_memory, storage, tapped, unit};
use lip::{Error, ErrorKind, MemoryClass, Storage, storage::LoadOptions};
use lip_stream::{DriveModel, MemoryDevice, SimulatedDrive, Streamer, UnitSource};
use std::{io, sync::Arc};

/// Loads `source` beside clip 0, and checks what must hold after any failure.
fn failure(source: &UnitSource) -> Error {
    let (mut streamer, mut storage) = (Streamer::with_buffer_size(16 << 10).unwrap(), storage());
    storage.load_bytes(&unit(0..1)).unwrap();
    let before = storage.usage(MemoryClass::Main);
    let error = streamer.load(&mut storage, source).unwrap_err();
    assert_eq!(error.file(), Some("clips.lip"));
    assert_eq!((storage.usage(MemoryClass::Main), storage.units().count()), (before, 1));
    assert_holds(&storage, 0..1);

    streamer.load(&mut storage, &in_memory(unit(1..4))).unwrap();
    assert_holds(&storage, 0..4);
    error
}

/// Clips 1 to 3, on a device where the read that includes `offset` ends in `fault`.
fn faulty_at(offset: u64, fault: fn() -> io::Result<usize>) -> UnitSource {
    tapped(unit(1..4), move |read| if read.contains(&offset) { fault() } else { Ok(usize::MAX) })
}

const OFFSETS: [u64; 4] = [0, 20_000, 70_000, 120_000];

#[test]
fn a_device_error_keeps_its_kind_and_message() {
    for offset in OFFSETS {
        let scratch = || Err(io::Error::new(io::ErrorKind::TimedOut, "scratched"));
        let error = failure(&faulty_at(offset, scratch));
        assert!(matches!(error.kind(), ErrorKind::Io(io) if io.kind() == io::ErrorKind::TimedOut));
        assert!(error.to_string().contains("failed: scratched"), "{error}");
    }
}

#[test]
fn a_device_that_panics_gives_an_error() {
    for offset in OFFSETS {
        let error = failure(&faulty_at(offset, || panic!("tray open")));
        assert!(error.to_string().contains("the device panicked: tray open"), "{error}");
    }
}

#[test]
fn a_device_that_ends_early_gives_an_error() {
    for offset in OFFSETS {
        let error = failure(&faulty_at(offset, || Ok(0)));
        assert!(error.to_string().contains("the device has no byte at offset"), "{error}");
    }
}

#[test]
fn a_flipped_byte_fails_the_checksum_of_its_block() {
    for (offset, expected) in [(40, None), (20_000, Some(0)), (120_000, Some(2))] {
        let mut bytes = unit(1..4);
        bytes[offset] ^= 1;
        let error = failure(&in_memory(bytes));
        assert!(matches!(error.kind(), ErrorKind::Checksum { block } if *block == expected));
    }
}

#[test]
fn a_unit_that_is_cut_short_is_refused() {
    for size in [0, 3, 23, 24, 100, 70_000] {
        let error = failure(&in_memory(unit(1..4)[..size].into()));
        assert!(matches!(error.kind(), ErrorKind::Truncated { .. }), "{error}");
    }
}

#[test]
fn a_source_that_misses_its_unit_is_refused() {
    let device = Arc::new(MemoryDevice::new(unit(1..4)));
    let at = |offset, size| failure(&UnitSource::new("clips.lip", device.clone(), offset, size));
    assert!(matches!(at(1, 1000).kind(), ErrorKind::NotAUnit));
    assert!(at(0, 1 << 20).to_string().contains("run past the end of a device"));
    assert!(at(u64::MAX, 2).to_string().contains("run past the end of a device"));
}

#[test]
fn a_unit_that_does_not_fit_is_refused() {
    let mut storage = Storage::with_capacity(64 << 10);
    let error = Streamer::new().unwrap().load(&mut storage, &in_memory(unit(0..3))).unwrap_err();
    assert!(matches!(error.kind(), ErrorKind::StorageFull(_)));
    assert_eq!((error.file(), storage.usage(MemoryClass::Main).used), (Some("clips.lip"), 0));
}

#[test]
fn buffers_that_cannot_work_are_refused() {
    assert!(Streamer::with_buffer_size(0).unwrap_err().to_string().contains("cannot be empty"));
    let error = Streamer::with_buffer_size(usize::MAX).unwrap_err();
    assert!(matches!(error.kind(), ErrorKind::OutOfMemory { size: usize::MAX }));

    let mut model = DriveModel::flat();
    model.sector_size = (32 << 10).try_into().unwrap();
    let drive = SimulatedDrive::new(model).unwrap().place(MemoryDevice::new(unit(1..4))).unwrap();
    let error = failure(&UnitSource::whole("clips.lip", Arc::new(drive)));
    assert!(error.to_string().contains("16384 bytes cannot hold a sector of 32768"), "{error}");
}

#[test]
fn a_reservation_for_another_unit_is_refused() {
    let (mut streamer, mut storage) = (Streamer::new().unwrap(), storage());
    let (long, short) = (in_memory(unit(0..3)), in_memory(unit(0..1)));
    let head = streamer.open(&long).unwrap().head().clone();
    let reservation = storage.reserve(&head, &LoadOptions::new()).unwrap();
    let error = streamer.open(&short).unwrap().fill(&reservation).unwrap_err();
    assert!(error.to_string().starts_with("clips.lip: the reservation was made for another unit"));
}

#[test]
fn another_copy_supplies_the_blocks_that_a_damaged_one_could_not() {
    let (mut first, mut second) = (unit(0..3), unit(0..3));
    first[70_000] ^= 1;
    second[20_000] ^= 1;
    let (first, second) = (in_memory(first), in_memory(second));
    let (mut streamer, mut storage) = (Streamer::new().unwrap(), storage());
    let incoming = streamer.open(&first).unwrap();
    let reservation = storage.reserve(incoming.head(), &LoadOptions::new()).unwrap();
    assert_eq!(incoming.fill(&reservation).unwrap_err().file(), Some("clips.lip"));
    streamer.open(&second).unwrap().fill(&reservation).unwrap();
    storage.commit(reservation).unwrap();
    assert_holds(&storage, 0..3);
}
