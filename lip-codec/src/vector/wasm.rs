//! The operations on wasm. A module cannot ask for them at run time, so they need the target feature.

use super::{Kernel, Simd};
use core::arch::wasm32::{u8x16_add, u8x16_shuffle, u8x16_swizzle, v128};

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

// SAFETY: this module is compiled only for targets with `simd128`. `v128` is 16 plain bytes, and
// `store` and `expand` are the provided methods.
unsafe impl Simd for Set {
    type Vector = v128;
    type Wide = v128;

    #[inline(always)]
    fn add(self, a: v128, b: v128) -> v128 {
        u8x16_add(a, b)
    }

    #[inline(always)]
    fn shuffle(self, table: v128, indices: v128) -> v128 {
        u8x16_swizzle(table, indices)
    }

    #[inline(always)]
    fn zip(self, a: v128, b: v128) -> [v128; 2] {
        [
            u8x16_shuffle::<0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23>(a, b),
            u8x16_shuffle::<8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31>(a, b),
        ]
    }
}
