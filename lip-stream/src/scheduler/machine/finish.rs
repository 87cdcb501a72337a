//! Handles the result of a read: makes its pieces, and queues again what is left or has failed.

use super::{Machine, PendingRequest, PlannedRead, ReadPart};
use crate::scheduler::{RequestId, limits::MAX_ATTEMPTS};
use std::{ops::Range, time::Duration};

/// The result of a read, as the driver reports it.
#[derive(Clone, Copy, Debug)]
pub(crate) enum ReadReport {
    /// The read succeeded, from a file of this size.
    Read { file_size: u64 },
    /// The read failed, and a retry may succeed.
    Failed,
    /// The read failed, and a retry would fail too.
    FailedPermanently,
}

/// What a request gets from a read.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum RequestOutcome {
    Piece(PieceLocation),
    /// No copy is left to try, so the request has ended.
    Failed(FailureCause),
}

/// Where a piece lies in its buffer and in its request.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct PieceLocation {
    pub(crate) copy: usize,
    pub(crate) in_buffer: Range<usize>,
    /// The piece's offset in the request.
    pub(crate) offset: u64,
    /// The length of the request.
    pub(crate) total: u64,
    pub(crate) is_last: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FailureCause {
    /// The device's own error.
    Device,
    /// The file is too short for the request.
    Truncated { expected: u64, found: u64 },
    /// The size of a file that is read whole has changed since its first piece was read.
    Resized { expected: u64, found: u64 },
}

impl Machine {
    /// Ends `read`. Its buffer stays in use until [`release`](Self::release).
    pub(crate) fn finish(
        &mut self,
        read: &PlannedRead,
        report: ReadReport,
        now: Duration,
    ) -> Vec<(RequestId, RequestOutcome)> {
        self.change_drive(read.layout.drive, |drive| {
            drive.in_flight -= 1;
            drive.queue_mut(read.lane).waiting_since = now;
            match report {
                _ if drive.last_read != read.id => {}
                ReadReport::Read { file_size } => {
                    drive.head = Some(read.layout.head_at(read.span.in_file_of(file_size).end));
                }
                ReadReport::Failed | ReadReport::FailedPermanently => drive.head = None,
            }
        });
        let finish_part =
            |part: &ReadPart| Some((part.request, self.finish_part(read, part, report, now)?));
        read.parts.iter().filter_map(finish_part).collect()
    }

    fn finish_part(
        &mut self,
        read: &PlannedRead,
        part: &ReadPart,
        report: ReadReport,
        now: Duration,
    ) -> Option<RequestOutcome> {
        // The request may have been cancelled, or the read may also have held another of its
        // copies, which has been handled already.
        let entry = self.entries.get_mut(&part.request).filter(|it| it.read == Some(read.id))?;
        entry.read = None;
        let outcome = match report {
            ReadReport::Read { file_size } => match entry.advance(read, part, file_size) {
                Ok(location) => Some(RequestOutcome::Piece(location)),
                Err(fault) => entry.count_failure(part.copy, MAX_ATTEMPTS, fault),
            },
            _ if read.shared => {
                entry.must_read_alone = true;
                None
            }
            ReadReport::Failed => entry.count_failure(part.copy, 1, FailureCause::Device),
            ReadReport::FailedPermanently => {
                entry.count_failure(part.copy, MAX_ATTEMPTS, FailureCause::Device)
            }
        };
        match outcome {
            Some(
                RequestOutcome::Failed(_)
                | RequestOutcome::Piece(PieceLocation { is_last: true, .. }),
            ) => {
                self.entries.remove(&part.request);
            }
            _ => self.enqueue(part.request, now),
        }
        outcome
    }
}

impl PendingRequest {
    fn advance(
        &mut self,
        read: &PlannedRead,
        part: &ReadPart,
        found: u64,
    ) -> Result<PieceLocation, FailureCause> {
        let start = self.offset(part.copy);
        let total = self.len.unwrap_or(found.saturating_sub(start));
        let expected = start + total;
        if self.whole_file && self.len.is_some() && found != expected {
            return Err(FailureCause::Resized { expected, found });
        } else if found < expected {
            return Err(FailureCause::Truncated { expected, found });
        }
        let span = read.span.in_file_of(found);
        let planned_end =
            if self.len.is_none() && span.end == found { found } else { part.bytes.end };
        self.len = Some(total);
        let end = planned_end.min(start + self.end());

        let in_buffer = (part.bytes.start - span.start) as usize..(end - span.start) as usize;
        let offset = std::mem::replace(&mut self.rest.start, end - start);
        self.copies[part.copy].errors = 0;
        Ok(PieceLocation {
            copy: part.copy,
            in_buffer,
            offset,
            total,
            is_last: self.rest.start == self.end(),
        })
    }

    fn count_failure(
        &mut self,
        copy: usize,
        errors: u8,
        fault: FailureCause,
    ) -> Option<RequestOutcome> {
        self.copies[copy].errors += errors;
        self.must_read_alone = true;
        self.has_no_attempts_left().then_some(RequestOutcome::Failed(fault))
    }
}
