//! The headings and the cells of a table.

use crate::{
    answers::{Cell, Sort, Table, is_table},
    browser::{Browser, Selection},
    command::{Browse, Command, Pane},
    document::{Edit, Gesture, Location},
    export::Copied,
    inspect::MemberRow,
    ui::{
        cell_style::CellStyle,
        columns,
        list::{BAR_WIDTH, List, ROW_HEIGHT, VisibleRows},
        tree,
        value_cell::ValueCell,
        widgets,
    },
};
use egui::{Key, Modifiers, Rangef, Rect, Sense, Slider, Ui, WidgetInfo, WidgetType, vec2};
use std::collections::HashMap;

const MIN_WIDTH: f32 = 36.0;
const INDEX_WIDTH: f32 = 60.0;
/// Columns share the room, but start no narrower than this.
const USUAL_WIDTH: f32 = 170.0;

#[derive(Default)]
pub(super) struct Grid {
    pub(super) sort: Option<Sort>,
    list: List,
    /// How many columns have been scrolled out of view. The first column never scrolls.
    scrolled: f32,
    /// The widths that the user has dragged, by the columns' titles.
    widths: HashMap<String, f32>,
    /// The cell that was last scrolled to. `moves` counts how often it has changed.
    followed: Option<Position>,
    moves: u64,
    /// The focused cell, if it has no value. The browser's selection is then on the cell's
    /// container.
    empty_cell: Option<Position>,
}

/// A row and a column.
type Position = (usize, usize);

impl Grid {
    fn width_of(&self, table: &Table, column: usize, room: f32) -> f32 {
        let headings = usize::from(table.columns[0].title == "#");
        let shared =
            (room - headings as f32 * INDEX_WIDTH) / (table.columns.len() - headings) as f32;
        let usual = if column < headings { INDEX_WIDTH } else { shared.max(USUAL_WIDTH) };
        self.widths
            .get(&table.columns[column].title)
            .map_or(usual, |&dragged| dragged)
            .min(room * 0.7)
    }

    /// The visible columns, each with its horizontal range.
    fn columns(&self, table: &Table, xs: Rangef) -> Vec<(usize, Rangef)> {
        let numbers = [0].into_iter().chain(self.scrolled as usize + 1..table.columns.len());
        let placed = numbers.scan(xs.min, |left, column| {
            let start = *left;
            *left += self.width_of(table, column, xs.span());
            (start < xs.max).then_some((column, Rangef::new(start, *left)))
        });
        placed.collect()
    }

    /// Draws the table. Returns the location of a nested table, if the user has opened one.
    pub(super) fn show(
        &mut self,
        ui: &mut Ui,
        browser: &Browser,
        selection: &Selection,
        table: &Table,
        commands: &mut Vec<Command>,
    ) -> Option<Location> {
        let xs = Rangef::new(ui.cursor().left(), ui.max_rect().right() - BAR_WIDTH);
        self.empty_cell.take_if(|&mut (row, column)| {
            let is_there = row < table.len() && column < table.columns.len();
            !is_there || table.container_of(column) != selection.location
        });
        let selected = self.empty_cell.or_else(|| table.position(&selection.location));
        if self.followed != selected {
            self.followed = selected;
            self.moves += 1;
            if let Some((_, column)) = selected {
                self.scroll_to(table, column, xs);
            }
        }
        self.scroll_sideways(ui, table, xs);
        let columns = self.columns(table, xs);
        self.headings(ui, table, &columns, xs);
        self.list.follow(ui, self.moves, || selected.map(|(row, _)| row));
        let visible = self.list.show(ui, Pane::Table, table.len());
        let mut chosen = None;
        for row in visible.rows.clone() {
            if row % 2 == 1 {
                visible.painter.rect_filled(visible.rect(row), 0, ui.visuals().faint_bg_color);
            }
            for &(column, xs) in &columns {
                let is_selected = selected == Some((row, column));
                let response =
                    show_cell(ui, browser, table, &visible, (row, column), xs, is_selected);
                if self.empty_cell.is_none() {
                    response.context_menu(|ui| widgets::copy_menu(ui, Copied::Cell, commands));
                }
                if response.clicked() || response.secondary_clicked() {
                    chosen = Some(((row, column), response.double_clicked() && is_selected));
                }
            }
        }
        if visible.is_copied() && self.empty_cell.is_none() {
            commands.push(Command::Copy(Copied::Cell));
        }
        if let Some((row, 0)) = selected {
            commands.extend(row_keys(&visible, table, row));
        }
        let (cell, is_opened) = chosen.or_else(|| keys(&visible, table, selected))?;
        ui.ctx().request_repaint();
        self.choose(table, cell, is_opened, commands)
    }

    /// Selects a cell. If `is_opened`, it also starts editing the cell, returns the nested table
    /// that the cell holds, or adds the missing key to a map.
    fn choose(
        &mut self,
        table: &Table,
        (row, column): Position,
        is_opened: bool,
        commands: &mut Vec<Command>,
    ) -> Option<Location> {
        let Some(cell) = table.cell(row, column) else {
            self.empty_cell = Some((row, column));
            let (container, add) = (table.container_of(column), Edit::AddKey(table.heading(row)));
            match is_opened && table.is_map {
                true => commands.extend([
                    Browse::Edit(container, add, Gesture::Single).into(),
                    Command::Focus(Pane::Editor),
                ]),
                false => commands.push(Browse::Cell(container).into()),
            }
            return None;
        };
        commands.push(Browse::Cell(cell.location.clone()).into());
        if is_opened && is_table(cell.value, false) {
            return Some(cell.location);
        }
        if is_opened {
            commands.push(Command::Focus(Pane::Editor));
        }
        None
    }

    fn scroll_to(&mut self, table: &Table, column: usize, xs: Rangef) {
        if column > 0 {
            self.scrolled = self.scrolled.min(column as f32 - 1.0).floor();
            let is_visible = |view: &Self| {
                view.columns(table, xs).iter().any(|it| it.0 == column && it.1.max <= xs.max + 1.0)
            };
            while (self.scrolled as usize) < column - 1 && !is_visible(self) {
                self.scrolled += 1.0;
            }
        }
    }

    fn scroll_sideways(&mut self, ui: &mut Ui, table: &Table, xs: Rangef) {
        let last = table.columns.len().saturating_sub(2) as f32;
        let fits = self
            .columns(table, xs)
            .last()
            .is_some_and(|it| it.0 + 1 == table.columns.len() && it.1.max <= xs.max + 1.0);
        if !fits || self.scrolled >= 1.0 {
            let visible_fraction =
                self.columns(table, xs).len() as f32 / table.columns.len() as f32;
            let aspect_ratio = (visible_fraction.min(0.7) * xs.span() / 12.0).max(3.0);
            if ui.rect_contains_pointer(ui.available_rect_before_wrap()) {
                self.scrolled -= ui.input(|input| input.smooth_scroll_delta.x) / 80.0;
            }
            egui::Panel::bottom("sideways")
                .frame(egui::Frame::NONE)
                .show_separator_line(false)
                .show(ui, |ui| {
                    ui.spacing_mut().slider_width = ui.available_width();
                    ui.spacing_mut().interact_size.y = 12.0;
                    let bar = Slider::new(&mut self.scrolled, 0.0..=last).show_value(false);
                    ui.add(bar.handle_shape(egui::style::HandleShape::Rect { aspect_ratio }));
                });
        }
        self.scrolled = self.scrolled.clamp(0.0, last);
    }

    /// Draws the headings. Clicks on a heading cycle through ascending, descending and stored
    /// order.
    fn headings(
        &mut self,
        ui: &mut Ui,
        table: &Table,
        columns: &[(usize, Rangef)],
        within: Rangef,
    ) {
        let (rect, _) = ui.allocate_exact_size(vec2(within.span(), ROW_HEIGHT), Sense::hover());
        for &(column, xs) in columns {
            let (title, id) =
                (&table.columns[column].title, Pane::Table.id().with(("heading", column)));
            let cell = Rect::from_x_y_ranges(xs.intersection(within), rect.y_range());
            let response = ui.interact(cell, id, Sense::click()).on_hover_text(title);
            response.widget_info(|| {
                WidgetInfo::labeled(WidgetType::Button, true, format!("Sort by {title}"))
            });
            let is_descending =
                self.sort.filter(|sort| sort.column == column).map(|sort| sort.is_descending);
            if response.clicked() {
                self.sort = match is_descending {
                    None => Some(Sort { column, is_descending: false }),
                    Some(false) => Some(Sort { column, is_descending: true }),
                    Some(true) => None,
                };
            }
            let arrow =
                is_descending.map_or("", |is_descending| if is_descending { " ⏷" } else { " ⏶" });
            let cell_style =
                CellStyle::text(ui.style().interact(&response).text_color()).keeping_ends();
            cell_style.paint(
                ui.painter(),
                cell.shrink2(vec2(5.0, 0.0)),
                &format!("{title}{arrow}"),
            );
        }
        for &(column, xs) in columns.iter().filter(|(_, xs)| xs.max <= within.max + 1.0) {
            let title = &table.columns[column].title;
            let dragged = columns::border(
                ui,
                Pane::Table.id().with(("border", column)),
                xs.max,
                rect.y_range(),
                title,
            );
            if dragged != 0.0 {
                self.widths.insert(title.clone(), (xs.span() + dragged).max(MIN_WIDTH));
            }
        }
    }
}

/// The cell that the keys lead to, and whether it is to be opened.
fn keys(
    visible: &VisibleRows,
    table: &Table,
    selected: Option<Position>,
) -> Option<(Position, bool)> {
    let last = table.columns.len() - 1;
    if let Some(row) = visible.moved_from(selected.map(|(row, _)| row)) {
        return Some(((row, selected.map_or(last.min(1), |(_, column)| column)), false));
    }
    let ((row, column), pressed) = (selected?, |key| visible.pressed(Modifiers::NONE, key));
    if pressed(Key::ArrowLeft) {
        Some(((row, column.saturating_sub(1)), false))
    } else if pressed(Key::ArrowRight) {
        Some(((row, last.min(column + 1)), false))
    } else {
        pressed(Key::Enter).then_some(((row, column), true))
    }
}

/// Handles the keys that duplicate or remove a row, which work in the first column.
fn row_keys(visible: &VisibleRows, table: &Table, row: usize) -> Option<Command> {
    let Cell { item, mut location, .. } = table.cell(row, 0)?;
    location.address.truncate(table.container_of(0).address.len() + 1);
    let edit = tree::element_key(visible, &MemberRow::at(item.root(), &location.address))?;
    Some(Browse::Edit(location, edit, Gesture::Single).into())
}

fn show_cell(
    ui: &Ui,
    browser: &Browser,
    table: &Table,
    visible: &VisibleRows,
    (row, column): Position,
    xs: Rangef,
    is_selected: bool,
) -> egui::Response {
    let (rect, visuals) = (Rect::from_x_y_ranges(xs, visible.rect(row).y_range()), ui.visuals());
    let value = table.cell(row, column).filter(|_| !table.is_heading(column)).map(|cell| {
        let value = ValueCell::of(
            browser,
            cell.location.key,
            &MemberRow::at(cell.item.root(), &cell.location.address),
        );
        value.with_bare_text(cell.value)
    });
    let label = || {
        let content = value.as_ref().map_or("missing".into(), ValueCell::describe);
        match table.is_heading(column) {
            true => format!("Row {}", table.heading(row)),
            false => format!("{}, {}: {content}", table.heading(row), table.columns[column].title),
        }
    };
    let response = visible.button(ui, rect, (row, column), label);
    ui.ctx().accesskit_node_builder(response.id, |node| node.set_selected(is_selected));
    if is_selected {
        visible.painter.rect_filled(rect, 2, visuals.selection.bg_fill.gamma_multiply(0.6));
    }
    let xs = xs.intersection(visible.area.x_range()).shrink(5.0);
    match &value {
        Some(value) => value.paint(ui, visible, row, xs, false),
        None if table.is_heading(column) => visible.cell(
            row,
            xs,
            &table.heading(row),
            CellStyle::mono(visuals.weak_text_color()).keeping_ends(),
        ),
        None => visible.cell(
            row,
            xs,
            "missing",
            CellStyle::text(visuals.error_fg_color.gamma_multiply(0.7)),
        ),
    };
    if value.is_some_and(|value| value.is_edited) {
        visible.mark_as_edited(ui, rect);
    }
    response
}
