//! Turns a MagicaVoxel file into octrees that stream, and places them by its scene graph.

mod chunks;
mod graph;

use crate::{Importer, Step};
use anyhow::{Context, Result, ensure};
use chunks::{Contents, ModelData};
use lip::{Map, Str};
use lip_assets::{VoxelModel, VoxelScene};
use lip_stream::octree::{CutOctree, CutOptions, Material, Octree};
use serde::Deserialize;

const VERSION: u32 = 1;

/// The estimated memory for each voxel while an octree is built.
const MEMORY_PER_VOXEL: u64 = 64;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct NoSettings {}

pub(crate) fn importer() -> Importer {
    Importer::new("vox", VERSION, |step| Ok(cook(step)?))
        .files("*.vox")
        .check_settings::<NoSettings>()
}

fn cook(step: &mut Step<'_>) -> Result<()> {
    let file = step.read_source()?;
    let contents = Contents::read(&file)?;
    let mut models = Vec::new();
    for (index, model) in contents.models.iter().enumerate() {
        step.reserve_memory(model.voxels.len() as u64 * MEMORY_PER_VOXEL);
        if model.voxels.iter().any(|voxel| voxel[3] == 0) {
            step.warn(format_args!(
                "model {index} has voxels of colour 0, which stands for empty, so they are left out"
            ));
        }
        let octree = octree(model).with_context(|| format!("model {index}"))?;
        let name = format!("{}#Model{index}", step.name());
        let octree = CutOctree::new(&name, octree, CutOptions::default()).write(step.unit())?;
        models.push(VoxelModel { size: model.size, octree });
    }
    let instances = graph::place(&contents, step)?.into();
    contents.left_out.iter().for_each(|what| step.warn(format_args!("its {what} are left out")));
    let palette = match contents.palette {
        Some(own) => own.into(),
        None => dot_vox::DEFAULT_PALETTE.iter().map(Into::into).collect(),
    };
    let special = contents
        .materials
        .iter()
        .filter(|(_, it)| it.get("_type").is_some_and(|kind| kind != "_diffuse"));
    let materials = special.filter_map(|(&id, properties)| {
        let properties =
            properties.iter().map(|(key, value)| (Str::from(&**key), Str::from(&**value)));
        Some((u16::try_from(id).ok()?, Map::from_iter(properties)))
    });
    step.add(&VoxelScene {
        models: models.into(),
        instances,
        palette,
        materials: materials.collect(),
        ..VoxelScene::default()
    })?;
    Ok(())
}

fn octree(&ModelData { size, voxels }: &ModelData<'_>) -> Result<Octree> {
    let mut solid = Vec::with_capacity(voxels.len());
    for &[x, y, z, colour] in voxels {
        let place = [x, y, z].map(u32::from);
        ensure!(
            place.iter().zip(size).all(|(&at, side)| at < side),
            "voxel {place:?} is outside its size {size:?}"
        );
        solid.extend(Material::new(colour.into()).map(|material| (place, material)));
    }
    Ok(Octree::from_voxels(size.into_iter().max().unwrap_or(0), solid)?)
}
