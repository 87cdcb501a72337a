//! Devices give the bytes at an offset, whatever their single reads do.

use lip_stream::device::{Device, FileDevice, MemoryDevice};
use std::{
    io::{self, ErrorKind},
    sync::Mutex,
};

fn assert_holds_the_digits(device: &dyn Device) {
    let mut buffer = [0; 4];
    assert_eq!(device.size(), 10);
    device.read_exact_at(5, &mut buffer).unwrap();
    assert_eq!(&buffer, b"5678");
    device.read_exact_at(1, &mut buffer).unwrap();
    assert_eq!(&buffer, b"1234");
    assert_eq!(device.read_at(8, &mut buffer).unwrap(), 2);
    assert_eq!(device.read_at(10, &mut buffer).unwrap(), 0);
    assert_eq!(device.read_at(1 << 40, &mut buffer).unwrap(), 0);
    let error = device.read_exact_at(8, &mut buffer).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::UnexpectedEof);
    assert_eq!(error.to_string(), "the device has no byte at offset 10");
}

#[test]
fn memory_is_read_at_any_offset() {
    assert_holds_the_digits(&MemoryDevice::new(b"0123456789"));
}

#[test]
fn a_file_is_read_at_any_offset() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("digits"), b"0123456789").unwrap();
    assert_holds_the_digits(&FileDevice::open(folder.path().join("digits")).unwrap());
}

#[test]
fn a_missing_file_or_a_folder_is_refused_by_name() {
    let folder = tempfile::tempdir().unwrap();
    for path in [folder.path().join("absent.lip"), folder.path().into()] {
        assert_eq!(FileDevice::open(&path).unwrap_err().file(), path.to_str());
    }
}

/// Answers each read with the next result, and writes its offset into the bytes that it gives.
struct Scripted(Mutex<Vec<io::Result<usize>>>);

impl Device for Scripted {
    fn size(&self) -> u64 {
        100
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.0.lock().unwrap().remove(0)?;
        buffer.iter_mut().take(count).for_each(|byte| *byte = offset as u8);
        Ok(count)
    }
}

#[test]
fn short_and_interrupted_reads_are_carried_on() {
    let device = Scripted(vec![Ok(2), Err(ErrorKind::Interrupted.into()), Ok(1), Ok(2)].into());
    let mut buffer = [0; 5];
    device.read_exact_at(10, &mut buffer).unwrap();
    assert_eq!(buffer, [10, 10, 12, 13, 13]);
}

#[test]
fn the_longest_gap_follows_reads_through_unless_a_device_gives_it() {
    struct ReadsThrough(u64);

    impl Device for ReadsThrough {
        fn size(&self) -> u64 {
            0
        }

        fn read_at(&self, _: u64, _: &mut [u8]) -> io::Result<usize> {
            Ok(0)
        }

        fn reads_through(&self, gap: std::ops::Range<u64>) -> bool {
            gap.end - gap.start <= self.0
        }
    }

    for gap in [0, 1, 12_345, 1 << 30] {
        assert_eq!(Box::new(ReadsThrough(gap)).max_gap(), gap);
    }
    assert_eq!(Scripted(Mutex::default()).max_gap(), 64 << 10);

    let file = FileDevice::from_file(tempfile::tempfile().unwrap()).unwrap();
    assert_eq!(file.max_gap(), 64 << 10);
    assert!(file.reads_through(0..64 << 10) && !file.reads_through(0..(64 << 10) + 1));
    assert_eq!(MemoryDevice::new([0; 10]).max_gap(), 0);
}

#[test]
fn a_device_that_claims_more_than_was_asked_for_gives_an_error() {
    let error = Scripted(vec![Ok(9)].into()).read_exact_at(0, &mut [0; 5]).unwrap_err();
    assert_eq!(error.to_string(), "the device claims 9 bytes for a read of 5");
}
