//! Opens an archive without blocking. Each attempt records the ranges that it lacks, and those are
//! fetched before the next attempt.

use crate::{Site, file::RemoteFile};
use futures_util::{StreamExt, TryStreamExt, stream};
use lip::{Error, ErrorKind};
use lip_stream::{
    Archive, Priority,
    device::{Device, EnginePlace, Folder},
};
use std::{
    collections::HashMap,
    io, mem,
    num::NonZeroU32,
    ops::Range,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

/// The size of the first request. In the stable layout it covers a small table of contents too.
const HEAD_SIZE: u64 = 32 << 10;

/// As many as a browser makes to one host over HTTP/1.1.
const CONNECTIONS: NonZeroU32 = NonZeroU32::new(6).unwrap();

/// A segment as a device. The driver does its reads, and a blocking read finds only the bytes that
/// have been fetched already.
struct Segment {
    file: Arc<RemoteFile>,
    bytes: Mutex<Bytes>,
}

#[derive(Default)]
struct Bytes {
    held: Vec<(u64, Vec<u8>)>,
    wanted: Vec<Range<u64>>,
}

#[derive(Default)]
struct Segments {
    open: HashMap<String, Arc<Segment>>,
    wanted: Vec<String>,
}

pub(crate) async fn open_archive(site: &Site, name: &str) -> Result<Archive, Error> {
    let segments = Arc::new(Mutex::new(Segments::default()));
    let own = segments.clone();
    let folder = Folder::new(&site.to_string(), move |name| lock(&own).find(name));
    loop {
        match Archive::open_in(folder.clone(), name) {
            Err(error) if would_block(&error) => fetch_wanted(site, &segments).await?,
            opened => {
                lock(&segments).open.values().for_each(|it| *lock(&it.bytes) = Bytes::default());
                return opened;
            }
        }
    }
}

async fn fetch_wanted(site: &Site, segments: &Mutex<Segments>) -> Result<(), Error> {
    let (names, open) = {
        let mut segments = lock(segments);
        (mem::take(&mut segments.wanted), Vec::from_iter(segments.open.values().cloned()))
    };
    let (at_once, count) =
        (CONNECTIONS.get() as usize, if open.is_empty() { HEAD_SIZE } else { 1 });
    let opening = stream::iter(names).map(|name| async move {
        let opened = RemoteFile::open(site, &name, count).await;
        let file = opened.map_err(|it| Error::from(it).in_file(format!("{site}/{name}")))?.into();
        lock(segments).open.insert(name, Segment { file, bytes: Mutex::default() }.into());
        Ok::<_, Error>(())
    });
    opening.buffer_unordered(at_once).try_collect::<()>().await?;
    let ranges = open.iter().flat_map(|segment| {
        mem::take(&mut lock(&segment.bytes).wanted).into_iter().map(move |it| (segment, it))
    });
    let reading = stream::iter(ranges).map(|(segment, range)| async move {
        let mut bytes = vec![0; (range.end - range.start) as usize];
        segment.file.read(range.start, &mut bytes, Priority::High).await?;
        lock(&segment.bytes).held.push((range.start, bytes));
        Ok(())
    });
    reading.buffer_unordered(at_once).try_collect().await
}

impl Segments {
    fn find(&mut self, name: &str) -> Result<Arc<Segment>, Error> {
        self.open.get(name).cloned().ok_or_else(|| {
            self.wanted.push(name.into());
            not_yet().into()
        })
    }
}

impl Device for Segment {
    fn size(&self) -> u64 {
        self.file.size
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.size().saturating_sub(offset).min(buffer.len() as u64) as usize;
        let mut bytes = lock(&self.bytes);
        let held = bytes.held.iter().map(|(start, held)| (*start, held));
        let held = held.chain([(0, &self.file.head)]).find_map(|(start, held)| {
            held.get(usize::try_from(offset.checked_sub(start)?).ok()?..)?.get(..count)
        });
        match held {
            Some(held) => buffer[..count].copy_from_slice(held),
            None if count == 0 => {}
            None => {
                bytes.wanted.push(offset..offset + count as u64);
                return Err(not_yet());
            }
        }
        Ok(count)
    }

    fn queue_depth(&self) -> NonZeroU32 {
        CONNECTIONS
    }

    fn times_out(&self) -> bool {
        true
    }

    fn engine_place(&self, offset: u64) -> Option<EnginePlace> {
        Some(EnginePlace::new(self.file.clone(), offset..self.size()))
    }
}

fn not_yet() -> io::Error {
    let message =
        "a browser cannot wait for these bytes: read them through a scheduler of `lip-web`";
    io::Error::new(io::ErrorKind::WouldBlock, message)
}

fn would_block(error: &Error) -> bool {
    matches!(error.kind(), ErrorKind::Io(cause) if cause.kind() == io::ErrorKind::WouldBlock)
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
