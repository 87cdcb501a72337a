//! Plain data at an alignment of the user's choice.

use super::{Lip, RawSlice, slice_traits::slice_traits};
use crate::{
    Item, TypeHash,
    error::Fault,
    limits::MAX_ALIGN,
    load::{Loader, shift_slice},
    schema::{Argument, Kind, Type, type_of},
    write::Writer,
};
use alloc::{
    alloc::{Layout, alloc, dealloc, handle_alloc_error},
    vec::Vec,
};
use core::{
    num::NonZero,
    ops::{Deref, DerefMut},
    ptr::NonNull,
};

/// Owns plain data that starts at a multiple of `ALIGN`, which is at most 64 KiB.
///
/// `T` says how the data is swapped for a target of the other byte order, so opaque bytes are
/// `u8`. A bare `Block` can be an item, so that vertices can live in another memory class than
/// their mesh. Like any generic item type, it must be [registered](crate::registry) unless a
/// registered type refers to it.
///
/// ```
/// use lip::Block;
///
/// let indices = Block::<256, u16>::from([0, 1, 2]);
/// let loaded = lip::load::<Block<256, u16>>(lip::to_bytes(&indices)?)?;
/// assert_eq!(loaded.as_ptr().addr() % 256, 0);
/// assert_eq!(loaded.as_bytes().len(), 6);
/// # Ok::<(), lip::Error>(())
/// ```
#[doc(alias = "BinaryBlockPtr")]
#[repr(C)]
pub struct Block<const ALIGN: usize, T = u8> {
    /// Invariant: with `len`, a valid slice of `Copy` elements, aligned to `ALIGNMENT`. In an
    /// authored block that has any bytes, it is an allocation of `layout(len)`.
    ptr: NonNull<T>,
    len: usize,
}

// SAFETY: it owns its elements, as a `Box<[T]>` does.
unsafe impl<const ALIGN: usize, T: Send> Send for Block<ALIGN, T> {}
// SAFETY: `&Block` gives only `&[T]`.
unsafe impl<const ALIGN: usize, T: Sync> Sync for Block<ALIGN, T> {}

impl<const ALIGN: usize, T> Block<ALIGN, T> {
    pub(crate) const ALIGNMENT: usize = {
        assert!(
            ALIGN.is_power_of_two() && ALIGN <= MAX_ALIGN,
            "the alignment of a `Block` must be a power of two, and at most 65,536"
        );
        if ALIGN > align_of::<T>() { ALIGN } else { align_of::<T>() }
    };

    /// An empty block.
    #[must_use]
    pub const fn new() -> Self {
        let address = const { NonZero::new(Self::ALIGNMENT).unwrap() };
        Self { ptr: NonNull::without_provenance(address), len: 0 }
    }

    fn layout(len: usize) -> Layout {
        Layout::from_size_align(len * size_of::<T>(), Self::ALIGNMENT)
            .expect("a block is too large")
    }
}

slice_traits!([const ALIGN: usize, T] Block<ALIGN, T> where T: Copy);

impl<const ALIGN: usize, T> Drop for Block<ALIGN, T> {
    fn drop(&mut self) {
        let layout = Self::layout(self.len);
        if layout.size() != 0 {
            // SAFETY: only authored values are dropped, so the invariant gives this allocation.
            unsafe { dealloc(self.ptr.as_ptr().cast(), layout) }
        }
    }
}

impl<const ALIGN: usize, T> Deref for Block<ALIGN, T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        // SAFETY: by the invariant.
        unsafe { core::slice::from_raw_parts(self.ptr.as_ptr(), self.len) }
    }
}

impl<const ALIGN: usize, T> DerefMut for Block<ALIGN, T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: `&mut` means an authored block, which owns the slice alone.
        unsafe { core::slice::from_raw_parts_mut(self.ptr.as_ptr(), self.len) }
    }
}

impl<const ALIGN: usize, T: Copy> From<&[T]> for Block<ALIGN, T> {
    fn from(elements: &[T]) -> Self {
        let (mut block, layout) = (Self::new(), Self::layout(elements.len()));
        if layout.size() != 0 {
            // SAFETY: the size is not zero.
            let memory = NonNull::new(unsafe { alloc(layout) });
            block.ptr = memory.unwrap_or_else(|| handle_alloc_error(layout)).cast();
            // SAFETY: the new allocation has room for exactly these elements, which are `Copy`.
            unsafe {
                block.ptr.as_ptr().copy_from_nonoverlapping(elements.as_ptr(), elements.len())
            }
        }
        block.len = elements.len();
        block
    }
}

impl<const ALIGN: usize, T: Copy> From<Vec<T>> for Block<ALIGN, T> {
    fn from(elements: Vec<T>) -> Self {
        elements.as_slice().into()
    }
}

// SAFETY: it is laid out as a `RawSlice`, and `Loader::slice` establishes the invariant.
unsafe impl<const ALIGN: usize, T: Lip + Copy> Lip for Block<ALIGN, T> {
    const ID: TypeHash = TypeHash::named("Block").with_const(ALIGN as i128).with_type(T::ID);
    const TYPE: &'static Type = {
        super::assert_sized::<T>();
        assert!(
            Self::ALIGNMENT > 0 && T::TYPE.is_plain(),
            "a `Block` holds plain data, for which any bits are valid: use an `Array` for this type"
        );
        &Type::new::<Self>(
            "Block",
            &[Argument::Const(ALIGN as i128), Argument::Type(type_of::<T>)],
            Kind::Block { element: T::TYPE, align: ALIGN },
        )
    };

    #[inline]
    fn __write(this: &Self, writer: &mut Writer<'_>, at: usize) -> Result<(), Fault> {
        writer.slice(Self::TYPE, at, this, Self::ALIGNMENT)
    }

    #[inline]
    unsafe fn __load(this: *mut Self, loader: &mut Loader<'_>) -> Result<(), Fault> {
        // SAFETY: the caller's promise, for a type that is laid out as a `RawSlice`.
        unsafe { loader.slice::<Self, T>(this, Self::ALIGNMENT) }
    }

    #[inline]
    unsafe fn __shift(this: *mut Self, by: isize) {
        // SAFETY: as above.
        unsafe { shift_slice::<T>(this.cast::<RawSlice>(), by) }
    }

    duplicate_by!(|this, _| this.clone());
}

impl<const ALIGN: usize, T: Lip + Copy> Item for Block<ALIGN, T> {}
