//! Writes a whole unit as one JSON document, which builds into the same bytes again.

use super::{
    Names, VERSION,
    write::{self, string},
};
use crate::{
    Error, ErrorKind, MemoryClass,
    value::{UnitItem, UnitReader, spelling},
};
use alloc::{format, vec::Vec};
use base64::{Engine, prelude::BASE64_STANDARD};
use std::io::Write;

/// Writes `unit` as JSON, one item at a time. `progress` is called with the size of each item in
/// bytes.
///
/// # Errors
/// If the unit is damaged or has no schema, or writing fails.
pub fn dump(
    unit: &mut UnitReader<'_>,
    out: impl Write,
    progress: impl FnMut(usize),
) -> Result<(), Error> {
    let names = Names::of(unit.head());
    dump_with_names(unit, &names, out, progress)
}

/// As [`dump`], with `names` for the references whose names the unit lacks.
///
/// # Errors
/// As for [`dump`].
pub fn dump_with_names(
    unit: &mut UnitReader<'_>,
    names: &Names,
    mut out: impl Write,
    mut progress: impl FnMut(usize),
) -> Result<(), Error> {
    let schema = unit.schema()?.ok_or_else(|| unit.blame(ErrorKind::NoSchema.into()))?;
    let head = unit.head().clone();
    writeln!(out, "{{\n  \"lip\": {VERSION},\n  \"target\": \"{}\",", head.target().name())?;
    match head.block_size() {
        Some(size) => {
            writeln!(out, "  \"compression\": \"{}\",", head.compression().name())?;
            writeln!(out, "  \"block_size\": {size},")?;
        }
        None => writeln!(out, "  \"single_value\": true,")?,
    }
    if head.is_stripped() {
        writeln!(out, "  \"stripped\": true,")?;
    }
    let languages: Vec<_> = head.languages().map(|language| format!("\"{language}\"")).collect();
    if !languages.is_empty() {
        writeln!(out, "  \"languages\": [{}],", languages.join(", "))?;
    }
    write!(out, "  \"items\": [")?;
    for index in 0..head.items().len() {
        let item = unit.item(index)?;
        write!(out, "{}\n    {{\n", if index == 0 { "" } else { "," })?;
        dump_item(&mut out, &item, unit.group_of(index), names).map_err(|error| {
            match error.kind() {
                ErrorKind::Io(_) => error,
                _ => unit.blame(item.blame(error)),
            }
        })?;
        progress(item.bytes().len());
    }
    let schema = schema.encode()?;
    write!(out, "\n  ],\n  \"schema\": \"{}\"", BASE64_STANDARD.encode(schema.nodes))?;
    if !schema.extras.is_empty() {
        write!(out, ",\n  \"schema_extras\": \"{}\"", BASE64_STANDARD.encode(schema.extras))?;
    }
    writeln!(out, "\n}}")?;
    Ok(out.flush()?)
}

fn dump_item(
    out: &mut dyn Write,
    item: &UnitItem,
    block: usize,
    names: &Names,
) -> Result<(), Error> {
    let value = item.value()?;
    let mut text = |key: &str, text: &str| {
        write!(out, "      \"{key}\": ")?;
        string(out, text)?;
        writeln!(out, ",")
    };
    match item.name() {
        Some(name) => text("name", name)?,
        None => text("id", &spelling::hash_text(item.id()))?,
    }
    text("type", &value.root().ty().name)?;
    let (schema, root) = (value.schema(), value.root().node_id());
    if item.class != MemoryClass::Main || item.class != schema.class_of(root) {
        text("class", &item.class.name().to_ascii_lowercase())?;
    }
    if item.transient || schema.is_transient(root) {
        writeln!(out, "      \"transient\": {},", item.transient)?;
    }
    if value.data().shares_strings() {
        writeln!(out, "      \"intern_strings\": true,")?;
    }
    if !item.former_names.is_empty() {
        write!(out, "      \"former_names\": ")?;
        serde_json::to_writer(&mut *out, &item.former_names().collect::<Vec<_>>())
            .map_err(std::io::Error::from)?;
        writeln!(out, ",")?;
    }
    write!(out, "      \"block\": {block},\n      \"value\": ")?;
    write::indented(out, value.root(), names, 3)?;
    Ok(write!(out, "\n    }}")?)
}
