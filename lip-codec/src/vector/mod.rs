//! The few vector operations that decoding needs, for each instruction set.
//!
//! A [`Kernel`] is written once for all sets, and once more for machines that have none.

// Each module has a type `Set` with two functions: `available`, which lists the machine's sets from
// the best to the worst, and `run`.
cfg_select! {
    all(target_arch = "x86_64", target_feature = "sse2") => {
        mod x86;
        use x86::Set;
    }
    all(target_arch = "aarch64", target_feature = "neon", target_endian = "little") => {
        mod neon;
        use neon::Set;
    }
    all(target_arch = "wasm32", target_feature = "simd128") => {
        mod wasm;
        use wasm::Set;
    }
    _ => {
        mod none;
        use none::Set;
    }
}

use core::{mem::MaybeUninit, ptr};

/// Operations on vectors of 16 bytes, and on wide vectors of one or more 16-byte lanes.
///
/// # Safety
/// - A value of the type must exist only on a machine that has the instructions that it uses.
/// - `Vector` must be exactly 16 bytes and `Wide` exactly `16 * LANES`, with `LANES` at least 1.
///   Neither may have padding, and every bit pattern must be valid.
/// - `store` must initialise all 16 bytes, and `expand` all 64 if it returns true.
pub(crate) unsafe trait Simd: Copy {
    type Vector: Copy;
    type Wide: Copy;
    const LANES: usize = size_of::<Self::Wide>() / 16;

    /// Adds byte by byte, and wraps.
    fn add(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;

    /// Shuffles bytes. An index below 16 gives that byte of `table`, and one from 128 on gives 0.
    fn shuffle(self, table: Self::Vector, indices: Self::Vector) -> Self::Vector;

    /// Interleaves the bytes of `a` and `b` in each lane. Returns the low halves, then the high.
    fn zip(self, a: Self::Wide, b: Self::Wide) -> [Self::Wide; 2];

    /// Spreads `values` over the bytes of `destination` whose bit is set in `mask`, and zeroes the
    /// others. Returns false, and does nothing, if the set has no instruction for that.
    #[inline(always)]
    fn expand(self, _mask: u64, _values: &[u8; 64], _room: &mut [MaybeUninit<u8>; 64]) -> bool {
        false
    }

    /// Prefetches `address` into the L1 cache. The address need not be valid.
    #[inline(always)]
    fn prefetch(self, _address: *const u8) {}

    #[inline(always)]
    fn load(self, bytes: &[u8; 16]) -> Self::Vector {
        // SAFETY: the array has 16 initialised bytes, and by the trait's contract any 16 bytes are
        // a valid `Vector`. The read needs no alignment.
        unsafe { bytes.as_ptr().cast::<Self::Vector>().read_unaligned() }
    }

    /// # Safety
    /// `bytes` must point to `16 * LANES` initialised bytes. It need not be aligned.
    #[inline(always)]
    unsafe fn load_wide(self, bytes: *const u8) -> Self::Wide {
        // SAFETY: the caller guarantees the bytes, and by the trait's contract they are a valid
        // `Wide`.
        unsafe { bytes.cast::<Self::Wide>().read_unaligned() }
    }

    #[inline(always)]
    fn lane(self, wide: &Self::Wide, index: usize) -> Self::Vector {
        assert!(index < Self::LANES);
        // SAFETY: by the trait's contract a `Wide` is `16 * LANES` initialised bytes, and any 16 of
        // them are a valid `Vector`. `index` has just been checked.
        unsafe { ptr::from_ref(wide).cast::<Self::Vector>().add(index).read_unaligned() }
    }

    #[inline(always)]
    fn store(self, vector: Self::Vector, destination: &mut [MaybeUninit<u8>; 16]) {
        // SAFETY: by the trait's contract a `Vector` has the array's size. The write needs no
        // alignment.
        unsafe { destination.as_mut_ptr().cast::<Self::Vector>().write_unaligned(vector) }
    }

    #[inline(always)]
    fn overwrite(self, vector: Self::Vector, bytes: &mut [u8; 16]) {
        // SAFETY: by the trait's contract a `Vector` has the array's size and no padding, so the
        // array stays initialised. The write needs no alignment.
        unsafe { bytes.as_mut_ptr().cast::<Self::Vector>().write_unaligned(vector) }
    }
}

/// How many bytes ahead of its writes a decoder prefetches its output.
pub(crate) const PREFETCH_DISTANCE: usize = 2048;

/// An index for which [`Simd::shuffle`] gives a zero.
pub(crate) const NO_BYTE: u8 = 0x80;

/// A decoding routine that can run with any instruction set.
pub(crate) trait Kernel {
    type Output;

    /// Runs with vector instructions. This method and all that it calls must be
    /// `#[inline(always)]`, so that they are compiled with the caller's target features.
    #[allow(dead_code, reason = "a target may have no set")]
    fn run<S: Simd>(self, simd: S) -> Self::Output;

    /// Does the same in plain Rust, for any machine.
    fn run_portably(self) -> Self::Output;
}

/// A set of vector instructions that this machine has. The default is the best set.
#[derive(Clone, Copy, Debug)]
pub struct InstructionSet(Option<Set>);

impl InstructionSet {
    /// Every set that this machine has, from the best down to no vector instructions at all.
    pub fn available() -> impl Iterator<Item = Self> {
        Set::available().map(Some).chain([None]).map(Self)
    }

    pub(crate) fn run<J: Kernel>(self, kernel: J) -> J::Output {
        match self.0 {
            Some(set) => set.run(kernel),
            None => kernel.run_portably(),
        }
    }
}

impl Default for InstructionSet {
    fn default() -> Self {
        Self(Set::available().next())
    }
}
