//! The flight, over a world that is small enough for a debug build.

use lip_demo::flight::{self, Flight, MOVE_BUDGET, Outcome, Record, SPEED, World};
use lip_stream::scheduler::Driver;
use std::sync::LazyLock;

static OUTCOME: LazyLock<Outcome> =
    LazyLock::new(|| flight::run(World::SMALL, &mut |_| ()).unwrap());

fn fly(speed: u32) -> Record {
    let archive = &OUTCOME.discs.planned;
    let flight = Flight { world: &World::SMALL, archive, speed, driver: Driver::VirtualClock };
    flight.fly(|_| false).unwrap()
}

#[test]
fn the_planned_flight_misses_nothing_within_the_checked_memory() {
    let Outcome { planned, demand, memory, .. } = &*OUTCOME;
    let Record { frames_missing, music_gaps, refused, peak_memory, .. } = planned.record;
    assert_eq!([frames_missing, music_gaps, refused], [0; 3], "{}", *OUTCOME);
    assert!(planned.record.frames.len() > 2000 && *demand > 0.3, "{}", *OUTCOME);
    assert!(peak_memory as u64 <= memory.worst.bytes);
    assert_eq!(memory.worst.regions.len(), 9);
}

#[test]
fn the_top_speed_is_flawless_and_the_next_is_not() {
    let top_speed = OUTCOME.planned.top_speed;
    assert!(top_speed >= SPEED && top_speed > OUTCOME.unplanned.top_speed, "{}", *OUTCOME);
    assert!(!fly(top_speed).has_flaw() && fly(top_speed + 10).has_flaw());
}

#[test]
fn far_too_fast_a_flight_misses_regions_but_no_music() {
    let record = fly(8 * SPEED);
    assert!(record.frames_missing > record.frames.len() / 2);
    assert_eq!([record.music_gaps, record.refused], [0; 2]);
}

#[test]
fn no_call_moves_more_than_its_budget_and_one_item() {
    let record = &OUTCOME.planned.record;
    let moved = record.frames.iter().flat_map(|it| [it.update.moved, it.defragment.moved]);
    let most = moved.max().unwrap() as usize;
    assert!((MOVE_BUDGET..=MOVE_BUDGET + record.largest_item).contains(&most), "{most}");
}

#[test]
fn the_table_and_the_report_show_both_flights() {
    let (table, page) = (OUTCOME.to_string(), OUTCOME.report().unwrap().to_string());
    let speeds = [&OUTCOME.planned, &OUTCOME.unplanned].map(|it| format!("{} m/s", it.top_speed));
    assert!(table.ends_with(&format!("{:>11}{:>11}\n", speeds[0], speeds[1])), "{table}");
    assert!(page.contains(&format!("<td>{}</td><td>{}</td>", speeds[0], speeds[1])));
    let first_figure = page.split("<dt>").nth(1).unwrap();
    assert!(first_figure.starts_with("Missed frames, planned</dt><dd>0<"), "{first_figure}");
    for part in
        ["The route over the regions", "<title>tiles/7-7<", "as it defragments", "Mean load time"]
    {
        assert!(page.contains(part), "{part}");
    }
}
