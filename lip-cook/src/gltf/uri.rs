//! Finds the bytes that a buffer's or an image's URI stands for. It never opens a connection.

use crate::Step;
use anyhow::{Result, anyhow, bail};
use data_url::DataUrl;
use percent_encoding::percent_decode_str;

pub(super) enum UriTarget {
    /// The URI itself holds these bytes.
    Inline(Vec<u8>),
    /// The file of this name in the source folder.
    File(String),
}

pub(super) fn locate(uri: &str, step: &mut Step<'_>) -> Result<UriTarget> {
    let path = match scheme(uri) {
        Some((scheme, _)) if scheme.eq_ignore_ascii_case("data") => {
            return decode(uri).map(UriTarget::Inline);
        }
        Some((scheme, rest)) if scheme.eq_ignore_ascii_case("file") => local_path(rest),
        Some(_) => None,
        None => Some(uri),
    };
    let path = path.map(|path| path.replace('\\', "/"));
    let decoded =
        path.as_ref().map(|path| percent_decode_str(path).decode_utf8_lossy().replace('\\', "/"));
    let Some((path, decoded)) = path.zip(decoded).filter(|(_, decoded)| !decoded.starts_with("//"))
    else {
        bail!("{uri:?} is not a local file: put a copy beside the model, and name that");
    };
    // Some exporters do not percent-encode paths, so try the path as it is written too.
    step.find(&decoded).or_else(|error| step.find(&path).map_err(|_| error)).map(UriTarget::File)
}

/// Splits a URI into its scheme and the rest. A single letter is a Windows drive, not a scheme.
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
