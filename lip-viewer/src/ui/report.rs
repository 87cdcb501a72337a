//! Draws any report as an outline whose groups open and close.

use super::{
    columns::{self, Column},
    list::{Cursor, Indent, List, Look, Sight},
    style,
};
use crate::{
    answers::{Goal, Line, Report, Toggled, Tone, Topic},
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

enum Use {
    Toggle,
    Follow,
    Copy,
}

impl<T: Topic> Default for ReportView<T> {
    fn default() -> Self {
        let (lines, toggled, list, cursor) = Default::default();
        Self { lines, toggled, list, cursor }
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
        let sight = self.list.show_with(ui, pane, lines.len(), &mut self.cursor);
        let indent =
            Indent::within(columns[0], lines[sight.rows.clone()].iter().map(|it| it.depth));
        let mut used = None;
        for row in sight.rows.clone() {
            let line = &lines[row];
            let response = sight.row(ui, row, self.cursor.row == Some(row), || describe(line));
            let response = response.on_hover_ui(|ui| drop(ui.label(describe(line))));
            if response.clicked() || response.secondary_clicked() {
                self.cursor.row = Some(row);
            }
            response.context_menu(|ui| {
                if ui.button("Copy the line").clicked() {
                    used = Some((row, Use::Copy));
                }
            });
            let chosen = show_line(ui, &sight, row, line, columns, &indent);
            used = chosen
                .or(response.double_clicked().then(|| main_use(line)))
                .map(|it| (row, it))
                .or(used);
        }
        let by_key = self.cursor.row.and_then(|row| Some((row, key_use(&sight, &lines[row])?)));
        let Some((row, used)) = used.or(by_key) else { return };
        self.cursor.row = Some(row);
        match (used, &lines[row]) {
            (Use::Toggle, &Line { group: Some((id, _)), .. }) => {
                self.toggled = (&*self.toggled ^ &HashSet::from([id])).into();
                ui.ctx().request_repaint();
            }
            (Use::Follow, Line { goal: Some(goal), .. }) => commands.extend(follow(goal, pane)),
            (Use::Copy, line) => commands.push(Command::Copy(Copied::Text(describe(line)))),
            _ => {}
        }
    }
}

fn describe(line: &Line) -> String {
    let note = (!line.note.is_empty()).then(|| format!(": {}", line.note));
    let size = line.size.map(|size| format!(", {}", text::size(size)));
    format!("{}{}{}", line.text, note.unwrap_or_default(), size.unwrap_or_default())
}

fn main_use(line: &Line) -> Use {
    if line.goal.is_some() { Use::Follow } else { Use::Toggle }
}

fn key_use(sight: &Sight, line: &Line) -> Option<Use> {
    let turns = match line.group {
        Some((_, true)) => sight.pressed(Modifiers::NONE, Key::ArrowLeft),
        Some((_, false)) => sight.pressed(Modifiers::NONE, Key::ArrowRight),
        None => false,
    };
    let entered = sight.pressed(Modifiers::NONE, Key::Enter).then(|| main_use(line));
    turns.then_some(Use::Toggle).or(entered).or(sight.is_copied().then_some(Use::Copy))
}

/// The tabs go on with the item that a line leads to. The lists at the bottom also show its member.
fn follow(goal: &Goal, pane: Pane) -> impl Iterator<Item = Command> {
    let (command, is_member) = match goal.clone() {
        Goal::Value(location) => {
            let is_member = !location.address.is_empty();
            (Browse::Visit(location).into(), is_member)
        }
        Goal::Reference(key, id) => (Browse::Referrer(key, id).into(), pane != Pane::References),
        Goal::LoadList(name) => (Command::MapLoadList(name), false),
    };
    [command].into_iter().chain(is_member.then_some(Command::Show(Pane::Members)))
}

fn show_line(
    ui: &Ui,
    sight: &Sight,
    row: usize,
    line: &Line,
    [names, notes, sizes]: [Rangef; 3],
    indent: &Indent,
) -> Option<Use> {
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
        sight.twister(ui, row, indent, line.depth, is_open, || line.text.clone());
    let right = match (line.note.is_empty(), line.size) {
        (true, None) => sizes.max,
        (true, Some(_)) => notes.max,
        (false, _) => names.max,
    };
    let name = sight.cell(row, left..=right, &line.text, Look::text(colour).keeping_ends());
    let is_followed = line.goal.is_some() && sight.link(ui, row, name, || line.text.clone());
    let faint = if line.tone == Tone::Fault { colour } else { visuals.weak_text_color() };
    let notes = notes.min..=if line.size.is_some() { notes.max } else { sizes.max };
    sight.cell(row, notes, &line.note, Look::text(faint).keeping_ends());
    if let Some(size) = line.size {
        sight.cell(row, sizes, &text::size(size), Look::text(visuals.weak_text_color()).right());
    }
    is_toggled.then_some(Use::Toggle).or(is_followed.then_some(Use::Follow))
}
