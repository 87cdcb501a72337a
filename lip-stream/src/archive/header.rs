//! The first bytes of an archive, which give its segment size and the position of its table of
//! contents.

use super::{Contents, malformed};
use crate::limits::{MAX_SECTOR_SIZE, MAX_SEGMENTS};
use lip::{Error, ErrorKind};
use std::ops::Range;
use zerocopy::{
    FromBytes, Immutable, IntoBytes, KnownLayout, Unaligned,
    little_endian::{U16, U32, U64},
};

const MAGIC: [u8; 4] = *b"\x89LPA";

/// The format version of an archive whose segments are of equal size.
const EVEN: u16 = 1;
/// The format version of an archive in the stable layout.
const STABLE: u16 = 2;

/// The checksum covers the bytes from here on.
const CHECKED_FROM: usize = 8;

#[derive(FromBytes, IntoBytes, Immutable, KnownLayout, Unaligned)]
#[repr(C)]
struct HeaderRecord {
    magic: [u8; 4],
    checksum: U32,
    version: U16,
    zero: U16,
    sector_size: U32,
    segment_size: U64,
    contents_start: U64,
    size: U64,
}

/// An archive's header: its sizes, and where its table of contents is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ArchiveHeader {
    sector_size: u32,
    segment_size: u64,
    contents_start: u64,
    size: u64,
    is_stable: bool,
}

/// A range of an archive that lies in one segment.
#[doc(hidden)] // For `lip-pack`.
#[derive(Clone, Debug)]
pub struct Extent {
    /// The segment's number.
    pub segment: usize,
    /// Where the range starts in the segment's file.
    pub offset: u64,
    /// The range in the archive.
    pub bytes: Range<u64>,
}

impl ArchiveHeader {
    /// The size of a header in bytes.
    pub const SIZE: usize = size_of::<HeaderRecord>();

    /// The header of an archive that ends with its table of `contents`.
    ///
    /// # Errors
    /// If the sector size is not a power of two up to [`MAX_SECTOR_SIZE`], a segment is not a whole
    /// number of sectors, or there are more than [`MAX_SEGMENTS`].
    #[doc(hidden)] // For `lip-pack`.
    pub fn new(sector_size: u32, segment_size: u64, contents: Range<u64>) -> Result<Self, Error> {
        let first = Self::SIZE as u64;
        let fault = if !sector_size.is_power_of_two() || sector_size > MAX_SECTOR_SIZE {
            "the sector size is not a power of two up to 1 MiB"
        } else if segment_size < first || !segment_size.is_multiple_of(sector_size.into()) {
            "the segment size is not a multiple of the sector size that holds the header"
        } else if contents.start < first || contents.end < contents.start {
            "the table of contents is out of range"
        } else if contents.end.div_ceil(segment_size) > MAX_SEGMENTS {
            "there are more than 1,024 segments"
        } else {
            let (contents_start, size) = (contents.start, contents.end);
            return Ok(Self { sector_size, segment_size, contents_start, size, is_stable: false });
        };
        Err(malformed(fault))
    }

    /// The same header for the stable layout.
    #[doc(hidden)] // For `lip-pack`.
    #[must_use]
    pub fn stable(self) -> Self {
        Self { is_stable: true, ..self }
    }

    /// Whether a file that begins with `start` is meant to be an archive.
    #[must_use]
    pub fn has_magic(start: &[u8]) -> bool {
        start.starts_with(&MAGIC)
    }

    pub(super) fn parse(start: &[u8]) -> Result<Self, Error> {
        if !Self::has_magic(start) {
            return Err(ErrorKind::NotAnArchive.into());
        }
        let short = ErrorKind::Truncated { expected: Self::SIZE as u64, found: start.len() as u64 };
        let (record, _) = HeaderRecord::ref_from_prefix(start).map_err(|_| short)?;
        if ![EVEN, STABLE].contains(&record.version.get()) {
            let error = Error::from(ErrorKind::FormatVersion { found: record.version.get() });
            // If the checksum fits one of this release's versions, it is the version that is damaged.
            let is_damaged = [EVEN, STABLE].into_iter().any(|version| {
                let mended = HeaderRecord { version: version.into(), ..*record };
                record.checksum == crc32fast::hash(&mended.as_bytes()[CHECKED_FROM..])
            });
            return Err(if is_damaged {
                error.classed(lip::__private::Class::Damaged)
            } else {
                error
            });
        }
        if record.checksum != crc32fast::hash(&record.as_bytes()[CHECKED_FROM..]) {
            return Err(malformed("the checksum of the archive's header is wrong"));
        }
        let contents = record.contents_start.get()..record.size.get();
        let header = Self::new(record.sector_size.get(), record.segment_size.get(), contents)?;
        Ok(Self { is_stable: record.version == STABLE, ..header })
    }

    /// The header as a file holds it.
    #[must_use]
    #[doc(hidden)] // For `lip-pack`.
    pub fn to_bytes(self) -> [u8; Self::SIZE] {
        let mut record = HeaderRecord {
            magic: MAGIC,
            checksum: U32::ZERO,
            version: if self.is_stable { STABLE } else { EVEN }.into(),
            zero: U16::ZERO,
            sector_size: self.sector_size.into(),
            segment_size: self.segment_size.into(),
            contents_start: self.contents_start.into(),
            size: self.size.into(),
        };
        record.checksum = crc32fast::hash(&record.as_bytes()[CHECKED_FROM..]).into();
        zerocopy::transmute!(record)
    }

    /// Every entry starts at a multiple of this.
    #[must_use]
    pub fn sector_size(self) -> u32 {
        self.sector_size
    }

    /// The largest size of a segment file, in bytes.
    #[must_use]
    pub fn segment_size(self) -> u64 {
        self.segment_size
    }

    /// The total size of all segments, in bytes.
    #[must_use]
    pub fn size(self) -> u64 {
        self.size
    }

    /// Whether the archive has the stable layout, in which a new build leaves unchanged segments as
    /// they were.
    #[must_use]
    pub fn is_stable(self) -> bool {
        self.is_stable
    }

    /// The size of each segment file of the archive that has these `contents`.
    #[must_use]
    pub fn segment_sizes(self, contents: &Contents) -> Vec<u64> {
        if !self.is_stable {
            return self.segments().map(|bytes| bytes.end - bytes.start).collect();
        }
        let first = self.table_in_first_segment().end;
        [first].into_iter().chain(contents.stable_segments.iter().copied()).collect()
    }

    /// The ranges of the archive in order, each with its position in a segment file.
    #[doc(hidden)] // For `lip-pack`.
    #[must_use]
    pub fn extents(self, contents: &Contents) -> Vec<Extent> {
        let whole = |(segment, bytes)| Extent { segment, offset: 0, bytes };
        if !self.is_stable {
            return self.segments().enumerate().map(whole).collect();
        }
        let (offset, mut end) = (self.table_in_first_segment().start, 0_u64);
        let sizes = [offset].into_iter().chain(contents.stable_segments.iter().copied());
        let ranges = sizes.map(|size| {
            let start = end;
            end = start.saturating_add(size);
            start..end
        });
        let table = Extent { segment: 0, offset, bytes: self.contents() };
        ranges.enumerate().map(whole).chain([table]).collect()
    }

    /// The size of a header that is padded to whole sectors.
    #[doc(hidden)] // For `lip-pack`.
    #[must_use]
    pub fn padded_size(sector_size: u64) -> u64 {
        (Self::SIZE as u64).next_multiple_of(sector_size)
    }

    /// Where the stable layout has the table of contents in its first file.
    pub(super) fn table_in_first_segment(self) -> Range<u64> {
        let start = Self::padded_size(self.sector_size.into());
        start..start.saturating_add(self.size - self.contents_start)
    }

    /// Which bytes each segment file holds, unless the layout [is stable](Self::is_stable).
    pub fn segments(self) -> impl Iterator<Item = Range<u64>> {
        let starts = (0..self.size.div_ceil(self.segment_size)).map(move |n| n * self.segment_size);
        starts.map(move |start| start..start.saturating_add(self.segment_size).min(self.size))
    }

    /// The name of a segment: the archive's own for the first, then with `.1`, `.2` and so on.
    #[must_use]
    #[doc(hidden)] // For `lip-pack`.
    pub fn segment_name(archive: &str, number: usize) -> String {
        if number == 0 { archive.into() } else { format!("{archive}.{number}") }
    }

    /// Where the table of contents is.
    #[must_use]
    pub fn contents(self) -> Range<u64> {
        self.contents_start..self.size
    }

    pub(super) fn entries(self) -> Range<u64> {
        Self::SIZE as u64..self.contents_start
    }
}
