//! The open document: a source of items, and the edits that have been made to them.

mod catalog;
mod content;
mod damage;
mod edit;
mod history;
mod origin;
mod snapshot;
mod survey;

pub(crate) use catalog::{Catalog, Entry, EntryKind, Key, file_name, with_language};
pub(crate) use content::{Body, Content, is_wrong_schema};
pub(crate) use damage::{CopyPlace, Damage};
pub(crate) use edit::Edit;
pub(crate) use history::{Direction, Gesture};
pub(crate) use origin::{Files, title};
pub(crate) use snapshot::{Edited, Edits, Snapshot};
pub(crate) use survey::{Findings, Links};

use crate::{
    Failure,
    inspect::{Address, MemberRow},
    jobs::{Derived, Jobs, Shared, discard},
    source::{self, Endpoint, GameLink, GameStatus, Opened},
};
use history::History;
use lip::value::OwnedValue;
use snapshot::EditMarks;
use std::{collections::HashMap, path::Path, time::Duration};
use survey::Survey;

/// How long a frame waits for an item to be read. Most items arrive in that time, and so appear
/// without flicker.
const READ_TIMEOUT: Duration = Duration::from_millis(3);

/// One value of one item.
#[derive(Clone, PartialEq)]
pub(crate) struct Location {
    pub(crate) key: Key,
    pub(crate) address: Address,
}

impl Location {
    pub(crate) fn root_of(key: Key) -> Self {
        Self { key, address: Address::new() }
    }
}

pub(crate) struct Document {
    pub(crate) jobs: Jobs,
    pub(crate) snapshot: Snapshot,
    /// The damage that affects a whole file rather than one item.
    pub(crate) damage: Option<String>,
    pub(crate) survey: Survey,
    origin: Origin,
    /// Every item that has an undo step, even if its value is back to the original.
    touched: HashMap<Key, Edited>,
    history: History,
    marks: Derived<Shared<Edits>, EditMarks>,
    /// The item of a file that the window shows, and its content.
    watched: Option<Key>,
    content: Derived<(Snapshot, Key), Content>,
}

enum Origin {
    Files(Files),
    /// A running game. Edits are sent to it at once, and the viewer shows the game's own values.
    Game {
        endpoint: Endpoint,
        link: GameLink,
        game_status: GameStatus,
    },
}

/// The state of a document at the moment that a save began.
pub(crate) struct SavePoint {
    edits: Shared<Edits>,
    state: u64,
}

impl SavePoint {
    pub(crate) fn edit_count(&self) -> usize {
        self.edits.len()
    }
}

impl Document {
    fn new(jobs: &Jobs, Opened { source, catalog, damage }: Opened, origin: Origin) -> Self {
        let snapshot = Snapshot { source, catalog: catalog.into(), edits: Shared::default() };
        Self {
            jobs: jobs.clone(),
            snapshot,
            damage,
            survey: Survey::default(),
            origin,
            touched: HashMap::new(),
            history: History::default(),
            marks: Derived::default(),
            watched: None,
            content: Derived::default(),
        }
    }

    pub(crate) fn of_files(jobs: &Jobs, files: Files, opened: Opened) -> Self {
        let mut document = Self::new(jobs, opened, Origin::Files(files));
        document.start_survey();
        document
    }

    /// Attaches to a running game. The document has no items until the game has answered.
    pub(crate) fn attach(jobs: &Jobs, endpoint: Endpoint) -> Self {
        let (opened, link) = source::attach(&endpoint);
        Self::new(jobs, opened, Origin::Game { endpoint, link, game_status: GameStatus::default() })
    }

    pub(crate) fn start_survey(&mut self) {
        self.survey.start(&self.snapshot);
    }

    pub(crate) fn catalog(&self) -> &Shared<Catalog> {
        &self.snapshot.catalog
    }

    pub(crate) fn title(&self) -> String {
        match &self.origin {
            Origin::Files(files) => files.title(),
            Origin::Game { endpoint, .. } => format!("the game at {}", endpoint.address),
        }
    }

    pub(crate) fn files(&self) -> Option<&Files> {
        if let Origin::Files(files) = &self.origin { Some(files) } else { None }
    }

    pub(crate) fn endpoint(&self) -> Option<&Endpoint> {
        if let Origin::Game { endpoint, .. } = &self.origin { Some(endpoint) } else { None }
    }

    pub(crate) fn game_status(&self) -> Option<&GameStatus> {
        if let Origin::Game { game_status, .. } = &self.origin { Some(game_status) } else { None }
    }

    /// Collects the results of jobs and a game's updates. Returns whether the watched item has
    /// changed.
    pub(crate) fn refresh(&mut self) -> bool {
        let edits = &self.snapshot.edits;
        self.survey.update(&self.jobs, edits);
        self.marks.update(&self.jobs, "Marking", edits.clone(), |edits, _| EditMarks::of(edits));
        let Origin::Game { link, game_status, .. } = &mut self.origin else {
            return self.read_watched();
        };
        let old = std::mem::replace(game_status, link.status());
        self.snapshot.catalog =
            game_status.catalog.as_ref().unwrap_or(&self.snapshot.catalog).clone();
        old.version != game_status.version
    }

    /// Makes `key` the watched item, and returns its content if that can be read quickly. Otherwise
    /// the content is pending, and [`refresh`](Self::refresh) reports when it has arrived.
    pub(crate) fn watch(&mut self, key: Key) -> Content {
        if let Origin::Game { link, .. } = &self.origin {
            return link.watch(key.id);
        }
        self.watched = Some(key);
        if let Some(edited) = self.touched.get(&key) {
            return Content::of_value(&edited.value);
        }
        self.read_watched();
        if !self.content.is_current() {
            self.content.wait(READ_TIMEOUT);
        }
        match (self.content.error(), self.content.value()) {
            (Some(error), _) => Content::absent(error),
            (_, Some(content)) if self.content.is_current() => content.clone(),
            _ => Content::PENDING,
        }
    }

    /// Returns whether the watched item has just arrived.
    fn read_watched(&mut self) -> bool {
        let Some(key) = self.watched.filter(|key| !self.touched.contains_key(key)) else {
            return false;
        };
        let input = (self.snapshot.clone(), key);
        let has_arrived =
            self.content.update(&self.jobs, "Reading", input, |(snapshot, key), _| {
                Ok(snapshot.read(snapshot.catalog.get(*key).ok_or("the item is gone")?))
            });
        has_arrived && self.content.is_current()
    }

    /// Whether an edit has changed the value at `address` of the item `key`, or a part of it.
    pub(crate) fn is_edited(&self, key: Key, address: &[usize]) -> bool {
        self.marks.value().is_some_and(|marks| marks.has(key, address))
    }

    /// Changes the value at `location` in `item`, which is what [`watch`](Self::watch) gave.
    /// Returns the item as it then is.
    pub(crate) fn edit(
        &mut self,
        location: Location,
        item: &OwnedValue,
        edit: &Edit,
        gesture: Gesture,
    ) -> Result<OwnedValue, Failure> {
        let value = edit.apply(item, &MemberRow::at(item.root(), &location.address))?;
        if value.bytes() != item.bytes() {
            let original = self.touched.get(&location.key).map_or(item, |it| &it.original).clone();
            self.touched.insert(location.key, Edited { value: value.clone(), original });
            self.publish(location.key);
            self.history.record(location, item.clone(), gesture);
        }
        Ok(value)
    }

    pub(crate) fn can_step(&self, direction: Direction) -> bool {
        self.history.next(direction).is_some()
    }

    /// Undoes or redoes an edit, and says where it was.
    pub(crate) fn step(&mut self, direction: Direction) -> Option<Location> {
        let location = self.history.next(direction)?.clone();
        self.history.step(direction, &mut self.touched.get_mut(&location.key)?.value);
        self.publish(location.key);
        Some(location)
    }

    /// Makes a new value of the item `key` known to jobs, and to a game.
    fn publish(&mut self, key: Key) {
        if let (Origin::Game { link, .. }, Some(edited)) = (&self.origin, self.touched.get(&key)) {
            link.send(key.id, &edited.value);
        }
        self.collect_edits();
    }

    fn collect_edits(&mut self) {
        let differing =
            self.touched.iter().filter(|(_, it)| it.value.bytes() != it.original.bytes());
        self.snapshot.edits =
            differing.map(|(&key, it)| (key, it.clone())).collect::<Edits>().into();
    }

    pub(crate) fn is_unsaved(&self) -> bool {
        self.files().is_some_and(|files| files.saved_state != self.history.state())
    }

    pub(crate) fn save_point(&self) -> SavePoint {
        SavePoint { edits: self.snapshot.edits.clone(), state: self.history.state() }
    }

    /// Records that the edits of `point` were saved as the patch at `path`. They remain edits,
    /// since the source has not changed.
    pub(crate) fn saved_as_patch(&mut self, point: &SavePoint, path: &Path) {
        if let Origin::Files(files) = &mut self.origin {
            files.set_patch(path);
            files.saved_state = point.state;
        }
    }

    /// Switches to the files that the edits of `point` were saved into. The undo history is kept.
    pub(crate) fn saved_into(&mut self, point: &SavePoint, mut files: Files, opened: Opened) {
        files.saved_state = point.state;
        let mut old = std::mem::replace(self, Self::of_files(&self.jobs, files, opened));
        self.history = std::mem::take(&mut old.history);
        self.touched = std::mem::take(&mut old.touched);
        self.watched = old.watched;
        for (key, saved) in point.edits.iter() {
            self.touched.entry(*key).and_modify(|it| it.original = saved.value.clone());
        }
        self.collect_edits();
        discard(old);
    }
}
