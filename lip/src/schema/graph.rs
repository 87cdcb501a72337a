//! Descriptions in the form that files carry: a table of nodes that needs no Rust type.

use super::{EnumRepr, Flag, Kind, Member, Scalar, Type};
use crate::TypeHash;
use alloc::{
    string::{String, ToString},
    vec::Vec,
};
use core::any::TypeId;
use hashbrown::HashMap;

/// Some types and all that they reach.
///
/// Invariant: every [`NodeIndex`] in it is below `nodes.len()`.
#[derive(Debug, PartialEq)]
pub(crate) struct Schema {
    pub(super) roots: Vec<NodeIndex>,
    pub(super) nodes: Vec<Node>,
}

pub(super) type NodeIndex = usize;

#[derive(Debug, PartialEq)]
pub(super) struct Node {
    /// With its arguments.
    pub(super) name: String,
    pub(super) id: TypeHash,
    pub(super) doc: String,
    pub(super) shape: Shape,
}

/// [`Kind`], with indices for types.
#[derive(Debug, PartialEq)]
pub(super) enum Shape {
    Scalar(Scalar),
    NonZero(Scalar),
    Flags { bits: Scalar, flags: Vec<NamedBits>, groups: Vec<(String, Vec<NamedBits>)> },
    FixedArray { element: NodeIndex, len: u64 },
    Struct { align: u64, members: Vec<MemberNode> },
    Enum { tag: Scalar, repr: EnumRepr, align: u64, variants: Vec<VariantNode> },
    Opt(NodeIndex),
    Ptr(NodeIndex),
    Array(NodeIndex),
    Str,
    Block { element: NodeIndex, align: u64 },
    Map(NodeIndex),
    Weak(NodeIndex),
    WeakArray(NodeIndex),
    Poly,
    Ref(TypeHash),
    SoftRef(TypeHash),
    Padding { size: u64, size32: u64 },
    Runtime,
}

pub(super) type NamedBits = (String, u64);

#[derive(Debug, PartialEq)]
pub(super) struct MemberNode {
    pub(super) name: String,
    pub(super) ty: NodeIndex,
    pub(super) notes: Notes,
}

/// What a member tells editors. None of it is in the version hash.
#[derive(Debug, PartialEq)]
pub(super) struct Notes {
    pub(super) doc: String,
    pub(super) base: bool,
    pub(super) exposed: bool,
    pub(super) read_only: bool,
    pub(super) range: Option<(f64, f64)>,
    pub(super) custom: Vec<(String, Option<String>)>,
}

#[derive(Debug, PartialEq)]
pub(super) struct VariantNode {
    pub(super) name: String,
    pub(super) doc: String,
    pub(super) tag: i128,
    pub(super) members: Vec<MemberNode>,
}

impl Schema {
    /// Describes `roots`. Nodes are numbered breadth first.
    pub(crate) fn of(roots: impl IntoIterator<Item = &'static Type>) -> Self {
        let mut numbering = Numbering::default();
        let roots = roots.into_iter().map(|ty| numbering.index(ty)).collect();
        let mut nodes = Vec::new();
        while let Some(&ty) = numbering.types.get(nodes.len()) {
            let shape = numbering.shape(ty.kind());
            nodes.push(Node { name: ty.to_string(), id: ty.id(), doc: ty.doc().into(), shape });
        }
        Self { roots, nodes }
    }

    pub(super) fn root(&self, id: TypeHash) -> Option<NodeIndex> {
        self.roots.iter().copied().find(|&root| self.nodes[root].id == id)
    }

    /// The name of the root type with this id.
    pub(crate) fn name(&self, id: TypeHash) -> Option<&str> {
        self.root(id).map(|root| &*self.nodes[root].name)
    }
}

#[derive(Default)]
struct Numbering {
    types: Vec<&'static Type>,
    indices: HashMap<TypeId, NodeIndex>,
}

impl Numbering {
    fn index(&mut self, ty: &'static Type) -> NodeIndex {
        *self.indices.entry(ty.rust_id()).or_insert_with(|| {
            self.types.push(ty);
            self.types.len() - 1
        })
    }

    fn shape(&mut self, kind: &Kind) -> Shape {
        let named = |flags: &[Flag]| flags.iter().map(|it| (it.name.into(), it.bits)).collect();
        match *kind {
            Kind::Scalar(scalar) => Shape::Scalar(scalar),
            Kind::NonZero(scalar) => Shape::NonZero(scalar),
            Kind::Flags(it) => Shape::Flags {
                bits: it.bits(),
                flags: named(it.flags()),
                groups: it.groups().iter().map(|it| (it.name.into(), named(it.choices))).collect(),
            },
            Kind::FixedArray { element, len } => {
                Shape::FixedArray { element: self.index(element), len: len as u64 }
            }
            Kind::Struct(it) => {
                Shape::Struct { align: it.align() as u64, members: self.members(it.members()) }
            }
            Kind::Enum(it) => {
                let variants = it.variants().iter().map(|variant| VariantNode {
                    name: variant.name().into(),
                    doc: variant.doc().into(),
                    tag: variant.tag(),
                    members: self.members(variant.members()),
                });
                let variants = variants.collect();
                Shape::Enum { tag: it.tag(), repr: it.repr(), align: it.align() as u64, variants }
            }
            Kind::Opt(value) => Shape::Opt(self.index(value)),
            Kind::Ptr(to) => Shape::Ptr(self.index(to())),
            Kind::Array(to) => Shape::Array(self.index(to())),
            Kind::Str => Shape::Str,
            Kind::Block { element, align } => {
                Shape::Block { element: self.index(element), align: align as u64 }
            }
            Kind::Map(to) => Shape::Map(self.index(to())),
            Kind::Weak(to) => Shape::Weak(self.index(to())),
            Kind::WeakArray(to) => Shape::WeakArray(self.index(to())),
            Kind::Poly { .. } => Shape::Poly,
            Kind::Ref(item) => Shape::Ref(item().ty().id()),
            Kind::SoftRef(item) => Shape::SoftRef(item().ty().id()),
            Kind::Padding { size, size32 } => {
                Shape::Padding { size: size as u64, size32: size32 as u64 }
            }
            Kind::Runtime => Shape::Runtime,
        }
    }

    fn members(&mut self, members: &[Member]) -> Vec<MemberNode> {
        let node = |member: &Member| MemberNode {
            name: member.name().into(),
            ty: self.index(member.ty()),
            notes: Notes {
                doc: member.doc().into(),
                base: member.is_base(),
                exposed: member.is_exposed(),
                read_only: member.is_read_only(),
                range: member.range().map(|range| range.into_inner()),
                custom: (member.custom_flags().iter())
                    .map(|flag| (flag.name.into(), flag.value.map(String::from)))
                    .collect(),
            },
        };
        members.iter().map(node).collect()
    }
}
