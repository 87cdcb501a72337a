//! Turns a unit into bytes or files.

use super::UnitWriter;
use crate::{Error, ErrorKind, Language};
use alloc::vec::Vec;

/// The language and the bytes of one of a unit's files.
type LanguageAndBytes = (Option<Language>, Vec<u8>);

impl UnitWriter {
    /// The head of a unit that is one file.
    fn only_head(&mut self) -> Result<Vec<u8>, Error> {
        if !self.files.localised.is_empty() {
            return Err(ErrorKind::SeveralFiles.into());
        }
        self.files.common.head(
            self.target,
            &self.external_languages,
            self.stripped,
            &mut self.files.packing,
        )
    }

    /// The unit's bytes.
    ///
    /// # Errors
    /// If the unit's tables are too large, or it has localised items, which need `save`.
    pub fn into_bytes(mut self) -> Result<Vec<u8>, Error> {
        let mut bytes = self.only_head()?;
        self.files.common.stored.append_to(&mut bytes).map(|()| bytes)
    }

    /// The bytes of each file that `save` would write, with its language.
    #[doc(hidden)] // For `lip-cook`.
    pub fn into_files(mut self) -> Result<Vec<LanguageAndBytes>, Error> {
        let languages = self.languages();
        let localised = self.files.localised.iter_mut();
        let localised = localised.map(|(&language, file)| (Some(language), file, &[][..]));
        let files = localised.chain([(None, &mut self.files.common, &*languages)]);
        let files = files.map(|(language, file, languages)| {
            let mut bytes =
                file.head(self.target, languages, self.stripped, &mut self.files.packing)?;
            core::mem::take(&mut file.stored).append_to(&mut bytes).map(|()| (language, bytes))
        });
        files.collect()
    }

    /// The languages that have a file, in order.
    fn languages(&self) -> Vec<Language> {
        let mut languages: Vec<_> =
            self.files.localised.keys().chain(&self.external_languages).copied().collect();
        languages.sort_unstable();
        languages.dedup();
        languages
    }

    /// Writes the unit to `out`.
    ///
    /// # Errors
    /// As for [`into_bytes`](Self::into_bytes), or if writing fails.
    #[cfg(feature = "std")]
    pub fn write_to(&mut self, mut out: impl std::io::Write) -> Result<(), Error> {
        let head = self.only_head()?;
        Ok(self.files.common.write_to(&mut out, &head)?)
    }

    /// Saves the unit at `path`, with one [file beside it](crate::Language::file_for) for each language.
    ///
    /// Each file is replaced atomically, and only after all have been written. No file is removed:
    /// after dropping a language, delete its file, or it counts as a unit that all languages share.
    ///
    /// # Errors
    /// If the unit's tables are too large, or writing fails. It can then be saved again.
    #[cfg(feature = "std")]
    pub fn save(&mut self, path: impl AsRef<std::path::Path>) -> Result<(), Error> {
        use super::StagedFile;
        let path = path.as_ref();
        let languages = self.languages();
        let localised = self
            .files
            .localised
            .iter_mut()
            .map(|(language, file)| (language.file_for(path), file, &[][..]));
        let staged = localised.chain([(path.into(), &mut self.files.common, &*languages)]).map(
            |(path, file, languages)| {
                let mut out = StagedFile::create(&path)?;
                let head =
                    file.head(self.target, languages, self.stripped, &mut self.files.packing);
                let written = head.and_then(|head| Ok(file.write_to(&mut out, &head)?));
                written.map(|()| out).map_err(|error| error.in_file(path.display()))
            },
        );
        StagedFile::publish_all(staged.collect::<Result<Vec<_>, _>>()?)
    }
}
