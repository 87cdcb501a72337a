//! Writes edits as a patch, and leaves the build as it is.

use super::{Rewrite, Rewritten};
use crate::{Build, BuildItem, ItemReader, Output, output::is_same_file, refusal};
use lip::{Error, ItemId, Language};
use lip_pack::{__private::Tally, ArchiveOptions, ArchiveWriter};
use std::collections::{BTreeMap, BTreeSet};

impl Rewrite<'_> {
    /// Writes only the edited items, as a patch that is to be mounted over all sources of `build`.
    ///
    /// A patched item that all languages share would hide its localised versions, so the patch
    /// includes those too.
    ///
    /// # Errors
    /// If an edited item does not exist or cannot be read, the rewrite is for other types or another
    /// target, `output` is one of the sources, or writing fails.
    pub fn write_patch(&self, build: &Build, output: Output) -> Result<Rewritten, Error> {
        if self.new_types.is_some() || self.target.is_some_and(|it| Some(it) != build.target()) {
            return Err(refusal("a patch must have the types and the target of its base"));
        }
        if build.sources().any(|source| is_same_file(source.path(), output.path())) {
            let error = refusal("the patch would overwrite its own base: choose another name");
            return Err(error.in_file(output.path().display()));
        }
        let mut done = Rewritten { dangling: self.dangling(build)?, ..Rewritten::default() };
        self.check_read_only(output.path(), &mut done)?;
        let mut out = ArchiveWriter::create_locked(output.0.clone(), ArchiveOptions::default())?;
        for base in build.sources().filter_map(|source| source.archive()) {
            out.add_base(base);
        }

        let (units, mut reader) = (self.patched_units(build), ItemReader::default());
        let tally = Tally::new(units.len() as u64, self.progress);
        for items in units.values() {
            let (original, number) = (items[0].unit(), items[0].placed().unit as usize);
            let mut unit = self.writer(items[0].source().open_unit(number)?.head());
            for &item in items {
                let edited = self.edited(reader.read(item)?, item.language());
                unit.copy(&edited).map_err(|error| item.blame(error))?;
            }
            let bytes = unit.into_bytes()?;
            out.add_unit(&original.name, original.language, &bytes[..], bytes.len() as u64)?;
            done.item_count += items.len();
            tally.add(1);
        }
        out.finish()?;
        Ok(done)
    }

    /// The items that the patch must hold, by the hash of their unit's name and by language.
    fn patched_units<'b>(
        &self,
        build: &'b Build,
    ) -> BTreeMap<(u64, Option<Language>), Vec<BuildItem<'b>>> {
        let mut numbers = BTreeSet::new();
        for &(id, language) in self.edits.keys() {
            match language {
                None => numbers.extend(build.overlay.versions(id)),
                Some(_) => numbers.extend(build.overlay.find(id, language)),
            }
        }
        let mut units = BTreeMap::<_, Vec<_>>::new();
        for item in numbers.into_iter().map(|number| build.item_at(number)) {
            let unit = (ItemId::hash_of(&item.unit().name), item.language());
            units.entry(unit).or_default().push(item);
        }
        units
    }
}
