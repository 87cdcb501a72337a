//! The sections of a report that show a simulation.

use super::{
    Axis, Chart, Ink, Report, Section,
    chart::CHARACTER,
    figures_html,
    text::{byte_unit, bytes, shortened, time},
};
use crate::{
    Prediction, RegionReplay, Simulation,
    simulate::{DiscSpan, ReadBy},
};
use std::{cmp::Reverse, time::Duration};

/// The most regions whose paths are drawn.
const PATHS: usize = 6;

/// The most regions that have a row in the disc map. More rows would be too thin to read.
const MAP_ROWS: usize = 64;

impl Report {
    /// Adds the main figures of `simulation`, the map of its disc, the head's path and the load
    /// time of each region.
    pub fn add_simulation(&mut self, simulation: &Simulation) {
        let mut slowest: Vec<_> = simulation.regions.iter().collect();
        slowest.sort_by_key(|region| Reverse(region.time));
        let figures = [
            ("Mean load time", time(simulation.time)),
            ("Predicted", time(simulation.predicted)),
            ("Slowest region", time(slowest.first().map(|it| it.time).unwrap_or_default())),
            ("Seeks per region", format!("{:.1}", simulation.seeks)),
            ("Disc", bytes(simulation.disc_size)),
            ("Regions", simulation.regions.len().to_string()),
        ];
        // A page that is about something else first does not lead with these.
        if self.sections.is_empty() {
            self.figures += &figures_html(figures);
        } else {
            Section::new("Each region alone").figures(figures).add_to(self);
        }
        disc_map(simulation).add_to(self);
        head_paths(&slowest, simulation.disc_size).add_to(self);
        load_times(&slowest).add_to(self);
    }

    /// Adds load time against disc size, from [`Simulator::curve`](crate::Simulator::curve).
    pub fn add_curve(&mut self, curve: &[Prediction], simulation: &Simulation) {
        let own = [simulation.disc_size as f64, simulation.time.as_secs_f64()];
        let point = |plan: &Prediction| [plan.disc_size as f64, plan.time.as_secs_f64()];
        let [x, y] = [0, 1].map(|axis| {
            let values = || curve.iter().map(|plan| point(plan)[axis]);
            let (low, high) =
                (values().fold(own[axis], f64::min), values().fold(own[axis], f64::max));
            let margin = (high - low).max(high / 100.0) / 15.0;
            (low - margin).max(0.0)..high + margin
        });
        let (unit_size, unit) = byte_unit(x.end);
        let (x, y) = (Axis::bytes("Disc size", x), Axis::numbers("Mean load time", y, "s"));
        let mut chart = Chart::new(x, y, [Chart::FULL_WIDTH, 360]);
        chart.legend(Ink::Blue, "Planned afresh");
        chart.legend(Ink::Orange, "This archive");
        chart.line(curve.iter().map(point), 2.0, Ink::Blue, "");
        for plan in curve {
            chart.dot(
                point(plan),
                4.0,
                Ink::Blue,
                &format!("{}: {}", bytes(plan.disc_size), time(plan.time)),
            );
        }
        chart.dot(
            own,
            6.5,
            Ink::Orange,
            &format!("{}: {}", bytes(simulation.disc_size), time(simulation.time)),
        );

        let smaller = [None].into_iter().chain(curve.iter().map(Some));
        let rows = curve.iter().zip(smaller).map(|(plan, smaller)| {
            let gain = smaller.filter(|it| it.disc_size < plan.disc_size).map(|smaller| {
                let added = (plan.disc_size - smaller.disc_size) as f64 / unit_size;
                let seconds = smaller.time.saturating_sub(plan.time).as_secs_f64() / added;
                time(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX))
            });
            [
                bytes(plan.disc_size),
                time(plan.time),
                format!("{:.1}", plan.seeks),
                gain.unwrap_or_default(),
            ]
        });
        let heading = [
            "Disc size",
            "Mean load time",
            "Seeks per region",
            &format!("Saved by each further {unit}"),
        ];
        let section = Section::new("Load time against disc size").text(
            "What space buys: the same items and regions, planned for discs from one copy of \
             everything to a copy for each region.",
        );
        section.chart(&chart).table(heading, rows).add_to(self);
    }
}

/// The size of a chart with so many rows.
fn size_for(rows: usize) -> [u32; 2] {
    [Chart::FULL_WIDTH, 80 + (rows * 22).min((rows * 13).clamp(440, 900)) as u32]
}

fn disc_map(simulation: &Simulation) -> Section {
    const COLOURS: [(ReadBy, Ink, &str); 5] = [
        (ReadBy::Own, Ink::PaleBlue, "Read by one region"),
        (ReadBy::Shared, Ink::Blue, "By several"),
        (ReadBy::Common, Ink::Navy, "By most"),
        (ReadBy::Unlisted, Ink::Grey, "Only on request"),
        (ReadBy::File, Ink::Green, "Music and other raw files"),
    ];
    let Simulation { regions, disc_spans, .. } = simulation;
    let position = |title| Axis::bytes(title, 0.0..simulation.disc_size as f64);
    let span = |start: u64, end: u64| start as f64..end as f64;

    let mut disc = Chart::new(position(""), Axis::rows(["Whole disc"]), [Chart::FULL_WIDTH, 124]);
    for (read_by, ink, meaning) in COLOURS {
        let mut own = disc_spans.iter().filter(|it| it.read_by == read_by).peekable();
        if own.peek().is_some() {
            disc.legend(ink, meaning);
        }
        for DiscSpan { bytes: at, name, .. } in own {
            let tip = format!("{} from {name}", bytes(at.end - at.start));
            disc.rect(span(at.start, at.end), 0.0..1.0, ink, &tip);
        }
    }
    let shown: Vec<_> = regions.iter().step_by(regions.len().div_ceil(MAP_ROWS).max(1)).collect();
    let names = Axis::rows(shown.iter().map(|region| &region.name));
    let mut reads = Chart::new(position("Position on the disc"), names, size_for(shown.len()));
    reads.legend(Ink::Blue, "The buckets that each region reads");
    for (region, row) in shown.iter().zip((0..).map(f64::from)) {
        reads.rect(span(0, simulation.disc_size), row + 0.12..row + 0.88, Ink::PaleGrey, "");
        for run in &region.runs {
            let tip = format!("{}: {}", region.name, bytes(run.end - run.start));
            reads.rect(span(run.start, run.end), row + 0.12..row + 0.88, Ink::Blue, &tip);
        }
    }
    let text = "The archive from its first byte to its last. Each gap in a region's row costs a seek, \
                or the time to read through it.";
    let mut section = Section::new("Disc map").text(text);
    if shown.len() < regions.len() {
        let (count, total) = (shown.len(), regions.len());
        section =
            section.text(&format!("The rows are a sample of {count} of the {total} regions."));
    }
    section.chart(&disc).chart(&reads)
}

fn head_paths(slowest: &[&RegionReplay], disc_size: u64) -> Section {
    let count = slowest.len().min(PATHS);
    let chosen = (0..count).map(|n| slowest[n * (slowest.len() - 1) / (count - 1).max(1)]);
    let total = chosen.clone().map(|region| region.time.as_secs_f64()).sum();
    // The names stand above the paths.
    let (disc, mut start) = (disc_size as f64, 0.0);
    let mut chart = Chart::for_head(0.0..total, disc * 1.1);
    for region in chosen {
        let end = start + region.time.as_secs_f64();
        let room = (chart.pixel([end, 0.0])[0] - chart.pixel([start, 0.0])[0]) / CHARACTER;
        chart.line([[start, 0.0], [start, disc * 1.1]], 1.0, Ink::Grey, "");
        chart.rect(
            start + total / 500.0..end,
            disc * 1.02..disc * 1.1,
            Ink::PaleGrey,
            &region.name,
        );
        chart.label([start.midpoint(end), disc * 1.06], &shortened(&region.name, room as usize));
        chart.add_head_moves(&region.path, start);
        start = end;
    }
    let text = "Regions from the slowest to the fastest. Each starts with nothing in memory and the \
                head parked. Point at a line for the name of its first asset.";
    Section::new("The head's path").text(text).chart(&chart)
}

fn load_times(slowest: &[&RegionReplay]) -> Section {
    let longest = slowest.iter().map(|it| it.time.max(it.predicted)).max().unwrap_or_default();
    let seconds = Axis::numbers("Load time", 0.0..longest.as_secs_f64() * 1.02, "s");
    let names = Axis::rows(slowest.iter().map(|region| &region.name));
    let mut chart = Chart::new(seconds, names, size_for(slowest.len()));
    chart.legend(Ink::Blue, "Reading");
    chart.legend(Ink::Orange, "Seeking");
    chart.legend(Ink::Black, "Predicted");
    for (region, row) in slowest.iter().zip((0..).map(f64::from)) {
        let [all, seeking, predicted] =
            [region.time, region.access_time, region.predicted].map(|it| it.as_secs_f64());
        let tip = format!("{}: {}", region.name, time(region.time));
        chart.rect(0.0..all - seeking, row + 0.16..row + 0.84, Ink::Blue, &tip);
        chart.rect(all - seeking..all, row + 0.16..row + 0.84, Ink::Orange, &tip);
        chart.line([[predicted, row + 0.1], [predicted, row + 0.9]], 1.5, Ink::Black, "");
    }
    let rows = slowest.iter().map(|it| {
        let [seeks, items] = [it.seeks, it.items as u64].map(|it| it.to_string());
        [it.name.clone(), time(it.time), time(it.predicted), seeks, bytes(it.bytes), items]
    });
    let section = Section::new("Load time per region")
        .text("The time that the scheduler and the loader take on the simulated drive, beside the planner's.");
    section
        .chart(&chart)
        .table(["Region", "Load time", "Predicted", "Seeks", "Read", "Items"], rows)
}
