//! Turns an item's bytes into a value in place, and updates that value's pointers when it moves.

mod item;
mod loaded;
mod ownership;
mod pass;
mod root_last;
mod scan;
mod shift;
mod strings;
mod walk;

pub use item::validate;
pub use loaded::{Loaded, UnitBytes, load, load_with};
pub use pass::Loader;

pub(crate) use item::{
    Contents, Passes, Scratch, drop_runtimes, has_empty_runtime, load_item, verify,
};
pub(crate) use ownership::{Origin, link_target};
pub(crate) use root_last::RootLast;
pub(crate) use shift::{shift_each, shift_slice};
pub(crate) use walk::{copy_members, for_each_reference, read_tag};
