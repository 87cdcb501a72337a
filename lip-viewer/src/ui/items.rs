//! The list of items, with its search, type filter and order.

use super::{
    list::{List, Look, Sight},
    style,
};
use crate::{
    browser::Browser,
    command::{Browse, Command, Pane},
    document::{Catalog, Entry},
    inspect::text,
};
use egui::{ComboBox, Key, Modifiers, TextEdit, Ui};
use lip::TypeHash;
use std::sync::Arc;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Order {
    #[default]
    File,
    Name,
    Size,
}

#[derive(Clone, Default, PartialEq)]
struct Filter {
    search: String,
    ty: Option<TypeHash>,
    only_damaged: bool,
    order: Order,
}

#[derive(Default)]
pub(super) struct Items {
    filter: Filter,
    /// The numbers of the entries that pass the filter.
    shown: Vec<usize>,
    /// What those were worked out from, with the number of damaged items.
    basis: Option<(Filter, Arc<Catalog>, usize)>,
    list: List,
}

impl Items {
    pub(super) fn search_again(&self) -> Self {
        Self { filter: self.filter.clone(), ..Self::default() }
    }

    pub(super) fn show(&mut self, ui: &mut Ui, browser: &Browser, commands: &mut Vec<Command>) {
        let damaged = browser.document.survey.findings().damaged.len();
        let catalog = &browser.document.catalog;
        ui.add_space(6.0);
        let search = TextEdit::singleline(&mut self.filter.search).id(Pane::Search.id());
        let search = ui.add(search.hint_text("Search items").desired_width(f32::INFINITY));
        self.filter_menus(ui, catalog, damaged);
        let is_current = |(filter, basis, known): &(Filter, Arc<Catalog>, usize)| {
            *filter == self.filter && Arc::ptr_eq(basis, catalog) && *known == damaged
        };
        if !self.basis.as_ref().is_some_and(is_current) {
            self.shown = self.filter.apply(browser);
            self.basis = Some((self.filter.clone(), catalog.clone(), damaged));
        }
        let entry = |row: usize| &catalog.entries()[self.shown[row]];
        if search.lost_focus()
            && ui.input(|it| it.key_pressed(Key::Enter))
            && !self.shown.is_empty()
        {
            commands.extend([Browse::Item(entry(0).key).into(), Command::Focus(Pane::Items)]);
        }

        let selected = browser.entry().map(|entry| entry.key);
        let selected_row = || (0..self.shown.len()).find(|&row| Some(entry(row).key) == selected);
        self.list.follow(ui, browser.moves, selected_row);
        let sight = self.list.show(ui, Pane::Items, self.shown.len());
        if self.shown.is_empty() && !catalog.entries().is_empty() {
            let look = Look::text(ui.visuals().weak_text_color());
            sight.cell(0, sight.area.shrink(5.0).x_range(), "No item matches.", look);
        }
        for row in sight.rows.clone() {
            if entry_row(ui, &sight, row, browser, entry(row), Some(entry(row).key) == selected) {
                commands.push(Browse::Item(entry(row).key).into());
            }
        }
        if ui.input(|input| !input.events.is_empty()) {
            commands.extend(
                sight.moved_from(selected_row()).map(|row| Browse::Item(entry(row).key).into()),
            );
        }
        if [Key::Enter, Key::ArrowRight].into_iter().any(|key| sight.pressed(Modifiers::NONE, key))
        {
            commands.push(Command::Focus(Pane::Members));
        }
    }

    fn filter_menus(&mut self, ui: &mut Ui, catalog: &Catalog, damaged: usize) {
        let Filter { ty, order, only_damaged, .. } = &mut self.filter;
        ui.horizontal(|ui| {
            let types =
                ComboBox::from_id_salt("type").width(ui.available_width() - 108.0).truncate();
            let chosen = ty.map_or("All types", |ty| catalog.type_name(ty));
            types.height(400.0).selected_text(chosen).show_ui(ui, |ui| {
                ui.selectable_value(ty, None, "All types");
                for (id, total) in catalog.types() {
                    ui.selectable_value(ty, Some(id), format!("{} ({})", total.name, total.count));
                }
            });
            let name = |order| match order {
                Order::File => "File order",
                Order::Name => "By name",
                Order::Size => "By size",
            };
            ComboBox::from_id_salt("order").selected_text(name(*order)).show_ui(ui, |ui| {
                for choice in [Order::File, Order::Name, Order::Size] {
                    ui.selectable_value(order, choice, name(choice));
                }
            });
        });
        if damaged > 0 || *only_damaged {
            ui.checkbox(only_damaged, format!("Only the {damaged} damaged"));
        }
    }
}

impl Filter {
    /// Each word of the search must be in the name, in any case.
    fn apply(&self, browser: &Browser) -> Vec<usize> {
        let (entries, search) = (browser.document.catalog.entries(), self.search.to_lowercase());
        let words: Vec<_> = search.split_whitespace().map(|word| word.replace('\\', "/")).collect();
        let findings = browser.document.survey.findings();
        let has_words = |name: String| words.iter().all(|word| name.contains(word));
        let passes = |entry: &Entry| {
            self.ty.is_none_or(|ty| ty == entry.key.id.type_hash())
                && (!self.only_damaged || findings.damaged.contains(&entry.key))
                && (words.is_empty() || has_words(entry.name.to_lowercase()))
        };
        let mut shown: Vec<_> = (0..entries.len()).filter(|&it| passes(&entries[it])).collect();
        match self.order {
            Order::File => {}
            Order::Name => shown.sort_by_key(|&it| &entries[it].name),
            Order::Size => shown.sort_by_key(|&it| std::cmp::Reverse(entries[it].size)),
        }
        shown
    }
}

/// Draws an entry's name, type and size, and says whether it was clicked.
pub(super) fn entry_row(
    ui: &Ui,
    sight: &Sight,
    row: usize,
    browser: &Browser,
    entry: &Entry,
    selected: bool,
) -> bool {
    let (document, visuals) = (&browser.document, ui.visuals());
    let ty = document.catalog.type_name(entry.key.id.type_hash());
    let name = match entry.key.language {
        Some(language) => format!("{} ({})", entry.name, language.as_str()),
        None => entry.name.clone(),
    };
    let response = sight.row(ui, row, selected, || format!("{name}: {ty}"));
    let is_damaged = document.survey.findings().damaged.contains(&entry.key);
    let colour = if is_damaged { visuals.error_fg_color } else { visuals.text_color() };
    let (left, right, weak) =
        (sight.area.left() + 5.0, sight.area.right() - 2.0, visuals.weak_text_color());
    let size = sight.cell(
        row,
        left..=right,
        &text::size(document.size_of(entry)),
        Look::text(weak).right(),
    );
    let end = size.left().min(right - 62.0) - 6.0;
    let typed = sight.cell(row, end - (end - left) / 3.0..=end, ty, Look::text(weak).right());
    let end = typed.left() - 6.0;
    sight.cell(row, left..=end, &tail(ui, &name, end - left), Look::text(colour));
    response.on_hover_text(format!("{name}\n{ty}")).clicked()
}

/// As much of the end of `name` as fits `width`, since that is where names differ.
fn tail(ui: &Ui, name: &str, width: f32) -> String {
    let mut left = width - 14.0;
    let cut = ui.fonts_mut(|fonts| {
        name.char_indices().rev().find(|&(_, letter)| {
            left -= fonts.glyph_width(&style::TEXT, letter);
            left < 0.0
        })
    });
    match cut {
        Some((at, letter)) if at > 0 => format!("…{}", &name[at + letter.len_utf8()..]),
        _ => name.into(),
    }
}
