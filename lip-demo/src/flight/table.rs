//! The outcome in a few lines of text.

use super::{Outcome, SPEED, Trial, route::Route};
use std::{collections::HashMap, fmt, time::Duration};

pub(super) fn megabytes(bytes: u64) -> String {
    format!("{:.1} MB", bytes as f64 / 1e6)
}

impl Outcome {
    /// The world and the flight, a sentence each.
    pub(super) fn summary(&self) -> [String; 3] {
        let Self { world, memory, demand, .. } = self;
        let items = self.discs.planned.contents().units.iter().flat_map(|unit| unit.head().items());
        let items: HashMap<_, _> = items.map(|item| (item.id, item.size as u64)).collect();
        [
            format!(
                "The world has {0} by {0} km, and {1} in {2} items.",
                world.side,
                megabytes(items.values().sum()),
                items.len()
            ),
            format!(
                "The storage has {}, and the worst place can take {}.",
                megabytes(world.memory() as u64),
                megabytes(memory.worst.bytes)
            ),
            format!(
                "{:.0} km at {SPEED} m/s need {:.0}% of the drive's {}/s on average.",
                Route::across(world).length() / 1000.0,
                100.0 * demand,
                megabytes(world.drive().outer_rate as u64)
            ),
        ]
    }

    /// Each figure, for the planned archive and the other.
    pub(super) fn rows(&self) -> Vec<(&'static str, [String; 2])> {
        let both = |cell: &dyn Fn(&Trial) -> String| [&self.planned, &self.unplanned].map(cell);
        let share = |time: Duration, of: &Trial| {
            format!("{:.0}%", 100.0 * time.div_duration_f64(of.record.time()))
        };
        let moved = |it: &Trial| {
            it.record.frames.iter().map(|it| it.update.moved + it.defragment.moved).sum()
        };
        let discs = [&self.discs.planned, &self.discs.unplanned];
        vec![
            ("Archive", discs.map(|it| megabytes(it.header().size()))),
            ("Frames", both(&|it| it.record.frames.len().to_string())),
            ("Frames that miss a region", both(&|it| it.record.frames_missing.to_string())),
            ("Frames with a music gap", both(&|it| it.record.music_gaps.to_string())),
            ("Refused loads", both(&|it| it.record.refused.to_string())),
            ("Seeks", both(&|it| it.record.drive.seeks.to_string())),
            ("Time seeking", both(&|it| share(it.record.drive.access_time, it))),
            ("Time reading", both(&|it| share(it.record.drive.transfer_time, it))),
            ("Most memory in use", both(&|it| megabytes(it.record.peak_memory as u64))),
            ("Moved to close holes", both(&|it| megabytes(moved(it)))),
            ("Highest flawless speed", both(&|it| format!("{} m/s", it.top_speed))),
        ]
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}\n", self.summary().join("\n"))?;
        let heading = ("", ["planned", "unplanned"].map(String::from));
        for (name, [planned, unplanned]) in [heading].into_iter().chain(self.rows()) {
            writeln!(f, "{name:<26}{planned:>11}{unplanned:>11}")?;
        }
        Ok(())
    }
}
