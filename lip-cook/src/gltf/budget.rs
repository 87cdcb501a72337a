//! Keeps the memory that cooking takes in proportion to the files that were read.
//!
//! A small file could otherwise take any amount of memory: an accessor with no buffer view may
//! declare any count, and many accessors may share the same bytes.

use anyhow::{Result, ensure};

/// How many bytes any model may decode to, however small its files are.
const BASE_ALLOWANCE: u64 = 64 << 20;

/// How many more bytes a model may decode to for each byte of its files.
const MAX_EXPANSION: u64 = 64;

pub(super) struct DecodeBudget {
    limit: u64,
    spent: u64,
}

impl DecodeBudget {
    pub(super) fn for_input(bytes: u64) -> Self {
        Self { limit: bytes.saturating_mul(MAX_EXPANSION).saturating_add(BASE_ALLOWANCE), spent: 0 }
    }

    pub(super) fn spent(&self) -> u64 {
        self.spent
    }

    /// Accounts for `count` elements of `size` bytes, before they are allocated.
    pub(super) fn spend(&mut self, count: usize, size: usize) -> Result<()> {
        let spent = (count as u64).saturating_mul(size as u64).saturating_add(self.spent);
        ensure!(
            spent <= self.limit,
            "{count} elements take the model over {} MiB, the most that the size of its files \
                 justifies",
            self.limit >> 20
        );
        self.spent = spent;
        Ok(())
    }
}
