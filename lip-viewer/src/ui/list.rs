//! A virtual list of any length, which draws only the visible rows.
//!
//! egui's scroll areas count pixels in an `f32`, which cannot tell a million rows apart.

pub(super) use super::cell_style::CellStyle;
use super::style;
use crate::command::Pane;
use egui::{
    Color32, CursorIcon, Event, EventFilter, Key, Modifiers, Painter, Rangef, Rect, Response,
    Sense, Shape, Stroke, StrokeKind, Ui, WidgetInfo, WidgetType, vec2,
};
use std::ops::Range;

pub(super) const ROW_HEIGHT: f32 = 19.0;
pub(super) const BAR_WIDTH: f32 = 10.0;
const SHORTEST_THUMB: f32 = 24.0;

#[derive(Default)]
pub(super) struct List {
    /// The scroll position in rows. The top row may be partly hidden.
    top: f64,
    /// The value of `moves` in the last call of [`follow`](Self::follow).
    moves: u64,
}

/// The row that has the keyboard cursor, in a list that does not follow the browser's selection.
#[derive(Default)]
pub(super) struct Cursor {
    pub(super) row: Option<usize>,
    moves: u64,
}

impl Cursor {
    /// Moves the cursor, and scrolls the list to it.
    pub(super) fn move_to(&mut self, row: Option<usize>) {
        self.row = row;
        self.moves += 1;
    }
}

/// The indentation of an outline's rows. Levels stay distinguishable however narrow the column is.
pub(super) struct Indent {
    left: f32,
    step: f32,
    /// The depth that is drawn with no indentation.
    min_depth: usize,
}

impl Indent {
    const STEP: f32 = 13.0;
    /// The width that is reserved for a row's name.
    const NAME: f32 = 70.0;

    /// The indentation for the visible rows, which have these `depths`.
    pub(super) fn within(xs: Rangef, depths: impl Iterator<Item = usize> + Clone) -> Self {
        let (room, deepest) = (xs.span() - Self::NAME, depths.clone().max().unwrap_or(0));
        let fits = deepest as f32 * Self::STEP <= room;
        let min_depth = if fits { 0 } else { depths.min().unwrap_or(0) };
        let step = (room / (deepest - min_depth).max(1) as f32).clamp(3.0, Self::STEP);
        Self { left: xs.min - 3.0, step, min_depth }
    }

    fn x(&self, depth: usize) -> f32 {
        self.left + depth.saturating_sub(self.min_depth) as f32 * self.step
    }
}

/// The visible part of a list in the current frame, with methods to draw its rows and read its
/// input.
pub(super) struct VisibleRows {
    pub(super) rows: Range<usize>,
    pub(super) painter: Painter,
    pub(super) area: Rect,
    response: Response,
    top: f64,
    len: usize,
}

impl List {
    /// Scrolls to `row` if `moves` has changed and the row is not visible.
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

    /// As [`show`](Self::show), with a cursor that the keys move.
    pub(super) fn show_with(
        &mut self,
        ui: &mut Ui,
        pane: Pane,
        len: usize,
        cursor: &mut Cursor,
    ) -> VisibleRows {
        cursor.row.take_if(|row| *row >= len);
        self.follow(ui, cursor.moves, || cursor.row);
        let visible = self.show(ui, pane, len);
        if let Some(row) = visible.moved_from(cursor.row) {
            cursor.move_to(Some(row));
            ui.ctx().request_repaint();
        }
        visible
    }

    /// Takes all the room that is left in `ui`.
    pub(super) fn show(&mut self, ui: &mut Ui, pane: Pane, len: usize) -> VisibleRows {
        let (outer, _) =
            ui.allocate_exact_size(ui.available_size().max(vec2(0.0, 0.0)), Sense::hover());
        let (area, bar) = outer.split_left_right_at_x(outer.right() - BAR_WIDTH);
        let response = ui.interact(area, pane.id(), Sense::click());
        response
            .widget_info(|| WidgetInfo::labeled(WidgetType::Other, true, format!("{pane:?} list")));
        ui.painter().rect_filled(outer, 3, ui.visuals().extreme_bg_color);
        if response.has_focus() {
            let arrows = EventFilter {
                horizontal_arrows: true,
                vertical_arrows: true,
                ..Default::default()
            };
            ui.memory_mut(|memory| memory.set_focus_lock_filter(pane.id(), arrows));
            let stroke = (1.0, ui.visuals().selection.stroke.color.gamma_multiply(0.6));
            ui.painter().rect_stroke(outer, 3, stroke, StrokeKind::Outside);
        }
        if response.clicked() {
            response.request_focus();
        }
        if ui.rect_contains_pointer(outer) {
            self.top -= f64::from(ui.input(|input| input.smooth_scroll_delta.y) / ROW_HEIGHT);
        }
        let page = f64::from(area.height() / ROW_HEIGHT);
        let last_top = (len as f64 - page).max(0.0);
        if last_top > 0.0 {
            self.scroll_bar(ui, bar, pane, (page / len as f64) as f32, last_top);
        }
        self.top = self.top.clamp(0.0, last_top);
        let rows = self.top as usize..((self.top + page).ceil() as usize).min(len);
        VisibleRows { rows, painter: ui.painter_at(area), area, response, top: self.top, len }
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

impl VisibleRows {
    pub(super) fn rect(&self, row: usize) -> Rect {
        let top = (self.area.top() + (row as f64 - self.top) as f32 * ROW_HEIGHT).round();
        Rect::from_x_y_ranges(self.area.x_range(), top..=top + ROW_HEIGHT)
    }

    /// Makes part of a row clickable, and gives it an accessible name. `number` is the row, and a
    /// number that tells the row's buttons apart.
    pub(super) fn button(
        &self,
        ui: &Ui,
        rect: Rect,
        number: (usize, usize),
        label: impl Fn() -> String,
    ) -> Response {
        let id = self.response.id.with((number.0 - self.rows.start, number.1));
        let response = ui.interact(rect.intersect(self.area), id, Sense::CLICK);
        response.widget_info(|| WidgetInfo::labeled(WidgetType::Button, true, label()));
        if response.clicked() || response.secondary_clicked() {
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
    pub(super) fn cell(
        &self,
        row: usize,
        xs: impl Into<Rangef>,
        text: &str,
        cell_style: CellStyle,
    ) -> Rect {
        cell_style.paint(
            &self.painter,
            Rect::from_x_y_ranges(xs.into(), self.rect(row).y_range()),
            text,
        )
    }

    /// Draws a row's indentation guides, and the triangle that opens it if it has children. Returns
    /// where the row's text starts, and whether the triangle was clicked.
    pub(super) fn expander(
        &self,
        ui: &Ui,
        row: usize,
        indent: &Indent,
        depth: usize,
        is_open: Option<bool>,
        name: impl Fn() -> String,
    ) -> (f32, bool) {
        let (ys, colour) = (self.rect(row).y_range(), ui.visuals().weak_text_color());
        for above in (indent.min_depth..depth).take(64) {
            let x = indent.x(above) + Indent::STEP / 2.0;
            self.painter.vline(x, ys, (1.0, colour.gamma_multiply(0.2)));
        }
        let rect = Rect::from_x_y_ranges(indent.x(depth)..=indent.x(depth) + Indent::STEP, ys);
        let Some(is_open) = is_open else { return (rect.right() + 1.0, false) };
        let points = [vec2(-2.5, -4.0), vec2(3.5, 0.0), vec2(-2.5, 4.0)];
        let points = points.map(|it| rect.center() + if is_open { it.yx() } else { it });
        self.painter.add(Shape::convex_polygon(points.into(), colour, Stroke::NONE));
        let label = || format!("Toggle {}", name());
        (
            rect.right() + 1.0,
            self.button(ui, rect.expand2(vec2(2.0, 0.0)), (row, 1), label).clicked(),
        )
    }

    /// Makes the text at `rect` a link, and returns whether that was clicked.
    pub(super) fn link(&self, ui: &Ui, row: usize, rect: Rect, name: impl Fn() -> String) -> bool {
        let link = self.button(ui, rect, (row, 2), || format!("Follow {}", name()));
        if link.hovered() {
            self.painter.hline(rect.x_range(), rect.bottom(), (1.0, ui.visuals().hyperlink_color));
        }
        link.on_hover_cursor(CursorIcon::PointingHand).clicked()
    }

    /// Draws a bar at the left of `rect`, so that the mark does not depend on colour alone.
    pub(super) fn mark_as_edited(&self, ui: &Ui, rect: Rect) {
        self.painter.rect_filled(rect.with_max_x(rect.left() + 3.0), 0, style::edited(ui));
    }

    /// Whether the user has asked to copy while the list had the focus.
    pub(super) fn is_copied(&self) -> bool {
        self.response.has_focus() && self.response.ctx.input(|it| it.events.contains(&Event::Copy))
    }

    /// Whether `key` was pressed while the list had the focus.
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
