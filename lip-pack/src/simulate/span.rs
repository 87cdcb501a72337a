//! A coarse map of an archive, for the report's picture of the disc.

use crate::disc_map::{DiscMap, Extent, StoredEntry};
use std::ops::Range;

/// Adjacent entries with the same `ReadBy` are joined into one span, until that is as large as the
/// disc divided by this.
const SPANS_PER_DISC: u64 = 500;

/// A run of adjacent entries.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct DiscSpan {
    pub(crate) bytes: Range<u64>,
    pub(crate) read_by: ReadBy,
    /// The name of the span's first item or file.
    pub(crate) name: String,
}

/// Who reads an entry.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum ReadBy {
    /// One region.
    Own,
    /// Several regions, but at most half of them.
    Shared,
    /// More than half of the regions.
    Common,
    /// No region reads this unit.
    Unlisted,
    /// The entry is a raw file.
    File,
}

impl DiscSpan {
    pub(super) fn all(map: &DiscMap<'_>) -> Vec<Self> {
        let enough = map.extents.last().map_or(0, |last| last.bytes.end / SPANS_PER_DISC);
        let mut disc_spans = Vec::<Self>::new();
        for Extent { bytes, entry, readers } in &map.extents {
            let (read_by, name) = match *entry {
                StoredEntry::File(file) => (ReadBy::File, &*file.name),
                StoredEntry::Unit(unit) => {
                    let read_by = match readers.len() {
                        0 => ReadBy::Unlisted,
                        1 => ReadBy::Own,
                        count if count <= map.lists.len() / 2 => ReadBy::Shared,
                        _ => ReadBy::Common,
                    };
                    (read_by, unit.item(0).and_then(|item| item.name).unwrap_or(&unit.name))
                }
            };
            match disc_spans.last_mut() {
                Some(last)
                    if last.read_by == read_by && last.bytes.end - last.bytes.start < enough =>
                {
                    last.bytes.end = bytes.end;
                }
                _ => disc_spans.push(Self { bytes: bytes.clone(), read_by, name: name.into() }),
            }
        }
        disc_spans
    }
}
