//! Awaiting a load, with any executor.

use super::{Handle, Load, LoadError, LoadState};
use std::{
    pin::Pin,
    task::{Context, Poll},
};

/// What awaiting a [`Load`] or a [`Handle`] polls. It gives the handle back once it is ready.
///
/// It is woken by [`Loader::update`](crate::Loader::update), which something must go on calling. It
/// ends with an error if the load fails, or the loader is dropped first.
#[derive(Debug)]
#[must_use = "dropping it cancels the load"]
pub struct Loading<H> {
    load: Load,
    handle: Option<H>,
}

impl<H> Unpin for Loading<H> {}

impl<H> Future for Loading<H> {
    type Output = Result<H, LoadError>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        let request = &self.load.0;
        let mut state = request.state();
        if let LoadState::Loading = state {
            request.wake_when_settled(context.waker());
            state = request.state();
        }
        match state {
            LoadState::Ready => Poll::Ready(Ok(self.handle.take().expect("it has not ended yet"))),
            LoadState::Failed(error) => Poll::Ready(Err(error)),
            LoadState::Loading if request.is_abandoned() => {
                Poll::Ready(Err(LoadError::abandoned(request.item(), request.name())))
            }
            LoadState::Loading => Poll::Pending,
        }
    }
}

impl IntoFuture for Load {
    type Output = Result<Self, LoadError>;
    type IntoFuture = Loading<Self>;

    fn into_future(self) -> Loading<Self> {
        Loading { load: self.clone(), handle: Some(self) }
    }
}

impl<T> IntoFuture for Handle<T> {
    type Output = Result<Self, LoadError>;
    type IntoFuture = Loading<Self>;

    fn into_future(self) -> Loading<Self> {
        Loading { load: Load::clone(&self), handle: Some(self) }
    }
}
