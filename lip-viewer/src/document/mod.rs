//! What is open: a source of items, and the edits that lie over it.

mod catalog;
mod content;
mod edit;
mod history;
mod survey;

pub(crate) use catalog::{Catalog, Entry, Key, Place};
pub(crate) use content::{Body, Content, Fault};
pub(crate) use edit::Edit;
pub(crate) use history::{Direction, Gesture};

use crate::{
    inspect::{Address, Spot},
    source::{self, Failure, Source},
};
use history::History;
use lip::{ItemId, Target, value::OwnedValue};
use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    sync::Arc,
    time::SystemTime,
};
use survey::Survey;

/// The present value of each item that has been edited.
pub(crate) type Edits = HashMap<Key, OwnedValue>;

/// One value of one item.
#[derive(Clone, PartialEq)]
pub(crate) struct Location {
    pub(crate) key: Key,
    pub(crate) address: Address,
}

pub(crate) struct Document {
    source: Arc<dyn Source>,
    pub(crate) catalog: Arc<Catalog>,
    pub(crate) damage: Option<String>,
    pub(crate) survey: Survey,
    pub(crate) path: PathBuf,
    /// When the file at `path` had last changed, as of opening or saving it.
    modified: Option<SystemTime>,
    edits: Edits,
    history: History,
    saved_state: u64,
}

fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().and_then(|it| it.modified()).ok()
}

impl Document {
    pub(crate) fn open(path: &Path) -> Result<Self, Failure> {
        let modified = modified(path);
        let source::Opened { source, catalog, damage } = source::open(path)?;
        let catalog = Arc::new(catalog);
        Ok(Self {
            survey: Survey::start(source.clone(), catalog.clone()),
            source,
            catalog,
            damage,
            path: path.into(),
            modified,
            edits: Edits::new(),
            history: History::default(),
            saved_state: 0,
        })
    }

    pub(crate) fn title(&self) -> String {
        self.path.file_name().unwrap_or_default().to_string_lossy().into()
    }

    pub(crate) fn read(&self, key: Key) -> Content {
        match (self.edits.get(&key), self.catalog.get(key)) {
            (Some(value), _) => Content { body: Body::Value(value.clone()), fault: None },
            (None, Some(entry)) => self.source.read(entry),
            (None, None) => Content::absent("the item is gone"),
        }
    }

    /// Its size in memory, with any edits.
    pub(crate) fn size_of(&self, entry: &Entry) -> u64 {
        self.edits.get(&entry.key).map_or(entry.size, |value| value.bytes().len() as u64)
    }

    /// The items that name `id`, among those that the survey has reached.
    pub(crate) fn referrers(&self, id: ItemId) -> Vec<Key> {
        let mut keys = self.survey.findings().referrers.get(&id).cloned().unwrap_or_default();
        keys.retain(|key| !self.edits.contains_key(key));
        let names_it = |value: &OwnedValue| value.references().any(|(_, named)| named == id);
        keys.extend(self.edits.iter().filter(|(_, value)| names_it(value)).map(|(key, _)| *key));
        keys
    }

    /// Changes the value at `location` in `item`, which is what [`read`](Self::read) gave.
    pub(crate) fn edit(
        &mut self,
        location: Location,
        item: &OwnedValue,
        edit: &Edit,
        gesture: Gesture,
    ) -> Result<(), Failure> {
        let edited = edit.apply(item, &Spot::at(item.root(), &location.address))?;
        if edited.bytes() != item.bytes() {
            self.edits.insert(location.key, edited);
            self.history.record(location, item.clone(), gesture);
        }
        Ok(())
    }

    pub(crate) fn can_step(&self, direction: Direction) -> bool {
        self.history.next(direction).is_some()
    }

    /// Undoes or redoes an edit, and says where it was.
    pub(crate) fn step(&mut self, direction: Direction) -> Option<Location> {
        let location = self.history.next(direction)?.clone();
        self.history.step(direction, self.edits.get_mut(&location.key)?);
        Some(location)
    }

    /// A number that changes with every edit, and changes back when that is undone.
    pub(crate) fn state(&self) -> u64 {
        self.history.state()
    }

    pub(crate) fn is_unsaved(&self) -> bool {
        self.state() != self.saved_state
    }

    /// Whether another program has written the file since it was opened or saved.
    pub(crate) fn is_outdated(&self) -> bool {
        modified(&self.path).is_some_and(|now| Some(now) != self.modified)
    }

    /// Saves at `path`, which becomes the document's. A copy for another target does not.
    pub(crate) fn save(&mut self, path: &Path, other: Option<Target>) -> Result<(), Failure> {
        let own = self.catalog.target.unwrap_or(Target::HOST);
        self.source.save(path, other.unwrap_or(own), &self.edits)?;
        if other.is_none_or(|target| target == own) {
            (self.path, self.modified) = (path.into(), modified(path));
            self.saved_state = self.state();
        }
        Ok(())
    }
}
