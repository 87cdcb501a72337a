//! The stages as `tracing` spans. Without that feature, these types are empty.

pub(crate) use backend::{QueuedSpan, ReadTrace, StageSpan};

#[cfg(feature = "tracing")]
mod backend {
    use crate::log::Stage;
    use std::sync::Arc;
    use tracing::{Span, info_span, span::EnteredSpan};

    /// A `queued` span, which is open until the request's first read starts.
    pub(crate) struct QueuedSpan {
        _span: Span,
    }

    /// The requests in a read. Their spans open and close only outside the scheduler's lock.
    #[derive(Default)]
    pub(crate) struct ReadTrace(Vec<(Arc<str>, Option<QueuedSpan>)>);

    /// The span of a consumer's stage.
    #[derive(Debug)]
    pub(crate) struct StageSpan {
        _span: EnteredSpan,
    }

    impl QueuedSpan {
        pub(crate) fn begin(asset: &str) -> Self {
            Self { _span: info_span!(target: "lip_stream", "queued", asset) }
        }
    }

    impl ReadTrace {
        pub(crate) fn add(&mut self, asset: &Arc<str>, waiting: Option<QueuedSpan>) {
            self.0.push((asset.clone(), waiting));
        }

        /// Enters a `read` span, with an open `transfer` span in it for each request.
        pub(crate) fn enter(self, offset: u64) -> ReadSpans {
            let asset = self.0.first().map(|part| &*part.0);
            let seek_us = tracing::field::Empty;
            let read = info_span!(target: "lip_stream", "read", asset, offset, seek_us).entered();
            let transfer = |(asset, _): (Arc<str>, _)| info_span!(target: "lip_stream", "transfer", asset = &*asset);
            ReadSpans { _transfers: self.0.into_iter().map(transfer).collect(), read }
        }
    }

    pub(crate) struct ReadSpans {
        _transfers: Vec<Span>,
        read: EnteredSpan,
    }

    impl ReadSpans {
        pub(crate) fn end(self, time: Option<crate::drive::ReadTime>) {
            self.read.record("seek_us", time.map(|time| time.seek.as_micros()));
        }
    }

    impl StageSpan {
        pub(crate) fn begin(asset: &str, stage: Stage) -> Self {
            let span = match stage {
                Stage::Decompress => info_span!(target: "lip_stream", "decompress", asset),
                Stage::Relocate => info_span!(target: "lip_stream", "relocate", asset),
                _ => info_span!(target: "lip_stream", "stage", asset, stage = stage.label()),
            };
            Self { _span: span.entered() }
        }
    }
}

#[cfg(not(feature = "tracing"))]
mod backend {
    use crate::log::Stage;
    use std::{marker::PhantomData, sync::MutexGuard};

    pub(crate) struct QueuedSpan;

    #[derive(Default)]
    pub(crate) struct ReadTrace(());

    pub(crate) struct ReadSpans;

    /// Like an entered span, this is not `Send`, so turning the feature on breaks no code.
    #[derive(Debug)]
    pub(crate) struct StageSpan(PhantomData<MutexGuard<'static, ()>>);

    impl QueuedSpan {
        pub(crate) fn begin(_: &str) -> Self {
            Self
        }
    }

    impl ReadTrace {
        pub(crate) fn add(&mut self, _: &str, _: Option<QueuedSpan>) {}

        pub(crate) fn enter(self, _: u64) -> ReadSpans {
            ReadSpans
        }
    }

    impl ReadSpans {
        pub(crate) fn end(self, _: Option<crate::drive::ReadTime>) {}
    }

    impl StageSpan {
        pub(crate) fn begin(_: &str, _: Stage) -> Self {
            Self(PhantomData)
        }
    }
}
