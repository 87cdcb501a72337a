//! Opens a unit, a folder or an archive as far as it is intact.

use super::{Damage, Source, SourceKind, SourceStorage, salvage, schema_beside};
use crate::{OpenOptions, limits::MAX_PIPED_SIZE, refusal};
use lip::{Error, Language};
use lip_pack::__private::SchemaFiles;
use lip_stream::{
    Archive,
    archive::{Contents, FolderScan, UnitEntry},
    device::{Device, FileDevice, MemoryDevice},
};
use std::{
    fs::File,
    io::Read,
    path::{Path, PathBuf},
    sync::{Arc, OnceLock},
};

impl Source {
    /// Opens the intact parts of `path`, and records the damage. It fails only if `path` cannot be
    /// read at all.
    ///
    /// `schemas` are for reading stripped units. With `stays_open`, a unit's files are kept open,
    /// so they give their old bytes even after they have been replaced.
    pub(crate) fn open(
        path: &Path,
        options: &OpenOptions,
        schemas: SchemaFiles,
        stays_open: bool,
    ) -> Result<Self, Error> {
        let mut source = Self {
            path: path.into(),
            storage: SourceStorage::Folder(Contents::default()),
            schemas,
            damage: Vec::new(),
            absent_languages: Vec::new(),
            absent_in_folder: Vec::new(),
            left_out: Vec::new(),
            item_locations: OnceLock::new(),
            checksums: Vec::new(),
        };
        source.storage = match SourceKind::of(path) {
            SourceKind::Unit => source.open_units(options, stays_open)?,
            SourceKind::Folder => source.open_folder(options)?,
            SourceKind::Archive => source.open_archive(options.salvages)?,
        };
        Ok(source)
    }

    fn open_archive(&mut self, salvages: bool) -> Result<SourceStorage, Error> {
        let mut errors = Vec::new();
        let opened = Archive::open_despite(&self.path, &mut |error| {
            if !salvages {
                return Err(error);
            }
            // A missing or truncated segment also fails the check of its mark. Report each file
            // once.
            let is_new = errors.iter().all(|it: &Error| it.file() != error.file());
            if is_new {
                errors.push(error);
            }
            Ok(())
        });
        let first: Arc<dyn Device> = Arc::new(FileDevice::open(&self.path)?);
        let storage = match opened {
            Ok(archive) => {
                self.schemas.add_archive(&archive);
                // An unreadable schema file is ignored.
                if let Ok(Some(schema)) = schema_beside(&self.path) {
                    self.schemas.add(schema);
                }
                SourceStorage::Archive(archive)
            }
            // An archive from a later release is not damaged, so there is nothing to salvage.
            Err(error) if !salvages || error.is_outdated() && errors.is_empty() => {
                return Err(error);
            }
            Err(error) => {
                if errors.is_empty() {
                    errors.push(error);
                }
                let (contents, device) = salvage::find_units(&self.path, first.clone());
                SourceStorage::Salvaged(contents, device)
            }
        };
        let own_name = self.path.file_name();
        self.damage.extend(errors.into_iter().map(|error| {
            let is_in_first = error.file().is_some_and(|it| Path::new(it).file_name() == own_name);
            let bytes = is_in_first.then(|| salvage::archive_bytes_at_fault(&error, first.size()));
            Damage { error, place: bytes.map(|bytes| (first.clone(), bytes)) }
        }));
        Ok(storage)
    }

    fn open_folder(&mut self, options: &OpenOptions) -> Result<SourceStorage, Error> {
        let (scan, _) = options.patterns.scan(&self.path)?;
        self.absent_in_folder = scan.absent_languages(&self.path);
        let mut contents = scan.contents;
        // Only the index has the load lists, and a game would take them from there.
        if self.path.join(FolderScan::INDEX).is_file() {
            contents.lists = FolderScan::indexed_lists(&self.path);
        }
        contents.units.iter_mut().for_each(|unit| unit.copies = vec![0]);
        contents.files.iter_mut().for_each(|file| file.copies = vec![0]);
        self.checksums = vec![OnceLock::new(); contents.files.len()];
        self.schemas.add_folder(&self.path, &contents);
        self.damage = scan.problems.into_iter().map(Damage::from).collect();
        self.left_out = scan.left_out;
        Ok(SourceStorage::Folder(contents))
    }

    fn open_units(
        &mut self,
        options: &OpenOptions,
        stays_open: bool,
    ) -> Result<SourceStorage, Error> {
        let (mut contents, mut files) = (Contents::default(), Vec::new());
        let mut wanted: Vec<(PathBuf, Option<Language>)> = vec![(self.path.clone(), None)];
        while let Some((path, language)) = wanted.pop() {
            let device = match open_file(&path) {
                Err(error) if language.is_some() && error.is_not_found() => {
                    self.absent_languages.push(error);
                    continue;
                }
                device => device?,
            };
            let (head, damage) = salvage::read_unit(&device);
            let named = |it: Damage| Damage { error: it.error.in_file(path.display()), ..it };
            match damage.map(named) {
                Some(damage) if language.is_some() && !options.salvages => {
                    self.absent_languages.push(damage.error);
                    continue;
                }
                damage => self.damage.extend(damage),
            }
            let Some(head) = head else { continue };
            if options.has_languages && language.is_none() {
                wanted.extend(head.languages().map(|it| (it.file_for(&path), Some(it))));
                wanted.reverse();
            }
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let mut unit = UnitEntry::new(&name, language, &head);
            unit.copies.push(0);
            contents.units.push(unit);
            let device = (stays_open || !path.is_file()).then_some(device);
            files.push((path, device));
        }
        Ok(SourceStorage::Unit(contents, files))
    }
}

/// Opens a file, or reads a pipe into memory.
fn open_file(path: &Path) -> Result<Arc<dyn Device>, Error> {
    if path.is_file() {
        return Ok(Arc::new(FileDevice::open(path)?));
    }
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|it| it.take(MAX_PIPED_SIZE + 1).read_to_end(&mut bytes));
    let size = read.map_err(|error| Error::from(error).in_file(path.display()))?;
    if size as u64 > MAX_PIPED_SIZE {
        return Err(refusal("a pipe may give 1 GiB at most: use a file").in_file(path.display()));
    }
    Ok(Arc::new(MemoryDevice::new(bytes)))
}
