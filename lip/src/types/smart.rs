//! Lets a container with storage of its own say how it is written and loaded.

use super::Lip;
use crate::{
    ErrorKind, TypeHash,
    error::Fault,
    load::Loader,
    schema::{Traits, Type},
    write::Writer,
};
use alloc::string::String;

/// A member type that manages its own storage, and so cannot derive [`Lip`].
///
/// It names a [`Stored`](Self::Stored) type of the same size and alignment. That is what files and
/// tools see, and a loaded `Stored` is used as a `Self` where it lies. The guide's page on defining
/// types has a whole example.
///
/// # Safety
/// - A loaded `Stored` that passes [`check`](Self::check) is a valid `Self`, for all that can be
///   done through `&Self`. It is never dropped, and never reached through `&mut`.
/// - Nothing that takes `&Self` writes to those bytes or to what they own, except through a
///   [`Runtime`](crate::Runtime), or lets a pointer into them outlive the borrow.
/// - [`store`](Self::store) lends only what `self` owns, or what it has authored for the call. If
///   `self` is authored, nothing that it lends is loaded. If `self` is loaded, it authors no smart
///   member: anyone can call `store`, and a walk over what it gives reads each as its `Stored`.
/// - A `Runtime` in a loaded `Stored` may be set at any time, since a [`Weak`](crate::Weak) can
///   point at it. So `Self` has a `Runtime` of the same type there, or never reads those bytes and
///   holds them in an `UnsafeCell`.
/// - [`check`](Self::check) relies on no `validate` hook of a type in `Stored`, as none has run yet.
pub unsafe trait SmartMember: Sized + Send + Sync + 'static {
    /// The layout on disk and once loaded.
    type Stored: Lip;

    /// Calls `write` with the `Stored` form of `self`, which may be authored or loaded.
    /// [`Array::lend`](crate::Array::lend) makes that form without a copy.
    fn store<R>(&self, write: impl FnOnce(&Self::Stored) -> R) -> R;

    /// Decides whether `stored`, which comes from an untrusted file, may be used as a `Self`.
    ///
    /// It runs before weak pointers have their targets, and before any `validate` hook. What it
    /// puts in a `Runtime` slot is dropped again, or leaked if the load fails.
    ///
    /// # Errors
    /// The reason why `stored` may not be used.
    fn check(stored: &Self::Stored) -> Result<(), String>;

    /// Makes an authored `Self` from an authored copy of the value that `store` passed to `write`.
    fn restore(stored: Self::Stored) -> Self;
}

// SAFETY: `as_smart` asserts the layout, and the implementor vouches for what passes `check`.
#[diagnostic::do_not_recommend]
unsafe impl<S: SmartMember> Lip for S {
    const ID: TypeHash = S::Stored::ID;
    const TYPE: &'static Type = &S::Stored::TYPE.as_smart::<S>();

    fn __write(this: &Self, writer: &mut Writer<'_>, at: usize) -> Result<(), Fault> {
        writer.needs_validation();
        this.store(|stored| S::Stored::__write(stored, writer, at))
    }

    unsafe fn __load(this: *mut Self, loader: &mut Loader<'_>) -> Result<(), Fault> {
        let stored = this.cast::<S::Stored>();
        let _ = Self::TYPE;
        loader.note_traits(Traits::SMART);
        // SAFETY: the caller's promise holds for a type of the same layout, which is then valid.
        let stored = unsafe { S::Stored::__load(stored, loader).map(|()| &*stored) }?;
        S::check(stored).map_err(|reason| loader.fail(this, || ErrorKind::Invalid { reason }))
    }

    unsafe fn __shift(this: *mut Self, by: isize) {
        // SAFETY: a loaded `S` is a loaded `Stored`.
        unsafe { S::Stored::__shift(this.cast(), by) }
    }

    duplicate_by!(|this, copier| S::restore(this.store(|stored| copier.value(stored))));
}
