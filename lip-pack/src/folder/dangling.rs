//! Finds the references that lead out of a folder, and names for their targets.

use crate::{PackError, limits::MAX_LISTED_REFERENCES};
use lip::{__private::nearest, FileRef, ItemId, value::UnitItem};
use lip_stream::{
    Archive,
    archive::{Contents, FileEntry, UnitEntry},
};
use std::{collections::HashSet, fmt, path::Path};

/// A `Ref`, `SoftRef` or `FileRef` to something that is not being packed.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DanglingReference {
    /// The unit that has the reference.
    pub file: String,
    /// The name of the item that has it, or its id if the unit is stripped.
    pub item: String,
    /// The path of the member.
    pub member: String,
    /// The member's type, such as `SoftRef<Texture>`.
    pub ty: String,
    /// The missing item.
    pub target: ItemId,
    /// The name that the reference was written with. A stripped unit holds only its hashes. It is then
    /// known if they fit a name in the folder or in an earlier archive, also without its extension
    /// or its first folders.
    pub target_name: Option<String>,
    /// The name in the folder that was probably meant.
    pub nearest_name: Option<String>,
}

/// The dangling references of a folder. `Display` gives a line for each.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Dangling {
    /// Up to [`MAX_LISTED_REFERENCES`] of them, in the order of their files.
    pub first: Vec<DanglingReference>,
    /// How many there are.
    pub count: usize,
}

/// The ids that references may have: of the items, their earlier names and the raw files.
#[must_use]
pub fn ids_of(contents: &Contents) -> HashSet<ItemId> {
    let heads = contents.units.iter().map(UnitEntry::head);
    let items = heads
        .flat_map(|it| it.items().map(|item| item.id).chain(it.redirects().map(|(old, _)| old)));
    items.chain(contents.files.iter().map(FileEntry::id)).collect()
}

/// The name in `source` that is nearest to that of the missing `target`, of those of its type.
fn nearest_name(source: &Contents, target: ItemId, name: &str) -> Option<String> {
    let items = source.units.iter().flat_map(|unit| unit.head().items());
    let items = items.filter(|it| it.id.type_hash() == target.type_hash()).filter_map(|it| it.name);
    let files = source.files.iter().filter(|_| target.type_hash() == FileRef::TYPE_HASH);
    let others = items.chain(files.map(|file| &*file.name));
    // A lower layer may have the very item that a patch has deleted.
    let others = others.filter(|other| ItemId::hash_of(other) != target.name_hash());
    nearest(name, others).map(String::from)
}

impl Dangling {
    /// Notes the references of `item` that are to none of `ids`. Without a schema, it finds none.
    #[doc(hidden)] // For `lip-tools`.
    pub fn check(&mut self, file: &str, item: &UnitItem, ids: &HashSet<ItemId>) {
        let Ok(value) = item.value() else { return };
        for (value, target) in value.references().filter(|(_, id)| !ids.contains(id)) {
            self.count += 1;
            if self.count > MAX_LISTED_REFERENCES {
                continue;
            }
            self.first.push(DanglingReference {
                file: file.into(),
                item: item.name().map_or_else(|| item.id().to_string(), String::from),
                member: value.path().to_string(),
                ty: value.ty().name.clone(),
                target,
                target_name: value.reference_name().map(String::from),
                nearest_name: None,
            });
        }
    }

    /// Adds those of a `later` file.
    #[doc(hidden)] // For `lip-tools`.
    pub fn append(&mut self, later: Self) {
        self.count += later.count;
        self.first.extend(later.first);
        self.first.truncate(MAX_LISTED_REFERENCES);
    }

    /// Refuses these unless they are allowed. It looks for the targets' names in `source`, in
    /// `earlier` archives, and in the one that is about to be replaced at `output`.
    pub(super) fn refuse_unless_allowed(
        mut self,
        are_allowed: bool,
        source: &Contents,
        earlier: &[&Archive],
        output: &Path,
    ) -> Result<Self, PackError> {
        if self.count == 0 {
            return Ok(self);
        }
        let replaced = output.is_file().then(|| Archive::open(output).ok()).flatten();
        let earlier = earlier.iter().copied().chain(&replaced).map(Archive::contents);
        self.find_names(&[source], &earlier.collect::<Vec<_>>());
        if are_allowed { Ok(self) } else { Err(PackError::Dangling(self)) }
    }

    /// Looks in `all` for the names that were probably meant, and also in `earlier` builds for the names
    /// of the targets.
    #[doc(hidden)] // For `lip-tools`.
    pub fn find_names(&mut self, all: &[&Contents], earlier: &[&Contents]) {
        if self.first.iter().any(|it| it.target_name.is_none()) {
            for name in all.iter().chain(earlier).copied().flat_map(names).flat_map(shorter_forms) {
                let hash = ItemId::hash_of(name);
                for reference in self.first.iter_mut().filter(|it| it.target.name_hash() == hash) {
                    reference.target_name.get_or_insert_with(|| name.into());
                }
            }
        }
        for it in &mut self.first {
            let Some(name) = &it.target_name else { continue };
            it.nearest_name =
                all.iter().find_map(|contents| nearest_name(contents, it.target, name));
        }
    }
}

fn names(contents: &Contents) -> impl Iterator<Item = &str> {
    let items = contents.units.iter().flat_map(|it| it.head().items()).filter_map(|it| it.name);
    let deleted = contents.deleted_items.iter().map(|item| &*item.name);
    items.chain(deleted).chain(contents.entry_names().map(String::as_str))
}

/// `name` itself, and what is left without its extension or its first folders.
fn shorter_forms(name: &str) -> impl Iterator<Item = &str> {
    let stem = name.rsplit_once('.').map(|(stem, _)| stem);
    [name].into_iter().chain(stem).flat_map(|name| {
        [name].into_iter().chain(name.match_indices('/').map(|(at, _)| &name[at + 1..]))
    })
}

impl fmt::Display for DanglingReference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { file, item, member, ty, target, target_name, nearest_name } = self;
        write!(f, "{file}: item {item:?}: {member} is a {ty} to ")?;
        match target_name {
            Some(name) => write!(f, "{name:?}"),
            None => write!(f, "{target}"),
        }?;
        if let Some(name) = nearest_name {
            write!(f, "; the nearest name is {name:?}")?;
        }
        Ok(())
    }
}

impl fmt::Display for Dangling {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "references to items that the folder lacks: {}", self.count)?;
        self.first.iter().try_for_each(|reference| write!(f, "\n  {reference}"))
    }
}
