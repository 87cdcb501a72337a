//! Reads a raw file for one of Bevy's asset loaders.

use crate::{
    lock,
    tracker::{Read, Tracker, Tracking},
};
use bevy_asset::io::{
    Reader, ReaderNotSeekableError, STACK_FUTURE_SIZE, SeekableReader, StackFuture, VecReader,
};
use futures_lite::{AsyncRead, AsyncSeek, future::poll_fn};
use lip_stream::{
    Priority, RawFile,
    scheduler::{Pause, RequestId, SchedulerHandle},
};
use std::{
    io::{self, SeekFrom},
    pin::Pin,
    sync::{Arc, Mutex, MutexGuard},
    task::{Context, Poll, Waker, ready},
};

/// Reading pauses while this many bytes wait for their loaders.
const MAX_BACKLOG: u64 = 4 << 20;

/// A pause ends after this many updates in which no loader has taken a file.
const PATIENCE: u32 = 240;

/// Keeps reads from running far ahead of Bevy's loaders, where an urgent file would queue behind them all.
pub(crate) struct Backlog {
    scheduler: SchedulerHandle,
    state: Mutex<BacklogState>,
}

#[derive(Default)]
struct BacklogState {
    bytes: u64,
    pause: Option<Pause>,
    idle_updates: u32,
}

impl Backlog {
    pub(crate) fn new(scheduler: SchedulerHandle) -> Self {
        Self { scheduler, state: Mutex::default() }
    }

    /// Ends a pause that has lasted too long. A loader may be blocking its thread on another read,
    /// and then the backlog cannot shrink until that read has run.
    pub(crate) fn update(&self) {
        let mut state = lock(&self.state);
        if state.pause.is_some() {
            state.idle_updates += 1;
        }
        if state.idle_updates >= PATIENCE {
            Self::resume(state);
        }
    }

    fn add(&self, bytes: u64) {
        let mut state = lock(&self.state);
        state.bytes += bytes;
        if state.bytes > MAX_BACKLOG && state.idle_updates < PATIENCE && state.pause.is_none() {
            state.pause = Some(self.scheduler.pause());
        }
    }

    fn remove(&self, bytes: u64) {
        let mut state = lock(&self.state);
        state.bytes -= bytes;
        state.idle_updates = 0;
        if state.bytes <= MAX_BACKLOG / 2 {
            Self::resume(state);
        }
    }

    /// Ends the pause, if there is one. That calls into the scheduler, so the lock is released first.
    fn resume(mut state: MutexGuard<'_, BacklogState>) {
        let pause = state.pause.take();
        drop(state);
        drop(pause);
    }
}

/// Hands a file from the scheduler's worker to its reader, and counts it in the backlog meanwhile.
struct Mailbox {
    state: Mutex<MailboxState>,
    backlog: Arc<Backlog>,
}

#[derive(Default)]
struct MailboxState {
    result: Option<io::Result<Vec<u8>>>,
    waker: Option<Waker>,
}

impl Mailbox {
    fn put(&self, result: io::Result<Vec<u8>>) {
        self.backlog.add(result.as_ref().map_or(0, Vec::len) as u64);
        let filled = MailboxState { result: Some(result), waker: None };
        let waker = std::mem::replace(&mut *lock(&self.state), filled).waker;
        if let Some(waker) = waker {
            waker.wake();
        }
    }

    fn take(&self, waker: Option<&Waker>) -> Option<io::Result<Vec<u8>>> {
        let empty = MailboxState { result: None, waker: waker.cloned() };
        let result = std::mem::replace(&mut *lock(&self.state), empty).result?;
        self.backlog.remove(result.as_ref().map_or(0, Vec::len) as u64);
        Some(result)
    }
}

impl Drop for Mailbox {
    fn drop(&mut self) {
        self.take(None);
    }
}

/// A whole file, which is read and checked before a loader gets its first byte.
///
/// Bevy can cancel a load only once it has the reader, so the reader is returned at once and its
/// first read waits for the bytes.
pub(crate) struct FileReader {
    reading: Option<PendingRead>,
    bytes: VecReader,
    /// The message for each use after a failure.
    failure: Option<String>,
}

struct PendingRead {
    request: RequestId,
    mailbox: Arc<Mailbox>,
    _tracking: Tracking,
}

/// Whether a file holds an asset, or is that asset's `.meta` file.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum FileRole {
    Content,
    Meta,
}

impl FileReader {
    pub(crate) fn start(
        file: &RawFile,
        role: FileRole,
        tracker: &Arc<Tracker>,
        backlog: &Arc<Backlog>,
    ) -> Self {
        // A cached file skips the queue, so it is decoded ahead of any urgent file that is asked
        // for later. Files of low priority therefore always queue.
        if tracker.priority() > Priority::Low
            && let Some(bytes) = file.read_if_cached()
        {
            if role == FileRole::Content {
                tracker.set_remaining(0);
            }
            return Self { reading: None, bytes: VecReader::new(bytes), failure: None };
        }
        let mailbox = Arc::new(Mailbox { state: Mutex::default(), backlog: backlog.clone() });
        let (size, for_worker) = (file.size(), mailbox.clone());
        let counted = (role == FileRole::Content).then(|| tracker.clone());
        let progress = move |arrived| {
            if let Some(tracker) = &counted {
                tracker.set_remaining(size.saturating_sub(arrived));
            }
        };
        let done = move |result: Result<_, _>| for_worker.put(result.map_err(io::Error::other));
        let (request, tracking) = tracker.track(|priority| {
            let request = file.read_with_progress(priority, progress, done);
            (Read::File(request), request)
        });
        let reading = PendingRead { request, mailbox, _tracking: tracking };
        Self { reading: Some(reading), bytes: VecReader::new(Vec::new()), failure: None }
    }

    fn poll_bytes(&mut self, context: &Context) -> Poll<io::Result<Pin<&mut VecReader>>> {
        if let Some(reading) = &self.reading {
            match reading.mailbox.take(Some(context.waker())) {
                None => return Poll::Pending,
                Some(Ok(bytes)) => self.bytes = VecReader::new(bytes),
                Some(Err(error)) => self.failure = Some(error.to_string()),
            }
            self.reading = None;
        }
        Poll::Ready(match &self.failure {
            Some(message) => Err(io::Error::other(message.clone())),
            None => Ok(Pin::new(&mut self.bytes)),
        })
    }
}

impl Drop for FileReader {
    fn drop(&mut self) {
        if let Some(reading) = &self.reading {
            reading.mailbox.backlog.scheduler.cancel(reading.request);
        }
    }
}

impl AsyncRead for FileReader {
    fn poll_read(
        self: Pin<&mut Self>,
        context: &mut Context,
        buffer: &mut [u8],
    ) -> Poll<io::Result<usize>> {
        ready!(self.get_mut().poll_bytes(context))?.poll_read(context, buffer)
    }
}

impl AsyncSeek for FileReader {
    fn poll_seek(
        self: Pin<&mut Self>,
        context: &mut Context,
        to: SeekFrom,
    ) -> Poll<io::Result<u64>> {
        ready!(self.get_mut().poll_bytes(context))?.poll_seek(context, to)
    }
}

impl Reader for FileReader {
    fn read_to_end<'a>(
        &'a mut self,
        out: &'a mut Vec<u8>,
    ) -> StackFuture<'a, io::Result<usize>, STACK_FUTURE_SIZE> {
        StackFuture::from(Box::pin(async move {
            poll_fn(|context| self.poll_bytes(context).map_ok(drop)).await?;
            self.bytes.read_to_end(out).await
        }))
    }

    fn seekable(&mut self) -> Result<&mut dyn SeekableReader, ReaderNotSeekableError> {
        Ok(self)
    }
}
