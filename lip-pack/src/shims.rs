// SHIM: use `FolderPacker`, `RegionPacker`, `PackedRegions` and `index_folder`, and delete this file

#![allow(missing_docs)]

pub use crate::folder::{
    PackedRegions as Packed, RegionPacker as Packer, index_folder as list_folder,
};

use crate::{FolderPacker, PackError, PackedFolder};
use std::path::Path;

#[derive(Default)]
pub struct PackOptions {
    pub roots: Vec<String>,
}

pub fn pack_folder(
    folder: impl AsRef<Path>,
    archive: impl AsRef<Path>,
    options: &PackOptions,
    _: impl FnMut(u64, u64),
) -> Result<PackedFolder, PackError> {
    FolderPacker::new().roots(&options.roots).pack(folder, archive)
}
