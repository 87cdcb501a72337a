//! Reads KTX2 and DDS files, which may hold cubes, arrays, mips and compressed blocks.

use super::{
    TextureRequest, Usage, dds_file,
    decode::{ChannelDepth, Decoded, Image, Picture, check_size_and_reserve},
    settings::Format,
    unpack,
    write::MipChain,
};
use crate::{Step, TextureFamily};
use anyhow::{Context, Result, anyhow, ensure};
use ctt::{
    AlphaMode, ChannelKind, ColorSpace, Format as Vk, FormatDesc, FormatExt, Surface,
    input::{InputFormat, detect_container, ktx2::decode_ktx2_image},
};
use lip_assets::{TextureFormat, TextureKind, TextureLayout};

/// The maximum size in bytes of a block of 4 by 4 texels in Basis Universal.
const BASIS_BLOCK_SIZE: u64 = 16;

pub(super) fn is_container(file: &[u8]) -> bool {
    detect_container(file).is_some()
}

pub(super) fn decode(
    step: &mut Step<'_>,
    file: &[u8],
    request: &TextureRequest<'_>,
) -> Result<Decoded> {
    if is_basis(file) {
        return transcode_basis(step, file).map(Decoded::Picture);
    }
    let (image, settings) = (read(step, file)?, &request.settings);
    let (first, format) = (&image.surfaces[0][0], image.desc.format);
    let (block_width, block_height) = format.block_size().unwrap_or((1, 1));
    // Keep blocks that already suit the platform and the settings, since encoding them again would
    // only lose quality.
    let keeps_blocks = is_of_family(format, step.platform().textures())
        && settings.format != Some(Format::Plain)
        && first.width.is_multiple_of(block_width.into())
        && first.height.is_multiple_of(block_height.into())
        && settings.mips == (image.surfaces[0].len() > 1)
        && settings.max_size.is_none_or(|limit| first.width.max(first.height) <= limit.get())
        && !settings.flip_green;
    if !keeps_blocks && image.kind != ctt::TextureKind::Texture3D {
        return picture(&image, file).map(Decoded::Picture);
    }
    let usage = settings.usage.or(request.guess).or(usage_of(&image.desc, file));
    // A volume is usually a lookup table, so it is not assumed to hold colours.
    let is_color = usage == Some(Usage::Color) || (usage.is_none() && keeps_blocks);
    let format = match (is_color, usage) {
        (true, _) => format.with_color_space(ColorSpace::Srgb),
        (false, Some(_)) => format.with_color_space(ColorSpace::Linear),
        (false, None) => format,
    };
    unconverted_chain(image, format).map(Decoded::Ready)
}

#[cfg(feature = "gltf")]
pub(super) fn decode_texels(step: &mut Step<'_>, file: &[u8]) -> Result<Picture> {
    if is_basis(file) { transcode_basis(step, file) } else { picture(&read(step, file)?, file) }
}

fn read(step: &mut Step<'_>, file: &[u8]) -> Result<ctt::Image> {
    let image = match detect_container(file) {
        Some(InputFormat::Dds) => dds_file::read(step, file)?,
        _ => {
            // The levels may be compressed, so check their size before decoding.
            let it = ktx2::Reader::new(file).map_err(|error| anyhow!("{error}"))?.header();
            let layers = it.layer_count.max(it.pixel_depth).max(1).saturating_mul(it.face_count);
            check_size_and_reserve(step, [it.pixel_width, it.pixel_height.max(1), layers])?;
            decode_ktx2_image(file)?
        }
    };
    image.to_ref().validate()?;
    Ok(image)
}

pub(super) fn is_of_family(format: Vk, family: TextureFamily) -> bool {
    let (first, last) = match family {
        TextureFamily::Bc => (Vk::BC1_RGB_UNORM_BLOCK, Vk::BC7_SRGB_BLOCK),
        TextureFamily::Dxt => (Vk::BC1_RGB_UNORM_BLOCK, Vk::BC3_SRGB_BLOCK),
        TextureFamily::Astc => (Vk::ASTC_4x4_UNORM_BLOCK, Vk::ASTC_12x12_SRGB_BLOCK),
        TextureFamily::Plain => return false,
    };
    (first.value()..=last.value()).contains(&format.value())
}

/// The usage that a file's format suggests. A linear format proves nothing in a DDS file, since
/// most DDS files do not mark their colours as sRGB.
fn usage_of(desc: &FormatDesc, file: &[u8]) -> Option<Usage> {
    match desc.format.channel_count() {
        _ if desc.color_space == ColorSpace::Srgb => Some(Usage::Color),
        _ if matches!(desc.format, Vk::BC5_UNORM_BLOCK | Vk::BC5_SNORM_BLOCK) => {
            Some(Usage::Normal)
        }
        Some(1) => Some(Usage::Gray),
        Some(2) => Some(Usage::Mask),
        _ => (detect_container(file) == Some(InputFormat::Ktx2)).then_some(Usage::Mask),
    }
}

fn kind_of(image: &ctt::Image) -> TextureKind {
    match image.kind {
        ctt::TextureKind::Texture2D => TextureKind::Flat,
        ctt::TextureKind::Cubemap => TextureKind::Cube,
        ctt::TextureKind::Texture3D => TextureKind::Volume,
    }
}

fn unconverted_chain(image: ctt::Image, format: Vk) -> Result<MipChain> {
    let format = match format {
        // Only Vulkan has BC1 without alpha.
        Vk::BC1_RGB_UNORM_BLOCK => Vk::BC1_RGBA_UNORM_BLOCK,
        Vk::BC1_RGB_SRGB_BLOCK => Vk::BC1_RGBA_SRGB_BLOCK,
        format => format,
    };
    let size = format.bytes_per_block().or(format.bytes_per_pixel());
    let block_size =
        size.with_context(|| format!("its format {format:?} is not supported"))?.try_into()?;
    let first = &image.surfaces[0][0];
    let layout = TextureLayout {
        format: TextureFormat {
            vulkan: format.value(),
            block: format.block_size().unwrap_or((1, 1)).into(),
            block_size,
        },
        kind: kind_of(&image),
        premultiplied: image.desc.alpha == AlphaMode::Premultiplied,
        width: first.width,
        height: first.height,
        layers: first.depth.max(image.surfaces.len() as u32),
        levels: image.surfaces[0].len() as u32,
    };
    let level = |level: u32| {
        let bytes =
            Vec::from_iter(image.surfaces.iter().flat_map(|it| &it[level as usize].data).copied());
        ensure!(
            bytes.len() as u64 == layout.level_size(level),
            "its level {level} has the wrong size"
        );
        Ok(bytes)
    };
    Ok(MipChain { layout, levels: (0..layout.levels).map(level).collect::<Result<_>>()? })
}

fn picture(image: &ctt::Image, file: &[u8]) -> Result<Picture> {
    ensure!(image.kind != ctt::TextureKind::Texture3D, "it is a volume");
    let format = image.desc.format.normalize().0;
    let depth = match format.channel_kind() {
        _ if matches!(
            format,
            Vk::BC6H_UFLOAT_BLOCK
                | Vk::BC6H_SFLOAT_BLOCK
                | Vk::E5B9G9R9_UFLOAT_PACK32
                | Vk::B10G11R11_UFLOAT_PACK32
        ) =>
        {
            ChannelDepth::Floats
        }
        Some(ChannelKind::F16 | ChannelKind::F32) => ChannelDepth::Floats,
        Some(ChannelKind::U16) => ChannelDepth::Shorts,
        _ => ChannelDepth::Bytes,
    };
    let level = |it: &Surface| {
        let texels = unpack::texels(it, format)
            .with_context(|| format!("its format {format:?} cannot be converted"))?;
        Ok(Image { width: it.width, height: it.height, texels })
    };
    Ok(Picture {
        kind: kind_of(image),
        layers: image
            .surfaces
            .iter()
            .map(|levels| levels.iter().map(level).collect())
            .collect::<Result<_>>()?,
        depth,
        is_premultiplied: image.desc.alpha == AlphaMode::Premultiplied,
        usage: usage_of(&image.desc, file),
    })
}

/// Whether the file is KTX2 with Basis Universal compression, as glTF uses.
fn is_basis(file: &[u8]) -> bool {
    ktx2::Reader::new(file).is_ok_and(|it| it.header().format.is_none())
}

fn transcode_basis(step: &mut Step<'_>, file: &[u8]) -> Result<Picture> {
    let unreadable = |error| anyhow!("its Basis Universal data cannot be read: {error:?}");
    let reader = ktx2::Reader::new(file).map_err(|error| anyhow!("{error}"))?;
    let header = reader.header();
    let (faces, layers) =
        (header.face_count, header.layer_count.max(1).saturating_mul(header.face_count));
    ensure!(matches!(faces, 1 | 6), "it has {faces} faces");
    check_size_and_reserve(step, [header.pixel_width, header.pixel_height, layers])?;
    // The transcoder allocates the size that a level declares, and a failed allocation would abort
    // the whole cook.
    let blocks = header.pixel_width.div_ceil(4) * header.pixel_height.div_ceil(4) * layers;
    let max_bytes = u64::from(blocks) * BASIS_BLOCK_SIZE;
    for (level, claimed) in reader.levels().map(|it| it.uncompressed_byte_length).enumerate() {
        ensure!(
            claimed <= max_bytes,
            "its level {level} claims {claimed} bytes, and can have {max_bytes}"
        );
    }
    let basis = basisu::Transcoder::new(file).map_err(unreadable)?;
    let image = |layer: u32, level: u32| {
        let (target, flags) = (basisu::TargetFormat::Rgba32, basisu::DecodeFlags::NONE);
        let bytes = basis
            .transcode_image(level, layer / faces, layer % faces, target, flags)
            .map_err(unreadable)?;
        let size = basis.image_level_info(level).map_err(unreadable)?;
        let texels = bytes.as_chunks().0.iter().copied().map(unpack::fractions).collect();
        Ok(Image { width: size.width, height: size.height, texels })
    };
    let levels = |layer| (0..basis.level_count().max(1)).map(|level| image(layer, level)).collect();
    let is_srgb = reader.transfer_function() == Some(ktx2::TransferFunction::SRGB);
    Ok(Picture {
        kind: if faces == 6 { TextureKind::Cube } else { TextureKind::Flat },
        layers: (0..layers).map(levels).collect::<Result<_>>()?,
        depth: ChannelDepth::Bytes,
        is_premultiplied: reader.is_alpha_premultiplied() == Some(true),
        usage: Some(if is_srgb { Usage::Color } else { Usage::Mask }),
    })
}
