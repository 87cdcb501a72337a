//! A small game pipeline on load-in-place, to read and to copy from.
//!
//! **This library promises nothing.** It is here for the `lip-demo` command, its tests and the
//! benchmarks, and any release may change it.
//!
//! `cook` turns a glTF or MagicaVoxel model into a unit, and `stats` measures that once loaded.
//! `flight` streams a generated world from a simulated disc.

#![forbid(unsafe_code)]

#[doc(hidden)]
pub mod cook;
#[doc(hidden)]
pub mod flight;
#[doc(hidden)]
pub mod stats;
