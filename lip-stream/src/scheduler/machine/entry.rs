//! One request inside the state machine: its copies, and how much is left to read.

use super::{FileLayout, Lane, queue::QueueKey};
use crate::{
    device::DriveId,
    scheduler::{RequestId, limits::MAX_ATTEMPTS},
};
use std::{ops::Range, sync::Arc};

/// One copy of a request's bytes.
#[derive(Debug)]
pub(crate) struct CopyState {
    layout: Arc<FileLayout>,
    offset: u64,
    /// How often a consumer has rejected this copy as corrupt.
    rejections: u8,
    /// How often reading this copy has failed since it last gave a piece.
    pub(super) errors: u8,
}

#[derive(Debug)]
pub(crate) struct PendingRequest {
    /// Invariant: not empty.
    pub(crate) copies: Vec<CopyState>,
    /// The request's length. `None` for a whole file that has not been opened yet.
    pub(crate) len: Option<u64>,
    pub(crate) whole_file: bool,
    /// The range of the request that is still to be read. It may reach past `len`.
    pub(crate) rest: Range<u64>,
    pub(crate) lane: Lane,
    /// The request was part of a read that failed. It is now read alone, to find out which request
    /// caused the failure.
    pub(crate) must_read_alone: bool,
    /// The id of the read in flight that serves the request. While there is none, the request is in
    /// the queues.
    pub(crate) read: Option<u64>,
}

impl CopyState {
    pub(crate) fn new(layout: Arc<FileLayout>, offset: u64, rejections: u8) -> Self {
        Self { layout, offset, rejections, errors: 0 }
    }

    fn failures(&self) -> u8 {
        self.rejections.saturating_add(self.errors)
    }
}

impl PendingRequest {
    pub(super) fn layout(&self, copy: usize) -> &Arc<FileLayout> {
        &self.copies[copy].layout
    }

    pub(super) fn offset(&self, copy: usize) -> u64 {
        self.copies[copy].offset
    }

    pub(super) fn end(&self) -> u64 {
        self.len.map_or(self.rest.end, |len| len.min(self.rest.end))
    }

    pub(super) fn may_share_a_read(&self) -> bool {
        self.lane.is_data() && !self.must_read_alone && !self.whole_file
    }

    pub(super) fn has_no_attempts_left(&self) -> bool {
        self.copies.iter().all(|copy| copy.failures() >= MAX_ATTEMPTS)
    }

    /// The queue keys of the copies that have failed least often. Only these copies are queued.
    pub(super) fn keys(&self, request: RequestId) -> impl Iterator<Item = (DriveId, QueueKey)> {
        let fewest = self.copies.iter().map(CopyState::failures).min();
        let best = self.copies.iter().enumerate().filter(move |it| Some(it.1.failures()) == fewest);
        best.map(move |(copy, CopyState { layout, offset, .. })| {
            let (file_start, offset) = (layout.position(0), offset + self.rest.start);
            (layout.drive, QueueKey { file_start, file: layout.file, offset, request, copy })
        })
    }

    /// The unread rest of `copy`, as offsets in its file.
    pub(super) fn unread(&self, copy: usize) -> Range<u64> {
        self.offset(copy) + self.rest.start..self.offset(copy) + self.end()
    }

    /// The next piece of `copy`. A request that fits a buffer is never cut.
    pub(super) fn piece(&self, copy: usize, buffer_size: u64) -> Range<u64> {
        let (Range { start, end }, layout) = (self.unread(copy), self.layout(copy));
        let cut = start + layout.max_read_size(start, buffer_size);
        if end <= cut || self.len.is_some_and(|len| len <= buffer_size) {
            return start..end;
        }
        start..Some(layout.sector_start(cut)).filter(|&it| it > start).unwrap_or(cut)
    }
}
