//! The dynamic storage, through its public API.

mod aligned_blocks;
mod assets;
mod classes;
mod compaction;
mod hooks;
mod languages;
mod locks;
mod model;
mod parts;
mod reservations;
mod soundness;
mod under_readers;
mod units;
