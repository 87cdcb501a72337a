//! Turns MagicaVoxel files into octrees that stream, and measures them once loaded.

mod chunks;
mod stats;

pub use stats::VoxStats;

use anyhow::{Context, Result, anyhow, ensure};
use lip::{Array, Lip, Ref, SoftRef, UnitWriter};
use lip_stream::octree::{CutOctree, CutOptions, Material, Octree, Tile};
use std::{
    fs,
    io::Read,
    path::{Path, PathBuf},
};
use twox_hash::XxHash3_64;

/// The models of one MagicaVoxel file.
#[derive(Lip, Debug)]
#[lip(item)]
#[repr(C)]
pub struct VoxSet {
    /// In the file's order.
    pub models: Array<VoxModel>,
    /// Red, green, blue and alpha. Material 1 has the first colour.
    pub palette: Array<[u8; 4]>,
}

/// One model, whose materials are the file's colour indices.
#[derive(Lip, Debug)]
#[repr(C)]
pub struct VoxModel {
    /// Its voxels along x, y and z, where z is up.
    pub size: [u32; 3],
    /// Its top tile.
    pub octree: SoftRef<Tile>,
}

/// A MagicaVoxel file, ready to cook.
#[derive(Debug)]
pub struct VoxSource {
    path: PathBuf,
    hash: u64,
    models: Vec<([u32; 3], Octree)>,
    palette: Vec<[u8; 4]>,
}

impl VoxSource {
    /// Whether the file at `path` starts as a MagicaVoxel file does or, being no GLB or JSON, is
    /// named as one.
    #[must_use]
    pub fn is_vox(path: &Path) -> bool {
        let mut start = [0; 4];
        if path.is_file() {
            // Whoever opens it next reports why it cannot be read.
            _ = fs::File::open(path).and_then(|mut file| file.read_exact(&mut start));
        }
        let is_named = path.extension().is_some_and(|it| it.eq_ignore_ascii_case("vox"));
        start == *chunks::MAGIC || is_named && !matches!(&start, b"glTF" | [b'{', ..])
    }

    /// Reads the file at `path`.
    ///
    /// # Errors
    /// If it cannot be read or is damaged.
    pub fn open(path: &Path) -> Result<Self> {
        Self::read(path).with_context(|| path.display().to_string())
    }

    fn read(path: &Path) -> Result<Self> {
        ensure!(fs::metadata(path)?.is_file(), "it is not a regular file");
        let bytes = fs::read(path)?;
        chunks::check(&bytes)?;
        let file = dot_vox::load_bytes(&bytes).map_err(|error| anyhow!(error))?;
        let models = file.models.iter().enumerate();
        let models = models.map(|(index, it)| model(it).with_context(|| format!("model {index}")));
        Ok(Self {
            path: path.into(),
            hash: XxHash3_64::oneshot(&bytes),
            models: models.collect::<Result<_>>()?,
            palette: file.palette.iter().map(Into::into).collect(),
        })
    }

    /// The size and the voxels of each model.
    pub fn models(&self) -> impl Iterator<Item = ([u32; 3], &Octree)> {
        self.models.iter().map(|(size, octree)| (*size, octree))
    }

    /// The file's stem and a hash of its content.
    #[must_use]
    pub fn default_name(&self) -> String {
        format!("{}-{:016x}", self.path.file_stem().unwrap_or_default().display(), self.hash)
    }

    /// Adds a [`VoxSet`] called `name` to `unit`, with the octrees `name/0`, `name/1` and so on.
    ///
    /// # Errors
    /// If the unit has one of those names already.
    pub fn cook(self, name: &str, cut: CutOptions, unit: &mut UnitWriter) -> Result<Ref<VoxSet>> {
        let models = self.models.into_iter().enumerate().map(|(index, (size, octree))| {
            let octree = CutOctree::new(&format!("{name}/{index}"), octree, cut).write(unit)?;
            Ok(VoxModel { size, octree })
        });
        let set = VoxSet { models: models.collect::<Result<_>>()?, palette: self.palette.into() };
        Ok(unit.add(name, &set)?)
    }
}

fn model(model: &dot_vox::Model) -> Result<([u32; 3], Octree)> {
    let size @ [width, depth, height] = [model.size.x, model.size.y, model.size.z];
    let mut voxels = Vec::with_capacity(model.voxels.len());
    for voxel in &model.voxels {
        let place @ [x, y, z] = [voxel.x.into(), voxel.y.into(), voxel.z.into()];
        ensure!(
            x < width && y < depth && z < height,
            "voxel {place:?} is outside its size {size:?}"
        );
        // `dot_vox` counts colours from 0, and the file from 1.
        voxels.extend(Material::new(u16::from(voxel.i) + 1).map(|material| (place, material)));
    }
    Ok((size, Octree::from_voxels(width.max(depth).max(height), voxels)?))
}
