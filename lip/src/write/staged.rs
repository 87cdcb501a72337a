//! Replaces files by write-then-rename, so that a failure never damages the old ones.

use crate::Error;
use core::sync::atomic::{AtomicUsize, Ordering};
use std::{
    format,
    fs::{self, File},
    io::{self, BufWriter, Read, Seek, SeekFrom, Write},
    path::{Path, PathBuf},
    string::String,
};

/// A file that is written under a temporary name, and renamed once it is complete.
///
/// Dropping it without [`publish`](Self::publish) leaves the folder as it was.
///
/// ```
/// use std::io::Write;
///
/// let folder = tempfile::tempdir()?;
/// let path = folder.path().join("slot1.sav");
/// let mut file = lip::StagedFile::create(&path)?;
/// file.write_all(&lip::to_bytes(&7u32)?)?;
/// assert!(!path.exists());
/// file.publish()?;
/// assert_eq!(*lip::load_file::<u32>(&path)?, 7);
/// # Ok::<(), lip::Error>(())
/// ```
#[derive(Debug)]
pub struct StagedFile {
    // Declared first, so that the file is closed before it is removed or renamed, as Windows
    // requires.
    file: BufWriter<File>,
    temporary: TemporaryPath,
    path: PathBuf,
}

/// The path of a temporary file. Dropping it removes the file, unless the file has been renamed.
#[derive(Debug)]
pub(super) struct TemporaryPath(Option<PathBuf>);

/// The prefix of the names of all temporary files for `path`.
fn prefix(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default();
    format!(".lip-{:08x}-", crc32fast::hash(name.as_encoded_bytes()))
}

impl TemporaryPath {
    /// A new, empty file in the folder of `path`.
    pub(super) fn beside(path: &Path) -> io::Result<(File, Self)> {
        static SERIAL: AtomicUsize = AtomicUsize::new(0);
        loop {
            let serial = SERIAL.fetch_add(1, Ordering::Relaxed);
            // wasm has no processes, and asking for the id panics there.
            let process = if cfg!(target_family = "wasm") { 0 } else { std::process::id() };
            let name = path.with_file_name(format!("{}{process}-{serial}.tmp", prefix(path)));
            match File::create_new(&name) {
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
                Err(error) if error.kind() == io::ErrorKind::NotFound => {
                    return Err(io::Error::new(error.kind(), "its folder does not exist"));
                }
                file => return Ok((file?, Self(Some(name)))),
            }
        }
    }

    fn rename(mut self, to: &Path) -> io::Result<()> {
        let rename = if cfg!(windows) {
            rename_on_windows
        } else {
            |from: &Path, to: &Path| fs::rename(from, to)
        };
        if let Some(name) = &self.0 {
            rename(name, to)?;
        }
        self.0 = None;
        Ok(())
    }
}

/// Renames with retries. A virus scanner or an indexer briefly opens new files, which cannot be
/// renamed meanwhile.
fn rename_on_windows(from: &Path, to: &Path) -> io::Result<()> {
    const ERROR_SHARING_VIOLATION: i32 = 32;
    let is_in_use = |error: &io::Error| {
        error.kind() == io::ErrorKind::PermissionDenied
            || error.raw_os_error() == Some(ERROR_SHARING_VIOLATION)
    };
    // About two seconds in all.
    let mut waits = (0..11).map(|doublings| core::time::Duration::from_millis(1 << doublings));
    loop {
        match fs::rename(from, to) {
            Err(error) if to.is_dir() => return Err(error),
            Err(error) if is_in_use(&error) && replace_open_file(from, to).is_err() => {
                std::thread::sleep(waits.next().ok_or(error)?);
            }
            Err(error) if !is_in_use(&error) => return Err(error),
            _ => return Ok(()),
        }
    }
}

/// Replaces `old` by moving it aside first. Where Windows has no POSIX rename, as under Wine, an
/// open file can be moved but not replaced.
fn replace_open_file(new: &Path, old: &Path) -> io::Result<()> {
    let aside = new.with_extension("old");
    fs::rename(old, &aside)?;
    if let Err(error) = fs::rename(new, old) {
        _ = fs::rename(&aside, old);
        return Err(error);
    }
    // The new file is in place, so a failure to remove the old one only wastes space.
    _ = fs::remove_file(aside);
    Ok(())
}

impl Drop for TemporaryPath {
    fn drop(&mut self) {
        if let Some(name) = &self.0 {
            // Ignore a failure, because the error that caused this drop is the one to report.
            let _ = fs::remove_file(name);
        }
    }
}

impl StagedFile {
    /// Starts writing a file for `path`. It gets the permissions of the file that it replaces.
    ///
    /// # Errors
    /// If the folder cannot be written to, or `path` is something other than a file.
    pub fn create(path: impl AsRef<Path>) -> Result<Self, Error> {
        let given = path.as_ref();
        let attempt = || {
            let path = follow_symlinks(given)?;
            let old = path.metadata().ok();
            if old.as_ref().is_some_and(|old| !old.is_file()) {
                return Err(io::Error::other("the output is not a regular file"));
            }
            let (file, temporary) = TemporaryPath::beside(&path)?;
            if let Some(old) = old {
                ignore_unsupported(file.set_permissions(old.permissions()))?;
            }
            Ok(Self { file: BufWriter::new(file), temporary, path })
        };
        attempt().map_err(|error| Error::from(error).in_file(given.display()))
    }

    /// Atomically replaces the contents of the file at `path` with `bytes`.
    ///
    /// # Errors
    /// As for [`create`](Self::create) and [`publish`](Self::publish).
    pub fn replace(path: impl AsRef<Path>, bytes: &[u8]) -> Result<(), Error> {
        let mut file = Self::create(&path)?;
        file.write_all(bytes).map_err(|it| Error::from(it).in_file(path.as_ref().display()))?;
        file.publish()
    }

    /// Atomically renames the file to its final path, and waits until it is on the disk.
    ///
    /// Where Windows cannot replace an open file in one step, the old one first moves to a name
    /// that ends in `.old`, and is then removed.
    ///
    /// # Errors
    /// If the file cannot be flushed or renamed, which leaves the old file unchanged, or if its
    /// folder cannot be synced.
    pub fn publish(self) -> Result<(), Error> {
        Self::publish_all([self])
    }

    /// As [`publish`](Self::publish), but does not wait for the disk. A kill still leaves the old file
    /// or the new one, and a power cut may leave an empty one.
    #[doc(hidden)] // For `lip-cook`, whose outputs can be made again.
    pub fn publish_unsynced(self) -> Result<(), Error> {
        let Self { mut file, temporary, path } = self;
        let flushed = file.flush();
        drop(file);
        let renamed = flushed.and_then(|()| temporary.rename(&path));
        renamed.map_err(|error| Error::from(error).in_file(path.display()))
    }

    /// Flushes all of `files` to the disk, and only then renames each to its final path, in order.
    ///
    /// # Errors
    /// As for [`publish`](Self::publish).
    pub fn publish_all(files: impl IntoIterator<Item = Self>) -> Result<(), Error> {
        Self::try_publish_all(files.into_iter().map(Ok))
    }

    /// As [`publish_all`](Self::publish_all), but publishes nothing if one of `files` is an error.
    /// Each file is closed before the next is requested, so the limit on open files does not apply.
    #[doc(hidden)] // For `lip-tools`.
    pub fn try_publish_all(
        files: impl IntoIterator<Item = Result<Self, Error>>,
    ) -> Result<(), Error> {
        let in_file = |error, path: &Path| Error::from(error).in_file(path.display());
        let write_out = |Self { mut file, temporary, path }| {
            let written = file.flush().and_then(|()| ignore_unsupported(file.get_ref().sync_all()));
            written.map_err(|error| in_file(error, &path)).map(|()| (temporary, path))
        };
        let flushed = files.into_iter().map(|file| file.and_then(write_out));
        let flushed = flushed.collect::<Result<std::vec::Vec<_>, _>>()?;
        let mut folders = std::collections::BTreeSet::new();
        for (name, path) in flushed {
            name.rename(&path).map_err(|error| in_file(error, &path))?;
            folders.extend(path.parent().map(PathBuf::from));
        }
        folders
            .iter()
            .try_for_each(|folder| sync_folder(folder).map_err(|error| in_file(error, folder)))
    }

    /// Removes the file at `path`, and frees its name at once. Where Windows has no POSIX delete,
    /// an open file keeps its name until it is closed, so on Windows the file is renamed first.
    #[doc(hidden)] // For `lip-pack`.
    pub fn remove(path: &Path) -> io::Result<()> {
        if !cfg!(windows) || !path.is_file() {
            return fs::remove_file(path);
        }
        let (placeholder, aside) = TemporaryPath::beside(path)?;
        drop(placeholder);
        aside.0.iter().try_for_each(|aside| rename_on_windows(path, aside))
    }

    /// The path that each temporary file for `path` starts with.
    #[doc(hidden)] // For `lip-pack`.
    pub fn temporary_prefix(path: &Path) -> io::Result<PathBuf> {
        follow_symlinks(path).map(|path| path.with_file_name(prefix(&path)))
    }

    /// Reads back the bytes that were written at `offset`. Writing then continues at the end of the
    /// file.
    #[doc(hidden)] // For `lip-pack`.
    pub fn read_back(&mut self, offset: u64, bytes: &mut [u8]) -> io::Result<()> {
        self.file.seek(SeekFrom::Start(offset))?;
        self.file.get_mut().read_exact(bytes)?;
        self.file.seek(SeekFrom::End(0)).map(drop)
    }
}

/// The absolute path of the file at `path`, with symbolic links to it followed even if their target
/// does not exist.
fn follow_symlinks(path: &Path) -> io::Result<PathBuf> {
    /// As many as Linux follows.
    const MAX_SYMLINKS: usize = 40;
    let mut path = std::path::absolute(path).unwrap_or_else(|_| path.into());
    for _ in 0..MAX_SYMLINKS {
        let Ok(target) = fs::read_link(&path) else { return Ok(path) };
        path.pop();
        path.push(target);
    }
    Err(io::Error::other("its symbolic links form a loop"))
}

/// Ignores the error of an operation that the file system does not support, as is common with
/// network shares and FUSE.
fn ignore_unsupported(result: io::Result<()>) -> io::Result<()> {
    /// `ENOTTY` and `ENOTSUP`, which macOS gives for a full sync on SMB, and which have no kind.
    const ON_APPLE: [Option<i32>; 2] = [Some(25), Some(45)];
    result.or_else(|error| match error.kind() {
        io::ErrorKind::Unsupported | io::ErrorKind::InvalidInput => Ok(()),
        _ if cfg!(target_vendor = "apple") && ON_APPLE.contains(&error.raw_os_error()) => Ok(()),
        _ => Err(error),
    })
}

/// Makes a rename in `folder` survive a power cut. Only Unix has a call for that.
fn sync_folder(folder: &Path) -> io::Result<()> {
    // A folder that may be written but not read cannot be opened.
    match cfg!(unix).then(|| File::open(folder)) {
        Some(Ok(folder)) => ignore_unsupported(folder.sync_all()),
        _ => Ok(()),
    }
}

impl Write for StagedFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

impl Seek for StagedFile {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.file.seek(to)
    }
}
