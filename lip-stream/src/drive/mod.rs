//! Simulated drives: what reading would cost on a disc, on a virtual clock or the real one.

mod disc;
mod head;
mod model;
mod name;
mod placed;
mod presets;
mod simulated;

pub use disc::Disc;
pub use head::{DriveStats, ReadTime};
pub use model::{DriveModel, SeekSegment};
pub use name::{DrivePreset, UnknownDrive};
pub use placed::SimulatedDevice;
pub use simulated::SimulatedDrive;
