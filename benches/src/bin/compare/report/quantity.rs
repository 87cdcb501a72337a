//! The things that are measured, one for each table.

use crate::contenders::Preset;
use lip_benches::Unit;
use lip_stream::drive::DriveModel;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Drive {
    Flat,
    Hdd,
    Nvme,
}

impl Drive {
    pub(crate) const ALL: [Self; 3] = [Self::Flat, Self::Hdd, Self::Nvme];

    fn name(self) -> &'static str {
        ["flat", "hdd", "nvme"][self as usize]
    }

    /// The seconds of one read of `size` bytes that needs no seek.
    pub(crate) fn read_time(self, size: usize) -> f64 {
        let model = [DriveModel::flat, DriveModel::hdd, DriveModel::nvme][self as usize]();
        (model.per_request + model.transfer_time(0..size as u64)).as_secs_f64()
    }
}

/// A preset of `None` stands for the raw file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Quantity {
    Write,
    ToBytes,
    Load,
    Checksum,
    Compressed(Preset),
    FromDrive(Drive),
    Read,
    Size(Option<Preset>),
    WriteAllocations,
    LoadAllocations(Option<Preset>),
    Memory(Option<Preset>),
    Bookkeeping,
    Scaling,
    Threads,
    Compile,
}

fn packing(preset: Option<Preset>) -> &'static str {
    preset.map_or("raw", Preset::name)
}

impl Quantity {
    /// Its name in JSON.
    pub(crate) fn key(self) -> String {
        let key = match self {
            Self::Write => "write".into(),
            Self::ToBytes => "to-bytes".into(),
            Self::FromDrive(drive) => format!("drive-{}", drive.name()),
            Self::Bookkeeping => "bookkeeping".into(),
            Self::Load => "load".into(),
            Self::Checksum => "checksum".into(),
            Self::Compressed(preset) => preset.name().into(),
            Self::Read => "read".into(),
            Self::Size(preset) => format!("size-{}", packing(preset)),
            Self::WriteAllocations => "allocations-write".into(),
            Self::LoadAllocations(preset) => format!("allocations-{}", packing(preset)),
            Self::Memory(preset) => format!("memory-{}", packing(preset)),
            Self::Scaling => "scaling".into(),
            Self::Threads => "threads".into(),
            Self::Compile => "compile".into(),
        };
        key.to_lowercase()
    }

    pub(crate) fn title(self) -> String {
        match self {
            Self::Write => "Write, uncompressed".into(),
            Self::ToBytes => "Write into a new buffer".into(),
            Self::FromDrive(drive) => format!("From the {} drive to usable data", drive.name()),
            Self::Bookkeeping => "Bookkeeping for each item".into(),
            Self::Load => "Checked load".into(),
            Self::Checksum => "Load with checksum".into(),
            Self::Compressed(preset) => {
                format!("Load, {} against {}", preset.name(), preset.peer_codec())
            }
            Self::Read => "Reading every value".into(),
            Self::Size(preset) => format!("Size, {}", packing(preset)),
            Self::WriteAllocations => "Allocations of a write".into(),
            Self::LoadAllocations(preset) => format!("Allocations of a load, {}", packing(preset)),
            Self::Memory(preset) => format!("Peak memory of a load, {}", packing(preset)),
            Self::Scaling => "Checked load by size".into(),
            Self::Threads => "A large compressed unit into a storage".into(),
            Self::Compile => "Compile time".into(),
        }
    }

    pub(crate) fn unit(self) -> Unit {
        match self {
            Self::Size(_) | Self::Memory(_) | Self::Bookkeeping => Unit::Bytes,
            Self::WriteAllocations | Self::LoadAllocations(_) => Unit::Count,
            _ => Unit::Seconds,
        }
    }
}
