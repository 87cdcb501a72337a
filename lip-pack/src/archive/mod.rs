//! Writes an archive, entry by entry.

mod agreement;
mod replace;
mod segments;

pub(crate) use agreement::check_agreement;

use crate::{PackError, regions::name_hash};
use agreement::Agreement;
use lip::{Error, ErrorKind, ItemId, Language, UnitHead};
use lip_stream::archive::{
    ArchiveHeader, Contents, Deletion, FileEntry, ListedItem, LoadList, Run, UnitEntry,
};
use segments::Segments;
use std::{
    collections::{HashMap, HashSet},
    fmt,
    io::Read,
    path::Path,
};

/// How an archive is cut up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ArchiveOptions {
    /// Every entry starts at a multiple of this power of two. The default is 2,048.
    pub sector_size: u32,
    /// The most bytes in one file, in whole sectors. The default is 2 GiB.
    pub segment_size: u64,
}

impl Default for ArchiveOptions {
    fn default() -> Self {
        Self { sector_size: 2048, segment_size: 2 << 30 }
    }
}

/// A unit of the archive that is being written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct UnitNumber(u32);

/// Writes entries in the order in which they are added, and holds only their heads in memory.
///
/// Nothing appears before [`finish`](Self::finish), and after an error it can only be dropped.
pub struct ArchiveWriter {
    out: Segments,
    options: ArchiveOptions,
    contents: Contents,
    /// Indices in `contents`, by the hashes of their names.
    units: HashMap<u64, u32>,
    files: HashMap<u64, usize>,
    agreement: Agreement,
}

impl ArchiveWriter {
    /// Starts the archive that is to be at `path`.
    ///
    /// # Errors
    /// If `options` are out of range, or the folder cannot be written to.
    pub fn create(path: impl AsRef<Path>, options: ArchiveOptions) -> Result<Self, PackError> {
        let first = ArchiveHeader::SIZE as u64;
        header(options, first..first)?;
        let mut out = Segments::create(path.as_ref(), options.segment_size)?;
        out.skip_to(first)?;
        let (units, files, agreement) = Default::default();
        Ok(Self { out, options, contents: Contents::default(), units, files, agreement })
    }

    /// Where the next entry will start.
    #[must_use]
    pub fn position(&self) -> u64 {
        self.out.position().next_multiple_of(self.options.sector_size.into())
    }

    /// Leaves zeros up to `position`, unless that has passed.
    ///
    /// # Errors
    /// If a segment cannot be written, or there would be too many.
    pub fn skip_to(&mut self, position: u64) -> Result<(), PackError> {
        Ok(self.out.skip_to(position)?)
    }

    /// Adds the unit of `size` bytes that `source` gives. Under a name that the archive has, it adds
    /// another copy of that unit.
    ///
    /// # Errors
    /// If reading or writing fails, its head is damaged or for another target than the others, or
    /// the archive has other content under its name or that of one of its items.
    pub fn add_unit(
        &mut self,
        name: &str,
        language: Option<Language>,
        mut source: impl Read,
        size: u64,
    ) -> Result<UnitNumber, PackError> {
        let head = UnitHead::read(&mut source, size).map_err(|error| error.in_file(name))?;
        let next = self.contents.units.len() as u32;
        let number = *self.units.entry(name_hash(name)).or_insert(next);
        match self.contents.units.get(number as usize) {
            Some(known) if known.language == language && known.describes(&head) => {}
            Some(known) => return Err(PackError::two_contents(name, &known.name, name)),
            None => {
                self.contents.units.push(UnitEntry::new(name, language, &head));
                self.agreement.add(&self.contents.units)?;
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

    /// Adds a raw file. Under a name that the archive has, it adds another copy of that file.
    ///
    /// # Errors
    /// If reading or writing fails, or the archive has other content under that name.
    pub fn add_file(&mut self, name: &str, source: impl Read) -> Result<(), PackError> {
        let (start, size, checksum) = self.copy(name, source)?;
        let (files, file) = (&mut self.contents.files, FileEntry::new(name, size, checksum));
        let number = *self.files.entry(file.name_hash()).or_insert(files.len());
        files.extend((number == files.len()).then_some(file));
        let known = &mut files[number];
        if (known.size, known.checksum) != (size, checksum) {
            return Err(PackError::two_contents(name, &known.name, name));
        }
        known.copies.push(start);
        Ok(())
    }

    /// Writes an entry, and returns its start, size and CRC-32.
    fn copy(&mut self, name: &str, source: impl Read) -> Result<(u64, u64, u32), Error> {
        let start = self.position();
        self.out.skip_to(start)?;
        let checksum = self.out.copy(name, source)?;
        Ok((start, self.out.position() - start, checksum))
    }

    /// Adds `list`, with all the `items` that its roots need. Those that `units` have will be read
    /// from there, and the others from wherever they are found.
    ///
    /// # Panics
    /// If one of `units` comes from another writer, and this one has fewer.
    pub fn add_list(&mut self, mut list: LoadList, items: &[ListedItem], units: &[UnitNumber]) {
        let wanted: HashSet<_> = items.iter().map(|item| item.id).collect();
        let (mut units, mut taken) = (units.to_vec(), HashSet::new());
        units.sort_unstable();
        units.dedup();
        list.runs.clear();
        for UnitNumber(unit) in units {
            let entry = &self.contents.units[unit as usize];
            let is_read_here = |id| wanted.contains(&id) && taken.insert((id, entry.language));
            let here = entry.head().items().map(|item| item.id).map(is_read_here);
            for (index, _) in (0..).zip(here).filter(|&(_, here)| here) {
                match list.runs.last_mut() {
                    Some(run) if (run.unit, run.items.end) == (unit, index) => run.items.end += 1,
                    _ => list.runs.push(Run { unit, items: index..index + 1 }),
                }
            }
        }
        let taken: HashSet<_> = taken.into_iter().map(|(id, _)| id).collect();
        list.items = items.iter().filter(|item| !taken.contains(&item.id)).copied().collect();
        self.contents.lists.push(list);
    }

    /// For each language, the first unit so far that has the item.
    pub fn units_with(&self, item: ItemId) -> impl Iterator<Item = UnitNumber> {
        self.agreement.units_with(item).map(UnitNumber)
    }

    /// Hides an item of the mounts below this archive.
    pub fn delete_item(&mut self, item: Deletion) {
        self.contents.deleted_items.push(item);
    }

    /// Hides a raw file of the mounts below this archive.
    pub fn delete_file(&mut self, name: &str) {
        self.contents.deleted_files.push(name.into());
    }

    /// The bytes that the archive would have if it were finished now.
    pub(crate) fn finished_size(&self) -> Result<u64, Error> {
        Ok(self.position() + self.contents.to_bytes()?.len() as u64)
    }

    /// Writes the table of contents, and puts the segments in the place of any old ones.
    ///
    /// # Errors
    /// If the contents are too large, or writing fails.
    pub fn finish(mut self) -> Result<(ArchiveHeader, Contents), PackError> {
        let bytes = self.contents.to_bytes()?;
        if bytes.len() as u64 > lip_stream::limits::MAX_CONTENTS_SIZE {
            return Err(PackError::OutOfRange("the table of contents passes 1 GiB"));
        }
        let (start, size, _) = self.copy("the table of contents", &bytes[..])?;
        let header = header(self.options, start..start + size)?;
        self.out.publish(&header.to_bytes())?;
        Ok((header, self.contents))
    }
}

fn header(
    options: ArchiveOptions,
    contents: std::ops::Range<u64>,
) -> Result<ArchiveHeader, PackError> {
    ArchiveHeader::new(options.sector_size, options.segment_size, contents).map_err(|error| {
        match *error.kind() {
            ErrorKind::MalformedContents { what } => PackError::OutOfRange(what),
            _ => error.into(),
        }
    })
}

impl fmt::Debug for ArchiveWriter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ArchiveWriter").field("position", &self.position()).finish_non_exhaustive()
    }
}
