//! Exports three levels, packs them into an archive, and streams each while the one before is played.
//!
//! `cargo run -p lip-examples --example streamed_level`

use lip::MemoryClass;
use lip_pack::FolderPacker;
use lip_stream::prelude::*;
use std::{error::Error, path::Path, thread, time::Duration};

const LEVELS: [&str; 3] = ["meadow", "quarry", "castle"];
const TILES_IN_LEVEL: usize = 32;
const TILE_SIDE: usize = 256;

#[derive(Lip)]
#[lip(item)]
#[repr(C)]
struct Tile {
    heights: Array<u16>,
}

#[derive(Lip)]
#[lip(item)]
#[repr(C)]
struct Level {
    title: Str,
    /// The loader follows each `Ref`, so the tiles load and unload with their level.
    tiles: Array<Ref<Tile>>,
    /// It does not follow a `SoftRef`, so the game decides when the next level loads.
    next: SoftRef<Level>,
}

/// Writes one unit for each level into `folder`.
fn export(folder: &Path) -> Result<(), lip::Error> {
    for (index, name) in LEVELS.into_iter().enumerate() {
        let mut unit = UnitWriter::new(Target::HOST);
        let mut tiles = Array::new();
        for number in 0..TILES_IN_LEVEL {
            let slope = |at| (number + at % TILE_SIDE + at / TILE_SIDE) as u16;
            let heights = (0..TILE_SIDE * TILE_SIDE).map(slope).collect();
            tiles.push(unit.add(&format!("{name}/{number}"), &Tile { heights })?);
        }
        let next = LEVELS.get(index + 1).map(|name| SoftRef::named(name)).unwrap_or_default();
        unit.add(name, &Level { title: name.into(), tiles, next })?;
        unit.save(folder.join(name).with_extension("lip"))?;
    }
    Ok(())
}

fn play(archive: &Path) -> Result<(), lip::Error> {
    // A level takes a little over 4 MB, so there is room for two of them and not for three.
    let mut loader = Loader::new(Storage::with_capacity(10_000_000))?;
    loader.mount(Mount::open(archive)?);

    // This is the only time that the game waits.
    let mut current = loader.load::<Level>(LEVELS[0]);
    loader.wait(&current)?;

    loop {
        let storage = loader.storage();
        let level = &storage[current.reference()];
        let heights: usize = level.tiles.iter().map(|&tile| storage[tile].heights.len()).sum();
        assert_eq!(heights, TILES_IN_LEVEL * TILE_SIDE * TILE_SIDE);
        let megabytes = storage.usage(MemoryClass::Main).used as f64 / 1e6;
        println!("Playing the {}: {heights} heights, {megabytes:.1} MB in memory", level.title);
        if level.next.is_null() {
            return Ok(());
        }

        // Other threads read and decompress. The game's thread gives the loader 2 ms of each frame.
        let next = loader.load_ref(level.next, Priority::Low);
        while loader.try_get(&next)?.is_none() {
            loader.update(Duration::from_millis(2));
            println!("  streaming the next level: {:.0}%", 100.0 * next.progress().fraction());
            thread::sleep(Duration::from_millis(14)); // the rest of the frame
        }

        // The old handle is dropped here, so the next updates unload its level.
        current = next;
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let assets = tempfile::tempdir()?;
    export(assets.path())?;

    // `lip pack assets -o game.lipa` does the same.
    let build = tempfile::tempdir()?;
    let archive = build.path().join("game.lipa");
    FolderPacker::new().pack(assets.path(), &archive)?;

    Ok(play(&archive)?)
}
