//! Compares what a storage holds with what the generator made.

use super::{assets::Level, generate::Content};
use anyhow::{Context, Result, ensure};
use lip::{Item, ItemId, Ref, Storage};
use std::collections::HashSet;

/// Checks that `storage` holds exactly `levels`, by following the references of the loaded items.
pub(super) fn resident<'a>(
    storage: &Storage,
    levels: impl IntoIterator<Item = &'a Content>,
) -> Result<()> {
    let mut seen = HashSet::<ItemId>::new();
    for Content { name, level, props } in levels {
        let level = same(storage, Ref::named(name), level, name)?;
        seen.insert(Ref::<Level>::named(name).id());
        // A level's first placements use each of its props in turn.
        for (placement, (name, prop, surface)) in level.placements.iter().zip(props) {
            let prop = same(storage, placement.prop, prop, name)?;
            let surface = same(storage, prop.surface, surface, name)?;
            let blocks = [
                prop.vertices.as_ptr().addr(),
                prop.indices.as_ptr().addr(),
                surface.texels.as_ptr().addr(),
            ];
            ensure!(blocks.iter().all(|it| it % 4096 == 0), "{name} has lost its alignment");
            seen.extend([placement.prop.id(), prop.surface.id()]);
        }
    }
    ensure!(seen.len() == storage.len(), "{} items are loaded, not {}", storage.len(), seen.len());
    Ok(())
}

fn same<'a, T: Item + PartialEq>(
    storage: &'a Storage,
    reference: Ref<T>,
    authored: &T,
    name: &str,
) -> Result<&'a T> {
    let loaded = storage.get(reference).with_context(|| format!("{name} is not loaded"))?;
    ensure!(loaded == authored, "{name} differs from what was generated");
    Ok(loaded)
}
