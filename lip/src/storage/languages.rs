//! The storage's chain of languages, and the language files of loaded units. A loader uses the same
//! chain.
//!
//! Each localised item comes from the first language of the chain that has it. A language's index
//! in the chain is its rank, so a lower rank is better.

use super::{
    Admit, Storage, Unit,
    files::{Admission, UnitFile, admission},
};
use crate::{Error, ItemId, Language, MemoryClass, UnitHead};
use hashbrown::{HashMap, HashSet};
use std::{
    path::{Path, PathBuf},
    vec::Vec,
};

/// Where to find a unit's language files, so that the language can be changed later.
pub(super) struct LanguageSource {
    path: PathBuf,
    available: Vec<Language>,
    class: Option<MemoryClass>,
}

/// A unit's file for one language.
pub(super) struct LanguageFile {
    pub(super) rank: usize,
    file: UnitFile,
    /// The items that the unit also has in a language of a better rank.
    outranked: HashSet<ItemId>,
}

impl LanguageSource {
    /// `None` for a unit without languages.
    pub(super) fn of(path: &Path, head: &UnitHead, class: Option<MemoryClass>) -> Option<Self> {
        let available: Vec<_> = head.languages().collect();
        let path = std::path::absolute(path).unwrap_or_else(|_| path.into());
        (!available.is_empty()).then_some(Self { path, available, class })
    }

    /// Reads the head of the unit's file for each of `languages` that the unit has.
    pub(super) fn open(&self, languages: &[Language]) -> Result<Vec<LanguageFile>, Error> {
        let (mut files, mut seen) = (Vec::new(), HashSet::new());
        for (rank, language) in languages.iter().enumerate() {
            if self.available.contains(language) {
                let file = UnitFile::closed(language.file_for(&self.path), self.class)?;
                let outranked = file.ids().filter(|&id| !seen.insert(id)).collect();
                files.push(LanguageFile { rank, file, outranked });
            }
        }
        Ok(files)
    }
}

impl Storage {
    /// Chooses which language files `load_file` loads, and swaps those of the loaded units.
    ///
    /// Items that `language` lacks come from `fallback`. References keep working, and items that
    /// are common to all languages are not touched. Until this is called, no language is loaded. A
    /// loader that owns the storage switches language at its next update.
    ///
    /// # Errors
    /// If a file cannot be loaded, or there is no room for the new items beside the old. The
    /// storage then keeps its language.
    pub fn set_language(
        &mut self,
        language: Language,
        fallback: Option<Language>,
    ) -> Result<(), Error> {
        self.set_languages([language].into_iter().chain(fallback))
    }

    /// As [`set_language`](Self::set_language), for a chain such as `de-AT`, `de`, `en`. Each item
    /// comes from the first language that has it.
    ///
    /// # Errors
    /// As for [`set_language`](Self::set_language).
    pub fn set_languages(
        &mut self,
        chain: impl IntoIterator<Item = Language>,
    ) -> Result<(), Error> {
        let mut seen = HashSet::new();
        let languages: Vec<_> = chain.into_iter().filter(|&it| seen.insert(it)).collect();
        let mut files = Vec::new();
        for (&owner, unit) in &self.units {
            if let Some(language_source) = &unit.language_source {
                files.extend(
                    language_source.open(&languages)?.into_iter().map(|file| (owner, file)),
                );
            }
        }
        files.sort_by_key(|(_, file)| file.rank);
        let mut best_ranks = HashMap::new();
        for (_, LanguageFile { rank, file, .. }) in &files {
            for id in file.ids() {
                best_ranks.entry(id).or_insert(*rank);
            }
        }
        let best_ranks = &best_ranks;
        let sources = files.iter().map(|(_, LanguageFile { rank, file, outranked })| {
            admission(file, move |id| match best_ranks[&id] == *rank {
                true => Admit::Replace,
                false if outranked.contains(&id) => Admit::Skip,
                false => Admit::Keep,
            })
        });
        let loaded = self.load_files(&sources.collect::<Vec<_>>())?;

        let mut old = Unit::default();
        self.units.values_mut().for_each(|unit| old.localised.append(&mut unit.localised));
        for (&(owner, LanguageFile { rank, .. }), (_, file)) in files.iter().zip(loaded) {
            self.units.entry(owner).and_modify(|unit| unit.localised.push(Unit { rank, ..file }));
        }
        self.languages = languages;
        self.drop_unit(&old);
        self.reclaim();
        Ok(())
    }

    /// The language that was last set.
    #[must_use]
    pub fn language(&self) -> Option<Language> {
        self.languages.first().copied()
    }

    /// The language that was last set, followed by its fallbacks.
    #[must_use]
    pub fn languages(&self) -> &[Language] {
        &self.languages
    }

    /// Decides how each localised item of a new unit is admitted. A loaded item is replaced if
    /// another unit has supplied it in a worse language than this unit has.
    pub(super) fn admit_localised<'a>(
        &self,
        files: &'a [LanguageFile],
        admit: &'a (dyn Fn(ItemId) -> Admit + Sync),
    ) -> Vec<Admission<'a>> {
        let admit_file = |LanguageFile { rank, file, outranked }: &'a LanguageFile| {
            let is_last = rank + 1 == self.languages.len();
            let mut kept: HashSet<_> = HashSet::new();
            if *rank > 0 {
                kept.extend(file.ids().filter(|&id| is_last || self.contains(id)));
            }
            if !is_last && !kept.is_empty() {
                let localised = self.units.values().flat_map(|unit| &unit.localised);
                let (better, worse): (Vec<_>, Vec<_>) = localised.partition(|it| it.rank <= *rank);
                let ids = |files: Vec<&Unit>| -> HashSet<_> {
                    let holds = files.into_iter().flat_map(Unit::holds);
                    holds.filter_map(|hold| Some(self.ledger.id(self.ledger.held(hold)?))).collect()
                };
                let only_in_worse_languages = &ids(worse) - &ids(better);
                kept = &kept - &only_in_worse_languages;
            }
            admission(file, move |id| match admit(id) {
                _ if outranked.contains(&id) => Admit::Skip,
                Admit::Strict if kept.contains(&id) => Admit::Keep,
                Admit::Strict => Admit::Replace,
                admit => admit,
            })
        };
        files.iter().map(admit_file).collect()
    }
}
