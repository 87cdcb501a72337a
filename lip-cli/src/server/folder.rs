//! The folder that is served. `cap-std` resolves every path beneath it, so no link leads out.

use cap_std::{ambient_authority, fs::Dir};
use std::{
    fs::{self, Metadata},
    future::Future,
    io::{self, SeekFrom},
    path::{self, Path, PathBuf},
    pin::Pin,
    sync::Arc,
    task::{Context, Poll},
};
use tokio::io::{AsyncRead, AsyncSeek, ReadBuf};
use tower_http::services::fs::{Backend, File};

type Pending<'a, T> = Pin<Box<dyn Future<Output = io::Result<T>> + Send + 'a>>;

/// The served folder. It holds the path rather than a handle, because a build may delete the folder
/// and create it again.
#[derive(Clone)]
pub(super) struct ServedFolder(Arc<Path>);

pub(super) struct OpenFile(tokio::fs::File);

impl ServedFolder {
    pub(super) fn new(path: &Path) -> io::Result<Self> {
        Dir::open_ambient_dir(path, ambient_authority())?;
        Ok(Self(path::absolute(path)?.into()))
    }

    fn regular_file(&self, path: &Path) -> io::Result<fs::File> {
        let folder = Dir::open_ambient_dir(&self.0, ambient_authority())?;
        // Opening a pipe would wait for a writer.
        if !folder.metadata(path)?.is_file() {
            return Err(io::ErrorKind::NotFound.into());
        }
        Ok(folder.open(path)?.into_std())
    }

    fn with_file<T: Send + 'static>(
        &self,
        path: PathBuf,
        then: fn(fs::File) -> io::Result<T>,
    ) -> Pending<'static, T> {
        let folder = self.clone();
        let work = move || then(folder.regular_file(&path)?);
        Box::pin(async { tokio::task::spawn_blocking(work).await? })
    }
}

impl Backend for ServedFolder {
    type File = OpenFile;
    type Metadata = Metadata;
    type OpenFuture = Pending<'static, OpenFile>;
    type MetadataFuture = Pending<'static, Metadata>;

    fn open(&self, path: PathBuf) -> Self::OpenFuture {
        self.with_file(path, |file| Ok(OpenFile(file.into())))
    }

    fn metadata(&self, path: PathBuf) -> Self::MetadataFuture {
        self.with_file(path, |file| file.metadata())
    }
}

impl File for OpenFile {
    type Metadata = Metadata;
    type MetadataFuture<'a> = Pending<'a, Metadata>;

    fn metadata(&self) -> Pending<'_, Metadata> {
        Box::pin(self.0.metadata())
    }
}

impl AsyncRead for OpenFile {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        Pin::new(&mut self.0).poll_read(context, buffer)
    }
}

impl AsyncSeek for OpenFile {
    fn start_seek(mut self: Pin<&mut Self>, position: SeekFrom) -> io::Result<()> {
        Pin::new(&mut self.0).start_seek(position)
    }

    fn poll_complete(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<u64>> {
        Pin::new(&mut self.0).poll_complete(context)
    }
}
