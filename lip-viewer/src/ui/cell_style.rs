//! One line of text that is cut to fit.

use super::style;
use egui::{
    Align, Color32, FontId, Painter, Rect, pos2,
    text::{LayoutJob, TextWrapping},
};

/// How a cell's text is drawn.
pub(super) struct CellStyle {
    font: FontId,
    colour: Color32,
    align: Align,
    keeps_ends: bool,
}

impl CellStyle {
    pub(super) fn text(colour: Color32) -> Self {
        Self { font: style::TEXT, colour, align: Align::Min, keeps_ends: false }
    }

    pub(super) fn mono(colour: Color32) -> Self {
        Self { font: style::MONO, ..Self::text(colour) }
    }

    pub(super) fn right(self) -> Self {
        Self { align: Align::Max, ..self }
    }

    /// Cuts the middle out of a text that is too long, since names differ at their ends.
    pub(super) fn keeping_ends(self) -> Self {
        Self { keeps_ends: true, ..self }
    }

    /// Returns the part of `rect` that the text covers.
    pub(super) fn paint(self, painter: &Painter, rect: Rect, text: &str) -> Rect {
        if text.is_empty() || rect.width() < 8.0 {
            return rect.with_max_x(rect.left());
        }
        let text = self.cut(painter, text, rect.width()).replace(['\n', '\r', '\t'], " ");
        let mut job = LayoutJob::simple_singleline(text, self.font, self.colour);
        job.wrap = TextWrapping::truncate_at_width(rect.width().floor());
        let galley = painter.layout_job(job);
        let x = rect.left() + (rect.width() - galley.size().x) * self.align.to_factor();
        let covered =
            Rect::from_min_size(pos2(x, rect.center().y - galley.size().y / 2.0), galley.size());
        painter.galley(covered.min, galley, self.colour);
        covered
    }

    /// How many bytes from the start of `text` fit into `width`.
    pub(super) fn fitting(&self, painter: &Painter, text: &str, width: f32) -> usize {
        self.bytes_within(painter, text.chars(), width - 1.0)
    }

    fn bytes_within(
        &self,
        painter: &Painter,
        letters: impl Iterator<Item = char>,
        mut room: f32,
    ) -> usize {
        painter.fonts_mut(|fonts| {
            let fitting = letters.take_while(|&letter| {
                room -= fonts.glyph_width(&self.font, letter).max(0.5);
                room >= 0.0
            });
            fitting.map(char::len_utf8).sum()
        })
    }

    /// Shortens `text` to fit `width`. Doing that before the layout avoids shaping text that would
    /// not be seen.
    fn cut(&self, painter: &Painter, text: &str, width: f32) -> String {
        if self.fitting(painter, text, width) == text.len() {
            return text.into();
        }
        let (room, head_share) =
            (width - self.font.size - 1.0, if self.keeps_ends { 0.35 } else { 1.0 });
        let head = self.bytes_within(painter, text.chars(), room * head_share);
        let tail = self.bytes_within(painter, text.chars().rev(), room * (1.0 - head_share));
        format!("{}…{}", &text[..head], &text[text.len() - tail..])
    }
}
