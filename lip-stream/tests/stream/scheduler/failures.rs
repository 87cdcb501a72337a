//! Read errors, short reads and corrupt bytes.

use super::fixtures::*;
use lip_stream::{
    Scheduler,
    device::{Device, Fault, FaultyDevice},
    scheduler::{Request, Source},
};
use std::{
    io,
    sync::{Arc, Mutex},
};

fn faulty(fault: Fault) -> Source {
    Source::new(FaultyDevice::new(numbered(1000), [fault]))
}

/// Reads `request` with a consumer that rejects each piece that is not as it should be.
fn read_checked(scheduler: &Scheduler, request: Request) -> Vec<Result<(u64, usize), String>> {
    let seen = Arc::new(Mutex::new(Vec::new()));
    let log = seen.clone();
    scheduler.read_with(request, move |piece| match piece {
        Ok(piece) if piece[..] != bytes(piece.offset()..piece.offset() + piece.len() as u64) => {
            piece.reject(io::Error::other("bad checksum").into());
        }
        Ok(piece) => log.lock().unwrap().push(Ok((piece.offset(), piece.copy()))),
        Err(error) => log.lock().unwrap().push(Err(error.to_string())),
    });
    scheduler.run_until_idle();
    assert_eq!(scheduler.status().free_buffers, 2);
    seen.lock().unwrap().clone()
}

#[test]
fn errors_and_short_reads_are_retried() {
    for scheduler in both_drivers(300) {
        let sources = [Fault::error().at(400..401).times(2), Fault::short_read()].map(faulty);
        let results = read_all(&scheduler, sources.iter().map(|it| Request::whole("it", it)));
        assert_eq!(results, [Ok(bytes(0..1000)), Ok(bytes(0..1000))]);
    }
}

#[test]
fn a_bad_sector_in_a_merged_read_fails_only_its_own_request() {
    for scheduler in both_drivers(4096) {
        let device = Arc::new(FaultyDevice::new(numbered(1000), [Fault::error().at(150..151)]));
        let source = Source::new(device.clone());
        let request = |at| Request::new(format!("asset {at}"), &source, at..at + 100);
        let results = read_all(&scheduler, [0, 100, 200].map(request));
        assert_eq!([&results[0], &results[2]], [&Ok(bytes(0..100)), &Ok(bytes(200..300))]);
        let error = results[1].as_ref().unwrap_err();
        assert!(error.starts_with("asset 100: reading 100 bytes at offset 100 failed"), "{error}");
        assert_eq!(device.strikes(), 1 + 3);
    }
}

#[test]
fn another_copy_takes_over_from_the_piece_that_fails_or_is_corrupt() {
    for fault in [Fault::error, Fault::corruption] {
        let [_, scheduler] = both_drivers(400);
        let request = Request::whole("it", &faulty(fault().at(500..501)));
        let seen = read_checked(&scheduler, request.or(&Source::new(numbered(1000)), 0));
        assert_eq!(seen, [Ok((0, 0)), Ok((400, 1)), Ok((800, 1))]);
    }
}

#[test]
fn corrupt_bytes_are_read_again_and_then_reported() {
    for scheduler in both_drivers(400) {
        let read = |times| {
            let source = faulty(Fault::corruption().at(900..901).times(times));
            read_checked(&scheduler, Request::whole("it", &source))
        };
        assert_eq!(read(2), [Ok((0, 0)), Ok((400, 0)), Ok((800, 0))]);
        assert_eq!(read(3), [Ok((0, 0)), Ok((400, 0)), Err("it: bad checksum".into())]);
    }
}

#[test]
fn rejecting_two_pieces_that_were_out_together_skips_nothing() {
    let [_, scheduler] = both_drivers(400);
    scheduler.read(Request::whole("it", &Source::new(numbered(1000))));
    scheduler.run_until_idle();
    for (_, piece) in scheduler.poll().collect::<Vec<_>>() {
        piece.unwrap().reject(io::Error::other("bad").into());
    }
    scheduler.run_until_idle();
    assert_eq!(scheduler.poll().map(|it| it.1.unwrap().offset()).collect::<Vec<_>>(), [0, 400]);
}

#[test]
fn a_request_past_the_end_fails_before_its_first_piece() {
    for scheduler in both_drivers(400) {
        let source = Source::new(numbered(1000));
        let ranges = [0..1001, 5000..5000, 0..1 << 60, 9..u64::MAX, u64::MAX..u64::MAX];
        for range in ranges {
            let seen = read_checked(&scheduler, Request::new("it", &source, range));
            let [Err(error)] = &seen[..] else { panic!("{seen:?}") };
            assert!(error.contains("1000") || error.contains("past offset"), "{error}");
        }
    }
}

#[test]
fn a_device_that_panics_fails_only_its_own_requests() {
    struct Broken;
    impl Device for Broken {
        fn size(&self) -> u64 {
            10
        }

        fn read_at(&self, _: u64, _: &mut [u8]) -> io::Result<usize> {
            panic!("no disc")
        }
    }
    for scheduler in both_drivers(400) {
        let sources = [Source::new(Broken), Source::new(numbered(10))];
        let results = read_all(&scheduler, sources.iter().map(|it| Request::whole("it", it)));
        assert_eq!(results, [Err("it: the device panicked: no disc".into()), Ok(bytes(0..10))]);
    }
}
