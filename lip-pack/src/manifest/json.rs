//! Reads JSON as people and their tools save it.

use crate::PlanError;
use lip::value::json::decode_text;
use serde::de::{self, Deserialize, DeserializeOwned, Deserializer, Unexpected, Visitor};
use std::{fmt, marker::PhantomData};

pub(crate) fn read<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, PlanError> {
    let text = decode_text(bytes).map_err(|error| PlanError::Json(error.to_string()))?;
    let mut text = text.into_owned().into_bytes();
    blank_extras(&mut text);
    serde_json::from_slice(&text).map_err(|error| PlanError::Json(error.to_string()))
}

/// Turns comments and trailing commas into spaces, so that errors keep their line and column.
fn blank_extras(text: &mut [u8]) {
    let (mut at, mut comma, mut after_value) = (0, None, false);
    while at < text.len() {
        let rest = &text[at..];
        let comment = match rest {
            [b'/', b'/', ..] => rest.iter().take_while(|&&byte| byte != b'\n').count(),
            [b'/', b'*', inside @ ..] => match inside.windows(2).position(|it| it == b"*/") {
                Some(length) => length + 4,
                None => return,
            },
            _ => 0,
        };
        let byte = rest[0];
        if comment > 0 || byte.is_ascii_whitespace() {
            text[at..at + comment].iter_mut().filter(|it| **it != b'\n').for_each(|it| *it = b' ');
            at += comment.max(1);
            continue;
        }
        let length = if byte == b'"' { string_length(rest) } else { 1 };
        if let (b']' | b'}', Some(comma)) = (byte, comma) {
            text[comma] = b' ';
        }
        comma = (byte == b',' && after_value).then_some(at);
        after_value = !matches!(byte, b'[' | b'{' | b',');
        at += length;
    }
}

/// The bytes of the string that `text` starts with, quotes included.
fn string_length(text: &[u8]) -> usize {
    let mut length = 1;
    while text.get(length).is_some_and(|&byte| byte != b'"') {
        length += if text[length] == b'\\' { 2 } else { 1 };
    }
    length + 1
}

/// A whole number, which may be written `1.0` or `1e6`.
pub(crate) struct Whole<T>(pub(crate) T);

impl<'de, T: TryFrom<u64>> Deserialize<'de> for Whole<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(WholeVisitor(PhantomData))
    }
}

struct WholeVisitor<T>(PhantomData<T>);

impl<T: TryFrom<u64>> Visitor<'_> for WholeVisitor<T> {
    type Value = Whole<T>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "a whole number of up to {} bits, not negative", 8 * size_of::<T>())
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<Whole<T>, E> {
        let too_large = |_| E::invalid_value(Unexpected::Unsigned(value), &self);
        T::try_from(value).map(Whole).map_err(too_large)
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<Whole<T>, E> {
        if value as u64 as f64 != value {
            return Err(E::invalid_value(Unexpected::Float(value), &self));
        }
        self.visit_u64(value as u64)
    }
}

/// A name, which may be written as a number.
pub(crate) struct Label(pub(crate) String);

impl<'de> Deserialize<'de> for Label {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match serde_json::Value::deserialize(deserializer)? {
            serde_json::Value::String(text) => Ok(Self(text)),
            serde_json::Value::Number(number) => Ok(Self(number.to_string())),
            _ => Err(de::Error::custom("expected a string")),
        }
    }
}
