//! Turns the many events of a save into one report, when the file is quiet and whole.

use crate::{
    archive::{has_extension, is_absent},
    device::Folder,
    limits::{REMOVAL_DELAY, SAVE_DELAY},
};
use lip::{Error, value::UnitReader};
use notify::{Event, EventKind, event::ModifyKind};
use std::{
    collections::{BTreeSet, HashMap},
    io,
    path::{Path, PathBuf},
    sync::mpsc::{Receiver, RecvTimeoutError, Sender},
    time::{Duration, Instant},
};
use walkdir::WalkDir;

pub(super) struct Changes {
    folder: PathBuf,
    /// The units that have been seen, as a folder that goes does not say what it held.
    known: BTreeSet<String>,
    /// When each changed file is to be looked at.
    due: HashMap<String, Instant>,
    /// Each time that `due` has had, in order, and whether the file has been found missing.
    agenda: BTreeSet<(Instant, String, bool)>,
}

impl Changes {
    pub(super) fn new(folder: PathBuf) -> Self {
        let mut changes =
            Self { folder, known: BTreeSet::new(), due: HashMap::new(), agenda: BTreeSet::new() };
        changes.known = changes.units_below(&changes.folder).collect();
        changes
    }

    /// Runs until the watcher has gone.
    pub(super) fn follow(
        mut self,
        events: &Receiver<notify::Result<Event>>,
        reports: &Sender<Result<String, Error>>,
    ) {
        loop {
            let next = self.agenda.first().map(|(time, ..)| *time);
            let wait =
                next.map_or(Duration::MAX, |it| it.saturating_duration_since(Instant::now()));
            match events.recv_timeout(wait) {
                Ok(Ok(event)) => self.note(&event),
                Ok(Err(error)) => {
                    let error = Error::from(io::Error::other(error));
                    _ = reports.send(Err(error.in_file(self.folder.display())));
                }
                Err(RecvTimeoutError::Timeout) => _ = self.look().map(|it| reports.send(it)),
                Err(RecvTimeoutError::Disconnected) => return,
            }
        }
    }

    /// What a mount calls the file or folder at `path`, unless it leaves that out.
    fn name_of(&self, path: &Path) -> Option<String> {
        let parts = path.strip_prefix(&self.folder).ok()?.iter();
        let shown = parts.map(|part| part.to_str().filter(|part| !part.starts_with('.')));
        Some(shown.collect::<Option<Vec<_>>>()?.join("/"))
    }

    fn unit_at(&self, path: &Path) -> Option<String> {
        self.name_of(path).filter(|name| has_extension(name, "lip") && Folder::is_safe_name(name))
    }

    fn units_below(&self, path: &Path) -> impl Iterator<Item = String> {
        let walk = WalkDir::new(path).follow_links(true).into_iter();
        let shown = walk.filter_entry(|entry| self.name_of(entry.path()).is_some()).flatten();
        shown.filter(|it| it.file_type().is_file()).filter_map(|it| self.unit_at(it.path()))
    }

    /// The units that are or were at `path`, or below it.
    fn units_touched(&self, path: &Path) -> Vec<String> {
        let Some(name) = self.name_of(path) else { return Vec::new() };
        let known = self.known.range(name.clone()..).take_while(|it| it.starts_with(&name));
        let known = known.filter(|it| Path::new(it).starts_with(&name)).cloned();
        known.chain(self.units_below(path)).collect()
    }

    fn note(&mut self, event: &Event) {
        let paths = event.paths.iter();
        let names = match event.kind {
            _ if event.need_rescan() => self.units_touched(&self.folder),
            EventKind::Access(_) => return,
            EventKind::Create(_)
            | EventKind::Remove(_)
            | EventKind::Modify(ModifyKind::Name(_)) => {
                paths.flat_map(|path| self.units_touched(path)).collect()
            }
            _ => paths.filter_map(|path| self.unit_at(path)).collect(),
        };
        names.into_iter().for_each(|name| self.put_off(name, false));
    }

    fn put_off(&mut self, name: String, is_missing: bool) {
        let time = Instant::now() + if is_missing { REMOVAL_DELAY } else { SAVE_DELAY };
        self.due.insert(name.clone(), time);
        self.agenda.insert((time, name, is_missing));
    }

    /// Looks at the first file of the agenda, unless it has changed again.
    fn look(&mut self) -> Option<Result<String, Error>> {
        let (time, name, was_missing) = self.agenda.pop_first()?;
        self.due.get(&name).filter(|&&due| due == time)?;
        self.due.remove(&name);
        match check(&self.folder.join(&name)) {
            Err(error) if is_absent(&error) && was_missing => self.known.take(&name).map(Ok),
            Err(error) if is_absent(&error) => {
                self.put_off(name, true);
                None
            }
            checked => {
                self.known.insert(name.clone());
                checked.map(|has_items| has_items.then_some(name)).transpose()
            }
        }
    }
}

/// Checks every block of a unit, and says whether it has items and not a single value.
fn check(path: &Path) -> Result<bool, Error> {
    let mut unit = UnitReader::open(path)?;
    (0..unit.item_count()).try_for_each(|index| unit.bytes(index).map(drop))?;
    Ok(unit.head().items().all(|item| item.id.name_hash() != 0))
}
