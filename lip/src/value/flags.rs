//! The values of a flag set that a schema describes.

use crate::{
    BadValue, ErrorKind,
    schema::{FlagSet, NamedBits},
};
use alloc::{format, vec::Vec};

fn union(flags: &[NamedBits]) -> u64 {
    flags.iter().fold(0, |bits, flag| bits | flag.1)
}

/// The bits of `bits` that belong to the exclusive group `choices`, if they clash. Returns `None`
/// if none is set, or exactly one choice is.
pub(super) fn clashing(choices: &[NamedBits], bits: u64) -> Option<u64> {
    let chosen = bits & union(choices);
    (chosen != 0 && choices.iter().all(|flag| flag.1 != chosen)).then_some(chosen)
}

impl FlagSet {
    /// Splits `bits` into the flags that are set, and the remaining bits. A flag that only combines
    /// other flags is left out.
    #[must_use]
    pub fn split(&self, bits: u64) -> (Vec<&NamedBits>, u64) {
        let mut set: Vec<_> = self.flags.iter().filter(|flag| flag.1 & !bits == 0).collect();
        set.sort_by_key(|flag| flag.1.count_ones());
        let mut left = bits;
        set.retain(|flag| {
            let before = left;
            left &= !flag.1;
            left != before
        });
        (set, left)
    }

    /// The bits of the flag with this name, or failing that, with this alias.
    pub(super) fn named(&self, name: &str) -> Option<u64> {
        let bits = |name: &str| self.flags.iter().find(|flag| flag.0 == name).map(|flag| flag.1);
        bits(name).or_else(|| bits(&self.aliases.iter().find(|alias| alias.1 == name)?.0))
    }

    pub(super) fn check(&self, bits: u64) -> Result<(), ErrorKind> {
        let unknown = bits & !union(&self.flags);
        if unknown != 0 {
            return Err(BadValue::UnknownFlags { bits: unknown }.into());
        }
        self.groups.iter().try_for_each(|(name, choices)| {
            if clashing(choices, bits).is_none() {
                return Ok(());
            }
            let set = choices.iter().filter(|flag| flag.1 & bits != 0);
            let found = set.map(|flag| &*flag.0).collect::<Vec<_>>().join(" and ");
            Err(ErrorKind::mismatch(format!("at most one flag of the group `{name}`"), found))
        })
    }
}
