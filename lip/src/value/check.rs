//! Checks an item by its schema as the load pass does by its type, and indexes it on the way.

use super::{
    Value, View,
    data::{Data, ValuePlace, pointee_layout},
    key::Key,
    number,
    parts::ValuePlaces,
};
use crate::{
    BadValue, Error, ErrorKind, ItemId, Target, TypeHash,
    error::Class,
    format::Geometry,
    limits::{MAX_DEPTH, MAX_KEY_EXPANSION},
    schema::{NodeId, Scalar, Schema, Shape},
};
use alloc::{format, vec, vec::Vec};

impl Data {
    /// Checks that `bytes`, which have this `geometry`, are a value of type `root`.
    pub(crate) fn check(
        schema: &Schema,
        root: NodeId,
        bytes: Vec<u8>,
        geometry: Geometry,
        target: Target,
    ) -> Result<Self, Error> {
        let mut data = Self::new(root, bytes, target);
        data.strings = geometry.strings();
        data.align = geometry.align();
        let mut checker = Checker { schema, data, next: 0, next_text: 0, maps: Vec::new() };
        match checker.item() {
            Ok(()) => Ok(checker.data),
            Err((place, kind)) => {
                Err(checker.data.error_at(schema, place, kind).classed(Class::Damaged))
            }
        }
    }
}

struct Checker<'a> {
    schema: &'a Schema,
    data: Data,
    /// Invariant: no byte from here to the string pool has an owner yet.
    next: usize,
    /// Invariant: no byte of the string pool from this offset on has an owner yet.
    next_text: usize,
    maps: Vec<ValuePlace>,
}

/// The members or elements of a value that are still to be checked, and whether the value owns them
/// through a pointer.
type UncheckedParts<'a> = Option<(ValuePlaces<'a>, bool)>;

fn require(holds: bool, bad: BadValue) -> Result<(), ErrorKind> {
    if holds { Ok(()) } else { Err(bad.into()) }
}

impl<'a> Checker<'a> {
    fn item(&mut self) -> Result<(), (ValuePlace, ErrorKind)> {
        let root = ValuePlace::new(self.data.root(), 0);
        self.start(root.ty).map_err(|kind| (root, kind))?;
        let mut stack = vec![(ValuePlaces::one(root), 0)];
        while let Some((places, depth)) = stack.last_mut() {
            let (Some(place), depth) = (places.next(), *depth) else {
                stack.pop();
                continue;
            };
            match self.value(place).map_err(|kind| (place, kind))? {
                Some((_, true)) if depth >= MAX_DEPTH => return Err((place, ErrorKind::TooDeep)),
                Some((places, _)) if places.are_plain(self.schema) => {}
                Some((places, true)) => stack.push((places, depth + 1)),
                Some((places, false)) => stack.push((places, depth)),
                None => {}
            }
        }
        self.end().map_err(|kind| (root, kind))?;
        self.data.finish();
        let mut comparable = self.data.bytes.len().saturating_mul(MAX_KEY_EXPANSION);
        for &map in &self.maps {
            check_keys(Value::new(self.schema, &self.data, map), &mut comparable)
                .map_err(|kind| (map, kind))?;
        }
        self.data.links.iter().try_for_each(|&link| {
            Value::new(self.schema, &self.data, link).check_link().map_err(|kind| (link, kind))
        })
    }

    fn start(&mut self, root: NodeId) -> Result<(), ErrorKind> {
        let layout = self.schema[root].layout(self.data.target);
        self.claim(layout.size.max(1), layout.align, 1)?;
        let pool = &self.data.bytes[self.data.strings..];
        require(simdutf8::basic::from_utf8(pool).is_ok(), BadValue::Utf8)
    }

    fn end(&self) -> Result<(), ErrorKind> {
        let Data { bytes, strings, .. } = &self.data;
        require(self.next == *strings, BadValue::End { expected: *strings, found: self.next })?;
        let unused = bytes.len() - strings - self.next_text;
        require(unused == 0, BadValue::UnusedStrings { unused })
    }

    /// Claims the next `len` elements of `size` bytes, and returns their offset.
    fn claim(&mut self, size: usize, align: usize, len: usize) -> Result<usize, ErrorKind> {
        let item = self.data.align;
        require(align <= item, BadValue::Alignment { needed: align, item })?;
        let start = self.next.next_multiple_of(align);
        let bytes_left = self.data.strings.checked_sub(start);
        let room = bytes_left.map_or(0, |left| left.checked_div(size).unwrap_or(1));
        require(len <= room, BadValue::Length { found: len, room })?;
        self.next = start + len * size;
        Ok(start)
    }

    /// Claims what the pointer `owner` owns: `len` elements, or a single value if `len` is `None`.
    fn pointees(
        &mut self,
        owner: ValuePlace,
        ty: NodeId,
        len: Option<usize>,
        align: usize,
    ) -> Result<UncheckedParts<'a>, ErrorKind> {
        require(self.data.word(owner.at(), 0) == 0, BadValue::NotZero)?;
        if len == Some(0) {
            return Ok(None);
        }
        let (layout, count) =
            (pointee_layout(self.schema, owner.ty, ty, self.data.target)?, len.unwrap_or(1));
        let first = ValuePlace::new(ty, self.claim(layout.size, layout.align.max(align), count)?);
        self.data.add_pointees(owner, first, len);
        Ok(Some((ValuePlaces::Elements { next: first, stride: layout.size, left: count }, true)))
    }

    fn value(&mut self, place: ValuePlace) -> Result<UncheckedParts<'a>, ErrorKind> {
        let (schema, data, at) = (self.schema, &self.data, place.at());
        let node = &schema[place.ty];
        let size = node.layout(data.target).size;
        let second_word = || data.size_word(at, 1);
        match node.shape {
            Shape::Scalar(scalar) => check_scalar(scalar, data.number(at, size))?,
            Shape::NonZero(_) => require(data.number(at, size) != 0, BadValue::Zero)?,
            Shape::Flags(ref set) => set.check(data.number(at, size))?,
            Shape::Enum { tag, .. } => {
                let found = number::integer(tag, data.number(at, tag.size()));
                require(node.variant(found).is_some(), BadValue::Tag { found })?;
            }
            Shape::Opt(_) => {
                let (&tag, rest) = data.bytes[at..at + size].split_first().expect("it has a tag");
                require(tag <= 1, BadValue::Tag { found: tag.into() })?;
                require(tag == 1 || rest.iter().all(|&byte| byte == 0), BadValue::NotZero)?;
            }
            Shape::Ptr(to) => return self.pointees(place, to, None, 1),
            Shape::Array(to) => return self.pointees(place, to, Some(second_word()), 1),
            Shape::Block { element, align } => {
                return self.pointees(place, element, Some(second_word()), align);
            }
            Shape::Map(entry) => {
                let len = second_word();
                if len > 1 {
                    self.maps.push(place);
                }
                return self.pointees(place, entry, Some(len), 1);
            }
            Shape::Poly => {
                let word = data.word(at, 1);
                let id = TypeHash(word.try_into().or(Err(BadValue::Tag { found: word.into() }))?);
                let implementor = schema.root(id).ok_or_else(|| {
                    ErrorKind::mismatch("a type that the schema has", format!("the type id {id}"))
                })?;
                self.data.add_implementor(implementor);
                return self.pointees(place, implementor, None, 1);
            }
            Shape::Str => self.text(place)?,
            Shape::Weak(_) | Shape::WeakArray(_) if data.word(at, 0) | data.word(at, 1) != 0 => {
                self.data.links.push(place);
            }
            Shape::Ref(expected) | Shape::SoftRef(expected) => self.reference(place, expected)?,
            Shape::Runtime => require(data.word(at, 0) == 0, BadValue::NotZero)?,
            _ => {}
        }
        Ok(Value::new(schema, &self.data, place).inline_places(schema).map(|it| (it, false)))
    }

    fn text(&mut self, place: ValuePlace) -> Result<(), ErrorKind> {
        let [shared, len] = [0, 1].map(|index| self.data.size_word(place.at(), index));
        let (pool, offset) = (
            &self.data.bytes[self.data.strings..],
            shared.checked_sub(1).unwrap_or(self.next_text),
        );
        let is_boundary =
            |at| pool.get(at).map_or(at == pool.len(), |byte: &u8| byte & 0xc0 != 0x80);
        let is_whole = is_boundary(offset) && offset.checked_add(len).is_some_and(is_boundary);
        require(is_whole, BadValue::Str { offset, len, pool: pool.len() })?;
        if shared == 0 {
            self.next_text += len;
        }
        self.data.add_text(place, offset, len, shared != 0);
        Ok(())
    }

    fn reference(&mut self, place: ValuePlace, expected: TypeHash) -> Result<(), ErrorKind> {
        require(self.data.number(place.at() + size_of::<ItemId>(), 4) == 0, BadValue::NotZero)?;
        match Value::new(self.schema, &self.data, place).item_id() {
            ItemId::NULL => {}
            id if id.ty == expected => self.data.references.push(place),
            id => {
                let expected = format!("a reference with the type id {expected}");
                return Err(ErrorKind::mismatch(expected, format!("the type id {}", id.ty)));
            }
        }
        Ok(())
    }
}

fn check_scalar(scalar: Scalar, bits: u64) -> Result<(), ErrorKind> {
    let found = bits as u32;
    match scalar {
        Scalar::Bool => require(bits <= 1, BadValue::Bool { found: found as u8 }),
        Scalar::Char => require(char::from_u32(found).is_some(), BadValue::Char { found }),
        _ => Ok(()),
    }
}

/// Checks that a map's keys are in ascending order. Each compared byte is deducted from
/// `comparable`, and the check fails if that runs out.
fn check_keys(map: Value<'_>, comparable: &mut usize) -> Result<(), ErrorKind> {
    let View::Elements(entries) = map.view() else { return Ok(()) };
    let mut before: Option<Key<'_>> = None;
    for (index, key) in entries.map(Key::of_entry).enumerate() {
        if let Some(before) = before {
            let compared = before.text_len().min(key.text_len());
            *comparable = comparable.checked_sub(compared).ok_or(ErrorKind::KeysTooLong)?;
            require(before < key, BadValue::KeyOrder { index })?;
        }
        before = Some(key);
    }
    Ok(())
}
