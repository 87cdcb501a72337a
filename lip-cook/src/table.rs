//! Cooks designers' tables, in CSV or JSON, into a game's own types.

use crate::{Importer, Step};
use anyhow::{Context, Result};
use lip::{
    __private::{value_from_csv, value_from_json},
    Item,
    schema::Schema,
    value::UnitItem,
};
use serde::Deserialize;
use std::{path::Path, sync::Arc};

const VERSION: u32 = 1;

impl Importer {
    /// An importer that reads each of its [`files`](Self::files) as a `T`. It uses
    /// [`lip::from_json`] if the file's name ends in `.json` or `.jsonc`, and otherwise
    /// [`lip::from_csv`]. Numbers must be within their members' ranges.
    ///
    /// In the settings, the importer has the name of the type.
    #[must_use]
    pub fn table<T: Item>() -> Self {
        Self::new(&T::TYPE.to_string(), VERSION, |step| {
            let bytes = step.bytes()?;
            let value: T =
                if is_json(step) { lip::from_json(bytes)? } else { lip::from_csv(bytes)? };
            step.check_ranges();
            step.add(&value)?;
            Ok(())
        })
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct TableSettings {
    #[serde(rename = "type")]
    type_name: Option<String>,
    /// The path of a schema file, from the source folder.
    schema: Option<String>,
}

/// The importer for a cooker that lacks the game's code, and has its schema file instead.
pub(crate) fn importer() -> Importer {
    Importer::new("table", VERSION, |step| Ok(cook_by_schema(step)?))
        .check_settings::<TableSettings>()
}

fn cook_by_schema(step: &mut Step<'_>) -> Result<()> {
    let settings: TableSettings = step.own_settings("table")?;
    let file =
        settings.schema.context("its settings need `table.schema`, the game's schema file")?;
    let name =
        settings.type_name.context("its settings need `table.type`, the name of an item type")?;
    let schema = Schema::from_bytes(&step.read_named(&file.replace('\\', "/"))?);
    let schema = Arc::new(schema.with_context(|| file.clone())?);
    let ty =
        schema.root_named(&name).with_context(|| format!("{file} has no item type `{name}`"))?;
    let read = if is_json(step) { value_from_json } else { value_from_csv };
    let value = read(&schema, ty, &step.read_source()?)?;
    let item = UnitItem::new(step.name(), value);
    step.check_ranges();
    step.takes_types_from_a_file();
    Ok(step.unit().copy(&item)?)
}

fn is_json(step: &Step<'_>) -> bool {
    let extension = Path::new(step.name()).extension().unwrap_or_default();
    extension.eq_ignore_ascii_case("json") || extension.eq_ignore_ascii_case("jsonc")
}
