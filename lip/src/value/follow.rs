//! Follows a path to the value that it leads to.

use super::{Elements, Value, View};
use crate::{BadLink, Error, ErrorKind, Path, PathStep, schema::Node};
use core::slice;

/// The value or the elements that a path has reached so far.
#[derive(Clone)]
enum Selection<'a> {
    One(Value<'a>),
    Several(Elements<'a>),
}

impl<'a> Value<'a> {
    /// The value that `path` leads to from here. If that is a `Ptr`, `Poly` or `Opt`, it is the
    /// pointer or option itself: see [`innermost`](Self::innermost).
    ///
    /// # Errors
    /// If the path leads nowhere, or to several elements.
    pub fn get(self, path: &Path) -> Result<Self, Error> {
        let found = Selection::One(self).follow(path).and_then(|selection| match selection {
            Selection::One(value) => Ok(value),
            Selection::Several(it) => Err(BadLink::WrongType {
                expected: it.first.ty().name.clone(),
                found: "range".into(),
            }),
        });
        Ok(found.map_err(|cause| ErrorKind::BadPath { path: path.clone(), cause })?)
    }

    /// The targets of a weak pointer to the type `wanted` with this `path`. `several` is true for a
    /// `WeakArray`.
    pub(super) fn link_to(
        self,
        path: &Path,
        wanted: &Node,
        several: bool,
    ) -> Result<Elements<'a>, BadLink> {
        let mut selection = Selection::One(self).follow(path)?;
        let found = selection.ty();
        while selection.ty().id != wanted.id {
            selection = selection.enter()?.ok_or_else(|| BadLink::WrongType {
                expected: wanted.name.clone(),
                found: found.name.clone(),
            })?;
        }
        match (selection, several) {
            (Selection::One(value), false) => Ok(Elements::new(value, 1)),
            (Selection::Several(elements), true) => Ok(elements),
            _ => Err(BadLink::WrongCount),
        }
    }
}

impl<'a> Selection<'a> {
    fn ty(&self) -> &'a Node {
        match self {
            Self::One(value) | Self::Several(Elements { first: value, .. }) => value.ty(),
        }
    }

    fn follow(mut self, path: &Path) -> Result<Self, BadLink> {
        let mut steps = path.steps().iter();
        while let Some(step) = steps.next() {
            let from = self.ty();
            self = loop {
                match self.take(step, &mut steps)? {
                    Some(next) => break next,
                    None => self = self.enter()?.ok_or_else(|| no_step(step, from))?,
                }
            };
        }
        Ok(self)
    }

    /// Takes `step`, or returns `None` if it does not apply to the current value. A variant also
    /// takes the next step from `rest`, which names its member.
    fn take(
        &self,
        step: &PathStep,
        rest: &mut slice::Iter<'_, PathStep>,
    ) -> Result<Option<Self>, BadLink> {
        let outside =
            |all: &Elements<'_>| BadLink::OutOfBounds { step: step.clone(), len: all.len() };
        Ok(match (self, step) {
            (Self::Several(all), PathStep::Index(index)) => {
                Some(Self::One(all.get(*index).ok_or_else(|| outside(all))?))
            }
            (Self::Several(all), PathStep::Range(range)) => {
                Some(Self::Several(all.slice(range.clone()).ok_or_else(|| outside(all))?))
            }
            (Self::One(value), PathStep::Name(name)) => match value.view() {
                View::Struct(members) => members.get(name).map(Self::One),
                View::Enum(variant, members) if variant.name == *name => {
                    let step = rest.next().unwrap_or(step);
                    let member =
                        if let PathStep::Name(name) = step { members.get(name) } else { None };
                    Some(Self::One(member.ok_or_else(|| no_step(step, value.ty()))?))
                }
                _ => None,
            },
            _ => None,
        })
    }

    /// Enters the current value if a path passes through it without a step, as through a pointer or
    /// a base.
    fn enter(&self) -> Result<Option<Self>, BadLink> {
        let Self::One(value) = self else { return Ok(None) };
        Ok(match value.view() {
            View::Ptr(inner) | View::Poly(inner) | View::Opt(Some(inner)) => Some(Self::One(inner)),
            View::Opt(None) => return Err(BadLink::Absent),
            View::Elements(elements) => Some(Self::Several(elements)),
            View::Struct(mut members) => {
                members.next().filter(|(it, _)| it.notes.base).map(|(_, base)| Self::One(base))
            }
            _ => None,
        })
    }
}

fn no_step(step: &PathStep, from: &Node) -> BadLink {
    BadLink::NoStep { step: step.clone(), from: from.name.clone() }
}
