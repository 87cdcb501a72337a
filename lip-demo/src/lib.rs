//! A small game pipeline on load-in-place, to read and to copy from.
//!
//! **This library promises nothing.** It is here for the `lip-demo` command, its tests and the
//! benchmarks, and any release may change it and the types that it cooks.
//!
//! `cook` turns glTF models into the engine's `assets`, and `stats` measures them once loaded.
//! `vox` does both for MagicaVoxel models.
//! `flight` streams a generated world from a simulated disc.

#![forbid(unsafe_code)]

#[doc(hidden)]
pub mod assets;
#[doc(hidden)]
pub mod cook;
#[doc(hidden)]
pub mod flight;
#[doc(hidden)]
pub mod stats;
#[doc(hidden)]
pub mod vox;
