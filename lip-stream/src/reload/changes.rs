//! Debounces file system events. A save causes many events, and is reported once, when the file has
//! stopped changing and is intact.

use super::{WatchMessage, watch::FolderWatch};
use crate::{
    archive::{has_extension, is_absent, is_left_out},
    device::Folder,
    limits::{REMOVAL_DELAY, SAVE_DELAY},
};
use lip::{Error, value::UnitReader};
use notify::{Event, EventKind, event::ModifyKind};
use std::{
    collections::{BTreeSet, HashMap, HashSet},
    io,
    path::{Path, PathBuf},
    sync::mpsc::{Receiver, Sender},
    time::{Duration, Instant},
};
use walkdir::WalkDir;

/// How often the folder and its links are checked for having been replaced.
const CHECK_PERIOD: Duration = Duration::from_millis(250);

pub(super) struct ChangeTracker {
    folder: PathBuf,
    watch: FolderWatch,
    /// The files that have been seen. They are needed because the event for a removed folder does
    /// not list its files.
    known: BTreeSet<String>,
    /// When each changed file is to be checked.
    due: HashMap<String, Instant>,
    /// The scheduled checks in time order, each with whether the file was missing at its last
    /// check. An entry is stale if `due` has another time.
    schedule: BTreeSet<(Instant, String, bool)>,
    /// The known files that are missing, and when the last such file came back.
    missing: HashSet<String>,
    last_return: Option<Instant>,
    /// The files that another program has opened exclusively.
    locked: HashSet<String>,
}

/// The name in the mount of the file or folder at a relative path. `None` if it is hidden, or not
/// UTF-8.
fn name_of(path: &Path) -> Option<String> {
    let shown = path.iter().map(|part| part.to_str().filter(|part| !part.starts_with('.')));
    Some(shown.collect::<Option<Vec<_>>>()?.join("/"))
}

fn is_mounted(name: &str) -> bool {
    Folder::is_safe_name(name) && !is_left_out(name)
}

impl ChangeTracker {
    pub(super) fn start(folder: PathBuf, messages: Sender<WatchMessage>) -> io::Result<Self> {
        let watch = FolderWatch::new(folder.clone(), messages);
        let (known, due, schedule, missing, locked) = Default::default();
        let mut changes =
            Self { folder, watch, known, due, schedule, missing, last_return: None, locked };
        changes.known = changes.scan("").into_iter().collect();
        changes.watch.check();
        changes.watch.restart()?;
        Ok(changes)
    }

    /// Runs until it is told to stop.
    pub(super) fn run(
        mut self,
        messages: &Receiver<WatchMessage>,
        reports: &Sender<Result<String, Error>>,
    ) {
        let mut next_check = Instant::now() + CHECK_PERIOD;
        loop {
            let next = self.schedule.first().map_or(next_check, |(time, ..)| next_check.min(*time));
            let problem = match next.checked_duration_since(Instant::now()) {
                Some(wait) => match messages.recv_timeout(wait) {
                    Ok(WatchMessage::Stop) => return,
                    Ok(WatchMessage::Event(event)) => {
                        event.map(|it| self.handle_event(&it)).map_err(io::Error::other)
                    }
                    Err(_) => Ok(()),
                },
                None if next == next_check => {
                    next_check = Instant::now() + CHECK_PERIOD;
                    self.follow_links()
                }
                None => {
                    if let Some(report) = self.check_next_file() {
                        _ = reports.send(report);
                    }
                    Ok(())
                }
            };
            if let Err(error) = problem {
                _ = reports.send(Err(Error::from(error).in_file(self.folder.display())));
            }
        }
    }

    /// Restarts the watch if the folder or a link has a new target, and schedules checks of all
    /// files below it.
    fn follow_links(&mut self) -> io::Result<()> {
        let changed = self.watch.check();
        if changed.is_empty() {
            return Ok(());
        }
        let restarted = self.watch.restart();
        for name in &changed {
            self.schedule_all_below(name);
        }
        restarted
    }

    /// Lists the files at or below `name`, and registers any links among them with the watch.
    fn scan(&mut self, name: &str) -> Vec<String> {
        let name_at = |path: &Path| name_of(path.strip_prefix(&self.folder).ok()?);
        let walk = WalkDir::new(self.folder.join(name)).follow_links(true).into_iter();
        let mut files = Vec::new();
        for entry in walk.filter_entry(|entry| name_at(entry.path()).is_some()) {
            let (name, is_link, is_file) = match &entry {
                Ok(entry) => {
                    (name_at(entry.path()), entry.path_is_symlink(), entry.file_type().is_file())
                }
                Err(error) if error.loop_ancestor().is_some() => continue,
                Err(error) => (
                    error.path().and_then(name_at),
                    error.path().is_some_and(Path::is_symlink),
                    false,
                ),
            };
            let Some(name) = name else { continue };
            if is_link {
                self.watch.add_link(&name);
            }
            if is_file && is_mounted(&name) {
                files.push(name);
            }
        }
        files
    }

    /// Schedules a check of every file that is or was at or below `name`.
    fn schedule_all_below(&mut self, name: &str) {
        let known = self.known.range(name.to_owned()..).take_while(|it| it.starts_with(name));
        let mut files: Vec<_> =
            known.filter(|it| Path::new(it).starts_with(name)).cloned().collect();
        files.extend(self.scan(name));
        for file in files {
            self.schedule_check(file, false);
        }
    }

    fn handle_event(&mut self, event: &Event) {
        if event.need_rescan() {
            return self.schedule_all_below("");
        }
        let is_gone =
            matches!(event.kind, EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(_)));
        for path in event.paths.iter().filter(|_| !event.kind.is_access()) {
            if is_gone {
                self.watch.note_gone(path);
            }
            for name in self.watch.names_of(path).iter().filter_map(|it| name_of(it)) {
                if is_gone || event.kind.is_create() {
                    self.schedule_all_below(&name);
                } else if is_mounted(&name) && !path.is_dir() {
                    self.schedule_check(name, false);
                }
            }
        }
    }

    fn schedule_check(&mut self, name: String, is_missing: bool) {
        let time = Instant::now() + if is_missing { REMOVAL_DELAY } else { SAVE_DELAY };
        self.due.insert(name.clone(), time);
        self.schedule.insert((time, name, is_missing));
    }

    /// Whether a clean build may still bring back the files that are missing.
    fn is_rebuilding(&self) -> bool {
        !self.watch.is_folder_there()
            || self.last_return.is_some_and(|it| it.elapsed() < REMOVAL_DELAY)
    }

    /// Checks the first file in the schedule, unless it has changed again since. Returns the report
    /// for it, if any.
    fn check_next_file(&mut self) -> Option<Result<String, Error>> {
        let (time, name, was_missing) = self.schedule.pop_first()?;
        if self.due.get(&name) != Some(&time) {
            return None;
        }
        self.due.remove(&name);
        let was_locked = self.locked.remove(&name);
        match check(&self.folder.join(&name), has_extension(&name, "lip")) {
            // No event comes when the lock is released, so poll.
            Err(error) if is_locked(&error) => {
                self.locked.insert(name.clone());
                self.schedule_check(name, false);
                (!was_locked).then_some(Err(error))
            }
            Err(error) if is_absent(&error) && was_missing && !self.is_rebuilding() => {
                self.missing.remove(&name);
                self.known.take(&name).map(Ok)
            }
            Err(error) if is_absent(&error) => {
                self.missing.insert(self.known.get(&name)?.clone());
                self.schedule_check(name, true);
                None
            }
            checked => {
                if self.missing.remove(&name) {
                    self.last_return = Some(Instant::now());
                }
                self.known.insert(name.clone());
                Some(checked.map(|()| name))
            }
        }
    }
}

fn is_locked(error: &Error) -> bool {
    const ERROR_SHARING_VIOLATION: i32 = 32;
    let is_violation = |cause: &io::Error| cause.raw_os_error() == Some(ERROR_SHARING_VIOLATION);
    cfg!(windows) && matches!(error.kind(), lip::ErrorKind::Io(cause) if is_violation(cause))
}

/// Checks that a file exists and can be opened. For a unit, it also verifies every block.
fn check(path: &Path, is_unit: bool) -> Result<(), Error> {
    if !path.is_file() {
        return Err(io::Error::from(io::ErrorKind::NotFound).into());
    }
    if is_unit {
        let mut unit = UnitReader::open(path)?;
        (0..unit.item_count()).try_for_each(|index| unit.bytes(index).map(drop))?;
    } else {
        std::fs::File::open(path).map_err(|error| Error::from(error).in_file(path.display()))?;
    }
    Ok(())
}
