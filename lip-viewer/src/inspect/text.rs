//! Formats values, counts and sizes as short text.

use lip::{
    ItemId,
    schema::Shape,
    value::{
        Value, View,
        json::{Names, to_line},
    },
};

/// The most bytes of a value that a row shows.
const MAX_SUMMARY_BYTES: usize = 120;

/// `value` on one short line.
pub(crate) fn summary(value: Value<'_>, names: &Names) -> String {
    let inner = value.innermost();
    let line = |value| to_line(value, names, MAX_SUMMARY_BYTES);
    if inner.text_range().is_some() {
        return line(inner);
    }
    match (inner.view(), &inner.ty().shape) {
        (View::Elements(_), Shape::FixedArray { .. }) => line(inner),
        (View::Elements(all), _) => match all.get(0) {
            None => "empty".into(),
            Some(first) if first.ty().name == "u8" => count(all.len(), "byte"),
            Some(_) => format!("{}  {}", count(all.len(), "element"), unquote(&line(inner))),
        },
        (View::Opt(None), _) => "None".into(),
        (View::Empty, _) => String::new(),
        (View::Ref(ItemId::NULL) | View::SoftRef(ItemId::NULL), _) => "null".into(),
        (View::Weak(Some(target)), _) if target.path().steps().is_empty() => "the root".into(),
        (View::Char(_), _) => line(inner),
        _ => unquote(&line(value)),
    }
}

/// Unquotes the keys in a line of JSON, or the whole line if it is one string. Other strings stay
/// exactly as they are. The line may be truncated at any point.
fn unquote(json: &str) -> String {
    let mut out = String::new();
    let mut rest = json;
    while let Some(start) = rest.find('"') {
        let is_whole_line = start == 0 && out.is_empty();
        out += &rest[..start];
        let literal = &rest[start..];
        let (content, after) = read_string(literal);
        if is_whole_line || after.starts_with(':') {
            out += &content;
        } else {
            out += &literal[..literal.len() - after.len()];
        }
        rest = after;
    }
    out + rest
}

/// Reads the JSON string that `json` starts with, and returns its content and the text after it.
/// Control characters stay escaped, so that the content fits on one line.
fn read_string(json: &str) -> (String, &str) {
    let mut content = String::new();
    let mut letters = json[1..].chars();
    while let Some(letter) = letters.next() {
        match letter {
            '"' => break,
            '\\' => match letters.next() {
                Some(escaped @ ('"' | '\\')) => content.push(escaped),
                other => {
                    content.push('\\');
                    content.extend(other);
                }
            },
            _ => content.push(letter),
        }
    }
    (content, letters.as_str())
}

/// The text that a user would type to enter `value`. For a value with members or elements, that is
/// JSON.
pub(crate) fn typed(value: Value<'_>, names: &Names) -> String {
    match value.view() {
        View::Str(text) => text.into(),
        View::Char(letter) => letter.into(),
        View::Ref(id) | View::SoftRef(id)
            if let Some(name) = value.reference_name().or(names.get(id)) =>
        {
            name.into()
        }
        _ if super::child_count(value) > 0 => to_line(value, names, usize::MAX),
        _ => unquote(&to_line(value, names, usize::MAX)),
    }
}

/// `1 item`, `12,000 items` or `2 copies`.
pub(crate) fn count(number: usize, noun: &str) -> String {
    let mut digits = number.to_string();
    for at in (1..digits.len()).rev().skip(2).step_by(3) {
        digits.insert(at, ',');
    }
    match noun.strip_suffix('y') {
        _ if number == 1 => format!("{digits} {noun}"),
        Some(stem) => format!("{digits} {stem}ies"),
        None => format!("{digits} {noun}s"),
    }
}

/// A key for sorting names naturally: case is ignored, `9` comes before `10`, and the names in a
/// folder stay together.
pub(crate) fn name_order(name: &str) -> Vec<u8> {
    let mut key = Vec::with_capacity(name.len() + 4);
    for run in name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() && b.is_ascii_digit()) {
        match run[0] {
            b'/' | b'\\' => key.push(0),
            b'#' => key.extend([0, b'#']),
            b'0'..=b'9' => key.extend([b'0', run.len().min(255) as u8].iter().chain(run)),
            byte => key.push(byte.to_ascii_lowercase()),
        }
    }
    key
}

pub(crate) fn size(bytes: u64) -> String {
    match bytes.checked_ilog(1024).unwrap_or(0).min(3) {
        0 => format!("{bytes} B"),
        power => {
            let unit = ["KiB", "MiB", "GiB"][power as usize - 1];
            format!("{:.1} {unit}", bytes as f64 / 1024u64.pow(power) as f64)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use lip::{Array, Lip, Str, value::OwnedValue};

    #[test]
    fn a_summary_leaves_quotes_within_strings_alone() {
        #[derive(Lip)]
        #[repr(C)]
        struct Sign {
            text: Str,
            words: Array<Str>,
        }

        let sign = Sign { text: r#"say "no": go"#.into(), words: vec![r"a\".into()].into() };
        let line = summary(OwnedValue::of(&sign).unwrap().root(), &Names::default());
        assert_eq!(line, r#"{text: "say \"no\": go", words: ["a\\"]}"#);
    }

    #[test]
    fn an_unquoted_string_loses_its_escapes() {
        assert_eq!(unquote(r#""signs\\the \"inn\"""#), r#"signs\the "inn""#);
    }

    #[test]
    fn a_truncated_line_keeps_its_end() {
        assert_eq!(unquote(r#"{"name": "ha..."#), r#"{name: "ha..."#);
        assert_eq!(unquote(r#""banners/li..."#), "banners/li...");
    }
}
