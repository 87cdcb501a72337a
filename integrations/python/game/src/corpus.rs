//! The units that Python must match byte for byte.

use crate::{
    Result,
    everything::Everything,
    kinds::{Kinds, Material, Mesh, Text},
};
use lip::{Compression, ItemOptions, Language, MemoryClass, Target, UnitWriter, schema::Schema};
use std::{fs, path::Path};

const RANDOM_ITEMS: u64 = 200;

pub(crate) fn write(folder: &Path) -> Result {
    fs::create_dir_all(folder)?;
    Schema::of_registry()?.save(folder.join("types.schema"))?;
    for target in [Target::LE64, Target::LE32, Target::I686, Target::BE64, Target::BE32] {
        let folder = folder.join(target.name());
        fs::create_dir_all(&folder)?;
        let new = || UnitWriter::new(target);

        random(new())?.save(folder.join("random.lip"))?;
        random(new().intern_strings().block_size(2500))?.save(folder.join("interned.lip"))?;
        random(new().strip())?.save(folder.join("stripped.lip"))?;

        let mut unit = new();
        unit.add("kinds", &Kinds::sample())?;
        unit.save(folder.join("kinds.lip"))?;

        for &compression in Compression::ALL {
            let path = folder.join(format!("castle-{}.lip", compression.name()));
            castle(new().compression(compression))?.save(path)?;
        }
    }
    Ok(())
}

fn random(mut unit: UnitWriter) -> Result<UnitWriter> {
    for seed in 0..RANDOM_ITEMS {
        unit.add(&format!("all/{seed}"), &Everything::random(seed))?;
    }
    Ok(unit)
}

/// Bulk data, a renamed item, options and languages. `tests/samples.py` has the same unit.
fn castle(mut unit: UnitWriter) -> Result<UnitWriter> {
    let material = unit.add("materials/stone", &Material { roughness: 0.5 })?;
    unit.redirect("materials/rock", material)?;
    let positions = (0..3000u16).map(|index| [0, 1, 2].map(|axis| (index * 3 + axis).into()));
    let tower =
        Mesh { title: "Tower".into(), positions: positions.collect(), material, ..Mesh::default() };
    unit.add_with(
        "meshes/tower",
        &tower,
        ItemOptions::new().class(MemoryClass::Gpu).transient(true),
    )?;
    let mut sign = lip::Ref::NULL;
    for (tag, text) in [("en", "Castle"), ("fr", "Château")] {
        sign = unit.add_with(
            "sign",
            &Text(text.into()),
            ItemOptions::new().language(Language::new(tag)),
        )?;
    }
    unit.redirect("board", sign)?;
    Ok(unit)
}
