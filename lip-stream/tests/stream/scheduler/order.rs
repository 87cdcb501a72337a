//! Sorting, merging, gaps, copies and several drives.

use super::fixtures::*;
use lip_stream::{
    Priority::*,
    Scheduler,
    drive::{DriveModel, SimulatedDrive},
    log::Stage,
    scheduler::{Request, Source},
};

/// 6,000 sector-aligned assets of 160 MB in all, `gap` bytes apart, in a shuffled order.
pub(super) fn region(source: &Source, gap: u64) -> Vec<Request> {
    let (mut random, mut requests, mut at) = (Random(7), Vec::new(), 0);
    for index in 0..6000 {
        let size = 2048 * ([2, 13, 24][index % 3] + u64::from(index < 125));
        requests.push(Request::new(format!("asset {index}"), source, at..at + size));
        requests.swap(index, random.below(index as u64 + 1) as usize);
        at += size + gap;
    }
    assert_eq!(at - 6000 * gap, 160 * MB);
    requests
}

#[test]
fn a_region_in_one_run_takes_one_seek_and_the_transfer() {
    let ((scheduler, drive, source), arrivals) = (flat(), Arrivals::default());
    region(&source, 0).into_iter().for_each(|it| _ = arrivals.read(&scheduler, it));
    scheduler.run_until_idle();
    assert_eq!(arrivals.names(), (0..6000).map(|it| format!("asset {it}")).collect::<Vec<_>>());
    assert_eq!((drive.stats().seeks, scheduler.now().as_millis()), (1, 16_100));
    assert_eq!(scheduler.now(), drive.stats().drive_time(), "the drive was never idle");
    assert!(drive.stats().reads < 170, "{} reads", drive.stats().reads);
}

#[test]
fn the_drive_is_never_idle_while_a_request_waits_and_a_buffer_is_free() {
    for gap in [0, 200 << 10, 600 << 10] {
        let (scheduler, drive, source) = flat();
        region(&source, gap).into_iter().for_each(|it| _ = scheduler.read(it));
        let mut arrived = 0;
        while arrived < 6000 {
            scheduler.advance(ms(16));
            let status = scheduler.status();
            assert!(
                status.reads_in_flight == 1 || status.requests == 0 || status.free_buffers == 0
            );
            arrived += scheduler.poll().count();
        }
        assert_eq!(drive.stats().seeks, 1, "gaps of {gap} are read through");
    }
}

#[test]
fn a_gap_is_read_through_only_if_that_is_quicker_than_a_seek() {
    for (gap, seeks, millis) in [(307_200, 1, 131), (997_376, 1, 200), (1_024_000, 2, 200)] {
        let (scheduler, drive, source) = flat();
        read_all(&scheduler, [0, 2048 + gap].map(|at| Request::new("it", &source, at..at + 2048)));
        assert_eq!(drive.stats().seeks, seeks);
        assert_eq!(scheduler.now().as_millis(), millis);
    }
}

#[test]
fn a_request_behind_the_head_waits_for_the_next_sweep() {
    let ((scheduler, _, source), arrivals) = (flat(), Arrivals::default());
    let read = |at: u64| arrivals.read(&scheduler, small(&at.to_string(), &source, at, Normal));
    _ = [40, 20, 60].map(read);
    scheduler.advance(ms(150));
    _ = [10, 50, 30].map(read);
    scheduler.run_until_idle();
    assert_eq!(arrivals.names(), ["20", "40", "50", "60", "10", "30"]);
}

#[test]
fn arrivals_ahead_of_the_head_do_not_draw_a_sweep_out_for_ever() {
    let ((scheduler, _, source), arrivals) = (flat(), Arrivals::default());
    for step in 1..20 {
        _ = [0, 5]
            .map(|it| arrivals.read(&scheduler, small("ahead", &source, step * 10 + it, Normal)));
        scheduler.advance(ms(100));
        if step == 2 {
            arrivals.read(&scheduler, small("behind", &source, 0, Normal));
        }
    }
    assert!(arrivals.time_of("behind").unwrap() < ms(500));
}

#[test]
fn the_copy_that_is_nearest_at_the_moment_of_reading_is_taken() {
    for (head, copy) in [(90, 0), (1100, 1), (2990, 2)] {
        let drive = SimulatedDrive::new(DriveModel::wii()).unwrap();
        let source = Source::new(drive.place(Blank(4000 * MB)).unwrap());
        let scheduler = Scheduler::with_virtual_clock();
        let copies = small("it", &source, 100, Low).or(&source, 1000 * MB).or(&source, 3000 * MB);
        scheduler.read(copies);
        scheduler.read(small("moves the head", &source, head, High));
        scheduler.run_until_idle();
        assert_eq!(scheduler.poll().last().unwrap().1.unwrap().copy(), copy);
    }
}

#[test]
fn files_that_lie_side_by_side_are_read_without_a_seek() {
    let drive = SimulatedDrive::new(DriveModel::flat()).unwrap();
    let sources = [5000, 100, 2048].map(|size| Source::new(drive.place(numbered(size)).unwrap()));
    let requests = sources.iter().rev().map(|source| Request::whole("it", source));
    let results = read_all(&Scheduler::with_virtual_clock(), requests);
    assert_eq!(results, [2048, 100, 5000].map(|size| Ok(bytes(0..size))));
    assert_eq!(drive.stats().seeks, 1);
}

#[test]
fn two_drives_work_at_the_same_time() {
    let ((scheduler, _, one), (_, _, other)) = (flat(), flat());
    let arrivals = Arrivals::default();
    _ = [&one, &other].map(|it| arrivals.read(&scheduler, Request::new("it", it, 0..10 * MB)));
    scheduler.run_until_idle();
    assert_eq!((arrivals.names().len(), scheduler.now().as_millis()), (2, 1100));
}

#[test]
fn the_virtual_clock_gives_the_same_log_every_time() {
    let run = || {
        let (scheduler, _, source) = flat();
        scheduler.log().start(100_000);
        let arrivals = Arrivals::default();
        for (index, request) in region(&source, 4096).into_iter().enumerate().take(600) {
            arrivals.read(&scheduler, request.priority([Low, Normal, High][index % 3]));
        }
        scheduler.run_until_idle();
        let log = scheduler.log().take();
        assert_eq!(log.total(Stage::Seek) + log.total(Stage::Transfer), scheduler.now());
        log.chrome_trace().to_string()
    };
    assert!(run() == run());
}

#[test]
fn a_hundred_thousand_requests_can_wait_be_changed_and_be_read() {
    let ((scheduler, _, source), mut random) = (flat(), Random(1));
    let mut request = |_| scheduler.read(small("it", &source, random.below(4000), Normal));
    let ids: Vec<_> = (0..100_000).map(&mut request).collect();
    assert!(ids.iter().step_by(3).all(|&id| scheduler.set_priority(id, High)));
    assert!(ids.iter().step_by(2).all(|&id| scheduler.cancel(id)));
    let mut arrived = 0;
    while scheduler.status().requests > 0 {
        scheduler.run_until_idle();
        arrived += scheduler.poll().count();
    }
    assert_eq!(arrived, 50_000);
}
