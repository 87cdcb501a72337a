//! Builds and tests every form of type in edition 2021.

// A package of this crate has no such folder.
#[cfg(test)]
#[path = "../src/forms/mod.rs"]
pub mod forms;
