//! The asset source: Bevy's reads of files, `.meta` files and folders.

use crate::{
    directory::{CookedKind, Directory, Entry, name_of},
    file::{Backlog, FileReader, FileRole},
    lock,
    tracker::Trackers,
};
use bevy_app::App;
use bevy_asset::{
    AssetApp, AssetServer,
    io::{
        AssetReader, AssetReaderError, AssetSource, AssetSourceBuilder, AssetSourceEvent,
        AssetSourceId, AssetWatcher, ErasedAssetReader, PathStream, Reader, ReaderNotSeekableError,
        SeekableReader, VecReader,
    },
};
use futures_lite::{AsyncRead, stream};
use lip_stream::{Loader, RawFile};
use std::{
    convert::Infallible,
    io,
    path::{Path, PathBuf},
    pin::Pin,
    sync::{Arc, Mutex},
    task::{Context, Poll},
};

/// Holds reads back during start-up. Until this is dropped, a read of anything but a known raw file
/// waits, because mounts and asset loaders may still be missing.
pub(crate) struct StartGate {
    _closes_when_dropped: async_channel::Sender<Infallible>,
}

/// What the main thread shares with Bevy's loading tasks.
#[derive(Clone)]
pub(crate) struct Source(Arc<Shared>);

struct Shared {
    directory: Mutex<Arc<Directory>>,
    started: async_channel::Receiver<Infallible>,
    trackers: Trackers,
    backlog: Arc<Backlog>,
    /// The folder that Bevy would use without the plugin. Saved assets go there.
    folder: String,
    /// Bevy's own reader, for a path that leads out of that folder.
    outside: Box<dyn ErasedAssetReader>,
    /// Empty unless Bevy watches for changes.
    listeners: Mutex<Vec<async_channel::Sender<AssetSourceEvent>>>,
}

pub(crate) fn register(app: &mut App, id: AssetSourceId<'static>, source: &Source) {
    let reader = |source: Source| move || Box::new(source.clone()) as _;
    let watcher = |source: Source| {
        move |listener| {
            lock(&source.0.listeners).push(listener);
            Some(Box::new(source.clone()) as _)
        }
    };
    let builder = AssetSourceBuilder::new(reader(source.clone()))
        .with_writer(AssetSource::get_default_writer(source.0.folder.clone()))
        .with_watcher(watcher(source.clone()))
        .with_processed_reader(reader(source.clone()))
        .with_processed_watcher(watcher(source.clone()));
    app.register_asset_source(id, builder);
}

impl Source {
    pub(crate) fn new(loader: &Loader, folder: &str) -> (Self, StartGate) {
        let (start, started) = async_channel::bounded(1);
        let (directory, listeners) = Default::default();
        let shared = Shared {
            directory,
            started,
            trackers: Trackers::new(loader),
            backlog: Arc::new(Backlog::new(loader.scheduler().handle())),
            folder: folder.into(),
            outside: AssetSource::get_default_reader(folder.into())(),
            listeners,
        };
        (Self(Arc::new(shared)), StartGate { _closes_when_dropped: start })
    }

    pub(crate) fn trackers(&self) -> &Trackers {
        &self.0.trackers
    }

    pub(crate) fn update(&self, assets: &AssetServer) {
        self.0.trackers.forget_finished(assets);
        self.0.backlog.update();
    }

    /// Whether `path` is that of a cooked item. Bevy also hands a loader the files that no other claims.
    #[cfg(feature = "cooked")]
    pub(crate) fn is_cooked(&self, path: &bevy_asset::AssetPath) -> bool {
        let name = name_of(path.path());
        matches!(path.source().as_str(), None | Some(crate::cooked::STREAMED))
            && !is_outside(path.path(), &name)
            && matches!(self.directory().get(&name), Some(Entry::Item { .. }))
    }

    pub(crate) fn directory(&self) -> Arc<Directory> {
        lock(&self.0.directory).clone()
    }

    pub(crate) fn set_directory(&self, directory: Directory) {
        let _old = std::mem::replace(&mut *lock(&self.0.directory), Arc::new(directory));
    }

    #[cfg(all(feature = "hot-reload", not(target_family = "wasm")))]
    pub(crate) fn announce(&self, event: &AssetSourceEvent) {
        lock(&self.0.listeners).iter().for_each(|listener| _ = listener.try_send(event.clone()));
    }

    async fn complete_directory(&self) -> Arc<Directory> {
        _ = self.0.started.recv().await;
        self.directory()
    }

    /// The directory in which to look `name` up. During start-up this waits, unless `name` is a
    /// known raw file.
    async fn directory_for(&self, name: &str) -> Arc<Directory> {
        let directory = self.directory();
        match directory.get(name) {
            Some(Entry::File(_)) => directory,
            _ => self.complete_directory().await,
        }
    }

    /// Starts to read `file` for the asset called `asset`.
    fn read_file(&self, file: &RawFile, asset: &str, role: FileRole) -> FileReader {
        FileReader::start(file, role, &self.trackers().get(asset), &self.0.backlog)
    }
}

impl AssetWatcher for Source {}

impl AssetReader for Source {
    async fn read<'a>(&'a self, path: &'a Path) -> Result<Box<dyn Reader + 'a>, AssetReaderError> {
        let name = name_of(path);
        if is_outside(path, &name) {
            return self.0.outside.read(path).await;
        }
        let directory = self.directory_for(&name).await;
        match directory.get(&name) {
            Some(Entry::File(file)) => Ok(Box::new(self.read_file(file, &name, FileRole::Content))),
            Some(Entry::Item { .. }) => Ok(Box::new(NoBytes { name: name.into() })),
            None => Err(AssetReaderError::NotFound(directory.explain_absence(&name))),
        }
    }

    async fn read_meta<'a>(&'a self, path: &'a Path) -> Result<VecReader, AssetReaderError> {
        let name = name_of(path);
        if is_outside(path, &name) {
            return self.0.outside.read_meta_bytes(path).await.map(VecReader::new);
        }
        let directory = self.directory_for(&name).await;
        let mut meta = None;
        if let Some(file) = directory.meta_of(&name) {
            self.read_file(file, &name, FileRole::Meta)
                .read_to_end(meta.insert(Vec::new()))
                .await?;
        }
        if let Some(Entry::Item { cooked: Some(kind), .. }) = directory.get(&name) {
            meta = Some(meta_of_cooked(kind, meta));
        }
        meta.map(VecReader::new).ok_or_else(|| AssetReaderError::NotFound(path.into()))
    }

    async fn read_directory<'a>(
        &'a self,
        path: &'a Path,
    ) -> Result<Box<PathStream>, AssetReaderError> {
        let (name, directory) = (name_of(path), self.complete_directory().await);
        match directory.children(&name) {
            Some(children) => {
                Ok(Box::new(stream::iter(Vec::from_iter(children.iter().map(PathBuf::from)))))
            }
            None => Err(AssetReaderError::NotFound(directory.explain_absence(&name))),
        }
    }

    async fn is_directory<'a>(&'a self, path: &'a Path) -> Result<bool, AssetReaderError> {
        let (name, directory) = (name_of(path), self.complete_directory().await);
        let is_folder = directory.children(&name).is_some();
        if is_folder || directory.get(&name).is_some() {
            return Ok(is_folder);
        }
        Err(AssetReaderError::NotFound(directory.explain_absence(&name)))
    }
}

/// Whether a path leads out of the mounts, as that of a file which a player has dropped on the window.
fn is_outside(path: &Path, name: &str) -> bool {
    path.has_root() || name.split('/').next() == Some("..")
}

/// The `.meta` file for a cooked item: the game's own one with the loader's name replaced, or else
/// a default. Both loaders have the same type of settings.
fn meta_of_cooked(kind: &CookedKind, own: Option<Vec<u8>>) -> Vec<u8> {
    let Some(own) = own else { return (kind.default_meta)().into() };
    let [old, new] = [kind.source_loader, kind.loader].map(|name| format!("\"{}\"", name()));
    String::from_utf8_lossy(&own).replacen(&old, &new, 1).into()
}

/// The reader for an item. The plugin's loaders need only the item's name and never read from it.
/// Any other loader gets an error that says why it cannot.
struct NoBytes {
    name: String,
}

impl AsyncRead for NoBytes {
    fn poll_read(self: Pin<&mut Self>, _: &mut Context, _: &mut [u8]) -> Poll<io::Result<usize>> {
        Poll::Ready(Err(io::Error::other(format!(
            "{} is cooked, so only LIP's loaders can read it\n  \
             leave `AssetPlugin::meta_check` at `Always`, or give the file `importer = \"raw\"` in lip-cook.toml",
            self.name
        ))))
    }
}

impl Reader for NoBytes {
    fn seekable(&mut self) -> Result<&mut dyn SeekableReader, ReaderNotSeekableError> {
        Err(ReaderNotSeekableError)
    }
}
