//! The move pass over slices. It needs no checks, as it sees only loaded values.

use crate::{Lip, schema::Traits, types::RawSlice};

/// Shifts `len` values from `first` on. Those without pointers are not visited.
///
/// # Safety
/// Each of them meets the contract of `Lip::__shift`.
#[inline(always)]
pub(crate) unsafe fn shift_each<T: Lip>(first: *mut T, len: usize, by: isize) {
    if const { T::TYPE.traits().any(Traits::POINTER) } {
        for i in 0..len {
            // SAFETY: the caller's promise.
            unsafe { T::__shift(first.add(i), by) };
        }
    }
}

/// Shifts an owned slice of `T`, and its elements. An empty one owns nothing, and stays as it is.
///
/// # Safety
/// `slice` meets the contract of `Lip::__shift`.
#[inline(always)]
pub(crate) unsafe fn shift_slice<T: Lip>(slice: *mut RawSlice, by: isize) {
    // SAFETY: the caller has exclusive access to the slice, and its elements moved with it.
    unsafe {
        let RawSlice { ptr, len } = *slice;
        if len != 0 {
            (*slice).ptr = ptr.wrapping_offset(by);
            shift_each((*slice).ptr.cast::<T>(), len, by);
        }
    }
}
