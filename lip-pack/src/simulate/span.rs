//! An archive in as much detail as a picture of it needs.

use crate::disc_map::{DiscMap, Extent, StoredEntry};
use std::ops::Range;

/// Neighbours with one role are joined until they are this share of the disc.
const SPANS_PER_DISC: u64 = 500;

/// Neighbouring entries.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct DiscSpan {
    pub(crate) bytes: Range<u64>,
    pub(crate) read_by: ReadBy,
    /// Its first item or file.
    pub(crate) name: String,
}

/// Who reads an entry.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum ReadBy {
    /// One region.
    Own,
    /// Up to half of them.
    Shared,
    Common,
    /// It is a unit that no region reads.
    Unlisted,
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
