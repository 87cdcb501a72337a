//! Devices, schedulers and consumers for the scheduler's tests.

use lip_stream::{
    Priority, Scheduler,
    device::{Device, MemoryDevice},
    drive::{DriveModel, SimulatedDrive},
    scheduler::{Request, RequestId, SchedulerHandle, SchedulerOptions, Source},
};
use std::{
    io,
    ops::Range,
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

pub(super) const MB: u64 = 1_000_000;

pub(super) fn ms(count: u64) -> Duration {
    Duration::from_millis(count)
}

/// The bytes that a [`numbered`] device has in `range`.
pub(super) fn bytes(range: Range<u64>) -> Vec<u8> {
    range.map(|at| (at ^ at >> 8 ^ at >> 16) as u8).collect()
}

pub(super) fn numbered(size: u64) -> MemoryDevice {
    MemoryDevice::new(bytes(0..size))
}

/// A device of any size whose reads leave the buffer as it is.
pub(super) struct Blank(pub(super) u64);

impl Device for Blank {
    fn size(&self) -> u64 {
        self.0
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        Ok(self.0.saturating_sub(offset).min(buffer.len() as u64) as usize)
    }
}

/// A virtual scheduler, and 4 GB on the `flat` drive.
pub(super) fn flat() -> (Scheduler, SimulatedDrive, Source) {
    let drive = SimulatedDrive::new(DriveModel::flat()).unwrap();
    let source = Source::new(drive.place(Blank(4000 * MB)).unwrap());
    (Scheduler::with_virtual_clock(), drive, source)
}

/// A scheduler with each driver, whose buffers hold `size` bytes.
pub(super) fn both_drivers(size: usize) -> [Scheduler; 2] {
    [SchedulerOptions::default(), SchedulerOptions::virtual_clock()].map(|mut options| {
        options.buffer_size = size;
        Scheduler::with_options(options).unwrap()
    })
}

/// The names of requests as they complete, with the time.
#[derive(Clone, Default)]
pub(super) struct Arrivals(Arc<Mutex<Vec<(String, Duration)>>>);

impl Arrivals {
    pub(super) fn read(&self, scheduler: &SchedulerHandle, request: Request) -> RequestId {
        let (arrivals, clock) = (self.0.clone(), scheduler.clone());
        scheduler.read_with(request, move |piece| {
            let piece = piece.unwrap();
            if piece.is_last() {
                arrivals.lock().unwrap().push((piece.name().into(), clock.now()));
            }
        })
    }

    pub(super) fn names(&self) -> Vec<String> {
        self.0.lock().unwrap().iter().map(|it| it.0.clone()).collect()
    }

    pub(super) fn time_of(&self, name: &str) -> Option<Duration> {
        self.0.lock().unwrap().iter().find(|it| it.0 == name).map(|it| it.1)
    }
}

/// A request for 2 KB at `megabyte`.
pub(super) fn small(name: &str, source: &Source, megabyte: u64, priority: Priority) -> Request {
    Request::new(name, source, megabyte * MB..megabyte * MB + 2000).priority(priority)
}

/// The bytes of each request, or its error, through callbacks.
pub(super) fn read_all(
    scheduler: &Scheduler,
    requests: impl IntoIterator<Item = Request>,
) -> Vec<Result<Vec<u8>, String>> {
    let pause = scheduler.pause();
    let start = |request| {
        let result = Arc::new(Mutex::new(Ok(Vec::new())));
        let shared = result.clone();
        scheduler.read_with(request, move |piece| match (piece, &mut *shared.lock().unwrap()) {
            (Ok(piece), Ok(bytes)) => bytes.extend_from_slice(&piece),
            (piece, result) => *result = Err(piece.unwrap_err().to_string()),
        });
        result
    };
    let results: Vec<_> = requests.into_iter().map(start).collect();
    drop(pause);
    scheduler.run_until_idle();
    results.iter().map(|result| result.lock().unwrap().clone()).collect()
}

/// Waits for another thread to make `condition` true.
#[track_caller]
pub(super) fn eventually(mut condition: impl FnMut() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < Duration::from_secs(20), "it never came true");
        std::thread::sleep(ms(1));
    }
}

/// A seeded generator.
pub(super) struct Random(pub(super) u64);

impl Random {
    pub(super) fn below(&mut self, limit: u64) -> u64 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (self.0 >> 32) % limit
    }
}
