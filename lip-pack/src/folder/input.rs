//! The folder that is being packed: its entries, in the form that they are to have.

use super::{PackNotes, PackOptions, PackWarning, bad_output, is_part_of};
use crate::{
    PackError,
    archive::{check_conflicts, into_device, mixed_types, temporary_beside},
    schema_files::SchemaFiles,
};
use lip::{Compression, Error, Target, UnitHead, UnitWriter, value::UnitReader};
use lip_stream::{
    Archive,
    archive::{Contents, EntryReader, FileEntry, Omission, UnitEntry},
    device::{Device, FileDevice},
};
use std::{
    fs::File,
    io::{self, Seek},
    path::Path,
    sync::Arc,
};

pub(super) struct InputFolder<'a> {
    folder: &'a Path,
    /// The folder's entries. A unit that has been converted has one copy, which is its offset in
    /// `converted`. Other units have none.
    pub(super) contents: Contents,
    pub(super) notes: PackNotes,
    pub(super) schemas: SchemaFiles,
    converted: Option<Arc<dyn Device>>,
    strips: bool,
    compression: Option<Compression>,
}

impl<'a> InputFolder<'a> {
    /// Scans `folder` for everything that is to go into `archive`.
    pub(super) fn scan(
        folder: &'a Path,
        archive: &Path,
        options: &PackOptions<'_>,
        compression: Option<Compression>,
    ) -> Result<Self, PackError> {
        let (scan, unused) = options.patterns.scan(folder)?;
        let absent = scan.absent_languages(folder).into_iter().map(PackWarning::AbsentLanguage);
        let (mut contents, mut left_out) = (scan.contents, scan.left_out);
        if let Some(problem) = scan.problems.into_iter().next() {
            return Err(problem.into());
        }
        let is_output = |name: &String| is_part_of(archive, &folder.join(name));
        if contents.entry_names().any(is_output) && Archive::open(archive).is_err() {
            return Err(bad_output(archive, "one of the files to pack"));
        }
        contents.files.retain(|file| !is_output(&file.name));
        // The packer's own output and temporary files are not reported as left out.
        left_out.retain(|it| match it.why {
            Omission::Hidden => !it.name.rsplit('/').next().is_some_and(is_temporary),
            _ => !is_output(&it.name),
        });
        let reserved = contents.entry_names().filter(|name| is_reserved_on_windows(name)).cloned();
        let unused = unused.into_iter().map(PackWarning::UnusedPattern);
        let warnings =
            unused.chain(absent).chain(reserved.map(PackWarning::ReservedName)).collect();

        let mut schemas = SchemaFiles::new(options.schema.clone());
        schemas.add_folder(folder, &contents);
        let (notes, strips) = (PackNotes { left_out, warnings }, options.strips);
        let mut source =
            Self { folder, contents, notes, schemas, converted: None, strips, compression };
        source.check_versions()?;
        if let Some(target) = options.target {
            source.convert(target, archive)?;
        }
        check_conflicts(&source.contents.units).map(|()| source)
    }

    fn check_versions(&self) -> Result<(), PackError> {
        let units = &self.contents.units;
        let Some((name, numbers)) = mixed_types(units, |unit| self.open(&units[unit])).next()
        else {
            return Ok(());
        };
        Err(PackError::MixedVersions { name, files: numbers.map(|it| units[it].name.clone()) })
    }

    /// Content hashes depend on the target, so units are converted before anything compares them.
    fn convert(&mut self, target: Target, archive: &Path) -> Result<(), Error> {
        let blame = |error: Error| error.in_file(archive.display());
        let (mut spool, mut places) = (temporary_beside(archive)?, Vec::new());
        for (number, unit) in self.contents.units.iter().enumerate() {
            if unit.head().target() != target {
                let mut reader = self.open(unit)?;
                let mut out =
                    UnitWriter::like(reader.head(), target).threads(0).spool_beside(archive)?;
                if let Some(compression) = self.compression {
                    out = out.compression(compression);
                }
                reader.copy_to(&mut out, |item| Ok(Some(item)))?;
                let start = spool.stream_position()?;
                out.write_to(&mut spool).map_err(blame)?;
                places.push((number, start..spool.stream_position()?));
            }
        }
        let device: Arc<dyn Device> = Arc::new(into_device(spool, archive)?);
        for (number, bytes) in places {
            let (unit, start, size) =
                (&mut self.contents.units[number], bytes.start, bytes.end - bytes.start);
            let head = UnitHead::read(&mut EntryReader::new(device.clone(), bytes), size)
                .map_err(blame)?;
            *unit = UnitEntry::new(&unit.name, unit.language, &head);
            unit.copies.push(start);
        }
        self.converted = Some(device);
        Ok(())
    }

    pub(super) fn bytes(&self, unit: &UnitEntry) -> Result<EntryReader, Error> {
        if let Some((device, &start)) = self.converted.as_ref().zip(unit.copies.first()) {
            return Ok(EntryReader::new(device.clone(), start..start + unit.size()));
        }
        let file = FileDevice::open(self.folder.join(&unit.name))?;
        let size = file.size();
        Ok(EntryReader::new(Arc::new(file), 0..size))
    }

    /// Opens a unit, which must still be as the scan found it.
    pub(super) fn open(&self, unit: &UnitEntry) -> Result<UnitReader<'static>, Error> {
        let path = self.folder.join(&unit.name);
        let reader = UnitReader::new(self.bytes(unit)?).map_err(|it| it.in_file(path.display()))?;
        let mut reader = self.schemas.attach(reader.named(path.display()));
        if !unit.describes(reader.head()) {
            let error = io::Error::other("it has changed while it was being packed");
            return Err(reader.blame(error.into()));
        }
        if reader.schema()?.is_none() {
            // If a schema file beside the unit does not fit, this gives the error that says why.
            UnitReader::open(&path)?.schema()?;
        }
        Ok(reader)
    }

    pub(super) fn open_file(&self, file: &FileEntry) -> Result<File, Error> {
        let path = self.folder.join(&file.name);
        File::open(&path).map_err(|error| Error::from(error).in_file(path.display()))
    }

    pub(super) fn checksum(&self, file: &FileEntry) -> Result<u32, Error> {
        let checksum = crate::checksum::checksum(self.open_file(file)?);
        checksum.map_err(|it| Error::from(it).in_file(self.folder.join(&file.name).display()))
    }

    pub(super) fn strips_all(&self) -> bool {
        self.strips
    }

    /// Whether the items of `unit` are packed without names and schema.
    pub(super) fn strips(&self, unit: &UnitEntry) -> bool {
        self.strips || unit.is_stripped()
    }

    /// Whether the packer is to write `unit` in another form than it has.
    pub(super) fn reshapes(&self, unit: &UnitEntry) -> bool {
        self.compression.is_some() || (self.strips && !unit.is_stripped())
    }

    /// Sets `out` to store further blocks like the unit with `head`. A compression that the user
    /// has chosen takes priority.
    pub(super) fn blocks_like(&self, out: UnitWriter, head: &UnitHead) -> UnitWriter {
        let out = out.blocks_like(head);
        match self.compression {
            Some(compression) => out.compression(compression),
            None => out,
        }
    }

    /// Writes the unit of `reader` in the form that it is to be packed in, with only the items that
    /// `keep` accepts.
    pub(super) fn rewrite(
        &self,
        reader: &mut UnitReader<'_>,
        keep: impl Fn(lip::ItemId) -> bool,
    ) -> Result<Vec<u8>, Error> {
        let out = UnitWriter::like(reader.head(), reader.head().target()).threads(0);
        let out = self.blocks_like(out, reader.head());
        let mut out = if self.strips { out.strip() } else { out };
        reader.copy_to(&mut out, |item| Ok(keep(item.id()).then_some(item)))?;
        out.into_bytes()
    }
}

fn is_temporary(name: &str) -> bool {
    name.starts_with(".lip-") && name.ends_with(".tmp")
}

fn is_reserved_on_windows(name: &str) -> bool {
    name.split('/').any(|part| {
        let stem = part.split('.').next().unwrap_or(part).trim_end().to_ascii_uppercase();
        let port = stem.strip_prefix("COM").or(stem.strip_prefix("LPT"));
        matches!(&*stem, "CON" | "PRN" | "AUX" | "NUL" | "CONIN$" | "CONOUT$")
            || port.is_some_and(|it| it.chars().count() == 1 && "123456789¹²³".contains(it))
            || part.ends_with(['.', ' '])
            || part.contains(|c: char| c < ' ' || "<>\"|?*".contains(c))
    })
}
