//! Loads one region on the virtual clock.

use super::{SimulationError, Simulator};
use crate::{
    disc_map::first_language,
    report::{HeadMove, head_moves},
};
use lip_stream::{Loader, Mount, Priority, Scheduler, device::Device, drive::SimulatedDrive};
use std::{io, ops::Range, time::Duration};

/// How one region has loaded.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct RegionReplay {
    /// The name of the region's load list.
    pub name: String,
    /// The time from the request until the last item arrives. Only the drive takes simulated time.
    pub time: Duration,
    /// The load time that the planner predicts for the region's buckets.
    pub predicted: Duration,
    /// The part of `time` in which no data flowed.
    pub access_time: Duration,
    /// The number of seeks.
    pub seeks: u64,
    /// The bytes that the drive has read.
    pub bytes: u64,
    /// The number of items that were loaded.
    pub items: usize,
    /// The byte ranges of the region's buckets.
    pub(crate) runs: Vec<Range<u64>>,
    pub(crate) path: Vec<HeadMove>,
}

/// Stands in for the archive in a dry run, which looks at no byte.
struct BlankDevice(u64);

impl Device for BlankDevice {
    fn size(&self) -> u64 {
        self.0
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        Ok(self.0.saturating_sub(offset).min(buffer.len() as u64) as usize)
    }
}

impl Simulator<'_> {
    pub(super) fn replay(
        &self,
        name: &str,
        predicted: Duration,
        runs: Vec<Range<u64>>,
    ) -> Result<RegionReplay, SimulationError> {
        let drive = SimulatedDrive::new(self.drive.clone()).map_err(SimulationError::Drive)?;
        let (scheduler, mount) =
            (Scheduler::with_virtual_clock(), Mount::from(self.archive.clone()));
        scheduler.log().start(usize::MAX);
        let (mut loader, mount) = match self.storage {
            Some(new) => (Loader::with_scheduler(new(), scheduler), mount),
            None => {
                (Loader::dry_run(scheduler), mount.through(|device| BlankDevice(device.size())))
            }
        };
        loader.mount(mount.on_drive(&drive).map_err(SimulationError::Drive)?);
        if let Some(language) = self.language {
            loader.set_language(language, first_language(self.archive.contents()));
        }
        let load = loader.load_list(name, Priority::Normal);
        loader.wait(&load).map_err(|cause| SimulationError::Load { region: name.into(), cause })?;
        let stats = drive.stats();
        Ok(RegionReplay {
            name: name.into(),
            time: loader.scheduler().now(),
            predicted,
            access_time: stats.access_time,
            seeks: stats.seeks,
            bytes: stats.bytes,
            items: load.progress().items,
            runs,
            path: head_moves(&loader.scheduler().log().take()),
        })
    }
}
