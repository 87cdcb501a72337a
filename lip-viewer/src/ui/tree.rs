//! The tree of members, with their values, types and offsets.

use super::{
    cell_style::CellStyle,
    columns::{self, Column},
    list::{Indent, List, VisibleRows},
    style,
    value_cell::ValueCell,
    widgets,
};
use crate::{
    browser::{Browser, Selection},
    command::{Browse, Command, Pane},
    document::Edit,
    export::Copied,
    inspect::{MemberRow, Rows, child_count},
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

/// The visible rows, and the positions of their columns.
struct Page<'a> {
    visible: VisibleRows,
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
        let visible = self.list.show(ui, Pane::Members, rows.len());
        let member_rows: Vec<_> = visible
            .rows
            .clone()
            .map(|row| MemberRow::at(item.root(), &rows.address(row)))
            .collect();
        let indent = Indent::within(columns[0], member_rows.iter().map(depth));
        let page = Page { visible, browser, selection, columns, indent };
        for (row, member_row) in page.visible.rows.clone().zip(&member_rows) {
            page.show_row(ui, row, member_row, commands);
        }
        let member_row = MemberRow::at(item.root(), &selection.location.address);
        commands.extend(keys(&page.visible, &rows, &member_row, selection));
        if page.visible.is_copied() {
            let is_path = ui.input(|input| input.modifiers.shift);
            commands.push(Command::Copy(if is_path { Copied::Path } else { Copied::Value }));
        }
    }
}

/// A row's level of indentation. The root is always open, so its members are not indented.
fn depth(member_row: &MemberRow<'_>) -> usize {
    member_row.address.len().saturating_sub(1)
}

/// What Enter and a double click do.
fn activate(member_row: &MemberRow<'_>) -> Command {
    match (member_row.leads_away(), child_count(member_row.value)) {
        (true, _) => Browse::Follow(member_row.address.clone()).into(),
        (_, 0) => Command::Focus(Pane::Editor),
        _ => Browse::Toggle(member_row.address.clone()).into(),
    }
}

impl Page<'_> {
    fn show_row(
        &self,
        ui: &Ui,
        row: usize,
        member_row: &MemberRow<'_>,
        commands: &mut Vec<Command>,
    ) {
        let Self { visible, browser, selection, columns: [names, values, types, offsets], indent } =
            self;
        let (address, key) = (&member_row.address, selection.location.key);
        let is_open = (child_count(member_row.value) > 0 && !address.is_empty())
            .then(|| selection.outline.is_open(address));
        let value = ValueCell::of(browser, key, member_row);
        let label = || {
            let name =
                if address.is_empty() { member_row.name() } else { member_row.path.to_string() };
            format!("{name} = {}", value.describe())
        };
        let is_selected = *address == selection.location.address;
        let mut response = visible.row(ui, row, is_selected, label);
        if let Some(member) = member_row.member.filter(|member| !member.notes.doc.is_empty()) {
            response = response.on_hover_text(&member.notes.doc);
        }
        if response.double_clicked() && is_selected {
            commands.push(activate(member_row));
        } else if response.clicked() || response.secondary_clicked() {
            commands.push(Browse::Row(address.clone()).into());
        }
        response.context_menu(|ui| widgets::copy_menu(ui, Copied::Value, commands));

        let (left, is_toggled) =
            visible.expander(ui, row, indent, depth(member_row), is_open, || {
                member_row.path.to_string()
            });
        if is_toggled {
            commands.push(Browse::Toggle(address.clone()).into());
        }
        let left = if address.is_empty() { names.min } else { left };
        visible.cell(
            row,
            left..=names.max,
            &member_row.name(),
            CellStyle::mono(style::hue(ui, member_row.hue)).keeping_ends(),
        );
        if value.is_edited {
            visible.mark_as_edited(ui, visible.rect(row));
        }
        let text =
            value.paint(ui, visible, row, *values, is_open == Some(true) || address.is_empty());
        if member_row.leads_away() && visible.link(ui, row, text, || member_row.path.to_string()) {
            commands.push(Browse::Follow(address.clone()).into());
        }
        let weak = ui.visuals().weak_text_color();
        visible.cell(
            row,
            *types,
            &member_row.value.ty().name,
            CellStyle::text(weak).keeping_ends(),
        );
        visible.cell(
            row,
            *offsets,
            &format!("{:#x}", member_row.value.range().start),
            CellStyle::mono(weak).right(),
        );
    }
}

/// The edit that a key press asks for on the selected element, if any.
pub(super) fn element_key(visible: &VisibleRows, member_row: &MemberRow<'_>) -> Option<Edit> {
    let keys = [
        (Modifiers::NONE, Key::Delete, Edit::Remove),
        (Modifiers::COMMAND, Key::D, Edit::Duplicate),
    ];
    let mut possible = keys.into_iter().filter(|_| member_row.is_removable());
    possible.find(|&(modifiers, key, _)| visible.pressed(modifiers, key)).map(|(.., edit)| edit)
}

fn keys(
    visible: &VisibleRows,
    rows: &Rows<'_>,
    member_row: &MemberRow<'_>,
    selection: &Selection,
) -> Option<Command> {
    let (address, pressed) = (&member_row.address, |key| visible.pressed(Modifiers::NONE, key));
    let (has_parts, is_open) =
        (child_count(member_row.value) > 0, selection.outline.is_open(address));
    let browse = if let Some(row) = visible.moved_from(Some(rows.row_of(address))) {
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
    } else if let Some(edit) = element_key(visible, member_row) {
        selection.edit(edit)
    } else {
        return pressed(Key::Enter).then(|| activate(member_row));
    };
    Some(browse.into())
}
