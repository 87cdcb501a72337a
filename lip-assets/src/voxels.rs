//! Voxel models, and where a scene places them.

use crate::Extensions;
use lip::{Array, Lip, Map, SoftRef, Str};
use lip_stream::octree::Tile;

/// The models of one MagicaVoxel file, and where they are placed. Lengths are in voxels, and Z is
/// up.
#[derive(Lip, Clone, Debug, Default, PartialEq)]
#[lip(item, name = "LipVoxelScene", validate = Self::check)]
#[repr(C)]
pub struct VoxelScene {
    /// The models, in the file's order.
    pub models: Array<VoxelModel>,
    /// One instance for each placement of a model.
    pub instances: Array<VoxelInstance>,
    /// Red, green and blue in sRGB, and alpha. Material 1 has the first colour.
    pub palette: Array<[u8; 4]>,
    /// The properties of each material that is not plainly diffuse, such as `_type` and `_emit`.
    pub materials: Map<u16, Map<Str, Str>>,
    /// Additional values, by name.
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
    /// The model's size in voxels along x, y and z.
    pub size: [u32; 3],
    /// The top tile of the model's octree.
    pub octree: SoftRef<Tile>,
}

/// One placement of a model. A point `p` of the model lies at `rotation * p + translation` in the
/// scene.
#[derive(Lip, Clone, Debug, PartialEq)]
#[lip(name = "LipVoxelInstance")]
#[repr(C)]
pub struct VoxelInstance {
    /// The name that the artist gave the instance, or else the name of the nearest enclosing group
    /// that has one.
    pub name: Str,
    /// The name of the instance's layer.
    pub layer: Str,
    /// An index into [`VoxelScene::models`].
    pub model: u32,
    /// The rows of a matrix that swaps and mirrors axes.
    pub rotation: [[i8; 3]; 3],
    /// Where the model's corner at 0, 0, 0 lies.
    pub translation: [i32; 3],
    /// Whether the artist has hidden the instance, its layer or an enclosing group.
    pub hidden: bool,
}
