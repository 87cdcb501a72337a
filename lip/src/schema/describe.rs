//! Makes a schema from Rust types.

use super::{
    Flag, FlagSet, Kind, Member, MemberNode, Node, NodeId, Notes, Schema, Shape, Type, VariantNode,
    node::{DeclaredDefault, Measures},
};
use crate::{Error, ErrorKind, Lip, Target, registry, value::Data, write::HostItem};
use alloc::{
    string::{String, ToString},
    vec::Vec,
};
use core::any::TypeId;
use hashbrown::HashMap;

impl Schema {
    /// Describes `T`, the item types that it refers to, and the registered implementors of its traits.
    ///
    /// # Errors
    /// If two of those types have the same id, or a type exceeds a [limit](crate::limits).
    pub fn of<T: Lip>() -> Result<Self, Error> {
        Self::of_types(registry::reachable(T::TYPE, registry::Follow::References))
    }

    /// Describes every registered item type and implementor: all that the program can load.
    ///
    /// # Errors
    /// As for [`of`](Self::of).
    pub fn of_registry() -> Result<Self, Error> {
        Self::of_types(registry::types())
    }

    /// Describes the registered type with this id, and its implementors: all that its
    /// [build version](Type::build_version) covers, and also their defaults, aliases and ranges.
    #[doc(hidden)] // For `lip-cook`.
    #[must_use]
    pub fn of_registered(id: crate::TypeHash) -> Option<Self> {
        let ty = registry::types().into_iter().find(|ty| ty.id() == id)?;
        Self::of_types(registry::reachable(ty, registry::Follow::Implementors)).ok()
    }

    /// Describes `roots`, and the implementors that their members' defaults hold.
    pub(crate) fn of_types(mut roots: Vec<&'static Type>) -> Result<Self, Error> {
        let (described, defaults) = loop {
            sort_roots(&mut roots)?;
            let described = UnmeasuredNodes::new(&roots);
            let defaults: Vec<_> = described.defaulted.iter().map(|it| it.default_item()).collect();
            let held = defaults.iter().flatten().flat_map(|item| &item.implementors);
            let is_new = |ty: &&Type| !roots.iter().any(|root| root.is(ty));
            let new: Vec<_> = held.map(|passes| passes.ty).filter(is_new).collect();
            if new.is_empty() {
                break (described, defaults);
            }
            roots.extend(new);
        };
        let structure = described.schema()?;
        if defaults.is_empty() {
            return Ok(structure.with_roles_of(&roots));
        }
        let UnmeasuredNodes { mut nodes, roots: root_ids, .. } = described;
        let members = nodes.iter_mut().flat_map(|node| node.shape.members_mut());
        let defaulted =
            members.filter(|it| matches!(it.notes.default, DeclaredDefault::Unwritable));
        for (member, item) in defaulted.zip(defaults) {
            if let Some(data) = item.and_then(|item| portable(&structure, member.ty, item)) {
                let strings = data.strings;
                member.notes.default =
                    DeclaredDefault::Item { bytes: data.bytes, strings, slot: 0 };
            }
        }
        Ok(Self::new(nodes, &root_ids, usize::MAX)?.with_roles_of(&roots))
    }

    /// Adds the registered roles of `types`, which are the types of the roots in the same order.
    fn with_roles_of(mut self, types: &[&'static Type]) -> Self {
        self.roles =
            self.roots().zip(types).map(|((root, _), ty)| (root, registry::roles(ty))).collect();
        self
    }

    /// Describes `roots` without their defaults, and so runs no user code.
    pub(crate) fn structure_of(mut roots: Vec<&'static Type>) -> Result<Self, Error> {
        sort_roots(&mut roots)?;
        UnmeasuredNodes::new(&roots).schema()
    }
}

fn sort_roots(roots: &mut Vec<&'static Type>) -> Result<(), ErrorKind> {
    roots.sort_by_key(|ty| ty.id());
    roots.dedup_by(|a, b| a.is(b));
    match roots.array_windows().find(|[a, b]| a.id() == b.id()) {
        Some([a, b]) => Err(ErrorKind::clash(a.id(), a.name(), b.name())),
        None => Ok(()),
    }
}

/// Converts a default to the form that schemas store. Returns `None` if it has weak pointers,
/// because their paths start at the root of another item.
fn portable(schema: &Schema, ty: NodeId, item: HostItem) -> Option<Data> {
    let data = Data::check(schema, ty, item.bytes, item.geometry, Target::HOST).ok()?;
    data.transcode(schema, Target::LE64).ok().filter(|data| data.links.is_empty())
}

/// Nodes that are not yet measured, numbered breadth first from their roots.
#[derive(Default)]
pub(super) struct UnmeasuredNodes {
    pub(super) nodes: Vec<Node>,
    pub(super) roots: Vec<NodeId>,
    /// The members that have a default, in the order of the nodes.
    defaulted: Vec<&'static Member>,
    types: Vec<&'static Type>,
    ids: HashMap<TypeId, NodeId>,
}

fn owned(names: &[&str]) -> Vec<String> {
    names.iter().map(ToString::to_string).collect()
}

impl UnmeasuredNodes {
    pub(super) fn new(roots: &[&'static Type]) -> Self {
        let mut it = Self::default();
        it.roots = roots.iter().map(|ty| it.id(ty)).collect();
        while let Some(&ty) = it.types.get(it.nodes.len()) {
            let shape = it.shape(ty.kind());
            it.nodes.push(Node {
                name: ty.to_string(),
                id: ty.id(),
                doc: ty.doc().into(),
                aliases: owned(ty.aliases()),
                shape,
                measures: Measures::PENDING,
            });
        }
        it
    }

    fn schema(&self) -> Result<Schema, Error> {
        Schema::new(self.nodes.clone(), &self.roots, usize::MAX)
    }

    fn id(&mut self, ty: &'static Type) -> NodeId {
        *self.ids.entry(ty.rust_id()).or_insert_with(|| {
            self.types.push(ty);
            NodeId(self.types.len() as u32 - 1)
        })
    }

    fn shape(&mut self, kind: &Kind) -> Shape {
        let named = |flags: &[Flag]| flags.iter().map(|it| (it.name.into(), it.bits)).collect();
        match *kind {
            Kind::Scalar(scalar) => Shape::Scalar(scalar),
            Kind::NonZero(scalar) => Shape::NonZero(scalar),
            Kind::Flags(it) => Shape::Flags(FlagSet {
                bits: it.bits(),
                flags: named(it.flags()),
                groups: it.groups().iter().map(|it| (it.name.into(), named(it.choices))).collect(),
                aliases: it
                    .aliases()
                    .iter()
                    .map(|&(flag, old)| (flag.into(), old.into()))
                    .collect(),
            }),
            Kind::FixedArray { element, len } => {
                Shape::FixedArray { element: self.id(element), len }
            }
            Kind::Struct(it) => {
                Shape::Struct { align: it.align(), members: self.members(it.members()) }
            }
            Kind::Enum(it) => {
                let variants = it.variants().iter().map(|variant| VariantNode {
                    name: variant.name().into(),
                    doc: variant.doc().into(),
                    aliases: owned(variant.aliases()),
                    tag: variant.tag(),
                    members: self.members(variant.members()),
                });
                let variants = variants.collect();
                Shape::Enum { tag: it.tag(), repr: it.repr(), align: it.align(), variants }
            }
            Kind::Opt(value) => Shape::Opt(self.id(value)),
            Kind::Ptr(to) => Shape::Ptr(self.id(to())),
            Kind::Array(to) => Shape::Array(self.id(to())),
            Kind::Str => Shape::Str,
            Kind::Block { element, align } => Shape::Block { element: self.id(element), align },
            Kind::Map(to) => Shape::Map(self.id(to())),
            Kind::Weak(to) => Shape::Weak(self.id(to())),
            Kind::WeakArray(to) => Shape::WeakArray(self.id(to())),
            Kind::Poly { .. } => Shape::Poly,
            Kind::Ref(item) => Shape::Ref(item().ty().id()),
            Kind::SoftRef(item) => Shape::SoftRef(item().ty().id()),
            Kind::Padding { size, size32 } => Shape::Padding { size, size32 },
            Kind::Runtime => Shape::Runtime,
        }
    }

    fn members(&mut self, members: &'static [Member]) -> Vec<MemberNode> {
        self.defaulted.extend(members.iter().filter(|member| member.has_default()));
        let node = |member: &Member| MemberNode {
            name: member.name().into(),
            ty: self.id(member.ty()),
            notes: Notes {
                doc: member.doc().into(),
                aliases: owned(member.aliases()),
                base: member.is_base(),
                exposed: member.is_exposed(),
                read_only: member.is_read_only(),
                range: member.range().map(|range| range.into_inner()),
                custom: (member.custom_flags().iter())
                    .map(|flag| (flag.name.into(), flag.value.map(String::from)))
                    .collect(),
                default: match member.has_default() {
                    true => DeclaredDefault::Unwritable,
                    false => DeclaredDefault::None,
                },
            },
            offsets: [0; _],
        };
        members.iter().map(node).collect()
    }
}
