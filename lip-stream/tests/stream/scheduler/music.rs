//! Music streams.

use super::fixtures::*;
use lip_stream::{
    Priority, Scheduler,
    device::{Fault, FaultyDevice},
    drive::DriveModel,
    scheduler::{Music, MusicOptions, Request, Source},
};

/// Uncompressed CD audio.
const RATE: u32 = 176_400;

/// Plays up to `count` bytes, 70 at a time.
fn play(scheduler: &Scheduler, music: &mut Music, count: usize) -> Vec<u8> {
    let (mut played, mut out) = (Vec::new(), [0; 70]);
    while played.len() < count && !music.is_finished() {
        scheduler.run_until_idle();
        let count = music.read(&mut out).unwrap();
        played.extend(&out[..count]);
    }
    played.truncate(count);
    played
}

#[test]
fn a_buffer_of_two_seconds_never_runs_dry_under_full_load() {
    let options = MusicOptions::new(RATE);
    let budget = options.data_budget(&DriveModel::flat()).unwrap();
    for (gap, priority) in [(0, Priority::Normal), (0, Priority::High), (600 << 10, Priority::High)]
    {
        let ((scheduler, drive, source), arrivals) = (flat(), Arrivals::default());
        let track = Source::new(drive.place(Blank(600 * MB)).unwrap());
        let mut music = scheduler.music(Request::whole("theme", &track), &options).unwrap();
        for request in super::order::region(&source, gap) {
            arrivals.read(&scheduler, request.priority(priority));
        }
        while !music.is_ready() {
            scheduler.advance(ms(20));
        }
        let (mut frame, mut lowest) = ([0; RATE as usize / 50], usize::MAX);
        while scheduler.status().requests > 0 {
            assert_eq!(music.read(&mut frame).unwrap(), frame.len());
            lowest = lowest.min(music.buffered());
            scheduler.advance(ms(20));
        }
        println!("{:?}, and at least {} ms of music", scheduler.now(), lowest as u32 * 1000 / RATE);
        assert_eq!((music.underruns(), arrivals.names().len()), (0, 6000));
        assert!(gap > 0 || scheduler.now().as_secs() * budget < 160 * MB, "the budget holds");
    }
}

#[test]
fn the_budget_says_when_a_buffer_is_too_small() {
    let mut options = MusicOptions::new(RATE);
    assert_eq!(options.data_budget(&DriveModel::flat()).unwrap() / 1000, 5823);
    options.buffer = ms(1000);
    assert_eq!(options.data_budget(&DriveModel::flat()), None);
}

#[test]
fn it_plays_every_byte_through_a_pause_and_locked_buffers() {
    for scheduler in both_drivers(300) {
        let source = Source::closed(|| Ok(numbered(5000)));
        scheduler.read(Request::whole("never polled", &source));
        scheduler.run_until_idle();
        let _pause = scheduler.pause();
        let mut music =
            scheduler.music(Request::whole("it", &source), &MusicOptions::new(500)).unwrap();
        assert_eq!(play(&scheduler, &mut music, 9000), bytes(0..5000));
        assert_eq!((music.underruns(), music.is_finished()), (0, true));
    }
}

#[test]
fn a_loop_of_any_length_goes_round_without_a_gap() {
    let mut options = MusicOptions::new(500);
    options.looping = true;
    for length in [0, 1, 333, 1000, 1001, 2345] {
        let ([_, scheduler], source) = (both_drivers(300), Source::new(numbered(5000)));
        let mut music =
            scheduler.music(Request::new("it", &source, 9..9 + length), &options).unwrap();
        let expected: Vec<_> = bytes(9..9 + length).into_iter().cycle().take(7000).collect();
        assert_eq!((play(&scheduler, &mut music, 7000), music.underruns()), (expected, 0));
    }
}

#[test]
fn an_error_comes_after_the_last_good_byte() {
    for looping in [false, true] {
        let ([_, scheduler], mut options) = (both_drivers(300), MusicOptions::new(500));
        options.looping = looping;
        let source = Source::new(FaultyDevice::new(numbered(900), [Fault::error().at(700..701)]));
        let mut music = scheduler.music(Request::whole("theme", &source), &options).unwrap();
        assert_eq!(play(&scheduler, &mut music, 600), bytes(0..600));
        assert_eq!(music.read(&mut [0; 9]).unwrap_err().file(), Some("theme"));
        assert!(music.is_finished());
    }
}

#[test]
fn it_ends_with_an_error_when_the_scheduler_is_dropped() {
    let (scheduler, _, source) = flat();
    let mut music =
        scheduler.music(Request::whole("it", &source), &MusicOptions::new(RATE)).unwrap();
    drop(scheduler);
    assert!(music.read(&mut [0; 9]).unwrap_err().to_string().contains("scheduler dropped"));
    assert!(music.is_finished());
}
