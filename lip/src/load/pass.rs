//! The load pass. It hands out an item's bytes in order, so that no two pointers own the same ones.

use super::{Geometry, scan::starts_with_few_bools, strings::Strings};
use crate::{
    BadValue, ErrorKind, Lip, Poly, Polymorphic, Str, TypeHash,
    error::{Failure, Fault},
    format::Head,
    limits::{MAX_DEPTH, MAX_ITEM_SIZE, MAX_KEY_EXPANSION, MIN_ITEM_ALIGN},
    registry,
    schema::{Kind, Layout, Run, Scalar, Traits, Type},
    types::{Implementor, RawRef, RawSlice},
};
use core::{
    any::Any,
    hint::{cold_path, select_unpredictable},
    ptr::{NonNull, without_provenance_mut},
    slice,
};

/// The state of the pass over one item.
///
/// Invariants: `base` is aligned to `align`, and its first `end` bytes are initialised and the
/// pass's own. `next <= end <= MAX_ITEM_SIZE`, and no byte from `next` on has an owner yet.
pub struct Loader<'a> {
    base: *mut u8,
    next: usize,
    end: usize,
    align: usize,
    strings: Strings,
    depth: usize,
    /// Which later walks the item needs.
    pub(super) met: Traits,
    /// One past the offset of the last reference met, or 0. Each holds the one before in its slot.
    pub(super) last_reference: u32,
    compared: u64,
    /// The head that records the versions of implementors, unless this program has just written them.
    head: Option<&'a Head<'a>>,
    /// Implementors whose versions have been checked, by their id's low bits.
    implementors: [Option<(TypeHash, &'static dyn Any)>; 8],
    pub(super) failure: Option<Failure>,
}

impl<'a> Loader<'a> {
    /// Checks the string pool, and claims `root` bytes at the start.
    ///
    /// # Safety
    /// `base` is aligned to `item.align`, and its `item.size` bytes are initialised and the caller's
    /// own for as long as the loader lives.
    #[inline]
    pub(super) unsafe fn new(
        base: *mut u8,
        item: Geometry,
        root: Layout,
        head: Option<&'a Head<'a>>,
    ) -> Result<Self, BadValue> {
        let end = item.strings();
        let next = root.size.max(1);
        if root.align > item.align() {
            return Err(BadValue::Alignment { needed: root.align, item: item.align() });
        }
        if next > end {
            return Err(BadValue::End { expected: end, found: next });
        }
        // SAFETY: a `Geometry`'s strings start within its size.
        let strings =
            unsafe { Strings::new(NonNull::new_unchecked(base.add(end)), item.size() - end) }?;
        Ok(Self {
            base,
            next,
            end,
            align: item.align(),
            strings,
            depth: 0,
            met: Traits::NONE,
            last_reference: 0,
            compared: 0,
            head,
            implementors: [None; _],
            failure: None,
        })
    }

    /// Checks that every byte has found its owner.
    pub(super) fn finish(&self) -> Result<(), BadValue> {
        if self.next != self.end {
            return Err(BadValue::End { expected: self.end, found: self.next });
        }
        self.strings.finish()
    }

    #[inline]
    pub(crate) fn base(&self) -> *mut u8 {
        self.base
    }

    #[inline]
    fn offset<T>(&self, place: *mut T) -> usize {
        place.addr() - self.base.addr()
    }

    /// The item's values, as they stand.
    pub(super) fn bytes(&self) -> &[u8] {
        // SAFETY: by the invariant. The pass writes nothing while it is borrowed.
        unsafe { slice::from_raw_parts(self.base, self.end) }
    }

    #[inline]
    pub(crate) fn meet(&mut self, traits: Traits) {
        self.met = self.met.with(traits);
    }

    /// Notes that the item has a value with a `validate` hook.
    #[inline]
    pub fn needs_validation(&mut self) {
        self.meet(Traits::VALIDATED);
    }

    /// Adds `reference` to the item's chain, and returns what its slot must hold.
    #[inline]
    pub(crate) fn chain_reference(&mut self, reference: *mut RawRef) -> u32 {
        let link = self.offset(reference) as u32 + 1;
        core::mem::replace(&mut self.last_reference, link)
    }

    /// Records that `this` is at fault.
    #[cold]
    #[inline(never)]
    pub fn fail<T: Lip, E: Into<ErrorKind>>(
        &mut self,
        this: *mut T,
        cause: impl FnOnce() -> E,
    ) -> Fault {
        self.fail_at(T::TYPE, self.offset(this), cause().into())
    }

    /// Records that the enum `this` has a tag that none of its variants has.
    #[inline]
    pub fn unknown_tag<T: Lip>(&mut self, this: *mut T, tag: impl Into<i128>) -> Fault {
        self.fail(this, || BadValue::Tag { found: tag.into() })
    }

    #[cold]
    #[inline(never)]
    fn fail_at(&mut self, ty: &'static Type, at: usize, kind: ErrorKind) -> Fault {
        Failure::raise(&mut self.failure, ty, at, kind)
    }

    /// Notes, on the way out of a failed `run`, that the pointer at `owner` owns it.
    #[cold]
    #[inline(never)]
    fn unwind(&mut self, run: Run, owner: usize) {
        if let Some(mut failure) = self.failure.take() {
            failure.unwind(run, owner, self.bytes());
            self.failure = Some(failure);
        }
    }

    /// Counts `bytes` of key comparison against the item's allowance.
    #[inline]
    pub(crate) fn charge<T: Lip>(&mut self, map: *mut T, bytes: usize) -> Result<(), Fault> {
        self.compared += bytes as u64;
        if self.compared > (self.end + self.strings.len()) as u64 * MAX_KEY_EXPANSION as u64 {
            return Err(self.fail(map, || ErrorKind::KeysTooLong));
        }
        Ok(())
    }

    /// Gives `owner` the next `len` aligned elements, and returns their offset. With a `len` of 0
    /// that is aligned, but may be outside the item.
    ///
    /// `word` is what the file has in place of the pointer. `element.align` is a power of two of at
    /// most `MAX_ALIGN`.
    #[inline(always)]
    fn claim<O: Lip>(
        &mut self,
        owner: *mut O,
        word: usize,
        len: usize,
        element: Layout,
    ) -> Result<usize, Fault> {
        let Layout { size, align } = element;
        let start = (self.next + align - 1) & !(align - 1);
        // This does not wrap if `len` passes below, as both terms are then at most `MAX_ITEM_SIZE`.
        let end = start.wrapping_add(len.wrapping_mul(size));
        // Whether an array is empty is anyone's guess, so no branch depends on it.
        let end = select_unpredictable(len == 0, self.next, end);
        if word == 0
            && len <= MAX_ITEM_SIZE / size.max(1)
            && end <= self.end
            && (self.depth < MAX_DEPTH && (align <= MIN_ITEM_ALIGN || align <= self.align) || {
                cold_path();
                len == 0
            })
        {
            self.next = end;
            return Ok(start);
        }
        Err(self.refuse_claim(O::TYPE, owner.cast(), word, len, element))
    }

    #[cold]
    #[inline(never)]
    fn refuse_claim(
        &mut self,
        ty: &'static Type,
        owner: *mut u8,
        word: usize,
        len: usize,
        element: Layout,
    ) -> Fault {
        let start = self.next.next_multiple_of(element.align);
        let kind = if word != 0 {
            BadValue::NotZero.into()
        } else if self.depth >= MAX_DEPTH {
            ErrorKind::TooDeep
        } else if element.align > self.align {
            BadValue::Alignment { needed: element.align, item: self.align }.into()
        } else {
            BadValue::Length {
                found: len,
                room: self.end.saturating_sub(start) / element.size.max(1),
            }
            .into()
        };
        self.fail_at(ty, self.offset(owner), kind)
    }

    /// Runs `load` on what `owner` has just claimed, one level deeper.
    #[inline(always)]
    fn descend<O>(
        &mut self,
        owner: *mut O,
        run: Run,
        load: impl FnOnce(&mut Self) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        let step = usize::from(run.ty.traits().any(Traits::OWNER));
        self.depth += step;
        load(self).inspect_err(|_| self.unwind(run, self.offset(owner)))?;
        self.depth -= step;
        Ok(())
    }

    /// Loads `len` values from `first` on. Plain data is not visited.
    ///
    /// # Safety
    /// Each of them meets the contract of `Lip::__load`.
    #[inline(always)]
    pub(crate) unsafe fn each<T: Lip>(&mut self, first: *mut T, len: usize) -> Result<(), Fault> {
        if const { !T::TYPE.is_plain() } {
            for i in 0..len {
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
        // SAFETY: the caller's promise.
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
        // SAFETY: the caller's promise.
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

    /// The implementor of `D` that the word `id` stands for, if the file has its version.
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
