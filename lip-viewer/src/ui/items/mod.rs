//! The items, as a tree of folders or a list, with their search, type filter and order.

mod folders;
mod row;

use super::{
    columns::{self, Column},
    list::{CellStyle, Cursor, Indent, List, VisibleRows},
    style, widgets,
};
use crate::{
    answers::{Filter, Listing, ListingQuery, SortOrder},
    browser::Browser,
    command::{Browse, Command, Pane},
    document::Catalog,
    export::Copied,
    jobs::{Derived, Shared},
};
use egui::{Button, ComboBox, Key, Modifiers, TextEdit, Ui};
use folders::Folders;
use row::ItemRow;

#[derive(Default)]
pub(super) struct Items {
    filter: Filter,
    listing: Derived<ListingQuery, Shared<Listing>>,
    folders: Folders,
    list: List,
    cursor: Cursor,
    /// The value of `Browser::moves` when the cursor last moved to the selection.
    followed: Option<u64>,
    /// Whether Enter was pressed in the search field, so that the best match is selected once the
    /// listing is ready.
    selects_best_match: bool,
}

impl Items {
    pub(super) fn for_another_document(&self) -> Self {
        Self {
            filter: self.filter.clone(),
            folders: self.folders.for_another_listing(),
            ..Self::default()
        }
    }

    pub(super) fn search(&self) -> &str {
        self.filter.search.trim()
    }

    pub(super) fn show(&mut self, ui: &mut Ui, browser: &Browser, commands: &mut Vec<Command>) {
        let document = &browser.document;
        ui.add_space(6.0);
        self.search_field(ui, commands);
        self.filter_menus(ui, document.catalog(), document.survey.findings.damage.len());
        let listing = self.update_listing(browser);
        let mounts = if document.catalog().mounts.len() > 1 { 290.0 } else { f32::INFINITY };
        let columns = [
            Column::text("Name", 3.0, 0.0),
            Column::text("Type", 0.6, if mounts.is_finite() { 420.0 } else { 290.0 }),
            Column::text("Mount", 0.7, mounts),
            Column::number("Size", 200.0),
        ];
        let (columns, before) = (columns::headings(ui, Pane::Items, columns), self.cursor.row);
        let visible =
            self.list.show_with(ui, Pane::Items, self.folders.rows.len(), &mut self.cursor);
        let Some(listing) = listing.as_deref() else { return };
        let (rows, nodes) = (&self.folders.rows, &listing.tree.nodes);
        if rows.is_empty() && !listing.catalog.entries().is_empty() {
            let cell_style = CellStyle::text(ui.visuals().weak_text_color());
            visible.cell(0, visible.area.shrink(5.0).x_range(), "No item matches.", cell_style);
        }
        let depths = visible.rows.clone().map(|row| nodes[rows[row]].depth);
        let (indent, mut toggled) = (Indent::within(columns[0], depths), None);
        for number in visible.rows.clone() {
            let (node, is_selected) = (rows[number], self.cursor.row == Some(number));
            let is_open = self.folders.is_open(listing, node);
            let row = ItemRow { visible: &visible, number, listing, node, is_open };
            let (is_chosen, is_toggled) = row.show(ui, is_selected, columns, &indent, commands);
            if is_chosen {
                self.cursor.row = Some(number);
            }
            if is_toggled {
                toggled = Some(node);
            }
        }
        if self.listing.is_current() && std::mem::take(&mut self.selects_best_match) {
            let best = listing.best_match.and_then(|node| listing.entry(node));
            if let Some(entry) = best {
                commands.push(Browse::Item(entry.key).into());
                commands.push(Command::Focus(Pane::Items));
            }
        }
        toggled = toggled.or(self.keys(&visible, listing, commands));
        let moved_to = self.cursor.row.filter(|&row| Some(row) != before);
        if let Some(entry) = moved_to.and_then(|row| listing.entry(self.folders.rows[row])) {
            commands.push(Browse::Item(entry.key).into());
        }
        if let Some(node) = toggled {
            let under_cursor = self.cursor.row.map(|row| self.folders.rows[row]);
            self.folders.toggle(listing, &[node]);
            let row = under_cursor.and_then(|it| self.folders.row_of(it));
            self.cursor.row = row.or(self.folders.row_of(node));
            ui.ctx().request_repaint();
        }
    }

    /// Handles the keys, and returns a node to open or close.
    fn keys(
        &mut self,
        visible: &VisibleRows,
        listing: &Listing,
        commands: &mut Vec<Command>,
    ) -> Option<usize> {
        let node = self.folders.rows[self.cursor.row?];
        let pressed = |key| visible.pressed(Modifiers::NONE, key);
        if visible.is_copied() {
            commands.push(Command::Copy(Copied::Text(listing.tree.path(node))));
        }
        match (self.folders.is_open(listing, node), listing.entry(node)) {
            (Some(true), _) if pressed(Key::ArrowLeft) => return Some(node),
            (Some(false), _) if pressed(Key::ArrowRight) => return Some(node),
            (Some(_), None) if pressed(Key::Enter) => return Some(node),
            (_, Some(_)) if pressed(Key::Enter) || pressed(Key::ArrowRight) => {
                commands.push(Command::Focus(Pane::Members));
            }
            _ if pressed(Key::ArrowLeft) => {
                self.cursor.move_to(self.folders.row_of(listing.tree.nodes[node].parent?));
            }
            _ => {}
        }
        None
    }

    /// Returns the latest listing. If another item has been selected, opens its folders and moves
    /// the cursor to it.
    fn update_listing(&mut self, browser: &Browser) -> Option<Shared<Listing>> {
        let document = &browser.document;
        let query = ListingQuery {
            snapshot: document.snapshot.clone(),
            catalog: document.catalog().clone(),
            findings: document.survey.findings.clone(),
            filter: self.filter.clone(),
        };
        let filter_of =
            |listing: &Derived<ListingQuery, _>| listing.input().map(|it| it.filter.clone());
        let old_filter = filter_of(&self.listing);
        let is_new = self.listing.update(&document.jobs, "Listing the items", query, Listing::of);
        let listing = self.listing.value()?.clone();
        let has_another_filter = old_filter != filter_of(&self.listing);
        if is_new {
            self.folders.adopt(&listing, has_another_filter);
        }
        let node = browser.entry().and_then(|entry| listing.node_of(entry.key));
        if self.followed.replace(browser.moves) != Some(browser.moves) || has_another_filter {
            if let Some(node) = node {
                self.folders.reveal(&listing, node);
            }
            self.cursor.move_to(node.and_then(|node| self.folders.row_of(node)));
        } else if is_new {
            // A game's items may have shifted, so move the cursor back to the selection, unless it
            // is on a folder.
            let under = self.cursor.row.and_then(|row| self.folders.rows.get(row));
            if under.is_none_or(|&under| listing.entry(under).is_some()) {
                self.cursor.row = node.and_then(|node| self.folders.row_of(node));
            }
        }
        Some(listing)
    }

    fn search_field(&mut self, ui: &mut Ui, commands: &mut Vec<Command>) {
        ui.horizontal(|ui| {
            let width = ui.available_width() - 82.0;
            let field =
                widgets::field(ui, Pane::Search, &mut self.filter.search, style::TEXT, |text| {
                    TextEdit::singleline(text)
                        .hint_text("Search names and ids")
                        .desired_width(width)
                });
            let is_entered = field.lost_focus() && ui.input(|it| it.key_pressed(Key::Enter));
            let button = ui.add_enabled(!self.search().is_empty(), Button::new("In values"));
            if button.clicked() || (is_entered && widgets::is_shift_enter(ui)) {
                commands.push(Command::SearchValues);
            } else {
                self.selects_best_match |= is_entered;
            }
        });
    }

    fn filter_menus(&mut self, ui: &mut Ui, catalog: &Catalog, damaged: usize) {
        let Filter { ty, order, only_damaged, .. } = &mut self.filter;
        ui.horizontal(|ui| {
            let width = ui.available_width() - 98.0;
            let chosen = ty.map_or("All types", |ty| catalog.type_name(ty));
            ui.scope(|ui| {
                ui.set_max_width(width);
                let types = ComboBox::from_id_salt("type").width(width).truncate().height(400.0);
                types.selected_text(chosen).show_ui(ui, |ui| {
                    ui.selectable_value(ty, None, "All types");
                    for (id, total) in catalog.types() {
                        ui.selectable_value(
                            ty,
                            Some(id),
                            format!("{} ({})", total.name, total.count),
                        );
                    }
                });
            });
            let name = |order| match order {
                SortOrder::Folders => "Folders",
                SortOrder::File => "File order",
                SortOrder::Name => "By name",
                SortOrder::Size => "By size",
            };
            ComboBox::from_id_salt("order").width(88.0).selected_text(name(*order)).show_ui(
                ui,
                |ui| {
                    for choice in
                        [SortOrder::Folders, SortOrder::File, SortOrder::Name, SortOrder::Size]
                    {
                        ui.selectable_value(order, choice, name(choice));
                    }
                },
            );
        });
        if damaged > 0 || *only_damaged {
            ui.checkbox(only_damaged, format!("Only the {damaged} damaged"));
        }
    }
}
