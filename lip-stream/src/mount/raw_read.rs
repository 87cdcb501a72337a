//! A whole raw file as a future.

use crate::scheduler::{Incoming, RequestId, Whole};
use lip::Error;
use std::{
    pin::Pin,
    task::{Context, Poll, ready},
};

/// The bytes of a raw file, from [`RawFile::read_async`](crate::RawFile::read_async).
///
/// The task that polls it copies and checks them, and until then they lock a buffer of the scheduler.
/// So reads never run far ahead of a busy executor, and an urgent one overtakes the others. Await
/// several reads together, not one after the other.
#[derive(Debug)]
#[must_use = "dropping it cancels the read"]
pub struct RawRead {
    incoming: Incoming,
    whole: Whole,
}

impl RawRead {
    pub(super) fn new(incoming: Incoming, checksum: Option<u32>) -> Self {
        Self { incoming, whole: Whole::new(checksum) }
    }

    /// The request, by which the scheduler changes its priority.
    #[must_use]
    pub fn id(&self) -> RequestId {
        self.incoming.id()
    }

    /// How many bytes have been copied, while the read goes on.
    #[must_use]
    pub fn received(&self) -> u64 {
        self.whole.len() as u64
    }
}

impl Future for RawRead {
    type Output = Result<Vec<u8>, Error>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        loop {
            let piece = ready!(self.incoming.poll_next(context));
            let piece = piece.unwrap_or_else(|| Err(self.incoming.cancelled()));
            if let Some(result) = self.whole.add(piece) {
                return Poll::Ready(result);
            }
        }
    }
}
