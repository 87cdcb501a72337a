//! Loads units from files.

use super::{
    Admit, LoadOptions, Reservation, Storage, Unit, UnitId, languages::LanguageSource,
    reservation::FillBuffers,
};
use crate::{Error, ItemId, MemoryClass, UnitHead, format::BlockSource};
use std::{
    boxed::Box,
    fs::File,
    io::{BufReader, Read, Seek, SeekFrom},
    path::{Path, PathBuf},
    string::ToString,
    vec,
    vec::Vec,
};

/// One file of a load.
pub(super) struct UnitFile {
    path: PathBuf,
    head: UnitHead,
    /// `None` for a language file, which is opened again when its blocks are read. A change of
    /// language may load thousands, which could not all stay open.
    file: Option<File>,
    class: Option<MemoryClass>,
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

    /// Reads the head, and closes the file until its blocks are needed.
    pub(super) fn closed(path: PathBuf, class: Option<MemoryClass>) -> Result<Self, Error> {
        Ok(Self { file: None, ..Self::open(path, class)? })
    }

    pub(super) fn ids(&self) -> impl Iterator<Item = ItemId> {
        self.head.items().map(|item| item.id)
    }

    /// Fills `reservation` from the file. Uncompressed blocks are read straight into the pool.
    fn fill(&self, reservation: &Reservation, buffers: &mut FillBuffers) -> Result<(), Error> {
        let reopened;
        let mut file = match &self.file {
            Some(file) => file,
            None => {
                reopened = File::open(&self.path)?;
                &reopened
            }
        };
        file.seek(SeekFrom::Start(self.head.blocks().next().map_or(0, |block| block.offset)))?;
        let mut file = BufReader::new(file);
        (0..self.head.blocks().len()).try_for_each(|index| {
            let source = BlockSource::Read(&mut |bytes| file.read_exact(bytes));
            reservation.fill_from(index, source, buffers, || ())
        })
    }
}

/// A file, and what to do with each of its items.
pub(super) type Admission<'a> = (&'a UnitFile, Box<dyn Fn(ItemId) -> Admit + Sync + 'a>);

pub(super) fn admission<'a>(
    source: &'a UnitFile,
    admit: impl Fn(ItemId) -> Admit + Sync + 'a,
) -> Admission<'a> {
    (source, Box::new(admit))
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
        let language_source = LanguageSource::of(&common.path, &common.head, options.class);
        let localised = match &language_source {
            Some(language_source) => language_source.open(&self.languages)?,
            None => Vec::new(),
        };
        let mut sources = vec![admission(&common, options.admit)];
        sources.extend(self.admit_localised(&localised, options.admit));

        let mut files = self.load_files(&sources)?.into_iter();
        let (id, mut unit) = files.next().expect("the common file comes first");
        unit.name = options.name.map(ToString::to_string).or(unit.name);
        let ranked = files.zip(&localised).map(|((_, file), it)| Unit { rank: it.rank, ..file });
        unit.localised = ranked.collect();
        unit.language_source = language_source;
        self.units.insert(id, unit);
        self.reclaim();
        Ok(id)
    }

    /// Loads all of `sources` in order, or none of them. The caller must add the returned units to
    /// `self.units`.
    pub(super) fn load_files(
        &mut self,
        sources: &[Admission<'_>],
    ) -> Result<Vec<(UnitId, Unit)>, Error> {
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
        // Place every load before pinning any, so that compaction can still move the earlier ones
        // to make room for the later.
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
        let mut buffers = FillBuffers::default();
        let fill = |(reserving, (source, _)): (_, &Admission<'_>)| {
            let reservation = self.finish_reserving(reserving);
            source.fill(&reservation, &mut buffers).map_err(in_file(&source.path))?;
            Ok(reservation)
        };
        placed.into_iter().zip(sources).map(fill).collect()
    }
}
