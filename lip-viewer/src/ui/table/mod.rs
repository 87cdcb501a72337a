//! Chooses the array or map that is shown as a table, and its languages.
//! A cell is edited as any member is.

mod grid;

use super::widgets;
use crate::{
    answers::{Table, TableQuery, is_table},
    browser::{Browser, Selection},
    command::{Browse, Command, Output, Purpose},
    export::{Copied, Export},
    inspect::{Address, MemberRow, near_top, text, value_at},
    jobs::{Derived, Shared},
};
use egui::{ComboBox, Ui};
use grid::Grid;
use lip::{ItemId, Language, value::Value};
use std::collections::HashSet;

#[derive(Default)]
pub(super) struct TableView {
    /// The item, and where in it the table is.
    place: Option<(ItemId, Address)>,
    hidden_languages: HashSet<Option<Language>>,
    table: Derived<TableQuery, Shared<Table>>,
    grid: Grid,
}

/// The values that can be shown as a table: those that contain `address`, innermost first, then
/// those below it, and then the others near the root.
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
    let is_a_table =
        move |address: &Address| value_at(root, address).is_some_and(|it| is_table(it, false));
    all.filter(is_a_table).chain(is_table(root, is_localised).then(Address::new))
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
        if !selection.content.is_pending() {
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
            sort: self.grid.sort,
            game_version: document.game_status().map_or(0, |game_status| game_status.version),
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
            if let Some(inner) = self.grid.show(ui, browser, selection, &table, commands) {
                self.set_place(Some((inner.key.id, inner.address)));
            }
        }
    }

    /// Chooses the table for the selection. The current table stays while the selection is inside
    /// it.
    fn follow_selection(
        &mut self,
        root: Option<Value<'_>>,
        selection: &Selection,
        is_localised: bool,
    ) {
        let (id, address) = (selection.location.key.id, &selection.location.address);
        let stays = self.place.as_ref().is_some_and(|(of, place)| {
            let is_a_table = root
                .and_then(|root| value_at(root, place))
                .is_some_and(|it| is_table(it, is_localised));
            *of == id && is_a_table && address.starts_with(place)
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
            self.grid = Grid::default();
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
                let name = |address: &Address| MemberRow::at(root, address).full_path(root);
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
            if let Some((table, query)) = table.zip(self.table.input()) {
                let export = Purpose::Write(Output::Export(Export::Table(query.clone())));
                let entries = [
                    ("Copy the table", Command::Copy(Copied::Table(query.clone()))),
                    ("Export as CSV…", Command::Choose(export)),
                ];
                widgets::menu_entries(ui, entries, commands);
                ui.weak(text::count(table.len(), "row"));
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
}
