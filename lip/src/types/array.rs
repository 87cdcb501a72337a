//! An owned slice.

use super::{Lip, RawSlice, slice_traits::slice_traits};
use crate::{
    TypeHash,
    error::Fault,
    load::{Loader, shift_slice},
    schema::{Argument, Kind, Type, type_of},
    write::Writer,
};
use alloc::{boxed::Box, vec::Vec};
use core::{
    marker::PhantomData,
    mem::{self, ManuallyDrop},
    ops::{Deref, DerefMut},
    ptr::NonNull,
};

/// Owns a slice, like `Box<[T]>`. Build a long one as a `Vec`, or collect it.
///
/// ```
/// use lip::Array;
///
/// let squares: Array<u32> = (1..=3).map(|n| n * n).collect();
/// let loaded = lip::load::<Array<u32>>(lip::to_bytes(&squares)?)?;
/// assert_eq!(loaded.as_slice(), [1, 4, 9]);
/// # Ok::<(), lip::Error>(())
/// ```
#[doc(alias = "RelocArray", alias = "RelocPolymorphicArray", alias = "RelocWeakPtrArray")]
#[repr(C)]
pub struct Array<T> {
    /// Invariant: with `len`, a valid slice. In an authored array it is that of a `Box`.
    ptr: NonNull<T>,
    len: usize,
    owns: PhantomData<T>,
}

// SAFETY: it owns its elements, as a `Box<[T]>` does.
unsafe impl<T: Send> Send for Array<T> {}
// SAFETY: `&Array<T>` gives only `&[T]`.
unsafe impl<T: Sync> Sync for Array<T> {}

impl<T> Array<T> {
    /// An empty array.
    #[must_use]
    pub const fn new() -> Self {
        Self { ptr: NonNull::dangling(), len: 0, owns: PhantomData }
    }

    /// A view of `elements` as an array, so that a [`SmartMember`](crate::SmartMember) can lend
    /// its own storage to the writer without a copy.
    ///
    /// # Safety
    /// The result, and whatever it is moved into, is used only as the argument of `write` in
    /// [`store`](crate::SmartMember::store), while `elements` lives. It is never dropped or changed.
    #[must_use]
    pub const unsafe fn lend(elements: &[T]) -> Self {
        Self { ptr: NonNull::from_ref(elements).cast(), len: elements.len(), owns: PhantomData }
    }

    /// The elements.
    #[must_use]
    #[inline]
    pub const fn as_slice(&self) -> &[T] {
        // SAFETY: by the invariant.
        unsafe { core::slice::from_raw_parts(self.ptr.as_ptr(), self.len) }
    }

    /// The elements as a `Vec`, without a copy.
    #[must_use]
    pub fn into_vec(self) -> Vec<T> {
        // SAFETY: an array that is owned is authored, and this one is not used again.
        unsafe { ManuallyDrop::new(self).take_box() }.into_vec()
    }

    /// # Safety
    /// The array is authored, and is not used afterwards.
    unsafe fn take_box(&mut self) -> Box<[T]> {
        // SAFETY: the invariant says that these came from a `Box`.
        unsafe { Box::from_raw(NonNull::slice_from_raw_parts(self.ptr, self.len).as_ptr()) }
    }

    /// Changes the array as a `Vec`. Each call may reallocate.
    pub fn modify<R>(&mut self, change: impl FnOnce(&mut Vec<T>) -> R) -> R {
        let mut elements = mem::take(self).into_vec();
        let result = change(&mut elements);
        *self = elements.into();
        result
    }

    /// Appends an element. Each call reallocates.
    pub fn push(&mut self, element: T) {
        self.extend([element]);
    }
}

slice_traits!([T] Array<T> where T: Sized);

impl<T> Drop for Array<T> {
    fn drop(&mut self) {
        // SAFETY: only authored values are dropped.
        drop(unsafe { self.take_box() });
    }
}

impl<T> Deref for Array<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        self.as_slice()
    }
}

impl<T> DerefMut for Array<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: `&mut` means an authored array, which owns the slice alone.
        unsafe { core::slice::from_raw_parts_mut(self.ptr.as_ptr(), self.len) }
    }
}

impl<T> From<Box<[T]>> for Array<T> {
    fn from(elements: Box<[T]>) -> Self {
        let len = elements.len();
        Self { ptr: NonNull::from(Box::leak(elements)).cast(), len, owns: PhantomData }
    }
}

impl<T> From<Vec<T>> for Array<T> {
    fn from(elements: Vec<T>) -> Self {
        elements.into_boxed_slice().into()
    }
}

impl<T: Clone> From<&[T]> for Array<T> {
    fn from(elements: &[T]) -> Self {
        elements.to_vec().into()
    }
}

impl<T> From<Array<T>> for Vec<T> {
    fn from(array: Array<T>) -> Self {
        array.into_vec()
    }
}

impl<T> Extend<T> for Array<T> {
    fn extend<I: IntoIterator<Item = T>>(&mut self, more: I) {
        let more = more.into_iter();
        self.modify(|elements| {
            elements.reserve_exact(more.size_hint().0);
            elements.extend(more);
        });
    }
}

impl<T> IntoIterator for Array<T> {
    type Item = T;
    type IntoIter = alloc::vec::IntoIter<T>;

    fn into_iter(self) -> Self::IntoIter {
        self.into_vec().into_iter()
    }
}

// SAFETY: it is laid out as a `RawSlice`, and `Loader::slice` establishes the invariant.
unsafe impl<T: Lip> Lip for Array<T> {
    const ID: TypeHash = TypeHash::named("Array").with_type(T::ID);
    const TYPE: &'static Type = {
        super::assert_sized::<T>();
        &Type::new::<Self>("Array", &[Argument::Type(type_of::<T>)], Kind::Array(type_of::<T>))
    };

    #[inline]
    fn __write(this: &Self, writer: &mut Writer<'_>, at: usize) -> Result<(), Fault> {
        writer.slice(Self::TYPE, at, this, align_of::<T>())
    }

    #[inline]
    unsafe fn __load(this: *mut Self, loader: &mut Loader<'_>) -> Result<(), Fault> {
        // SAFETY: the caller's promise, for a type that is laid out as a `RawSlice`.
        unsafe { loader.slice::<Self, T>(this, align_of::<T>()) }
    }

    #[inline]
    unsafe fn __shift(this: *mut Self, by: isize) {
        // SAFETY: as above.
        unsafe { shift_slice::<T>(this.cast::<RawSlice>(), by) }
    }

    duplicate_by!(|this, copier| copier.slice(this).into());
}
