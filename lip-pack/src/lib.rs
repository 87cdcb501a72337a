//! What a build machine runs: the layout planner, the archive packers and load reports.
//!
//! | To | Use |
//! | --- | --- |
//! | Pack a folder in the order of its files, or as a patch | [`FolderPacker`] |
//! | Pack it so that its [`Regions`] load fastest | [`RegionPacker`] |
//! | Give a loose folder an index and load lists | [`index_folder`] |
//! | Choose the place of every entry yourself | [`ArchiveWriter`] |
//! | Plan a [`Layout`] for the [`Manifest`] of any game | [`Planner`] |
//! | Time an archive on a simulated drive, and draw that | [`Simulator`], [`Report`] |

#![forbid(unsafe_code)]

mod archive;
mod checksum;
mod disc_map;
mod folder;
mod json;
mod layout;
pub mod limits;
mod lock;
mod manifest;
mod overlay;
mod pack_error;
mod plan;
mod plan_error;
mod regions;
mod report;
mod save;
mod schema_files;
mod simulate;
mod tally;
mod weights;

pub use archive::{ArchiveOptions, ArchiveWriter, UnitNumber};
pub use folder::{
    Dangling, DanglingReference, FolderPacker, IndexedFolder, PackNotes, PackOptions, PackPhase,
    PackWarning, PackedFolder, PackedRegions, RegionPacker, index_folder,
};
pub use layout::{Bucket, Layout, Prediction, RegionBuckets, RegionLoad};
pub use manifest::{Asset, Framing, Manifest, Region, Usage};
pub use overlay::PatchReason;
pub use pack_error::PackError;
pub use plan::{KWay, Plan, PlanOptions, Planner};
pub use plan_error::PlanError;
pub use regions::{RegionRoots, Regions};
pub use report::Report;
pub use simulate::{RegionReplay, Simulation, SimulationError, Simulator};

/// For `lip-tools` and the demo's page. Any release may change it.
#[doc(hidden)]
pub mod __private {
    pub use crate::{
        archive::{TwoVersions, mixed_types, segment_path, two_versions},
        checksum::checksum,
        folder::{Globs, Patterns, ids_of},
        lock::OutputLock,
        overlay::{Overlay, Placed, UnitTypes, starts_of},
        report::{Axis, Chart, Ink, Section},
        schema_files::SchemaFiles,
        tally::Tally,
    };
}
