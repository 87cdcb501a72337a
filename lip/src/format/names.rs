//! Collects the names section of a unit.

use alloc::vec::Vec;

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
