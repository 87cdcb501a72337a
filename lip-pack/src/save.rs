//! Writes a file whole or not at all.

use lip::{Error, StagedFile};
use std::{io, path::Path};

pub(crate) fn save<T>(
    path: &Path,
    write: impl FnOnce(&mut StagedFile) -> io::Result<T>,
) -> Result<(), Error> {
    let mut file = StagedFile::create(path)?;
    write(&mut file).map_err(|error| Error::from(error).in_file(path.display()))?;
    file.publish()
}
