//! The hash that tells whether a file's type is still the program's.

use super::{
    Type,
    encoding::Encoder,
    graph::{NodeIndex, Schema},
};
use crate::once_map::OnceMap;
use alloc::{vec, vec::Vec};
use core::{any::TypeId, fmt};
use twox_hash::XxHash3_64;

/// A hash of a type's structure and of all that it owns: names, types, order, alignment and enum
/// values. It is the same on every target, and ignores module paths, doc comments and editor flags.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct VersionHash(pub(crate) u64);

impl VersionHash {
    /// The hash as a file holds it.
    #[must_use]
    pub const fn get(self) -> u64 {
        self.0
    }
}

impl fmt::Display for VersionHash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

impl fmt::Debug for VersionHash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "VersionHash({self})")
    }
}

impl Type {
    /// The version hash, which is computed on first use.
    #[must_use]
    pub fn version(&'static self) -> VersionHash {
        static VERSIONS: OnceMap<(TypeId, VersionHash)> = OnceMap::new();
        let compute = || {
            let schema = Schema::of([self]);
            let mut hashes = vec![None; schema.nodes.len()];
            (self.rust_id(), VersionHash(hash(&schema, schema.roots[0], 0, &mut hashes)))
        };
        VERSIONS.get_or_insert(self.id(), |(id, _)| *id == self.rust_id(), compute).1
    }
}

/// Hashes a node over the hashes of its children. While that is under way the node's own stands
/// at its depth, which is what a cycle back to it sees.
fn hash(schema: &Schema, node: NodeIndex, depth: u64, hashes: &mut [Option<u64>]) -> u64 {
    if let Some(hash) = hashes[node] {
        return hash;
    }
    hashes[node] = Some(depth);
    let link = &mut |child| hash(schema, child, depth + 1, hashes);
    let mut structure = Encoder { bytes: Vec::new(), notes: false, link };
    let hash = XxHash3_64::oneshot(&structure.node(&schema.nodes[node]).bytes);
    hashes[node] = Some(hash);
    hash
}
