//! Limits work in proportion to the size of the input, so that a small file cannot take long.

use crate::{
    ErrorKind,
    limits::{EXPANSION_ALLOWANCE, MAX_EXPANSION},
};

pub(crate) struct Budget {
    input: usize,
    spent: usize,
}

impl Budget {
    pub(crate) fn for_input(size: usize) -> Self {
        Self { input: size, spent: 0 }
    }

    pub(super) fn add_input(&mut self, size: usize) {
        self.input = self.input.saturating_add(size);
    }

    pub(crate) fn spend(&mut self, bytes: usize) -> Result<(), ErrorKind> {
        let limit = self.input.saturating_mul(MAX_EXPANSION).max(EXPANSION_ALLOWANCE);
        self.spent = self.spent.saturating_add(bytes);
        if self.spent > limit { Err(ErrorKind::Expansion { limit }) } else { Ok(()) }
    }
}
