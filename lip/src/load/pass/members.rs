//! The steps that member types share: elements, pointees, strings and implementors.

use super::Loader;
use crate::{
    BadValue, ErrorKind, Lip, Poly, Polymorphic, Str, TypeHash,
    error::Fault,
    limits::MIN_ITEM_ALIGN,
    load::scan::{prefetch_after, starts_with_few_bools},
    registry,
    schema::{Kind, Layout, Run, Scalar, Traits, Type},
    types::{Implementor, RawSlice},
};
use core::{
    ptr::{NonNull, without_provenance_mut},
    slice,
};

impl Loader<'_> {
    /// Loads `len` values from `first` on. Plain data is not visited.
    ///
    /// # Safety
    /// Each of them meets the contract of `Lip::__load`.
    #[inline(always)]
    pub(crate) unsafe fn each<T: Lip>(&mut self, first: *mut T, len: usize) -> Result<(), Fault> {
        if const { !T::TYPE.is_plain() } {
            for i in 0..len {
                if const { size_of::<T>() >= 16 } {
                    prefetch_after(first.wrapping_add(i).cast());
                }
                // SAFETY: the caller's promise.
                unsafe { T::__load(first.add(i), self) }?;
            }
        }
        Ok(())
    }

    /// As `each`, for the elements of an array, which start at `offset`.
    ///
    /// # Safety
    /// As for `each`.
    #[inline(always)]
    unsafe fn elements<T: Lip>(
        &mut self,
        first: *mut T,
        offset: usize,
        len: usize,
    ) -> Result<(), Fault> {
        // SAFETY: the caller's promise. A scalar `bool` that is no smart member is `bool` itself.
        unsafe {
            if const {
                !matches!(T::TYPE.kind(), Kind::Scalar(Scalar::Bool))
                    || T::TYPE.traits().any(Traits::SMART)
            } {
                self.each(first, len)
            } else if starts_with_few_bools(self.bytes(), offset, len) {
                // The end of a short loop cannot be predicted, and would cost more than the check.
                Ok(())
            } else {
                self.many_bools(first.cast(), len)
            }
        }
    }

    /// # Safety
    /// As for `each`.
    #[inline(never)]
    unsafe fn many_bools(&mut self, first: *mut bool, len: usize) -> Result<(), Fault> {
        // SAFETY: the caller's promise: these are `len` initialised bytes, read as such.
        unsafe {
            let bits = slice::from_raw_parts(first.cast::<u8>(), len)
                .iter()
                .fold(0, |all, byte| all | byte);
            if bits <= 1 { Ok(()) } else { self.each(first, len) }
        }
    }

    /// Loads a pointer to one value of type `ty`, and that value by calling `load`.
    ///
    /// # Safety
    /// `owner` meets the contract of `Lip::__load`, and starts with the pointer.
    #[inline(always)]
    pub(crate) unsafe fn pointee<O: Lip>(
        &mut self,
        owner: *mut O,
        ty: &'static Type,
        load: impl FnOnce(*mut u8, &mut Self) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        // SAFETY: the first word is aligned and initialised.
        let offset = self.claim(owner, unsafe { owner.cast::<usize>().read() }, 1, ty.host())?;
        let value = self.base.wrapping_add(offset);
        // SAFETY: that word is ours to write.
        unsafe { owner.cast::<*mut u8>().write(value) };
        self.descend(owner, Run::single(ty, offset), |loader| load(value, loader))
    }

    /// Loads a slice of `T` that starts at a multiple of `align`.
    ///
    /// # Safety
    /// `owner` meets the contract of `Lip::__load`, and is laid out as a `RawSlice`. `align` is a
    /// power of two from `T`'s alignment to `MAX_ALIGN`.
    #[inline(always)]
    pub(crate) unsafe fn slice<O: Lip, T: Lip>(
        &mut self,
        owner: *mut O,
        align: usize,
    ) -> Result<(), Fault> {
        // SAFETY: both words are aligned and initialised.
        let [word, len] = unsafe { owner.cast::<[usize; 2]>().read() };
        let offset = self.claim(owner, word, len, Layout { size: size_of::<T>(), align })?;
        let first = match len {
            // The item itself may be less aligned than this.
            0 if align > MIN_ITEM_ALIGN => without_provenance_mut(align),
            _ => self.base.wrapping_add(offset),
        };
        // SAFETY: the first word is ours to write.
        unsafe { owner.cast::<*mut u8>().write(first) };
        let run = Run { ty: T::TYPE, start: offset, len: Some(len) };
        // SAFETY: `claim` returned `len` aligned, unowned elements inside the item.
        self.descend(owner, run, |loader| unsafe {
            loader.elements(first.cast::<T>(), offset, len)
        })
    }

    /// Loads a string.
    ///
    /// # Safety
    /// `this` meets the contract of `Lip::__load`.
    #[inline(always)]
    pub(crate) unsafe fn string(&mut self, this: *mut Str) -> Result<(), Fault> {
        // SAFETY: both words are aligned and initialised.
        let [shared, len] = unsafe { this.cast::<[usize; 2]>().read() };
        let start = match self.strings.take_ascii(shared, len) {
            Some(start) => start,
            None => self.any_string(this)?,
        };
        // SAFETY: the pointer is ours to write.
        unsafe { (*this.cast::<RawSlice>()).ptr = start.as_ptr() };
        Ok(())
    }

    /// Reads the string's words again, so that the pass need not keep them in registers.
    #[inline(never)]
    fn any_string(&mut self, this: *mut Str) -> Result<NonNull<u8>, Fault> {
        let words = &self.bytes()[self.offset(this)..][..size_of::<Str>()];
        let [shared, len] = bytemuck::pod_read_unaligned::<[usize; 2]>(words);
        self.strings.take(shared, len).map_err(|bad| self.fail(this, || bad))
    }

    /// The implementor of `D` whose type id is `id`, if the file was written for its version.
    #[inline]
    pub(crate) fn implementor<D: Polymorphic + ?Sized>(
        &mut self,
        this: *mut Poly<D>,
        id: usize,
    ) -> Result<&'static Implementor<D>, Fault> {
        let line = id % self.implementors.len();
        if let Some((cached, implementor)) = self.implementors[line]
            && cached.get() as usize == id
            && let Some(implementor) = implementor.downcast_ref()
        {
            return Ok(implementor);
        }
        let find = |id| {
            let implementor = registry::find::<Implementor<D>>(id)?.ok_or_else(|| {
                ErrorKind::UnknownType { id, name: self.head.and_then(|head| head.type_name(id)) }
            })?;
            self.head.map_or(Ok(()), |head| head.check_version(implementor.passes.ty))?;
            Ok(implementor)
        };
        let found = u32::try_from(id)
            .map_or(Err(BadValue::Tag { found: id as i128 }.into()), |id| find(TypeHash(id)));
        let implementor = found.map_err(|kind: ErrorKind| self.fail(this, || kind))?;
        self.implementors[line] = Some((implementor.passes.ty.id(), implementor));
        Ok(implementor)
    }
}
