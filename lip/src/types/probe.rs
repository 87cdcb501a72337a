//! Learns from the compiler where an enum's members are, as `offset_of!` does for a struct's.

/// The offsets of the `N` members of all variants.
pub struct Offsets<const N: usize> {
    offsets: [usize; N],
    len: usize,
}

impl<const N: usize> Offsets<N> {
    /// An empty list of offsets.
    #[expect(clippy::new_without_default, reason = "it is used in constants only")]
    pub const fn new() -> Self {
        Self { offsets: [0; N], len: 0 }
    }

    /// Adds the offset of `member`.
    ///
    /// # Safety
    /// `member` lies within the value at `whole`.
    pub const unsafe fn add<E, M>(this: &mut Self, whole: *mut E, member: &M) {
        // SAFETY: the caller's promise.
        this.offsets[this.len] =
            unsafe { core::ptr::from_ref(member).byte_offset_from_unsigned(whole) };
        this.len += 1;
    }

    /// All offsets, in the order that they were added.
    pub const fn finish(this: Self) -> [usize; N] {
        this.offsets
    }
}

/// Stops the compilation, because a described tag has selected another variant.
#[track_caller]
pub const fn wrong_tag() {
    panic!("a discriminant has another value each time that it is evaluated");
}

/// Stands for a member in code that never runs.
pub fn never<T>() -> T {
    unreachable!()
}
