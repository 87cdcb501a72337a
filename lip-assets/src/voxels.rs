//! Voxel models, and where a scene places them.

use crate::Extensions;
use lip::{Array, Lip, Map, SoftRef, Str};
use lip_stream::octree::Tile;

/// The models of one MagicaVoxel file, and their places. Its unit is the voxel, and Z is up.
#[derive(Lip, Clone, Debug, Default, PartialEq)]
#[lip(item, name = "LipVoxelScene", validate = Self::check)]
#[repr(C)]
pub struct VoxelScene {
    /// In the file's order.
    pub models: Array<VoxelModel>,
    /// Each place of a model.
    pub instances: Array<VoxelInstance>,
    /// Red, green and blue in sRGB, and alpha. Material 1 has the first colour.
    pub palette: Array<[u8; 4]>,
    /// The properties of each material that is not plainly diffuse, such as `_type` and `_emit`.
    pub materials: Map<u16, Map<Str, Str>>,
    /// Further values.
    #[lip(default)]
    pub extensions: Extensions,
}

impl VoxelScene {
    fn check(&self) -> Result<(), String> {
        match self.instances.iter().find(|it| it.model as usize >= self.models.len()) {
            Some(instance) => Err(format!("there is no model {}", instance.model)),
            None => Ok(()),
        }
    }
}

/// One model, whose materials are the file's colour indices.
#[derive(Lip, Clone, Copy, Debug, PartialEq)]
#[lip(name = "LipVoxelModel")]
#[repr(C)]
pub struct VoxelModel {
    /// Its voxels along x, y and z.
    pub size: [u32; 3],
    /// The top tile of its octree.
    pub octree: SoftRef<Tile>,
}

/// One place of a model. A point `p` of the model lies at `rotation * p + translation` in the scene.
#[derive(Lip, Clone, Debug, PartialEq)]
#[lip(name = "LipVoxelInstance")]
#[repr(C)]
pub struct VoxelInstance {
    /// The artist's name for it, or for the nearest group around it that has one.
    pub name: Str,
    /// The name of its layer.
    pub layer: Str,
    /// The index of its model.
    pub model: u32,
    /// The rows of a matrix that swaps and mirrors axes.
    pub rotation: [[i8; 3]; 3],
    /// Where the model's corner at 0, 0, 0 lies.
    pub translation: [i32; 3],
    /// Whether the artist has hidden it, its layer or a group around it.
    pub hidden: bool,
}
