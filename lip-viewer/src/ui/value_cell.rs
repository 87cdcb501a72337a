//! A value on one line, as the tree and the table show it.

use super::{cell_style::CellStyle, list::VisibleRows, style};
use crate::{
    browser::Browser,
    document::Key,
    inspect::{MemberRow, colour_of, text},
};
use egui::{Color32, Rangef, Rect, Ui, color_picker::show_color_at, pos2, vec2};
use lip::value::{Value, View};

const SWATCH: f32 = 13.0;

pub(super) struct ValueCell {
    summary: String,
    pub(super) is_edited: bool,
    colour: Option<Color32>,
    dangles: bool,
    is_link: bool,
    is_read_only: bool,
}

impl ValueCell {
    pub(super) fn of(browser: &Browser, item: Key, member_row: &MemberRow<'_>) -> Self {
        Self {
            summary: text::summary(member_row.value, &browser.document.catalog().names),
            is_edited: browser.document.is_edited(item, &member_row.address),
            colour: colour_of(member_row),
            dangles: browser.dangles(member_row.value, item),
            is_link: member_row.leads_away(),
            is_read_only: member_row.read_only,
        }
    }

    /// Shows the start of a `Str` as it reads, with no quotes or escapes.
    pub(super) fn with_bare_text(self, value: Value<'_>) -> Self {
        const LETTERS: usize = 200;
        match value.innermost().view() {
            View::Str(text) => Self { summary: text.chars().take(LETTERS).collect(), ..self },
            _ => self,
        }
    }

    /// The accessible name: the value, and in words everything that the cell's colours show.
    pub(super) fn describe(&self) -> String {
        let colour = self.colour.map(|colour| format!(", the colour {}", colour.to_hex()));
        let states = [(self.dangles, ", dangling"), (self.is_edited, ", edited")];
        let states = states.into_iter().filter_map(|(is_so, words)| is_so.then_some(words));
        [&*self.summary].into_iter().chain(colour.as_deref()).chain(states).collect()
    }

    /// Paints the cell, and returns the rectangle of its text. If `is_repeated`, the rows below
    /// show the same values, so the text is dimmed.
    pub(super) fn paint(
        &self,
        ui: &Ui,
        visible: &VisibleRows,
        row: usize,
        mut xs: Rangef,
        is_repeated: bool,
    ) -> Rect {
        if let Some(colour) = self.colour.filter(|_| xs.span() > SWATCH) {
            let centre = pos2(xs.min + SWATCH / 2.0, visible.rect(row).center().y);
            show_color_at(
                &visible.painter,
                colour,
                Rect::from_center_size(centre, vec2(SWATCH, SWATCH)),
            );
            xs.min += SWATCH + 5.0;
        }
        let visuals = ui.visuals();
        let cell_style = CellStyle::mono(if self.dangles {
            visuals.error_fg_color
        } else if self.is_link {
            visuals.hyperlink_color
        } else if self.is_read_only || is_repeated {
            visuals.weak_text_color()
        } else if self.is_edited {
            style::edited(ui)
        } else {
            visuals.text_color()
        });
        visible.cell(
            row,
            xs,
            &self.summary,
            if self.is_link { cell_style.keeping_ends() } else { cell_style },
        )
    }
}
