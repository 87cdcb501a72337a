//! Inline arrays, and the standard types that take no bytes.

use super::{Copier, Lip};
use crate::{
    TypeHash,
    error::Fault,
    load::{Loader, shift_each},
    schema::{Kind, Struct, Type},
    write::Writer,
};
use core::marker::PhantomData;

// SAFETY: an array is its elements back to back, and each pass visits all of them.
unsafe impl<T: Lip, const N: usize> Lip for [T; N] {
    const ID: TypeHash = TypeHash::named("[]").with_type(T::ID).with_const(N as i128);
    const TYPE: &'static Type = {
        super::assert_sized::<T>();
        &Type::new::<Self>("[]", &[], Kind::FixedArray { element: T::TYPE, len: N })
    };

    #[inline]
    fn __write(this: &Self, writer: &mut Writer<'_>, at: usize) -> Result<(), Fault> {
        writer.each(this, at)
    }

    #[inline]
    unsafe fn __load(this: *mut Self, loader: &mut Loader<'_>) -> Result<(), Fault> {
        // SAFETY: the caller's promise holds for each of the `N` elements.
        unsafe { loader.each(this.cast::<T>(), N) }
    }

    #[inline]
    unsafe fn __shift(this: *mut Self, by: isize) {
        // SAFETY: as above.
        unsafe { shift_each(this.cast::<T>(), N, by) }
    }

    unsafe fn __duplicate(this: &Self, to: *mut Self, copier: &mut Copier<'_>) {
        // SAFETY: room for an array is room for its `N` elements.
        unsafe { copier.each(this, to.cast()) }
    }
}

macro_rules! empty {
    ($name:literal) => {
        const ID: TypeHash = TypeHash::named($name);
        const TYPE: &'static Type =
            &Type::new::<Self>($name, &[], Kind::Struct(Struct::new(&[], 1)));

        #[inline(always)]
        fn __write(_: &Self, _: &mut Writer<'_>, _: usize) -> Result<(), Fault> {
            Ok(())
        }

        duplicate_by!(|this, _| *this);
    };
}

// SAFETY: it has no bytes, and one value.
unsafe impl Lip for () {
    empty!("()");
}

// SAFETY: it has no bytes, and one value.
unsafe impl<T: ?Sized + Send + Sync + 'static> Lip for PhantomData<T> {
    empty!("PhantomData");
}
