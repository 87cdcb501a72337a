//! The items that refer to the selected one.

use super::{items::entry_row, list::List, widgets::offer_survey};
use crate::{
    browser::Browser,
    command::{Browse, Command, Pane},
    inspect::text,
};
use egui::{Key, Modifiers, Ui};

#[derive(Default)]
pub(super) struct Referrers {
    list: List,
    /// The row that the keyboard is on, and how often it has moved.
    cursor: (Option<usize>, u64),
}

impl Referrers {
    pub(super) fn show(&mut self, ui: &mut Ui, browser: &Browser, commands: &mut Vec<Command>) {
        let (document, id) = (&browser.document, browser.entry().map(|entry| entry.key.id));
        let keys = id.map(|id| document.referrers(id)).unwrap_or_default();
        let so_far = if document.survey.findings().unread > 0 { " so far" } else { "" };
        if !offer_survey(ui, browser, "Read all items to find referrers", commands) {
            ui.label(format!("Referred to by {}{so_far}", text::count(keys.len(), "item")));
        }

        let (cursor, moves) = &mut self.cursor;
        cursor.take_if(|row| {
            *row >= keys.len() || !ui.memory(|it| it.has_focus(Pane::Referrers.id()))
        });
        self.list.follow(ui, *moves, || *cursor);
        let sight = self.list.show(ui, Pane::Referrers, keys.len());
        let mut chosen = cursor.filter(|_| sight.pressed(Modifiers::NONE, Key::Enter));
        for row in sight.rows.clone() {
            let entry = document.catalog.get(keys[row]);
            if entry.is_some_and(|it| entry_row(ui, &sight, row, browser, it, *cursor == Some(row)))
            {
                chosen = Some(row);
            }
        }
        if let Some(row) = sight.moved_from(*cursor) {
            self.cursor = (Some(row), self.cursor.1 + 1);
            ui.ctx().request_repaint();
        }
        if let Some((row, id)) = chosen.zip(id) {
            commands
                .extend([Browse::Referrer(keys[row], id).into(), Command::Focus(Pane::Members)]);
        }
    }
}
