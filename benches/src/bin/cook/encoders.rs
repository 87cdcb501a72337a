//! Runs each encoder on the same images of a real game, on all cores.

use crate::{
    Result,
    quality::{decode, psnr},
};
use block_compression::{BC7Settings, CompressionVariant, encode::compress_rgba8};
use ctt::{
    AlphaMode, ColorSpace, Container, ConvertSettings, Format, FormatDesc, ImageRef,
    PipelineOutput, Quality, SurfaceRef, TargetFormat, TextureKind, encoders::Encoder,
};
use image::RgbaImage;
use lip_assets::TextureFormat;
use lip_benches::{Table, files_in};
use std::{path::Path, thread, time::Instant};

/// One image in this many is taken.
const STEP: usize = 40;

enum Contender {
    Ctt(Encoder, Quality),
    Blocks(CompressionVariant),
}

impl Contender {
    fn encode(&self, image: &RgbaImage, format: TextureFormat) -> Result<Vec<u8>> {
        let (width, height) = image.dimensions();
        match self {
            Self::Ctt(encoder, quality) => {
                let surface = SurfaceRef {
                    data: image,
                    width,
                    height,
                    depth: 1,
                    stride: width * 4,
                    slice_stride: 0,
                };
                let desc = FormatDesc {
                    format: Format::R8G8B8A8_UNORM,
                    color_space: ColorSpace::Linear,
                    alpha: AlphaMode::Premultiplied,
                };
                let format = Format::new(format.vulkan)
                    .map(|format| TargetFormat::Compressed { format, encoder: encoder.clone() });
                let settings = ConvertSettings {
                    format,
                    container: Container::Raw,
                    quality: *quality,
                    ..Default::default()
                };
                match ctt::convert(
                    ImageRef { surfaces: vec![vec![surface]], kind: TextureKind::Texture2D, desc },
                    settings,
                )? {
                    PipelineOutput::Raw(mut image) => Ok(image.surfaces.remove(0).remove(0).data),
                    PipelineOutput::Encoded(_) => Err("it has made a file".into()),
                }
            }
            &Self::Blocks(variant) => {
                let (mut blocks, row) =
                    (vec![0; variant.blocks_byte_size(width, height)], width as usize * 16);
                let rows = (height as usize / 4).div_ceil(thread::available_parallelism()?.get());
                thread::scope(|scope| {
                    for (from, to) in image
                        .chunks(rows * row)
                        .zip(blocks.chunks_mut(rows * variant.bytes_per_row(width) as usize))
                    {
                        scope.spawn(move || {
                            compress_rgba8(
                                variant,
                                from,
                                to,
                                width,
                                (from.len() / row * 4) as u32,
                                width * 4,
                            )
                        });
                    }
                });
                Ok(blocks)
            }
        }
    }
}

pub(crate) fn measure(folder: &Path) -> Result<bool> {
    use {Contender::*, TextureFormat as F};
    let files = files_in(folder, &["png", "jpg"]).into_iter().step_by(STEP);
    let images = files.filter_map(|it| Some(image::open(it).ok()?.into_rgba8()));
    let images = Vec::from_iter(images.filter(|it| it.width() % 8 == 0 && it.height() % 8 == 0));
    let megatexels = images.iter().map(|it| it.len() as f64 / 4e6).sum::<f64>();
    let (bc7f, bc7e, intel, astc) = (
        || Encoder::Bc7f(Default::default()),
        || Encoder::Bc7enc(Default::default()),
        || Encoder::Intel(Default::default()),
        || Encoder::Astcenc(Default::default()),
    );
    let mut table = Table::new(["Encoder", "Format", "Million texels a second", "Mean PSNR"]);
    for (name, format, contender) in [
        ("ctt: BC7F, very fast", F::BC7, Ctt(bc7f(), Quality::VeryFast)),
        ("ctt: BC7F, basic", F::BC7, Ctt(bc7f(), Quality::Basic)),
        ("ctt: BC7F, very slow", F::BC7, Ctt(bc7f(), Quality::VerySlow)),
        ("ctt: bc7e, very fast", F::BC7, Ctt(bc7e(), Quality::VeryFast)),
        ("ctt: bc7e, basic", F::BC7, Ctt(bc7e(), Quality::Basic)),
        ("ctt: Intel, very fast", F::BC7, Ctt(intel(), Quality::VeryFast)),
        ("ctt: Intel, basic", F::BC7, Ctt(intel(), Quality::Basic)),
        (
            "block_compression, very fast",
            F::BC7,
            Blocks(CompressionVariant::BC7(BC7Settings::alpha_very_fast())),
        ),
        ("block_compression", F::BC1, Blocks(CompressionVariant::BC1)),
        ("ctt: Intel", F::BC1, Ctt(intel(), Quality::Basic)),
        ("block_compression", F::BC5, Blocks(CompressionVariant::BC5)),
        ("ctt: Intel", F::BC5, Ctt(intel(), Quality::Basic)),
        ("ctt: astcenc, fastest", F::ASTC_4X4, Ctt(astc(), Quality::UltraFast)),
        ("ctt: astcenc, fast", F::ASTC_4X4, Ctt(astc(), Quality::VeryFast)),
        ("ctt: astcenc, thorough", F::ASTC_4X4, Ctt(astc(), Quality::Slow)),
        ("ctt: astcenc, fast", F::ASTC_8X8, Ctt(astc(), Quality::VeryFast)),
    ] {
        let start = Instant::now();
        let encoded = images
            .iter()
            .map(|image| contender.encode(image, format))
            .collect::<Result<Vec<_>>>()?;
        let speed = megatexels / start.elapsed().as_secs_f64();
        // An image that comes out exact would outweigh all others.
        let qualities = images.iter().zip(&encoded).map(|(image, blocks)| {
            Ok(psnr(image.as_chunks().0, &decode(format, blocks, image.width(), image.height())?)
                .min(60.0))
        });
        let quality = qualities.sum::<Result<f64>>()? / images.len() as f64;
        table.row([
            name.into(),
            format.name().unwrap_or_default().into(),
            format!("{speed:.1}"),
            format!("{quality:.1} dB"),
        ]);
    }
    println!("{table}\n{} images with {megatexels:.1} million texels.", images.len());
    Ok(!images.is_empty())
}
