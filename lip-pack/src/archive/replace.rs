//! Replaces the segments of an old archive with new ones.
//!
//! Several files cannot be renamed atomically. So during the renames, a complete backup of the old
//! archive exists under a second name, and a short text note takes the place of the first segment.
//! A mixture of old and new segments therefore never opens.

use crate::lock::OutputLock;
use lip::{Error, StagedFile};
use lip_stream::{Archive, archive::ArchiveHeader};
use std::{
    ffi::OsString,
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
};

/// The path of the segment `number` of `archive`.
#[must_use]
pub fn segment_path(archive: &Path, number: usize) -> PathBuf {
    let mut path = OsString::from(archive);
    path.push(ArchiveHeader::segment_name("", number));
    path.into()
}

/// Gives the `new` segments their names. After an error, the old archive is as it was.
pub(super) fn replace(lock: &OutputLock, mut new: Vec<StagedFile>) -> Result<(), Error> {
    let path = lock.output();
    let (old, count, backup) = (segment_count(path), new.len(), backup_path(path));
    let mut stale_end = old.max(segment_count(&backup)).max(count);
    // A killed program may have published segments that no header counts.
    while lock.follows_a_kill() && segment_path(path, stale_end).is_file() {
        stale_end += 1;
    }
    // The archive opens as soon as its first segment is there, so that segment is published last.
    new.rotate_left(1);
    if old > 1 && count > 1 {
        let note = note(path, &backup)?;
        remove(&backup, 0..segment_count(&backup))?;
        if let Err(error) = back_up(path, &backup, old) {
            _ = remove(&backup, 0..old);
            return Err(error);
        }
        let published = StagedFile::publish_all([note].into_iter().chain(new));
        if published.is_err() {
            // The first error is the one to report. If this fails too, the backup stays.
            _ = restore(path, &backup, old).and_then(|()| remove(&backup, 0..old));
            return published;
        }
    } else {
        StagedFile::publish_all(new)?;
    }
    remove(&backup, 0..segment_count(&backup))?;
    remove(path, count..stale_end)
}

/// The number of segments that an archive says it has, or 0 if it does not open.
fn segment_count(archive: &Path) -> usize {
    let archive = Archive::open_despite(archive, &mut |_| Ok(()));
    archive.map_or(0, |it| it.header().segment_sizes(it.contents()).len())
}

/// The backup's name starts with a dot, so that it is never packed.
fn backup_path(archive: &Path) -> PathBuf {
    archive.with_file_name(format!(".{}.old", archive.file_name().unwrap_or_default().display()))
}

fn note(path: &Path, backup: &Path) -> Result<StagedFile, Error> {
    let (mut file, backup) = (StagedFile::create(path)?, backup.file_name().unwrap_or_default());
    let written = writeln!(file, "Packing was cut short. The old archive is {}", backup.display());
    written.map(|()| file).map_err(|error| blame(error, path))
}

fn back_up(archive: &Path, backup: &Path, count: usize) -> Result<(), Error> {
    (0..count).rev().try_for_each(|number| {
        let (from, to) = (segment_path(archive, number), segment_path(backup, number));
        let link = || {
            remove_if_there(&to)?;
            if !from.exists() {
                return Ok(());
            }
            // Some file systems have no links.
            fs::hard_link(fs::canonicalize(&from)?, &to).or_else(|_| fs::copy(&from, &to).map(drop))
        };
        link().map_err(|error| blame(error, &to))
    })
}

/// Puts the backup back. The note is the first file to be published, so an archive that still opens
/// is untouched and needs nothing.
fn restore(archive: &Path, backup: &Path, count: usize) -> Result<(), Error> {
    if segment_count(archive) > 0 {
        return Ok(());
    }
    (0..count).rev().try_for_each(|number| {
        let (from, to) = (segment_path(backup, number), segment_path(archive, number));
        let rename = || match from.exists() {
            true => fs::rename(&from, fs::canonicalize(&to)?),
            false => remove_if_there(&to),
        };
        rename().map_err(|error| blame(error, &to))
    })
}

fn remove(archive: &Path, numbers: std::ops::Range<usize>) -> Result<(), Error> {
    let mut paths = numbers.map(|number| segment_path(archive, number));
    paths.try_for_each(|path| remove_if_there(&path).map_err(|error| blame(error, &path)))
}

fn remove_if_there(path: &Path) -> io::Result<()> {
    match StagedFile::remove(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        result => result,
    }
}

fn blame(error: io::Error, path: &Path) -> Error {
    Error::from(error).in_file(path.display())
}
