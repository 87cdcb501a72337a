//! Decides what each drive reads next, and delivers the bytes to whoever asked for them.

// `machine` makes the decisions. `state` and `in_flight` add buffers and consumers to it, under one
// lock. `threads`, `engine` and `virtual_clock` are the three drivers.

mod active_request;
mod buffer;
mod destination;
mod engine;
mod gather;
mod handle;
mod in_flight;
mod incoming;
pub mod limits;
mod machine;
mod music;
mod music_io;
mod music_options;
mod options;
mod piece;
mod request;
mod shared;
mod source;
mod stalls;
mod state;
mod task;
mod threads;
mod virtual_clock;

pub(crate) use crate::sync::Clock;
pub(crate) use destination::Destination;
pub use engine::{EngineJob, EngineRead, Work};
pub(crate) use gather::{damaged_file, gather, into_io};
pub use handle::{Pause, SchedulerHandle, SchedulerStatus};
pub use incoming::Incoming;
pub use music::Music;
pub use music_options::MusicOptions;
pub use options::{Driver, SchedulerOptions};
pub use piece::Piece;
pub use request::{Priority, Request, RequestId};
pub use source::{ClosedFile, Source};

use lip::Error;
use shared::Shared;
use std::{
    ops::Deref,
    sync::{Arc, Mutex},
    time::Duration,
};

/// Reads ranges of bytes from any number of drives, in the order that is quickest.
///
/// Its methods are those of the [`SchedulerHandle`] that it derefs to. Dropping it cancels every
/// request, and waits at most 100 ms for a device or a callback. Pieces stay readable.
///
/// ```
/// use lip_stream::{Priority, Scheduler, device::MemoryDevice, scheduler::{Request, Source}};
///
/// let scheduler = Scheduler::new()?;
/// let file = Source::new(MemoryDevice::new(b"castle tower"));
/// scheduler.read(Request::new("tower", &file, 7..12).priority(Priority::High));
/// scheduler.run_until_idle(); // a game would poll once a frame instead
///
/// let (_, piece) = scheduler.poll().next().unwrap();
/// assert_eq!(&piece?[..], b"tower");
/// # Ok::<(), lip::Error>(())
/// ```
#[derive(Debug)]
pub struct Scheduler(SchedulerHandle);

impl Scheduler {
    /// A scheduler with threads and the default settings.
    ///
    /// # Errors
    /// If the system refuses a thread, or the target has none.
    pub fn new() -> Result<Self, Error> {
        Self::with_options(SchedulerOptions::default())
    }

    /// A scheduler on the virtual clock, with the default settings.
    #[must_use]
    pub fn with_virtual_clock() -> Self {
        Self::unstarted(SchedulerOptions::virtual_clock(), Clock::Virtual(Mutex::default()))
    }

    /// A scheduler with these settings.
    ///
    /// # Errors
    /// If a setting is out of range, or the system refuses a thread.
    pub fn with_options(options: SchedulerOptions) -> Result<Self, Error> {
        if options.driver == Driver::VirtualClock {
            return Self::start(options, Clock::Virtual(Mutex::default()));
        }
        crate::sync::check_system()?;
        Self::start(options, Clock::system())
    }

    /// As [`with_options`](Self::with_options), for a system that has no clock, such as a browser.
    /// `now` returns the time since any fixed moment, and must not use the scheduler. The virtual
    /// clock ignores it.
    ///
    /// # Errors
    /// If a setting is out of range, or the system refuses a thread.
    pub fn with_clock(options: SchedulerOptions, now: fn() -> Duration) -> Result<Self, Error> {
        match options.driver {
            Driver::VirtualClock => return Self::with_options(options),
            Driver::Threads => crate::sync::check_system()?,
            Driver::Engine => {}
        }
        Self::start(options, Clock::given(now))
    }

    fn start(options: SchedulerOptions, clock: Clock) -> Result<Self, Error> {
        options.check()?;
        let scheduler = Self::unstarted(options, clock);
        if scheduler.options().driver == Driver::Threads {
            scheduler.shared.start_threads()?;
        }
        Ok(scheduler)
    }

    fn unstarted(options: SchedulerOptions, clock: Clock) -> Self {
        Self(SchedulerHandle { shared: Arc::new(Shared::new(options, clock)) })
    }

    /// A handle for a callback or another thread.
    #[must_use]
    pub fn handle(&self) -> SchedulerHandle {
        self.0.clone()
    }
}

impl Deref for Scheduler {
    type Target = SchedulerHandle;

    fn deref(&self) -> &SchedulerHandle {
        &self.0
    }
}

impl Drop for Scheduler {
    fn drop(&mut self) {
        self.shared.close();
    }
}
