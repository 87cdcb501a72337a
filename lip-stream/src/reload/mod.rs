//! Hot reload: tells a loader about each changed loose file, once the file is completely written.

mod changes;
mod watch;

use crate::{Loader, MountId, limits::MAX_RELOADED_FILES, sync::lock};
use changes::ChangeTracker;
use lip::Error;
use std::{
    fmt, io,
    path::{Path, PathBuf},
    sync::{
        Mutex,
        mpsc::{self, Receiver, Sender},
    },
    thread,
};

/// The endings of the temporary files that editors create while saving.
const TEMPORARY_ENDINGS: [&str; 4] = ["~", ".tmp", ".swp", ".bak"];

/// A message to the watching thread.
enum WatchMessage {
    Event(notify::Result<notify::Event>),
    Stop,
}

/// Watches a loose folder, so that a saved file replaces its items in the running game.
///
/// ```
/// use lip_stream::{Budget, HotReload, Mount};
///
/// # #[derive(lip::Lip)]
/// # #[lip(item)]
/// # #[lip(name = "MonsterOfHotReloadExample")] // Doctests share one registry of types.
/// # #[repr(C)]
/// # struct Monster { health: u32 }
/// # let folder = tempfile::tempdir()?;
/// # let mut unit = lip::UnitWriter::new(lip::Target::HOST);
/// # unit.add("troll", &Monster { health: 80 })?;
/// # unit.save(folder.path().join("monsters.lip"))?;
/// # let mut loader = lip_stream::Loader::new(lip::Storage::with_capacity(1 << 20))?;
/// let mut reload = HotReload::watch(folder.path())?;
/// let mount = loader.mount(Mount::open(folder.path())?);
/// let troll = loader.load::<Monster>("troll");
/// loader.wait(&troll)?;
/// assert_eq!(loader.get(&troll).unwrap().health, 80);
///
/// // A tool saves the troll with 500 health, and a later frame has the new version.
/// # let mut unit = lip::UnitWriter::new(lip::Target::HOST);
/// # unit.add("troll", &Monster { health: 500 })?;
/// # unit.save(folder.path().join("monsters.lip"))?;
/// # let start = std::time::Instant::now();
/// while loader.get(&troll).unwrap().health != 500 {
///     for report in reload.update(&mut loader, mount) {
///         println!("{report:?}");
///     }
///     loader.update(Budget::FRAME);
/// #   std::thread::sleep(std::time::Duration::from_millis(10));
/// #   assert!(start.elapsed().as_secs() < 60);
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct HotReload {
    folder: PathBuf,
    saved: Mutex<Receiver<Result<String, Error>>>,
    messages: Sender<WatchMessage>,
}

impl HotReload {
    /// Watches `folder`, with everything below it or linked into it. The watch continues if the
    /// folder is deleted and created again. Call this before mounting the folder, so that no change
    /// is missed.
    ///
    /// # Errors
    /// If the folder is not there, or the system refuses to watch it.
    pub fn watch(folder: impl AsRef<Path>) -> Result<Self, Error> {
        let folder = folder.as_ref();
        Self::start(folder).map_err(|error| Error::from(error).in_file(folder.display()))
    }

    fn start(folder: &Path) -> io::Result<Self> {
        let folder = std::path::absolute(folder)?;
        folder.read_dir()?;
        let (messages, events) = mpsc::channel();
        let (reports, saved) = mpsc::channel();
        let changes = ChangeTracker::start(folder.clone(), messages.clone())?;
        thread::Builder::new()
            .name("lip reload".into())
            .spawn(move || changes.run(&events, &reports))?;
        Ok(Self { folder, saved: saved.into(), messages })
    }

    /// Tells `loader` to reload the files that were saved or removed, and to retry failed items.
    /// `mount` is the watched folder's mount in that loader. Call this once a frame. It never reads
    /// or waits.
    ///
    /// Returns the name of each such file, or an error for a changed file that was not reloaded.
    /// Raw files are included, so that the game can read them again. Editors' temporary files are
    /// not.
    pub fn update(&mut self, loader: &mut Loader, mount: MountId) -> Vec<Result<String, Error>> {
        let mut files: Vec<_> = lock(&self.saved).try_iter().take(MAX_RELOADED_FILES).collect();
        for name in files.iter().flatten() {
            loader.refresh(mount, name);
        }
        let is_temporary = |name: &String| TEMPORARY_ENDINGS.iter().any(|it| name.ends_with(it));
        files.retain(|file| !file.as_ref().is_ok_and(is_temporary));
        files
    }
}

impl Drop for HotReload {
    fn drop(&mut self) {
        _ = self.messages.send(WatchMessage::Stop);
    }
}

impl fmt::Debug for HotReload {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("HotReload").field("folder", &self.folder).finish_non_exhaustive()
    }
}
