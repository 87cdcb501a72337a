//! A cache of step results that several cooks share. It has the layout of Bazel's cache.
//!
//! `cas/DIGEST` holds each output. `ac/KEY` holds an `ActionResult` that lists a step's outputs,
//! and has the step's record in the field for a command's standard output.
//!
//! The files that a step reads are known only after it has run, so a lookup uses up to two keys.
//! The first key covers the inputs that are known in advance, and leads to a record that lists all
//! inputs. If one of those differs on this machine, a second key is computed from all of them.

mod action;
#[cfg(feature = "http")]
mod http;
mod session;

pub(crate) use session::CacheSession;

use crate::{
    CookError,
    engine::{digest::Digest, outputs::replace_file},
};
use anyhow::{Context, Result};
use std::{
    fmt,
    fs::File,
    io::{self, Read, Write},
    path::{Path, PathBuf},
};

/// A cache through which cooks share the results of steps: a folder, or a server that speaks
/// Bazel's HTTP cache protocol.
///
/// Everything that is read from the cache is verified. A cache that is unreachable or damaged does
/// not fail the cook: it only costs time, and gives a warning.
///
/// ```
/// use lip_cook::{Cache, Cooker};
///
/// let cache = Cache::at("team/cache")?.read_only();
/// assert_eq!(cache.to_string(), "team/cache");
/// let cooker = Cooker::new("art", "assets").cache(cache);
/// # Ok::<(), lip_cook::CookError>(())
/// ```
#[derive(Clone)]
pub struct Cache {
    store: Store,
    is_read_only: bool,
}

#[derive(Clone)]
enum Store {
    Folder(PathBuf),
    #[cfg(feature = "http")]
    Server(http::Server),
}

/// The two halves of a cache.
#[derive(Clone, Copy)]
enum Area {
    Actions,
    Content,
}

impl Area {
    fn name(self) -> &'static str {
        match self {
            Self::Actions => "ac",
            Self::Content => "cas",
        }
    }
}

impl Cache {
    /// The cache at a URL that starts with `http://` or `https://`, or else in a folder.
    ///
    /// A URL may have a user and a password. Nothing is opened yet.
    ///
    /// # Errors
    /// If `location` is a URL that is not valid, or that needs a feature which is off: `http` or
    /// `https`.
    pub fn at(location: impl AsRef<Path>) -> Result<Self, CookError> {
        let store = match location.as_ref().to_str().filter(|it| it.contains("://")) {
            None => Store::Folder(location.as_ref().into()),
            #[cfg(feature = "http")]
            Some(url) => Store::Server(http::Server::new(url, None).map_err(CookError)?),
            #[cfg(not(feature = "http"))]
            Some(_) => {
                return Err(CookError(anyhow::anyhow!(
                    "a cache on a server needs the feature `http`"
                )));
            }
        };
        Ok(Self { store, is_read_only: false })
    }

    /// Makes the cook fetch results from the cache, but never add any.
    #[must_use]
    pub fn read_only(self) -> Self {
        Self { is_read_only: true, ..self }
    }

    /// Trusts the root certificates in this PEM text in place of Mozilla's, for example those of a
    /// studio's own authority.
    ///
    /// # Errors
    /// If the text has no certificate, or the cache is not reached over TLS.
    pub fn trust_certificates(self, certificates: &str) -> Result<Self, CookError> {
        match &self.store {
            #[cfg(feature = "http")]
            Store::Server(it) => {
                let server = http::Server::new(&it.url, Some(certificates)).map_err(CookError)?;
                Ok(Self { store: Store::Server(server), ..self })
            }
            Store::Folder(_) => {
                _ = certificates;
                Err(CookError(anyhow::anyhow!("{self}: a folder needs no certificates")))
            }
        }
    }

    pub(crate) fn folder_path(&self) -> Option<&Path> {
        match &self.store {
            Store::Folder(folder) => Some(folder),
            #[cfg(feature = "http")]
            Store::Server(_) => None,
        }
    }

    /// Reads an entry, or returns `None` if the cache lacks it. An entry that is longer than
    /// `limit` is truncated.
    fn get(&self, area: Area, key: Digest, limit: u64) -> Result<Option<Vec<u8>>> {
        let mut bytes = Vec::with_capacity(limit.min(1 << 16) as usize);
        match &self.store {
            Store::Folder(folder) => match File::open(entry_path(folder, area, key)) {
                Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
                file => file?.take(limit).read_to_end(&mut bytes)?,
            },
            #[cfg(feature = "http")]
            Store::Server(server) => match server.get(area, key, limit)? {
                None => return Ok(None),
                Some(body) => body.take(limit).read_to_end(&mut bytes)?,
            },
        };
        Ok(Some(bytes))
    }

    fn put(&self, area: Area, key: Digest, bytes: &[u8]) -> Result<()> {
        match &self.store {
            Store::Folder(folder) => replace_file(&entry_path(folder, area, key), |file| {
                file.write_all(bytes).context("cannot write")
            }),
            #[cfg(feature = "http")]
            Store::Server(server) => server.put(area, key, bytes),
        }
    }
}

fn entry_path(folder: &Path, area: Area, key: Digest) -> PathBuf {
    let name = key.to_string();
    folder.join(area.name()).join(&name[..2]).join(name)
}

/// Shows the cache's folder, or its URL without the user and password.
impl fmt::Display for Cache {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.store {
            Store::Folder(folder) => folder.display().fmt(f),
            #[cfg(feature = "http")]
            Store::Server(server) => server.fmt(f),
        }
    }
}

impl fmt::Debug for Cache {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Cache({self})")
    }
}
