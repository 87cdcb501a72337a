//! Chooses a texture's format, and encodes its levels.
//!
//! `docs/performance.md` has the measurements behind the choice of encoders.

use super::{
    Usage,
    decode::{ChannelDepth, Picture},
    mips::WorkingLevel,
    settings::{Format, Quality},
    unpack::only_surface,
};
use crate::TextureFamily;
use anyhow::{Context, Result};
use block_compression::{BC6HSettings, CompressionVariant, encode as blocks};
use ctt::{
    AlphaMode, ColorSpace, Container, ConvertSettings, FormatDesc, FormatExt, ImageRef, SurfaceRef,
    TargetFormat,
    encoders::{Encoder, astcenc::AstcencSettings, bc7f::Bc7fSettings},
};
use half::f16;
use lip_assets::TextureFormat;
use rayon::prelude::*;

/// How many rows of blocks one thread encodes at a time.
const BLOCK_ROWS_PER_BAND: usize = 16;

pub(super) fn choose(
    family: TextureFamily,
    format: Option<Format>,
    usage: Usage,
    picture: &Picture,
) -> TextureFormat {
    use {TextureFamily as Family, TextureFormat as F};
    let by_usage = |srgb, linear| if usage == Usage::Color { srgb } else { linear };
    let is_small = format == Some(Format::Small);
    let is_hdr = picture.depth == ChannelDepth::Floats && usage != Usage::Normal;
    let has_alpha = || matches!(usage, Usage::Color | Usage::Mask) && !picture.is_opaque();
    let fits_bc6h =
        || picture.texels().all(|it| it[3] >= 1.0 && it.iter().all(|&number| number >= 0.0));
    match (family, usage) {
        _ if format == Some(Format::Plain) => plain(usage, picture),
        (Family::Bc, _) if is_hdr && fits_bc6h() => F::BC6H,
        _ if is_hdr => plain(usage, picture),
        (Family::Bc, Usage::Normal) => F::BC5,
        (Family::Bc, Usage::Gray) => F::BC4,
        (Family::Bc, _) if !is_small || has_alpha() => by_usage(F::BC7_SRGB, F::BC7),
        (Family::Dxt, Usage::Normal | Usage::Gray) if !is_small => plain(usage, picture),
        (Family::Dxt, _) if has_alpha() => by_usage(F::BC3_SRGB, F::BC3),
        (Family::Bc | Family::Dxt, _) => by_usage(F::BC1_SRGB, F::BC1),
        (Family::Astc, _) if is_small => by_usage(F::ASTC_8X8_SRGB, F::ASTC_8X8),
        (Family::Astc, _) => by_usage(F::ASTC_4X4_SRGB, F::ASTC_4X4),
        (Family::Plain, _) => plain(usage, picture),
    }
}

pub(super) fn plain(usage: Usage, picture: &Picture) -> TextureFormat {
    match (usage, picture.depth) {
        (Usage::Normal, _) => TextureFormat::RG8,
        (_, ChannelDepth::Floats) => TextureFormat::RGBA16_FLOAT,
        (Usage::Gray, ChannelDepth::Shorts) => TextureFormat::R16,
        (Usage::Gray, ChannelDepth::Bytes) => TextureFormat::R8,
        (Usage::Color, _) => TextureFormat::RGBA8_SRGB,
        (Usage::Mask, _) => TextureFormat::RGBA8,
    }
}

/// Encodes one level of one layer, in a format that [`choose`] has returned.
pub(super) fn encode(
    image: &WorkingLevel,
    format: TextureFormat,
    quality: Quality,
) -> Result<Vec<u8>> {
    use TextureFormat as F;
    let halves = || image.floats().map(|texel| texel.map(f16::from_f32));
    let bytes = || Vec::from_iter(image.bytes());
    let from_bytes = |variant| encode_in_bands(image, &bytes(), variant, blocks::compress_rgba8);
    Ok(match format {
        F::R8 => image.bytes().map(|texel| texel[0]).collect(),
        F::RG8 => image.bytes().flat_map(|[red, green, ..]| [red, green]).collect(),
        F::RGBA8 | F::RGBA8_SRGB => bytes().into_flattened(),
        F::R16 => {
            image.floats().flat_map(|it| ((it[0] * 65_535.0 + 0.5) as u16).to_le_bytes()).collect()
        }
        F::RGBA16_FLOAT => halves().flatten().flat_map(f16::to_le_bytes).collect(),
        F::BC1 | F::BC1_SRGB => from_bytes(CompressionVariant::BC1),
        F::BC3 | F::BC3_SRGB => from_bytes(CompressionVariant::BC3),
        F::BC4 => from_bytes(CompressionVariant::BC4),
        F::BC5 => from_bytes(CompressionVariant::BC5),
        F::BC6H => {
            let settings = match quality {
                Quality::Fast => BC6HSettings::very_fast(),
                Quality::Normal => BC6HSettings::fast(),
                Quality::Best => BC6HSettings::slow(),
            };
            encode_in_bands(
                image,
                &Vec::from_iter(halves()),
                CompressionVariant::BC6H(settings),
                blocks::compress_rgba16,
            )
        }
        _ => encode_with_ctt(image, bytes().as_flattened(), format, quality)?,
    })
}

/// Runs an encoder of `block_compression` on all cores. The encoder takes only whole blocks, so the
/// image is padded by repeating its edges.
fn encode_in_bands<T: Copy + Sync>(
    image: &WorkingLevel,
    texels: &[[T; 4]],
    variant: CompressionVariant,
    compress: fn(CompressionVariant, &[T], &mut [u8], u32, u32, u32),
) -> Vec<u8> {
    let [width, height] = image.size().map(|side| side as usize);
    let [padded_width, padded_height] = image.size().map(|side| side.next_multiple_of(4));
    let row_size = variant.bytes_per_row(padded_width) as usize;
    let mut encoded = vec![0; variant.blocks_byte_size(padded_width, padded_height)];
    encoded.par_chunks_mut(BLOCK_ROWS_PER_BAND * row_size).enumerate().for_each(|(band, out)| {
        let rows = out.len() / row_size * 4;
        let mut padded = Vec::with_capacity(rows * padded_width as usize);
        for y in (band * BLOCK_ROWS_PER_BAND * 4..).take(rows) {
            let row = &texels[y.min(height - 1) * width..][..width];
            padded.extend_from_slice(row);
            padded.extend(std::iter::repeat_n(row[width - 1], padded_width as usize - width));
        }
        compress(variant, padded.as_flattened(), out, padded_width, rows as u32, padded_width * 4);
    });
    encoded
}

/// Encodes BC7 or ASTC, with the `ctt` crate.
fn encode_with_ctt(
    image: &WorkingLevel,
    bytes: &[u8],
    format: TextureFormat,
    quality: Quality,
) -> Result<Vec<u8>> {
    let mut target = ctt::Format::new(format.vulkan).context("the format has no number")?;
    let (encoder, quality) = if matches!(format, TextureFormat::BC7 | TextureFormat::BC7_SRGB) {
        // BC7 blocks are the same for sRGB and linear, and asking for linear saves `ctt` two
        // conversions.
        target = ctt::Format::BC7_UNORM_BLOCK;
        let quality = match quality {
            Quality::Fast => ctt::Quality::VeryFast,
            Quality::Normal => ctt::Quality::Basic,
            Quality::Best => ctt::Quality::VerySlow,
        };
        (Encoder::Bc7f(Bc7fSettings::default()), quality)
    } else {
        let quality = match quality {
            Quality::Fast => ctt::Quality::UltraFast,
            Quality::Normal => ctt::Quality::VeryFast,
            Quality::Best => ctt::Quality::Slow,
        };
        (Encoder::Astcenc(AstcencSettings::default()), quality)
    };
    let ([width, height], (_, color_space)) = (image.size(), target.normalize());
    let surface =
        SurfaceRef { data: bytes, width, height, depth: 1, stride: width * 4, slice_stride: 0 };
    let format = if color_space == ColorSpace::Srgb {
        ctt::Format::R8G8B8A8_SRGB
    } else {
        ctt::Format::R8G8B8A8_UNORM
    };
    // With straight alpha, `ctt` would multiply by alpha and divide again, which loses the colour
    // of transparent texels.
    let desc = FormatDesc { format, color_space, alpha: AlphaMode::Premultiplied };
    let image = ImageRef { surfaces: vec![vec![surface]], kind: ctt::TextureKind::Texture2D, desc };
    let format = Some(TargetFormat::Compressed { format: target, encoder });
    only_surface(ctt::convert(
        image,
        ConvertSettings {
            format,
            container: Container::Raw,
            quality,
            ..ConvertSettings::default()
        },
    )?)
}
