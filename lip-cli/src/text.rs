//! Keeps text from a file from commanding a terminal, and counts in words.

use std::borrow::Cow;

/// `text` with the characters that could command a terminal escaped. Line breaks stay.
pub(crate) fn printable(text: &str) -> Cow<'_, str> {
    escape_controls(text, |c| c != '\n')
}

/// `text` from a file, such as a name, made fit to stand within one line.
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

/// Such as "1 item" and "2 items".
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
