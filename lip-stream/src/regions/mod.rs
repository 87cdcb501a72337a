//! Seamless worlds: what is loaded follows from where the viewers are.
//!
//! A [`RegionMap`] says where each load list is needed. A [`RegionPolicy`] decides which regions
//! are wanted, and a [`RegionStreamer`] loads them with a [`Loader`](crate::Loader). A
//! [`MemoryCheck`] finds the place that takes the most memory, before any player does.

mod cell;
mod check;
mod error;
mod footprint;
mod map;
mod policy;
mod search;
mod streamer;
mod viewer;
mod volume;

pub use check::{MemoryCheck, MemoryReport, Overlap};
pub use error::RegionError;
pub use map::{RegionId, RegionMap, Trigger};
pub use policy::{Lookahead, RegionPolicy, Want};
pub use streamer::RegionStreamer;
pub use viewer::Viewer;
pub use volume::Volume;
