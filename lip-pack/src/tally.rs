//! Adds up the progress of several threads.

use std::sync::{Mutex, PoisonError};

/// A progress counter that threads share. It reports under a lock, so the reported share never
/// falls.
pub struct Tally<'a> {
    done: Mutex<u64>,
    total: u64,
    report: &'a (dyn Fn(f64) + Sync),
}

impl<'a> Tally<'a> {
    /// Starts at 0. `report` is called with the share of `total` that is done.
    pub fn new(total: u64, report: &'a (dyn Fn(f64) + Sync)) -> Self {
        Self { done: Mutex::new(0), total, report }
    }

    /// Counts `amount` more as done.
    pub fn add(&self, amount: u64) {
        let mut done = self.done.lock().unwrap_or_else(PoisonError::into_inner);
        *done += amount;
        (self.report)(*done as f64 / self.total.max(1) as f64);
    }
}
