//! Measures the loader: a region on a simulated disc, and 2 GiB from a real file.

mod region;
#[cfg(test)]
mod tests;
mod throughput;

use clap::Parser;
use lip_benches::{Table, Unit};
use region::{Layout, Region};
use std::path::PathBuf;

/// Measures the loader, and prints the tables of docs/streaming.md.
#[derive(Parser)]
struct Arguments {
    /// Where to put the files. It must be on the drive to be measured, with 2.5 GiB free.
    #[arg(long, default_value = ".")]
    folder: PathBuf,
    /// The size of the real file in MiB, or 0 for none.
    #[arg(long, default_value_t = 2048)]
    mib: usize,
    /// How often to read it in each way. The median counts.
    #[arg(long, default_value_t = 5)]
    rounds: usize,
}

fn main() {
    let Arguments { folder, mib, rounds } = Arguments::parse();
    let region = Region::cook(tempfile::tempdir_in(&folder).expect("the folder is writable"));
    let mut table =
        Table::new(["Region on the flat drive", "Time", "Seeks", "Update, 99th percentile"]);
    for (name, layout) in
        [("Loose", Layout::Loose), ("Load list", Layout::Listed), ("One bucket", Layout::Bucket)]
    {
        let mut run = region.load(layout, |_| {});
        run.updates.sort_unstable();
        let slow = run.updates[run.updates.len() * 99 / 100].as_secs_f64();
        let (time, seeks) = (format!("{:.2} s", run.time.as_secs_f64()), run.seeks.to_string());
        table.row([name.into(), time, seeks, Unit::Seconds.format(slow)]);
    }
    let ideal = region.ideal().as_secs_f64();
    println!("{table}\nOne seek and the bucket's {} bytes take {ideal:.2} s.\n", region.stored);
    drop(region);
    if mib > 0 && rounds > 0 {
        let folder = tempfile::tempdir_in(&folder).expect("the folder is writable");
        println!("{}", throughput::measure(folder.path(), mib, rounds));
    }
}
