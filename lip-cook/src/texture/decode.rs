//! Reads an image file into floats.

use super::{TextureRequest, Usage, container, write::MipChain};
use crate::Step;
use anyhow::{Result, ensure};
use image::{
    ColorType, DynamicImage, ImageDecoder, ImageFormat, ImageReader,
    codecs::{png::PngDecoder, webp::WebPDecoder},
};
use lip_assets::TextureKind;
use std::{io::Cursor, num::NonZero};

/// The longest side that GPUs commonly support.
const MAX_SIDE: u32 = 16_384;

/// The maximum number of texels in all layers of an image together.
const MAX_TEXELS: u64 = 1 << 28;

/// The estimated memory for each texel: its floats, the next mip level, and the encoded bytes.
const MEMORY_PER_TEXEL: u64 = 32;

/// One level of one layer.
pub(crate) struct Image {
    pub(crate) width: u32,
    pub(crate) height: u32,
    /// Red, green, blue and alpha as the file has them, row by row. Integers are from 0 to 1.
    pub(crate) texels: Vec<[f32; 4]>,
}

/// The precision of a file's channels.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum ChannelDepth {
    Bytes,
    Shorts,
    Floats,
}

/// All the images of one file.
pub(super) struct Picture {
    pub(super) kind: TextureKind,
    /// Invariant: there is a layer, and all have the same levels, of which there is at least one.
    pub(super) layers: Vec<Vec<Image>>,
    pub(super) depth: ChannelDepth,
    pub(super) is_premultiplied: bool,
    /// The usage that the file's format suggests.
    pub(super) usage: Option<Usage>,
}

pub(super) enum Decoded {
    /// The file's data needs no conversion.
    Ready(MipChain),
    Picture(Picture),
}

impl Picture {
    pub(super) fn of(image: Image) -> Self {
        let (kind, layers) = (TextureKind::Flat, vec![vec![image]]);
        Self { kind, layers, depth: ChannelDepth::Bytes, is_premultiplied: false, usage: None }
    }

    pub(super) fn texels(&self) -> impl Iterator<Item = &[f32; 4]> {
        self.layers.iter().flat_map(|levels| &levels[0].texels)
    }

    pub(super) fn is_opaque(&self) -> bool {
        self.texels().all(|texel| texel[3] >= 1.0)
    }

    /// Returns the picture's size, halved until no side is over `limit`. Drops the levels that are
    /// too large, but always keeps the last.
    pub(super) fn fit_within(&mut self, limit: Option<NonZero<u32>>) -> [u32; 2] {
        let mut size = [self.layers[0][0].width, self.layers[0][0].height];
        while limit.is_some_and(|limit| size[0].max(size[1]) > limit.get()) {
            size = size.map(|side| (side / 2).max(1));
            self.layers
                .iter_mut()
                .filter(|levels| levels.len() > 1)
                .for_each(|levels| drop(levels.remove(0)));
        }
        size
    }
}

/// Fails if an image of this size is over the limits. Otherwise waits until there is memory to cook
/// it.
pub(super) fn check_size_and_reserve(
    step: &mut Step<'_>,
    [width, height, layers]: [u32; 3],
) -> Result<()> {
    let fits = [width, height].iter().all(|side| (1..=MAX_SIDE).contains(side));
    ensure!(fits, "it has {width} by {height} texels, and each side must be from 1 to {MAX_SIDE}");
    let texels = u64::from(width) * u64::from(height) * u64::from(layers.max(1));
    ensure!(
        texels <= MAX_TEXELS,
        "its {layers} layers have {texels} texels, and the most is {MAX_TEXELS}"
    );
    step.reserve_memory(texels * MEMORY_PER_TEXEL);
    Ok(())
}

/// Decodes an image. The format is detected from the content, since names and MIME types are often
/// wrong.
pub(super) fn decode(
    step: &mut Step<'_>,
    file: &[u8],
    request: &TextureRequest<'_>,
) -> Result<Decoded> {
    match container::is_container(file) {
        true => container::decode(step, file, request),
        false => decode_flat(step, file, request.name, request.label).map(Decoded::Picture),
    }
}

/// Decodes a file, and returns the first level of its first layer.
#[cfg(feature = "gltf")]
pub(crate) fn decode_one(step: &mut Step<'_>, file: &[u8]) -> Result<Image> {
    let mut picture = match container::is_container(file) {
        true => container::decode_texels(step, file)?,
        false => decode_flat(step, file, "", "an image: ")?,
    };
    Ok(picture.layers.swap_remove(0).swap_remove(0))
}

fn decode_flat(step: &mut Step<'_>, file: &[u8], name: &str, label: &str) -> Result<Picture> {
    ensure!(!file.is_empty(), "the file is empty");
    ensure!(
        !file.starts_with(b"version https://git-lfs"),
        "it is only a Git LFS pointer: run `git lfs pull`"
    );
    // TGA has no signature.
    let named = ImageFormat::from_path(name).ok().filter(|&it| it == ImageFormat::Tga);
    let Some(format) = image::guess_format(file).ok().filter(|it| it.reading_enabled()).or(named)
    else {
        anyhow::bail!("it is no PNG, JPEG, WebP, TGA, HDR, KTX2 or DDS image");
    };
    ensure!(format != ImageFormat::Jpeg || has_jpeg_end(file), "the JPEG is cut short");
    let mut reader = ImageReader::with_format(Cursor::new(file), format);
    let mut limits = image::Limits::no_limits();
    limits.max_alloc = Some(MAX_TEXELS * 16);
    reader.limits(limits);
    let decoder = reader.into_decoder()?;
    let (width, height) = decoder.dimensions();
    check_size_and_reserve(step, [width, height, 1])?;
    if is_animated(file, format)? {
        step.warn(format_args!("{label}it is an animation, and all but one frame is left out"));
    }
    let depth = match decoder.color_type() {
        ColorType::Rgb32F | ColorType::Rgba32F => ChannelDepth::Floats,
        ColorType::L16 | ColorType::La16 | ColorType::Rgb16 | ColorType::Rgba16 => {
            ChannelDepth::Shorts
        }
        _ => ChannelDepth::Bytes,
    };
    let floats = DynamicImage::from_decoder(decoder)?.into_rgba32f().into_raw();
    let texels =
        bytemuck::try_cast_vec(floats).unwrap_or_else(|(_, floats)| floats.as_chunks().0.to_vec());
    Ok(Picture { depth, ..Picture::of(Image { width, height, texels }) })
}

fn is_animated(file: &[u8], format: ImageFormat) -> Result<bool> {
    Ok(match format {
        ImageFormat::Png => PngDecoder::new(Cursor::new(file))?.is_apng()?,
        ImageFormat::WebP => WebPDecoder::new(Cursor::new(file))?.has_animation(),
        _ => false,
    })
}

/// Whether a JPEG has its end marker. The decoder would silently fill the rest of a truncated JPEG
/// with grey.
fn has_jpeg_end(file: &[u8]) -> bool {
    const START_OF_SCAN: u8 = 0xda;
    const END_OF_IMAGE: u8 = 0xd9;
    // Skip segments by their length, since an embedded thumbnail has its own end marker.
    let mut rest = file.get(2..).unwrap_or_default();
    while let [0xff, marker, high, low, ..] = *rest {
        match marker {
            START_OF_SCAN => break,
            0xff => rest = &rest[1..],
            _ => {
                rest =
                    rest.get(2 + usize::from(u16::from_be_bytes([high, low]))..).unwrap_or_default()
            }
        }
    }
    rest.windows(2).rev().any(|pair| pair == [0xff, END_OF_IMAGE])
}
