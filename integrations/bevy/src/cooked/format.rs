//! A cooked texture's layout in wgpu's terms.

use bevy_image::CompressedImageFormats;
use lip_assets::{TextureFormat as Cooked, TextureKind, TextureLayout};
use wgpu_types::{
    AstcBlock, AstcChannel, Extent3d, TextureDescriptor, TextureDimension, TextureFormat,
    TextureUsages, TextureViewDescriptor, TextureViewDimension,
};

pub(crate) type Descriptor = TextureDescriptor<Option<&'static str>, &'static [TextureFormat]>;

/// The texture that has the levels from `first_level` on, or why this GPU can have none.
pub(crate) fn descriptor(
    layout: &TextureLayout,
    first_level: u32,
    supported: CompressedImageFormats,
) -> Result<Descriptor, String> {
    let Some(format) = format(layout.format) else {
        return Err(format!(
            "the plugin does not know Vulkan's format {}\n  give the file `importer = \"raw\"` in lip-cook.toml",
            layout.format.vulkan
        ));
    };
    if !supported.supports(format) {
        return Err(format!(
            "this GPU cannot sample {format:?}\n  cook for it with `--textures bc`, `astc` or `plain`"
        ));
    }
    let [width, height, layers] = layout.extent(first_level);
    let (block_width, block_height) = format.block_dimensions();
    if !width.is_multiple_of(block_width) || !height.is_multiple_of(block_height) {
        return Err(format!(
            "{width} by {height} texels are no whole blocks of {format:?}\n  cook it with `texture.format = \"plain\"`"
        ));
    }
    let is_volume = layout.kind == TextureKind::Volume;
    Ok(Descriptor {
        label: None,
        size: Extent3d { width, height, depth_or_array_layers: layers },
        mip_level_count: layout.levels - first_level,
        sample_count: 1,
        dimension: if is_volume { TextureDimension::D3 } else { TextureDimension::D2 },
        format,
        usage: TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_SRC | TextureUsages::COPY_DST,
        view_formats: &[],
    })
}

/// The view that a texture needs, if the default one would be wrong.
pub(crate) fn view(layout: &TextureLayout) -> Option<TextureViewDescriptor<Option<&'static str>>> {
    let dimension = match layout.layers {
        6 => TextureViewDimension::Cube,
        _ => TextureViewDimension::CubeArray,
    };
    let view = TextureViewDescriptor { dimension: Some(dimension), ..Default::default() };
    (layout.kind == TextureKind::Cube).then_some(view)
}

fn format(cooked: Cooked) -> Option<TextureFormat> {
    let astc = |block, channel| TextureFormat::Astc { block, channel };
    Some(match cooked {
        Cooked::R8 => TextureFormat::R8Unorm,
        Cooked::RG8 => TextureFormat::Rg8Unorm,
        Cooked::RGBA8 => TextureFormat::Rgba8Unorm,
        Cooked::RGBA8_SRGB => TextureFormat::Rgba8UnormSrgb,
        Cooked::R16 => TextureFormat::R16Unorm,
        Cooked::RGBA16_FLOAT => TextureFormat::Rgba16Float,
        Cooked::BC1 => TextureFormat::Bc1RgbaUnorm,
        Cooked::BC1_SRGB => TextureFormat::Bc1RgbaUnormSrgb,
        Cooked::BC2 => TextureFormat::Bc2RgbaUnorm,
        Cooked::BC2_SRGB => TextureFormat::Bc2RgbaUnormSrgb,
        Cooked::BC3 => TextureFormat::Bc3RgbaUnorm,
        Cooked::BC3_SRGB => TextureFormat::Bc3RgbaUnormSrgb,
        Cooked::BC4 => TextureFormat::Bc4RUnorm,
        Cooked::BC5 => TextureFormat::Bc5RgUnorm,
        Cooked::BC6H => TextureFormat::Bc6hRgbUfloat,
        Cooked::BC7 => TextureFormat::Bc7RgbaUnorm,
        Cooked::BC7_SRGB => TextureFormat::Bc7RgbaUnormSrgb,
        Cooked::ASTC_4X4 => astc(AstcBlock::B4x4, AstcChannel::Unorm),
        Cooked::ASTC_4X4_SRGB => astc(AstcBlock::B4x4, AstcChannel::UnormSrgb),
        Cooked::ASTC_8X8 => astc(AstcBlock::B8x8, AstcChannel::Unorm),
        Cooked::ASTC_8X8_SRGB => astc(AstcBlock::B8x8, AstcChannel::UnormSrgb),
        _ => return None,
    })
}
