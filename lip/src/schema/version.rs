//! The hash that tells whether a file's type is still the program's.

use super::{Node, NodeId, Type, describe::UnmeasuredNodes, encoding::Encoder};
use crate::{ErrorKind, limits::MAX_TYPE_DEPTH, once_map::OnceMap, registry, value::Budget};
use alloc::vec::Vec;
use core::{any::TypeId, fmt};
use hashbrown::HashMap;
use twox_hash::XxHash3_64;

/// A hash of a type's structure and of all that it owns: names, types, order, alignment and enum
/// values. It is the same on every target, and ignores module paths, doc comments and editor flags.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct VersionHash(pub(crate) u64);

impl VersionHash {
    /// The hash as it is stored in files.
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
            let described = UnmeasuredNodes::new(&[self]);
            let mut hasher = Hasher::new(&described.nodes, Budget::for_input(usize::MAX));
            hasher.max_depth = usize::MAX;
            (self.rust_id(), hasher.root(described.roots[0]).expect("there is no limit"))
        };
        VERSIONS.get_or_insert(self.id(), |(id, _)| *id == self.rust_id(), compute).1
    }

    /// A hash for build tools. Beside the [`version`](Self::version) it covers every registered
    /// implementor that a value could hold, so it changes whenever an export might.
    #[must_use]
    pub fn build_version(&'static self) -> VersionHash {
        let implementors = registry::reachable(self, registry::Follow::Implementors);
        VersionHash::of_all(implementors)
    }
}

impl VersionHash {
    /// One hash over the versions of `types`, in whatever order they come.
    pub(crate) fn of_all(types: Vec<&'static Type>) -> Self {
        let mut versions: Vec<_> = types.into_iter().map(|ty| ty.version().0).collect();
        versions.sort_unstable();
        versions.dedup();
        let bytes: Vec<_> = versions.into_iter().flat_map(u64::to_le_bytes).collect();
        Self(XxHash3_64::oneshot(&bytes))
    }
}

/// Computes the version hashes of nodes.
pub(super) struct Hasher<'a> {
    nodes: &'a [Node],
    hashes: HashMap<NodeId, u64>,
    budget: Budget,
    max_depth: usize,
}

impl<'a> Hasher<'a> {
    pub(super) fn new(nodes: &'a [Node], budget: Budget) -> Self {
        Self { nodes, hashes: HashMap::new(), budget, max_depth: MAX_TYPE_DEPTH }
    }

    pub(super) fn root(&mut self, root: NodeId) -> Result<VersionHash, ErrorKind> {
        self.hashes = HashMap::new();
        self.node(root, 0).map(VersionHash)
    }

    /// Hashes a node, with the hashes of its children in place of its links. Until that is done,
    /// the node's depth serves as its hash, which is what a cycle back to the node sees.
    fn node(&mut self, id: NodeId, depth: usize) -> Result<u64, ErrorKind> {
        if let Some(&hash) = self.hashes.get(&id) {
            return Ok(hash);
        }
        if depth > self.max_depth {
            return Err(ErrorKind::bad_schema("its types nest deeper than `MAX_TYPE_DEPTH`"));
        }
        self.hashes.insert(id, depth as u64);
        let (node, mut verdict) = (&self.nodes[id.index()], Ok(0));
        let link = &mut |child| {
            if verdict.is_ok() {
                verdict = self.node(child, depth + 1);
            }
            *verdict.as_ref().unwrap_or(&0)
        };
        let mut structure = Encoder { bytes: Vec::new(), notes: false, link };
        structure.node(node);
        let bytes = structure.bytes;
        verdict.and(self.budget.spend(bytes.len()))?;
        let hash = XxHash3_64::oneshot(&bytes);
        self.hashes.insert(id, hash);
        Ok(hash)
    }
}
