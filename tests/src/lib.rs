//! What the tests across crates need to be in a library, and the examples of the guide.

pub mod engine;
pub mod forms;

#[cfg(doctest)]
#[doc = include_str!("../../docs/types.md")]
mod types_page {}

#[cfg(doctest)]
#[doc = include_str!("../../docs/exporting.md")]
mod exporting_page {}

#[cfg(doctest)]
#[doc = include_str!("../../docs/migration.md")]
mod migration_page {}

#[cfg(doctest)]
#[doc = include_str!("../../docs/tools.md")]
mod tools_page {}

#[cfg(doctest)]
#[doc = include_str!("../../docs/storage.md")]
mod storage_page {}

#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
mod readme {}
