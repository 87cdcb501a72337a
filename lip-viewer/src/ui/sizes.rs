//! Where the bytes go: by type of item, and by member with the padding.

use super::{
    list::{CellStyle, Cursor, List},
    style, widgets,
};
use crate::{
    Failure,
    browser::{Browser, Selection},
    command::Pane,
    document::{Catalog, EntryKind, Key, Snapshot},
    inspect::{Tally, text},
    jobs::{Derived, Progress, Shared},
};
use egui::{Rect, Ui};

#[derive(Clone, Copy, Default, PartialEq)]
enum Scope {
    #[default]
    Item,
    Members,
    Types,
}

#[derive(Clone, PartialEq)]
struct SizesQuery {
    scope: Scope,
    snapshot: Snapshot,
    /// For one item, its key and the browser's version.
    item: Option<(Key, u64)>,
    /// For the totals by type, the catalog, so that they follow what a game loads.
    catalog: Option<Shared<Catalog>>,
}

struct SizeRow {
    name: String,
    bytes: u64,
    padding: u64,
}

#[derive(Default)]
pub(super) struct Sizes {
    scope: Scope,
    rows: Derived<SizesQuery, Vec<SizeRow>>,
    list: List,
    cursor: Cursor,
}

impl Sizes {
    pub(super) fn show(&mut self, ui: &mut Ui, browser: &Browser, selection: &Selection) {
        ui.horizontal_wrapped(|ui| {
            ui.radio_value(&mut self.scope, Scope::Item, "This item");
            ui.radio_value(&mut self.scope, Scope::Members, "All items by member");
            ui.radio_value(&mut self.scope, Scope::Types, "All items by type");
        });
        let document = &browser.document;
        let item = (self.scope == Scope::Item).then_some((selection.location.key, browser.version));
        let catalog = (self.scope == Scope::Types).then(|| document.catalog().clone());
        let query =
            SizesQuery { scope: self.scope, snapshot: document.snapshot.clone(), item, catalog };
        self.rows.update(&document.jobs, "Counting bytes", query, |query, progress| {
            query.scope.rows(&query.snapshot, query.item.map(|(key, _)| key), progress)
        });
        let is_of_scope = self.rows.input().is_some_and(|input| input.scope == self.scope);
        let Some(rows) = widgets::value_or_error(ui, &self.rows).filter(|_| is_of_scope) else {
            return;
        };
        let total = rows.iter().map(|row| row.bytes).fold(0, u64::saturating_add);
        let padding: u64 = rows.iter().map(|row| row.padding).sum();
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

        let visible = self.list.show_with(ui, Pane::Sizes, rows.len(), &mut self.cursor);
        let (left, right) = (visible.area.left() + 5.0, visible.area.right() - 2.0);
        let (strong, weak) = (ui.visuals().text_color(), ui.visuals().weak_text_color());
        for (number, row) in rows.iter().enumerate().take(visible.rows.end).skip(visible.rows.start)
        {
            let label = || format!("{}: {} bytes, {} of padding", row.name, row.bytes, row.padding);
            visible.row(ui, number, self.cursor.row == Some(number), label);
            let bar = |bytes: u64, colour| {
                let rect = visible.rect(number).shrink(1.0);
                let width = rect.width() * bytes as f32 / total.max(1) as f32;
                let bar = Rect::from_min_size(rect.min, egui::vec2(width, rect.height()));
                visible.painter.rect_filled(bar, 2, colour);
            };
            let tint = |hue| ui.visuals().extreme_bg_color.lerp_to_gamma(style::hue(ui, hue), 0.3);
            bar(row.bytes, tint(0));
            bar(row.padding, tint(5));
            visible.cell(
                number,
                left..=right - 235.0,
                &row.name,
                CellStyle::mono(strong).keeping_ends(),
            );
            if row.padding > 0 {
                let padding = format!("{} padding", text::size(row.padding));
                visible.cell(
                    number,
                    left..=right - 125.0,
                    &padding,
                    CellStyle::text(style::hue(ui, 5)).right(),
                );
            }
            visible.cell(
                number,
                left..=right - 52.0,
                &text::size(row.bytes),
                CellStyle::text(strong).right(),
            );
            visible.cell(number, left..=right, &percent(row.bytes), CellStyle::text(weak).right());
        }
    }
}

impl Scope {
    fn rows(
        self,
        snapshot: &Snapshot,
        item: Option<Key>,
        progress: &Progress,
    ) -> Result<Vec<SizeRow>, Failure> {
        let catalog = &snapshot.catalog;
        let entries = match self {
            Self::Item => {
                item.and_then(|key| catalog.get(key)).map_or(&[][..], std::slice::from_ref)
            }
            Self::Members => catalog.entries(),
            Self::Types => {
                let types = catalog.types().into_iter().map(|(_, total)| total);
                let name = |name, count| format!("{name} × {count}");
                let rows = types.map(|it| SizeRow {
                    name: name(&it.name, it.count),
                    bytes: it.size,
                    padding: 0,
                });
                return Ok(rows.collect());
            }
        };
        let mut tally = Tally::default();
        for (number, entry) in entries.iter().enumerate().filter(|it| it.1.kind != EntryKind::Raw) {
            progress.step(number, entries.len())?;
            if let Some(value) = snapshot.read(entry).value() {
                tally.add(Tally::of(value));
            }
        }
        let rows = tally.rows().into_iter();
        Ok(rows
            .map(|(name, share)| SizeRow { name, bytes: share.bytes, padding: share.padding })
            .collect())
    }
}
