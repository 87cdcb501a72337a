//! Turns values into items, and items into units.

mod file;
mod item;
mod links;
#[cfg(feature = "std")]
mod save;
mod strings;
mod types;
mod unit;
mod value;

pub use item::Writer;
pub use unit::{ItemOptions, UnitWriter};
pub use value::{ValueWriter, to_bytes};

pub(crate) use links::PendingLink;
