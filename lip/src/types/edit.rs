//! Edits a loaded value in place, without ever giving out `&mut` to a pointer.

use super::{Array, Block, Implements, Lip, Map, Opt, Poly, Ptr, RawSlice, Runtime, map::MapEntry};
use crate::{load::copy_members, schema::Kind};
use bytemuck::Pod;
use core::{borrow::Borrow, fmt, marker::PhantomData, mem::offset_of, ops::Deref, ptr::NonNull};

/// Exclusive access to one place in a loaded item, from [`Storage::edit`](crate::Storage::edit)
/// or [`Loaded::edit`](crate::Loaded::edit).
///
/// It steps to one member at a time, and ends in [`set`](Self::set) or
/// [`get_mut`](Self::get_mut). It cannot change a pointer, a length, a `Str`, a map's key, or
/// anything inside a validated type or a smart member.
///
/// ```
/// # use lip::{Array, Lip};
/// #[derive(Lip)]
/// #[repr(C)]
/// struct Lod { error: f32, indices: Array<u16> }
///
/// let lods = Array::from([Lod { error: 1.0, indices: [0, 1, 2].into() }]);
/// let mut lods = lip::load::<Array<Lod>>(lip::to_bytes(&lods)?)?;
///
/// let mut lod = lods.edit().into_at(0);
/// lod.member(|lod| lod.error).set(0.5);
/// lod.member(|lod| lod.indices).as_mut_slice().reverse();
/// assert_eq!((lods[0].error, &*lods[0].indices), (0.5, &[2, 1, 0][..]));
/// # Ok::<(), lip::Error>(())
/// ```
pub struct Mut<'a, T> {
    /// Invariant: a loaded value. It derives from the pointer to the item's memory, and for `'a`
    /// nothing else reaches any part of that item.
    place: NonNull<T>,
    borrow: PhantomData<&'a mut T>,
}

// SAFETY: it is an exclusive borrow of `Lip` values, which are `Send` and `Sync`.
unsafe impl<T: Lip> Send for Mut<'_, T> {}
// SAFETY: `&Mut` gives only `&T`.
unsafe impl<T: Lip> Sync for Mut<'_, T> {}

/// A struct whose members a [`Mut`] can step to. Only the derive implements it.
#[diagnostic::on_unimplemented(message = "`{Self}` has no members that a `Mut` can step to")]
pub trait Members: Lip {
    /// Has a [`MemberOf`] for each member, under its name and with its visibility.
    type Steps;

    #[doc(hidden)]
    const __STEPS: Self::Steps;
}

/// An enum whose payload a [`Mut`] can step into.
///
/// # Safety
/// Only the derive implements it, for an enum without a `validate` hook.
#[diagnostic::on_unimplemented(message = "`{Self}` is not an enum without a `validate` hook")]
pub unsafe trait Variants: Lip {}

/// The step from an `S` to its member of type `M`.
pub struct MemberOf<S, M>(usize, PhantomData<fn(S) -> S>, PhantomData<fn(M) -> M>);

impl<S, M> MemberOf<S, M> {
    /// # Safety
    /// `S` has an `M` at `offset`, and stays valid whatever a `Mut` does to that `M`. `_member` is
    /// never called: it leads to the same member, so that the compiler infers `M`.
    #[doc(hidden)]
    pub const unsafe fn __new(offset: usize, _member: fn(*mut S) -> *mut M) -> Self {
        Self(offset, PhantomData, PhantomData)
    }
}

impl<S, M> fmt::Debug for MemberOf<S, M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("MemberOf").field("offset", &self.0).finish()
    }
}

/// Takes the place of a `MemberOf` for a member of a validated type, which a `Mut` may not step to.
pub struct Validated;

/// Compiles only for a step to a real `Runtime`, the only kind of member that a `Mut` may step to
/// in a validated type.
pub const fn resettable<S, X>(step: MemberOf<S, Runtime<X>>) -> MemberOf<S, Runtime<X>> {
    step
}

impl<'a, T> Mut<'a, T> {
    /// # Safety
    /// `place` meets the invariant.
    pub(crate) unsafe fn new(place: NonNull<T>) -> Self {
        Self { place, borrow: PhantomData }
    }

    /// Borrows the same place for a shorter lifetime, so that `self` can be used again after a
    /// method that consumes it.
    #[must_use]
    pub fn reborrow(&mut self) -> Mut<'_, T> {
        Mut { place: self.place, borrow: PhantomData }
    }

    /// # Safety
    /// A `U` is `offset` bytes into this value.
    unsafe fn inline<U>(self, offset: usize) -> Mut<'a, U> {
        // SAFETY: the caller's promise, and `self` is given up for it.
        unsafe { Mut::new(self.place.byte_add(offset).cast()) }
    }

    /// # Safety
    /// `T` starts with a pointer to `U`s that it owns, and has an element `index`.
    unsafe fn owned<U>(self, index: usize) -> Mut<'a, U> {
        // SAFETY: a loaded pointer derives from the item's memory, and `self` is given up for it.
        unsafe { Mut::new(self.place.cast::<NonNull<U>>().read().add(index)) }
    }
}

impl<'a, T: Lip> Mut<'a, T> {
    /// Overwrites the value. `T` must hold no pointer, `Runtime`, validated type or smart member,
    /// or the build fails.
    pub fn set(&mut self, value: T) {
        const {
            assert!(
                T::TYPE.traits().is_settable(),
                "`Mut::set` cannot overwrite a pointer, `Runtime`, validated type or smart member"
            );
        }
        // SAFETY: the place is ours, and with no pointers an authored value can stand in for a
        // loaded one. No weak pointer aims into a payload, so each keeps a target of its type.
        // Copying member by member over zeros keeps the padding initialised.
        unsafe {
            self.place.write_bytes(0, 1);
            copy_members(T::TYPE, (&raw const value).cast(), self.place.as_ptr().cast());
        }
        core::mem::forget(value);
    }

    /// The value itself, for plain data.
    #[must_use]
    pub fn get_mut(self) -> &'a mut T
    where
        T: Pod,
    {
        // SAFETY: by the invariant, and `self` is given up for the value.
        let [value] = (unsafe { plain(self.place, 1) }) else { unreachable!() };
        value
    }

    /// Steps to a member of a struct: `mesh.member(|mesh| mesh.lods)`.
    #[must_use]
    pub fn member<M>(&mut self, pick: impl FnOnce(T::Steps) -> MemberOf<T, M>) -> Mut<'_, M>
    where
        T: Members,
    {
        self.reborrow().into_member(pick)
    }

    /// As [`member`](Self::member), but consumes `self`, so the result has the full lifetime `'a`.
    #[must_use]
    pub fn into_member<M>(self, pick: impl FnOnce(T::Steps) -> MemberOf<T, M>) -> Mut<'a, M>
    where
        T: Members,
    {
        // SAFETY: a `MemberOf` vouches for its offset.
        unsafe { self.inline(pick(T::__STEPS).0) }
    }

    /// Steps to the member of an enum's payload that `pick` returns.
    ///
    /// Returns `None` if `pick` does, or if it returns anything but a member of the variant.
    pub fn payload<M: Lip>(self, pick: impl FnOnce(&T) -> Option<&M>) -> Option<Mut<'a, M>>
    where
        T: Variants,
    {
        let Kind::Enum(it) = T::TYPE.kind() else { return None };
        let offset = core::ptr::from_ref(pick(&self)?).addr().wrapping_sub(self.place.addr().get());
        // SAFETY: an enum starts with its tag.
        let tag = unsafe { crate::load::read_tag(self.place.as_ptr().cast(), it.tag()) };
        let mut members = it.offsets(it.variant(tag)?, crate::Target::HOST);
        let found = members.any(|(member, at)| at == offset && member.ty().is(M::TYPE));
        // SAFETY: the active variant has an `M` there, and members of variants are public.
        found.then(|| unsafe { self.inline(offset) })
    }
}

/// # Safety
/// There are `len` loaded values at `first`, which the caller has to itself for `'a`.
unsafe fn plain<'a, T: Lip + Pod>(first: NonNull<T>, len: usize) -> &'a mut [T] {
    const {
        assert!(
            T::TYPE.is_plain(),
            "a `Mut` cannot edit a validated type or a flag set as plain data"
        )
    };
    // SAFETY: `Pod` has no pointers, and no padding that a write could leave uninitialised.
    unsafe { core::slice::from_raw_parts_mut(first.as_ptr(), len) }
}

macro_rules! elements {
    ($([$($generics:tt)*] $ty:ty, |$this:ident| $first:expr;)*) => {$(
        impl<'a, T: Lip, $($generics)*> Mut<'a, $ty> {
            /// Steps to an element.
            ///
            /// # Panics
            /// If there is none at `index`.
            #[track_caller]
            pub fn at(&mut self, index: usize) -> Mut<'_, T> {
                self.reborrow().into_at(index)
            }

            /// As [`at`](Self::at), but consumes `self`, so the result has the full lifetime `'a`.
            #[track_caller]
            pub fn into_at(self, index: usize) -> Mut<'a, T> {
                let _ = &self[index];
                let $this = self.place;
                // SAFETY: the index is in bounds, and `self` is given up for the element.
                unsafe { Mut::new($first.add(index)) }
            }

            /// All the elements, for plain data.
            #[must_use]
            pub fn as_mut_slice(self) -> &'a mut [T] where T: Pod {
                let ($this, len) = (self.place, self.len());
                // SAFETY: these are the elements, and `self` is given up for them.
                unsafe { plain($first, len) }
            }
        }
    )*};
}

elements! {
    [const N: usize] [T; N], |this| this.cast::<T>();
    [] Array<T>, |this| NonNull::new_unchecked(this.cast::<RawSlice>().read().ptr).cast::<T>();
    [const ALIGN: usize] Block<ALIGN, T>,
        |this| NonNull::new_unchecked(this.cast::<RawSlice>().read().ptr).cast::<T>();
}

impl<'a, T> Mut<'a, Ptr<T>> {
    /// Steps to the value.
    #[must_use]
    pub fn value(self) -> Mut<'a, T> {
        // SAFETY: a `Ptr` is a pointer to one value.
        unsafe { self.owned(0) }
    }
}

impl<'a, T> Mut<'a, Opt<T>> {
    /// Steps to the value, if there is one.
    #[must_use]
    pub fn value(self) -> Option<Mut<'a, T>> {
        // SAFETY: there is a value, and that is its offset.
        self.is_some().then(|| unsafe { self.inline(Opt::<T>::VALUE) })
    }
}

impl<'a, K, V> Mut<'a, Map<K, V>> {
    /// Steps to the value of `key`.
    pub fn at<Q: Ord + ?Sized>(&mut self, key: &Q) -> Option<Mut<'_, V>>
    where
        K: Borrow<Q>,
    {
        self.reborrow().into_at(key)
    }

    /// As [`at`](Self::at), but consumes `self`, so the result has the full lifetime `'a`.
    pub fn into_at<Q: Ord + ?Sized>(self, key: &Q) -> Option<Mut<'a, V>>
    where
        K: Borrow<Q>,
    {
        let index = self.index_of(key)?;
        // SAFETY: a `Map` is an array of entries, and a search gives an index within it.
        Some(unsafe {
            self.owned::<MapEntry<K, V>>(index).inline(offset_of!(MapEntry<K, V>, value))
        })
    }
}

impl<'a, D: ?Sized> Mut<'a, Poly<D>> {
    /// Steps to the value, if it is a `T`.
    #[must_use]
    pub fn downcast<T: Implements<D>>(self) -> Option<Mut<'a, T>> {
        // SAFETY: `value_as` has compared the `TypeId`s, and `self` is given up for the value.
        self.value_as().map(|value| unsafe { Mut::new(value) })
    }
}

impl<X> Mut<'_, Runtime<X>> {
    /// Empties the slot, so that it can be set again.
    pub fn take(&mut self) -> Option<X> {
        // SAFETY: the slot is ours, and is the same whether it is authored or loaded.
        unsafe { self.place.as_mut() }.take()
    }
}

impl<T> Deref for Mut<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        // SAFETY: by the invariant. While this borrow lasts, no step or write can be made.
        unsafe { self.place.as_ref() }
    }
}

impl<T: fmt::Debug> fmt::Debug for Mut<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        T::fmt(self, f)
    }
}
