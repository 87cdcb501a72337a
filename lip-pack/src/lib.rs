//! What a build machine runs: the layout planner and the archive packer.

#![forbid(unsafe_code)]

mod archive;
mod disc_map;
mod entries;
mod folder;
mod kway;
mod layout;
mod manifest;
mod pack_error;
mod plan;
mod regions;
mod report;
mod simulate;
mod tally;

pub use archive::{ArchiveOptions, ArchiveWriter, UnitNumber};
pub use entries::{Entry, Verified};
pub use folder::{
    Dangling, Listed, PackOptions, PackPhase, Packed, Packer, list_folder, pack_folder,
};
pub use kway::KWay;
pub use layout::{Bucket, Layout, Prediction, RegionBuckets, RegionLoad};
pub use manifest::{Asset, Framing, Manifest, Region, Usage};
pub use pack_error::PackError;
pub use plan::{Plan, PlanError, Planner, parse_size};
pub use regions::{RegionRoots, Regions};
pub use report::{Axis, Chart, Ink, Report, Section};
pub use simulate::{RegionReplay, Simulation, SimulationError, Simulator};

#[cfg(doctest)]
#[doc = include_str!("../../docs/layout.md")]
struct LayoutManual;
