//! Saves and loads a file that holds a single value, such as a save game.

use crate::{Error, Lip, Loaded, StagedFile};
use std::{fs, path::Path, vec::Vec};

/// Saves `value` at `path` with its schema, so that [`migrate_file`] opens it in every later
/// version of the program. A failure or a crash leaves the old file intact.
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("slot1.sav");
/// lip::save_file(&path, &[3u16, 7])?;
/// assert_eq!(*lip::load_file::<[u16; 2]>(&path)?, [3, 7]);
/// # Ok::<(), lip::Error>(())
/// ```
///
/// # Errors
/// As for [`to_bytes`](crate::to_bytes), or if writing fails.
pub fn save_file<T: Lip>(path: impl AsRef<Path>, value: &T) -> Result<(), Error> {
    let path = path.as_ref();
    let bytes = crate::to_bytes_with_schema(value).map_err(|it| it.in_file(path.display()))?;
    StagedFile::replace(path, &bytes)
}

/// As [`load`](crate::load()), for the file at `path`.
///
/// # Errors
/// As for [`load`](crate::load()), or if reading fails.
pub fn load_file<T: Lip>(path: impl AsRef<Path>) -> Result<Loaded<T>, Error> {
    read(path.as_ref(), crate::load)
}

/// As [`migrate`](crate::migrate), for the file at `path`.
///
/// # Errors
/// As for [`migrate`](crate::migrate), or if reading fails.
pub fn migrate_file<T: Lip>(path: impl AsRef<Path>) -> Result<Loaded<T>, Error> {
    read(path.as_ref(), |bytes| crate::migrate(&bytes))
}

fn read<R>(path: &Path, load: impl FnOnce(Vec<u8>) -> Result<R, Error>) -> Result<R, Error> {
    fs::read(path).map_err(Error::from).and_then(load).map_err(|it| it.in_file(path.display()))
}
