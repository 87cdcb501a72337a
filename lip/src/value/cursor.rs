//! Reads the values of a checked item in place.

use super::{
    Elements, Members,
    data::{Data, ValuePlace},
    number,
    parts::ValuePlaces,
};
use crate::{
    ItemId, Target, TypeHash,
    schema::{Node, NodeId, Scalar, Schema, Shape, VariantNode},
};
use core::{fmt, ops::Range};

/// One value somewhere in an item. [`view`](Self::view) gives its contents.
///
/// ```
/// use lip::{Array, value::{OwnedValue, View}};
///
/// let grid = OwnedValue::of(&Array::from([[1u8, 2], [3, 4]]))?;
/// let cell = grid.root().get(&"[1][0]".parse()?)?;
/// assert_eq!(cell.ty().name, "u8");
/// assert!(matches!(cell.view(), View::Integer(3)));
/// # Ok::<(), lip::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct Value<'a> {
    pub(super) schema: &'a Schema,
    pub(super) data: &'a Data,
    pub(super) place: ValuePlace,
}

/// What a [`Value`] holds.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum View<'a> {
    /// A `bool`.
    Bool(bool),
    /// A `char`.
    Char(char),
    /// An integer of any size, or a `NonZero`.
    Integer(i128),
    /// A float of any size.
    Float(f64),
    /// The bits of a flag set.
    Flags(u64),
    /// A `Str`.
    Str(&'a str),
    /// A struct.
    Struct(Members<'a>),
    /// An enum's variant, and its payload.
    Enum(&'a VariantNode, Members<'a>),
    /// A `[T; N]`, an `Array`, a `Block`, or the entries of a `Map`.
    Elements(Elements<'a>),
    /// An `Opt`.
    Opt(Option<Value<'a>>),
    /// What a `Ptr` owns.
    Ptr(Value<'a>),
    /// The implementor that a `Poly` owns.
    Poly(Value<'a>),
    /// The target of a `Weak`.
    Weak(Option<Value<'a>>),
    /// The targets of a `WeakArray`.
    WeakArray(Elements<'a>),
    /// The item that a `Ref` names, or [`ItemId::NULL`].
    Ref(ItemId),
    /// The item that a `SoftRef` names, or [`ItemId::NULL`].
    SoftRef(ItemId),
    /// `Padding` or a `Runtime`.
    Empty,
}

impl<'a> Value<'a> {
    pub(super) fn new(schema: &'a Schema, data: &'a Data, place: ValuePlace) -> Self {
        Self { schema, data, place }
    }

    pub(crate) fn root(schema: &'a Schema, data: &'a Data) -> Self {
        Self::new(schema, data, ValuePlace::new(data.root(), 0))
    }

    /// Another value of the same item.
    pub(super) fn with(self, place: ValuePlace) -> Self {
        Self { place, ..self }
    }

    /// The schema that describes the value.
    #[must_use]
    pub fn schema(self) -> &'a Schema {
        self.schema
    }

    /// The id of the value's type in its [schema](Self::schema).
    #[must_use]
    pub fn node_id(self) -> NodeId {
        self.place.ty
    }

    /// The value's type.
    #[must_use]
    pub fn ty(self) -> &'a Node {
        &self.schema[self.place.ty]
    }

    /// The platform that the value's item is laid out for.
    #[must_use]
    pub fn target(self) -> Target {
        self.data.target
    }

    /// The range of the value's own bytes within its item, without the data that it points to.
    #[must_use]
    pub fn range(self) -> Range<usize> {
        self.place.at()..self.place.at() + self.ty().layout(self.target()).size
    }

    /// The bytes of [`range`](Self::range).
    #[must_use]
    pub fn bytes(self) -> &'a [u8] {
        &self.data.bytes[self.range()]
    }

    /// For a `Str`, the range of its text within the item.
    #[must_use]
    pub fn text_range(self) -> Option<Range<usize>> {
        matches!(self.ty().shape, Shape::Str).then(|| {
            let start = self.data.strings + self.data.contents(self.place.at());
            start..start + self.data.size_word(self.place.at(), 1)
        })
    }

    /// For an enum or an `Opt`, the range of its tag within the item.
    #[must_use]
    pub fn tag_range(self) -> Option<Range<usize>> {
        let size = match self.ty().shape {
            Shape::Enum { tag, .. } => tag.size(),
            Shape::Opt(_) => 1,
            _ => return None,
        };
        Some(self.place.at()..self.place.at() + size)
    }

    pub(super) fn text_bytes(self) -> Option<&'a [u8]> {
        self.text_range().map(|range| &self.data.bytes[range])
    }

    /// The bits of the `scalar` at the start of the value.
    pub(super) fn bits(self, scalar: Scalar) -> u64 {
        self.data.number(self.place.at(), scalar.size())
    }

    pub(super) fn item_id(self) -> ItemId {
        let [ty, crc, fnv] = [0, 4, 8].map(|at| self.data.number(self.place.at() + at, 4) as u32);
        ItemId { ty: TypeHash(ty), crc, fnv }
    }

    /// For a reference, the name that it was written with, unless its unit is stripped.
    #[must_use]
    pub fn reference_name(self) -> Option<&'a str> {
        let is_reference = matches!(self.ty().shape, Shape::Ref(_) | Shape::SoftRef(_));
        let id = is_reference.then(|| self.item_id()).filter(|&id| id != ItemId::NULL)?;
        self.data.names.get(id)
    }

    /// The variant that an enum holds.
    pub(super) fn variant(self) -> Option<&'a VariantNode> {
        let Shape::Enum { tag, .. } = self.ty().shape else { return None };
        self.ty().variant(number::integer(tag, self.bits(tag)))
    }

    /// The places of the value's inline members or elements. `schema` must be the value's own. It
    /// is passed separately so that the result does not borrow the item.
    pub(super) fn inline_places(self, schema: &Schema) -> Option<ValuePlaces<'_>> {
        let (node, at, target) = (&schema[self.place.ty], self.place.at(), self.target());
        let layout = |ty| schema[ty].layout(target);
        Some(match node.shape {
            Shape::Struct { ref members, .. } => ValuePlaces::Members { rest: members, at, target },
            Shape::Enum { tag, .. } => {
                let variant = node.variant(number::integer(tag, self.bits(tag)))?;
                ValuePlaces::Members { rest: &variant.members, at, target }
            }
            Shape::FixedArray { element, len } => {
                let (next, stride) = (ValuePlace::new(element, at), layout(element).size);
                ValuePlaces::Elements { next, stride, left: len }
            }
            Shape::Opt(value) if self.data.bytes[at] == 1 => {
                ValuePlaces::one(ValuePlace::new(value, at + layout(value).align))
            }
            _ => return None,
        })
    }

    /// The value's contents.
    #[must_use]
    pub fn view(self) -> View<'a> {
        const CHECKED: &str = "the item is checked";
        let at = self.place.at();
        let owned = |ty| self.with(ValuePlace::new(ty, self.data.contents(at)));
        let second_word = || self.data.size_word(at, 1);
        let link = || self.link_target().map(|found| self.with(found));
        match self.ty().shape {
            Shape::Scalar(scalar) | Shape::NonZero(scalar) => match (scalar, self.bits(scalar)) {
                (Scalar::Bool, bits) => View::Bool(bits != 0),
                (Scalar::Char, bits) => View::Char(char::from_u32(bits as u32).expect(CHECKED)),
                (_, bits) if scalar.is_float() => View::Float(number::float(scalar, bits)),
                (_, bits) => View::Integer(number::integer(scalar, bits)),
            },
            Shape::Flags(ref set) => View::Flags(self.bits(set.bits)),
            Shape::Str => {
                let text = simdutf8::basic::from_utf8(self.text_bytes().unwrap_or_default());
                View::Str(text.expect(CHECKED))
            }
            Shape::Struct { ref members, .. } => View::Struct(Members::new(self, members)),
            Shape::Enum { .. } => {
                let variant = self.variant().expect(CHECKED);
                View::Enum(variant, Members::new(self, &variant.members))
            }
            Shape::FixedArray { element, len } => {
                View::Elements(Elements::new(self.with(ValuePlace::new(element, at)), len))
            }
            Shape::Array(element) | Shape::Block { element, .. } | Shape::Map(element) => {
                View::Elements(Elements::new(owned(element), second_word()))
            }
            Shape::Opt(_) => View::Opt(
                self.inline_places(self.schema)
                    .and_then(|mut it| it.next())
                    .map(|it| self.with(it)),
            ),
            Shape::Ptr(to) => View::Ptr(owned(to)),
            Shape::Poly => {
                View::Poly(owned(self.schema.root(TypeHash(second_word() as u32)).expect(CHECKED)))
            }
            Shape::Weak(_) => View::Weak(link()),
            Shape::WeakArray(to) => View::WeakArray(Elements::new(
                link().unwrap_or(self.with(ValuePlace::new(to, 0))),
                second_word(),
            )),
            Shape::Ref(_) => View::Ref(self.item_id()),
            Shape::SoftRef(_) => View::SoftRef(self.item_id()),
            Shape::Padding { .. } | Shape::Runtime => View::Empty,
        }
    }

    /// The value behind any `Ptr`, `Poly` or `Opt` that is not `None`, which paths pass without a step.
    #[must_use]
    pub fn innermost(mut self) -> Self {
        while matches!(self.ty().shape, Shape::Ptr(_) | Shape::Poly | Shape::Opt(_))
            && let View::Ptr(inner) | View::Poly(inner) | View::Opt(Some(inner)) = self.view()
        {
            self = inner;
        }
        self
    }
}

impl fmt::Debug for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Value({} at {:?})", self.ty().name, self.path())
    }
}
