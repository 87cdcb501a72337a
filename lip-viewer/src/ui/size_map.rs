//! A treemap of an item or a load list, with all that it needs.

use super::{cell_style::CellStyle, report::ReportView, style, widgets};
use crate::{
    answers::{Measure, SizeMap, SizeQuery, SizeSubject, Tile, lay_out},
    browser::Browser,
    command::{Browse, Command, Pane},
    document::Key,
    inspect::text,
    jobs::{Derived, Shared},
};
use egui::{
    Button, Color32, Label, Mesh, Rect, RichText, Sense, StrokeKind, Ui, Vec2, WidgetInfo,
    WidgetType, vec2,
};
use lip::MemoryClass;

#[derive(Default)]
pub(super) struct SizeMapView {
    /// `None` selects the map of the selected item.
    subject: Option<SizeSubject>,
    measure: Measure,
    skips_fine_mips: bool,
    is_list: bool,
    /// The node whose parts fill the view.
    top: usize,
    map: Derived<SizeQuery, Shared<SizeMap>>,
    tiles: Derived<(Shared<SizeMap>, usize, Vec2), Vec<Tile>>,
    list: ReportView<(Shared<SizeMap>, usize)>,
}

impl SizeMapView {
    pub(super) fn show_load_list(&mut self, name: String) {
        self.subject = Some(SizeSubject::LoadList(name));
    }

    pub(super) fn show(
        &mut self,
        ui: &mut Ui,
        browser: &Browser,
        item: Key,
        commands: &mut Vec<Command>,
    ) {
        let Some(links) = widgets::links(ui, browser, commands) else { return };
        self.controls(ui);
        let query = SizeQuery {
            snapshot: browser.document.snapshot.clone(),
            links,
            subject: self.subject.clone().unwrap_or(SizeSubject::Item(item)),
            measure: self.measure,
            has_fine_mips: !self.skips_fine_mips,
        };
        if self.map.update(&browser.document.jobs, "Adding up the sizes", query, SizeMap::of) {
            self.top = 0;
        }
        let Some(map) = widgets::value_or_error(ui, &self.map).cloned() else { return };
        ui.horizontal(|ui| {
            let parent = map.tree.nodes.get(self.top).and_then(|top| top.parent);
            if let Some(parent) = parent {
                if ui.add(Button::new("Up").small()).clicked() {
                    self.top = map.fork_above(parent);
                }
                let total = text::size(map.tree.nodes[self.top].total);
                ui.add(Label::new(format!("{total} in {}", map.tree.path(self.top))).truncate());
            } else {
                ui.add(Label::new(RichText::new(&map.summary).strong()).truncate());
            }
        });
        if self.is_list {
            self.list.show(ui, Pane::SizeMap, browser, (map, self.top), commands);
        } else if let Some(key) = self.treemap(ui, browser, map) {
            self.subject = None;
            commands.push(Browse::Item(key).into());
        }
    }

    fn controls(&mut self, ui: &mut Ui) {
        ui.horizontal_wrapped(|ui| {
            ui.spacing_mut().item_spacing.x = 3.0;
            ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
            if let Some(SizeSubject::LoadList(name)) = &self.subject {
                _ = ui.selectable_label(true, format!("The load list {name}"));
            }
            ui.selectable_value(&mut self.subject, None, "This item");
            ui.selectable_value(&mut self.subject, Some(SizeSubject::Everything), "Everything");
            ui.separator();
            ui.selectable_value(&mut self.measure, Measure::Memory, "In memory");
            ui.selectable_value(&mut self.measure, Measure::Disc, "On disc");
            ui.separator();
            ui.spacing_mut().item_spacing.x = 10.0;
            let mut has_fine_mips = !self.skips_fine_mips;
            ui.checkbox(&mut has_fine_mips, "Streamed mips")
                .on_hover_text("Count the mip levels that load only on request");
            self.skips_fine_mips = !has_fine_mips;
            ui.checkbox(&mut self.is_list, "As a list");
        });
    }

    /// Returns the item that was double-clicked.
    fn treemap(&mut self, ui: &mut Ui, browser: &Browser, map: Shared<SizeMap>) -> Option<Key> {
        let area = ui.available_rect_before_wrap();
        let response = ui.interact(area, Pane::SizeMap.id(), Sense::click());
        let input = (map, self.top, area.size());
        self.tiles.update(
            &browser.document.jobs,
            "Laying the map out",
            input,
            |(map, top, size), _| Ok(lay_out(map, *top, *size)),
        );
        let ((map, _, size), tiles) = self.tiles.input().zip(self.tiles.value())?;
        // Until the tiles for a new size have come, the old ones are stretched.
        let stretch = area.size() / *size;
        let place = |tile: &Tile| {
            Rect::from_min_size(
                area.min + tile.rect.min.to_vec2() * stretch,
                tile.rect.size() * stretch,
            )
        };
        let (painter, mut mesh) = (ui.painter_at(area), Mesh::default());
        for tile in tiles {
            mesh.add_colored_rect(place(tile).shrink(0.5), fill(ui, map, tile));
        }
        painter.add(mesh);
        for (number, tile) in tiles.iter().enumerate().filter(|(_, tile)| tile.shows_label) {
            label(ui, &painter, place(tile), tile);
            let named =
                ui.interact(place(tile), response.id.with(("tile", number)), Sense::hover());
            named.widget_info(|| WidgetInfo::labeled(WidgetType::Other, true, describe(map, tile)));
        }

        let pointer = response.interact_pointer_pos().or(response.hover_pos())?;
        let tile = tiles.iter().rfind(|tile| place(tile).contains(pointer))?;
        painter.rect_stroke(
            place(tile),
            0,
            (1.5, ui.visuals().strong_text_color()),
            StrokeKind::Inside,
        );
        let is_folder = tile.is_rest
            || (map.is_folder(tile.node) && tile.bytes > map.tree.nodes[tile.node].own);
        let hint = if is_folder { "Click to zoom in" } else { "Double-click to go to the item" };
        let response =
            response.on_hover_text_at_pointer(format!("{}\n{hint}", describe(map, tile)));
        if response.clicked() && is_folder && self.tiles.is_current() {
            // Zooming would not make the small items any larger.
            let fills_it = self.top == tile.node || tile.bytes == map.tree.nodes[tile.node].total;
            self.is_list = tile.is_rest && fills_it;
            self.top = tile.node;
        }
        map.key_of(tile.node).filter(|_| response.double_clicked() && !is_folder)
    }
}

fn describe(map: &SizeMap, tile: &Tile) -> String {
    let path = map.tree.path_from(1, tile.node);
    let rest = if tile.is_rest { format!("{} in ", tile.label) } else { String::new() };
    format!("{rest}{path}: {}", text::size(tile.bytes))
}

/// A tile's colour. The hue shows the memory class, and shared entries are greyer.
fn fill(ui: &Ui, map: &SizeMap, tile: &Tile) -> Color32 {
    let (class, is_shared) = map.group_of(tile.node);
    let hue = style::hue(
        ui,
        match class {
            Some(MemoryClass::Main) => 0,
            Some(MemoryClass::Gpu) => 1,
            Some(_) => 3,
            None => 5,
        },
    );
    let (back, depth) = (ui.visuals().extreme_bg_color, map.tree.nodes[tile.node].depth);
    let hue = if is_shared { hue.lerp_to_gamma(ui.visuals().weak_text_color(), 0.4) } else { hue };
    match tile.is_frame {
        true if depth == 1 => back.lerp_to_gamma(ui.visuals().weak_text_color(), 0.15),
        true => back.lerp_to_gamma(hue, if depth.is_multiple_of(2) { 0.24 } else { 0.12 }),
        false => back.lerp_to_gamma(hue, if tile.is_rest || is_shared { 0.36 } else { 0.5 }),
    }
}

/// Draws a tile's name, on two lines if necessary, and its size below or beside the name.
fn label(ui: &Ui, painter: &egui::Painter, rect: Rect, tile: &Tile) {
    let (cell_style, size) =
        (|| CellStyle::text(ui.visuals().strong_text_color()), text::size(tile.bytes));
    let mut line = rect.shrink2(vec2(3.0, 0.0)).with_max_y(rect.top() + Tile::HEADING);
    let next = |line: Rect| line.translate(vec2(0.0, Tile::HEADING - 1.0));
    let lines = if tile.is_frame { 1 } else { (rect.height() / Tile::HEADING) as usize };
    if lines == 1 && line.width() > 140.0 {
        line.max.x = cell_style().right().paint(painter, line, &size).left() - 6.0;
    }
    let (start, rest) =
        tile.label.split_at(cell_style().fitting(painter, &tile.label, line.width()));
    let is_broken = lines > 1 && !rest.is_empty();
    if is_broken {
        cell_style().paint(painter, line, start);
        line = next(line);
    }
    cell_style().keeping_ends().paint(painter, line, if is_broken { rest } else { &tile.label });
    let name_lines = if is_broken { 2 } else { 1 };
    if lines > name_lines && line.width() > 56.0 {
        CellStyle::text(ui.visuals().text_color()).paint(painter, next(line), &size);
    }
}
