//! Encodes a schema as bytes, and decodes it. `docs/format.md` has the grammar.

use super::{
    EnumRepr, FlagSet, MemberNode, NamedBits, Node, NodeId, Notes, Roles, Scalar, Schema, Shape,
    VariantNode,
    node::{DeclaredDefault, Measures},
};
use crate::{
    Error, ErrorKind, MemoryClass, TypeHash,
    error::Class,
    limits::{MAX_PARTS, MAX_SCHEMA_SIZE},
};
use alloc::{string::String, vec::Vec};

/// Writes nodes in full for a file, or their structure alone for the version hash.
pub(super) struct Encoder<'a> {
    pub(super) bytes: Vec<u8>,
    /// Whether to write doc comments and editor flags.
    pub(super) notes: bool,
    /// Returns the number to write for a link to another node.
    pub(super) link: &'a mut dyn FnMut(NodeId) -> u64,
}

impl Encoder<'_> {
    fn wide(&mut self, mut number: u128) -> &mut Self {
        while number >= 0x80 {
            self.bytes.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.bytes.push(number as u8);
        self
    }

    fn number(&mut self, number: impl Into<u64>) -> &mut Self {
        self.wide(number.into().into())
    }

    fn text(&mut self, text: &str) -> &mut Self {
        self.data(text.as_bytes())
    }

    fn data(&mut self, bytes: &[u8]) -> &mut Self {
        self.size(bytes.len()).bytes.extend_from_slice(bytes);
        self
    }

    fn size(&mut self, size: usize) -> &mut Self {
        self.number(size as u64)
    }

    fn about(&mut self, doc: &str, aliases: &[String]) -> &mut Self {
        if self.notes { self.text(doc).list(aliases, |out, alias| out.text(alias)) } else { self }
    }

    fn link(&mut self, node: NodeId) -> &mut Self {
        let link = (self.link)(node);
        self.number(link)
    }

    fn list<T>(
        &mut self,
        list: &[T],
        each: impl for<'s> Fn(&'s mut Self, &T) -> &'s mut Self,
    ) -> &mut Self {
        list.iter().fold(self.size(list.len()), each)
    }

    fn flags(&mut self, flags: &[NamedBits]) -> &mut Self {
        self.list(flags, |out, (name, bits)| out.text(name).number(*bits))
    }

    fn members(&mut self, members: &[MemberNode]) -> &mut Self {
        self.list(members, |out, member| {
            out.text(&member.name).link(member.ty).notes(&member.notes)
        })
    }

    fn notes(&mut self, notes: &Notes) -> &mut Self {
        if !self.notes {
            return self;
        }
        let marks = [
            notes.base,
            notes.exposed,
            notes.read_only,
            notes.range.is_some(),
            matches!(notes.default, DeclaredDefault::Item { .. }),
            matches!(notes.default, DeclaredDefault::Unwritable),
        ];
        self.about(&notes.doc, &notes.aliases)
            .number(marks.iter().rfold(0, |bits, &mark| bits << 1 | u8::from(mark)));
        if let Some((min, max)) = notes.range {
            self.number(min.to_bits()).number(max.to_bits());
        }
        if let DeclaredDefault::Item { bytes, strings, .. } = &notes.default {
            self.size(*strings).data(bytes);
        }
        self.list(&notes.custom, |out, (name, value)| {
            out.text(name).list(value.as_slice(), |out, value| out.text(value))
        })
    }

    pub(super) fn node(&mut self, node: &Node) -> &mut Self {
        self.text(&node.name).number(node.id.get()).about(&node.doc, &node.aliases);
        match node.shape {
            Shape::Scalar(scalar) => self.number(0u8).number(scalar as u8),
            Shape::NonZero(scalar) => self.number(1u8).number(scalar as u8),
            Shape::Flags(FlagSet { bits, ref flags, ref groups, .. }) => {
                self.number(2u8).number(bits as u8).flags(flags);
                self.list(groups, |out, (name, choices)| out.text(name).flags(choices))
            }
            Shape::FixedArray { element, len } => self.number(3u8).link(element).size(len),
            Shape::Struct { align, ref members } => self.number(4u8).size(align).members(members),
            Shape::Enum { tag, repr, align, ref variants } => {
                self.number(5u8).number(tag as u8).number(repr == EnumRepr::C).size(align);
                self.list(variants, |out, variant| {
                    let zigzag = (variant.tag << 1 ^ variant.tag >> 127).cast_unsigned();
                    out.text(&variant.name).about(&variant.doc, &variant.aliases);
                    out.wide(zigzag).members(&variant.members)
                })
            }
            Shape::Opt(value) => self.number(6u8).link(value),
            Shape::Ptr(to) => self.number(7u8).link(to),
            Shape::Array(to) => self.number(8u8).link(to),
            Shape::Str => self.number(9u8),
            Shape::Block { element, align } => self.number(10u8).link(element).size(align),
            Shape::Map(to) => self.number(11u8).link(to),
            Shape::Weak(to) => self.number(12u8).link(to),
            Shape::WeakArray(to) => self.number(13u8).link(to),
            Shape::Poly => self.number(14u8),
            Shape::Ref(id) => self.number(15u8).number(id.get()),
            Shape::SoftRef(id) => self.number(16u8).number(id.get()),
            Shape::Padding { size, size32 } => self.number(17u8).size(size).size(size32),
            Shape::Runtime => self.number(18u8),
        }
    }
}

/// Every read takes at least one byte, so time and memory are bounded by the input.
struct Decoder<'a> {
    bytes: &'a [u8],
    node_count: usize,
}

impl Decoder<'_> {
    fn wide(&mut self) -> Option<u128> {
        let mut number = 0;
        for shift in (0..70).step_by(7) {
            let byte = *self.bytes.split_off_first()?;
            number |= u128::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Some(number);
            }
        }
        None
    }

    fn number<N: TryFrom<u128>>(&mut self) -> Option<N> {
        self.wide()?.try_into().ok()
    }

    fn text(&mut self) -> Option<String> {
        String::from_utf8(self.data()?).ok()
    }

    fn data(&mut self) -> Option<Vec<u8>> {
        let len: usize = self.number()?;
        self.bytes.split_off(..len).map(Vec::from)
    }

    fn link(&mut self) -> Option<NodeId> {
        self.number().map(NodeId).filter(|id| id.index() < self.node_count)
    }

    fn scalar(&mut self) -> Option<Scalar> {
        Scalar::ALL.get(self.number::<usize>()?).copied()
    }

    fn list<T>(&mut self, each: impl Fn(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        (0..self.number::<usize>()?).map(|_| each(self)).collect()
    }

    fn flags(&mut self) -> Option<Vec<NamedBits>> {
        self.list(|it| Some((it.text()?, it.number()?)))
    }

    fn members(&mut self) -> Option<Vec<MemberNode>> {
        self.list(|it| {
            Some(MemberNode {
                name: it.text()?,
                ty: it.link()?,
                notes: it.notes()?,
                offsets: [0; _],
            })
        })
    }

    fn notes(&mut self) -> Option<Notes> {
        let (doc, aliases, marks) = (self.text()?, self.list(Self::text)?, self.number::<u8>()?);
        let [base, exposed, read_only, ranged] = [1, 2, 4, 8].map(|bit| marks & bit != 0);
        let mut float = || self.number().map(f64::from_bits);
        let range = if ranged { Some((float()?, float()?)) } else { None };
        let default = match marks >> 4 {
            0 => DeclaredDefault::None,
            1 => DeclaredDefault::Item { strings: self.number()?, bytes: self.data()?, slot: 0 },
            2 => DeclaredDefault::Unwritable,
            _ => return None,
        };
        let custom = self.list(|it| Some((it.text()?, it.list(Self::text)?.pop())))?;
        Some(Notes { doc, aliases, base, exposed, read_only, range, custom, default })
    }

    fn variant(&mut self) -> Option<VariantNode> {
        let (name, doc, aliases) = (self.text()?, self.text()?, self.list(Self::text)?);
        let tag = self.number::<i128>().map(|zigzag| zigzag >> 1 ^ -(zigzag & 1))?;
        Some(VariantNode { name, doc, aliases, tag, members: self.members()? })
    }

    /// Decodes the extras section: adds the aliases to the flag sets in `nodes`, and returns the
    /// roles of the roots. Trailing bytes are ignored, so that later releases can add more.
    fn extras(&mut self, nodes: &mut [Node]) -> Option<Vec<(NodeId, Roles)>> {
        if self.bytes.is_empty() {
            return Some(Vec::new());
        }
        let roles = self.list(|it| {
            let (root, class) = (it.link()?, *MemoryClass::ALL.get(it.number::<usize>()?)?);
            let transient = it.number::<u8>()? != 0;
            let traits = it.list(Self::text).filter(|traits| traits.len() <= MAX_PARTS)?;
            Some((root, Roles { class, transient, traits }))
        })?;
        for (set, flag, old) in self.list(|it| Some((it.link()?, it.text()?, it.text()?)))? {
            let Shape::Flags(set) = &mut nodes[set.index()].shape else { return None };
            set.aliases.push((flag, old));
        }
        Some(roles)
    }

    fn node(&mut self) -> Option<Node> {
        let (name, id, doc) = (self.text()?, TypeHash(self.number()?), self.text()?);
        let aliases = self.list(Self::text)?;
        let shape = match self.number::<u8>()? {
            0 => Shape::Scalar(self.scalar()?),
            1 => Shape::NonZero(self.scalar()?),
            2 => Shape::Flags(FlagSet {
                bits: self.scalar()?,
                flags: self.flags()?,
                groups: self.list(|it| Some((it.text()?, it.flags()?)))?,
                aliases: Vec::new(),
            }),
            3 => Shape::FixedArray { element: self.link()?, len: self.number()? },
            4 => Shape::Struct { align: self.number()?, members: self.members()? },
            5 => Shape::Enum {
                tag: self.scalar()?,
                repr: *[EnumRepr::Primitive, EnumRepr::C].get(self.number::<usize>()?)?,
                align: self.number()?,
                variants: self.list(Self::variant)?,
            },
            6 => Shape::Opt(self.link()?),
            7 => Shape::Ptr(self.link()?),
            8 => Shape::Array(self.link()?),
            9 => Shape::Str,
            10 => Shape::Block { element: self.link()?, align: self.number()? },
            11 => Shape::Map(self.link()?),
            12 => Shape::Weak(self.link()?),
            13 => Shape::WeakArray(self.link()?),
            14 => Shape::Poly,
            15 => Shape::Ref(TypeHash(self.number()?)),
            16 => Shape::SoftRef(TypeHash(self.number()?)),
            17 => Shape::Padding { size: self.number()?, size32: self.number()? },
            18 => Shape::Runtime,
            _ => return None,
        };
        Some(Node { name, id, doc, aliases, shape, measures: Measures::PENDING })
    }
}

/// The two sections of a schema.
pub(crate) struct EncodedSchema {
    pub(crate) nodes: Vec<u8>,
    /// The roles and flag aliases, which the first release did not have. Empty if none is needed.
    pub(crate) extras: Vec<u8>,
    /// Whether a reader that does not know the extras cannot use the nodes either.
    pub(crate) needs_extras: bool,
}

impl Schema {
    pub(crate) fn encode(&self) -> Result<EncodedSchema, Error> {
        let mut out = Encoder { bytes: Vec::new(), notes: true, link: &mut |id| id.0.into() };
        out.list(&self.nodes, Encoder::node).list(&self.roots, |out, root| out.link(root.0));
        let nodes = core::mem::take(&mut out.bytes);

        let roles: Vec<_> = self.roles.iter().collect();
        let aliases = self.nodes().flat_map(|(id, node)| {
            let aliases = if let Shape::Flags(set) = &node.shape { &set.aliases[..] } else { &[] };
            aliases.iter().map(move |alias| (id, alias))
        });
        let aliases: Vec<_> = aliases.collect();
        let needs_extras = self.nodes.iter().any(|node| self.is_map_with_later_keys(node));
        if needs_extras || !roles.is_empty() || !aliases.is_empty() {
            out.list(&roles, |out, &(&root, roles)| {
                out.link(root).number(roles.class as u8).number(roles.transient);
                out.list(&roles.traits, |out, name| out.text(name))
            });
            out.list(&aliases, |out, &(set, (flag, old))| out.link(set).text(flag).text(old));
        }
        check_size(nodes.len() + out.bytes.len())?;
        Ok(EncodedSchema { nodes, extras: out.bytes, needs_extras })
    }

    /// Whether `node` is a map with a key type that the first release did not support.
    fn is_map_with_later_keys(&self, node: &Node) -> bool {
        let Shape::Map(entry) = node.shape else { return false };
        self[entry].shape.members().next().is_some_and(|key| match self[key.ty].shape {
            Shape::Scalar(scalar) => scalar.integers().is_none(),
            Shape::Str | Shape::Ref(_) | Shape::SoftRef(_) => false,
            _ => true,
        })
    }

    pub(crate) fn decode(nodes: &[u8], extras: &[u8]) -> Result<Self, Error> {
        let size = nodes.len() + extras.len();
        let read = || {
            let node_count = Decoder { bytes: nodes, node_count: 0 }.number()?;
            let mut input = Decoder { bytes: nodes, node_count };
            let (mut nodes, roots) = (input.list(Decoder::node)?, input.list(Decoder::link)?);
            let roles = Decoder { bytes: extras, node_count }.extras(&mut nodes)?;
            input.bytes.is_empty().then_some((nodes, roots, roles))
        };
        let decode = || {
            check_size(size)?;
            let (nodes, roots, roles) =
                read().ok_or_else(|| ErrorKind::bad_schema("it cannot be decoded"))?;
            let mut schema = Self::new(nodes, &roots, size)?;
            schema.roles = roles.into_iter().collect();
            Ok(schema)
        };
        decode().map_err(|error: Error| error.classed(Class::Damaged))
    }
}

fn check_size(size: usize) -> Result<(), Error> {
    if size > MAX_SCHEMA_SIZE {
        return Err(ErrorKind::bad_schema("it is larger than `MAX_SCHEMA_SIZE`").into());
    }
    Ok(())
}
