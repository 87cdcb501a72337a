//! The settings of a scheduler.

use super::limits::{MAX_BUFFER_MEMORY, MAX_BUFFERS};
use std::{io, time::Duration};

/// What runs a scheduler.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Driver {
    /// Threads read and run callbacks, on the real clock. For games.
    #[default]
    Threads,
    /// Everything happens inside [`advance`](crate::scheduler::SchedulerHandle::advance) and the
    /// other calls that wait, on a clock that moves only by those calls and by simulated drives.
    /// The same calls always give the same result.
    VirtualClock,
    /// The engine takes reads and jobs from [`try_work`](crate::scheduler::SchedulerHandle::try_work),
    /// for its own I/O and threads. The clock is real, and the scheduler and its loader start no thread.
    Engine,
}

/// The settings of a [`Scheduler`](crate::Scheduler). Take the default, and set what differs.
///
/// ```
/// use lip_stream::{Scheduler, scheduler::SchedulerOptions};
///
/// let scheduler = Scheduler::with_options(SchedulerOptions::default().buffers(4).workers(1))?;
/// assert_eq!(scheduler.status().free_buffers, 4);
/// # Ok::<(), lip::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SchedulerOptions {
    /// What runs the scheduler, by default threads.
    pub driver: Driver,
    /// The number of buffers. By default two: one is read into while the other is consumed. Each
    /// further buffer allows another read in flight, or another locked buffer.
    pub buffers: usize,
    /// The largest request that arrives in one piece, by default 1 MiB.
    pub buffer_size: usize,
    /// The number of threads that run callbacks, by default two. Only [`Driver::Threads`] has any.
    pub workers: usize,
    /// A read that takes longer than this fails, by default after a minute. The limit does not
    /// apply on the virtual clock, or to a device that [times
    /// out](crate::device::Device::times_out) by itself.
    pub stall_limit: Duration,
}

impl Default for SchedulerOptions {
    fn default() -> Self {
        Self {
            driver: Driver::Threads,
            buffers: 2,
            buffer_size: 1 << 20,
            workers: 2,
            stall_limit: Duration::from_secs(60),
        }
    }
}

impl SchedulerOptions {
    /// The default settings, on the virtual clock.
    #[must_use]
    pub fn virtual_clock() -> Self {
        Self { driver: Driver::VirtualClock, ..Self::default() }
    }

    /// The default settings, for an engine that drives the scheduler.
    #[must_use]
    pub fn engine() -> Self {
        Self { driver: Driver::Engine, ..Self::default() }
    }

    /// The default options.
    #[must_use]
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets [`driver`](field@Self::driver).
    #[must_use]
    pub fn driver(self, driver: Driver) -> Self {
        Self { driver, ..self }
    }

    /// Sets [`buffers`](field@Self::buffers).
    #[must_use]
    pub fn buffers(self, buffers: usize) -> Self {
        Self { buffers, ..self }
    }

    /// Sets [`buffer_size`](field@Self::buffer_size).
    #[must_use]
    pub fn buffer_size(self, buffer_size: usize) -> Self {
        Self { buffer_size, ..self }
    }

    /// Sets [`workers`](field@Self::workers).
    #[must_use]
    pub fn workers(self, workers: usize) -> Self {
        Self { workers, ..self }
    }

    /// Sets [`stall_limit`](field@Self::stall_limit).
    #[must_use]
    pub fn stall_limit(self, stall_limit: Duration) -> Self {
        Self { stall_limit, ..self }
    }

    pub(super) fn check(&self) -> io::Result<()> {
        let Self { buffers, buffer_size, workers, .. } = *self;
        let why = if ![buffers, workers].iter().all(|count| (1..=MAX_BUFFERS).contains(count)) {
            format!("1 to {MAX_BUFFERS} buffers and workers, not {buffers} and {workers}")
        } else if buffer_size == 0 || buffer_size > MAX_BUFFER_MEMORY / buffers {
            format!("1 to {MAX_BUFFER_MEMORY} bytes of buffers, not {buffers} of {buffer_size}")
        } else if self.stall_limit.is_zero() {
            "a `stall_limit` above zero".into()
        } else {
            return Ok(());
        };
        Err(io::Error::new(io::ErrorKind::InvalidInput, format!("a scheduler needs {why}")))
    }
}
