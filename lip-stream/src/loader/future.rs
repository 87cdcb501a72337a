//! Awaiting a load, with any executor.

use super::{Handle, Load, LoadError, LoadState};
use std::{
    pin::Pin,
    task::{Context, Poll},
};

/// The future that awaiting a [`Load`] or a [`Handle`] creates. It returns the handle once the load
/// is ready.
///
/// [`Loader::update`](crate::Loader::update) wakes the future, so something must keep calling
/// `update`. The future returns an error if the load fails, or if the loader is dropped first.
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
