//! Measures the loader under the load of a large game, against its targets.

mod content;
mod measures;

use clap::Parser;
use lip_benches::{CountingAllocator, Table, Unit};
use std::process::ExitCode;

#[global_allocator]
static ALLOCATOR: CountingAllocator = CountingAllocator;

/// Prints the table of a large game in docs/streaming.md. It fails if a target is missed.
#[derive(Parser)]
struct Arguments {
    /// Multiplies the numbers of handles, mods and unshared items. The targets hold for 1.
    #[arg(long, default_value_t = 1.0)]
    scale: f64,
}

/// One row of the table.
struct Figure {
    what: String,
    unit: Unit,
    value: f64,
    target: Option<f64>,
}

impl Figure {
    fn new(what: impl Into<String>, unit: Unit, value: f64) -> Self {
        Self { what: what.into(), unit, value, target: None }
    }

    fn at_most(self, target: f64) -> Self {
        Self { target: Some(target), ..self }
    }

    fn is_missed(&self) -> bool {
        self.target.is_some_and(|target| self.value > target)
    }
}

fn measure_all(scale: f64) -> Vec<Figure> {
    let scaled = |count: f64| (count * scale) as usize;
    let large = content::LargeLevel::cook(scaled(500_000.0));
    let measures = [
        measures::shared_items(scaled(10_000.0), 1000, false),
        // The packer holds every list at once, and these have ten million entries already.
        measures::shared_items(scaled(10_000.0).min(10_000), 1000, true),
        measures::bookkeeping(&large),
        measures::patch(&large, scaled(200.0)),
        measures::worst_update(&large),
        measures::small_questions(&large),
        measures::level_at_60_hz(scaled(1500.0)),
    ];
    measures.into_iter().flatten().collect()
}

fn main() -> ExitCode {
    let (figures, mut table) =
        (measure_all(Arguments::parse().scale), Table::new(["Measure", "Figure", "Target"]));
    for figure @ Figure { what, unit, value, target } in &figures {
        let verdict = if figure.is_missed() { "MISSED: " } else { "" };
        let target = target.map(|target| format!("{verdict}{}", unit.format(target)));
        table.row([what.clone(), unit.format(*value), target.unwrap_or_default()]);
    }
    println!("{table}");
    ExitCode::from(u8::from(figures.iter().any(Figure::is_missed)))
}
