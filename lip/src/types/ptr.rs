//! An owned value.

use super::Lip;
use crate::{
    TypeHash,
    error::Fault,
    load::Loader,
    schema::{Argument, Kind, Type, type_of},
    write::Writer,
};
use alloc::boxed::Box;
use core::{
    cmp::Ordering,
    fmt, hash,
    marker::PhantomData,
    mem::ManuallyDrop,
    ops::{Deref, DerefMut},
    ptr::NonNull,
};

/// Owns one value, like `Box<T>`.
///
/// ```
/// use lip::{Lip, Opt, Ptr};
///
/// #[derive(Lip)]
/// #[repr(C)]
/// struct Waypoint { height: f32, next: Opt<Ptr<Waypoint>> }
///
/// let last = Ptr::new(Waypoint { height: 9.0, next: Opt::None });
/// let first = Waypoint { height: 1.0, next: Opt::Some(last) };
/// let loaded = lip::load::<Waypoint>(lip::to_bytes(&first)?)?;
/// assert_eq!(loaded.next.as_ref().unwrap().height, 9.0);
/// # Ok::<(), lip::Error>(())
/// ```
#[doc(alias = "RelocPtr")]
#[repr(transparent)]
pub struct Ptr<T>(
    /// Invariant: a valid value. In an authored pointer it is that of a `Box`.
    NonNull<T>,
    PhantomData<T>,
);

// SAFETY: it owns its value, as a `Box<T>` does.
unsafe impl<T: Send> Send for Ptr<T> {}
// SAFETY: `&Ptr<T>` gives only `&T`.
unsafe impl<T: Sync> Sync for Ptr<T> {}

impl<T> Ptr<T> {
    /// Moves `value` to the heap.
    pub fn new(value: T) -> Self {
        Box::new(value).into()
    }

    /// Moves the value out of the heap.
    #[must_use]
    pub fn into_inner(this: Self) -> T {
        // SAFETY: a pointer that is owned is authored, and this one is not used again.
        *unsafe { Box::from_raw(ManuallyDrop::new(this).0.as_ptr()) }
    }
}

impl<T> Drop for Ptr<T> {
    fn drop(&mut self) {
        // SAFETY: only authored values are dropped.
        drop(unsafe { Box::from_raw(self.0.as_ptr()) });
    }
}

impl<T> Deref for Ptr<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        // SAFETY: by the invariant.
        unsafe { self.0.as_ref() }
    }
}

impl<T> DerefMut for Ptr<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: `&mut` means an authored pointer, which owns the value alone.
        unsafe { self.0.as_mut() }
    }
}

impl<T> AsRef<T> for Ptr<T> {
    fn as_ref(&self) -> &T {
        self
    }
}

impl<T> From<T> for Ptr<T> {
    fn from(value: T) -> Self {
        Self::new(value)
    }
}

impl<T> From<Box<T>> for Ptr<T> {
    fn from(value: Box<T>) -> Self {
        Self(Box::leak(value).into(), PhantomData)
    }
}

impl<T: Default> Default for Ptr<T> {
    fn default() -> Self {
        Self::new(T::default())
    }
}

impl<T: Clone> Clone for Ptr<T> {
    fn clone(&self) -> Self {
        // A slice of `Copy` data is cloned from heap to heap, which a large value needs.
        let copy: Box<[T]> = core::slice::from_ref(&**self).into();
        // SAFETY: the slice has exactly one element, so its allocation has the layout of a `T`, as
        // that of a `Box<T>` must.
        unsafe { Box::from_raw(Box::into_raw(copy).cast::<T>()) }.into()
    }
}

impl<T: fmt::Debug> fmt::Debug for Ptr<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        T::fmt(self, f)
    }
}

impl<T: fmt::Display> fmt::Display for Ptr<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        T::fmt(self, f)
    }
}

impl<T: PartialEq> PartialEq for Ptr<T> {
    fn eq(&self, other: &Self) -> bool {
        T::eq(self, other)
    }
}

impl<T: Eq> Eq for Ptr<T> {}

impl<T: PartialOrd> PartialOrd for Ptr<T> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        T::partial_cmp(self, other)
    }
}

impl<T: Ord> Ord for Ptr<T> {
    fn cmp(&self, other: &Self) -> Ordering {
        T::cmp(self, other)
    }
}

impl<T: hash::Hash> hash::Hash for Ptr<T> {
    fn hash<H: hash::Hasher>(&self, state: &mut H) {
        T::hash(self, state);
    }
}

// SAFETY: it is one pointer, and `__load` points it at a value that it has claimed and loaded.
unsafe impl<T: Lip> Lip for Ptr<T> {
    const ID: TypeHash = TypeHash::named("Ptr").with_type(T::ID);
    const TYPE: &'static Type = {
        super::assert_sized::<T>();
        &Type::new::<Self>("Ptr", &[Argument::Type(type_of::<T>)], Kind::Ptr(type_of::<T>))
    };

    #[inline]
    fn __write(this: &Self, writer: &mut Writer<'_>, at: usize) -> Result<(), Fault> {
        writer.pointee(Self::TYPE, at, &**this)
    }

    #[inline]
    unsafe fn __load(this: *mut Self, loader: &mut Loader<'_>) -> Result<(), Fault> {
        // SAFETY: the caller's promise, for a type that starts with the pointer, and `T::__load`
        // is the pass for `T::TYPE`.
        unsafe { loader.pointee(this, T::TYPE, |value, loader| T::__load(value.cast(), loader)) }
    }

    #[inline]
    unsafe fn __shift(this: *mut Self, by: isize) {
        // SAFETY: the caller has exclusive access to this pointer, and its value moved with it.
        unsafe {
            let pointer = &mut *this.cast::<*mut T>();
            *pointer = pointer.wrapping_byte_offset(by);
            T::__shift(*pointer, by);
        }
    }

    duplicate_by!(|this, copier| copier.boxed::<T>(this).into());
}
