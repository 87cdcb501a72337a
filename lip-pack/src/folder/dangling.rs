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
    /// The name of the item that has the reference, or its id if the unit is stripped.
    pub item: String,
    /// The path of the member.
    pub member: String,
    /// The member's type, such as `SoftRef<Texture>`.
    pub ty: String,
    /// The missing item.
    pub target: ItemId,
    /// The target's name as the reference was written.
    ///
    /// A stripped unit holds only the name's hash. The name is then known only if the hash matches
    /// a name in the folder or in an earlier archive. Those names are also tried without their
    /// extension and their leading folders.
    pub target_name: Option<String>,
    /// The name in the folder that was probably meant.
    pub nearest_name: Option<String>,
    /// Whether the folder has the target's name, but for an asset of another type.
    pub has_other_type: bool,
}

/// The dangling references of a folder. `Display` gives a line for each.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Dangling {
    /// The first [`MAX_LISTED_REFERENCES`] references, in the order of their files.
    pub first: Vec<DanglingReference>,
    /// The number of dangling references, including those that are not listed.
    pub count: usize,
}

/// The ids that a reference into `contents` may have: of items, their former names, and raw files.
#[must_use]
pub fn ids_of(contents: &Contents) -> HashSet<ItemId> {
    let heads = contents.units.iter().map(UnitEntry::head);
    let items = heads
        .flat_map(|it| it.items().map(|item| item.id).chain(it.redirects().map(|(old, _)| old)));
    items.chain(contents.files.iter().map(FileEntry::id)).collect()
}

/// The name in `source` that is closest to `name`, among the assets of the same type as `target`.
fn nearest_name(source: &Contents, target: ItemId, name: &str) -> Option<String> {
    let items = source.units.iter().flat_map(|unit| unit.head().items());
    let items = items.filter(|it| it.id.type_hash() == target.type_hash()).filter_map(|it| it.name);
    let files = source.files.iter().filter(|_| target.type_hash() == FileRef::TYPE_HASH);
    let others = items.chain(files.map(|file| &*file.name));
    // A lower layer may have the very item that a patch has deleted. Do not suggest that item.
    let others = others.filter(|other| ItemId::hash_of(other) != target.name_hash());
    nearest(name, others).map(String::from)
}

impl Dangling {
    /// Records the references of `item` whose targets are not in `ids`. It finds none if the item
    /// has no schema.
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
                has_other_type: false,
            });
        }
    }

    /// Appends the dangling references of a `later` file.
    #[doc(hidden)] // For `lip-tools`.
    pub fn append(&mut self, later: Self) {
        self.count += later.count;
        self.first.extend(later.first);
        self.first.truncate(MAX_LISTED_REFERENCES);
    }

    /// Fails if there are dangling references, unless they `are_allowed`. Either way, it looks up
    /// the targets' names in `source`, in the `earlier` archives, and in the old archive at
    /// `output`.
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

    /// Fills in the names of stripped targets from `all` and `earlier`, and suggests a nearest name
    /// from `all`.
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
        let ids = all.iter().filter(|_| !self.first.is_empty()).flat_map(|it| ids_of(it));
        for id in Vec::from_iter(ids) {
            for it in &mut self.first {
                it.has_other_type |= id.name_hash() == it.target.name_hash() && id != it.target;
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
        let Self { file, item, member, ty, target, target_name, nearest_name, has_other_type } =
            self;
        write!(f, "{file}: item {item:?}: {member} is a {ty} to ")?;
        match target_name {
            Some(name) => write!(f, "{name:?}"),
            None => write!(f, "{target}"),
        }?;
        if *has_other_type {
            f.write_str("; the asset of that name has another type")?;
        } else if let Some(name) = nearest_name {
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
