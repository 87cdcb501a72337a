//! What the views say about a value, apart from how they draw it.

mod bytes;
mod colour;
mod outline;
mod spot;
mod tally;
pub(crate) mod text;

pub(crate) use bytes::{Role, data_bytes, owned_bytes, role_at};
pub(crate) use colour::{colour_of, colours_in};
pub(crate) use outline::{Outline, Rows};
pub(crate) use spot::{Address, Link, Spot, part, part_count, value_at};
pub(crate) use tally::Tally;

use lip::value::Value;
use std::collections::VecDeque;

/// How many values count as near the top of another.
const NEAR: usize = 512;

/// `value` and the first values below it, level by level, each with its address from there. It
/// does not go into arrays of numbers.
pub(crate) fn near_top(value: Value<'_>) -> impl Iterator<Item = (Address, Value<'_>)> {
    /// So that one long array does not crowd out what lies deeper.
    const ELEMENTS: usize = 64;
    let (mut open, mut room) = (VecDeque::from([(Address::new(), value)]), NEAR);
    std::iter::from_fn(move || {
        let (address, value) = open.pop_front()?;
        if bytes::numbers(value).is_none() {
            let parts =
                (0..room.min(ELEMENTS)).map_while(|index| Some((index, part(value, index)?)));
            for (index, (_, part)) in parts {
                open.push_back(([&address[..], &[index]].concat(), part));
                room -= 1;
            }
        }
        Some((address, value))
    })
}
