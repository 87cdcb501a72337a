//! A stream that is consumed at a steady rate, from a ring that the scheduler keeps filled.

use super::{
    MusicOptions, Piece, Request, RequestId, SchedulerHandle, Source,
    incoming::cancelled,
    job::{Job, Sink},
    limits::MAX_BUFFER_MEMORY,
    machine::Lane,
};
use crate::sync::lock;
use lip::Error;
use std::{
    collections::VecDeque,
    fmt,
    io::{self, Read},
    sync::{Arc, Mutex},
};

/// A stream from [`music`](SchedulerHandle::music). Its reads go before all others, into a buffer of
/// their own, so neither a load, a pause nor a locked buffer starves it. Dropping it stops it.
pub struct Music(Arc<Stream>);

struct Stream {
    scheduler: SchedulerHandle,
    track: Request,
    capacity: usize,
    looping: bool,
    ring: Mutex<Ring>,
}

#[derive(Default)]
struct Ring {
    bytes: VecDeque<u8>,
    /// The offset in the track of the next byte to fetch.
    position: u64,
    /// The length of the track, once a piece has told it.
    total: Option<u64>,
    /// The last request, and whether it is still being read.
    request: RequestId,
    refilling: bool,
    /// Nothing more is to be fetched.
    complete: bool,
    error: Option<Error>,
    underruns: u64,
    /// The copy that gave the last piece, held open between refills.
    open: Option<(usize, Source)>,
}

impl SchedulerHandle {
    /// Starts to buffer `track`, whose priority is ignored.
    ///
    /// # Errors
    /// If the buffer would hold no byte, or more than [`MAX_BUFFER_MEMORY`].
    pub fn music(&self, track: Request, options: &MusicOptions) -> Result<Music, Error> {
        let capacity =
            (options.buffer.as_secs_f64() * f64::from(options.bytes_per_second)) as usize;
        if !(1..=MAX_BUFFER_MEMORY).contains(&capacity) {
            let why =
                format!("a music buffer needs 1 to {MAX_BUFFER_MEMORY} bytes, not {capacity}");
            return Err(
                Error::from(io::Error::new(io::ErrorKind::InvalidInput, why)).in_file(track.name)
            );
        }
        let ring = Mutex::new(Ring { bytes: VecDeque::with_capacity(capacity), ..Ring::default() });
        let (scheduler, looping) = (self.clone(), options.looping);
        let stream = Arc::new(Stream { scheduler, track, capacity, looping, ring });
        stream.refill(&mut lock(&stream.ring));
        Ok(Music(stream))
    }
}

impl Music {
    /// Moves the next bytes into `out`, and returns how many there were. It never waits for a drive.
    ///
    /// # Errors
    /// Once, after the last good byte, if the track cannot be read. The stream is then finished.
    pub fn read(&mut self, out: &mut [u8]) -> Result<usize, Error> {
        let (stream, mut count) = (&self.0, 0);
        let ring = &mut *lock(&stream.ring);
        if ring.bytes.is_empty() && !ring.complete && stream.scheduler.shared.lock().closed {
            ring.fail(cancelled(&stream.track.name));
        }
        let resident = stream.is_resident(ring);
        while (ring.complete || !resident)
            && let more @ 1.. = ring.bytes.read(&mut out[count..])?
        {
            if resident {
                ring.bytes.extend(&out[count..][..more]);
            }
            count += more;
        }
        ring.underruns += u64::from(count < out.len() && !ring.complete && ring.total.is_some());
        if ring.bytes.len() <= stream.capacity / 2 {
            stream.refill(ring);
        }
        ring.error.take_if(|_| count == 0 && ring.bytes.is_empty()).map_or(Ok(count), Err)
    }

    /// Whether enough is buffered to start playing.
    #[must_use]
    pub fn is_ready(&self) -> bool {
        let ring = lock(&self.0.ring);
        ring.complete || (ring.bytes.len() > self.0.capacity / 2 && !self.0.is_resident(&ring))
    }

    /// How many bytes are buffered.
    #[must_use]
    pub fn buffered(&self) -> usize {
        lock(&self.0.ring).bytes.len()
    }

    /// Whether [`read`](Self::read) has given all that it will.
    #[must_use]
    pub fn is_finished(&self) -> bool {
        let ring = lock(&self.0.ring);
        ring.complete && ring.bytes.is_empty() && ring.error.is_none()
    }

    /// How often [`read`](Self::read) has run dry since the first bytes arrived.
    #[must_use]
    pub fn underruns(&self) -> u64 {
        lock(&self.0.ring).underruns
    }
}

impl Ring {
    fn fail(&mut self, error: Error) {
        (self.error, self.complete) = (Some(error), true);
    }
}

impl Stream {
    /// A loop that fits the ring is read once, and goes round in it.
    fn is_resident(&self, ring: &Ring) -> bool {
        self.looping
            && ring.error.is_none()
            && ring.total.is_some_and(|it| it <= self.capacity as u64)
    }

    fn refill(self: &Arc<Self>, ring: &mut Ring) {
        let room = (self.capacity - ring.bytes.len()) as u64;
        if ring.refilling || ring.complete || room == 0 {
            return;
        }
        let stream = Arc::downgrade(self);
        let callback = move |piece| stream.upgrade().map_or((), |stream| stream.receive(piece));
        let mut track = self.track.clone();
        if let Some((copy, source)) = &ring.open {
            track.copies[*copy].0 = source.clone();
        }
        let mut job = Job::new(track, Lane::Music, Sink::callback(callback));
        (job.window, job.total) = (ring.position..ring.position + room, ring.total);
        (ring.request, ring.refilling) = (self.scheduler.submit(job), true);
    }

    fn receive(self: &Arc<Self>, piece: Result<Piece, Error>) {
        let ring = &mut *lock(&self.ring);
        let piece = match piece {
            Ok(piece) => piece,
            Err(error) => return ring.fail(error),
        };
        ring.bytes.extend(&*piece);
        ring.open = Some((piece.copy(), piece.source().clone()));
        ring.position += piece.len() as u64;
        (ring.total, ring.refilling) = (Some(piece.total()), !piece.is_last());
        if ring.position == piece.total() {
            (ring.position, ring.complete) = (0, !self.looping || self.is_resident(ring));
            self.refill(ring);
        }
    }
}

impl Drop for Music {
    fn drop(&mut self) {
        let mut ring = lock(&self.0.ring);
        (ring.complete, ring.refilling) = (true, true);
        self.0.scheduler.cancel(ring.request);
    }
}

impl fmt::Debug for Music {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut debug = f.debug_struct("Music");
        debug.field("name", &self.0.track.name).field("buffered", &self.buffered()).finish()
    }
}
