//! The list of a source's items, which is known without reading any of them.

use crate::inspect::text::name_order;
use lip::{
    FileRef, ItemId, Language, MemoryClass, Redirects, Target, TypeHash, value::json::Names,
};
use lip_tools::{Asset, Build, BuildItem, nearest_name};
use std::{collections::HashMap, path::Path, sync::OnceLock};

/// The type under which raw files are listed.
const RAW_FILE_TYPE: TypeHash = FileRef::TYPE_HASH;

/// Names one item of a document.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Key {
    pub(crate) id: ItemId,
    pub(crate) language: Option<Language>,
}

impl Key {
    pub(crate) fn common(id: ItemId) -> Self {
        Self { id, language: None }
    }

    pub(crate) fn of_item(item: BuildItem<'_>) -> Self {
        Self { id: item.id(), language: item.language() }
    }

    pub(crate) fn of(asset: Asset<'_>) -> Self {
        match asset {
            Asset::Item(item) => Self::of_item(item),
            Asset::File(file) => Self::common(file.entry().id()),
        }
    }
}

/// What kind of thing an entry is, which tells the source where to read it.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum EntryKind {
    Item,
    /// A raw file.
    Raw,
    /// The bytes of a file that is damaged as a whole.
    Damage,
    /// In the memory of a running game.
    Game,
}

#[derive(Clone)]
pub(crate) struct Entry {
    pub(crate) key: Key,
    /// The item's name, or its id if its unit is stripped.
    pub(crate) name: String,
    /// The item's size in memory, or a raw file's size, in bytes.
    pub(crate) size: u64,
    /// The size in bytes of one copy on disc.
    pub(crate) stored: u64,
    pub(crate) class: Option<MemoryClass>,
    /// The index of the mount that supplies the entry.
    pub(crate) mount: usize,
    pub(crate) kind: EntryKind,
}

impl Entry {
    /// The entry's name, followed by its language if it has one.
    pub(crate) fn title(&self) -> String {
        with_language(&self.name, self.key.language)
    }

    /// The text by which `lip-tools` finds this entry, even if another entry has the same name.
    pub(crate) fn unique_name(&self) -> String {
        if self.kind == EntryKind::Raw { self.name.clone() } else { self.key.id.to_string() }
    }
}

pub(crate) fn with_language(name: &str, language: Option<Language>) -> String {
    language.map_or_else(|| name.into(), |language| format!("{name} ({language})"))
}

/// What the window calls the file or folder at `path`.
pub(crate) fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).display().to_string()
}

/// The number and total size of the entries of one type.
pub(crate) struct TypeTotal {
    pub(crate) name: String,
    pub(crate) count: usize,
    pub(crate) size: u64,
}

#[derive(Default)]
pub(crate) struct Catalog {
    entries: Vec<Entry>,
    numbers: HashMap<Key, usize>,
    by_name: OnceLock<Vec<usize>>,
    types: HashMap<TypeHash, TypeTotal>,
    /// The name of each mount, from the lowest up. A game has none.
    pub(crate) mounts: Vec<String>,
    languages: Vec<Language>,
    pub(crate) names: Names,
    redirects: Redirects,
    /// The target of the source's units, if it has any.
    pub(crate) target: Option<Target>,
    /// A warning for the user about something other than damage.
    pub(crate) warning: Option<String>,
}

impl Catalog {
    pub(crate) fn of(build: &Build) -> Self {
        let (target, names, languages) = (build.target(), build.names(), build.languages());
        let mut catalog =
            Self { target, names, languages: Vec::from_iter(languages), ..Self::default() };
        for unit in build.sources().flat_map(|source| &source.contents().units) {
            catalog.redirects.add(unit.head());
            for (ty, _) in unit.head().types() {
                catalog
                    .add_type(ty, build.type_name(ty).map_or_else(|| ty.to_string(), String::from));
            }
        }
        catalog.mounts = build.sources().map(|source| file_name(source.path())).collect();
        let mount_of = |source| build.sources().take_while(|&it| !std::ptr::eq(it, source)).count();
        catalog.numbers.reserve(build.items().len());
        for (item, stored) in build.stored_sizes() {
            let entry = item.entry();
            let name = match entry.name {
                Some(name) if !name.is_empty() => name.into(),
                _ if entry.id.is_nameless() => "(the value)".into(),
                _ => entry.id.to_string(),
            };
            catalog.add(Entry {
                key: Key::of_item(item),
                name,
                size: entry.size as u64,
                stored,
                class: Some(entry.class),
                mount: mount_of(item.source()),
                kind: EntryKind::Item,
            });
        }
        for file in build.files() {
            let entry = file.entry();
            catalog.add_bytes(&entry.name, entry.size, mount_of(file.source()), EntryKind::Raw);
        }
        catalog
    }

    pub(crate) fn entries(&self) -> &[Entry] {
        &self.entries
    }

    pub(crate) fn get(&self, key: Key) -> Option<&Entry> {
        self.number_of(key).map(|number| &self.entries[number])
    }

    /// The index of an entry in [`entries`](Self::entries).
    pub(crate) fn number_of(&self, key: Key) -> Option<usize> {
        self.numbers.get(&key).copied()
    }

    /// The indices of all entries, sorted by name. The first call does the sorting.
    pub(crate) fn by_name(&self) -> &[usize] {
        self.by_name.get_or_init(|| {
            let mut numbers: Vec<_> = (0..self.entries.len()).collect();
            numbers.sort_by_cached_key(|&number| {
                let entry = &self.entries[number];
                (name_order(&entry.name), entry.key.language)
            });
            numbers
        })
    }

    /// The item `id` in each of its languages, with the common version first.
    pub(crate) fn versions(&self, id: ItemId) -> impl Iterator<Item = &Entry> {
        let languages = [None].into_iter().chain(self.languages.iter().copied().map(Some));
        languages.filter_map(move |language| self.get(Key { id, language }))
    }

    /// The entry that a reference in the item `from` leads to. The language of `from` is preferred.
    pub(crate) fn resolve(&self, id: ItemId, from: Key) -> Option<&Entry> {
        let others = self.languages.iter().copied().map(Some);
        let languages = [from.language, None].into_iter().chain(others);
        let mut ids = [id].into_iter().chain(self.redirects.ids_of(id).iter().copied());
        ids.find_map(|id| languages.clone().find_map(|language| self.get(Key { id, language })))
    }

    /// The name that is most similar to `name`, among the entries of the type `ty`.
    pub(crate) fn nearest(&self, ty: TypeHash, name: &str) -> Option<&str> {
        let entries = self.entries.iter().filter(|entry| entry.key.id.type_hash() == ty);
        nearest_name(name, entries.map(|entry| &*entry.name))
    }

    pub(crate) fn type_name(&self, ty: TypeHash) -> &str {
        self.types.get(&ty).map_or("", |total| &total.name)
    }

    /// The types that have entries, the largest total first.
    pub(crate) fn types(&self) -> Vec<(TypeHash, &TypeTotal)> {
        let used = self.types.iter().filter(|(_, total)| total.count > 0);
        let mut types: Vec<_> = used.map(|(&ty, total)| (ty, total)).collect();
        types.sort_by_key(|&(_, total)| (std::cmp::Reverse(total.size), &total.name));
        types
    }

    pub(crate) fn add_type(&mut self, ty: TypeHash, name: String) {
        self.types.entry(ty).or_insert(TypeTotal { name, count: 0, size: 0 });
    }

    /// Lists the bytes of a file that is damaged as a whole.
    pub(crate) fn add_damage(&mut self, name: &str, size: u64) {
        self.add_bytes(name, size, 0, EntryKind::Damage);
    }

    fn add_bytes(&mut self, name: &str, size: u64, mount: usize, kind: EntryKind) {
        self.add_type(RAW_FILE_TYPE, "raw bytes".into());
        let (key, name) = (Key::common(ItemId::new(RAW_FILE_TYPE, name)), name.into());
        self.add(Entry { key, name, size, stored: size, class: None, mount, kind });
    }

    /// Adds an entry, unless its key is listed already, as when several units have the same item.
    pub(crate) fn add(&mut self, entry: Entry) {
        if *self.numbers.entry(entry.key).or_insert(self.entries.len()) == self.entries.len() {
            if let Some(total) = self.types.get_mut(&entry.key.id.type_hash()) {
                total.count += 1;
                total.size = total.size.saturating_add(entry.size);
            }
            self.entries.push(entry);
        }
    }
}
