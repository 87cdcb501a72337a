//! The state of a request, from its submission until its consumer has dropped the last piece.

use super::{
    Piece, Request, Source,
    buffer::FilledBuffer,
    limits::MAX_OFFSET,
    machine::{CopyState, Lane, PendingRequest, PieceLocation},
};
use crate::{device::Device, log::QueuedSpan};
use lip::Error;
use std::{collections::VecDeque, ops::Range, sync::Arc, task::Waker, time::Duration};

pub(super) type Callback = Box<dyn FnMut(Result<Piece, Error>) + Send>;

/// A piece or an error that has arrived for a request, and has not been handed out yet.
pub(super) type Arrival = Result<(PieceLocation, Arc<FilledBuffer>), Error>;

/// How a request's consumer learns of an arrival.
pub(super) enum Consumer {
    Polled,
    /// `None` while a thread runs the callback, which keeps the pieces in order.
    Callback(Option<Callback>),
    Future(Option<Waker>),
}

pub(super) struct ActiveRequest {
    pub(super) request: Request,
    pub(super) lane: Lane,
    /// The part of the request that is wanted. It may reach past its end.
    pub(super) window: Range<u64>,
    /// For a request of a whole file, the file's size once it is known.
    pub(super) total: Option<u64>,
    pub(super) consumer: Consumer,
    pub(super) inbox: VecDeque<Arrival>,
    /// How many of the request's pieces the consumer holds.
    pub(super) pieces_held: usize,
    /// The offset of the next piece to hand out, or `None` after the last.
    pub(super) next: Option<u64>,
    pub(super) failed: bool,
    /// How often the consumer has rejected each copy. Empty until the first rejection.
    pub(super) rejections: Vec<u8>,
    /// The copy that gave the latest piece. It is held open, so that the next piece comes from the
    /// same version of the file.
    pub(super) device: Option<(usize, Arc<dyn Device>)>,
    /// When the request was queued, until its first read starts.
    pub(super) queued: Option<(Duration, QueuedSpan)>,
}

impl Consumer {
    pub(super) fn callback(callback: impl FnMut(Result<Piece, Error>) + Send + 'static) -> Self {
        Self::Callback(Some(Box::new(callback)))
    }
}

impl ActiveRequest {
    pub(super) fn new(request: Request, lane: Lane, consumer: Consumer) -> Self {
        Self {
            request,
            lane,
            next: Some(0),
            window: 0..MAX_OFFSET,
            total: None,
            consumer,
            inbox: VecDeque::new(),
            pieces_held: 0,
            failed: false,
            rejections: Vec::new(),
            device: None,
            queued: None,
        }
    }

    /// The request as the state machine needs it, to read `window`.
    pub(super) fn entry(&self) -> PendingRequest {
        let copies = self.request.copies.iter().enumerate().map(|(copy, (source, offset))| {
            let rejections = self.rejections.get(copy).copied().unwrap_or(0);
            CopyState::new(source.layout.clone(), *offset, rejections)
        });
        PendingRequest {
            copies: copies.collect(),
            len: self.request.len.or(self.total),
            whole_file: self.request.len.is_none(),
            rest: self.window.clone(),
            lane: self.lane,
            must_read_alone: false,
            read: None,
        }
    }

    pub(super) fn source(&self, copy: usize) -> Source {
        let source = &self.request.copies[copy].0;
        match &self.device {
            Some((held, device)) if *held == copy => source.opened(device.clone()),
            _ => source.clone(),
        }
    }

    pub(super) fn is_in_use_by_consumer(&self) -> bool {
        self.pieces_held > 0
            || !self.inbox.is_empty()
            || matches!(self.consumer, Consumer::Callback(None))
    }
}
