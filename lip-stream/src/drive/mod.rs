//! Simulated drives: what reading would cost on a disc, counted on a virtual clock.

mod disc;
mod model;
mod presets;
mod simulated;

pub use disc::Disc;
pub use model::{DriveModel, SeekSegment};
pub use simulated::{DriveStats, SimulatedDrive};
