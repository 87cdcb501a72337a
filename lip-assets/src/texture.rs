//! A texture, and the transient items that carry its texels.

use crate::{Extensions, GPU_ALIGN, TextureFormat};
use lip::{Array, Block, Lip, Ref, SoftRef};

/// A texture with its mip levels, of which level 0 is the finest. The texels are in separate
/// [`Texels`] items, called pieces.
///
/// The *coarse* levels load together with the texture, and the *fine* levels load on request. A
/// [`MipStreamer`](crate::MipStreamer) uploads the coarse levels, and loads the fine levels as they
/// are needed.
#[derive(Lip, Clone, Debug, PartialEq)]
#[lip(item, name = "LipTexture", validate = Self::check)]
#[repr(C)]
pub struct Texture {
    /// The texture's format and size.
    pub layout: TextureLayout,
    /// A hash of all the texels. Each piece carries the same hash, so that pieces of two versions
    /// of the texture are never mixed.
    pub version: u64,
    /// The pieces of each fine level, starting with level 0.
    pub fine: Array<Array<SoftRef<Texels>>>,
    /// The pieces of the coarse levels, which are all the levels after the fine ones.
    pub coarse: Array<Ref<Texels>>,
    /// Additional values, by name.
    #[lip(default)]
    pub extensions: Extensions,
}

impl Texture {
    /// The finest level that loads with the texture.
    #[must_use]
    pub fn first_coarse_level(&self) -> u32 {
        self.fine.len() as u32
    }

    fn check(&self) -> Result<(), &'static str> {
        let has_coarse = self.fine.len() < self.layout.levels as usize && !self.coarse.is_empty();
        if has_coarse { Ok(()) } else { Err("it has no coarse level") }
    }
}

/// What a GPU needs to know to make a texture.
#[derive(Lip, Clone, Copy, Debug, PartialEq, Eq)]
#[lip(name = "LipTextureLayout", validate = Self::check)]
#[repr(C)]
pub struct TextureLayout {
    /// How the texels are stored.
    pub format: TextureFormat,
    /// Whether the layers are images, cube faces or slices of a volume.
    pub kind: TextureKind,
    /// Whether the colours have been multiplied by alpha.
    pub premultiplied: bool,
    /// The width of level 0, in texels.
    pub width: u32,
    /// The height of level 0, in texels.
    pub height: u32,
    /// The number of layers in level 0.
    pub layers: u32,
    /// The number of mip levels.
    pub levels: u32,
}

/// What the layers of a texture are.
#[derive(Lip, Clone, Copy, Debug, PartialEq, Eq)]
#[lip(name = "LipTextureKind")]
#[repr(u8)]
pub enum TextureKind {
    /// A single 2D image, or an array of them.
    Flat,
    /// The faces of cubes, six for each: +X, -X, +Y, -Y, +Z, -Z.
    Cube,
    /// The slices of a volume. Each level has half as many slices as the level before.
    Volume,
}

impl TextureLayout {
    /// The width, height and number of layers of a level.
    ///
    /// ```
    /// use lip_assets::{TextureFormat, TextureKind, TextureLayout};
    ///
    /// let layout = TextureLayout {
    ///     format: TextureFormat::BC7_SRGB,
    ///     kind: TextureKind::Flat,
    ///     premultiplied: false,
    ///     width: 256,
    ///     height: 128,
    ///     layers: 1,
    ///     levels: 9,
    /// };
    /// assert_eq!(layout.extent(2), [64, 32, 1]);
    /// assert_eq!(layout.level_size(2), 64 * 32); // BC7 takes one byte for each texel
    /// ```
    #[must_use]
    pub fn extent(&self, level: u32) -> [u32; 3] {
        let halved = |side: u32| side.checked_shr(level).unwrap_or(0).max(1);
        let layers =
            if self.kind == TextureKind::Volume { halved(self.layers) } else { self.layers };
        [halved(self.width), halved(self.height), layers]
    }

    /// The size in bytes of one level, with all its layers.
    #[must_use]
    pub fn level_size(&self, level: u32) -> u64 {
        let [width, height, layers] = self.extent(level);
        self.format.image_size(width, height).saturating_mul(layers.into())
    }

    /// The total size in bytes of `level` and all coarser levels.
    #[must_use]
    pub fn size_from(&self, level: u32) -> u64 {
        (level..self.levels).map(|level| self.level_size(level)).fold(0, u64::saturating_add)
    }

    /// Whether `region` lies inside the texture, covers whole rows of blocks, and has the right
    /// size in bytes.
    #[must_use]
    pub fn contains(&self, region: &Region) -> bool {
        let [width, height, layers] = self.extent(region.level);
        let block_height = u32::from(self.format.block[1]);
        let is_edge = |row: u32| row.is_multiple_of(block_height) || row == height;
        let end = region.y.saturating_add(region.height);
        (region.level < self.levels && region.layer < layers && region.width == width)
            && (region.y < end && end <= height && is_edge(region.y) && is_edge(end))
            && u64::from(region.size) == self.format.image_size(width, region.height)
    }

    fn check(&self) -> Result<(), &'static str> {
        /// No GPU has a longer side, or more layers.
        const MAX_SIDE: u32 = 1 << 16;
        let sides = [self.width, self.height, self.layers];
        if !sides.iter().all(|side| (1..=MAX_SIDE).contains(side)) {
            return Err("its width, height and layers must be from 1 to 65,536");
        }
        if self.format.block.contains(&0) || self.format.block_size == 0 {
            return Err("its format has empty blocks");
        }
        let is_cube = self.width == self.height && self.layers.is_multiple_of(6);
        if self.kind == TextureKind::Cube && !is_cube {
            return Err("a cube must have six square faces");
        }
        let depth = if self.kind == TextureKind::Volume { self.layers } else { 1 };
        let max_levels = self.width.max(self.height).max(depth).ilog2() + 1;
        if (1..=max_levels).contains(&self.levels) {
            Ok(())
        } else {
            Err("it has no mip level, or more than its size allows")
        }
    }
}

/// One piece of a texture. Release it once it has been uploaded.
#[derive(Lip, Clone, Debug, PartialEq)]
#[lip(item, transient, class = Gpu, name = "LipTexels", validate = Self::check)]
#[repr(C)]
pub struct Texels {
    /// The texture that this piece belongs to.
    pub texture: SoftRef<Texture>,
    /// The [`Texture::version`] that this piece was cooked for.
    pub version: u64,
    /// The regions of the texture that this piece fills.
    pub regions: Array<Region>,
    /// The blocks of all regions.
    pub bytes: Block<GPU_ALIGN>,
}

impl Texels {
    /// Each region with its bytes, which are rows of blocks from top to bottom, with no padding.
    ///
    /// # Panics
    /// If a region lies outside `bytes`, which never happens in a loaded item.
    pub fn uploads(&self) -> impl Iterator<Item = (&Region, &[u8])> {
        self.regions.iter().map(|it| (it, &self.bytes[it.offset as usize..][..it.size as usize]))
    }

    fn check(&self) -> Result<(), &'static str> {
        let fits =
            |it: &Region| u64::from(it.offset) + u64::from(it.size) <= self.bytes.len() as u64;
        if self.regions.iter().all(fits) { Ok(()) } else { Err("a region lies outside the bytes") }
    }
}

/// Whole rows of one layer of one level.
#[derive(Lip, Clone, Copy, Debug, PartialEq, Eq)]
#[lip(name = "LipRegion")]
#[repr(C)]
pub struct Region {
    /// The mip level.
    pub level: u32,
    /// The layer, face or slice.
    pub layer: u32,
    /// The first row of texels.
    pub y: u32,
    /// The level's width, in texels.
    pub width: u32,
    /// The number of rows of texels.
    pub height: u32,
    /// The offset of the region's data in [`Texels::bytes`].
    pub offset: u32,
    /// The size of the region's data in bytes.
    pub size: u32,
}
