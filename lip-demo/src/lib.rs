//! A small game pipeline on load-in-place, built on its public API alone.
//!
//! [`cook`] turns glTF models into the engine's [`assets`], and [`stats`] measures them once loaded.
//! [`vox`] does both for MagicaVoxel models.
//! [`flight`] streams a generated world from a simulated disc.

#![forbid(unsafe_code)]

pub mod assets;
pub mod cook;
pub mod flight;
pub mod stats;
pub mod vox;
