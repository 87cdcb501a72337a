//! The few vector operations that decoding needs, for each instruction set.
//!
//! A [`Job`] is written once for all sets, and once more for machines that have none.

// Each module has a `Set`, with `available` from the best on, and `run`.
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

/// Operations on 16 bytes.
///
/// # Safety
/// A value of the type proves that this machine has them. A `Vector` is any 16 bytes, and a `Wide` is
/// any `LANES` vectors.
pub(crate) unsafe trait Simd: Copy {
    type Vector: Copy;
    type Wide: Copy;
    const LANES: usize = size_of::<Self::Wide>() / 16;

    /// Adds byte by byte, and wraps.
    fn add(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;

    /// For each index below 16 that byte of `table`, and for each from 128 on a zero.
    fn pick(self, table: Self::Vector, indices: Self::Vector) -> Self::Vector;

    /// In each lane, the bytes of `a` and of `b` in turn.
    fn zip(self, a: Self::Wide, b: Self::Wide) -> [Self::Wide; 2];

    /// Spreads `values` over the places of `room` that have a bit in `mask`, and clears the others, if
    /// the set has an instruction for that. Returns whether it has.
    #[inline(always)]
    fn expand(self, _mask: u64, _values: &[u8; 64], _room: &mut [MaybeUninit<u8>; 64]) -> bool {
        false
    }

    /// Asks for the bytes at `address`, which may be any, to be brought into the nearest cache.
    #[inline(always)]
    fn prefetch(self, _address: *const u8) {}

    #[inline(always)]
    fn load(self, bytes: &[u8; 16]) -> Self::Vector {
        // SAFETY: a vector is any 16 bytes.
        unsafe { bytes.as_ptr().cast::<Self::Vector>().read_unaligned() }
    }

    /// # Safety
    /// `bytes` are 16 initialised ones for each lane.
    #[inline(always)]
    unsafe fn load_wide(self, bytes: *const u8) -> Self::Wide {
        // SAFETY: the caller's promise, and a `Wide` is any bytes.
        unsafe { bytes.cast::<Self::Wide>().read_unaligned() }
    }

    #[inline(always)]
    fn lane(self, wide: &Self::Wide, index: usize) -> Self::Vector {
        assert!(index < Self::LANES);
        // SAFETY: a `Wide` is `LANES` vectors.
        unsafe { ptr::from_ref(wide).cast::<Self::Vector>().add(index).read_unaligned() }
    }

    #[inline(always)]
    fn store(self, vector: Self::Vector, room: &mut [MaybeUninit<u8>; 16]) {
        // SAFETY: a vector is 16 bytes.
        unsafe { room.as_mut_ptr().cast::<Self::Vector>().write_unaligned(vector) }
    }

    #[inline(always)]
    fn overwrite(self, vector: Self::Vector, bytes: &mut [u8; 16]) {
        // SAFETY: a vector is 16 bytes, all of which are initialised.
        unsafe { bytes.as_mut_ptr().cast::<Self::Vector>().write_unaligned(vector) }
    }
}

/// How far ahead of its writes a decoder brings its room into the cache.
pub(crate) const AHEAD: usize = 2048;

/// An index for which [`Simd::pick`] gives a zero.
pub(crate) const NO_BYTE: u8 = 0x80;

/// Work that can be done with any instruction set.
pub(crate) trait Job {
    type Outcome;

    /// This and all that it calls must be `#[inline(always)]`, to be compiled for the caller's set.
    #[allow(dead_code, reason = "a target may have no set")]
    fn run<S: Simd>(self, simd: S) -> Self::Outcome;

    /// The same in plain Rust, for any machine.
    fn run_portably(self) -> Self::Outcome;
}

/// Vector instructions that this machine has. The default is the best.
#[derive(Clone, Copy, Debug)]
pub struct InstructionSet(Option<Set>);

impl InstructionSet {
    /// Each that this machine has, from the best to none at all.
    pub fn available() -> impl Iterator<Item = Self> {
        Set::available().map(Some).chain([None]).map(Self)
    }

    pub(crate) fn run<J: Job>(self, job: J) -> J::Outcome {
        match self.0 {
            Some(set) => set.run(job),
            None => job.run_portably(),
        }
    }
}

impl Default for InstructionSet {
    fn default() -> Self {
        Self(Set::available().next())
    }
}
