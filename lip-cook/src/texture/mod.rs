//! Turns images into mip chains in the platform's formats.

mod container;
mod dds_file;
mod decode;
mod encode;
mod mips;
mod settings;
mod unpack;
mod usage;
mod write;

#[cfg(feature = "gltf")]
pub(crate) use decode::{Image, decode_one};
pub(crate) use settings::TextureSettings;
pub(crate) use usage::Usage;

use crate::{Importer, Step};
use anyhow::Result;
use decode::{Decoded, Picture};
use lip::Ref;
use lip_assets::{Texture, TextureLayout};
use mips::WorkingLevel;
use write::MipChain;

/// The importer's name, which is also that of its table in the settings.
pub(crate) const NAME: &str = "texture";

/// The importer's version. It is added to the version of each importer that embeds textures.
pub(crate) const VERSION: u32 = 2;

/// An image with fewer texels than this is left uncompressed without a warning.
const MIN_TEXELS_FOR_WARNING: u32 = 256 * 256;

pub(crate) fn importer() -> Importer {
    let importer = Importer::new(NAME, VERSION, |step| {
        let (settings, name) = (step.own_settings(NAME)?, step.name().to_owned());
        let bytes = step.read_source()?;
        let request =
            TextureRequest { name: &name, label: "", settings, guess: Usage::of_name(&name) };
        request.cook(step, &bytes)?;
        Ok(())
    });
    let patterns = ["*.png", "*.jpg", "*.jpeg", "*.webp", "*.tga", "*.hdr", "*.ktx2", "*.dds"];
    let importer = patterns.into_iter().fold(importer, Importer::files);
    Importer { may_be_part: true, ..importer.check_settings::<TextureSettings>() }
}

/// One texture that is to be added to a step's unit.
pub(crate) struct TextureRequest<'a> {
    pub(crate) name: &'a str,
    /// The prefix for warnings about this texture.
    pub(crate) label: &'a str,
    pub(crate) settings: TextureSettings,
    /// The usage that the file's name suggests.
    pub(crate) guess: Option<Usage>,
}

impl TextureRequest<'_> {
    pub(crate) fn cook(&self, step: &mut Step<'_>, file: &[u8]) -> Result<Ref<Texture>> {
        let chain = match decode::decode(step, file, self)? {
            Decoded::Ready(chain) => chain,
            Decoded::Picture(picture) => self.encode(step, picture)?,
        };
        Ok(chain.write(step.unit(), self.name, self.settings.stream)?)
    }

    /// Like `cook`, for an image that is already decoded.
    #[cfg(feature = "gltf")]
    pub(crate) fn cook_image(&self, step: &mut Step<'_>, image: Image) -> Result<Ref<Texture>> {
        let chain = self.encode(step, Picture::of(image))?;
        Ok(chain.write(step.unit(), self.name, self.settings.stream)?)
    }

    fn encode(&self, step: &mut Step<'_>, mut picture: Picture) -> Result<MipChain> {
        let (settings, usage) = (&self.settings, self.usage(step, &picture));
        let [width, height] = picture.fit_within(settings.max_size);
        let mut format =
            encode::choose(step.platform().textures(), settings.format, usage, &picture);
        let [block_width, block_height] = format.block.map(u32::from);
        let mut size = [width.next_multiple_of(block_width), height.next_multiple_of(block_height)];
        // Direct3D and WebGPU take only whole blocks in the first level.
        if size != [width, height] && settings.format.is_none() {
            if width * height >= MIN_TEXELS_FOR_WARNING {
                step.warn(format_args!(
                    "{}it stays uncompressed, since {width} by {height} is no multiple of \
                     {block_width}: resize it, or set `texture.format` to have it stretched",
                    self.label
                ));
            }
            format = encode::plain(usage, &picture);
            size = [width, height];
        }

        let full_chain = mips::full_chain(size[0].max(size[1]));
        let authored = picture.layers[0].len() as u32;
        let layout = TextureLayout {
            format,
            kind: picture.kind,
            premultiplied: picture.is_premultiplied,
            width: size[0],
            height: size[1],
            layers: picture.layers.len() as u32,
            levels: if !settings.mips {
                1
            } else if authored > 1 {
                authored.min(full_chain)
            } else {
                full_chain
            },
        };
        let conversion = mips::TexelConversion::of(usage, &picture, settings);
        let mut levels = vec![Vec::new(); layout.levels as usize];
        for images in picture.layers {
            let (mut images, mut finer) = (images.into_iter(), None::<WorkingLevel>);
            for (level, bytes) in (0..).zip(&mut levels) {
                let [width, height, _] = layout.extent(level);
                let image = match images.next() {
                    Some(authored) => WorkingLevel::new(authored, conversion),
                    None => finer.take().expect("each layer has a first level"),
                };
                let image = finer.insert(image.resized(width, height)?);
                bytes.extend(encode::encode(image, format, settings.quality)?);
            }
        }
        Ok(MipChain { layout, levels })
    }

    fn usage(&self, step: &mut Step<'_>, picture: &Picture) -> Usage {
        match (self.settings.usage, self.guess) {
            (Some(usage), _) => usage,
            // A name such as `button_normal.png` does not mean a normal map.
            (None, Some(Usage::Normal)) if !usage::looks_like_normals(&picture.layers[0][0]) => {
                step.warn("it is named like a normal map, and does not look like one, so it is cooked as colour: set `texture.usage`");
                Usage::Color
            }
            (None, guess) => guess.or(picture.usage).unwrap_or(Usage::Color),
        }
    }
}
