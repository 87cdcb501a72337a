//! Sets up the operating system's watches for a folder and for everything that is linked into it.
//!
//! The system watches real paths, and a watch stays on the old folder when that folder is replaced.
//! So this module records each link's target, and restarts the watches when a target changes.

use super::WatchMessage;
use file_id::{FileId, get_file_id};
use notify::{Config, RecommendedWatcher, RecursiveMode, Watcher};
use std::{
    collections::{BTreeMap, HashMap},
    io,
    path::{Path, PathBuf},
    sync::mpsc::Sender,
    time::SystemTime,
};

/// How many links one check examines, in addition to the folder itself.
const LINKS_PER_CHECK: usize = 64;

/// The file or folder that a link resolves to.
#[derive(Clone, PartialEq)]
struct LinkTarget {
    real: PathBuf,
    is_folder: bool,
    /// Distinguishes the watched folder from a later folder at the same path.
    identity: (Option<FileId>, Option<SystemTime>),
}

impl LinkTarget {
    fn of(path: &Path) -> Option<Self> {
        let real = path.canonicalize().ok()?;
        let is_folder = real.is_dir();
        let folder = if is_folder { &real } else { real.parent()? };
        // Unix reuses inode numbers, so the creation time is needed too. Windows does not, and
        // under Wine that time changes with each new entry.
        let created = folder.metadata().ok()?.created().ok().filter(|_| !cfg!(windows));
        Some(Self { identity: (get_file_id(folder).ok(), created), real, is_folder })
    }
}

pub(super) struct FolderWatch {
    folder: PathBuf,
    messages: Sender<WatchMessage>,
    watcher: Option<RecommendedWatcher>,
    /// Each link's target at the last restart, keyed by the link's name in the mount. The folder
    /// itself has the empty name.
    links: BTreeMap<String, Option<LinkTarget>>,
    names_by_target: HashMap<PathBuf, Vec<String>>,
    /// The links whose target may have changed, and the link after which the next check continues.
    maybe_changed: Vec<String>,
    last_checked: String,
}

impl FolderWatch {
    /// Watches nothing before its first [`restart`](Self::restart).
    pub(super) fn new(folder: PathBuf, messages: Sender<WatchMessage>) -> Self {
        let links = [(String::new(), None)].into();
        let maybe_changed = vec![String::new()];
        let (names_by_target, last_checked) = Default::default();
        Self {
            folder,
            messages,
            watcher: None,
            links,
            names_by_target,
            maybe_changed,
            last_checked,
        }
    }

    pub(super) fn is_folder_there(&self) -> bool {
        self.folder.is_dir()
    }

    pub(super) fn add_link(&mut self, name: &str) {
        let target = LinkTarget::of(&self.folder.join(name));
        if *self.links.entry(name.into()).or_default() != target {
            self.maybe_changed.push(name.into());
        }
    }

    /// Notes that whatever was at a real path has gone.
    pub(super) fn note_gone(&mut self, real: &Path) {
        if let Some(names) = self.names_by_target.get(real) {
            let is_folder =
                |name: &&String| self.links[*name].as_ref().is_some_and(|it| it.is_folder);
            self.maybe_changed.extend(names.iter().filter(is_folder).cloned());
        }
    }

    /// Each name that the mount has for a real path.
    pub(super) fn names_of(&self, real: &Path) -> Vec<PathBuf> {
        let links = real.ancestors().filter_map(|above| {
            Some((self.names_by_target.get(above)?, real.strip_prefix(above).ok()?))
        });
        links
            .flat_map(|(names, rest)| {
                names.iter().map(move |name| Path::new(name).iter().chain(rest).collect())
            })
            .collect()
    }

    /// Checks the next few links, and returns those whose target may have changed. If there are
    /// any, the caller must call [`restart`](Self::restart).
    pub(super) fn check(&mut self) -> Vec<String> {
        let next = self.links.range::<str, _>((
            std::ops::Bound::Excluded(&*self.last_checked),
            std::ops::Bound::Unbounded,
        ));
        let checked: Vec<_> = self.links.iter().take(1).chain(next.take(LINKS_PER_CHECK)).collect();
        let is_last_round = checked.len() <= LINKS_PER_CHECK;
        self.last_checked =
            checked.last().filter(|_| !is_last_round).map(|it| it.0.clone()).unwrap_or_default();
        let changed = checked
            .into_iter()
            .filter(|&(name, target)| LinkTarget::of(&self.folder.join(name)) != *target);
        self.maybe_changed.extend(changed.map(|(name, _)| name.clone()));
        std::mem::take(&mut self.maybe_changed)
    }

    /// Watches the links' current targets. The new watches start before the old ones end, so that
    /// no event is lost.
    pub(super) fn restart(&mut self) -> io::Result<()> {
        self.links.retain(|name, _| name.is_empty() || self.folder.join(name).is_symlink());
        self.names_by_target.clear();
        let mut folders = BTreeMap::new();
        for (name, target) in &mut self.links {
            *target = LinkTarget::of(&self.folder.join(name));
            let Some(LinkTarget { real, is_folder, .. }) = target.clone() else { continue };
            let folder = if is_folder { &real } else { real.parent().unwrap_or(&real) };
            *folders.entry(folder.to_owned()).or_default() |= is_folder;
            self.names_by_target.entry(real).or_default().push(name.clone());
        }
        let messages = self.messages.clone();
        let tell = move |event| _ = messages.send(WatchMessage::Event(event));
        let config = Config::default().with_follow_symlinks(false);
        let mut watcher = RecommendedWatcher::new(tell, config).map_err(io::Error::other)?;
        let mut outcome = Ok(());
        for (folder, &is_recursive) in &folders {
            if !folder.ancestors().skip(1).any(|above| folders.get(above) == Some(&true)) {
                let mode = if is_recursive {
                    RecursiveMode::Recursive
                } else {
                    RecursiveMode::NonRecursive
                };
                outcome = outcome.and(watcher.watch(folder, mode));
            }
        }
        self.watcher = Some(watcher);
        match outcome {
            // A build is deleting the folder. The next check will restart the watch.
            Err(error) if matches!(error.kind, notify::ErrorKind::PathNotFound) => {
                self.maybe_changed.push(String::new());
                Ok(())
            }
            outcome => outcome.map_err(io::Error::other),
        }
    }
}
