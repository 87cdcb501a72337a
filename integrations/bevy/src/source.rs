//! The asset source: Bevy's reads of files, `.meta` files and folders.

use crate::{
    directory::{CookedKind, Directory, Entry, name_of},
    lock,
    tracker::{Read, Trackers},
};
use bevy_app::App;
use bevy_asset::{
    AssetApp,
    io::{
        AssetReader, AssetReaderError, AssetSourceBuilder, AssetSourceEvent, AssetSourceId,
        AssetWatcher, PathStream, Reader, ReaderNotSeekableError, SeekableReader, VecReader,
    },
};
use futures_lite::{AsyncRead, FutureExt, future::poll_fn, stream};
use lip_stream::RawFile;
use std::{
    convert::Infallible,
    io,
    path::{Path, PathBuf},
    pin::Pin,
    sync::{Arc, Mutex},
    task::{Context, Poll},
};

/// Until this is dropped, a read of anything but a known raw file waits for mounts and loaders.
pub(crate) struct Start {
    _closes_when_dropped: async_channel::Sender<Infallible>,
}

/// What the main thread shares with Bevy's loading tasks.
#[derive(Clone)]
pub(crate) struct Source(Arc<Shared>);

struct Shared {
    directory: Mutex<Arc<Directory>>,
    started: async_channel::Receiver<Infallible>,
    trackers: Arc<Trackers>,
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
        .with_watcher(watcher(source.clone()))
        .with_processed_reader(reader(source.clone()))
        .with_processed_watcher(watcher(source.clone()));
    app.register_asset_source(id, builder);
}

impl Source {
    pub(crate) fn new(trackers: Arc<Trackers>) -> (Self, Start) {
        let (start, started) = async_channel::bounded(1);
        let (directory, listeners) = Default::default();
        let shared = Shared { directory, started, trackers, listeners };
        (Self(Arc::new(shared)), Start { _closes_when_dropped: start })
    }

    pub(crate) fn trackers(&self) -> &Trackers {
        &self.0.trackers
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

    /// A directory whose answer for `name` can be acted on.
    async fn directory_for(&self, name: &str) -> Arc<Directory> {
        let directory = self.directory();
        match directory.get(name) {
            Some(Entry::File(_)) => directory,
            _ => self.complete_directory().await,
        }
    }

    /// Reads `file` as a part of the asset called `asset`.
    async fn read_file(&self, file: &RawFile, asset: &str) -> io::Result<Vec<u8>> {
        let tracker = self.trackers().get(asset);
        let (mut read, _tracking) = tracker.track(|priority| {
            let read = file.read_async(priority);
            (Read::File(read.id()), read)
        });
        let is_the_asset = file.name().len() == asset.len();
        let result = poll_fn(|context| {
            let poll = read.poll(context);
            if is_the_asset {
                let left = file.size().saturating_sub(read.received());
                tracker.set_remaining(if poll.is_ready() { 0 } else { left });
            }
            poll
        });
        result.await.map_err(io::Error::other)
    }
}

impl AssetWatcher for Source {}

impl AssetReader for Source {
    async fn read<'a>(&'a self, path: &'a Path) -> Result<Box<dyn Reader>, AssetReaderError> {
        let name = name_of(path);
        let directory = self.directory_for(&name).await;
        match directory.get(&name) {
            Some(Entry::File(file)) => {
                Ok(Box::new(VecReader::new(self.read_file(file, &name).await?)))
            }
            Some(Entry::Item { .. }) => Ok(Box::new(NoBytes { name })),
            None => Err(AssetReaderError::NotFound(directory.explain_absence(&name))),
        }
    }

    async fn read_meta<'a>(&'a self, path: &'a Path) -> Result<VecReader, AssetReaderError> {
        let name = name_of(path);
        let directory = self.directory_for(&name).await;
        let meta_name = format!("{name}.meta");
        let meta = match directory.get(&meta_name) {
            Some(Entry::File(file)) => Some(self.read_file(file, &name).await?),
            _ => None,
        };
        let meta = match (directory.get(&name), meta) {
            (Some(Entry::Item { cooked: Some(kind), .. }), meta) => {
                Some(meta_of_cooked(kind, meta))
            }
            (_, meta) => meta,
        };
        meta.map(VecReader::new).ok_or_else(|| AssetReaderError::NotFound(meta_name.into()))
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

/// The loader of a cooked item has the settings of its source's, so a game's `.meta` file holds.
fn meta_of_cooked(kind: &CookedKind, own: Option<Vec<u8>>) -> Vec<u8> {
    let Some(own) = own else { return (kind.default_meta)().into() };
    let [old, new] = [kind.source_loader, kind.loader].map(|name| format!("\"{}\"", name()));
    String::from_utf8_lossy(&own).replacen(&old, &new, 1).into()
}

/// What a loader gets for an item. The plugin's loaders go by its name, and any other is told why not.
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
