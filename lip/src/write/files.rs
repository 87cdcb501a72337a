//! The files of one unit: the common one, and one for each language.

use super::{
    file::{Fit, ItemBytes, UnitFile},
    packing::Packing,
    types::UsedType,
};
use crate::{
    Error, ErrorKind, ItemId, Language, MemoryClass,
    format::{ItemRecord, content_hash},
};
use alloc::collections::BTreeMap;

pub(super) struct NewItem<'a> {
    pub(super) id: ItemId,
    pub(super) name: Option<&'a str>,
    pub(super) class: MemoryClass,
    pub(super) transient: bool,
    pub(super) language: Option<Language>,
    pub(super) fit: Fit,
}

#[derive(Default)]
pub(super) struct Files {
    pub(super) common: UnitFile,
    pub(super) localised: BTreeMap<Language, UnitFile>,
    pub(super) packing: Packing,
    pub(super) chunk_sizes: [Option<usize>; MemoryClass::ALL.len()],
}

impl Files {
    /// Checks that `id` is free in the file for `language`. An item is either common to all
    /// languages, or occurs at most once in each.
    pub(super) fn check_unused(
        &self,
        id: ItemId,
        language: Option<Language>,
    ) -> Result<(), ErrorKind> {
        let same_language =
            self.localised.iter().filter(|(other, _)| language.is_none_or(|own| own == **other));
        let mut files = same_language.map(|(_, file)| file).chain([&self.common]);
        if files.any(|file| file.ids.contains(&id) || file.redirects.contains_key(&id)) {
            Err(ErrorKind::DuplicateItem)
        } else {
            Ok(())
        }
    }

    /// Adds an item that is laid out for the target, and whose id is unused.
    pub(super) fn store(
        &mut self,
        new: &NewItem<'_>,
        item: ItemBytes<'_>,
        types: impl Iterator<Item = UsedType> + Clone,
    ) -> Result<(), Error> {
        if let Some(chunk) = self.chunk_sizes[new.class as usize] {
            item.geometry.check_fits(chunk)?;
        }
        let mut fresh = UnitFile::default();
        let file = match new.language {
            Some(language) => self.localised.get_mut(&language).unwrap_or(&mut fresh),
            None => &mut self.common,
        };
        file.types.add(types)?;
        let content = if self.packing.settings.is_some() { content_hash(item.bytes) } else { 0 };
        let record = ItemRecord::new(new.id, item.geometry, content, new.class, new.transient);
        file.add(record, new.name, item, new.fit, &mut self.packing);
        if let Some(language) = new.language {
            self.localised.entry(language).or_insert(fresh);
        }
        Ok(())
    }

    /// The file for `language`. An item of that language must have been stored, or the result is
    /// the common file.
    pub(super) fn of_language(&mut self, language: Option<Language>) -> &mut UnitFile {
        language.and_then(|it| self.localised.get_mut(&it)).unwrap_or(&mut self.common)
    }

    pub(super) fn all(&mut self) -> impl Iterator<Item = &mut UnitFile> {
        self.localised.values_mut().chain([&mut self.common])
    }

    pub(super) fn close_blocks(&mut self) {
        let files = self.localised.values_mut().chain([&mut self.common]);
        files.for_each(|file| file.close_all(&mut self.packing));
    }
}
