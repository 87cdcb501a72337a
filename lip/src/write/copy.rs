//! Copies items and settings from other units.

use super::{Fit, ItemOptions, UnitWriter, file::ItemBytes, files::NewItem, types::UsedType};
use crate::{
    Error, ErrorKind, Language, Target, UnitHead,
    format::Settings,
    value::{Body, UnitItem},
};
use alloc::vec::Vec;

impl UnitWriter {
    /// An empty unit for `target` that copies its other settings from `head`: the compression, the
    /// block size, the list of languages, and whether it is stripped. Any sections of a later
    /// release are kept too.
    #[must_use]
    pub fn like(head: &UnitHead, target: Target) -> Self {
        let (settings, languages) = (head.view().settings(), head.languages().collect());
        let mut unit = Self::with_settings(target, settings, head.is_stripped(), languages);
        unit.files.common.unknown_sections = head.view().unknown_sections().into();
        unit
    }

    /// Records that the unit has a file for each of `languages`, which another writer writes.
    #[doc(hidden)] // For `lip-tools`.
    #[must_use]
    pub fn with_language_files(mut self, languages: impl IntoIterator<Item = Language>) -> Self {
        self.external_languages = languages.into_iter().collect();
        self
    }

    /// An empty unit with these settings. With `None`, it has the form that
    /// [`to_bytes`](crate::to_bytes) writes.
    pub(crate) fn with_settings(
        target: Target,
        settings: Option<Settings>,
        stripped: bool,
        languages: Vec<Language>,
    ) -> Self {
        let mut unit = Self::new(target);
        unit.files.packing.settings = settings;
        unit.stripped = stripped;
        unit.external_languages = languages;
        unit
    }

    /// A unit in the form that [`to_bytes`](crate::to_bytes) writes, but with a schema.
    pub(crate) fn single_value(target: Target) -> Self {
        Self::with_settings(target, None, false, Vec::new())
    }

    /// Stores further blocks with the compression or codec, and the block size, of the unit that
    /// has `head`.
    #[doc(hidden)] // For `lip-pack`.
    #[must_use]
    pub fn blocks_like(mut self, head: &UnitHead) -> Self {
        let raw = Settings::new(Settings::SINGLE_VALUE.method, Self::DEFAULT_BLOCK_SIZE);
        self.files.packing.settings = Some(head.view().settings().unwrap_or(raw));
        self
    }

    pub(crate) fn has_block_size_of(&self, head: &UnitHead) -> bool {
        let theirs = head.view().settings().unwrap_or(Settings::SINGLE_VALUE);
        self.files.packing.effective().block_size == theirs.block_size
    }

    /// Adds an item that a [`UnitReader`](crate::value::UnitReader) has read or a tool has made,
    /// and converts the item if it is for another target. If the item has no schema, this unit is
    /// written without one.
    ///
    /// An unchanged block is not compressed again if this unit has the same compression. To
    /// benefit, copy each small item right after reading it, because the reader keeps only its
    /// latest block.
    ///
    /// # Errors
    /// If the unit has the item already or another version of its type, or the item needs
    /// converting and has no schema.
    pub fn copy(&mut self, item: &UnitItem) -> Result<(), Error> {
        self.copy_as(item, Fit::BlockSize)
    }

    /// As [`copy`](Self::copy), with options for this item, such as its language.
    ///
    /// # Errors
    /// As for [`copy`](Self::copy).
    pub fn copy_with(&mut self, item: &UnitItem, options: ItemOptions) -> Result<(), Error> {
        self.copy_item(item, options, Fit::BlockSize)
    }

    pub(crate) fn copy_as(&mut self, item: &UnitItem, fit: Fit) -> Result<(), Error> {
        self.copy_item(item, ItemOptions::new(), fit)
    }

    fn copy_item(&mut self, item: &UnitItem, options: ItemOptions, fit: Fit) -> Result<(), Error> {
        let new = NewItem {
            id: item.id(),
            name: item.name(),
            class: options.class.or(self.class).unwrap_or(item.class),
            transient: options.transient.unwrap_or(item.transient),
            language: options.language,
            fit,
        };
        for id in item.former_ids().chain([new.id]) {
            self.files.check_unused(id, new.language).map_err(|kind| item.blame(kind.into()))?;
        }
        let original = item.original.blocks();
        let add = || match &item.body {
            Body::Checked(value) => {
                if self.checks_ranges {
                    value.root().check_ranges()?;
                }
                let value = value.to_target(self.target)?;
                let roots = value.data().implementors.iter().copied().chain([value.data().root()]);
                let types = roots.map(|root| UsedType::Described(value.schema().clone(), root));
                let (bytes, geometry) = (value.bytes(), value.data().geometry());
                let arrays = &value.data().arrays(value.schema());
                self.files.store(&new, ItemBytes { bytes, geometry, arrays, original }, types)
            }
            Body::Opaque { target, .. } if *target != self.target => {
                Err(ErrorKind::NoSchema.into())
            }
            Body::Opaque { bytes, geometry, types, .. } => self.files.store(
                &new,
                ItemBytes { bytes, geometry: *geometry, arrays: &[], original },
                types.iter().copied().map(UsedType::Stripped),
            ),
        };
        add().map_err(|error| item.blame(error))?;
        let file = self.files.of_language(new.language);
        file.redirects.extend(item.former_ids().map(|old| (old, new.id)));
        if !self.stripped {
            file.note_references(item.reference_names());
        }
        Ok(())
    }
}
