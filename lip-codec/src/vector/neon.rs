//! The operations on AArch64. NEON is part of every such target that has an operating system.

use super::{Kernel, Simd};
use core::arch::aarch64::{uint8x16_t, vaddq_u8, vqtbl1q_u8, vzip1q_u8, vzip2q_u8};

#[derive(Clone, Copy, Debug)]
pub(super) struct Set;

impl Set {
    pub(super) fn available() -> impl Iterator<Item = Self> {
        [Self].into_iter()
    }

    pub(super) fn run<J: Kernel>(self, kernel: J) -> J::Output {
        kernel.run(self)
    }
}

// SAFETY: this module is compiled only for targets with NEON. `uint8x16_t` is 16 plain bytes, and
// `store` and `expand` are the provided methods.
unsafe impl Simd for Set {
    type Vector = uint8x16_t;
    type Wide = uint8x16_t;

    #[inline(always)]
    fn add(self, a: uint8x16_t, b: uint8x16_t) -> uint8x16_t {
        // SAFETY: this module is compiled only for targets with NEON.
        unsafe { vaddq_u8(a, b) }
    }

    #[inline(always)]
    fn shuffle(self, table: uint8x16_t, indices: uint8x16_t) -> uint8x16_t {
        // SAFETY: this module is compiled only for targets with NEON.
        unsafe { vqtbl1q_u8(table, indices) }
    }

    #[inline(always)]
    fn zip(self, a: uint8x16_t, b: uint8x16_t) -> [uint8x16_t; 2] {
        // SAFETY: this module is compiled only for targets with NEON.
        unsafe { [vzip1q_u8(a, b), vzip2q_u8(a, b)] }
    }
}
