//! Fetches the bytes for a blocking job in advance, for devices that have no blocking reads, as in
//! a browser.

use crate::{
    Priority,
    device::Device,
    scheduler::{Request, SchedulerHandle, Source, gather},
};
use lip::Error;
use std::{io, ops::Range};

/// Some ranges of a device, in memory.
#[derive(Default)]
pub(super) struct FetchedRanges(Vec<(u64, Vec<u8>)>);

/// What to fetch, and from where.
pub(super) struct WantedRanges {
    /// The name to use in errors and in the read log.
    pub(super) name: String,
    pub(super) source: Source,
    pub(super) ranges: Vec<Range<u64>>,
}

type Done = Box<dyn FnOnce(Result<FetchedRanges, Error>) + Send>;

impl FetchedRanges {
    /// Reads the ranges of `wanted` one after the other, and then calls `done` from a scheduler
    /// job.
    pub(super) fn add(mut self, mut wanted: WantedRanges, scheduler: SchedulerHandle, done: Done) {
        let Some(bytes) = wanted.ranges.pop() else { return done(Ok(self)) };
        let start = bytes.start;
        let request = Request::new(&*wanted.name, &wanted.source, bytes).priority(Priority::High);
        let own_scheduler = scheduler.clone();
        let go_on = move |bytes: Result<Vec<u8>, Error>| match bytes {
            Ok(bytes) => {
                self.0.push((start, bytes));
                self.add(wanted, own_scheduler, done);
            }
            Err(error) => done(Err(error)),
        };
        scheduler.read_with(request, gather(None, go_on));
    }
}

impl Device for FetchedRanges {
    fn size(&self) -> u64 {
        self.0.iter().map(|(start, bytes)| start + bytes.len() as u64).max().unwrap_or(0)
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        let mut rests = self.0.iter().filter_map(|(start, bytes)| {
            bytes.get(usize::try_from(offset.checked_sub(*start)?).ok()?..)
        });
        io::Read::read(&mut rests.find(|rest| !rest.is_empty()).unwrap_or_default(), buffer)
    }
}
