//! Parses JSON one level at a time. Each part is a slice of the text, so its line can be computed.

use crate::{Error, ErrorKind};
use alloc::{
    borrow::Cow,
    format,
    string::{String, ToString},
    vec::Vec,
};
use core::fmt;
use serde::{
    Deserializer,
    de::{MapAccess, Visitor},
};
use serde_json::value::RawValue;

/// Parses `text` as exactly one JSON value.
pub(super) fn parse(text: &str) -> Result<&RawValue, Error> {
    serde_json::from_str(text).map_err(|error| {
        let message = error.to_string();
        let cause = message.rsplit_once(" at line ").map_or(&*message, |parts| parts.0);
        let lines = text.split_inclusive('\n').take(error.line().saturating_sub(1));
        let at = lines.map(str::len).sum::<usize>() + error.column().saturating_sub(1);
        let (before, rest) = text.split_at(text.floor_char_boundary(at));
        let what = format!("not JSON: {}", likely_cause(before, rest).unwrap_or(cause));
        Error::from(ErrorKind::Json { what }).after(before)
    })
}

/// Advice for common mistakes, such as Python's `True`. The parser has stopped between `before` and
/// `rest`.
fn likely_cause(before: &str, rest: &str) -> Option<&'static str> {
    let start = before.trim_end_matches(|c: char| c.is_ascii_alphabetic()).len();
    let word: String = before[start..]
        .chars()
        .chain(rest.chars().take(9))
        .take_while(char::is_ascii_alphabetic)
        .collect();
    match &*word.to_ascii_lowercase() {
        "nan" | "inf" | "infinity" => Some(
            "a number that is not finite goes in quotes, as \"NaN\", \"Infinity\" or \"-Infinity\"",
        ),
        _ if matches!(&*word, "True" | "False" | "None") => Some("write `true`, `false` or `null`"),
        _ if rest.starts_with(['\'', '\u{201c}', '\u{201d}']) => {
            Some("text goes in straight double quotes")
        }
        _ => None,
    }
}

/// Adds to `error` the line at which the slice `part` starts in `whole`.
pub(in crate::value) fn locate(error: Error, whole: &str, part: &str) -> Error {
    let offset = part.as_ptr().addr().checked_sub(whole.as_ptr().addr());
    match offset.and_then(|offset| whole.get(..offset)) {
        Some(before) => error.after(before),
        None => error,
    }
}

/// Says that `json` is not what was `expected`.
pub(super) fn unexpected(json: &RawValue, expected: impl Into<String>) -> ErrorKind {
    let text = json.get();
    let found = match text.as_bytes().first() {
        Some(b'{') => "an object".into(),
        Some(b'[') => "a list".into(),
        _ if text.len() > 60 => format!("{}...", &text[..text.floor_char_boundary(50)]),
        _ => String::from(text),
    };
    ErrorKind::mismatch(expected, found)
}

pub(super) fn is_null(json: &RawValue) -> bool {
    json.get() == "null"
}

pub(super) fn string(json: &RawValue) -> Option<Cow<'_, str>> {
    let inside = json.get().strip_prefix('"')?.strip_suffix('"')?;
    if inside.contains('\\') {
        serde_json::from_str::<String>(json.get()).ok().map(Cow::Owned)
    } else {
        Some(inside.into())
    }
}

pub(super) fn list(json: &RawValue) -> Option<Vec<&RawValue>> {
    json.get().starts_with('[').then(|| serde_json::from_str(json.get()).ok())?
}

/// The keys and values of an object, in their order and with any repeats.
pub(super) fn object(json: &RawValue) -> Option<Vec<(&RawValue, &RawValue)>> {
    struct Entries;

    impl<'a> Visitor<'a> for Entries {
        type Value = Vec<(&'a RawValue, &'a RawValue)>;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("an object")
        }

        fn visit_map<A: MapAccess<'a>>(self, mut map: A) -> Result<Self::Value, A::Error> {
            core::iter::from_fn(|| map.next_entry().transpose()).collect()
        }
    }

    let entries = || serde_json::Deserializer::from_str(json.get()).deserialize_map(Entries).ok();
    json.get().starts_with('{').then(entries)?
}

/// Arranges the `entries` of an object by key, into `count` slots. `place` returns a key's index,
/// and is passed the likely index as a hint. After an error, `part` is the key at fault.
pub(super) fn keyed<'a>(
    entries: Vec<(&'a RawValue, &'a RawValue)>,
    count: usize,
    place: impl Fn(&str, usize) -> Result<usize, ErrorKind>,
    part: &mut &'a str,
) -> Result<Vec<Option<&'a RawValue>>, ErrorKind> {
    let (mut values, mut likely) = (alloc::vec![None; count], 0);
    for (key, value) in entries {
        let whole = core::mem::replace(part, key.get());
        let name = string(key).ok_or_else(|| unexpected(key, "text"))?;
        let index = place(&name, likely)?;
        if values[index].replace(value).is_some() {
            return Err(ErrorKind::mismatch("each key once", format!("{name:?} twice")));
        }
        *part = whole;
        likely = index + 1;
    }
    Ok(values)
}
