//! Turns the texels and blocks of KTX2 and DDS files into floats.

use super::{container::is_of_family, dds_file};
use crate::TextureFamily;
use anyhow::{Result, anyhow, bail};
use ctt::{
    AlphaMode, ColorSpace, Container, ConvertSettings, Format as Vk, FormatDesc, FormatExt,
    ImageRef, PipelineOutput, Surface, TargetFormat,
};

/// Converts a surface to floats. Signed integers are mapped to the range from 0 to 1, which is how
/// normal maps store their values.
pub(super) fn texels(surface: &Surface, format: Vk) -> Result<Vec<[f32; 4]>> {
    match format {
        _ if is_of_family(format, TextureFamily::Bc) => unpack_bc(surface, format),
        _ if format.is_compressed() => unpack_etc_or_astc(surface, format),
        _ => unpack_plain(surface, format),
    }
}

fn unpack_plain(surface: &Surface, format: Vk) -> Result<Vec<[f32; 4]>> {
    // Declare the data linear and premultiplied, so that `ctt` passes the numbers on unchanged.
    let desc =
        FormatDesc { format, color_space: ColorSpace::Linear, alpha: AlphaMode::Premultiplied };
    let image = ImageRef {
        surfaces: vec![vec![surface.as_ref()]],
        kind: ctt::TextureKind::Texture2D,
        desc,
    };
    let floats = Some(TargetFormat::Uncompressed(Vk::R32G32B32A32_SFLOAT));
    let settings =
        ConvertSettings { format: floats, container: Container::Raw, ..ConvertSettings::default() };
    let mut texels: Vec<[f32; 4]> =
        bytemuck::pod_collect_to_vec(&only_surface(ctt::convert(image, settings)?)?);
    let signed_channels = match format {
        Vk::R8_SNORM | Vk::R16_SNORM => 1,
        Vk::R8G8_SNORM | Vk::R16G16_SNORM => 2,
        Vk::R8G8B8_SNORM | Vk::B8G8R8_SNORM | Vk::R16G16B16_SNORM => 3,
        Vk::R8G8B8A8_SNORM | Vk::B8G8R8A8_SNORM | Vk::R16G16B16A16_SNORM => 4,
        _ => 0,
    };
    for number in texels.iter_mut().flat_map(|texel| &mut texel[..signed_channels]) {
        *number = *number * 0.5 + 0.5;
    }
    Ok(texels)
}

/// Takes the bytes from the result of converting one surface with `Container::Raw`.
pub(super) fn only_surface(output: PipelineOutput) -> Result<Vec<u8>> {
    let PipelineOutput::Raw(mut image) = output else { bail!("the converter has made a file") };
    Ok(image.surfaces.swap_remove(0).swap_remove(0).data)
}

fn unpack_bc(surface: &Surface, format: Vk) -> Result<Vec<[f32; 4]>> {
    let named = dds_file::KEPT_FORMATS.iter().find(|it| it.1 == format);
    // Only Vulkan has BC1 without alpha.
    let stored = named.map_or(dds::Format::BC1_UNORM, |it| it.0);
    let size = dds::Size::new(surface.width, surface.height);
    let mut texels = vec![[0.0; 4]; size.pixels() as usize];
    let bytes = bytemuck::cast_slice_mut(&mut texels);
    dds_file::decode(&mut &*surface.data, stored, size, dds::ColorFormat::RGBA_F32, bytes)?;
    match format {
        Vk::BC1_RGB_UNORM_BLOCK => texels.iter_mut().for_each(|[.., alpha]| *alpha = 1.0),
        Vk::BC5_SNORM_BLOCK => texels.iter_mut().for_each(|[_, _, blue, _]| *blue = 0.0),
        _ => {}
    }
    Ok(texels)
}

fn unpack_etc_or_astc(surface: &Surface, format: Vk) -> Result<Vec<[f32; 4]>> {
    use texture2ddecoder as decoder;
    let (data, width, height) = (&*surface.data, surface.width as usize, surface.height as usize);
    let mut words = vec![u32::from_le_bytes([0, 0, 0, u8::MAX]); width * height];
    let decoded = match format {
        Vk::ETC2_R8G8B8_UNORM_BLOCK => decoder::decode_etc2_rgb(data, width, height, &mut words),
        Vk::ETC2_R8G8B8A1_UNORM_BLOCK => {
            decoder::decode_etc2_rgba1(data, width, height, &mut words)
        }
        Vk::ETC2_R8G8B8A8_UNORM_BLOCK => {
            decoder::decode_etc2_rgba8(data, width, height, &mut words)
        }
        _ => match format.block_size().filter(|_| is_of_family(format, TextureFamily::Astc)) {
            Some((x, y)) => {
                decoder::decode_astc(data, width, height, x.into(), y.into(), &mut words)
            }
            None => Err("export the image in another"),
        },
    };
    decoded.map_err(|why| anyhow!(why))?;
    let texels = words.into_iter().map(u32::to_le_bytes);
    Ok(texels.map(|[blue, green, red, alpha]| fractions([red, green, blue, alpha])).collect())
}

pub(super) fn fractions(texel: [u8; 4]) -> [f32; 4] {
    texel.map(|byte| f32::from(byte) / 255.0)
}
