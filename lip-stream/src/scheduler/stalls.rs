//! Times out reads that take too long, for the drivers that run in real time.

use super::{
    limits::MAX_STALLED_READS,
    shared::Shared,
    state::State,
    task::{CompletedRead, ReadTask},
};
use crate::device::DriveId;
use std::{io, time::Duration};

impl Shared {
    /// Starts the next read. Reads of a drive with too many stalled reads fail at once instead.
    pub(super) fn start_read_unless_stalled(&self, state: &mut State) -> Option<ReadTask> {
        loop {
            let task = self.start_read(state)?;
            if state.stalled.get(&task.drive).is_none_or(|&count| count < MAX_STALLED_READS) {
                return Some(task);
            }
            let why = format!("{MAX_STALLED_READS} earlier reads of its drive have not returned");
            self.complete_read(state, timed_out(task.id, why));
            state.drop_later(task);
        }
    }

    /// Completes a read of `drive` that has returned, which may have timed out meanwhile.
    pub(super) fn complete_real_time_read(
        &self,
        state: &mut State,
        drive: DriveId,
        completed: CompletedRead,
    ) {
        if !self.complete_read(state, completed) {
            state.stalled.entry(drive).and_modify(|count| *count -= 1);
            state.stalled.retain(|_, count| *count > 0);
        }
    }

    /// Fails the reads that are past the stall limit. Returns the time until the next one can be.
    pub(super) fn time_out_stalled_reads(&self, state: &mut State) -> Duration {
        let limit = self.options.stall_limit;
        while let Some(oldest) = state.reads_in_flight.values().find(|it| !it.read.layout.times_out)
        {
            let age = self.clock.now().saturating_sub(oldest.started);
            if age < limit {
                return limit - age;
            }
            let id = oldest.read.id;
            *state.stalled.entry(oldest.read.layout.drive).or_default() += 1;
            self.complete_read(state, timed_out(id, format!("the read took more than {limit:?}")));
        }
        limit
    }
}

fn timed_out(id: u64, why: String) -> CompletedRead {
    CompletedRead { id, buffer: None, result: Err(io::Error::new(io::ErrorKind::TimedOut, why)) }
}
