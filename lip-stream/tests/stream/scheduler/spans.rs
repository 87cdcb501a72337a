//! The read log's stages as `tracing` spans.

use super::fixtures::*;
use lip_stream::{Priority::Normal, log::Stage};
use std::{
    fmt,
    sync::{Arc, Mutex},
};
use tracing::{Event, Metadata, Subscriber, field::Field, span};

#[derive(Default)]
struct Spans(Mutex<Vec<String>>);

impl Subscriber for Spans {
    fn enabled(&self, _: &Metadata<'_>) -> bool {
        true
    }

    fn new_span(&self, span: &span::Attributes<'_>) -> span::Id {
        let (mut spans, mut line) = (self.0.lock().unwrap(), span.metadata().name().to_owned());
        span.record(&mut |field: &Field, value: &dyn fmt::Debug| {
            line += &format!(" {field}={value:?}")
        });
        spans.push(line);
        span::Id::from_u64(spans.len() as u64)
    }

    fn record(&self, id: &span::Id, values: &span::Record<'_>) {
        let line = &mut self.0.lock().unwrap()[id.into_u64() as usize - 1];
        values.record(&mut |field: &Field, value: &dyn fmt::Debug| {
            *line += &format!(" {field}={value:?}")
        });
    }

    fn record_follows_from(&self, _: &span::Id, _: &span::Id) {}
    fn event(&self, _: &Event<'_>) {}
    fn enter(&self, _: &span::Id) {}
    fn exit(&self, _: &span::Id) {}
}

#[test]
fn each_stage_is_a_span_with_the_assets_name() {
    let spans = Arc::new(Spans::default());
    // With one dispatcher alone, a test on another thread could cache that nobody listens.
    let _second = tracing::Dispatch::new(Spans::default());
    tracing::subscriber::with_default(spans.clone(), || {
        let (scheduler, _, source) = flat();
        let request = small("rock", &source, 0, Normal);
        scheduler.read_with(request, |piece| drop(piece.unwrap().time(Stage::Relocate)));
        scheduler.run_until_idle();
    });
    let expected = [
        r#"queued asset="rock""#,
        r#"read asset="rock" offset=0 seek_us=100000"#,
        r#"transfer asset="rock""#,
        r#"relocate asset="rock""#,
    ];
    assert_eq!(*spans.0.lock().unwrap(), expected);
}
