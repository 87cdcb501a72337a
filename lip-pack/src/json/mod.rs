//! Reads manifests, regions and layouts as people and their tools save them.

mod scalars;

pub(crate) use scalars::{Label, Number, WholeNumber};

use crate::{
    PlanError,
    limits::{MAX_JSON_SIZE, check_counts},
    plan_error::UPDATE_ADVICE,
};
use lip::{__private::Class, Error, value::json::strict_text};
use serde::de::{DeserializeOwned, IgnoredAny};
use std::{
    collections::BTreeSet,
    fs::File,
    io::{self, Read},
    path::Path,
};

/// The format version of all three kinds of file, in their member `lip`. A file without that member
/// has this version.
pub(crate) const VERSION: u64 = 1;

const MAX_UNKNOWN_KEYS: usize = 20;

/// The version alone. It is read first, since another version may change the form of the rest.
#[derive(serde::Deserialize)]
struct Version {
    lip: Option<WholeNumber<u64>>,
}

/// Counts a file's entries without allocating, so that the limits are checked before the real
/// parse.
#[derive(serde::Deserialize)]
struct Counts {
    #[serde(default, alias = "Items")]
    assets: Vec<IgnoredAny>,
    #[serde(default, alias = "Buckets")]
    regions: Vec<IgnoredAny>,
}

/// Reads the file at `path` with `parse`, and names the file in any error.
pub(crate) fn open<T>(
    path: &Path,
    parse: fn(&[u8]) -> Result<T, PlanError>,
) -> Result<T, PlanError> {
    let invalid = |error| io::Error::new(io::ErrorKind::InvalidData, error);
    let attempt = || {
        let (file, mut bytes) = (File::open(path)?, Vec::new());
        check_size(file.metadata()?.len()).map_err(invalid)?;
        file.take(MAX_JSON_SIZE + 1).read_to_end(&mut bytes)?;
        parse(&bytes).map_err(invalid)
    };
    attempt().map_err(|error: io::Error| {
        // The file is written by hand, so a mistake in it is not classed as damage.
        let inner = error.get_ref().and_then(|inner| inner.downcast_ref::<PlanError>());
        let class = inner.map_or(Class::of_io(&error), PlanError::class);
        PlanError::File(Error::from(error).classed(class).in_file(path.display()))
    })
}

pub(crate) fn read<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, PlanError> {
    read_noting(bytes, &mut BTreeSet::new())
}

/// As `read`, but also adds the first few keys that `T` does not know to `unknown`, in the form
/// `assets[].usag`.
pub(crate) fn read_noting<T: DeserializeOwned>(
    bytes: &[u8],
    unknown: &mut BTreeSet<String>,
) -> Result<T, PlanError> {
    check_size(bytes.len() as u64)?;
    let text = strict_text(bytes).map_err(|error| PlanError::Json(error.to_string()))?;
    let text = text.as_bytes();
    // Anything but an object is left to `T`, whose error says what is expected.
    if text.trim_ascii_start().starts_with(b"{") {
        check_version(parse(text)?)?;
        if let Ok(Counts { assets, regions }) = parse(text) {
            check_counts(assets.len(), regions.len()).map_err(PlanError::Json)?;
        }
    }
    let mut json = serde_json::Deserializer::from_slice(text);
    let read = serde_ignored::deserialize(&mut json, |path| {
        if unknown.len() < MAX_UNKNOWN_KEYS {
            let key = spell(&path);
            if key != "lip" {
                unknown.insert(key);
            }
        }
    });
    read.and_then(|it| json.end().map(|()| it)).map_err(|error| PlanError::Json(error.to_string()))
}

fn spell(path: &serde_ignored::Path<'_>) -> String {
    use serde_ignored::Path::{Map, NewtypeStruct, NewtypeVariant, Root, Seq, Some};
    match path {
        Root => String::new(),
        Seq { parent, .. } => spell(parent) + "[]",
        Map { parent: Root, key } => key.clone(),
        Map { parent, key } => format!("{}.{key}", spell(parent)),
        Some { parent } | NewtypeStruct { parent } | NewtypeVariant { parent } => spell(parent),
    }
}

fn parse<T: DeserializeOwned>(text: &[u8]) -> Result<T, PlanError> {
    serde_json::from_slice(text).map_err(|error| PlanError::Json(error.to_string()))
}

fn check_size(size: u64) -> Result<(), PlanError> {
    if size > MAX_JSON_SIZE {
        return Err(PlanError::Json(format!("it passes the limit of {MAX_JSON_SIZE} bytes")));
    }
    Ok(())
}

fn check_version(version: Version) -> Result<(), PlanError> {
    match version.lip {
        None | Some(WholeNumber(VERSION)) => Ok(()),
        Some(WholeNumber(found)) => Err(PlanError::Json(format!(
            "it has the format version {found}, and this release reads {VERSION}: {UPDATE_ADVICE}"
        ))),
    }
}
