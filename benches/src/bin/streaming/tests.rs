//! What the loader promises for a whole region, on the virtual clock.

use crate::region::{Asset, FRAME, Layout, Region};
use lip_stream::{Priority, log::Stage, scheduler::MusicOptions};
use std::time::Duration;

/// They share one region, which takes longer to cook than to load.
#[test]
fn a_region_of_160_mb_keeps_its_promises() {
    let region = Region::cook(tempfile::tempdir().unwrap());
    assert!((159_500_000..160_500_000).contains(&region.stored), "{}", region.stored);
    each_layout_beats_the_last_and_the_drive_is_never_idle_with_work_to_do(&region);
    music_never_runs_dry_and_the_run_yields_to_urgent_speech(&region);
}

fn each_layout_beats_the_last_and_the_drive_is_never_idle_with_work_to_do(region: &Region) {
    let [loose, listed, bucket] = [Layout::Loose, Layout::Listed, Layout::Bucket].map(|layout| {
        region.load(layout, |loader| {
            let status = loader.scheduler().status();
            assert!(status.requests == 0 || status.free_buffers == 0 || status.reads_in_flight > 0);
        })
    });
    assert!(loose.time > 2 * listed.time && listed.time > 3 * bucket.time);
    assert!(listed.seeks <= 400, "{}", listed.seeks);
    assert_eq!(bucket.seeks, 1);
    assert!(bucket.time <= region.ideal().mul_f64(1.02), "{:?}", bucket.time);
}

fn music_never_runs_dry_and_the_run_yields_to_urgent_speech(region: &Region) {
    const RATE: u32 = 24_000;
    let options = MusicOptions::new(RATE);
    assert_eq!(options.buffer, Duration::from_secs(2));
    let (mut music, mut speech, mut played, mut waits) = (None, None, 0, Vec::new());
    let mut frame = 0;
    region.load(Layout::Bucket, |loader| {
        let (scheduler, track) = (loader.scheduler(), loader.file("music.ogg").unwrap());
        let music = music.get_or_insert_with(|| {
            scheduler.log().start(1 << 16);
            scheduler.music(track.request(), &options).unwrap()
        });
        if played > 0 || music.is_ready() {
            let mut samples = vec![0; (f64::from(RATE) * FRAME.as_secs_f64()) as usize];
            assert_eq!(music.read(&mut samples).unwrap(), samples.len());
            played += 1;
        }
        // The time from the request until the drive turns to it.
        let events = scheduler.log().take().events.into_iter();
        let queued = events.filter(|it| &*it.name == "speech" && it.stage == Stage::Queued);
        waits.extend(queued.map(|event| event.time.end - event.time.start));
        frame += 1;
        match frame % 37 {
            1 => speech = Some(loader.load_with::<Asset>("speech", Priority::High)),
            30 => assert!(speech.take().unwrap().is_ready()),
            _ => {}
        }
    });
    assert!(played > 480 && music.unwrap().underruns() == 0);
    assert!(waits.len() > 12, "{waits:?}");
    assert!(waits.iter().all(|wait| *wait <= Duration::from_millis(250)), "{waits:?}");
}
