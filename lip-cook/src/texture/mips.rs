//! Shrinks images in a space where averages are right: linear light, weighted by alpha.

use super::{
    TextureSettings, Usage,
    decode::{Depth, Image, Picture},
};
use anyhow::Result;
use fast_image_resize::{
    FilterType, PixelType, ResizeAlg, ResizeOptions, Resizer,
    images::{Image as Target, ImageRef},
};
use fast_srgb8::{f32_to_srgb8, srgb8_to_f32};

/// The weight of a clear texel's colour. With none, clear areas would turn black, and bleed when sampled.
const LEAST_WEIGHT: f32 = 1.0 / 1024.0;

/// An image is a cut-out if at least this share of its texels are clear or solid.
const CUT_OUT_SHARE: f64 = 0.8;

/// How many levels an image has from this longest side down to one texel.
pub(super) fn full_chain(longest_side: u32) -> u32 {
    longest_side.ilog2() + 1
}

/// How a picture's numbers are turned into ones that can be averaged, and back.
#[derive(Clone, Copy)]
pub(super) struct Treatment {
    is_srgb: bool,
    is_weighted: bool,
    is_normal: bool,
    flips_green: bool,
    /// An alpha, and the share of the first level's texels that reach it.
    coverage: Option<(f32, f64)>,
}

impl Treatment {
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
            is_srgb: usage == Usage::Color && picture.depth != Depth::Floats,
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

    /// The texel again, in linear light.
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

/// One level on its way to the encoder.
pub(super) struct Working {
    image: Image,
    treatment: Treatment,
    /// Whether it has been made from a larger one, which has blurred its alpha.
    is_shrunk: bool,
}

impl Working {
    pub(super) fn new(mut image: Image, treatment: Treatment) -> Self {
        image.texels.iter_mut().for_each(|texel| *texel = treatment.prepare(*texel));
        Self { image, treatment, is_shrunk: false }
    }

    pub(super) fn size(&self) -> [u32; 2] {
        [self.image.width, self.image.height]
    }

    pub(super) fn resized(self, width: u32, height: u32) -> Result<Self> {
        let is_shrunk = self.is_shrunk || width < self.image.width || height < self.image.height;
        Ok(Self { image: self.image.resized(width, height)?, is_shrunk, ..self })
    }

    /// Its texels in linear light.
    pub(super) fn floats(&self) -> impl Iterator<Item = [f32; 4]> {
        let scale = self.alpha_scale();
        self.image.texels.iter().map(move |&texel| {
            let [red, green, blue, alpha] = self.treatment.finish(texel);
            [red, green, blue, alpha * scale]
        })
    }

    /// Its texels in 8 bits, with colours in sRGB.
    pub(super) fn bytes(&self) -> impl Iterator<Item = [u8; 4]> {
        self.floats().map(|[red, green, blue, alpha]| match self.treatment.is_srgb {
            true => [f32_to_srgb8(red), f32_to_srgb8(green), f32_to_srgb8(blue), to_byte(alpha)],
            false => [red, green, blue, alpha].map(to_byte),
        })
    }

    /// What alpha is multiplied by, so that as many texels pass the cutoff as in the first level.
    /// Leaves and fences would otherwise thin out with distance.
    fn alpha_scale(&self) -> f32 {
        let Some((cutoff, wanted)) = self.treatment.coverage.filter(|_| self.is_shrunk) else {
            return 1.0;
        };
        let mut reaching = [0_usize; 257];
        self.image.texels.iter().for_each(|texel| reaching[usize::from(to_byte(texel[3]))] += 1);
        (0..256).rev().for_each(|alpha| reaching[alpha] += reaching[alpha + 1]);
        let wanted = (wanted * self.image.texels.len() as f64).round() as usize;
        // Of the thresholds that are equally good, the one that changes least.
        let unscaled = (cutoff * 255.0).ceil() as usize;
        let best = (1..=255).min_by_key(|&alpha: &usize| {
            (reaching[alpha].abs_diff(wanted), alpha.abs_diff(unscaled))
        });
        best.map_or(1.0, |threshold| unscaled as f32 / threshold as f32)
    }
}

impl Image {
    /// Halving takes the mean of 2 by 2 texels. That reaches past no edge, so a tiling image gets no seam.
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
