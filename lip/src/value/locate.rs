//! Finds the value at an offset in an item, and the path to that value.

use super::{
    Value,
    data::{PointeeRun, ValuePlace},
    parts::ValuePlaces,
};
use crate::{
    ErrorKind, Path, PathStep,
    schema::{MemberNode, Shape, VariantNode},
};
use alloc::{format, string::String, vec::Vec};

/// A value on the way down to an offset, and how it was reached from the one before.
struct Descent<'a> {
    place: ValuePlace,
    variant: Option<&'a VariantNode>,
    member: Option<&'a MemberNode>,
    /// The value's index and the length of its array, if it is an element.
    element: Option<(usize, usize)>,
    /// Whether the value, or a value around it, is the payload of an enum or an `Opt`.
    in_payload: bool,
}

impl Descent<'_> {
    fn steps(&self) -> impl Iterator<Item = PathStep> {
        let name = |name: &String| PathStep::Name(name.clone().into());
        let names =
            self.variant.map(|it| &it.name).into_iter().chain(self.member.map(|it| &it.name));
        names.map(name).chain(self.element.map(|(index, _)| index.into()))
    }
}

impl<'a> Value<'a> {
    /// The run of this item that starts last at or before `offset`.
    fn run_at(self, offset: usize) -> PointeeRun {
        let runs = &self.data.runs;
        runs[runs.partition_point(|run| run.first.at() <= offset) - 1]
    }

    /// Every value in `run` whose own bytes contain `offset`, from the outermost to the innermost.
    fn descend(self, run: PointeeRun, offset: usize) -> impl Iterator<Item = Descent<'a>> {
        let stride = self.with(run.first).range().len();
        let places =
            ValuePlaces::Elements { next: run.first, stride, left: run.len.max(1) as usize };
        let mut next = self.pick(&places, offset).map(|mut first| {
            if run.len == 0 {
                first.element = None;
            }
            first
        });
        let mut before: Option<(ValuePlace, bool)> = None;
        // Descend lazily, because the last value may be the invalid one that an error is about.
        core::iter::from_fn(move || {
            let descent = next.take().or_else(|| {
                let (place, in_payload) = before?;
                let outer = self.with(place);
                let mut descent = self.pick(&outer.inline_places(self.schema)?, offset)?;
                let is_opt = matches!(outer.ty().shape, Shape::Opt(_));
                if is_opt {
                    descent.element = None;
                }
                descent.variant = outer.variant();
                descent.in_payload = in_payload || is_opt || descent.variant.is_some();
                Some(descent)
            })?;
            before = Some((descent.place, descent.in_payload));
            Some(descent)
        })
    }

    /// The value among `places` that contains the byte at `offset`.
    fn pick(self, places: &ValuePlaces<'a>, offset: usize) -> Option<Descent<'a>> {
        let (place, member, element) = match *places {
            ValuePlaces::Members { rest, at, target } => {
                let member =
                    rest[..rest.partition_point(|it| at + it.offset(target) <= offset)].last()?;
                (ValuePlace::new(member.ty, at + member.offset(target)), Some(member), None)
            }
            ValuePlaces::Elements { next, stride, left } => {
                let index = offset.checked_sub(next.at())?.checked_div(stride).unwrap_or(0);
                let place =
                    (index < left).then(|| ValuePlace::new(next.ty, next.at() + index * stride));
                (place?, None, Some((index, left)))
            }
        };
        let descent = Descent { place, variant: None, member, element, in_payload: false };
        self.with(place).range().contains(&offset).then_some(descent)
    }

    /// The path to the value from its item's root. For a zero-sized value, the result may be a
    /// neighbour's path.
    #[must_use]
    pub fn path(self) -> Path {
        let (mut reversed, mut place) = (Vec::new(), self.place);
        loop {
            let (run, known) = (self.run_at(place.at()), reversed.len());
            for descent in self.descend(run, place.at()) {
                reversed.extend(descent.steps());
                if descent.place == place {
                    break;
                }
            }
            reversed[known..].reverse();
            if run.first.at() == 0 {
                return reversed.into_iter().rev().collect();
            }
            place = run.owner;
        }
    }

    /// The innermost value of this item that has the byte at `offset`, or the string that does.
    pub(super) fn value_at(self, offset: usize) -> Option<Self> {
        if offset < self.data.strings {
            return self.descend(self.run_at(offset), offset).last().map(|it| self.with(it.place));
        }
        let ends_before =
            |&text: &ValuePlace| self.with(text).text_range().is_some_and(|it| it.end <= offset);
        let texts = &self.data.texts;
        texts.get(texts.partition_point(ends_before)).map(|&text| self.with(text))
    }

    /// The first value that this weak pointer points at, if the format allows it to.
    pub(super) fn link_target(self) -> Option<ValuePlace> {
        let (wanted, is_array) = self.link_type()?;
        let [offset, len] = [0, 1].map(|index| self.data.size_word(self.place.at(), index));
        let is_it =
            |it: &Descent<'_>| it.place.at() == offset && self.schema[it.place.ty].id == wanted.id;
        let mut descents =
            self.descend(self.run_at(offset), offset).take_while(|it| !it.in_payload);
        let descent = descents.find(is_it)?;
        let room = if is_array { descent.element.map_or(0, |(index, all)| all - index) } else { 1 };
        (1..=room).contains(&len).then_some(descent.place)
    }

    /// The type that this weak pointer points at, and whether it is a `WeakArray`.
    pub(super) fn link_type(self) -> Option<(&'a crate::schema::Node, bool)> {
        match self.ty().shape {
            Shape::Weak(to) => Some((&self.schema[to], false)),
            Shape::WeakArray(to) => Some((&self.schema[to], true)),
            _ => None,
        }
    }

    /// Checks a weak pointer that is not null.
    pub(super) fn check_link(self) -> Result<(), ErrorKind> {
        self.link_target().map(drop).ok_or_else(|| {
            let [offset, len] = [0, 1].map(|index| self.data.word(self.place.at(), index));
            let name = self.link_type().map_or("", |it| &it.0.name);
            let expected = format!("the place of a `{name}` that the item owns");
            ErrorKind::mismatch(expected, format!("{len} at offset {offset}"))
        })
    }
}
