//! The options for planning, which manifests and folders have in common.

use crate::{PlanError, layout::check_drive, limits::MAX_EFFORT};
use lip_stream::drive::DriveModel;

/// The drive that a [`Planner`](crate::Planner) or a [`RegionPacker`](crate::RegionPacker) plans
/// for, and how long it searches.
#[derive(Clone, Debug)]
#[must_use]
pub struct PlanOptions {
    pub(crate) drive: DriveModel,
    pub(crate) effort: f64,
}

impl PlanOptions {
    /// The `flat` drive, and an effort of 1.
    pub fn new() -> Self {
        Self { drive: DriveModel::flat(), effort: 1.0 }
    }

    /// Sets the drive model, which gives the cost of a seek relative to reading, and the disc's
    /// geometry.
    pub fn drive(self, drive: DriveModel) -> Self {
        Self { drive, ..self }
    }

    /// Multiplies the length of the search by `effort`, which must be above 0 and at most
    /// [`MAX_EFFORT`].
    pub fn effort(self, effort: f64) -> Self {
        Self { effort, ..self }
    }

    pub(crate) fn check(&self) -> Result<(), PlanError> {
        let Self { drive, effort } = self;
        if !(*effort > 0.0 && *effort <= MAX_EFFORT) {
            return Err(PlanError::Option(format!(
                "the effort is {effort}, but must be above 0 and at most {MAX_EFFORT}"
            )));
        }
        check_drive(drive)
    }
}

impl Default for PlanOptions {
    fn default() -> Self {
        Self::new()
    }
}
