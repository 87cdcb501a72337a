//! The report of `lip simulate`, with the flight before it.

mod memory;
mod route;

use super::Outcome;
use anyhow::Result;
use lip_pack::{__private::Section, Report, Simulator};

impl Outcome {
    /// Replays each region of the planned archive, and makes a page of that and of the flights.
    ///
    /// # Errors
    /// If the archive cannot be read.
    pub fn report(&self) -> Result<Report> {
        let Self { world, planned, unplanned, discs, .. } = self;
        let mut report = Report::new(format!("A flight across {0} by {0} km", world.side));
        let rows = self.rows().into_iter().map(|(name, [a, b])| [name.into(), a, b]);
        let figures = Section::new("The flight").text(&self.summary().join(" ")).figures([
            ("Missed frames, planned", planned.record.frames_missing.to_string()),
            ("Missed frames, unplanned", unplanned.record.frames_missing.to_string()),
            ("Top speed, planned", format!("{} m/s", planned.top_speed)),
            ("Top speed, unplanned", format!("{} m/s", unplanned.top_speed)),
        ]);
        figures.table(["", "Planned", "Unplanned"], rows).add_to(&mut report);
        route::section(world, &planned.record, &unplanned.record)?.add_to(&mut report);
        memory::section(world, &planned.record).add_to(&mut report);
        report.add_simulation(&Simulator::new(&discs.planned).drive(world.drive()).run()?);
        Ok(report)
    }
}
