//! Loads a cooked unit, and measures it from the loaded structs.

mod first_release;
mod models;
mod voxels;

pub use models::Stats;
pub use voxels::VoxStats;

use anyhow::{Context, Result, ensure};
use lip::{Item, ItemId, MemoryClass, Ref, Storage, UnitHead, UnitId, storage::Pool};
use std::{fs, path::Path};

/// Loads the unit at `path` into a storage of its own, with a main pool and a GPU pool.
///
/// # Errors
/// If the file cannot be read, or is not a sound unit of this program's types.
pub fn load(path: &Path) -> Result<(Storage, UnitId)> {
    let mut storage = storage_for(path).with_context(|| path.display().to_string())?;
    let unit = storage.load_file(path)?;
    Ok((storage, unit))
}

fn storage_for(path: &Path) -> Result<Storage> {
    let metadata = fs::metadata(path)?;
    ensure!(metadata.is_file(), "it is not a regular file");
    let head = UnitHead::read(&mut fs::File::open(path)?, metadata.len())?;
    let pool = |gpu: bool| {
        let items = head.items().filter(|item| (item.class == MemoryClass::Gpu) == gpu);
        // Each item may need padding before it, and its block may need as much again.
        let sizes = items.map(|item| item.size.saturating_add(2 * item.align));
        Pool::compacting(sizes.fold(0, usize::saturating_add))
    };
    Ok(Storage::new(pool(false), [(MemoryClass::Gpu, pool(true))])?)
}

fn loaded<'a, T: Item>(storage: &'a Storage, items: &[Ref<T>]) -> Result<Vec<&'a T>> {
    let missing = |id: ItemId| format!("the model needs item {id}, which is not loaded");
    items.iter().map(|&item| storage.get(item).with_context(|| missing(item.id()))).collect()
}
