//! Compares two values by their contents, whatever their targets and versions.

use super::{Elements, Members, Value, View, key::Key};
use crate::{
    Error, Path,
    schema::{Scalar, Shape},
};
use alloc::{boxed::Box, vec, vec::Vec};
use core::{cmp::Ordering, iter};

/// A value that differs, or that only one side has.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Change<'a> {
    /// What the old side has.
    pub old: Option<Value<'a>>,
    /// What the new side has.
    pub new: Option<Value<'a>>,
}

impl Change<'_> {
    /// The path of the new value, or of the old value if there is no new one.
    #[must_use]
    pub fn path(&self) -> Path {
        self.new.or(self.old).map(Value::path).unwrap_or_default()
    }
}

type Pairs<'a> = Box<dyn Iterator<Item = Change<'a>> + 'a>;

/// The smallest values that differ between `old` and `new`.
///
/// Members are matched by name, and entries of a map by key. If elements were inserted into an
/// array or removed at one position, the other elements stay matched. An array of bytes counts as
/// one value.
///
/// ```
/// use lip::{Array, value::{OwnedValue, diff}};
///
/// let old = OwnedValue::of(&Array::from([1u32, 2, 3]))?;
/// let new = OwnedValue::of(&Array::from([1u32, 9, 3]))?;
/// let changes = diff(old.root(), new.root())?;
/// assert_eq!(changes.map(|change| change.path().to_string()).collect::<Vec<_>>(), ["[1]"]);
/// # Ok::<(), lip::Error>(())
/// ```
///
/// # Errors
/// If shared strings expand to more text than the [limits](crate::limits::MAX_EXPANSION) allow.
pub fn diff<'a>(old: Value<'a>, new: Value<'a>) -> Result<impl Iterator<Item = Change<'a>>, Error> {
    old.data.check_expansion().and(new.data.check_expansion())?;
    Ok(changes(old, new, true))
}

fn changes<'a>(old: Value<'a>, new: Value<'a>, realign: bool) -> impl Iterator<Item = Change<'a>> {
    let mut stack: Vec<Pairs<'a>> = vec![both(old, new)];
    iter::from_fn(move || {
        loop {
            let Some(pair) = stack.last_mut()?.next() else {
                stack.pop();
                continue;
            };
            let Change { old: Some(old), new: Some(new) } = pair else { return Some(pair) };
            match compare(old, new, realign) {
                Comparison::Same(true) => {}
                Comparison::Same(false) => return Some(pair),
                Comparison::Depends(parts) => stack.push(parts),
            }
        }
    })
}

enum Comparison<'a> {
    Same(bool),
    Depends(Pairs<'a>),
}

fn both<'a>(old: Value<'a>, new: Value<'a>) -> Pairs<'a> {
    Box::new(iter::once(Change { old: Some(old), new: Some(new) }))
}

fn compare<'a>(old: Value<'a>, new: Value<'a>, realign: bool) -> Comparison<'a> {
    Comparison::Same(match (old.view(), new.view()) {
        (View::Bool(a), View::Bool(b)) => a == b,
        (View::Char(a), View::Char(b)) => a == b,
        (View::Integer(a), View::Integer(b)) => a == b,
        (View::Float(a), View::Float(b)) => {
            a.to_bits() == b.to_bits() || (a.is_nan() && b.is_nan())
        }
        (View::Flags(a), View::Flags(b)) => flag_names(old, a) == flag_names(new, b),
        (View::Str(a), View::Str(b)) => a == b,
        (View::Ref(a), View::Ref(b)) | (View::SoftRef(a), View::SoftRef(b)) => a == b,
        (View::Weak(a), View::Weak(b)) => a.map(Value::path) == b.map(Value::path),
        (View::WeakArray(a), View::WeakArray(b)) => a.path() == b.path(),
        (View::Opt(None), View::Opt(None)) | (View::Empty, View::Empty) => true,
        (View::Opt(Some(a)), View::Opt(Some(b))) | (View::Ptr(a), View::Ptr(b)) => {
            return Comparison::Depends(both(a, b));
        }
        (View::Poly(a), View::Poly(b)) if a.ty().id == b.ty().id => {
            return Comparison::Depends(both(a, b));
        }
        (View::Struct(a), View::Struct(b)) => return Comparison::Depends(by_name(a, b)),
        (View::Enum(was, a), View::Enum(is, b)) if was.name == is.name => {
            return Comparison::Depends(by_name(a, b));
        }
        (View::Elements(a), View::Elements(b)) => {
            let is_map = |value: Value<'_>| matches!(value.ty().shape, Shape::Map(_));
            let are_bytes =
                |it: &Elements<'_>| matches!(it.first.ty().shape, Shape::Scalar(Scalar::U8));
            let are_copies = old.target().endian() == new.target().endian()
                && a.first.is_copy_of(b.first.schema, b.first.place.ty);
            if is_map(old) && is_map(new) {
                return Comparison::Depends(by_key(a, b));
            } else if are_bytes(&a) && are_bytes(&b) {
                a.bytes() == b.bytes()
            } else if are_copies && a.bytes() == b.bytes() {
                true
            } else if realign || a.len() == b.len() {
                return Comparison::Depends(by_index(a, b));
            } else {
                false
            }
        }
        _ => false,
    })
}

fn flag_names(value: Value<'_>, bits: u64) -> Option<(Vec<&str>, u64)> {
    let Shape::Flags(set) = &value.ty().shape else { return None };
    let (flags, rest) = set.split(bits);
    let mut names: Vec<_> = flags.into_iter().map(|flag| &*flag.0).collect();
    names.sort_unstable();
    Some((names, rest))
}

fn by_name<'a>(old: Members<'a>, new: Members<'a>) -> Pairs<'a> {
    let partner =
        |among: &Members<'a>, name, likely| among.position(name, likely).map(|at| among.value(at));
    let (before, after) = (old.clone(), new.clone());
    let gone =
        old.enumerate().filter(move |(at, (it, _))| partner(&after, &it.name, *at).is_none());
    let gone = gone.map(|(_, (_, value))| Change { old: Some(value), new: None });
    let rest = new.enumerate().map(move |(at, (it, value))| Change {
        old: partner(&before, &it.name, at),
        new: Some(value),
    });
    let holds_data = |it: &Change<'_>| it.old.iter().chain(&it.new).any(|it| it.ty().holds_data());
    Box::new(gone.chain(rest).filter(holds_data))
}

fn by_key<'a>(old: Elements<'a>, new: Elements<'a>) -> Pairs<'a> {
    let (mut old, mut new) = (old.peekable(), new.peekable());
    Box::new(iter::from_fn(move || {
        let order = match (old.peek(), new.peek()) {
            (Some(&a), Some(&b)) => Key::of_entry(a).cmp(&Key::of_entry(b)),
            (None, None) => return None,
            _ => Ordering::Equal,
        };
        Some(Change { old: old.next_if(|_| order.is_le()), new: new.next_if(|_| order.is_ge()) })
    }))
}

/// Pairs elements from the front, after leaving out the equal ones at both ends if the lengths differ.
fn by_index<'a>(old: Elements<'a>, new: Elements<'a>) -> Pairs<'a> {
    let (old_len, new_len) = (old.len(), new.len());
    let same = |a, b| {
        old.get(a).zip(new.get(b)).is_some_and(|(a, b)| changes(a, b, false).next().is_none())
    };
    let shared = if old_len == new_len { 0 } else { old_len.min(new_len) };
    let front = (0..shared).take_while(|&index| same(index, index)).count();
    let back = (1..=shared - front).take_while(|back| same(old_len - back, new_len - back)).count();
    let mut old = old.take(old_len - back).skip(front);
    let mut new = new.take(new_len - back).skip(front);
    Box::new(iter::from_fn(move || {
        Some(Change { old: old.next(), new: new.next() }).filter(|it| it.old.or(it.new).is_some())
    }))
}
