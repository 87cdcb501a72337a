//! The two sections of names: those of a unit's items, and those that it refers to.

use crate::{ItemId, limits::MAX_NAME_LEN};
use alloc::vec::Vec;
use zerocopy::{FromBytes, little_endian::U32};

/// One name for each item, in two buffers however many there are.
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

    /// Moves all of `other` to the end.
    pub(crate) fn append(&mut self, other: &mut Self) {
        self.ends.extend(other.ends.drain(..).map(|end| self.text.len() + end));
        self.text.append(&mut other.text);
    }

    /// Ends past 32 bits wrap, but such a section also passes the limit of a head.
    pub(crate) fn encode(&self) -> Vec<u8> {
        let mut section: Vec<u8> =
            self.ends.iter().flat_map(|&end| (end as u32).to_le_bytes()).collect();
        section.extend_from_slice(&self.text);
        section
    }
}

/// The section of reference names. `sorted` are in rising order of their hashes.
pub(crate) fn encode_references<'a>(sorted: impl Iterator<Item = &'a str>) -> Vec<u8> {
    let mut names = Names::default();
    sorted.for_each(|name| names.push(name));
    match names.ends.len() as u32 {
        0 => Vec::new(),
        count => [&count.to_le_bytes()[..], &names.encode()].concat(),
    }
}

/// The name with this hash in a section of reference names. One that is malformed has none.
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
