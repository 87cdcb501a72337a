//! Escapes control characters in text from files, and formats counts.

use std::borrow::Cow;

/// Escapes the control characters in `text`, which a terminal might act on. Line breaks are kept.
pub(crate) fn printable(text: &str) -> Cow<'_, str> {
    escape_controls(text, |c| c != '\n')
}

/// Escapes all control characters in `text`, including line breaks, so that it stays on one line.
pub(crate) fn one_line(text: &str) -> Cow<'_, str> {
    escape_controls(text, |_| true)
}

fn escape_controls(text: &str, is_unwanted: impl Fn(char) -> bool) -> Cow<'_, str> {
    let escapes = |c: char| c.is_control() && is_unwanted(c);
    if !text.contains(escapes) {
        return text.into();
    }
    let mut escaped = String::new();
    for c in text.chars() {
        if escapes(c) { escaped.extend(c.escape_default()) } else { escaped.push(c) }
    }
    escaped.into()
}

/// A count with its noun, such as "1 item" or "2 items".
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
