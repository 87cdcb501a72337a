//! The tree of members, with their values, types and offsets.

use super::{
    columns::{self, Column},
    list::{Indent, List, Sight},
    look::Look,
    style,
    value_cell::ValueCell,
    widgets,
};
use crate::{
    browser::{Browser, Selection},
    command::{Browse, Command, Pane},
    document::Edit,
    export::Copied,
    inspect::{Rows, Spot, part_count},
};
use egui::{Key, Modifiers, Rangef, TextEdit, Ui};
use lip::value::OwnedValue;

const COLUMNS: [Column; 4] = [
    Column::text("Member", 0.32, 0.0),
    Column::text("Value", 0.46, 0.0),
    Column::text("Type", 0.22, 420.0),
    Column::number("Offset", 520.0),
];

#[derive(Default)]
pub(super) struct Tree {
    list: List,
    go_to: String,
}

/// The rows in sight, and where their parts lie.
struct Page<'a> {
    sight: Sight,
    browser: &'a Browser,
    selection: &'a Selection,
    columns: [Rangef; 4],
    indent: Indent,
}

impl Tree {
    pub(super) fn go_to_field(
        &mut self,
        ui: &mut Ui,
        selection: &Selection,
        commands: &mut Vec<Command>,
    ) {
        let hint = if selection.content.value().is_some() {
            "Go to a path or an offset"
        } else {
            "Go to an offset"
        };
        let field = widgets::field(ui, Pane::GoTo, &mut self.go_to, style::TEXT, |text| {
            TextEdit::singleline(text).hint_text(hint).desired_width(f32::INFINITY)
        });
        if field.lost_focus() && ui.input_mut(|it| it.consume_key(Modifiers::NONE, Key::Enter)) {
            let text = std::mem::take(&mut self.go_to);
            commands.extend([Command::Focus(Pane::Members), Browse::GoTo(text).into()]);
        }
    }

    pub(super) fn show(
        &mut self,
        ui: &mut Ui,
        browser: &Browser,
        selection: &Selection,
        item: &OwnedValue,
        commands: &mut Vec<Command>,
    ) {
        let rows = selection.outline.rows(item.root());
        let columns = columns::headings(ui, Pane::Members, COLUMNS);
        self.list.follow(ui, browser.moves, || Some(rows.row_of(&selection.location.address)));
        let sight = self.list.show(ui, Pane::Members, rows.len());
        let spots: Vec<_> =
            sight.rows.clone().map(|row| Spot::at(item.root(), &rows.address(row))).collect();
        let indent = Indent::within(columns[0], spots.iter().map(depth));
        let page = Page { sight, browser, selection, columns, indent };
        for (row, spot) in page.sight.rows.clone().zip(&spots) {
            page.show_row(ui, row, spot, commands);
        }
        let spot = Spot::at(item.root(), &selection.location.address);
        commands.extend(keys(&page.sight, &rows, &spot, selection));
        if page.sight.is_copied() {
            let is_path = ui.input(|input| input.modifiers.shift);
            commands.push(Command::Copy(if is_path { Copied::Path } else { Copied::Value }));
        }
    }
}

/// The root is always open, so its members need no step.
fn depth(spot: &Spot<'_>) -> usize {
    spot.address.len().saturating_sub(1)
}

/// What Enter and a double click do.
fn activate(spot: &Spot<'_>) -> Command {
    match (spot.leads_away(), part_count(spot.value)) {
        (true, _) => Browse::Follow(spot.address.clone()).into(),
        (_, 0) => Command::Focus(Pane::Editor),
        _ => Browse::Toggle(spot.address.clone()).into(),
    }
}

impl Page<'_> {
    fn show_row(&self, ui: &Ui, row: usize, spot: &Spot<'_>, commands: &mut Vec<Command>) {
        let Self { sight, browser, selection, columns: [names, values, types, offsets], indent } =
            self;
        let (address, key) = (&spot.address, selection.location.key);
        let is_open = (part_count(spot.value) > 0 && !address.is_empty())
            .then(|| selection.outline.is_open(address));
        let value = ValueCell::of(browser, key, spot);
        let label = || {
            let name = if address.is_empty() { spot.name() } else { spot.path.to_string() };
            format!("{name} = {}", value.describe())
        };
        let is_selected = *address == selection.location.address;
        let mut response = sight.row(ui, row, is_selected, label);
        if let Some(member) = spot.member.filter(|member| !member.notes.doc.is_empty()) {
            response = response.on_hover_text(&member.notes.doc);
        }
        if response.double_clicked() && is_selected {
            commands.push(activate(spot));
        } else if response.clicked() || response.secondary_clicked() {
            commands.push(Browse::Row(address.clone()).into());
        }
        response.context_menu(|ui| widgets::copy_menu(ui, Copied::Value, commands));

        let (left, is_toggled) =
            sight.twister(ui, row, indent, depth(spot), is_open, || spot.path.to_string());
        commands.extend(is_toggled.then(|| Browse::Toggle(address.clone()).into()));
        let left = if address.is_empty() { names.min } else { left };
        sight.cell(
            row,
            left..=names.max,
            &spot.name(),
            Look::mono(style::hue(ui, spot.hue)).keeping_ends(),
        );
        if value.is_edited {
            sight.mark_as_edited(ui, sight.rect(row));
        }
        let text =
            value.paint(ui, sight, row, *values, is_open == Some(true) || address.is_empty());
        if spot.leads_away() && sight.link(ui, row, text, || spot.path.to_string()) {
            commands.push(Browse::Follow(address.clone()).into());
        }
        let weak = ui.visuals().weak_text_color();
        sight.cell(row, *types, &spot.value.ty().name, Look::text(weak).keeping_ends());
        sight.cell(
            row,
            *offsets,
            &format!("{:#x}", spot.value.range().start),
            Look::mono(weak).right(),
        );
    }
}

/// The edit of the element at `spot` that a key has asked for.
pub(super) fn element_key(sight: &Sight, spot: &Spot<'_>) -> Option<Edit> {
    let keys = [
        (Modifiers::NONE, Key::Delete, Edit::Remove),
        (Modifiers::COMMAND, Key::D, Edit::Duplicate),
    ];
    let mut possible = keys.into_iter().filter(|_| spot.is_removable());
    possible.find(|&(modifiers, key, _)| sight.pressed(modifiers, key)).map(|(.., edit)| edit)
}

fn keys(sight: &Sight, rows: &Rows<'_>, spot: &Spot<'_>, selection: &Selection) -> Option<Command> {
    let (address, pressed) = (&spot.address, |key| sight.pressed(Modifiers::NONE, key));
    let (has_parts, is_open) = (part_count(spot.value) > 0, selection.outline.is_open(address));
    let browse = if let Some(row) = sight.moved_from(Some(rows.row_of(address))) {
        Browse::Row(rows.address(row))
    } else if pressed(Key::ArrowRight) && has_parts {
        if is_open {
            Browse::Row([address, &[0][..]].concat())
        } else {
            Browse::Toggle(address.clone())
        }
    } else if pressed(Key::ArrowLeft) {
        match address.split_last() {
            None => return Some(Command::Focus(Pane::Items)),
            Some(_) if has_parts && is_open => Browse::Toggle(address.clone()),
            Some((_, parent)) => Browse::Row(parent.into()),
        }
    } else if let Some(edit) = element_key(sight, spot) {
        selection.edit(edit)
    } else {
        return pressed(Key::Enter).then(|| activate(spot));
    };
    Some(browse.into())
}
