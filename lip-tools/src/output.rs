//! Locks the path that a tool writes to, and creates files there safely.

use lip::Error;
use lip_pack::__private::OutputLock;
use std::{path::Path, sync::Arc};

/// An exclusive lock on the path of a file, an archive or a folder that is to be written.
///
/// To change a build in place, claim its path before you open it. Two programs that do so take
/// turns, and neither loses the other's edit.
#[derive(Debug)]
pub struct Output(pub(crate) Arc<OutputLock>);

impl Output {
    /// Locks `path`, and waits first if another tool is writing it. It also creates the parent
    /// folder, and removes any temporary files that a killed tool has left for `path`.
    ///
    /// # Errors
    /// If the parent folder cannot be written to.
    pub fn claim(path: impl AsRef<Path>) -> Result<Self, Error> {
        OutputLock::wait(path.as_ref()).map(Arc::new).map(Self)
    }

    /// The path that is locked.
    #[must_use]
    pub fn path(&self) -> &Path {
        self.0.output()
    }
}

pub(crate) fn is_same_file(a: &Path, b: &Path) -> bool {
    // The comparison opens both paths, which would disturb a pipe.
    let is_plain = |path: &Path| path.is_file() || path.is_dir();
    is_plain(a) && is_plain(b) && same_file::is_same_file(a, b).unwrap_or(false)
}

pub(crate) fn is_read_only(path: &Path) -> bool {
    path.metadata().is_ok_and(|it| it.is_file() && it.permissions().readonly())
}

/// Returns the path of the file `name` in `folder`, and creates its parent folders. It refuses any
/// name or symbolic link that could lead outside `folder`.
pub(crate) fn path_within(folder: &Path, name: &str) -> Result<std::path::PathBuf, Error> {
    if !lip_stream::device::Folder::is_safe_name(name) {
        return Err(crate::refusal("its name is not a plain relative path"));
    }
    let mut path = folder.to_path_buf();
    for part in name.split('/') {
        std::fs::create_dir_all(&path)?;
        path.push(part);
        if path.is_symlink() {
            return Err(crate::refusal(format!("{} is a symbolic link", path.display())));
        }
    }
    Ok(path)
}

/// Copies `bytes` to a temporary file, which replaces `path` when it is published.
pub(crate) fn stage(path: &Path, bytes: impl std::io::Read) -> Result<lip::StagedFile, Error> {
    let mut file = lip::StagedFile::create(path)?;
    let copied = std::io::copy(&mut std::io::BufReader::with_capacity(256 << 10, bytes), &mut file);
    copied.map(|_| file).map_err(|error| Error::from(error).in_file(path.display()))
}
