//! Each kind of device, through the `Device` trait.

mod faults;
mod files;
mod http;
mod placing;
mod ranges;
mod reading;

use lip_stream::device::Device;
use std::{io, ops::Range};

/// Bytes that differ from place to place, and from seed to seed.
fn noise(seed: u32, size: usize) -> Vec<u8> {
    let next = |state: &u32| Some(state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223));
    std::iter::successors(next(&seed), next).map(|state| (state >> 24) as u8).take(size).collect()
}

fn read(device: &impl Device, bytes: Range<usize>) -> io::Result<Vec<u8>> {
    let mut buffer = vec![0; bytes.len()];
    device.read_exact_at(bytes.start as u64, &mut buffer).map(|()| buffer)
}

#[track_caller]
fn assert_reads(device: &impl Device, content: &[u8], bytes: Range<usize>) {
    assert!(read(device, bytes.clone()).unwrap() == content[bytes.clone()], "{bytes:?} differ");
}

/// Reads all of `content` in 16 parts, each on a thread of its own.
fn assert_reads_at_once(device: &impl Device, content: &[u8]) {
    let part = content.len() / 16;
    std::thread::scope(|scope| {
        for start in (0..16).map(|index| index * part) {
            scope.spawn(move || assert_reads(device, content, start..start + part));
        }
    });
}

/// Makes a file of 5 GiB that is a hole, but for `across` at 4 GiB less 3 and `end` at its end.
fn write_huge_file(path: &std::path::Path) {
    use io::{Seek, Write};
    let mut file = std::fs::File::create(path).unwrap();
    for (offset, text) in [((4 << 30) - 3, "across"), ((5 << 30) - 3, "end")] {
        file.seek(io::SeekFrom::Start(offset)).unwrap();
        file.write_all(text.as_bytes()).unwrap();
    }
}

fn assert_holds_the_huge_file(device: &impl Device) {
    let mut buffer = [1; 8];
    assert_eq!(device.size(), 5 << 30);
    device.read_exact_at((4 << 30) - 4, &mut buffer).unwrap();
    assert_eq!(&buffer, b"\0across\0");
    assert_eq!(device.read_at((5 << 30) - 3, &mut buffer).unwrap(), 3);
    assert_eq!(&buffer[..3], b"end");
}
