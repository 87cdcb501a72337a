//! Builds items from the values of another programming language, without first copying them into a
//! tree.

use super::{
    OwnedValue, UnitItem,
    build::{Builder, Content, Sequence, ValueSource, WeakTarget},
    spelling,
};
use crate::{
    Error, ErrorKind, ItemId, Path, Target,
    schema::{Node, NodeId, Schema, Shape},
};
use alloc::{string::String, sync::Arc};

/// The values of another language, in numbered lists: the members of a struct, or the elements of
/// an array.
///
/// The lists form a stack: once a value of a list is read, the lists that were made after that list
/// are no longer needed.
pub trait ExternalValues {
    /// Reads `part` as a value of the type `ty`. The result must be valid for that type.
    fn read(&mut self, part: Part, ty: NodeId) -> Result<Reading, ErrorKind>;

    /// Writes all elements of `list` into the zeroed `bytes`, if they are bulk data. Returns
    /// `false` if they have to be read one by one.
    fn copy_all(&mut self, list: usize, bytes: &mut [u8]) -> Result<bool, ErrorKind>;
}

/// One value of a list.
#[derive(Clone, Copy)]
pub struct Part {
    /// The number of the list.
    pub list: usize,
    /// The value's position in the list.
    pub index: usize,
}

impl Part {
    /// The root of the item.
    pub const ROOT: Self = Self::first_of(0);

    /// The first value of `list`.
    #[must_use]
    pub const fn first_of(list: usize) -> Self {
        Self { list, index: 0 }
    }
}

/// An external value, read as one type of a schema.
#[allow(missing_docs, reason = "each field is described with its variant")]
pub enum Reading {
    /// A member that was left out, and has its default.
    Absent,
    /// `None`, or a null reference or pointer.
    Zeros,
    /// A number, `bool`, `char` or flag set.
    Bits(u64),
    /// A string, or the name or id of a reference.
    Text(String),
    /// The target of a weak pointer.
    Link(Path),
    /// A struct, or the variant with this `tag`. The `list` has a value for each member.
    Members { tag: Option<i128>, list: usize },
    /// The value in an `Opt`, or behind a `Ptr`.
    Inner(Part),
    /// The type and the value that a `Poly` holds.
    Implementor(NodeId, Part),
    /// The `len` elements or entries in `list`.
    Elements { len: usize, list: usize },
}

impl Reading {
    /// The builder's content for this reading. `node` is the type that it was read as.
    pub(super) fn content(self, node: &Node) -> Content<'_> {
        let parts = |list| Sequence::External(Part::first_of(list));
        match self {
            Self::Absent => Content::Instead(ValueSource::Blank),
            Self::Zeros => Content::Zeros,
            Self::Bits(bits) => Content::Bits(bits),
            Self::Text(text) => match node.shape {
                Shape::Ref(ty) | Shape::SoftRef(ty) => {
                    let (id, is_name) = spelling::item_id(ty, &text);
                    Content::Item(id, is_name.then_some(text.into()))
                }
                _ => Content::Text(text.into()),
            },
            Self::Link(path) => Content::Link(WeakTarget::Path(path)),
            Self::Members { tag, list } => {
                Content::Members(tag.and_then(|tag| node.variant(tag)), parts(list))
            }
            Self::Inner(part) => Content::Inner(ValueSource::External(part)),
            Self::Implementor(ty, part) => Content::Implementor(ty, ValueSource::External(part)),
            Self::Elements { len, list } => Content::Elements(len, parts(list)),
        }
    }
}

/// An item that is to be built from external values.
pub struct ExternalItem<'a> {
    /// The schema that has the item's type.
    pub schema: &'a Arc<Schema>,
    /// The item's type.
    pub root: NodeId,
    /// The item's name, or `#` followed by the name's hashes.
    pub name: &'a str,
    /// The platform to lay the item out for.
    pub target: Target,
    /// Whether equal strings are stored once.
    pub interns_strings: bool,
}

impl ExternalItem<'_> {
    /// Lays the item out from [`Part::ROOT`] of `values`.
    pub fn build(&self, values: &mut dyn ExternalValues) -> Result<UnitItem, Error> {
        let (id, is_name) = spelling::item_id(self.schema[self.root].id, self.name);
        if id == ItemId::NULL {
            return Err(ErrorKind::mismatch("an item's name", spelling::NULL).into());
        }
        let name = is_name.then_some(self.name);
        // The values are in memory already, so only the size of an item limits the work.
        let data = Builder::new(self.schema, self.root, self.target, usize::MAX)
            .intern_strings(self.interns_strings)
            .with_external_values(values)
            .build(ValueSource::External(Part::ROOT))
            .map_err(|error| error.in_item(id, name))?;
        Ok(UnitItem::with_id(id, name, OwnedValue::new(self.schema.clone(), data)))
    }
}
