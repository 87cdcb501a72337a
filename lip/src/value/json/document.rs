//! Builds a unit from its JSON document.

use super::{
    VERSION, decode_text, locate, names, read,
    syntax::{self, none_of, unexpected},
};
use crate::{
    Compression, Error, ErrorKind, ItemId, MemoryClass, Target, UnitWriter,
    format::Settings,
    schema::{Scalar, Schema},
    value::{
        OwnedValue, UnitItem,
        build::{Builder, Source},
    },
    write::Fit,
};
use alloc::{borrow::Cow, format, string::String, sync::Arc, vec::Vec};
use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::value::RawValue;

/// The unit that the JSON file `bytes` describes, ready to be saved. `schema` takes the place of
/// the one in the file, if there is one. `progress` gets the size of each item's text.
///
/// # Errors
/// If the file is not the JSON of a unit. The error has the line.
pub fn build(
    bytes: &[u8],
    schema: Option<Arc<Schema>>,
    progress: impl FnMut(usize),
) -> Result<UnitWriter, Error> {
    let text = decode_text(bytes)?;
    Document(&text).unit(syntax::parse(&text)?, schema, progress)
}

/// The whole text, for errors to count lines in.
#[derive(Clone, Copy)]
struct Document<'a>(&'a str);

impl<'a> Document<'a> {
    fn at(self, json: &RawValue, error: impl Into<Error>) -> Error {
        locate(error.into(), self.0, json.get())
    }

    /// What the object `json` has for each of `keys`. A `null` counts as nothing.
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

    /// The one of `all` whose name `json` is, in any case, or the default.
    fn choice<T: Copy + Default>(
        self,
        json: Option<&'a RawValue>,
        all: &[T],
        name: fn(T) -> &'static str,
    ) -> Result<T, Error> {
        let Some(json) = json else { return Ok(T::default()) };
        let text = self.text(json)?;
        let found = all.iter().copied().find(|&it| name(it).eq_ignore_ascii_case(&text));
        found.ok_or_else(|| {
            self.at(json, none_of("one of these", all.iter().copied().map(name), &text))
        })
    }

    fn schema(self, json: &'a RawValue) -> Result<Schema, Error> {
        let bytes = BASE64_STANDARD.decode(&*self.text(json)?);
        let bytes = bytes.map_err(|_| self.at(json, ErrorKind::bad_schema("it is not Base64")))?;
        Schema::decode(&bytes).map_err(|error| self.at(json, error))
    }

    fn unit(
        self,
        json: &'a RawValue,
        given: Option<Arc<Schema>>,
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
        let compression = self.choice(compression, Compression::ALL, Compression::name)?;
        let block_size = self.scalar(Scalar::U32, block_size)?;
        let block_size = block_size.map_or(UnitWriter::DEFAULT_BLOCK_SIZE, |size| size as usize);
        let settings =
            (!self.is_set(single_value)?).then(|| Settings::new(compression, block_size));
        let languages = languages.map_or(Ok(Vec::new()), |json| self.list(json))?;
        let languages =
            languages.into_iter().map(|json| self.parsed(json)).collect::<Result<_, _>>()?;
        let items = self.list(self.required(json, "items", items)?)?;
        let schema = match given {
            Some(given) => given,
            None => self.schema(self.required(json, "schema", schema)?)?.into(),
        };
        let mut unit =
            UnitWriter::with_settings(target, settings, self.is_set(stripped)?, languages);
        let mut items = items
            .into_iter()
            .map(|json| self.item(json, &schema, target).map(|item| (json, item)))
            .peekable();
        let mut block_before = None;
        while let Some(next) = items.next() {
            let (json, (item, block)) = next?;
            let goes_on = block.is_some()
                && matches!(items.peek(), Some(Ok((_, (_, next)))) if *next == block);
            let joins = block.is_some() && core::mem::replace(&mut block_before, block) == block;
            if block.is_some() && !joins {
                unit.end_block();
            }
            let fit = if joins || goes_on { Fit::Anyway } else { Fit::BlockSize };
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
        let [name, id, ty, class, transient, intern_strings, block, value] = self.keys(
            json,
            ["name", "id", "type", "class", "transient", "intern_strings", "block", "value"],
        )?;
        let ty = self.required(json, "type", ty)?;
        let root = read::root(schema, &self.text(ty)?).map_err(|kind| self.at(ty, kind))?;
        let (id, name) = match id.filter(|_| name.is_none()) {
            Some(id) => {
                let parsed = names::from_hash_text(schema[root].id, &self.text(id)?);
                (
                    parsed.ok_or_else(|| {
                        self.at(id, unexpected(id, "`#` and 16 hexadecimal digits"))
                    })?,
                    None,
                )
            }
            None => {
                let name = String::from(self.text(self.required(json, "name", name)?)?);
                (ItemId::new(schema[root].id, &name), Some(name))
            }
        };
        let value = self.required(json, "value", value)?;
        let builder = Builder::new(schema, root, target, value.get().len());
        let builder = builder.intern_strings(self.is_set(intern_strings)?).reading(Some(self.0));
        let data = builder
            .build(Source::Json(value))
            .map_err(|error| error.in_item(id, name.as_deref()))?;
        let item = UnitItem {
            class: self.choice(class, &MemoryClass::ALL, MemoryClass::name)?,
            transient: self.is_set(transient)?,
            name_hash: id.name_hash(),
            name,
            ..UnitItem::nameless(OwnedValue::new(schema.clone(), data))
        };
        Ok((item, self.scalar(Scalar::U32, block)?))
    }
}
