//! A value as a row of the member tree: its path from the root, and the editor flags that it
//! inherits.

use lip::{
    ItemId, Path, PathStep,
    schema::{MemberNode, Shape},
    value::{Value, View},
};

/// The index of the member or element at each step from the root. As in a [`Path`], a `Ptr`, `Poly`
/// or `Opt` takes no step.
pub(crate) type Address = Vec<usize>;

pub(crate) struct MemberRow<'a> {
    pub(crate) value: Value<'a>,
    pub(crate) address: Address,
    pub(crate) path: Path,
    /// The value that holds this one as a member or an element.
    pub(crate) parent: Option<Value<'a>>,
    pub(crate) member: Option<&'a MemberNode>,
    /// The value's member, or for an element the member that holds its array.
    pub(crate) nearest_member: Option<&'a MemberNode>,
    /// Whether this member or any member above it is read-only.
    pub(crate) read_only: bool,
    /// The allowed range: that of the value's member, or of the array or vector that holds the
    /// value.
    pub(crate) range: Option<(f64, f64)>,
    /// Selects the row's colour. Neighbouring members get different hues, and the elements of an
    /// array get the same.
    pub(crate) hue: usize,
}

/// Where a pointer or a reference leads.
pub(crate) enum LinkTarget<'a> {
    Within(Value<'a>),
    Item(ItemId),
}

/// How many rows there are directly below that of `value`.
pub(crate) fn child_count(value: Value<'_>) -> usize {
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

pub(crate) fn child_at(value: Value<'_>, index: usize) -> Option<(Option<&MemberNode>, Value<'_>)> {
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
    address.iter().try_fold(value, |value, &index| Some(child_at(value, index)?.1))
}

impl<'a> MemberRow<'a> {
    /// The row at `address`, or its nearest ancestor that exists.
    pub(crate) fn at(root: Value<'a>, address: &[usize]) -> Self {
        let mut indices = address.iter().copied();
        Self::descend(root, |_| indices.next())
    }

    /// The row of `value`, which must be in the item of `root`.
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
        let mut member_row = Self {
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
        while child_count(member_row.value) > 0
            && let Some(index) = next(member_row.value)
            && let Some((member, value)) = child_at(member_row.value, index)
        {
            let parent = member_row.value.innermost();
            if let View::Enum(variant, _) = parent.view() {
                steps.push(named(&variant.name));
            }
            steps.push(member.map_or(PathStep::Index(index), |it| named(&it.name)));
            if let Some(member) = member {
                member_row.read_only |= member.notes.read_only;
                member_row.range =
                    member.notes.range.or(member_row.range.filter(|_| parent.ty().is_uniform()));
                member_row.hue += index + 1;
                member_row.nearest_member = Some(member);
            }
            member_row.value = value;
            member_row.parent = Some(parent);
            member_row.member = member;
            member_row.address.push(index);
        }
        Self { path: steps.into_iter().collect(), ..member_row }
    }

    /// The member's name, the element's index, or for the root the name of its type.
    pub(crate) fn name(&self) -> String {
        match (self.member, self.address.last()) {
            (Some(member), _) => member.name.clone(),
            (None, Some(index)) => format!("[{index}]"),
            (None, None) => self.value.ty().name.clone(),
        }
    }

    /// The name of the item's type, followed by the value's path.
    pub(crate) fn full_path(&self, root: Value<'_>) -> String {
        let steps = self.path.steps().iter().map(PathStep::to_string);
        [root.ty().name.clone()].into_iter().chain(steps).collect()
    }

    /// The address of the parent. For the root, its own address.
    pub(crate) fn parent_address(mut self) -> Address {
        self.address.pop();
        self.address
    }

    /// Whether the value is an element of an `Array`, `Block` or `Map`.
    pub(crate) fn is_removable(&self) -> bool {
        let shape = self.parent.map(|parent| &parent.ty().shape);
        matches!(shape, Some(Shape::Array(_) | Shape::Block { .. } | Shape::Map(_)))
    }

    /// Whether the value points to something whose row is elsewhere, rather than below this row.
    pub(crate) fn leads_away(&self) -> bool {
        match self.link() {
            Some(LinkTarget::Item(_)) => true,
            Some(LinkTarget::Within(_)) => {
                child_count(self.value) == 0 || super::owned_bytes(self.value).is_none()
            }
            None => false,
        }
    }

    /// Where the value leads, if it is a reference or a pointer to something with a row of its own.
    pub(crate) fn link(&self) -> Option<LinkTarget<'a>> {
        let inner = self.value.innermost();
        if inner.text_range().is_some() {
            return None;
        }
        match inner.view() {
            View::Weak(target) => target.map(LinkTarget::Within),
            View::WeakArray(targets) => targets.get(0).map(LinkTarget::Within),
            View::Ref(id) | View::SoftRef(id) => {
                (id != ItemId::NULL).then_some(LinkTarget::Item(id))
            }
            _ if super::owned_bytes(self.value).is_some() => {
                child_at(inner, 0).map(|(_, first)| LinkTarget::Within(first))
            }
            _ => None,
        }
    }
}
