//! A small game pipeline on load-in-place.

pub mod tour;
