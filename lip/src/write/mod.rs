//! Turns values into items, and items into units.

mod blocks;
mod copy;
mod file;
mod files;
mod foreign;
mod item;
mod links;
mod options;
mod output;
mod packing;
#[cfg(feature = "std")]
mod staged;
mod strings;
mod types;
mod unit;
mod value;

pub use item::Writer;
pub use options::ItemOptions;
#[cfg(feature = "std")]
pub use staged::StagedFile;
pub use unit::UnitWriter;
pub use value::{ValueWriter, to_bytes, to_bytes_with_schema};

pub(crate) use file::Fit;
pub(crate) use foreign::HostItem;
pub(crate) use links::PendingLink;
pub(crate) use strings::StringPool;
