//! An item's bytes as they are on disk, with an index that says where each pointer leads.

use super::{Budget, ReferenceNames, Value, number};
use crate::{
    Error, ErrorKind, Target,
    format::Geometry,
    limits::MIN_ITEM_ALIGN,
    schema::{Layout, NodeId, Schema, Shape},
};
use alloc::{vec, vec::Vec};
use lip_codec::{Content, Hint};

/// An item's bytes with their index.
///
/// Invariant, after [`finish`](Self::finish): the bytes are a valid item by the schema that the
/// node ids belong to, and the lists are complete.
pub(crate) struct Data {
    pub(crate) bytes: Vec<u8>,
    pub(crate) target: Target,
    /// Where the string pool starts.
    pub(crate) strings: usize,
    pub(crate) align: usize,
    /// The root and all that it owns, in the order of their offsets.
    pub(super) runs: Vec<PointeeRun>,
    /// For each owning pointer or string that is not empty, its own offset and the offset of its
    /// contents. A string's contents are relative to the start of the pool. Sorted.
    contents: Vec<(u32, u32)>,
    /// The strings that have bytes of their own, in the order of the pool.
    pub(super) texts: Vec<ValuePlace>,
    /// The total length of all strings. It exceeds the size of the pool if some strings are shared.
    pub(super) text_len: usize,
    /// The weak pointers that are not null.
    pub(crate) links: Vec<ValuePlace>,
    /// The `Ref`s and `SoftRef`s that are not null.
    pub(super) references: Vec<ValuePlace>,
    pub(crate) names: ReferenceNames,
    /// The types that the item's `Poly`s own. Sorted.
    pub(crate) implementors: Vec<NodeId>,
}

/// A value's type, and its offset in its item.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ValuePlace {
    pub(super) ty: NodeId,
    at: u32,
}

impl ValuePlace {
    pub(super) fn new(ty: NodeId, at: usize) -> Self {
        Self { ty, at: at as u32 }
    }

    pub(super) fn at(self) -> usize {
        self.at as usize
    }
}

/// The values that one pointer owns.
#[derive(Clone, Copy)]
pub(super) struct PointeeRun {
    pub(super) first: ValuePlace,
    /// The number of elements, or 0 for a value that is in no array.
    pub(super) len: u32,
    /// The pointer that owns the values. The root counts as its own owner.
    pub(super) owner: ValuePlace,
}

/// The layout of the type `ty` that a pointer of the type `owner` points to.
///
/// A zero-sized type is refused, because a small file could claim any number of such elements. Only
/// the single implementor in a `Poly` may be zero-sized.
pub(super) fn pointee_layout(
    schema: &Schema,
    owner: NodeId,
    ty: NodeId,
    target: Target,
) -> Result<Layout, ErrorKind> {
    let may_be_empty = matches!(schema[owner].shape, Shape::Poly);
    let layout = schema[ty].layout(target);
    if layout.size == 0 && !may_be_empty {
        return Err(ErrorKind::bad_schema("a pointer owns a type that takes no bytes"));
    }
    Ok(layout)
}

impl Data {
    /// An item of type `root` whose index is still empty.
    pub(super) fn new(root: NodeId, bytes: Vec<u8>, target: Target) -> Self {
        let root = ValuePlace::new(root, 0);
        Self {
            bytes,
            target,
            strings: 0,
            align: MIN_ITEM_ALIGN,
            runs: vec![PointeeRun { first: root, len: 0, owner: root }],
            contents: Vec::new(),
            texts: Vec::new(),
            text_len: 0,
            links: Vec::new(),
            references: Vec::new(),
            names: ReferenceNames::default(),
            implementors: Vec::new(),
        }
    }

    /// Records that `owner` owns `len` elements starting at `first`, or a single value if `len` is
    /// `None`.
    pub(super) fn add_pointees(
        &mut self,
        owner: ValuePlace,
        first: ValuePlace,
        len: Option<usize>,
    ) {
        self.runs.push(PointeeRun { first, len: len.unwrap_or(0) as u32, owner });
        self.contents.push((owner.at, first.at));
    }

    /// Notes that the string at `place` has `len` bytes at `offset` in the pool.
    pub(super) fn add_text(&mut self, place: ValuePlace, offset: usize, len: usize, shared: bool) {
        if len > 0 {
            self.contents.push((place.at, offset as u32));
            if !shared {
                self.texts.push(place);
            }
            self.text_len = self.text_len.saturating_add(len);
        }
    }

    pub(super) fn add_implementor(&mut self, implementor: NodeId) {
        if let Err(at) = self.implementors.binary_search(&implementor) {
            self.implementors.insert(at, implementor);
        }
    }

    /// Makes the index ready for look-ups.
    pub(super) fn finish(&mut self) {
        self.contents.sort_unstable();
    }

    /// Where the contents of the pointer or string at `at` start, or 0 if it is empty.
    pub(super) fn contents(&self, at: usize) -> usize {
        let found = self.contents.binary_search_by_key(&(at as u32), |entry| entry.0);
        found.map_or(0, |index| self.contents[index].1 as usize)
    }

    pub(crate) fn root(&self) -> NodeId {
        self.runs[0].first.ty
    }

    pub(crate) fn geometry(&self) -> Geometry {
        let geometry = Geometry::new(self.bytes.len(), self.strings, self.align.ilog2() as u8);
        geometry.expect("a finished item is within the limits")
    }

    /// The positions of the item's long arrays, as the same codec hints that the typed writer
    /// gives.
    pub(crate) fn arrays(&self, schema: &Schema) -> Vec<Hint> {
        let hint = |run: &PointeeRun| {
            let (start, stride) = (run.first.at(), schema[run.first.ty].layout(self.target).size);
            Hint {
                bytes: start..start + stride * run.len as usize,
                content: Content::Array(stride),
            }
        };
        self.runs.iter().map(hint).filter(|hint| hint.bytes.len() >= Hint::MIN_LEN).collect()
    }

    pub(super) fn shares_strings(&self) -> bool {
        self.text_len > self.bytes.len() - self.strings
    }

    /// Refuses an item whose shared strings expand to more text than the limits allow.
    pub(super) fn check_expansion(&self) -> Result<(), ErrorKind> {
        Budget::for_input(self.bytes.len()).spend(self.text_len)
    }

    pub(super) fn number(&self, at: usize, size: usize) -> u64 {
        number::read(&self.bytes[at..at + size], self.target.endian())
    }

    pub(super) fn set_number(&mut self, at: usize, size: usize, bits: u64) {
        number::write(&mut self.bytes[at..at + size], self.target.endian(), bits);
    }

    /// Word number `index` of the value at `at`.
    pub(super) fn word(&self, at: usize, index: usize) -> u64 {
        let size = self.target.pointer().bytes();
        self.number(at + index * size, size)
    }

    /// As [`word`](Self::word), for an offset or a length. A value too large for `usize` saturates.
    pub(super) fn size_word(&self, at: usize, index: usize) -> usize {
        self.word(at, index).try_into().unwrap_or(usize::MAX)
    }

    pub(super) fn set_word(&mut self, at: usize, index: usize, value: usize) {
        let size = self.target.pointer().bytes();
        self.set_number(at + index * size, size, value as u64);
    }

    /// The error for the value at `place`. Only the values on the path to it need to be indexed and
    /// valid.
    #[cold]
    pub(super) fn error_at(&self, schema: &Schema, place: ValuePlace, kind: ErrorKind) -> Error {
        let path = Value::new(schema, self, place).path();
        Error::from(kind).at(&schema[self.root()].name, path).at_offset(place.at())
    }
}
