//! Cooks, packs and loads a game's images, and holds each against its source with an independent decoder.

use crate::{Result, cook};
use lip::Storage;
use lip_assets::{Texture, TextureFormat};
use lip_benches::{Table, Unit, median};
use lip_cook::Cooker;
use lip_stream::{Loader, Mount, Priority};
use std::{collections::BTreeMap, path::Path, time::Instant};

/// A texture that is worse than this has not been encoded, but garbled. White noise gets 17 dB.
const LEAST_PSNR: f64 = 15.0;

/// The texels of an image in `format`, and how many of their channels count.
pub(crate) fn decode(
    format: TextureFormat,
    bytes: &[u8],
    width: u32,
    height: u32,
) -> Result<(Vec<[u8; 4]>, usize)> {
    use {TextureFormat as F, texture2ddecoder as decoder};
    let (width, height) = (width as usize, height as usize);
    let mut words = vec![0; width * height];
    let (decoded, channels) = match format {
        F::RGBA8 | F::RGBA8_SRGB => return Ok((bytes.as_chunks().0.to_vec(), 4)),
        F::RG8 => return Ok((bytes.chunks(2).map(|it| [it[0], it[1], 0, 0]).collect(), 2)),
        F::BC1 => (decoder::decode_bc1(bytes, width, height, &mut words), 3),
        F::BC5 => (decoder::decode_bc5(bytes, width, height, &mut words), 2),
        F::BC7 | F::BC7_SRGB => (decoder::decode_bc7(bytes, width, height, &mut words), 4),
        _ => (
            decoder::decode_astc(
                bytes,
                width,
                height,
                format.block[0].into(),
                format.block[1].into(),
                &mut words,
            ),
            4,
        ),
    };
    decoded?;
    Ok((
        words
            .into_iter()
            .map(u32::to_le_bytes)
            .map(|[blue, green, red, alpha]| [red, green, blue, alpha])
            .collect(),
        channels,
    ))
}

/// The peak signal-to-noise ratio in decibels, and at most 99. Alpha counts only if the source has any.
pub(crate) fn psnr(source: &[[u8; 4]], (decoded, channels): &(Vec<[u8; 4]>, usize)) -> f64 {
    let channels = (*channels).min(if source.iter().all(|it| it[3] == u8::MAX) { 3 } else { 4 });
    let errors = source
        .iter()
        .zip(decoded)
        .flat_map(|(a, b)| (0..channels).map(|it| u64::from(a[it].abs_diff(b[it])).pow(2)));
    (10.0 * (255.0 * 255.0 * (source.len() * channels) as f64 / errors.sum::<u64>() as f64).log10())
        .min(99.0)
}

/// A shader works out z from x and y, so it is the unit vector that a normal map must keep.
fn as_unit_normal(texel: [u8; 4]) -> [u8; 4] {
    let [x, y, z, _] = texel.map(|it| f32::from(it) / 127.5 - 1.0);
    let length = (x * x + y * y + z.max(0.0).powi(2)).sqrt().max(if z > 0.0 { 0.0 } else { 1.0 });
    [x, y, z, 1.0].map(|it| (it / length * 127.5 + 128.0) as u8)
}

pub(crate) fn measure(folder: &Path) -> Result<bool> {
    let scratch = tempfile::tempdir()?;
    let [output, archive] = ["out", "game.lipa"].map(|it| scratch.path().join(it));
    let start = Instant::now();
    let report = cook(&Cooker::new(folder, &output))?;
    println!(
        "{} sources cook in {}.\n",
        report.steps.len(),
        Unit::Seconds.format(start.elapsed().as_secs_f64())
    );
    lip_pack::FolderPacker::new().pack(&output, &archive)?;
    let mut loader = Loader::new(Storage::with_capacity(256 << 20))?;
    loader.mount(Mount::open(archive)?);

    let mut by_format = BTreeMap::<_, Vec<f64>>::new();
    let [mut sources, mut units, mut in_gpu, mut as_rgba] = [0; 4];
    for name in loader.mounted::<Texture>().into_iter().filter_map(|it| it.name) {
        let handle = loader.load::<Texture>(&name);
        loader.wait(&handle)?;
        let texture = loader.storage()[handle.reference()].clone();
        let pieces = Vec::from_iter(
            texture
                .fine
                .iter()
                .flatten()
                .map(|it| it.to_ref())
                .chain(texture.coarse.iter().copied()),
        );
        let all = loader.load_all(pieces.iter().map(|it| it.id()), Priority::Normal);
        loader.wait(&all)?;
        let uploads = pieces.iter().flat_map(|&it| loader.storage()[it].uploads());
        let finest =
            Vec::from_iter(uploads.filter(|it| it.0.level == 0).flat_map(|it| it.1).copied());

        let (layout, file) = (texture.layout, std::fs::read(folder.join(&name))?);
        let decoded = decode(layout.format, &finest, layout.width, layout.height)?;
        let mut source = image::load_from_memory(&file)?.into_rgba8().as_chunks().0.to_vec();
        if decoded.1 == 2 {
            source.iter_mut().for_each(|texel| *texel = as_unit_normal(*texel));
        }
        let quality = psnr(&source, &decoded);
        if quality < 28.0 {
            println!("{name} has only {quality:.1} dB.");
        }
        by_format.entry(layout.format.name().unwrap_or_default()).or_default().push(quality);
        sources += file.len() as u64;
        units += std::fs::metadata(output.join(name + ".lip"))?.len();
        in_gpu += layout.size_from(0);
        as_rgba +=
            lip_assets::TextureLayout { format: TextureFormat::RGBA8, ..layout }.size_from(0);
    }
    let mut table = Table::new(["Format", "Textures", "Median PSNR", "Worst"]);
    for (format, all) in &mut by_format {
        table.row([
            format.to_string(),
            all.len().to_string(),
            format!("{:.1} dB", median(all)),
            format!("{:.1} dB", all[0]),
        ]);
    }
    let [sources, units, in_gpu, as_rgba] =
        [sources, units, in_gpu, as_rgba].map(|it| Unit::Bytes.format(it as f64));
    println!(
        "{table}\nThe images take {sources}, their units {units}, and all mips {in_gpu} on the GPU. As RGBA they would take {as_rgba}."
    );
    Ok(by_format.values().all(|all| all[0] > LEAST_PSNR))
}
