//! Builds and tests every form of type in edition 2021.

#[path = "../src/forms/mod.rs"]
pub mod forms;
