//! What a build machine runs: the layout planner and the archive packer.

#![forbid(unsafe_code)]

#[expect(unused_imports, reason = "nothing packs a folder yet")]
mod archive;
mod kway;
mod layout;
mod manifest;
mod pack_error;
mod plan;

pub use archive::{ArchiveOptions, ArchiveWriter, UnitNumber};
pub use kway::KWay;
pub use layout::{Bucket, Layout, Prediction, RegionBuckets, RegionLoad};
pub use manifest::{Asset, Framing, Manifest, Region, Usage};
pub use pack_error::PackError;
pub use plan::{Plan, PlanError, Planner, parse_size};
