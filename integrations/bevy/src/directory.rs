//! A snapshot of the names in the mounts, for the tasks that read assets.

use bevy_platform::collections::HashMap;
use lip::{__private::nearest, ItemId};
use lip_stream::{Loader, MountedItem, RawFile};
use std::{
    borrow::Cow,
    collections::BTreeSet,
    path::{Component, Path, PathBuf},
    sync::OnceLock,
};

/// A type of item that loads as an asset.
#[derive(Clone, Copy)]
pub(crate) struct ItemKind {
    pub(crate) list: fn(&Loader) -> Vec<MountedItem>,
    /// None for a game's own type, whose loader Bevy finds by the type of the handle.
    pub(crate) cooked: Option<&'static CookedKind>,
}

/// The asset loader for a type of cooked item, and Bevy's loader that it takes the place of.
pub(crate) struct CookedKind {
    pub(crate) loader: fn() -> &'static str,
    pub(crate) source_loader: fn() -> &'static str,
    /// A `.meta` file that names `loader`.
    pub(crate) default_meta: fn() -> &'static [u8],
}

pub(crate) enum Entry {
    File(RawFile),
    Item { item: MountedItem, cooked: Option<&'static CookedKind> },
}

impl Entry {
    /// The entry's name. An item of a stripped unit has none.
    pub(crate) fn name(&self) -> Option<&str> {
        match self {
            Self::File(file) => Some(file.name()),
            Self::Item { item, .. } => item.name.as_deref(),
        }
    }

    /// The name under which a folder lists the entry. A game's own items are not listed, because
    /// Bevy could not choose a loader for them.
    fn listed_name(&self) -> Option<&str> {
        let name = self.name().filter(|_| !matches!(self, Self::Item { cooked: None, .. }))?;
        (!is_meta(name)).then_some(name)
    }
}

#[derive(Default)]
pub(crate) struct Directory {
    entries: HashMap<u64, Entry>,
    /// Bevy asks for the `.meta` of every asset, and most games have none.
    has_meta_files: bool,
    /// The children of each folder, by the hash of its name.
    folders: OnceLock<HashMap<u64, BTreeSet<String>>>,
    /// Why each mount that is missing could not be opened.
    failed_mounts: Vec<String>,
}

impl Directory {
    pub(crate) fn new(loader: &Loader, kinds: &[ItemKind], failed_mounts: Vec<String>) -> Self {
        let files = loader.files();
        let has_meta_files = files.iter().any(|file| is_meta(file.name()));
        let files = files.into_iter();
        let mut entries: HashMap<_, _> =
            files.map(|file| (ItemId::hash_of(file.name()), Entry::File(file))).collect();
        for &ItemKind { list, cooked } in kinds {
            for item in list(loader) {
                if item.name.as_deref().is_some_and(is_within_model) {
                    continue;
                }
                let hash = item.id.name_hash();
                let wins = entries.get(&hash).is_none_or(|rival| match rival {
                    Entry::File(file) => {
                        cooked.is_some() && loader.overrides(item.mount, file.mount())
                    }
                    Entry::Item { .. } => false,
                });
                if wins {
                    entries.insert(hash, Entry::Item { item, cooked });
                }
            }
        }
        Self { entries, has_meta_files, folders: OnceLock::new(), failed_mounts }
    }

    pub(crate) fn get(&self, name: &str) -> Option<&Entry> {
        self.entries.get(&ItemId::hash_of(name))
    }

    pub(crate) fn meta_of(&self, name: &str) -> Option<&RawFile> {
        match self.has_meta_files.then(|| self.get(&format!("{name}.meta")))?? {
            Entry::File(file) => Some(file),
            Entry::Item { .. } => None,
        }
    }

    pub(crate) fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.entries.values()
    }

    pub(crate) fn children(&self, folder: &str) -> Option<&BTreeSet<String>> {
        self.folders.get_or_init(|| self.list_folders()).get(&ItemId::hash_of(folder))
    }

    fn list_folders(&self) -> HashMap<u64, BTreeSet<String>> {
        let mut folders = HashMap::<_, BTreeSet<String>>::from([(ItemId::hash_of(""), [].into())]);
        for mut child in self.entries().filter_map(Entry::listed_name) {
            while !child.is_empty() {
                let parent = child.rsplit_once('/').map_or("", |(parent, _)| parent);
                let siblings = folders.entry(ItemId::hash_of(parent)).or_default();
                siblings.insert(child.into());
                child = parent;
            }
        }
        // Two mounts may spell one folder in different cases.
        for children in folders.values_mut() {
            let mut seen = BTreeSet::new();
            children.retain(|child| seen.insert(ItemId::hash_of(child)));
        }
        folders
    }

    /// What Bevy prints after "Path not found: ". Its error has no other place for a cause.
    pub(crate) fn explain_absence(&self, name: &str) -> PathBuf {
        let mut message = format!("{name} is in no mount");
        if let Some(meant) = nearest(name, self.entries().filter_map(Entry::name)) {
            message += &format!("\n  the nearest name is {meant:?}");
        }
        for failure in &self.failed_mounts {
            message += &format!("\n  a mount is missing: {failure}");
        }
        message.into()
    }
}

fn is_meta(name: &str) -> bool {
    name.rsplit_once('.').is_some_and(|(_, extension)| extension.eq_ignore_ascii_case("meta"))
}

/// Whether an item is an image within a model, which has a label and no path of its own.
pub(crate) fn is_within_model(name: &str) -> bool {
    name.contains("#Image")
}

/// The name that the mounts know an asset by. A `..` that leaves them stays.
pub(crate) fn name_of(path: &Path) -> Cow<'_, str> {
    let name = path.to_string_lossy();
    if !name.split(['/', '\\']).any(|part| matches!(part, "" | "." | "..")) {
        return name;
    }
    let mut parts = Vec::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if parts.last().is_some_and(|last| last != "..") => {
                parts.pop();
            }
            _ => parts.push(part.as_os_str().to_string_lossy()),
        }
    }
    parts.join("/").into()
}
