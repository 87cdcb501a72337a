//! The reader thread, and the two buffers that go to it empty and come back full.

use super::reserve_bytes;
use crate::Device;
use lip::Error;
use std::{
    io,
    ops::Range,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{
        Arc,
        mpsc::{Receiver, SyncSender, sync_channel},
    },
    thread::{self, JoinHandle},
};

const BUFFERS: usize = 2;

/// A buffer, and the bytes of a device that it holds or is to hold.
pub(super) struct Chunk {
    pub(super) range: Range<u64>,
    buffer: Vec<u8>,
}

/// Invariant: each buffer is `free`, `in_flight`, or the `current` chunk. The channels have room for
/// all, so sending never blocks.
pub(super) struct ReaderThread {
    buffer_size: usize,
    free: Vec<Vec<u8>>,
    in_flight: usize,
    current: Option<Chunk>,
    /// Closing this ends the thread.
    requests: Option<SyncSender<(Arc<dyn Device>, Chunk)>>,
    results: Receiver<(Chunk, io::Result<()>)>,
    thread: Option<JoinHandle<()>>,
}

impl Chunk {
    /// The part of `wanted` that it holds. The two overlap.
    pub(super) fn slice(&self, wanted: &Range<u64>) -> &[u8] {
        let index = |at: u64| (at.clamp(self.range.start, self.range.end) - self.range.start) as _;
        let (start, end): (usize, usize) = (index(wanted.start), index(wanted.end));
        &self.buffer[start..end]
    }

    fn read(&mut self, device: Arc<dyn Device>) -> io::Result<()> {
        let (offset, size) = (self.range.start, (self.range.end - self.range.start) as usize);
        let buffer = &mut self.buffer[..size];
        // The device moves in, so that it is let go before the result is reported.
        contain_panic(move || device.read_exact_at(offset, buffer)).flatten().map_err(|error| {
            let message = format!("reading {size} bytes at offset {offset} failed: {error}");
            io::Error::new(error.kind(), message)
        })
    }
}

impl ReaderThread {
    pub(super) fn start(buffer_size: usize) -> Result<Self, Error> {
        let mut free = vec![Vec::new(); BUFFERS];
        for buffer in &mut free {
            reserve_bytes(buffer, buffer_size)?;
            buffer.resize(buffer_size, 0);
        }
        let (requests, inbox) = sync_channel::<(_, Chunk)>(BUFFERS);
        let (outbox, results) = sync_channel(BUFFERS);
        let thread = thread::Builder::new().name("lip-stream reader".into()).spawn(move || {
            for (device, mut chunk) in inbox {
                let result = chunk.read(device);
                if outbox.send((chunk, result)).is_err() {
                    break;
                }
            }
        })?;
        let (requests, thread) = (Some(requests), Some(thread));
        Ok(Self { buffer_size, free, in_flight: 0, current: None, requests, results, thread })
    }

    pub(super) fn buffer_size(&self) -> usize {
        self.buffer_size
    }

    /// Starts reads from `next`, for as long as a buffer is free.
    pub(super) fn start_reads(
        &mut self,
        device: &Arc<dyn Device>,
        mut next: impl FnMut() -> Option<Range<u64>>,
    ) -> io::Result<()> {
        while !self.free.is_empty()
            && let Some(range) = next()
            && let (Some(requests), Some(buffer)) = (&self.requests, self.free.pop())
        {
            requests.send((device.clone(), Chunk { range, buffer })).map_err(|_| stopped())?;
            self.in_flight += 1;
        }
        Ok(())
    }

    pub(super) fn current(&self) -> Option<&Chunk> {
        self.current.as_ref()
    }

    /// Frees the current chunk's buffer.
    pub(super) fn release(&mut self) {
        self.free.extend(self.current.take().map(|chunk| chunk.buffer));
    }

    /// Waits for the oldest read, and makes it the current chunk.
    pub(super) fn wait(&mut self) -> io::Result<()> {
        self.release();
        self.in_flight = self.in_flight.checked_sub(1).ok_or_else(stopped)?;
        let (chunk, result) = self.results.recv().map_err(|_| stopped())?;
        self.current = Some(chunk);
        result.inspect_err(|_| self.release())
    }

    /// Takes back the buffers that an earlier load has left, and ignores what came of its reads.
    pub(super) fn reset(&mut self) {
        while self.in_flight > 0 {
            _ = self.wait();
        }
        self.release();
    }
}

impl Drop for ReaderThread {
    fn drop(&mut self) {
        self.requests = None;
        // A device may take any time over a read, so only an idle thread is waited for.
        if self.results.try_iter().count() == self.in_flight
            && let Some(thread) = self.thread.take()
        {
            _ = thread.join();
        }
    }
}

fn stopped() -> io::Error {
    io::Error::other("the reader thread has stopped")
}

/// Calls into a device, and turns its panic into an error.
pub(super) fn contain_panic<T>(call: impl FnOnce() -> T) -> io::Result<T> {
    catch_unwind(AssertUnwindSafe(call)).map_err(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no message");
        io::Error::other(format!("the device panicked: {text}"))
    })
}
