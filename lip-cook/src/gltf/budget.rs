//! Keeps the memory that cooking takes in proportion to the files that were read.
//!
//! An accessor with no buffer view may declare any count, and many may share the same bytes.

use anyhow::{Context, Result};

/// The bytes of data that any model may cook to, however small its files.
const BASE_ALLOWANCE: u64 = 64 << 20;

/// The further bytes that each byte of a model's files may cook to.
const MAX_EXPANSION: u64 = 64;

pub(super) struct Budget {
    limit: u64,
    spent: u64,
}

impl Budget {
    pub(super) fn for_input(bytes: u64) -> Self {
        Self { limit: bytes.saturating_mul(MAX_EXPANSION).saturating_add(BASE_ALLOWANCE), spent: 0 }
    }

    pub(super) fn spent(&self) -> u64 {
        self.spent
    }

    /// Accounts for `count` elements of `size` bytes, before they are allocated.
    pub(super) fn spend(&mut self, count: usize, size: usize) -> Result<()> {
        let spent = (count as u64).saturating_mul(size as u64).saturating_add(self.spent);
        self.spent = (spent <= self.limit).then_some(spent).with_context(|| {
            format!(
                "{count} elements take the model over {} MiB, the most that the size of its files \
                 justifies",
                self.limit >> 20
            )
        })?;
        Ok(())
    }
}
