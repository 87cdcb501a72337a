//! The tour, on a world that is small enough for a debug build.

use lip_demo::tour::{Report, Tour};
use lip_stream::DriveModel;
use std::time::Duration;

fn small() -> Tour {
    let mut tour = Tour::default();
    (tour.levels, tour.detail, tour.budget, tour.drive) = (12, 12, 1600 << 10, DriveModel::flat());
    tour
}

#[test]
fn a_world_larger_than_the_budget_streams_through_it() {
    let report = small().play().unwrap();
    assert!(report.world_size > 2 * report.budget, "{report}");
    let moved: Vec<_> = report.steps.iter().map(|step| step.defragmented > 0).collect();
    assert_eq!(moved, [[false; 2].as_slice(), &[true; 10]].concat());
    assert!(report.checks > 12 + 10 * 2);

    // No gap is worth a seek at this size, so the disc is read once from end to end.
    let total = report.total();
    assert_eq!(total.seeks, 1);
    assert!(total.bytes.abs_diff(report.disc_size) < report.disc_size / 50);
    assert_eq!(total.drive_time, Duration::from_nanos(100_000_000 + total.bytes * 100));

    let text = report.to_string();
    let table: Vec<_> = text.lines().skip(2).take(14).collect();
    assert_eq!(table[0], "level  bytes read  seeks  drive time   CPU time  defragmented");
    assert!(table[13].starts_with("total") && table.iter().all(|row| row.len() == table[0].len()));
}

#[test]
fn the_seed_decides_every_figure_but_the_cpu_time() {
    let figures = |seed| {
        let mut tour = small();
        (tour.seed, tour.levels) = (seed, 3);
        let Report { steps, .. } = tour.play().unwrap();
        steps.iter().map(|it| (it.bytes, it.drive_time, it.defragmented)).collect::<Vec<_>>()
    };
    assert_eq!(figures(1), figures(1));
    assert_ne!(figures(1), figures(2));
}

#[test]
fn a_budget_that_is_too_small_gives_an_error_that_names_the_level() {
    let mut tour = small();
    (tour.levels, tour.budget) = (1, 64 << 10);
    let error = tour.play().unwrap_err().downcast::<lip_stream::LoadError>().unwrap();
    assert!(matches!(error.kind(), lip::ErrorKind::StorageFull(_)));
    assert_eq!(error.name(), Some("levels/0"));
}
