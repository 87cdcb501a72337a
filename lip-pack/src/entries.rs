//! Checks the entries of an archive, and takes them out of it again.

use crate::save::save;
use lip::{Error, ErrorKind, value::UnitReader};
use lip_stream::{
    Archive,
    archive::{EntryReader, FileEntry, UnitEntry},
    device::Folder,
};
use std::{
    fs,
    io::{self, BufRead, BufReader, Read},
    path::{Path, PathBuf},
};

const BUFFER_SIZE: usize = 256 << 10;

/// A unit or a raw file of an archive.
#[derive(Clone, Copy, Debug)]
pub struct Entry<'a> {
    archive: &'a Archive,
    kind: Kind<'a>,
}

#[derive(Clone, Copy, Debug)]
enum Kind<'a> {
    Unit(&'a UnitEntry),
    File(&'a FileEntry),
}

/// What [`Entry::verify`] has found sound.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Verified {
    /// The items of a unit.
    pub items: usize,
    /// It is `false` for a stripped unit, of which only checksums and tables can be checked.
    pub values_checked: bool,
}

/// The CRC-32 of all that `source` gives.
pub(crate) fn checksum(source: impl Read) -> Result<u32, Error> {
    let (mut source, mut hasher) =
        (BufReader::with_capacity(BUFFER_SIZE, source), crc32fast::Hasher::new());
    while let bytes @ [_, ..] = source.fill_buf()? {
        hasher.update(bytes);
        let count = bytes.len();
        source.consume(count);
    }
    Ok(hasher.finalize())
}

impl<'a> Entry<'a> {
    /// The units of `archive`, and then its raw files.
    pub fn all(archive: &'a Archive) -> impl Iterator<Item = Self> {
        let contents = archive.contents();
        let kinds =
            contents.units.iter().map(Kind::Unit).chain(contents.files.iter().map(Kind::File));
        kinds.map(move |kind| Self { archive, kind })
    }

    /// Its path in the folder that it comes from.
    #[must_use]
    pub fn name(&self) -> &'a str {
        match self.kind {
            Kind::Unit(unit) => &unit.name,
            Kind::File(file) => &file.name,
        }
    }

    /// The bytes of one copy.
    #[must_use]
    pub fn size(&self) -> u64 {
        match self.kind {
            Kind::Unit(unit) => unit.size(),
            Kind::File(file) => file.size,
        }
    }

    /// Where each copy starts.
    #[must_use]
    pub fn copies(&self) -> &'a [u64] {
        match self.kind {
            Kind::Unit(unit) => &unit.copies,
            Kind::File(file) => &file.copies,
        }
    }

    fn reader(&self, copy: u64) -> EntryReader {
        self.archive.reader(copy, self.size())
    }

    fn blame(&self, copy: u64, error: Error) -> Error {
        error.in_file(format_args!("{}/{} at {copy}", self.archive.name(), self.name()))
    }

    /// Reads all of the copy that starts at `copy`, and checks it against the table of contents.
    /// The items of a unit that has a schema are checked as values too.
    ///
    /// # Errors
    /// The first damage in it.
    pub fn verify(&self, copy: u64) -> Result<Verified, Error> {
        let check = || {
            let (agrees, items, values_checked) = match self.kind {
                Kind::Unit(entry) => {
                    let mut unit = UnitReader::new(self.reader(copy))?;
                    unit.verify(|_, item| item.map(drop))?;
                    let head = unit.head();
                    (entry.describes(head), head.items().len(), !head.is_stripped())
                }
                Kind::File(file) => (checksum(self.reader(copy))? == file.checksum, 0, true),
            };
            let what = "the entry does not have the checksum that they give";
            let verified = agrees.then_some(Verified { items, values_checked });
            verified.ok_or_else(|| ErrorKind::MalformedContents { what }.into())
        };
        check().map_err(|error| self.blame(copy, error))
    }

    /// Writes its first intact copy under its name in `folder`, and never outside that.
    ///
    /// # Errors
    /// If its name is not a plain relative path or leads through a symbolic link, no copy is intact,
    /// or writing fails.
    pub fn extract(&self, folder: &Path) -> Result<(), Error> {
        let mut verdicts = self.copies().iter().map(|&copy| self.verify(copy).map(|_| copy));
        let first = verdicts.next().expect("an open archive has a copy of each entry");
        let copy = first.or_else(|damage| verdicts.find_map(Result::ok).ok_or(damage))?;
        let path = make_way(folder, self.name()).map_err(|error| self.blame(copy, error.into()))?;
        save(&path, |file| {
            io::copy(&mut BufReader::with_capacity(BUFFER_SIZE, self.reader(copy)), file)
        })
    }
}

/// Makes the folders for the file `name`, and returns its path.
fn make_way(folder: &Path, name: &str) -> io::Result<PathBuf> {
    if !Folder::is_safe_name(name) {
        return Err(io::Error::other("its name is not a plain relative path"));
    }
    let mut path = folder.to_path_buf();
    for part in name.split('/') {
        fs::create_dir_all(&path)?;
        path.push(part);
        if path.is_symlink() {
            return Err(io::Error::other(format!("{} is a symbolic link", path.display())));
        }
    }
    Ok(path)
}
