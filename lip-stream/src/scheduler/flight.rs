//! Starts and completes reads. Both happen under the lock, and the read itself runs without it.

use super::{
    buffer::{Buffer, Filled},
    destination::{Diversion, diversions},
    machine::{Fault, Outcome, Read, Report},
    shared::Shared,
    state::State,
    task::{Landing, Task, Transfer},
};
use crate::{
    device::Placement,
    log::{ReadRecord, ReadTrace},
};
use lip::{Error, ErrorKind};
use std::{io, sync::Arc, time::Duration};

pub(super) struct Flight {
    pub(super) read: Read,
    pub(super) started: Duration,
    diversions: Vec<Diversion>,
}

impl Shared {
    /// Plans the next read, if one can start, and records it as in flight.
    pub(super) fn launch(&self, state: &mut State) -> Option<Task> {
        if !state.machine.can_start() {
            return None;
        }
        let started = self.clock.now();
        let read = state.machine.start(started)?;
        let mut trace = ReadTrace::default();
        for part in &read.parts {
            let job = state.jobs.get_mut(&part.request)?;
            let queued = job.queued.take().map(|(since, waiting)| {
                self.log.record_queued(&job.request.name, since..started);
                waiting
            });
            trace.add(&job.request.name, queued);
        }
        let (leader, copy) = read.leader;
        let source = state.jobs[&leader].source(copy);
        let buffer = state.buffers.pop().unwrap_or_else(|| Buffer::new(self.options.buffer_size));
        let diversions = diversions(&read.parts, |part| {
            let request = &state.jobs[&part.request].request;
            let is_whole = request.len == Some(part.bytes.end - part.bytes.start);
            request.destination.clone().filter(|_| is_whole)
        });
        let (id, drive, span, priority) = (read.id, read.layout.drive, read.span, read.lane.into());
        let task = Task {
            id,
            drive,
            priority,
            source,
            span,
            buffer,
            diversions: diversions.clone(),
            trace,
        };
        state.flights.insert(read.id, Flight { read, started, diversions });
        Some(task)
    }

    /// Delivers the pieces or errors of a read that has ended. Returns false, and delivers nothing,
    /// if the read had already timed out.
    pub(super) fn land(&self, state: &mut State, landing: Landing) -> bool {
        let Some(flight) = state.flights.remove(&landing.id) else {
            state.discard(landing);
            return false;
        };
        if landing.buffer.is_none() {
            for destination in flight.diversions.iter().filter_map(|(_, it)| it.upgrade()) {
                destination.note_stall();
                state.discard(destination);
            }
        }
        let (read, now) = (&flight.read, self.clock.now());
        if self.log.is_on() {
            self.record(state, &flight, landing.result.as_ref().ok(), now);
        }
        let report = match &landing.result {
            Ok(transfer) => Report::Read { file_size: transfer.file_size },
            Err(error) if lasts(error) => Report::Refused,
            Err(_) => Report::Failed,
        };
        let outcomes = state.machine.finish(read, report, now);
        let (filled, mut error) = match (landing.result, landing.buffer) {
            (Ok(Transfer { device, .. }), Some(buffer)) => {
                (Some(Arc::new(Filled { buffer, lane: read.lane, device })), None)
            }
            (result, buffer) => {
                state.buffers.extend(buffer);
                state.machine.release(read.lane);
                (None, result.err())
            }
        };
        for (id, outcome) in outcomes {
            match (outcome, &filled) {
                (Outcome::Piece(cut), Some(filled)) => state.deliver_piece(id, cut, filled),
                (Outcome::Failed(fault), _) => state.fail(id, explain(fault, error.take())),
                (Outcome::Piece(_), None) => unreachable!("a failed read has no pieces"),
            }
        }
        if let Some(filled) = filled {
            state.unlock(filled);
        }
        if let Some(error) = error {
            state.discard(error);
        }
        true
    }

    fn record(&self, state: &State, flight: &Flight, transfer: Option<&Transfer>, now: Duration) {
        let read = &flight.read;
        let name = |id| state.jobs.get(&id).map(|job| &job.request.name);
        let bytes = read.span.in_file_of(transfer.map_or(u64::MAX, |it| it.file_size));
        let mut parts: Vec<_> = (read.parts.iter())
            .filter_map(|part| Some((name(part.request)?, part.bytes.start)))
            .collect();
        parts.sort_by_key(|part| part.1);
        let cancelled = Arc::from("(cancelled)");
        if parts.is_empty() {
            parts.push((name(read.leader.0).unwrap_or(&cancelled), bytes.start));
        }
        let planned = Placement::new(read.layout.drive, read.layout.start.unwrap_or(0));
        self.log.record_read(&ReadRecord {
            placement: transfer.and_then(|it| it.placement).unwrap_or(planned),
            time: flight.started..now,
            seek: transfer.and_then(|it| it.time).map_or(Duration::ZERO, |time| time.seek),
            failed: transfer.is_none(),
            bytes,
            parts,
        });
    }
}

/// Whether retrying the same copy would fail again.
fn lasts(error: &io::Error) -> bool {
    use io::ErrorKind::{IsADirectory, NotADirectory, NotFound, PermissionDenied};
    matches!(error.kind(), NotFound | PermissionDenied | IsADirectory | NotADirectory)
}

fn explain(fault: Fault, error: Option<io::Error>) -> Error {
    match fault {
        Fault::Device => error.unwrap_or_else(|| io::Error::other("the read failed")).into(),
        Fault::Truncated { expected, found } => ErrorKind::Truncated { expected, found }.into(),
        Fault::Resized { expected, found } => {
            let message =
                format!("the file went from {expected} to {found} bytes while it was read");
            io::Error::new(io::ErrorKind::InvalidData, message).into()
        }
    }
}
