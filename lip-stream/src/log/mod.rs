//! The read log, which records where the time to load each named asset went.

mod chrome;
mod recording;
mod spans;

pub use recording::{Event, HeadMove, Recording, Stage};
pub(crate) use spans::{QueuedSpan, ReadTrace};

use crate::{
    device::{DriveId, Placement},
    sync::{Clock, lock},
};
use spans::StageSpan;
use std::{
    collections::{HashMap, VecDeque},
    mem,
    ops::Range,
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

/// A scheduler's log, from [`log`](crate::scheduler::SchedulerHandle::log). Clones are handles to
/// the same log. While the log is off, an event costs one atomic load.
///
/// ```
/// use lip_stream::{Scheduler, device::MemoryDevice, log::Stage, scheduler::{Request, Source}};
///
/// let scheduler = Scheduler::with_virtual_clock();
/// scheduler.log().start(1000);
/// let file = Source::new(MemoryDevice::new([0; 100]));
/// scheduler.read_blocking(Request::whole("tower", &file))?;
///
/// let events = scheduler.log().take().events;
/// assert!(events.iter().any(|event| &*event.name == "tower" && event.stage == Stage::Transfer));
/// # Ok::<(), lip::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct ReadLog(Arc<Log>);

#[derive(Debug)]
struct Log {
    on: AtomicBool,
    clock: Arc<Clock>,
    ring: Mutex<EventRing>,
}

#[derive(Debug, Default)]
struct EventRing {
    events: VecDeque<Event>,
    capacity: usize,
    dropped: u64,
    /// Where the last read of each drive ended.
    heads: HashMap<DriveId, u64>,
}

/// Logs a stage when it is dropped.
#[derive(Debug)]
#[must_use = "the stage ends when this is dropped"]
pub struct StageTimer {
    running: Option<(ReadLog, Event)>,
    _span: StageSpan,
}

/// One read, whose time the log divides among the requests that it served.
pub(crate) struct ReadRecord<'a> {
    pub(crate) placement: Placement,
    pub(crate) bytes: Range<u64>,
    pub(crate) time: Range<Duration>,
    pub(crate) seek: Duration,
    pub(crate) failed: bool,
    /// Each request's name and the offset of its bytes, sorted by offset. Invariant: not empty.
    pub(crate) parts: Vec<(&'a Arc<str>, u64)>,
}

impl ReadLog {
    pub(crate) fn new(clock: Arc<Clock>) -> Self {
        Self(Arc::new(Log { on: AtomicBool::new(false), clock, ring: Mutex::default() }))
    }

    /// Clears the log and turns it on. It keeps the last `capacity` events, and a request makes
    /// about three.
    pub fn start(&self, capacity: usize) {
        *lock(&self.0.ring) = EventRing { capacity, ..EventRing::default() };
        self.0.on.store(true, Ordering::Relaxed);
    }

    /// Turns the log off. The recorded events stay.
    pub fn stop(&self) {
        self.0.on.store(false, Ordering::Relaxed);
    }

    /// Whether the log is recording.
    #[must_use]
    pub fn is_on(&self) -> bool {
        self.0.on.load(Ordering::Relaxed)
    }

    /// Removes and returns the recorded events. A log that is on keeps recording.
    #[must_use]
    pub fn take(&self) -> Recording {
        let mut ring = lock(&self.0.ring);
        Recording {
            events: mem::take(&mut ring.events).into(),
            dropped: mem::take(&mut ring.dropped),
        }
    }

    /// Times a `stage` of the work on asset `name`, until the timer is dropped.
    pub fn time(&self, name: &str, stage: Stage) -> StageTimer {
        let running = self.is_on().then(|| {
            let now = self.0.clock.now();
            (self.clone(), Event::new(name.into(), stage, now..now))
        });
        StageTimer { running, _span: StageSpan::begin(name, stage) }
    }

    pub(crate) fn record_queued(&self, name: &Arc<str>, time: Range<Duration>) {
        if self.is_on() {
            lock(&self.0.ring).push(Event::new(name.clone(), Stage::Queued, time));
        }
    }

    /// Records a read. The first request is charged for the seek, and each request for the bytes up
    /// to the start of the next.
    pub(crate) fn record_read(&self, read: &ReadRecord<'_>) {
        let ReadRecord { placement, bytes, time, parts, .. } = read;
        let (drive, mut ring) = (placement.drive, lock(&self.0.ring));
        if ring.heads.len() > ring.capacity {
            ring.heads.clear();
        }
        let (start, end) = (placement.position(bytes.start), placement.position(bytes.end));
        let head = ring.heads.insert(drive, if read.failed { start } else { end }).unwrap_or(0);
        let mut push = |name: &Arc<str>, stage, time, from, to| {
            let head = Some(HeadMove { drive, from, to });
            ring.push(Event { head, ..Event::new(name.clone(), stage, time) });
        };
        if read.failed {
            for (name, _) in parts {
                push(name, Stage::Failed, time.clone(), head, start);
            }
            return;
        }

        let flowing = time.start.saturating_add(read.seek).min(time.end);
        if !read.seek.is_zero() {
            push(parts[0].0, Stage::Seek, time.start..flowing, head, start);
        }
        let time_at = |position: u64| match position {
            _ if position == start => flowing,
            _ if position == end => time.end,
            _ => {
                flowing
                    + (time.end - flowing).mul_f64((position - start) as f64 / (end - start) as f64)
            }
        };
        let ends = parts.iter().skip(1).map(|it| placement.position(it.1).min(end)).chain([end]);
        let mut from = start;
        for ((name, _), to) in parts.iter().zip(ends) {
            push(name, Stage::Transfer, time_at(from)..time_at(to), from, to);
            from = to;
        }
    }
}

impl EventRing {
    fn push(&mut self, event: Event) {
        self.events.push_back(event);
        if self.events.len() > self.capacity {
            self.events.pop_front();
            self.dropped += 1;
        }
    }
}

impl Drop for StageTimer {
    fn drop(&mut self) {
        if let Some((log, mut event)) = self.running.take() {
            event.time.end = log.0.clock.now();
            lock(&log.0.ring).push(event);
        }
    }
}
