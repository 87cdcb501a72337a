//! Measures the dynamic storage: lookups, moves, growth with the number of items, and a soak.

mod items;
mod lookup;
mod moves;
mod scaling;
mod soak;

use clap::{Parser, ValueEnum};
use std::{error::Error, path::PathBuf};

/// Measures LIP's dynamic storage beside slotmap, memcpy and offset-allocator.
#[derive(Parser)]
struct Arguments {
    /// What to measure [default: all, but the soak only with --sizes]
    #[arg(long, value_delimiter = ',')]
    measure: Vec<Measure>,

    /// A game's asset sizes for the soak, as JSON: {"assets": [{"size": 553}, ...]}
    #[arg(long, value_name = "FILE", required_if_eq("measure", "soak"))]
    sizes: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Measure {
    Get,
    Defragment,
    Scaling,
    Soak,
}

fn main() -> Result<(), Box<dyn Error>> {
    let Arguments { measure, sizes } = Arguments::parse();
    let sizes = sizes
        .map(|path| soak::read_sizes(&path).map_err(|error| format!("{}: {error}", path.display())))
        .transpose()?;
    lip_benches::settle_heap();
    let wanted = |it| measure.is_empty() || measure.contains(&it);
    if wanted(Measure::Get) {
        println!("Get items in random order\n\n{}", lookup::table(1_000_000, 21));
    }
    if wanted(Measure::Defragment) {
        println!("Defragment plain data\n\n{}", moves::table(128 << 20, 11));
    }
    if wanted(Measure::Scaling) {
        println!("Time per item\n\n{}", scaling::table([100_000, 1_000_000], 11));
    }
    match sizes.filter(|_| wanted(Measure::Soak)) {
        Some(sizes) => println!("Soak\n\n{}", soak::run(&sizes, 256 << 20, 100)?.table()),
        None if measure.is_empty() => println!("The soak was skipped: it needs --sizes."),
        None => {}
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each measure checks the values that it loads and moves.
    #[test]
    fn every_measure_runs_at_a_small_size() {
        let rows = |table: lip_benches::Table| table.to_string().lines().count() - 2;
        assert_eq!(
            [lookup::table(500, 1), moves::table(2 << 20, 1), scaling::table([50, 500], 1)]
                .map(rows),
            [4, 3, 5]
        );
    }

    #[test]
    fn a_small_soak_moves_items_and_refuses_none() {
        let sizes: Vec<_> = (0..300).map(|i| 1 + i * i % 40_000).chain([1 << 30]).collect();
        let report = soak::run(&sizes, 1 << 18, 10).unwrap();
        assert_eq!((report.assets, report.refused), (300, 0));
        assert!(report.loaded >= 10 << 18 && report.moved > 0 && report.rival_failures > 0);
    }
}
