//! A report: an outline of lines and collapsible groups. Only the lines of open groups are
//! computed.

use crate::{
    Failure,
    document::{Entry, Key, Location, Snapshot},
    jobs::{Progress, Shared},
};
use lip::ItemId;
use std::{
    collections::HashSet,
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
};

/// A group with more lines than this starts closed.
const OPEN_UP_TO: usize = 200;

/// The subject of a report, with every input that the report depends on.
pub(crate) trait Topic: Clone + PartialEq + Send + 'static {
    /// What the status bar says while the report is being computed.
    const LABEL: &str;

    fn answer(&self, report: &mut Report<'_>) -> Result<(), Failure>;
}

/// The ids of the groups that the user has toggled from their initial state.
pub(crate) type Toggled = Shared<HashSet<u64>>;

pub(crate) struct Report<'a> {
    lines: Vec<Line>,
    toggled: &'a HashSet<u64>,
    /// The id of each group that the next line is in.
    groups: Vec<u64>,
    pub(crate) progress: &'a Progress,
}

#[derive(Default)]
pub(crate) struct Line {
    pub(crate) text: String,
    pub(crate) note: String,
    pub(crate) size: Option<u64>,
    pub(crate) tone: Tone,
    pub(crate) target: Option<LineTarget>,
    pub(crate) depth: usize,
    /// For a group, its id and whether it is open.
    pub(crate) group: Option<(u64, bool)>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Tone {
    #[default]
    Plain,
    Heading,
    Faint,
    Edited,
    Fault,
}

/// Where a click on a line leads.
#[derive(Clone)]
pub(crate) enum LineTarget {
    Value(Location),
    /// The first reference in an item to the item with this id.
    Reference(Key, ItemId),
    /// The size map of the load list with this name.
    LoadList(String),
}

impl<'a> Report<'a> {
    pub(crate) fn on<T: Topic>(
        (topic, toggled): &(T, Toggled),
        progress: &Progress,
    ) -> Result<Vec<Line>, Failure> {
        let mut report = Report { lines: Vec::new(), toggled, groups: Vec::new(), progress };
        topic.answer(&mut report)?;
        Ok(report.lines)
    }

    pub(super) fn add(&mut self, line: Line) {
        self.lines.push(Line { depth: self.groups.len(), ..line });
    }

    /// Adds `line`, and below it what `fill` adds if the group is open.
    pub(super) fn group(
        &mut self,
        line: Line,
        starts_open: bool,
        fill: impl FnOnce(&mut Self) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        let item = line.target.as_ref().and_then(LineTarget::key);
        let id = (self.groups.last(), &line.text, item);
        let id = BuildHasherDefault::<DefaultHasher>::new().hash_one(id);
        let is_open = starts_open != self.toggled.contains(&id);
        self.add(Line { group: Some((id, is_open)), ..line });
        if is_open {
            self.groups.push(id);
            fill(self)?;
            self.groups.pop();
        }
        self.progress.check()
    }

    /// A group in which `add` is called for each of `parts`. It is left out if there are none.
    pub(super) fn list<T>(
        &mut self,
        heading: String,
        parts: &[T],
        mut add: impl FnMut(&mut Self, &T) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        if parts.is_empty() {
            return Ok(());
        }
        self.group(Line::new(heading).tone(Tone::Heading), parts.len() <= OPEN_UP_TO, |report| {
            parts.iter().try_for_each(|part| add(report, part))
        })
    }

    /// As [`list`](Self::list), with one line for each of `parts`.
    pub(super) fn lines<T>(
        &mut self,
        heading: String,
        parts: &[T],
        line: impl Fn(&T) -> Line,
    ) -> Result<(), Failure> {
        self.list(heading, parts, |report, part| {
            report.add(line(part));
            report.progress.check()
        })
    }

    /// Adds `text` as a placeholder if the report has no lines.
    pub(super) fn add_placeholder(&mut self, text: &str) {
        if self.lines.is_empty() {
            self.add(Line::new(text).tone(Tone::Faint));
        }
    }
}

impl Line {
    pub(super) fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    /// A line with an entry's name, type and size, which links to the entry.
    pub(super) fn of(snapshot: &Snapshot, entry: &Entry) -> Self {
        let line = Self::new(entry.title()).size(snapshot.size_of(entry));
        line.note(snapshot.catalog.type_name(entry.key.id.type_hash()))
            .target(LineTarget::Value(Location::root_of(entry.key)))
    }

    /// Like [`of`](Self::of), for a key. The line has only the id if a game has since unloaded the
    /// item.
    pub(super) fn of_key(snapshot: &Snapshot, key: Key) -> Self {
        let gone = || Self::new(key.id.to_string()).tone(Tone::Faint);
        snapshot.catalog.get(key).map_or_else(gone, |entry| Self::of(snapshot, entry))
    }

    /// A line for a load list, which links to its size map.
    pub(super) fn load_list(name: &str) -> Self {
        Self::new(name).note("load list").target(LineTarget::LoadList(name.into()))
    }

    pub(super) fn note(self, note: impl Into<String>) -> Self {
        Self { note: note.into(), ..self }
    }

    pub(super) fn size(self, size: u64) -> Self {
        Self { size: Some(size), ..self }
    }

    pub(super) fn tone(self, tone: Tone) -> Self {
        Self { tone, ..self }
    }

    pub(super) fn target(self, target: LineTarget) -> Self {
        Self { target: Some(target), ..self }
    }
}

impl LineTarget {
    fn key(&self) -> Option<Key> {
        match self {
            Self::Value(location) => Some(location.key),
            Self::Reference(key, _) => Some(*key),
            Self::LoadList(_) => None,
        }
    }
}
