//! Adds up the progress of several threads.

use std::sync::{Mutex, PoisonError};

/// Reports a share that only rises.
pub(crate) struct Tally<'a> {
    done: Mutex<u64>,
    total: u64,
    report: &'a (dyn Fn(f64) + Sync),
}

impl<'a> Tally<'a> {
    pub(crate) fn new(total: u64, report: &'a (dyn Fn(f64) + Sync)) -> Self {
        Self { done: Mutex::new(0), total, report }
    }

    pub(crate) fn add(&self, amount: u64) {
        let mut done = self.done.lock().unwrap_or_else(PoisonError::into_inner);
        *done += amount;
        (self.report)(*done as f64 / self.total.max(1) as f64);
    }
}
