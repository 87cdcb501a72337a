//! The stack of mounts, and the lookups that decide which mount supplies each item.

use super::{
    Affected, ByteSource, HeadRead, HeadReadOutput, Installed, ItemCopy, ListCursor, Mount,
    MountedUnit, RawFile, Suggestion, head_read::FoundFile, install::Install,
};
use crate::{Scheduler, archive::Stacked};
use lip::{Error, ItemId, Language, Redirects, TypeHash};
use std::{
    cmp::Reverse,
    collections::{HashSet, VecDeque},
    sync::Arc,
};

/// Identifies one mount of a [`Loader`](crate::Loader).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MountId(u64);

struct StackEntry {
    id: MountId,
    mount: Mount,
    bytes: ByteSource,
    /// Whether the mount has been reported as a patch that is not over its base.
    is_misplaced: bool,
    /// Whether the mount's server has answered 403 for a file that may not exist.
    has_forbidden: bool,
}

impl StackEntry {
    /// The mount's copies of the items with ids from `first` to `last` inclusive, in any language.
    fn copies(&self, first: ItemId, last: ItemId) -> impl Iterator<Item = ItemCopy> {
        self.mount.catalog.rows(first, last).map(|(unit, (_, unit_number, index))| ItemCopy {
            mount: self.id,
            unit_number,
            unit: unit.clone(),
            index,
        })
    }
}

#[derive(Default)]
pub(crate) struct Mounts {
    /// The mounts, from the highest priority to the lowest.
    stack: Vec<StackEntry>,
    last_id: u64,
    /// Increases with each change in what the mounts supply.
    version: u64,
    /// Whether a mount was added or removed since the patches were last checked against their
    /// bases.
    has_changed: bool,
    /// The language, and then its fallbacks.
    languages: Vec<Language>,
    /// The files that head reads have found. They are installed one at a time.
    found: VecDeque<(MountId, String, FoundFile)>,
    install: Option<Install>,
}

impl Mounts {
    pub(crate) fn add(&mut self, mount: Mount) -> MountId {
        self.last_id += 1;
        let position = self.stack.partition_point(|it| it.mount.priority > mount.priority);
        let id = MountId(self.last_id);
        let bytes = ByteSource::new(mount.device.clone());
        self.stack.insert(
            position,
            StackEntry { id, mount, bytes, is_misplaced: false, has_forbidden: false },
        );
        self.has_changed = true;
        self.version += 1;
        id
    }

    pub(crate) fn version(&self) -> u64 {
        self.version
    }

    /// An error for each patch that is not over its base, unless it has been reported already.
    pub(crate) fn take_misplaced_patches(&mut self) -> Vec<Error> {
        if !std::mem::take(&mut self.has_changed) {
            return Vec::new();
        }
        let bottom_up = self.stack.iter().rev().map(|StackEntry { mount, .. }| Stacked {
            name: &mount.catalog.location,
            build: mount.build,
            bases: &mount.bases,
        });
        let verdicts = Stacked::check_all(bottom_up).into_iter().map(Result::err);
        let mut errors = Vec::new();
        for (mounted, error) in self.stack.iter_mut().rev().zip(verdicts) {
            let was_misplaced = std::mem::replace(&mut mounted.is_misplaced, error.is_some());
            errors.extend(error.filter(|_| !was_misplaced));
        }
        errors
    }

    /// Finishes any install in progress for a mount, so that its catalog is consistent when it is
    /// unmounted.
    pub(crate) fn finish_install(&mut self, id: MountId) -> Option<Installed> {
        while self.install.as_ref().is_some_and(|install| install.mount == id) {
            if let Some(installed) = self.install_next() {
                return Some(installed);
            }
        }
        None
    }

    pub(crate) fn remove(&mut self, id: MountId) -> Option<Mount> {
        let position = self.stack.iter().position(|it| it.id == id)?;
        self.has_changed = true;
        self.version += 1;
        Some(self.stack.remove(position).mount)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.stack.is_empty()
    }

    pub(crate) fn overrides(&self, upper: MountId, lower: MountId) -> bool {
        self.stack.iter().map(|it| it.id).take_while(|&id| id != lower).any(|id| id == upper)
    }

    fn get(&self, id: MountId) -> Option<&StackEntry> {
        self.stack.iter().find(|it| it.id == id)
    }

    pub(crate) fn unit(&self, mount: MountId, number: u32) -> Option<&Arc<MountedUnit>> {
        self.get(mount)?.mount.catalog.unit(number)
    }

    /// The device that a copy is read from. `None` if its mount has been removed.
    pub(crate) fn bytes_of<'a>(&'a self, copy: &'a ItemCopy) -> Option<&'a ByteSource> {
        let mounted = self.get(copy.mount)?;
        Some(copy.unit.own_bytes.as_ref().unwrap_or(&mounted.bytes))
    }

    /// Whether a copy's mount is still there, and its unit has not changed.
    pub(crate) fn is_current(&self, copy: &ItemCopy) -> bool {
        let unit = self.unit(copy.mount, copy.unit_number);
        unit.is_some_and(|unit| Arc::ptr_eq(&unit.file, &copy.unit.file))
    }

    pub(crate) fn languages(&self) -> &[Language] {
        &self.languages
    }

    pub(crate) fn set_languages(&mut self, languages: &[Language]) -> Affected {
        self.version += 1;
        let old = std::mem::replace(&mut self.languages, languages.into());
        let is_affected = |unit: &&Arc<MountedUnit>| {
            unit.entry.language.is_some_and(|it| old.contains(&it) || languages.contains(&it))
        };
        let units = self.stack.iter().flat_map(|it| it.mount.catalog.units());
        Affected::new(units.filter(is_affected).cloned().collect(), Vec::new())
    }

    /// The steps to charge for one call to [`find`](Self::find), which may search every mount.
    pub(crate) fn steps_to_find(&self) -> usize {
        2 + self.stack.len() / 64
    }

    /// The copies of the winning version of `id`. They are all in one mount.
    pub(crate) fn find(&self, id: ItemId) -> Vec<ItemCopy> {
        self.find_except(id, &[])
    }

    /// As [`find`](Self::find), but ignores the `skipped` mounts.
    pub(crate) fn find_except(&self, id: ItemId, skipped: &[MountId]) -> Vec<ItemCopy> {
        let mut copies = self.find_in(id, &[self.languages.first().copied(), None], skipped);
        for &fallback in self.languages.iter().skip(1) {
            if copies.is_empty() {
                copies = self.find_in(id, &[Some(fallback)], skipped);
            }
        }
        copies
    }

    /// The id under which the mounts supply the item `id`. A renamed item has several ids: the one
    /// in the highest mount wins, and within one mount the current id does.
    pub(crate) fn supplying_id(&self, id: ItemId, redirects: &Redirects) -> ItemId {
        let with_position = |&other: &ItemId| {
            let mount = self.find(other).first()?.mount;
            Some((self.stack.iter().position(|it| it.id == mount)?, other))
        };
        let found = redirects
            .ids_of(id)
            .iter()
            .filter_map(with_position)
            .min_by_key(|&(position, _)| position);
        found.map_or(id, |(_, supplier)| supplier)
    }

    /// Searches the mounts from the top down, and tries `languages` in order within each mount.
    fn find_in(
        &self,
        id: ItemId,
        languages: &[Option<Language>],
        skipped: &[MountId],
    ) -> Vec<ItemCopy> {
        let mut is_deleted = [false; 2];
        let mounts = self.stack.iter().filter(|it| it.mount.catalog.may_have_or_delete(id));
        for mounted in mounts.filter(|it| !skipped.contains(&it.id)) {
            for (&language, is_deleted) in languages.iter().zip(&mut is_deleted) {
                if *is_deleted {
                    continue;
                }
                let copies = mounted.copies(id, id);
                let mut copies: Vec<_> =
                    copies.filter(|it| it.unit.entry.language == language).collect();
                if copies.len() > 1 {
                    // Only loose files can have different versions of an item. The file saved last
                    // wins.
                    let latest = copies.iter().min_by_key(|it| Reverse(it.unit.entry.modified));
                    let content = latest.map(|it| it.item().content_hash);
                    copies.retain(|copy| Some(copy.item().content_hash) == content);
                }
                if !copies.is_empty() {
                    return copies;
                }
                *is_deleted = mounted.mount.catalog.deleted.contains(&(id, language));
            }
        }
        Vec::new()
    }

    /// Every copy of an item, in any mount and any language.
    pub(crate) fn all_copies(&self, id: ItemId) -> impl Iterator<Item = ItemCopy> {
        let mounts = self.stack.iter().filter(move |it| it.mount.catalog.may_have_or_delete(id));
        mounts.flat_map(move |mounted| mounted.copies(id, id))
    }

    /// The sorted ids of the items of one type, in any mount and any language.
    pub(crate) fn ids_of(&self, ty: TypeHash) -> Vec<ItemId> {
        let [first, last] = [0, u64::MAX].map(|name| ItemId::from_hashes(ty, name));
        let rows = self.stack.iter().flat_map(|it| it.mount.catalog.rows(first, last));
        let mut ids: Vec<_> = rows.map(|(_, (id, ..))| id).collect();
        ids.sort_unstable();
        ids.dedup();
        ids
    }

    /// The location of the mount that deletes an item.
    pub(super) fn deleting_mount(&self, id: ItemId, language: Option<Language>) -> Option<&str> {
        let mut catalogs = self.stack.iter().map(|it| &it.mount.catalog);
        catalogs.find(|it| it.deleted.contains(&(id, language))).map(|it| &*it.location)
    }

    /// The location of a mount whose server has answered 403 for a file that may not exist.
    pub(super) fn forbidden_location(&self) -> Option<&str> {
        self.stack.iter().find(|it| it.has_forbidden).map(|it| &*it.mount.catalog.location)
    }

    pub(crate) fn list(&self, name_hash: u64) -> Option<ListCursor> {
        self.stack.iter().find_map(|StackEntry { id, mount, .. }| {
            Some(ListCursor::new(*id, mount.catalog.lists.get(&name_hash)?.clone()))
        })
    }

    pub(super) fn has_file(&self, name_hash: u64) -> bool {
        self.stack
            .iter()
            .any(|it| it.mount.catalog.files.get(&name_hash).is_some_and(Option::is_some))
    }

    pub(crate) fn suggestion(&self, missing: ItemId, name: &str) -> Suggestion {
        Suggestion::new(missing, name, self.stack.iter().map(|it| &it.mount.catalog.heads))
    }

    /// The name that any unit knows a reference to `id` by.
    pub(crate) fn reference_name(&self, id: ItemId) -> Option<&str> {
        self.stack.iter().flat_map(|it| it.mount.heads()).find_map(|head| head.reference_name(id))
    }

    pub(crate) fn file_names(&self) -> impl Iterator<Item = &str> {
        let files = self.stack.iter().flat_map(|it| it.mount.catalog.files.values());
        files.flatten().map(|file| file.name())
    }

    /// Every raw file that is neither overridden nor deleted.
    pub(crate) fn files(&self, scheduler: &Scheduler) -> Vec<RawFile> {
        let mut seen = HashSet::new();
        let mut files = Vec::new();
        for StackEntry { id, mount, bytes, .. } in &self.stack {
            let winners = mount.catalog.files.iter().filter(|&(&hash, _)| seen.insert(hash));
            let winners = winners.filter_map(|(_, file)| file.as_ref());
            files.extend(
                winners.map(|file| file.open(*id, mount, &bytes.source, scheduler.handle())),
            );
        }
        files
    }

    /// The raw file whose name has this hash.
    pub(crate) fn file(&self, hash: u64, scheduler: &Scheduler) -> Option<RawFile> {
        self.stack.iter().find_map(|StackEntry { id, mount, bytes, .. }| {
            let file = mount.catalog.files.get(&hash)?.as_ref();
            Some(file.map(|file| file.open(*id, mount, &bytes.source, scheduler.handle())))
        })?
    }

    /// The head reads that look for `<name>.lip` in each loose folder, for an item that no index
    /// has.
    pub(crate) fn guess_loose_files(&self, id: ItemId, name: &str) -> Vec<HeadRead> {
        let mut files = Vec::from(lip::__private::path_spellings(name).map(|it| it + ".lip"));
        files.dedup();
        let mut head_reads = Vec::new();
        for StackEntry { id: number, mount, .. } in &self.stack {
            head_reads
                .extend(files.iter().filter_map(|file| mount.head_read_for_file(*number, file)));
            // A patch that deletes the item hides the mounts below it.
            if mount.catalog.deleted.contains(&(id, None)) {
                break;
            }
        }
        head_reads
    }

    /// A job that reads the head of the file `name`, if the mount is a loose folder.
    pub(crate) fn head_read_for_file(&self, id: MountId, name: &str) -> Option<HeadRead> {
        self.get(id)?.mount.head_read_for_file(id, name)
    }

    /// A job that reads the head of a copy's unit from its device.
    pub(crate) fn head_read_for_copy(&self, copy: &ItemCopy) -> Option<HeadRead> {
        self.head_read_for_file(copy.mount, &copy.unit.entry.name).or_else(|| {
            Some(HeadRead::archived(copy.mount, self.bytes_of(copy)?.clone(), copy.unit.clone()))
        })
    }

    pub(crate) fn is_loose(&self, id: MountId) -> bool {
        self.get(id).is_some_and(|it| it.mount.folder.is_some())
    }

    /// Queues the files that a head read has found, for [`install_next`](Self::install_next).
    pub(crate) fn queue_install(&mut self, output: HeadReadOutput) {
        if let Some(mounted) = self.stack.iter_mut().find(|it| it.id == output.mount) {
            mounted.has_forbidden |= output.was_forbidden;
        }
        self.found
            .extend(output.files.into_iter().map(|(name, found)| (output.mount, name, found)));
    }

    pub(crate) fn is_installing(&self) -> bool {
        self.install.is_some() || !self.found.is_empty()
    }

    /// Does one step of bringing the catalogs up to date, and returns any change that this completes.
    pub(crate) fn install_next(&mut self) -> Option<Installed> {
        let id = self.install.as_ref().map(|it| it.mount).or(self.found.front().map(|it| it.0))?;
        self.version += 1;
        let catalog = self.stack.iter_mut().find(|it| it.id == id).map(|it| &mut it.mount.catalog);
        let Some(install) = &mut self.install else {
            let (_, name, found) = self.found.pop_front()?;
            self.install = Install::begin(catalog?, id, &name, found);
            return None;
        };
        let installed = install.advance(catalog?)?;
        self.install = None;
        Some(installed)
    }
}
