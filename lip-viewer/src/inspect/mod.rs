//! What the views say about a value, apart from how they draw it.

mod bytes;
mod outline;
mod picture;
mod spot;
mod tally;
pub(crate) mod text;

pub(crate) use bytes::{Role, owned_bytes, role_at};
pub(crate) use outline::{Outline, Rows};
pub(crate) use picture::{Picture, find_picture, is_picture};
pub(crate) use spot::{Address, Link, Spot, part_count};
pub(crate) use tally::Tally;
