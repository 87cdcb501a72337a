//! Turns values into items, and items into units.

mod file;
mod item;
mod links;
#[cfg(feature = "std")]
mod staged;
mod strings;
mod types;
mod unit;
mod value;

pub use item::Writer;
#[cfg(feature = "std")]
pub use staged::StagedFile;
pub use unit::{ItemOptions, UnitWriter};
pub use value::{ValueWriter, to_bytes};

pub(crate) use links::PendingLink;
