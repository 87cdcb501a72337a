//! Counts the voxels of cooked models from their loaded tiles.

use super::first_release;
use anyhow::{Context, Result, bail};
use lip::{SoftRef, Storage, UnitId};
use lip_assets::VoxelScene;
use lip_stream::octree::{Below, OctreeError, OctreeView, Tile};
use serde::Serialize;
use std::{collections::HashMap, fmt};

/// Totals over the voxel models of a unit. A model counts once, however often its file places it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct VoxStats {
    /// How many models there are.
    pub models: usize,
    /// The size of each.
    pub sizes: Vec<[u32; 3]>,
    /// How many voxels are not empty.
    pub voxels: u128,
    /// The sum of their colour indices.
    pub color_index_sum: u128,
}

impl VoxStats {
    /// Measures the voxel models in `unit`, if it has a scene of them.
    ///
    /// # Errors
    /// If one of their tiles is not loaded.
    pub fn of(storage: &Storage, unit: UnitId) -> Result<Option<Self>> {
        let (mut stats, mut known) = (None::<Self>, HashMap::new());
        let scenes = storage.iter_in::<VoxelScene>(unit).map(|(_, scene)| scene.models.to_vec());
        for models in scenes.chain(first_release::voxel_sets(storage, unit)) {
            let stats = stats.get_or_insert_default();
            for model in models {
                // Many models may name one octree.
                let [voxels, sum] = match known.get(&model.octree) {
                    Some(&totals) => totals,
                    None => totals(storage, model.octree)
                        .with_context(|| format!("model {}", stats.models))?,
                };
                known.insert(model.octree, [voxels, sum]);
                stats.models += 1;
                stats.sizes.push(model.size);
                stats.voxels += voxels;
                stats.color_index_sum += sum;
            }
        }
        Ok(stats)
    }
}

/// The number of voxels, and the sum of their materials.
fn totals(storage: &Storage, top: SoftRef<Tile>) -> Result<[u128; 2]> {
    let view = OctreeView::new(storage, top).ok_or(OctreeError::MissingTile(top.id()))?;
    let ([mut voxels, mut sum], mut missing) = ([0, 0], None);
    view.walk(|node| {
        match node.below {
            Below::Nothing => {
                voxels += u128::from(node.cell.volume());
                sum += u128::from(node.cell.volume()) * u128::from(node.material.get());
            }
            Below::Children => {}
            Below::Missing(tile) => missing = Some(tile),
        }
        true
    });
    match missing {
        Some(tile) => bail!(OctreeError::MissingTile(tile.id())),
        None => Ok([voxels, sum]),
    }
}

/// A table with one figure on each line.
impl fmt::Display for VoxStats {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sizes: Vec<_> = self.sizes.iter().map(|[x, y, z]| format!("{x}x{y}x{z}")).collect();
        let rows: [(&str, &dyn fmt::Display); _] = [
            ("models", &self.models),
            ("sizes", &sizes.join(", ")),
            ("voxels", &self.voxels),
            ("color index sum", &self.color_index_sum),
        ];
        rows.iter().try_for_each(|(label, value)| writeln!(f, "{label:<17}{value}"))
    }
}
