//! Rewrites a folder, or a unit with its language files. Either all files are replaced, or none.

use super::{EntryIndex, RewriteJob};
use crate::{
    Output, Source, SourceKind,
    output::{is_same_file, path_within, stage},
    refusal,
    source::VerifiedUnit,
};
use lip::{Error, StagedFile};
use lip_pack::__private::OutputLock;
use lip_stream::archive::FolderScan;
use std::{collections::HashSet, path::Path};

impl RewriteJob<'_> {
    pub(super) fn write_loose(&mut self, output: &Output) -> Result<(), Error> {
        let (source, output) = (self.source, output.path());
        let (contents, in_place) = (source.contents(), is_same_file(source.path(), output));
        let is_folder = source.kind() == SourceKind::Folder;
        let needs_all = !in_place || contents.units.iter().any(|unit| self.options.converts(unit));
        if let Some(error) =
            source.absent_languages.iter().find(|it| needs_all && !it.is_not_found())
        {
            return Err(refusal(error.to_string()));
        }
        if is_folder && !in_place {
            check_outside(source.path(), output)?;
            std::fs::create_dir_all(output)
                .map_err(|it| Error::from(it).in_file(output.display()))?;
            self.done.stale = stale_files(source, output)?;
            let left_out = source.left_out.iter();
            self.done.skipped.extend(left_out.map(|it| format!("{}: {}", it.name, it.why)));
        }
        let path_of = |name: &str| match in_place {
            true => Ok(output.join(name)),
            false => path_within(output, name)
                .map_err(|it| it.in_file(source.entry_path(name).display())),
        };
        let mut locks = Vec::new();
        // A unit is published after its language files, so that it never names a file that is not
        // there yet.
        let units = (0..contents.units.len()).rev().map(EntryIndex::Unit);
        let staged =
            units.chain((0..contents.files.len()).map(EntryIndex::File)).map(|entry| match entry {
                EntryIndex::Unit(number) => {
                    let unit = &contents.units[number];
                    let path = match unit.language {
                        _ if is_folder => path_of(&unit.name)?,
                        Some(language) => language.file_for(output),
                        None => output.into(),
                    };
                    if in_place && !is_folder && path != output && self.options.edits(unit) {
                        // Another program may be changing this file by its own path.
                        locks.push(OutputLock::now(&path)?);
                    }
                    self.stage_unit(number, &path, in_place && path != output)
                }
                EntryIndex::File(number) => {
                    self.stage_file(number, &path_of(&contents.files[number].name)?, in_place)
                }
            });
        StagedFile::try_publish_all(staged.filter_map(Result::transpose))
    }

    /// Writes the new file of a unit under a temporary name. Returns `None` if the old file
    /// `may_stay` and needs no change.
    fn stage_unit(
        &mut self,
        unit: usize,
        path: &Path,
        may_stay: bool,
    ) -> Result<Option<StagedFile>, Error> {
        let entry = &self.source.contents().units[unit];
        let (changes, salvages) = (self.options.changes(entry), self.options.salvages);
        if may_stay && !changes && !salvages {
            self.tally.add(entry.size());
            return Ok(None);
        }
        self.options.check_read_only(path, &mut self.done)?;
        if !changes {
            self.tally.add(entry.size());
            let verified = self.verified_unit(unit)?;
            return stage(path, self.source.verified_bytes(unit, &verified)?.0).map(Some);
        }
        // A loose unit has no other copy, and changing it checks every item.
        let verified = if salvages { self.verified_unit(unit)? } else { VerifiedUnit::Copy(0) };
        let mut file = StagedFile::create(path)?;
        let written = self.changed_unit(unit, &verified, path)?.write_to(&mut file);
        written.map_err(|error| error.in_file(path.display()))?;
        Ok(Some(file))
    }

    fn stage_file(
        &mut self,
        file: usize,
        path: &Path,
        may_stay: bool,
    ) -> Result<Option<StagedFile>, Error> {
        let entry = &self.source.contents().files[file];
        self.tally.add(entry.size);
        let replacement = self.replacement(file)?;
        if may_stay && replacement.is_none() {
            return Ok(None);
        }
        self.options.check_read_only(path, &mut self.done)?;
        match replacement {
            Some(bytes) => stage(path, &bytes[..]).map(Some),
            None => stage(path, self.source.checked_file(file, 0)?).map(Some),
        }
    }
}

/// The entries of the folder `output` that `source` does not have.
fn stale_files(source: &Source, output: &Path) -> Result<Vec<String>, Error> {
    let own: HashSet<_> = source.contents().entry_names().collect();
    let there = FolderScan::fresh(output)?.contents;
    Ok(there.entry_names().filter(|it| !own.contains(it)).cloned().collect())
}

/// Refuses an output within its own input, which would then hold every item twice.
fn check_outside(folder: &Path, output: &Path) -> Result<(), Error> {
    let absolute = std::path::absolute(output)?;
    let real = absolute.ancestors().find_map(|it| it.canonicalize().ok());
    if real.is_some_and(|real| real.ancestors().any(|it| is_same_file(it, folder))) {
        return Err(
            refusal("the output is within the input: choose another").in_file(output.display())
        );
    }
    Ok(())
}
