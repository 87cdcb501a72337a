//! Splits an array into byte planes: the first bytes of all its rows, then the second ones, and so on.
//!
//! A plane may hold deltas, where each byte is the difference from the one before.

#[allow(unsafe_code)]
mod join;
mod split;

pub(crate) use join::Join;
pub(crate) use split::{best_stride, split, take_deltas};

/// This many rows stay in the L1 cache while their planes are processed one by one.
const ROWS_AT_ONCE: usize = 128;
