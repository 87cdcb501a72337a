//! Values in reports: shortened in text, and complete in JSON.

use crate::output::Format;
use lip::value::{
    Value,
    json::{self, Names},
};
use serde::{Serialize, Serializer, ser::Error};
use serde_json::value::RawValue;
use std::fmt;

/// The most bytes of a value that a text report shows.
const SHOWN_BYTES: usize = 100;

/// A value as one line of JSON.
pub(crate) struct ValueText(String);

impl ValueText {
    pub(crate) fn new(value: Value<'_>, names: &Names, format: Format) -> Self {
        Self(json::to_line(value, names, if format.json { usize::MAX } else { SHOWN_BYTES }))
    }
}

impl fmt::Display for ValueText {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl Serialize for ValueText {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serde_json::from_str::<&RawValue>(&self.0).map_err(S::Error::custom)?.serialize(serializer)
    }
}
