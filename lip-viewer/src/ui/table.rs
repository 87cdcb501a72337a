//! An array or a map as a table. A cell is edited as any member is.

use super::{
    columns,
    list::{BAR_WIDTH, List, ROW_HEIGHT, Sight},
    look::Look,
    value_cell::ValueCell,
    widgets,
};
use crate::{
    answers::{Sort, Table, TableQuery, is_table},
    browser::{Browser, Selection},
    command::{Browse, Command, Output, Pane, Purpose},
    document::{Edit, Gesture},
    export::{Copied, Export},
    inspect::{Address, Spot, near_top, value_at},
    jobs::{Derived, Shared},
};
use egui::{
    ComboBox, Key, Modifiers, Rangef, Rect, Sense, Slider, Ui, WidgetInfo, WidgetType, vec2,
};
use lip::{ItemId, Language, value::Value};
use std::collections::{HashMap, HashSet};

const LEAST_WIDTH: f32 = 36.0;

#[derive(Default)]
pub(super) struct TableView {
    /// The item, and where in it the table is.
    place: Option<(ItemId, Address)>,
    sort: Option<Sort>,
    hidden_languages: HashSet<Option<Language>>,
    table: Derived<TableQuery, Shared<Table>>,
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

/// The tables around `address`, from the innermost out, and then the others near the top.
fn tables<'a>(
    root: Value<'a>,
    address: &'a [usize],
    is_localised: bool,
) -> impl Iterator<Item = Address> + 'a {
    let around = (0..=address.len()).rev().map(|depth| address[..depth].to_vec());
    let below = value_at(root, address)
        .into_iter()
        .flat_map(near_top)
        .map(move |(it, _)| [address, &it].concat());
    let all = around.chain(below).chain(near_top(root).map(|(address, _)| address));
    let is_one =
        move |address: &Address| value_at(root, address).is_some_and(|it| is_table(it, false));
    all.filter(is_one).chain(is_table(root, is_localised).then(Address::new))
}

impl TableView {
    pub(super) fn show(
        &mut self,
        ui: &mut Ui,
        browser: &Browser,
        selection: &Selection,
        commands: &mut Vec<Command>,
    ) {
        let (document, id) = (&browser.document, selection.location.key.id);
        let all: Vec<_> = document.catalog().versions(id).map(|entry| entry.key.language).collect();
        let root = selection.content.value().map(|item| item.root());
        if !selection.content.is_awaited() {
            self.follow_selection(root, selection, all.len() > 1);
        }
        let Some((_, place)) = self.place.clone().filter(|(of, _)| *of == id) else {
            return drop(ui.weak("This item has no array of structs, and no map."));
        };
        let is_shown = |it: &Option<Language>| {
            !self.hidden_languages.contains(it) || *it == selection.location.key.language
        };
        let query = TableQuery {
            snapshot: document.snapshot.clone(),
            id,
            languages: all.iter().copied().filter(is_shown).collect(),
            place,
            sort: self.sort,
            game_version: document.news().map_or(0, |news| news.version),
        };
        self.table.update(&document.jobs, "Making the table", query, Table::of);
        let is_of_place =
            self.table.input().is_some_and(|it| Some((it.id, it.place.clone())) == self.place);
        let table = widgets::value_or_error(ui, &self.table).filter(|_| is_of_place).cloned();
        self.controls(ui, root.map(|root| (root, selection)), &all, table.as_ref(), commands);
        if let Some(table) = table {
            table
                .errors
                .iter()
                .take(3)
                .for_each(|it| drop(ui.colored_label(ui.visuals().error_fg_color, it)));
            self.grid(ui, browser, selection, &table, commands);
        }
    }

    /// The table stays while the selection is within it.
    fn follow_selection(
        &mut self,
        root: Option<Value<'_>>,
        selection: &Selection,
        is_localised: bool,
    ) {
        let (id, address) = (selection.location.key.id, &selection.location.address);
        let stays = self.place.as_ref().is_some_and(|(of, place)| {
            let is_one = root
                .and_then(|root| value_at(root, place))
                .is_some_and(|it| is_table(it, is_localised));
            *of == id && is_one && address.starts_with(place)
        });
        if !stays {
            self.set_place(
                root.and_then(|root| Some((id, tables(root, address, is_localised).next()?))),
            );
        }
    }

    fn set_place(&mut self, place: Option<(ItemId, Address)>) {
        if place != self.place {
            self.place = place;
            self.sort = None;
            self.scrolled = 0.0;
            self.empty_cell = None;
        }
    }

    fn controls(
        &mut self,
        ui: &mut Ui,
        selected: Option<(Value<'_>, &Selection)>,
        languages: &[Option<Language>],
        table: Option<&Shared<Table>>,
        commands: &mut Vec<Command>,
    ) {
        ui.horizontal_wrapped(|ui| {
            ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
            if let Some(((root, selection), (id, place))) = selected.zip(self.place.clone()) {
                let name = |address: &Address| Spot::at(root, address).full_path(root);
                ComboBox::from_id_salt("table").selected_text(name(&place)).show_ui(ui, |ui| {
                    let mut all: Vec<_> =
                        tables(root, &selection.location.address, languages.len() > 1).collect();
                    all.sort();
                    all.dedup();
                    for address in all {
                        if ui.selectable_label(address == place, name(&address)).clicked() {
                            commands.push(Browse::Row(address.clone()).into());
                            self.set_place(Some((id, address)));
                        }
                    }
                });
            }
            if languages.len() > 1 {
                self.language_menu(ui, languages);
            }
            if let Some(table) = table {
                let export = Purpose::Write(Output::Export(Export::Table(table.clone())));
                let entries = [
                    ("Copy the table", Command::Copy(Copied::Table(table.clone()))),
                    ("Export as CSV…", Command::Choose(export)),
                ];
                widgets::menu_entries(ui, entries, commands);
                ui.weak(crate::inspect::text::count(table.len(), "row"));
            }
        });
    }

    fn language_menu(&mut self, ui: &mut Ui, languages: &[Option<Language>]) {
        let shown = languages.iter().filter(|it| !self.hidden_languages.contains(it)).count();
        let menu = ComboBox::from_id_salt("languages")
            .close_behavior(egui::PopupCloseBehavior::CloseOnClickOutside);
        menu.height(320.0)
            .selected_text(format!("{shown} of {} languages", languages.len()))
            .show_ui(ui, |ui| {
                if ui.button(if shown > 0 { "Hide all others" } else { "Show all" }).clicked() {
                    self.hidden_languages =
                        languages.iter().copied().filter(|_| shown > 0).collect();
                }
                for &language in languages {
                    let name =
                        language.map_or_else(|| "common".into(), |language| language.to_string());
                    let mut is_shown = !self.hidden_languages.remove(&language);
                    ui.checkbox(&mut is_shown, name);
                    self.hidden_languages.extend((!is_shown).then_some(language));
                }
            });
    }

    fn width_of(&self, table: &Table, column: usize, room: f32) -> f32 {
        let is_index = table.columns[column].title == "#";
        let even = ((room - 60.0)
            / (table.columns.len() - usize::from(table.columns[0].title == "#")) as f32)
            .max(170.0);
        let width = self.widths.get(&table.columns[column].title).copied();
        width.unwrap_or(if is_index { 60.0 } else { even }).min(room * 0.7)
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

    fn grid(
        &mut self,
        ui: &mut Ui,
        browser: &Browser,
        selection: &Selection,
        table: &Table,
        commands: &mut Vec<Command>,
    ) {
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
        if let Some((cell, is_opened)) = chosen.or_else(|| keys(&sight, table, selected)) {
            self.choose(table, cell, is_opened, commands);
            ui.ctx().request_repaint();
        }
    }

    /// Selects a cell. Opening it edits it, goes into the table that it holds, or adds its key.
    fn choose(
        &mut self,
        table: &Table,
        (row, column): Position,
        is_opened: bool,
        commands: &mut Vec<Command>,
    ) {
        let Some(cell) = table.cell(row, column) else {
            self.empty_cell = Some((row, column));
            let (container, add) = (table.container_of(column), Edit::AddKey(table.heading(row)));
            return match is_opened && table.is_map {
                true => commands.extend([
                    Browse::Edit(container, add, Gesture::Single).into(),
                    Command::Focus(Pane::Editor),
                ]),
                false => commands.push(Browse::Cell(container).into()),
            };
        };
        commands.push(Browse::Cell(cell.location.clone()).into());
        if is_opened && is_table(cell.value, false) {
            self.set_place(Some((cell.location.key.id, cell.location.address)));
        } else if is_opened {
            commands.push(Command::Focus(Pane::Editor));
        }
    }

    fn scroll_to(&mut self, table: &Table, column: usize, xs: Rangef) {
        if column > 0 {
            self.scrolled = self.scrolled.min(column as f32 - 1.0).floor();
            let is_in_sight = |view: &Self| {
                view.columns(table, xs).iter().any(|it| it.0 == column && it.1.max <= xs.max)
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
                    ui.add(bar.handle_shape(egui::style::HandleShape::Rect { aspect_ratio: 4.0 }));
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
