//! The sections of a table of contents, by which the format grows.

use super::{BuildId, Contents, malformed};
use lip::{Error, ErrorKind};
use std::ops::Range;
use zerocopy::{
    FromBytes, Immutable, IntoBytes, KnownLayout, Unaligned,
    little_endian::{U32, U64},
};

const IDENTITY: u16 = 1;
const MARKS: u16 = 2;
const SEGMENT_SIZES: u16 = 3;

/// The flag of a section that a reader may skip if it does not know the kind.
const SKIPPABLE: u16 = 1;

/// A section that a later release has written. This release skips it, and its tools preserve it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Section {
    pub(super) kind: u16,
    pub(super) flags: u16,
    pub(super) bytes: Vec<u8>,
}

impl Section {
    /// A section that readers may skip.
    #[doc(hidden)] // For tests.
    #[must_use]
    pub fn skippable(kind: u16, bytes: &[u8]) -> Self {
        Self { kind, flags: SKIPPABLE, bytes: bytes.into() }
    }
}

/// The checksum of a few bytes of a segment, which shows that the segment belongs to its table of
/// contents.
#[doc(hidden)] // For `lip-pack`.
#[derive(Clone, Copy, Debug, FromBytes, IntoBytes, Immutable, KnownLayout, Unaligned)]
#[repr(C)]
pub struct Mark {
    start: U64,
    size: U32,
    checksum: U32,
}

impl Mark {
    /// The most bytes that one mark covers.
    pub const MAX_SIZE: u64 = 1 << 20;

    /// The most bytes that all marks cover together. Opening an archive reads them all.
    pub const MAX_TOTAL_SIZE: u64 = 8 << 20;

    /// The mark for `bytes`, which lie at offset `start` of the archive.
    #[must_use]
    pub fn new(start: u64, bytes: &[u8]) -> Self {
        let (size, checksum) = (bytes.len() as u32, crc32fast::hash(bytes));
        Self { start: start.into(), size: size.into(), checksum: checksum.into() }
    }

    pub(super) fn bytes(self) -> Range<u64> {
        self.start.get()..self.start.get().saturating_add(self.size.get().into())
    }

    pub(super) fn matches(self, bytes: &[u8]) -> bool {
        self.checksum == crc32fast::hash(bytes)
    }
}

impl Contents {
    /// The sections to write: the known ones that are not empty, and then the unknown ones.
    pub(super) fn sections(&self) -> impl Iterator<Item = Section> {
        let ids = self.build.iter().chain(&self.bases).map(|id| U64::new(id.0));
        let sizes = self.stable_segments.iter().copied().map(U64::new);
        let known = [
            Section::skippable(IDENTITY, ids.collect::<Vec<_>>().as_bytes()),
            Section::skippable(MARKS, self.marks.as_bytes()),
            Section {
                kind: SEGMENT_SIZES,
                flags: 0,
                bytes: sizes.collect::<Vec<_>>().as_bytes().into(),
            },
        ];
        let known = known.into_iter().filter(|section| !section.bytes.is_empty());
        known.chain(self.unknown_sections.iter().cloned())
    }

    pub(super) fn add_section(&mut self, section: Section) -> Result<(), Error> {
        match section.kind {
            IDENTITY => {
                let mut ids = records::<U64>(&section)?.iter().map(|id| BuildId(id.get()));
                self.build = ids.next();
                self.bases = ids.collect();
            }
            MARKS => {
                self.marks = records(&section)?.into();
                let sizes = self.marks.iter().map(|mark| u64::from(mark.size.get()));
                if sizes.sum::<u64>() > Mark::MAX_TOTAL_SIZE {
                    return Err(malformed("the marks of the segments are too large"));
                }
            }
            SEGMENT_SIZES => {
                let sizes = records::<U64>(&section)?.iter();
                self.stable_segments = sizes.map(|size| size.get()).collect();
            }
            _ if section.flags & SKIPPABLE != 0 => self.unknown_sections.push(section),
            kind => return Err(ErrorKind::UnknownSection { kind }.into()),
        }
        Ok(())
    }
}

fn records<T: FromBytes + Immutable>(section: &Section) -> Result<&[T], Error> {
    <[T]>::ref_from_bytes(&section.bytes)
        .map_err(|_| malformed("a section is not a whole number of records"))
}
