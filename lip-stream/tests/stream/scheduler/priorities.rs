//! Which priority has the drive, and cancelling, changing and pausing.

use super::fixtures::*;
use lip_stream::{
    Priority::*,
    Scheduler,
    drive::{DriveModel, SimulatedDrive},
    log::Stage,
    scheduler::{Request, Source},
};

#[test]
fn the_more_urgent_goes_first_when_a_seek_is_due() {
    let ((scheduler, _, source), arrivals) = (flat(), Arrivals::default());
    for (name, at, priority) in [("low", 10, Low), ("normal", 20, Normal), ("high", 30, High)] {
        arrivals.read(&scheduler, small(name, &source, at, priority));
    }
    scheduler.run_until_idle();
    assert_eq!(arrivals.names(), ["high", "normal", "low"]);
}

#[test]
fn a_short_run_is_finished_before_the_drive_switches() {
    let ((scheduler, drive, source), arrivals) = (flat(), Arrivals::default());
    arrivals.read(&scheduler, Request::new("run", &source, 0..1_200_000));
    scheduler.advance(ms(150));
    arrivals.read(&scheduler, small("high", &source, 500, High));
    scheduler.run_until_idle();
    assert_eq!((arrivals.names(), drive.stats().seeks), (vec!["run".into(), "high".into()], 2));
}

#[test]
fn a_long_run_yields_to_a_high_priority_request_within_250_ms() {
    for as_assets in [false, true] {
        let ((scheduler, _, source), arrivals) = (flat(), Arrivals::default());
        let bucket = || vec![Request::new("bucket", &source, 0..160 * MB)];
        let load = if as_assets { super::order::region(&source, 0) } else { bucket() };
        load.into_iter().for_each(|it| _ = arrivals.read(&scheduler, it));
        let mut worst = ms(0);
        for step in 0..34 {
            scheduler.advance(ms(500 + 3 * step));
            let (name, asked) = (format!("high {step}"), scheduler.now());
            arrivals.read(&scheduler, small(&name, &source, 3000, High));
            scheduler.advance(ms(250));
            worst = worst.max(arrivals.time_of(&name).expect("it has arrived") - asked);
        }
        println!("the longest wait for the bytes: {worst:?}");
        assert!(worst > ms(190), "the load was under way");
    }
}

#[test]
fn every_preset_turns_to_a_high_priority_request_within_250_ms() {
    for model in
        [DriveModel::gamecube(), DriveModel::xbox360(), DriveModel::hdd(), DriveModel::nvme()]
    {
        let drive = SimulatedDrive::new(model).unwrap();
        let source = Source::new(drive.place(Blank(1400 * MB)).unwrap());
        let (scheduler, arrivals) = (Scheduler::with_virtual_clock(), Arrivals::default());
        scheduler.log().start(10_000);
        arrivals.read(&scheduler, Request::whole("all", &source));
        for _ in 0..10 {
            scheduler.advance(ms(317));
            arrivals.read(&scheduler, small("high", &source, 700, High));
        }
        scheduler.run_until_idle();
        let events = scheduler.log().take().events;
        let waits = events.iter().filter(|it| &*it.name == "high" && it.stage == Stage::Queued);
        assert_eq!(waits.filter(|it| it.duration() <= ms(250)).count(), 10);
    }
}

#[test]
fn low_priorities_finish_under_a_flood() {
    let ((scheduler, _, source), arrivals) = (flat(), Arrivals::default());
    arrivals.read(&scheduler, small("low", &source, 1, Low));
    arrivals.read(&scheduler, small("normal", &source, 3, Normal));
    (5..2000).for_each(|at| _ = arrivals.read(&scheduler, small("high", &source, at * 2, High)));
    scheduler.advance(ms(1500));
    assert!(arrivals.time_of("normal").unwrap() > ms(1000));
    assert!(arrivals.time_of("low") > arrivals.time_of("normal"));
}

#[test]
fn a_low_priority_interrupts_even_an_endless_run() {
    let ((scheduler, _, source), arrivals) = (flat(), Arrivals::default());
    arrivals.read(&scheduler, small("low", &source, 3000, Low));
    arrivals.read(&scheduler, Request::whole("all", &source).priority(High));
    scheduler.advance(ms(6000));
    assert!((ms(5000)..ms(5300)).contains(&arrivals.time_of("low").unwrap()));
}

#[test]
fn a_read_takes_along_what_it_passes_over() {
    let (scheduler, drive, source) = flat();
    let request = |(at, priority)| Request::new("it", &source, at..at + 4096).priority(priority);
    read_all(&scheduler, [(0, High), (8192, Low), (16_384, High)].map(request));
    assert_eq!((drive.stats().reads, scheduler.status().requests), (1, 0));
}

#[test]
fn a_changed_priority_counts_and_a_cancelled_request_is_not_read() {
    let ((scheduler, drive, source), arrivals) = (flat(), Arrivals::default());
    let [a, b, _, d] = [("a", 10), ("b", 20), ("c", 30), ("d", 40)]
        .map(|(name, at)| arrivals.read(&scheduler, small(name, &source, at, Normal)));
    assert!(
        scheduler.set_priority(a, Low) && scheduler.set_priority(d, High) && scheduler.cancel(b)
    );
    scheduler.run_until_idle();
    assert_eq!(arrivals.names(), ["d", "c", "a"]);
    assert_eq!(drive.stats().reads, 3);
    assert!(!scheduler.cancel(a) && !scheduler.set_priority(b, High));
}

#[test]
fn cancelling_in_mid_read_frees_the_buffers() {
    let (scheduler, drive, source) = flat();
    let id = scheduler.read(Request::whole("all", &source));
    scheduler.advance(ms(250));
    assert_eq!(scheduler.status().free_buffers, 0);
    scheduler.cancel(id);
    scheduler.run_until_idle();
    assert_eq!((scheduler.poll().count(), scheduler.status().free_buffers), (0, 2));
    assert_eq!(drive.stats().reads, 2);
}

#[test]
fn nothing_is_read_until_the_last_pause_ends() {
    for scheduler in both_drivers(4096) {
        let mut pauses = vec![scheduler.pause(), scheduler.pause()];
        scheduler.read(Request::whole("it", &Source::new(numbered(10))));
        for expected in [0, 0, 1] {
            scheduler.run_until_idle();
            assert_eq!(scheduler.poll().count(), expected);
            pauses.pop();
        }
    }
}
