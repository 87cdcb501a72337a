//! The read log and its Chrome trace.

use super::fixtures::*;
use lip_stream::{Priority::Normal, log::Stage, scheduler::Request};

#[test]
fn a_merged_read_is_shared_out_by_name_with_the_heads_path() {
    let (scheduler, _, source) = flat();
    scheduler.log().start(100);
    for (name, at) in [("rock", 2_048_000), ("tree", 2_252_800)] {
        scheduler.read(Request::new(name, &source, at..at + 204_800));
    }
    scheduler.run_until_idle();
    let timer = scheduler.poll().next().unwrap().1.unwrap().time(Stage::Decompress);
    scheduler.advance(ms(3));
    drop(timer);

    let lines = scheduler.log().take().events.into_iter().map(|it| {
        let path = it.head.map(|head| head.from..head.to);
        format!("{} {} {:.2?} {path:?}", it.name, it.stage, it.time)
    });
    let expected = [
        "rock queued 0.00ns..0.00ns None",
        "tree queued 0.00ns..0.00ns None",
        "rock seek 0.00ns..100.00ms Some(0..2048000)",
        "rock transfer 100.00ms..120.48ms Some(2048000..2252800)",
        "tree transfer 120.48ms..140.96ms Some(2252800..2457600)",
        "rock decompress 140.96ms..143.96ms None",
    ];
    assert_eq!(lines.collect::<Vec<_>>(), expected);
}

#[test]
fn it_is_empty_when_off_and_bounded_when_on() {
    let (scheduler, _, source) = flat();
    let load =
        || read_all(&scheduler, (1..=10).map(|at| small(&at.to_string(), &source, at * 9, Normal)));
    load();
    assert_eq!(scheduler.log().take().events, []);
    scheduler.log().start(3);
    load();
    let log = scheduler.log().take();
    assert_eq!((log.events.iter().filter(|it| &*it.name == "10").count(), log.dropped), (3, 27));
}

#[test]
fn names_stay_text_in_the_chrome_trace() {
    let (scheduler, _, source) = flat();
    scheduler.log().start(100);
    read_all(&scheduler, [small("\"\\<\n\u{1b}é", &source, 0, Normal)]);
    let folder = tempfile::tempdir().unwrap();
    scheduler.log().take().save_chrome_trace(folder.path().join("trace.json")).unwrap();

    let text = std::fs::read_to_string(folder.path().join("trace.json")).unwrap();
    let expected = r#"{"droppedEvents":0,"traceEvents":[
{"ph":"X","name":NAME,"cat":"queued","pid":1,"tid":1,"ts":0.000,"dur":0.000,"args":{"stage":"queued"}},
{"ph":"X","name":NAME,"cat":"seek","pid":3,"tid":1,"ts":0.000,"dur":100000.000,"args":{"stage":"seek","from":0,"to":0}},
{"ph":"C","name":"head","pid":3,"ts":100000.000,"args":{"position":0}},
{"ph":"X","name":NAME,"cat":"transfer","pid":3,"tid":1,"ts":100000.000,"dur":204.800,"args":{"stage":"transfer","from":0,"to":2048}},
{"ph":"C","name":"head","pid":3,"ts":100204.800,"args":{"position":2048}},
{"ph":"M","name":"process_name","pid":3,"args":{"name":"drive 1"}},
{"ph":"M","name":"process_name","pid":2,"args":{"name":"consumers"}},
{"ph":"M","name":"process_name","pid":1,"args":{"name":"queue"}}]}
"#;
    assert_eq!(text, expected.replace("NAME", r#""\u0022\u005c\u003c\u000a\u001bé""#));
}
