//! Handles old values that cannot be converted to the new types, in a migration that allows losses.
//!
//! Dropping such a value also drops each enclosing value that needs it, up to the nearest member
//! that has a default, or the nearest list, map or option. Each of those checks its contents before
//! it is written. The check stops at the next such container inside, so that every value is checked
//! only once.

use super::{Builder, Content, Origin, PendingValue, Sequence, ValueSource};
use crate::{
    ErrorKind,
    limits::{MAX_DEPTH, MAX_TYPE_DEPTH},
    schema::{MemberNode, NodeId, Shape, node::DeclaredDefault},
    value::{Elements, Value, View},
};
use alloc::{format, string::String, vec, vec::Vec};

impl<'a> Builder<'a> {
    /// Returns `source`, or the member's default if `source` is an old value that cannot be
    /// converted.
    pub(super) fn or_default(
        &mut self,
        pending: PendingValue<'a>,
        source: ValueSource<'a>,
    ) -> Result<ValueSource<'a>, ErrorKind> {
        let has_default =
            pending.member.is_some_and(|member| self.schema.default_of(member).is_some());
        // A fixed array keeps the elements that can be converted, so it is not replaced as a whole.
        let is_array = matches!(self.schema[pending.place.ty].shape, Shape::FixedArray { .. });
        if has_default
            && !is_array
            && let Some(why) = self.why_unconvertible(pending.place.ty, source)?
        {
            self.record_loss(pending.place, (None, why))?;
            return Ok(ValueSource::Default);
        }
        Ok(source)
    }

    /// Removes from `content` the elements, or the value of an `Opt`, that cannot be converted.
    pub(super) fn without_unconvertible(
        &mut self,
        pending: PendingValue<'a>,
        content: Content<'a>,
    ) -> Result<Content<'a>, ErrorKind> {
        match (content, &self.schema[pending.place.ty].shape) {
            (Content::Inner(source), &Shape::Opt(ty)) => {
                match self.why_unconvertible(ty, source)? {
                    Some(why) => {
                        self.record_loss(pending.place, (None, why)).map(|()| Content::Zeros)
                    }
                    None => Ok(Content::Inner(source)),
                }
            }
            (
                Content::Elements(_, Sequence::Values(old, Origin::Original)),
                &(Shape::Array(element) | Shape::Block { element, .. }),
            ) if self.losses.is_some() && !old.first.is_copy_of(self.schema, element) => {
                self.drop_unconvertible(pending, element, old)
            }
            (
                Content::Elements(_, Sequence::Values(old, Origin::Original)),
                &Shape::FixedArray { element, .. },
            ) if !self.has_zero(element, 0)
                && let Some(default) = pending.member.and_then(|it| self.schema.default_of(it))
                && let View::Elements(defaults) = default.view() =>
            {
                self.replace_unconvertible(pending, element, old, defaults)
            }
            (content, _) => Ok(content),
        }
    }

    fn drop_unconvertible(
        &mut self,
        pending: PendingValue<'a>,
        element: NodeId,
        old: Elements<'a>,
    ) -> Result<Content<'a>, ErrorKind> {
        let mut dropped = Vec::new();
        for (index, value) in old.clone().enumerate() {
            if let Some(why) =
                self.why_unconvertible(element, ValueSource::Value(value, Origin::Original))?
            {
                self.record_loss(
                    pending.place,
                    (None, format!("{why}, so the element is dropped")),
                )?;
                dropped.push(index);
            }
        }
        let len = old.len() - dropped.len();
        if dropped.is_empty() {
            return Ok(Content::Elements(len, Sequence::Values(old, Origin::Original)));
        }
        let kept = old.enumerate().filter(|(index, _)| dropped.binary_search(index).is_err());
        Ok(Content::Elements(
            len,
            kept.map(|(_, it)| ValueSource::Value(it, Origin::Original)).collect(),
        ))
    }

    /// Fills a fixed array from `old`. An element that is missing or cannot be converted comes from
    /// `defaults`.
    fn replace_unconvertible(
        &mut self,
        pending: PendingValue<'a>,
        element: NodeId,
        old: Elements<'a>,
        defaults: Elements<'a>,
    ) -> Result<Content<'a>, ErrorKind> {
        let mut sources = Vec::new();
        for (index, default) in defaults.enumerate() {
            let default = ValueSource::Value(default, Origin::Other);
            let source =
                old.get(index).map_or(default, |it| ValueSource::Value(it, Origin::Original));
            sources.push(match self.why_unconvertible(element, source)? {
                Some(why) => self.record_loss(pending.place, (None, why)).map(|()| default)?,
                None => source,
            });
        }
        Ok(Content::Elements(sources.len(), sources.into_iter().collect()))
    }

    /// Why `source` cannot be converted to the type `ty`. Returns `None` if it can, if it is not an
    /// old value, or if losses are not allowed.
    pub(super) fn why_unconvertible(
        &mut self,
        ty: NodeId,
        source: ValueSource<'a>,
    ) -> Result<Option<String>, ErrorKind> {
        let (ValueSource::Value(_, Origin::Original), Some(_)) = (source, &self.losses) else {
            return Ok(None);
        };
        let (schema, mut lost) = (self.schema, Vec::new());
        let mut stack = vec![(ty, source, 0)];
        while let Some((ty, source, depth)) = stack.pop() {
            // Writing refuses what is nested too deep.
            let (ValueSource::Value(value, origin), ..MAX_DEPTH) = (source, depth) else {
                continue;
            };
            self.budget.spend(1)?;
            lost.clear();
            match (self.matched(ty, value, origin, &mut lost), &schema[ty].shape) {
                (Content::Unconvertible, _) => return Ok(lost.pop().map(|(_, why)| why)),
                (Content::Instead(source), _) => stack.push((ty, source, depth)),
                (Content::Inner(source), &Shape::Ptr(ty))
                | (Content::Implementor(ty, source), _) => {
                    stack.push((ty, source, depth + 1));
                }
                (Content::Members(variant, mut sources), shape) => {
                    for member in variant.map_or(shape.struct_members(), |it| &it.members) {
                        let source = sources.next();
                        if !self.has_fallback(member, 0) {
                            stack.push((member.ty, source, depth));
                        }
                    }
                }
                (
                    Content::Elements(_, Sequence::Values(old, _)),
                    &Shape::FixedArray { element, len },
                ) if !self.has_zero(element, 0) => {
                    let source = |value: Value<'a>| ValueSource::Value(value, origin);
                    stack.extend(old.take(len).map(|value| (element, source(value), depth)));
                }
                _ => {}
            }
        }
        Ok(None)
    }

    /// Whether [`ValueSource::Default`] gives a value for `member`.
    fn has_fallback(&mut self, member: &MemberNode, depth: usize) -> bool {
        match member.notes.default {
            DeclaredDefault::Item { .. } => true,
            DeclaredDefault::Unwritable => false,
            DeclaredDefault::None => self.has_zero(member.ty, depth),
        }
    }

    /// Whether [`ValueSource::Default`] gives a value for a `ty` whose member has no default.
    fn has_zero(&mut self, ty: NodeId, depth: usize) -> bool {
        if let Some(&known) = self.has_zero.get(&ty) {
            return known;
        }
        // A type that leads back to itself has no zero value.
        self.has_zero.insert(ty, false);
        let schema = self.schema;
        let has_zero = depth <= MAX_TYPE_DEPTH
            && match schema[ty].shape {
                Shape::Struct { ref members, .. } => {
                    members.iter().all(|member| self.has_fallback(member, depth + 1))
                }
                Shape::FixedArray { element: inner, .. } | Shape::Ptr(inner) => {
                    self.has_zero(inner, depth + 1)
                }
                Shape::NonZero(_) | Shape::Enum { .. } | Shape::Poly => false,
                _ => true,
            };
        self.has_zero.insert(ty, has_zero);
        has_zero
    }
}
