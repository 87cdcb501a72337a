//! Where files are opened by name: a folder, a server, or the engine's own file system.

use super::{Device, FileDevice};
use lip::Error;
use std::{fmt, io, path::PathBuf, sync::Arc};

type Open = dyn Fn(&str) -> Result<Arc<dyn Device>, Error> + Send + Sync;

/// Opens the segments of an archive, or the files of a loose folder.
///
/// A name is a relative path with `/` between its parts, none of which is empty, `.` or `..`.
///
/// ```
/// use lip_stream::{Archive, device::{Folder, MemoryDevice}};
///
/// // An engine would open `name` in its own file system here.
/// let folder = Folder::new("pak:", |_name| Ok(MemoryDevice::new(b"not an archive")));
/// let error = Archive::open_in(folder, "game.lipa").unwrap_err();
/// assert!(error.to_string().contains("pak:/game.lipa"));
/// ```
#[derive(Clone)]
pub struct Folder {
    location: Arc<str>,
    open: Arc<Open>,
    /// Whether a name that could leave the folder is refused.
    checks_names: bool,
    /// Whether other programs on this machine may replace the files.
    pub(crate) is_local: bool,
    /// Whether all the files are known to [time out](Device::times_out), before any has been
    /// opened.
    pub(crate) times_out: bool,
}

impl Folder {
    /// A folder whose files are opened by calling `open`. Errors put `location` before a file's
    /// name.
    pub fn new<D: Device + 'static>(
        location: &str,
        open: impl Fn(&str) -> Result<D, Error> + Send + Sync + 'static,
    ) -> Self {
        let open: Arc<Open> = Arc::new(move |name| Ok(Arc::new(open(name)?)));
        Self {
            location: location.into(),
            open,
            checks_names: true,
            is_local: false,
            times_out: false,
        }
    }

    /// The files in a folder of the local file system.
    pub fn local(path: impl Into<PathBuf>) -> Self {
        let path = path.into();
        let location = path.to_string_lossy().into_owned();
        Self {
            is_local: true,
            ..Self::new(&location, move |name| FileDevice::open(path.join(name)))
        }
    }

    /// Turns the check of names off. Use this only for names that the program has chosen, never for
    /// names that come from a file.
    pub(crate) fn with_any_name(self) -> Self {
        Self { checks_names: false, ..self }
    }

    /// Whether `name` stays inside its folder, on every system.
    #[must_use]
    #[doc(hidden)] // For `lip-pack`.
    pub fn is_safe_name(name: &str) -> bool {
        let is_plain = |part: &str| {
            // Windows ignores the dots and spaces at the end of a part.
            !part.trim_end_matches(['.', ' ']).is_empty() && !part.contains(['\\', ':', '\0'])
        };
        name.split('/').all(is_plain)
    }

    pub(crate) fn open(&self, name: &str) -> Result<Arc<dyn Device>, Error> {
        let opened = if !self.checks_names || Self::is_safe_name(name) {
            (self.open)(name)
        } else {
            Err(io::Error::new(io::ErrorKind::InvalidFilename, "not a plain relative path").into())
        };
        opened.map_err(|error| error.in_file(self.path_of(name)))
    }

    pub(crate) fn location(&self) -> &str {
        &self.location
    }

    /// What errors call the file `name`.
    pub(crate) fn path_of(&self, name: &str) -> String {
        join(&self.location, name)
    }
}

/// A server's status 403. Object stores also send it for a missing file, to clients that may not
/// list their files.
#[derive(Debug)]
#[cfg_attr(not(feature = "http"), allow(dead_code, reason = "only a server gives it"))]
pub(crate) struct Forbidden(pub(crate) String);

impl Forbidden {
    pub(crate) fn is(error: &Error) -> bool {
        matches!(error.kind(), lip::ErrorKind::Io(cause) if cause.get_ref().is_some_and(|it| it.is::<Self>()))
    }
}

impl fmt::Display for Forbidden {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Forbidden {}

/// What errors call the entry `name` of a folder or an archive.
pub(crate) fn join(location: &str, name: &str) -> String {
    let slash = if location.is_empty() || location.ends_with('/') { "" } else { "/" };
    format!("{location}{slash}{name}")
}

impl fmt::Debug for Folder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Folder").field(&self.location).finish()
    }
}
