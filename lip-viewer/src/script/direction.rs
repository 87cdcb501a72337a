//! Puts text with right-to-left parts into the order in which it is read.
//!
//! egui shapes each section of a text in the direction of its first letter, but always places the
//! sections from left to right. So each word becomes a section, and the sections are reordered.

use egui::{
    Galley, TextFormat,
    epaint::text::{ByteIndex, FontsView},
    text::{LayoutJob, LayoutSection},
};
use std::sync::Arc;
use unicode_bidi::{BidiClass, BidiInfo, Level, bidi_class};

/// Whether shaping would set `letter` from right to left, as it wrongly does with Arabic digits.
fn is_shaped_right_to_left(letter: char) -> bool {
    !letter.is_ascii()
        && matches!(
            bidi_class(letter),
            BidiClass::R | BidiClass::AL | BidiClass::AN | BidiClass::EN
        )
}

/// Whether `letter` is shaped together with the right-to-left letters next to it.
fn is_in_word(letter: char) -> bool {
    matches!(bidi_class(letter), BidiClass::R | BidiClass::AL | BidiClass::NSM | BidiClass::BN)
}

pub(crate) fn has_right_to_left(text: &str) -> bool {
    text.chars().any(is_shaped_right_to_left)
}

/// Whether a text needs reordering. A text that was laid out [letter by letter](letter_by_letter)
/// does not.
pub(super) fn needs_order(job: &LayoutJob) -> bool {
    job.sections.iter().any(|section| {
        let text = &job.text[section.byte_range.start.0..section.byte_range.end.0];
        text.chars().nth(1).is_some() && has_right_to_left(text)
    })
}

/// Unlike `LayoutJob::append`, this never joins two sections.
fn add_section(job: &mut LayoutJob, text: &str, format: &TextFormat) {
    let start = ByteIndex(job.text.len());
    job.text += text;
    let byte_range = start..ByteIndex(job.text.len());
    job.sections.push(LayoutSection { leading_space: 0.0, byte_range, format: format.clone() });
}

/// Adds `text` so that it runs from left to right, whatever its letters.
fn add_left_to_right(job: &mut LayoutJob, text: &str, format: &TextFormat) {
    for piece in text.split_inclusive(is_shaped_right_to_left) {
        let last =
            piece.char_indices().next_back().filter(|&(_, letter)| is_shaped_right_to_left(letter));
        let (plain, turning) = piece.split_at(last.map_or(piece.len(), |(at, _)| at));
        [plain, turning]
            .iter()
            .filter(|it| !it.is_empty())
            .for_each(|it| add_section(job, it, format));
    }
}

/// Adds `text` so that it runs from right to left, with its brackets mirrored.
fn add_right_to_left(job: &mut LayoutJob, mut text: &str, format: &TextFormat) {
    while let Some(last) = text.chars().next_back() {
        let (rest, word) = text.split_at(text.trim_end_matches(is_in_word).len());
        if word.is_empty() {
            let mirrored = unicode_bidi_mirroring::get_mirrored(last).unwrap_or(last);
            add_section(job, mirrored.encode_utf8(&mut [0; 4]), format);
            text = &text[..text.len() - last.len_utf8()];
        } else {
            add_section(job, word, format);
            text = rest;
        }
    }
}

/// Lays `text` out in the order in which it is typed. Text fields need this, since egui's cursor
/// cannot follow any other order.
pub(crate) fn letter_by_letter(text: &str, format: &TextFormat) -> LayoutJob {
    let mut job = LayoutJob::default();
    add_left_to_right(&mut job, text, format);
    if text.is_empty() {
        add_section(&mut job, "", format);
    }
    job
}

/// Lays `galley` out again in visual order. All of it gets the format of its first section.
pub(super) fn in_visual_order(fonts: &mut FontsView<'_>, galley: &Galley) -> Arc<Galley> {
    let job = &galley.job;
    let format = job.sections.first().map(|section| section.format.clone()).unwrap_or_default();
    let mut ordered = LayoutJob { halign: job.halign, ..LayoutJob::default() };
    for (number, (line, level)) in lines(fonts, galley, &format).iter().enumerate() {
        if number > 0 {
            add_section(&mut ordered, "\n", &format);
        }
        let info = BidiInfo::new(line, Some(*level));
        for paragraph in &info.paragraphs {
            let (levels, runs) = info.visual_runs(paragraph, paragraph.range.clone());
            for run in runs {
                let add =
                    if levels[run.start].is_rtl() { add_right_to_left } else { add_left_to_right };
                add(&mut ordered, &line[run], &format);
            }
        }
    }
    fonts.layout_job(ordered)
}

/// Breaks the text between words while it is still in the order in which it is typed. Each line
/// has the direction of its paragraph.
fn lines(fonts: &mut FontsView<'_>, galley: &Galley, format: &TextFormat) -> Vec<(String, Level)> {
    let (job, needs_breaks) = (&galley.job, galley.elided || galley.rows.len() > 1);
    let mut width_of = |word: &str| {
        fonts.layout_no_wrap(word.into(), format.font_id.clone(), format.color).size().x
    };
    let mut lines = Vec::new();
    for paragraph in job.text.split('\n') {
        let is_rtl = unicode_bidi::get_base_direction(paragraph) == unicode_bidi::Direction::Rtl;
        let (level, mut width) = (if is_rtl { Level::rtl() } else { Level::ltr() }, 0.0);
        let mut line = String::new();
        for word in paragraph.split_inclusive(' ') {
            if needs_breaks {
                if !line.is_empty() && width + width_of(word.trim_end()) > job.wrap.max_width {
                    lines.push((std::mem::take(&mut line), level));
                    width = 0.0;
                }
                width += width_of(word);
            }
            line += word;
        }
        lines.push((line, level));
    }
    if lines.len() > job.wrap.max_rows {
        lines.truncate(job.wrap.max_rows);
        if let Some((last, _)) = lines.last_mut() {
            *last = format!("{}…", last.trim_end());
        }
    }
    lines
}
