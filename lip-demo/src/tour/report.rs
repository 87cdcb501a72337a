//! What a tour has cost, and its table.

use std::{fmt, time::Duration};

/// The figures of a tour. `Display` gives the table.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    /// The bytes of the disc image.
    pub disc_size: u64,
    /// The bytes of all levels in memory, with shared items counted once.
    pub world_size: usize,
    /// The bytes of the storage.
    pub budget: usize,
    /// How often everything resident was compared with the generator.
    pub checks: usize,
    /// One for each level, in order.
    pub steps: Vec<Step>,
}

/// The cost of entering one level: unloading the oldest, defragmenting, and loading.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Step {
    /// The bytes read from the disc.
    pub bytes: u64,
    /// The drive's seeks.
    pub seeks: u64,
    /// The time on the drive's virtual clock.
    pub drive_time: Duration,
    /// The CPU time of the process, without generating and checking.
    pub cpu_time: Duration,
    /// The bytes of the items that moved.
    pub defragmented: u64,
}

impl Report {
    /// The sum of the steps.
    #[must_use]
    pub fn total(&self) -> Step {
        self.steps.iter().fold(Step::default(), |sum, step| Step {
            bytes: sum.bytes + step.bytes,
            seeks: sum.seeks + step.seeks,
            drive_time: sum.drive_time + step.drive_time,
            cpu_time: sum.cpu_time + step.cpu_time,
            defragmented: sum.defragmented + step.defragmented,
        })
    }
}

fn mib(bytes: u64) -> String {
    format!("{:.1} MiB", bytes as f64 / f64::from(1 << 20))
}

fn row(f: &mut fmt::Formatter<'_>, cells: [&str; 6]) -> fmt::Result {
    let [level, bytes, seeks, drive, cpu, moved] = cells;
    writeln!(f, "{level:<5} {bytes:>11} {seeks:>6} {drive:>11} {cpu:>10} {moved:>13}")
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [disc, world, budget] =
            [self.disc_size, self.world_size as u64, self.budget as u64].map(mib);
        let levels = self.steps.len();
        writeln!(f, "{levels} levels of {world} ({disc} on disc) through {budget} of memory\n")?;
        row(f, ["level", "bytes read", "seeks", "drive time", "CPU time", "defragmented"])?;
        let steps = self.steps.iter().enumerate().map(|(i, step)| ((i + 1).to_string(), *step));
        for (label, step) in steps.chain([("total".into(), self.total())]) {
            let drive = format!("{:.2} s", step.drive_time.as_secs_f64());
            let cpu = format!("{:.1} ms", step.cpu_time.as_secs_f64() * 1e3);
            let seeks = step.seeks.to_string();
            row(f, [&label, &mib(step.bytes), &seeks, &drive, &cpu, &mib(step.defragmented)])?;
        }
        writeln!(f, "\nAll resident items matched the generator in {} checks.", self.checks)
    }
}
