//! Accepts comments and trailing commas in JSON files.

use super::decode_text;
use crate::Error;
use alloc::{borrow::Cow, string::String, vec::Vec};
use core::ops::Range;

/// The text of a JSON file. Comments and trailing commas become spaces, so errors keep their lines.
///
/// # Errors
/// As for [`decode_text`].
#[doc(hidden)] // For `lip-pack`.
pub fn strict_text(bytes: &[u8]) -> Result<Cow<'_, str>, Error> {
    let mut text = decode_text(bytes)?;
    let extras = extras(text.as_bytes());
    if !extras.is_empty() {
        let mut bytes = text.into_owned().into_bytes();
        for range in extras {
            bytes[range].iter_mut().filter(|it| **it != b'\n').for_each(|it| *it = b' ');
        }
        text = String::from_utf8(bytes).expect("whole characters have become spaces").into();
    }
    Ok(text)
}

/// The byte ranges of the comments and trailing commas in `text`.
fn extras(text: &[u8]) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    let (mut at, mut comma, mut after_value) = (0, None, false);
    while at < text.len() {
        let rest = &text[at..];
        let comment = match rest {
            [b'/', b'/', ..] => rest.iter().take_while(|byte| !b"\r\n".contains(byte)).count(),
            [b'/', b'*', inside @ ..] => match inside.windows(2).position(|it| it == b"*/") {
                Some(length) => length + 4,
                None => break,
            },
            _ => 0,
        };
        let byte = rest[0];
        if comment > 0 || byte.is_ascii_whitespace() {
            if comment > 0 {
                found.push(at..at + comment);
            }
            at += comment.max(1);
            continue;
        }
        let length = if byte == b'"' { string_length(rest) } else { 1 };
        if let (b']' | b'}', Some(comma)) = (byte, comma) {
            found.push(comma..comma + 1);
        }
        comma = (byte == b',' && after_value).then_some(at);
        after_value = !matches!(byte, b'[' | b'{' | b',');
        at += length;
    }
    found
}

/// The length in bytes of the string literal that `text` starts with, quotes included.
fn string_length(text: &[u8]) -> usize {
    let mut length = 1;
    while text.get(length).is_some_and(|&byte| byte != b'"') {
        length += if text[length] == b'\\' { 2 } else { 1 };
    }
    length + 1
}
