//! Finds and decodes the PNG and JPEG files that blocks of bytes hold.

use crate::limits::{MAX_PICTURE_BYTES, MAX_PICTURE_SIDE};
use image::{ImageError, ImageFormat, ImageReader, Limits};
use lip::value::{Value, View};
use std::{io::Cursor, ops::Range};

/// How many values are looked at in the search for a picture.
const SEARCHED: usize = 256;
/// A preview has no more pixels along a side than every GPU takes.
const PREVIEW_SIDE: u32 = 1024;

pub(crate) struct Picture {
    pub(crate) pixels: egui::ColorImage,
    /// Its format and its full size.
    pub(crate) caption: String,
}

fn format(bytes: &[u8]) -> Option<(ImageFormat, &'static str)> {
    match image::guess_format(bytes).ok()? {
        ImageFormat::Png => Some((ImageFormat::Png, "PNG")),
        ImageFormat::Jpeg => Some((ImageFormat::Jpeg, "JPEG")),
        _ => None,
    }
}

pub(crate) fn is_picture(bytes: &[u8]) -> bool {
    format(bytes).is_some()
}

/// Where the first picture is that `value` holds near its top.
pub(crate) fn find_picture(value: Value<'_>) -> Option<Range<usize>> {
    let mut walk = value.walk();
    for _ in 0..SEARCHED {
        let value = walk.next()?.value;
        if value.text_range().is_none()
            && let View::Elements(elements) = value.view()
            && elements.get(0).is_some_and(|it| it.ty().is_uniform())
        {
            if is_picture(elements.bytes()) {
                return Some(elements.range());
            }
            walk.skip_parts();
        }
    }
    None
}

impl Picture {
    pub(crate) fn decode(bytes: &[u8]) -> Result<Self, ImageError> {
        let (format, name) = format(bytes).unwrap_or((ImageFormat::Png, "PNG"));
        let mut limits = Limits::default();
        limits.max_image_width = Some(MAX_PICTURE_SIDE);
        limits.max_image_height = Some(MAX_PICTURE_SIDE);
        limits.max_alloc = Some(MAX_PICTURE_BYTES);
        let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
        reader.limits(limits);
        let mut image = reader.decode()?;
        let caption = format!("{name}, {} × {}", image.width(), image.height());
        if image.width().max(image.height()) > PREVIEW_SIDE {
            image = image.thumbnail(PREVIEW_SIDE, PREVIEW_SIDE);
        }
        let size = [image.width() as usize, image.height() as usize];
        let pixels = egui::ColorImage::from_rgba_unmultiplied(size, &image.into_rgba8());
        Ok(Self { pixels, caption })
    }
}
