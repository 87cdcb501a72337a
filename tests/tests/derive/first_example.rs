//! The example that users see first.

use lip::{Array, Lip, Loaded, Ref, Storage, Str, Target, UnitWriter};

#[derive(Lip)]
#[lip(item)]
#[repr(C)]
struct Material {
    roughness: f32,
}

#[derive(Lip)]
#[lip(item)]
#[repr(C)]
struct Mesh {
    title: Str,
    positions: Array<[f32; 3]>,
    material: Ref<Material>,
}

#[derive(Debug, PartialEq, Lip)]
#[repr(C)]
struct Save {
    level: Str,
    gold: u64,
}

fn main() -> Result<(), lip::Error> {
    let points = vec![[0.0, 0.0, 0.0], [0.0, 9.0, 0.0]];
    let value = Save { level: "castle".into(), gold: 12 };

    // Exporter
    let mut unit = UnitWriter::new(Target::HOST);
    let stone = unit.add("materials/stone", &Material { roughness: 0.8 })?;
    let tower = Mesh { title: "Tower".into(), positions: points.into(), material: stone };
    unit.add("meshes/tower", &tower)?;
    unit.save("castle.lip")?;

    // Engine
    let mut storage = Storage::with_capacity(64 << 20);
    let castle = storage.load_file("castle.lip")?;
    let tower: &Mesh = storage.get(Ref::named("meshes/tower")).unwrap();
    let stone: &Material = storage.get(tower.material).unwrap();
    assert_eq!(
        (&*tower.title, tower.positions[1], stone.roughness),
        ("Tower", [0.0, 9.0, 0.0], 0.8)
    );
    storage.unload(castle)?;
    storage.defragment(1 << 20); // moves about this many bytes
    assert!(!storage.contains(Ref::<Mesh>::named("meshes/tower")));

    // One value of any Lip type, with no storage: a save game, a packet, a tool's cache
    let bytes = lip::to_bytes(&value)?; // AlignedBytes, derefs to [u8]
    let loaded: Loaded<Save> = lip::load(bytes)?; // in place; &[u8] and Vec<u8> work too
    assert_eq!(*loaded, value);
    Ok(())
}

/// No other test of this binary uses the working directory.
#[test]
fn the_first_example_runs_as_written() {
    let (before, folder) = (std::env::current_dir().unwrap(), tempfile::tempdir().unwrap());
    std::env::set_current_dir(&folder).unwrap();
    let result = main();
    std::env::set_current_dir(before).unwrap();
    result.unwrap();
    assert!(folder.path().join("castle.lip").is_file());
}
