//! A picture with its mips, channels, zoom and pixel values.

use crate::{
    export::Export,
    jobs::{Derived, Jobs, Shared},
    preview::{Channels, Crop, LevelChoice, Picture},
};
use egui::{
    Color32, ColorImage, ComboBox, DragValue, Label, Pos2, Rect, TextureFilter, TextureHandle,
    TextureOptions, Ui, Vec2, pos2, vec2,
};
use lip_assets::TextureKind;
use std::sync::Arc;

/// The minimum and maximum zoom, in points for each pixel.
const ZOOMS: [f32; 2] = [1.0 / 64.0, 128.0];
/// The uploaded crop is aligned to this many pixels, so that a small drag needs no new upload.
const CROP_GRID: u32 = 128;
const CHECK_SIZE: f32 = 8.0;

pub(super) struct PictureView {
    channels: Channels,
    /// The zoom in points for each pixel of the finest level, or `None` to fit the picture to the
    /// view.
    zoom: Option<f32>,
    /// The place in the picture, from 0 to 1, that is in the middle of the view.
    centre: Vec2,
    crop: Derived<(Shared<Picture>, Crop), Arc<ColorImage>>,
    texture: Option<TextureHandle>,
    checkerboard: Option<TextureHandle>,
}

impl Default for PictureView {
    fn default() -> Self {
        Self {
            channels: [true; 4],
            zoom: None,
            centre: Vec2::splat(0.5),
            crop: Derived::default(),
            texture: None,
            checkerboard: None,
        }
    }
}

fn size_of(picture: &Picture) -> Vec2 {
    vec2(picture.pixels.width() as f32, picture.pixels.height() as f32)
}

/// Every level is shown as large as the finest, so that they can be compared.
fn full_size(picture: &Picture) -> Vec2 {
    picture
        .texture
        .map_or(size_of(picture), |(layout, _)| vec2(layout.width as f32, layout.height as f32))
}

impl PictureView {
    pub(super) fn fit(&mut self) {
        self.zoom = None;
        self.centre = Vec2::splat(0.5);
    }

    /// Returns what the user has asked to export.
    pub(super) fn show(
        &mut self,
        ui: &mut Ui,
        jobs: &Jobs,
        picture: &Shared<Picture>,
        level_choice: &mut LevelChoice,
    ) -> Option<Export> {
        let is_exported =
            ui.horizontal_wrapped(|ui| self.controls(ui, picture, level_choice)).inner;
        let response = super::canvas(ui, "The picture", picture.warning.as_ref());
        let area = response.rect;

        let full = full_size(picture);
        let mut zoom = self.zoom.unwrap_or((area.size() / full).min_elem());
        if let Some(pointer) = response.hover_pos() {
            let factor = super::zoom_factor(ui);
            if factor != 1.0 {
                let before = zoom;
                zoom = (zoom * factor).clamp(ZOOMS[0], ZOOMS[1]);
                self.centre += (pointer - area.center()) / full * (1.0 / before - 1.0 / zoom);
                self.zoom = Some(zoom);
            }
        }
        self.centre = (self.centre - response.drag_delta() / (full * zoom))
            .clamp(Vec2::ZERO, Vec2::splat(1.0));
        if response.double_clicked() {
            self.fit();
        }
        let picture_rect =
            Rect::from_min_size(area.center() - self.centre * full * zoom, full * zoom);
        self.paint(ui, jobs, picture, picture_rect, area);

        let under = response.hover_pos().filter(|&pointer| picture_rect.contains(pointer));
        let under = under
            .map(|pointer| (pointer - picture_rect.min) / picture_rect.size() * size_of(picture));
        let pixel = under.and_then(|at| picture.describe(at.x as u32, at.y as u32));
        let caption = format!("{}, at {:.0}%", picture.caption, zoom * 100.0);
        ui.add(Label::new(pixel.unwrap_or(caption)).truncate());
        let picture = picture.clone();
        is_exported.then(|| Export::Picture(Arc::new(move || picture.pixels.clone())))
    }

    /// Returns whether the picture is to be exported.
    fn controls(&mut self, ui: &mut Ui, picture: &Picture, level_choice: &mut LevelChoice) -> bool {
        ui.spacing_mut().item_spacing.x = 3.0;
        ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
        if let Some((layout, level)) = picture.texture {
            let name = |level| {
                let [width, height, _] = layout.extent(level);
                format!("Mip {level}: {width} × {height}")
            };
            ComboBox::from_id_salt("mip").height(320.0).selected_text(name(level)).show_ui(
                ui,
                |ui| {
                    for choice in 0..layout.levels {
                        if ui.selectable_label(choice == level, name(choice)).clicked() {
                            level_choice.level = Some(choice);
                        }
                    }
                },
            );
            if let [_, _, layers @ (2..)] = layout.extent(level) {
                let label = ui.label(match layout.kind {
                    TextureKind::Flat => "Layer",
                    TextureKind::Cube => "Face",
                    TextureKind::Volume => "Slice",
                });
                ui.add(DragValue::new(&mut level_choice.layer).range(0..=layers - 1).speed(0.1))
                    .labelled_by(label.id);
            }
        }
        for (is_shown, name) in self.channels.iter_mut().zip(["R", "G", "B", "A"]) {
            ui.toggle_value(is_shown, name);
        }
        if ui.button("Fit").clicked() {
            self.fit();
        }
        if ui.button("1:1").clicked() {
            self.zoom = Some(size_of(picture).x / full_size(picture).x);
        }
        ui.button("Export…").clicked()
    }

    /// Paints the part of the picture that lies in `area`. The whole picture would cover
    /// `picture_rect`.
    fn paint(
        &mut self,
        ui: &Ui,
        jobs: &Jobs,
        picture: &Shared<Picture>,
        picture_rect: Rect,
        area: Rect,
    ) {
        let (painter, seen, size) =
            (ui.painter_at(area), picture_rect.intersect(area), size_of(picture));
        let checkerboard = self.checkerboard.get_or_insert_with(|| {
            let image = ColorImage::from_gray([2, 2], &[102, 153, 153, 102]);
            ui.ctx().load_texture("checks", image, TextureOptions::NEAREST_REPEAT)
        });
        let repeats = Rect::from_min_size(Pos2::ZERO, seen.size() / (2.0 * CHECK_SIZE));
        painter.image(checkerboard.id(), seen, repeats, Color32::WHITE);

        let per_pixel = picture_rect.size() / size;
        let step = 1
            << (1.0 / (per_pixel.min_elem() * ui.pixels_per_point())).log2().clamp(0.0, 12.0)
                as u32;
        let grid = CROP_GRID * step;
        let [min, max] = [seen.min, seen.max].map(|corner| (corner - picture_rect.min) / per_pixel);
        let crop = Crop {
            min: [0, 1].map(|axis| min[axis].min(size[axis] - 1.0) as u32 / grid * grid),
            max: [0, 1].map(|axis| {
                (max[axis].min(size[axis]) as u32 + 1).next_multiple_of(grid).min(size[axis] as u32)
            }),
            step,
            channels: self.channels,
        };
        let work =
            |(picture, crop): &(Shared<Picture>, Crop), _: &_| Ok(picture.crop(*crop).into());
        if self.crop.update(jobs, "Drawing", (picture.clone(), crop), work) {
            let options =
                TextureOptions { minification: TextureFilter::Linear, ..TextureOptions::NEAREST };
            self.texture = self
                .crop
                .value()
                .map(|image| ui.ctx().load_texture("picture", image.clone(), options));
        }
        // Until the new crop is ready, draw the old one at its own place in the picture.
        if let Some(((of, crop), texture)) = self.crop.input().zip(self.texture.as_ref()) {
            let at = |[x, y]: [u32; 2]| {
                picture_rect.min + vec2(x as f32, y as f32) / size_of(of) * picture_rect.size()
            };
            let all = Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0));
            painter.image(
                texture.id(),
                Rect::from_min_max(at(crop.min), at(crop.max)),
                all,
                Color32::WHITE,
            );
        }
    }
}
