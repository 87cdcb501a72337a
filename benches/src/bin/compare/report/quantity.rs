//! The things that are measured, one for each table.

use crate::contenders::Codec;
use lip_benches::Unit;

/// A codec of `None` stands for the raw file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Quantity {
    Write,
    Load,
    Checksum,
    Compressed(Codec),
    Read,
    Size(Option<Codec>),
    WriteAllocations,
    LoadAllocations(Option<Codec>),
    Memory(Option<Codec>),
    Scaling,
    Threads,
    Models,
    ModelSize,
    Compile,
}

fn packing(codec: Option<Codec>) -> &'static str {
    codec.map_or("raw", Codec::name)
}

impl Quantity {
    /// Its name in JSON.
    pub(crate) fn key(self) -> String {
        let key = match self {
            Self::Write => "write".into(),
            Self::Load => "load".into(),
            Self::Checksum => "checksum".into(),
            Self::Compressed(codec) => codec.name().into(),
            Self::Read => "read".into(),
            Self::Size(codec) => format!("size-{}", packing(codec)),
            Self::WriteAllocations => "allocations-write".into(),
            Self::LoadAllocations(codec) => format!("allocations-{}", packing(codec)),
            Self::Memory(codec) => format!("memory-{}", packing(codec)),
            Self::Scaling => "scaling".into(),
            Self::Threads => "threads".into(),
            Self::Models => "gltf".into(),
            Self::ModelSize => "size-gltf".into(),
            Self::Compile => "compile".into(),
        };
        key.to_lowercase()
    }

    pub(crate) fn title(self) -> String {
        match self {
            Self::Write => "Write, uncompressed".into(),
            Self::Load => "Checked load".into(),
            Self::Checksum => "Load with checksum".into(),
            Self::Compressed(codec) => format!("{} file to usable data", codec.name()),
            Self::Read => "Reading every value".into(),
            Self::Size(codec) => format!("Size, {}", packing(codec)),
            Self::WriteAllocations => "Allocations of a write".into(),
            Self::LoadAllocations(codec) => format!("Allocations of a load, {}", packing(codec)),
            Self::Memory(codec) => format!("Peak memory of a load, {}", packing(codec)),
            Self::Scaling => "Checked load by size".into(),
            Self::Threads => "A large LZ4 unit into a storage".into(),
            Self::Models => "Model files to usable data, images left encoded".into(),
            Self::ModelSize => "Size of the model files".into(),
            Self::Compile => "Compile time".into(),
        }
    }

    pub(crate) fn unit(self) -> Unit {
        match self {
            Self::Size(_) | Self::Memory(_) | Self::ModelSize => Unit::Bytes,
            Self::WriteAllocations | Self::LoadAllocations(_) => Unit::Count,
            _ => Unit::Seconds,
        }
    }
}
