//! Works out how long each region of a layout takes to load on a drive.

use super::Layout;
use crate::{
    Manifest, PlanError, Region,
    weights::{mean, mean_time},
};
use lip_stream::drive::{DriveModel, SimulatedDrive};
use std::{ops::Range, time::Duration};

/// How a layout loads on a drive. Each mean is over the regions, weighted by their weights.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Prediction {
    /// The bytes of the disc, framing included.
    pub disc_size: u64,
    /// The mean load time.
    pub time: Duration,
    /// The mean of [`RegionLoad::seeks`].
    pub seeks: f64,
    /// The mean of [`RegionLoad::unneeded`].
    pub unneeded: f64,
    /// The load of each region, in the manifest's order.
    pub regions: Vec<RegionLoad>,
}

/// How one region loads, when none of it is in memory and the head is parked at offset 0.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RegionLoad {
    /// The time that the drive takes. As in the scheduler, a gap is read through if that is faster
    /// than a seek.
    pub time: Duration,
    /// The number of runs of adjacent buckets that the region reads.
    pub seeks: u64,
    /// The total size of the region's buckets.
    pub bytes: u64,
    /// The part of `bytes` beyond one copy of each asset that the region needs.
    pub unneeded: u64,
}

impl Prediction {
    /// Seeks plus unneeded megabytes, which cost the same on the `flat` drive.
    #[must_use]
    pub fn overhead(&self) -> f64 {
        self.seeks + self.unneeded / 1e6
    }
}

impl Layout {
    /// Predicts each region's load time, with the first byte of the disc at offset 0.
    ///
    /// # Errors
    /// As for [`extents`](Self::extents), or if a figure of the drive is out of range.
    pub fn predict(
        &self,
        manifest: &Manifest,
        drive: &DriveModel,
    ) -> Result<Prediction, PlanError> {
        check_drive(drive)?;
        let extents = self.extents(manifest)?;
        let regions: Vec<_> = (self.regions.iter().zip(&manifest.regions))
            .map(|(reads, region)| {
                let runs = reads.buckets.chunk_by(|a, b| a + 1 == *b).map(|run| {
                    extents[run[0] as usize].start..extents[run[run.len() - 1] as usize].end
                });
                let runs: Vec<_> = runs.collect();
                let bytes = runs.iter().map(|run| run.end - run.start).sum::<u64>();
                let unneeded = bytes.saturating_sub(needed_bytes(manifest, region));
                RegionLoad {
                    time: read_time(drive, &runs),
                    seeks: runs.len() as u64,
                    bytes,
                    unneeded,
                }
            })
            .collect();
        let weights = manifest.weights();
        Ok(Prediction {
            disc_size: extents.last().map_or(manifest.framing.disc, |last| last.end),
            time: mean_time(&regions, &weights, |load| load.time),
            seeks: mean(&regions, &weights, |load| load.seeks as f64),
            unneeded: mean(&regions, &weights, |load| load.unneeded as f64),
            regions,
        })
    }
}

/// Fails if a figure of `drive` is out of range.
pub(crate) fn check_drive(drive: &DriveModel) -> Result<(), PlanError> {
    SimulatedDrive::new(drive.clone()).map(drop).map_err(|why| PlanError::Option(why.to_string()))
}

fn needed_bytes(manifest: &Manifest, region: &Region) -> u64 {
    let mut assets = region.assets.clone();
    assets.sort_unstable();
    assets.dedup();
    assets.into_iter().map(|asset| manifest.copy_size(asset)).sum()
}

fn read_time(drive: &DriveModel, runs: &[Range<u64>]) -> Duration {
    let layer = |offset| drive.disc.map_or(0, |disc| u32::from(disc.layer(offset)));
    let (mut time, mut head) = (Duration::ZERO, 0);
    for read in runs.chunk_by(|a, b| drive.reads_through(a.end..b.start)) {
        let (start, end) = (read[0].start, read[read.len() - 1].end);
        let last = end.saturating_sub(1).max(start);
        let parts = [
            drive.per_request,
            drive.seek_time(head, start),
            drive.transfer_time(start..end),
            drive.layer_switch.saturating_mul(layer(last) - layer(start)),
        ];
        time = parts.into_iter().fold(time, Duration::saturating_add);
        head = last;
    }
    time
}
