//! The presets by name, for command lines and settings.

use super::DriveModel;
use std::{error::Error, fmt, str::FromStr};

/// One of the well-known drives. It prints as its name in lower case, and parses in any case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DrivePreset {
    /// [`DriveModel::flat`]
    Flat,
    /// [`DriveModel::xbox360`]
    Xbox360,
    /// [`DriveModel::ps3`]
    Ps3,
    /// [`DriveModel::wii`]
    Wii,
    /// [`DriveModel::gamecube`]
    GameCube,
    /// [`DriveModel::hdd`]
    Hdd,
    /// [`DriveModel::nvme`]
    Nvme,
}

/// The error for a name that no [`DrivePreset`] has. Its message lists the valid names.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnknownDrive(String);

impl DrivePreset {
    /// Every preset.
    pub const ALL: &[Self] =
        &[Self::Flat, Self::Xbox360, Self::Ps3, Self::Wii, Self::GameCube, Self::Hdd, Self::Nvme];

    /// The preset's name, in lower case.
    #[must_use]
    pub const fn name(self) -> &'static str {
        match self {
            Self::Flat => "flat",
            Self::Xbox360 => "xbox360",
            Self::Ps3 => "ps3",
            Self::Wii => "wii",
            Self::GameCube => "gamecube",
            Self::Hdd => "hdd",
            Self::Nvme => "nvme",
        }
    }

    /// The preset's drive model.
    #[must_use]
    pub fn model(self) -> DriveModel {
        match self {
            Self::Flat => DriveModel::flat(),
            Self::Xbox360 => DriveModel::xbox360(),
            Self::Ps3 => DriveModel::ps3(),
            Self::Wii => DriveModel::wii(),
            Self::GameCube => DriveModel::gamecube(),
            Self::Hdd => DriveModel::hdd(),
            Self::Nvme => DriveModel::nvme(),
        }
    }
}

impl FromStr for DrivePreset {
    type Err = UnknownDrive;

    fn from_str(name: &str) -> Result<Self, UnknownDrive> {
        let preset = Self::ALL.iter().find(|it| it.name().eq_ignore_ascii_case(name.trim()));
        preset.copied().ok_or_else(|| UnknownDrive(name.into()))
    }
}

impl fmt::Display for DrivePreset {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl fmt::Display for UnknownDrive {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names: Vec<_> = DrivePreset::ALL.iter().map(|preset| preset.name()).collect();
        write!(f, "no drive is called {:?}; choose from {}", self.0, names.join(", "))
    }
}

impl Error for UnknownDrive {}
