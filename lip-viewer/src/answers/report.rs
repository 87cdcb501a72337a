//! An answer as an outline. Only the lines of open groups are worked out.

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

/// A question with all that its answer depends on.
pub(crate) trait Topic: Clone + PartialEq + Send + 'static {
    /// What the status bar says meanwhile.
    const LABEL: &str;

    fn answer(&self, report: &mut Report<'_>) -> Result<(), Failure>;
}

/// The ids of the groups that the user has opened or closed, against how they start.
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
    pub(crate) goal: Option<Goal>,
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

/// Where a line leads.
#[derive(Clone)]
pub(crate) enum Goal {
    Value(Location),
    /// The first place in an item that names another.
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
        let item = line.goal.as_ref().and_then(Goal::key);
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

    /// Says `text` if there is nothing else to say.
    pub(super) fn or_say(&mut self, text: &str) {
        if self.lines.is_empty() {
            self.add(Line::new(text).tone(Tone::Faint));
        }
    }
}

impl Line {
    pub(super) fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    /// An entry with its type and size, which leads to it.
    pub(super) fn of(snapshot: &Snapshot, entry: &Entry) -> Self {
        let line = Self::new(entry.title()).size(snapshot.size_of(entry));
        line.note(snapshot.catalog.type_name(entry.key.id.type_hash()))
            .goal(Goal::Value(Location::root_of(entry.key)))
    }

    /// The same by its key. A game may have unloaded the item since it was read.
    pub(super) fn of_key(snapshot: &Snapshot, key: Key) -> Self {
        let gone = || Self::new(key.id.to_string()).tone(Tone::Faint);
        snapshot.catalog.get(key).map_or_else(gone, |entry| Self::of(snapshot, entry))
    }

    /// A load list, which leads to its size map.
    pub(super) fn load_list(name: &str) -> Self {
        Self::new(name).note("load list").goal(Goal::LoadList(name.into()))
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

    pub(super) fn goal(self, goal: Goal) -> Self {
        Self { goal: Some(goal), ..self }
    }
}

impl Goal {
    fn key(&self) -> Option<Key> {
        match self {
            Self::Value(location) => Some(location.key),
            Self::Reference(key, _) => Some(*key),
            Self::LoadList(_) => None,
        }
    }
}
