//! The operations on x86-64.

use super::{Kernel, Simd};
use core::arch::x86_64::{
    __m128i, __m256i, __m512i, _MM_HINT_T0, _mm_add_epi8, _mm_prefetch, _mm_shuffle_epi8,
    _mm_unpackhi_epi8, _mm_unpacklo_epi8, _mm256_unpackhi_epi8, _mm256_unpacklo_epi8,
    _mm512_maskz_expand_epi8,
};
use core::mem::MaybeUninit;

/// Without `std`, a feature counts only if the program is compiled for it.
macro_rules! has {
    ($($feature:tt),+) => {{
        #[cfg(feature = "std")]
        let has = $(std::arch::is_x86_feature_detected!($feature))&&+;
        #[cfg(not(feature = "std"))]
        let has = cfg!(all($(target_feature = $feature),+));
        has
    }};
}

/// Proves that this machine has SSSE3 and POPCNT.
#[derive(Clone, Copy, Debug)]
pub(super) struct Ssse3(());

/// Proves that this machine also has AVX2.
#[derive(Clone, Copy, Debug)]
pub(super) struct Avx2(Ssse3);

/// Proves that this machine also has AVX-512 with BW and VBMI2.
#[derive(Clone, Copy, Debug)]
pub(super) struct Avx512(Avx2);

#[derive(Clone, Copy, Debug)]
pub(super) enum Set {
    Avx512(Avx512),
    Avx2(Avx2),
    Ssse3(Ssse3),
}

impl Set {
    pub(super) fn available() -> impl Iterator<Item = Self> {
        let ssse3 = has!("ssse3", "popcnt").then_some(Ssse3(()));
        let avx2 = ssse3.filter(|_| has!("avx2")).map(Avx2);
        let avx512 = avx2.filter(|_| has!("avx512bw", "avx512vbmi2")).map(Avx512);
        [avx512.map(Self::Avx512), avx2.map(Self::Avx2), ssse3.map(Self::Ssse3)]
            .into_iter()
            .flatten()
    }

    pub(super) fn run<J: Kernel>(self, kernel: J) -> J::Output {
        #[target_feature(enable = "avx512bw,avx512vbmi2,popcnt")]
        fn with_avx512<J: Kernel>(simd: Avx512, kernel: J) -> J::Output {
            kernel.run(simd)
        }
        #[target_feature(enable = "avx2,popcnt")]
        fn with_avx2<J: Kernel>(simd: Avx2, kernel: J) -> J::Output {
            kernel.run(simd)
        }
        #[target_feature(enable = "ssse3,popcnt")]
        fn with_ssse3<J: Kernel>(simd: Ssse3, kernel: J) -> J::Output {
            kernel.run(simd)
        }
        // SAFETY: only `available` creates these values, and only after it has detected every
        // feature that the matching function enables.
        unsafe {
            match self {
                Self::Avx512(simd) => with_avx512(simd, kernel),
                Self::Avx2(simd) => with_avx2(simd, kernel),
                Self::Ssse3(simd) => with_ssse3(simd, kernel),
            }
        }
    }
}

// SAFETY: only `available` creates an `Ssse3`, after detecting SSSE3. `__m128i` is 16 plain bytes,
// and `store` and `expand` are the provided methods.
unsafe impl Simd for Ssse3 {
    type Vector = __m128i;
    type Wide = __m128i;

    #[inline(always)]
    fn add(self, a: __m128i, b: __m128i) -> __m128i {
        // SAFETY: `self` proves SSSE3, which includes SSE2.
        unsafe { _mm_add_epi8(a, b) }
    }

    #[inline(always)]
    fn shuffle(self, table: __m128i, indices: __m128i) -> __m128i {
        // SAFETY: `self` proves SSSE3.
        unsafe { _mm_shuffle_epi8(table, indices) }
    }

    #[inline(always)]
    fn zip(self, a: __m128i, b: __m128i) -> [__m128i; 2] {
        // SAFETY: `self` proves SSSE3, which includes SSE2.
        unsafe { [_mm_unpacklo_epi8(a, b), _mm_unpackhi_epi8(a, b)] }
    }

    #[inline(always)]
    fn prefetch(self, address: *const u8) {
        // SAFETY: `self` proves SSSE3, which includes SSE. A prefetch never faults, so any address
        // is allowed.
        unsafe { _mm_prefetch::<_MM_HINT_T0>(address.cast()) }
    }
}

// SAFETY: only `available` creates an `Avx2`, after detecting AVX2. The types are 16 and 32 plain
// bytes, and `store` and `expand` are the provided methods.
unsafe impl Simd for Avx2 {
    type Vector = __m128i;
    type Wide = __m256i;

    #[inline(always)]
    fn add(self, a: __m128i, b: __m128i) -> __m128i {
        self.0.add(a, b)
    }

    #[inline(always)]
    fn shuffle(self, table: __m128i, indices: __m128i) -> __m128i {
        self.0.shuffle(table, indices)
    }

    #[inline(always)]
    fn zip(self, a: __m256i, b: __m256i) -> [__m256i; 2] {
        // SAFETY: `self` proves AVX2.
        unsafe { [_mm256_unpacklo_epi8(a, b), _mm256_unpackhi_epi8(a, b)] }
    }

    #[inline(always)]
    fn prefetch(self, address: *const u8) {
        self.0.prefetch(address);
    }
}

// SAFETY: only `available` creates an `Avx512`, after detecting its features. The types are 16 and
// 32 plain bytes, `store` is the provided method, and `expand` writes all 64 bytes.
unsafe impl Simd for Avx512 {
    type Vector = __m128i;
    /// Planes are joined no faster in four lanes.
    type Wide = __m256i;

    #[inline(always)]
    fn add(self, a: __m128i, b: __m128i) -> __m128i {
        self.0.add(a, b)
    }

    #[inline(always)]
    fn shuffle(self, table: __m128i, indices: __m128i) -> __m128i {
        self.0.shuffle(table, indices)
    }

    #[inline(always)]
    fn zip(self, a: __m256i, b: __m256i) -> [__m256i; 2] {
        self.0.zip(a, b)
    }

    #[inline(always)]
    fn expand(self, mask: u64, values: &[u8; 64], destination: &mut [MaybeUninit<u8>; 64]) -> bool {
        // SAFETY: `self` proves AVX-512 BW and VBMI2. Both arrays have the 64 bytes of an
        // `__m512i`, and neither access needs alignment.
        unsafe {
            let bytes =
                _mm512_maskz_expand_epi8(mask, values.as_ptr().cast::<__m512i>().read_unaligned());
            destination.as_mut_ptr().cast::<__m512i>().write_unaligned(bytes);
        }
        true
    }

    #[inline(always)]
    fn prefetch(self, address: *const u8) {
        self.0.prefetch(address);
    }
}
