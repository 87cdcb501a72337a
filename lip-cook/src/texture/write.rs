//! Cuts a mip chain into the items of a texture.

use crate::engine::digest::Digest;
use lip::{Error, Ref, SoftRef, UnitWriter};
use lip_assets::{Region, Texels, Texture, TextureLayout};
use std::ops::Range;

/// Levels with no side longer than this load with their texture.
const COARSE_SIDE: u32 = 64;

/// The maximum size of the texels in one item, so that any texture can pass through a small staging
/// pool.
const PIECE_SIZE: usize = 1 << 20;

pub(super) struct MipChain {
    pub(super) layout: TextureLayout,
    /// Invariant: for each level of the layout, the blocks of one layer after another.
    pub(super) levels: Vec<Vec<u8>>,
}

#[derive(Default)]
struct Piece {
    regions: Vec<Region>,
    bytes: Vec<u8>,
}

impl MipChain {
    pub(super) fn write(
        &self,
        unit: &mut UnitWriter,
        name: &str,
        streams: bool,
    ) -> Result<Ref<Texture>, Error> {
        let (first_coarse, version) =
            (if streams { self.first_coarse() } else { 0 }, self.version());
        let mut add = |label: String, levels: Range<u32>| {
            // Start a new block, since each level is read on its own.
            unit.end_block();
            let pieces = self.pieces(levels).into_iter().enumerate().map(
                |(index, Piece { regions, bytes })| {
                    let texels = Texels {
                        texture: SoftRef::named(name),
                        version,
                        regions: regions.into(),
                        bytes: bytes.into(),
                    };
                    unit.add(&format!("{name}/{label}.{index}"), &texels)
                },
            );
            pieces.collect::<Result<Vec<_>, _>>()
        };
        let mut fine = Vec::new();
        for level in 0..first_coarse {
            fine.push(
                add(format!("mip{level}"), level..level + 1)?
                    .into_iter()
                    .map(SoftRef::from)
                    .collect(),
            );
        }
        let coarse = add("coarse".into(), first_coarse..self.layout.levels)?.into();
        let texture = Texture {
            layout: self.layout,
            version,
            fine: fine.into(),
            coarse,
            extensions: Default::default(),
        };
        unit.add(name, &texture)
    }

    /// The first level that loads together with the texture. Any level up to this one may become
    /// the first level of a GPU texture, so its size must be a multiple of the block size.
    fn first_coarse(&self) -> u32 {
        let [block_width, block_height] = self.layout.format.block.map(u32::from);
        let is_last = |&level: &u32| {
            let ([width, height, _], [next_width, next_height, _]) =
                (self.layout.extent(level), self.layout.extent(level + 1));
            width.max(height) <= COARSE_SIDE
                || next_width % block_width > 0
                || next_height % block_height > 0
        };
        (0..self.layout.levels).find(is_last).unwrap_or(self.layout.levels - 1)
    }

    fn version(&self) -> u64 {
        let layout = &self.layout;
        let shape = [layout.format.vulkan, layout.width, layout.height, layout.layers];
        let digest = Digest::of_value(&(shape, Vec::from_iter(self.levels.iter().map(Digest::of))));
        u64::from_le_bytes(digest.0.as_chunks().0[0])
    }

    fn pieces(&self, levels: Range<u32>) -> Vec<Piece> {
        let (format, mut pieces) = (self.layout.format, Vec::<Piece>::new());
        for level in levels {
            let [width, height, _] = self.layout.extent(level);
            let row_size = format.row_size(width) as usize;
            let rows = (PIECE_SIZE / row_size).max(1);
            let band_height = rows as u32 * u32::from(format.block[1]);
            let layers =
                self.levels[level as usize].chunks(format.image_size(width, height) as usize);
            for (layer, bytes) in (0..).zip(layers) {
                for (y, band) in
                    (0..height).step_by(band_height as usize).zip(bytes.chunks(rows * row_size))
                {
                    if pieces.last().is_none_or(|last| last.bytes.len() + band.len() > PIECE_SIZE) {
                        pieces.push(Piece::default());
                    }
                    let piece = pieces.last_mut().expect("there is one now");
                    let (offset, size, height) =
                        (piece.bytes.len() as u32, band.len() as u32, band_height.min(height - y));
                    piece.regions.push(Region { level, layer, y, width, height, offset, size });
                    piece.bytes.extend_from_slice(band);
                }
            }
        }
        pieces
    }
}
