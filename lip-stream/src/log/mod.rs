//! The read log: where the time of each asset went, by its name.

mod chrome;
mod recording;
mod spans;

pub use recording::{Event, HeadMove, Recording, Stage};
pub(crate) use spans::{ReadTrace, Waiting};

use crate::{
    device::{DriveId, Placement},
    scheduler::Clock,
    sync::lock,
};
use spans::Working;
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

/// A scheduler's log, from [`log`](crate::scheduler::SchedulerHandle::log). Its clones are handles to the same
/// log. While it is off, an event costs one atomic load.
#[derive(Clone, Debug)]
pub struct ReadLog(Arc<Log>);

#[derive(Debug)]
struct Log {
    on: AtomicBool,
    clock: Arc<Clock>,
    ring: Mutex<Ring>,
}

#[derive(Debug, Default)]
struct Ring {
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
    _span: Working,
}

/// One read, for the log to share out among the requests in it.
pub(crate) struct ReadRecord<'a> {
    pub(crate) placement: Placement,
    pub(crate) bytes: Range<u64>,
    pub(crate) time: Range<Duration>,
    pub(crate) seek: Duration,
    pub(crate) failed: bool,
    /// Names, and where their bytes start, in that order. Invariant: not empty.
    pub(crate) parts: Vec<(&'a Arc<str>, u64)>,
}

impl ReadLog {
    pub(crate) fn new(clock: Arc<Clock>) -> Self {
        Self(Arc::new(Log { on: AtomicBool::new(false), clock, ring: Mutex::default() }))
    }

    /// Turns it on, empty. It keeps the last `capacity` events, of which a request has about three.
    pub fn start(&self, capacity: usize) {
        *lock(&self.0.ring) = Ring { capacity, ..Ring::default() };
        self.0.on.store(true, Ordering::Relaxed);
    }

    /// Turns it off. What it holds stays.
    pub fn stop(&self) {
        self.0.on.store(false, Ordering::Relaxed);
    }

    /// Whether it is on.
    #[must_use]
    pub fn is_on(&self) -> bool {
        self.0.on.load(Ordering::Relaxed)
    }

    /// Takes out what it holds. If it is on, it goes on.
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
        StageTimer { running, _span: Working::begin(name, stage) }
    }

    pub(crate) fn record_queued(&self, name: &Arc<str>, time: Range<Duration>) {
        if self.is_on() {
            lock(&self.0.ring).push(Event::new(name.clone(), Stage::Queued, time));
        }
    }

    /// The first request is charged for the seek, and each for the bytes up to the next one.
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
            return parts
                .iter()
                .for_each(|it| push(it.0, Stage::Failed, time.clone(), head, start));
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

impl Ring {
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
