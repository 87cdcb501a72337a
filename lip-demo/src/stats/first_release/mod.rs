//! Measures the units that the first release has cooked, whose types were the demo's own.

#[allow(dead_code, reason = "most members are only there to be loaded")]
mod types;

use super::{Stats, loaded};
use anyhow::Result;
use lip::{Block, Lip, Ref, Storage, UnitId};
use lip_assets::{Components, GPU_ALIGN, Indices, Stream, VoxelModel};
use types::{GpuBlock, Model, Semantic, VoxSet};

/// The models of each set of voxels in `unit`.
pub(super) fn voxel_sets(storage: &Storage, unit: UnitId) -> impl Iterator<Item = Vec<VoxelModel>> {
    let sets = storage.iter_in::<VoxSet>(unit);
    sets.map(|(_, set)| {
        set.models.iter().map(|it| VoxelModel { size: it.size, octree: it.octree }).collect()
    })
}

/// Adds the models in `unit` to `stats`, and returns how many there are.
pub(super) fn add_models(stats: &mut Stats, storage: &Storage, unit: UnitId) -> Result<usize> {
    for (_, model) in storage.iter_in::<Model>(unit) {
        stats.nodes += loaded(storage, &model.nodes)?.len();
        stats.materials += loaded(storage, &model.materials)?.len();
        stats.images += loaded(storage, &model.images)?.len();
        stats.animations += loaded(storage, &model.animations)?.len();
        stats.skins += loaded(storage, &model.skins)?.len();
        stats.meshes += model.meshes.len();
        for primitive in
            loaded(storage, &model.meshes)?.into_iter().flat_map(|mesh| &mesh.primitives)
        {
            let positions =
                primitive.attributes.iter().find(|it| matches!(it.semantic, Semantic::Position));
            let positions = positions.map(|it| stream(storage, &it.stream)).transpose()?;
            let indices = primitive.indices.as_ref().map(|it| indices(storage, it)).transpose()?;
            stats.add_primitive(positions.as_ref(), indices.as_ref());
        }
        model.extensions_required.iter().for_each(|name| stats.add_extension(name));
    }
    Ok(storage.iter_in::<Model>(unit).count())
}

fn copied<T: Lip + Copy>(
    storage: &Storage,
    block: Ref<GpuBlock<T>>,
) -> Result<Block<GPU_ALIGN, T>> {
    Ok(loaded(storage, &[block])?[0].to_vec().into())
}

fn stream(storage: &Storage, old: &types::Stream) -> Result<Stream> {
    let components = match old.components {
        types::Components::I8(block) => Components::I8(copied(storage, block)?),
        types::Components::U8(block) => Components::U8(copied(storage, block)?),
        types::Components::I16(block) => Components::I16(copied(storage, block)?),
        types::Components::U16(block) => Components::U16(copied(storage, block)?),
        types::Components::U32(block) => Components::U32(copied(storage, block)?),
        types::Components::F32(block) => Components::F32(copied(storage, block)?),
    };
    Ok(Stream { components, width: old.width, normalized: old.normalized })
}

fn indices(storage: &Storage, old: &types::Indices) -> Result<Indices> {
    Ok(match *old {
        types::Indices::U16(block) => Indices::U16(copied(storage, block)?),
        types::Indices::U32(block) => Indices::U32(copied(storage, block)?),
    })
}
