//! Devices on one simulated drive share its head and its clock.

use super::{assert_reads_at_once, noise, read};
use lip_stream::{
    device::{Device, MemoryDevice},
    drive::{DriveModel, DrivePreset, SimulatedDevice, SimulatedDrive},
};
use std::time::{Duration, Instant};

const MS: Duration = Duration::from_millis(1);

fn place(drive: &SimulatedDrive, size: usize) -> SimulatedDevice {
    drive.place(MemoryDevice::new(noise(1, size))).unwrap()
}

fn flat() -> SimulatedDrive {
    SimulatedDrive::new(DriveModel::flat()).unwrap()
}

#[test]
fn devices_follow_each_other_in_whole_sectors() {
    let drive = flat();
    let [a, b] = [3000, 2048].map(|size| place(&drive, size).placement().unwrap());
    assert_eq!(drive.reserve(1).unwrap(), 6144);
    let c = place(&drive, 1).placement().unwrap();
    assert_eq!([a.start, b.start, c.position(5)], [0, 4096, 8197]);
    assert_eq!(a.drive, c.drive);
    assert_ne!(a.drive, place(&flat(), 1).placement().unwrap().drive);
}

#[test]
fn the_head_goes_on_into_the_next_device_and_seeks_to_any_other() {
    let drive = flat();
    let devices = [3000; 3].map(|size| place(&drive, size));
    let times = [0, 1, 0, 2].map(|it| devices[it].read_timed(0, &mut [0; 3000]).unwrap().unwrap());
    assert_eq!(times.map(|time| time.seek.as_millis()), [100, 0, 100, 100]);
    assert_eq!(times.map(|time| time.transfer.as_nanos()), [409_600; 4]);
    assert_eq!(drive.now(), times.iter().map(|time| time.total()).sum());
}

#[test]
fn a_device_costs_what_its_position_does() {
    let drive = SimulatedDrive::new(DriveModel::xbox360()).unwrap();
    let edge = drive.model().disc.unwrap().layer_size - 2048;
    let outer = drive.place_at(edge, MemoryDevice::new([0; 2048])).unwrap();
    let inner = drive.place_at(0, MemoryDevice::new([0; 2048])).unwrap();
    let micros =
        |it: &dyn Device| it.read_timed(0, &mut [0]).unwrap().unwrap().transfer.as_micros();
    assert_eq!([micros(&inner), micros(&outer)], [329, 136]);
    assert_eq!(drive.reserve(0).unwrap(), edge + 2048);
}

#[test]
fn a_place_inside_a_sector_or_off_the_disc_is_refused() {
    let refusal = |at| flat().place_at(at, MemoryDevice::new([0; 4096])).unwrap_err().to_string();
    assert_eq!(refusal(100), "100 does not start a sector of 2048 bytes");
    assert!(refusal(u64::MAX - 2047).contains("do not fit"));
}

#[test]
fn idle_time_moves_the_clock_forward_only() {
    let drive = flat();
    drive.idle_until(30 * MS);
    read(&place(&drive, 1), 0..1).unwrap();
    drive.idle_until(50 * MS);
    let stats = drive.take_stats();
    assert_eq!([stats.idle_time, stats.access_time], [30 * MS, 100 * MS]);
    assert_eq!(drive.now(), 30 * MS + stats.drive_time());
}

#[test]
fn in_real_time_reads_take_turns_and_take_their_time() {
    let drive = SimulatedDrive::real_time(DriveModel::uniform(2 * MS, 1e6)).unwrap();
    let device = place(&drive, 64 << 10);
    drive.idle_until(10 * MS);
    let started = Instant::now();
    assert_reads_at_once(&device, &noise(1, 64 << 10));
    let (elapsed, stats) = (started.elapsed(), drive.stats());
    assert_eq!(stats.transfer_time.as_micros(), 65_536);
    assert!(elapsed >= stats.drive_time() && stats.idle_time >= 10 * MS);
}

#[test]
fn presets_go_by_name() {
    for &preset in DrivePreset::ALL {
        assert_eq!(preset.to_string().parse(), Ok(preset));
    }
    assert_eq!(" GameCube\r".parse().map(DrivePreset::model), Ok(DriveModel::gamecube()));
    assert_eq!(
        "tape".parse::<DrivePreset>().unwrap_err().to_string(),
        "no drive is called \"tape\"; choose from flat, xbox360, ps3, wii, gamecube, hdd, nvme"
    );
}
