//! Converts a value to a type that may be another version of the value's own type.

use super::{Content, Origin, Sequence, ValueSource, WeakTarget, source::LostData};
use crate::{
    ItemId,
    schema::{FlagSet, MemberNode, Node, NodeId, Scalar, Schema, Shape},
    value::{Elements, Members, Value, View, flags, number},
};
use alloc::{format, string::String, vec::Vec};
use hashbrown::HashMap;

pub(super) struct Matcher<'a, 'b> {
    /// The schema of the new type.
    pub(super) schema: &'a Schema,
    pub(super) origin: Origin,
    pub(super) lost: &'b mut Vec<LostData>,
    pub(super) successors: &'b mut Successors,
}

/// Caches what each old type has become, because the search is slow. The key is the old type, and
/// the `Poly` or reference type that holds it.
pub(super) type Successors = HashMap<(*const Node, NodeId), Option<NodeId>>;

impl Value<'_> {
    /// Whether the value can be copied byte for byte to the type `ty` of `schema`: both consist
    /// only of numbers, with the same names and order.
    pub(in crate::value) fn is_copy_of(self, schema: &Schema, ty: NodeId) -> bool {
        self.ty().is_uniform() && are_alike((self.schema, self.place.ty), (schema, ty))
    }
}

/// Whether two types have the same numbers under the same names. The first type is uniform, so the
/// recursion goes no deeper than types nest.
fn are_alike((old, was): (&Schema, NodeId), (new, is): (&Schema, NodeId)) -> bool {
    if core::ptr::eq(old, new) && was == is {
        return true;
    }
    match (&old[was].shape, &new[is].shape) {
        (Shape::Scalar(a), Shape::Scalar(b)) => a == b,
        (Shape::FixedArray { element: a, len }, Shape::FixedArray { element: b, len: other }) => {
            len == other && are_alike((old, *a), (new, *b))
        }
        (Shape::Struct { members: a, .. }, Shape::Struct { members: b, .. }) => {
            let same = |(a, b): (&MemberNode, &MemberNode)| {
                a.name == b.name && are_alike((old, a.ty), (new, b.ty))
            };
            new[is].is_uniform() && a.len() == b.len() && a.iter().zip(b).all(same)
        }
        _ => false,
    }
}

/// Whether `outer` is a newtype, and `inner` is not the same newtype in another version.
fn wraps(schema: &Schema, outer: &Node, inner: &Node) -> bool {
    let is_struct = matches!(inner.shape, Shape::Struct { .. });
    let wrapped = outer.newtype_member(schema).map(|member| &schema[member.ty]);
    // An `Opt` or a `Ptr` is opened first, as it may hold the newtype itself.
    let is_bare = !is_struct && !matches!(inner.shape, Shape::Opt(_) | Shape::Ptr(_));
    outer.id != inner.id && wrapped.is_some_and(|it| it.id == inner.id || is_bare)
}

impl<'a> Matcher<'a, '_> {
    fn source(&self, value: Value<'a>) -> ValueSource<'a> {
        ValueSource::Value(value, self.origin)
    }

    /// Notes that a part of the value is lost.
    fn record_loss(&mut self, what: String) {
        self.lost.push((None, what));
    }

    /// Records that the whole value is lost.
    fn unconvertible(&mut self, what: String) -> Content<'a> {
        self.record_loss(what);
        Content::Unconvertible
    }

    pub(super) fn content(&mut self, ty: NodeId, old: Value<'a>) -> Content<'a> {
        let (node, was) = (&self.schema[ty], old.ty());
        match (&node.shape, old.view()) {
            (Shape::Padding { .. } | Shape::Runtime, View::Empty) => Content::Zeros,
            (_, View::Empty) => Content::Instead(ValueSource::Default),
            _ if wraps(self.schema, node, was) => {
                Content::Members(None, [self.source(old)].into_iter().collect())
            }
            (_, View::Struct(members)) if wraps(old.schema, was, node) => {
                Content::Instead(self.source(members.value(0)))
            }
            (Shape::Scalar(Scalar::Bool), View::Bool(it)) => Content::Bits(it.into()),
            (Shape::Scalar(Scalar::Char), View::Char(it)) => Content::Bits(it.into()),
            (&Shape::Scalar(scalar), View::Float(_)) if matches!(was.shape, Shape::Scalar(same) if same == scalar) => {
                Content::Bits(old.bits(scalar))
            }
            (
                &(Shape::Scalar(scalar) | Shape::NonZero(scalar)),
                view @ (View::Integer(_) | View::Float(_)),
            ) if !matches!(scalar, Scalar::Bool | Scalar::Char) => self.number(node, scalar, &view),
            (Shape::Flags(set), View::Flags(bits)) if let Shape::Flags(old) = &was.shape => {
                self.flags(set, old, bits)
            }
            (Shape::Str, View::Str(text)) => Content::Text(text.into()),
            (Shape::Struct { members, .. }, View::Struct(old)) => {
                Content::Members(None, self.members(members, &old))
            }
            (Shape::Enum { variants, .. }, View::Enum(old, payload)) => {
                let likely = node.variant(old.tag).into_iter();
                let by_name = likely.chain(variants).find(|it| it.name == old.name);
                match by_name.or_else(|| variants.iter().find(|it| it.aliases.contains(&old.name)))
                {
                    Some(it) => Content::Members(Some(it), self.members(&it.members, &payload)),
                    None => {
                        self.unconvertible(format!("`{}` has no variant `{}`", node.name, old.name))
                    }
                }
            }
            (shape, View::Elements(old)) if shape.element().is_some() => {
                if let Shape::FixedArray { len, .. } = *shape
                    && len < old.len()
                {
                    self.record_loss(format!(
                        "{} elements do not fit a `{}`",
                        old.len(),
                        node.name
                    ));
                }
                Content::Elements(old.len(), Sequence::Values(old, self.origin))
            }
            (Shape::Opt(_), View::Opt(None)) | (Shape::Weak(_), View::Weak(None)) => Content::Zeros,
            (Shape::Opt(_), View::Opt(Some(inner))) | (Shape::Ptr(_), View::Ptr(inner)) => {
                Content::Inner(self.source(inner))
            }
            (Shape::Opt(_), _) => Content::Inner(self.source(old)),
            (_, View::Opt(Some(inner)) | View::Ptr(inner)) => Content::Instead(self.source(inner)),
            (Shape::Ptr(_), _) => Content::Inner(self.source(old)),
            (Shape::Poly, View::Poly(inner)) => {
                match self.implementor(ty, inner.ty()) {
                    Some(ty) => Content::Implementor(ty, self.source(inner)),
                    None if self.schema.root(inner.ty().id).is_some() => self.unconvertible(
                        format!("a `{}` cannot hold a `{}`", node.name, inner.ty().name),
                    ),
                    None => self.unconvertible(format!("there is no type `{}`", inner.ty().name)),
                }
            }
            (Shape::Weak(_), View::Weak(Some(target))) => {
                Content::Link(WeakTarget::Values(Elements::new(target, 1), self.origin))
            }
            (Shape::WeakArray(_), View::WeakArray(targets)) if targets.len() == 0 => Content::Zeros,
            (Shape::WeakArray(_), View::WeakArray(targets)) => {
                Content::Link(WeakTarget::Values(targets, self.origin))
            }
            (&(Shape::Ref(to) | Shape::SoftRef(to)), View::Ref(id) | View::SoftRef(id))
                if id == ItemId::NULL || id.ty == to || self.reference_follows(ty, was) =>
            {
                let name = (self.origin == Origin::Other).then(|| old.reference_name()).flatten();
                Content::Item(
                    if id == ItemId::NULL { id } else { ItemId { ty: to, ..id } },
                    name.map(Into::into),
                )
            }
            (Shape::Ref(_) | Shape::SoftRef(_), View::Str("")) => Content::Zeros,
            (&(Shape::Ref(to) | Shape::SoftRef(to)), View::Str(name)) => {
                Content::Item(ItemId::new(to, name), Some(name.into()))
            }
            (_, View::Opt(None)) => {
                self.unconvertible(format!("`None` cannot become a `{}`", node.name))
            }
            _ => self.unconvertible(format!("a `{}` cannot become a `{}`", was.name, node.name)),
        }
    }

    /// What the implementor `old` has become, in a `Poly` of the type `poly`.
    fn implementor(&mut self, poly: NodeId, old: &Node) -> Option<NodeId> {
        let schema = self.schema;
        *self.successors.entry((old, poly)).or_insert_with(|| {
            schema.successor(old.id, &old.name, |root| schema.may_hold(&schema[poly], root))
        })
    }

    fn reference_follows(&mut self, new: NodeId, old: &Node) -> bool {
        let follows = || self.schema.reference_follows(old, &self.schema[new]).then_some(new);
        self.successors.entry((old, new)).or_insert_with(follows).is_some()
    }

    /// The nearest number of type `scalar`. Any change of value is recorded as a loss.
    fn number(&mut self, node: &Node, scalar: Scalar, old: &View<'_>) -> Content<'a> {
        let (whole, real) = match *old {
            View::Integer(whole) => (whole, whole as f64),
            View::Float(real) => (real as i128, real),
            _ => unreachable!("only numbers get here"),
        };
        let (bits, new_whole, new_real) = match scalar.integers() {
            Some(all) => {
                let nearest = whole.clamp(*all.start(), *all.end());
                (nearest as u64, nearest, nearest as f64)
            }
            None => {
                let bits = number::nearest_float(scalar, real);
                (bits, number::float(scalar, bits) as i128, number::float(scalar, bits))
            }
        };
        let is_zero = bits == 0 && matches!(node.shape, Shape::NonZero(_));
        let is_same =
            (new_whole == whole && new_real == real) || (new_real.is_nan() && real.is_nan());
        if is_zero || !is_same {
            let old =
                if let View::Float(_) = old { format!("{real:?}") } else { format!("{whole}") };
            self.record_loss(format!("{old} does not fit a `{}`", node.name));
            if is_zero {
                return Content::Unconvertible;
            }
        }
        Content::Bits(bits)
    }

    fn flags(&mut self, new: &FlagSet, old: &FlagSet, bits: u64) -> Content<'a> {
        let (set, part) = old.split(bits);
        // Some of a multi-bit flag's bits have no name on their own, so they are kept only if that
        // flag is unchanged.
        let unchanged =
            old.flags.iter().filter(|flag| flag.1 & part != 0 && new.flags.contains(flag));
        let mut bits = unchanged.fold(0, |bits, flag| bits | flag.1) & part;
        if bits != part {
            self.record_loss(format!("no flag has the bits {:#x}", part & !bits));
        }
        for (name, _) in set {
            match new.named(name) {
                Some(flag) => bits |= flag,
                None => self.record_loss(format!("there is no flag `{name}`")),
            }
        }
        for (name, choices) in &new.groups {
            if let Some(chosen) = flags::clashing(choices, bits) {
                self.record_loss(format!("the flags of the group `{name}` exclude each other"));
                let kept = choices.iter().find(|flag| flag.1 != 0 && flag.1 & !chosen == 0);
                bits = bits & !chosen | kept.map_or(0, |flag| flag.1);
            }
        }
        Content::Bits(bits)
    }

    fn members(&mut self, new: &'a [MemberNode], old: &Members<'a>) -> Sequence<'a> {
        let place = |(likely, member): (usize, &MemberNode)| {
            let mut names = [&member.name].into_iter().chain(&member.notes.aliases);
            names.find_map(|name| old.position(name, likely))
        };
        let places: Vec<_> = new.iter().enumerate().map(place).collect();
        for (index, (member, value)) in old.clone().enumerate() {
            let is_kept = places.get(index) == Some(&Some(index)) || places.contains(&Some(index));
            if !is_kept && value.ty().holds_data() {
                let what = format!("the member `{}` is gone", member.name);
                self.lost.push((Some(member.name.clone()), what));
            }
        }
        places
            .into_iter()
            .map(|it| it.map_or(ValueSource::Default, |it| self.source(old.value(it))))
            .collect()
    }
}
