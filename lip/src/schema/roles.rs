//! The roles that a schema's roots have in the program: item types, and implementors of traits.

use super::{Node, NodeId, Schema};
use crate::MemoryClass;
use alloc::{string::String, vec::Vec};

/// What one root is registered as.
#[derive(Clone, Debug, Default)]
pub(crate) struct Roles {
    pub(crate) class: MemoryClass,
    pub(crate) transient: bool,
    /// The names of the polymorphic traits that the root implements. Sorted.
    pub(crate) traits: Vec<String>,
}

impl Schema {
    /// The roles of `root`, or `None` if the schema does not record them. Schemas of the first
    /// release never do.
    pub(super) fn roles(&self, root: NodeId) -> Option<&Roles> {
        self.roles.get(&root)
    }

    /// The default memory class for items of the type `root`.
    #[must_use]
    pub fn class_of(&self, root: NodeId) -> MemoryClass {
        self.roles(root).map(|roles| roles.class).unwrap_or_default()
    }

    /// Whether items of the type `root` are transient by default.
    #[must_use]
    pub fn is_transient(&self, root: NodeId) -> bool {
        self.roles(root).is_some_and(|roles| roles.transient)
    }

    /// Whether a `Poly` of the type `poly` may hold a `root`.
    pub(crate) fn may_hold(&self, poly: &Node, root: NodeId) -> bool {
        let name = poly.name.strip_prefix("Poly<dyn ").and_then(|it| it.strip_suffix('>'));
        self.roles(root).is_none_or(|roles| roles.traits.iter().any(|it| Some(&**it) == name))
    }

    /// The roots that a `Poly` of the type `poly` may hold. A schema of the first release does not
    /// record implementors, so it returns all roots.
    pub fn implementors<'a>(&'a self, poly: &'a Node) -> impl Iterator<Item = NodeId> + Clone + 'a {
        self.roots.iter().map(|root| root.0).filter(|&root| self.may_hold(poly, root))
    }
}
