//! A loading bar that follows the bytes.

use crate::{
    LipServer,
    directory::{Directory, Entry, name_of},
    tracker::{Tracker, is_loading},
};
use bevy_asset::{AssetPath, RecursiveDependencyLoadState, UntypedAssetId};
use bevy_ecs::component::Component;
use bevy_platform::collections::HashSet;
use lip::ItemId;
use std::sync::Arc;

/// The highest fraction that is reported while something is still loading.
const MAX_UNFINISHED_FRACTION: f64 = 0.99;

/// The least size that a cooked file counts as, since even a file with nothing more to read takes
/// time.
const MIN_FILE_SIZE: u64 = 4096;

/// How far some assets have loaded, from [`LipServer::progress`]. It keeps no asset loaded.
#[derive(Component)]
pub struct Progress {
    server: LipServer,
    /// The assets that have neither failed nor arrived with all their dependencies.
    loading: Vec<UntypedAssetId>,
    /// The files that have bytes still to arrive.
    files: Vec<File>,
    /// The name hashes of all files that have been counted.
    counted: HashSet<u64>,
    /// The total size of the files whose size is known, and the number of those files.
    known_bytes: u64,
    known_files: u64,
    fraction: f64,
}

struct File {
    tracker: Arc<Tracker>,
    /// The path by which to ask Bevy whether the file is still loading. The file may have been
    /// loaded long ago, and then its tracker never reports on it.
    asked_for_as: Option<AssetPath<'static>>,
    remaining: Option<u64>,
    /// Whether the file's size is known, so that `remaining` is not a guess.
    is_sized: bool,
}

impl Progress {
    pub(crate) fn new(server: LipServer, assets: Vec<UntypedAssetId>) -> Self {
        let directory = server.source.directory();
        let mut progress = Self {
            server: server.clone(),
            loading: assets,
            files: Vec::new(),
            counted: HashSet::new(),
            known_bytes: 0,
            known_files: 0,
            fraction: 0.0,
        };
        progress.forget_finished_assets();
        for id in progress.loading.clone() {
            if let Some(path) = server.assets.get_path(id).map(AssetPath::into_owned) {
                progress.add(&directory, &name_of(path.path()), Some(path.clone()));
            }
        }
        progress
    }

    /// The fraction of the bytes that has arrived, from 0 to 1.
    ///
    /// It never falls, and is 1 only once each asset has failed or is loaded with its dependencies.
    /// A cooked file whose size is not known yet counts as the mean of the others.
    ///
    /// Bevy never ends a load whose handle has the wrong type, such as that of a scene without its
    /// `#Scene0`. It only logs an error, and the fraction then stays below 1.
    pub fn fraction(&mut self) -> f32 {
        self.forget_finished_assets();
        if self.loading.is_empty() {
            self.files.clear();
            return 1.0;
        }
        let arrived = self.count_arrivals() as f64;
        let usual = self.usual_size();
        let estimate = |file: &File| match file.remaining {
            Some(bytes) if file.is_sized => bytes,
            Some(guess) => guess.max(self.mean_size()),
            None => usual,
        };
        let remaining: f64 = self.files.iter().map(|file| estimate(file) as f64).sum();
        // Bytes that are found late slow the bar down, and never turn it back.
        self.fraction += (1.0 - self.fraction) * arrived / (arrived + remaining).max(1.0);
        self.fraction.min(MAX_UNFINISHED_FRACTION) as f32
    }

    fn forget_finished_assets(&mut self) {
        self.loading.retain(|&id| {
            let state = self.server.assets.get_recursive_dependency_load_state(id);
            matches!(state, Some(RecursiveDependencyLoadState::Loading))
        });
    }

    /// Adds a file, or all files in a folder.
    fn add(&mut self, directory: &Directory, name: &str, path: Option<AssetPath<'static>>) {
        let remaining = match directory.get(name) {
            Some(Entry::File(file)) => Some(file.size()),
            None if let Some(children) = directory.children(name) => {
                return children.iter().for_each(|child| self.add(directory, child, None));
            }
            Some(Entry::Item { .. }) | None => None,
        };
        if self.counted.insert(ItemId::hash_of(name)) {
            if let Some(size) = remaining {
                self.note_size(size);
            }
            let tracker = self.server.source.trackers().get(name);
            self.files.push(File {
                tracker,
                asked_for_as: path,
                remaining,
                is_sized: remaining.is_some(),
            });
        }
    }

    /// Brings the files up to date, and returns the bytes that have arrived since the last call.
    fn count_arrivals(&mut self) -> u64 {
        let (mut arrived, mut open) = (0_u64, std::mem::take(&mut self.files));
        while let Some(mut file) = open.pop() {
            let assets = &self.server.assets;
            let is_over = file.asked_for_as.as_ref().is_some_and(|path| !is_loading(assets, path));
            let size = file.tracker.size();
            let remaining = if is_over { Some(0) } else { file.tracker.remaining() };
            for (path, tracker) in file.tracker.needs() {
                let is_new = self.counted.insert(ItemId::hash_of(&name_of(path.path())));
                if is_new && is_loading(assets, &path) {
                    let asked_for_as = Some(path);
                    open.push(File { tracker, asked_for_as, remaining: None, is_sized: false });
                }
            }
            if let Some(size) = size.filter(|_| !file.is_sized).map(|it| it.max(MIN_FILE_SIZE)) {
                self.note_size(size);
                file.remaining = Some(size);
                file.is_sized = true;
            }
            match (file.remaining, remaining) {
                (Some(before), Some(now)) => arrived += before.saturating_sub(now),
                (None, Some(0)) => arrived += self.mean_size(),
                _ => {}
            }
            file.remaining = remaining.or(file.remaining);
            if !is_over && (file.asked_for_as.is_some() || file.remaining != Some(0)) {
                self.files.push(file);
            }
        }
        arrived
    }

    fn note_size(&mut self, bytes: u64) {
        self.known_bytes = self.known_bytes.saturating_add(bytes);
        self.known_files += 1;
    }

    fn mean_size(&self) -> u64 {
        self.known_bytes.checked_div(self.known_files).unwrap_or(MIN_FILE_SIZE)
    }

    /// The size that is assumed for a file of which nothing is known yet.
    fn usual_size(&self) -> u64 {
        let guesses = self.files.iter().filter(|file| !file.is_sized).filter_map(|it| it.remaining);
        let sum = guesses.clone().fold(0, u64::saturating_add);
        self.mean_size().max(sum.checked_div(guesses.count() as u64).unwrap_or(0))
    }
}
