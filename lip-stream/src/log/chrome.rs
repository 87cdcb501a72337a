//! Writes a recording in the Trace Event Format, which Perfetto and `chrome://tracing` open.

use super::{Event, Recording, Stage};
use lip::{Error, StagedFile};
use std::{
    cmp::Reverse,
    collections::{BinaryHeap, HashMap},
    fmt::{self, Write},
    io,
    path::Path,
    time::Duration,
};

/// The trace's process ids. Drives follow, in the order in which they first appear.
const QUEUE: usize = 1;
const CONSUMERS: usize = 2;
const FIRST_DRIVE: usize = 3;

/// The rows of one process, ordered by when each becomes free. Events in a row must not overlap.
#[derive(Default)]
struct TraceRows(BinaryHeap<Reverse<(Duration, usize)>>);

struct ChromeTrace<'a>(&'a Recording);

/// A JSON string that is also safe inside an HTML page or a terminal.
struct JsonString<'a>(&'a str);

struct Micros(Duration);

impl Recording {
    /// The recording as the text of a Chrome trace file. It has a group of rows for the queue, the
    /// consumers and each drive, and a graph of each head's position.
    #[must_use]
    pub fn chrome_trace(&self) -> impl fmt::Display {
        ChromeTrace(self)
    }

    /// Saves the [Chrome trace](Self::chrome_trace) at `path`.
    ///
    /// # Errors
    /// If the file cannot be written. An existing file is then unchanged.
    pub fn save_chrome_trace(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let mut file = StagedFile::create(&path)?;
        let written = io::Write::write_fmt(&mut file, format_args!("{}", self.chrome_trace()));
        written.map_err(|error| Error::from(error).in_file(path.as_ref().display()))?;
        file.publish()
    }
}

impl fmt::Display for ChromeTrace<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut events: Vec<_> = self.0.events.iter().collect();
        events.sort_by_key(|event| (event.time.start, event.time.end));
        let (mut drives, mut rows) = (HashMap::new(), HashMap::<_, TraceRows>::new());

        writeln!(f, r#"{{"droppedEvents":{},"traceEvents":["#, self.0.dropped)?;
        for event in events {
            let next_drive = FIRST_DRIVE + drives.len();
            let process = match event.head {
                Some(head) => *drives.entry(head.drive).or_insert(next_drive),
                None if event.stage == Stage::Queued => QUEUE,
                None => CONSUMERS,
            };
            write_event(f, event, process, rows.entry(process).or_default().free_row(event))?;
        }
        for drive in 0..drives.len() {
            write_process(f, FIRST_DRIVE + drive, &format!("drive {}", drive + 1), ",")?;
        }
        write_process(f, CONSUMERS, "consumers", ",")?;
        write_process(f, QUEUE, "queue", "]}")
    }
}

fn write_event(f: &mut fmt::Formatter<'_>, event: &Event, pid: usize, tid: usize) -> fmt::Result {
    let (name, stage) = (JsonString(&event.name), JsonString(event.stage.label()));
    let (start, duration) = (Micros(event.time.start), Micros(event.duration()));
    write!(f, r#"{{"ph":"X","name":{name},"cat":{stage},"pid":{pid},"tid":{tid},"#)?;
    write!(f, r#""ts":{start},"dur":{duration},"args":{{"stage":{stage}"#)?;
    let Some(head) = event.head else { return writeln!(f, "}}}},") };
    writeln!(f, r#","from":{},"to":{}}}}},"#, head.from, head.to)?;
    let (end, to) = (Micros(event.time.end), head.to);
    writeln!(f, r#"{{"ph":"C","name":"head","pid":{pid},"ts":{end},"args":{{"position":{to}}}}},"#)
}

fn write_process(f: &mut fmt::Formatter<'_>, pid: usize, name: &str, after: &str) -> fmt::Result {
    let name = JsonString(name);
    writeln!(f, r#"{{"ph":"M","name":"process_name","pid":{pid},"args":{{"name":{name}}}}}{after}"#)
}

impl TraceRows {
    /// Returns a row that is free at the start of `event`, adding one if necessary.
    fn free_row(&mut self, event: &Event) -> usize {
        let is_free = self.0.peek().is_some_and(|Reverse((end, _))| *end <= event.time.start);
        let reused = if is_free { self.0.pop() } else { None };
        let row = reused.map_or(self.0.len() + 1, |Reverse((_, row))| row);
        self.0.push(Reverse((event.time.end, row)));
        row
    }
}

impl fmt::Display for JsonString<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_char('"')?;
        for c in self.0.chars() {
            if c.is_control() || matches!(c, '"' | '\\' | '<' | '>' | '&' | '\u{2028}' | '\u{2029}')
            {
                write!(f, "\\u{:04x}", u32::from(c))?;
            } else {
                f.write_char(c)?;
            }
        }
        f.write_char('"')
    }
}

impl fmt::Display for Micros {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{:03}", self.0.as_micros(), self.0.subsec_nanos() % 1000)
    }
}
