//! Reads DDS files, including the many packed formats of Direct3D 9.

use super::{decode::check_size_and_reserve, mips};
use crate::Step;
use anyhow::{Context, Result, bail, ensure};
use ctt::{AlphaMode, ColorSpace, Format as Vk, FormatDesc, FormatExt, Surface, TextureKind};
use dds::{
    ColorFormat, DataLayout, DataRegion, DecodeOptions, Format, ImageViewMut, PixelInfo, Precision,
    Size, TextureArrayKind,
    header::{self, Header, ParseOptions},
};

/// The formats that are not converted to RGBA here: block formats, and formats whose channels tell
/// what the image is used for.
pub(super) const KEPT_FORMATS: [(Format, Vk); 23] = [
    (Format::BC1_UNORM, Vk::BC1_RGBA_UNORM_BLOCK),
    (Format::BC2_UNORM, Vk::BC2_UNORM_BLOCK),
    (Format::BC2_UNORM_PREMULTIPLIED_ALPHA, Vk::BC2_UNORM_BLOCK),
    (Format::BC3_UNORM, Vk::BC3_UNORM_BLOCK),
    (Format::BC3_UNORM_PREMULTIPLIED_ALPHA, Vk::BC3_UNORM_BLOCK),
    (Format::BC4_UNORM, Vk::BC4_UNORM_BLOCK),
    (Format::BC4_SNORM, Vk::BC4_SNORM_BLOCK),
    (Format::BC5_UNORM, Vk::BC5_UNORM_BLOCK),
    (Format::BC5_SNORM, Vk::BC5_SNORM_BLOCK),
    (Format::BC6H_UF16, Vk::BC6H_UFLOAT_BLOCK),
    (Format::BC6H_SF16, Vk::BC6H_SFLOAT_BLOCK),
    (Format::BC7_UNORM, Vk::BC7_UNORM_BLOCK),
    (Format::R8_UNORM, Vk::R8_UNORM),
    (Format::R16_UNORM, Vk::R16_UNORM),
    (Format::R16_FLOAT, Vk::R16_SFLOAT),
    (Format::R32_FLOAT, Vk::R32_SFLOAT),
    (Format::R8G8_UNORM, Vk::R8G8_UNORM),
    (Format::R8G8_SNORM, Vk::R8G8_SNORM),
    (Format::R16G16_SNORM, Vk::R16G16_SNORM),
    (Format::R16G16_UNORM, Vk::R16G16_UNORM),
    (Format::R16G16_FLOAT, Vk::R16G16_SFLOAT),
    (Format::R32G32_FLOAT, Vk::R32G32_SFLOAT),
    (Format::R16G16B16A16_FLOAT, Vk::R16G16B16A16_SFLOAT),
];

/// Any format but the [`KEPT_FORMATS`] becomes RGBA.
pub(super) fn read(step: &mut Step<'_>, mut file: &[u8]) -> Result<ctt::Image> {
    let header = Header::read(&mut file, &ParseOptions::new_permissive(None))?;
    let (format, layout) = (Format::from_header(&header)?, DataLayout::from_header(&header)?);
    let (kind, layers, depth) = match layout {
        DataLayout::Texture(_) => (TextureKind::Texture2D, 1, 1),
        DataLayout::Volume(it) => (TextureKind::Texture3D, 1, it.main().depth()),
        DataLayout::TextureArray(it) => match it.kind() {
            TextureArrayKind::Textures => (TextureKind::Texture2D, it.len() as u32, 1),
            TextureArrayKind::CubeMaps => (TextureKind::Cubemap, it.len() as u32, 1),
            TextureArrayKind::PartialCubeMap(_) => bail!("its cube lacks a face"),
        },
    };
    let (size, levels) = (layout.main_size(), header.mipmap_count().get());
    check_size_and_reserve(step, [size.width, size.height, layers.max(depth)])?;
    let full_chain = mips::full_chain(size.width.max(size.height).max(depth));
    ensure!(levels <= full_chain, "it has {levels} levels, and its size allows {full_chain}");
    ensure!(layout.data_len() <= file.len() as u64, "the DDS file is cut short");

    // To Direct3D 9, one byte is a shade of grey, and not red.
    let is_grey = header.dx9().is_some() && format == Format::R8_UNORM;
    let kept = KEPT_FORMATS.iter().find(|it| it.0 == format && !is_grey).map(|it| it.1);
    let (color, rgba) = match format.precision() {
        Precision::U8 => (ColorFormat::RGBA_U8, Vk::R8G8B8A8_UNORM),
        Precision::U16 => (ColorFormat::RGBA_U16, Vk::R16G16B16A16_UNORM),
        Precision::F32 => (ColorFormat::RGBA_F32, Vk::R32G32B32A32_SFLOAT),
    };
    let texels = if kept.is_some() {
        layout.pixel_info()
    } else {
        PixelInfo::fixed(color.bytes_per_pixel())
    };
    let bytes_of = |size| texels.surface_bytes(size).context("it is too large");
    let mut next_level = |level: u32| {
        let (size, depth) = (size.get_mipmap(level as u8), (depth >> level).max(1));
        let slice_size = bytes_of(size)? as usize;
        let mut data = vec![0; slice_size * depth as usize];
        for slice in data.chunks_mut(slice_size) {
            match kept {
                Some(_) => std::io::Read::read_exact(&mut file, slice)?,
                None => decode(&mut file, format, size, color, slice)?,
            }
        }
        Ok(Surface {
            data,
            width: size.width,
            height: size.height,
            depth,
            stride: bytes_of(Size::new(size.width, 1))?.try_into()?,
            slice_stride: if layout.is_volume() { slice_size.try_into()? } else { 0 },
        })
    };
    let surfaces = (0..layers).map(|_| (0..levels).map(&mut next_level).collect());
    let color_space = if header.is_srgb() { ColorSpace::Srgb } else { ColorSpace::Linear };
    let alpha = match header.alpha_mode() {
        header::AlphaMode::Premultiplied => AlphaMode::Premultiplied,
        _ => AlphaMode::Straight,
    };
    let format = kept.unwrap_or(rgba).with_color_space(color_space);
    let desc = FormatDesc { format, color_space, alpha };
    Ok(ctt::Image { surfaces: surfaces.collect::<Result<_>>()?, kind, desc })
}

/// Decodes one flat image from the front of `stored`.
pub(super) fn decode(
    stored: &mut &[u8],
    format: Format,
    size: Size,
    color: ColorFormat,
    texels: &mut [u8],
) -> Result<()> {
    let texels = ImageViewMut::new(texels, size, color).expect("the buffer is made for the size");
    Ok(dds::decode(stored, texels, format, &DecodeOptions::default())?)
}
