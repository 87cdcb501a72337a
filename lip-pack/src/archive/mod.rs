//! Writes an archive, entry by entry.

mod conflicts;
mod replace;
mod runs;
mod segments;
mod stable;

pub use conflicts::{TwoVersions, mixed_types, two_versions};
pub use replace::segment_path;

pub(crate) use conflicts::check_conflicts;
pub(crate) use stable::{into_device, temporary_beside};

use crate::{PackError, lock::OutputLock};
use conflicts::ConflictChecker;
use lip::{Error, ErrorKind, ItemId, Language, UnitHead};
use lip_stream::{
    Archive,
    archive::{
        ArchiveHeader, BuildId, Contents, Deletion, FileEntry, ListedItem, LoadList, Section,
        UnitEntry,
    },
};
use runs::ItemLocations;
use segments::{Segment, Segments, mark_all};
use stable::Spool;
use std::{
    collections::HashMap,
    fmt,
    io::{self, Read},
    path::Path,
    sync::Arc,
};

const BUFFER_SIZE: usize = 256 << 10;

/// An archive's sector size, segment size and layout.
///
/// ```
/// use lip_pack::{ArchiveOptions, ArchiveWriter};
///
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("game.lipa");
/// let options = ArchiveOptions::new().sector_size(4096).segment_size(64 << 20);
/// let (header, _) = ArchiveWriter::create(&path, options)?.finish()?;
/// assert_eq!((header.sector_size(), header.segment_size()), (4096, 64 << 20));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ArchiveOptions {
    /// Every entry starts at a multiple of this power of two. The default is 2,048.
    pub sector_size: u32,
    /// The most bytes in one file, in whole sectors. The default is 2047 MiB, since
    /// many hosts refuse a file of 2 GiB.
    pub segment_size: u64,
    is_stable: bool,
}

impl Default for ArchiveOptions {
    fn default() -> Self {
        Self { sector_size: 2048, segment_size: 2047 << 20, is_stable: false }
    }
}

impl ArchiveOptions {
    /// The default options.
    #[must_use]
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets [`sector_size`](field@Self::sector_size).
    #[must_use]
    pub fn sector_size(self, bytes: u32) -> Self {
        Self { sector_size: bytes, ..self }
    }

    /// Sets [`segment_size`](field@Self::segment_size).
    #[must_use]
    pub fn segment_size(self, bytes: u64) -> Self {
        Self { segment_size: bytes, ..self }
    }

    /// The options of the archive that has `header`.
    #[must_use]
    pub fn like(header: ArchiveHeader) -> Self {
        let (sector_size, segment_size) = (header.sector_size(), header.segment_size());
        Self { sector_size, segment_size, is_stable: header.is_stable() }
    }

    /// Chooses the stable layout, which is for stores that patch by chunks. If a later build names
    /// this archive in [`set_previous`](ArchiveWriter::set_previous), its unchanged segments stay the same,
    /// byte for byte.
    #[must_use]
    pub fn stable(self) -> Self {
        Self { is_stable: true, ..self }
    }

    pub(crate) fn is_stable(self) -> bool {
        self.is_stable
    }

    /// The options of `previous` if it has the stable layout, or else these options.
    pub(crate) fn or_like(self, previous: Option<&Archive>) -> Self {
        previous.map(Archive::header).filter(|it| it.is_stable()).map_or(self, Self::like)
    }
}

/// A unit of the archive that is being written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct UnitNumber(u32);

/// Writes an archive's entries in the order in which they are added. Only their heads are held in
/// memory.
///
/// No file appears at the archive's path before [`finish`](Self::finish). After an error, drop the
/// writer.
///
/// ```
/// use lip_pack::{ArchiveOptions, ArchiveWriter};
///
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("game.lipa");
/// let mut writer = ArchiveWriter::create(&path, ArchiveOptions::new())?;
/// writer.add_file("credits.txt", &b"Thank you for playing"[..])?;
/// let (_, contents) = writer.finish()?;
/// assert_eq!(contents.files[0].size, 21);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct ArchiveWriter {
    out: EntrySink,
    options: ArchiveOptions,
    contents: Contents,
    /// Indices in `contents`, by the hashes of their names.
    units: HashMap<u64, u32>,
    files: HashMap<u64, usize>,
    conflict_checker: ConflictChecker,
    locations: ItemLocations,
    /// The build id to record. With `None`, the id is computed from the contents.
    build: Option<BuildId>,
    bases: Vec<BuildId>,
    buffer: Vec<u8>,
    lock: Arc<OutputLock>,
}

/// Where the bytes of entries go: straight into the segments, or for the stable layout into a
/// temporary file.
enum EntrySink {
    Contiguous(Segments),
    Stable(Box<Spool>),
}

/// A complete archive whose segments still have temporary names.
pub(crate) struct StagedArchive {
    pub(crate) header: ArchiveHeader,
    contents: Contents,
    segments: Vec<Segment>,
    lock: Arc<OutputLock>,
}

impl ArchiveWriter {
    /// Starts writing the archive at `path`, and creates its folder.
    ///
    /// # Errors
    /// If `options` are out of range, the folder cannot be written to, or another program is
    /// writing `path`.
    pub fn create(path: impl AsRef<Path>, options: ArchiveOptions) -> Result<Self, PackError> {
        Self::create_locked(Arc::new(OutputLock::now(path.as_ref())?), options)
    }

    /// As `create`, for a caller that already holds the `lock` on the output.
    #[doc(hidden)] // For `lip-tools`.
    pub fn create_locked(
        lock: Arc<OutputLock>,
        options: ArchiveOptions,
    ) -> Result<Self, PackError> {
        let first = ArchiveHeader::SIZE as u64;
        header(options, first..first)?;
        let out = if options.is_stable {
            EntrySink::Stable(Spool::create(lock.output())?.into())
        } else {
            let mut segments = Segments::create(lock.output(), options.segment_size, 0)?;
            segments.skip_to(first, false)?;
            segments.reserve_stamp()?;
            EntrySink::Contiguous(segments)
        };
        let (contents, units, files, conflict_checker, locations, bases) = Default::default();
        let (build, buffer) = (None, vec![0; BUFFER_SIZE]);
        Ok(Self {
            out,
            options,
            contents,
            units,
            files,
            conflict_checker,
            locations,
            build,
            bases,
            buffer,
            lock,
        })
    }

    /// Keeps each entry in the segment where `previous` has it. This has an effect only if both
    /// archives have the [stable layout](ArchiveOptions::stable), and the same sector and segment
    /// sizes.
    pub fn set_previous(&mut self, previous: &Archive) {
        if let EntrySink::Stable(spool) = &mut self.out {
            *spool.previous = Some(previous.clone());
        }
    }

    /// Makes the archive a patch for `base`. Call it again for each earlier patch, in order.
    pub fn add_base(&mut self, base: &Archive) {
        self.bases.push(base.contents().build_id());
    }

    /// Copies the bases and the unknown sections of `original`, the archive that this one replaces.
    /// With `is_same_build` it also keeps the build id, so that the patches for `original` still
    /// fit.
    #[doc(hidden)] // For `lip-tools`.
    pub fn inherit_from(&mut self, original: &Contents, is_same_build: bool) {
        self.bases = original.bases().into();
        self.build = is_same_build.then(|| original.build_id());
        original.unknown_sections.iter().for_each(|it| self.add_section(it.clone()));
    }

    /// Adds a section that this release does not know.
    #[doc(hidden)] // For tests.
    pub fn add_section(&mut self, section: Section) {
        self.contents.unknown_sections.push(section);
    }

    /// Where the next entry will start. In the stable layout, this only gives the order of entries.
    #[must_use]
    pub fn position(&self) -> u64 {
        match &self.out {
            EntrySink::Contiguous(it) => {
                it.position().next_multiple_of(self.options.sector_size.into())
            }
            EntrySink::Stable(spool) => spool.position,
        }
    }

    /// Pads the archive with zeros up to `position`. It does nothing if the writer is already past
    /// that position, or if the layout is stable.
    ///
    /// # Errors
    /// If a segment cannot be written, or there would be too many.
    pub fn skip_to(&mut self, position: u64) -> Result<(), PackError> {
        if let EntrySink::Contiguous(segments) = &mut self.out {
            segments.skip_to(position, true)?;
        }
        Ok(())
    }

    /// Adds a unit of `size` bytes, which is read from `source`. If the archive already has a unit
    /// called `name`, this adds another copy of it.
    ///
    /// # Errors
    /// If reading or writing fails, the unit's head is damaged, or its target differs from the
    /// other units'. Also if the archive has different content under the name of the unit or of one
    /// of its items.
    pub fn add_unit(
        &mut self,
        name: &str,
        language: Option<Language>,
        mut source: impl Read,
        size: u64,
    ) -> Result<UnitNumber, PackError> {
        let head = UnitHead::read(&mut source, size).map_err(|error| error.in_file(name))?;
        let next = self.contents.units.len() as u32;
        let number = *self.units.entry(ItemId::hash_of(name)).or_insert(next);
        match self.contents.units.get(number as usize) {
            Some(known) if known.language == language && known.describes(&head) => {}
            Some(known) => return Err(PackError::two_contents(name, &known.name, name)),
            None => {
                self.contents.units.push(UnitEntry::new(name, language, &head));
                self.conflict_checker.add(&self.contents.units)?;
            }
        }
        let (start, found, _) = self.copy(name, head.as_bytes().chain(source).take(size))?;
        if found != size {
            let short = ErrorKind::Truncated { expected: size, found };
            return Err(Error::from(short).in_file(name).into());
        }
        self.contents.units[number as usize].copies.push(start);
        Ok(UnitNumber(number))
    }

    /// Adds a raw file. If the archive already has a file called `name`, this adds another copy of
    /// it.
    ///
    /// # Errors
    /// If reading or writing fails, or the archive has other content under that name.
    pub fn add_file(&mut self, name: &str, source: impl Read) -> Result<(), PackError> {
        let (start, size, checksum) = self.copy(name, source)?;
        let (files, file) = (&mut self.contents.files, FileEntry::new(name, size, checksum));
        let number = *self.files.entry(file.name_hash()).or_insert(files.len());
        if number == files.len() {
            files.push(file);
        }
        let known = &mut files[number];
        if (known.size, known.checksum) != (size, checksum) {
            return Err(PackError::two_contents(name, &known.name, name));
        }
        known.copies.push(start);
        Ok(())
    }

    /// Writes an entry, and returns its start, size and CRC-32.
    fn copy(&mut self, name: &str, mut source: impl Read) -> Result<(u64, u64, u32), PackError> {
        let (start, mut size, mut checksum) = (self.position(), 0, crc32fast::Hasher::new());
        self.skip_to(start)?;
        loop {
            let bytes = match source.read(&mut self.buffer) {
                Ok(0) => break,
                Ok(count) => &self.buffer[..count],
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                Err(error) => return Err(Error::from(error).in_file(name).into()),
            };
            checksum.update(bytes);
            size += bytes.len() as u64;
            match &mut self.out {
                EntrySink::Contiguous(segments) => segments.write(bytes)?,
                EntrySink::Stable(spool) => spool.write(bytes)?,
            }
        }
        if let EntrySink::Contiguous(segments) = &mut self.out {
            segments.reserve_stamp()?;
        }
        Ok((start, size, checksum.finalize()))
    }

    /// Adds a load list. `items` are all the items that its roots need. An item that one of `units`
    /// holds will be read from that unit, and any other from wherever the loader finds it.
    ///
    /// # Panics
    /// If one of `units` comes from another writer, and is out of range for this one.
    pub fn add_list(&mut self, mut list: LoadList, items: &[ListedItem], units: &[UnitNumber]) {
        let mut units: Vec<_> = units.iter().map(|unit| unit.0).collect();
        units.sort_unstable();
        units.dedup();
        assert!(units.last().is_none_or(|&last| (last as usize) < self.contents.units.len()));
        self.locations.fill(&mut list, items, &self.contents.units, &units);
        self.contents.lists.push(list);
    }

    /// For each language, the first unit so far that has the item.
    pub fn units_with(&self, item: ItemId) -> impl Iterator<Item = UnitNumber> {
        self.conflict_checker.units_with(item).map(UnitNumber)
    }

    /// Hides an item of the mounts below this archive.
    pub fn delete_item(&mut self, item: Deletion) {
        self.contents.deleted_items.push(item);
    }

    /// Hides a raw file of the mounts below this archive.
    pub fn delete_file(&mut self, name: &str) {
        self.contents.deleted_files.push(name.into());
    }

    /// Writes the table of contents, and replaces any old archive with the new segments.
    ///
    /// # Errors
    /// If the contents are too large, or writing fails.
    pub fn finish(self) -> Result<(ArchiveHeader, Contents), PackError> {
        self.stage()?.publish()
    }

    pub(crate) fn stage(mut self) -> Result<StagedArchive, PackError> {
        let start = self.position();
        self.skip_to(start)?;
        let Self { out, options, mut contents, build, bases, lock, .. } = self;
        contents.set_identity(build, bases);
        let (mut segments, table) = match out {
            EntrySink::Contiguous(mut out) => {
                // The segments that hold the table need no marks, since the table has its own
                // checksums.
                let starts = (0..start / options.segment_size).map(|it| it * options.segment_size);
                contents.marks = mark_all(starts.zip(&mut out.files).collect())?;
                out.write(&contents.to_bytes()?)?;
                let end = out.position();
                (out.files, start..end)
            }
            EntrySink::Stable(spool) => {
                // Sorting makes the table independent of the order in which the files were added.
                contents.files.sort_by(|a, b| a.name.cmp(&b.name));
                let (mut segments, start) = spool.lay_out(&mut contents, options)?;
                let (mut first, table) = (Segment::create(lock.output(), 0)?, contents.to_bytes()?);
                first.skip(ArchiveHeader::padded_size(options.sector_size.into()))?;
                first.write(&table)?;
                segments.insert(0, first);
                (segments, start..start + table.len() as u64)
            }
        };
        let header = header(options, table)?;
        segments[0].overwrite(0, &header.to_bytes())?;
        Ok(StagedArchive { header, contents, segments, lock })
    }
}

impl StagedArchive {
    pub(crate) fn publish(self) -> Result<(ArchiveHeader, Contents), PackError> {
        replace::replace(&self.lock, self.segments.into_iter().map(|it| it.file).collect())?;
        Ok((self.header, self.contents))
    }
}

fn header(
    options: ArchiveOptions,
    contents: std::ops::Range<u64>,
) -> Result<ArchiveHeader, PackError> {
    let header = ArchiveHeader::new(options.sector_size, options.segment_size, contents);
    let header = header.map_err(|error| match *error.kind() {
        ErrorKind::MalformedContents { what } => PackError::OutOfRange(what),
        _ => error.into(),
    })?;
    Ok(if options.is_stable { header.stable() } else { header })
}

impl fmt::Debug for ArchiveWriter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ArchiveWriter").field("position", &self.position()).finish_non_exhaustive()
    }
}
