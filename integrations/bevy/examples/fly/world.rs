//! Cooks and packs the world, as `lip cook` and `lip pack` would.

use crate::{
    MIB, Options, landscape,
    props::{self, Prop},
};
use bevy::{
    prelude::*,
    tasks::{ParallelSlice, TaskPool},
};
use lip::Storage;
use lip_assets::Texels;
use lip_cook::Cooker;
use lip_pack::FolderPacker;
use lip_stream::{Loader, Mount};
use std::{
    fs,
    path::{Path, PathBuf},
};

#[derive(Resource)]
pub(crate) struct CookedWorld {
    pub(crate) archives: Vec<PathBuf>,
    pub(crate) props: Vec<Prop>,
    /// How many places in each cell are tried for a prop.
    pub(crate) props_per_cell: usize,
    pub(crate) staging_memory: usize,
    /// What all textures would take on the GPU.
    pub(crate) texture_bytes: u64,
}

pub(crate) fn cells(options: &Options) -> impl Iterator<Item = UVec2> + use<> {
    let side = options.cells;
    (0..side * side).map(move |number| uvec2(number % side, number / side))
}

pub(crate) fn cook(options: &Options) -> Result<CookedWorld> {
    let work = std::path::absolute(&options.work)?.join(options.cells.to_string());
    let art = work.join("art");
    println!("Generating and cooking the world in {}. Later runs reuse it.", work.display());
    fs::create_dir_all(art.join("ground"))?;
    let save = |_, cells: &[UVec2]| landscape::save(&art, cells[0]);
    Vec::from_iter(cells(options))
        .par_chunk_map(&TaskPool::new(), 1, save)
        .into_iter()
        .collect::<Result>()?;

    let mut world = CookedWorld {
        props: props::generate(&art)?,
        props_per_cell: 45,
        archives: vec![cook_and_pack(&art, &work.join("world"))?],
        staging_memory: 8 * MIB as usize,
        texture_bytes: 0,
    };
    if let Some(models) = &options.models {
        let archive = cook_and_pack(models, &work.join("models"))?;
        let (props, largest) = props::survey(&archive)?;
        if props.is_empty() {
            return Err(
                format!("{} has no glTF model with a mesh in its scene", models.display()).into()
            );
        }
        world.archives.push(archive);
        world.props = props;
        world.props_per_cell = 4;
        world.staging_memory = world.staging_memory.max(2 * largest);
    }
    let mut loader = Loader::new(Storage::with_capacity(0))?;
    for archive in &world.archives {
        loader.mount(Mount::open(archive)?);
    }
    world.texture_bytes = loader.mounted::<Texels>().iter().map(|piece| piece.size as u64).sum();
    Ok(world)
}

fn cook_and_pack(art: &Path, cooked: &Path) -> Result<PathBuf> {
    let report = Cooker::new(art, cooked).cook()?;
    report.failures().for_each(|(source, error)| eprintln!("{source} is left out: {error}"));
    let archive = cooked.with_extension("lipa");
    let has_changed = report.steps.iter().any(|step| step.changed) || !report.removed.is_empty();
    if has_changed || !archive.exists() {
        FolderPacker::new().allow_dangling().pack(cooked, &archive)?;
    }
    Ok(archive)
}
