//! Numbers and names as other tools write them.

use serde::de::{self, Deserialize, Deserializer, Unexpected, Visitor};
use std::{fmt, marker::PhantomData};

/// A whole number, which may be written `1.0` or `1e6`, or stand in quotes.
pub(crate) struct WholeNumber<T>(pub(crate) T);

impl<'de, T: TryFrom<u64>> Deserialize<'de> for WholeNumber<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(WholeNumberVisitor(PhantomData))
    }
}

struct WholeNumberVisitor<T>(PhantomData<T>);

impl<T: TryFrom<u64>> Visitor<'_> for WholeNumberVisitor<T> {
    type Value = WholeNumber<T>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "a whole number of up to {} bits, not negative", 8 * size_of::<T>())
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<WholeNumber<T>, E> {
        let too_large = |_| E::invalid_value(Unexpected::Unsigned(value), &self);
        T::try_from(value).map(WholeNumber).map_err(too_large)
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<WholeNumber<T>, E> {
        if value as u64 as f64 != value {
            return Err(E::invalid_value(Unexpected::Float(value), &self));
        }
        self.visit_u64(value as u64)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<WholeNumber<T>, E> {
        let value = text.trim().parse().map_err(|_| E::invalid_value(Unexpected::Str(text), &self));
        self.visit_u64(value?)
    }
}

/// Any number, which may stand in quotes.
#[derive(serde::Deserialize)]
#[serde(try_from = "Label")]
pub(crate) struct Number(pub(crate) f64);

impl TryFrom<Label> for Number {
    type Error = String;

    fn try_from(Label(text): Label) -> Result<Self, String> {
        text.trim().parse().map(Self).map_err(|_| format!("expected a number, found {text:?}"))
    }
}

/// A name, which may be written as a number.
pub(crate) struct Label(pub(crate) String);

impl<'de> Deserialize<'de> for Label {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(LabelVisitor).map(Self)
    }
}

struct LabelVisitor;

impl Visitor<'_> for LabelVisitor {
    type Value = String;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a string or a number")
    }

    fn visit_str<E>(self, text: &str) -> Result<String, E> {
        Ok(text.into())
    }

    fn visit_u64<E>(self, number: u64) -> Result<String, E> {
        Ok(number.to_string())
    }

    fn visit_i64<E>(self, number: i64) -> Result<String, E> {
        Ok(number.to_string())
    }

    fn visit_f64<E>(self, number: f64) -> Result<String, E> {
        Ok(number.to_string())
    }
}
