//! What every plan is told, whether it is of a manifest or of a folder.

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

    /// Sets the drive, which prices seeks against bytes and gives the disc's shape.
    pub fn drive(self, drive: DriveModel) -> Self {
        Self { drive, ..self }
    }

    /// Scales the length of the search: above 0, and up to [`MAX_EFFORT`].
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
