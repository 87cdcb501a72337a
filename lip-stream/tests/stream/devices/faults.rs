//! Injected faults strike the reads that they are meant for, and no others.

use super::{assert_reads, noise, read};
use lip_stream::{
    device::{Device, Fault, FaultyDevice, MemoryDevice},
    drive::{DriveModel, SimulatedDrive},
};
use std::time::{Duration, Instant};

fn faulty(faults: impl IntoIterator<Item = Fault>) -> FaultyDevice<MemoryDevice> {
    FaultyDevice::new(MemoryDevice::new(noise(1, 100)), faults)
}

fn wrong_offsets(device: &impl Device, bytes: std::ops::Range<usize>) -> Vec<usize> {
    let (found, content) = (read(device, bytes.clone()).unwrap(), noise(1, 100));
    bytes.zip(found).filter(|&(at, byte)| content[at] != byte).map(|(at, _)| at).collect()
}

#[test]
fn a_lasting_error_strikes_every_read_of_its_bytes_until_it_is_mended() {
    let (device, content) = (faulty([Fault::error().at(40..50)]), noise(1, 100));
    assert_reads(&device, &content, 0..40);
    assert_reads(&device, &content, 50..100);
    assert_eq!(read(&device, 0..41).unwrap_err().to_string(), "an injected fault at offset 40");
    assert_eq!(read(&device, 49..99).unwrap_err().to_string(), "an injected fault at offset 49");
    device.mend();
    assert_reads(&device, &content, 0..100);
    assert_eq!(device.strikes(), 2);
}

#[test]
fn a_transient_error_passes() {
    let device = faulty([]);
    device.inject(Fault::error().at(40..50).times(2));
    let results = [0..10, 0..100, 0..100, 0..100].map(|bytes| read(&device, bytes).is_ok());
    assert_eq!(results, [true, false, false, true]);
}

#[test]
fn short_reads_stop_early_and_still_add_up() {
    let device = faulty([Fault::short_read().at(40..50)]);
    let counts = [0, 40, 50].map(|offset| device.read_at(offset, &mut [0; 50]).unwrap());
    assert_eq!(counts, [40, 25, 50]);
    assert_reads(&faulty([Fault::short_read()]), &noise(1, 100), 0..100);
}

#[test]
fn corruption_changes_its_bytes_however_they_are_read() {
    let device = faulty([Fault::corruption().at(40..43), Fault::corruption().at(42..44)]);
    assert_eq!(wrong_offsets(&device, 0..100), [40, 41, 42, 43]);
    assert_eq!(wrong_offsets(&device, 41..43), [41, 42]);
    assert_eq!(wrong_offsets(&faulty([Fault::corruption()]), 0..100).len(), 1);
}

#[test]
fn a_fault_is_not_spent_on_a_read_that_fails_or_stops_short_of_it() {
    let corruption = Fault::corruption().at(90..91).times(1);
    let device = faulty([corruption, Fault::error().times(1), Fault::short_read()]);
    read(&device, 0..100).unwrap_err();
    assert_eq!(wrong_offsets(&device, 0..100), [90]);
    assert_eq!(wrong_offsets(&device, 0..100), [0; 0]);
}

#[test]
fn a_stall_holds_its_read_up() {
    let (device, started) = (faulty([Fault::stall(Duration::from_millis(30))]), Instant::now());
    assert_reads(&device, &noise(1, 100), 0..100);
    assert!(started.elapsed() >= Duration::from_millis(30));
}

#[test]
fn a_seed_decides_which_reads_fail() {
    let failures = |seed| {
        let device = faulty([Fault::error().chance(0.25)]).seeded(seed);
        (0..2000).filter(|_| read(&device, 0..1).is_err()).collect::<Vec<_>>()
    };
    assert_eq!(failures(7), failures(7));
    assert_ne!(failures(7), failures(8));
    assert!((430..570).contains(&failures(7).len()));
}

#[test]
fn a_faulty_disc_keeps_its_place_and_its_times() {
    let drive = SimulatedDrive::new(DriveModel::flat()).unwrap();
    drive.reserve(4096).unwrap();
    let disc = drive.place(MemoryDevice::new(vec![0; 8192])).unwrap();
    let device = FaultyDevice::new(disc, [Fault::short_read().times(1)]);
    let time = device.read_timed(0, &mut [0; 8192]).unwrap().unwrap();
    assert_eq!((time.seek.as_millis(), time.transfer.as_nanos()), (100, 819_200));
    assert_eq!((device.placement().unwrap().start, device.sector_size().get()), (4096, 2048));
    assert_eq!((drive.stats().reads, device.drive_model()), (2, Some(drive.model())));
}
