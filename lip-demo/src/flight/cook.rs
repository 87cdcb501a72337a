//! Makes up the world's assets, and saves them as a studio would: in a folder for each kind.

use super::{
    World,
    assets::{Kit, Prop, Sound, Surface, Tile},
    world::{AIRCRAFT, MUSIC},
};
use anyhow::Result;
use fastrand::Rng;
use lip::{Ref, Target, UnitWriter};
use rayon::prelude::*;
use std::{fs, path::Path};

const KITS_PER_TILE: usize = 3;
const MESHES_PER_KIT: usize = 18;
const SOUNDS_PER_KIT: usize = 6;
const MUSIC_SECONDS: usize = 60;

pub(super) fn cook(world: &World, folder: &Path) -> Result<()> {
    for kind in ["kits", "meshes", "music", "sounds", "textures", "tiles"] {
        fs::create_dir_all(folder.join(kind))?;
    }
    let kits: Vec<_> = (0..world.kits).map(|number| format!("kit-{number:03}")).collect();
    kits.par_iter().try_for_each(|name| cook_kit(world, name, folder))?;
    cook_kit(world, AIRCRAFT, folder)?;

    let tiles: Vec<_> = world.tiles().collect();
    for (row, tiles) in tiles.chunks(world.side).enumerate() {
        let mut unit = UnitWriter::new(Target::HOST);
        for (name, place) in tiles {
            let kits = random_for(name).choose_multiple(&kits, KITS_PER_TILE);
            let kits = kits.into_iter().map(|kit| Ref::named(kit)).collect();
            unit.add(name, &Tile { heights: heights(world, *place).collect(), kits })?;
        }
        unit.save(folder.join(format!("tiles/row-{row:02}.lip")))?;
    }
    let music = MUSIC_SECONDS * world.music().bytes_per_second as usize;
    Ok(fs::write(folder.join(MUSIC), noise(&mut random_for(MUSIC), music))?)
}

fn random_for(name: &str) -> Rng {
    Rng::with_seed(Ref::<Kit>::named(name).id().name_hash())
}

/// Stands for data that has a codec of its own, and compresses no further.
fn noise(random: &mut Rng, size: usize) -> Vec<u8> {
    let mut bytes = vec![0; size];
    random.fill(&mut bytes);
    bytes
}

fn cook_kit(world: &World, name: &str, folder: &Path) -> Result<()> {
    let random = &mut random_for(name);
    let [mut kits, mut meshes, mut sounds, mut textures] =
        [(); 4].map(|()| UnitWriter::new(Target::HOST));
    let (mut mesh_refs, mut sound_refs) = (Vec::new(), Vec::new());
    for number in 0..MESHES_PER_KIT {
        let size = world.scaled(random.u32(100_000..250_000) as usize);
        let blocks = (0..size / size_of::<u64>()).map(|_| random.u64(..)).collect();
        let texture = textures.add(&format!("{name}/texture-{number}"), &Surface { blocks })?;
        let mesh = mesh(world, random, texture);
        mesh_refs.push(meshes.add(&format!("{name}/mesh-{number}"), &mesh)?);
    }
    for number in 0..SOUNDS_PER_KIT {
        let size = world.scaled(random.u32(50_000..150_000) as usize);
        let sound = Sound { encoded: noise(random, size).into() };
        sound_refs.push(sounds.add(&format!("{name}/sound-{number}"), &sound)?);
    }
    kits.add(name, &Kit { meshes: mesh_refs.into(), sounds: sound_refs.into() })?;
    let units = [("kits", kits), ("meshes", meshes), ("sounds", sounds), ("textures", textures)];
    for (kind, mut unit) in units {
        unit.save(folder.join(format!("{kind}/{name}.lip")))?;
    }
    Ok(())
}

/// A rough grid.
fn mesh(world: &World, random: &mut Rng, texture: Ref<Surface>) -> Prop {
    let side = world.scaled(random.u32(2000..4500) as usize).isqrt() as u16;
    let position = |i| [(i % side) as i16, random.i16(0..512), (i / side) as i16, 1];
    let corners = (0..side * (side - 1)).filter(|i| i % side != side - 1);
    let triangles = |i| [i, i + side, i + 1, i + 1, i + side, i + side + 1];
    Prop {
        texture,
        positions: (0..side * side).map(position).collect(),
        indices: corners.flat_map(triangles).collect(),
    }
}

/// Hills that run on from tile to tile.
fn heights(world: &World, [column, row]: [usize; 2]) -> impl Iterator<Item = u16> {
    let side = world.scaled(128 * 128).isqrt();
    let waves = |tile: usize| {
        let wave = move |i| ((tile as f32 + i as f32 / side as f32) * 0.9).sin();
        (0..side).map(wave).collect::<Vec<_>>()
    };
    let (across, down) = (waves(column), waves(row));
    (0..side * side).map(move |i| (400.0 + 400.0 * across[i % side] * down[i / side]) as u16)
}
