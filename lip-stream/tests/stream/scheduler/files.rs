//! Files that are opened only to be read.

use super::fixtures::*;
use lip_stream::{
    Scheduler,
    device::{Device, Fault, FaultyDevice, FileDevice, MemoryDevice},
    drive::{DriveModel, SimulatedDrive},
    scheduler::{ClosedFile, Request, Source},
};
use std::{
    io,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::SeqCst},
    },
    thread,
};

/// Bytes that hold a share of a counter, as an open file holds a descriptor.
struct Counted(Vec<u8>, #[expect(dead_code, reason = "only counted")] Arc<()>);

impl AsRef<[u8]> for Counted {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

#[test]
fn fifty_thousand_files_are_opened_once_each_few_at_a_time_and_off_the_callers_thread() {
    let ([scheduler, _], caller) = (both_drivers(4096), thread::current().id());
    let (open, counts) = (Arc::new(()), Arc::new([AtomicUsize::new(0), AtomicUsize::new(0)]));
    let size = |index: usize| if index.is_multiple_of(20) { 10_000 } else { index % 50 };
    let request = |index| {
        let (open, counts) = (Arc::downgrade(&open), counts.clone());
        let source = Source::closed(move || {
            assert_ne!(thread::current().id(), caller);
            counts[0].fetch_add(1, SeqCst);
            counts[1].fetch_max(open.strong_count(), SeqCst);
            Ok(MemoryDevice::new(Counted(vec![index as u8; size(index)], open.upgrade().unwrap())))
        });
        Request::whole("it", &source)
    };
    let results = read_all(&scheduler, (0..50_000).map(request));
    assert!(results.into_iter().eq((0..50_000).map(|it| Ok(vec![it as u8; size(it)]))));
    assert_eq!(counts[0].load(SeqCst), 50_000);
    assert!(counts[1].load(SeqCst) <= 16, "{counts:?}");
    eventually(|| Arc::strong_count(&open) == 1);
}

#[test]
fn a_real_file_is_read_and_a_missing_one_is_tried_once() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("here"), bytes(0..20_001)).unwrap();
    for scheduler in both_drivers(8192) {
        let (path, tries) = (folder.path().join("here"), Arc::new(AtomicUsize::new(0)));
        let here =
            Source::closed(move || FileDevice::open_unbuffered(&path).map_err(io::Error::other));
        let counter = tries.clone();
        let missing = Source::closed(move || {
            counter.fetch_add(1, SeqCst);
            Err::<FileDevice, _>(io::ErrorKind::NotFound.into())
        });
        let requests =
            [Request::whole("it", &missing).or(&here, 0), Request::whole("gone", &missing)];
        let results = read_all(&scheduler, requests);
        assert_eq!(results, [Ok(bytes(0..20_001)), Err("gone: entity not found".into())]);
        assert!(tries.load(SeqCst) <= 2);
    }
}

#[test]
fn placed_files_are_sorted_before_they_are_opened() {
    let drive = SimulatedDrive::new(DriveModel::flat()).unwrap();
    let placements: Vec<_> =
        (0..20).map(|_| drive.place(Blank(3000)).unwrap().placement()).collect();
    let requests = placements.into_iter().flatten().rev().map(|placement| {
        let disc = drive.clone();
        let file = ClosedFile::new(move || disc.place_at(placement.start, numbered(3000)));
        Request::whole("it", &file.placed(placement, drive.model()).into())
    });
    assert_eq!(read_all(&Scheduler::with_virtual_clock(), requests), vec![Ok(bytes(0..3000)); 20]);
    assert_eq!(drive.stats().seeks, 1);
}

#[test]
fn a_file_that_changes_its_size_half_way_is_an_error() {
    struct Growing(AtomicUsize);
    impl Device for Growing {
        fn size(&self) -> u64 {
            self.0.load(SeqCst) as u64
        }

        fn read_at(&self, _: u64, buffer: &mut [u8]) -> io::Result<usize> {
            self.0.store(900, SeqCst);
            Ok(buffer.len())
        }
    }
    let [_, scheduler] = both_drivers(100);
    let request = Request::whole("it", &Source::new(Growing(500.into())));
    let error = scheduler.read_blocking(request).unwrap_err();
    assert_eq!(error.to_string(), "it: the file went from 500 to 900 bytes while it was read");
}

#[test]
fn a_retry_never_joins_two_versions_of_a_file() {
    let ([_, scheduler], version) = (both_drivers(4096), AtomicUsize::new(1));
    let source = Source::closed(move || {
        let content = MemoryDevice::new(vec![version.fetch_add(1, SeqCst) as u8; 9000]);
        Ok(FaultyDevice::new(content, [Fault::error().at(5000..5001).times(1)]))
    });
    assert_eq!(scheduler.read_blocking(Request::whole("it", &source)).unwrap(), [1; 9000]);
}
