//! A decoded image, with the exact values of its pixels, and cropping to the visible part.

use super::{PixelFormat, RawLayout};
use crate::{
    Failure,
    limits::{MAX_PICTURE_BYTES, MAX_PICTURE_SIDE},
};
use dds::{ColorFormat, DecodeOptions, ImageViewMut, Precision, Size};
use egui::{Color32, ColorImage, ecolor};
use image::{ImageFormat, ImageReader, Limits, RgbaImage};
use lip_assets::TextureLayout;
use std::io::Cursor;

pub(crate) struct Picture {
    pub(crate) pixels: RgbaImage,
    /// The picture's format and size, as text.
    pub(crate) caption: String,
    /// The layout of the texture that the picture is from, and the picture's mip level.
    pub(crate) texture: Option<(TextureLayout, u32)>,
    /// Why the picture is not of the level that was asked for.
    pub(crate) warning: Option<String>,
    /// The stored bytes, if their format has more than 8 bits a channel.
    exact: Option<(PixelFormat, Vec<u8>)>,
}

/// Whether red, green, blue and alpha are shown.
pub(crate) type Channels = [bool; 4];

/// A rectangle of a picture, scaled down to one pixel for each square of `step` by `step`.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Crop {
    pub(crate) min: [u32; 2],
    pub(crate) max: [u32; 2],
    pub(crate) step: u32,
    pub(crate) channels: Channels,
}

fn file_format(bytes: &[u8]) -> Option<(ImageFormat, &'static str)> {
    match image::guess_format(bytes).ok()? {
        ImageFormat::Png => Some((ImageFormat::Png, "PNG")),
        ImageFormat::Jpeg => Some((ImageFormat::Jpeg, "JPEG")),
        _ => None,
    }
}

pub(super) fn is_file(bytes: &[u8]) -> bool {
    file_format(bytes).is_some()
}

/// Fails if an image with `pixel_size` bytes for each pixel would exceed the limits.
pub(super) fn check_size(width: u32, height: u32, pixel_size: u64) -> Result<(), Failure> {
    let bytes = (u64::from(width) * u64::from(height)).saturating_mul(pixel_size);
    if width.max(height) > MAX_PICTURE_SIDE || bytes > MAX_PICTURE_BYTES {
        return Err(format!("{width} × {height} pixels are too many to show").into());
    }
    Ok(())
}

impl Picture {
    pub(super) fn of_file(bytes: &[u8]) -> Result<Self, Failure> {
        let (format, name) = file_format(bytes).ok_or("it is no PNG or JPEG")?;
        let mut limits = Limits::default();
        limits.max_image_width = Some(MAX_PICTURE_SIDE);
        limits.max_image_height = Some(MAX_PICTURE_SIDE);
        limits.max_alloc = Some(MAX_PICTURE_BYTES);
        let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
        reader.limits(limits);
        let image = reader.decode()?;
        check_size(image.width(), image.height(), 4)?;
        let caption = format!("{name}, {} × {}", image.width(), image.height());
        Ok(Self { pixels: image.into_rgba8(), caption, texture: None, warning: None, exact: None })
    }

    /// Decodes as many whole rows as `bytes` holds.
    pub(super) fn of_raw(bytes: &[u8], layout: RawLayout) -> Result<Self, Failure> {
        let RawLayout { format, width, skip } = layout;
        let bytes = bytes.get(skip..).unwrap_or_default();
        let fits = |&height: &u32| format.image_size(width, height) <= bytes.len() as u64;
        let height = (1..=MAX_PICTURE_SIDE).take_while(fits).last();
        let height =
            height.ok_or_else(|| format!("{} bytes are less than one row", bytes.len()))?;
        let (used, rest) = bytes.split_at(format.image_size(width, height) as usize);
        let mut picture = Self::decode(used.into(), format, width, height)?;
        if !rest.is_empty() {
            picture.caption +=
                &format!(", and {} more", crate::inspect::text::count(rest.len(), "byte"));
        }
        Ok(picture)
    }

    pub(super) fn decode(
        bytes: Vec<u8>,
        format: PixelFormat,
        width: u32,
        height: u32,
    ) -> Result<Self, Failure> {
        let precision = format.decoder.precision();
        let is_float = precision == Precision::F32;
        let colour = if is_float { ColorFormat::RGBA_F32 } else { ColorFormat::RGBA_U8 };
        check_size(width, height, colour.bytes_per_pixel().into())?;
        let size = Size::new(width, height);
        let mut decoded = vec![0; size.pixels() as usize * usize::from(colour.bytes_per_pixel())];
        let view = ImageViewMut::new(&mut decoded, size, colour).ok_or("it has no pixels")?;
        dds::decode(&mut &bytes[..], view, format.decoder, &DecodeOptions::default())?;
        if is_float {
            // Floats are linear light.
            let to_byte = |(index, &number): (usize, &[u8; 4])| match f32::from_ne_bytes(number) {
                alpha if index % 4 == 3 => ecolor::linear_u8_from_linear_f32(alpha),
                light => ecolor::gamma_u8_from_linear_f32(light),
            };
            decoded = decoded.as_chunks().0.iter().enumerate().map(to_byte).collect();
        }
        Ok(Self {
            pixels: RgbaImage::from_raw(width, height, decoded).ok_or("it has no pixels")?,
            caption: format!("{}, {width} × {height}", format.name),
            texture: None,
            warning: None,
            exact: (precision != Precision::U8).then_some((format, bytes)),
        })
    }

    /// The channels of one pixel as text: bytes, or floats if the format is more precise.
    pub(crate) fn describe(&self, x: u32, y: u32) -> Option<String> {
        let bytes = self.pixels.get_pixel_checked(x, y)?.0;
        let numbers = match &self.exact {
            None => bytes.map(|byte| byte.to_string()),
            Some((format, stored)) => {
                let mut floats = [[0; 4]; 4];
                let one = Size::new(1, 1);
                let view =
                    ImageViewMut::new(floats.as_flattened_mut(), one, ColorFormat::RGBA_F32)?;
                let (at, size) =
                    (dds::Offset::new(x, y), Size::new(self.pixels.width(), self.pixels.height()));
                let options = DecodeOptions::default();
                dds::decode_rect(
                    &mut Cursor::new(stored),
                    view,
                    at,
                    size,
                    format.decoder,
                    &options,
                )
                .ok()?;
                floats.map(|number| f32::from_ne_bytes(number).to_string())
            }
        };
        let [red, green, blue, alpha] = numbers;
        Some(format!("{x}, {y}:  R {red}  G {green}  B {blue}  A {alpha}"))
    }

    pub(crate) fn crop(&self, crop: Crop) -> ColorImage {
        let Crop { min, max, step, channels } = crop;
        let starts = |axis: usize| (min[axis]..max[axis]).step_by(step as usize);
        let pixel = |left: u32, top: u32| {
            let (mut sum, mut count) = ([0_u64; 4], 0);
            for y in top..(top + step).min(max[1]) {
                for x in left..(left + step).min(max[0]) {
                    let colour = filtered(self.pixels.get_pixel(x, y).0, channels).to_array();
                    sum.iter_mut().zip(colour).for_each(|(sum, byte)| *sum += u64::from(byte));
                    count += 1;
                }
            }
            let [red, green, blue, alpha] = sum.map(|sum| (sum / count) as u8);
            Color32::from_rgba_premultiplied(red, green, blue, alpha)
        };
        let pixels = starts(1).flat_map(|top| starts(0).map(move |left| pixel(left, top)));
        ColorImage::new([starts(0).len(), starts(1).len()], pixels.collect())
    }
}

/// Hides the channels that are switched off. A single channel is shown in grey.
fn filtered(pixel: [u8; 4], channels: Channels) -> Color32 {
    let mut shown = (0..4).filter(|&channel| channels[channel]);
    if let (Some(only), None) = (shown.next(), shown.next()) {
        return Color32::from_gray(pixel[only]);
    }
    let or = |channel: usize, hidden| if channels[channel] { pixel[channel] } else { hidden };
    Color32::from_rgba_unmultiplied(or(0, 0), or(1, 0), or(2, 0), or(3, u8::MAX))
}
