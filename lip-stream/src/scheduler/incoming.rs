//! A request's pieces, as futures that need no particular runtime.

use super::{Piece, RequestId, active_request::Consumer, gather::append, shared::Shared};
use lip::Error;
use std::{
    fmt, future, io,
    sync::Arc,
    task::{Context, Poll},
};

/// The pieces of one request, from [`read_async`](crate::scheduler::SchedulerHandle::read_async). Dropping it
/// cancels the request.
///
/// A piece locks its buffer from the moment that it is read, and requests arrive in the drive's
/// order. So await all your requests together, not one after the other.
#[must_use = "dropping it cancels the request"]
pub struct Incoming {
    pub(super) shared: Arc<Shared>,
    pub(super) id: RequestId,
    pub(super) name: Arc<str>,
    /// The last piece or an error has been handed out.
    pub(super) ended: bool,
}

impl Incoming {
    /// The request's id, for changing its priority.
    #[must_use]
    pub fn id(&self) -> RequestId {
        self.id
    }

    /// The next piece, or `None` after the last or after an error. A request that is cancelled, or
    /// whose scheduler is dropped, gives an error.
    pub async fn next_piece(&mut self) -> Option<Result<Piece, Error>> {
        future::poll_fn(|context| self.poll_next(context)).await
    }

    /// Polls for the [next piece](Self::next_piece), with the signature of a `Stream`.
    pub fn poll_next(&mut self, context: &mut Context<'_>) -> Poll<Option<Result<Piece, Error>>> {
        let waker = context.waker().clone();
        let mut state = self.shared.lock();
        if let Some(result) = self.shared.take(&mut state, self.id) {
            self.ended = result.as_ref().map_or(true, Piece::is_last);
            return Poll::Ready(Some(result));
        }
        if state.machine.has(self.id)
            && let Some(active) = state.requests.get_mut(&self.id)
        {
            self.ended = false;
            let old = std::mem::replace(&mut active.consumer, Consumer::Future(Some(waker)));
            state.drop_later(old);
            return Poll::Pending;
        }
        if self.ended {
            return Poll::Ready(None);
        }
        self.ended = true;
        Poll::Ready(Some(Err(cancelled(&self.name))))
    }

    /// Copies all the pieces into one `Vec`.
    ///
    /// # Errors
    /// If the request fails or is cancelled.
    pub async fn into_vec(mut self) -> Result<Vec<u8>, Error> {
        let mut bytes = Vec::new();
        while let Some(piece) = self.next_piece().await {
            append(&mut bytes, &piece?)?;
        }
        Ok(bytes)
    }
}

pub(super) fn cancelled(name: &str) -> Error {
    Error::from(io::Error::other("the request was cancelled, or its scheduler dropped"))
        .in_file(name)
}

impl Drop for Incoming {
    fn drop(&mut self) {
        self.shared.lock().cancel(self.id);
    }
}

impl fmt::Debug for Incoming {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Incoming").field("name", &self.name).finish_non_exhaustive()
    }
}
