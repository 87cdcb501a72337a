//! Reads and edits data without its Rust types: any unit, for any target, by its [`Schema`].
//!
//! ```
//! use lip::{Array, Block, Target, UnitWriter, value::{UnitReader, View}};
//!
//! let mut unit = UnitWriter::new("ps3".parse()?);
//! unit.add("indices", &Block::<16, u16>::from([4, 5, 6]))?;
//!
//! let mut unit = UnitReader::from_bytes(unit.into_bytes()?)?;
//! let item = unit.item(0)?;
//! let last = item.value()?.get(&"[2]".parse()?)?;
//! assert!(matches!(last.view(), View::Integer(6)));
//! assert_eq!(last.bytes(), [0, 6]);
//! # Ok::<(), lip::Error>(())
//! ```
//!
//! | To | See |
//! | --- | --- |
//! | open, check or copy a unit | [`UnitReader`], [`UnitItem`] |
//! | read values | [`Value`], [`View`], [`diff`] |
//! | edit them | [`OwnedValue`], [`Input`] |
//! | fit them to newer types | [`migrate`](crate::migrate), [`Migration`] |
//!
//! Values are checked as a load checks them, except by `validate` hooks and smart members, which
//! are the game's code. Nothing here recurses over values, so a deep one needs no deep stack.
//!
//! [`Schema`]: crate::schema::Schema

mod budget;
mod build;
mod check;
mod cursor;
mod data;
mod diff;
#[cfg(feature = "json")]
pub(crate) mod external;
mod flags;
mod follow;
mod item;
#[cfg(feature = "json")]
pub mod json;
mod key;
mod locate;
pub(crate) mod migration;
pub(crate) mod number;
mod owned;
#[cfg(feature = "serde")]
pub(crate) mod parsed;
mod parts;
mod ranges;
mod reader;
mod reference_names;
#[cfg(any(feature = "json", feature = "serde"))]
pub(crate) mod spelling;
mod walk;

pub use cursor::{Value, View};
pub use diff::{Change, diff};
pub use item::UnitItem;
pub use migration::{Loss, Migration};
pub use owned::{Input, OwnedValue};
pub use parts::{Elements, Members};
pub use reader::UnitReader;
#[cfg(feature = "std")]
pub use reader::schema_paths;
pub use walk::{Child, Label, Walk};

pub(crate) use budget::Budget;
pub(crate) use data::Data;
pub(crate) use item::Body;
pub(crate) use reference_names::ReferenceNames;
