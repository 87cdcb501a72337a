//! The two sections of names: the names of a unit's items, and the names that its references use.

use crate::{ItemId, limits::MAX_NAME_LEN};
use alloc::vec::Vec;
use zerocopy::{FromBytes, little_endian::U32};

/// A list of names, stored in two buffers so that a name needs no allocation of its own.
#[derive(Default)]
pub(crate) struct Names {
    ends: Vec<usize>,
    text: Vec<u8>,
}

impl Names {
    pub(crate) fn push(&mut self, name: &str) {
        self.text.extend_from_slice(name.as_bytes());
        self.ends.push(self.text.len());
    }

    /// Moves all names from `other` to the end of this list.
    pub(crate) fn append(&mut self, other: &mut Self) {
        self.ends.extend(other.ends.drain(..).map(|end| self.text.len() + end));
        self.text.append(&mut other.text);
    }

    /// The bytes of the section. An end offset past 32 bits wraps, but the head is then refused as
    /// too large.
    pub(crate) fn encode(&self) -> Vec<u8> {
        let mut section: Vec<u8> =
            self.ends.iter().flat_map(|&end| (end as u32).to_le_bytes()).collect();
        section.extend_from_slice(&self.text);
        section
    }
}

/// Encodes the section of reference names. `sorted` must be in ascending order of the names'
/// hashes.
pub(crate) fn encode_references<'a>(sorted: impl Iterator<Item = &'a str>) -> Vec<u8> {
    let mut names = Names::default();
    sorted.for_each(|name| names.push(name));
    match names.ends.len() as u32 {
        0 => Vec::new(),
        count => [&count.to_le_bytes()[..], &names.encode()].concat(),
    }
}

/// Finds the name with this hash in a section of reference names, by binary search. A malformed
/// section gives `None`.
pub(super) fn find(section: &[u8], hash: u64) -> Option<&str> {
    let (count, rest) = U32::read_from_prefix(section).ok()?;
    let (ends, text) = <[U32]>::ref_from_prefix_with_elems(rest, count.get() as usize).ok()?;
    let (mut low, mut high) = (0, ends.len());
    while low < high {
        let middle = low.midpoint(high);
        let start = middle.checked_sub(1).map_or(0, |before| ends[before].get());
        let name = text.get(start as usize..ends[middle].get() as usize)?;
        let name = str::from_utf8(name).ok().filter(|name| name.len() <= MAX_NAME_LEN)?;
        match ItemId::hash_of(name).cmp(&hash) {
            core::cmp::Ordering::Less => low = middle + 1,
            core::cmp::Ordering::Equal => return Some(name),
            core::cmp::Ordering::Greater => high = middle,
        }
    }
    None
}
