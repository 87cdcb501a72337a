//! Where the bytes go: by type of item, and by member with the padding.

use super::{
    list::{List, Look},
    style,
};
use crate::{
    browser::{Browser, Selection},
    command::{Command, Pane},
    inspect::{Tally, text},
};
use egui::{Rect, Ui};

#[derive(Clone, Copy, Default, PartialEq)]
enum Scope {
    #[default]
    Item,
    Members,
    Types,
}

struct Row {
    name: String,
    bytes: u64,
    padding: u64,
}

#[derive(Default)]
pub(super) struct Sizes {
    scope: Scope,
    rows: Vec<Row>,
    /// What the rows were worked out from: also the browser's version, and a number of items.
    basis: Option<(Scope, u64, usize)>,
    list: List,
    /// The row that the keyboard is on, and how often it has moved.
    cursor: (Option<usize>, u64),
}

impl Sizes {
    pub(super) fn show(
        &mut self,
        ui: &mut Ui,
        browser: &Browser,
        selection: &Selection,
        commands: &mut Vec<Command>,
    ) {
        ui.horizontal_wrapped(|ui| {
            ui.radio_value(&mut self.scope, Scope::Item, "This item");
            ui.radio_value(&mut self.scope, Scope::Members, "All items by member");
            ui.radio_value(&mut self.scope, Scope::Types, "All items by type");
        });
        let document = &browser.document;
        let items = match self.scope {
            Scope::Item => 0,
            Scope::Members
                if super::widgets::offer_survey(ui, browser, "Read all items", commands) =>
            {
                return;
            }
            Scope::Members => document.survey.findings().unread,
            Scope::Types => document.catalog.entries().len(),
        };
        let basis = Some((self.scope, browser.version, items));
        if self.basis != basis {
            (self.basis, self.rows) = (basis, self.scope.rows(browser, selection));
        }
        let total: u64 = self.rows.iter().map(|row| row.bytes).sum();
        let padding: u64 = self.rows.iter().map(|row| row.padding).sum();
        let percent = |bytes: u64| format!("{:.1}%", 100.0 * bytes as f64 / total.max(1) as f64);
        ui.label(match self.scope {
            Scope::Types => format!("{} in memory", text::size(total)),
            _ => format!(
                "{}, of which {} ({}) is padding",
                text::size(total),
                text::size(padding),
                percent(padding)
            ),
        });

        self.list.follow(ui, self.cursor.1, || self.cursor.0);
        let sight = self.list.show(ui, Pane::Sizes, self.rows.len());
        let (left, right) = (sight.area.left() + 5.0, sight.area.right() - 2.0);
        let (strong, weak) = (ui.visuals().text_color(), ui.visuals().weak_text_color());
        for (number, row) in
            self.rows.iter().enumerate().take(sight.rows.end).skip(sight.rows.start)
        {
            let label = || format!("{}: {} bytes, {} of padding", row.name, row.bytes, row.padding);
            sight.row(ui, number, self.cursor.0 == Some(number), label);
            let bar = |bytes: u64, colour| {
                let rect = sight.rect(number).shrink(1.0);
                let width = rect.width() * bytes as f32 / total.max(1) as f32;
                let bar = Rect::from_min_size(rect.min, egui::vec2(width, rect.height()));
                sight.painter.rect_filled(bar, 2, colour);
            };
            let tint = |hue| ui.visuals().extreme_bg_color.lerp_to_gamma(style::hue(ui, hue), 0.3);
            bar(row.bytes, tint(0));
            bar(row.padding, tint(5));
            sight.cell(number, left..=right - 235.0, &row.name, Look::mono(strong));
            if row.padding > 0 {
                let padding = format!("{} padding", text::size(row.padding));
                sight.cell(
                    number,
                    left..=right - 125.0,
                    &padding,
                    Look::text(style::hue(ui, 5)).right(),
                );
            }
            sight.cell(
                number,
                left..=right - 52.0,
                &text::size(row.bytes),
                Look::text(strong).right(),
            );
            sight.cell(number, left..=right, &percent(row.bytes), Look::text(weak).right());
        }
        if let Some(row) = sight.moved_from(self.cursor.0) {
            self.cursor = (Some(row), self.cursor.1 + 1);
            ui.ctx().request_repaint();
        }
    }
}

impl Scope {
    fn rows(self, browser: &Browser, selection: &Selection) -> Vec<Row> {
        let of_tally = |tally: &Tally| {
            let rows = tally.rows().into_iter();
            rows.map(|(name, share)| Row { name, bytes: share.bytes, padding: share.padding })
                .collect()
        };
        match self {
            Self::Item => of_tally(&selection.content.value().map(Tally::of).unwrap_or_default()),
            Self::Members => of_tally(&browser.document.survey.findings().tally),
            Self::Types => {
                let types = browser.document.catalog.types().into_iter();
                types
                    .map(|(_, it)| Row {
                        name: format!("{} × {}", it.name, it.count),
                        bytes: it.size,
                        padding: 0,
                    })
                    .collect()
            }
        }
    }
}
