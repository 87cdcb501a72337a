//! Copies the pieces of textures into whole images.

use super::{
    fetch::Fetcher,
    format,
    locked::{Locked, Wanted},
};
use crate::tracker::Tracker;
use bevy_asset::RenderAssetUsages;
use bevy_ecs::error::Result;
use bevy_image::{CompressedImageFormats, Image, ImageSampler};
use bevy_platform::collections::HashSet;
use lip::Ref;
use lip_assets::{Region, Texels, Texture, TextureLayout};
use std::sync::Arc;
use wgpu_types::{TextureDataOrder, TextureUsages};

/// An image with the size and the format of a texture, and no texels.
pub(super) fn empty_image(
    layout: &TextureLayout,
    sampler: ImageSampler,
    usage: RenderAssetUsages,
    supported: CompressedImageFormats,
) -> Result<Image> {
    let mut descriptor = format::descriptor(layout, 0, supported)?;
    // Bevy would write a reloaded image over the old one, and leave all but its first level.
    descriptor.usage.set(TextureUsages::COPY_DST, layout.levels == 1);
    Ok(Image {
        data: None,
        data_order: TextureDataOrder::MipMajor,
        texture_descriptor: descriptor,
        sampler,
        texture_view_descriptor: format::view(layout),
        asset_usage: usage,
        copy_on_resize: false,
    })
}

/// An image whose texels are arriving.
pub(super) struct PartialImage {
    image: Image,
    layout: TextureLayout,
    version: u64,
    bytes: Vec<u8>,
    /// How many of the image's bytes are still missing.
    lacking: u64,
    /// The pieces that are still to be copied, each with about its size.
    pieces: Vec<(Ref<Texels>, u64)>,
}

impl PartialImage {
    /// Starts an image for `texture`, and copies the pieces that `arrived` has already.
    pub(super) fn new(image: Image, texture: &Texture, arrived: &Locked) -> Result<Self> {
        let Texture { layout, version, .. } = *texture;
        let size = layout.size_from(0);
        let bytes = usize::try_from(size).ok().and_then(|it| bytemuck::try_zeroed_vec(it).ok());
        let bytes =
            bytes.ok_or_else(|| format!("there is no memory for a texture of {size} bytes"))?;
        let mut pieces = Vec::new();
        for (level, fine) in (0..).zip(&texture.fine) {
            let size = layout.level_size(level) / fine.len().max(1) as u64;
            pieces.extend(fine.iter().map(|piece| (piece.to_ref(), size)));
        }
        let coarse_size =
            layout.size_from(texture.first_coarse_level()) / texture.coarse.len() as u64;
        pieces.extend(texture.coarse.iter().map(|&piece| (piece, coarse_size)));
        let mut this = Self { image, layout, version, bytes, lacking: size, pieces };
        this.copy_from(arrived)?;
        Ok(this)
    }

    fn copy_from(&mut self, arrived: &Locked) -> Result {
        for (piece, size) in std::mem::take(&mut self.pieces) {
            let Some(texels) = arrived.get(piece) else {
                self.pieces.push((piece, size));
                continue;
            };
            if texels.version != self.version
                || !texels.regions.iter().all(|it| self.layout.contains(it))
            {
                return Err("a texture has a piece of another version: load it again".into());
            }
            for (region, bytes) in texels.uploads() {
                let start = self.offset_of(region) as usize;
                self.bytes[start..][..bytes.len()].copy_from_slice(bytes);
                self.lacking = self.lacking.saturating_sub(bytes.len() as u64);
            }
        }
        Ok(())
    }

    fn offset_of(&self, region: &Region) -> u64 {
        let Self { layout, .. } = self;
        let [width, height, _] = layout.extent(region.level);
        let level = layout.size_from(0) - layout.size_from(region.level);
        let layer = u64::from(region.layer) * layout.format.image_size(width, height);
        level + layer + layout.format.image_size(width, region.y)
    }

    pub(super) fn finish(self) -> Result<Image> {
        match self.lacking {
            0 => Ok(Image { data: Some(self.bytes), ..self.image }),
            bytes => {
                Err(format!("the pieces of a texture lack {bytes} bytes: cook it again").into())
            }
        }
    }
}

/// Fetches and copies all pieces that the images lack, a batch at a time.
pub(super) async fn complete(
    images: &mut [PartialImage],
    fetcher: &Fetcher,
    tracker: &Arc<Tracker>,
) -> Result {
    loop {
        tracker.set_remaining(images.iter().map(|image| image.lacking).sum());
        let batch = next_batch(images, fetcher.batch_size);
        if batch.is_empty() {
            return Ok(());
        }
        let arrived = fetcher.fetch(Wanted::Texels(batch), tracker, false).await?;
        images.iter_mut().try_for_each(|image| image.copy_from(&arrived))?;
    }
}

fn next_batch(images: &[PartialImage], most_bytes: u64) -> Vec<Ref<Texels>> {
    let (mut batch, mut seen, mut bytes) = (Vec::new(), HashSet::new(), 0);
    let pieces = images.iter().flat_map(|image| &image.pieces);
    for &(piece, size) in pieces.filter(|(piece, _)| seen.insert(*piece)) {
        bytes += size;
        if bytes > most_bytes && !batch.is_empty() {
            break;
        }
        batch.push(piece);
    }
    batch
}
