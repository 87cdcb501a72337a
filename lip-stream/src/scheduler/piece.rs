//! Bytes that have arrived, still in the buffer that they were read into.

use super::{RequestId, Source, buffer::FilledBuffer, machine::PieceLocation, shared::Shared};
use crate::{
    device::Advice,
    log::{Stage, StageTimer},
};
use lip::Error;
use std::{fmt, ops::Deref, sync::Arc};

/// Some or all of a request's bytes. A piece derefs to the bytes, and can be sent to any thread.
///
/// It locks its buffer until it is dropped. While all buffers are locked, no data is read.
pub struct Piece {
    pub(super) shared: Arc<Shared>,
    pub(super) request: RequestId,
    pub(super) name: Arc<str>,
    pub(super) source: Source,
    /// Where the request starts in `source`.
    pub(super) start: u64,
    pub(super) location: PieceLocation,
    /// `None` only after `drop` has taken it.
    pub(super) filled: Option<Arc<FilledBuffer>>,
}

impl Piece {
    /// The request that the piece belongs to.
    #[must_use]
    pub fn request(&self) -> RequestId {
        self.request
    }

    /// The request's name.
    #[must_use]
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Where the piece starts within the request.
    #[must_use]
    pub fn offset(&self) -> u64 {
        self.location.offset
    }

    /// The length of the whole request.
    #[must_use]
    pub fn total(&self) -> u64 {
        self.location.total
    }

    /// Whether this piece completes the request.
    #[must_use]
    pub fn is_last(&self) -> bool {
        self.location.is_last
    }

    /// The index of the request's copy that the piece was read from.
    #[must_use]
    pub fn copy(&self) -> usize {
        self.location.copy
    }

    /// The file that the piece was read from, held open. Further requests to this source see the
    /// same version of a [closed file](crate::scheduler::ClosedFile), and do not open it again.
    #[must_use]
    pub fn source(&self) -> &Source {
        &self.source
    }

    /// All the bytes of the request, if this piece completes it. A request of several pieces is
    /// collected in `joined`.
    pub(crate) fn join<'a>(&'a self, joined: &'a mut Vec<u8>) -> Option<&'a [u8]> {
        if self.len() as u64 == self.total() {
            return Some(self);
        }
        joined.truncate(self.offset() as usize);
        joined.extend_from_slice(self);
        self.is_last().then_some(joined)
    }

    /// Times a `stage` of the work on this piece for the read log, until the timer is dropped.
    pub fn time(&self, stage: Stage) -> StageTimer {
        self.shared.log.time(&self.name, stage)
    }

    /// Reports that the piece is corrupt. Its bytes and all after them are read again, from another
    /// copy if there is one. When no attempt is left, the request fails with `cause` instead.
    pub fn reject(self, cause: Error) {
        let offset = self.offset();
        self.reject_from(offset, cause);
    }

    /// As [`reject`](Self::reject), but reads again from `offset`, which may be any offset of the
    /// request that has arrived. Use this for a checksum that covers several pieces.
    pub fn reject_from(self, offset: u64, cause: Error) {
        if let Some(filled) = &self.filled {
            let end = self.offset() + self.len() as u64;
            filled.device.advise(self.start + offset.min(end)..self.start + end, Advice::Damaged);
        }
        let mut state = self.shared.lock();
        state.reject(self.request, &self.location, offset, cause, self.shared.clock.now());
    }
}

impl Deref for Piece {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        self.filled.as_ref().map_or(&[], |it| &it.buffer.bytes()[self.location.in_buffer.clone()])
    }
}

impl AsRef<[u8]> for Piece {
    fn as_ref(&self) -> &[u8] {
        self
    }
}

impl Drop for Piece {
    fn drop(&mut self) {
        if let Some(filled) = self.filled.take() {
            self.shared.lock().return_piece(self.request, filled);
        }
    }
}

impl fmt::Debug for Piece {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("Piece").field("name", &self.name).field("offset", &self.offset()))
            .field("len", &self.len())
            .field("total", &self.total())
            .finish_non_exhaustive()
    }
}
