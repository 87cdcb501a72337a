//! Descriptions in the form that files carry, which needs no Rust type.

use super::{EnumRepr, Layout, Scalar, Target, Width};
use crate::TypeHash;
use alloc::{string::String, vec::Vec};

/// Picks one [`Node`] of one [`Schema`](super::Schema): `schema[id]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(pub(super) u32);

impl NodeId {
    /// The node's index among the schema's nodes.
    #[must_use]
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

/// One type of a [`Schema`](super::Schema).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Node {
    /// The name with its arguments: `Array<u16>`.
    pub name: String,
    /// The id in files.
    pub id: TypeHash,
    /// The doc comment.
    pub doc: String,
    /// Earlier names, from `#[lip(alias)]`.
    pub aliases: Vec<String>,
    /// What the type is made of.
    pub shape: Shape,
    pub(crate) measures: Measures,
}

/// What a [`Node`] is made of. It is [`Kind`](super::Kind) for types that a file describes.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant and field is that of `Kind`")]
pub enum Shape {
    Scalar(Scalar),
    NonZero(Scalar),
    Flags(FlagSet),
    FixedArray { element: NodeId, len: usize },
    Struct { align: usize, members: Vec<MemberNode> },
    Enum { tag: Scalar, repr: EnumRepr, align: usize, variants: Vec<VariantNode> },
    Opt(NodeId),
    Ptr(NodeId),
    Array(NodeId),
    Str,
    Block { element: NodeId, align: usize },
    Map(NodeId),
    Weak(NodeId),
    WeakArray(NodeId),
    Poly,
    Ref(TypeHash),
    SoftRef(TypeHash),
    Padding { size: usize, size32: usize },
    Runtime,
}

/// The flags of a flag set.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FlagSet {
    /// The integer type that holds the flags.
    pub bits: Scalar,
    /// Every flag.
    pub flags: Vec<NamedBits>,
    /// Each exclusivity group, with its name.
    pub groups: Vec<(String, Vec<NamedBits>)>,
    /// Each alias, as a flag's name and its earlier name.
    pub aliases: Vec<(String, String)>,
}

/// A flag's name, and its bit or bits.
pub type NamedBits = (String, u64);

/// One member of a struct, or of an enum's variant.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct MemberNode {
    /// The name. Members of tuple structs are called `0`, `1` and so on.
    pub name: String,
    /// The type.
    pub ty: NodeId,
    /// The member's attributes for editors and migrations.
    pub notes: Notes,
    pub(super) offsets: PerLayout<u32>,
}

/// A member's attributes for editors and migrations. They are not part of the version hash.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Notes {
    /// The doc comment.
    pub doc: String,
    /// Earlier names, from `#[lip(alias)]`.
    pub aliases: Vec<String>,
    /// Whether the member is marked `#[lip(base)]`.
    pub base: bool,
    /// Whether the member is marked `#[lip(exposed)]`.
    pub exposed: bool,
    /// Whether the member is marked `#[lip(read_only)]`.
    pub read_only: bool,
    /// The least and the greatest value that an editor should offer.
    pub range: Option<(f64, f64)>,
    /// The user-defined flags from `#[lip(custom)]`, each with its value.
    pub custom: Vec<(String, Option<String>)>,
    pub(crate) default: DeclaredDefault,
}

/// What a schema knows of a member's `#[lip(default)]`.
#[derive(Clone, Debug)]
pub(crate) enum DeclaredDefault {
    None,
    /// The member has a default that cannot be written on its own, for example because it holds a
    /// weak pointer.
    Unwritable,
    /// The default as an item for [`Target::LE64`]. `slot` is its index among the schema's checked
    /// defaults.
    Item {
        bytes: Vec<u8>,
        strings: usize,
        slot: usize,
    },
}

/// One variant of an enum.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct VariantNode {
    /// The name.
    pub name: String,
    /// The doc comment.
    pub doc: String,
    /// Earlier names, from `#[lip(alias)]`.
    pub aliases: Vec<String>,
    /// The value of the tag.
    pub tag: i128,
    /// The members of the payload.
    pub members: Vec<MemberNode>,
}

/// One value for each of [`LAYOUTS`].
pub(super) type PerLayout<T> = [T; LAYOUTS.len()];

/// One target for each distinct layout. Byte order does not affect a layout.
pub(super) const LAYOUTS: [Target; 4] = [
    Target::LE64,
    Target::new(super::Endian::Little, Width::Eight, Width::Four),
    Target::LE32,
    Target::I686,
];

const fn layout_index(target: Target) -> usize {
    match (target.pointer(), target.align64()) {
        (Width::Eight, Width::Eight) => 0,
        (Width::Eight, Width::Four) => 1,
        (Width::Four, Width::Eight) => 2,
        (Width::Four, Width::Four) => 3,
    }
}

/// Properties that are derived from a node's shape. A [`Schema`](super::Schema) computes them for
/// each node when it is made.
#[derive(Clone, Debug)]
pub(crate) struct Measures {
    pub(super) layouts: PerLayout<Layout>,
    /// Every bit pattern is a valid value.
    pub(crate) plain: bool,
    /// Set if a value consists only of numbers of this one type, without padding, on every target.
    pub(crate) uniform: Option<Scalar>,
    /// A value can be the key of a map.
    pub(super) is_key: bool,
    /// The indices of an enum's variants, sorted by tag.
    pub(super) by_tag: Vec<usize>,
}

impl Measures {
    pub(super) const PENDING: Self = Self {
        layouts: [Layout { size: 0, align: 1 }; _],
        plain: false,
        uniform: None,
        is_key: false,
        by_tag: Vec::new(),
    };
}

impl Node {
    /// The size and alignment on `target`.
    #[must_use]
    #[inline]
    pub fn layout(&self, target: Target) -> Layout {
        self.measures.layouts[layout_index(target)]
    }

    /// Whether a value is nothing but numbers of one type, as a vector or a matrix is.
    #[must_use]
    pub fn is_uniform(&self) -> bool {
        self.measures.uniform.is_some()
    }

    /// The type of the numbers in a value, if the node [is uniform](Self::is_uniform).
    #[doc(hidden)] // For `lip-python`.
    #[must_use]
    pub fn uniform_scalar(&self) -> Option<Scalar> {
        self.measures.uniform
    }

    /// The only member that holds data, if the node is a newtype such as `struct Gold(u32)`.
    pub(crate) fn newtype_member(&self, schema: &super::Schema) -> Option<&MemberNode> {
        schema.newtype_member(self.shape.struct_members())
    }

    /// Whether the node is `uuid::Uuid`, or has the same description.
    #[doc(hidden)] // For `lip-python`.
    #[must_use]
    pub fn is_uuid(&self, schema: &super::Schema) -> bool {
        self.name == "Uuid"
            && self.newtype_member(schema).is_some_and(|it| {
                matches!(schema[it.ty].shape, Shape::FixedArray { element, len: 16 }
                if matches!(schema[element].shape, Shape::Scalar(Scalar::U8)))
            })
    }

    /// The variant with this tag, if this is an enum that has one.
    #[must_use]
    pub fn variant(&self, tag: i128) -> Option<&VariantNode> {
        let Shape::Enum { variants, .. } = &self.shape else { return None };
        let order = &self.measures.by_tag;
        order.binary_search_by_key(&tag, |&at| variants[at].tag).ok().map(|at| &variants[order[at]])
    }

    /// Whether a value of this type carries data: it is not `Padding` or `Runtime`, and its size is
    /// not zero.
    #[must_use]
    pub fn holds_data(&self) -> bool {
        !matches!(self.shape, Shape::Padding { .. } | Shape::Runtime)
            && self.measures.layouts.iter().any(|layout| layout.size > 0)
    }
}

impl MemberNode {
    /// The member's offset from the start of its struct or enum on `target`.
    #[must_use]
    #[inline]
    pub fn offset(&self, target: Target) -> usize {
        self.offsets[layout_index(target)] as usize
    }
}

impl Shape {
    /// The members of a struct, or of every variant of an enum.
    pub fn members(&self) -> impl Iterator<Item = &MemberNode> {
        let (members, variants): (&[_], &[_]) = match self {
            Self::Struct { members, .. } => (members, &[]),
            Self::Enum { variants, .. } => (&[], variants),
            _ => (&[], &[]),
        };
        members.iter().chain(variants.iter().flat_map(|variant| &variant.members))
    }

    /// The members of a struct. Any other shape has none.
    #[doc(hidden)] // For `lip-python`.
    #[must_use]
    pub fn struct_members(&self) -> &[MemberNode] {
        if let Self::Struct { members, .. } = self { members } else { &[] }
    }

    pub(super) fn members_mut(&mut self) -> impl Iterator<Item = &mut MemberNode> {
        let (members, variants): (&mut [_], &mut [_]) = match self {
            Self::Struct { members, .. } => (members, &mut []),
            Self::Enum { variants, .. } => (&mut [], variants),
            _ => (&mut [], &mut []),
        };
        members.iter_mut().chain(variants.iter_mut().flat_map(|variant| &mut variant.members))
    }

    /// The type of the elements of an array, a block or a map.
    #[must_use]
    pub fn element(&self) -> Option<NodeId> {
        match *self {
            Self::FixedArray { element, .. }
            | Self::Block { element, .. }
            | Self::Array(element)
            | Self::Map(element) => Some(element),
            _ => None,
        }
    }

    /// The nodes that this shape links to.
    #[doc(hidden)] // For `lip-tools`.
    #[must_use]
    pub fn links(&self) -> Vec<NodeId> {
        let mut links = Vec::new();
        self.clone().relink(|link| {
            links.push(link);
            link
        });
        links
    }

    /// Replaces each link to another node, in the order of the encoding.
    pub(super) fn relink(&mut self, mut to: impl FnMut(NodeId) -> NodeId) {
        match self {
            Self::FixedArray { element: link, .. }
            | Self::Block { element: link, .. }
            | Self::Opt(link)
            | Self::Ptr(link)
            | Self::Array(link)
            | Self::Map(link)
            | Self::Weak(link)
            | Self::WeakArray(link) => *link = to(*link),
            _ => self.members_mut().for_each(|member| member.ty = to(member.ty)),
        }
    }
}
