//! A stream that is consumed at a steady rate, from a ring buffer that the scheduler keeps filled.

use super::{
    MusicOptions, Piece, Request, RequestId, SchedulerHandle, Source,
    active_request::{ActiveRequest, Consumer},
    incoming::cancelled,
    limits::MAX_BUFFER_MEMORY,
    machine::Lane,
};
use crate::sync::lock;
use lip::Error;
use std::{
    collections::VecDeque,
    fmt,
    io::{self, Read},
    sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

/// How often a waiting reader checks whether the scheduler has been dropped.
const CLOSED_CHECK_INTERVAL: Duration = Duration::from_millis(20);

/// A stream from [`music`](SchedulerHandle::music). Its reads go before all others and have their
/// own buffer, so no load, pause or locked buffer can starve it. Dropping the stream stops it.
///
/// It implements [`Read`] and [`Seek`](io::Seek), so a decoder can own it.
///
/// ```
/// use lip_stream::{Scheduler, device::MemoryDevice, scheduler::{MusicOptions, Request, Source}};
///
/// let scheduler = Scheduler::with_virtual_clock();
/// let track = Request::whole("title", &Source::new(MemoryDevice::new([1, 2, 3])));
/// let mut music = scheduler.music(track, &MusicOptions::new(16_000).looping(true))?;
/// scheduler.run_until_idle();
///
/// let mut samples = [0; 7];
/// assert_eq!(music.read(&mut samples)?, 7);
/// assert_eq!(samples, [1, 2, 3, 1, 2, 3, 1]);
/// # Ok::<(), lip::Error>(())
/// ```
pub struct Music(Arc<MusicStream>);

struct MusicStream {
    scheduler: SchedulerHandle,
    track: Request,
    capacity: usize,
    looping: bool,
    ring: Mutex<MusicBuffer>,
    /// Notified when a piece or an error has arrived.
    arrival: Condvar,
}

#[derive(Default)]
struct MusicBuffer {
    bytes: VecDeque<u8>,
    /// The offset in the track of the next byte to fetch.
    position: u64,
    /// The offset of the next byte to hand out. It keeps growing when the track loops.
    played: u64,
    /// How often a seek has emptied the buffer. Pieces that were requested before are ignored.
    restarts: u64,
    /// The length of the track, which is known once a piece has arrived.
    total: Option<u64>,
    /// The latest request.
    request: RequestId,
    /// Whether that request is still being read.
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
        let ring = Mutex::new(MusicBuffer {
            bytes: VecDeque::with_capacity(capacity),
            ..MusicBuffer::default()
        });
        let (scheduler, looping) = (self.clone(), options.looping);
        let stream = Arc::new(MusicStream {
            scheduler,
            track,
            capacity,
            looping,
            ring,
            arrival: Condvar::new(),
        });
        stream.refill(&mut lock(&stream.ring));
        Ok(Music(stream))
    }
}

impl Music {
    /// Moves the next buffered bytes into `out`, and returns how many. Never waits for a drive.
    ///
    /// # Errors
    /// Once, after the last good byte, if the track cannot be read. The stream is then finished.
    pub fn read(&mut self, out: &mut [u8]) -> Result<usize, Error> {
        let (stream, mut count) = (&self.0, 0);
        let ring = &mut *lock(&stream.ring);
        stream.fail_if_closed(ring);
        let resident = stream.is_resident(ring);
        while (ring.complete || !resident)
            && let more @ 1.. = ring.bytes.read(&mut out[count..])?
        {
            if resident {
                ring.bytes.extend(&out[count..][..more]);
            }
            count += more;
        }
        ring.played += count as u64;
        if count < out.len() && !ring.complete && ring.total.is_some() {
            ring.underruns += 1;
        }
        if ring.bytes.len() <= stream.capacity / 2 {
            stream.refill(ring);
        }
        match ring.error.take_if(|_| count == 0 && ring.bytes.is_empty()) {
            Some(error) => Err(error),
            None => Ok(count),
        }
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

    /// Whether the stream has ended: [`read`](Self::read) will return no more bytes and no error.
    #[must_use]
    pub fn is_finished(&self) -> bool {
        let ring = lock(&self.0.ring);
        ring.complete && ring.bytes.is_empty() && ring.error.is_none()
    }

    /// How often [`read`](Self::read) has had too few bytes since the first ones arrived.
    #[must_use]
    pub fn underruns(&self) -> u64 {
        lock(&self.0.ring).underruns
    }
}

/// For `Read` and `Seek`.
impl Music {
    /// Waits until bytes can be read or no more will come, and returns how many are buffered.
    pub(super) fn wait_for_bytes(&self) -> usize {
        self.0.wait_until(|ring| !ring.bytes.is_empty() && !self.0.is_resident(ring)).bytes.len()
    }

    /// The offset of the next byte, and the length of the track. Waits until the length is known.
    pub(super) fn position_and_length(&self) -> Result<(u64, u64), Error> {
        let mut ring = self.0.wait_until(|ring| ring.total.is_some() && !self.0.is_resident(ring));
        match ring.total {
            Some(total) => Ok((self.0.wrap(ring.played, total), total)),
            None => Err(ring.error.take().unwrap_or_else(|| cancelled(&self.0.track.name))),
        }
    }

    /// Seeks to `position`, and returns it wrapped to the track. The length must be known.
    pub(super) fn seek_to(&mut self, position: u64) -> u64 {
        let (stream, ring) = (&self.0, &mut *lock(&self.0.ring));
        let total = ring.total.unwrap_or(0);
        let (from, to) = (stream.wrap(ring.played, total), stream.wrap(position, total));
        ring.played = to;
        match to.checked_sub(from).filter(|&ahead| ahead <= ring.bytes.len() as u64) {
            _ if stream.is_resident(ring) => {
                let ahead = (to + total - from).checked_rem(ring.bytes.len() as u64);
                ring.bytes.rotate_left(ahead.unwrap_or(0) as usize);
            }
            Some(ahead) => _ = ring.bytes.drain(..ahead as usize),
            None => {
                stream.scheduler.cancel(ring.request);
                ring.bytes.clear();
                ring.restarts += 1;
                ring.position = to;
                ring.error = None;
                ring.refilling = false;
                ring.complete = to >= total;
            }
        }
        if ring.bytes.len() <= stream.capacity / 2 {
            stream.refill(ring);
        }
        to
    }
}

impl MusicBuffer {
    fn fail(&mut self, error: Error) {
        self.error = Some(error);
        self.complete = true;
    }
}

impl MusicStream {
    fn wrap(&self, position: u64, total: u64) -> u64 {
        position.checked_rem(total).filter(|_| self.looping).unwrap_or(position)
    }

    fn fail_if_closed(&self, ring: &mut MusicBuffer) {
        if ring.bytes.is_empty() && !ring.complete && self.scheduler.shared.lock().closed {
            ring.fail(cancelled(&self.track.name));
        }
    }

    /// Waits until `is_enough` returns true, or nothing more will arrive.
    fn wait_until(&self, is_enough: impl Fn(&MusicBuffer) -> bool) -> MutexGuard<'_, MusicBuffer> {
        loop {
            let mut ring = lock(&self.ring);
            if ring.complete || is_enough(&ring) {
                return ring;
            }
            if self.scheduler.shared.lock().closed {
                ring.fail(cancelled(&self.track.name));
            } else if let Err(error) = self.scheduler.check_may_wait() {
                ring.fail(error);
            } else if self.scheduler.is_virtual() {
                drop(ring);
                if !self.scheduler.shared.step(Duration::MAX) {
                    std::thread::yield_now();
                }
            } else {
                drop(
                    self.arrival
                        .wait_timeout(ring, CLOSED_CHECK_INTERVAL)
                        .unwrap_or_else(PoisonError::into_inner),
                );
            }
        }
    }

    /// Whether the track loops and fits the buffer. It is then read once, and replayed from memory.
    fn is_resident(&self, ring: &MusicBuffer) -> bool {
        self.looping
            && ring.error.is_none()
            && ring.total.is_some_and(|it| it <= self.capacity as u64)
    }

    fn refill(self: &Arc<Self>, ring: &mut MusicBuffer) {
        let room = (self.capacity - ring.bytes.len()) as u64;
        if ring.refilling || ring.complete || room == 0 {
            return;
        }
        let (stream, restarts) = (Arc::downgrade(self), ring.restarts);
        let callback = move |piece| {
            if let Some(stream) = stream.upgrade() {
                stream.receive(piece, restarts);
            }
        };
        let mut track = self.track.clone();
        if let Some((copy, source)) = &ring.open {
            track.copies[*copy].0 = source.clone();
        }
        let mut active = ActiveRequest::new(track, Lane::Music, Consumer::callback(callback));
        active.window = ring.position..ring.position + room;
        active.total = ring.total;
        ring.request = self.scheduler.submit(active);
        ring.refilling = true;
    }

    fn receive(self: &Arc<Self>, piece: Result<Piece, Error>, restarts: u64) {
        let ring = &mut *lock(&self.ring);
        if restarts != ring.restarts {
            return;
        }
        self.arrival.notify_all();
        let piece = match piece {
            Ok(piece) => piece,
            Err(error) => return ring.fail(error),
        };
        ring.bytes.extend(&*piece);
        ring.open = Some((piece.copy(), piece.source().clone()));
        ring.position += piece.len() as u64;
        ring.total = Some(piece.total());
        ring.refilling = !piece.is_last();
        if ring.position == piece.total() {
            ring.position = 0;
            ring.complete = !self.looping || self.is_resident(ring);
            self.refill(ring);
        }
    }
}

impl Drop for Music {
    fn drop(&mut self) {
        let mut ring = lock(&self.0.ring);
        ring.complete = true;
        ring.refilling = true;
        self.0.scheduler.cancel(ring.request);
    }
}

impl fmt::Debug for Music {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut debug = f.debug_struct("Music");
        debug.field("name", &self.0.track.name).field("buffered", &self.buffered()).finish()
    }
}
