//! Hot reload: tells a loader of each loose file that has changed, once that file is whole.

mod changes;

use crate::{Loader, MountId, limits::MAX_RELOADED_FILES, sync::lock};
use changes::Changes;
use lip::Error;
use notify::{RecommendedWatcher, RecursiveMode, Watcher};
use std::{
    fmt, io,
    path::{Path, PathBuf},
    sync::{
        Mutex,
        mpsc::{self, Receiver},
    },
    thread,
};

/// Watches a loose folder, so that a saved file replaces its items in the running game.
pub struct HotReload {
    folder: PathBuf,
    saved: Mutex<Receiver<Result<String, Error>>>,
    /// The thread ends when this is dropped.
    _watcher: RecommendedWatcher,
}

impl HotReload {
    /// Watches `folder` and all below it. Do this before mounting it, and no change is missed.
    ///
    /// # Errors
    /// If the folder is not there, or the system refuses to watch it.
    pub fn watch(folder: impl AsRef<Path>) -> Result<Self, Error> {
        let folder = folder.as_ref();
        Self::start(folder).map_err(|error| Error::from(error).in_file(folder.display()))
    }

    fn start(folder: &Path) -> io::Result<Self> {
        // Some systems report real paths, whatever they were asked to watch.
        let folder = folder.canonicalize()?;
        folder.read_dir()?;
        let ((notices, events), (reports, saved)) = (mpsc::channel(), mpsc::channel());
        let mut watcher = notify::recommended_watcher(notices).map_err(io::Error::other)?;
        watcher.watch(&folder, RecursiveMode::Recursive).map_err(io::Error::other)?;
        let changes = Changes::new(folder.clone());
        thread::Builder::new()
            .name("lip reload".into())
            .spawn(move || changes.follow(&events, &reports))?;
        Ok(Self { folder, saved: saved.into(), _watcher: watcher })
    }

    /// Has `loader`, in which the folder is `mount`, reload what has been saved or removed, and try
    /// again what has failed. Call it once a frame. It never reads or waits.
    ///
    /// Returns the name of each such file, or why a changed one has been left alone.
    pub fn update(&mut self, loader: &mut Loader, mount: MountId) -> Vec<Result<String, Error>> {
        let files: Vec<_> = lock(&self.saved).try_iter().take(MAX_RELOADED_FILES).collect();
        files.iter().flatten().for_each(|name| loader.refresh(mount, name));
        if files.iter().any(Result::is_ok) {
            // A file that was damaged only in its blocks has the same head once it is mended.
            loader.retry();
        }
        files
    }
}

impl fmt::Debug for HotReload {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("HotReload").field("folder", &self.folder).finish_non_exhaustive()
    }
}
