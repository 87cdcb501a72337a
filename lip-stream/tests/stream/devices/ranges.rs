//! Some bytes of a device, as a device.

use super::{assert_reads, noise, read};
use lip_stream::{
    device::{Device, DeviceRange, MemoryDevice},
    drive::{DriveModel, SimulatedDrive},
};

#[test]
fn a_range_gives_its_own_bytes_and_no_others() {
    let all = noise(1, 1000);
    let range = DeviceRange::new(MemoryDevice::new(all.clone()), 100..300).unwrap();
    assert_reads(&range, &all[100..300], 0..200);
    let counts = [195, 200, u64::MAX].map(|offset| range.read_at(offset, &mut [0; 9]).unwrap());
    assert_eq!((range.size(), counts), (200, [5, 0, 0]));
    assert!(read(&range, 195..201).is_err() && range.read_timed(195, &mut [0; 6]).is_err());
}

#[test]
fn a_range_that_is_not_within_its_device_is_refused() {
    let message = |start, end| {
        DeviceRange::new(MemoryDevice::new([0; 10]), start..end).unwrap_err().to_string()
    };
    assert!(message(5, 4).contains("ends before it starts"));
    assert!(message(5, 11).contains("11"), "{}", message(5, 11));
}

#[test]
fn a_range_keeps_its_place_on_a_drive_and_its_sectors_if_it_starts_at_one() {
    let drive = SimulatedDrive::new(DriveModel::flat()).unwrap();
    let range = |start| {
        let range =
            DeviceRange::new(drive.place(MemoryDevice::new([0; 8192])).unwrap(), start..8192)
                .unwrap();
        (range.placement().unwrap().start, range.sector_size().get())
    };
    assert_eq!([range(2048), range(5)], [(2048, 2048), (8197, 1)]);
}
