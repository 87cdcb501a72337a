//! Writes two structs into a file, and uses them where the file is loaded.
//!
//! `cargo run -p lip-examples --example first_load`

use lip::prelude::*;

// `item` lets a type be stored under a name, and `repr(C)` fixes its layout.
#[derive(Lip)]
#[lip(item)]
#[repr(C)]
struct Material {
    roughness: f32,
}

// `Str` and `Array` take the place of `String` and `Vec`. A `Ref` names another item.
#[derive(Lip)]
#[lip(item)]
#[repr(C)]
struct Mesh {
    title: Str,
    positions: Array<[f32; 3]>,
    material: Ref<Material>,
}

fn main() -> Result<(), lip::Error> {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("castle.lip");

    // An exporter builds ordinary values, and adds them to a unit.
    let mut unit = UnitWriter::new(Target::HOST);
    let stone = unit.add("materials/stone", &Material { roughness: 0.8 })?;
    let positions = [[0.0, 0.0, 0.0], [4.0, 0.0, 0.0], [0.0, 9.0, 0.0]].into();
    unit.add("meshes/tower", &Mesh { title: "Tower".into(), positions, material: stone })?;
    unit.save(&path)?;

    // The game loads the unit into a storage, and borrows the same structs from there.
    let mut storage = Storage::with_capacity(1 << 20);
    let castle = storage.load_file(&path)?;
    let tower: &Mesh = &storage[Ref::named("meshes/tower")];
    let material: &Material = &storage[tower.material];
    println!("{} has {} vertices", tower.title, tower.positions.len());
    println!("Its material has a roughness of {}", material.roughness);
    assert_eq!(tower.positions[2], [0.0, 9.0, 0.0]);

    storage.unload(castle)?;
    assert!(storage.is_empty());
    Ok(())
}
