//! Makes mip levels. Colours are averaged in linear light and weighted by alpha, so that the
//! averages are correct.

use super::{
    TextureSettings, Usage,
    decode::{ChannelDepth, Image, Picture},
};
use anyhow::Result;
use fast_image_resize::{
    FilterType, PixelType, ResizeAlg, ResizeOptions, Resizer,
    images::{Image as Target, ImageRef},
};
use fast_srgb8::{f32_to_srgb8, srgb8_to_f32};

/// The weight of a transparent texel's colour. With a weight of 0, transparent areas would turn
/// black, and the black would bleed when sampled.
const LEAST_WEIGHT: f32 = 1.0 / 1024.0;

/// An image counts as a cut-out if at least this fraction of its texels is almost fully transparent
/// or opaque.
const CUT_OUT_SHARE: f64 = 0.8;

/// The number of levels in a full mip chain, from this longest side down to one texel.
pub(super) fn full_chain(longest_side: u32) -> u32 {
    longest_side.ilog2() + 1
}

/// How a picture's texels are converted to values that can be averaged, and back.
#[derive(Clone, Copy)]
pub(super) struct TexelConversion {
    is_srgb: bool,
    is_weighted: bool,
    is_normal: bool,
    flips_green: bool,
    /// The alpha cutoff, and the fraction of the first level's texels that reach it.
    coverage: Option<(f32, f64)>,
}

impl TexelConversion {
    pub(super) fn of(usage: Usage, picture: &Picture, settings: &TextureSettings) -> Self {
        let is_weighted = usage == Usage::Color
            && settings.alpha_is_opacity
            && !picture.is_premultiplied
            && !picture.is_opaque();
        let count = picture.texels().count() as f64;
        let share = |test: &dyn Fn(f32) -> bool| {
            picture.texels().filter(|it| test(it[3])).count() as f64 / count
        };
        let is_cut_out = || share(&|alpha| alpha <= 0.05 || alpha >= 0.95) >= CUT_OUT_SHARE;
        let cutoff = settings
            .alpha_cutoff
            .or_else(|| (is_weighted && is_cut_out()).then_some(TextureSettings::USUAL_CUTOFF));
        Self {
            is_srgb: usage == Usage::Color && picture.depth != ChannelDepth::Floats,
            is_weighted,
            is_normal: usage == Usage::Normal,
            flips_green: settings.flip_green,
            coverage: cutoff
                .filter(|&it| it > 0.0 && is_weighted)
                .map(|it| (it, share(&|alpha| alpha >= it))),
        }
    }

    fn prepare(self, [red, green, blue, alpha]: [f32; 4]) -> [f32; 4] {
        let green = if self.flips_green { 1.0 - green } else { green };
        let mut color = [red, green, blue]
            .map(|it| if it.is_nan() { 0.0 } else { it.clamp(-MAX_HALF, MAX_HALF) });
        if self.is_srgb {
            color = color.map(|it| srgb8_to_f32(to_byte(it)));
        }
        if self.is_normal {
            let [x, y, z] = color.map(|it| it * 2.0 - 1.0);
            // A map with two channels has no blue.
            color = [x, y, if z > 0.0 { z } else { (1.0 - x * x - y * y).max(0.0).sqrt() }];
        }
        let weight = if self.is_weighted { alpha + LEAST_WEIGHT } else { 1.0 };
        [color[0] * weight, color[1] * weight, color[2] * weight, alpha]
    }

    /// Undoes the alpha weighting of `prepare`, or renormalises a normal. Colours stay in linear
    /// light.
    fn finish(self, [red, green, blue, alpha]: [f32; 4]) -> [f32; 4] {
        if self.is_normal {
            let length = (red * red + green * green + blue * blue).sqrt().max(f32::MIN_POSITIVE);
            // Engines read z from a format that has blue, such as ASTC.
            let [x, y, z] = [red, green, blue].map(|it| it / length * 0.5 + 0.5);
            return [x, y, z, 1.0];
        }
        let weight = if self.is_weighted { alpha.max(0.0) + LEAST_WEIGHT } else { 1.0 };
        [red / weight, green / weight, blue / weight, alpha]
    }
}

/// The largest number that a 16-bit float holds.
const MAX_HALF: f32 = 65_504.0;

fn to_byte(fraction: f32) -> u8 {
    (fraction * 255.0 + 0.5) as u8
}

/// One mip level, in the form in which texels can be averaged.
pub(super) struct WorkingLevel {
    image: Image,
    conversion: TexelConversion,
    /// Whether the level was shrunk from a larger one, which blurs its alpha.
    is_shrunk: bool,
}

impl WorkingLevel {
    pub(super) fn new(mut image: Image, conversion: TexelConversion) -> Self {
        image.texels.iter_mut().for_each(|texel| *texel = conversion.prepare(*texel));
        Self { image, conversion, is_shrunk: false }
    }

    pub(super) fn size(&self) -> [u32; 2] {
        [self.image.width, self.image.height]
    }

    pub(super) fn resized(self, width: u32, height: u32) -> Result<Self> {
        let is_shrunk = self.is_shrunk || width < self.image.width || height < self.image.height;
        Ok(Self { image: self.image.resized(width, height)?, is_shrunk, ..self })
    }

    /// The texels in linear light.
    pub(super) fn floats(&self) -> impl Iterator<Item = [f32; 4]> {
        let scale = self.alpha_scale();
        self.image.texels.iter().map(move |&texel| {
            let [red, green, blue, alpha] = self.conversion.finish(texel);
            [red, green, blue, alpha * scale]
        })
    }

    /// The texels with 8 bits a channel, and colours in sRGB.
    pub(super) fn bytes(&self) -> impl Iterator<Item = [u8; 4]> {
        self.floats().map(|[red, green, blue, alpha]| match self.conversion.is_srgb {
            true => [f32_to_srgb8(red), f32_to_srgb8(green), f32_to_srgb8(blue), to_byte(alpha)],
            false => [red, green, blue, alpha].map(to_byte),
        })
    }

    /// The factor for alpha that lets the same fraction of texels pass the cutoff as in the first
    /// level. Without it, leaves and fences would thin out with distance.
    fn alpha_scale(&self) -> f32 {
        let Some((cutoff, wanted)) = self.conversion.coverage.filter(|_| self.is_shrunk) else {
            return 1.0;
        };
        let mut reaching = [0_usize; 257];
        self.image.texels.iter().for_each(|texel| reaching[usize::from(to_byte(texel[3]))] += 1);
        (0..256).rev().for_each(|alpha| reaching[alpha] += reaching[alpha + 1]);
        let wanted = (wanted * self.image.texels.len() as f64).round() as usize;
        // Among equally good thresholds, choose the one closest to the cutoff.
        let unscaled = (cutoff * 255.0).ceil() as usize;
        let best = (1..=255).min_by_key(|&alpha: &usize| {
            (reaching[alpha].abs_diff(wanted), alpha.abs_diff(unscaled))
        });
        best.map_or(1.0, |threshold| unscaled as f32 / threshold as f32)
    }
}

impl Image {
    /// Resizes the image. Halving averages 2 by 2 texels and reads nothing beyond the edges, so a
    /// tiling image gets no seam.
    pub(crate) fn resized(self, width: u32, height: u32) -> Result<Self> {
        if [width, height] == [self.width, self.height] {
            return Ok(self);
        }
        let divides = self.width.is_multiple_of(width) && self.height.is_multiple_of(height);
        let filter = if divides { FilterType::Box } else { FilterType::Bilinear };
        let options =
            ResizeOptions::new().resize_alg(ResizeAlg::Convolution(filter)).use_alpha(false);
        let mut texels = vec![[0.0; 4]; width as usize * height as usize];
        let from = ImageRef::new(
            self.width,
            self.height,
            bytemuck::cast_slice(&self.texels),
            PixelType::F32x4,
        )?;
        let mut to = Target::from_slice_u8(
            width,
            height,
            bytemuck::cast_slice_mut(&mut texels),
            PixelType::F32x4,
        )?;
        Resizer::new().resize(&from, &mut to, &options)?;
        Ok(Self { width, height, texels })
    }
}
