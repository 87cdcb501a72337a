//! Starts and completes reads. Both happen under the lock, and the read itself runs without it.

use super::{
    buffer::{Buffer, FilledBuffer},
    destination::{DirectRead, direct_reads},
    machine::{FailureCause, PlannedRead, ReadReport, RequestOutcome},
    shared::Shared,
    state::State,
    task::{CompletedRead, ReadSuccess, ReadTask},
};
use crate::{
    device::Placement,
    log::{ReadRecord, ReadTrace},
};
use lip::{Error, ErrorKind};
use std::{io, sync::Arc, time::Duration};

pub(super) struct ReadInFlight {
    pub(super) read: PlannedRead,
    pub(super) started: Duration,
    direct_reads: Vec<DirectRead>,
}

impl Shared {
    /// Plans the next read, if one can start, and records it as in flight.
    pub(super) fn start_read(&self, state: &mut State) -> Option<ReadTask> {
        if !state.machine.can_start() {
            return None;
        }
        let started = self.clock.now();
        let read = state.machine.start(started)?;
        let mut trace = ReadTrace::default();
        for part in &read.parts {
            let active = state.requests.get_mut(&part.request)?;
            let queued = active.queued.take().map(|(since, waiting)| {
                self.log.record_queued(&active.request.name, since..started);
                waiting
            });
            trace.add(&active.request.name, queued);
        }
        let (leader, copy) = read.leader;
        let source = state.requests[&leader].source(copy);
        let buffer = state.buffers.pop().unwrap_or_else(|| Buffer::new(self.options.buffer_size));
        let direct_reads = direct_reads(&read.parts, |part| {
            let request = &state.requests[&part.request].request;
            let is_whole = request.len == Some(part.bytes.end - part.bytes.start);
            request.destination.clone().filter(|_| is_whole)
        });
        let (id, drive, span, priority) = (read.id, read.layout.drive, read.span, read.lane.into());
        let task = ReadTask {
            id,
            drive,
            priority,
            source,
            span,
            buffer,
            direct_reads: direct_reads.clone(),
            trace,
        };
        state.reads_in_flight.insert(read.id, ReadInFlight { read, started, direct_reads });
        Some(task)
    }

    /// Delivers the pieces or errors of a read that has ended. Returns false, and delivers nothing,
    /// if the read had already timed out.
    pub(super) fn complete_read(&self, state: &mut State, completed: CompletedRead) -> bool {
        let Some(in_flight) = state.reads_in_flight.remove(&completed.id) else {
            state.drop_later(completed);
            return false;
        };
        if completed.buffer.is_none() {
            for destination in in_flight.direct_reads.iter().filter_map(|(_, it)| it.upgrade()) {
                destination.note_stall();
                state.drop_later(destination);
            }
        }
        let (read, now) = (&in_flight.read, self.clock.now());
        if self.log.is_on() {
            self.record(state, &in_flight, completed.result.as_ref().ok(), now);
        }
        let report = match &completed.result {
            Ok(success) => ReadReport::Read { file_size: success.file_size },
            Err(error) if is_permanent(error) => ReadReport::FailedPermanently,
            Err(_) => ReadReport::Failed,
        };
        let outcomes = state.machine.finish(read, report, now);
        let (filled, mut error) = match (completed.result, completed.buffer) {
            (Ok(ReadSuccess { device, .. }), Some(buffer)) => {
                (Some(Arc::new(FilledBuffer { buffer, lane: read.lane, device })), None)
            }
            (result, buffer) => {
                state.buffers.extend(buffer);
                state.machine.release(read.lane);
                (None, result.err())
            }
        };
        for (id, outcome) in outcomes {
            match (outcome, &filled) {
                (RequestOutcome::Piece(location), Some(filled)) => {
                    state.deliver_piece(id, location, filled)
                }
                (RequestOutcome::Failed(fault), _) => state.fail(id, to_error(fault, error.take())),
                (RequestOutcome::Piece(_), None) => unreachable!("a failed read has no pieces"),
            }
        }
        if let Some(filled) = filled {
            state.release_buffer(filled);
        }
        if let Some(error) = error {
            state.drop_later(error);
        }
        true
    }

    fn record(
        &self,
        state: &State,
        in_flight: &ReadInFlight,
        success: Option<&ReadSuccess>,
        now: Duration,
    ) {
        let read = &in_flight.read;
        let name = |id| state.requests.get(&id).map(|active| &active.request.name);
        let bytes = read.span.in_file_of(success.map_or(u64::MAX, |it| it.file_size));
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
            placement: success.and_then(|it| it.placement).unwrap_or(planned),
            time: in_flight.started..now,
            seek: success.and_then(|it| it.time).map_or(Duration::ZERO, |time| time.seek),
            failed: success.is_none(),
            bytes,
            parts,
        });
    }
}

/// Whether retrying the same copy would fail again.
fn is_permanent(error: &io::Error) -> bool {
    use io::ErrorKind::{IsADirectory, NotADirectory, NotFound, PermissionDenied};
    matches!(error.kind(), NotFound | PermissionDenied | IsADirectory | NotADirectory)
}

fn to_error(fault: FailureCause, error: Option<io::Error>) -> Error {
    match fault {
        FailureCause::Device => error.unwrap_or_else(|| io::Error::other("the read failed")).into(),
        FailureCause::Truncated { expected, found } => {
            ErrorKind::Truncated { expected, found }.into()
        }
        FailureCause::Resized { expected, found } => {
            let message =
                format!("the file went from {expected} to {found} bytes while it was read");
            io::Error::new(io::ErrorKind::InvalidData, message).into()
        }
    }
}
