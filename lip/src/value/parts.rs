//! The members and elements of a value.

use super::{Value, data::ValuePlace};
use crate::{
    Path, PathStep, Target,
    schema::{MemberNode, Schema},
};
use core::ops::Range;

/// The members of a struct or a variant, in their order.
#[derive(Clone, Debug)]
pub struct Members<'a> {
    owner: Value<'a>,
    rest: &'a [MemberNode],
}

impl<'a> Members<'a> {
    pub(super) fn new(owner: Value<'a>, rest: &'a [MemberNode]) -> Self {
        Self { owner, rest }
    }

    /// The member with this name.
    #[must_use]
    pub fn get(&self, name: &str) -> Option<Value<'a>> {
        self.position(name, 0).map(|index| self.value(index))
    }

    /// The index of the member with this name. The index `likely` is tried first.
    pub(super) fn position(&self, name: &str, likely: usize) -> Option<usize> {
        let is_it = |index: &usize| self.rest.get(*index).is_some_and(|it| it.name == name);
        [likely].into_iter().chain(0..self.rest.len()).find(is_it)
    }

    pub(super) fn value(&self, index: usize) -> Value<'a> {
        let member = &self.rest[index];
        let at = self.owner.place.at() + member.offset(self.owner.target());
        self.owner.with(ValuePlace::new(member.ty, at))
    }
}

impl<'a> Iterator for Members<'a> {
    type Item = (&'a MemberNode, Value<'a>);

    fn next(&mut self) -> Option<Self::Item> {
        let value = (!self.rest.is_empty()).then(|| self.value(0))?;
        Some((self.rest.split_off_first()?, value))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.rest.len(), Some(self.rest.len()))
    }
}

impl ExactSizeIterator for Members<'_> {}

/// Consecutive values of one type. Skipping any number of them takes constant time.
#[derive(Clone)]
pub struct Elements<'a> {
    /// The first element. It is not a valid value if `len` is 0.
    pub(super) first: Value<'a>,
    len: usize,
}

impl<'a> Elements<'a> {
    pub(super) fn new(first: Value<'a>, len: usize) -> Self {
        Self { first, len }
    }

    /// Element number `index`.
    #[must_use]
    pub fn get(&self, index: usize) -> Option<Value<'a>> {
        self.slice(index..index.checked_add(1)?).map(|one| one.first)
    }

    /// The elements in `range`, or `None` if the range is out of bounds.
    #[must_use]
    pub fn slice(&self, range: Range<usize>) -> Option<Self> {
        (range.start <= range.end && range.end <= self.len).then(|| {
            let at = self.first.place.at() + range.start * self.first.range().len();
            Self::new(self.first.with(ValuePlace::new(self.first.place.ty, at)), range.len())
        })
    }

    /// The range of the elements' own bytes within their item.
    #[must_use]
    pub fn range(&self) -> Range<usize> {
        let first = self.first.range();
        first.start..first.start + self.len * first.len()
    }

    /// The bytes of [`range`](Self::range).
    #[must_use]
    pub fn bytes(&self) -> &'a [u8] {
        &self.first.data.bytes[self.range()]
    }

    /// The path to the elements from the item's root, which ends in a range. Returns `None` if
    /// there are no elements.
    #[must_use]
    pub fn path(&self) -> Option<Path> {
        let mut steps = self.get(0)?.path().steps().to_vec();
        let PathStep::Index(first) = steps.pop()? else { return None };
        Some(steps.into_iter().chain([(first..first + self.len).into()]).collect())
    }
}

impl<'a> Iterator for Elements<'a> {
    type Item = Value<'a>;

    fn next(&mut self) -> Option<Value<'a>> {
        self.nth(0)
    }

    fn nth(&mut self, index: usize) -> Option<Value<'a>> {
        let found = self.get(index);
        *self = self.slice(index.saturating_add(1).min(self.len)..self.len)?;
        found
    }

    fn last(self) -> Option<Value<'a>> {
        self.get(self.len.checked_sub(1)?)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.len, Some(self.len))
    }
}

impl ExactSizeIterator for Elements<'_> {}

impl core::fmt::Debug for Elements<'_> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        write!(f, "Elements({} of {})", self.len, self.first.ty().name)
    }
}

/// The places of members or elements. Unlike `Members` and `Elements`, this does not borrow the
/// item, so it works while the item is being checked or built.
pub(super) enum ValuePlaces<'a> {
    Members { rest: &'a [MemberNode], at: usize, target: Target },
    Elements { next: ValuePlace, stride: usize, left: usize },
}

impl ValuePlaces<'_> {
    pub(super) fn one(place: ValuePlace) -> Self {
        Self::Elements { next: place, stride: 0, left: 1 }
    }

    pub(super) fn are_plain(&self, schema: &Schema) -> bool {
        match self {
            Self::Members { rest, .. } => rest.iter().all(|it| schema[it.ty].measures.plain),
            Self::Elements { next, .. } => schema[next.ty].measures.plain,
        }
    }
}

impl Iterator for ValuePlaces<'_> {
    type Item = ValuePlace;

    fn next(&mut self) -> Option<ValuePlace> {
        match self {
            Self::Members { rest, at, target } => {
                rest.split_off_first().map(|it| ValuePlace::new(it.ty, *at + it.offset(*target)))
            }
            Self::Elements { next, stride, left } => {
                *left = left.checked_sub(1)?;
                Some(core::mem::replace(next, ValuePlace::new(next.ty, next.at() + *stride)))
            }
        }
    }
}
