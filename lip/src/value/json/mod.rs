//! Units and values as JSON, which `docs/tools.md` describes.
//!
//! ```
//! use lip::{Array, Path, value::{OwnedValue, json::{self, Json, Names}}};
//!
//! let mut curve = OwnedValue::of(&Array::from([0.5f32, f32::NAN]))?;
//! curve.set(&"[0]".parse()?, &Json::of(&0.25)?)?;
//! assert_eq!(json::to_line(curve.root(), &Names::default(), 80), r#"[0.25, "NaN"]"#);
//! # Ok::<(), lip::Error>(())
//! ```

mod document;
mod dump;
mod extras;
pub(crate) mod names;
mod numbers;
mod read;
mod syntax;
mod text;
mod write;

pub use document::{build, build_within_ranges};
pub use dump::{dump, dump_with_names};
pub use extras::strict_text;
pub use names::Names;
pub use text::decode_text;
pub use write::{to_line, write};

pub(super) use read::content;
pub(super) use syntax::locate;

use super::{Input, build::ValueSource};
use crate::{Error, ErrorKind};
use alloc::{borrow::ToOwned, boxed::Box, string::ToString};
use serde_json::value::RawValue;

/// The version of the JSON form of a unit, which is the value of its key `lip`.
const VERSION: u64 = 1;

/// The JSON of one value, as [`Input`] for an edit.
#[derive(Clone, Debug)]
pub struct Json(Box<RawValue>);

impl Json {
    /// The JSON that serde gives for `value`: a number, a string, or `serde_json::json!(..)`.
    /// serde writes a float that is not finite as `null`, so give `"NaN"` or `"Infinity"` for one.
    ///
    /// # Errors
    /// If `value` cannot be serialized.
    pub fn of(value: &(impl serde::Serialize + ?Sized)) -> Result<Self, Error> {
        let json = serde_json::value::to_raw_value(value);
        Ok(Self(json.map_err(|error| ErrorKind::Json { what: error.to_string() })?))
    }

    /// Parses the text that a person has typed to replace `value`. The text is JSON, but where the
    /// type takes a string its quotes may be left out.
    ///
    /// # Errors
    /// If the text has to be JSON, and is not valid.
    pub fn typed(text: &str, value: super::Value<'_>) -> Result<Self, Error> {
        let parsed = text.parse::<Self>();
        let shape = read::innermost(value.schema(), value.node_id());
        let is_optional = matches!(value.ty().shape, crate::schema::Shape::Opt(_));
        let keeps = match (&parsed, read::takes_text(shape)) {
            (Ok(json), true) => {
                json.0.get().starts_with('"') || (is_optional && json.0.get() == "null")
            }
            (Ok(_), false) => true,
            (Err(_), is_text) => !is_text && text.trim_start().starts_with(['{', '[', '"']),
        };
        if keeps { parsed } else { Self::of(text) }
    }
}

impl serde::Serialize for Json {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.serialize(serializer)
    }
}

impl core::str::FromStr for Json {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        Ok(Self(syntax::parse(text)?.to_owned()))
    }
}

impl<'a> From<&'a Json> for Input<'a> {
    fn from(json: &'a Json) -> Self {
        Self { source: ValueSource::Json(&json.0), json: Some(json.0.get()) }
    }
}

impl<'a> Input<'a> {
    /// Parses `text` as one JSON value. Errors count their lines in `text`.
    pub(crate) fn of_json(text: &'a str) -> Result<Self, Error> {
        Ok(Self { source: ValueSource::Json(syntax::parse(text)?), json: Some(text) })
    }
}
