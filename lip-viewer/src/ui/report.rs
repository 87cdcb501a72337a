//! Draws any report as an outline whose groups open and close.

use super::{
    columns::{self, Column},
    list::{CellStyle, Cursor, Indent, List, VisibleRows},
    style,
};
use crate::{
    answers::{Line, LineTarget, Report, Toggled, Tone, Topic},
    browser::Browser,
    command::{Browse, Command, Pane},
    export::Copied,
    inspect::text,
    jobs::Derived,
};
use egui::{Key, Modifiers, Rangef, Ui};
use std::collections::HashSet;

pub(super) struct ReportView<T: Topic> {
    lines: Derived<(T, Toggled), Vec<Line>>,
    toggled: Toggled,
    list: List,
    cursor: Cursor,
}

enum LineAction {
    Toggle,
    Follow,
    Copy,
}

impl<T: Topic> Default for ReportView<T> {
    fn default() -> Self {
        Self {
            lines: Derived::default(),
            toggled: Toggled::default(),
            list: List::default(),
            cursor: Cursor::default(),
        }
    }
}

impl<T: Topic> ReportView<T> {
    pub(super) fn show(
        &mut self,
        ui: &mut Ui,
        pane: Pane,
        browser: &Browser,
        topic: T,
        commands: &mut Vec<Command>,
    ) {
        let input = (topic, self.toggled.clone());
        self.lines.update(&browser.document.jobs, T::LABEL, input, Report::on);
        if let Some(error) = self.lines.error() {
            ui.colored_label(ui.visuals().error_fg_color, error.to_string());
        }
        let lines = self.lines.value().map_or(&[][..], Vec::as_slice);
        let has_long_notes =
            matches!(pane, Pane::Storage | Pane::Problems | Pane::Changes | Pane::Found);
        let names = Column::text("Name", if has_long_notes { 0.6 } else { 1.8 }, 0.0);
        let columns = [names, Column::text("Details", 1.0, 0.0), Column::number("Size", 0.0)];
        let columns = columns::headings(ui, pane, columns);
        let visible = self.list.show_with(ui, pane, lines.len(), &mut self.cursor);
        let indent =
            Indent::within(columns[0], lines[visible.rows.clone()].iter().map(|it| it.depth));
        let mut action = None;
        for row in visible.rows.clone() {
            let line = &lines[row];
            let response = visible.row(ui, row, self.cursor.row == Some(row), || describe(line));
            let response = response.on_hover_ui(|ui| drop(ui.label(describe(line))));
            if response.clicked() || response.secondary_clicked() {
                self.cursor.row = Some(row);
            }
            response.context_menu(|ui| {
                if ui.button("Copy the line").clicked() {
                    action = Some((row, LineAction::Copy));
                }
            });
            let chosen = show_line(ui, &visible, row, line, columns, &indent);
            action = chosen
                .or(response.double_clicked().then(|| default_action(line)))
                .map(|it| (row, it))
                .or(action);
        }
        let by_key =
            self.cursor.row.and_then(|row| Some((row, key_action(&visible, &lines[row])?)));
        let Some((row, action)) = action.or(by_key) else { return };
        self.cursor.row = Some(row);
        match (action, &lines[row]) {
            (LineAction::Toggle, &Line { group: Some((id, _)), .. }) => {
                self.toggled = (&*self.toggled ^ &HashSet::from([id])).into();
                ui.ctx().request_repaint();
            }
            (LineAction::Follow, Line { target: Some(target), .. }) => {
                commands.extend(follow(target, pane))
            }
            (LineAction::Copy, line) => commands.push(Command::Copy(Copied::Text(describe(line)))),
            _ => {}
        }
    }
}

fn describe(line: &Line) -> String {
    let note = (!line.note.is_empty()).then(|| format!(": {}", line.note));
    let size = line.size.map(|size| format!(", {}", text::size(size)));
    format!("{}{}{}", line.text, note.unwrap_or_default(), size.unwrap_or_default())
}

fn default_action(line: &Line) -> LineAction {
    if line.target.is_some() { LineAction::Follow } else { LineAction::Toggle }
}

fn key_action(visible: &VisibleRows, line: &Line) -> Option<LineAction> {
    let turns = match line.group {
        Some((_, true)) => visible.pressed(Modifiers::NONE, Key::ArrowLeft),
        Some((_, false)) => visible.pressed(Modifiers::NONE, Key::ArrowRight),
        None => false,
    };
    let entered = visible.pressed(Modifiers::NONE, Key::Enter).then(|| default_action(line));
    turns
        .then_some(LineAction::Toggle)
        .or(entered)
        .or(visible.is_copied().then_some(LineAction::Copy))
}

/// The commands for following a line's link. A link to a member also switches to the Members tab,
/// except in the References tab, which stays open for the next item.
fn follow(target: &LineTarget, pane: Pane) -> impl Iterator<Item = Command> {
    let (command, is_member) = match target.clone() {
        LineTarget::Value(location) => {
            let is_member = !location.address.is_empty();
            (Browse::Visit(location).into(), is_member)
        }
        LineTarget::Reference(key, id) => {
            (Browse::Referrer(key, id).into(), pane != Pane::References)
        }
        LineTarget::LoadList(name) => (Command::MapLoadList(name), false),
    };
    [command].into_iter().chain(is_member.then_some(Command::Show(Pane::Members)))
}

fn show_line(
    ui: &Ui,
    visible: &VisibleRows,
    row: usize,
    line: &Line,
    [names, notes, sizes]: [Rangef; 3],
    indent: &Indent,
) -> Option<LineAction> {
    let visuals = ui.visuals();
    let colour = match line.tone {
        Tone::Plain => visuals.text_color(),
        Tone::Heading => visuals.strong_text_color(),
        Tone::Faint => visuals.weak_text_color(),
        Tone::Edited => style::edited(ui),
        Tone::Fault => visuals.error_fg_color,
    };
    let is_open = line.group.map(|(_, is_open)| is_open);
    let (left, is_toggled) =
        visible.expander(ui, row, indent, line.depth, is_open, || line.text.clone());
    let right = match (line.note.is_empty(), line.size) {
        (true, None) => sizes.max,
        (true, Some(_)) => notes.max,
        (false, _) => names.max,
    };
    let name = visible.cell(row, left..=right, &line.text, CellStyle::text(colour).keeping_ends());
    let is_followed = line.target.is_some() && visible.link(ui, row, name, || line.text.clone());
    let faint = if line.tone == Tone::Fault { colour } else { visuals.weak_text_color() };
    let notes = notes.min..=if line.size.is_some() { notes.max } else { sizes.max };
    visible.cell(row, notes, &line.note, CellStyle::text(faint).keeping_ends());
    if let Some(size) = line.size {
        visible.cell(
            row,
            sizes,
            &text::size(size),
            CellStyle::text(visuals.weak_text_color()).right(),
        );
    }
    is_toggled.then_some(LineAction::Toggle).or(is_followed.then_some(LineAction::Follow))
}
