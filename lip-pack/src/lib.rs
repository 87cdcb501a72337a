//! What a build machine runs: the layout planner and the archive packer.

#![forbid(unsafe_code)]

mod archive;
mod entries;
mod folder;
mod kway;
mod layout;
mod manifest;
mod pack_error;
mod plan;

pub use archive::{ArchiveOptions, ArchiveWriter, UnitNumber};
pub use entries::{Entry, Verified};
pub use folder::{Listed, PackOptions, list_folder, pack_folder};
pub use kway::KWay;
pub use layout::{Bucket, Layout, Prediction, RegionBuckets, RegionLoad};
pub use manifest::{Asset, Framing, Manifest, Region, Usage};
pub use pack_error::PackError;
pub use plan::{Plan, PlanError, Planner, parse_size};

#[cfg(doctest)]
#[doc = include_str!("../../docs/layout.md")]
struct LayoutManual;
