//! Checks every checksum, table and value.

use crate::{Build, Progress, Source, SourceKind, limits::MAX_LISTED};
use lip::{Error, ItemId};
use lip_pack::{
    __private::{Tally, ids_of, mixed_types},
    Dangling,
};
use std::{
    collections::HashSet,
    fmt,
    path::{Path, PathBuf},
    sync::Arc,
};

/// What [`Build::verify`] has found.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Verification {
    /// A verdict for each archive and each loose unit, and for each folder that has faults of its
    /// own.
    pub files: Vec<Verdict>,
    /// The references to items that none of the files has. They do not count as damage, since files
    /// that were not verified may have the items.
    pub dangling: Dangling,
    /// An error for each patch that does not follow its base among the files.
    pub misplaced_patches: Vec<Error>,
}

/// The result of verifying one file or folder.
#[derive(Debug)]
#[non_exhaustive]
pub struct Verdict {
    /// The path of the file or folder.
    pub file: PathBuf,
    /// The number of intact items.
    pub item_count: usize,
    /// Whether the items' values were checked. Without a schema, only checksums and tables can be.
    pub values_checked: bool,
    /// The number of errors.
    pub error_count: usize,
    /// The messages of the first [`MAX_LISTED`] errors.
    pub errors: Vec<String>,
}

impl Verdict {
    fn on(file: impl Into<PathBuf>) -> Self {
        Self {
            file: file.into(),
            item_count: 0,
            values_checked: true,
            error_count: 0,
            errors: Vec::new(),
        }
    }

    fn note(&mut self, error: impl fmt::Display) {
        self.error_count += 1;
        if self.errors.len() < MAX_LISTED {
            self.errors.push(error.to_string());
        }
    }

    fn failed(file: impl Into<PathBuf>, error: &Error) -> Self {
        let mut verdict = Self { values_checked: false, ..Self::on(file) };
        verdict.note(error);
        verdict
    }
}

impl Build {
    /// Reads every copy of every entry of every source, and checks everything that can be checked
    /// without the game's code.
    ///
    /// ```
    /// # let folder = tempfile::tempdir()?;
    /// # let [assets, game] = ["assets", "game.lipa"].map(|name| folder.path().join(name));
    /// # std::fs::create_dir(&assets)?;
    /// # let mut unit = lip::UnitWriter::new(lip::Target::HOST);
    /// # unit.add("levels/quarry", &lip::Block::<16>::from([7; 100]))?;
    /// # unit.save(assets.join("quarry.lip"))?;
    /// # lip_pack::FolderPacker::new().pack(&assets, &game)?;
    /// let verification = lip_tools::Build::open(&game)?.verify(&|_| ());
    /// assert!(verification.is_intact());
    /// assert_eq!(verification.files[0].item_count, 1);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[must_use]
    pub fn verify(&self, progress: Progress<'_>) -> Verification {
        Verification::of(self.sources.iter().cloned().map(Ok).collect(), progress)
    }
}

struct Verifier<'a> {
    /// The ids that a reference may have without dangling.
    ids: HashSet<ItemId>,
    /// The files that have been verified. A language file may be reached twice: through its main
    /// unit, and by its own path.
    seen: HashSet<PathBuf>,
    tally: Tally<'a>,
    found: Verification,
}

impl Verification {
    /// Whether no file has an error.
    #[must_use]
    pub fn is_intact(&self) -> bool {
        self.files.iter().all(|verdict| verdict.error_count == 0)
    }

    pub(crate) fn of(
        opened: Vec<Result<Arc<Source>, (PathBuf, Error)>>,
        progress: Progress<'_>,
    ) -> Self {
        let sources: Vec<_> = opened.iter().flatten().cloned().collect();
        let layers: Vec<_> = sources.iter().map(|source| source.contents()).collect();
        let units =
            layers.iter().flat_map(|it| &it.units).map(|it| it.size() * it.copies.len() as u64);
        let archived =
            sources.iter().filter_map(|it| it.archive()).flat_map(|it| &it.contents().files);
        let size = units
            .chain(archived.map(|it| it.size * it.copies.len() as u64))
            .fold(0, u64::saturating_add);
        let mut verifier = Verifier {
            ids: layers.iter().copied().flat_map(ids_of).collect(),
            seen: HashSet::new(),
            tally: Tally::new(size, progress),
            found: Self::default(),
        };
        for source in &opened {
            match source {
                Ok(source) if source.kind() == SourceKind::Archive => verifier.archive(source),
                Ok(source) => verifier.loose(source),
                Err((path, error)) => verifier.found.files.push(Verdict::failed(path, error)),
            }
        }
        verifier.found.dangling.find_names(&layers, &[]);
        Self { misplaced_patches: Build::misplaced_patches(&sources), ..verifier.found }
    }
}

impl Verifier<'_> {
    fn archive(&mut self, source: &Source) {
        let (mut verdict, contents) = (Verdict::on(source.path()), source.contents());
        source.damage.iter().for_each(|damage| verdict.note(&damage.error));
        mixed_versions(source).for_each(|error| verdict.note(error));
        (0..contents.units.len()).for_each(|unit| self.unit(source, unit, &mut verdict));
        for (number, file) in contents.files.iter().enumerate() {
            for &copy in &file.copies {
                if let Err(error) = source.verify_file(number, copy) {
                    verdict.note(error);
                }
                self.tally.add(file.size);
            }
        }
        self.found.files.push(verdict);
    }

    fn loose(&mut self, source: &Source) {
        let errors = source.damage.iter().map(|it| &it.error).chain(&source.absent_languages);
        let (mut of_folder, mut of_files) = (Verdict::on(source.path()), Vec::new());
        for error in errors {
            match error.file().filter(|_| source.kind() == SourceKind::Unit) {
                Some(file) if self.seen.insert(file.into()) => {
                    of_files.push(Verdict::failed(file, error))
                }
                Some(_) => {}
                None => of_folder.note(error),
            }
        }
        mixed_versions(source).for_each(|error| of_folder.note(error));
        if of_folder.error_count > 0 {
            self.found.files.push(of_folder);
        }
        for unit in 0..source.contents().units.len() {
            let path = source.unit_path(unit);
            if self.seen.insert(path.clone()) {
                let mut verdict = Verdict::on(path);
                self.unit(source, unit, &mut verdict);
                self.found.files.push(verdict);
            }
        }
        self.found.files.append(&mut of_files);
    }

    fn unit(&mut self, source: &Source, unit: usize, verdict: &mut Verdict) {
        let (entry, mut most_items) = (&source.contents().units[unit], 0);
        let name = source.unit_path(unit).display().to_string();
        let share = entry.size() / entry.head().items().len().max(1) as u64;
        for &copy in &entry.copies {
            let mut items = 0;
            let checked = source.open_copy(unit, copy).and_then(|mut reader| {
                verdict.values_checked &= reader.schema()?.is_some() || reader.item_count() == 0;
                reader.verify(|_, item| {
                    self.tally.add(share);
                    match item {
                        Ok(item) if most_items == 0 => {
                            self.found.dangling.check(&name, &item, &self.ids);
                            items += 1;
                        }
                        Ok(_) => items += 1,
                        Err(error) => verdict.note(error),
                    }
                    Ok::<_, Error>(())
                })
            });
            if let Err(error) = checked {
                verdict.note(error);
            }
            most_items = most_items.max(items);
        }
        verdict.item_count += most_items;
    }
}

/// The message for two files that were written for different versions of the type `name`.
pub(crate) fn two_versions_of(name: &str, [first, second]: [&Path; 2]) -> String {
    format!(
        "{} and {} were written for two versions of `{name}`",
        first.display(),
        second.display()
    )
}

fn mixed_versions(source: &Source) -> impl Iterator<Item = String> {
    mixed_types(&source.contents().units, |unit| source.open_unit(unit)).map(|(name, units)| {
        let [first, second] = units.map(|unit| source.unit_path(unit));
        two_versions_of(&name, [&first, &second])
    })
}
