//! Lays an item out by its schema, for any target, from other values, JSON, the values of another
//! language, or defaults.
//!
//! Converting, migrating, editing and building are all this one pass. They differ in the
//! [`ValueSource`] that says what each value is to be.

mod defaults;
mod links;
mod maps;
mod matching;
mod source;
mod unconvertible;

pub(super) use links::WeakTarget;
pub(super) use source::{Content, Edit, Origin, Sequence, ValueSource};

#[cfg(feature = "json")]
use super::external::ExternalValues;
use super::{
    Budget, Elements, Loss, Value,
    data::{Data, ValuePlace, pointee_layout},
    number,
    parts::ValuePlaces,
};
use crate::{
    BadValue, Error, ErrorKind, ItemId, Redirects, Target,
    error::Class,
    limits::{MAX_DEPTH, MAX_ITEM_SIZE},
    schema::{MemberNode, NodeId, Schema, Shape},
    write::StringPool,
};
use alloc::{vec, vec::Vec};
use hashbrown::HashMap;
use links::WeakPointers;
use matching::Successors;

const TOO_LARGE: ErrorKind = ErrorKind::ItemTooLarge { limit: MAX_ITEM_SIZE };
#[cfg(feature = "json")]
const HAS_EXTERNAL: &str = "external sources come with their values";

/// The state of the pass over one item.
pub(super) struct Builder<'a> {
    schema: &'a Schema,
    data: Data,
    strings: StringPool,
    budget: Budget,
    links: WeakPointers<'a>,
    /// An edit to apply to the original while it is rebuilt.
    edit: Option<(ValuePlace, Edit<'a>)>,
    /// Where losses are noted, if they are allowed.
    losses: Option<&'a mut Vec<Loss>>,
    /// Set for a migration, and for nothing else.
    redirects: Option<&'a Redirects>,
    successors: Successors,
    /// Caches, for each type, whether it has a zero value to use when its member has no default.
    has_zero: HashMap<NodeId, bool>,
    /// The whole JSON text and the slice of it that was last read, from which an error gets its
    /// line.
    json: Option<(&'a str, &'a str)>,
    /// The values that [`ValueSource::External`] refers to.
    #[cfg(feature = "json")]
    external: Option<&'a mut dyn ExternalValues>,
}

/// A value that is still to be written.
#[derive(Clone, Copy)]
struct PendingValue<'a> {
    place: ValuePlace,
    member: Option<&'a MemberNode>,
    /// How many owning pointers lead to the value.
    depth: usize,
}

/// The members or elements of a value that are still to be written, with their sources.
struct PendingParts<'a> {
    places: ValuePlaces<'a>,
    sources: Sequence<'a>,
    depth: usize,
}

impl Data {
    /// The same item for `target`.
    pub(crate) fn transcode(&self, schema: &Schema, target: Target) -> Result<Self, Error> {
        Builder::new(schema, self.root(), target, 0).rebuild(Value::root(schema, self))
    }
}

impl<'a> Builder<'a> {
    /// Starts an item of type `root`. `input_size` is the size of the input in bytes, without any
    /// original item, and limits the work.
    pub(super) fn new(schema: &'a Schema, root: NodeId, target: Target, input_size: usize) -> Self {
        Self {
            schema,
            data: Data::new(root, Vec::new(), target),
            strings: StringPool::default(),
            budget: Budget::for_input(input_size),
            links: WeakPointers::default(),
            edit: None,
            losses: None,
            redirects: None,
            successors: Successors::new(),
            has_zero: HashMap::new(),
            json: None,
            #[cfg(feature = "json")]
            external: None,
        }
    }

    pub(super) fn intern_strings(mut self, intern: bool) -> Self {
        self.strings.intern = intern;
        self
    }

    pub(super) fn editing(self, place: ValuePlace, edit: Edit<'a>) -> Self {
        Self { edit: Some((place, edit)), ..self }
    }

    /// Sets the text that every JSON source is a slice of, so that errors can give a line.
    pub(super) fn with_json_text(self, json: Option<&'a str>) -> Self {
        Self { json: json.map(|whole| (whole, whole)), ..self }
    }

    #[cfg(feature = "json")]
    pub(super) fn with_external_values(self, values: &'a mut dyn ExternalValues) -> Self {
        Self { external: Some(values), ..self }
    }

    /// Makes this pass a migration. Losses are recorded in `losses`, or refused if it is `None`.
    pub(super) fn migrating(
        self,
        losses: Option<&'a mut Vec<Loss>>,
        redirects: &'a Redirects,
    ) -> Self {
        Self { losses, redirects: Some(redirects), ..self }
    }

    /// Builds the item from `original`, the root of another item. Weak pointers keep their targets.
    pub(super) fn rebuild(mut self, original: Value<'a>) -> Result<Data, Error> {
        self.budget.add_input(original.data.bytes.len());
        self.data.names = original.data.names.clone();
        self.links = WeakPointers::of(original, self.edit.as_ref());
        self.intern_strings(original.data.shares_strings())
            .build(ValueSource::Value(original, Origin::Original))
    }

    pub(super) fn build(mut self, source: ValueSource<'a>) -> Result<Data, Error> {
        match self.values(source).and_then(|()| self.resolve_links()) {
            Ok(()) => Ok(self.data),
            // The input is at fault, not a file, so the error must not count as damage.
            Err((place, kind)) => Err(self.error_at(place, kind).classed(Class::Other)),
        }
    }

    fn error_at(&self, place: ValuePlace, kind: ErrorKind) -> Error {
        // If the root could not be allocated, there are no bytes to find a path in.
        let error = if self.data.bytes.is_empty() {
            kind.into()
        } else {
            self.data.error_at(self.schema, place, kind)
        };
        #[cfg(feature = "json")]
        if let Some((whole, part)) = self.json {
            return super::json::locate(error, whole, part);
        }
        error
    }

    fn values(&mut self, source: ValueSource<'a>) -> Result<(), (ValuePlace, ErrorKind)> {
        let root = ValuePlace::new(self.data.root(), 0);
        let layout = self.schema[root.ty].layout(self.data.target);
        self.claim(layout.size.max(1), layout.align).map_err(|kind| (root, kind))?;
        let mut stack = vec![PendingParts {
            places: ValuePlaces::one(root),
            sources: Sequence::one(source),
            depth: 0,
        }];
        while let Some(PendingParts { places, sources, depth }) = stack.last_mut() {
            let member =
                if let ValuePlaces::Members { rest, .. } = places { rest.first() } else { None };
            let Some(place) = places.next() else {
                stack.pop();
                continue;
            };
            let (pending, source) = (PendingValue { place, member, depth: *depth }, sources.next());
            stack.extend(self.value(pending, source).map_err(|kind| (place, kind))?);
        }
        self.data.strings = self.data.bytes.len();
        let size = self.strings.bytes().len();
        let start = self.claim(size, 1).map_err(|kind| (root, kind))?;
        self.data.bytes[start..].copy_from_slice(self.strings.bytes());
        self.data.finish();
        Ok(())
    }

    /// Appends `size` zeros at a multiple of `align`, and returns where they start.
    fn claim(&mut self, size: usize, align: usize) -> Result<usize, ErrorKind> {
        let bytes = &mut self.data.bytes;
        let start = bytes.len().next_multiple_of(align);
        let end = start.checked_add(size).filter(|&end| end <= MAX_ITEM_SIZE).ok_or(TOO_LARGE)?;
        self.budget.spend(end - bytes.len())?;
        bytes.try_reserve(end - bytes.len()).or(Err(ErrorKind::OutOfMemory { size: end }))?;
        bytes.resize(end, 0);
        self.data.align = self.data.align.max(align);
        Ok(start)
    }

    /// Writes a value's own bytes, and returns its members or elements that are still to be
    /// written.
    fn value(
        &mut self,
        pending: PendingValue<'a>,
        source: ValueSource<'a>,
    ) -> Result<Option<PendingParts<'a>>, ErrorKind> {
        if let ValueSource::Value(value, origin) = source
            && self.copy(pending.place, &Elements::new(value, 1), origin)
        {
            return Ok(None);
        }
        let (place, at) = (pending.place, pending.place.at());
        let node = &self.schema[place.ty];
        let inline = |builder: &Self, sources| {
            let places =
                Value::new(builder.schema, &builder.data, place).inline_places(builder.schema);
            places.map(|places| PendingParts { places, sources, depth: pending.depth })
        };
        match (self.content(pending, source)?, &node.shape) {
            (Content::Bits(0), Shape::NonZero(_)) => return Err(BadValue::Zero.into()),
            (Content::Bits(bits), shape) => {
                if let Shape::Flags(set) = shape {
                    set.check(bits)?;
                }
                self.data.set_number(at, node.layout(self.data.target).size, bits);
            }
            (Content::Text(text), _) => self.text(place, &text)?,
            (Content::Item(id, name), _) if id != ItemId::NULL => {
                if let Some(name) = name {
                    self.data.names.add(id, name);
                }
                for (offset, word) in [(0, id.ty.get()), (4, id.crc), (8, id.fnv)] {
                    self.data.set_number(at + offset, 4, word.into());
                }
                self.data.references.push(place);
            }
            (Content::Link(link), _) => self.links.add(place, link, self.json),
            (Content::Members(variant, sources), shape) => {
                if let (Some(variant), Shape::Enum { tag, .. }) = (variant, shape) {
                    self.data.set_number(at, tag.size(), variant.tag as u64);
                }
                return Ok(inline(self, sources));
            }
            (Content::Inner(source), &Shape::Ptr(to)) => {
                return self.pointees(pending, to, None, 1, Sequence::one(source));
            }
            (Content::Inner(source), _) => {
                self.data.bytes[at] = 1;
                return Ok(inline(self, Sequence::one(source)));
            }
            (Content::Implementor(ty, source), _) => {
                self.data.set_word(at, 1, self.schema[ty].id.get() as usize);
                self.data.add_implementor(ty);
                return self.pointees(pending, ty, None, 1, Sequence::one(source));
            }
            (Content::Elements(len, sources), &Shape::Map(entry)) => {
                let entries = self.sort_entries(pending, entry, len, sources)?;
                return self.pointees(
                    pending,
                    entry,
                    Some(entries.len()),
                    1,
                    entries.into_iter().collect(),
                );
            }
            (Content::Elements(len, sources), &Shape::Array(element)) => {
                return self.pointees(pending, element, Some(len), 1, sources);
            }
            (Content::Elements(len, sources), &Shape::Block { element, align }) => {
                return self.pointees(pending, element, Some(len), align, sources);
            }
            (Content::Elements(_, sources), _) => {
                return inline(self, sources).map_or(Ok(None), |parts| self.try_bulk_copy(parts));
            }
            (
                Content::Zeros | Content::Item(..) | Content::Unconvertible | Content::Instead(_),
                _,
            ) => {}
        }
        Ok(None)
    }

    /// Allocates what the pointer of `pending` owns: `len` elements, or a single value if `len` is
    /// `None`.
    fn pointees(
        &mut self,
        pending: PendingValue<'a>,
        ty: NodeId,
        len: Option<usize>,
        align: usize,
        sources: Sequence<'a>,
    ) -> Result<Option<PendingParts<'a>>, ErrorKind> {
        let left = len.unwrap_or(1);
        if left == 0 {
            return Ok(None);
        }
        if pending.depth >= MAX_DEPTH {
            return Err(ErrorKind::TooDeep);
        }
        let layout = pointee_layout(self.schema, pending.place.ty, ty, self.data.target)?;
        let start = self.claim(layout.size.saturating_mul(left), layout.align.max(align))?;
        let next = ValuePlace::new(ty, start);
        self.data.add_pointees(pending.place, next, len);
        if let Some(len) = len {
            self.data.set_word(pending.place.at(), 1, len);
        }
        let places = ValuePlaces::Elements { next, stride: layout.size, left };
        self.try_bulk_copy(PendingParts { places, sources, depth: pending.depth + 1 })
    }

    /// Copies all of `parts` in bulk if they are plain numbers. Otherwise returns them, to be
    /// written one by one.
    fn try_bulk_copy(
        &mut self,
        parts: PendingParts<'a>,
    ) -> Result<Option<PendingParts<'a>>, ErrorKind> {
        let ValuePlaces::Elements { next, left, .. } = parts.places else { return Ok(Some(parts)) };
        let is_copied = match &parts.sources {
            Sequence::Values(values, origin) => {
                values.len() == left && self.copy(next, values, *origin)
            }
            #[cfg(feature = "json")]
            Sequence::Bytes(bytes) => {
                self.data.bytes[next.at()..][..left].copy_from_slice(bytes);
                true
            }
            #[cfg(feature = "json")]
            Sequence::External(first) => {
                let size = left * self.schema[next.ty].layout(self.data.target).size;
                let values = self.external.as_mut().expect(HAS_EXTERNAL);
                values.copy_all(first.list, &mut self.data.bytes[next.at()..][..size])?
            }
            _ => false,
        };
        Ok((!is_copied).then_some(parts))
    }

    /// Copies `values` to `first` in bulk if they are plain numbers of the same type. Returns
    /// whether it did.
    fn copy(&mut self, first: ValuePlace, values: &Elements<'a>, origin: Origin) -> bool {
        let Some(number) = self.schema[first.ty].measures.uniform else { return false };
        if !values.first.is_copy_of(self.schema, first.ty)
            || (origin == Origin::Original && self.links.watches(values.range()))
        {
            return false;
        }
        let copy = &mut self.data.bytes[first.at()..][..values.bytes().len()];
        copy.copy_from_slice(values.bytes());
        if values.first.target().endian() != self.data.target.endian() {
            number::swap(copy, number.size());
        }
        true
    }

    fn text(&mut self, place: ValuePlace, text: &str) -> Result<(), ErrorKind> {
        self.budget.spend(text.len())?;
        let next = self.strings.bytes().len();
        let shared = self.strings.add(text.as_bytes()).or(Err(TOO_LARGE))?;
        self.data.set_word(place.at(), 0, shared.map_or(0, |offset| offset + 1));
        self.data.set_word(place.at(), 1, text.len());
        self.data.add_text(place, shared.unwrap_or(next), text.len(), shared.is_some());
        Ok(())
    }
}
