//! Shows the picture that the selection holds, once another thread has decoded it.

use super::style;
use crate::{
    browser::{Browser, Selection},
    document::Body,
    inspect::{Picture, find_picture, is_picture},
};
use egui::{Image, Panel, TextureHandle, TextureOptions, Ui};
use std::{ops::Range, sync::mpsc};

#[derive(Default)]
pub(super) struct Preview {
    /// Which bytes are shown, in which of the browser's versions.
    of: Option<(Range<usize>, u64)>,
    decoding: Option<mpsc::Receiver<Result<Picture, image::ImageError>>>,
    shown: Option<Result<(TextureHandle, String), String>>,
}

impl Preview {
    pub(super) fn show(&mut self, ui: &mut Ui, browser: &Browser, selection: &Selection) {
        let Some(bytes) = locate(selection) else { return };
        if let Some(Ok(decoded)) = self.decoding.as_ref().map(mpsc::Receiver::try_recv) {
            let load = |it: Picture| {
                (ui.ctx().load_texture("preview", it.pixels, TextureOptions::LINEAR), it.caption)
            };
            self.shown = Some(decoded.map(load).map_err(|error| error.to_string()));
            self.decoding = None;
        }
        // One picture is decoded at a time, however fast the selection moves.
        let of = Some((bytes.clone(), browser.version));
        if self.of != of && self.decoding.is_none() {
            let (sender, receiver) = mpsc::channel();
            let (content, ctx) = (selection.content.clone(), ui.ctx().clone());
            std::thread::spawn(move || {
                // Nobody listens if another file has been opened since.
                _ = sender.send(Picture::decode(&content.bytes()[bytes]));
                ctx.request_repaint();
            });
            *self = Self { of, decoding: Some(receiver), shown: None };
        }
        let panel = Panel::bottom("preview").resizable(true).default_size(300.0);
        panel.frame(style::inner_frame()).show(ui, |ui| {
            ui.take_available_space();
            match &self.shown {
                None => drop(ui.weak("Decoding the picture…")),
                Some(Err(error)) => drop(ui.colored_label(ui.visuals().error_fg_color, error)),
                Some(Ok((texture, caption))) => {
                    ui.label(caption);
                    let image = Image::new(texture).fit_to_exact_size(ui.available_size());
                    ui.vertical_centered(|ui| ui.add(image.bg_fill(ui.visuals().faint_bg_color)));
                }
            }
        });
    }
}

/// The picture in the selected value, or else in its item.
fn locate(selection: &Selection) -> Option<Range<usize>> {
    match &selection.content.body {
        Body::Value(item) => {
            find_picture(selection.spot()?.value).or_else(|| find_picture(item.root()))
        }
        Body::Raw(bytes) => is_picture(bytes).then_some(0..bytes.len()),
        _ => None,
    }
}
