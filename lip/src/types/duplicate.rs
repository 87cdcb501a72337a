//! Turns a loaded value back into an authored one.

use super::{Lip, RawRef, verbatim_bytes};
use crate::{load::Origin, names, value::ReferenceNames};
use alloc::boxed::Box;
use core::mem::MaybeUninit;

/// The state of one deep copy.
pub struct Copier<'a> {
    pub(super) origin: Origin<'a>,
    /// The names to give the references in the copy.
    names: Option<&'a ReferenceNames>,
}

impl<'a> Copier<'a> {
    pub(crate) fn of<T: Lip>(root: &'a T) -> Self {
        Self { origin: Origin::new(root), names: None }
    }

    /// For a copy in which loaded weak pointers lose their targets, as they do in a clone.
    pub(crate) fn detaching() -> Self {
        Self { origin: Origin::none(), names: None }
    }

    #[cfg(any(feature = "json", feature = "serde"))]
    pub(crate) fn naming(self, names: &'a ReferenceNames) -> Self {
        Self { names: Some(names), ..self }
    }

    #[inline]
    pub(super) fn reference(&self, reference: RawRef) -> RawRef {
        let name = self.names.and_then(|names| names.get(reference.id));
        name.map_or(reference, |name| names::remember(reference.id, name))
    }

    pub(crate) fn value<T: Lip>(&mut self, value: &T) -> T {
        let mut copy = MaybeUninit::uninit();
        // SAFETY: `copy` is our own room for a `T`, which `__duplicate` initialises if it returns.
        unsafe {
            T::__duplicate(value, copy.as_mut_ptr(), self);
            copy.assume_init()
        }
    }

    pub(crate) fn boxed<T: Lip>(&mut self, value: &T) -> Box<T> {
        let mut copy = Box::new_uninit();
        // SAFETY: as in `value`. After a panic the box is freed without dropping its contents.
        unsafe {
            T::__duplicate(value, copy.as_mut_ptr(), self);
            copy.assume_init()
        }
    }

    pub(super) fn slice<T: Lip>(&mut self, values: &[T]) -> Box<[T]> {
        let mut copy = Box::<[T]>::new_uninit_slice(values.len());
        // SAFETY: `copy` is our own room for `values.len()` values, which `each` initialises if it
        // returns.
        unsafe {
            self.each(values, copy.as_mut_ptr().cast());
            copy.assume_init()
        }
    }

    /// Initialises `to` with a deep copy of each of `values`.
    ///
    /// # Safety
    /// `to` is aligned room for `values.len()` values, which nothing else reaches.
    pub(super) unsafe fn each<T: Lip>(&mut self, values: &[T], to: *mut T) {
        if let Some(bytes) = verbatim_bytes(values) {
            // SAFETY: `to` has room for these bytes, and cannot overlap the borrowed `values`. A
            // verbatim type has no pointers, so a copy of its bytes is a deep copy.
            return unsafe {
                to.cast::<u8>().copy_from_nonoverlapping(bytes.as_ptr(), bytes.len())
            };
        }
        for (index, value) in values.iter().enumerate() {
            // SAFETY: `index` is below `values.len()`, so this is part of the caller's room.
            unsafe { T::__duplicate(value, to.add(index), self) };
        }
    }
}

/// Implements `Lip::__duplicate` from an expression that gives the copy. The copy passes through
/// the stack, so this is for small types.
macro_rules! duplicate_by {
    (|$this:pat_param, $copier:pat_param| $copy:expr) => {
        #[inline]
        unsafe fn __duplicate(
            $this: &Self,
            to: *mut Self,
            $copier: &mut $crate::types::Copier<'_>,
        ) {
            let copy = $copy;
            // SAFETY: the caller's promise.
            unsafe { to.write(copy) }
        }
    };
}

/// A deep, authored copy of `value`, which can be changed freely and written again.
///
/// It needs no `Clone`, and unlike a clone it keeps weak pointers: each becomes the path from
/// `value` to its target. One whose target is outside `value` is detached. `Runtime` slots start
/// empty. All that `value` owns is copied from heap to heap, however large it is.
pub fn to_authored<T: Lip>(value: &T) -> T {
    Copier::of(value).value(value)
}

/// As [`to_authored`], for a value that is itself too large for the stack.
///
/// ```
/// let tiles: Box<[[u32; 1024]; 1024]> = vec![[7; 1024]; 1024].try_into().unwrap();
/// let loaded = lip::load::<[[u32; 1024]; 1024]>(lip::to_bytes(&*tiles)?)?;
/// assert_eq!(lip::to_authored_box(&*loaded)[1023][1023], 7);
/// # Ok::<(), lip::Error>(())
/// ```
pub fn to_authored_box<T: Lip>(value: &T) -> Box<T> {
    Copier::of(value).boxed(value)
}
