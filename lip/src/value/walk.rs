//! Walks a value and all that it owns, depth first.

use super::{Elements, Members, Value, View};
use crate::schema::MemberNode;
use alloc::{vec, vec::Vec};

/// How a value is reached from its parent, which holds or owns it.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Label<'a> {
    /// The value is the start of the walk.
    Start,
    /// As a member of a struct or a variant.
    Member(&'a MemberNode),
    /// As an element.
    Index(usize),
    /// Through a `Ptr`, `Poly` or `Opt`.
    Inner,
}

/// One value of a [`Walk`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Child<'a> {
    /// The value's depth below the start of the walk, which has depth 0.
    pub depth: usize,
    /// How the value is reached from its parent.
    pub label: Label<'a>,
    /// The value.
    pub value: Value<'a>,
}

/// An iterator that yields each value before its parts, and the parts in order. It does not follow
/// weak pointers.
///
/// ```
/// use lip::{Array, value::OwnedValue};
///
/// let grid = OwnedValue::of(&Array::from([[1u8, 2], [3, 4]]))?;
/// let depths: Vec<_> = grid.root().walk().map(|child| child.depth).collect();
/// assert_eq!(depths, [0, 1, 2, 2, 1, 2, 2]);
/// # Ok::<(), lip::Error>(())
/// ```
pub struct Walk<'a> {
    stack: Vec<Siblings<'a>>,
    /// The value last yielded, whose parts come next.
    last: Option<Value<'a>>,
}

enum Siblings<'a> {
    Only(Label<'a>, Option<Value<'a>>),
    Members(Members<'a>),
    Elements(core::iter::Enumerate<Elements<'a>>),
}

impl<'a> Value<'a> {
    /// This value and all that it owns.
    #[must_use]
    pub fn walk(self) -> Walk<'a> {
        Walk { stack: vec![Siblings::Only(Label::Start, Some(self))], last: None }
    }
}

impl Walk<'_> {
    /// Skips the parts of the value last yielded.
    pub fn skip_parts(&mut self) {
        self.last = None;
    }

    /// Skips the parts of the value last yielded, and the members or elements that follow it.
    pub fn skip_rest(&mut self) {
        self.skip_parts();
        self.stack.pop();
    }
}

impl<'a> Iterator for Walk<'a> {
    type Item = Child<'a>;

    fn next(&mut self) -> Option<Child<'a>> {
        // A string has no parts, and viewing it would validate its text for nothing.
        let parent = self.last.take().filter(|value| value.text_range().is_none());
        self.stack.extend(parent.and_then(|value| match value.view() {
            View::Struct(members) | View::Enum(_, members) => Some(Siblings::Members(members)),
            View::Elements(elements) => Some(Siblings::Elements(elements.enumerate())),
            View::Ptr(inner) | View::Poly(inner) | View::Opt(Some(inner)) => {
                Some(Siblings::Only(Label::Inner, Some(inner)))
            }
            _ => None,
        }));
        loop {
            let next = match self.stack.last_mut()? {
                Siblings::Only(label, value) => value.take().map(|value| (*label, value)),
                Siblings::Members(rest) => {
                    rest.next().map(|(it, value)| (Label::Member(it), value))
                }
                Siblings::Elements(rest) => {
                    rest.next().map(|(it, value)| (Label::Index(it), value))
                }
            };
            if let Some((label, value)) = next {
                self.last = Some(value);
                return Some(Child { depth: self.stack.len() - 1, label, value });
            }
            self.stack.pop();
        }
    }
}
