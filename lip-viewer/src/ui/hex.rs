//! The bytes of an item, coloured by member, with padding and pointers marked.

use super::{
    list::{CellStyle, List, VisibleRows},
    style, widgets,
};
use crate::{
    browser::{Browser, Selection},
    command::{Browse, Command, Pane},
    document::Body,
    export::Copied,
    inspect::{MemberRow, Role, owned_bytes, role_at, text},
};
use egui::{Align2, Color32, Key, Label, Modifiers, Rect, RichText, StrokeKind, Ui, vec2};
use std::ops::Range;

const OFFSET_WIDTH: f32 = 66.0;
const CELL_WIDTH: f32 = 20.0;
const LETTER_WIDTH: f32 = 7.5;
/// The gap between the digits and the letters.
const GAP: f32 = 8.0;

const fn row_width(bytes: usize) -> f32 {
    OFFSET_WIDTH + GAP + bytes as f32 * (CELL_WIDTH + LETTER_WIDTH) + 12.0
}

/// The width of a panel that has room for 16 bytes in a row, and for 8.
pub(super) const WIDTH: f32 = row_width(16) + 20.0;
pub(super) const NARROW_WIDTH: f32 = row_width(8) + 20.0;

#[derive(Default)]
pub(super) struct Hex {
    list: List,
}

/// How a run of bytes is drawn, up to the offset `end`.
#[derive(Clone, Copy)]
struct ByteStyle {
    role: Role,
    colour: Color32,
    end: usize,
}

/// The visible rows, and the ranges that are highlighted in them.
struct HexGrid<'a> {
    visible: VisibleRows,
    selection: &'a Selection,
    per_row: usize,
    selected: Range<usize>,
    /// The bytes that the selected pointer owns.
    owned: Range<usize>,
}

impl Hex {
    pub(super) fn show(
        &mut self,
        ui: &mut Ui,
        browser: &Browser,
        selection: &Selection,
        commands: &mut Vec<Command>,
    ) {
        let len = selection.content.bytes().len();
        ui.add_space(2.0);
        heading(ui, browser, selection);
        egui::Panel::bottom("legend").frame(style::inner_frame()).show_separator_line(false).show(
            ui,
            |ui| {
                ui.add(
                    Label::new(
                        RichText::new(describe(selection, selection.byte)).font(style::MONO),
                    )
                    .truncate(),
                );
            },
        );
        let per_row =
            [32, 16].into_iter().find(|&it| row_width(it) <= ui.available_width()).unwrap_or(8);
        self.list.follow(ui, browser.moves, || Some(selection.byte / per_row));
        let member_row = selection.member_row().filter(|member_row| !member_row.address.is_empty());
        let grid = HexGrid {
            visible: self.list.show(ui, Pane::Bytes, len.div_ceil(per_row)),
            selection,
            per_row,
            selected: member_row.as_ref().map_or(0..0, |member_row| member_row.value.range()),
            owned: member_row.and_then(|member_row| owned_bytes(member_row.value)).unwrap_or(0..0),
        };
        let mut byte_style = ByteStyle { role: Role::Data, colour: Color32::PLACEHOLDER, end: 0 };
        for row in grid.visible.rows.clone() {
            grid.handle_mouse(ui, row, commands);
            for offset in grid.bytes_of(row) {
                if offset >= byte_style.end {
                    byte_style = byte_style_at(ui, selection, offset);
                }
                grid.paint(ui, offset, byte_style);
            }
        }
        commands.extend(grid.keys().map(Command::from));
        if grid.visible.is_copied() {
            commands.push(Command::Copy(Copied::Bytes));
        }
    }
}

impl HexGrid<'_> {
    fn bytes_of(&self, row: usize) -> Range<usize> {
        row * self.per_row..((row + 1) * self.per_row).min(self.selection.content.bytes().len())
    }

    /// Where a byte's digits are, and where its letter is.
    fn cells(&self, offset: usize) -> [Rect; 2] {
        let (row, column) =
            (self.visible.rect(offset / self.per_row), (offset % self.per_row) as f32);
        let cell = |x, width| {
            Rect::from_min_size(row.min + vec2(OFFSET_WIDTH + x, 0.0), vec2(width, row.height()))
        };
        let letters = self.per_row as f32 * CELL_WIDTH + GAP;
        [cell(column * CELL_WIDTH, CELL_WIDTH), cell(letters + column * LETTER_WIDTH, LETTER_WIDTH)]
    }

    fn handle_mouse(&self, ui: &Ui, row: usize, commands: &mut Vec<Command>) {
        let (rect, first) =
            (self.visible.rect(row), first_offset(self.selection) + (row * self.per_row) as u64);
        let cell_style = CellStyle::mono(ui.visuals().weak_text_color()).right();
        self.visible.cell(
            row,
            rect.left()..=rect.left() + OFFSET_WIDTH - 6.0,
            &format!("{first:06x}"),
            cell_style,
        );
        let response = self.visible.button(ui, rect, (row, 0), || format!("Bytes from {first:#x}"));
        response.context_menu(|ui| widgets::copy_menu(ui, Copied::Value, commands));
        let at = response.interact_pointer_pos().or(response.hover_pos());
        let is_there = |&offset: &usize| {
            self.cells(offset).iter().any(|cell| at.is_some_and(|at| cell.contains(at)))
        };
        let Some(offset) = self.bytes_of(row).find(is_there) else { return };
        if response.double_clicked() && self.selected.contains(&offset) {
            commands.push(Browse::Follow(self.selection.location.address.clone()).into());
        } else if response.clicked() || response.secondary_clicked() {
            commands.push(Browse::Byte(offset).into());
        }
        response.on_hover_text_at_pointer(describe(self.selection, offset));
    }

    fn paint(&self, ui: &Ui, offset: usize, byte_style: ByteStyle) {
        let (painter, visuals, content) =
            (&self.visible.painter, ui.visuals(), &self.selection.content);
        let is_faulty = content.fault.as_ref().is_some_and(|fault| fault.bytes.contains(&offset));
        let (fill, colour) = match byte_style.role {
            _ if is_faulty => (visuals.error_fg_color.gamma_multiply(0.25), visuals.error_fg_color),
            _ if self.selected.contains(&offset) => {
                (visuals.selection.bg_fill.gamma_multiply(0.6), byte_style.colour)
            }
            _ if self.owned.contains(&offset) => {
                (visuals.selection.bg_fill.gamma_multiply(0.3), byte_style.colour)
            }
            _ => (Color32::TRANSPARENT, byte_style.colour),
        };
        let (byte, cells @ [digits, _]) = (content.bytes()[offset], self.cells(offset));
        let letter = if byte.is_ascii_graphic() || byte == b' ' { char::from(byte) } else { '·' };
        for (cell, text) in cells.into_iter().zip([format!("{byte:02x}"), letter.into()]) {
            if fill != Color32::TRANSPARENT {
                painter.rect_filled(cell, 0, fill);
            }
            painter.text(cell.center(), Align2::CENTER_CENTER, text, style::MONO, colour);
            if offset == self.selection.byte {
                painter.rect_stroke(
                    cell,
                    2,
                    (1.0, visuals.strong_text_color()),
                    StrokeKind::Inside,
                );
            }
        }
        match byte_style.role {
            Role::Data => {}
            Role::Pointer => {
                let right = digits.right() - if offset + 1 == byte_style.end { 4.0 } else { 0.0 };
                painter.hline(digits.left()..=right, digits.bottom() - 2.0, (1.0, colour));
            }
            Role::Padding => {
                painter.hline(digits.x_range(), digits.center().y, (1.0, colour));
            }
        }
    }

    fn keys(&self) -> Option<Browse> {
        let (byte, last) =
            (self.selection.byte, self.selection.content.bytes().len().checked_sub(1)?);
        let pressed = |key| self.visible.pressed(Modifiers::NONE, key);
        let to = match self.visible.moved_from(Some(byte / self.per_row)) {
            Some(row) => row * self.per_row + byte % self.per_row,
            None if pressed(Key::ArrowLeft) => byte.saturating_sub(1),
            None if pressed(Key::ArrowRight) => byte + 1,
            None => {
                return pressed(Key::Enter)
                    .then(|| Browse::Follow(self.selection.location.address.clone()));
            }
        };
        Some(Browse::Byte(to.min(last)))
    }
}

/// The offset that the first byte is shown with.
fn first_offset(selection: &Selection) -> u64 {
    if let Body::Stored { start, .. } = selection.content.body { start } else { 0 }
}

fn byte_style_at(ui: &Ui, selection: &Selection, offset: usize) -> ByteStyle {
    let Some(item) = selection.content.value() else {
        return ByteStyle { role: Role::Data, colour: ui.visuals().text_color(), end: usize::MAX };
    };
    let (role, value, end) = role_at(item, offset);
    let member = value.filter(|_| role != Role::Padding).map(|it| MemberRow::of(item.root(), it));
    let faint = ui.visuals().weak_text_color().gamma_multiply(0.6);
    ByteStyle {
        role,
        colour: member.map_or(faint, |member_row| style::hue(ui, member_row.hue)),
        end,
    }
}

/// A byte's offset, and what it is for.
fn describe(selection: &Selection, offset: usize) -> String {
    let at = format!("{:#x}", first_offset(selection) + offset as u64);
    let Some(item) = selection.content.value().filter(|it| offset < it.bytes().len()) else {
        return at;
    };
    let (role, value, _) = role_at(item, offset);
    match (role, value.map(|value| MemberRow::of(item.root(), value).full_path(item.root()))) {
        (Role::Data, Some(path)) => format!("{at}: {path}"),
        (Role::Pointer, Some(path)) => format!("{at}: pointer {path}"),
        (Role::Padding, Some(path)) => format!("{at}: padding in {path}"),
        (_, None) => format!("{at}: padding between values"),
    }
}

fn heading(ui: &mut Ui, browser: &Browser, selection: &Selection) {
    let (len, size) = (selection.content.bytes().len(), browser.entry().map_or(0, |it| it.size));
    ui.horizontal(|ui| {
        ui.label(match selection.content.body {
            Body::Stored { .. } => "The file's bytes around the fault".into(),
            Body::Raw(_) if (len as u64) < size => format!("The first {}", text::size(len as u64)),
            _ => text::count(len, "byte"),
        });
        if selection.content.value().is_some() {
            ui.label(RichText::new("pointer").underline().weak());
            ui.label(RichText::new("padding").strikethrough().weak());
        }
    });
}
