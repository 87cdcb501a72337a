//! Gets the verified bytes of an entry, from whichever copies are intact.
//!
//! Everything that the tools write is read through this module, so damaged bytes never get a new,
//! valid checksum.

use super::{Source, first_ok};
use lip::{
    Error, ErrorKind, UnitWriter,
    schema::Schema,
    value::{UnitItem, UnitReader},
};
use lip_pack::__private::SchemaFiles;
use lip_stream::archive::EntryReader;
use std::{
    io::{self, Read},
    sync::Arc,
};

/// Where the verified bytes of a unit are.
pub(crate) enum VerifiedUnit {
    /// In the copy at this offset.
    Copy(u64),
    /// Put together from the intact items of several copies, or written anew.
    InMemory(Vec<u8>),
}

/// One copy of a unit: its source, the unit's index there, and the copy's offset.
struct UnitCopy(Arc<Source>, usize, u64);

/// A cache of the most recently used unit readers.
#[derive(Default)]
pub(crate) struct UnitCache {
    /// The most recently used reader is last.
    open: Vec<(UnitCopy, UnitReader<'static>)>,
    /// The most recent copies with a damaged head, each with the error's file and text. Without
    /// this, such a head would be read again for each of its items, which takes quadratic time.
    failed: Vec<(UnitCopy, String, String)>,
    /// A schema to use instead of a unit's own, if it has the same versions of the unit's types.
    pub(crate) schema: Option<Arc<Schema>>,
}

impl UnitCache {
    const CAPACITY: usize = 8;

    fn open(
        &mut self,
        source: &Arc<Source>,
        unit: usize,
        copy: u64,
    ) -> Result<&mut UnitReader<'static>, Error> {
        let is_it = |it: &UnitCopy| Arc::ptr_eq(&it.0, source) && (it.1, it.2) == (unit, copy);
        if let Some(known) = self.open.iter().rposition(|it| is_it(&it.0)) {
            self.open[known..].rotate_left(1);
        } else if let Some((_, file, cause)) = self.failed.iter().find(|it| is_it(&it.0)) {
            return Err(damage(cause).in_file(file));
        } else {
            let mut reader = match source.open_copy(unit, copy) {
                Ok(reader) => reader,
                Err(error) => {
                    if error.is_damaged() {
                        let (file, cause) =
                            (error.file().unwrap_or_default().into(), error.kind().to_string());
                        self.failed.drain(..self.failed.len().saturating_sub(Self::CAPACITY - 1));
                        self.failed.push((UnitCopy(source.clone(), unit, copy), file, cause));
                    }
                    return Err(error);
                }
            };
            if let Some(schema) =
                self.schema.as_ref().filter(|it| SchemaFiles::describes(it, reader.head()))
            {
                reader = reader.with_schema(schema.clone());
            }
            self.open.drain(..self.open.len().saturating_sub(Self::CAPACITY - 1));
            self.open.push((UnitCopy(source.clone(), unit, copy), reader));
        }
        Ok(&mut self.open.last_mut().expect("it has just been put there").1)
    }

    /// Reads an item from any intact copy of its unit, or else from another unit that has an
    /// identical item.
    pub(crate) fn item(
        &mut self,
        source: &Arc<Source>,
        unit: usize,
        index: usize,
    ) -> Result<UnitItem, Error> {
        let mut read = |unit: usize, index| {
            let copies = source.contents().units[unit].copies.iter();
            first_ok(copies.map(|&copy| self.open(source, unit, copy)?.item(index)))
        };
        read(unit, index).or_else(|error| {
            source
                .identical_items(unit, index)
                .find_map(|(unit, index)| read(unit, index).ok())
                .ok_or(error)
        })
    }
}

fn damage(cause: &str) -> Error {
    Error::from(io::Error::other(cause)).classed(lip::__private::Class::Damaged)
}

/// Checks all `copies`, and returns the first that passes. The errors of the other copies are added
/// to `mended`. If no copy passes, the errors are returned instead.
fn first_intact(
    copies: &[u64],
    check: impl Fn(u64) -> Result<(), Error>,
    mended: &mut Vec<Error>,
) -> Result<u64, Vec<Error>> {
    let (mut intact, mut errors) = (None, Vec::new());
    for &copy in copies {
        match check(copy) {
            Ok(()) => intact = intact.or(Some(copy)),
            Err(error) => errors.push(error),
        }
    }
    let Some(copy) = intact else { return Err(errors) };
    mended.append(&mut errors);
    Ok(copy)
}

/// Whether `error` means that this program cannot read the item, although the item may be intact.
fn is_intact_but_unsupported(error: &Error) -> bool {
    use ErrorKind::{NeedsZstd, OutOfMemory, SchemaMismatch, UnknownCodec};
    matches!(
        error.kind(),
        SchemaMismatch { .. } | UnknownCodec { .. } | NeedsZstd | OutOfMemory { .. }
    )
}

impl Source {
    /// Finds the item at `index` of `unit` in other units. Returns each unit that has an identical
    /// item, with the item's index there.
    fn identical_items(&self, unit: usize, index: usize) -> impl Iterator<Item = (usize, usize)> {
        let units = &self.contents().units;
        let all = self.item_locations.get_or_init(|| {
            let mut all = super::ItemLocations::new();
            for (number, unit) in units.iter().enumerate() {
                for (index, item) in unit.head().items().enumerate() {
                    all.entry((item.id, unit.language)).or_default().push((number, index));
                }
            }
            all
        });
        let properties = move |unit: usize, index| {
            let (head, item) = (units[unit].head(), units[unit].item(index)?);
            let version = head.types().find(|&(ty, _)| ty == item.id.type_hash());
            Some((item.content_hash, item.class, item.transient, head.target(), version))
        };
        let places = units[unit].item(index).and_then(|it| all.get(&(it.id, units[unit].language)));
        let is_identical = move |&(other, at): &(usize, usize)| {
            other != unit && properties(other, at) == properties(unit, index)
        };
        places.into_iter().flatten().copied().filter(is_identical)
    }

    /// Checks every copy of a unit, and returns its verified bytes. If no copy is intact, the unit
    /// is rebuilt from its intact items.
    ///
    /// Damage that other copies make up for is added to `mended`. An item with no intact copy is
    /// added to `lost` if that is given, and is an error otherwise.
    pub(crate) fn verified_unit(
        self: &Arc<Self>,
        unit: usize,
        mended: &mut Vec<Error>,
        mut lost: Option<&mut Vec<Error>>,
    ) -> Result<VerifiedUnit, Error> {
        let entry = &self.contents().units[unit];
        let check = |copy| self.open_copy(unit, copy)?.verify(|_, item| item.map(drop));
        let mut errors = match first_intact(&entry.copies, check, mended) {
            Ok(copy) => return Ok(VerifiedUnit::Copy(copy)),
            Err(errors) => errors,
        };
        let head =
            self.open_unit(unit).map_or_else(|_| entry.head().clone(), |it| it.head().clone());
        let out = UnitWriter::like(&head, head.target());
        let mut out = if entry.is_stripped() { out } else { out.unstrip() };
        let (mut cache, mut has_all_items) = (UnitCache::default(), true);
        for (index, listed) in entry.head().items().enumerate() {
            match (cache.item(self, unit, index), &mut lost) {
                (Ok(item), _) => out.copy(&item)?,
                (Err(error), Some(lost)) if !is_intact_but_unsupported(&error) => {
                    lost.push(error.in_item(listed.id, listed.name));
                    has_all_items = false;
                }
                (Err(error), _) => return Err(error),
            }
        }
        let bytes = out.into_bytes()?;
        // An item's checksums can be right while its entry in the table is not.
        let known: std::collections::HashSet<_> =
            entry.head().items().map(|it| (it.id, it.content_hash)).collect();
        let matches_table = UnitReader::from_bytes(&*bytes)?
            .head()
            .items()
            .all(|it| known.contains(&(it.id, it.content_hash)));
        if !matches_table {
            return Err(errors.swap_remove(0));
        }
        if has_all_items {
            mended.append(&mut errors);
        }
        Ok(VerifiedUnit::InMemory(bytes))
    }

    /// Opens what [`verified_unit`](Self::verified_unit) has returned.
    pub(crate) fn open_verified<'a>(
        &self,
        unit: usize,
        verified: &'a VerifiedUnit,
    ) -> Result<UnitReader<'a>, Error> {
        match verified {
            VerifiedUnit::Copy(copy) => self.open_copy(unit, *copy),
            VerifiedUnit::InMemory(bytes) => {
                let reader =
                    UnitReader::from_bytes(&bytes[..])?.named(self.unit_path(unit).display());
                let schema = self.open_unit(unit).and_then(|mut it| it.schema()).ok().flatten();
                Ok(match schema {
                    Some(schema) => reader.with_schema(schema),
                    None => self.schemas.attach(reader),
                })
            }
        }
    }

    /// A reader for the result of [`verified_unit`](Self::verified_unit), and its size in bytes.
    pub(crate) fn verified_bytes<'a>(
        &self,
        unit: usize,
        verified: &'a VerifiedUnit,
    ) -> Result<(Box<dyn Read + 'a>, u64), Error> {
        Ok(match verified {
            VerifiedUnit::Copy(copy) => {
                (Box::new(self.unit_bytes(unit, *copy)?), self.contents().units[unit].size())
            }
            VerifiedUnit::InMemory(bytes) => (Box::new(&bytes[..]), bytes.len() as u64),
        })
    }

    /// Opens one copy of a raw file. In an archive, the last read fails if the checksum is wrong.
    pub(crate) fn checked_file(&self, file: usize, copy: u64) -> Result<impl Read + use<>, Error> {
        let entry = &self.contents().files[file];
        let expected = self.archive().map(|_| entry.checksum);
        Ok(ChecksumReader {
            bytes: self.file_bytes(file, copy)?,
            hasher: crc32fast::Hasher::new(),
            expected,
        })
    }

    /// Verifies one copy of a raw file by reading it. `file` is an index into the files of
    /// [`contents`](Self::contents), and `copy` is the copy's offset.
    ///
    /// # Errors
    /// If reading fails, or the file's checksum differs from the archive's.
    ///
    /// # Panics
    /// If `file` is out of range.
    pub fn verify_file(&self, file: usize, copy: u64) -> Result<(), Error> {
        let name = self.copy_name(&self.entry_path(&self.contents().files[file].name), copy);
        let read = lip_pack::__private::checksum(self.checked_file(file, copy)?);
        read.map(drop).map_err(|error| Error::from(error).in_file(name))
    }

    /// Checks every copy of a raw file, and returns the offset of the first intact one. The errors
    /// of the other copies are added to `mended`.
    pub(crate) fn intact_file_copy(
        &self,
        file: usize,
        mended: &mut Vec<Error>,
    ) -> Result<u64, Error> {
        let check = |copy| self.archive().map_or(Ok(()), |_| self.verify_file(file, copy));
        let intact = first_intact(&self.contents().files[file].copies, check, mended);
        intact.map_err(|mut errors| errors.swap_remove(0))
    }
}

struct ChecksumReader {
    bytes: EntryReader,
    hasher: crc32fast::Hasher,
    expected: Option<u32>,
}

impl Read for ChecksumReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.bytes.read(buffer)?;
        self.hasher.update(&buffer[..count]);
        let has_ended = count == 0 && !buffer.is_empty();
        if has_ended && self.expected.is_some_and(|it| it != self.hasher.clone().finalize()) {
            let error = damage("it is damaged: its checksum differs from the archive's");
            return Err(io::Error::other(error));
        }
        Ok(count)
    }
}
