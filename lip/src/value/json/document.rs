//! Builds a unit from its JSON document.

use super::{
    VERSION, locate, read, strict_text,
    syntax::{self, unexpected},
};
use crate::{
    Compression, Error, ErrorKind, ItemId, MemoryClass, Target, UnitWriter,
    format::{Method, Settings},
    schema::{Scalar, Schema},
    value::{
        OwnedValue, UnitItem,
        build::{Builder, ValueSource},
        spelling::{self, none_of},
    },
    write::Fit,
};
use alloc::{borrow::Cow, format, string::String, sync::Arc, vec::Vec};
use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::value::RawValue;

/// Builds the unit that the JSON file `bytes` describes, ready to be saved. If `schema` is given,
/// it is used instead of the one in the file. `progress` is called with the size of each item's
/// text.
///
/// # Errors
/// If the file is not the JSON of a unit. The error has the line.
pub fn build(
    bytes: &[u8],
    schema: Option<Arc<Schema>>,
    progress: impl FnMut(usize),
) -> Result<UnitWriter, Error> {
    let text = strict_text(bytes)?;
    Document(&text).unit(syntax::parse(&text)?, schema, Ranges::Ignored, progress)
}

/// As [`build`], but refuses a number outside the `#[lip(range)]` of its member.
///
/// # Errors
/// As for [`build`], or for such a number. The error has the line at which its item starts.
pub fn build_within_ranges(
    bytes: &[u8],
    schema: Option<Arc<Schema>>,
    progress: impl FnMut(usize),
) -> Result<UnitWriter, Error> {
    let text = strict_text(bytes)?;
    Document(&text).unit(syntax::parse(&text)?, schema, Ranges::Checked, progress)
}

#[derive(PartialEq)]
enum Ranges {
    Ignored,
    Checked,
}

/// The whole JSON text, from which errors get their line numbers.
#[derive(Clone, Copy)]
struct Document<'a>(&'a str);

impl<'a> Document<'a> {
    fn at(self, json: &RawValue, error: impl Into<Error>) -> Error {
        locate(error.into(), self.0, json.get())
    }

    /// The value of each of `keys` in the object `json`. A `null` counts as absent, except for the
    /// key `value`.
    fn keys<const N: usize>(
        self,
        json: &'a RawValue,
        keys: [&str; N],
    ) -> Result<[Option<&'a RawValue>; N], Error> {
        let entries =
            syntax::object(json).ok_or_else(|| self.at(json, unexpected(json, "an object")))?;
        let place = |name: &str, _| {
            keys.iter()
                .position(|key| *key == name)
                .ok_or_else(|| none_of("a key", keys.into_iter(), name))
        };
        let mut part = json.get();
        let values = syntax::keyed(entries, N, place, &mut part);
        let values = values.map_err(|kind| locate(kind.into(), self.0, part))?;
        Ok(core::array::from_fn(|at| {
            values[at].filter(|it| keys[at] == "value" || !syntax::is_null(it))
        }))
    }

    fn required(
        self,
        object: &RawValue,
        key: &str,
        value: Option<&'a RawValue>,
    ) -> Result<&'a RawValue, Error> {
        value.ok_or_else(|| {
            self.at(object, ErrorKind::Json { what: format!("the key {key:?} is missing") })
        })
    }

    fn text(self, json: &'a RawValue) -> Result<Cow<'a, str>, Error> {
        syntax::string(json).ok_or_else(|| self.at(json, unexpected(json, "a string")))
    }

    fn parsed<T: core::str::FromStr<Err = Error>>(self, json: &'a RawValue) -> Result<T, Error> {
        self.text(json)?.parse().map_err(|error: Error| self.at(json, error))
    }

    fn list(self, json: &'a RawValue) -> Result<Vec<&'a RawValue>, Error> {
        syntax::list(json).ok_or_else(|| self.at(json, unexpected(json, "a list")))
    }

    fn scalar(self, scalar: Scalar, json: Option<&RawValue>) -> Result<Option<u64>, Error> {
        json.map(|json| read::scalar(scalar, json).map_err(|kind| self.at(json, kind))).transpose()
    }

    fn is_set(self, json: Option<&RawValue>) -> Result<bool, Error> {
        Ok(self.scalar(Scalar::Bool, json)? == Some(1))
    }

    /// The element of `all` whose name is the string `json`, ignoring case.
    fn choice<T: Copy>(
        self,
        json: Option<&'a RawValue>,
        all: &[T],
        name: fn(T) -> &'static str,
    ) -> Result<Option<T>, Error> {
        let Some(json) = json else { return Ok(None) };
        let text = self.text(json)?;
        let found = all.iter().copied().find(|&it| name(it).eq_ignore_ascii_case(&text));
        found.map(Some).ok_or_else(|| {
            self.at(json, none_of("one of these", all.iter().copied().map(name), &text))
        })
    }

    fn schema(self, json: &'a RawValue, extras: Option<&'a RawValue>) -> Result<Schema, Error> {
        let bytes = |json| {
            let bytes = BASE64_STANDARD.decode(&*self.text(json)?);
            bytes.map_err(|_| self.at(json, ErrorKind::bad_schema("it is not Base64")))
        };
        let extras = extras.map(bytes).transpose()?.unwrap_or_default();
        Schema::decode(&bytes(json)?, &extras).map_err(|error| self.at(json, error))
    }

    fn unit(
        self,
        json: &'a RawValue,
        given: Option<Arc<Schema>>,
        ranges: Ranges,
        mut progress: impl FnMut(usize),
    ) -> Result<UnitWriter, Error> {
        let [
            version,
            target,
            compression,
            block_size,
            single_value,
            stripped,
            languages,
            items,
            schema,
            schema_extras,
        ] = self.keys(
            json,
            [
                "lip",
                "target",
                "compression",
                "block_size",
                "single_value",
                "stripped",
                "languages",
                "items",
                "schema",
                "schema_extras",
            ],
        )?;
        if let Some(json) = version
            && self.scalar(Scalar::U32, version)? != Some(VERSION)
        {
            return Err(
                self.at(json, unexpected(json, format!("version {VERSION} of the JSON form")))
            );
        }
        let target = target.map_or(Ok(Target::HOST), |json| self.parsed(json))?;
        let compression =
            self.choice(compression, Compression::ALL, Compression::name)?.unwrap_or_default();
        let block_size = self.scalar(Scalar::U32, block_size)?;
        let block_size = block_size.map_or(UnitWriter::DEFAULT_BLOCK_SIZE, |size| size as usize);
        let settings = (!self.is_set(single_value)?)
            .then(|| Settings::new(Method::BuiltIn(compression), block_size));
        let languages = languages.map_or(Ok(Vec::new()), |json| self.list(json))?;
        let languages =
            languages.into_iter().map(|json| self.parsed(json)).collect::<Result<_, _>>()?;
        let items = self.list(self.required(json, "items", items)?)?;
        let schema = match given {
            Some(given) => given,
            None => self.schema(self.required(json, "schema", schema)?, schema_extras)?.into(),
        };
        let mut unit =
            UnitWriter::with_settings(target, settings, self.is_set(stripped)?, languages);
        if ranges == Ranges::Checked {
            unit = unit.check_ranges();
        }
        let mut items = items
            .into_iter()
            .map(|json| self.item(json, &schema, target).map(|item| (json, item)))
            .peekable();
        let mut block_before = None;
        while let Some(next) = items.next() {
            let (json, (item, block)) = next?;
            let shares_with_next = block.is_some()
                && matches!(items.peek(), Some(Ok((_, (_, next)))) if *next == block);
            let shares_with_previous =
                block.is_some() && core::mem::replace(&mut block_before, block) == block;
            if block.is_some() && !shares_with_previous {
                unit.end_block();
            }
            let fit = if shares_with_previous || shares_with_next {
                Fit::SharedBlock
            } else {
                Fit::BlockSize
            };
            unit.copy_as(&item, fit).map_err(|error| self.at(json, error))?;
            progress(json.get().len());
        }
        Ok(unit)
    }

    /// An item, and the number of its block.
    fn item(
        self,
        json: &'a RawValue,
        schema: &Arc<Schema>,
        target: Target,
    ) -> Result<(UnitItem, Option<u64>), Error> {
        let [name, id, ty, class, transient, intern_strings, former_names, block, value] = self
            .keys(
                json,
                [
                    "name",
                    "id",
                    "type",
                    "class",
                    "transient",
                    "intern_strings",
                    "former_names",
                    "block",
                    "value",
                ],
            )?;
        let ty = self.required(json, "type", ty)?;
        let roots = schema.roots().map(|(root, _)| root);
        let root = spelling::root(schema, "a type of the schema", roots, &self.text(ty)?);
        let root = root.map_err(|kind| self.at(ty, kind))?;
        let (id, name) = match id.filter(|_| name.is_none()) {
            Some(id) => {
                let (parsed, is_name) = spelling::item_id(schema[root].id, &self.text(id)?);
                if is_name || parsed == ItemId::NULL {
                    return Err(self.at(id, unexpected(id, "`#` and 16 hexadecimal digits")));
                }
                (parsed, None)
            }
            None => {
                let name = String::from(self.text(self.required(json, "name", name)?)?);
                (ItemId::new(schema[root].id, &name), Some(name))
            }
        };
        let value = self.required(json, "value", value)?;
        let builder = Builder::new(schema, root, target, value.get().len());
        let builder =
            builder.intern_strings(self.is_set(intern_strings)?).with_json_text(Some(self.0));
        let data = builder
            .build(ValueSource::Json(value))
            .map_err(|error| error.in_item(id, name.as_deref()))?;
        let mut item =
            UnitItem::with_id(id, name.as_deref(), OwnedValue::new(schema.clone(), data));
        for json in former_names.map_or(Ok(Vec::new()), |json| self.list(json))? {
            item.add_former_name(&self.text(json)?).map_err(|kind| self.at(json, kind))?;
        }
        item.class =
            self.choice(class, &MemoryClass::ALL, MemoryClass::name)?.unwrap_or(item.class);
        item.transient =
            self.scalar(Scalar::Bool, transient)?.map_or(item.transient, |bit| bit == 1);
        Ok((item, self.scalar(Scalar::U32, block)?))
    }
}
