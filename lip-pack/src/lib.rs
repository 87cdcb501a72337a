//! What a build machine runs: the layout planner and the archive packer.

#[expect(unused_imports, reason = "nothing packs a folder yet")]
mod archive;
mod pack_error;

pub use archive::{ArchiveOptions, ArchiveWriter, UnitNumber};
pub use pack_error::PackError;
