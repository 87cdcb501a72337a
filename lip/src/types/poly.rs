//! An owned value of any type that implements a trait.

use super::{Copier, Lip, Ptr};
use crate::{
    TypeHash,
    error::Fault,
    load::{Loader, Passes},
    registry::Registration,
    schema::{Argument, Kind, Type},
    write::Writer,
};
use alloc::boxed::Box;
use core::{
    any::Any,
    fmt,
    mem::ManuallyDrop,
    ops::{Deref, DerefMut},
    ptr::NonNull,
};

/// A trait object that a [`Poly`] can hold. [`#[lip::poly]`](macro@crate::poly) on a trait implements it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be held by a `lip::Poly`",
    note = "put `#[lip::poly]` on the trait"
)]
pub trait Polymorphic: 'static {
    /// The trait's name in files.
    const NAME: &'static str;
}

/// A type that a [`Poly<D>`] can hold. [`#[lip::poly]`](macro@crate::poly) on an `impl` implements it,
/// and nothing else should: its hidden items may change in any release.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be held by a `lip::Poly<{D}>`",
    note = "put `#[lip::poly]` on its `impl` of the trait"
)]
pub trait Implements<D: ?Sized>: Lip {
    #[doc(hidden)]
    fn __upcast(this: &Self) -> &D;
    #[doc(hidden)]
    fn __upcast_mut(this: &mut Self) -> &mut D;
}

/// The code of one implementor of `D`. Each function takes a pointer to that type.
#[repr(C)]
pub(crate) struct Implementor<D: ?Sized + 'static> {
    /// The first field, so that `RawPoly` can reach it without knowing `D`.
    pub(crate) passes: Passes,
    upcast: unsafe fn(NonNull<u8>) -> NonNull<D>,
    /// `*mut` makes `Poly` invariant: a `D` may be only a part of the value, which keeps its type.
    upcast_mut: unsafe fn(NonNull<u8>) -> *mut D,
    write: unsafe fn(NonNull<u8>, &'static Type, &mut Writer<'_>, usize) -> Result<(), Fault>,
    duplicate: unsafe fn(NonNull<u8>, &mut Copier<'_>) -> Poly<D>,
    drop: unsafe fn(NonNull<u8>),
}

impl<D: ?Sized> Implementor<D> {
    pub(crate) const fn of<T: Implements<D>>() -> &'static Self {
        const {
            &Self {
                passes: Passes::of::<T>(),
                // SAFETY: the caller passes a `T` that it may share.
                upcast: |value| T::__upcast(unsafe { value.cast().as_ref() }).into(),
                // SAFETY: the caller passes an authored `T` that it has to itself.
                upcast_mut: |value| T::__upcast_mut(unsafe { value.cast().as_mut() }),
                write: |value, ty, writer, at| {
                    // SAFETY: as for `upcast`.
                    writer.pointee(ty, at, unsafe { value.cast::<T>().as_ref() })
                },
                duplicate: |value, copier| {
                    // SAFETY: as for `upcast`.
                    Poly::from_box(copier.boxed::<T>(unsafe { value.cast().as_ref() }))
                },
                // SAFETY: the caller gives up an authored `T`, which came from a `Ptr<T>`.
                drop: |value| drop(unsafe { core::mem::transmute::<NonNull<u8>, Ptr<T>>(value) }),
            }
        }
    }
}

/// The layout of any `Poly` in memory.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct RawPoly {
    pub(crate) value: *mut u8,
    pub(crate) passes: &'static Passes,
}

/// Owns any registered implementor of a trait, like `Box<dyn Trait>`.
///
/// On disk it holds the implementor's type id. See [`#[lip::poly]`](macro@crate::poly).
///
/// ```
/// use lip::{Lip, Poly};
///
/// #[lip::poly]
/// trait Shape { fn area(&self) -> f32; }
///
/// #[derive(Lip)]
/// #[repr(C)]
/// struct Square { side: f32 }
///
/// #[lip::poly]
/// impl Shape for Square { fn area(&self) -> f32 { self.side * self.side } }
///
/// let shape = Poly::<dyn Shape>::new(Square { side: 3.0 });
/// let loaded = lip::load::<Poly<dyn Shape>>(lip::to_bytes(&shape)?)?;
/// assert_eq!(loaded.area(), 9.0);
/// # Ok::<(), lip::Error>(())
/// ```
#[doc(alias = "RelocPolymorphicPtr")]
#[repr(C)]
pub struct Poly<D: ?Sized + 'static> {
    /// Invariant: a value of `implementor`'s type. An authored one came from a `Ptr` to that type.
    value: NonNull<u8>,
    implementor: &'static Implementor<D>,
}

// SAFETY: the value is `Lip`, so it is `Send` and `Sync`, and each `&D` is made from it afresh.
unsafe impl<D: ?Sized> Send for Poly<D> {}
// SAFETY: as above.
unsafe impl<D: ?Sized> Sync for Poly<D> {}

impl<D: ?Sized> Poly<D> {
    /// Moves `value` to the heap.
    pub fn new<T: Implements<D>>(value: T) -> Self {
        Self::from_box(Box::new(value))
    }

    /// Takes ownership of a boxed value. Use this for a value that is too large for the stack.
    #[must_use]
    pub fn from_box<T: Implements<D>>(value: Box<T>) -> Self {
        let value = ManuallyDrop::new(Ptr::<T>::from(value));
        // SAFETY: `Ptr` is a transparent `NonNull`, and this one is never dropped.
        let value = unsafe { core::mem::transmute_copy::<Ptr<T>, NonNull<u8>>(&value) };
        Self { value, implementor: Implementor::of::<T>() }
    }

    /// The concrete type of the value.
    #[must_use]
    pub fn value_type(&self) -> &'static Type {
        self.implementor.passes.ty
    }

    pub(super) fn value_as<T: Any>(&self) -> Option<NonNull<T>> {
        (self.value_type().rust_id() == core::any::TypeId::of::<T>()).then(|| self.value.cast())
    }

    /// The value, if it is a `T`.
    #[must_use]
    pub fn downcast_ref<T: Implements<D>>(&self) -> Option<&T> {
        // SAFETY: `value_as` has compared the `TypeId`s.
        self.value_as().map(|value| unsafe { value.as_ref() })
    }

    /// The value, if it is a `T`.
    #[must_use]
    pub fn downcast_mut<T: Implements<D>>(&mut self) -> Option<&mut T> {
        // SAFETY: as above, and `&mut` means an authored pointer, which owns the value alone.
        self.value_as().map(|mut value| unsafe { value.as_mut() })
    }
}

impl<D: ?Sized> Drop for Poly<D> {
    fn drop(&mut self) {
        // SAFETY: by the invariant, as only authored values are dropped.
        unsafe { (self.implementor.drop)(self.value) }
    }
}

impl<D: ?Sized> Deref for Poly<D> {
    type Target = D;

    #[inline]
    fn deref(&self) -> &D {
        // SAFETY: by the invariant. The result was borrowed from the value.
        unsafe { (self.implementor.upcast)(self.value).as_ref() }
    }
}

impl<D: ?Sized> DerefMut for Poly<D> {
    fn deref_mut(&mut self) -> &mut D {
        // SAFETY: as above, and `&mut` means an authored pointer.
        unsafe { &mut *(self.implementor.upcast_mut)(self.value) }
    }
}

/// Copies the value member by member, whether or not its type is `Clone`.
impl<D: ?Sized> Clone for Poly<D> {
    fn clone(&self) -> Self {
        // SAFETY: by the invariant.
        unsafe { (self.implementor.duplicate)(self.value, &mut Copier::detaching()) }
    }
}

impl<D: ?Sized + fmt::Debug> fmt::Debug for Poly<D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        D::fmt(self, f)
    }
}

impl<D: ?Sized + PartialEq> PartialEq for Poly<D> {
    fn eq(&self, other: &Self) -> bool {
        D::eq(self, other)
    }
}

// SAFETY: `__load` claims and loads a value with the passes of the implementor that it stores.
unsafe impl<D: Polymorphic + ?Sized> Lip for Poly<D> {
    const ID: TypeHash = TypeHash::named("Poly").with_type(TypeHash::named(D::NAME));
    const TYPE: &'static Type =
        &Type::new::<Self>("Poly", &[Argument::Trait(D::NAME)], Kind::Poly { trait_name: D::NAME });

    fn __write(this: &Self, writer: &mut Writer<'_>, at: usize) -> Result<(), Fault> {
        let Self { value, implementor } = *this;
        if writer.uses(&implementor.passes) {
            // The writer may load what it has written, to validate it.
            Registration::of_implementor(implementor).add();
            let found = crate::registry::find::<Implementor<D>>(implementor.passes.ty.id());
            found.map_err(|clash| writer.fail(Self::TYPE, at, clash))?;
        }
        writer.put_words(at + size_of::<usize>(), [implementor.passes.ty.id().get() as usize]);
        // SAFETY: by the invariant.
        unsafe { (implementor.write)(value, Self::TYPE, writer, at) }
    }

    unsafe fn __load(this: *mut Self, loader: &mut Loader<'_>) -> Result<(), Fault> {
        // SAFETY: `this` is two aligned words that are ours, of which the first is the pointer,
        // and `passes.load` is the pass for `passes.ty`.
        unsafe {
            let id = this.cast::<usize>().add(1).read();
            let implementor = loader.implementor::<D>(this, id)?;
            (&raw mut (*this).implementor).write(implementor);
            let Passes { ty, load, .. } = implementor.passes;
            loader.pointee(this, ty, |value, loader| load(value, loader))
        }
    }

    unsafe fn __shift(this: *mut Self, by: isize) {
        // SAFETY: the caller has exclusive access to this pointer, and its value moved with it. A
        // `Poly` is laid out as a `RawPoly`, whose `passes` are those of its value.
        unsafe {
            let raw = &mut *this.cast::<RawPoly>();
            raw.value = raw.value.wrapping_offset(by);
            (raw.passes.shift)(raw.value, by);
        }
    }

    unsafe fn __duplicate(this: &Self, to: *mut Self, copier: &mut Copier<'_>) {
        // SAFETY: by the invariant, and the caller's promise.
        unsafe { to.write((this.implementor.duplicate)(this.value, copier)) }
    }
}
