//! The preview of the selection, which is shown once a job has decoded it.

mod picture;
mod scene;

use super::widgets;
use crate::{
    browser::{Browser, Selection},
    command::{Command, Output, Pane, Purpose},
    document::Location,
    export::Export,
    inspect::colours_in,
    jobs::Derived,
    limits::MAX_PICTURE_SIDE,
    preview::{
        DecodedPreview, FORMATS, LevelChoice, PreviewRequest, RawLayout, Subject, chosen_bytes,
    },
};
use egui::{
    Color32, ComboBox, DragValue, Label, Response, RichText, ScrollArea, Sense, Ui, WidgetInfo,
    WidgetType, color_picker, vec2,
};
use std::ops::Range;

#[derive(Default)]
pub(super) struct Preview {
    /// What can be previewed in the selection. It is cached until the selection changes.
    found: Option<PreviewContent>,
    /// How to read bytes, while the user wants to see them as an image.
    raw: Option<RawLayout>,
    level_choice: LevelChoice,
    shown: Derived<PreviewRequest, DecodedPreview>,
    picture: picture::PictureView,
    scene: scene::SceneView,
}

struct PreviewContent {
    /// The selection, and the browser's version.
    of: (Location, u64),
    subject: Option<Subject>,
    bytes: Range<usize>,
    colours: Vec<(String, Color32)>,
}

impl Preview {
    pub(super) fn has_subject(&mut self, browser: &Browser, selection: &Selection) -> bool {
        self.find_content(browser, selection);
        let has_one = |found: &PreviewContent| found.subject.is_some() || !found.colours.is_empty();
        self.raw.is_some() || self.found.as_ref().is_some_and(has_one)
    }

    /// Whether the preview shows only colour swatches.
    pub(super) fn is_small(&self) -> bool {
        self.raw.is_none() && self.found.as_ref().is_some_and(|found| found.subject.is_none())
    }

    fn find_content(&mut self, browser: &Browser, selection: &Selection) {
        let (of, content) = ((selection.location.clone(), browser.version), &selection.content);
        if content.is_pending() || self.found.as_ref().is_some_and(|found| found.of == of) {
            return;
        }
        let member_row = selection.member_row();
        let subject = Subject::of(of.0.key, content, member_row.as_ref());
        let colours = content.value().map(|item| colours_in(item.root(), &of.0.address));
        let colours = colours.filter(|colours| !colours.is_empty());
        let colours =
            colours.or_else(|| Some(colours_in(content.value()?.root(), &[]))).unwrap_or_default();
        if let Some(old) = &self.found {
            // Keep the raw layout for an item of the same type, which probably stores its pixels in
            // the same way.
            self.raw.take_if(|_| old.of.0.key.id.type_hash() != of.0.key.id.type_hash());
            if (&old.subject, old.of.0.key) != (&subject, of.0.key) {
                self.level_choice = LevelChoice::default();
                self.picture.fit();
                self.scene.fit();
            }
        }
        self.found = Some(PreviewContent {
            of,
            subject,
            bytes: chosen_bytes(content, member_row.as_ref()),
            colours,
        });
    }

    pub(super) fn show(
        &mut self,
        ui: &mut Ui,
        browser: &Browser,
        selection: &Selection,
        commands: &mut Vec<Command>,
    ) {
        ui.take_available_space();
        self.find_content(browser, selection);
        let Some(found) = &self.found else { return };
        if found.subject.is_none() || self.raw.is_some() {
            raw_controls(ui, &mut self.raw, found.bytes.len());
        }
        let raw = self.raw.map(|layout| Subject::Bytes(found.bytes.clone(), layout));
        let Some(subject) = raw.or(found.subject.clone()) else {
            swatches(ui, &found.colours);
            return;
        };
        let document = &browser.document;
        let request = PreviewRequest {
            snapshot: document.snapshot.clone(),
            item: found.of.0.key,
            subject,
            level_choice: self.level_choice,
            game_version: document.game_status().map_or(0, |game_status| game_status.version),
        };
        self.shown.update(&document.jobs, "Decoding", request, PreviewRequest::answer);
        let export = match widgets::value_or_error(ui, &self.shown) {
            Some(DecodedPreview::Picture(picture)) => {
                self.picture.show(ui, &document.jobs, picture, &mut self.level_choice)
            }
            Some(DecodedPreview::Scene(scene)) => {
                self.scene.show(ui, &document.jobs, scene, &mut self.level_choice)
            }
            None => None,
        };
        let export = export.filter(|_| self.shown.is_current());
        commands.extend(
            export.map(|export: Export| Command::Choose(Purpose::Write(Output::Export(export)))),
        );
    }
}

/// Shows any `warning`, and allocates the rest of the space except for one line at the bottom.
fn canvas(ui: &mut Ui, name: &str, warning: Option<&String>) -> Response {
    if let Some(warning) = warning {
        ui.add(Label::new(RichText::new(warning).color(ui.visuals().error_fg_color)).truncate());
    }
    let mut area = ui.available_rect_before_wrap();
    area.max.y = (area.max.y - 24.0).max(area.min.y + 1.0);
    ui.advance_cursor_after_rect(area);
    let response = ui.interact(area, Pane::Preview.id(), Sense::click_and_drag());
    response.widget_info(|| WidgetInfo::labeled(WidgetType::Image, true, name));
    response
}

/// By how much the wheel or a pinch zooms in this frame.
fn zoom_factor(ui: &Ui) -> f32 {
    ui.input(|input| input.zoom_delta() * (input.smooth_scroll_delta.y / 200.0).exp())
}

fn raw_controls(ui: &mut Ui, raw: &mut Option<RawLayout>, size: usize) {
    ui.horizontal_wrapped(|ui| {
        let mut is_image = raw.is_some();
        if ui.checkbox(&mut is_image, "Show as image").changed() {
            let format = FORMATS[0];
            *raw =
                is_image.then(|| RawLayout { format, width: format.likely_width(size), skip: 0 });
        }
        let Some(RawLayout { format, width, skip }) = raw else { return };
        ComboBox::from_id_salt("format").height(320.0).selected_text(format.name).show_ui(
            ui,
            |ui| {
                for choice in FORMATS {
                    ui.selectable_value(format, choice, choice.name);
                }
            },
        );
        let label = ui.label("Width");
        ui.add(DragValue::new(width).range(1..=MAX_PICTURE_SIDE).speed(0.3)).labelled_by(label.id);
        let label = ui.label("Bytes to skip");
        ui.add(DragValue::new(skip).range(0..=size).speed(0.3)).labelled_by(label.id);
    });
}

fn swatches(ui: &mut Ui, colours: &[(String, Color32)]) {
    /// More colours than this are a palette, whose names show on hover.
    const NAMED_UP_TO: usize = 12;
    if colours.is_empty() {
        ui.weak("There is no picture, model or colour in this item.");
    }
    let swatch = |ui: &mut Ui, (path, colour): &(String, Color32), size| {
        let (rect, response) = ui.allocate_exact_size(size, Sense::hover());
        color_picker::show_color_at(ui.painter(), *colour, rect);
        let text = format!("{path}: {}", colour.to_hex());
        response.widget_info(|| {
            WidgetInfo::labeled(WidgetType::Other, true, format!("Swatch of {text}"))
        });
        response.on_hover_text(&text);
        text
    };
    ScrollArea::vertical().id_salt("swatches").auto_shrink(false).show(ui, |ui| {
        if colours.len() > NAMED_UP_TO {
            ui.horizontal_wrapped(|ui| {
                colours.iter().for_each(|it| drop(swatch(ui, it, vec2(20.0, 20.0))))
            });
            return;
        }
        for colour in colours {
            ui.horizontal(|ui| {
                let text = swatch(ui, colour, vec2(64.0, 32.0));
                ui.label(text);
            });
        }
    });
}
