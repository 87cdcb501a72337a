//! What the views say about a value, apart from how they draw it.

mod bytes;
mod colour;
mod member_row;
mod outline;
mod tally;
pub(crate) mod text;

pub(crate) use bytes::{Role, data_bytes, owned_bytes, role_at};
pub(crate) use colour::{colour_of, colours_in};
pub(crate) use member_row::{Address, LinkTarget, MemberRow, child_at, child_count, value_at};
pub(crate) use outline::{Outline, Rows};
pub(crate) use tally::Tally;

use lip::value::Value;
use std::collections::VecDeque;

/// The maximum number of descendants that [`near_top`] visits.
const MAX_DESCENDANTS: usize = 512;

/// `value` and its first descendants in breadth-first order, each with its address relative to
/// `value`. Arrays of numbers are not entered.
pub(crate) fn near_top(value: Value<'_>) -> impl Iterator<Item = (Address, Value<'_>)> {
    /// The maximum number of children of one value, so that a long array does not crowd out deeper
    /// values.
    const MAX_CHILDREN: usize = 64;
    let (mut queue, mut room) = (VecDeque::from([(Address::new(), value)]), MAX_DESCENDANTS);
    std::iter::from_fn(move || {
        let (address, value) = queue.pop_front()?;
        if bytes::numbers(value).is_none() {
            let parts = (0..room.min(MAX_CHILDREN))
                .map_while(|index| Some((index, child_at(value, index)?)));
            for (index, (_, part)) in parts {
                queue.push_back(([&address[..], &[index]].concat(), part));
                room -= 1;
            }
        }
        Some((address, value))
    })
}
