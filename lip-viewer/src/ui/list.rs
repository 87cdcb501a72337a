//! A list of any length that draws only the rows in sight.
//!
//! egui's scroll areas count pixels in an `f32`, which cannot tell a million rows apart.

use super::style;
use crate::command::Pane;
use egui::{
    Align, Color32, EventFilter, FontId, Key, Modifiers, Painter, Rangef, Rect, Response, Sense,
    StrokeKind, Ui, WidgetInfo, WidgetType, pos2,
    text::{LayoutJob, TextWrapping},
    vec2,
};
use std::ops::Range;

pub(super) const ROW_HEIGHT: f32 = 19.0;
const BAR_WIDTH: f32 = 10.0;
const SHORTEST_THUMB: f32 = 24.0;

#[derive(Default)]
pub(super) struct List {
    /// The row at the top edge, which may be partly out of sight.
    top: f64,
    /// What [`follow`](Self::follow) last saw.
    moves: u64,
}

/// A list in the frame that is being drawn.
pub(super) struct Sight {
    pub(super) rows: Range<usize>,
    pub(super) painter: Painter,
    pub(super) area: Rect,
    response: Response,
    top: f64,
    len: usize,
}

impl List {
    /// Scrolls to `row` if the selection has moved, and it is out of sight.
    pub(super) fn follow(&mut self, ui: &Ui, moves: u64, row: impl FnOnce() -> Option<usize>) {
        let page = f64::from(ui.available_height() / ROW_HEIGHT);
        if std::mem::replace(&mut self.moves, moves) != moves
            && let Some(row) = row().map(|row| row as f64)
        {
            let nearest = self.top.max(row + 1.0 - page).min(row);
            let is_far = (nearest - self.top).abs() > 2.0;
            self.top = if is_far { (row - page / 3.0).floor() } else { nearest };
        }
    }

    /// Takes all the room that is left in `ui`.
    pub(super) fn show(&mut self, ui: &mut Ui, pane: Pane, len: usize) -> Sight {
        let (whole, _) =
            ui.allocate_exact_size(ui.available_size().max(vec2(0.0, 0.0)), Sense::hover());
        let (area, bar) = whole.split_left_right_at_x(whole.right() - BAR_WIDTH);
        let response = ui.interact(area, pane.id(), Sense::click());
        response
            .widget_info(|| WidgetInfo::labeled(WidgetType::Other, true, format!("{pane:?} list")));
        ui.painter().rect_filled(whole, 3, ui.visuals().extreme_bg_color);
        if response.has_focus() {
            let arrows = EventFilter {
                horizontal_arrows: true,
                vertical_arrows: true,
                ..Default::default()
            };
            ui.memory_mut(|memory| memory.set_focus_lock_filter(pane.id(), arrows));
            let stroke = (1.0, ui.visuals().selection.stroke.color.gamma_multiply(0.6));
            ui.painter().rect_stroke(whole, 3, stroke, StrokeKind::Outside);
        }
        if response.clicked() {
            response.request_focus();
        }
        if ui.rect_contains_pointer(whole) {
            self.top -= f64::from(ui.input(|input| input.smooth_scroll_delta.y) / ROW_HEIGHT);
        }
        let page = f64::from(area.height() / ROW_HEIGHT);
        let last_top = (len as f64 - page).max(0.0);
        if last_top > 0.0 {
            self.scroll_bar(ui, bar, pane, (page / len as f64) as f32, last_top);
        }
        self.top = self.top.clamp(0.0, last_top);
        let rows = self.top as usize..((self.top + page).ceil() as usize).min(len);
        Sight { rows, painter: ui.painter_at(area), area, response, top: self.top, len }
    }

    fn scroll_bar(&mut self, ui: &Ui, bar: Rect, pane: Pane, shown: f32, last_top: f64) {
        let response = ui.interact(bar, pane.id().with("bar"), Sense::CLICK | Sense::DRAG);
        let length = (bar.height() * shown).max(SHORTEST_THUMB);
        let travel = (bar.height() - length).max(1.0);
        let thumb = |top: f64| {
            let start = bar.top() + (top / last_top).clamp(0.0, 1.0) as f32 * travel;
            Rect::from_x_y_ranges(bar.x_range(), start..=start + length)
        };
        match response.interact_pointer_pos() {
            Some(at)
                if ui.input(|it| it.pointer.any_pressed()) && !thumb(self.top).contains(at) =>
            {
                self.top = f64::from((at.y - bar.top() - length / 2.0) / travel) * last_top;
            }
            _ => self.top += f64::from(response.drag_delta().y / travel) * last_top,
        }
        let colour = ui.visuals().weak_text_color().gamma_multiply(if response.hovered() {
            0.9
        } else {
            0.5
        });
        ui.painter().rect_filled(thumb(self.top).shrink(2.0), 3, colour);
    }
}

impl Sight {
    pub(super) fn rect(&self, row: usize) -> Rect {
        let top = (self.area.top() + (row as f64 - self.top) as f32 * ROW_HEIGHT).round();
        Rect::from_x_y_ranges(self.area.x_range(), top..=top + ROW_HEIGHT)
    }

    /// Makes part of a row answer the mouse, and gives it an accessible name. A row may have
    /// several, with different numbers.
    pub(super) fn button(
        &self,
        ui: &Ui,
        rect: Rect,
        number: (usize, u8),
        label: impl Fn() -> String,
    ) -> Response {
        let id = self.response.id.with((number.0 - self.rows.start, number.1));
        let response = ui.interact(rect.intersect(self.area), id, Sense::CLICK);
        response.widget_info(|| WidgetInfo::labeled(WidgetType::Button, true, label()));
        if response.clicked() {
            self.response.request_focus();
        }
        response
    }

    /// A [`button`](Self::button) over a whole row, with its background.
    pub(super) fn row(
        &self,
        ui: &Ui,
        row: usize,
        selected: bool,
        label: impl Fn() -> String,
    ) -> Response {
        let response = self.button(ui, self.rect(row), (row, 0), label);
        ui.ctx().accesskit_node_builder(response.id, |node| node.set_selected(selected));
        let fill = match (selected, response.contains_pointer()) {
            (true, _) => ui.visuals().selection.bg_fill.gamma_multiply(0.6),
            (_, true) => ui.visuals().widgets.hovered.weak_bg_fill.gamma_multiply(0.4),
            _ => Color32::TRANSPARENT,
        };
        self.painter.rect_filled(self.rect(row), 2, fill);
        response
    }

    /// One line of text in a row, cut to fit between `xs`.
    pub(super) fn cell(&self, row: usize, xs: impl Into<Rangef>, text: &str, look: Look) -> Rect {
        let xs = xs.into();
        let mut job = LayoutJob::simple_singleline(text.into(), look.font, look.colour);
        job.wrap = TextWrapping::truncate_at_width(xs.span().max(0.0));
        let galley = self.painter.layout_job(job);
        let x = xs.min + (xs.span() - galley.size().x) * look.align.to_factor();
        let corner = pos2(x, self.rect(row).center().y - galley.size().y / 2.0);
        let rect = Rect::from_min_size(corner, galley.size());
        self.painter.galley(corner, galley, look.colour);
        rect
    }

    /// Whether `key` was pressed while the list had the keyboard.
    pub(super) fn pressed(&self, modifiers: Modifiers, key: Key) -> bool {
        self.response.has_focus()
            && self.response.ctx.input_mut(|it| it.consume_key(modifiers, key))
    }

    /// The row that the arrow, page, Home and End keys lead to from `row`.
    pub(super) fn moved_from(&self, row: Option<usize>) -> Option<usize> {
        let (page, all) = (self.rows.len().saturating_sub(2).max(1) as isize, self.len as isize);
        let keys = [
            (Key::ArrowUp, -1),
            (Key::ArrowDown, 1),
            (Key::PageUp, -page),
            (Key::PageDown, page),
            (Key::Home, -all),
            (Key::End, all),
        ];
        let presses =
            |key| self.response.ctx.input_mut(|it| it.count_and_consume_key(Modifiers::NONE, key));
        let steps = keys.into_iter().filter(|_| self.response.has_focus());
        let by: isize = steps.map(|(key, step)| presses(key) as isize * step).sum();
        let to = row.map_or(-1, |row| row as isize) + by;
        (by != 0 && all > 0).then(|| to.clamp(0, all - 1) as usize)
    }
}

/// How a cell's text is drawn.
pub(super) struct Look {
    font: FontId,
    colour: Color32,
    align: Align,
}

impl Look {
    pub(super) fn text(colour: Color32) -> Self {
        Self { font: style::TEXT, colour, align: Align::Min }
    }

    pub(super) fn mono(colour: Color32) -> Self {
        Self { font: style::MONO, ..Self::text(colour) }
    }

    pub(super) fn right(self) -> Self {
        Self { align: Align::Max, ..self }
    }
}
