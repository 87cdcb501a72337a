//! Finds the bytes that a buffer's or an image's URI stands for. It never opens a connection.

use anyhow::{Context, Result, anyhow, bail, ensure};
use data_url::DataUrl;
use percent_encoding::percent_decode_str;
use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
    sync::Arc,
};
use unicode_normalization::UnicodeNormalization;

/// The files of one model by their canonical paths. Each is read once, however often it is named.
pub(super) type Files = BTreeMap<PathBuf, Arc<Vec<u8>>>;

pub(super) fn read(uri: &str, folder: &Path, files: &mut Files) -> Result<Arc<Vec<u8>>> {
    let path = match scheme(uri) {
        Some((scheme, _)) if scheme.eq_ignore_ascii_case("data") => {
            return decode(uri).map(Arc::new);
        }
        Some((scheme, rest)) if scheme.eq_ignore_ascii_case("file") => local_path(rest),
        Some(_) => None,
        None => Some(uri),
    };
    let path = path.map(|path| path.replace('\\', "/"));
    let Some(path) = path.filter(|path| !path.starts_with("//")) else {
        bail!("{uri:?} is not a local file: put a copy beside the model, and name that");
    };
    let path = locate(&path, folder);
    let mut read = || {
        let canonical = path.canonicalize()?;
        if !files.contains_key(&canonical) {
            files.insert(canonical.clone(), read_file(&canonical)?.into());
        }
        anyhow::Ok(files[&canonical].clone())
    };
    read().with_context(|| format!("cannot read {}", path.display()))
}

/// Reads a regular file. A device or a pipe might never end.
pub(super) fn read_file(path: &Path) -> Result<Vec<u8>> {
    ensure!(fs::metadata(path)?.is_file(), "it is not a regular file");
    Ok(fs::read(path)?)
}

/// The scheme and what follows it. One letter is a Windows drive.
fn scheme(uri: &str) -> Option<(&str, &str)> {
    uri.split_once(':').filter(|(scheme, _)| {
        scheme.len() > 1 && scheme.chars().all(|c| c.is_ascii_alphanumeric() || "+-.".contains(c))
    })
}

/// The path in what follows `file:`, unless it is on another host.
fn local_path(rest: &str) -> Option<&str> {
    let Some(rest) = rest.strip_prefix("//") else { return Some(rest) };
    let path = rest.strip_prefix("localhost").unwrap_or(rest);
    let below_root = path.strip_prefix('/')?;
    Some(if below_root.get(1..2) == Some(":") { below_root } else { path })
}

fn decode(uri: &str) -> Result<Vec<u8>> {
    let url = DataUrl::process(uri).map_err(|error| anyhow!("bad data URI: {error}"))?;
    Ok(url.decode_to_vec().map_err(|error| anyhow!("bad base64 in a data URI: {error}"))?.0)
}

/// The first spelling that exists. Some exporters escape nothing, and copying a folder from or to
/// macOS can change how its accents are composed.
fn locate(path: &str, folder: &Path) -> PathBuf {
    let decoded = percent_decode_str(path).decode_utf8_lossy();
    let spellings =
        [decoded.to_string(), path.into(), decoded.nfc().collect(), decoded.nfd().collect()];
    let mut paths = spellings.iter().map(|spelling| folder.join(spelling));
    paths.find(|path| path.exists()).unwrap_or_else(|| folder.join(&*decoded))
}
