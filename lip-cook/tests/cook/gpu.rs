//! A GPU in memory, which asserts the promises of the mip streamer, and an independent decoder.

use lip::{Ref, Storage};
use lip_assets::{Region, Texture, TextureFormat, TextureLayout, TextureUploader};
use std::collections::{BTreeMap, HashMap};

pub(crate) struct GpuTexture {
    layout: TextureLayout,
    /// For each level that has memory, the bytes of each region by its layer and row.
    levels: BTreeMap<u32, BTreeMap<(u32, u32), Vec<u8>>>,
    pub(crate) shown: Option<u32>,
    /// Whether `show` has been called since the last `resize`.
    pub(crate) has_view: bool,
}

impl GpuTexture {
    pub(crate) fn level(&self, level: u32) -> Vec<u8> {
        self.levels[&level].values().flatten().copied().collect()
    }
}

#[derive(Default)]
pub(crate) struct Gpu {
    pub(crate) textures: HashMap<Ref<Texture>, GpuTexture>,
    /// The most memory that it has had at any moment.
    pub(crate) peak: u64,
    /// How often a texture has lost a level that it had shown.
    pub(crate) losses: usize,
}

impl Gpu {
    pub(crate) fn bytes(&self) -> u64 {
        self.textures
            .values()
            .flat_map(|it| it.levels.keys().map(|&level| it.layout.level_size(level)))
            .sum()
    }
}

impl TextureUploader for Gpu {
    fn create(&mut self, texture: Ref<Texture>, layout: &TextureLayout, first_level: u32) {
        let new =
            GpuTexture { layout: *layout, levels: BTreeMap::new(), shown: None, has_view: false };
        assert!(self.textures.insert(texture, new).is_none());
        self.resize(texture, layout, first_level);
    }

    fn resize(&mut self, texture: Ref<Texture>, layout: &TextureLayout, first_level: u32) {
        let own = self.textures.get_mut(&texture).unwrap();
        assert!(own.layout == *layout && own.shown.is_none_or(|shown| shown >= first_level));
        let [width, height, _] = layout.extent(first_level);
        assert!(
            width % u32::from(layout.format.block[0]) == 0
                && height % u32::from(layout.format.block[1]) == 0
        );
        own.has_view = false;
        own.levels = (first_level..layout.levels)
            .map(|it| (it, own.levels.remove(&it).unwrap_or_default()))
            .collect();
        self.peak = self.peak.max(self.bytes());
    }

    fn upload(&mut self, texture: Ref<Texture>, region: &Region, bytes: &[u8]) {
        let own = self.textures.get_mut(&texture).unwrap();
        assert!(own.layout.contains(region) && bytes.len() == region.size as usize);
        own.levels.get_mut(&region.level).unwrap().insert((region.layer, region.y), bytes.into());
    }

    fn show(&mut self, texture: Ref<Texture>, first_level: u32) {
        let own = self.textures.get_mut(&texture).unwrap();
        for level in first_level..own.layout.levels {
            assert_eq!(
                own.levels[&level].values().map(Vec::len).sum::<usize>() as u64,
                own.layout.level_size(level)
            );
        }
        own.has_view = true;
        self.losses +=
            usize::from(own.shown.replace(first_level).is_some_and(|before| before < first_level));
    }

    fn destroy(&mut self, texture: Ref<Texture>) {
        self.textures.remove(&texture).unwrap();
    }
}

/// The blocks of one level, from a storage that has all items.
pub(crate) fn level_bytes(storage: &Storage, texture: &Texture, level: u32) -> Vec<u8> {
    let fine = texture.fine.iter().flatten().map(|it| it.to_ref());
    let uploads = fine.chain(texture.coarse.iter().copied()).flat_map(|it| storage[it].uploads());
    uploads.filter(|it| it.0.level == level).flat_map(|it| it.1).copied().collect()
}

/// The texels of a level's first layer. No encoder of the cooker shares code with this decoder.
pub(crate) fn texels(storage: &Storage, texture: &Texture, level: u32) -> Vec<[u8; 4]> {
    use {TextureFormat as F, texture2ddecoder as decoder};
    let (bytes, [width, height, _]) =
        (level_bytes(storage, texture, level), texture.layout.extent(level));
    let (width, height, format) = (width as usize, height as usize, texture.layout.format);
    let mut words = vec![0xff00_0000; width * height];
    match format {
        F::RGBA8 | F::RGBA8_SRGB => return bytes.as_chunks().0[..width * height].to_vec(),
        F::RG8 => return bytes.chunks(2).map(|it| [it[0], it[1], 0, 255]).collect(),
        F::R8 => return bytes.iter().map(|&red| [red, 0, 0, 255]).collect(),
        F::BC1 | F::BC1_SRGB => decoder::decode_bc1a(&bytes, width, height, &mut words),
        F::BC3 | F::BC3_SRGB => decoder::decode_bc3(&bytes, width, height, &mut words),
        F::BC4 => decoder::decode_bc4(&bytes, width, height, &mut words),
        F::BC5 => decoder::decode_bc5(&bytes, width, height, &mut words),
        F::BC7 | F::BC7_SRGB => decoder::decode_bc7(&bytes, width, height, &mut words),
        _ => decoder::decode_astc(
            &bytes,
            width,
            height,
            format.block[0].into(),
            format.block[1].into(),
            &mut words,
        ),
    }
    .unwrap();
    words
        .into_iter()
        .map(u32::to_le_bytes)
        .map(|[blue, green, red, alpha]| [red, green, blue, alpha])
        .collect()
}

/// The peak signal-to-noise ratio of the first `channels`, in decibels.
pub(crate) fn psnr(a: &[[u8; 4]], b: &[[u8; 4]], channels: usize) -> f64 {
    assert_eq!(a.len(), b.len());
    let errors = a
        .iter()
        .zip(b)
        .flat_map(|(a, b)| (0..channels).map(|it| f64::from(a[it].abs_diff(b[it])).powi(2)));
    10.0 * (255.0 * 255.0 * (a.len() * channels) as f64 / errors.sum::<f64>()).log10()
}
