//! Compares two builds by value, and says what a patch between them would hold.

use crate::{Asset, Build, BuildFile, BuildItem, ItemReader, PatchReason, SourceKind};
use lip::{
    Error,
    value::{self, OwnedValue},
};
use lip_pack::__private::UnitTypes;
use lip_stream::archive::LoadList;
use std::collections::{HashMap, HashSet};

/// One way in which a new build differs from an old one.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Difference<'a> {
    /// Only the new build has this item or raw file.
    Added(Asset<'a>),
    /// Only the old build has this item or raw file.
    Removed(Asset<'a>),
    /// The item's memory class differs, or the item is transient in only one of the builds.
    Placement(BuildItem<'a>),
    /// The bytes of a raw file differ, or the bytes of an item that has no schema to compare it by.
    Bytes(Asset<'a>),
    /// The item's value differs. [`lip::value::diff`] lists the changes.
    #[non_exhaustive]
    Values {
        /// The item in the new build, or in the old build if the new one has stripped its name.
        item: BuildItem<'a>,
        /// The value in the old build.
        old: &'a OwnedValue,
        /// The value in the new build.
        new: &'a OwnedValue,
    },
    /// A load list was added or removed, or its roots or items differ. Load lists are compared only
    /// if both builds are archives.
    #[non_exhaustive]
    List {
        /// The list in the old build, or `None` if it was added.
        old: Option<&'a LoadList>,
        /// The list in the new build, or `None` if it was removed.
        new: Option<&'a LoadList>,
    },
}

/// An item or a raw file that a patch must hold.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct PatchPart<'a> {
    /// The item or raw file in the new build.
    pub asset: Asset<'a>,
    /// Why the patch must hold it.
    pub reason: PatchReason,
    /// The stored size in bytes.
    pub size: u64,
}

impl Build {
    /// Calls `visit` for each difference between this build and `new`.
    ///
    /// Items are matched by id and language, and members by name. So a different target,
    /// compression, layout or stripping is not a difference.
    ///
    /// ```
    /// use lip_tools::{Build, Difference};
    ///
    /// # let folder = tempfile::tempdir()?;
    /// # let save = |file: &str, items: &[&str]| {
    /// #     let (path, mut unit) = (folder.path().join(file), lip::UnitWriter::new(lip::Target::HOST));
    /// #     for name in items {
    /// #         unit.add(name, &lip::Block::<16>::from([7; 100]))?;
    /// #     }
    /// #     unit.save(&path).map(|()| path)
    /// # };
    /// # let (old, new) = (save("old.lip", &["wall"])?, save("new.lip", &["wall", "gate"])?);
    /// let mut added = Vec::new();
    /// Build::open(old)?.compare(&Build::open(new)?, |difference| {
    ///     if let Difference::Added(asset) = difference {
    ///         added.push(asset.title());
    ///     }
    ///     Ok::<_, lip::Error>(())
    /// })?;
    /// assert_eq!(added, ["gate"]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// If an item that may differ cannot be read, or `visit` fails.
    pub fn compare<E: From<Error>>(
        &self,
        new: &Self,
        mut visit: impl FnMut(Difference<'_>) -> Result<(), E>,
    ) -> Result<(), E> {
        // A single unit is cheap to read in full, and doing so finds any damage in it.
        let reads_all = new.sources().all(|source| source.kind() == SourceKind::Unit);
        let mut readers = [ItemReader::default(), ItemReader::default()];
        for (item, reason) in self.reasons(new) {
            match self.item(item.id(), item.language()) {
                None => visit(Difference::Added(Asset::Item(item)))?,
                Some(old) if reason.is_some() || reads_all => {
                    compare_items([old, item], &mut readers, &mut visit)?
                }
                Some(_) => {}
            }
        }
        for item in self.items().filter(|it| new.item(it.id(), it.language()).is_none()) {
            visit(Difference::Removed(Asset::Item(item)))?;
        }
        for file in new.files() {
            match self.file_reason(file)? {
                Some(PatchReason::Added) => visit(Difference::Added(Asset::File(file)))?,
                Some(_) => visit(Difference::Bytes(Asset::File(file)))?,
                None => {}
            }
        }
        for file in self.files().filter(|file| new.file(&file.entry().name).is_none()) {
            visit(Difference::Removed(Asset::File(file)))?;
        }
        if [self, new].iter().all(|it| it.sources().next().is_some_and(|it| it.archive().is_some()))
        {
            self.compare_lists(new, &mut visit)?;
        }
        Ok(())
    }

    fn compare_lists<E>(
        &self,
        new: &Self,
        visit: &mut impl FnMut(Difference<'_>) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut unmatched: HashMap<_, _> = self.lists().map(|it| (it.0.name_hash, it)).collect();
        for (list, contents) in new.lists() {
            let old = unmatched.remove(&list.name_hash);
            let is_same = old
                .is_some_and(|(old, old_contents)| contents.is_same_list(list, old_contents, old));
            if !is_same {
                visit(Difference::List { old: old.map(|it| it.0), new: Some(list) })?;
            }
        }
        let mut gone = self.lists().filter(|(list, _)| unmatched.contains_key(&list.name_hash));
        gone.try_for_each(|(list, _)| visit(Difference::List { old: Some(list), new: None }))
    }

    /// Lists the items and raw files that a patch from this build to `new` must hold, largest
    /// first. Items are compared by their table entries, so none is read.
    ///
    /// # Errors
    /// If a raw file of a folder cannot be read.
    pub fn patch_to<'a>(&self, new: &'a Self) -> Result<Vec<PatchPart<'a>>, Error> {
        let items: Vec<_> = self.reasons(new).zip(new.stored_sizes()).collect();
        let common = items
            .iter()
            .filter(|((item, reason), _)| item.language().is_none() && reason.is_some());
        let common: HashSet<_> = common.map(|((item, _), _)| item.id()).collect();
        let mut parts = Vec::new();
        for ((item, reason), (_, size)) in items {
            let reason = reason.or(common.contains(&item.id()).then_some(PatchReason::Language));
            parts.extend(reason.map(|reason| PatchPart { asset: Asset::Item(item), reason, size }));
        }
        for file in new.files() {
            let (asset, size) = (Asset::File(file), file.entry().size);
            parts.extend(self.file_reason(file)?.map(|reason| PatchPart { asset, reason, size }));
        }
        parts.sort_by_key(|part| std::cmp::Reverse(part.size));
        Ok(parts)
    }

    /// Each item of `new`, with the reason why a patch must hold it, or `None` if it loads
    /// identically from this build.
    fn reasons<'a>(
        &self,
        new: &'a Self,
    ) -> impl Iterator<Item = (BuildItem<'a>, Option<PatchReason>)> {
        let mut last: Option<(&_, UnitTypes<'_>)> = None;
        new.items().map(move |item| {
            last.take_if(|(unit, _)| !std::ptr::eq(*unit, item.unit()));
            let (_, types) = last.get_or_insert_with(|| (item.unit(), UnitTypes::of(item.unit())));
            let reason = match self.item(item.id(), item.language()) {
                Some(old) => types.reason(&item.entry(), old.unit(), &old.entry()),
                None => Some(PatchReason::Added),
            };
            (item, reason)
        })
    }

    fn file_reason(&self, new: BuildFile<'_>) -> Result<Option<PatchReason>, Error> {
        let Some(old) = self.file(&new.entry().name) else { return Ok(Some(PatchReason::Added)) };
        let is_same = old.entry().size == new.entry().size
            && old.source.checksum(old.index)? == new.source.checksum(new.index)?;
        Ok((!is_same).then_some(PatchReason::Content))
    }
}

fn compare_items<E: From<Error>>(
    [old_item, new_item]: [BuildItem<'_>; 2],
    [old_reader, new_reader]: &mut [ItemReader; 2],
    visit: &mut impl FnMut(Difference<'_>) -> Result<(), E>,
) -> Result<(), E> {
    let (old, new) = (old_reader.read(old_item)?, new_reader.read(new_item)?);
    let item = if new.name().is_some() { new_item } else { old_item };
    if (old.class, old.transient) != (new.class, new.transient) {
        visit(Difference::Placement(item))?;
    }
    let (Ok(before), Ok(after)) = (old.value(), new.value()) else {
        return if old.bytes() == new.bytes() {
            Ok(())
        } else {
            visit(Difference::Bytes(Asset::Item(item)))
        };
    };
    let mut changes = value::diff(before.root(), after.root()).map_err(|it| new_item.blame(it))?;
    if changes.next().is_some() {
        visit(Difference::Values { item, old: before, new: after })?;
    }
    Ok(())
}
