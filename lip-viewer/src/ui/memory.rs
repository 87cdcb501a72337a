//! A running game's memory map: each pool as lines of spans, and the totals by type and unit.

use super::style;
use crate::{
    command::{Browse, Command},
    document::{Catalog, Key},
    inspect::text,
};
use egui::{Color32, Grid, Rect, ScrollArea, Sense, Ui, vec2};
use lip_stream::live::{Memory, PoolMap, Span, SpanKind, Total};

/// A pool's address range is wrapped over this many lines, like text.
const LINES: usize = 8;
const LINE_HEIGHT: f32 = 14.0;
/// How many of the largest totals are listed.
const TOTALS: usize = 12;

#[derive(Default)]
pub(super) struct MemoryMap {
    hides_free_end: bool,
}

struct MapPainter<'a> {
    catalog: &'a Catalog,
    memory: &'a Memory,
    selected: Option<Key>,
}

impl MemoryMap {
    pub(super) fn show(
        &mut self,
        ui: &mut Ui,
        memory: &Memory,
        catalog: &Catalog,
        selected: Option<Key>,
        commands: &mut Vec<Command>,
    ) {
        let map = MapPainter { catalog, memory, selected };
        ui.checkbox(&mut self.hides_free_end, "Leave out the free end of each pool");
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            for pool in &memory.pools {
                let [used, all, hole] =
                    [pool.used, pool.capacity, pool.largest_hole].map(text::size);
                ui.label(format!("{} pool: {used} of {all}, largest hole {hole}", pool.class));
                let last = pool.spans.last().map(|span| span.offset.saturating_add(span.size));
                let extent = last.filter(|_| self.hides_free_end).unwrap_or(pool.capacity);
                commands.extend(map.pool(ui, pool, extent).map(|key| Browse::Item(key).into()));
            }
            ui.weak("Grey is being loaded or freed, and a line marks what is locked.");
            totals(ui, "Type", &memory.by_type, true);
            totals(ui, "Unit", &memory.by_unit, false);
        });
    }
}

impl MapPainter<'_> {
    /// Draws the first `extent` bytes of `pool`, and returns the item that was clicked.
    fn pool(&self, ui: &mut Ui, pool: &PoolMap, extent: u64) -> Option<Key> {
        let size = vec2(ui.available_width(), LINES as f32 * LINE_HEIGHT);
        let (area, response) = ui.allocate_exact_size(size, Sense::CLICK);
        let (painter, width) = (ui.painter_at(area), (area.width() as usize).max(1));
        painter.rect_filled(area, 0, ui.visuals().extreme_bg_color);
        let pixel = |offset: u64| {
            (offset.min(extent) as f64 / extent.max(1) as f64 * (LINES * width) as f64) as usize
        };
        let (mut drawn, mut hovered) = (0, None);
        for span in &pool.spans {
            let is_selected = span.item.is_some() && span.item == self.selected.map(|key| key.id);
            let start = pixel(span.offset);
            let end = pixel(span.offset.saturating_add(span.size)).max(start + 1);
            // Of the spans within one pixel, only the first is drawn.
            if end <= drawn && !is_selected {
                continue;
            }
            drawn = end;
            for line in start / width..end.div_ceil(width) {
                let [left, right] =
                    [start, end].map(|at| at.saturating_sub(line * width).min(width) as f32);
                let corner = area.min + vec2(left, line as f32 * LINE_HEIGHT);
                let gap = if right - left > 3.0 { 1.0 } else { 0.0 };
                let rect = Rect::from_min_size(corner, vec2(right - left - gap, LINE_HEIGHT - 1.0));
                let colour = if is_selected {
                    ui.visuals().strong_text_color()
                } else {
                    self.colour(ui, span)
                };
                painter.rect_filled(rect, 0, colour);
                if span.kind == SpanKind::Locked {
                    painter.hline(
                        rect.x_range(),
                        rect.center().y,
                        (2.0, ui.visuals().extreme_bg_color),
                    );
                }
                if response.hover_pos().is_some_and(|at| rect.expand2(vec2(1.0, 0.5)).contains(at))
                {
                    hovered = Some(span);
                }
            }
        }
        let span = hovered?;
        let entry = span.item.and_then(|id| self.catalog.get(Key { id, language: None }));
        let name = entry.map_or("", |entry| &entry.name);
        let about =
            format!("{name}\n{:?}: {} at {:#x}", span.kind, text::size(span.size), span.offset);
        entry.filter(|_| response.on_hover_text_at_pointer(about.trim()).clicked()).map(|it| it.key)
    }

    /// A span's colour, which is the colour of its type's row in the totals.
    fn colour(&self, ui: &Ui, span: &Span) -> Color32 {
        let id = span.item.filter(|_| span.kind != SpanKind::Waiting);
        let name = id.map(|id| self.catalog.type_name(id.type_hash()));
        let row = self.memory.by_type.iter().position(|total| Some(&*total.name) == name);
        row.map_or(ui.visuals().weak_text_color(), |row| style::hue(ui, row))
    }
}

fn totals(ui: &mut Ui, heading: &str, totals: &[Total], is_coloured: bool) {
    ui.add_space(6.0);
    Grid::new(heading).min_col_width(80.0).show(ui, |ui| {
        [heading, "Items", "Size"].into_iter().for_each(|heading| drop(ui.weak(heading)));
        ui.end_row();
        for (row, total) in totals.iter().take(TOTALS).enumerate() {
            let colour = if is_coloured { style::hue(ui, row) } else { ui.visuals().text_color() };
            ui.colored_label(colour, if total.name.is_empty() { "(no name)" } else { &total.name });
            ui.label(total.items.to_string());
            ui.label(text::size(total.bytes));
            ui.end_row();
        }
    });
}
