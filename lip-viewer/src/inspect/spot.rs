//! A value as a row of the tree: how it is reached, and what the members above it say of it.

use lip::{
    ItemId, Path, PathStep,
    schema::{MemberNode, Shape},
    value::{Value, View},
};

/// The number of the member or element at each step from the root. As in a [`Path`], a `Ptr`,
/// `Poly` or `Opt` takes no step.
pub(crate) type Address = Vec<usize>;

pub(crate) struct Spot<'a> {
    pub(crate) value: Value<'a>,
    pub(crate) address: Address,
    pub(crate) path: Path,
    /// The value that has it as a member or an element.
    pub(crate) parent: Option<Value<'a>>,
    pub(crate) member: Option<&'a MemberNode>,
    /// Its member, or for an element that of its array.
    pub(crate) nearest_member: Option<&'a MemberNode>,
    /// Whether it, or any member above it, is.
    pub(crate) read_only: bool,
    /// That of its member, or of the array or vector that it is in.
    pub(crate) range: Option<(f64, f64)>,
    /// Picks its colour. Neighbouring members differ, and the elements of an array agree.
    pub(crate) hue: usize,
}

/// Where a pointer or a reference leads.
pub(crate) enum Link<'a> {
    Within(Value<'a>),
    Item(ItemId),
}

/// How many rows there are directly below that of `value`.
pub(crate) fn part_count(value: Value<'_>) -> usize {
    let value = value.innermost();
    if value.text_range().is_some() {
        return 0;
    }
    match value.view() {
        View::Struct(members) | View::Enum(_, members) => members.len(),
        View::Elements(elements) => elements.len(),
        _ => 0,
    }
}

pub(crate) fn part(value: Value<'_>, index: usize) -> Option<(Option<&MemberNode>, Value<'_>)> {
    match value.innermost().view() {
        View::Struct(mut members) | View::Enum(_, mut members) => {
            members.nth(index).map(|(member, value)| (Some(member), value))
        }
        View::Elements(elements) => elements.get(index).map(|value| (None, value)),
        _ => None,
    }
}

/// The value at `address` below `value`, if there is one.
pub(crate) fn value_at<'a>(value: Value<'a>, address: &[usize]) -> Option<Value<'a>> {
    address.iter().try_fold(value, |value, &index| Some(part(value, index)?.1))
}

impl<'a> Spot<'a> {
    /// The spot at `address`, or the last one on the way there that exists.
    pub(crate) fn at(root: Value<'a>, address: &[usize]) -> Self {
        let mut indices = address.iter().copied();
        Self::descend(root, |_| indices.next())
    }

    /// The spot of `value`, which is in the item of `root`.
    pub(crate) fn of(root: Value<'a>, value: Value<'a>) -> Self {
        let path = value.path();
        let mut steps = path.steps().iter();
        Self::descend(root, |parent| {
            let (mut members, name) = match (parent.innermost().view(), steps.next()?) {
                (_, PathStep::Index(index)) => return Some(*index),
                (View::Struct(members), name) => (members, name),
                (View::Enum(_, members), _variant) => (members, steps.next()?),
                _ => return None,
            };
            members.position(|(member, _)| matches!(name, PathStep::Name(it) if *it == member.name))
        })
    }

    fn descend(root: Value<'a>, mut next: impl FnMut(Value<'a>) -> Option<usize>) -> Self {
        let mut spot = Self {
            value: root,
            address: Address::new(),
            path: Path::default(),
            parent: None,
            member: None,
            nearest_member: None,
            read_only: false,
            range: None,
            hue: 0,
        };
        let mut steps = Vec::new();
        let named = |name: &String| PathStep::Name(name.clone().into());
        while part_count(spot.value) > 0
            && let Some(index) = next(spot.value)
            && let Some((member, value)) = part(spot.value, index)
        {
            let parent = spot.value.innermost();
            if let View::Enum(variant, _) = parent.view() {
                steps.push(named(&variant.name));
            }
            steps.push(member.map_or(PathStep::Index(index), |it| named(&it.name)));
            if let Some(member) = member {
                spot.read_only |= member.notes.read_only;
                spot.range = member.notes.range.or(spot.range.filter(|_| parent.ty().is_uniform()));
                spot.hue += index + 1;
                spot.nearest_member = Some(member);
            }
            (spot.value, spot.parent, spot.member) = (value, Some(parent), member);
            spot.address.push(index);
        }
        Self { path: steps.into_iter().collect(), ..spot }
    }

    /// Its member's name, or its index, or for the root its type.
    pub(crate) fn name(&self) -> String {
        match (self.member, self.address.last()) {
            (Some(member), _) => member.name.clone(),
            (None, Some(index)) => format!("[{index}]"),
            (None, None) => self.value.ty().name.clone(),
        }
    }

    /// The type of its item, and its path from there.
    pub(crate) fn full_path(&self, root: Value<'_>) -> String {
        let steps = self.path.steps().iter().map(PathStep::to_string);
        [root.ty().name.clone()].into_iter().chain(steps).collect()
    }

    /// The address of the value that has it. The root has its own.
    pub(crate) fn parent_address(mut self) -> Address {
        self.address.pop();
        self.address
    }

    /// Whether it is an element of something that can grow and shrink.
    pub(crate) fn is_removable(&self) -> bool {
        let shape = self.parent.map(|parent| &parent.ty().shape);
        matches!(shape, Some(Shape::Array(_) | Shape::Block { .. } | Shape::Map(_)))
    }

    /// Whether it stands for something that has its row elsewhere.
    pub(crate) fn leads_away(&self) -> bool {
        match self.link() {
            Some(Link::Item(_)) => true,
            Some(Link::Within(_)) => {
                part_count(self.value) == 0 || super::owned_bytes(self.value).is_none()
            }
            None => false,
        }
    }

    /// Where it leads, if it is a reference or a pointer to something with a row of its own.
    pub(crate) fn link(&self) -> Option<Link<'a>> {
        let inner = self.value.innermost();
        if inner.text_range().is_some() {
            return None;
        }
        match inner.view() {
            View::Weak(target) => target.map(Link::Within),
            View::WeakArray(targets) => targets.get(0).map(Link::Within),
            View::Ref(id) | View::SoftRef(id) => (id != ItemId::NULL).then_some(Link::Item(id)),
            _ if super::owned_bytes(self.value).is_some() => {
                part(inner, 0).map(|(_, first)| Link::Within(first))
            }
            _ => None,
        }
    }
}
