//! Brings an errand the bytes that it needs beforehand, where its device cannot be read by a call
//! that blocks. A browser's cannot.

use crate::{
    Priority,
    device::Device,
    scheduler::{Request, SchedulerHandle, Source, gather},
};
use lip::Error;
use std::{io, ops::Range};

/// Some ranges of a device, in memory.
#[derive(Default)]
pub(super) struct Fetched(Vec<(u64, Vec<u8>)>);

/// What to fetch, and from where.
pub(super) struct Wants {
    /// What errors and the read log call it.
    pub(super) name: String,
    pub(super) source: Source,
    pub(super) ranges: Vec<Range<u64>>,
}

type Done = Box<dyn FnOnce(Result<Fetched, Error>) + Send>;

impl Fetched {
    /// Adds the ranges of `wants`, one after the other, and then calls `done` in a job.
    pub(super) fn add(mut self, mut wants: Wants, scheduler: SchedulerHandle, done: Done) {
        let Some(bytes) = wants.ranges.pop() else { return done(Ok(self)) };
        let start = bytes.start;
        let request = Request::new(&*wants.name, &wants.source, bytes).priority(Priority::High);
        let own_scheduler = scheduler.clone();
        let go_on = move |bytes: Result<Vec<u8>, Error>| match bytes {
            Ok(bytes) => {
                self.0.push((start, bytes));
                self.add(wants, own_scheduler, done);
            }
            Err(error) => done(Err(error)),
        };
        scheduler.read_with(request, gather(None, go_on));
    }
}

impl Device for Fetched {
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
