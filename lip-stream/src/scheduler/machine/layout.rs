//! What the state machine knows about a file: where it lies, and what reading it costs.

use crate::{device::DriveId, drive::DriveModel, scheduler::limits::MAX_TRANSFER_TIME};
use std::{ops::Range, time::Duration};

/// What a seek is taken to cost on a drive without a model.
const ASSUMED_SEEK: Duration = Duration::from_millis(1);

/// A file, as plain data, so that planning never calls a device.
#[derive(Clone, Debug)]
pub(crate) struct FileLayout {
    pub(crate) file: u64,
    pub(crate) drive: DriveId,
    /// The position of the file's first byte on the drive, if it is known.
    pub(crate) start: Option<u64>,
    /// Invariant: from 1 to `MAX_SECTOR_SIZE`.
    pub(crate) sector: u64,
    /// The drive's queue depth.
    pub(crate) depth: usize,
    pub(crate) model: Option<DriveModel>,
    /// The longest gap to read through, where there is no model.
    pub(crate) max_gap: u64,
    /// Whether the device times out its own stalled reads.
    pub(crate) times_out: bool,
}

/// Where a drive's last read ends.
#[derive(Clone, Copy, Debug)]
pub(super) struct HeadPosition {
    pub(super) file: u64,
    pub(super) offset: u64,
    position: Option<u64>,
}

impl FileLayout {
    pub(super) fn position(&self, offset: u64) -> u64 {
        self.start.unwrap_or(0).saturating_add(offset)
    }

    fn positions(&self, bytes: Range<u64>) -> Range<u64> {
        self.position(bytes.start)..self.position(bytes.end)
    }

    pub(super) fn sector_start(&self, offset: u64) -> u64 {
        offset - offset % self.sector
    }

    pub(super) fn sector_end(&self, offset: u64) -> u64 {
        offset.next_multiple_of(self.sector)
    }

    /// The head after a read that ends at `end`.
    pub(super) fn head_at(&self, end: u64) -> HeadPosition {
        let offset = self.sector_end(end);
        HeadPosition {
            file: self.file,
            offset,
            position: self.start.map(|_| self.position(offset)),
        }
    }

    pub(super) fn reads_through(&self, gap: Range<u64>) -> bool {
        gap.is_empty()
            || match &self.model {
                Some(model) => model.reads_through(self.positions(gap)),
                None => gap.end - gap.start <= self.max_gap,
            }
    }

    /// Whether the drive gets from `head` to `offset` without a seek.
    pub(super) fn follows(&self, head: Option<HeadPosition>, offset: u64) -> bool {
        let Some(head) = head else { return false };
        let start = self.sector_start(offset);
        if head.file == self.file {
            return start + self.sector >= head.offset && self.reads_through(head.offset..start);
        }
        self.start.is_some() && head.position == Some(self.position(start))
    }

    pub(super) fn distance(&self, head: Option<HeadPosition>, offset: u64) -> u64 {
        match head {
            Some(head) if head.file == self.file => head.offset.abs_diff(offset),
            _ => self.position(offset).abs_diff(head.and_then(|it| it.position).unwrap_or(0)),
        }
    }

    pub(super) fn seek_time(&self, head: Option<HeadPosition>, offset: u64) -> Duration {
        let from = head.and_then(|head| head.position).unwrap_or(0);
        self.model.as_ref().map_or(ASSUMED_SEEK, |it| it.seek_time(from, self.position(offset)))
    }

    pub(super) fn transfer_time(&self, bytes: Range<u64>) -> Duration {
        self.model.as_ref().map_or(Duration::ZERO, |it| it.transfer_time(self.positions(bytes)))
    }

    /// The time from `head` until all of `bytes` have been read.
    pub(super) fn cost(&self, head: Option<HeadPosition>, bytes: Range<u64>) -> Duration {
        let access = match head {
            _ if !self.follows(head, bytes.start) => self.seek_time(head, bytes.start),
            Some(head) if head.file == self.file => self.transfer_time(head.offset..bytes.start),
            _ => Duration::ZERO,
        };
        access.saturating_add(self.transfer_time(bytes))
    }

    /// The most bytes that one read from `offset` should transfer.
    pub(super) fn max_read_size(&self, offset: u64, buffer_size: u64) -> u64 {
        let rate = self.model.as_ref().map_or(f64::MAX, |it| it.rate(self.position(offset)));
        ((rate * MAX_TRANSFER_TIME.as_secs_f64()) as u64).max(self.sector).min(buffer_size)
    }
}
