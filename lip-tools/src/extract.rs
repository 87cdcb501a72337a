//! Extracts the units and raw files of a build into a loose folder.

use crate::{
    Build, Progress,
    output::{is_read_only, path_within, stage},
    refusal,
};
use lip::{Error, ItemId, Language, StagedFile, UnitWriter};
use lip_pack::__private::Tally;
use lip_stream::archive::UnitEntry;
use std::{
    collections::{BTreeMap, BTreeSet, HashSet},
    fmt, io,
    path::{Path, PathBuf},
};

/// Writes the entries of a build as files, each from an intact copy.
///
/// A single archive gives back the files that were packed. A game with patches gives units that
/// hold only the items that the player gets. If the build has a language file but not the main unit
/// that names it, an empty main unit is written, so that the folder keeps its languages.
///
/// ```
/// use lip_tools::{Build, Extract};
///
/// # let folder = tempfile::tempdir()?;
/// # let [assets, game] = ["assets", "game.lipa"].map(|name| folder.path().join(name));
/// # std::fs::create_dir(&assets)?;
/// # let mut unit = lip::UnitWriter::new(lip::Target::HOST);
/// # unit.add("levels/quarry", &lip::Block::<16>::from([7; 100]))?;
/// # unit.save(assets.join("quarry.lip"))?;
/// # lip_pack::FolderPacker::new().pack(&assets, &game)?;
/// # let unpacked = folder.path().join("unpacked");
/// let done = Extract::new().write(&Build::open(&game)?, &unpacked)?;
/// assert!(done.failed.is_empty());
/// assert!(unpacked.join("quarry.lip").is_file());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct Extract<'a> {
    names: Vec<String>,
    salvages: bool,
    progress: Progress<'a>,
}

/// What an [`Extract`] has done.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Extracted {
    /// The number of entries that were to be written.
    pub entry_count: usize,
    /// An error for each entry that could not be written.
    pub failed: Vec<Error>,
    /// The damage that was mended from an intact copy.
    pub mended: Vec<Error>,
    /// The items that a [salvage](Extract::salvage) had to leave out of their units.
    pub lost: Vec<Error>,
    /// The files that were replaced although they were read-only.
    pub read_only: Vec<PathBuf>,
}

/// A unit that is to be written.
#[derive(Default)]
struct PlannedUnit {
    name: String,
    /// The units whose items go into this unit, each as a source's index and the unit's index in
    /// that source.
    source_units: Vec<(usize, usize)>,
    /// The languages that the unit's head must list.
    languages: BTreeSet<Language>,
}

impl<'a> Extract<'a> {
    /// An extraction of all entries.
    pub fn new() -> Self {
        Self { names: Vec::new(), salvages: false, progress: &|_| () }
    }

    /// Extracts only the entries with these names. An empty list means all entries.
    pub fn only(self, names: impl IntoIterator<Item: Into<String>>) -> Self {
        Self { names: names.into_iter().map(Into::into).collect(), ..self }
    }

    /// If a unit is damaged in every copy, writes its intact items instead of failing it.
    pub fn salvage(self) -> Self {
        Self { salvages: true, ..self }
    }

    /// Sets a callback that gets the share of the entries that is done.
    pub fn on_progress(self, progress: Progress<'a>) -> Self {
        Self { progress, ..self }
    }

    /// Extracts `build` into `folder`, and never writes outside that folder. An entry that fails
    /// does not stop the others: it is listed in [`Extracted::failed`].
    ///
    /// # Errors
    /// If no entry has one of the chosen names.
    pub fn write(&self, build: &Build, folder: impl AsRef<Path>) -> Result<Extracted, Error> {
        let asked: HashSet<_> = self.names.iter().map(|name| ItemId::hash_of(name)).collect();
        let is_asked = |name: &str| asked.is_empty() || asked.contains(&ItemId::hash_of(name));
        let mut units = plan_units(build);
        units.retain(|unit| is_asked(&unit.name));
        // A patch may be extracted over its game. An empty main unit must not replace the game's.
        units.retain(|unit| {
            !unit.source_units.is_empty() || !folder.as_ref().join(&unit.name).exists()
        });
        let files: Vec<_> = build.files().filter(|file| is_asked(&file.entry().name)).collect();
        let names = units.iter().map(|it| &it.name).chain(files.iter().map(|it| &it.entry().name));
        let found: HashSet<_> = names.map(|name| ItemId::hash_of(name)).collect();
        if let Some(name) = self.names.iter().find(|name| !found.contains(&ItemId::hash_of(name))) {
            let what = format!("no unit or raw file is called {name:?}");
            return Err(
                Error::from(io::Error::new(io::ErrorKind::NotFound, what)).in_file(build.title())
            );
        }
        let mut done = Extracted { entry_count: units.len() + files.len(), ..Extracted::default() };
        let tally = Tally::new(done.entry_count as u64, self.progress);
        let mut save =
            |name: &str, write: &dyn Fn(&Path, &mut Extracted) -> Result<StagedFile, Error>| {
                let saved = path_within(folder.as_ref(), name).and_then(|path| {
                    let (file, was_read_only) = (write(&path, &mut done)?, is_read_only(&path));
                    file.publish()?;
                    if was_read_only {
                        done.read_only.push(path);
                    }
                    Ok(())
                });
                if let Err(error) = saved {
                    done.failed.push(error.in_file(format_args!("{}/{name}", build.title())));
                }
                tally.add(1);
            };
        for unit in &units {
            save(&unit.name, &|path, done| self.stage_unit(build, unit, path, done));
        }
        for file in files {
            save(&file.entry().name, &|path, done| {
                let copy = file.source.intact_file_copy(file.index, &mut done.mended)?;
                stage(path, file.source.checked_file(file.index, copy)?)
            });
        }
        Ok(done)
    }

    fn stage_unit(
        &self,
        build: &Build,
        planned: &PlannedUnit,
        path: &Path,
        done: &mut Extracted,
    ) -> Result<StagedFile, Error> {
        let mut merged = None;
        // The highest source comes first, so that the merged unit gets its settings.
        for &(layer, unit) in planned.source_units.iter().rev() {
            let (source, lost) = (&build.sources[layer], self.salvages.then_some(&mut done.lost));
            let (entry, verified) = (
                &source.contents().units[unit],
                source.verified_unit(unit, &mut done.mended, lost)?,
            );
            let is_supplied = |id| build.sources.len() == 1 || build.supplies(layer, entry, id);
            let named: BTreeSet<_> = entry.head().languages().collect();
            let names_its_languages = match build.sources.len() {
                1 => named.is_superset(&planned.languages),
                _ => named == planned.languages,
            };
            if planned.source_units.len() == 1
                && names_its_languages
                && entry.head().items().all(|it| is_supplied(it.id))
            {
                return stage(path, source.verified_bytes(unit, &verified)?.0);
            }
            let mut reader = source.open_verified(unit, &verified)?;
            let out = merged
                .get_or_insert_with(|| UnitWriter::like(reader.head(), reader.head().target()));
            reader.copy_to(out, |item| Ok(is_supplied(item.id()).then_some(item)))?;
        }
        let target = build.target().ok_or_else(|| refusal("the build has no unit"))?;
        let out = merged.unwrap_or_else(|| UnitWriter::new(target));
        stage(path, &out.with_language_files(planned.languages.iter().copied()).into_bytes()?[..])
    }
}

/// The units that the folder is to have.
fn plan_units(build: &Build) -> Vec<PlannedUnit> {
    fn planned_unit<'a>(
        all: &'a mut BTreeMap<u64, PlannedUnit>,
        name: &str,
    ) -> &'a mut PlannedUnit {
        all.entry(ItemId::hash_of(name))
            .or_insert_with(|| PlannedUnit { name: name.into(), ..PlannedUnit::default() })
    }
    let mut all = BTreeMap::new();
    for (layer, source) in build.sources().enumerate() {
        for (number, unit) in source.contents().units.iter().enumerate() {
            let mut items = unit.head().items();
            if build.sources.len() > 1 && !items.any(|it| build.supplies(layer, unit, it.id)) {
                continue;
            }
            let name = match unit.language {
                Some(language) => {
                    let common = common_name(unit, language);
                    planned_unit(&mut all, &common).languages.insert(language);
                    language.file_for(Path::new(&common)).to_string_lossy().into_owned()
                }
                None => unit.name.clone(),
            };
            planned_unit(&mut all, &name).source_units.push((layer, number));
        }
    }
    let mut all: Vec<_> = all.into_values().collect();
    all.sort_by(|a, b| a.name.cmp(&b.name));
    all
}

/// The name of the main unit of the language file `unit`: `castle.lip` for `castle.fr.lip`.
fn common_name(unit: &UnitEntry, language: Language) -> String {
    let (stem, extension) = unit.name.rsplit_once('.').unwrap_or((&unit.name, "lip"));
    let stem = stem.strip_suffix(&format!(".{language}")).unwrap_or(stem);
    format!("{stem}.{extension}")
}

impl Default for Extract<'_> {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Extract<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Extract").field("names", &self.names).finish_non_exhaustive()
    }
}
