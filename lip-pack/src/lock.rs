//! Keeps two programs from writing one output, and clears away what a killed one has left.

use crate::archive::segment_path;
use lip::{Error, StagedFile};
use lip_stream::limits::MAX_SEGMENTS;
use std::{
    collections::HashSet,
    fs::{self, File, TryLockError},
    io,
    path::{Path, PathBuf},
};

/// An exclusive lock on one output: a file with its segments, or a folder with everything in it.
///
/// The lock is a locked file beside the output. Dropping the lock removes that file.
#[derive(Debug)]
pub struct OutputLock {
    output: PathBuf,
    path: PathBuf,
    file: File,
    /// Whether the last holder was killed while it wrote.
    follows_a_kill: bool,
}

/// What the name of a lock's file ends with.
const SUFFIX: &str = "lock.tmp";

/// Locks a file, or fails.
type Lock = fn(&File) -> io::Result<()>;

impl OutputLock {
    /// Waits until the lock is free, and takes it. It creates the parent folder of `output`.
    pub fn wait(output: &Path) -> Result<Self, Error> {
        Self::take(output, File::lock).map_err(|it| Error::from(it).in_file(output.display()))
    }

    /// As `wait`, but fails at once if the lock is taken.
    pub fn now(output: &Path) -> Result<Self, Error> {
        let lock: Lock = |file| match file.try_lock() {
            Err(TryLockError::WouldBlock) => Err(io::Error::new(
                io::ErrorKind::ResourceBusy,
                "another program is writing it: wait for that, or choose another output",
            )),
            locked => locked.map_err(io::Error::from),
        };
        Self::take(output, lock).map_err(|it| Error::from(it).in_file(output.display()))
    }

    /// Takes the lock, allowing for locks on enclosing folders and on the files within a folder.
    ///
    /// A writer takes its own lock first, and then looks for the others. If an enclosing folder is
    /// locked, it releases its own lock and waits for the folder's. The writer of a folder waits
    /// for the writers inside that started before it.
    fn take(output: &Path, lock: Lock) -> io::Result<Self> {
        output.parent().map_or(Ok(()), fs::create_dir_all)?;
        loop {
            let mut held = Self::take_own(output, lock)?;
            let folder = held.path.parent().unwrap_or(output).canonicalize()?;
            let mut around =
                folder.ancestors().filter_map(|it| File::open(lock_path(it).ok()?).ok());
            if let Some(busy) =
                around.find(|it| matches!(it.try_lock(), Err(TryLockError::WouldBlock)))
            {
                drop(held);
                lock(&busy)?;
                continue;
            }
            wait_for_locks_in(output, lock)?;
            held.follows_a_kill = held.follows_a_kill && held.remove_leftovers();
            return Ok(held);
        }
    }

    fn take_own(output: &Path, lock: Lock) -> io::Result<Self> {
        let path = lock_path(output)?;
        loop {
            let was_there = path.exists();
            let file = File::options().append(true).read(true).create(true).open(&path)?;
            match lock(&file) {
                // Some network file systems have no locks.
                Err(error) if error.kind() == io::ErrorKind::Unsupported => {}
                locked => locked?,
            }
            // A holder removes the file before it unlocks, unless it is killed. So check that the
            // path still names the file that was locked.
            let opened = same_file::Handle::from_file(file.try_clone()?)?;
            if same_file::Handle::from_path(&path).is_ok_and(|named| named == opened) {
                return Ok(Self { output: output.into(), path, file, follows_a_kill: was_there });
            }
        }
    }

    /// Removes the temporary files that a killed writer has left, and returns whether there were
    /// any. A failure is ignored, since such a file only wastes space.
    fn remove_leftovers(&self) -> bool {
        let files = self.path.parent().and_then(|it| fs::read_dir(it).ok()).into_iter().flatten();
        let is_temporary = |path: &PathBuf| path.extension().is_some_and(|it| it == "tmp");
        let others = files.flatten().map(|file| file.path()).filter(is_temporary);
        let mut others: Vec<_> = others.filter(|path| *path != self.path).collect();
        if !others.is_empty() {
            let segments = (0..MAX_SEGMENTS as usize).map(|it| segment_path(&self.output, it));
            let prefixes = segments.filter_map(|it| StagedFile::temporary_prefix(&it).ok());
            let prefixes: HashSet<_> = prefixes.map(|it| name_of(&it)).collect();
            let length = prefixes.iter().next().map_or(0, String::len);
            others.retain(|it| name_of(it).get(..length).is_some_and(|it| prefixes.contains(it)));
        }
        others.iter().for_each(|path| _ = fs::remove_file(path));
        !others.is_empty()
    }

    /// The path that is locked.
    #[must_use]
    pub fn output(&self) -> &Path {
        &self.output
    }

    pub(crate) fn follows_a_kill(&self) -> bool {
        self.follows_a_kill
    }
}

fn lock_path(output: &Path) -> io::Result<PathBuf> {
    let real = if output.is_dir() { output.canonicalize()? } else { output.into() };
    let mut path = StagedFile::temporary_prefix(&real)?.into_os_string();
    path.push(SUFFIX);
    Ok(path.into())
}

/// Waits for the writers of everything in `folder`. It returns at once if `folder` is a file.
fn wait_for_locks_in(folder: &Path, lock: Lock) -> io::Result<()> {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let (path, name) = (entry.path(), name_of(&entry.path()));
        if name.starts_with(".lip-") && name.ends_with(SUFFIX) {
            File::open(path).map_or(Ok(()), |file| lock(&file))?;
        } else if !name.starts_with('.') && entry.file_type().is_ok_and(|it| it.is_dir()) {
            wait_for_locks_in(&path, lock)?;
        }
    }
    Ok(())
}

fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

impl Drop for OutputLock {
    fn drop(&mut self) {
        // If the file cannot be removed, the next writer reuses it. A child process may have
        // inherited the handle, so closing it is not enough to unlock it.
        _ = fs::remove_file(&self.path);
        _ = self.file.unlock();
    }
}
