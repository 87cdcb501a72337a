//! An archive in as much detail as a picture of it needs.

use crate::disc_map::{DiscMap, Extent, Stored};
use std::ops::Range;

/// Neighbours with one role are joined until they are this share of the disc.
const STRETCHES: u64 = 500;

/// Neighbouring entries.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Stretch {
    pub(crate) bytes: Range<u64>,
    pub(crate) role: Role,
    /// Its first item or file.
    pub(crate) name: String,
}

/// Who reads an entry.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Role {
    /// One region.
    Own,
    /// Up to half of them.
    Shared,
    Common,
    /// It is a unit that no region reads.
    Unlisted,
    File,
}

impl Stretch {
    pub(super) fn all(map: &DiscMap<'_>) -> Vec<Self> {
        let enough = map.extents.last().map_or(0, |last| last.bytes.end / STRETCHES);
        let mut stretches = Vec::<Self>::new();
        for Extent { bytes, entry, readers } in &map.extents {
            let (role, name) = match *entry {
                Stored::File(file) => (Role::File, &*file.name),
                Stored::Unit(unit) => {
                    let role = match readers.len() {
                        0 => Role::Unlisted,
                        1 => Role::Own,
                        count if count <= map.lists.len() / 2 => Role::Shared,
                        _ => Role::Common,
                    };
                    (role, unit.item(0).and_then(|item| item.name).unwrap_or(&unit.name))
                }
            };
            match stretches.last_mut() {
                Some(last) if last.role == role && last.bytes.end - last.bytes.start < enough => {
                    last.bytes.end = bytes.end;
                }
                _ => stretches.push(Self { bytes: bytes.clone(), role, name: name.into() }),
            }
        }
        stretches
    }
}
