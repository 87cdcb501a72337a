//! Counts the bytes of items by member. Each byte counts once, for the innermost member that holds
//! it.

use lip::{
    schema::Shape,
    value::{Label, OwnedValue, Value, View, Walk},
};
use std::collections::HashMap;

/// The name of the row for alignment padding between the values that pointers own.
const BETWEEN: &str = "(between values)";

#[derive(Clone, Copy, Default)]
pub(crate) struct ByteCount {
    /// The size, including the padding.
    pub(crate) bytes: u64,
    pub(crate) padding: u64,
}

/// A share for each `Type.member`, and for each `Type` that has bytes of its own.
#[derive(Default)]
pub(crate) struct Tally(HashMap<String, ByteCount>);

impl ByteCount {
    fn new(data: usize, padding: usize) -> Self {
        Self { bytes: (data + padding) as u64, padding: padding as u64 }
    }

    fn add(&mut self, other: Self) {
        self.bytes += other.bytes;
        self.padding += other.padding;
    }
}

impl Tally {
    pub(crate) fn of(item: &OwnedValue) -> Self {
        let mut shares = HashMap::<(&str, Option<&str>), ByteCount>::new();
        // A stack with each ancestor's type, and the member that its bytes count towards.
        let mut stack: Vec<(&str, (&str, Option<&str>))> = Vec::new();
        let (mut walk, mut text_end) = (item.root().walk(), 0);
        while let Some(child) = walk.next() {
            let ty = &*child.value.ty().name;
            stack.truncate(child.depth);
            let owner = match (child.label, stack.last()) {
                (Label::Member(member), Some(&(parent, _))) => (parent, Some(&*member.name)),
                (_, Some(&(_, owner))) => owner,
                (_, None) => (ty, None),
            };
            stack.push((ty, owner));
            let is_struct = matches!(child.value.ty().shape, Shape::Struct { .. });
            let share = own_share(child.value, &mut walk, &mut text_end);
            let owner = if is_struct && share.bytes == share.padding { (ty, None) } else { owner };
            shares.entry(owner).or_default().add(share);
        }
        let counted: u64 = shares.values().map(|share| share.bytes).sum();
        let between = item.bytes().len().saturating_sub(counted as usize);
        shares.insert((BETWEEN, None), ByteCount::new(0, between));
        let name = |(ty, member): (&str, Option<&str>)| match member {
            Some(member) => format!("{ty}.{member}"),
            None => ty.into(),
        };
        let used = shares.into_iter().filter(|(_, share)| share.bytes > 0);
        Self(used.map(|(owner, share)| (name(owner), share)).collect())
    }

    pub(crate) fn add(&mut self, other: Self) {
        other.0.into_iter().for_each(|(name, share)| self.0.entry(name).or_default().add(share));
    }

    /// The name and size of each row, largest first.
    pub(crate) fn rows(&self) -> Vec<(String, ByteCount)> {
        let mut rows: Vec<_> = self.0.iter().map(|(name, share)| (name.clone(), *share)).collect();
        rows.sort_by(|a, b| b.1.bytes.cmp(&a.1.bytes).then_with(|| a.0.cmp(&b.0)));
        rows
    }
}

/// The bytes of `value`, except those of the children that `walk` will visit. Text before
/// `text_end` has been counted already.
fn own_share(value: Value<'_>, walk: &mut Walk<'_>, text_end: &mut usize) -> ByteCount {
    let size = value.range().len();
    if let Some(text) = value.text_range() {
        let new = text.end.saturating_sub(text.start.max(*text_end));
        if new > 0 {
            *text_end = text.end;
        }
        return ByteCount::new(size + new, 0);
    }
    if value.ty().is_uniform() {
        walk.skip_parts();
        return ByteCount::new(size, 0);
    }
    let tag = value.tag_range().map_or(0, |tag| tag.len());
    let (tag, parts) = match (&value.ty().shape, value.view()) {
        (_, View::Struct(members) | View::Enum(_, members)) => {
            (tag, members.map(|(_, it)| it.range().len()).sum())
        }
        (_, View::Opt(inner)) => (tag, inner.map_or(0, |it| it.range().len())),
        (Shape::FixedArray { .. }, _) => (0, size),
        (Shape::Padding { .. }, _) => (0, 0),
        (_, View::Elements(all)) if all.get(0).is_some_and(|it| it.ty().is_uniform()) => {
            walk.skip_parts();
            return ByteCount::new(size + all.range().len(), 0);
        }
        _ => (size, 0),
    };
    ByteCount::new(tag, size - tag - parts)
}
