//! Sound units arrive whole, with no more reading and seeking than they need.

use super::fixtures::{CLIP_SIZE, assert_holds, in_memory, storage, tapped, unit, write};
use lip::{
    Target, UnitHead, UnitWriter,
    storage::{Admit, LoadOptions},
};
use lip_stream::{
    DriveModel, DriveStats, MemoryDevice, SimulatedDevice, SimulatedDrive, Streamer, UnitSource,
};
use std::{sync::Arc, time::Duration};

fn flat_drive(image: Vec<u8>) -> Arc<SimulatedDevice> {
    Arc::new(
        SimulatedDrive::new(DriveModel::flat()).unwrap().place(MemoryDevice::new(image)).unwrap(),
    )
}

#[test]
fn a_unit_takes_one_seek_and_each_sector_once_whatever_its_offset_blocks_and_buffers() {
    // The smallest blocks make a head that is longer than the first read.
    for block_size in [64, 5000, 100_000, 1 << 20] {
        let unit = write(UnitWriter::new(Target::HOST).block_size(block_size), 0..5);
        for (offset, after) in [(0, 0), (2047, 1), (4096, 9000), (70_001, 0)] {
            let image = [vec![0xAA; offset], unit.clone(), vec![0xAA; after]].concat();
            let sectors = ((offset + unit.len()).div_ceil(2048) - offset / 2048) as u64;
            for buffer_size in [2048, 5000, 64 << 10, 1 << 20] {
                let (drive, mut storage) = (flat_drive(image.clone()), storage());
                let source = UnitSource::new("a", drive.clone(), offset as u64, unit.len() as u64);
                let mut streamer = Streamer::with_buffer_size(buffer_size).unwrap();
                streamer.load(&mut storage, &source).unwrap();
                assert_holds(&storage, 0..5);
                let stats = drive.drive().stats();
                assert_eq!((stats.seeks, stats.bytes), (1, sectors * 2048));
                assert_eq!(
                    stats.drive_time(),
                    Duration::from_nanos(100_000_000 + stats.bytes * 100)
                );
            }
        }
    }
}

#[test]
fn neighbouring_units_share_one_seek() {
    let (first, second) = (unit(0..2), unit(2..4));
    let (middle, rest) = (first.len() as u64, second.len() as u64);
    let drive = flat_drive([first, second].concat());
    let (mut streamer, mut storage) = (Streamer::new().unwrap(), storage());
    streamer.load(&mut storage, &UnitSource::new("a", drive.clone(), 0, middle)).unwrap();
    streamer.load(&mut storage, &UnitSource::new("b", drive.clone(), middle, rest)).unwrap();
    assert_holds(&storage, 0..4);
    assert_eq!(drive.drive().stats().seeks, 1);
}

#[test]
fn a_file_loads_under_its_path() {
    let folder = tempfile::tempdir().unwrap();
    let (path, mut storage) = (folder.path().join("clips.lip"), storage());
    std::fs::write(&path, unit(0..3)).unwrap();
    let source = UnitSource::file(&path).unwrap();
    let loaded = Streamer::new().unwrap().load(&mut storage, &source).unwrap();
    assert_holds(&storage, 0..3);
    assert_eq!(storage.unit_name(loaded), path.to_str());
}

#[test]
fn an_empty_unit_loads() {
    let mut storage = storage();
    let loaded = Streamer::new().unwrap().load(&mut storage, &in_memory(unit([]))).unwrap();
    assert!(storage.is_loaded(loaded) && storage.is_empty());
}

#[test]
fn buffers_smaller_than_the_header_and_short_reads_still_load() {
    let mut storage = storage();
    let source = tapped(unit(0..1), |_| Ok(5));
    Streamer::with_buffer_size(13).unwrap().load(&mut storage, &source).unwrap();
    assert_holds(&storage, 0..1);
}

/// Streams clips 0 to 39 from a flat drive into a storage that has `present`.
fn stats_with(present: impl IntoIterator<Item = u32>) -> DriveStats {
    let (drive, mut storage) = (flat_drive(unit(0..40)), storage());
    let earlier = storage.load_bytes(&unit(present)).unwrap();
    Streamer::new().unwrap().load(&mut storage, &UnitSource::whole("a", drive.clone())).unwrap();
    storage.unload(earlier).unwrap();
    assert_holds(&storage, 0..40);
    drive.drive().stats()
}

#[test]
fn blocks_that_the_storage_has_are_skipped_if_a_seek_is_quicker() {
    let (all, skipping) = (stats_with([]), stats_with(5..35));
    assert_eq!(skipping.seeks, 2);
    assert!((all.bytes - skipping.bytes).abs_diff(30 * CLIP_SIZE as u64) < 4096);
    assert!(skipping.drive_time() < all.drive_time());
}

#[test]
fn blocks_that_the_storage_has_are_read_through_if_a_seek_is_slower() {
    let (all, through) = (stats_with([]), stats_with(5..25));
    assert_eq!((through.seeks, through.bytes), (1, all.bytes));
}

#[test]
fn a_unit_that_is_all_present_costs_one_small_read() {
    let stats = stats_with(0..40);
    assert_eq!((stats.reads, stats.bytes), (1, 32 << 10));
}

#[test]
fn load_options_reach_the_storage() {
    let (bytes, mut storage) = (unit(0..3), storage());
    let last = UnitHead::parse(&bytes, bytes.len() as u64).unwrap().items().last().unwrap().id;
    let admit = |id| if id == last { Admit::Skip } else { Admit::Strict };
    let options = LoadOptions::new().admit(&admit);
    Streamer::new().unwrap().load_with(&mut storage, &in_memory(bytes), &options).unwrap();
    assert_holds(&storage, 0..2);
}
