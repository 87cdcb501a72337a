//! Loads units from files, each with the files of the current language.

use super::{Admit, LoadOptions, Reservation, Storage, Unit, UnitId};
use crate::{Error, ItemId, Language, MemoryClass, UnitHead, load::Scratch};
use hashbrown::HashSet;
use std::{
    fs::File,
    io::{BufReader, Read, Seek, SeekFrom},
    path::{Path, PathBuf},
    string::ToString,
    vec,
    vec::Vec,
};

#[derive(Clone, Copy)]
pub(super) struct Languages {
    primary: Language,
    fallback: Option<Language>,
}

/// What it takes to load another language of a unit.
#[derive(Clone)]
pub(super) struct Origin {
    path: PathBuf,
    available: Vec<Language>,
    class: Option<MemoryClass>,
}

/// One file of a load.
struct UnitFile {
    path: PathBuf,
    head: UnitHead,
    /// Language files are opened again for their blocks, as a switch may have thousands.
    file: Option<File>,
    class: Option<MemoryClass>,
}

/// The language files of one unit.
#[derive(Default)]
struct Localised {
    primary: Option<UnitFile>,
    fallback: Option<UnitFile>,
}

fn in_file(path: &Path) -> impl Fn(Error) -> Error {
    move |error| error.in_file(path.display())
}

impl UnitFile {
    fn open(path: PathBuf, class: Option<MemoryClass>) -> Result<Self, Error> {
        let open = || {
            let mut file = File::open(&path)?;
            let size = file.metadata()?.len();
            Ok((UnitHead::read(&mut file, size)?, file))
        };
        let (head, file) = open().map_err(in_file(&path))?;
        Ok(Self { path, head, file: Some(file), class })
    }

    fn ids(&self) -> impl Iterator<Item = ItemId> {
        self.head.items().map(|item| item.id)
    }

    /// Raw blocks are read straight into their final place.
    fn fill(&self, reservation: &Reservation, scratch: &mut Scratch) -> Result<(), Error> {
        let reopened;
        let mut file = match &self.file {
            Some(file) => file,
            None => {
                reopened = File::open(&self.path)?;
                &reopened
            }
        };
        file.seek(SeekFrom::Start(self.head.blocks().next().map_or(0, |block| block.offset)))?;
        let (mut file, mut buffer) = (BufReader::new(file), Vec::new());
        self.head.blocks().try_for_each(|block| {
            reservation.fill_by(block.index, scratch, |record, raw| match raw {
                Some(raw) if record.is_raw() => {
                    file.read_exact(raw)?;
                    record.verify(block.index, raw)
                }
                raw => {
                    if buffer.len() < block.stored_size {
                        buffer = vec![0; block.stored_size.max(2 * buffer.len())];
                    }
                    let stored = &mut buffer[..block.stored_size];
                    file.read_exact(stored)?;
                    record.unpack(block.index, stored, raw)
                }
            })
        })
    }
}

impl Origin {
    fn open(&self, languages: Option<Languages>) -> Result<Localised, Error> {
        let Some(Languages { primary, fallback }) = languages else {
            return Ok(Localised::default());
        };
        let open = |language: Option<Language>| {
            let path =
                language.filter(|it| self.available.contains(it)).map(|it| it.file_for(&self.path));
            path.map(|path| {
                UnitFile::open(path, self.class).map(|source| UnitFile { file: None, ..source })
            })
            .transpose()
        };
        Ok(Localised {
            primary: open(Some(primary))?,
            fallback: open(fallback.filter(|&it| it != primary))?,
        })
    }
}

impl Localised {
    fn primary_ids(&self) -> impl Iterator<Item = ItemId> {
        self.primary.iter().flat_map(UnitFile::ids)
    }
}

/// A file, and what to do with each of its items.
type Admission<'a> = (&'a UnitFile, std::boxed::Box<dyn Fn(ItemId) -> Admit + Sync + 'a>);

fn admission<'a>(
    source: &'a UnitFile,
    admit: impl Fn(ItemId) -> Admit + Sync + 'a,
) -> Admission<'a> {
    (source, std::boxed::Box::new(admit))
}

impl Storage {
    /// Loads the unit at `path`, with its files for the [current language](Self::set_language).
    ///
    /// # Errors
    /// If a file cannot be read, or as for [`load_bytes`](Self::load_bytes).
    pub fn load_file(&mut self, path: impl AsRef<Path>) -> Result<UnitId, Error> {
        self.load_file_with(path, &LoadOptions::new())
    }

    /// As [`load_file`](Self::load_file), with options.
    ///
    /// # Errors
    /// As for [`load_file`](Self::load_file).
    pub fn load_file_with(
        &mut self,
        path: impl AsRef<Path>,
        options: &LoadOptions<'_>,
    ) -> Result<UnitId, Error> {
        let common = UnitFile::open(path.as_ref().into(), options.class)?;
        let available: Vec<_> = common.head.languages().collect();
        let path = std::path::absolute(&common.path).unwrap_or_else(|_| common.path.clone());
        let origin =
            (!available.is_empty()).then_some(Origin { path, available, class: options.class });
        let localised = origin
            .as_ref()
            .map(|origin| origin.open(self.languages))
            .transpose()?
            .unwrap_or_default();

        // Another unit may have filled a gap with the fallback where this one has the real thing.
        let translated: HashSet<_> = localised.primary_ids().collect();
        let primary = |id| match (options.admit)(id) {
            Admit::Strict => Admit::Replace,
            admit => admit,
        };
        let fallback = |id| match (options.admit)(id) {
            _ if translated.contains(&id) => Admit::Skip,
            Admit::Strict => Admit::Keep,
            admit => admit,
        };
        let mut sources = vec![admission(&common, options.admit)];
        sources.extend(localised.primary.iter().map(|source| admission(source, primary)));
        sources.extend(localised.fallback.iter().map(|source| admission(source, fallback)));

        let mut files = self.load_files(&sources)?.into_iter();
        let (id, mut unit) = files.next().expect("the common file comes first");
        unit.name = options.name.map(ToString::to_string).or(unit.name);
        (unit.localised, unit.origin) = (files.map(|(_, file)| file).collect(), origin);
        self.units.insert(id, unit);
        self.reclaim();
        Ok(id)
    }

    /// Chooses which language files `load_file` loads, and swaps those of the loaded units.
    ///
    /// Items that `language` lacks come from `fallback`. References keep working, and items that are
    /// common to all languages are not touched. Until this is called, no language is loaded.
    ///
    /// # Errors
    /// If a file cannot be loaded, or there is no room for the new items beside the old. The
    /// storage then keeps its language.
    pub fn set_language(
        &mut self,
        language: Language,
        fallback: Option<Language>,
    ) -> Result<(), Error> {
        let languages = Some(Languages { primary: language, fallback });
        let origins = self.units.iter().filter_map(|(&id, unit)| Some((id, unit.origin.as_ref()?)));
        let units: Vec<_> = origins
            .map(|(id, origin)| Ok((id, origin.open(languages)?)))
            .collect::<Result<_, Error>>()?;

        let translated: &HashSet<_> =
            &units.iter().flat_map(|(_, files)| files.primary_ids()).collect();
        let primaries = units.iter().filter_map(|(id, files)| {
            Some((*id, admission(files.primary.as_ref()?, |_| Admit::Replace)))
        });
        let fallbacks = units.iter().filter_map(|(id, files)| {
            let own: HashSet<_> = files.primary_ids().collect();
            let admit = move |id| match (own.contains(&id), translated.contains(&id)) {
                (true, _) => Admit::Skip,
                (_, true) => Admit::Keep,
                _ => Admit::Replace,
            };
            Some((*id, admission(files.fallback.as_ref()?, admit)))
        });
        let (owners, sources): (Vec<_>, Vec<_>) = primaries.chain(fallbacks).unzip();
        let files = self.load_files(&sources)?;

        let mut old = Unit::default();
        self.units.values_mut().for_each(|unit| old.localised.append(&mut unit.localised));
        for (owner, (_, file)) in owners.into_iter().zip(files) {
            self.units.entry(owner).and_modify(|unit| unit.localised.push(file));
        }
        self.languages = languages;
        self.drop_unit(&old);
        self.reclaim();
        Ok(())
    }

    /// The language that was last set.
    #[must_use]
    pub fn language(&self) -> Option<Language> {
        self.languages.map(|languages| languages.primary)
    }

    /// Loads all of `sources` in order, or none. The caller files the units that this returns.
    fn load_files(&mut self, sources: &[Admission<'_>]) -> Result<Vec<(UnitId, Unit)>, Error> {
        let reservations = self.reserve_and_fill(sources).inspect_err(|_| self.reclaim())?;
        let commit = |reservation| {
            let id =
                self.begin_commit(reservation).expect("the reservation is ours, and is filled");
            self.finish_commit(id);
            self.units.remove_entry(&id).expect("the unit has just been committed")
        };
        Ok(reservations.into_iter().map(commit).collect())
    }

    fn reserve_and_fill(&mut self, sources: &[Admission<'_>]) -> Result<Vec<Reservation>, Error> {
        // All are placed before any is pinned, so that they fit if their bytes do.
        let mut placed = Vec::new();
        for (source, admit) in sources {
            let name = source.path.display().to_string();
            let reserving = self.begin_reserve(
                &source.head,
                &LoadOptions { name: Some(&name), class: source.class, admit },
            )?;
            self.place_all(&reserving)?;
            placed.push(reserving);
        }
        let fill = |(reserving, (source, _)): (_, &Admission<'_>)| {
            let reservation = self.seal(reserving);
            source.fill(&reservation, &mut self.scratch).map_err(in_file(&source.path))?;
            Ok(reservation)
        };
        placed.into_iter().zip(sources).map(fill).collect()
    }
}
