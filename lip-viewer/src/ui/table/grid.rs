//! The headings and the cells of a table.

use crate::{
    answers::{Cell, Sort, Table, is_table},
    browser::{Browser, Selection},
    command::{Browse, Command, Pane},
    document::{Edit, Gesture, Location},
    export::Copied,
    inspect::Spot,
    ui::{
        columns,
        list::{BAR_WIDTH, List, ROW_HEIGHT, Sight},
        look::Look,
        tree,
        value_cell::ValueCell,
        widgets,
    },
};
use egui::{Key, Modifiers, Rangef, Rect, Sense, Slider, Ui, WidgetInfo, WidgetType, vec2};
use std::collections::HashMap;

const LEAST_WIDTH: f32 = 36.0;
const INDEX_WIDTH: f32 = 60.0;
/// Columns share the room, but start no narrower than this.
const USUAL_WIDTH: f32 = 170.0;

#[derive(Default)]
pub(super) struct Grid {
    pub(super) sort: Option<Sort>,
    list: List,
    /// How many columns after the first, which always stays, have been scrolled away.
    scrolled: f32,
    /// The widths that the user has dragged, by the columns' titles.
    widths: HashMap<String, f32>,
    /// The cell that was last scrolled to, and how often that has been another.
    followed: Option<Position>,
    moves: u64,
    /// A cell that has the keyboard but no value. The selection is meanwhile on its container.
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

    /// The columns in sight, each with its place.
    fn columns(&self, table: &Table, xs: Rangef) -> Vec<(usize, Rangef)> {
        let numbers = [0].into_iter().chain(self.scrolled as usize + 1..table.columns.len());
        let placed = numbers.scan(xs.min, |left, column| {
            let start = *left;
            *left += self.width_of(table, column, xs.span());
            (start < xs.max).then_some((column, Rangef::new(start, *left)))
        });
        placed.collect()
    }

    /// Returns a table in a cell that the user has opened.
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
            selected.into_iter().for_each(|(_, column)| self.scroll_to(table, column, xs));
        }
        self.scroll_sideways(ui, table, xs);
        let columns = self.columns(table, xs);
        self.headings(ui, table, &columns, xs);
        self.list.follow(ui, self.moves, || selected.map(|(row, _)| row));
        let sight = self.list.show(ui, Pane::Table, table.len());
        let mut chosen = None;
        for row in sight.rows.clone() {
            if row % 2 == 1 {
                sight.painter.rect_filled(sight.rect(row), 0, ui.visuals().faint_bg_color);
            }
            for &(column, xs) in &columns {
                let is_selected = selected == Some((row, column));
                let response =
                    show_cell(ui, browser, table, &sight, (row, column), xs, is_selected);
                if self.empty_cell.is_none() {
                    response.context_menu(|ui| widgets::copy_menu(ui, Copied::Cell, commands));
                }
                if response.clicked() || response.secondary_clicked() {
                    chosen = Some(((row, column), response.double_clicked() && is_selected));
                }
            }
        }
        if sight.is_copied() && self.empty_cell.is_none() {
            commands.push(Command::Copy(Copied::Cell));
        }
        if let Some((row, 0)) = selected {
            commands.extend(row_keys(&sight, table, row));
        }
        let (cell, is_opened) = chosen.or_else(|| keys(&sight, table, selected))?;
        ui.ctx().request_repaint();
        self.choose(table, cell, is_opened, commands)
    }

    /// Selects a cell. Opening it edits it, returns the table that it holds, or adds its key.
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
        commands.extend(is_opened.then_some(Command::Focus(Pane::Editor)));
        None
    }

    fn scroll_to(&mut self, table: &Table, column: usize, xs: Rangef) {
        if column > 0 {
            self.scrolled = self.scrolled.min(column as f32 - 1.0).floor();
            let is_in_sight = |view: &Self| {
                view.columns(table, xs).iter().any(|it| it.0 == column && it.1.max <= xs.max + 1.0)
            };
            while (self.scrolled as usize) < column - 1 && !is_in_sight(self) {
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
            let in_sight = self.columns(table, xs).len() as f32 / table.columns.len() as f32;
            let aspect_ratio = (in_sight.min(0.7) * xs.span() / 12.0).max(3.0);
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

    /// A click sorts upwards, another downwards, and a third as it is stored.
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
                self.sort = (is_descending != Some(true))
                    .then(|| Sort { column, is_descending: is_descending.is_some() });
            }
            let arrow =
                is_descending.map_or("", |is_descending| if is_descending { " ⏷" } else { " ⏶" });
            let look = Look::text(ui.style().interact(&response).text_color()).keeping_ends();
            look.paint(ui.painter(), cell.shrink2(vec2(5.0, 0.0)), &format!("{title}{arrow}"));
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
                self.widths.insert(title.clone(), (xs.span() + dragged).max(LEAST_WIDTH));
            }
        }
    }
}

/// The cell that the keys lead to, and whether it is to be opened.
fn keys(sight: &Sight, table: &Table, selected: Option<Position>) -> Option<(Position, bool)> {
    let last = table.columns.len() - 1;
    if let Some(row) = sight.moved_from(selected.map(|(row, _)| row)) {
        return Some(((row, selected.map_or(last.min(1), |(_, column)| column)), false));
    }
    let ((row, column), pressed) = (selected?, |key| sight.pressed(Modifiers::NONE, key));
    match () {
        () if pressed(Key::ArrowLeft) => Some(((row, column.saturating_sub(1)), false)),
        () if pressed(Key::ArrowRight) => Some(((row, last.min(column + 1)), false)),
        () => pressed(Key::Enter).then_some(((row, column), true)),
    }
}

/// In the first column, keys duplicate and remove the row.
fn row_keys(sight: &Sight, table: &Table, row: usize) -> Option<Command> {
    let Cell { item, mut location, .. } = table.cell(row, 0)?;
    location.address.truncate(table.container_of(0).address.len() + 1);
    let edit = tree::element_key(sight, &Spot::at(item.root(), &location.address))?;
    Some(Browse::Edit(location, edit, Gesture::Single).into())
}

fn show_cell(
    ui: &Ui,
    browser: &Browser,
    table: &Table,
    sight: &Sight,
    (row, column): Position,
    xs: Rangef,
    is_selected: bool,
) -> egui::Response {
    let (rect, visuals) = (Rect::from_x_y_ranges(xs, sight.rect(row).y_range()), ui.visuals());
    let value = table.cell(row, column).filter(|_| !table.is_heading(column)).map(|cell| {
        let value = ValueCell::of(
            browser,
            cell.location.key,
            &Spot::at(cell.item.root(), &cell.location.address),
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
    let response = sight.button(ui, rect, (row, column), label);
    ui.ctx().accesskit_node_builder(response.id, |node| node.set_selected(is_selected));
    if is_selected {
        sight.painter.rect_filled(rect, 2, visuals.selection.bg_fill.gamma_multiply(0.6));
    }
    let xs = xs.intersection(sight.area.x_range()).shrink(5.0);
    match &value {
        Some(value) => value.paint(ui, sight, row, xs, false),
        None if table.is_heading(column) => sight.cell(
            row,
            xs,
            &table.heading(row),
            Look::mono(visuals.weak_text_color()).keeping_ends(),
        ),
        None => {
            sight.cell(row, xs, "missing", Look::text(visuals.error_fg_color.gamma_multiply(0.7)))
        }
    };
    if value.is_some_and(|value| value.is_edited) {
        sight.mark_as_edited(ui, rect);
    }
    response
}
