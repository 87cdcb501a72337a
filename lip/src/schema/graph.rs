//! [`Schema`]: a checked table of type descriptions.

use super::{
    MemberNode, Node, NodeId, Roles, VersionHash, measure, node::DeclaredDefault, version::Hasher,
};
use crate::{
    Error, ErrorKind, Target, TypeHash,
    format::Geometry,
    limits::MAX_ALIGN,
    value::{Budget, Data, Value},
};
use alloc::{collections::BTreeMap, format, vec::Vec};
use core::{fmt, ops::Index};

/// A description of some types, called its *roots*, and of all that they hold or own. It needs no
/// Rust type.
///
/// Every unit carries a schema unless it is stripped. [`UnitReader`](crate::value::UnitReader)
/// reads values by a schema, and a [`Migration`](crate::value::Migration) converts values to the
/// types of one.
///
/// ```
/// use lip::{Lip, Str, Target, schema::Schema};
///
/// #[derive(Lip)]
/// #[repr(C)]
/// struct Hero { name: Str, gold: u32 }
///
/// let schema = Schema::from_bytes(&Schema::of::<Hero>()?.to_bytes()?)?;
/// let hero = &schema[schema.root_named("Hero").unwrap()];
/// let gold = hero.shape.members().find(|member| member.name == "gold").unwrap();
/// assert_eq!(schema[gold.ty].name, "u32");
/// assert_eq!(gold.offset(Target::LE64), 16);
/// # Ok::<(), lip::Error>(())
/// ```
#[derive(Default)]
pub struct Schema {
    /// Invariant: every link is a valid index into this list, and every node is measured.
    pub(super) nodes: Vec<Node>,
    /// Invariant: in rising order of id.
    pub(super) roots: Vec<(NodeId, VersionHash)>,
    /// The roles of each root for which they are known.
    pub(super) roles: BTreeMap<NodeId, Roles>,
    defaults: Vec<Data>,
}

impl Schema {
    /// Checks and measures `nodes`. Their links and `roots` must be valid indices into `nodes`.
    /// `size` is the size of the input that they came from, which limits the work.
    pub(super) fn new(mut nodes: Vec<Node>, roots: &[NodeId], size: usize) -> Result<Self, Error> {
        measure::all(&mut nodes)?;
        if !roots.is_sorted_by(|a, b| nodes[a.index()].id < nodes[b.index()].id) {
            return Err(ErrorKind::bad_schema("its roots are not in the order of their ids").into());
        }
        let mut hasher = Hasher::new(&nodes, Budget::for_input(size));
        let version = |&root| Ok::<_, ErrorKind>((root, hasher.root(root)?));
        let roots = roots.iter().map(version).collect::<Result<_, _>>()?;
        let members = nodes.iter_mut().flat_map(|node| node.shape.members_mut());
        let slots = members.filter_map(|member| match &mut member.notes.default {
            DeclaredDefault::Item { slot, .. } => Some(slot),
            _ => None,
        });
        slots.zip(0..).for_each(|(slot, number)| *slot = number);
        let mut schema = Self { nodes, roots, roles: BTreeMap::new(), defaults: Vec::new() };
        schema.defaults = schema.check_defaults()?;
        Ok(schema)
    }

    fn check_defaults(&self) -> Result<Vec<Data>, ErrorKind> {
        let mut checked = Vec::new();
        for member in self.nodes.iter().flat_map(|node| node.shape.members()) {
            if let DeclaredDefault::Item { bytes, strings, .. } = &member.notes.default {
                let data =
                    Geometry::new(bytes.len(), *strings, MAX_ALIGN.ilog2() as u8).and_then(|it| {
                        Data::check(self, member.ty, bytes.clone(), it, Target::LE64).ok()
                    });
                checked.push(data.ok_or_else(|| {
                    ErrorKind::bad_schema(format!(
                        "the default of `{}` is not a valid value",
                        member.name
                    ))
                })?);
            }
        }
        Ok(checked)
    }

    /// Every type.
    pub fn nodes(&self) -> impl ExactSizeIterator<Item = (NodeId, &Node)> {
        self.nodes.iter().enumerate().map(|(index, node)| (NodeId(index as u32), node))
    }

    /// The types of items and the implementors of polymorphic traits, each with its version hash.
    pub fn roots(&self) -> impl ExactSizeIterator<Item = (NodeId, VersionHash)> + Clone {
        self.roots.iter().copied()
    }

    /// The root with this id.
    #[must_use]
    pub fn root(&self, id: TypeHash) -> Option<NodeId> {
        self.root_entry(id).map(|root| root.0)
    }

    /// The name of the root with this id.
    #[must_use]
    pub fn type_name(&self, id: TypeHash) -> Option<&str> {
        self.root(id).map(|root| self[root].name.as_str())
    }

    /// The root with this name, such as `Block<16, u8>`. Spaces do not count.
    #[must_use]
    pub fn root_named(&self, name: &str) -> Option<NodeId> {
        let letters = |name| str::chars(name).filter(|c| !c.is_whitespace());
        let mut roots = self.roots.iter().map(|root| root.0);
        self.root(TypeHash::named(name))
            .or_else(|| roots.find(|&root| letters(&self[root].name).eq(letters(name))))
    }

    /// The version hash of the root with this id.
    #[must_use]
    pub fn version(&self, id: TypeHash) -> Option<VersionHash> {
        self.root_entry(id).map(|root| root.1)
    }

    fn root_entry(&self, id: TypeHash) -> Option<(NodeId, VersionHash)> {
        let found = self.roots.binary_search_by_key(&id, |root| self[root.0].id);
        found.ok().map(|at| self.roots[at])
    }

    /// The first of `members`, if it is unnamed and no other member holds data.
    #[doc(hidden)] // For `lip-python`.
    #[must_use]
    pub fn newtype_member<'a>(&self, members: &'a [MemberNode]) -> Option<&'a MemberNode> {
        let (first, others) = members.split_first()?;
        (first.name == "0" && !others.iter().any(|it| self[it.ty].holds_data())).then_some(first)
    }

    /// The value from the `#[lip(default)]` of `member`, which is one of this schema's.
    #[must_use]
    pub fn default_of(&self, member: &MemberNode) -> Option<Value<'_>> {
        self.default_data(member).map(|data| Value::root(self, data))
    }

    pub(super) fn default_data(&self, member: &MemberNode) -> Option<&Data> {
        let DeclaredDefault::Item { slot, .. } = member.notes.default else { return None };
        self.defaults.get(slot)
    }
}

/// # Panics
/// Indexing may panic if the id belongs to another schema.
impl Index<NodeId> for Schema {
    type Output = Node;

    #[inline]
    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id.index()]
    }
}

impl fmt::Debug for Schema {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Schema ")?;
        f.debug_list().entries(self.roots().map(|(root, _)| &self[root].name)).finish()
    }
}
