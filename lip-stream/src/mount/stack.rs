//! All that is mounted, and which mount supplies each item.

use super::{Look, Mount, RawFile, Seen, Unit};
use crate::{
    Scheduler,
    archive::{LoadList, name_hash},
    scheduler::Source,
};
use lip::{ItemEntry, ItemId, Language};
use std::sync::Arc;

/// One mount of a [`Loader`](crate::Loader).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MountId(u64);

/// The language whose items are loaded, and the one that fills its gaps.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Languages {
    pub(crate) primary: Option<Language>,
    pub(crate) fallback: Option<Language>,
}

/// One copy of an item.
#[derive(Clone)]
pub(crate) struct Place {
    pub(crate) mount: MountId,
    pub(crate) unit_number: u32,
    pub(crate) unit: Arc<Unit>,
    pub(crate) index: u32,
}

impl Place {
    pub(crate) fn item(&self) -> ItemEntry<'_> {
        self.unit.item(self.index)
    }

    /// Whether loading `other` would give the same.
    pub(crate) fn has_same_content(&self, other: &Self) -> bool {
        self.item().content_hash == other.item().content_hash
    }
}

/// A load list, and the mount whose units its runs mean.
#[derive(Clone)]
pub(crate) struct List {
    pub(crate) mount: MountId,
    pub(crate) list: Arc<LoadList>,
}

struct Mounted {
    id: MountId,
    mount: Mount,
    source: Source,
}

#[derive(Default)]
pub(crate) struct Mounts {
    /// The one that wins is first.
    stack: Vec<Mounted>,
    mounted: u64,
    pub(crate) languages: Languages,
}

impl Mounts {
    pub(crate) fn add(&mut self, mount: Mount) -> MountId {
        self.mounted += 1;
        let position = self.stack.partition_point(|it| it.mount.priority > mount.priority);
        let (id, source) = (MountId(self.mounted), Source::new(mount.device.clone()));
        self.stack.insert(position, Mounted { id, mount, source });
        id
    }

    pub(crate) fn remove(&mut self, id: MountId) -> Option<Mount> {
        let position = self.stack.iter().position(|it| it.id == id)?;
        Some(self.stack.remove(position).mount)
    }

    fn get(&self, id: MountId) -> Option<&Mount> {
        self.stack.iter().find(|it| it.id == id).map(|it| &it.mount)
    }

    pub(crate) fn unit(&self, mount: MountId, number: u32) -> Option<&Arc<Unit>> {
        self.get(mount)?.catalog.unit(number)
    }

    /// Where `place` is read from, unless its mount has gone or its unit has changed.
    pub(crate) fn source_of(&self, place: &Place) -> Option<&Source> {
        let Mounted { mount, source, .. } = self.stack.iter().find(|it| it.id == place.mount)?;
        let unit =
            mount.catalog.unit(place.unit_number).filter(|it| Arc::ptr_eq(it, &place.unit))?;
        Some(unit.source.as_ref().unwrap_or(source))
    }

    /// What a call to [`find`](Self::find) costs of a budget. It may search every mount.
    pub(crate) fn steps_to_find(&self) -> usize {
        2 + self.stack.len() / 8
    }

    /// The copies of the version of `id` that wins, all of which are in one mount.
    pub(crate) fn find(&self, id: ItemId) -> Vec<Place> {
        let Languages { primary, fallback } = self.languages;
        let places = self.find_in(id, &[primary, None]);
        if places.is_empty() && fallback.is_some() { self.find_in(id, &[fallback]) } else { places }
    }

    /// Searches from the top, and in each mount for `languages` in turn.
    fn find_in(&self, id: ItemId, languages: &[Option<Language>]) -> Vec<Place> {
        let mut is_deleted = [false; 2];
        for &Mounted { id: mount, mount: Mount { ref catalog, .. }, .. } in &self.stack {
            for (&language, is_deleted) in languages.iter().zip(&mut is_deleted) {
                if *is_deleted {
                    continue;
                }
                let rows = catalog.find(id).filter(|(unit, ..)| unit.entry.language == language);
                let mut places: Vec<_> = rows
                    .map(|(unit, unit_number, index)| Place {
                        mount,
                        unit_number,
                        unit: unit.clone(),
                        index,
                    })
                    .collect();
                if let Some(content) = places.first().map(|place| place.item().content_hash) {
                    // Only loose files can disagree.
                    places.retain(|place| place.item().content_hash == content);
                    return places;
                }
                *is_deleted = catalog.deleted.contains(&(id, language));
            }
        }
        Vec::new()
    }

    pub(crate) fn list(&self, name_hash: u64) -> Option<List> {
        self.stack.iter().find_map(
            |&Mounted { id: mount, mount: Mount { ref catalog, .. }, .. }| {
                Some(List { mount, list: catalog.lists.get(&name_hash)?.clone() })
            },
        )
    }

    pub(crate) fn file(&self, name: &str, scheduler: &Scheduler) -> Option<RawFile> {
        let hash = name_hash(name);
        self.stack.iter().find_map(|Mounted { mount, source, .. }| {
            let entry = mount.catalog.files.get(&hash)?.clone();
            Some(entry.map(|entry| RawFile {
                checksum: mount.folder.is_none().then_some(entry.checksum),
                entry,
                source: source.clone(),
                scheduler: scheduler.handle(),
            }))
        })?
    }

    /// Where `<name>.lip` could be, for an item that no index has.
    pub(crate) fn guesses(&self, id: ItemId, name: &str) -> Vec<Look> {
        let name = name.replace('\\', "/");
        let mut name = &*name;
        while let Some(rest) = name.strip_prefix('/').or(name.strip_prefix("./")) {
            name = rest;
        }
        let mut files = vec![format!("{name}.lip"), format!("{}.lip", name.to_ascii_lowercase())];
        files.dedup();
        let mut looks = Vec::new();
        for Mounted { id: number, mount, .. } in &self.stack {
            looks.extend(files.iter().filter_map(|file| mount.look_at_file(*number, file)));
            // No file is sought below a patch that hides the item.
            if mount.catalog.deleted.contains(&(id, None)) {
                break;
            }
        }
        looks
    }

    /// A look at a file, if `mount` is a loose folder.
    pub(crate) fn look_at_file(&self, id: MountId, name: &str) -> Option<Look> {
        self.get(id)?.look_at_file(id, name)
    }

    /// A look at the head that the unit of `place` has on its device.
    pub(crate) fn look_at(&self, place: &Place) -> Option<Look> {
        self.look_at_file(place.mount, &place.unit.entry.name).or_else(|| {
            Some(Look::archived(
                place.mount,
                self.get(place.mount)?.device.clone(),
                place.unit.clone(),
            ))
        })
    }

    pub(crate) fn is_loose(&self, id: MountId) -> bool {
        self.get(id).is_some_and(|mount| mount.folder.is_some())
    }

    pub(crate) fn learn(&mut self, seen: Seen) {
        if let Some(Mounted { mount, .. }) = self.stack.iter_mut().find(|it| it.id == seen.mount) {
            seen.units.into_iter().for_each(|(name, unit)| mount.catalog.set(&name, unit));
        }
    }
}
